"""The repositories that an owner publishes."""

import re
from dataclasses import dataclass
from typing import Literal

from irg_bench.errors import InputError
from irg_bench.games.registry import GAMES, get_game


@dataclass(frozen=True)
class Repository:
    kind: Literal["dataset", "model", "space"]
    id: str
    private: bool = False
    sdk: str | None = None
    #: Patterns of files that an earlier version uploaded under other names. No other is deleted.
    replaces: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.id.partition("/")[2]

    @property
    def folder(self) -> str:
        """Its place in what `--dry-run` writes."""
        return f"{self.kind}s/{self.name}"

    @property
    def path(self) -> str:
        return self.id if self.kind == "model" else f"{self.kind}s/{self.id}"

    @property
    def url(self) -> str:
        return f"https://huggingface.co/{self.path}"


def repositories(owner: str, *, free_plan: bool) -> dict[str, Repository]:
    """By role, in the order of upload: a Space starts at once, so it follows what it needs."""
    if not re.fullmatch(r"(?=.{1,96}$)[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", owner):
        raise InputError(
            f"--owner takes a Hub user or organisation, such as my-lab, not {owner!r}."
        )
    base, wheels = f"{owner}/irg-bench", ("*.whl",)
    configs = [track.config for name in GAMES for track in get_game(name).tracks]
    data = tuple(f"{config}/*.parquet" for config in (*configs, "preferences"))
    found = {
        "dataset": Repository("dataset", base, replaces=data),
        "judge": Repository("model", f"{base}-judge"),
        "metric": Repository(
            "space", base, sdk="static" if free_plan else "gradio", replaces=wheels
        ),
    }
    if not free_plan:
        found["submissions"] = Repository("dataset", f"{base}-submissions")
        found["store"] = Repository("dataset", f"{base}-store", private=True)
        found["board"] = Repository("space", f"{base}-leaderboard", sdk="gradio", replaces=wheels)
    return found
