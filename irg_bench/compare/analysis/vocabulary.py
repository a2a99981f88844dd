"""What do describers say? A correction is any message after an episode's first."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from irg_bench.compare.analysis.conditions import AlignedRuns, Condition, Level, Unanswered, matched
from irg_bench.compare.analysis.estimates import Estimate, Values, ratio
from irg_bench.compare.analysis.followed import Correction, Followed, followed_by_gains
from irg_bench.compare.analysis.lexicon import KINDS, kinds_of, words
from irg_bench.scoring.summary import Scored

VARIETY_WINDOW = 50
_PHRASE = 3


@dataclass(frozen=True)
class Speaker:
    name: Level
    conditions: int
    corrections: int
    #: The share of corrections with each kind. One may have several.
    kinds: dict[str, Estimate]
    words: Estimate
    #: The share of different words in a moving window, which length does not change.
    variety: float | None
    #: The share of three-word phrases that the episode had already heard.
    repetition: Estimate
    share_done: Estimate
    #: In the episodes that ended with DONE.
    turns_until_done: Estimate


@dataclass(frozen=True)
class Vocabulary:
    #: Whether all speakers are measured with the same partners and settings.
    like_for_like: bool
    speakers: list[Speaker]
    followed: list[Followed]


def vocabulary(aligned: AlignedRuns) -> Vocabulary | Unanswered:
    role = aligned.roles[0]
    talking = [c for c in aligned.dialogues if not c.control or c.control.corrects]
    names = list(dict.fromkeys(condition.levels[role] for condition in talking))
    # A budget or a partner that only one speaker had would pass for that speaker's habit.
    whole = [c for own in matched(talking, role) if len(own) == len(names) for c in own]
    read = functools.cache(_read)
    corrections = {
        condition: [
            correction
            for target, repeats in enumerate(condition.episodes)
            for scored in repeats
            for correction in _corrections(scored, target, [read(m) for m in _said(scored, role)])
        ]
        for condition in talking
    }
    if not any(corrections.values()):
        return Unanswered(f"a run, other than a control, in which the {role} sent a correction")
    speakers = []
    for name in names:
        own = [condition for condition in whole or talking if condition.levels[role] == name]
        speakers.append(_speaker(aligned, name, {c: corrections[c] for c in own}))
    return Vocabulary(bool(whole), speakers, followed_by_gains(aligned, role, corrections))


def variety(spoken: Sequence[str], window: int = VARIETY_WINDOW) -> float | None:
    """The moving-average type-token ratio. It needs one whole window."""
    if len(spoken) < window:
        return None
    last: dict[str, int] = {}
    before = []
    for place, word in enumerate(spoken):
        before.append(last.get(word, -1))
        last[word] = place
    # A word is new in each window that holds it and starts after its last use.
    places, windows = np.arange(len(spoken)), len(spoken) - window + 1
    earliest = np.maximum(np.array(before) + 1, places - window + 1)
    new_in = np.maximum(np.minimum(places, windows - 1) - earliest + 1, 0)
    return float(new_in.sum() / (windows * window))


def _said(scored: Scored, role: str) -> list[str]:
    return [turn.messages.get(role, "") for turn in scored.episode.turns]


def _read(message: str) -> tuple[list[str], frozenset[str]]:
    return words(message), kinds_of(message)


def _corrections(
    scored: Scored, target: int, messages: list[tuple[list[str], frozenset[str]]]
) -> Iterable[Correction]:
    heard: set[tuple[str, ...]] = set()
    for turn, (spoken, kinds) in enumerate(messages):
        phrases = list(zip(*(spoken[n:] for n in range(_PHRASE)), strict=False)) or [tuple(spoken)]
        if turn:
            repeated = sum(map(heard.__contains__, phrases))
            yield Correction(scored, target, turn, spoken, kinds, len(phrases), repeated)
        heard.update(phrases)


def _speaker(
    aligned: AlignedRuns, name: Level, corrections: dict[Condition, list[Correction]]
) -> Speaker:
    totals: dict[str, Values] = defaultdict(lambda: np.zeros(len(aligned.categories)))
    for condition, own in corrections.items():
        # A condition counts once, however often it was repeated.
        share = 1 / np.maximum([len(repeats) for repeats in condition.episodes], 1)
        targets = np.array([c.target for c in own], int)
        tallies: dict[str, list[int]] = {
            "corrections": [1] * len(own),
            "words": [len(c.words) for c in own],
            "phrases": [c.phrases for c in own],
            "repeated": [c.repeated for c in own],
            **{kind: [kind in c.kinds for c in own] for kind in KINDS},
        }
        for key, counts in tallies.items():
            totals[key] += np.bincount(targets, counts, minlength=len(share)) * share
        done = condition.values(lambda s: s.episode.outcome == "done")
        turns = condition.values(lambda s: len(s.episode.turns) * (s.episode.outcome == "done"))
        for key, values in {"episodes": ~np.isnan(done), "done": done, "turns": turns}.items():
            totals[key] += np.nan_to_num(values)

    def column(key: str) -> Values:
        return np.where(totals["episodes"] > 0, totals[key], np.nan)

    def per(key: str, whole: str, most: float = 1) -> Estimate:
        return ratio(column(key), column(whole), aligned.strata).within(0, most)

    everything = list(itertools.chain(*corrections.values()))
    return Speaker(
        name=name,
        conditions=len(corrections),
        corrections=len(everything),
        kinds={kind: per(kind, "corrections") for kind in KINDS},
        words=per("words", "corrections", np.inf),
        variety=variety([word for correction in everything for word in correction.words]),
        repetition=per("repeated", "phrases"),
        share_done=per("done", "episodes"),
        turns_until_done=per("turns", "done", np.inf),
    )
