"""One training row of any config, made from a seed. It is never a row of the release."""

from dataset_builder.games import structures
from dataset_builder.games.grounding import rows as grounding
from dataset_builder.specifications import seeded
from dataset_builder.target_rows import CONFIGS, Row, TargetRows

_GAMES = {"structures": structures, "grounding": grounding}


def fresh_categories(config: str) -> tuple[str, ...]:
    """Return the config's generated categories; none for an unknown config."""
    if config in CONFIGS:
        return tuple(CONFIGS[config].generated)
    return tuple(_GAMES[config].CATEGORIES) if config in _GAMES else ()


def fresh_row(config: str, seed: int, category: str) -> Row:
    if config in _GAMES:
        row: Row = _GAMES[config].train_row(seed, category)
        return row
    # The categories take turns in a training split, and each alternates its two difficulties.
    names = fresh_categories(config)
    at = seeded("difficulty", seed).randrange(2) * len(names) + names.index(category)
    return next(TargetRows(seed, config).train(1, start=at))
