"""Finding the vote study of some runs, or making it."""

import math
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash, png_bytes
from irg_bench.io.files import PARTIAL_SUFFIX, digest, write_atomic
from irg_bench.people.voting.checks import make_checks
from irg_bench.people.voting.pairs import attempts_of, sample_pairs
from irg_bench.people.voting.settings import Settings
from irg_bench.people.voting.study import LOCK, Design, System, VoteStudy, is_study, sole_writer
from irg_bench.people.voting.votes import read_votes
from irg_bench.runs.folder import RunFolder, image_path

_PREFIX = "votes-"


def find_study(
    paths: Sequence[Path], settings: Settings | None = None, out: Path | None = None
) -> VoteStudy:
    """The study that `paths` are, or that was made from them."""
    paths = _without_globbed_studies(paths)
    if _names_a_study(paths, out):
        return _with_settings(VoteStudy.open(paths[0]), settings)
    runs = _open_runs(paths)
    folder = out or _usual_folder(runs)
    if not is_study(folder):
        where = f"in {out}" if out else "of these runs"
        advice = "Give a study's folder" if out else "If you used --out, give that folder"
        raise InputError(
            f"There is no study {where} yet. {advice}, or collect votes with irg vote."
        )
    return _with_settings(_of_runs(VoteStudy.open(folder), runs), settings)


def ensure_study(
    paths: Sequence[Path],
    settings: Settings | None = None,
    out: Path | None = None,
    tell: Callable[[str], None] = lambda message: None,
) -> VoteStudy:
    """Like `find_study`, but a study of runs is frozen afresh until somebody has joined it."""
    paths = _without_globbed_studies(paths)
    if _names_a_study(paths, out):
        return find_study(paths, settings)
    runs = _open_runs(paths)
    folder = out or _usual_folder(runs)
    if not out and folder not in _default_folders(runs):
        tell(
            f"This study is inside a run, and would be deleted with it. To keep it safe, stop "
            f"and move {folder} to {_default_folders(runs)[0]}."
        )
    _claim(folder)
    with sole_writer(folder):
        old = VoteStudy.open(folder) if is_study(folder) else None
        if old is None:
            return _freeze(runs, folder, settings or Settings(), secrets.token_hex(16), tell)
        if not read_votes(old):
            return _freeze(runs, folder, settings or old.design.settings, old.design.secret, tell)
    study = _with_settings(_of_runs(old, runs), settings)
    if sum(len(attempts_of(run)) for run in runs) > sum(s.targets for s in old.design.systems):
        tell("The runs have gone on since this study was frozen. For a new one, add --out FOLDER.")
    return study


def _without_globbed_studies(paths: Sequence[Path]) -> Sequence[Path]:
    """`runs/*` also matches the studies that were put beside the runs."""
    others = [path for path in paths if not (path.name.startswith(_PREFIX) and is_study(path))]
    return others or paths


def _names_a_study(paths: Sequence[Path], out: Path | None) -> bool:
    study = next(filter(is_study, paths), None)
    if study and (len(paths) > 1 or out):
        raise InputError(f"{study} is a study. Give it alone, with no other folder and no --out.")
    return study is not None


def _open_runs(paths: Sequence[Path]) -> list[RunFolder]:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A run is named twice. Give each run folder once.")
    return sorted((RunFolder.open(path) for path in paths), key=lambda run: run.path.resolve())


def _identity(run: RunFolder) -> str:
    return digest(run.manifest.model_dump(include={"created", "players", "settings", "seed"}))


def _study_id(runs: Sequence[RunFolder]) -> str:
    return digest(sorted(map(_identity, runs)))[:8]


def _default_folders(runs: Sequence[RunFolder]) -> list[Path]:
    """Beside the runs, since votes cannot be made again and must survive a run's deletion."""
    return [run.path.resolve().parent / f"{_PREFIX}{_study_id(runs)}" for run in runs]


def _usual_folder(runs: Sequence[RunFolder]) -> Path:
    """Return the existing study's folder, or else where a new one goes."""
    beside = _default_folders(runs)
    inside = [run.path / "studies" / _study_id(runs) for run in runs]  # as version 0.1 put them
    return next(filter(is_study, [*beside, *inside]), beside[0])


def _of_runs(study: VoteStudy, runs: Sequence[RunFolder]) -> VoteStudy:
    if sorted(map(_identity, runs)) != sorted(system.run for system in study.design.systems):
        names = ", ".join(system.name for system in study.design.systems)
        raise InputError(f"{study.path} is a study of other runs ({names}). Choose another --out.")
    return study


def _with_settings(study: VoteStudy, settings: Settings | None) -> VoteStudy:
    frozen = study.design.settings
    if changed := [name for name, value in settings or () if value != getattr(frozen, name)]:
        raise InputError(
            f"{study.path} was frozen with other settings: {', '.join(changed)}. Leave out "
            "--settings to go on with it, or give run folders and a new --out for a new study."
        )
    return study


def _claim(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the study in {folder}: {error.strerror}. Choose a folder with --out."
        ) from error
    # A freeze that was interrupted leaves its images and the lock behind.
    names = {entry.name for entry in folder.iterdir() if entry.suffix != PARTIAL_SUFFIX}
    if not is_study(folder) and names - {LOCK, "images"}:
        raise InputError(f"{folder} holds other files. Choose a new or empty folder with --out.")


def _names(runs: Sequence[RunFolder]) -> list[str]:
    """The shortest ends of the runs' paths that tell them apart."""
    paths, depth = [run.path.resolve().parts for run in runs], 1
    while len({parts[-depth:] for parts in paths}) < len(paths):
        depth += 1
    return ["/".join(parts[-depth:]) for parts in paths]


def _freeze(
    runs: Sequence[RunFolder],
    folder: Path,
    settings: Settings,
    secret: str,
    tell: Callable[[str], None],
) -> VoteStudy:
    named = dict(zip(_names(runs), runs, strict=True))
    attempts = {name: attempts_of(run) for name, run in named.items()}
    for name, run in named.items():
        if not any(attempt.images for attempt in attempts[name].values()):
            raise InputError(
                f"{run.path} has no finished episode with a rendering to vote on. "
                "Finish the run, or leave it out. A game that is scored exactly has no renderings."
            )
        if waiting := sum(not episode.finished for episode in run.episodes()):
            tell(f"{run.path} has unfinished episodes ({waiting}), which are left out.")
    pairs = sample_pairs(attempts, settings.pairs, settings.turn_share, settings.seed)
    asked = [pair for pair in pairs if not pair.settled]
    if not asked:
        raise InputError(
            "No target has two different renderings to choose between. "
            "Give runs of different players on the same targets, or a run with several turns."
        )
    if len(runs) > 1 and not any(pair.kind == "final" for pair in pairs):
        tell("No pair sets two runs' final renderings side by side, so no system can be preferred.")

    holder = {
        str(image): named[str(side.system)]
        for pair in asked
        for side in (pair.a, pair.b)
        for image in (pair.target, side.image)
    }

    def load(hash: str) -> Image:
        return holder[hash].image(hash)

    def keep(image: Image) -> None:
        write_atomic(image_path(folder, image_hash(image)), png_bytes(image))

    for hash in holder:
        keep(load(hash))
    count = math.ceil(
        min(settings.pairs_per_rater or len(asked), len(asked)) / settings.check_every
    )
    pairs += make_checks(asked, count, load, keep, settings.seed)
    systems = [
        System(
            name=name,
            players={role: run.manifest.player_label(role) for role in run.manifest.players},
            run=_identity(run),
            targets=len(attempts[name]),
        )
        for name, run in named.items()
    ]
    return VoteStudy.write(
        folder, Design(secret=secret, settings=settings, systems=systems, pairs=pairs)
    )
