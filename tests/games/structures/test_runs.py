"""The game through run folders, archives and reports."""

import json
import zipfile

import pytest

import irg_bench
from irg_bench.archive import Refused, Submission, open_archive
from irg_bench.archive.packing import pack
from irg_bench.runs.folder import RunFolder

pytestmark = pytest.mark.slow

ASKED = []


def slow_robot(request):
    """Fails once in each turn, and then puts a nut of its own."""
    ASKED.append(request)
    if "retry 1" not in request.messages[-1].text:
        return "put(nut, red, 0, 0)"
    return f"put(nut, red, 1, {len(request.messages) // 2})"


def hasty_programmer(request):
    return "Put a red nut at (1, 1). <b>Now</b>." if len(request.messages) == 1 else "DONE"


def run(out, programmer="scripted", robot="scripted", **options):
    players = {"programmer": programmer, "robot": robot}
    options = {"split": "dev", "limit": 2, "progress": False, **options}
    return irg_bench.play(game="structures", players=players, out=out, **options)


def packed(played, tmp_path):
    submission = Submission(names={}, trained_on_data="no", judge_used="no", notes="")
    pack(RunFolder.open(played.path), tmp_path / "run.zip", submission)
    return tmp_path / "run.zip"


def rewrite(path, change):
    with zipfile.ZipFile(path) as zipped:
        files = {name: zipped.read(name) for name in zipped.namelist()}
    episodes = [json.loads(line) for line in files["episodes.jsonl"].splitlines()]
    for episode in episodes:
        change(episode)
    files["episodes.jsonl"] = "\n".join(map(json.dumps, episodes))
    with zipfile.ZipFile(path, "w") as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)


def scores(path):
    with open_archive(path) as archive:
        return [archive.game.measure(episode, {}).score for episode in archive.episodes()]


@pytest.mark.parametrize("flags", [("--view", "text+layered"), ("--agents", 1, "--max-turns", 1)])
def test_the_scripted_baselines_score_100_from_the_command_line(irg, tmp_path, flags):
    arguments = ("--game", "structures", "--robot", "scripted", "--limit", 4, "--out", tmp_path)
    assert irg("run", *arguments, *flags).exit_code == 0
    summary = json.loads(irg("score", tmp_path, "--json").stdout)
    assert summary["score"] == 100
    assert list(summary["by_category"]) == ["2 pieces", "3 pieces", "4 pieces", "5 pieces"]


def test_the_recorded_programmer_needs_descriptions(irg, tmp_path):
    result = irg("run", "--game", "structures", "--programmer", "recorded", "--out", tmp_path)
    assert result.exit_code == 2 and "description" in result.stderr


def test_a_run_resumes_in_the_middle_of_a_turn_without_repeating_a_call(tmp_path):
    options = {"robot": slow_robot, "limit": 1, "max_turns": 3, "view": "top-down"}
    ASKED.clear()
    whole = run(tmp_path / "whole", **options)
    expected = ASKED.copy()
    ASKED.clear()
    assert run(tmp_path / "parts", **options, max_calls=5).stopped
    assert 0 < len(ASKED) < len(expected) == 6
    assert run(tmp_path / "parts", **options).episodes == whole.episodes
    assert expected == ASKED


def test_a_forged_success_in_a_run_folder_is_scored_by_its_moves(tmp_path):
    played = run(tmp_path, robot=slow_robot, max_turns=2)
    logs = list((tmp_path / "episodes").glob("*.jsonl"))
    for path in logs:
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        for line in lines:
            if line["type"] == "turn":
                line["data"] |= {"success": True, "score": 100, "board": played.episodes[0].spec}
            if line["type"] == "end":
                line |= {"outcome": "done", "reason": "The board matches."}
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    summary = irg_bench.load_run(tmp_path).score()
    assert (summary["outcomes"]["done"], summary["score"]) == (2, 0)


def test_an_archive_is_scored_by_replaying_its_replies(tmp_path):
    def another_colour(episode):
        del episode["turns"]
        reply = episode["calls"][1]
        colour = reply["text"].split('"')[3]
        reply["text"] = reply["text"].replace(colour, "red" if colour != "red" else "blue", 1)
        reply["text"] += "\nSuccess: the board matches the target."

    path = packed(run(tmp_path / "run", view="layered"), tmp_path)
    assert scores(path) == [100, 100]
    rewrite(path, another_colour)
    assert scores(path) == [0, 0]


def test_an_archive_that_claims_what_its_replies_do_not_give_is_refused(tmp_path):
    path = packed(run(tmp_path / "run", robot=slow_robot, max_turns=2), tmp_path)
    assert scores(path) == [0, 0]
    rewrite(path, lambda episode: episode.update(outcome="done"))
    with pytest.raises(Refused, match="calls end in 'max_turns'"):
        scores(path)


def test_the_report_shows_the_target_beside_each_turn(irg, browser, tmp_path):
    run(tmp_path, hasty_programmer, limit=1)
    assert irg("report", tmp_path).exit_code == 0
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    target, turn = page.locator("article figure").all()
    turn.scroll_into_view_if_needed()
    assert "Level 2:" in target.text_content()
    assert "<b>Now</b>" in turn.text_content() and "Differs in" in turn.text_content()
    turn.locator("button.enlarge").click()
    page.wait_for_function("[...document.querySelectorAll('#zoom img')].every(i => i.complete)")
    widths = page.locator("#zoom img").evaluate_all("images => images.map(i => i.naturalWidth)")
    assert widths == [512, 512]
