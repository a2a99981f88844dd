import json
import zipfile

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from irg_bench.archive import Refused
from irg_bench.images import load_image
from leaderboard import results, votes
from leaderboard.maintenance import rescore
from leaderboard.pages import episode_views, routes, views
from tests import exact_toys
from tests.leaderboard.boards import Games, add

pytestmark = pytest.mark.slow


def edited(archive, change):
    out = archive.with_name("edited.zip")
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(out, "w") as new:
        new.writestr("submission.json", old.read("submission.json"))
        episodes = [json.loads(line) for line in old.read("episodes.jsonl").splitlines()]
        for episode in episodes:
            change(episode)
        new.writestr("episodes.jsonl", "\n".join(map(json.dumps, episodes)))
    return out


def test_structures_are_replayed_and_each_view_has_its_table(tmp_path):
    games = Games(tmp_path, "structures", 8)
    blind = games.archive("blind", {"robot": exact_toys.colour_blind})
    own = games.run.score()
    forged = edited(blind, lambda episode: episode.update(score=100, success=True))
    row = add(games.board, forged)
    assert 0 < own["score"] < 100
    assert row.summary.items() <= own.items()
    # These two leave the same log, and are still two entries.
    for robot in (exact_toys.robot, exact_toys.twin):
        add(games.board, games.archive(robot.__name__, {"robot": robot}))
    add(games.board, games.archive("layered", {"robot": "scripted"}, view="layered"))
    alone = add(games.board, games.archive("alone", {"robot": "scripted"}, agents=1))
    assert (alone.status, list(alone.entry.players)) == ("unranked", ["robot"])
    expected = {
        "Structures, view text": [100, 100, own["score"]],
        "Structures, view layered": [100],
    }
    assert games.tables() == expected

    assert rescore(games.board, "ssim") == []
    assert games.tables() == expected
    assert votes.next_trial(games.board, "someone") is None
    standings = games.board.standings()
    assert results.as_json(standings)["entries"][0]["judge"]["name"] == "exact"
    assert "Errors by kind" in views.entry(standings, games.board.row(row.entry.id))


def test_grounding_is_ranked_by_protocol_and_director_and_its_frames_are_served(tmp_path):
    games = Games(tmp_path, "grounding", 2)
    static = add(games.board, games.archive("static", {"matcher": "scripted"}))
    guess = add(games.board, games.archive("guess", {"matcher": exact_toys.first_candidate}))
    assert guess.summary.items() <= games.run.score().items()
    for name, director in (("a", "scripted"), ("b", exact_toys.silent_director)):
        players = {"director": director, "matcher": "scripted"}
        add(games.board, games.archive(name, players, protocol="full"))
    tables = games.tables()
    assert tables.pop("Grounding, protocol static") == [100, guess.summary["score"]]
    assert [len(scores) for scores in tables.values()] == [1, 1]
    assert all(name.startswith("Grounding, protocol full, director ") for name in tables)

    html = episode_views.comparison(games.board, static, guess, "", 1)
    link = f"/pictures/{guess.entry.id}/1/0.png"
    assert link in html
    app = FastAPI()
    app.include_router(routes.router(games.board))
    with TestClient(app) as client:
        assert min(load_image(client.get(link).content).size) > 200
        assert client.get(link.replace("/1/0", "/9/0")).status_code == 404


def test_a_log_cannot_put_words_in_the_scripted_directors_mouth(tmp_path):
    games = Games(tmp_path, "grounding", 2)
    archive = games.archive("none", {"matcher": "scripted"}, protocol="none")

    def flip(episode):
        del episode["turns"]
        call = next(call for call in episode["calls"] if call["role"] == "director")
        call["text"] = "No" if call["text"].startswith("Yes") else "Yes"

    with pytest.raises(Refused, match="not what the baseline director replies"):
        games.board.submit(edited(archive, flip), None)
