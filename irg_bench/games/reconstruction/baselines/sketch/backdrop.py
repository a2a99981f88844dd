"""What lies behind everything: a background colour, a sky, and bands of ground or water."""

import re
from dataclasses import dataclass, field

from irg_bench.games.reconstruction.baselines.sketch.colours import (
    COLOUR,
    WHITE,
    Colour,
    colours_in,
    named,
)
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, box
from irg_bench.games.reconstruction.baselines.sketch.places import place_in
from irg_bench.games.reconstruction.baselines.sketch.sentences import REMOVE, has

# Each band's usual colour and the height of its upper edge.
_BANDS = {
    "sky": ("lightskyblue", 0.0),
    "wall": ("beige", 0.0),
    "sea|ocean|lake|water|river": ("steelblue", 0.5),
    "grass|field|meadow|lawn|ground": ("yellowgreen", 0.66),
    "snow": ("snow", 0.68),
    "sand|beach|desert": ("sandy", 0.72),
    "floor|table ?top": ("tan", 0.72),
    "road|street": ("dimgrey", 0.78),
}
BACKDROP_WORDS = "|".join(["background|backdrop|canvas|horizon", *_BANDS])
_MENTION = re.compile(
    rf"((?:[\w#-]+ ){{0,4}}?)\b(?!(?<!the )sky[ -]blue|sea[ -]green|wall clock)({BACKDROP_WORDS})\b"
)
_LINK = r"(?: colou?r)?(?::| \(| (?:is|are|should|must|to|of|in)\b)"
_SHARES = {"half": 0.5, "third": 0.33, "quarter": 0.25, "fifth": 0.2, "two thirds": 0.67}


@dataclass
class Backdrop:
    colour: Colour = WHITE
    bands: dict[str, tuple[Colour, float]] = field(default_factory=dict)

    def read(self, words: str) -> None:
        if (
            paper := re.search(r"\bon ((?:\w+ )?\w+?)(?:,|$|(?: \w+)? paper)", words)
        ) and COLOUR.fullmatch(paper[1]):
            self.colour = colours_in(paper[1])[0]
        for match in _MENTION.finditer(words):
            before = re.split(r"\b(?:an?|the|on|in|with|against|over|under)\b", match[1])[-1]
            after = re.split(r"[,;]| with | and (?:an?|the) ", words[match.end() :])[0]
            told = re.match(_LINK, after) or has("make|paint|turn|colou?r", words[: match.start(2)])
            colours = (colours_in(after) if told else []) or colours_in(before)[-1:]
            band = next((names for names in _BANDS if has(names, match[2])), None)
            if match[2] == "horizon":
                land = [names for names, (_, top) in self.bands.items() if top]
                if land and (y := place_in(after, (512, 512))[1]):
                    self.bands[land[0]] = self.bands[land[0]][0], y
            elif band is None:
                self.colour = colours[0] if colours else self.colour
            elif REMOVE.search(match[1]) or has("no|without", match[1]):
                self.bands.pop(band, None)
            elif colours or not has("with|patch|blades?", match[1]):
                usual = "midnightblue" if band == "sky" and "night" in words else _BANDS[band][0]
                colour, top = self.bands.get(band, (named(usual), _BANDS[band][1]))
                share = re.search(
                    rf"(?:bottom|lower) (?:({'|'.join(_SHARES)})|(\d\d?) ?%)", words[match.end() :]
                )
                if share and top:
                    top = 1 - (_SHARES[share[1]] if share[1] else int(share[2]) / 100)
                self.bands[band] = colours[0] if colours else colour, top

    def colour_at(self, y: float) -> Colour:
        over = [band for band in self.bands.values() if band[1] <= y]
        return max(over, key=lambda band: band[1])[0] if over else self.colour

    def paint(self, pen: Pen) -> None:
        for colour, top in sorted(self.bands.values(), key=lambda band: band[1]):
            pen.shape(box(0, top, 1, 1), colour)
