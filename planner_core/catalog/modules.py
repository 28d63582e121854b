"""Importing Python code from disk."""

import importlib
import importlib.util
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from planner_core.documents import read_bytes
from planner_core.errors import InputError

SAMPLES = "sample_capabilities"
"""Loaded by name, as any user's module is: the library does not depend on it."""


def load_module(path: Path) -> ModuleType:
    """Imports a `.py` file or a package's folder. It can import the modules beside it."""
    target = path.resolve()
    target = target.parent if target.name == "__init__.py" else target
    source = None if target.is_dir() else read_bytes(path)
    # Last on the path, so that a user's `email.py` does not stand in for Python's.
    if str(target.parent) not in sys.path:
        sys.path.append(str(target.parent))
    importlib.invalidate_caches()
    try:
        # What it prints must not end up in a command's JSON.
        with redirect_stdout(sys.stderr):
            return _import_package(target) if source is None else _run_file(target, source)
    except InputError as error:
        raise InputError(f"{path}: {error.message}", error.fix) from error
    except (Exception, SystemExit) as error:
        frames = [at for at in traceback.extract_tb(error.__traceback__) if Path(at.filename).is_relative_to(target)]
        place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
        raise InputError(
            f"{path} cannot be imported: {type(error).__name__}: {error}{place}.",
            "Install what it imports." if isinstance(error, ModuleNotFoundError) else "Correct the module.",
        ) from error


def _import_package(folder: Path) -> ModuleType:
    """Under its own name, which its modules use to import one another."""
    spec = None if "." in folder.name else importlib.util.find_spec(folder.name)
    if not spec or not spec.origin or Path(spec.origin).resolve().parent != folder:
        raise InputError(f"The name `{folder.name}` does not lead Python to this package.", "Rename the folder.")
    return importlib.import_module(folder.name)


def _run_file(file: Path, source: bytes) -> ModuleType:
    """Named by its path and run afresh, so that it is never taken for a namesake or for its earlier self."""
    module = sys.modules[str(file)] = ModuleType(str(file))
    module.__file__, module.__package__ = str(file), ""
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module
