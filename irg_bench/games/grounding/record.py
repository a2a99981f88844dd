"""An episode's turns set against the answer key: all that is measured and shown comes from here."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from irg_bench.games.episode import Episode, Turn
from irg_bench.games.grounding.replies import Selection
from irg_bench.games.grounding.rounds import Item, read_round

REPAIRS = ("wrong → right", "right → wrong", "wrong → wrong")


@dataclass(frozen=True)
class Search:
    """One target in one round."""

    item: Item
    #: Its number in that round's grid.
    answer: int
    turns: list[Turn] = field(default_factory=list)
    #: Every selection for it, in order. The last counts.
    selections: list[Selection] = field(default_factory=list)

    @property
    def choice(self) -> int | None:
        return self.selections[-1].candidate if self.selections else None

    @property
    def right(self) -> bool:
        return self.choice == self.answer

    @property
    def confidence(self) -> float | None:
        """The latest that was stated for the standing choice."""
        standing = itertools.takewhile(lambda s: s.candidate == self.choice, self.selections[::-1])
        return next((s.confidence for s in standing if s.confidence is not None), None)

    @property
    def repairs(self) -> list[tuple[int, int, str]]:
        """Each change of mind: from which number, to which, and its kind."""
        numbers = itertools.pairwise(selection.candidate for selection in self.selections)
        return [
            (old, new, REPAIRS[0 if new == self.answer else 1 if old == self.answer else 2])
            for old, new in numbers
            if old != new
        ]


@dataclass(frozen=True)
class Played:
    number: int
    #: The stored image at each place. In stored order if the round was never reached.
    grid: tuple[int, ...]
    searches: tuple[Search, ...]

    @property
    def reached(self) -> bool:
        return bool(self.searches[0].turns)


def played_rounds(episode: Episode) -> list[Played]:
    """Every round that was due, reached or not, so that stopping early never pays."""
    round = read_round(episode.spec)
    by_round = defaultdict(list)
    for turn in episode.turns:
        by_round[turn.data["round"]].append(turn)
    played = []
    for number in range(1, (episode.turns[0].data["rounds"] if episode.turns else 1) + 1):
        items, turns = round.items(number), by_round[number]
        dealt = turns[0].data if turns else {}
        grid = tuple(dealt.get("grid", range(len(round.candidates))))
        ordered = [items[place] for place in dealt.get("order", range(len(items)))]
        searches = tuple(Search(item, grid.index(item.candidate) + 1) for item in ordered)
        for turn in turns:
            searches[turn.data["target"] - 1].turns.append(turn)
            for logged in turn.data["selections"]:
                selection = Selection(logged["target"], logged["candidate"], logged["confidence"])
                searches[selection.target - 1].selections.append(selection)
        played.append(Played(number, grid, searches))
    return played
