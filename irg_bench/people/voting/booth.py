"""Which pair each rater sees next, and on which sides. It knows nothing of HTTP."""

import hashlib
import threading
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from irg_bench.errors import InputError
from irg_bench.people.voting.pairs import Choice
from irg_bench.people.voting.study import VoteStudy
from irg_bench.people.voting.votes import (
    Vote,
    check_results,
    counted_votes,
    read_finished,
    read_votes,
    record_consent,
    record_finish,
    record_vote,
)

Side: TypeAlias = Literal["left", "right", "tie"]

#: For this long, a pair on somebody's screen is expected to get their vote.
_HOLD_SECONDS = 300
#: Most picks go to the pairs with the fewest votes. One in this many repeats another rater's
#: pair, so that agreement can be measured however early the study ends.
_REPEAT_EVERY = 4


@dataclass(frozen=True)
class Trial:
    """All that a rater's browser learns about a pair."""

    id: str
    number: int
    about: int


@dataclass(frozen=True)
class Finish:
    votes: int
    completion_code: str


class Booth:
    """Safe to call from many threads. The caller holds the study's `sole_writer` lock."""

    def __init__(self, study: VoteStudy) -> None:
        self.study = study
        self._settings = study.design.settings
        self._ballots = read_votes(study)
        self._finished = read_finished(study)
        self._checks = [n for n, pair in enumerate(study.design.pairs) if pair.kind == "check"]
        self._trials: dict[str, tuple[str, int]] = {}
        self._showing: dict[str, tuple[int, float]] = {}
        self._lock = threading.RLock()

    @property
    def link_key(self) -> str:
        return self._draw("link")[:16]

    @property
    def is_full(self) -> bool:
        """Whether every pair has all its votes."""
        with self._lock:
            return not self._needed()

    def has_joined(self, rater: str) -> bool:
        return rater in self._ballots

    def join(self, rater: str) -> bool:
        """Record consent. False if the pseudonym is taken."""
        with self._lock:
            if self.has_joined(rater):
                return False
            record_consent(self.study, rater)
            self._ballots[rater] = {}
            return True

    def next(self, rater: str) -> Trial | Finish:
        """The same trial until it has been answered."""
        with self._lock:
            ballot = self._ballots[rater]
            # Another rater's exclusion can reopen pairs, but must not take back a completion code.
            if rater in self._finished:
                return Finish(len(ballot), self._settings.completion_code)
            checked = len(check_results(self.study, ballot))
            done = len(ballot) - checked
            needed = {n: votes for n, votes in self._needed().items() if n not in ballot}
            planned = done + len(needed)
            planned = min(planned, self._settings.pairs_per_rater or planned)

            if rater in self._showing:
                pair = self._showing[rater][0]
            elif self._check_is_due(rater, done, checked, ending=done >= planned):
                unseen = (number for number in self._checks if number not in ballot)
                pair = min(unseen, key=lambda number: self._draw("order", rater, number))
            elif done < planned:
                pair = self._pick(rater, needed, repeat=(done + 1) % _REPEAT_EVERY == 0)
            elif ballot:
                record_finish(self.study, rater)
                self._finished.add(rater)
                return self.next(rater)
            else:
                return Finish(0, "")

            trial = self._draw("trial", rater, pair)
            self._trials[trial] = rater, pair
            self._showing[rater] = pair, time.monotonic()
            # Checks are counted like any pair, and the total does not move when one comes.
            about = planned + max(1, round(planned / self._settings.check_every))
            return Trial(trial, len(ballot) + 1, max(about, len(ballot) + 1))

    def images(self, trial: str) -> dict[str, str]:
        """The hashes of the target, left and right images; none for an unknown trial."""
        if trial not in self._trials:
            return {}
        rater, number = self._trials[trial]
        pair = self.study.design.pairs[number]
        left, right = (pair.a, pair.b) if self._left(rater, number) == "a" else (pair.b, pair.a)
        return {"target": pair.target, "left": str(left.image), "right": str(right.image)}

    def vote(self, rater: str, trial: str, side: Side, seconds: float) -> None:
        """Returns once the vote is on disk. A second vote on a trial changes nothing."""
        # Worked out afresh, so that a page opened before a restart can still vote.
        numbers = range(len(self.study.design.pairs))
        pair = next((n for n in numbers if self._draw("trial", rater, n) == trial), None)
        if pair is None:
            raise InputError("That pair was not shown to you. Reload the page.")
        left = self._left(rater, pair)
        choices: dict[Side, Choice] = {"left": left, "right": "b" if left == "a" else "a"}
        vote = Vote(pair=pair, left=left, choice=choices.get(side, "tie"), seconds=seconds)
        with self._lock:
            if pair not in self._ballots[rater]:
                record_vote(self.study, rater, vote)
                self._ballots[rater][pair] = vote
                self._showing.pop(rater, None)

    def _needed(self) -> dict[int, int]:
        """Return the pairs that lack votes, with the number that each has."""
        counted = counted_votes(self.study, self._ballots).items()
        return {n: len(votes) for n, votes in counted if len(votes) < self._settings.votes_per_pair}

    def _check_is_due(self, rater: str, done: int, checked: int, ending: bool) -> bool:
        every = self._settings.check_every
        due_after = checked * every + 1 + int(self._draw("check", rater, checked), 16) % every
        unchecked_at_the_end = ending and done > 0 and checked == 0
        return checked < len(self._checks) and (done >= due_after or unchecked_at_the_end)

    def _pick(self, rater: str, needed: Mapping[int, int], repeat: bool) -> int:
        recent = time.monotonic() - _HOLD_SECONDS
        held = Counter(pair for pair, since in self._showing.values() if since > recent)

        def rank(number: int) -> tuple[bool, int, str]:
            votes = needed[number] + held[number]
            full = votes >= self._settings.votes_per_pair
            return full, -votes if repeat else votes, self._draw("order", rater, number)

        return min(needed, key=rank)

    def _left(self, rater: str, pair: int) -> Literal["a", "b"]:
        return "a" if int(self._draw("side", rater, pair), 16) % 2 else "b"

    def _draw(self, *parts: str | int) -> str:
        """Random to a rater, and the same after a restart."""
        text = "\n".join(map(str, (self.study.design.secret, *parts)))
        return hashlib.sha256(text.encode()).hexdigest()[:32]
