PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable

.PHONY: run test lint format

run: .venv/app
	$(BIN)/plandesk $(ARGS)

test: .venv/dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Plandesk needs Python 3.11 or later. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/app: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@ .venv/app
