"""Finds the SVG in a model's reply, and rewrites it so that it can reach nothing outside itself.

resvg draws any local file that an `href` names, which would let a generator embed the target. So
the renderer never sees a model's text: it gets a new document, written from the parsed elements.
"""

import base64
import binascii
import html.entities
import re
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from irg_bench.messages import MAX_MESSAGE_BYTES, visible_text
from irg_bench.players.svg.values import PIXELS

_SVG_TAG = re.compile(r"<svg(?:\s[^<>]*)?/?>|</svg\s*>")
_HAS_ELEMENT = re.compile(r"<(?!svg\b)[a-z]")
# An unclosed comment or section matches to the end, which keeps the search linear.
_SLIP = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?:#\d+;|#x[\da-fA-F]+;|\w+;)?|<(?![A-Za-z/!?])",
    re.DOTALL,
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FRAGMENT = re.compile(r"#[\w.:-]+")
_RASTER = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,(.*)", re.DOTALL)
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
_LENGTH = re.compile(r"(\d{1,9}(?:\.\d+)?)(px|pt|pc|mm|cm|in|)")


class UnusableSvg(Exception):
    """The model's fault. The message is the reason that it is given when asked again."""


def find_svg(reply: str, *, cut_short: bool = False) -> str:
    """The last whole drawing in a reply, as it was written."""
    if len(reply) > MAX_MESSAGE_BYTES:
        raise UnusableSvg("the reply is over the limit of 1 MB")
    text = visible_text(reply)
    unclosed: list[int] = []
    spans: list[tuple[int, int]] = []
    for tag in _SVG_TAG.finditer(text):
        if not tag[0].startswith("</"):
            unclosed.append(tag.start())
        if unclosed and (tag[0].startswith("</") or tag[0].endswith("/>")):
            start = unclosed.pop()
            while spans and spans[-1][0] > start:  # nested in this one
                spans.pop()
            spans.append((start, tag.end()))
    if cut_short and (unclosed or not spans):
        raise UnusableSvg("the reply reached the output limit before its SVG ended")
    found = [text[start:end] for start, end in spans]
    # Prose says "<svg>...</svg>"; a drawing has elements, or at least attributes.
    drawings = [svg for svg in found if _HAS_ELEMENT.search(svg)]
    drawings = drawings or [svg for svg in found if svg[4].isspace()]
    if not drawings:
        raise UnusableSvg("the SVG has no closing </svg>" if unclosed else "the reply has no SVG")
    return drawings[-1]


def safe_svg(source: str, size: tuple[int, int]) -> str:
    """The same drawing, well-formed, fitted to `size`, and with no link but to itself."""
    written: list[str] = []
    open_tags: list[str] = []

    def start(name: str, given: dict[str, str]) -> None:
        tag = "metadata" if ":" in name else name  # other vocabularies are not drawn
        attributes = _attributes(tag, given)
        if not open_tags:
            attributes = _root_attributes(attributes, size)
        open_tags.append(tag)
        pairs = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
        written.append(f"<{tag}{pairs}>")

    def refuse_doctype(*_: object) -> None:
        raise UnusableSvg("the SVG has a DOCTYPE")

    # Without namespace processing, since models forget to declare their prefixes.
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: written.append(f"</{open_tags.pop()}>")
    parser.CharacterDataHandler = lambda data: written.append(escape(data))
    parser.StartDoctypeDeclHandler = refuse_doctype
    repaired = _SLIP.sub(_repair, _NOT_XML.sub("", source))
    try:
        parser.Parse(repaired, True)
    except expat.ExpatError as error:
        line = "".join(repaired.split("\n")[error.lineno - 1 : error.lineno])
        near = line[max(0, error.offset - 60) : error.offset + 30].strip()
        problem = expat.ErrorString(error.code)
        raise UnusableSvg(f"the SVG is not well-formed XML: {problem}, near `{near}`") from None
    return "".join(written)


def _repair(slip: re.Match[str]) -> str:
    found = slip[0]
    if found.startswith("<!--"):
        return ""  # XML forbids the "--" that models put in comments
    if found.startswith(("<![", "&#")):
        return found
    return html.escape(html.entities.html5.get(found[1:], found))


def _attributes(tag: str, given: dict[str, str]) -> dict[str, str]:
    kept = {}
    for name, value in given.items():
        if name.rpartition(":")[2] == "href":
            if link := _safe_link(tag, value.strip()):
                kept["href"] = link
        elif name == "xml:space" or (":" not in name and name != "xmlns"):
            kept[name] = value
    return kept


def _safe_link(tag: str, link: str) -> str | None:
    if _FRAGMENT.fullmatch(link):
        return None if tag == "image" else link  # an image would take it for a file's name
    if not (raster := _RASTER.fullmatch(link)):
        return None
    try:
        data = base64.b64decode(raster[1].encode())
    except binascii.Error:
        return None
    kind = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), None)
    return kind and f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _root_attributes(given: dict[str, str], size: tuple[int, int]) -> dict[str, str]:
    width, height = _pixels(given.get("width"), size[0]), _pixels(given.get("height"), size[1])
    return given | {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": given.get("viewBox") or given.get("viewbox") or f"0 0 {width} {height}",
        "width": str(size[0]),
        "height": str(size[1]),
    }


def _pixels(length: str | None, otherwise: int) -> float:
    found = _LENGTH.fullmatch((length or "").strip())
    return (found and float(found[1]) * PIXELS[found[2]]) or otherwise
