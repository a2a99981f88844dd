import json
import shutil
from pathlib import Path

import pytest

from irg_bench.errors import InputError
from irg_bench.io.files import digest
from irg_bench.people.voting.booth import Booth
from irg_bench.people.voting.freezing import ensure_study
from irg_bench.people.voting.results import is_study, results, triplets
from irg_bench.people.voting.settings import Settings, read_settings
from irg_bench.people.voting.study import VoteStudy
from tests.voting.studies import make_run, picture, rate, served

VERSION_1 = Path(__file__).parent / "study_v1"


@pytest.mark.slow
def test_the_same_runs_resume_their_study_in_any_order_and_after_a_move(runs, tmp_path):
    study = ensure_study(runs)
    rate(Booth(study), "ann", most=1)
    moved = (tmp_path / "runs").rename(tmp_path / "moved")
    again = ensure_study([moved / "sloppy", moved / "careful"])
    assert again.hash == study.hash and results(again)["votes"] == 1


def test_votes_outlive_their_runs_and_a_glob_that_matches_the_study_resumes_it(runs, tmp_path):
    study = ensure_study(runs)
    rate(Booth(study), "ann", most=1)
    assert study.path.parent == tmp_path / "runs"
    assert ensure_study(sorted(study.path.parent.iterdir())).hash == study.hash
    for run in runs:
        shutil.rmtree(run)
    assert results(VoteStudy.open(study.path))["votes"] == 1


def test_a_study_inside_a_run_is_still_found_and_can_be_moved_as_advised(runs):
    study, told = ensure_study(runs), []
    rate(Booth(study), "ann", most=1)
    (runs[1] / "studies").mkdir()
    old = study.path.rename(runs[1] / "studies" / study.path.name.removeprefix("votes-"))
    assert ensure_study(runs, tell=told.append).path == old
    assert f"move {old} to {study.path}" in told[0]
    old.rename(study.path)
    assert results(ensure_study(runs))["votes"] == 1


def test_a_study_needs_nothing_from_its_runs_and_names_no_path(runs, tmp_path):
    study = ensure_study(runs, out=tmp_path / "study")
    shutil.rmtree(tmp_path / "runs")
    assert rate(Booth(ensure_study([study.path])), "ann").votes > 12
    assert str(tmp_path) not in (study.path / "study.json").read_text()


def test_settings_may_change_until_somebody_joins_and_the_link_stays(study_with):
    link = Booth(study_with(consent="Frist draft")).link_key
    booth = Booth(study_with(consent="First draft"))
    assert (booth.link_key, booth.study.design.settings.consent) == (link, "First draft")
    booth.join("ann")
    with pytest.raises(InputError, match="frozen with other settings: consent"):
        study_with(consent="Second draft")


@pytest.mark.parametrize("rehash", [False, True])
def test_an_edit_after_votes_is_refused(study_with, rehash):
    study = study_with()
    rate(Booth(study), "ann", most=1)
    file = study.path / "study.json"
    stored = json.loads(file.read_text())
    stored["settings"]["min_check_accuracy"] = 0.1
    if rehash:
        del stored["hash"]
        stored["hash"] = digest(stored)
    file.write_text(json.dumps(stored))
    with pytest.raises(InputError, match="changed" if rehash else "edited"):
        triplets(study.path)


def test_a_replaced_picture_is_refused_before_anybody_sees_it(study_with):
    study = study_with()
    picture(0, 20).save(study.path / "images" / f"{study.design.pairs[0].a.image}.png")
    with pytest.raises(InputError, match="not the picture that was frozen"), served(study):
        pass


def test_a_vote_cut_short_by_a_crash_is_asked_again(study_with):
    study = study_with(pairs=4)
    total = rate(Booth(study), "ann").votes
    study.votes_path.write_bytes(study.votes_path.read_bytes()[:-30])
    (study.path / "finished.jsonl").unlink()  # it is written only after the last vote
    booth = Booth(study)
    assert booth.next("ann").number == total
    assert rate(booth, "ann").votes == total


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.json", '"format_version": 1', '"format_version": 2', "Upgrade"),
        ("study.json", "{", "[", "damaged"),
        ("votes.jsonl", '"format_version": 1', '"format_version": 2', "Upgrade"),
        ("votes.jsonl", '"pair": ', '"pair": 100000000000.', "damaged at record 2"),
        ("votes.jsonl", '"left": "', '"left": "x', "damaged at record 2"),
    ],
)
def test_damaged_and_newer_files_are_refused(tmp_path, file, old, new, message):
    copy = shutil.copytree(VERSION_1, tmp_path / "copy")
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        triplets(copy)


def test_a_version_1_study_opens():
    assert all(is_study(VERSION_1 / name) for name in ("", "study.json", "votes.jsonl"))
    assert not is_study(VERSION_1 / "images")
    found = triplets(VERSION_1 / "votes.jsonl")
    assert [(t.votes_a, t.votes_b, t.ties) for t in found] == [(2, 0, 0), (2, 0, 0)]
    excluded = {r["pseudonym"]: r["excluded"] for r in results(VoteStudy.open(VERSION_1))["raters"]}
    assert excluded == {
        "script-1": None,
        "script-2": None,
        "script-contrary": "passed 0 of 1 attention checks",
    }


def test_mistakes_on_the_command_line_name_their_fix(irg, runs, study_with, tmp_path):
    study = study_with()
    Booth(study).join("ann")
    one_turn = make_run(tmp_path / "one", (2,), targets=2)
    no_picture = make_run(tmp_path / "none", (2,), targets=2, refuses=(0, 1))
    for arguments, message in [
        ([tmp_path / "missing"], "not a run folder"),
        ([runs[0], runs[0]], "named twice"),
        ([one_turn], "two different renderings"),
        ([one_turn, no_picture], "no finished episode with a rendering"),
        ([study.path, runs[0]], "Give it alone"),
        ([runs[0], "--out", study.path], "study of other runs"),
        ([*runs, "--out", runs[0]], "holds other files"),
        ([*runs, "--results"], "no study of these runs yet"),
        ([*runs, "--settings", tmp_path / "missing.toml"], "Cannot read the settings"),
    ]:
        result = irg("vote", *arguments)
        assert result.exit_code == 2 and message in result.stderr, arguments


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_saved_on_windows_are_read(tmp_path, encoding):
    path = tmp_path / "study.toml"
    path.write_bytes('pairs = 5\r\nconsent = """\r\nÇa va?\r\nOui."""\r\n'.encode(encoding))
    assert read_settings(path) == Settings(pairs=5, consent="Ça va?\nOui.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vote_per_pair = 2", "Did you mean 'votes_per_pair'"),
        ("min_check_accuracy = 80", "min_check_accuracy cannot be 80"),
        ("completion_code = 123", "Put it in quotes"),
        ("", "holds no settings"),
        ("pairs = '300'", "without quotes"),
        ("pairs = true", "pairs cannot be True"),
        ("consent = ' '", "some text to agree to"),
        ("consent = “Yes”", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (path := tmp_path / "study.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_settings(path)
