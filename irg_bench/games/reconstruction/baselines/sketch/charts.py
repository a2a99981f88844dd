"""Reads the labels, values and colours of a bar, line or pie chart, and corrections to them."""

import re
from dataclasses import dataclass, field

from irg_bench.games.reconstruction.baselines.sketch.axes import Axes
from irg_bench.games.reconstruction.baselines.sketch.colours import (
    COLOUR,
    Colour,
    colour_in,
    colours_in,
    distance,
)
from irg_bench.games.reconstruction.baselines.sketch.sentences import (
    COUNTS,
    NUMBER,
    QUOTE,
    REMOVE,
    Sentence,
    has,
    numbers_in,
)

MAX_ITEMS = 30
_PIECE = r"(?:bars?|columns?|slices?|segments?|sectors?|wedges?|sections?|categor(?:y|ies))"
_HOW_MANY = re.compile(rf"\b(\d\d?|{'|'.join(COUNTS)}) (?:[a-z-]+ ){{0,3}}{_PIECE}\b")
_RUN = re.compile(rf"{NUMBER}%?(?:(?:,? and |, ?){NUMBER}%?){{1,40}}(?![\w%]| (?:at|is)\b|-\d|:)")
_LEAD_IN = re.compile(
    rf"^.*?\b(?:{_PIECE}|chart|graph|labels|values|right|bottom|clockwise"
    rf"|axis)\b[^:\d]{{0,40}}?(?::| are| labell?ed| for| with| of| shows?"
    r"| showing) "
)
_ITEM = re.compile(r'(?:\([^()]{0,60}\)|"[^"]{0,80}"|(?! and )[^,;])+')
_FILLER = re.compile(
    rf"\b(?:{_PIECE}|the|an?|and|is|are|at|with|has|of|for|to|from|in|it|its|by"
    r"|about|around|roughly|approximately|values?|height|"
    r"labell?ed|should|be|make|set|change|add|new|reach\w*|represent\w*|shows?"
    r"|colou?r\w*|percent|units?)\b|[():=%~]| - |'s\b"
)
_ORDINALS = {
    "first|leftmost": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5,
    "last|rightmost": -1,
}  # fmt: skip


@dataclass(eq=False)
class Item:
    label: str = ""
    value: float | None = None
    colour: Colour | None = None


@dataclass
class Series:
    name: str
    values: list[float]
    colour: Colour | None
    line: bool = False


@dataclass
class Chart:
    """One series lives in `items`. With several, `items` holds only the categories' labels."""

    form: str
    axes: Axes = field(default_factory=Axes)
    items: list[Item] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    colour: Colour | None = None
    count: int = 4
    horizontal: bool = False
    stacked: bool = False
    show_values: bool = False
    hole: bool = False
    sweep: int = 360
    start: int = 0
    last: Item | None = None

    def read(self, sentence: Sentence) -> None:
        self._read_form(sentence.words)
        aside = has("background|legend|plot area|hole|error bars|outlined?", sentence.words)
        if self.axes.read(sentence) or (aside and not has("chart|graph", sentence.words)):
            return
        text, words = _without_asides(sentence)
        colours, run = colours_in(words), _RUN.search(words)
        if (
            len(colours) == 1
            and has("line" if self.form == "line" else "bars", words)
            and "(" not in words
        ):
            self.colour = colours[0]
            for item in self.items:
                item.colour = None
        lead = re.match(r"[^:]*: (?=[^\d:]*(?:,| and )[^\d:]*$)", words) or _LEAD_IN.match(words)
        start = lead.end() if lead and re.search(",| and ", words[lead.end() :]) else 0
        years = (
            run and all(1900 <= n <= 2100 for n in numbers_in(run[0])) and not has("values", words)
        )
        if run and not years and not has("categories|labels", words[: run.start()]):
            self._read_series(text, words, run)
        elif start and not numbers_in(words[start:]) and len(colours) > 1 and self.items:
            for item, colour in zip(self.items, colours, strict=False):
                item.colour = colour
        else:
            head = words[:start]
            listing = has(f"{_PIECE}|labels|axis", head) and (
                has("are|labell?ed|for|categories|labels", head) or not numbers_in(words[start:])
            )
            one = not start and len(numbers_in(words)) == 1 and not has("and", words)
            for phrase in [text] if one else _ITEM.findall(text, start):  # "Jan: blue, 40" is one
                self._read_item(
                    phrase.strip().removeprefix("and "), listing, bool(REMOVE.search(words))
                )

    def _read_form(self, words: str) -> None:
        if has("horizontal(?: \\w+)? bars?|bars? (?:\\w+ ){0,2}horizontal", words):
            self.horizontal = True
        elif has("vertical(?: \\w+)? bars?|bars? (?:\\w+ ){0,2}vertical", words):
            self.horizontal = False
        self.stacked |= has("stacked", words)
        self.hole |= has("do(?:ugh)?nut|ring chart", words)
        self.show_values |= has(
            "(?:value|number)s? .{0,20}(?:printed|written|above|on top|shown)", words
        )
        if has("half[ -](?:do(?:ugh)?nut|pie|circle)|semi-?circ\\w+", words):
            self.sweep, self.start = 180, 270
        if clock := re.search(r"(?:from|start\w* at) (\d\d?) o'clock", words):
            self.start = int(clock[1]) * 30
        if many := _HOW_MANY.search(words):
            self.count = (
                min(MAX_ITEMS, COUNTS.get(many[1]) or int(many[1].replace("zero", "0"))) or 4
            )

    def _read_series(self, text: str, words: str, run: re.Match[str]) -> None:
        values, head = numbers_in(run[0])[:MAX_ITEMS], text[: run.start()]
        line = self.form == "line" or has("line", words[: run.start()])
        named = re.match(r"([^:(,]{1,30}?) ?(?:\([^()]*\):?|:) ", head) or QUOTE.search(head)
        name = (
            named[1]
            if named and not has(f"values|heights|{_PIECE}|chart|graph", named[1].lower())
            else ""
        )
        if self.form != "pie" and (name or (line and self.form == "bar")):
            self.series = [series for series in self.series if series.name != name][:7]
            self.series.append(Series(name, values, colour_in(head), line))
            return
        self.items += [Item() for _ in values[len(self.items) :]]
        colours = colours_in(words)
        for index, value in enumerate(values):
            self.items[index].value = value
            if len(colours) == len(values):
                self.items[index].colour = colours[index]

    def _read_item(self, text: str, listing: bool, removing: bool) -> None:
        item, rest = self._named(text)
        colours, numbers = colours_in(rest), list(re.finditer(NUMBER, rest))
        # In a list of categories, "Week 1" is a name, though "Ann at 1" and "Ann 1%" hold values.
        if listing and self.form != "pie" and not re.search(r"[%:=(]|\b(?:at|is|of)\b", rest):
            numbers = []
        value = float(numbers[-1][0]) if numbers else None
        if item and removing:
            index = self.items.index(item)
            for series in self.series:
                del series.values[index : index + 1]
            self.items.remove(item)
        elif item:
            self._correct(item, rest.lower(), value)
        elif not removing and len(self.items) < MAX_ITEMS:
            label = _label(
                rest[: numbers[-1].start()] + rest[numbers[-1].end() :] if numbers else rest
            )
            described = listing or (colours and ":" in rest)
            if len(label.split()) < 5 and (value is not None or (label and described)):
                self.items.append(item := Item(label, value))
        if item:
            self.last, item.colour = item, colours[-1] if colours else item.colour

    def _correct(self, item: Item, words: str, value: float | None) -> None:
        index = self.items.index(item)
        within = [s for s in self.series if s.name and s.name.lower() in words and s.values[index:]]
        old = within[0].values[index] if within else item.value
        lower = has("decrease|reduce|lower|shorte[nr]|smaller|too (?:tall|high|big|large)", words)
        higher = has("increase|raise|higher|taller|bigger|larger|too (?:short|low|small)", words)
        if old is not None and (lower or higher) and (value is None or has("by", words)):
            value = old + (abs(old) / 4 if value is None else value) * (-1 if lower else 1)
        if value is not None and within:
            within[0].values[index] = value
        elif value is not None:
            item.value = value

    def _named(self, text: str) -> tuple[Item | None, str]:
        """The item that the text names by label, order or colour, and the rest of the text."""
        for item in sorted(self.items, key=lambda item: -len(item.label)):
            flags = re.IGNORECASE if len(item.label) > 2 else re.NOFLAG
            # The "A" of "A red bar" is not the bar named A, nor is the second 5 in "4 at 5".
            name = rf"(?!A [a-z]+ {_PIECE})(?<![\w-]){re.escape(item.label)}(?![\w-])"
            match = re.search(name, text, flags) if item.label else None
            if match and not (item.label.isdigit() and numbers_in(text[: match.start()])):
                return item, text[: match.start()] + text[match.end() :]
        words = text.lower()
        for names, index in _ORDINALS.items():
            if has(f"(?:{names}) (?:\\w+ )?(?:{_PIECE}|one)", words) and -len(
                self.items
            ) <= index < len(self.items):
                return self.items[index], text
        if (match := re.search(rf"the ([a-z ]{{3,16}}?) (?:{_PIECE}|one)", words)) and (
            colour := colour_in(match[1])
        ):
            for item in self.items:
                if item.colour and distance(item.colour, colour) < 60:
                    return item, words[: match.start()] + words[match.end() :]
        return self.last if has("it", words) and self.last in self.items else None, text


def _label(text: str) -> str:
    """What is left of an item's phrase without its value, colour and connecting words."""
    if marked := QUOTE.search(text) or re.match(r"([A-Z0-9][^:(]{0,29}):", text):
        return "" if has(f"{_PIECE}|colou?rs?|values?", marked[1].lower()) else marked[1]
    if COLOUR.match(text) and len(colours_in(text)) > 1:  # "Olive 10% (yellow)"
        return text.split()[0]
    text = re.sub(r"^(?:The|Add|An?(?= [a-z]+ (?:bar|slice)))\b", "", text)
    return " ".join(_FILLER.sub(" ", COLOUR.sub("", text)).split())


def _without_asides(sentence: Sentence) -> tuple[str, str]:
    """Its text and words, less the title and the numbers in "4 bars" and "3 o'clock"."""
    text, words = sentence.text, sentence.words
    asides = [
        *re.finditer(r'title\w*[^"]{0,40}("_+")', words),
        *re.finditer(r"(\d+ o'clock)", words),
    ]
    asides += [m for m in _HOW_MANY.finditer(words) if not _RUN.search(words[: m.end(1)])]
    for start, end in (aside.span(1) for aside in asides):
        text, words = (t[:start] + " " * (end - start) + t[end:] for t in (text, words))
    return text, words
