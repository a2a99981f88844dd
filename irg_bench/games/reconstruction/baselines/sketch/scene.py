"""Pictures of things: reads each noun with the words around it, and adds or changes objects."""

import math
import re
from dataclasses import dataclass, field, replace

from irg_bench.games.reconstruction.baselines.sketch import places
from irg_bench.games.reconstruction.baselines.sketch.backdrop import BACKDROP_WORDS, Backdrop
from irg_bench.games.reconstruction.baselines.sketch.colours import (
    colour_in,
    colours_in,
    distance,
    ink_on,
)
from irg_bench.games.reconstruction.baselines.sketch.mentions import RELATIONS, Mention, mentions_in
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, clamp
from irg_bench.games.reconstruction.baselines.sketch.sentences import QUOTE, REMOVE, Sentence, has
from irg_bench.games.reconstruction.baselines.sketch.things import KINDS, Thing, paint_thing

MAX_THINGS = 60

_CHANGE = "make|paint|turn|change|(?:re)?colou?r|should|must|needs?"
_MOVE = (
    "move|shift|nudge|raise|further|higher|too (?:far|high|low)|more to|(?:be|it|bit|little) lower"
)


@dataclass
class Scene:
    size: tuple[int, int]
    things: list[Thing] = field(default_factory=list)
    #: What "it" and "they" refer to.
    last: list[Thing] = field(default_factory=list)
    labels: dict[str, tuple[float, float]] = field(default_factory=dict)

    def read(self, sentence: Sentence) -> None:
        if has("start (?:over|again)|(?:remove|erase|clear) everything", sentence.words):
            self.things, self.last, self.labels = [], [], {}
        removing = False
        mentions = mentions_in(sentence)
        for mention in mentions:
            # "Remove the sun and the cloud" carries its verb over.
            removing = bool(REMOVE.search(mention.before + mention.adjectives)) or (
                removing and mention.before.strip(" ,") in ("", "and", "or")
            )
            self._apply(mention, sentence.turn, removing)
        if not any(mention.label for mention in mentions):
            self._read_text(sentence)

    def paint(self, pen: Pen, backdrop: Backdrop) -> None:
        backdrop.paint(pen)
        for thing in self.things:
            paint_thing(pen, thing, backdrop.colour_at(thing.y))
            ink = thing.colour if thing.hollow else ink_on(thing.colour)
            pen.text((thing.x, thing.y), thing.label, 0.04, ink, thing.width * 0.9)
        for label, at in self.labels.items():
            pen.text(at, label, 0.06, ink_on(backdrop.colour_at(at[1])), 2 * min(at[0], 1 - at[0]))

    def _read_text(self, sentence: Sentence) -> None:
        for label in QUOTE.findall(sentence.text)[:12]:
            if REMOVE.search(sentence.words):
                self.labels.pop(label, None)
            elif len(self.labels) < 12 and label.strip():
                x, y = places.place_in(sentence.words, self.size)
                self.labels[label] = x or 0.5, y or 0.07 + 0.078 * len(self.labels)

    def _find(self, mention: Mention) -> list[Thing]:
        if not mention.name:
            return [thing for thing in self.last if thing in self.things]
        found = [thing for thing in self.things if thing.kind is KINDS[mention.name]]
        found = [thing for thing in found if thing.name == mention.name] or found
        if colour := colour_in(mention.adjectives):
            alike = [thing for thing in found if distance(thing.colour, colour) < 110]
            found = alike or [thing for thing in found if not thing.coloured]
        x, y = places.place_in(mention.adjectives, self.size)
        if found and (x or y) and not mention.plural:
            return [min(found, key=lambda t: math.dist((t.x, t.y), (x or t.x, y or t.y)))]
        if (
            len(found) > 1
            and not mention.plural
            and has(r"(?:small|larg|big)\w*", mention.adjectives)
        ):
            pick = min if "small" in mention.adjectives else max
            return [pick(found, key=lambda thing: thing.width)]
        return found

    def _apply(self, mention: Mention, turn: int, removing: bool) -> None:
        found, count = self._find(mention), mention.count
        lead = f"{mention.before} {mention.adjectives}"
        if (
            removing
            or has("no|without|not (?:be|have|any)", lead)
            or has("be removed", mention.after)
        ):
            gone = found[-count:] if count else found
            self.things = [thing for thing in self.things if thing not in gone]
            return

        if found and (new := mention.becomes):
            for thing in found:
                thing.kind, thing.name = KINDS[new.name], new.name
                thing.height = thing.width * thing.kind.height / thing.kind.width
                thing.colour = colour_in(new.adjectives) or thing.colour
            return
        said = f"{mention.before} {mention.after}"
        definite = not mention.name or has("the|all|both|each|these", mention.adjectives)
        # A new thing is one that is asked for, or stands somewhere that none of its kind does.
        x, y = places.place_in(said, self.size)
        elsewhere = all(
            t.placed and math.dist((t.x, t.y), (x or t.x, y or t.y)) > 0.05 for t in found
        ) or bool(mention.anchor and all(t.turn == turn and t.placed for t in found))
        fresh = not definite and (
            has("add|another|more|second", lead) or (elsewhere and not has(_CHANGE, said))
        )
        if not definite and not mention.plural and mention.name:
            # "Three trees. A tall tree is on the left." speaks of one of the three.
            found = sorted(
                found, key=lambda t: t.placed and math.dist((t.x, t.y), (x or t.x, y or t.y)) + 1
            )
            found = found if count and has(_CHANGE + "|only", lead) else found[:1]
        if mention.name and (fresh or not found):
            if has(f"{_MOVE}|bigger|smaller|larger", said) and definite:
                return
            found = self._add(mention, count or (3 if mention.plural else 1), turn)
        elif count and count != len(found) and not definite and mention.name:
            self.things = [thing for thing in self.things if thing not in found[count:]]
            more = self._add(mention, count - len(found), turn, like=found[0])
            found = found[:count] + more
        if found:
            self._change(found, mention, said, turn)
            self.last = found

    def _add(
        self, mention: Mention, count: int, turn: int, like: Thing | None = None
    ) -> list[Thing]:
        kind, count = KINDS[mention.name], min(count, 30, MAX_THINGS - len(self.things))
        scale = (places.size_in(mention.adjectives) or 1) * (1 if count < 4 else 1.7 / count**0.5)
        width, height = kind.width * scale, kind.height * scale
        first = like or Thing(kind, mention.name, kind.colour, 0.5, kind.y, width, height, turn)
        added = []
        for _ in range(count):
            thing = replace(first, placed=False)
            rows = (
                first.y,
                clamp(first.y - height * 1.2, 0.1),
                clamp(first.y + height * 1.2, 0, 0.9),
            )
            spots = [(x, y) for y in rows for x in (0.5, 0.2, 0.8, 0.35, 0.65, 0.08, 0.92)]
            thing.x, thing.y = min(spots, key=lambda at: self._crowding(thing, *at))
            self.things.insert(0 if kind.width > 0.55 else len(self.things), thing)  # scenery
            added.append(thing)
        if count > 1 and not like:
            _arrange(
                added,
                0.5,
                first.y,
                has("column|vertical(?:ly)?|stacked", mention.before + mention.after),
            )
        return added

    def _crowding(self, thing: Thing, x: float, y: float) -> int:
        return sum(
            abs(x - other.x) * 2 < thing.width + other.width
            and abs(y - other.y) * 2 < thing.height + other.height
            for other in self.things
        )

    def _change(self, things: list[Thing], mention: Mention, said: str, turn: int) -> None:
        # What follows "with" belongs to a part ("with a red roof"), not to the whole.
        own = re.split(
            rf"\b(?:with|has|have|against|its|{BACKDROP_WORDS})\b"
            r"| (?:on|in|under|and) (?:an?|the) ",
            mention.after,
        )[0]
        wanted = colours_in(own)[-1 if has("from", own) else 0 :][:1]
        if len(things) > 2 and len(colours_in(own)) == len(things):
            wanted = colours_in(own)
        if mention.name and not has(_CHANGE, said) and not re.match(r" ?(?:[:(]|is\b|are\b)", own):
            wanted = colours_in(mention.adjectives)[:1] or wanted
        wanted = wanted or [c for c in colours_in(mention.adjectives)[:1] if not things[0].coloured]
        width, height = places.extent_in(said, self.size)
        wider, taller = places.growth_in(said) if not (width or height) else (1, 1)
        usual = None if has("too|a little", own) else places.size_in(own)
        for index, thing in enumerate(things):
            if wanted:
                thing.colour, thing.coloured = wanted[index % len(wanted)], True
            if width or height:
                shape = thing.width / thing.height
                thing.width = width or (height or 0) * shape
                thing.height = height or thing.width / shape
            elif usual:
                thing.width, thing.height = thing.kind.width * usual, thing.kind.height * usual
            thing.width = clamp(thing.width * wider, 0.005, 2)
            thing.height = clamp(thing.height * taller, 0.005, 2)
            thing.hollow |= has("hollow|unfilled|outlined", mention.adjectives)
            thing.label = mention.label or thing.label
            if facing := re.search(r"(?:fac|point)\w+ (?:to the )?(left|right)", said):
                thing.mirrored = facing[1] == "left"
        self._place(things, mention, said, turn)

    def _place(self, things: list[Thing], mention: Mention, said: str, turn: int) -> None:
        middle_x = sum(thing.x for thing in things) / len(things)
        middle_y = sum(thing.y for thing in things) / len(things)
        x, y = places.place_in(said, self.size)
        if has(_MOVE, said) and (step := places.shift_in(said, self.size)):
            x, y = middle_x + step[0], middle_y + step[1]
        elif mention.anchor and not (
            x and y and "front" not in mention.anchor[1] and mention.anchor[1] != "behind"
        ):
            other, relation = mention.anchor
            anchors = self._find(other)
            if not anchors and other.name:
                anchors = self._add(other, other.count or 1, turn)
                if anchors:
                    _arrange(anchors, 0.5, anchors[0].y, upright=False)
                    self._change(anchors, other, "", turn)
            if anchors := [anchor for anchor in anchors if anchor not in things]:
                anchor, (dx, dy) = anchors[0], RELATIONS[relation]
                span = sum(thing.width for thing in things)
                x = x or anchor.x + dx * ((anchor.width + span) / 2 + 0.03)
                y = y or anchor.y + dy * (anchor.height + things[0].height) / 2
                self.things = [thing for thing in self.things if thing not in things]
                at = self.things.index(anchor) if relation == "behind" else len(self.things)
                self.things[at:at] = things
        if x is None and y is None:
            return
        spots = [*places.PAIR.finditer(said)]
        for index, thing in enumerate(things):
            if len(spots) == len(things):
                middle_x, middle_y = thing.x, thing.y
                x, y = places.place_in(spots[index][0], self.size)
            thing.x = clamp(thing.x + (0 if x is None else x - middle_x), 0.03, 0.97)
            thing.y = clamp(thing.y + (0 if y is None else y - middle_y), 0.03, 0.97)
            thing.placed = True
        if len(things) > 1 and not spots and x is not None and not has(_MOVE, said):
            _arrange(things, x, middle_y if y is None else y, things[0].x == things[1].x)


def _arrange(things: list[Thing], x: float, y: float, upright: bool) -> None:
    """Set them out in rows or a column about a point, keeping the group in the picture."""
    step_x, step_y = things[0].width * 1.15, things[0].height * 1.15
    if len(things) < 4:
        step_x = min(step_x, 0.99 / len(things))
    columns = 1 if upright else max(1, min(len(things), int(1 / step_x)))
    rows = math.ceil(len(things) / columns)
    if rows * step_y > 1:
        step_y = 1 / rows
    left = clamp(x - columns * step_x / 2, 0, 1 - columns * step_x)
    top = clamp(y - rows * step_y / 2, 0, 1 - rows * step_y)
    for index, thing in enumerate(things):
        thing.x = left + (index % columns + 0.5) * step_x
        thing.y = top + (index // columns + 0.5) * step_y
