"""Blind votes on ranked entries, and the study that makes a preference source of them."""

import random
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from irg_bench.errors import InputError
from irg_bench.images import png_bytes
from irg_bench.io.files import digest, write_atomic
from irg_bench.people.voting.booth import Side
from irg_bench.people.voting.pairs import Attempt, Choice, Pair, sample_pairs
from irg_bench.people.voting.settings import Settings
from irg_bench.people.voting.study import Design, System, VoteStudy
from irg_bench.people.voting.votes import Vote, pseudonym, record_consent, record_vote
from irg_bench.runs.folder import image_path
from leaderboard import limits
from leaderboard.board import Board
from leaderboard.contents import Contents
from leaderboard.records import EXACT, BoardVote

CONSENT = (
    "Your choices, their times and a hash of your name are stored with the board, "
    "and may be used and published in research."
)
#: Pairs of entries to look through for a pair of renderings that the voter has not seen.
_MATCHES_TRIED = 8


@dataclass(frozen=True)
class Trial:
    """Stays on the server. The voter's browser gets three pictures and nothing else."""

    voter: str
    pair: Pair
    left: Literal["a", "b"]
    shown: float = field(default_factory=time.monotonic)

    @property
    def file(self) -> str:
        """The same for the same voter and pictures, so that a second vote changes nothing."""
        name = digest([self.voter, _pictures_key(self.pair)])[:32]
        return f"votes/{name[:2]}/{name}.json"


def voter_of(user: str) -> str:
    return digest(["voter", pseudonym(user)])[:16]


def next_trial(board: Board, user: str) -> Trial | None:
    """A pair from ranked entries that are not the user's own, or None if none is left."""
    table = next((table for table in board.standings().tables if table.judge != EXACT), None)
    name, rng = pseudonym(user), random.Random()
    others = [row.entry for row in table.rows if not row.entry.is_by(name)] if table else []
    for _ in range(min(_MATCHES_TRIED, len(others) * (len(others) - 1) // 2 or len(others))):
        chosen = rng.sample(others, min(2, len(others)))
        attempts = {entry.id: _attempts(board.contents(entry)) for entry in chosen}
        usual = Settings()
        pairs = sample_pairs(attempts, usual.pairs, usual.turn_share, rng.getrandbits(32))
        for pair in rng.sample(pairs, len(pairs)):
            trial = Trial(voter_of(user), pair, "a" if rng.random() < 0.5 else "b")
            if not pair.settled and not (board.store.path / trial.file).exists():
                return trial
    return None


def cast(board: Board, trial: Trial, user: str, side: Side) -> None:
    """Returns once the vote is stored."""
    if trial.voter != voter_of(user):
        raise InputError("That pair was drawn for another name, so the vote was not counted.")
    choices: dict[Side, Choice] = {"left": trial.left, "right": "b" if trial.left == "a" else "a"}
    vote = BoardVote(
        voter=trial.voter,
        pair=trial.pair,
        left=trial.left,
        choice=choices.get(side, "tie"),
        seconds=round(time.monotonic() - trial.shown, 2),
    )
    with board.store.lock("voter", trial.voter):
        if board.on_space:
            limits.VOTES.check(earlier.time for earlier in votes_by(board, user))
        board.store.add({trial.file: vote})


def votes_by(board: Board, user: str) -> list[BoardVote]:
    voter = voter_of(user)
    return [v for v in board.store.read_all("votes", BoardVote).values() if v.voter == voter]


def pictures(board: Board, pair: Pair) -> dict[str, bytes]:
    """The PNG files of `target`, `a` and `b`, with no metadata that could name a model."""
    found = {}
    for place, rendering in (("a", pair.a), ("b", pair.b)):
        with board.contents(board.row(str(rendering.system)).entry).pictures() as load:
            found[place] = png_bytes(load(str(rendering.image)))
            found["target"] = png_bytes(load(pair.target))
    return found


def credit(board: Board, pair: Pair) -> str:
    """The target's, which a photograph's licence may require beside it."""
    episodes = board.contents(board.row(str(pair.a.system)).entry).transcript.episodes
    episode = next(episode for episode in episodes if pair.target in episode.target_images)
    return " · ".join(filter(None, (episode.credit, episode.license)))


def write_study(board: Board, folder: Path) -> int:
    """Write the votes as a study's folder, leaving out hidden entries. Returns their number."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Give --out a new folder.")
    rows = {id: row for id, row in board.standings().rows.items() if row.status != "hidden"}
    by_pair = defaultdict(list)
    for vote in sorted(board.store.read_all("votes", BoardVote).values(), key=lambda v: v.time):
        if {vote.pair.a.system, vote.pair.b.system} <= rows.keys():
            by_pair[_pictures_key(vote.pair)].append(vote)
    if not by_pair:
        raise InputError("Nobody has voted on this board yet, so there is nothing to write.")
    pairs = [votes[0].pair for votes in by_pair.values()]
    for pair in pairs:
        hashes = {"target": pair.target, "a": pair.a.image, "b": pair.b.image}
        for place, png in pictures(board, pair).items():
            write_atomic(image_path(folder, str(hashes[place])), png)
    voted_on = sorted({str(rendering.system) for pair in pairs for rendering in (pair.a, pair.b)})
    systems = [
        System(
            name=id,
            players=rows[id].entry.names,
            run=id,
            targets=rows[id].summary.get("episodes", 0),
        )
        for id in voted_on
    ]
    settings = Settings(consent=CONSENT)
    design = Design(secret=secrets.token_hex(16), settings=settings, systems=systems, pairs=pairs)
    study = VoteStudy.write(folder, design)
    for voter in dict.fromkeys(vote.voter for votes in by_pair.values() for vote in votes):
        record_consent(study, voter)
    for number, votes in enumerate(by_pair.values()):
        for vote in votes:
            record_vote(study, vote.voter, _as_study_vote(vote, number, pairs[number]))
    return sum(map(len, by_pair.values()))


def _as_study_vote(vote: BoardVote, number: int, pair: Pair) -> Vote:
    left, choice = vote.left, vote.choice
    if vote.pair.a.image != pair.a.image:  # The same pictures, drawn in the other order.
        other: dict[str, Choice] = {"a": "b", "b": "a", "tie": "tie"}
        left, choice = "b" if left == "a" else "a", other[choice]
    return Vote(pair=number, left=left, choice=choice, seconds=vote.seconds)


def _pictures_key(pair: Pair) -> tuple[str, ...]:
    return pair.target, *sorted([str(pair.a.image), str(pair.b.image)])


def _attempts(contents: Contents) -> dict[str, Attempt]:
    return {
        compared[0][0]: Attempt(episode.category, tuple(image for _, image in compared))
        for episode in contents.transcript.episodes
        if (compared := contents.game.pairs(episode))
    }
