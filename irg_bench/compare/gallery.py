"""The comparison's pictures for a paper: targets by systems, and film strips."""

import functools
import io
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from irg_bench.compare.analysis.comparison import Comparison
from irg_bench.compare.analysis.conditions import Condition
from irg_bench.compare.figures import WIDTH, Plot, paper_style, pdf_bytes
from irg_bench.compare.tables import one_line
from irg_bench.games.presentation import Panel
from irg_bench.report.formatting import number
from irg_bench.report.pictures import Pictures, panel_picture
from irg_bench.runs.folder import RunFolder

_MOST_ACROSS = 6
_MOST_SYSTEMS = 24
_MOST_STRIPS = 4
_NAME_LINES, _MESSAGE_LINES = 5, 9
_DPI = 300
# In inches.
_GAP, _LINE, _SMALL_LINE, _ROW_NAME, _WIDEST_CELL = 0.05, 0.115, 0.085, 1.1, 1.6
_PAGE_HEIGHT = 9
_CHARACTERS_AN_INCH = 18


@dataclass(frozen=True)
class _Cell:
    image: Image.Image | None
    caption: str = ""
    message: str = ""


def gallery(comparison: Comparison) -> list[Plot]:
    """Return nothing for a game whose film strips have no pictures."""
    with paper_style():
        return [*_Gallery(comparison).plots()]


class _Gallery:
    def __init__(self, comparison: Comparison) -> None:
        self._aligned, self._targets = comparison.aligned, comparison.examples
        by_label = {self._aligned.label(c): c for c in self._aligned.conditions}
        ranked = sorted(comparison.conditions, key=lambda row: -(row.score.value or 0))
        self._ranked = {row.label: by_label[row.label] for row in ranked[:_MOST_SYSTEMS]}
        self._open = functools.cache(RunFolder.open)

    def plots(self) -> Iterator[Plot]:
        ids = [self._aligned.episode(target).id for target in self._targets]
        rows = [
            [self._target(t), *(self._final(c, t) for c in self._ranked.values())]
            for t in self._targets
        ]
        if any(cell.image for row in rows for cell in row[1:]):
            names = ["Target", *self._ranked]
            if len(names) > _MOST_ACROSS:
                figure = _grid([list(column) for column in zip(*rows, strict=True)], ids, names)
            else:
                figure = _grid(rows, names, ids)
            yield _saved(
                "renderings", "Each system's last picture, with the episode's score.", figure
            )

        dialogues = [n for n, c in self._ranked.items() if c in self._aligned.dialogues]
        chosen = dialogues[:_MOST_STRIPS]
        which = f", for the {len(chosen)} best conditions" * (len(chosen) < len(dialogues))
        for place, (target, id) in enumerate(zip(self._targets, ids, strict=True), 1):
            strips = [self._strip(self._ranked[name], target) for name in chosen]
            if any(cell.image for strip in strips for cell in strip):
                name = f"strip-{place}-{re.sub(r'[^A-Za-z0-9]+', '-', id)[:60]}".rstrip("-")
                yield _saved(name, f"Film strips of {id}{which}.", _grid(strips, [], chosen))

    def _panels(self, condition: Condition, target: int) -> list[Panel]:
        """Of several repeats, the first is shown."""
        episodes = condition.episodes[target]
        return self._aligned.game.presentation.view(episodes[0].episode) if episodes else []

    def _cell(self, condition: Condition, target: int, panel: Panel) -> _Cell:
        image = panel_picture(panel, self._open(condition.sources[target][0][0]).image)
        score = condition.episodes[target][0].score_at(panel.turn) if panel.turn else None
        return _Cell(image, panel.title + f": {number(score)}" * (score is not None), panel.text)

    def _target(self, target: int) -> _Cell:
        for condition in self._ranked.values():
            for panel in self._panels(condition, target):
                return _Cell(self._cell(condition, target, panel).image)
        return _Cell(None)

    def _final(self, condition: Condition, target: int) -> _Cell:
        if not condition.episodes[target]:
            return _Cell(None, "unscored")
        drawn = [panel for panel in self._panels(condition, target) if panel.turn and panel.image]
        cell = self._cell(condition, target, drawn[-1]) if drawn else _Cell(None)
        return replace(cell, caption=number(condition.episodes[target][0].score), message="")

    def _strip(self, condition: Condition, target: int) -> list[_Cell]:
        """A long episode keeps its first two frames, its last, and others evenly between."""
        panels = self._panels(condition, target)
        if len(panels) > _MOST_ACROSS:
            kept = np.linspace(1, len(panels) - 1, _MOST_ACROSS - 1).round().astype(int)
            panels = [panels[place] for place in (0, *kept)]
        return [self._cell(condition, target, panel) for panel in panels] or [
            _Cell(None, "unscored")
        ]


def _grid(rows: Sequence[Sequence[_Cell]], columns: Sequence[str], names: Sequence[str]) -> Figure:
    """With `columns`, each row's name stands at its left; without, above it."""
    left, across = _ROW_NAME if columns else 0, max(map(len, rows))
    # Up to eight rows fit on a page.
    tallest = _PAGE_HEIGHT / min(len(rows), 8) - 2 * _LINE
    side = min((WIDTH - left) / across, _WIDEST_CELL, tallest) - _GAP
    characters = round(side * _CHARACTERS_AN_INCH)
    # One set of axes, measured in inches from the top left, draws far faster than one a picture.
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()

    titles = [_lines(column, characters, _NAME_LINES) for column in columns]
    top = _GAP + _LINE * max((title.count("\n") + 1 for title in titles), default=0)
    for place, title in enumerate(titles):
        x = left + _GAP / 2 + place * (side + _GAP) + side / 2
        axes.text(x, top - _GAP / 2, title, ha="center", va="bottom", size=6.5)
    for name, row in zip(names, rows, strict=True):
        sizes = [cell.image.size for cell in row if cell.image]
        height = side * max((h / max(w, h) for w, h in sizes), default=0.3)
        if columns:
            label = _lines(name, round((left - _GAP) * _CHARACTERS_AN_INCH), _NAME_LINES)
            axes.text(left - _GAP, top + height / 2, label, ha="right", va="center", size=6.5)
        else:
            axes.text(_GAP / 2, top, _lines(name, 100, 1), va="top", size=7, weight="bold")
            top += _LINE + _GAP / 2
        messages = [_lines(cell.message, round(characters * 1.38), _MESSAGE_LINES) for cell in row]
        for place, (cell, message) in enumerate(zip(row, messages, strict=True)):
            x, below = left + _GAP / 2 + place * (side + _GAP), top + height + _GAP / 2
            wide, high = (side, height)
            if cell.image:
                wide, high = (side * length / max(cell.image.size) for length in cell.image.size)
                start = x + (side - wide) / 2
                axes.imshow(
                    cell.image, extent=(start, start + wide, top + high, top), interpolation="none"
                )
            frame = Rectangle((x + (side - wide) / 2, top), wide, high)
            frame.set(fill=False, edgecolor="#8a919c", linewidth=0.4)
            axes.add_patch(frame)
            axes.text(x + side / 2, below, one_line(cell.caption), ha="center", va="top", size=6.5)
            axes.text(x, below + _LINE, message, va="top", size=5)
        lines = max(len(message.splitlines()) for message in messages)
        top += height + _LINE * any(cell.caption for cell in row) + _SMALL_LINE * lines + 1.5 * _GAP
    width = left + across * (side + _GAP)
    figure.set_size_inches(width, top)
    axes.set(xlim=(0, width), ylim=(top, 0), aspect="auto")
    return figure


def _lines(text: str, characters: int, most: int) -> str:
    return textwrap.fill(one_line(text), characters, max_lines=most, placeholder="…")


def _saved(name: str, caption: str, figure: Figure) -> Plot:
    pdf, png = pdf_bytes(figure), io.BytesIO()
    for image in figure.axes[0].images:  # The PDF holds the pixels as they are. A PNG resamples.
        image.set_interpolation("auto")
    figure.savefig(
        png, format="png", dpi=_DPI, metadata={"Software": None}, pil_kwargs={"compress_level": 3}
    )
    preview = Pictures().add(Image.open(png).convert("RGB")).uri
    return Plot(name, caption, preview, {"pdf": pdf, "png": png.getvalue()})
