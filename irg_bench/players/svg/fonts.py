"""The fonts of the SVG generator: those that the targets are set in, the same on every machine."""

import functools
import importlib.util
import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

SANS, SERIF, TIMES, MONO = "DejaVu Sans", "DejaVu Serif", "STIXGeneral", "DejaVu Sans Mono"
_NAMES = {
    MONO: "mono|courier|consolas|menlo|monaco|code",
    SANS: "sans|arial|helvetica|verdana|system-ui",
    TIMES: "stix|times|roman|tinos|termes|(liberation |free|cmu )serif|cambria|modern|math",
    SERIF: "serif|georgia",
}
_STYLES = ("normal normal", "bold normal", "normal italic", "bold italic")
#: In the order in which they are searched for a missing glyph.
_FILES = {
    SANS: ("DejaVuSans", "", "-Bold", "-Oblique", "-BoldOblique"),
    TIMES: ("STIXGeneral", "", "Bol", "Italic", "BolIta"),
    SERIF: ("DejaVuSerif", "", "-Bold", "-Italic", "-BoldItalic"),
    MONO: ("DejaVuSansMono", "", "-Bold", "-Oblique", "-BoldOblique"),
}
_IN_NO_FONT = "\ufdd0"
_INVISIBLE = {"font-size": "0.001", "letter-spacing": "0", "visibility": "hidden"}


def family_for(families: str) -> str:
    """Our family for the first name that we know in a CSS `font-family`."""
    for family, (ours, pattern) in itertools.product(families.lower().split(","), _NAMES.items()):
        if re.search(pattern, family):
            return ours
    return SANS


@functools.cache
def _faces() -> dict[str, str]:
    """The file of each "weight style family", found without importing matplotlib."""
    spec = importlib.util.find_spec("matplotlib")
    folder = Path((spec and spec.origin) or "").parent / "mpl-data" / "fonts" / "ttf"
    return {
        f"{style} {family}": str(folder / f"{stem}{ending}.ttf")
        for family, (stem, *endings) in _FILES.items()
        for style, ending in zip(_STYLES, endings, strict=True)
    }


def resvg_options() -> dict[str, Any]:
    """Raises `FileNotFoundError` if a font is missing, as resvg would leave its text out."""
    files = [str(Path(file).resolve(strict=True)) for file in _faces().values()]
    folder = str(Path(files[0]).parent)
    return {
        "skip_system_fonts": True,
        "font_files": files,
        "resources_dir": folder,
        "font_family": SANS,
    }


@functools.cache
def _characters(file: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    return frozenset(FT2Font(file).get_charmap())


def faces_with(characters: set[str]) -> dict[str, list[str]]:
    """For each character outside ASCII, the faces that have a glyph for it."""
    return {
        character: [face for face, file in _faces().items() if ord(character) in _characters(file)]
        for character in characters
        if not character.isascii() and character.isprintable()
    }


def borrow_glyphs(text: Element, style: Mapping[str, str], faces: Mapping[str, list[str]]) -> None:
    """Set each character that the element's font lacks in the nearest font that has it."""
    weight = "bold" if style.get("font-weight") in ("bold", "bolder") else "normal"
    slant = "italic" if style.get("font-style") in ("italic", "oblique") else "normal"
    family = style.get("font-family", SANS)
    missing = [c for c, has in faces.items() if has and f"{weight} {slant} {family}" not in has]
    if not missing:
        return

    def distance(face: str) -> tuple[bool, bool, bool]:
        its_weight, its_slant, its_family = face.split(" ", 2)
        return its_weight != weight, its_slant != slant, its_family != family

    def lender(character: str) -> str | None:
        return min(faces[character], key=distance) if character in missing else None

    def split(words: str | None) -> tuple[str, list[Element]]:
        first = ""
        spans: list[Element] = []
        # In runs, since Arabic letters join and Hebrew ones change places.
        for face, run in itertools.groupby(words or "", lender):
            if face:
                names = ("font-weight", "font-style", "font-family")
                span = Element("tspan", dict(zip(names, face.split(" ", 2), strict=True)))
                span.text = "".join(run)
                spans.append(span)
            elif spans:
                spans[-1].tail = "".join(run)
            else:
                first = "".join(run)
        if spans:
            # When one font has every glyph of a line that needs a fallback, resvg sets the
            # whole line in it. An invisible character that no font has prevents that.
            spans.append(Element("tspan", _INVISIBLE))
            spans[-1].text = _IN_NO_FONT
        return first, spans

    text.text, children = split(text.text)
    for child in text:
        child.tail, spans = split(child.tail)
        children += [child, *spans]
    text[:] = children
