"""What an archive holds, and its limits. `docs/archive.schema.json` is made from these models.

submission.json     the run, its players and the submitter's statements
episodes.jsonl      one line an episode: the players' raw replies, in order
images/NAME.png     the renderings
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

from irg_bench.games.episode import Outcome
from irg_bench.messages import MAX_MESSAGE_BYTES, Stop

FORMAT_VERSION = 1
HEADER = "submission.json"
EPISODES = "episodes.jsonl"

MAX_ARCHIVE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_FILES = 20_000
MAX_HEADER_BYTES = 100_000
MAX_EPISODES_BYTES = 200_000_000
MAX_EPISODE_BYTES = 32_000_000
MAX_SAID_BYTES = 50_000_000
MAX_NAME = 200

# Controls, and the invisible characters that reorder or hide the text around them. The two
# joiners are not among them, as Persian and emoji need those.
HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)


def _plain(text: str) -> str:
    if found := HIDDEN.search(text):
        raise ValueError(f"holds the control or invisible character U+{ord(found[0]):04X}")
    return text


def _label(text: str) -> str:
    if "\n" in text or "\t" in text:
        raise ValueError("must be one line with no tab")
    if not any(character.isalnum() for character in _plain(text)):
        raise ValueError("must hold a letter or a digit")
    return text.strip()


def _plain_throughout(value: Any) -> Any:
    if isinstance(value, str):
        _plain(value)
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _plain_throughout(part)
    return value


def _within_limit(text: str) -> str:
    if len(text.encode()) > MAX_MESSAGE_BYTES:
        raise ValueError("is over the limit of 1 MB a message")
    return text


Label: TypeAlias = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_label)]
Facts: TypeAlias = Annotated[dict[str, Any], AfterValidator(_plain_throughout)]
Hash: TypeAlias = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Text: TypeAlias = Annotated[str, Field(max_length=MAX_MESSAGE_BYTES), AfterValidator(_within_limit)]
Notes: TypeAlias = Annotated[str, Field(max_length=2000), AfterValidator(_plain)]
ImageName: TypeAlias = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Statement: TypeAlias = Literal["yes", "no", "not stated"]


@dataclass(frozen=True, kw_only=True)
class Submission:
    """What the submitter says. None of it can be checked, and all of it is plain text."""

    #: The display name of each role's player. An opened archive has one for every role.
    names: Mapping[str, str] = field(default_factory=dict)
    trained_on_data: Statement = "not stated"
    judge_used: Statement = "not stated"
    notes: str = ""


class _Record(BaseModel):
    # Other fields are ignored, so a harness may leave its own scores in.
    model_config = ConfigDict(frozen=True, strict=True, use_attribute_docstrings=True)


class DatasetRecord(_Record):
    """The targets that were played. The board uses its own copy of them."""

    split: Label
    content_hash: Hash
    """The hash of the whole split, as in the run.json of any run on it."""


class PlayerRecord(_Record):
    """Labels that say who played. Nothing is ever loaded from them."""

    name: Label
    """The model, preferably as backend:model."""
    display_name: Label | None = None
    """What the board shows; by default the name."""
    options: Facts = Field(default_factory=dict)
    """Decoding settings, and whatever else affects its replies."""
    versions: Facts = Field(default_factory=dict)
    """What pins it down, such as a revision or a hash of its weights."""


class Conditions(_Record):
    """The part of submission.json that a replay needs."""

    game: Label
    track: Label | None = None
    """The game's track, such as frontier. By default, standard."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """The game's settings. Those left out have the track's standard values."""
    seed: int = Field(default=0, ge=0)
    dataset: DatasetRecord


class Header(Conditions):
    """submission.json"""

    format_version: Literal[1]
    prompts_hash: Hash | None
    """The hash of the irg-bench prompts that were used, or null for prompts of one's own."""
    players: dict[str, PlayerRecord]
    """One for each role of the game."""
    trained_on_data: Statement = "not stated"
    """Whether any player was trained or tuned on irg-bench's data."""
    judge_used: Statement = "not stated"
    """Whether the judge was used during play, such as to choose among renderings."""
    notes: Notes = ""
    harness: Label | None = None
    """The program that played, with its version."""


class CallRecord(_Record):
    """One reply as it came, usable or not. An attempt that brought no reply is left out."""

    role: Label
    text: Text = ""
    image: ImageName | None = None
    """The name in the archive of a PNG file, at most 512 pixels on its longer side."""
    stop: Stop = "end"


class TurnRecord(_Record):
    """A turn as the harness played it, which must be what the rules make of the replies."""

    messages: dict[str, Text]
    """What each role said, as its partner received it."""
    image: ImageName | None = None


class EpisodeRecord(_Record):
    """One line of episodes.jsonl"""

    id: Annotated[str, Field(min_length=1, max_length=1000)]
    """The target's id."""
    calls: list[CallRecord]
    turns: list[TurnRecord] | None = None
    """Needed if any message that was passed on differs from the reply, as after a cut."""
    outcome: Outcome | None = None


def json_schema() -> dict[str, Any]:
    """One document that submission.json and each line of episodes.jsonl satisfy."""
    roots, shared = models_json_schema([(Header, "validation"), (EpisodeRecord, "validation")])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"irg-bench archive, format {FORMAT_VERSION}",
        "description": f"{HEADER} is a Header, and each line of {EPISODES} an EpisodeRecord.",
        "anyOf": list(roots.values()),
        **shared,
    }
