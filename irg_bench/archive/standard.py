"""Which valid archives are ranked: complete runs of the standard protocol on the board's split."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from irg_bench.archive.problems import some
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game
from irg_bench.runs.manifest import Manifest
from irg_bench.targets import TargetSet, load_targets

RANKED_SPLIT = "test"
SHIPPED_SPLITS = (RANKED_SPLIT, "dev")


@functools.cache
def shipped_targets(config: str, split: str) -> TargetSet:
    return load_targets(None, config=config, split=split)


def changed_settings(game: Game[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    standard = game.settings().model_dump(mode="json")
    return {name: value for name, value in settings.items() if value != standard[name]}


def reasons_not_to_rank(
    game: Game[Any], manifest: Manifest, episodes: Sequence[Episode], ranked_split: str
) -> Iterator[str]:
    if manifest.dataset.split != ranked_split:
        yield f"It was played on the {manifest.dataset.split} split; {ranked_split} is ranked."
    if len(episodes) < manifest.dataset.size:
        yield f"It covers {len(episodes)} of the split's {manifest.dataset.size} targets."
    if unfinished := [episode.id for episode in episodes if not episode.finished]:
        yield f"{len(unfinished)} episode(s) are unfinished: {some(unfinished)}. Resume the run."
    standard = game.settings().model_dump(mode="json")
    for name, value in changed_settings(game, manifest.settings).items():
        if name not in (*game.ranking.open_settings, *game.ranking.table_settings):
            yield f"Its {name} is {value}, and the standard protocol's is {standard[name]}."
    if manifest.prompts_hash != game.prompts_hash:
        yield f"Its prompts are not the standard ones, whose hash is {game.prompts_hash}."
