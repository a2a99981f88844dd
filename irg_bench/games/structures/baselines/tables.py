"""Tables and forms become sentences, each value named as its header or label names it."""

import itertools
import re

_RULE = re.compile(r"[\s|:-]*")
_NUMBERS = re.compile(r"\d+(?: ?(?:-|,|and|&|to|/) ?\d+)?")
_FIELD = re.compile(
    r"\W*(shape|type|colou?r|orientation|direction|row|col(?:umn)?|level|layer|position|location"
    r"|cell|piece)s? ?: ?(\w.*|\(.*)"
)
_PLACED = re.compile(r"\d|\brow\b")
_WHAT = ("action", "colo", "orientation", "direction", "shape", "type", "piece", "object", "item")


def as_sentences(text: str) -> str:
    """The text is in lower case, without emphasis."""
    lines: list[str] = []
    for tabular, run in itertools.groupby(text.split("\n"), lambda line: "|" in line):
        lines += (_table if tabular else _forms)(list(run))
    return "\n".join(lines)


def _table(lines: list[str]) -> list[str]:
    rows = [
        [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
        for line in lines
        if not _RULE.fullmatch(line)
    ]
    if len(rows) < 2 or re.search(r"washer|nut|screw|bridge|row \d", " ".join(rows[0])):
        return [", ".join(row) for row in rows]
    header, *body = rows
    if not all(re.fullmatch(r"(?:c|col\.?|column)? ?\d", name) for name in header[1:]):
        return [_record(list(zip(header, row, strict=False))) for row in body]
    return [  # a map of the board
        f"row {row[0][-1:]}, column {name[-1]}: {held}"
        for row in body
        for name, held in zip(header[1:], row[1:], strict=False)
        if re.search("[a-z]{2}", held) and held != "empty"
    ]


def _forms(lines: list[str]) -> list[str]:
    """Lines such as "colour: red" belong together until a label comes again."""
    found: list[str | dict[str, str]] = []
    for line in lines:
        field = _FIELD.fullmatch(line)
        if (
            not field
            or ":" in field[2]
            or (field[1].startswith(_WHAT) and _PLACED.search(field[2]))
        ):
            found.append(line)
        elif found and isinstance(found[-1], dict) and field[1] not in found[-1]:
            found[-1][field[1]] = field[2].rstrip(". ")
        else:
            found.append({field[1]: field[2].rstrip(". ")})
    return [one if isinstance(one, str) else _record(list(one.items())) for one in found]


def _record(fields: list[tuple[str, str]]) -> str:
    what = [value for word in _WHAT for name, value in fields if name.startswith(word)]
    rest = [_named(name, value) for name, value in fields if not name.startswith(_WHAT)]
    return ", ".join(filter(None, [" ".join(what), *rest]))


def _named(name: str, value: str) -> str:
    axes = [word[:3] for word in re.findall(r"\b(?:row|col|level|layer)", name)]
    words = [{"row": "row", "col": "column"}.get(axis, "level") for axis in axes]
    numbers = re.findall(r"\d+", value)
    if not re.search("[a-z0-9]", value):
        return ""
    if re.fullmatch(r"(?:level|layer) \d", name):
        return f"{value} on {name}"
    if len(words) > 1 and numbers and not re.search("row|col", value):
        return ", ".join(f"{word} {n}" for word, n in zip(itertools.cycle(words), numbers))
    if len(words) == 1 and value[0].isdigit():
        return f"{words[0]} {value.replace(',', ' and')}"
    if re.search(r"\bon\b|support", name) and not value.startswith(("on ", "ground")):
        return "on top of the " + value.replace(" and ", " and the ")
    if _NUMBERS.fullmatch(value):
        return f"({value})" if "," in value else ""
    return value
