"""Reads the labels, values and colours of a bar, line or pie chart, and corrections to them."""

import re
from dataclasses import dataclass, field

from irg_bench.games.reconstruction.sketch.axes import Axes
from irg_bench.games.reconstruction.sketch.colours import (
    COLOUR,
    Colour,
    colour_in,
    colours_in,
    distance,
)
from irg_bench.games.reconstruction.sketch.places import growth_in
from irg_bench.games.reconstruction.sketch.sentences import (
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
    rf"^.*?\b(?:{_PIECE}|chart|graph|labels|values|right|bottom|clockwise|axis)\b[^:\d]{{0,40}}?(?::| are| labell?ed| for| with| of| shows?| showing) "
)
_ITEM = re.compile(r'(?:\([^()]{0,60}\)|"[^"]{0,80}"|(?! and )[^,;])+')
_FILLER = re.compile(
    rf"\b(?:{_PIECE}|the|an?(?= [a-z])|and|is|are|at|with|has|of|for|to|from|in|it|its|by|about|around|roughly|approximately|values?|height|"
    r"labell?ed|should|be|make|set|change|add|new|reach\w*|represent\w*|shows?|colou?r\w*|percent|units?)\b|[():=%~]| - |'s\b"
)
_ORDINALS = {"first|leftmost": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5, "last|rightmost": -1}  # fmt: skip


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
        text, words = sentence.text, sentence.words
        self._read_form(words)
        if (
            self.axes.read(sentence)
            or has("background|legend|plot area|hole|error bars|outlined?", words)
            and not has("chart|graph", words)
        ):
            return
        if has("title\\w*", words):
            text = QUOTE.sub(lambda quote: " " * len(quote[0]), text, count=1)
            words = QUOTE.sub(lambda quote: " " * len(quote[0]), words, count=1)
        for noise in (_HOW_MANY, re.compile(r"\d+ o'clock")):
            for match in noise.finditer(words):
                if not _RUN.search(words[: match.end(match.lastindex or 0)]):
                    start, end = match.span(match.lastindex or 0)
                    text, words = (t[:start] + " " * (end - start) + t[end:] for t in (text, words))
        if shared := re.search(
            r"((?:\w+ ){1,2})(?:bars|line)\b|\bbars ((?:are|should|in)?.{0,25})", words
        ):
            colours = colours_in(shared[1] or "") or colours_in(
                words[shared.end(1) if shared[1] else shared.start() :]
            )
            if len(colours) == 1 and (self.form == "line" or "bars" in shared[0]):
                self.colour = colours[0]
                for item in self.items:
                    item.colour = None
        lead = _LEAD_IN.match(words)
        start = lead.end() if lead and "," in words[lead.end() :].replace(" and ", ",") else 0
        if (run := _RUN.search(words)) and not has("categories|labels|years", words[: run.start()]):
            self._read_series(text, words, run)
        elif start and not numbers_in(words[start:]) and len(colours_in(words)) > 1 and self.items:
            for item, colour in zip(self.items, colours_in(words), strict=False):
                item.colour = colour
        else:
            listing = (
                bool(start)
                and has(f"{_PIECE}|labels|axis", words[:start])
                and has("are|labell?ed|for|categories|labels", words[:start])
            )
            for match in _ITEM.finditer(text, start):
                self._read_item(
                    match[0].strip().removeprefix("and "), listing, bool(REMOVE.search(words))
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
        words = rest.lower()
        colours, numbers = colours_in(words), list(re.finditer(rf"(?<!\d){NUMBER}", rest))
        if listing and not has("at|is", words) and not re.search("[%:=(]", words):
            numbers = (
                []
                if not has("for|of", words)
                and (len(numbers) < 2 or "-" in words)
                and (not self.items or self.items[-1].value is None)
                and self.form != "pie"
                else numbers
            )
        value = float(numbers[-1][0]) if numbers else None
        if item is None:
            if numbers:
                rest = rest[: numbers[-1].start()] + rest[numbers[-1].end() :]
            quoted = QUOTE.search(rest)
            bare = _FILLER.sub(
                " ",
                re.sub(r"^(?:The|Add|An?(?= [a-z]+ (?:bar|slice)))\b", "", COLOUR.sub("", rest)),
            )
            label = quoted[1] if quoted else " ".join(bare.split())
            if not label and len(colours) > 1:  # "Olive 10% (yellow)"
                label = rest.split()[0]
            if removing or len(label.split()) > 4 or len(self.items) >= MAX_ITEMS:
                return
            if value is None and not (listing and label):
                if (
                    len(self.items)
                    and not label
                    and colours
                    and self.last
                    and not has("bars", words)
                ):
                    self.last.colour = colours[-1]
                return
            self.items.append(item := Item(label))
        elif removing:
            index = self.items.index(item)
            for series in self.series:
                del series.values[index : index + 1]
            self.items.remove(item)
            return
        self.last = item
        if value is not None and has("by", words) and item.value is not None:
            value = item.value + value * (
                -1 if has("decrease|reduce|lower|shorten|shorter", words) else 1
            )
        elif value is None and item.value is not None:
            value = (
                item.value
                * growth_in(
                    re.sub(
                        "higher|too (?:short|low)",
                        "taller",
                        re.sub("lower|too (?:tall|high)", "shorter", words),
                    )
                )[1]
            )
        index = self.items.index(item)
        within = [s for s in self.series if s.name and s.name.lower() in words and s.values[index:]]
        if within and value is not None:
            within[0].values[index] = value
        elif value is not None:
            item.value = value
        item.colour = colours[-1] if colours else item.colour

    def _named(self, text: str) -> tuple[Item | None, str]:
        """The item that the text names by label, order or colour, and the rest of the text."""
        for item in sorted(self.items, key=lambda item: -len(item.label)):
            flags = re.IGNORECASE if len(item.label) > 2 else re.NOFLAG
            if item.label and (
                match := re.search(
                    rf"(?<![\w-]){re.escape(item.label)}(?![\w-])(?!(?<=^A) [a-z]+ (?:bar|slice))",
                    text,
                    flags,
                )
            ):
                if not (item.label.isdigit() and numbers_in(text[: match.start()])):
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
