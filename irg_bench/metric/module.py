"""The class behind `cards/metric/metric.py`. Published copies of that file import it by name."""

import inspect
from pathlib import Path
from typing import Any

import evaluate

from irg_bench.api import Run
from irg_bench.errors import InputError, unknown
from irg_bench.io.files import card_path
from irg_bench.io.progress import Progress
from irg_bench.judges import DEFAULT_JUDGE, JudgeSource, get_judge
from irg_bench.metric import inputs, results

_USAGE = """
Args:
    predictions: for each target, an image, a list of its turns' images, or None for no rendering.
    references: a Dataset, its rows, or images.
    categories: for each reference, its category. Categories are weighted equally.
    judge: what `irg score --judge` takes, or a function (target, rendering) -> 0..100.
    track, max_turns: with predictions, the protocol's turns, which `mean_turn` needs.
    describer, generator: in place of predictions, players as `irg_bench.play` takes them. Its other
        arguments apply too, such as track=, out=, max_turns= and max_cost=.
    game, players: another game and its players by role, as in players={"robot": model}.
    run: in place of all these, a run folder of any game that has been played.
Returns:
    The keys of `irg score --json`, with `scores` and `items` in the references' order, and `run`.
"""
_OWN = ("predictions", "references", "categories", "judge", "describer", "generator", "run")


class Metric(evaluate.Metric):  # type: ignore[misc]
    def __init__(self, *, judge: JudgeSource = DEFAULT_JUDGE, **options: Any) -> None:
        # The base class drops any name that it does not know.
        known = {*inspect.signature(evaluate.Metric.__init__).parameters} - {"self", "kwargs"}
        for name in options.keys() - known:
            raise unknown("argument of evaluate.load,", name, [*known, "judge"])
        if options.get("config_name") not in (None, "default"):
            raise InputError("This metric has no configs. To choose a judge, write judge=.")
        get_judge(judge)
        self._judge = judge
        super().__init__(**options)

    def _info(self) -> Any:
        return evaluate.MetricInfo(
            description="How closely renderings match their targets, from 0 to 100.",
            citation=card_path("citation.bib").read_text("utf-8"),
            license="Apache-2.0",
            inputs_description=_USAGE,
            features=inputs.FEATURES,
        )

    def add(self, *, prediction: Any, reference: Any, category: Any = None) -> None:
        """Keep one target's prediction, as it is now, for `compute`."""
        row = inputs.with_category(inputs.read_reference(reference, "reference"), category)
        self._keep([inputs.read_prediction(prediction, "prediction")], [row])

    def add_batch(self, *, predictions: Any, references: Any, categories: Any = None) -> None:
        """Keep several targets' predictions for `compute`. If any is refused, none is kept."""
        self._keep(*_read(predictions, references, categories))

    def compute(
        self,
        *,
        predictions: Any = None,
        references: Any = None,
        categories: Any = None,
        judge: JudgeSource | None = None,
        describer: Any = None,
        generator: Any = None,
        run: Any = None,
        progress: bool = True,
        **options: Any,
    ) -> dict[str, Any] | None:
        """Score the predictions, with any added before; or play the game and score that."""
        playing = describer is not None or generator is not None or "players" in options
        results.check_options(options, _OWN, playing=playing)
        chosen, added = get_judge(self._judge if judge is None else judge), len(self)
        if run is not None:
            if (
                playing
                or options
                or added
                or any(x is not None for x in (predictions, references, categories))
            ):
                raise InputError("A run holds its own targets and episodes. Give run= alone.")
            path = run.path if isinstance(run, Run) else Path(run).expanduser().absolute()
            return results.score_played(path, chosen, progress)
        if playing:
            if predictions is not None or added:
                raise InputError("Give predictions to score, or players to make them, not both.")
            if self.num_process > 1:
                raise InputError("Play from one process; cluster= spreads a run over machines.")
            options |= {"describer": describer, "generator": generator}
            return results.play_and_score(
                references, categories, chosen, progress=progress, **options
            )
        if any(given is not None for given in (predictions, references, categories)):
            self.add_batch(predictions=predictions, references=references, categories=categories)
        elif self.writer is None and self.num_process == 1:
            raise InputError("There is nothing to score. Give predictions and references.")
        elif self.writer is None:
            self._keep([], [])  # the first process waits for every other's file
        if (gathered := super().compute()) is None:
            return None
        turns, rows = gathered
        try:
            return results.score_given(turns, rows, chosen, Progress(shown=progress), **options)
        except BaseException:
            # What was added may have taken hours to draw. Keep it for another try.
            if added and self.num_process == 1:
                self._keep(turns[:added], rows[:added])
            raise

    def _compute(self, predictions: Any, references: Any) -> Any:
        # Only gathers: a failure in here would leave evaluate's files locked and the images lost.
        return predictions, references

    def _keep(self, predictions: list[Any], references: list[Any]) -> None:
        super().add_batch(predictions=predictions, references=references)


def _read(predictions: Any, references: Any, categories: Any) -> tuple[list[Any], list[Any]]:
    if predictions is None or references is None:
        raise InputError("Give predictions with references, or a describer and a generator.")
    turns = inputs.read_predictions(predictions)
    rows = inputs.read_references(references, categories)
    if len(turns) != len(rows):
        raise InputError(
            f"There are {len(turns)} predictions and {len(rows)} references. Give one prediction "
            "for each reference: an image, a list of its turns' images, or None."
        )
    return turns, rows
