"""From a message's sentences to its steps: headings, lists and what later sentences add."""

import copy
import re

from irg_bench.games.structures.baselines.phrases import Sentence, sentences
from irg_bench.games.structures.baselines.sentence import steps_of
from irg_bench.games.structures.baselines.sharing import inherit
from irg_bench.games.structures.baselines.steps import Mention, Place, Step

# Reading a sentence looks back and ahead, so its length is bounded.
_MOST_PHRASES = 400
_ACCOUNT = re.compile(
    r"\b(?:target|goal|result\w*|summar\w+|recap|overview|consists?|(?:i|we) (?:can )?see|in total"
    r"|looking at|looks? like|currently|expected|compar\w+|verify|double-check|analysis|so far"
    r"|(?:final|finished|completed?|current|whole|full) (?:structure|board|state|tower|layout)"
    r"|(?:your|the|robot's) board|you(?:'ve| have| now have| placed| should (?:now )?(?:have|see))"
    r"|(?:should|will) (?:now |then )?(?:have|contain|show|hold|end up)"
    r"|we(?:'re| are) (?:going to )?build"
    r"|(?:when|once) (?:you(?:'re| are) )?(?:done|finished|complete))\b|[✓✔✅]"
)
_WANTED = re.compile(r"\b(?:also (?:has|have|needs?)|still needs?|missing|lacks?)\b")
_LATER = re.compile(r"\b(?:later|eventually|next (?:turn|message|round))\b")
_STACK = re.compile(r"\b(?:structure|tower|pile|following)\b")
_POINTING = re.compile(r"\b(?:go to|locate|find|look at|now|next)\b|^\W*(?:at|in|for) ")
_VERDICT = re.compile(r"\b(?:is|are|it|this|that|completes?|done|correct|match\w*|looks?)\b")


def read_steps(text: str) -> list[Step]:
    """All that is said, orders and descriptions alike, one piece a step."""
    message = _Message()
    for sentence in sentences(text):
        if len(sentence.phrases) > _MOST_PHRASES:
            return []
        message.add(sentence)
    return [one for step in message.steps if step.verb != "keep" for one in _singly(step)]


class _Message:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        #: What the items of a list share: "place these in row 3:".
        self.heading = Step()
        #: Where a list starts that runs from the top down.
        self.top: int | None = None
        self.describing = False
        #: Whether a fragment may still add to the last step.
        self.open = False

    def add(self, sentence: Sentence) -> None:
        steps = [step for step in steps_of(sentence.phrases) if not _says_nothing(step)]
        ordering = any(step.verb not in (None, "should", "keep") for step in steps)
        account = bool(_ACCOUNT.search(sentence.text))
        if ordering or (sentence.is_heading and not steps):
            self.describing = account and not ordering
        if account and not ordering:
            # An account goes on after a heading, or after its first piece.
            self.describing |= sentence.is_heading or any(p.shape for p in sentence.phrases)
            self.heading, self.top = Step(), None
        elif sentence.is_heading and not steps:
            self.heading, self.top = Step(), None
        if any(p.kind == "downwards" for p in sentence.phrases) and sentence.is_heading:
            self.top = len(self.steps) + len(steps)
        wanted = _WANTED.search(sentence.text)
        for step in steps:
            if _LATER.search(sentence.text) and not step.place.exact:
                continue
            stated = step.verb in (None, "should")
            step.described = stated and (account or self.describing) and not wanted
            step.instead = "instead" in sentence.text
            self._add(step, sentence)

    def _add(self, step: Step, sentence: Sentence) -> None:
        last = self.steps[-1] if self.steps else None
        piece = step.piece or Mention()
        if last and last.piece and not piece.shape and _is_another(piece, sentence):
            piece.shape = last.piece.shape
            piece.colour = piece.colour or last.piece.colour
            piece.direction = piece.direction or last.piece.direction
        bare = step.verb in (None, "put") and not piece.shape
        adds = self.open and last is not None and last.verb in (None, "put")
        # "Go to row 3, column 4", unless the last piece is still waiting for that cell.
        pointing = step.place == Place(step.place.rows, step.place.columns) and step.place.exact
        waiting = last and adds and not (last.place.exact and _POINTING.search(sentence.text))
        if bare and (_heads(step, sentence) or (pointing and _only_a_place(step) and not waiting)):
            self._head(step)
        elif last and adds and (bare or _elaborates(step, last)):
            if not (step.described and last.place.exact):
                last.complete(step)
            last.verb = "put" if step.verb == "put" else last.verb
        elif not bare or step.place or step.piece or step.colours:
            self._append(step)

    def _head(self, step: Step) -> None:
        verb = step.verb or self.heading.verb
        self.heading = Step(verb, place=step.place, level=step.level)
        if step.level and not step.place and self.steps and self.steps[-1].verb == "note":
            self.heading.place = self.steps[-1].place
        if step.place.exact:
            self.steps.append(Step("note", place=Place(step.place.rows, step.place.columns)))
        self.open = False

    def _append(self, step: Step) -> None:
        place, heading = step.place, self.heading
        if step.verb in (None, "put"):
            step.level = step.level or heading.level
            if place.rows or place.columns or not place.relative:
                inherit(place, heading.place)
        if not step.verb and not step.described and step.piece and not step.piece.known:
            step.verb = heading.verb if place else None
        self.steps.insert(len(self.steps) if self.top is None else self.top, step)
        self.open = True


def _is_another(piece: Mention, sentence: Sentence) -> bool:
    """Words such as "another one" and "a blue one" take the rest from the piece before."""
    ones = any(p.kind == "piece" and p.text.endswith(" one") for p in sentence.phrases)
    return ones and not piece.known


def _heads(step: Step, sentence: Sentence) -> bool:
    """Whether words with no shape in them speak of the steps to come."""
    piece = step.piece or Mention()
    if (
        piece.colour
        or step.colours
        or (piece.known and piece.count == 1 and not sentence.is_heading)
    ):
        return False
    if step.level and not step.place and not step.piece:
        return sentence.is_heading or not _VERDICT.search(sentence.text)
    several = piece.count > 1 and not piece.known
    return sentence.is_heading or several or bool(_STACK.search(sentence.text))


def _only_a_place(step: Step) -> bool:
    return not (step.verb or step.piece or step.colours)


def _says_nothing(step: Step) -> bool:
    piece = step.piece or Mention()
    described = piece.shape or piece.colour or piece.direction or step.colours
    return not (step.verb or described or step.place or step.level)


def _elaborates(step: Step, last: Step) -> bool:
    """Whether "the bridge covers …" speaks of the piece of the step before."""
    one, other = step.piece, last.piece
    if step.verb not in (None, "should") or not (one and other and one.known):
        return False
    return one.may_be(other) and last.verb == "put"


def _singly(step: Step) -> list[Step]:
    """Two nuts in columns 3 and 4 are two steps, and so is a nut on each half of a bridge."""
    piece, place = step.piece, step.place
    if piece is None or step.verb in ("move", "change", "should"):
        return [step]
    rows, columns = place.rows, place.columns
    cells = [
        (rows[n % len(rows)], columns[n % len(columns)])
        for n in range(max(len(rows), len(columns)) if place.exact else 0)
    ]
    cells = list(dict.fromkeys(cells))
    if len(cells) > 1 and (piece.shape != "bridge" or len(cells) == piece.count):
        stacked = (
            piece.shape == "bridge"
            and sum(abs(a - b) for a, b in zip(*cells[:2], strict=True)) == 1
        )
        places = [place] * 2 if stacked else [Place([row], [column]) for row, column in cells]
    elif step.verb in (None, "put") and not place.exact and _on_each(piece, place):
        places = [copy.deepcopy(place), copy.deepcopy(place)]
        for nth, one in enumerate(places):
            one.others[0].nth = nth
    else:
        piece.colour = piece.colour or next(iter(step.colours), None)
        return [step]
    colours = step.colours if len(step.colours) == len(places) else [piece.colour] * len(places)
    others = [] if colours is step.colours else step.colours
    return [
        Step(
            step.verb,
            Mention(piece.shape, colour, piece.direction),
            one,
            step.level,
            colours=list(others),
            described=step.described,
        )
        for colour, one in zip(colours, places, strict=True)
    ]


def _on_each(piece: Mention, place: Place) -> bool:
    if piece.shape == "bridge" or place.relation not in ("on", "under") or len(place.others) != 1:
        return False
    return place.others[0].part == "each" or piece.count == 2
