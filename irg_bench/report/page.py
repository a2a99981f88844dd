"""A run's report: one HTML file that needs no network."""

import base64
import hashlib
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from PIL.Image import Resampling

from irg_bench.errors import InputError
from irg_bench.games.presentation import Drawing, Panel
from irg_bench.io.files import write_atomic
from irg_bench.report import formatting, plots
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.run import RunScores

_TEMPLATES = Path(__file__).parent / "templates"
# Beyond this many pictures, they are embedded smaller, so that the file stays easy to send.
_FULL_SIZE_PICTURES = 300
_SMALL_SIDE = 256


def write_report(folder: RunFolder, scores: RunScores, path: Path | None = None) -> Path:
    path = path or folder.path / "report.html"
    views = [folder.game.presentation.view(scored.episode) for scored in scores.episodes]
    pictures = list({panel.image: None for view in views for panel in view if panel.image})
    side = _SMALL_SIDE if len(pictures) > _FULL_SIZE_PICTURES else None
    with ThreadPoolExecutor(4) as pool:
        encoded = pool.map(lambda picture: _embedded(folder, picture, side), pictures)
        sources = dict(zip(pictures, encoded, strict=True))
    script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")
    html = template("report.html").render(
        formatting=formatting,
        folder=folder,
        summary=scores.summary,
        episodes=[
            {"scored": scored, "frames": list(_frames(view, sources))}
            for scored, view in zip(scores.episodes, views, strict=True)
        ],
        # A report that lies in its run folder can enlarge a picture to the lossless original.
        originals=path.parent.resolve() == folder.path.resolve(),
        category_plot=data_uri(plots.by_category(scores.summary["by_category"]), "svg+xml"),
        turn_plot=data_uri(plots.by_turn(scores.summary["by_turn"]), "svg+xml"),
        turn_rows=[(turn["turn"], turn) for turn in scores.summary["by_turn"]],
        breakdown_plots={
            own.name: data_uri(plots.breakdown_plot(own, rows), "svg+xml")
            for own in folder.game.presentation.breakdowns
            if own.plot and (rows := scores.summary["breakdowns"][own.name])
        },
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    try:
        write_atomic(path, html.encode(errors="replace"))
    except OSError as error:
        advice = f"{error.strerror}; `irg report -o FILE.html` writes elsewhere"
        raise OSError(error.errno, advice, str(path)) from error
    return path


def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def _frames(
    view: list[Panel], sources: dict[str | Drawing, str | None]
) -> Iterator[dict[str, Any]]:
    for panel in view:
        source = None if panel.image is None else sources[panel.image]
        stored = panel.image if isinstance(panel.image, str) else None
        yield {"panel": panel, "source": source, "stored": stored}


def _embedded(folder: RunFolder, picture: str | Drawing, side: int | None) -> str | None:
    try:
        image = (
            folder.image(picture) if isinstance(picture, str) else picture(folder.image)
        ).copy()
    except InputError:
        return None
    # A drawing has no original in the folder to enlarge it to.
    if side and isinstance(picture, str):
        image.thumbnail((side, side), Resampling.LANCZOS)
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", quality=80, method=1)
    return data_uri(buffer.getvalue(), "webp")


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
