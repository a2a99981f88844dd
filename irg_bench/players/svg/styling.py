"""Rewrites a safe SVG so that resvg draws it as a browser would, and lists what it cannot.

All CSS becomes attributes. Only the names listed here are written, so no style can make a link.
"""

import contextlib
import math
import re
from dataclasses import dataclass, field, replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cssselect2 import ElementWrapper

from irg_bench.players.svg.cascade import Sheet, Variables
from irg_bench.players.svg.fonts import borrow_glyphs
from irg_bench.players.svg.transforms import MOVES, Box, transform
from irg_bench.players.svg.values import Unsupported, longhands, number, plain, tokens

_ATTRIBUTES = re.compile(
    r"(?:fill|stroke|stop|flood|lighting|marker|clip|mask|font)(?:-[a-z]+)*|color|opacity|display"
    r"|visibility|overflow|filter|paint-order|text-(?:anchor|decoration)|(?:letter|word)-spacing"
    r"|(?:dominant|alignment)-baseline|baseline-shift|writing-mode|direction"
    r"|(?:shape|text|image)-rendering|color-interpolation-filters"
)
#: The lengths that CSS can set, and the elements on which it can.
_GEOMETRY = {"x", "y", "width", "height", "r", "rx", "ry", "cx", "cy"}
_SHAPES = {"rect", "circle", "ellipse", "image"}
_LENGTHS = {*_GEOMETRY, "dx", "dy", "x1", "x2", "y1", "y2"}
_ONLY_IN_STYLE = ("mix-blend-mode", "isolation", "font-kerning")
_POSITION = {*MOVES, "transform-origin", "transform-box"}
_NOT_DRAWN = {"text-shadow", "background-image", "offset-path", "mask-image"}
_CASES = {"uppercase": str.upper, "lowercase": str.lower, "capitalize": str.title}
_TEXT = ("text", "tspan", "textPath")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def restyled(source: str, faces: dict[str, list[str]]) -> tuple[str, set[str]]:
    """The drawing for resvg, and what a browser would show that it lacks.

    `faces` is the result of `fonts.faces_with` for its text.
    """
    root = ElementTree.fromstring(source)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    styler = _Styler(root, faces)
    return ElementTree.tostring(styler.document(), encoding="unicode"), styler.missed


@dataclass(frozen=True)
class _Context:
    """What an element takes from those around it."""

    units: dict[str, float]
    scaled: bool
    variables: dict[str, str | None] = field(default_factory=dict)
    style: dict[str, str] = field(default_factory=dict)
    #: The ids that are being copied for a <use>.
    copying: tuple[str, ...] = ()


class _Styler:
    def __init__(self, root: Element, faces: dict[str, list[str]]) -> None:
        self._faces = faces
        self.missed: set[str] = set()
        self._root = ElementWrapper.from_xml_root(root)
        self._by_id = {node.id: node for node in reversed(list(self._root.iter_subtree()))}
        self._sheet = Sheet("\n".join(s.text or "" for s in root.iter("style")), self.missed)
        self._size = float(root.attrib["width"]), float(root.attrib["height"])
        self._view: Box = (0, 0, *self._size)
        with contextlib.suppress(ValueError):
            x, y, width, height = map(float, root.attrib["viewBox"].replace(",", " ").split())
            self._view = x, y, width, height
        self._copies = Element("defs")
        self._root_variables: dict[str, str | None] = {}

    def document(self) -> Element:
        vw, vh = (side / 100 for side in self._size)
        units = {"em": 16, "rem": 16, "vw": vw, "vh": vh, "vmin": min(vw, vh), "vmax": max(vw, vh)}
        root = self._element(self._root, _Context(units, scaled=self._view[2:] != self._size))
        root.set("xmlns", "http://www.w3.org/2000/svg")
        root.append(self._copies)
        return root

    def _element(self, node: ElementWrapper, around: _Context) -> Element:
        given: Element = node.etree_element
        new = Element(given.tag, given.attrib)
        new.text, new.tail = None if given.tag == "style" else given.text, given.tail
        declared = self._declared(node, new)
        variables = Variables(around.variables, {n: v for n, v in declared if n.startswith("--")})
        style = self._style(declared, variables, around.units)
        if node.parent is None:
            self._root_variables = variables.values
        units = around.units | _font_units(style, around.units, is_root=node.parent is None)
        self._write(new, style, units)
        scaled = around.scaled or bool(re.search("scale|matrix", new.get("transform", "")))
        inherited = around.style | {name: v for name, v in style.items() if v != "inherit"}
        context = _Context(units, scaled, variables.values, inherited, around.copying)
        if around.copying:
            new.attrib.pop("id", None)
        new.extend(self._element(child, context) for child in node)
        if node.parent is None and "background-color" in style:
            new.insert(0, self._background(style["background-color"]))
        if new.tag in _TEXT:
            _set_text(new, context.style)
            borrow_glyphs(new, context.style, self._faces)
        elif new.tag == "use" and context.variables != self._root_variables:
            self._copy_target(new, context)
        self._scale_dashes(new, context.style)
        self._note_missing(node, style, context)
        return new

    def _declared(self, node: ElementWrapper, new: Element) -> list[tuple[str, str]]:
        """Takes the styling attributes off `new`, and puts the style sheets' values after them."""
        new.attrib.pop("style", None)
        names = [name for name in new.attrib if _is_attribute(name)]
        declared = [(n, new.attrib.pop(n).strip()) for n in names if n not in ("font", "marker")]
        for name, value in self._sheet.declared(node):
            if name not in _LENGTHS or (name in _GEOMETRY and new.tag in _SHAPES):
                declared.append((name, value))
        for step in node.etree_element:  # an animation that holds its last value
            if step.tag in ("animate", "set") and step.get("fill") == "freeze":
                last = step.get("to") or step.get("values", "").strip("; ").rpartition(";")[2]
                if not re.search("mouse|click|focus|indefinite", step.get("begin", "")):
                    declared.append((step.get("attributeName", ""), last.strip()))
        return declared

    def _style(
        self, declared: list[tuple[str, str]], variables: Variables, units: dict[str, float]
    ) -> dict[str, str]:
        style: dict[str, str] = {}
        for written, raw in declared:
            filled = None if written.startswith("--") else variables.fill(raw)
            if filled is None or filled in ("unset", "initial"):
                style.pop(written, None)
                continue
            for name, value in longhands(written, filled).items():
                if not (_is_attribute(name) or name == "background-color"):
                    style[name] = value
                    continue
                try:
                    if simple := plain(name, value, units):
                        style[name] = simple
                except Unsupported:
                    self.missed.add(f"`{written}: {raw[:60]}`")
        return style

    def _write(self, new: Element, style: dict[str, str], units: dict[str, float]) -> None:
        new.attrib |= {name: value for name, value in style.items() if _is_attribute(name)}
        if kept := [
            f"{n}:{style[n]}" for n in _ONLY_IN_STYLE if re.fullmatch(r"[a-z-]+", style.get(n, ""))
        ]:
            new.set("style", ";".join(kept))
        if path := re.fullmatch(
            r"""(?:path\(\s*["'])?([Mm][^"']*)(?:["']\s*\))?""", style.get("d", "")
        ):
            new.set("d", path[1])
        # A browser draws a shape whose filter is missing; resvg leaves it out.
        if (link := re.fullmatch(r"url\(#(.*)\)", new.get("filter", ""))) and link[
            1
        ] not in self._by_id:
            del new.attrib["filter"]
        if position := {name: value for name, value in style.items() if name in _POSITION}:
            try:
                new.set("transform", transform(new.tag, new.attrib, position, self._view, units))
                new.attrib.pop("transform-origin", None)
            except Unsupported:
                said = "; ".join(f"{name}: {value}" for name, value in position.items())
                self.missed.add(f"`{said[:90]}` on <{new.tag}> (use the transform attribute)")

    def _background(self, colour: str) -> Element:
        """Far larger than the viewBox, since a background also fills the margins around it."""
        x, y, width, height = self._view
        far = 20 * max(width, height)
        box = {"x": x - far, "y": y - far, "width": 3 * far, "height": 3 * far}
        paint = {"fill": colour, "fill-opacity": "1", "stroke": "none"}
        return Element("rect", {name: str(value) for name, value in box.items()} | paint)

    def _copy_target(self, use: Element, context: _Context) -> None:
        """A <use> that sets variables needs its own copy of what it shows."""
        name = use.get("href", "").removeprefix("#")
        if name in context.copying:
            del use.attrib["href"]  # it would show itself
        elif name in self._by_id:
            copy = self._element(
                self._by_id[name], replace(context, copying=(*context.copying, name))
            )
            copy.set("id", f"{name}.copy.{len(self._copies)}")
            use.set("href", f"#{copy.get('id')}")
            self._copies.append(copy)

    def _scale_dashes(self, new: Element, style: dict[str, str]) -> None:
        """resvg ignores pathLength, with which ring charts give their dashes in percent."""
        if "pathLength" not in new.attrib or style.get("stroke-dasharray", "none") == "none":
            return
        try:
            dashes = [float(n) for n in style["stroke-dasharray"].replace(",", " ").split()]
            offset, whole = (
                float(style.get("stroke-dashoffset", 0)),
                float(new.attrib["pathLength"]),
            )
            if not offset and dashes[0] >= whole:
                new.set("stroke-dasharray", "none")
                return
            scale = math.tau * float(new.attrib["r"]) / whole
        except (LookupError, ValueError, ZeroDivisionError):
            self.missed.add(f"pathLength on <{new.tag}>")
            return
        new.set("stroke-dasharray", " ".join(str(dash * scale) for dash in dashes))
        new.set("stroke-dashoffset", str(offset * scale))

    def _note_missing(self, node: ElementWrapper, style: dict[str, str], context: _Context) -> None:
        given: Element = node.etree_element
        self.missed |= {name for name in _NOT_DRAWN if style.get(name, "none") != "none"}
        effect = style.get("vector-effect", given.get("vector-effect"))
        if effect == "non-scaling-stroke" and context.scaled:
            self.missed.add("vector-effect")
        if given.tag == "foreignObject" and len(given) + len((given.text or "").strip()):
            if node.parent.local_name != "switch" or len(node.etree_siblings) == 1:
                self.missed.add("<foreignObject> (use <text>)")
        elif given.tag == "image" and "href" not in given.attrib:
            self.missed.add("<image> from a file, the web or another SVG")
        elif given.tag == "script" and re.search("createElement|innerHTML", given.text or ""):
            self.missed.add("shapes made by a <script>")


def _is_attribute(name: str) -> bool:
    return bool(_ATTRIBUTES.fullmatch(name)) or name in _LENGTHS


def _font_units(style: dict[str, str], units: dict[str, float], is_root: bool) -> dict[str, float]:
    try:
        size = number(tokens(style["font-size"])[0], units, units["em"])
    except (LookupError, Unsupported):
        return {}
    return dict.fromkeys(("em", "rem") if is_root else ("em",), size)


def _set_text(new: Element, style: dict[str, str]) -> None:
    if "dominant-baseline" in style:  # resvg looks no further than the parent
        new.set("dominant-baseline", style["dominant-baseline"])
    if style.get("white-space") in ("pre", "pre-wrap", "break-spaces"):
        new.set(_SPACE, "preserve")
    if case := _CASES.get(style.get("text-transform", "")):
        new.text = case(new.text or "")
        for child in new:
            child.tail = case(child.tail or "")
