"""From an instruction's phrases to its steps: what to do, with which piece, and where."""

import copy
import itertools
from dataclasses import dataclass, field, fields

from irg_bench.games.structures.baselines.phrases import Phrase, sentences
from irg_bench.games.structures.board import COLOURS, SIZE

_VERBS = ("put", "remove", "move", "change", "undo", "clear", "keep")
_RELATIONS = ("on", "beside", "below", "above", "side")
_COORDINATES = ("cell", "row", "column", "corner")
_HEADINGS = {
    **dict.fromkeys(("above", "up", "higher"), (-1, 0)),
    **dict.fromkeys(("below", "down", "lower"), (1, 0)),
    "left": (0, -1),
    "right": (0, 1),
}


@dataclass
class Mention:
    """A piece, as far as it is described. With no shape and no colour it is "it"."""

    shape: str | None = None
    colour: str | None = None
    direction: str | None = None
    count: int = 1
    #: Whether it is spoken of as known: "the nut".
    known: bool = False
    #: The half of a bridge that is meant.
    part: str | None = None


@dataclass
class Place:
    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    #: on, beside, left, right, above or below: how it lies to `others`, or else to the last piece.
    relation: str | None = None
    others: list[Mention] = field(default_factory=list)
    #: Rows down and columns right of that piece. None leaves the axis open.
    down: int | None = None
    right: int | None = None

    def __bool__(self) -> bool:
        return self != Place()

    @property
    def exact(self) -> bool:
        return bool(self.rows and self.columns)


@dataclass
class Step:
    #: None for a statement, such as "a red nut at (1, 2)".
    verb: str | None = None
    piece: Mention | None = None
    place: Place = field(default_factory=Place)
    level: int | None = None
    #: Where a piece is moved to, and what it is changed into.
    to: Place = field(default_factory=Place)
    into: Mention = field(default_factory=Mention)
    #: Colours named apart from a shape, as in "the left one is red and the right one blue".
    colours: list[str] = field(default_factory=list)

    def complete(self, other: "Step", *, overrule: bool = False) -> None:
        """Takes from `other` what this step leaves open."""
        own = self.piece or Mention()
        given = other.piece or Mention()
        for name in ("shape", "colour", "direction"):
            value = getattr(other.into, name) or getattr(given, name)
            if value and (overrule or not getattr(own, name)):
                setattr(own, name, value)
        self.colours += other.colours
        self.level = self.level or other.level
        place, extra = self.to if self.verb == "move" else self.place, other.to or other.place
        for name in (f.name for f in fields(Place)):
            unset = getattr(place, name) in (None, [])
            if getattr(extra, name) not in (None, []) and (overrule or unset):
                setattr(place, name, getattr(extra, name))
        # "It covers columns 4 and 5" adds the other half to a cell that is already given.
        for mine, theirs in ((place.rows, extra.rows), (place.columns, extra.columns)):
            both = {*mine, *theirs}
            if own.shape == "bridge" and len(both) == 2 and max(both) - min(both) == 1:
                mine[:] = sorted(both)


def read_steps(text: str) -> list[Step]:
    """A step with no piece and no verb is a fragment, such as the answer "red"."""
    steps: list[Step] = []
    heading = Step()
    for sentence in sentences(text):
        for step in _Sentence(sentence).read():
            last = steps[-1] if steps else None
            bare = step.verb in (None, "put") and not (step.piece and step.piece.shape)
            if _says_nothing(step):
                continue
            if bare and (sentence[-1].kind == "heading" or _only_a_level(step)):
                heading = Step(place=step.place, level=step.level or heading.level)
            elif last and last.verb in (None, "put") and (bare or _elaborates(step, last)):
                last.complete(step)
            elif not bare or step.place or step.piece or step.colours:
                step.level = step.level or heading.level
                _inherit(step.place, heading.place)
                steps.append(step)
    steps = [one for step in steps if step.verb != "keep" for one in _singly(step)]
    if any(step.verb or step.place for step in steps):
        steps = _without_announcements(steps)
    if all(step.level and step.verb in (None, "put") for step in steps):
        steps.sort(key=lambda step: step.level or 0)
    return steps


def _without_announcements(steps: list[Step]) -> list[Step]:
    """Saying "we need a red nut" builds nothing, but gives a later "the nut" its colour."""
    kept = []
    colours: dict[str | None, str | None] = {}
    for index, step in enumerate(steps):
        piece = step.piece or Mention()
        placed_later = any(
            later.place
            and later.piece
            and later.piece.shape == piece.shape
            and piece.colour in (None, later.piece.colour)
            for later in steps[index + 1 : index + 20]
        )
        if step.place or step.level or (step.verb and not (step.verb == "put" and placed_later)):
            if piece.known and step.verb == "put":
                piece.colour = piece.colour or colours.get(piece.shape)
            kept.append(step)
        else:
            colours[piece.shape] = piece.colour
    return kept


def _inherit(place: Place, shared: Place) -> None:
    """Under "in row 3", a piece need only name its column."""
    if shared.exact or (place.rows or place.columns):
        place.rows = place.rows or list(shared.rows)
        place.columns = place.columns or list(shared.columns)


def _says_nothing(step: Step) -> bool:
    piece = step.piece or Mention()
    described = piece.shape or piece.colour or piece.direction or step.colours
    return not (step.verb or described or step.place or step.level)


def _only_a_level(step: Step) -> bool:
    return step.level is not None and not step.place and not step.piece


def _elaborates(step: Step, last: Step) -> bool:
    """Whether "the bridge covers …" speaks of the piece of the step before."""
    one, other = step.piece, last.piece
    if step.verb not in (None, "should") or not (one and other and one.known):
        return False
    same = one.shape in (None, other.shape) and (
        not other.colour or one.colour in (None, other.colour)
    )
    return same and last.verb == "put"


def _singly(step: Step) -> list[Step]:
    """Two nuts in columns 3 and 4 are two steps."""
    piece, place = step.piece, step.place
    if piece is None:
        return [step]
    count = max(piece.count, 1 if piece.shape == "bridge" else len(place.rows + place.columns) // 2)
    if count == 1 or not place.exact or count not in (len(place.rows), len(place.columns)):
        piece.colour = piece.colour or next(iter(step.colours), None)
        return [step]
    colours = step.colours if len(step.colours) == count else [piece.colour] * count
    singles = [copy.deepcopy(step) for _ in range(count)]
    for n, single in enumerate(singles):
        single.piece = Mention(piece.shape, colours[n], piece.direction)
        single.place = Place(
            [place.rows[n % len(place.rows)]], [place.columns[n % len(place.columns)]]
        )
    return singles


class _Sentence:
    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.step = Step()
        self.steps = [self.step]
        self.place = self.step.place
        #: The half that was named before its bridge: "the left side of".
        self.part: str | None = None
        self.index, self.previous = 0, ""
        kinds = [p.kind for p in phrases if p.kind in ("piece", "it", *_COORDINATES)]
        #: In "at (1, 2) a nut, at (1, 3) a screw", places come before their pieces.
        self.places_lead = bool(kinds) and kinds[0] in _COORDINATES
        self.kinds = [phrase.kind for phrase in phrases]

    def read(self) -> list[Step]:
        denied = False
        for index, phrase in enumerate(self.phrases):
            self.index, kind = index, phrase.kind
            denied = kind == "not" or (denied and kind not in (*_VERBS, "should", "then"))
            if denied:
                continue
            if kind in _VERBS:
                self._verb(kind)
            elif kind in ("piece", "it"):
                self._piece(phrase)
            elif kind in _COORDINATES:
                later = any(
                    p.kind == "piece" and not _mention(p).known for p in self.phrases[index:]
                )
                if self.places_lead and self.step.piece and self.place.exact and later:
                    self._begin(Step())
                self._coordinates(phrase)
            else:
                self._detail(phrase)
            self.previous = kind
        for step, following in itertools.pairwise(self.steps):
            if self.places_lead and not following.place.relation:
                _inherit(following.place, step.place)
            # "A washer and a nut at (1, 2)" share the place.
            if (
                step.piece
                and not step.place
                and following.place.exact
                and step.verb == following.verb == "put"
            ):
                step.place = Place(following.place.rows[:1], following.place.columns[:1])
        return self.steps

    def _begin(self, step: Step) -> None:
        self.steps.append(step)
        self.step, self.place, self.part = step, step.place, None

    def _verb(self, verb: str) -> None:
        if self.step.piece or self.step.verb not in (None, "put"):
            self._begin(Step())
        self.step.verb = verb

    def _piece(self, phrase: Phrase) -> None:
        step, mention = self.step, _mention(phrase)
        related = self.place.relation is not None or self.previous in ("shift", "same")
        after_relation = self.previous in (*_RELATIONS, "shift", "same", "part")
        if step.verb in ("undo", "clear"):
            if not mention.known:
                self._begin(Step("put", mention))
        elif related and mention.known and (step.piece or after_relation):
            if phrase.kind == "piece" or not self.place.others:
                mention.part, self.part = self.part, None
                self.place.others.append(mention)
        elif step.piece is None or (step.piece.shape is None and step.verb in (None, "put")):
            if step.colours and mention.colour:  # "a red and a blue washer"
                step.colours.append(mention.colour)
                mention.count = len(step.colours)
            step.piece = mention
        elif phrase.kind == "it":
            return
        elif step.verb in ("change", "should"):
            step.into = mention
        elif self.previous == "with" and not mention.known and "on" in self.kinds:
            # "A nut with a screw on top at (1, 2)": what follows still places the nut.
            self.steps.append(Step("put", mention, Place(relation="on")))
        elif self.previous == "on" and not step.place.exact and not step.place.others:
            # "A nut on a washer at (1, 2)": the washer comes first, and has the place.
            under = Step(step.verb, mention)
            self.steps.insert(self.steps.index(step), under)
            self.step, self.place = under, under.place
        elif mention.shape and not (mention.known and step.verb in (None, "put")):
            self._begin(Step(step.verb, mention))
            unplaced = not set(self.kinds[self.index :]) & set(_COORDINATES)
            if self.previous == "then" or (self.places_lead and step.place.exact and unplaced):
                self.place.relation = "on"

    def _coordinates(self, phrase: Phrase) -> None:
        place, numbers = self.place, phrase.numbers
        if self.step.verb == "move" and place is self.step.place and place.exact:
            place = self.place = self.step.to
        if phrase.kind == "corner":
            numbers = [1 if phrase.first_of("top", "upper") else SIZE]
            numbers.append(1 if phrase.first_of("left") else SIZE)
        if phrase.kind in ("cell", "corner"):
            rows, columns = numbers[:1], numbers[1:]
        else:
            rows, columns = (numbers, []) if phrase.kind == "row" else ([], numbers)
        if place.exact and place.others and self.step.piece and self.step.piece.shape != "bridge":
            return  # these say where the other piece is
        if self.part in ("right", "lower") and not place.others:
            # A bridge that is given by its second half also covers the cell before.
            rows = [*rows, *(row - 1 for row in rows if self.part == "lower")]
            columns = [*columns, *(column - 1 for column in columns if self.part == "right")]
        elif phrase.kind == "corner" and self.step.piece and self.step.piece.direction:
            inward = rows if self.step.piece.direction == "vertical" else columns
            inward.append(2 if inward[0] == 1 else SIZE - 1)
        place.rows += rows
        place.columns += columns

    def _detail(self, phrase: Phrase) -> None:
        step, kind = self.step, phrase.kind
        described = step.into if step.verb in ("change", "should") and step.piece else step.piece
        if step.verb == "move" and step.piece and kind in ("to", "shift", "side", "on", "beside"):
            self.place = step.to
        place = self.place
        if kind == "should" and step.verb is None and step.piece and step.piece.known:
            step.verb, self.place = "should", step.to
        elif kind == "level":
            step.level = step.level or phrase.numbers[0]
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
        elif kind == "shift":
            down, right = _HEADINGS[phrase.first_of(*_HEADINGS) or "up"]
            distance = next(iter(phrase.numbers), 1)
            place.down, place.right = down * distance or place.down, right * distance or place.right
        elif kind == "same":
            axis = phrase.first_of("row", "column")
            place.down = place.down if axis == "column" else 0
            place.right = place.right if axis == "row" else 0
        elif kind == "side":
            place.relation = phrase.first_of("left", "right")
        elif kind in _RELATIONS:
            rider = self.steps[-1] is not step and self.previous in ("piece", "put")
            if not rider and not (place.relation and place.others):
                place.relation = kind

    def _part(self, phrase: Phrase) -> None:
        side = phrase.text.split()[0].removesuffix("most")
        side = {"top": "upper", "bottom": "lower"}.get(side, side)
        following = self.phrases[self.index + 1 : self.index + 2]
        of_another = any(p.kind in ("piece", "it") and _mention(p).known for p in following)
        if self.previous in ("it", "piece") and self.place.others and not of_another:
            self.place.others[-1].part = side
        elif self.place.relation == "on" and not of_another and not self.place.others:
            self.place.others.append(Mention(known=True, part=side))  # "on the left half"
        else:
            self.part = side


def _mention(phrase: Phrase) -> Mention:
    plural = phrase.text.endswith("s") and phrase.kind == "piece"
    several = plural or phrase.text in ("them", "both")
    return Mention(
        phrase.shape,
        phrase.first_of(*COLOURS),
        phrase.first_of("horizontal", "vertical"),
        SIZE if phrase.text == "all" else 3 if phrase.first_of("three") else 2 if several else 1,
        phrase.kind == "it" or bool(phrase.first_of("the", "that", "this", "your", "both")),
    )
