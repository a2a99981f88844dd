"""From one sentence's phrases to its steps."""

import re

from irg_bench.games.structures.baselines.phrases import Phrase
from irg_bench.games.structures.baselines.sharing import share_places
from irg_bench.games.structures.baselines.steps import Mention, Place, Step
from irg_bench.games.structures.board import COLOURS, SIZE

VERBS = ("put", "remove", "move", "change", "undo", "clear", "keep", "doubt")
_RELATIONS = ("on", "beside", "below", "above", "under", "side")
_COORDINATES = ("cell", "row", "column", "corner")
_HEADINGS = {
    **dict.fromkeys(("above", "up", "higher"), (-1, 0)),
    **dict.fromkeys(("below", "down", "lower"), (1, 0)),
    "left": (0, -1),
    "right": (0, 1),
}
_LISTING = re.compile(r"\W*(?:(?:and|finally|lastly|next|also|plus|first|last)\W*)*")


def steps_of(phrases: list[Phrase]) -> list[Step]:
    """A step with no piece and no verb is a fragment, such as the answer "red"."""
    return _Reader(affirmed(phrases)).read()


def affirmed(phrases: list[Phrase]) -> list[Phrase]:
    """Without what follows a "not", up to the end of its clause."""
    kept, denied, previous = [], False, ""
    for phrase in phrases:
        one_cell = {previous, phrase.kind} == {"row", "column"}
        parted = re.search(r"[,):]|\bbut\b| - ", phrase.lead) and not one_cell
        ended = parted or phrase.kind in (*VERBS, "should", "then")
        if previous == "not" and phrase.kind in VERBS and not phrase.lead.strip():
            phrase = Phrase("keep", phrase.text)
        denied, previous = phrase.kind == "not" or (denied and not ended), phrase.kind
        if not denied:
            kept.append(phrase)
    return kept


class _Reader:
    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.step = Step()
        self.steps = [self.step]
        self.place = self.step.place
        #: The half that was named before its bridge: "the left side of".
        self.part: str | None = None
        #: The other piece that was named last. Coordinates that follow may be its own.
        self.other: Mention | None = None
        self.lowest: Step | None = None
        #: A bridge whose first support has been named, so that the next piece is its second.
        self.half_held: Step | None = None
        self.index, self.previous = 0, ""
        self.kinds = [phrase.kind for phrase in phrases]
        new = [n for n, p in enumerate(phrases) if p.kind == "piece" and not _mention(p).known]
        self.last_new = max(new, default=-1)
        named = (p.kind for p in phrases if p.shape or p.kind in ("it", *_COORDINATES))
        #: In "at (1, 2) a nut, at (1, 3) a screw", places come before their pieces.
        self.places_lead = next(named, "") in _COORDINATES

    def read(self) -> list[Step]:
        for index, phrase in enumerate(self.phrases):
            self.index, kind = index, phrase.kind
            if kind in VERBS:
                self._verb(kind)
            elif kind in ("piece", "it"):
                self._piece(phrase)
            elif kind in (*_COORDINATES, "level"):
                if self._opens_next(phrase):
                    self._begin(Step("put" if self.step.verb == "put" else None))
                self._level(phrase) if kind == "level" else self._coordinates(phrase)
            else:
                self._detail(phrase)
            self.previous = kind
        downwards = "downwards" in self.kinds
        share_places(
            self.steps, places_lead=self.places_lead, downwards=downwards, lowest=self.lowest
        )
        return self.steps

    def _opens_next(self, phrase: Phrase) -> bool:
        """Whether a place or a level belongs to the piece that comes after it."""
        step = self.step
        if not (step.piece and step.piece.shape) or self.index > self.last_new:
            return False
        if phrase.kind == "level":
            return bool(step.level) and step.level != phrase.numbers[0]
        if self.other or re.search(r"cover|span|extend|occup|\(", phrase.lead):
            return False
        if self._places_piece(phrase):
            return False
        return self.places_lead and self.place.exact and self.previous not in (*_COORDINATES, "to")

    def _places_piece(self, phrase: Phrase) -> bool:
        return self.previous == "piece" and bool(re.fullmatch(r" (?:at|in) (?:\w+ )?", phrase.lead))

    def _begin(self, step: Step) -> None:
        self.steps.append(step)
        self.step, self.place, self.part, self.other = step, step.place, None, None

    def _verb(self, verb: str) -> None:
        if self.step.piece or self.step.verb not in (None, "put"):
            self._begin(Step())
        self.step.verb, self.other, self.half_held = verb, None, None

    def _piece(self, phrase: Phrase) -> None:
        step, mention = self.step, _mention(phrase)
        related = self.place.relation is not None or self.previous in ("shift", "same")
        after_relation = self.previous in (*_RELATIONS, "shift", "same", "part")
        listed = bool(_LISTING.fullmatch(phrase.lead)) and "(" not in phrase.lead
        if self.previous == "on" and re.fullmatch(r" (?:of )?(?:each of )?", phrase.lead):
            mention.known |= bool(step.piece) and not phrase.first_of("a", "an", "two", "another")
            mention.part = "each" if "each" in phrase.lead else mention.part
        unnumbered = phrase.text.endswith("s") and not phrase.first_of("two", "both", "three")
        if step.verb in ("remove", "move") and unnumbered:
            mention.count = SIZE
        if step.verb in ("undo", "clear"):
            if mention.shape and not mention.known:
                self._begin(Step("put", mention))
        elif mention.known and mention.shape and listed and self._lists_another():
            self._next(mention)
        elif related and mention.known and (step.piece or after_relation):
            if phrase.kind == "piece" or not self.place.others:
                mention.part, self.part = self.part or mention.part, None
                self.place.others.append(mention)
                self.other = mention
        elif step.piece is None or (step.piece.shape is None and self._renames(mention)):
            if step.colours and mention.colour:  # "a red and a blue washer"
                step.colours.append(mention.colour)
                mention.count = len(step.colours)
            step.piece, self.other = mention, None
        elif phrase.kind == "it" or not (mention.shape or phrase.text.endswith("one")):
            return
        elif step.verb in ("change", "should"):
            step.into = mention
        elif mention.known and not listed and (step.verb != "remove" or self._says_where(phrase)):
            self.other = mention
        elif self.previous == "with" and not mention.known and self._ahead(2) & {"on"}:
            # "A nut with a screw on top at (1, 2)": what follows still places the nut.
            self.steps.append(Step(step.verb, mention, Place(relation="on")))
        elif self.previous == "on" and not step.place.others and not _parted(phrase):
            self._support(mention)
        elif self.half_held and listed and self.previous != "then":
            self.step, self.place = self.half_held, self.half_held.place
            self._support(mention)
            self.half_held = None
        else:
            self._next(mention)

    def _says_where(self, phrase: Phrase) -> bool:
        return self.previous == "part" or bool(re.search(r"\b(?:from|off|of) $", phrase.lead))

    def _ahead(self, count: int) -> set[str]:
        return set(self.kinds[self.index + 1 : self.index + 1 + count])

    def _renames(self, mention: Mention) -> bool:
        """Whether "the top piece" or "three pieces" is now being named."""
        own = self.step.piece or Mention()
        if self.step.verb in (None, "put"):
            return not own.further and not (own.known and mention.known and self.place)
        return self.step.verb in ("remove", "move") and bool(mention.shape)

    def _lists_another(self) -> bool:
        """Whether "…, and the nut on top" starts a step, rather than adding to a relation."""
        if self.step.verb not in (None, "put") or not (self.step.piece and self.step.piece.shape):
            return False
        if self.previous == "then":
            return True
        if self.previous in (*_RELATIONS, "shift", "same", "part"):
            return False
        return self.step.piece.shape != "bridge" and bool(self._ahead(1) & {"on", "level"})

    def _next(self, mention: Mention) -> None:
        step = self.step
        if step.piece and not mention.shape:  # "another one"
            mention.shape = step.piece.shape
            mention.colour = mention.colour or step.piece.colour
        self._begin(Step(step.verb, mention))
        placed = self._ahead(2) & {*_COORDINATES, *_RELATIONS, "shift"}
        if self.previous == "then" and not placed and not self.places_lead and step.place:
            self.place.relation = "on"

    def _support(self, mention: Mention) -> None:
        """In "a nut on a washer at (1, 2)" the washer comes first, and has the place."""
        step, place = self.step, self.step.place
        under = Step(None if place.exact else step.verb, mention)
        self.steps.insert(self.steps.index(step), under)
        if place.exact and not self._ahead(1) & set(_COORDINATES):
            under.place = Place(list(place.rows), list(place.columns))
        self.step, self.place = under, under.place
        if step.piece and step.piece.shape == "bridge" and mention.shape != "bridge":
            self.half_held = step if mention.count == 1 else None

    def _level(self, phrase: Phrase) -> None:
        # In "on the nut on level 1" the level is the nut's.
        if not (self.other and self.previous == "piece" and not re.search("[,(]", phrase.lead)):
            self.step.level = self.step.level or phrase.numbers[0]

    def _coordinates(self, phrase: Phrase) -> None:
        place, numbers, piece = self.place, phrase.numbers, self.step.piece
        other_half = piece and piece.shape == "bridge" and "to" in self.kinds[self.index :]
        if self.step.verb == "move" and place is self.step.place and place.exact and not other_half:
            place = self.place = self.step.to
        if phrase.kind == "corner":
            numbers = [1 if phrase.first_of("top", "upper") else SIZE]
            numbers.append(1 if phrase.first_of("left") else SIZE)
        if phrase.kind in ("cell", "corner"):
            rows, columns = numbers[:1], numbers[1:]
        else:
            rows, columns = (numbers, []) if phrase.kind == "row" else ([], numbers)
        one_cell = {self.previous, phrase.kind} == {"row", "column"}
        if re.match(r"\)?, (?:at |in |(?:so it |and )?(?:cover|span))", phrase.lead):
            self.other = self.other if one_cell else None
        if self.other:
            self.other.rows += rows
            self.other.columns += columns
            return
        if self.part in ("right", "lower") and not place.others:
            # A bridge that is given by its second half also covers the cell before.
            if piece and piece.shape == "bridge":
                rows = [*rows, *(row - 1 for row in rows if self.part == "lower")]
                columns = [*columns, *(column - 1 for column in columns if self.part == "right")]
        elif phrase.kind == "corner" and piece and piece.direction:
            inward = rows if piece.direction == "vertical" else columns
            inward.append(2 if inward[0] == 1 else SIZE - 1)
        if self._places_piece(phrase) and place.exact and not (piece and piece.shape == "bridge"):
            # A piece's own cell counts for more than one that was named before it.
            place.rows = [] if rows else place.rows
            place.columns = [] if columns or "column" in self._ahead(1) else place.columns
        place.rows += rows
        place.columns += columns

    def _detail(self, phrase: Phrase) -> None:
        step, kind = self.step, phrase.kind
        described = step.into if step.verb in ("change", "should") and step.piece else step.piece
        towards = kind in ("to", "shift", "side", "beside") or (
            kind == "on" and "to" not in self.kinds[self.index :]
        )
        if step.verb == "move" and step.piece and towards and self.place is step.place:
            self.place, self.other = step.to, None
        place = self.place
        if kind == "should" and step.verb is None and step.piece and step.piece.known:
            step.verb, self.place, self.other = "should", step.to, None
        elif kind == "colour" and described is step.into:
            step.into.colour = phrase.text
        elif kind == "colour":
            step.colours.insert(0 if self.part in ("left", "upper") else SIZE, phrase.text)
            self.part = None
        elif kind == "direction":
            if described is None:
                described = step.piece = Mention()
            described.direction = described.direction or phrase.text.removesuffix("ly")
        elif kind == "part":
            self._part(phrase)
        elif kind == "lowest":
            self.lowest = step
        elif kind == "shift":
            down, right = _HEADINGS[phrase.first_of(*_HEADINGS) or "up"]
            distance = next(iter(phrase.numbers), 1)
            place.down, place.right = down * distance or place.down, right * distance or place.right
        elif kind == "same":
            axis = phrase.first_of("row", "column")
            place.down = place.down if axis == "column" else 0
            place.right = place.right if axis == "row" else 0
        elif kind in _RELATIONS:
            self._relation(phrase)

    def _relation(self, phrase: Phrase) -> None:
        step, kind = self.step, phrase.kind
        rider = self.steps[-1] is not step and self.steps[-1].place == Place(relation="on")
        if rider and (self.kinds[self.index - 2] == "with" or self.previous == "put"):
            return  # the "on top" of "with a screw on top"
        opens = self.previous == "then" or re.search(r"(?:,|\band) $", phrase.lead)
        if opens and step.piece and step.verb in (None, "put") and self._new_piece_follows():
            self._begin(Step(step.verb))  # "…, and on top of it a nut"
        if kind == "below" and self.kinds[max(self.index - 2, 0)] == "with":
            kind = "under"
        if kind == "side" and self.place.relation in ("above", "below") and not self.place.others:
            self.steps.append(Step("doubt"))  # "below and to the right of it"
        if kind == "side" or not (self.place.relation and self.place.others):
            self.place.relation = phrase.first_of("left", "right") if kind == "side" else kind

    def _new_piece_follows(self) -> bool:
        for phrase in self.phrases[self.index + 1 : self.index + 5]:
            if phrase.kind == "put" or (phrase.kind == "piece" and not _mention(phrase).known):
                return not re.search(r"\band\b|^ (?:of )?$", phrase.lead) or self._ahead(1) == {
                    "it"
                }
            if phrase.kind not in ("it", "piece", "part"):
                break
        return False

    def _part(self, phrase: Phrase) -> None:
        side = re.split("most|[- ]", phrase.text)[0]
        side = {"top": "upper", "bottom": "lower"}.get(side, side)
        following = self.phrases[self.index + 1 : self.index + 2]
        of_another = any(
            p.kind in ("piece", "it") and _mention(p).known and "and" not in p.lead
            for p in following
        )
        if self.place.others and not of_another and self.previous in ("it", "piece", "on"):
            self.place.others[-1].part = side
        elif self.place.relation == "on" and not of_another:
            if self.place.others:
                self.place.others[-1].part = side
            else:
                self.place.others.append(Mention(known=True, part=side))  # "on the left half"
        else:
            self.part = side


def _parted(phrase: Phrase) -> bool:
    """In "a nut on top, and a screw …" the screw is no support."""
    return bool(re.search(r",|\band\b|>|→", phrase.lead))


def _mention(phrase: Phrase) -> Mention:
    plural = phrase.text.endswith("s") and phrase.kind == "piece"
    several = plural or phrase.text in ("them", "both")
    pointers = ("the", "that", "this", "these", "those", "your", "both", "each")
    side = phrase.first_of("left", "right", "upper", "lower")
    return Mention(
        phrase.shape,
        phrase.first_of(*COLOURS),
        phrase.first_of("horizontal", "vertical"),
        SIZE if phrase.text == "all" else 3 if phrase.first_of("three") else 2 if several else 1,
        phrase.kind == "it" or bool(phrase.first_of(*pointers)),
        part=phrase.first_of("each"),
        further=bool(phrase.first_of("another", "second", "more")),
        counted=bool(phrase.first_of("first", "second", "third", "other")),
        nth=int(side in ("right", "lower")) if side and phrase.shape != "bridge" else None,
    )
