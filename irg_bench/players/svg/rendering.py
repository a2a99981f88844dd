"""Renders SVG in a child process, since nothing else can stop resvg or bound its memory."""

import functools
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from PIL.Image import Image

from irg_bench.images import load_image
from irg_bench.players.backend import CallFailed
from irg_bench.players.svg import child
from irg_bench.players.svg.source import UnusableSvg, safe_svg

# A drawing must not run out of time because it shared a core with many others.
_CORES = threading.Semaphore(
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
_FROM_OUTSIDE = {-getattr(signal, name, 0) for name in ("SIGINT", "SIGTERM", "SIGKILL", "SIGHUP")}


def render(source: str, size: tuple[int, int], timeout: float, *, whole: bool = False) -> Image:
    """Raises `UnusableSvg` if the drawing is at fault, and `CallFailed` if the machine is.

    With `whole`, a drawing is also at fault if a browser would show something that we cannot.
    """
    safe = safe_svg(source, size)
    job = {"svg_string": safe, "whole": whole, "background": "white", "dpi": 96, **_fonts()}
    too_slow = UnusableSvg(f"the SVG took more than {timeout:g} s to render")
    try:
        with _CORES:
            # Not multiprocessing: a cluster's daemonic workers may not use it. -P keeps this
            # folder's modules from hiding Python's own, and a new session keeps Ctrl-C away.
            process = subprocess.run(
                [sys.executable, "-P", child.__file__, str(timeout)],
                input=json.dumps(job).encode(),
                capture_output=True,
                timeout=timeout,
                start_new_session=True,
            )
    except subprocess.TimeoutExpired as error:
        if not error.stdout:
            raise CallFailed(f"The SVG renderer did not start in {timeout:g} s.") from None
        raise too_slow from None
    except OSError as error:
        raise CallFailed(f"The SVG renderer did not start: {error}") from error
    said = process.stderr.decode(errors="replace").strip()
    if process.returncode in (0, child.INCOMPLETE) and process.stdout:
        missed = json.loads(said.splitlines()[-1]) if process.returncode else []
        if whole and (absent := _absent_characters(safe)):
            missed.insert(0, f"the characters {absent[:20]} (draw them as shapes)")
        if missed:
            raise UnusableSvg(f"the SVG uses what cannot be drawn here: {', '.join(missed[:6])}")
        return load_image(process.stdout.removeprefix(child.STARTED), "The rendered SVG")
    if not process.stdout or process.returncode in _FROM_OUTSIDE:
        raise CallFailed(
            f"The SVG renderer stopped with status {process.returncode}. {said[-300:]}"
        )
    if "memory allocation" in said or "MemoryError" in said:
        raise UnusableSvg("the SVG needs too much memory to render")
    reason = said.splitlines()[-1][:200] if process.returncode == 1 and said else "resvg crashed"
    raise UnusableSvg(f"the SVG cannot be rendered: {reason}")


def _absent_characters(safe: str) -> str:
    root = ElementTree.fromstring(safe)
    texts = (e for e in root.iter() if e.tag.endswith(("}text", "}tspan", "}textPath")))
    used = {c for e in texts for part in (e.text, *(kid.tail for kid in e)) for c in part or ""}
    return "".join(sorted(c for c in used if c.isprintable() and ord(c) not in _characters()))


@functools.cache
def _characters() -> set[int]:
    from matplotlib.ft2font import FT2Font

    return {code for file in _fonts()["font_files"] for code in FT2Font(file).get_charmap()}


@functools.cache
def _fonts() -> dict[str, Any]:
    """The same fonts on every machine, so that a score does not depend on where it was drawn."""
    import matplotlib

    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    files = sorted(str(file) for file in folder.glob("DejaVu*.ttf") if "Display" not in file.name)
    if not files:
        raise CallFailed("matplotlib's DejaVu fonts are missing, so text would not be drawn.")
    families = ("font", "serif", "sans_serif", "cursive", "fantasy")
    return {
        "skip_system_fonts": True,
        "font_files": files,
        "resources_dir": str(folder),
        "monospace_family": "DejaVu Sans Mono",
        **{f"{family}_family": "DejaVu Sans" for family in families},
    }
