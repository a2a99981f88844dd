"""The verdict cache: each pair of images is scored once by each judge version."""

import contextlib
import functools
import itertools
import json
import logging
import numbers
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock, Timeout
from PIL.Image import Image
from threadpoolctl import threadpool_limits

from irg_bench.errors import InputError, check_format_version
from irg_bench.io import files
from irg_bench.judges.judge import Judge, Label, Verdict

FORMAT_VERSION = 1
#: Renderings given to a judge at once.
BATCH_SIZE = 8
_MOST_THREADS = 8

#: The `image_hash` of a target and of a rendering.
Pair: TypeAlias = tuple[str, str]
#: Judges a batch whose images are already loaded.
_Job: TypeAlias = Callable[[], dict[Pair, Verdict]]

_log = logging.getLogger(__name__)


class VerdictLog:
    """One judge version's JSON Lines file, which several processes may add to."""

    def __init__(self, judge: Judge, folder: Path | None = None, suffix: str = "") -> None:
        self._judge = {"judge": judge.name, "version": judge.version}
        label = re.sub(r"[^a-z0-9]+", "-", judge.name.lower()).strip("-")[:40]
        name = f"{label}-{files.digest(self._judge)[:16]}{suffix}.jsonl"
        self._spare = files.cache_dir() / "verdicts" / name
        self._path: Path | None = folder / name if folder else self._spare
        if not getattr(judge, "cached", True):
            self._path = None

    @property
    def path(self) -> Path | None:
        return self._path

    def read(self) -> Iterator[dict[str, Any]]:
        if self._path is None or not self._path.is_file():
            return
        with self._path.open("rb") as file:
            for line in file:
                try:
                    record = json.loads(line)
                    found = record["format_version"]
                except (ValueError, LookupError, TypeError, RecursionError):
                    continue  # A damaged line costs one verdict, which is asked for again.
                check_format_version(found, FORMAT_VERSION, self._path)
                if all(record.get(key) == value for key, value in self._judge.items()):
                    yield record

    def make_writable(self) -> bool:
        """Move to the user's cache if the folder is read-only. Returns whether it moved."""
        chosen, self._path = self._path, None
        if chosen is None:
            return False
        for path in (chosen, self._spare):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(f"{path}.lock"):
                    path.open("ab").close()
            except OSError:
                continue
            self._path = path
            break
        else:
            _log.warning("Cannot write to %s, so verdicts are not kept.", self._spare.parent)
        return self._path != chosen

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """One holder at a time, among all processes. Call `make_writable` first."""
        with contextlib.ExitStack() as held:
            if self._path is not None:
                lock = FileLock(f"{self._path}.judging.lock")
                try:
                    held.enter_context(lock.acquire(blocking=False))
                except Timeout:
                    _log.warning("Waiting for another command that is asking this judge.")
                    held.enter_context(lock)
            yield

    def append(self, records: Iterable[Mapping[str, Any]]) -> None:
        if self._path is not None:
            header = {"format_version": FORMAT_VERSION, **self._judge}
            with FileLock(f"{self._path}.lock"):
                files.append_lines(self._path, ({**header, **record} for record in records))


def score_pairs(
    judge: Judge,
    pairs: Iterable[Pair],
    load: Callable[[str], Image],
    folder: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[Pair, Verdict]:
    """A verdict for every pair, asking the judge only about those it has not yet scored.

    `load` gives the image of a hash; a pair for which it raises `InputError` is unscored.
    Verdicts are kept in `folder`, or else in the user's cache. `progress` is told how many of
    the pairs to be judged are done, and how many there are.
    """
    wanted = dict.fromkeys(pairs)
    if own := getattr(judge, "score_pairs", None):  # VLM judges store every call they make.
        return dict(own(list(wanted), load, folder, progress))
    log = VerdictLog(judge, folder)
    verdicts = _kept(log, wanted)
    if len(verdicts) < len(wanted) and log.make_writable():
        verdicts = _kept(log, wanted) | verdicts

    by_target: dict[str, list[str]] = {}
    for target, rendering in wanted:
        if (target, rendering) not in verdicts:
            by_target.setdefault(target, []).append(rendering)
    already = len(verdicts)
    if progress and by_target:
        progress(0, len(wanted) - already)
    jobs = (job for item in by_target.items() for job in _jobs(judge, *item, load))
    for batch in _finished(jobs, threads() if getattr(judge, "parallel", False) else 1):
        log.append({"target": t, "rendering": r, **vars(v)} for (t, r), v in batch.items())
        verdicts |= batch
        if progress:
            progress(len(verdicts) - already, len(wanted) - already)
    return {pair: verdicts[pair] for pair in wanted}


def threads() -> int:
    """How many batches a parallel judge scores at once: one for each core that we may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def _kept(log: VerdictLog, wanted: Collection[Pair]) -> dict[Pair, Verdict]:
    kept: dict[Pair, Verdict] = {}
    for record in log.read():
        pair = (str(record.get("target")), str(record.get("rendering")))
        if pair in wanted and _is_score(record.get("score")):
            verdict = Verdict(
                record["score"],
                record.get("reason", ""),
                record.get("raw", ""),
                record.get("lost", {}),
                tuple(Label(*label) for label in record.get("labels", ())),
            )
            kept.setdefault(pair, verdict)
    return kept


def _jobs(
    judge: Judge, target_hash: str, hashes: Sequence[str], load: Callable[[str], Image]
) -> Iterator[_Job]:
    """Images are loaded here, in the caller's thread, so `load` need not be thread-safe."""

    def loaded(name: str) -> Image | InputError:
        try:
            return load(name)
        except InputError as error:
            return error

    target = loaded(target_hash)
    for start in range(0, len(hashes), BATCH_SIZE):
        pairs = [(target_hash, name) for name in hashes[start : start + BATCH_SIZE]]
        if isinstance(target, InputError):
            yield functools.partial(_unscored, pairs, target)
        else:
            yield functools.partial(_judge_batch, judge, target, {p: loaded(p[1]) for p in pairs})


def _unscored(pairs: Sequence[Pair], error: InputError) -> dict[Pair, Verdict]:
    return dict.fromkeys(pairs, Verdict(None, str(error)))


def _judge_batch(
    judge: Judge, target: Image, renderings: dict[Pair, Image | InputError]
) -> dict[Pair, Verdict]:
    verdicts = {
        pair: Verdict(None, str(error))
        for pair, error in renderings.items()
        if isinstance(error, InputError)
    }
    if images := {pair: image for pair, image in renderings.items() if isinstance(image, Image)}:
        verdicts.update(zip(images, ask_judge(judge, target, list(images.values())), strict=True))
    renderings.clear()  # Frees the images before the next batch is loaded.
    return verdicts


def _finished(jobs: Iterator[_Job], at_once: int) -> Iterator[dict[Pair, Verdict]]:
    # The first job runs alone, since it loads the judge's weights.
    for job in jobs if at_once == 1 else itertools.islice(jobs, 1):
        yield job()
    if (second := next(jobs, None)) is None:
        return
    pending: set[Future[dict[Pair, Verdict]]] = set()
    with _single_threaded_libraries():
        pool = ThreadPoolExecutor(at_once)
        try:
            for job in itertools.chain([second], jobs):
                pending.add(pool.submit(job))
                if len(pending) > at_once:
                    done, pending = wait(pending, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            yield from (future.result() for future in as_completed(pending))
        finally:
            pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _single_threaded_libraries() -> Iterator[None]:
    """NumPy's and torch's own threads would only compete with ours."""
    with threadpool_limits(1, "blas"), contextlib.ExitStack() as restore:
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


def ask_judge(judge: Judge, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
    try:
        verdicts = [_checked(verdict) for verdict in judge.score(target, renderings)]
        if len(verdicts) != len(renderings):
            raise ValueError(f"{len(verdicts)} verdicts for {len(renderings)} renderings")
    except InputError:
        raise
    except Exception as error:
        if len(renderings) > 1:  # One bad image must not cost its neighbours their scores.
            return [ask_judge(judge, target, [rendering])[0] for rendering in renderings]
        return [Verdict(None, f"The judge failed: {type(error).__name__}: {error}")]
    return verdicts


def _checked(verdict: Verdict) -> Verdict:
    if verdict.score is None:
        return Verdict(None, verdict.reason or "The judge gave no score.", verdict.raw)
    if not _is_score(verdict.score):
        reason = f"The judge gave {verdict.score!r}, which is not a score from 0 to 100."
        return Verdict(None, reason, verdict.raw)
    return replace(verdict, score=float(verdict.score))


def _is_score(value: object) -> bool:
    return (
        isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 <= float(value) <= 100
    )
