"""`irg submit`, against a real board, a scripted one, and a stand-in for the Hub."""

import socket
import threading

import httpx2
import pytest
import uvicorn

from irg_bench.archive.submitting import destination
from irg_bench.errors import InputError
from tests import toys
from tests.servers.hub import HubServer
from tests.servers.loopback import Answer, Hang, Loopback

STORED = Answer(201, {"id": "ab", "status": "queued", "duplicate": False, "url": "/entry/ab"})
REPO = "ada/submissions"


class ScriptedBoard(Loopback):
    def read(self, call):
        return None


@pytest.fixture
def hub():
    with HubServer() as hub, hub.signed_in("bob"):
        hub.api("ada").create_repo(REPO, repo_type="dataset")
        yield hub


@pytest.fixture
def submit(irg, draft, pictures, hub):
    def submit(to, *options, source=None):
        return irg("submit", source or draft.write(), "--to", to, "--targets", pictures, *options)

    return submit


@pytest.fixture
def real_board(targets, tmp_path):
    from leaderboard.board import Board
    from leaderboard.pages.server import make_app

    app = make_app(Board(tmp_path / "store", targets=targets))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.mark.slow
def test_a_real_board_stores_it_once_and_shows_it_where_we_say(submit, draft, real_board):
    first = submit(real_board)
    assert "The board has stored this archive" in first.stdout
    page = first.stdout.split()[-1]
    assert "acme:painter" in httpx2.get(page, trust_env=False).text
    draft.header["players"]["generator"]["name"] = "mine"
    again = submit(real_board)
    assert "already had this archive" in again.stdout
    assert again.stdout.split()[-1] == page


def test_the_archive_is_the_body_and_no_token_goes_with_it(submit, draft):
    with ScriptedBoard(lambda call: STORED) as board:
        result = submit(f"{board.url}/board/?tab=submit")
    (call,) = board.calls
    assert (call.path, call.raw) == ("/board/api/submissions", draft.path.read_bytes())
    assert (call.headers["Content-Type"], call.headers["Authorization"]) == (
        "application/zip",
        None,
    )
    assert result.exit_code == 0
    assert result.stdout.endswith(f"Status: queued.\nFollow it at {board.url}/board/entry/ab\n")


def test_a_token_that_was_asked_for_does_not_follow_a_redirect(submit, hub):
    with ScriptedBoard(lambda call: STORED) as other:
        moved = Answer(307, {}, {"Location": f"{other.url}/api/submissions"})
        with ScriptedBoard(lambda call: moved) as board:
            result = submit(board.url, "--send-token")
    assert board.calls[0].headers["Authorization"] == f"Bearer {hub.token('bob')}"
    assert (other.calls, result.exit_code) == ([], 2)
    assert hub.token("bob") not in result.stdout + result.stderr


def test_not_even_a_space_is_given_the_token_unasked(hub):
    assert destination("https://ada-board.hf.space").token is None  # this sends nothing
    board = destination("https://ada-board.hf.space", send_token=True)
    assert board.token == hub.token("bob")
    assert hub.token("bob") not in repr(board)


@pytest.mark.parametrize(
    ("to", "words"),
    [
        ("localhost:7860", "must be a board's address"),
        ("ftp://board.example", "must be a board's address"),
        ("https://board.example:99999", "must be a board's address"),
        ("https://ada:secret@board.example", "without them"),
        ("https://huggingface.co/spaces/Ada/irg_board", "https://ada-irg-board.hf.space"),
        ("http://board.example", "needs an https address"),
    ],
)
def test_a_wrong_destination_is_explained(hub, to, words):
    with pytest.raises(InputError, match=words):
        destination(to, send_token=True)


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (Answer(422, {"problems": ["One.", "\x1b[2JTwo."]}), 2, "- One.\n  - \ufffd[2JTwo."),
        (Answer(401, {"problems": ["Sign in."]}), 2, "--send-token"),
        (Answer(429, {"problems": ["Five a day."]}), 1, "Five a day."),
        (Answer(413, b"Too large"), 2, "--to OWNER/REPO"),
        (Answer(503, b"<html>Asleep</html>"), 1, "Try again later"),
        (Answer(200, b"<html>Welcome</html>"), 2, "not a board's answer"),
        (Answer(404, {"detail": "Not Found"}), 2, "not a board's answer"),
        (Hang(0), 1, "did not confirm"),
    ],
)
@pytest.mark.slow
def test_anything_but_a_confirmation_is_a_failure(submit, answer, status, words):
    with ScriptedBoard(lambda call: answer) as board:
        result = submit(board.url)
    assert result.exit_code == status
    assert words in result.stderr
    assert "Follow it" not in result.stdout


def test_a_board_that_has_stopped_leaves_work_undone(submit):
    with ScriptedBoard() as board:
        pass
    result = submit(board.url)
    assert result.exit_code == 1
    assert f"Cannot reach {board.url}" in result.stderr


def test_what_the_board_would_refuse_or_options_that_would_be_lost_send_nothing(submit, draft):
    with ScriptedBoard(lambda call: STORED) as board:
        assert "already holds its names" in submit(board.url, "--judge-used", "yes").stderr
        draft.files["images/0.png"] = None
        assert "no such file" in submit(board.url).stderr
    assert board.calls == []


def test_a_run_folder_becomes_a_pull_request_that_adds_one_file(
    irg, submit, hub, pictures, tmp_path
):
    run, options = toys.play(tmp_path, targets=pictures), ("--judge-used", "no")
    packed = irg("pack", run.path, "-o", tmp_path / "x.zip", "--targets", pictures, *options)
    content_id = packed.stdout.partition("Content id: ")[2][:64]
    result = submit(REPO, *options, source=run.path)
    repo = hub.repo("dataset", REPO)
    (pull,) = repo.discussions.values()
    assert pull.author == "bob"
    assert {path: blob.data for path, blob in pull.changes.items()} == {
        f"submissions/{content_id}.zip": (tmp_path / "x.zip").read_bytes()
    }
    assert result.stdout.endswith(
        f"Follow it at {hub.url}/datasets/{REPO}/discussions/{pull.num}\n"
    )


def test_submitting_again_opens_no_second_pull_request(submit, hub):
    hub.late_fault = lambda request: 400 if request.route == "commit" else None
    assert submit(REPO).exit_code == 1  # the Hub did the work, and its answer was lost
    assert "already open" in submit(REPO).stdout
    hub.api("ada").merge_pull_request(REPO, 1, repo_type="dataset")
    assert "already has this archive" in submit(f"https://huggingface.co/datasets/{REPO}").stdout
    assert len(hub.repo("dataset", REPO).discussions) == 1


@pytest.mark.parametrize(
    ("user", "role", "repo", "words"),
    [
        (None, "write", REPO, "hf auth login"),
        ("bob", "read", REPO, "allowed to open pull requests"),
        ("bob", "write", "ada/nothing", "no dataset ada/nothing"),
    ],
)
def test_a_pull_request_that_cannot_be_opened_is_explained(submit, hub, user, role, repo, words):
    with hub.signed_in(user, role):
        result = submit(repo)
    assert result.exit_code == 2
    assert words in result.stderr
    assert hub.repo("dataset", REPO).discussions == {}
