import json
import zipfile

import pytest

import irg_bench
from irg_bench.archive import Refused, open_archive
from irg_bench.games.grounding.game import GAME
from tests.games.grounding.table import ask, choose

pytestmark = pytest.mark.slow

ROUND = {"game": "grounding", "split": "dev", "category": "dogs", "limit": 1, "progress": False}
SCRIPTED = {"players": {"matcher": "scripted"}, **ROUND}


def logs(run):
    return sorted((run.path / "episodes").iterdir())


def test_a_run_resumes_in_the_middle_of_a_dialogue_and_repeats_no_call(tmp_path):
    seeds, sizes = [], set()

    def matcher(request):
        seeds.append(request.seed)
        sizes.add(request.messages[0].images[0].size)
        assert not request.facts
        turn = len(request.messages) // 2
        return (
            choose((turn // 2 % 10 + 1, request.seed % 13 + 1, 50))
            if turn % 2
            else ask("Is it white?")
        )

    game = {"players": {"matcher": matcher}, "protocol": "none", "rounds": 2, **ROUND}
    whole = irg_bench.play(out=tmp_path / "whole", **game)
    uninterrupted, seeds[:] = list(seeds), []
    for calls in (2, 34):
        part = irg_bench.play(out=tmp_path / "parts", max_calls=calls, **game)
        assert part.score()["score"] is None
        assert GAME.presentation.view(part.episodes[0])
    resumed = irg_bench.play(out=tmp_path / "parts", **game)
    assert resumed.episodes == whole.episodes
    assert seeds == uninterrupted
    assert len(seeds) == 40
    assert sizes == {(1156, 792)}


def test_a_forged_log_is_scored_by_its_selections(tmp_path):
    run = irg_bench.play(out=tmp_path, **SCRIPTED)
    assert run.score()["score"] == 100
    [log] = logs(run)
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    for line in [line for line in lines if line["type"] == "turn"][:3]:
        [selection] = line["data"]["selections"]
        selection |= {"candidate": selection["candidate"] % 13 + 1, "correct": True}
        line["data"] |= {"correct": True, "score": 100}
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    summary = irg_bench.load_run(tmp_path).score()
    assert summary["score"] == 70
    assert summary["measures"]["calibration_error"] == 30


@pytest.fixture(scope="module")
def packed(tmp_path_factory, irg):
    folder = tmp_path_factory.mktemp("packed")
    irg_bench.play(out=folder / "run", protocol="none", **SCRIPTED)
    result = irg("pack", folder / "run", "-o", folder / "run.zip")
    assert result.exit_code == 0, result.stderr
    return folder / "run.zip"


def forged(packed, path, change):
    with zipfile.ZipFile(packed) as source, zipfile.ZipFile(path, "w") as copy:
        episode = json.loads(source.read("episodes.jsonl"))
        change(episode)
        # As models, since a baseline's replies could be checked one by one.
        header = json.loads(source.read("submission.json"))
        header["players"] = {role: {"name": "python:ours"} for role in header["players"]}
        copy.writestr("submission.json", json.dumps(header))
        copy.writestr("episodes.jsonl", json.dumps(episode) + "\n")
    return path


def score(path):
    with open_archive(path) as archive:
        [episode] = [episode for episode in archive.episodes() if episode.finished]
        return GAME.measure(episode, {}).score


def test_a_forged_archive_is_scored_by_its_replies(packed, tmp_path):
    def change(episode):
        [selection] = json.loads(episode["calls"][-1]["text"])["selections"]
        episode["calls"][-1]["text"] = choose((10, selection["candidate"] % 13 + 1, 100))
        episode["score"] = 100
        episode["turns"][-1]["data"] = {"selections": [selection]}

    assert score(packed) == 100
    assert score(forged(packed, tmp_path / "forged.zip", change)) == 90


def test_an_archive_in_which_the_director_said_more_than_none_allows_is_refused(packed, tmp_path):
    def change(episode):
        episode["calls"][1]["text"] += ", and it is the one with a red collar"
        episode["turns"][1]["messages"]["director"] = episode["calls"][1]["text"]

    with pytest.raises(Refused, match="director's message"):
        score(forged(packed, tmp_path / "forged.zip", change))
