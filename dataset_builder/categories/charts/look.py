"""A chart's house style, and the steps that every chart takes from specification to picture."""

import contextlib
import copy
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL.Image import Image

from dataset_builder.category import SIZE, Spec, Style
from dataset_builder.drawing.canvas import FONTS, canvas, text_problems, to_image
from dataset_builder.drawing.colours import COLOURS, PALE, STRONG, different_colour, distance

Plot: TypeAlias = Callable[[Figure, Spec, Style], None]


@dataclass(frozen=True)
class Theme:
    background: str
    panel: str
    ink: str
    grid: str
    spines: tuple[str, ...]
    #: What a description calls the background.
    page: str = "white"


_BOX = ("left", "bottom", "right", "top")
THEMES = {
    "plain": Theme("white", "white", "#111111", "#d9d9d9", _BOX[:2]),
    "boxed": Theme("white", "white", "#111111", "#cccccc", _BOX),
    "report": Theme("white", "white", "#333333", "#d4d4d4", ()),
    "panel": Theme("white", "#e9e9ee", "#333333", "white", ()),
    "paper": Theme(COLOURS["cream"], COLOURS["cream"], "#2b2118", "#d8cfb6", _BOX[:2], "cream"),
    "slide": Theme("#e6f0fa", "white", "#14243c", "#cfdae6", _BOX, "pale blue"),
    "dark": Theme("#23272e", "#23272e", "#f0f0f0", "#4a505a", _BOX[:2], "charcoal"),
}
_PALETTES = (
    ("blue", "orange", "green", "red", "purple", "brown", "pink", "grey"),
    ("navy", "teal", "gold", "coral", "light blue", "dark red", "olive", "lavender"),
    ("light blue", "peach", "light green", "pink", "yellow", "lavender", "grey", "turquoise"),
    ("dark green", "lime green", "gold", "brown", "sky blue", "red", "tan", "purple"),
    ("purple", "turquoise", "magenta", "yellow", "navy", "orange", "light green", "grey"),
    ("dark red", "tan", "teal", "dark grey", "orange", "sky blue", "olive", "pink"),
    ("sky blue", "red", "yellow", "green", "navy", "pink", "orange", "light grey"),
)


def sample_look(rng: random.Random) -> Spec:
    theme = rng.choices(list(THEMES), weights=(4, 3, 3, 3, 2, 2, 1))[0]
    font = rng.choices(FONTS, weights=(6, 2, 3, 1))[0]
    return {
        "theme": theme,
        "font": font,
        # STIX runs smaller than DejaVu at one nominal size.
        "font_size": rng.choice((10, 10.5, 11)) + 2 * (font == "STIXGeneral"),
        "bold_title": rng.random() < 0.6,
        "title_left": theme == "report" or rng.random() < 0.15,
    }


def theme_of(spec: Spec) -> Theme:
    return THEMES[spec["look"]["theme"]]


def visible_colours(look: Spec, names: Iterable[str]) -> list[str]:
    """Those of `names` that stand out from the look's background."""
    if look["theme"] == "dark":
        return [name for name in names if distance(name, "dark grey") > 45]
    return [name for name in names if distance(name, "white") > 20]


def sample_palette(rng: random.Random, look: Spec, count: int) -> list[str]:
    usable = [visible_colours(look, palette) for palette in _PALETTES]
    palette = rng.choice([colours for colours in usable if len(colours) >= count])
    start = rng.randrange(len(palette))
    return (palette[start:] + palette[:start])[:count]


def wrong_colour(rng: random.Random, spec: Spec, old: str, taken: Iterable[str]) -> str:
    among = visible_colours(spec["look"], (*STRONG, *PALE, "yellow", "navy"))
    return different_colour(rng, old, taken, among)


def render(plot: Plot, spec: Spec, style: Style) -> Image:
    with plotted(plot, spec, style) as figure:
        return to_image(figure)


def first_readable(plot: Plot, propose: Callable[[], Spec | None]) -> Spec:
    """The first proposal whose text is neither clipped nor overlapping."""
    for _ in range(500):
        if (spec := propose()) is not None:
            with plotted(plot, spec, Style()) as figure:
                if not text_problems(figure, gap=3, margin=6):
                    return spec
    raise RuntimeError("No readable chart was found in 500 tries.")


@contextlib.contextmanager
def plotted(plot: Plot, spec: Spec, style: Style) -> Iterator[Figure]:
    look, theme = spec["look"], theme_of(spec)
    with canvas(style, look["font"], look["font_size"], theme.background) as figure:
        for name in ("text.color", "axes.labelcolor", "xtick.color", "ytick.color"):
            rcParams[name] = theme.ink
        if spec["title"]:
            _title(figure, spec["title"], look)
        plot(figure, spec, style)
        yield figure


def add_axes(figure: Figure, spec: Spec, box: Sequence[float]) -> Axes:
    """Axes in the look's theme; `box` is left, bottom, right and top, in pixels."""
    left, bottom, right, top = (side / SIZE for side in box)
    theme = theme_of(spec)
    axes = figure.add_axes((left, bottom, right - left, top - bottom), facecolor=theme.panel)
    axes.set_axisbelow(True)
    for name, spine in axes.spines.items():
        spine.set(visible=name in theme.spines, color=theme.ink)
    if not theme.spines:
        axes.tick_params(length=0, pad=6)
    return axes


def add_legend(
    figure: Figure, handles: Sequence[Artist], names: Sequence[str], place: str, columns: int = 4
) -> None:
    """A legend outside the plot, at the top, bottom or right."""
    where, anchor = {
        "top": ("center", (0.53, 0.868)),
        "bottom": ("lower center", (0.52, 0.012)),
        "right": ("center right", (0.992, 0.5)),
    }[place]
    options: dict[str, Any] = {"loc": where, "ncols": 1 if place == "right" else columns}
    options |= {"handlelength": 1.3, "handletextpad": 0.5, "columnspacing": 1.2}
    figure.legend(handles, names, bbox_to_anchor=anchor, frameon=False, **options)


def changed(spec: Spec, *path: str | int, to: object) -> Spec:
    """A copy of the specification with one value replaced."""
    result = copy.deepcopy(spec)
    holder: Any = result
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = copy.deepcopy(to)
    return result


def swapped(items: Sequence[Any], first: int, second: int) -> list[Any]:
    result = list(items)
    result[first], result[second] = result[second], result[first]
    return result


def number(value: float) -> str:
    return f"{round(value, 3) + 0:g}".replace("-", "−") if value else "0"


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def describe_look(spec: Spec) -> str:
    look, theme = spec["look"], theme_of(spec)
    face = {FONTS[0]: "sans-serif", FONTS[3]: "monospaced"}.get(look["font"], "serif")
    ink = "white " if look["theme"] == "dark" else ""
    text = f"The background is {theme.page} and the text is {ink}{face}"
    if spec["title"]:
        weight = "a bold" if look["bold_title"] else "the"
        text += f", with {weight} title at the top {'left' if look['title_left'] else 'centre'}"
    return text + "."


def describe_frame(spec: Spec) -> str:
    return {
        "boxed": "A thin frame surrounds the plot.",
        "panel": "The plot area is light grey.",
        "slide": "The plot area is white, in a thin frame.",
    }.get(spec["look"]["theme"], "")


def _title(figure: Figure, title: str, look: Spec) -> None:
    text = figure.text(
        0.04 if look["title_left"] else 0.5,
        0.94,
        title,
        ha="left" if look["title_left"] else "center",
        va="center",
        size=rcParams["font.size"] * 1.3,
        weight="bold" if look["bold_title"] else "normal",
    )
    # A long title shrinks, so that no change of font pushes it off the page.
    if (excess := text.get_window_extent().width / (0.9 * SIZE)) > 1:
        text.set_fontsize(float(text.get_fontsize()) / excess)
