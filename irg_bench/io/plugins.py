"""Importing users' own code: `python:module:name`, and installed packages' entry points.

Call these only with a name that the user gave, never with one from a stored run or an archive.
"""

import filecmp
import importlib
import importlib.util
import sys
import traceback
from importlib.machinery import PathFinder
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Literal, TypeAlias

from irg_bench.errors import InputError, unknown

Group: TypeAlias = Literal["games", "backends", "judges"]


def import_named(spec: str) -> Any:
    """Return the object that `python:module:name` names."""
    module_name, _, name = spec.partition(":")[2].strip().rpartition(":")
    if not module_name or not name or module_name.endswith(".py") or "/" in module_name:
        raise InputError(
            f"{spec}: write python:module:name, as in python:my_code:mine for `mine` in my_code.py."
        )
    # An installed command does not look in the working directory, as `python script.py` does.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    importlib.invalidate_caches()
    _refuse_hidden(spec, module_name.partition(".")[0], here)
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"{spec}: importing {module_name} failed with {located(error)} "
            "The module must be in the working directory or on PYTHONPATH."
        ) from error
    if not hasattr(module, name):
        raise unknown(f"name in {module_name},", name, (n for n in vars(module) if n[0] != "_"))
    return getattr(module, name)


def _refuse_hidden(spec: str, top: str, here: str) -> None:
    """The working directory is searched last, so that no file there can replace a library."""
    own = PathFinder.find_spec(top, [here])
    if not (own and own.origin):
        return
    loaded = sys.modules.get(top)
    found = getattr(loaded, "__spec__", None) if loaded else importlib.util.find_spec(top)
    other = Path(found.origin or "") if found else Path(own.origin)
    # An installed copy of the user's own package hides nothing.
    if not (other.is_file() and filecmp.cmp(other, own.origin)):
        raise InputError(
            f"{spec}: {top} is also the name of an installed module, which Python imports in "
            f"place of your {Path(own.origin).relative_to(here)}. Give yours another name."
        )


def installed(group: Group) -> dict[str, EntryPoint]:
    """Return the entry points of `irg_bench.GROUP` by lower-case name. Imports nothing."""
    return {point.name.lower(): point for point in entry_points(group=f"irg_bench.{group}")}


def load(point: EntryPoint) -> Any:
    """Import and return the object behind an entry point."""
    try:
        return point.load()
    except Exception as error:
        raise InputError(
            f"The plug-in {point.name} ({point.value}) failed to load with {located(error)}"
        ) from error


def located(error: Exception) -> str:
    """Return an exception as one sentence, with the file and line that raised it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if "importlib" not in f.filename]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames[1:] else ""
    return f"{type(error).__name__}: {error}{where}."
