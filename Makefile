PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable

.PHONY: run test lint format bench pins compiled

run: .venv/app
	$(BIN)/plandesk $(ARGS)

# Left to itself, xdist starts the files with the fewest tests last, and those are the slowest.
test: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: compiled
	$(BIN)/python -m benchmarks $(ARGS)

# Tests and benchmarks start many processes, and Python may be set not to keep what it compiles.
compiled: .venv/dev
	@$(BIN)/python -m compileall -q planner_core workbench sample_capabilities

pins: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-header --no-annotate $(ARGS) --output-file constraints.txt pyproject.toml

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Plandesk needs Python 3.14 or later. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/app: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@ .venv/app
