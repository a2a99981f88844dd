"""Renders SVG in a child process, since nothing else can stop resvg or bound its memory."""

import json
import os
import signal
import subprocess
import sys
import threading
from xml.etree import ElementTree

from PIL.Image import Image

from irg_bench.images import load_image
from irg_bench.players.backend import CallFailed
from irg_bench.players.svg import child, fonts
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
    text = _text_in(safe)
    too_slow = UnusableSvg(f"the SVG took more than {timeout:g} s to render")
    try:
        faces = fonts.faces_with(set(text + text.swapcase()))  # text-transform may change the case
        job = {"svg_string": safe, "faces": faces, "whole": whole, "background": "white", "dpi": 96}
        job |= fonts.resvg_options()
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
        if whole and (absent := "".join(sorted(c for c in set(text) if faces.get(c) == []))):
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


def _text_in(safe: str) -> str:
    root = ElementTree.fromstring(safe)
    return "".join("".join(e.itertext()) for e in root.iterfind(".//{*}text"))
