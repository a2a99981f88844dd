"""The subjects and labels of diagrams."""

import functools
import random
import tomllib
from importlib import resources
from typing import Any


def labels(rng: random.Random, group: str) -> list[str]:
    """A topic that is one row of labels."""
    return str(rng.choice(_topics()[group])).split("|")


def rows(rng: random.Random, group: str) -> tuple[str, list[list[str]]]:
    """A topic that is a heading and several rows of labels."""
    heading, *rest = rng.choice(_topics()[group])
    return heading, [row.split("|") for row in rest]


@functools.cache
def _topics() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("topics.toml").read_text("utf-8"))
