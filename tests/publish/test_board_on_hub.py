"""A real board whose store and pull requests are on the Hub's stand-in."""

import dataclasses
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import CommitOperationAdd, CommitOperationDelete

from irg_bench.archive.submitting import SubmissionsDataset
from irg_bench.errors import InputError
from irg_bench.targets import load_targets
from leaderboard import limits
from leaderboard.board import Board
from leaderboard.hub import mirror as mirror_module
from leaderboard.hub.mirror import HubMirror
from leaderboard.hub.pull_requests import PullRequests
from leaderboard.hub.space import one_round
from leaderboard.records import Decision
from leaderboard.store import NotStored, Record
from tests.archive.drafts import Draft, says
from tests.toys import target_folder, wait_until

pytestmark = pytest.mark.slow

STORE, INBOX = "lab/store", "lab/submissions"


class Space:
    """Each one starts on an empty disk."""

    def __init__(self, hub, folder, targets, user="ada", role="write"):
        self.now = 0
        self.mirror = HubMirror(hub.api(user, role), STORE, folder, sleep=lambda seconds: None)
        self.mirror.restore()
        self.board = Board(folder, mirror=self.mirror, on_space=True, targets=targets)
        self.requests = PullRequests(hub.api(user), INBOX, "https://board", lambda: self.now)

    def round(self, after=0):
        self.now += after
        one_round(self.board, self.mirror, self.requests)

    @property
    def rows(self):
        return self.board.standings().rows

    @property
    def users(self):
        return sorted(row.entry.user for row in self.rows.values())


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    return load_targets(target_folder(tmp_path_factory.mktemp("targets")))


@pytest.fixture
def start(hub, tmp_path, targets):
    hub.api("ada").create_repo(STORE, repo_type="dataset", private=True)
    hub.api("ada").create_repo(INBOX, repo_type="dataset")
    numbers = itertools.count()
    return lambda **who: Space(hub, tmp_path / f"disk{next(numbers)}", targets, **who)


@pytest.fixture
def archive(tmp_path, targets):
    def archive(words="A cat.", **changes):
        draft = Draft(targets, tmp_path / f"{words}.zip")
        draft.episodes[0]["calls"][0] = says(words)
        draft.episodes[0] |= changes
        return draft.write()

    return archive


@pytest.fixture
def propose(hub):
    def propose(files, user="bob"):
        steps = [
            CommitOperationDelete(name) if data is None else CommitOperationAdd(name, data)
            for name, data in files.items()
        ]
        options = {"repo_type": "dataset", "commit_message": "Mine", "create_pr": True}
        number = hub.api(user).create_commit(INBOX, steps, **options).pr_num
        return hub.repo("dataset", INBOX).discussions[number]

    return propose


def fetched(hub):
    return [r for r in hub.requests if r.route == "resolve" and INBOX in r.path]


def failing(route, status, times=None):
    left = iter([status] * times) if times else itertools.repeat(status)
    return lambda request: request.route == route and next(left, None)


def test_what_was_confirmed_is_there_after_a_restart(hub, start, archive):
    space = start()
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(space.board.submit, map(archive, "abcdef"), "uvwxyz"))
    restarted = start()
    assert restarted.rows.keys() == {receipt.id for receipt in receipts}
    assert restarted.users == list("uvwxyz")
    kept = restarted.board.store.path / "archives" / f"{receipts[0].id}.zip"
    assert kept.read_bytes() == archive("a").read_bytes()
    assert not any(".work" in name for name in hub.repo("dataset", STORE).files)


def test_nothing_is_confirmed_while_the_hub_fails(hub, start, archive):
    space = start()
    hub.fault = failing("commit", 503)
    with pytest.raises(NotStored):
        space.board.submit(archive(), "bob")
    assert space.rows == start().rows == {}
    hub.fault = failing("commit", 412, times=1)
    hub.late_fault = failing("commit", 504, times=1)
    assert not space.board.submit(archive(), "bob").duplicate
    assert start().users == ["bob"]


def test_two_copies_of_the_space_cannot_replace_each_others_entry(start, archive):
    old, new = start(), start()
    old.board.submit(archive(), "bob")
    new.board.submit(archive(), "eve")
    assert new.users == start().users == ["bob"]


def test_a_maintainers_decision_reaches_the_running_board(hub, start, archive, tmp_path):
    space, api, copy = start(), hub.api("ada"), tmp_path / "copy"
    id = space.board.submit(archive(), "bob").id
    api.snapshot_download(STORE, repo_type="dataset", local_dir=copy)
    Board(copy).decide(Decision(action="hide", entry=id))
    api.upload_folder(
        repo_id=STORE, repo_type="dataset", folder_path=copy, ignore_patterns=[".work/*"]
    )
    space.round()
    assert space.rows[id].status == "hidden"
    hub.requests.clear()
    space.round()
    assert [request.route for request in hub.requests] == ["info", "discussions"]


def test_a_board_does_not_start_on_a_store_that_is_out_of_reach_or_public(hub, start):
    for who in ({"user": None}, {"user": "bob"}, {"role": "read"}):
        with pytest.raises(InputError, match="set the secret HF_TOKEN"):
            start(**who)
    hub.repo("dataset", STORE).private = False
    with pytest.raises(InputError, match="Make it private"):
        start()


def test_votes_share_commits_and_cannot_use_up_those_of_submissions(
    hub, start, archive, monkeypatch
):
    monkeypatch.setattr(mirror_module, "VOTE_COMMITS_AN_HOUR", 2)
    space, first_is_in = start(), threading.Event()

    def vote(number):
        space.board.store.add({f"votes/00/{number}.json": Record()})

    def hold_the_first(request):
        if request.route == "commit" and not first_is_in.is_set():
            first_is_in.set()
            wait_until(lambda: len(space.mirror._waiting) == 4)

    hub.fault = hold_the_first
    with ThreadPoolExecutor(5) as pool:
        first = pool.submit(vote, 0)
        assert first_is_in.wait(60)
        list(pool.map(vote, range(1, 5)))
        first.result()
    with pytest.raises(NotStored, match="as many votes as it can"):
        vote(5)
    assert len(hub.repo("dataset", STORE).files) == 5
    assert space.board.submit(archive(), "bob")


def test_what_irg_submit_proposes_is_stored_under_its_author_and_answered(hub, start, archive):
    space = start()
    for user in ("bob", "eve"):
        with hub.signed_in(user):
            SubmissionsDataset(INBOX).send(archive(), "0" * 64)
        space.round()
    [id] = start().rows
    assert start().users == ["bob"]
    first, second = hub.repo("dataset", INBOX).discussions.values()
    assert (first.status, second.status) == ("closed", "closed")
    assert f"has stored this archive. Follow it at https://board/submissions/{id}" in str(
        first.comments
    )
    assert "already had" in second.comments[-1][1]


def test_a_refusal_quotes_a_strangers_words_as_plain_text(start, archive, propose):
    space = start()
    request = propose({"submissions/a.zip": archive(id="``` @ada [x](y)")})
    space.round()
    answer = request.comments[-1][1]
    assert (request.status, space.rows) == ("closed", {})
    assert answer.count("`") == 6
    assert "[x](y)" in answer.split("```")[1]
    assert "@" not in answer


@pytest.mark.parametrize(
    "names",
    [
        ["a.zip"],
        ["submissions/a.tar"],
        ["submissions/b/a.zip"],
        ["submissions/a b.zip"],
        ["submissions/a.zip", "submissions/b.zip"],
        ["submissions/a.zip", "run.sh"],
        [f"junk/{number}" for number in range(120)],
    ],
)
def test_anything_but_one_archive_in_its_place_is_refused_unread(hub, start, propose, names):
    space, hub.page = start(), 1000
    request = propose(dict.fromkeys(names, b"x"))
    space.round()
    assert (request.status, fetched(hub)) == ("closed", [])
    assert "must add one file" in request.comments[-1][1]


def test_an_oversized_archive_is_refused_unread(hub, start, archive, propose):
    space = start()
    request = propose({"submissions/a.zip": archive()})
    blob = request.head.files["submissions/a.zip"]
    request.head.files["submissions/a.zip"] = dataclasses.replace(blob, claimed=10**9 + 1)
    space.round()
    assert (request.status, fetched(hub)) == ("closed", [])
    assert "limit of 1 GB" in request.comments[-1][1]


def test_a_request_changes_nothing_in_the_dataset(hub, start, archive, propose):
    space, before = start(), hub.repo("dataset", INBOX).main
    sly = propose({"submissions/a.zip": archive(), ".gitattributes": None})
    correction = propose({"README.md": b"A typo less."}, "eve")
    space.round()
    assert (sly.status, correction.status, space.users) == ("closed", "open", ["bob"])
    assert hub.repo("dataset", INBOX).main is before


def test_an_author_has_one_turn_a_round_and_the_boards_rate_limit(
    hub, start, archive, propose, monkeypatch
):
    monkeypatch.setattr(limits, "ENTRIES", limits.Limit("entries", 1, hours=24))
    space = start()
    requests = [
        propose({f"submissions/{words}.zip": archive(words)}, user)
        for words, user in (("a", "bob"), ("b", "bob"), ("c", "eve"))
    ]
    space.round()
    assert [request.status for request in requests] == ["closed", "open", "closed"]
    hub.requests.clear()
    space.round()
    assert (space.users, fetched(hub)) == (["bob", "eve"], [])
    assert "reached the limit" in requests[1].comments[-1][1]


@pytest.mark.parametrize("route", ["commit", "answer", "discussions"])
def test_a_request_stays_open_through_the_hubs_faults(hub, start, archive, propose, route):
    space = start()
    request = propose({"submissions/a.zip": archive()})
    hub.fault = failing(route, 500)
    space.round()
    assert (request.status, len(request.comments)) == ("open", 1)
    hub.fault = lambda request: None
    space.round(after=60)
    assert (request.status, start().users) == ("closed", ["bob"])
