"""How long a large catalog takes to import and to use: `python -m benchmarks.catalogs [FILE ...]`."""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from streamlit.testing.v1 import AppTest

from planner_core import Workspace
from planner_core.catalog.annotations import Annotation
from workbench.app import session

OPERATIONS = 5000


def made_up_api(folder: Path) -> Path:
    """Each operation has five inputs of its own, and one of 200 responses that refer to one another."""
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abcdefghilmnoprstu", k=6)) for _ in range(3000)]

    def fields(count: int) -> dict[str, object]:
        names = chance.sample(vocabulary, count)
        return {name: {"type": "string", "description": " ".join(chance.sample(vocabulary, 6))} for name in names}

    def response() -> dict[str, str]:
        return {"$ref": f"#/definitions/S{chance.randrange(200)}"}

    paths = {
        f"/{'/'.join(chance.sample(vocabulary, 3))}": {
            "post": {
                "summary": " ".join(chance.sample(vocabulary, 12)),
                "parameters": [{"in": "body", "name": "body", "schema": {"properties": fields(5)}}],
                "responses": {"200": {"schema": response()}},
            }
        }
        for _ in range(OPERATIONS)
    }
    definitions = {f"S{number}": {"properties": fields(8) | {"parent": response()}} for number in range(200)}
    file = folder / f"{OPERATIONS}-operations.json"
    file.write_text(json.dumps({"swagger": "2.0", "paths": paths, "definitions": definitions}))
    return file


def page() -> None:
    from unittest.mock import patch

    from workbench.app.app_pages import catalog

    # A link needs the navigation, which a page that is drawn alone does not have.
    with patch("workbench.app.session.link"):
        catalog.page()


def tasks(file: Path, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    def command(*arguments: str) -> Callable[[], object]:
        words = [str(Path(sys.executable).with_name("plandesk")), "catalog", *arguments, "--workspace", str(folder)]
        return partial(subprocess.run, words, check=True, capture_output=True)

    app = AppTest.from_function(page, default_timeout=60)

    def click(tab: str) -> None:
        app.query_params["tab"] = tab
        assert not app.run().exception

    yield "`catalog import`", command("import", str(file))
    session.use(workspace := Workspace(folder))
    first = workspace.catalog.capabilities[0].id
    yield "`catalog show`, which loads it", command("show", first)
    yield "`catalog list`", command("list")
    yield "`catalog annotate`", command("annotate", first, "--effect", "write")
    for tab in ("Capabilities", "Sources", "Lint"):
        click(tab)
        yield f"A click on the {tab} tab", partial(click, tab)
    yield "Previewing an annotation", partial(workspace.annotate, {first: Annotation(effect="read")}, dry_run=True)


def cpu() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def main() -> None:
    print("| File | Task | Seconds | CPU seconds |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for at, file in enumerate(list(map(Path, sys.argv[1:])) or [made_up_api(Path(scratch))]):
            for name, task in tasks(file, Path(scratch) / str(at)):
                start, used = time.perf_counter(), cpu()
                task()
                print(f"| {file.name} | {name} | {time.perf_counter() - start:.2f} | {cpu() - used:.2f} |", flush=True)
    print(f"\nThe largest command took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB.")


if __name__ == "__main__":
    main()
