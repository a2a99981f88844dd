import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from starlette.datastructures import QueryParams

from irg_bench.judges.judge import Label, Verdict
from irg_bench.judges.standard.ssim import SsimJudge
from leaderboard.board import Board
from leaderboard.pages import browsing, routes
from leaderboard.pages.server import make_app
from leaderboard.pages.site import write_site
from leaderboard.records import Decision
from tests import toys
from tests.leaderboard.boards import add, serving
from tests.leaderboard.test_intake import FORMAT_1
from tests.servers.hub import HubServer

pytestmark = pytest.mark.slow


@pytest.fixture
def client(board):
    return TestClient(make_app(board))


def test_twenty_at_once_with_the_server_killed_midway_lose_nothing_confirmed(board, maker):
    archives = [maker.seeded(seed).read_bytes() for seed in range(20)]
    confirmed, some = {}, threading.Semaphore(0)

    def send(number):
        try:
            answer = httpx2.post(f"{url}/api/submissions", content=archives[number], timeout=100)
            confirmed[number] = answer.raise_for_status().json()["id"]
        except httpx2.TransportError:
            pass
        finally:
            some.release()

    store = board.store.path
    with serving(store, maker.pictures) as (server, url), ThreadPoolExecutor(20) as pool:
        sending = pool.map(send, range(20))
        for _ in range(5):
            some.acquire()
        server.kill()
        list(sending)
    assert len(confirmed) >= 5
    assert set(confirmed.values()) <= board.standings().rows.keys()

    with serving(store, maker.pictures) as (_, url), ThreadPoolExecutor(20) as pool:
        list(pool.map(send, set(range(20)) - confirmed.keys()))
        toys.wait_until(lambda: all(r.status != "queued" for r in board.standings().rows.values()))
    assert [board.row(id).status for id in set(confirmed.values())] == ["ranked"] * 20
    for number in (0, 19):
        own = maker.run(f"seed{number}", seed=number).score("ssim")["score"]
        assert board.row(confirmed[number]).summary["score"] == own


def test_the_route_confirms_refuses_and_shows_the_status(client, maker):
    first, again = (
        client.post("/api/submissions", content=maker.seeded(1).read_bytes()) for _ in range(2)
    )
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json() == first.json() | {"duplicate": True}
    assert first.json().keys() == {"id", "status", "duplicate", "url"}
    assert "Not scored yet" in client.get(first.json()["url"]).text

    refused = client.post("/api/submissions", content=b"junk")
    assert (refused.status_code, len(refused.json()["problems"])) == (422, 1)
    assert client.get("/submissions/nothing").status_code == 404


def test_an_upload_over_the_limit_is_cut_off_with_or_without_a_length(client, board, monkeypatch):
    monkeypatch.setattr(routes, "MAX_ARCHIVE_BYTES", 1000)
    for body in (b"x" * 1001, iter([b"x" * 600] * 2)):
        assert client.post("/api/submissions", content=body).status_code == 413
    assert not list(board.store.work("uploads").iterdir())


def test_another_sites_page_cannot_submit(client, maker):
    body, origin = maker.seeded(1).read_bytes(), {"Origin": "http://elsewhere.invalid"}
    assert client.post("/api/submissions", content=body, headers=origin).status_code == 403


def test_only_pictures_of_visible_entries_are_served(client, board, maker):
    entry = add(board, maker.seeded(1)).entry
    hash = board.contents(entry).transcript.episodes[0].turns[0].image
    picture = f"/pictures/{entry.id}/{hash}.png"
    assert client.get(picture).content.startswith(b"\x89PNG")
    [upload] = client.post("/gradio_api/upload", files={"files": ("a.html", b"<b>")}).json()
    for file in (board.store.path / "entries" / f"{entry.id}.json", upload):
        assert client.get(f"/gradio_api/file={file}").status_code == 404
    assert client.get(f"/pictures/{entry.id}/submission.json.png").status_code == 404

    board.decide(Decision(action="hide", entry=entry.id, reason="Spam."))
    assert client.get(picture).status_code == 404
    assert "Spam." in client.get(f"/submissions/{entry.id}").text
    for page in (f"/submissions/{entry.id}", "/results.csv"):
        assert "Describer 1" not in client.get(page).text


@pytest.mark.parametrize("view", ["episodes?entry=", "compare?a=", "compare?b=", "ranking?table="])
def test_an_address_that_names_nothing_says_so_and_shows_no_other_entry(client, board, maker, view):
    for seed in (1, 2):
        add(board, maker.seeded(seed))
    body = client.get(f"/views/{view}<b>").text.partition("irg-body")[2]
    assert "Choose one above" in body
    assert "Describer" not in body and "<b>" not in body


def test_every_view_shows_a_store_of_format_1(tmp_path):
    board = Board(shutil.copytree(FORMAT_1, tmp_path / "store"))
    for name in ("ranking", "grid", "curves", "episodes"):
        assert "Test fixture" in browsing.render(board, name, QueryParams())
    assert "Test fixture" in write_site(board, tmp_path / "site").read_text()


def test_the_episode_page_says_why_points_were_lost(client, board, maker, monkeypatch):
    verdict = Verdict(60, lost={"text": 31.5, "colour": 8.5}, labels=(Label("Jul", "<Jun>"),))
    monkeypatch.setattr(SsimJudge, "score", lambda self, target, drawn: [verdict] * len(drawn))
    add(board, maker.seeded(1))
    html = client.get("/views/episodes").text
    assert "−31.5" in html and "“&lt;Jun&gt;” for “Jul”" in html
    assert "Mean over turns" in client.get("/views/ranking").text


def test_a_space_takes_the_submitter_from_the_hub_token(board, maker):
    app = FastAPI()
    app.include_router(routes.router(Board(board.store.path, on_space=True, targets=maker.targets)))

    def post(token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        body = maker.seeded(1).read_bytes()
        return TestClient(app).post("/api/submissions", content=body, headers=headers)

    # The board's own token is at hand, and must never stand in for a missing one.
    with HubServer() as hub, hub.signed_in("owner"):
        assert [post(token).status_code for token in (None, " ", "hf_wrong")] == [401] * 3
        answer = post(hub.environment("bob")["HF_TOKEN"])
    assert board.row(answer.json()["id"]).entry.user == "bob"


def test_a_port_in_use_is_one_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "Choose another --host or --port" in result.stderr
