"""The `grounding` config: seeded rounds of look-alike candidates."""

from dataset_builder.games.grounding.rows import COLUMNS, splits

__all__ = ["COLUMNS", "splits"]
