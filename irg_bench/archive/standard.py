"""Which valid archives are ranked: complete runs of a track's standard protocol."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from irg_bench.archive.problems import some
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game
from irg_bench.games.tracks import Track
from irg_bench.runs.manifest import Manifest


def changed_settings(
    game: Game[Any], settings: Mapping[str, Any], track: Track | None = None
) -> dict[str, Any]:
    """The settings that differ from the track's standard ones. None is the default track."""
    standard = game.settings_on(track or game.track()).model_dump(mode="json")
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
    track = game.track_of(manifest.dataset.config)
    standard = game.settings_on(track).model_dump(mode="json")
    for name, value in changed_settings(game, manifest.settings, track).items():
        if name not in (*game.ranking.open_settings, *game.ranking.table_settings):
            yield f"Its {name} is {value}, and the {track.name} track's is {standard[name]}."
    if manifest.prompts_hash != game.prompts_hash:
        yield f"Its prompts are not the standard ones, whose hash is {game.prompts_hash}."
