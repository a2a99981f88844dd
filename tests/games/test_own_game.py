"""examples/own_game.py, as a user would play and change it."""

import json
import re
import sys
from dataclasses import replace

import pytest

import irg_bench
from irg_bench import InputError, Measurement, Message, Reply, chat
from irg_bench.games import registry
from tests import toys
from tests.conftest import ROOT

SOURCE = (ROOT / "examples" / "own_game.py").read_text(encoding="utf-8")
OWN = ("--game", "python:own_game:game")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "own_game.py").write_text(SOURCE, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    yield tmp_path
    forget()


def forget():
    """As in a new process."""
    sys.modules.pop("own_game", None)
    registry._own.clear()


def game():
    return registry.load_game(OWN[1])


def play(game, **options):
    return irg_bench.play(game=game, out="run", split="dev", **options)


def test_the_example_is_short_and_uses_only_public_names():
    assert len(SOURCE.splitlines()) <= 120
    assert "irg_bench." not in SOURCE


@pytest.mark.slow
def test_it_plays_resumes_scores_reports_and_compares(irg, folder):
    run = ("run", *OWN, "--split", "dev")
    assert irg(*run, "--out", "whole").exit_code == 0
    assert irg(*run, "--out", "parts", "--max-calls", 3).exit_code == 1
    assert irg(*run, "--out", "parts").exit_code == 0
    assert toys.story("parts") == toys.story("whole")
    assert irg(*run, "--out", "one", "--max-turns", 1).exit_code == 0
    forget()
    scored = json.loads(irg("score", "whole", *OWN, "--json").stdout)
    episodes = irg_bench.load_run("whole").episodes
    expected = [100 / len(e.turns) if e.outcome == "done" else 0 for e in episodes]
    assert scored["score"] == pytest.approx(sum(expected) / 4) and any(expected)
    forget()
    assert irg("report", "whole", *OWN, "-o", "page.html").exit_code == 0
    assert episodes[0].turns[0].messages["speaker"] in (folder / "page.html").read_text()
    forget()
    compared = json.loads(irg("compare", "whole", "one", *OWN, "--json").stdout)
    assert compared["factors"] == ["max_turns"]


def test_a_stored_run_never_imports_its_game(irg, folder):
    play(game())
    forget()
    refused = irg("score", "run")
    assert refused.exit_code == 2 and "--game python:MODULE:NAME" in refused.stderr
    manifest = folder / "run" / "run.json"
    manifest.write_text(manifest.read_text().replace('"game": "colours"', f'"game": "{OWN[1]}"'))
    assert OWN[1] in irg("score", "run").stderr
    assert "own_game" not in sys.modules


def edited(folder, old, new):
    assert old in SOURCE
    forget()
    (folder / "own_game.py").write_text(SOURCE.replace(old, new))
    return game()


@pytest.mark.parametrize("max_calls", [2, None])
@pytest.mark.parametrize("words", ["The guesses ran out.", "Describe this colour"])
def test_edited_rules_or_prompts_are_refused_even_once_finished(folder, words, max_calls):
    play(game(), max_calls=max_calls)
    with pytest.raises(InputError, match="rules or prompts of the colours game have changed"):
        play(edited(folder, words, "No more."))


def test_a_copy_of_a_game_with_other_rules_has_another_version():
    assert replace(game(), rules=lambda *given: None).version != game().version
    assert replace(game(), name="other").version == game().version


def test_an_edited_measure_shows_in_the_judge_record_and_the_cite_line(folder):
    before = play(game()).score()
    after = play(edited(folder, "100 * found", "5 * found")).score()
    assert after["score"] == pytest.approx(before["score"] / 20)
    assert before["judge"] != after["judge"] and before["cite"] != after["cite"]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('"guess": guess}', '"guess": __import__("numpy").int64(guess)}', r"data\['guess'\].*JSON"),
        ('"listener": reply}', '"listener": guess}', "messages must hold a string"),
    ],
)
def test_a_turn_that_cannot_be_stored_stops_the_run_and_loses_no_call(folder, old, new, told):
    calls = []

    def listener(request):
        calls.append(request)
        return "1"

    options = {"players": {"listener": listener}, "max_turns": 1}
    with pytest.raises(InputError, match=f"rules of colours.*{told}") as refusal:
        play(edited(folder, old, new), **options)
    assert len(calls) == 1
    version = re.search("version='(.*?)'", str(refusal.value))[1]
    run = play(replace(edited(folder, old, old), version=version), **options)
    assert len(calls) == sum(episode.finished for episode in run.episodes) == 4


def test_an_unusable_reply_is_asked_again_and_a_refusal_keeps_the_turns_so_far():
    replies, asked = iter(["The second.", "<think>Hm.</think>5", Reply(stop="refusal")]), []

    def listener(request):
        asked.append(request.messages[-1].text)
        return next(replies)

    row = {**next(game().targets("dev")), "spec": {"answer": 1}}
    own = replace(game(), targets=lambda split: [row])
    [episode] = play(own, players={"listener": listener}).episodes
    assert "not a colour's number alone" in asked[1]
    assert (episode.outcome, [turn.data for turn in episode.turns]) == ("refused", [{"guess": 5}])


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"name": "grounding"}, "named grounding already"),
        ({"name": "My Game"}, "lower-case"),
        ({"prompts": {"a": "b"}}, "prompts=Prompts"),
        ({"targets": None}, "has no targets"),
        ({"targets": lambda split: []}, "no targets in its dev split"),
        ({"targets": lambda split: [{"id": 1}, {"id": 1}]}, "the id '1'"),
        ({"targets": lambda split: [{"image": "a.png"}]}, "Did you mean 'images'"),
        ({"targets": lambda split: [{"category": "a"}, {}]}, "no category"),
    ],
)
def test_a_wrong_game_is_refused_with_the_cause(change, told):
    with pytest.raises(InputError, match=told):
        play(replace(game(), **change))


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        (lambda *given: None, "yield from chat"),
        (lambda *given: (call for call in ()), "must return an Ending"),
        (lambda *given: chat("spaeker", [Message("user", ())], [], 0), "Did you mean 'speaker'"),
    ],
)
def test_a_mistake_in_the_rules_is_named(rules, told):
    own = replace(game(), rules=rules)
    with pytest.raises(InputError, match=told):
        next(own.play(None, own.settings(), 0))


@pytest.mark.parametrize(
    ("measured", "told"),
    [(Measurement(250), "the score 250"), (Measurement("5"), "the score '5'"), (50.0, "not float")],
)
def test_what_is_no_measurement_is_refused(tmp_path, measured, told):
    own = replace(game(), name="careless", measure=lambda *given: measured)
    with pytest.raises(InputError, match=f"careless game's measure.*{told}"):
        irg_bench.play(game=own, limit=1, out=tmp_path / "run").score()
