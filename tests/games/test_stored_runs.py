"""Runs as format version 1 stored them. They must open, score and report in every later release."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import irg_bench
from irg_bench.archive.format import CallRecord
from irg_bench.archive.replay import replay
from irg_bench.games.game import derive_seed
from irg_bench.games.registry import get_game
from irg_bench.messages import Reply
from irg_bench.runs.folder import RunFolder
from tests.games.noisy_play import transcript_hash

#: As release 0.1 gave them.
HASHES = {
    "reconstruction": "56b63e286e5ae306491122d8245b97ee4b3101e5f747f099f33d7ca9fe4ef11b",
    "structures": "3f4605256a8f2395c4b4d7289bc13121d508405ed6c1c08bd8f1c24bc9a89dda",
    "grounding": "ca2684c3f1e3712f7546726703a707ef64472286cd7f978a1d1f86b79ce91b9b",
}


@pytest.mark.parametrize(("game", "score"), [("structures", 66.7), ("grounding", 25.0)])
@pytest.mark.slow
def test_a_stored_run_keeps_its_score(irg, tmp_path, game, score):
    folder = shutil.copytree(Path(__file__).parent / "format_1" / game, tmp_path / "run")
    run = irg_bench.load_run(folder)
    assert run.score()["score"] == pytest.approx(score, abs=0.05)
    assert len(run.to_dataset()) == sum(len(episode.turns) for episode in run.episodes)
    assert irg("report", folder).exit_code == 0


def replayed(game, calls):
    target = game.load_targets(None, "dev").targets[0]
    records = [CallRecord(role=role, text=text) for role, text in calls]
    return replay(
        game.play(target, game.settings(), 0), records, lambda name: Image.new("L", (1, 1))
    )


@pytest.mark.parametrize("name", HASHES)
def test_the_rules_of_version_1_are_found_by_their_hash(name):
    game = get_game(name)
    assert (game.version, game.rules_for(HASHES[name]).version) == (2, 1)
    assert game.rules_for(game.prompts_hash) is game.rules_for("unknown") is game


def test_version_1_replays_as_it_was_played():
    structures = get_game("structures").rules_for(HASHES["structures"])
    calls = [
        ("programmer", "Put a red nut at (3, 4)."),
        ("robot", "put(nut, red, 4, 3)\nWait, corrected:\nput(nut, red, 3, 4)"),
        ("programmer", "Stack a blue washer on it.\nDONE"),
        ("robot", "I will put(washer, blue, 3, 4) now."),
        ("programmer", "They match. DONE"),
    ]
    ending = replayed(structures, calls).ending
    assert (ending.outcome, [len(turn.data["moves"]) for turn in ending.turns]) == ("done", [1, 1])
    grounding = get_game("grounding").rules_for(HASHES["grounding"])
    [turn] = replayed(grounding, [("matcher", "I choose candidate 7.")]).turns
    assert turn.data["selections"] == [{"target": 1, "candidate": 7, "confidence": None}]


@pytest.mark.parametrize(
    ("name", "settings", "released"),
    [
        ("reconstruction", {}, "2d593d9c004d1032"),
        ("structures", {"max_turns": 4}, "2e4106e0258d6c41"),
        ("structures", {"max_turns": 4, "agents": 1}, "4b142e5f6f634059"),
        ("grounding", {"protocol": "none", "max_turns": 2}, "1ac75b7f637bb40c"),
    ],
)
def test_version_1_words_every_retry_as_its_release_did(name, settings, released):
    """The hashes are from the code of 0.1.0. A stored run's requests and id depend on them."""
    assert transcript_hash(get_game(name).rules_for(HASHES[name]), settings) == released


@pytest.mark.parametrize(
    ("game", "role"), [("reconstruction", "describer"), ("structures", "programmer")]
)
@pytest.mark.parametrize("said", ["A red nut.</s>", "<answer>A red nut.</answer>"])
def test_version_1_passes_on_the_marks_that_it_did_not_know(game, role, said):
    rules = get_game(game).rules_for(HASHES[game])
    play = rules.play(rules.load_targets(None, "dev").targets[0], rules.settings(), 0)
    assert next(play).role == role
    request = play.send(Reply(f"<think>Hm.</think>{said}")).request
    heard = request.prompt if game == "reconstruction" else request.messages[-1].text
    assert said in heard and "Hm." not in heard


@pytest.mark.slow
def test_recorded_replies_read_under_todays_rules_as_they_did(shared_data):
    for manifest in sorted(shared_data.glob("recorded/*/run.json")):
        run = RunFolder.open(manifest.parent)
        game = get_game(run.manifest.game)
        settings = game.settings.of(run.manifest.settings)
        for number, log in enumerate(run.logs()):
            target = run.target(number)
            play = game.play(target, settings, derive_seed(run.manifest.seed, target.id))
            again = replay(play, log.calls, run.image)
            assert (again.used, list(again.turns)) == (len(log.calls), list(log.turns))
            assert again.ending.outcome == log.end.outcome
