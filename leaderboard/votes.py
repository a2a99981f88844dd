"""Blind votes on ranked entries, with attention checks, and their export as a vote study."""

import contextlib
import random
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash, png_bytes, read_image_file
from irg_bench.io.files import digest, write_atomic
from irg_bench.people.voting.booth import Side
from irg_bench.people.voting.checks import make_checks
from irg_bench.people.voting.pairs import Attempt, Choice, Pair, sample_pairs
from irg_bench.people.voting.settings import Settings
from irg_bench.people.voting.study import Design, System, VoteStudy
from irg_bench.people.voting.votes import Vote, pseudonym, record_consent, record_vote
from irg_bench.runs.folder import image_path
from leaderboard import limits
from leaderboard.board import Board
from leaderboard.contents import Contents
from leaderboard.records import EXACT, BoardVote, Entry

CONSENT = (
    "Your choices, their times and a hash of your name are stored with the board, "
    "and may be used and published in research. Some pairs are attention checks."
)
#: A vote study's defaults: how pairs are drawn, how often checks come, and who is excluded.
SETTINGS = Settings(consent=CONSENT)
#: Pairs of entries to look through for a pair of renderings that the voter has not seen.
_MATCHES_TRIED = 8
#: Most visitors cast few votes, so their first check comes after at most this many.
_FIRST_CHECK = 3


class NotCounted(InputError):
    """This voter cannot vote on this pair."""


@dataclass(frozen=True)
class Trial:
    """Stays on the server. The voter's browser gets the pictures, the credit and the id."""

    pair: Pair
    left: Literal["a", "b"]
    #: The PNG files by hash, with no metadata that could name a model.
    pictures: Mapping[str, bytes]
    #: The target's, which its licence may require beside it.
    credit: str
    id: str = field(default_factory=secrets.token_hex)
    shown: float = field(default_factory=time.monotonic)


def voter_of(user: str) -> str:
    return digest(["voter", pseudonym(user)])[:16]


def pair_key(pair: Pair) -> str:
    """Identifies a pair to the browser, without telling whose pictures they are."""
    return digest(_pictures_key(pair))[:16]


def next_trial(board: Board, user: str) -> Trial | None:
    """A pair from ranked entries that are not the user's own, or None if none is left."""
    rng, check_is_due = random.Random(), _check_is_due(board, user)
    for entries in _matches(board, user, rng):
        played = [board.contents(entry) for entry in entries]
        attempts = {contents.entry.id: _attempts(contents) for contents in played}
        pairs = sample_pairs(attempts, SETTINGS.pairs, SETTINGS.turn_share, rng.getrandbits(32))
        if not (asked := [pair for pair in rng.sample(pairs, len(pairs)) if not pair.settled]):
            continue
        with _pictures(played) as load:
            made: list[Image] = []
            if check_is_due:
                asked[:0] = make_checks(asked, 1, load, made.append, rng.getrandbits(32))
            if pair := next((p for p in asked if not _has_voted(board, user, p)), None):
                own = {image_hash(image): image for image in made}
                files = {hash: png_bytes(own.get(hash) or load(hash)) for hash in _hashes(pair)}
                left: Literal["a", "b"] = "a" if rng.random() < 0.5 else "b"
                return Trial(pair, left, files, _credit(played[0], pair))
    return None


def check_voter(board: Board, trial: Trial, user: str) -> None:
    """Raises `NotCounted`. The name may have been typed after the pair was drawn."""
    if any(board.row(id).entry.is_by(user) for id in _systems(trial.pair)):
        raise NotCounted("That pair is from an entry of your own.")
    if _has_voted(board, user, trial.pair):
        raise NotCounted("You have already voted on that pair.")


def cast(board: Board, trial: Trial, user: str, side: Side) -> None:
    """Returns once the vote is stored."""
    choices: dict[Side, Choice] = {"left": trial.left, "right": "b" if trial.left == "a" else "a"}
    vote = BoardVote(
        voter=voter_of(user),
        pair=trial.pair,
        left=trial.left,
        choice=choices.get(side, "tie"),
        seconds=round(time.monotonic() - trial.shown, 2),
    )
    with board.store.lock("voter", vote.voter):
        check_voter(board, trial, user)
        if board.on_space:
            limits.VOTES.check(earlier.time for earlier in votes_by(board, user))
        # No archive holds the pictures that were made for a check.
        pictures = trial.pictures if trial.pair.kind == "check" else {}
        files = {_picture_file(hash): png for hash, png in pictures.items()}
        new = {name: png for name, png in files.items() if not (board.store.path / name).exists()}
        board.store.add({**new, _vote_file(user, trial.pair): vote})


def votes_by(board: Board, user: str) -> list[BoardVote]:
    voter = voter_of(user)
    return [v for v in board.store.read_all("votes", BoardVote).values() if v.voter == voter]


def write_study(board: Board, folder: Path) -> int:
    """Write the votes as a study's folder, leaving out hidden entries. Returns their number."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Give --out a new folder.")
    rows = {id: row for id, row in board.standings().rows.items() if row.status != "hidden"}
    by_pair = defaultdict(list)
    for vote in sorted(board.store.read_all("votes", BoardVote).values(), key=lambda v: v.time):
        if _systems(vote.pair) <= rows.keys():
            by_pair[_pictures_key(vote.pair)].append(vote)
    pairs = [votes[0].pair for votes in by_pair.values()]
    if not (voted_on := sorted({id for pair in pairs for id in _systems(pair)})):
        raise InputError("Nobody has voted on this board yet, so there is nothing to write.")
    for pair in pairs:
        with _pictures([board.contents(rows[id].entry) for id in _systems(pair)]) as load:
            for hash in _hashes(pair):
                kept = board.store.path / _picture_file(hash)
                png = read_image_file(kept) if pair.kind == "check" else png_bytes(load(hash))
                write_atomic(image_path(folder, hash), png)
    systems = [
        System(
            name=id,
            players=rows[id].entry.names,
            run=id,
            targets=rows[id].summary.get("episodes", 0),
        )
        for id in voted_on
    ]
    design = Design(secret=secrets.token_hex(16), settings=SETTINGS, systems=systems, pairs=pairs)
    study = VoteStudy.write(folder, design)
    for voter in dict.fromkeys(vote.voter for votes in by_pair.values() for vote in votes):
        record_consent(study, voter)
    for number, votes in enumerate(by_pair.values()):
        for vote in votes:
            record_vote(study, vote.voter, _as_study_vote(vote, number, pairs[number]))
    return sum(map(len, by_pair.values()))


def _matches(board: Board, user: str, rng: random.Random) -> Iterator[list[Entry]]:
    """Two entries of one table at a time, or its only one."""
    tables = [table for table in board.standings().current if table.judge != EXACT]
    for table in rng.sample(tables, len(tables)):
        others = [row.entry for row in table.rows if not row.entry.is_by(user)]
        for _ in range(min(_MATCHES_TRIED, len(others) * (len(others) - 1) // 2 or len(others))):
            yield rng.sample(others, min(2, len(others)))


def _check_is_due(board: Board, user: str) -> bool:
    """One check falls in each stretch of pairs, at a place that a reload does not change."""
    kinds = [vote.pair.kind for vote in votes_by(board, user)]
    checked, every = kinds.count("check"), SETTINGS.check_every
    place = int(digest([voter_of(user), checked]), 16) % (every if checked else _FIRST_CHECK)
    return len(kinds) - checked > checked * every + place


@contextlib.contextmanager
def _pictures(played: Sequence[Contents]) -> Iterator[Callable[[str], Image]]:
    """Gives the picture of a hash, from whichever of these entries has it."""
    with contextlib.ExitStack() as stack:
        loaders = [stack.enter_context(contents.pictures()) for contents in played]
        holder = {hash: n for n, c in enumerate(played) for hash in c.transcript.renderings}
        yield lambda hash: loaders[holder.get(hash, 0)](hash)


def _credit(contents: Contents, pair: Pair) -> str:
    episode = next(e for e in contents.transcript.episodes if pair.target in e.target_images)
    return " · ".join(filter(None, (episode.credit, episode.license)))


def _as_study_vote(vote: BoardVote, number: int, pair: Pair) -> Vote:
    left, choice = vote.left, vote.choice
    if vote.pair.a.image != pair.a.image:  # The same pictures, drawn in the other order.
        other: dict[str, Choice] = {"a": "b", "b": "a", "tie": "tie"}
        left, choice = "b" if left == "a" else "a", other[choice]
    return Vote(pair=number, left=left, choice=choice, seconds=vote.seconds)


def _has_voted(board: Board, user: str, pair: Pair) -> bool:
    return (board.store.path / _vote_file(user, pair)).exists()


def _vote_file(user: str, pair: Pair) -> str:
    """The same for the same voter and pictures, so that nobody votes twice on them."""
    name = digest([voter_of(user), _pictures_key(pair)])[:32]
    return f"votes/{name[:2]}/{name}.json"


def _picture_file(hash: str) -> str:
    return f"votes/pictures/{hash}.png"


def _systems(pair: Pair) -> set[str]:
    return {rendering.system for rendering in (pair.a, pair.b) if rendering.system}


def _hashes(pair: Pair) -> tuple[str, str, str]:
    return pair.target, str(pair.a.image), str(pair.b.image)


def _pictures_key(pair: Pair) -> tuple[str, ...]:
    return pair.target, *sorted(_hashes(pair)[1:])


def _attempts(contents: Contents) -> dict[str, Attempt]:
    return {
        compared[0][0]: Attempt(episode.category, tuple(image for _, image in compared))
        for episode in contents.transcript.episodes
        if (compared := contents.game.pairs(episode))
    }
