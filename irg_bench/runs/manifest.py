"""`run.json`: what a run is, and how another differs from it."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from irg_bench.targets.target import TargetSet

FORMAT_VERSION = 1


class Dataset(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    config: str
    split: str
    content_hash: str
    #: How many targets the whole split has.
    size: int

    @classmethod
    def of(cls, targets: TargetSet) -> Self:
        return cls(
            name=targets.name,
            config=targets.config,
            split=targets.split,
            content_hash=targets.content_hash,
            size=len(targets.targets),
        )


class Selection(BaseModel):
    model_config = ConfigDict(frozen=True)

    category: list[str]
    #: The targets that were asked for by id. Empty if none were.
    ids: list[str] = []
    limit: int | None
    #: The hash of the chosen targets' ids.
    ids_hash: str

    def grows_into(self, other: "Selection") -> bool:
        """A larger limit, or none, only adds targets after these."""
        larger = self.limit is not None and (other.limit is None or other.limit > self.limit)
        return larger and (self.category, self.ids) == (other.category, other.ids)


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    irg_bench_version: str
    created: str
    game: str
    settings: dict[str, Any]
    #: The hash of the rules' version and of every prompt in use.
    prompts_hash: str
    #: The text of each prompt that the user replaced, and the name of the folder that held them.
    prompts: dict[str, str] = {}
    prompts_name: str | None = None
    seed: int
    dataset: Dataset
    selection: Selection
    #: Each role's identity. Every one has a `name` and says whether it is a `baseline`.
    players: dict[str, dict[str, Any]]
    #: The labels that a grid's file gives to players, by role.
    labels: dict[str, str] = {}

    def player_label(self, role: str) -> str:
        return player_label(self.players[role])

    def changes_to(self, new: "Manifest", played: Collection[str]) -> list[str]:
        """What would make `new` another experiment. A role that has not `played` may change."""
        old_facts, new_facts = self._facts(played), new._facts(played)
        same = self.selection.ids_hash == new.selection.ids_hash
        if not (same or self.selection.grows_into(new.selection)):
            old_facts |= self.selection.model_dump(exclude={"ids_hash"})
            new_facts |= new.selection.model_dump(exclude={"ids_hash"})
            if old_facts == new_facts:
                return ["the same options now choose other targets"]
        prompts = [
            f"the prompt {name}.txt differs"
            for name in sorted({*self.prompts, *new.prompts})
            if self.prompts.get(name) != new.prompts.get(name)
        ]
        return [*_differences(old_facts, new_facts), *prompts]

    def _facts(self, roles: Collection[str]) -> dict[str, Any]:
        return {
            "game": self.game,
            **self.settings,
            "seed": self.seed,
            "the track's dataset config": self.dataset.config,
            "split": self.dataset.split,
            "the number of targets": self.dataset.size,
            "the targets' content hash": self.dataset.content_hash,
            **{role: self.players.get(role, {}) for role in sorted(roles)},
        }


def player_label(identity: Mapping[str, Any]) -> str:
    kinds = [f"({kind})" for kind in ("baseline", "person") if identity.get(kind)]
    return " ".join([str(identity["name"]), *kinds])


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], within: str = "") -> Iterator[str]:
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if not (isinstance(before, dict) and isinstance(after, dict)):
            if before != after:
                yield f"{within}{name} was {_shown(before)}, is now {_shown(after)}"
        elif before.get("name") != after.get("name"):
            yield f"{within}{name} was {before.get('name')}, is now {after.get('name')}"
        else:
            yield from _differences(before, after, f"{within}{name} ")


def _shown(value: object) -> str:
    return "not set" if value in (None, []) else str(value)
