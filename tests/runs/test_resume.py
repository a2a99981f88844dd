import json
import shutil
from pathlib import Path

import pytest

import irg_bench
from irg_bench import InputError
from tests import toys


def counting(calls):
    def describe(request):
        calls.append(request.seed)
        return toys.describe(request)

    def draw(request):
        calls.append(request.seed)
        return toys.draw(request)

    return describe, draw


@pytest.mark.slow
def test_a_log_cut_at_any_point_resumes_to_the_same_result_without_repeating_a_call(tmp_path):
    whole = toys.play(tmp_path, *counting([]), limit=1, max_turns=3)
    log = (whole.path / "episodes" / "00000.jsonl").read_bytes()
    ends = [at + 1 for at, byte in enumerate(log) if byte == ord("\n")]
    for cut in sorted({0, *ends, *(e - 1 for e in ends), *(e - 20 for e in ends)}):
        copy = shutil.copytree(whole.path, tmp_path / f"cut{cut}")
        (copy / "episodes" / "00000.jsonl").write_bytes(log[:cut])
        kept = sum(
            b'"type": "call"' in line and line.endswith(b"}") for line in log[:cut].split(b"\n")
        )
        calls = []
        toys.play(tmp_path, *counting(calls), out=copy.name, limit=1, max_turns=3)
        assert toys.story(copy) == toys.story(whole.path), cut
        assert len(calls) == 6 - kept, cut


def test_each_call_is_on_disk_before_the_next_begins(tmp_path):
    on_disk = []

    def describe(request):
        on_disk.append(len(toys.lines(tmp_path / "run", "call")))
        return toys.describe(request)

    toys.play(tmp_path, describe, limit=2, max_turns=2)
    assert on_disk == [0, 2, 4, 6]


def test_an_error_keeps_its_turns_and_is_retried_on_resume(tmp_path):
    broken = True

    def draw(request):
        if broken and request.previous:
            raise RuntimeError("The GPU fell off the bus")
        return toys.draw(request)

    draw.version = 1
    first = toys.play(tmp_path, generator=draw)
    assert {(e.outcome, len(e.turns)) for e in first.episodes} == {("error", 1)}
    assert "fell off the bus (test_resume.py, line" in first.episodes[0].reason
    broken = False
    toys.play(tmp_path, generator=draw)
    assert toys.story(first.path) == toys.story(toys.play(tmp_path, out="clean").path)


def test_concurrency_and_the_choice_of_other_targets_do_not_change_an_episode(tmp_path):
    together = toys.play(tmp_path, concurrency=4).episodes
    alone = toys.play(tmp_path, out="dogs", category="dogs").episodes
    assert [e for e in together if e.category == "dogs"] == alone
    assert toys.play(tmp_path, out="reseeded", seed=1).episodes != together


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"budget": 50}, "budget was 200, is now 50"),
        ({"max_turns": 3, "mode": "regenerate"}, "(?s)max_turns was 2.*mode was edit"),
        ({"seed": 1}, "seed was 0, is now 1"),
        ({"limit": 2}, "limit was not set, is now 2"),
        ({"generator": "blank"}, "generator was python:draw, is now blank"),
    ],
)
@pytest.mark.slow
def test_a_changed_setting_is_refused_by_name_and_nothing_is_touched(tmp_path, change, message):
    run = toys.play(tmp_path)
    before = {file: file.read_bytes() for file in run.path.rglob("*.json*")}
    with pytest.raises(InputError, match=message):
        toys.play(tmp_path, **change)
    assert {file: file.read_bytes() for file in run.path.rglob("*.json*")} == before


def test_a_pilot_grows_into_the_whole_run_without_repeating_a_call(tmp_path):
    calls, whole = [], toys.play(tmp_path, out="whole")
    pilot = toys.play(tmp_path, *counting(calls), limit=1)
    # As if the process had been killed between writing the targets and the manifest.
    shutil.copy(whole.path / "targets.jsonl", pilot.path)
    assert len(irg_bench.load_run(pilot.path).episodes) == 1
    assert len(toys.play(tmp_path, *counting(calls), limit=3).episodes) == 3
    assert toys.play(tmp_path, *counting(calls)).episodes == whole.episodes
    assert len(calls) == len(set(calls)) == 16


def test_changed_targets_are_refused_and_moved_ones_are_not(tmp_path):
    toys.play(tmp_path, max_calls=3)
    moved = (tmp_path / "pictures").rename(tmp_path / "moved")
    assert all(e.finished for e in toys.play(tmp_path, targets=moved).episodes)
    toys.picture("other").save(moved / "cats" / "0.png")
    with pytest.raises(InputError, match="content hash was"):
        toys.play(tmp_path, targets=moved)


def test_a_player_that_has_never_answered_may_be_replaced(tmp_path):
    def misconfigured(request):
        return 7

    assert toys.play(tmp_path, generator=misconfigured).stopped
    run = toys.play(tmp_path)
    assert toys.story(run.path) == toys.story(toys.play(tmp_path, out="clean").path)
    assert (
        json.loads((run.path / "run.json").read_text())["players"]["generator"]["name"]
        == "python:draw"
    )


def test_an_edited_log_is_an_error_and_not_a_silently_different_episode(tmp_path):
    run = toys.play(tmp_path, limit=1, max_calls=3)
    log = run.path / "episodes" / "00000.jsonl"
    log.write_text(log.read_text().replace("Turn 1", "Turn one"))
    (episode,) = toys.play(tmp_path, limit=1).episodes
    assert episode.outcome == "error"
    assert "edited" in episode.reason


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "run" / "images").mkdir(parents=True)
    with pytest.raises(InputError, match="holds other files"):
        toys.play(tmp_path)
    assert [entry.name for entry in (tmp_path / "run").iterdir()] == ["images"]


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("run.json", lambda t: t.replace('"format_version": 1', '"format_version": 2'), "Upgrade"),
        ("run.json", lambda t: t[:40], "run.json is damaged"),
        ("targets.jsonl", lambda t: t.partition("\n")[2], "targets.jsonl is missing or damaged"),
        ("episodes/00001.jsonl", lambda t: "{\n" + t, "00001.jsonl is damaged at line 1"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused_by_name(tmp_path, file, damage, message):
    path = toys.play(tmp_path).path / file
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=message):
        assert irg_bench.load_run(tmp_path / "run").episodes


def test_a_run_folder_of_format_1_opens_and_scores(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "run")
    run = irg_bench.load_run(folder)
    assert [(e.outcome, len(e.turns)) for e in run.episodes] == [
        ("done", 1),
        ("refused", 0),
        ("error", 1),
        (None, 0),
    ]
    assert run.episodes[0].turns[0].messages == {"describer": "A test picture."}
    assert run.image(run.episodes[0].turns[0].image).size == (16, 16)
    assert run.score("ssim")["unscored"] == 2


def as_if_played_by_0_1_0(run):
    file = run.path / "run.json"
    older = {"irg_bench_version": "0.1.0", "prompts_hash": "0" * 64}
    file.write_text(json.dumps(json.loads(file.read_text()) | older))


def test_a_run_under_older_rules_is_not_continued_but_still_scores(tmp_path):
    as_if_played_by_0_1_0(toys.play(tmp_path, max_calls=5))
    with pytest.raises(InputError, match=r"begun by irg-bench 0\.1\.0.*To finish it, install"):
        toys.play(tmp_path)
    assert irg_bench.load_run(tmp_path / "run").score("ssim")["unscored"] == 3

    as_if_played_by_0_1_0(toys.play(tmp_path, out="pilot", limit=2))
    assert toys.play(tmp_path, out="pilot", limit=2).score("ssim")["unscored"] == 0
    with pytest.raises(InputError, match="other rules"):
        toys.play(tmp_path, out="pilot")


def test_a_players_traceback_is_in_the_log_that_the_error_names(tmp_path):
    def describe(request):
        return {}["missing"]

    run = toys.play(tmp_path, describe, limit=1)
    assert run.episodes[0].reason.endswith("The traceback is in episodes/00000.jsonl.")
    assert 'return {}["missing"]' in toys.lines(run.path, "failure")[0]["traceback"]


def test_a_deleted_or_damaged_target_image_is_restored(tmp_path):
    run = toys.play(tmp_path, max_calls=1)
    files = [run.path / "images" / f"{e.target_images[0]}.png" for e in run.episodes]
    files[0].unlink()
    files[1].write_bytes(b"not a picture")
    assert [e.finished for e in toys.play(tmp_path).episodes] == [True, False, True, True]
    assert toys.play(tmp_path).episodes == toys.play(tmp_path, out="clean").episodes


def test_a_deleted_rendering_gets_advice_that_works(tmp_path):
    run = toys.play(tmp_path, limit=1, max_calls=3)
    (run.path / "images" / f"{run.episodes[0].turns[0].image}.png").unlink()
    assert "delete episodes/00000.jsonl" in toys.play(tmp_path, limit=1).episodes[0].reason
    (run.path / "episodes" / "00000.jsonl").unlink()
    assert toys.play(tmp_path, limit=1).episodes[0].finished


def test_edited_code_is_refused_with_advice_that_works(tmp_path):
    def describe(request):
        return "A cat."

    run = toys.play(tmp_path, describe, max_calls=3)

    def describe(request):
        return "A dog."

    with pytest.raises(InputError, match=r"(?s)describer version was code-.*\.version = "):
        toys.play(tmp_path, describe)
    stored = json.loads((run.path / "run.json").read_text())["players"]["describer"]
    describe.version = stored["version"]
    assert toys.play(tmp_path, describe).stopped is None
