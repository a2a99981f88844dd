"""The comparison's figures, as SVG and PDF, at the width of a paper's page."""

import contextlib
import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from irg_bench.compare.analysis.budget import Budgets
from irg_bench.compare.analysis.comparison import Comparison
from irg_bench.compare.analysis.estimates import Estimate
from irg_bench.compare.analysis.exact import Crossed, Measures
from irg_bench.compare.analysis.hardness import Hardness
from irg_bench.compare.analysis.iteration import Course, Iteration
from irg_bench.compare.analysis.judges import Judges
from irg_bench.compare.analysis.lexicon import KINDS
from irg_bench.compare.analysis.ranking import Differences
from irg_bench.compare.analysis.variance import Shares
from irg_bench.compare.analysis.vocabulary import Vocabulary
from irg_bench.compare.exact import by_label
from irg_bench.compare.tables import one_line
from irg_bench.report.pictures import data_uri
from irg_bench.report.plots import (
    COLOURS,
    INK,
    STYLE,
    TOKENS_AXIS,
    Point,
    draw_breakdown,
    draw_curve,
    series_style,
)

WIDTH = 6.5
# Publishers refuse the Type 3 fonts that matplotlib embeds by default.
_PAPER = {"font.size": 8, "axes.titlesize": 8, "pdf.fonttype": 42, "legend.frameon": False}
_MOST_PAIRS = 15
# Marks the lines that we name, since matplotlib hides a name that starts with "_".
_NAMED = ":"

_Drawn: TypeAlias = Iterator[tuple[str, str, Figure]]
_Curve: TypeAlias = tuple[Sequence[float], Sequence[Estimate]]


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    #: A data URI for the page.
    preview: str
    #: By extension.
    files: dict[str, bytes]


def plots(comparison: Comparison) -> dict[str, list[Plot]]:
    """By section."""
    drawers: dict[type, Callable[[Any, Comparison], _Drawn]] = {
        Crossed: _changes,
        Measures: _breakdowns,
        Differences: _differences,
        Shares: _variance,
        Iteration: _iteration,
        Hardness: _hardness,
        Budgets: _budget,
        Vocabulary: _vocabulary,
        Judges: _judges,
    }
    with paper_style():
        made = {"conditions": [_saved(*drawn) for drawn in _scores(comparison)]}
        for section, found in vars(comparison).items():
            if draw := drawers.get(type(found)):
                made[section] = [_saved(*drawn) for drawn in draw(found, comparison)]
    return made


@contextlib.contextmanager
def paper_style() -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE, _PAPER]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def pdf_bytes(figure: Figure) -> bytes:
    pdf = io.BytesIO()
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": None})
    return pdf.getvalue()


def _saved(name: str, caption: str, figure: Figure) -> Plot:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    figure.set_layout_engine("none")  # Laying out takes longer than drawing, and is done.
    files = {"svg": svg.getvalue(), "pdf": pdf_bytes(figure)}
    return Plot(name, caption, data_uri(files["svg"], "svg+xml"), files)


def _scores(comparison: Comparison) -> _Drawn:
    rows = comparison.conditions
    labels, series = [row.label for row in rows], {"": [row.score for row in rows]}
    scores = {(row.players, row.protocol): row.score for row in rows}
    players, protocols = (list(dict.fromkeys(names)) for names in zip(*scores, strict=True))
    crossed = comparison.settings.rows if isinstance(comparison.settings, Crossed) else []
    if crossed and len(crossed[0].scores) <= len(COLOURS):
        labels = [", ".join(f"{k} {v}" for k, v in row.settings.items()) for row in crossed]
        series = {
            p: [row.scores[p] or Estimate(None) for row in crossed] for p in crossed[0].scores
        }
    elif len(protocols) > 1 and 1 < len(players) <= len(COLOURS):
        labels = [protocol or "no control" for protocol in protocols]
        series = {
            pair: [scores.get((pair, protocol), Estimate(None)) for protocol in protocols]
            for pair in sorted(players)
        }
    figure = _dots(labels, series, "Final score")
    yield "scores", "Final scores, with 95% intervals.", figure


def _changes(found: Crossed, comparison: Comparison) -> _Drawn:
    if found.changes:
        estimates = {"": [change.difference.estimate for change in found.changes]}
        figure = _dots([c.label for c in found.changes], estimates, "Score minus the reference's")
        yield "against-reference", "Paired differences, with 95% intervals.", figure


def _breakdowns(found: Measures, comparison: Comparison) -> _Drawn:
    for breakdown in comparison.aligned.game.presentation.breakdowns:
        tables, (label, value, _) = found.breakdowns[breakdown.name], breakdown.headings
        if not tables:
            continue
        if breakdown.plot is None:
            labels, series = by_label(tables)
            if len(series) > len(COLOURS) or not any(
                r["value"] for t in tables.values() for r in t
            ):
                continue
            figure = _dots(labels, series, value)
        else:
            across = min(len(tables), 2 if len(tables) == 4 else 3)
            down = math.ceil(len(tables) / across)
            figure = _figure(2.2 * down, min(WIDTH, 2.4 * across))
            for number, (name, rows) in enumerate(tables.items(), 1):
                axes = figure.add_subplot(down, across, number)
                draw_breakdown(axes, breakdown, rows)
                axes.set(title=wrapped(name, 32), xlabel=label, ylabel=value)
        yield breakdown.name.replace("_", "-"), f"{breakdown.title}, with 95% intervals.", figure


def _differences(found: Differences, comparison: Comparison) -> _Drawn:
    rows = [(f"{e.factor}: {e.a} − {e.b}", e.difference) for e in found.effects]
    if not any(effect.pairs > 1 for effect in found.effects) and len(found.pairs) <= _MOST_PAIRS:
        rows = [(f"{pair.a} − {pair.b}", pair.difference) for pair in found.pairs]
    if rows:
        estimates = {"": [difference.estimate for _, difference in rows]}
        figure = _dots([label for label, _ in rows], estimates, "Difference in final score")
        yield "differences", "Paired differences, with 95% intervals.", figure


def _variance(found: Shares, comparison: Comparison) -> _Drawn:
    shares = {"": [*found.shares.values(), Estimate(found.rest)]}
    figure = _dots([*found.shares, "the rest"], shares, "Share of the final score's variance")
    figure.axes[0].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    yield "variance", "Shares of variance, with 95% intervals.", figure


def _iteration(found: Iteration, comparison: Comparison) -> _Drawn:
    turns = max(len(course.by_turn) for course in found.courses)

    def by_turn(course: Course) -> _Curve:
        padding = course.by_turn[-1:] * (turns - len(course.by_turn))
        return range(1, turns + 1), course.by_turn + padding

    figure = _curves(comparison, {c.label: by_turn(c) for c in found.courses}, "Turn")
    yield "turns", "Score by turn, with 95% bands. An ended episode keeps its last score.", figure
    if all(course.tokens for course in found.courses):
        curves = {course.label: (course.tokens, course.by_turn) for course in found.courses}
        figure = _curves(comparison, curves, TOKENS_AXIS)
        figure.axes[0].set_xlim(left=0)
        caption = f"Score against the {comparison.roles[0]}'s mean tokens so far, with 95% bands."
        yield "tokens", f"{caption} Each point is a turn.", figure
    if found.controls:
        labels = [f"{row.control}, {row.measure} turn" for row in found.controls]
        leads = {"": [row.difference.estimate for row in found.controls]}
        figure = _dots(labels, leads, "The dialogue's score minus the control's")
        yield "controls", "What feedback adds, with 95% intervals.", figure


def _curves(comparison: Comparison, curves: Mapping[str, _Curve], xlabel: str) -> Figure:
    """A panel for each protocol, with a line for each set of players."""
    panels: dict[str, dict[str, _Curve]] = {}
    by_players = len({row.players for row in comparison.conditions}) > 1
    for row in comparison.conditions:
        panel, line = (row.protocol, row.players) if by_players else ("", row.label)
        panels.setdefault(panel, {})[line] = curves[row.label]
    lines = sorted({line for panel in panels.values() for line in panel})
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down = math.ceil(len(panels) / across)
    figure = _figure((2.6 if len(panels) == 1 else 0.4 + 1.6 * down) + _legend_height(lines))
    grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False)
    for axes, title in itertools.zip_longest(grid.flat, panels):
        if title is None:
            axes.remove()
            continue
        for line, curve in panels[title].items():
            _line(axes, *curve, lines.index(line), line)
        axes.set_title(wrapped(title or ("no control" if len(panels) > 1 else ""), 32))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.tick_params(labelbottom=True)
    for axes in grid[:, 0]:
        axes.set_ylabel("Score")
    for axes in figure.axes[-across:]:
        axes.set_xlabel(xlabel)
    _legend(figure)
    return figure


def _hardness(found: Hardness, comparison: Comparison) -> _Drawn:
    for name, groups in (("categories", found.categories), ("difficulties", found.difficulties)):
        if len(groups) > 1:
            figure = _dots([g.name for g in groups], {"": [g.score for g in groups]}, "Final score")
            yield name, f"{name.capitalize()}, hardest first, with 95% intervals.", figure


def _budget(found: Budgets, comparison: Comparison) -> _Drawn:
    every = found.series if len(found.series) <= len(COLOURS) else found.overall
    figure = _figure(2.2 + _legend_height([series.label for series in every]))
    titles = {"first": "First rendering", "final": "Final rendering", "gain": "Gain"}
    first, final, gain = panels = figure.subplots(1, 3)
    final.sharey(first)
    ticks = sorted({float(budget) for series in every for budget in series.budgets})
    for axes, (measure, title) in zip(panels, titles.items(), strict=True):
        for number, series in enumerate(every):
            budgets = [float(budget) for budget in series.budgets]
            _line(axes, budgets, series.scores[measure], number, series.label)
        axes.set(xscale="log", title=title, xlabel="Budget (tokens a message)")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
    first.set_ylabel("Score")
    gain.axhline(0, color="#8a919c", linewidth=0.8)
    _legend(figure)
    yield "budget", "Scores by budget, with 95% bands.", figure


def _vocabulary(found: Vocabulary, comparison: Comparison) -> _Drawn:
    shares = {str(s.name): list(s.kinds.values()) for s in found.speakers if s.corrections}
    figure = _dots(KINDS, shares, "Corrections that use the kind")
    figure.axes[0].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    yield "vocabulary", "Kinds of vocabulary, with 95% intervals.", figure


def _judges(found: Judges, comparison: Comparison) -> _Drawn:
    main, *others = found.placings[0].scores
    across = min(len(others), 3)
    down = math.ceil(len(others) / across)
    figure = _figure(2.5 * down, min(WIDTH, 2.7 * across))
    for number, judge in enumerate(others, 1):
        axes = figure.add_subplot(down, across, number)
        x, y = (_values([p.scores[j] for p in found.placings]) for j in (main, judge))
        axes.plot(x, y, "o", color=INK, markersize=4)
        axes.set(xlabel=wrapped(f"Score under {main}", 32))
        axes.set(ylabel=wrapped(f"Score under {judge}", 32))
        axes.set_box_aspect(1)
        axes.grid()
    yield "judges", "Each condition's final score under two judges.", figure


def _figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def _dots(labels: Sequence[str], series: Mapping[str, Sequence[Estimate]], measure: str) -> Figure:
    """A row a label, with a dot and a bar for each series."""
    labels = [wrapped(label, 56) for label in labels]
    lines = max(0.7 * len(series), *(label.count("\n") + 1 for label in labels))
    figure = _figure(0.6 + len(labels) * (0.08 + 0.12 * lines) + _legend_height(list(series)))
    axes = figure.add_subplot()
    for number, (name, estimates) in enumerate(series.items()):
        look = series_style(number)
        rows = [row + 0.8 * ((number + 0.5) / len(series) - 0.5) for row in range(len(labels))]
        axes.hlines(rows, *_bounds(estimates), color=look["color"], alpha=0.35, linewidth=4)
        axes.plot(_values(estimates), rows, linestyle="", label=_NAMED + name, **look)
    axes.axvline(0, color="#8a919c", linewidth=0.8)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel=measure)
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    axes.grid(axis="x")
    if len(series) > 1 or len(labels) > 8:
        for row in range(0, len(labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f4f7", linewidth=0, zorder=0)
    _legend(figure)
    return figure


def _line(axes: Axes, x: Sequence[float], y: Sequence[Estimate], number: int, name: str) -> None:
    points = [Point(at, e.value, e.ci95) for at, e in zip(x, y, strict=True)]
    draw_curve(axes, points, number).set_label(_NAMED + name)


def _values(estimates: Sequence[Estimate]) -> list[float]:
    return [math.nan if e.value is None else e.value for e in estimates]


def _bounds(estimates: Sequence[Estimate]) -> tuple[list[float], list[float]]:
    bounds = [e.ci95 or (math.nan, math.nan) for e in estimates]
    return [low for low, _ in bounds], [high for _, high in bounds]


def _legend_columns(names: Sequence[str]) -> int:
    return max(1, min(4, 100 // (max(map(len, names), default=0) + 8)))


def _legend_height(names: Sequence[str]) -> float:
    return 0.17 * math.ceil(sum(map(bool, names)) / _legend_columns(names))


def _legend(figure: Figure) -> None:
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    named = {wrapped(n[1:], 90): lines[n] for n in sorted(lines) if n[0] == _NAMED and n[1:]}
    if named:
        columns = _legend_columns(list(named))
        figure.legend(list(named.values()), list(named), loc="outside lower center", ncols=columns)


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(
        one_line(text), width, max_lines=4, placeholder="…", break_on_hyphens=False
    )
