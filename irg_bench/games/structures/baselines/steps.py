"""What an instruction comes to: steps that say what to do, with which piece, and where."""

import copy
from dataclasses import dataclass, field, fields

_LOOKS = ("shape", "colour", "direction")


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
    #: Where a piece is said to be that another is placed by: "on the nut at (1, 2)".
    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    #: Whether it is set apart from an earlier one of its kind: "another nut".
    further: bool = False
    #: Whether it is told from others by its turn: "the first nut".
    counted: bool = False
    #: Which of a pair is meant, from 0, when each of them is given a piece.
    nth: int | None = None

    def may_be(self, other: "Mention") -> bool:
        pairs = ((getattr(self, name), getattr(other, name)) for name in _LOOKS)
        return all(None in pair or pair[0] == pair[1] for pair in pairs)


@dataclass
class Place:
    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    #: on, beside, left, right, above, below or under: how it lies to `others` or the last piece.
    relation: str | None = None
    others: list[Mention] = field(default_factory=list)
    #: Rows down and columns right of that piece. None leaves the axis open.
    down: int | None = None
    right: int | None = None

    def __bool__(self) -> bool:
        return self != Place()

    @property
    def relative(self) -> bool:
        return bool(self.relation) or self.down is not None or self.right is not None

    @property
    def exact(self) -> bool:
        return bool(self.rows and self.columns)

    def may_be(self, other: "Place") -> bool:
        axes = ((self.rows, other.rows), (self.columns, other.columns))
        return all(not (mine and theirs) or set(mine) & set(theirs) for mine, theirs in axes)


@dataclass(eq=False)
class Step:
    #: None for a statement, such as "a red nut at (1, 2)". A "note" only draws attention.
    verb: str | None = None
    piece: Mention | None = None
    place: Place = field(default_factory=Place)
    level: int | None = None
    #: Where a piece is moved to, and what it is changed into.
    to: Place = field(default_factory=Place)
    into: Mention = field(default_factory=Mention)
    #: Colours named apart from a shape, as in "the left one is red and the right one blue".
    colours: list[str] = field(default_factory=list)
    #: Whether it comes from an account of a board: the target, the present one or the outcome.
    described: bool = False
    #: Whether it corrects an earlier step: "put the nut at (1, 2) instead".
    instead: bool = False

    def may_be(self, other: "Step") -> bool:
        """Whether nothing tells their pieces apart."""
        return (
            (self.piece or Mention()).may_be(other.piece or Mention())
            and self.place.may_be(other.place)
            and (not (self.level and other.level) or self.level == other.level)
        )

    def complete(self, other: "Step", *, overrule: bool = False) -> None:
        """Takes from `other` what this step leaves open."""
        own = self.piece or Mention()
        given = other.piece or Mention()
        for name in _LOOKS:
            value = getattr(other.into, name) or getattr(given, name)
            if value and (overrule or not getattr(own, name)):
                setattr(own, name, value)
        self.colours += other.colours
        self.level = self.level or other.level
        place, extra = self.to if self.verb == "move" else self.place, other.to or other.place
        if overrule and (extra.exact or extra.relation):
            place.relation, place.others, place.down, place.right = None, [], None, None
        for name in (f.name for f in fields(Place)):
            unset = getattr(place, name) in (None, [])
            if getattr(extra, name) not in (None, []) and (overrule or unset):
                setattr(place, name, copy.copy(getattr(extra, name)))
        # "It covers columns 4 and 5" adds the other half to a cell that is already given.
        for mine, theirs, across in (
            (place.rows, extra.rows, "horizontal"),
            (place.columns, extra.columns, "vertical"),
        ):
            both = sorted({*mine, *theirs})
            halves = len(both) == 2 and both[1] - both[0] == 1 and both[1] in theirs
            if own.shape == "bridge" and own.direction != across and halves:
                mine[:] = both
