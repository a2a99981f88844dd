"""The scoring rules: from episodes' measurements to the figures of `irg score --json`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from irg_bench.games.episode import Episode, Outcome
from irg_bench.games.game import Game, Measurement
from irg_bench.intervals import balanced_mean, grouped, score_interval
from irg_bench.judges.judge import Verdict
from irg_bench.scoring.pooling import breakdowns, measures


@dataclass(frozen=True)
class Scored:
    episode: Episode
    #: None unless the episode is finished.
    measurement: Measurement | None
    #: Why the episode, or one of its turns, has no score.
    problem: str = ""
    #: The judge's verdict on each rendering, by the rendering's hash.
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)

    @property
    def score(self) -> float | None:
        return self.measurement.score if self.measurement else None

    def score_at(self, turn: int) -> float | None:
        """An episode that has ended keeps its last score, so early stops do not bend a curve."""
        return self.measurement.by_turn[:turn][-1] if self.measurement else None

    def tokens_at(self, turn: int) -> int | None:
        """The describer's tokens up to this turn, or None if they are not counted."""
        tokens = self.measurement.tokens[:turn] if self.measurement else ()
        return tokens[-1] if tokens else None


def summarise(scored: Sequence[Scored], game: Game[Any]) -> dict[str, Any]:
    # Every figure rests on the same episodes as the headline.
    counted = [s for s in scored if s.score is not None]
    measured = [(s.episode.category, s.measurement) for s in counted if s.measurement]
    outcomes = Counter(s.episode.outcome for s in scored)
    unscored = len(scored) - len(counted)
    turns = max((len(m.by_turn) for _, m in measured), default=0)
    return {
        **_estimate((s.episode.category, s.score) for s in scored),
        "episodes": len(scored),
        "unscored": unscored,
        "provisional": unscored > 0,
        "worst_case": _if_unscored_got(scored, 0),
        "best_case": _if_unscored_got(scored, 100),
        "outcomes": {outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        "unfinished": outcomes[None],
        "by_category": {
            name: _category([s for s in scored if s.episode.category == name])
            for name in sorted({s.episode.category for s in scored})
        },
        "by_turn": [
            {"turn": turn, **_estimate((s.episode.category, s.score_at(turn)) for s in counted)}
            for turn in range(1, turns + 1)
        ],
        "tokens_by_turn": [
            balanced_mean(grouped((s.episode.category, s.tokens_at(turn)) for s in counted))
            for turn in range(1, turns + 1)
            if all(m.tokens for _, m in measured)
        ],
        "measures": measures(game, measured),
        **({"breakdowns": breakdowns(game, measured)} if game.presentation.breakdowns else {}),
        "problems": [{"id": s.episode.id, "reason": s.problem} for s in scored if s.problem],
    }


def _estimate(values: Iterable[tuple[str, float | None]]) -> dict[str, Any]:
    groups = grouped(values)
    bounds = score_interval(groups)
    return {"score": balanced_mean(groups), "ci95": list(bounds) if bounds else None}


def _category(scored: Sequence[Scored]) -> dict[str, Any]:
    return {
        **_estimate(("", s.score) for s in scored),
        "episodes": len(scored),
        "unscored": sum(s.score is None for s in scored),
    }


def _if_unscored_got(scored: Sequence[Scored], score: float) -> float | None:
    filled = ((s.episode.category, score if s.score is None else s.score) for s in scored)
    return balanced_mean(grouped(filled))
