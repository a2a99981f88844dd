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

from PIL.Image import Image

from irg_bench.images import load_image
from irg_bench.players import svg_child
from irg_bench.players.backend import CallFailed
from irg_bench.players.svg_source import UnusableSvg, safe_svg

# A drawing must not run out of time because it shared a core with many others.
_CORES = threading.Semaphore(
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
_FROM_OUTSIDE = {-getattr(signal, name, 0) for name in ("SIGINT", "SIGTERM", "SIGKILL", "SIGHUP")}


def render(source: str, size: tuple[int, int], timeout: float) -> Image:
    """Raises `UnusableSvg` if the drawing is at fault, and `CallFailed` if the machine is."""
    job = {"svg_string": safe_svg(source, size), "background": "white", "dpi": 96, **_fonts()}
    too_slow = UnusableSvg(f"the SVG took more than {timeout:g} s to render")
    try:
        with _CORES:
            # Not multiprocessing: a cluster's daemonic workers may not use it. -P keeps this
            # folder's modules from hiding Python's own, and a new session keeps Ctrl-C away.
            child = subprocess.run(
                [sys.executable, "-P", svg_child.__file__, str(timeout)],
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
    if child.returncode == 0:
        return load_image(child.stdout.removeprefix(svg_child.STARTED), "The rendered SVG")
    said = child.stderr.decode(errors="replace").strip()
    if not child.stdout or child.returncode in _FROM_OUTSIDE:
        raise CallFailed(f"The SVG renderer stopped with status {child.returncode}. {said[-300:]}")
    if "memory allocation" in said or "MemoryError" in said:
        raise UnusableSvg("the SVG needs too much memory to render")
    reason = said.splitlines()[-1][:200] if child.returncode == 1 and said else "resvg crashed"
    raise UnusableSvg(f"the SVG cannot be rendered: {reason}")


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
