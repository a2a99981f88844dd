"""A run's report: one HTML file that needs no network."""

import base64
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from PIL.Image import Image

from irg_bench.games.presentation import Panel
from irg_bench.images import image_hash
from irg_bench.io.files import write_atomic
from irg_bench.report import explanations, formatting, plots, requests
from irg_bench.report.pictures import Embedded, Pictures, data_uri, panel_picture
from irg_bench.runs.exchanges import CannotReplay, exchanges
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.run import RunScores
from irg_bench.scoring.summary import Scored

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("episodes.js", "dialogs.js")
# Beyond this many pictures, they are embedded smaller, so that the file stays easy to send.
_FULL_SIZE_PICTURES = 300
_SMALL_SIDE = 256


@dataclass(frozen=True)
class _Frame:
    panel: Panel
    picture: Embedded | None
    #: The picture's hash, if the run folder holds it.
    stored: str | None


@dataclass(frozen=True)
class _Strip:
    scored: Scored
    #: Each group starts with the frame that its others are compared with.
    groups: list[list[_Frame]]
    requests: str


def write_report(folder: RunFolder, scores: RunScores, path: Path | None = None) -> Path:
    path, summary, pictures = path or folder.path / "report.html", scores.summary, Pictures()
    strips = _strips(folder, scores.episodes, pictures)
    framed = {f.picture.key for strip in strips for g in strip.groups for f in g if f.picture}
    script = "".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    html = template("report.html").render(
        formatting=formatting,
        explanations=explanations,
        folder=folder,
        summary=summary,
        strips=strips,
        unframed={key: p.uri for key, p in sorted(pictures.by_key.items()) if key not in framed},
        # A report that lies in its run folder can enlarge a picture to the lossless original.
        originals=path.parent.resolve() == folder.path.resolve(),
        plots={name: data_uri(svg, "svg+xml") for name, svg in _plots(folder, summary).items()},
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


def _plots(folder: RunFolder, summary: formatting.Summary) -> dict[str, bytes]:
    drawn = {
        "categories": plots.by_category(summary["by_category"]),
        "turns": plots.by_turn(summary["by_turn"]),
    }
    if tokens := summary["tokens_by_turn"]:
        turns = zip(tokens, summary["by_turn"], strict=True)
        points = [plots.Point(sent, turn["score"], turn["ci95"]) for sent, turn in turns]
        drawn["tokens"] = plots.by_tokens({"": points})
    for own in folder.game.presentation.breakdowns:
        if own.plot and (rows := summary["breakdowns"][own.name]):
            drawn[f"breakdown {own.name}"] = plots.breakdown_plot(own, rows)
    return drawn


def _strips(folder: RunFolder, episodes: list[Scored], pictures: Pictures) -> list[_Strip]:
    views = [folder.game.presentation.view(scored.episode) for scored in episodes]
    many = len({panel.image for view in views for panel in view}) > _FULL_SIZE_PICTURES

    def strip(number: int) -> _Strip:
        try:
            calls, problem = exchanges(folder, number), ""
        except CannotReplay as error:
            calls, problem = [], str(error).replace(str(folder.path), "RUN")
        decoded = {image_hash(image): image for image in requests.pictures_in(calls)}

        def load(hash: str) -> Image:
            return decoded.get(hash) or folder.image(hash)

        groups: list[list[_Frame]] = []
        for panel in views[number]:
            image = panel_picture(panel, load)
            stored = panel.image if isinstance(panel.image, str) else None
            # A drawing has no original in the folder to enlarge it to, so it keeps its size.
            picture = (
                pictures.add(image, _SMALL_SIDE if many and stored else None) if image else None
            )
            if panel.reference or not groups:
                groups.append([])
            groups[-1].append(_Frame(panel, picture, stored))
        return _Strip(episodes[number], groups, requests.packed(calls, pictures, problem))

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(strip, range(len(episodes))))
