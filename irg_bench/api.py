"""The Python interface: `play`, `load_run`, `similarity` and `Run`."""

import functools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL.Image import Image

from irg_bench.errors import InputError, unknown
from irg_bench.games.episode import Episode
from irg_bench.games.prompts import PromptSource
from irg_bench.games.registry import GameSource, load_game
from irg_bench.images import ImageSource, image_hash, load_image
from irg_bench.io.progress import Progress
from irg_bench.judges import DEFAULT_JUDGE, JudgeSource, get_judge
from irg_bench.judges.cache import score_pairs
from irg_bench.players.limits import Gate
from irg_bench.players.player import PlayerSource
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.plan import Limits, as_list, by_role, make_plan
from irg_bench.runs.start import start
from irg_bench.scoring.run import score_run


class Run:
    """A run folder, opened. Get one from `play` or `load_run`."""

    def __init__(self, folder: RunFolder, stopped: str | None = None) -> None:
        self._folder = folder
        #: Why `play` stopped before every episode had ended, or None.
        self.stopped = stopped

    def __repr__(self) -> str:
        finished = sum(episode.finished for episode in self.episodes)
        return f"<Run {self.path}: {finished} of {len(self.episodes)} episodes finished>"

    @property
    def path(self) -> Path:
        return self._folder.path

    @functools.cached_property
    def episodes(self) -> list[Episode]:
        """One for every target, whether or not it has been played."""
        return self._folder.episodes()

    def image(self, hash: str) -> Image:
        """The picture that a turn's `image` or an episode's `target_images` names."""
        return self._folder.image(hash).copy()

    def score(
        self,
        judge: JudgeSource = DEFAULT_JUDGE,
        *,
        max_calls: int | None = None,
        max_cost: float | None = None,
    ) -> dict[str, Any]:
        """Return what `irg score --json` prints. The limits apply to a `vlm:` judge."""
        progress = Progress()
        chosen = get_judge(judge, Gate(max_calls, max_cost, progress.say))
        return score_run(self._folder, chosen, progress).summary

    def to_dataset(
        self,
        judge: JudgeSource | None = DEFAULT_JUDGE,
        *,
        format: str = "turns",
        role: str | None = None,
    ) -> Any:
        """Return a `datasets.Dataset` with one row a turn. `judge=None` leaves `score` empty.

        The formats `chat` and `prompt-completion` give one role's dialogues, for training.
        """
        from irg_bench.scoring.chat_table import FORMATS, chat_table
        from irg_bench.scoring.turn_table import turn_table

        chosen = get_judge(judge) if judge else None
        if format in FORMATS:
            return chat_table(self._folder, chosen, format, role)
        if format != "turns":
            raise unknown("format", str(format), ["turns", *FORMATS])
        if role is not None:
            raise InputError('role= needs format="chat" or format="prompt-completion".')
        return turn_table(self._folder, chosen)


def play(
    describer: PlayerSource | None = None,
    generator: PlayerSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    game: GameSource = "reconstruction",
    track: str | None = None,
    players: Mapping[str, PlayerSource] | None = None,
    targets: Any = None,
    split: str | None = None,
    category: str | Sequence[str] = (),
    id: str | Sequence[str] = (),
    limit: int | None = None,
    prompts: PromptSource | None = None,
    seed: int = 0,
    concurrency: int | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    cluster: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Play a game into the folder `out`, or resume it there. Arguments are `irg run`'s flags.

    A player is a spec or a callable. `settings` are the game's: `max_turns`, `budget` and so on.
    Without `out`, a new folder is made under `runs/`, so that paid calls are never thrown away.
    """
    sources = by_role(players, describer=describer, generator=generator)
    limits = Limits(concurrency, max_calls, max_cost, cluster)
    plan = make_plan(
        game,
        sources,
        settings,
        track=track,
        targets=targets,
        split=split,
        categories=as_list(category),
        limit=limit,
        seed=seed,
        ids=as_list(id),
        prompts=prompts,
    )
    shown = Progress(shown=progress)
    if out is None:
        Path("runs").mkdir(exist_ok=True)
        out = tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir="runs")
        shown.say(f"Playing into {out}; pass it as out= to resume.")
    folder, stopped = start(plan, Path(out).expanduser().absolute(), limits, shown)
    if stopped:
        shown.say(f"Stopped. {stopped}")
    return Run(folder, stopped)


def load_run(folder: str | os.PathLike[str], game: GameSource | None = None) -> Run:
    """Open a run folder, finished or not. Pass `game` if it is your own and is not installed."""
    if game is not None:
        load_game(game)
    return Run(RunFolder.open(Path(folder).expanduser().absolute()))


def similarity(
    targets: Iterable[ImageSource],
    candidates: Iterable[ImageSource],
    judge: JudgeSource = DEFAULT_JUDGE,
) -> list[float | None]:
    """Each candidate's score against its target, from 0 to 100; None where the judge failed."""
    first, second = _as_sequence(targets, "targets"), _as_sequence(candidates, "candidates")
    if len(first) != len(second):
        raise InputError(
            f"There are {len(first)} targets and {len(second)} candidates. "
            "Give one candidate for each target."
        )
    chosen = get_judge(judge)
    # Only hashes are held, and an image is read again when the judge needs it.
    sources: dict[str, tuple[Sequence[ImageSource], int]] = {}

    def hashes(images: Sequence[ImageSource], name: str) -> Iterator[str]:
        for number, source in enumerate(images):
            is_path = isinstance(source, str | os.PathLike)
            key = image_hash(load_image(source, None if is_path else f"{name}[{number}]"))
            sources[key] = images, number
            yield key

    def load(key: str) -> Image:
        images, number = sources[key]
        if image_hash(image := load_image(images[number])) != key:
            raise InputError("The image changed while it was being scored.")
        return image

    pairs = list(zip(hashes(first, "targets"), hashes(second, "candidates"), strict=True))
    verdicts = score_pairs(chosen, pairs, load)
    return [verdicts[pair].score for pair in pairs]


def _as_sequence(images: Any, name: str) -> Sequence[ImageSource]:
    if isinstance(images, str | bytes | Mapping) or not isinstance(images, Iterable):
        raise InputError(f"{name} must be a list of images; for a single one, write [image].")
    return images if isinstance(images, Sequence) else list(images)
