"""Reading episodes.jsonl, and replaying each line on the board's own target."""

from collections.abc import Iterable, Iterator
from typing import Any

from PIL import Image

from irg_bench.archive.format import (
    EPISODES,
    MAX_EPISODE_BYTES,
    MAX_EPISODES_BYTES,
    MAX_FILES,
    MAX_SAID_BYTES,
    EpisodeRecord,
)
from irg_bench.archive.header import Setup
from irg_bench.archive.problems import Fault, Problems
from irg_bench.archive.records import checked, parse_object
from irg_bench.archive.renderings import Renderings
from irg_bench.archive.replay import disagreements, replay
from irg_bench.archive.zips import Members
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game, derive_seed
from irg_bench.images import image_hash
from irg_bench.messages import visible_text
from irg_bench.players.player import Player
from irg_bench.targets.target import Target

# Lines past the number of targets are wrong; this many are still read, to say how.
_SPARE_LINES = 300


def read_episodes(
    members: Members,
    setup: Setup | None,
    renderings: Renderings,
    baselines: dict[str, Player],
    problems: Problems,
) -> list[Episode]:
    """Without a `setup` nothing can be replayed, but all else is still checked.

    A role is removed from `baselines` at the first reply that its baseline does not reproduce.
    """
    if setup and (excess := _too_much_work(_records(members, setup, Problems()), setup.game)):
        problems.add(EPISODES, excess)
        setup = None
    targets = {target.id: target for target in setup.targets.targets} if setup else {}
    seen: set[str] = set()
    played: dict[str, Episode] = {}
    for record in _records(members, setup, problems):
        where = f"episode {record.id}"
        if record.id in seen:
            problems.add(where, "The id is given more than once.")
        elif setup and record.id not in targets:
            problems.add(where, f"The {setup.targets.split} split has no target with this id.")
        elif setup:
            try:
                played[record.id] = _play(
                    record, targets[record.id], setup, renderings, baselines, problems
                )
            except Fault as fault:
                problems.add(where, fault)
        seen.add(record.id)
        for name in [call.image for call in record.calls] + [t.image for t in record.turns or []]:
            if name:
                renderings.hash_of(name)
    return [played[id] for id in targets if id in played]


def _too_much_work(records: Iterable[EpisodeRecord], game: Game[Any]) -> str:
    """Repeated text and pictures zip to nothing, and would take hours to tokenize and decode."""
    speakers = {name for name, role in game.roles.items() if role.kind == "chat"}
    said = pictures = 0
    for record in records:
        latest = drawn = 0
        for call in record.calls:
            if call.role in speakers:
                latest, drawn = len(visible_text(call.text).encode()), 0
                said += latest
            if call.image:
                said += latest if drawn else 0  # drawn again, a message is another turn's too
                pictures, drawn = pictures + 1, drawn + 1
        if said > MAX_SAID_BYTES:
            return "The visible chat replies are over the limit of 50 MB in all."
        if pictures > MAX_FILES:
            return f"The calls are over the limit of {MAX_FILES:,} renderings in all."
    return ""


def _records(members: Members, setup: Setup | None, problems: Problems) -> Iterator[EpisodeRecord]:
    # Twice as many, since some writers leave a blank line after each.
    most = 2 * (_SPARE_LINES + (len(setup.targets.targets) if setup else 0))
    lines = members.lines(EPISODES, MAX_EPISODES_BYTES, MAX_EPISODE_BYTES)
    try:
        for number, line in enumerate(lines, 1):
            if number > most:
                if setup:
                    problems.add(EPISODES, "It has far more lines than there are targets.")
                return
            if line.strip() and (record := _record(line, f"{EPISODES} line {number}", problems)):
                yield record
    except Fault as fault:
        problems.add(EPISODES, fault)


def _record(line: bytes, where: str, problems: Problems) -> EpisodeRecord | None:
    try:
        return checked(EpisodeRecord, parse_object(line), where, problems)
    except Fault as fault:
        problems.add(where, fault)
        return None


def _play(
    record: EpisodeRecord,
    target: Target,
    setup: Setup,
    renderings: Renderings,
    baselines: dict[str, Player],
    problems: Problems,
) -> Episode:
    def load(name: str) -> Image.Image:
        # A stand-in for a bad file lets the replay go on and find what else is wrong.
        return renderings.check(name) or Image.new("RGB", (1, 1))

    play = setup.game.play(target, setup.settings, derive_seed(setup.seed, target.id))
    replayed = replay(play, record.calls, load, baselines)
    for role, index in replayed.unlike.items():
        if role in setup.partners:
            raise Fault(f"calls[{index}] is not what the baseline {role} replies.")
        del baselines[role]
    for fault in disagreements(record, replayed, renderings.hash_of):
        problems.add(f"episode {record.id}", fault)
    ending = replayed.ending
    return Episode(
        id=target.id,
        category=target.category,
        difficulty=target.difficulty,
        target_images=tuple(map(image_hash, target.load_images())),
        spec=target.spec,
        credit=target.credit,
        license=target.license,
        outcome=ending.outcome if ending else record.outcome,
        reason=ending.reason if ending else "Not played to its end.",
        turns=replayed.turns,
        settings=setup.settings.model_dump(mode="json"),
    )
