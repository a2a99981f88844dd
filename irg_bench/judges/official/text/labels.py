"""Which labels of a rendering are wrong, missing, invented or out of place."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PIL.Image import Image
from scipy import optimize

from irg_bench.judges.judge import Label
from irg_bench.judges.official.text import copies, ticks
from irg_bench.judges.official.text.boxes import Box
from irg_bench.judges.official.text.reading import Line, rate, read_box

#: From a point of one image to the same place in the other.
Mapping = Callable[[complex], complex]

#: What each fault counts, in missing labels. A wrong label counts more, since a missing one also
#: loses points as a shape, and more again for each further error in it.
_WRONG, _FURTHER, _MOST, _INVENTED = 2.0, 0.3, 3.0, 0.4
#: Text is at most this much worse than no text.
_ALL_WRONG = 1.2
#: Between these doubts, a difference in the readings turns from the reader's noise into a fault.
_DOUBTS = (2.0, 5.0)
#: The recogniser is too sure of what blurred text does not say, by up to this much doubt.
_SLACK = 20.0
#: Between these shares of the page, a label turns from slightly moved into misplaced.
_DISTANCES = (0.07, 0.2)
#: A legend or a title may stand elsewhere, and then counts this much of a misplaced label.
_RELOCATED = 0.15
#: After this many second looks have failed, or fewer if little text matches, no more are taken.
_MOST_REREAD = 10


@dataclass(frozen=True)
class Page:
    """One image of the pair."""

    image: Image
    lines: Sequence[Line]
    scales: Sequence[ticks.Scale]
    #: The ways in which it may be aligned with the other image, the usual one first.
    mappings: Sequence[Mapping]
    #: The lines that no line of the other image has yet accounted for.
    open: set[int] = field(default_factory=set)

    def centre(self, index: int) -> complex:
        return self.lines[index].box.centre


def compare(
    target: Page, rendering: Page, natural: float
) -> tuple[dict[str, float], tuple[Label, ...]]:
    """The text measures, and the labels at fault, the worst first."""
    for page in (target, rendering):
        page.open.update(index for index, line in enumerate(page.lines) if line.key)
    spare = _close_spare_ticks(target, rendering) + _close_spare_ticks(rendering, target)
    matches = _match(target, rendering)
    faults = list(_misplaced(target, rendering, matches))
    _close_regrouped(target, rendering)
    _close_regrouped(rendering, target)
    faults += _unmatched(target, rendering, matches)
    errors = sum(weight for weight, _ in faults) + sum(spare)
    # A lone label is all of a picture's text but not all of the picture, least so in a photograph.
    amount = sum(line.legibility for line in target.lines) + 1 + 8 * natural
    named = sorted((fault for fault in faults if fault[0] > 0.25), key=lambda fault: -fault[0])
    measures = {
        "text_errors": errors * (1 - 0.7 * natural),
        "text_share": min(errors / amount, _ALL_WRONG),
    }
    return measures, tuple(label for _, label in named)


def _close_spare_ticks(own: Page, other: Page) -> list[float]:
    def apart(ours: complex, theirs: complex) -> float:
        return min(abs(to(ours) - theirs) for to in own.mappings) / max(other.image.size)

    spare = ticks.spare_ticks(own.scales, other.scales, apart)
    own.open.difference_update(spare)
    return list(spare.values())


def _same(a: Line, b: Line) -> bool:
    same_number = a.number is not None and a.number == b.number
    return a.key == b.key or (same_number and ("%" in a.key) == ("%" in b.key))


def _match(target: Page, rendering: Page) -> dict[int, int]:
    """Pairs lines that read the same, unless another label has taken a line's place."""
    ours, theirs = sorted(target.open), sorted(rendering.open)
    expected = {i: target.mappings[0](target.centre(i)) for i in ours}
    gaps = np.array([[abs(expected[i] - rendering.centre(j)) for j in theirs] for i in ours])
    same = np.array([[_same(target.lines[i], rendering.lines[j]) for j in theirs] for i in ours])
    if not same.any():
        return {}
    # The root keeps a label with its near twin when a far one is also on offer.
    pairs = zip(*optimize.linear_sum_assignment(np.where(same, np.sqrt(gaps), 1e6)), strict=True)
    found = {ours[row]: theirs[column] for row, column in pairs if same[row, column]}
    moves = {j: rendering.centre(j) - expected[i] for i, j in found.items()}

    def is_replaced(i: int, j: int) -> bool:
        # A row of labels that moved as one has taken nobody's place.
        move, height = abs(moves[j]), min(target.lines[i].box.height, target.lines[i].box.width)
        return move > 0.6 * height and any(
            abs(rendering.centre(k) - expected[i]) < min(move / 2, height)
            and abs(moves.get(k, 0) - moves[j]) > move / 2
            and rendering.lines[k].legibility
            and target.lines[i].key not in rendering.lines[k].key
            for k in theirs
        )

    matches = {i: j for i, j in found.items() if not is_replaced(i, j)}
    target.open.difference_update(matches)
    rendering.open.difference_update(matches.values())
    return matches


def _misplaced(
    target: Page, rendering: Page, matches: dict[int, int]
) -> Iterator[tuple[float, Label]]:
    side = max(rendering.image.size)
    moves = {
        i: rendering.centre(j) - target.mappings[0](target.centre(i)) for i, j in matches.items()
    }
    for i, j in matches.items():
        line, box = target.lines[i], rendering.lines[j].box
        gap = min(box.distance(to(line.box.centre)) for to in target.mappings) / side
        if weight := rate(gap, *_DISTANCES) * line.legibility:
            in_company = any(abs(moves[k] - moves[i]) < 0.04 * side for k in matches if k != i)
            is_title = line.box.width > 0.2 * max(target.image.size)
            yield weight * (_RELOCATED if in_company or is_title else 1), Label(line.text, "")


def _close_regrouped(own: Page, other: Page) -> None:
    """Accounts for a line of ours that the other image, or its detector, has in pieces."""
    for index in sorted(own.open):
        whole, pieces = own.lines[index], []
        rest = whole.key
        for at in sorted(other.open, key=lambda at: (-len(other.lines[at].key), at)):
            near = whole.box.distance(other.mappings[0](other.centre(at))) < 3 * whole.box.height
            if near and other.lines[at].key in rest:
                rest = rest.replace(other.lines[at].key, " ", 1)
                pieces.append(at)
        if len(pieces) > 1 and not rest.strip(" .-:"):
            own.open.remove(index)
            other.open.difference_update(pieces)


def _unmatched(
    target: Page, rendering: Page, matches: dict[int, int]
) -> Iterator[tuple[float, Label]]:
    """The lines still open. Two at one place are one wrong label."""
    lacked = _lacked(target, rendering, matches)
    added = _lacked(rendering, target, {j: i for i, j in matches.items()})
    near = sorted(
        (abs(expected - rendering.centre(j)), i, j)
        for i in target.open
        for expected in [_expected(target, rendering, matches, i).centre]
        for j in rendering.open
        if rendering.lines[j].box.distance(expected) < 0.8 * target.lines[i].box.height
    )
    for _, i, j in near:
        if i in lacked and j in added:
            ours, theirs = target.lines[i], rendering.lines[j]
            # What the target's reader cannot make out, no rendering can get wrong.
            weight = max(lacked.pop(i), added.pop(j) * ours.legibility) * _differ(ours, theirs)
            if weight and len(ours.key) <= 2:  # a short label on its side is first read upright
                turned = read_box(rendering.image, theirs.box.turned(3))
                weight *= turned.key != ours.key or turned.sureness < theirs.sureness - 0.02
            changes = difflib.SequenceMatcher(None, ours.key, theirs.key, False).get_opcodes()
            further = max(sum(change[0] != "equal" for change in changes) - 1, 0)
            yield weight * min(_WRONG + _FURTHER * further, _MOST), Label(ours.text, theirs.text)
    yield from ((weight, Label(target.lines[i].text, "")) for i, weight in lacked.items())
    yield from ((w * _INVENTED, Label("", rendering.lines[j].text)) for j, w in added.items())


def _differ(a: Line, b: Line) -> float:
    """1 only if the recogniser rules out each line's reading for the other."""
    slack = _SLACK * (1 - b.sureness) if len(b.key) > 1 else 0
    return rate(min(a.doubt(b.key), b.doubt(a.key)) - slack, *_DOUBTS)


def _lacked(own: Page, other: Page, matches: dict[int, int]) -> dict[int, float]:
    """For each open line, how surely the other image lacks it, after a look where it should be."""
    weights = {index: own.lines[index].legibility for index in sorted(own.open)}
    failures, found_so_far = 0, len(matches)
    for index in (index for index, weight in weights.items() if weight):
        line, box = own.lines[index], _expected(own, other, matches, index)
        found = (other.lines[at] for at in other.open)
        is_plainly_other = any(
            abs(there.box.centre - box.centre) < box.height / 2
            and there.sureness > 0.95
            and len(there.key) > 1
            and difflib.SequenceMatcher(None, line.key, there.key).ratio() < 0.5
            and line.key not in there.key
            for there in found
        )
        if is_plainly_other:
            continue
        weights[index] *= copies.difference(own.image, line.box, other.image, box)
        if weights[index] and failures < min(3 + found_so_far, _MOST_REREAD):
            weights[index] *= _differ(line, read_box(other.image, box))
            failures += weights[index] > 0
        found_so_far += weights[index] == 0
    return weights


def _expected(own: Page, other: Page, matches: dict[int, int], index: int) -> Box:
    """Where a line of ours should be in the other image, given how its neighbours have moved."""
    box, to = own.lines[index].box, own.mappings[0]
    centre = to(box.centre)
    along, down = (to(box.centre + box.heading * turn) - centre for turn in (1, 1j))
    nearest = sorted(matches, key=lambda i: abs(own.centre(i) - box.centre))[:3]
    moves = np.array([0, *(other.centre(matches[i]) - to(own.centre(i)) for i in nearest)], complex)
    return replace(
        box,
        centre=centre + complex(np.median(moves.real), np.median(moves.imag)),
        heading=along / abs(along),
        width=box.width * abs(along),
        height=box.height * abs(down),
    )
