"""Which table an entry is in, and what the board checks before it labels one."""

import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image, ImageCms

import irg_bench
from irg_bench.archive import Submission
from irg_bench.archive.packing import pack
from irg_bench.games import registry
from irg_bench.runs.folder import RunFolder
from leaderboard import labels
from leaderboard.board import Board
from leaderboard.records import Copy, Decision
from tests import toys
from tests.archive.drafts import Draft, draws, png, says
from tests.leaderboard.boards import add, new_board, twice
from tests.leaderboard.test_intake import FORMAT_1

pytestmark = pytest.mark.slow


@pytest.fixture
def draft(maker, tmp_path):
    return Draft(maker.targets, tmp_path / "draft.zip")


def test_each_track_has_its_table_and_the_board_opens_on_frontier(board, draft):
    draft.header["track"] = "frontier"
    frontier = add(board, draft.write())
    del draft.header["track"]
    standard = add(board, draft.write())
    draft.header |= {"track": "frontier", "settings": {"budget": 200}}
    wordy = add(board, draft.write())

    assert frontier.entry.conditions.settings.items() >= {"max_turns": 5, "budget": 60}.items()
    assert (frontier.rank, standard.rank) == (1, 1)
    assert wordy.entry.unranked_because == ["Its budget is 200, and the frontier track's is 60."]
    assert [labels.table_name(table.conditions) for table in board.standings().tables] == [
        "Reconstruction, frontier track, on pictures",
        "Reconstruction, standard track, on pictures",
    ]


def test_an_archive_of_the_first_rules_joins_their_entries_in_a_table_of_their_own(draft, tmp_path):
    board = Board(shutil.copytree(FORMAT_1, tmp_path / "store"), targets=draft.targets)
    [stored] = board.standings().rows.values()
    current = add(board, draft.write())
    # The first rules ended the episode here, and today's ask again.
    draft.episodes[0]["calls"][-1] = says("It looks the same. DONE")
    assert draft.open().unranked_because
    draft.header["prompts_hash"] = stored.entry.conditions.prompts_hash
    earlier = add(board, draft.write())

    assert earlier.summary["score"] == current.summary["score"]
    assert {
        labels.table_name(table.conditions): {row.entry.id for row in table.rows}
        for table in board.standings().current
    } == {
        "Reconstruction, standard track, on pictures": {current.entry.id},
        "Reconstruction, standard track, on pictures, earlier rules": {
            stored.entry.id,
            earlier.entry.id,
        },
    }


def test_a_run_with_its_own_prompts_is_scored_and_not_ranked(board, maker, tmp_path):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "describe.txt").write_text("Say what you see.")
    row = add(board, maker.archive("prompted", prompts=tmp_path / "prompts"))
    assert (row.status, row.summary["score"] is not None) == ("unranked", True)
    assert labels.table_name(row.entry.conditions).endswith("own prompts")


def test_a_board_on_a_labs_own_targets_remembers_them(irg, maker, tmp_path, monkeypatch):
    store = ("--store", tmp_path / "store")
    irg("leaderboard", "rescore", "--judge", "ssim", *store)
    refused = irg("leaderboard", "add", maker.seeded(1), *store)
    assert refused.exit_code == 2 and "irg leaderboard add or serve" in refused.stderr
    assert irg("leaderboard", "add", maker.seeded(1), "--targets", "typo", *store).exit_code == 2

    monkeypatch.chdir(maker.pictures.parent)
    assert (
        irg("leaderboard", "add", maker.seeded(1), "--targets", "pictures", *store).exit_code == 0
    )
    monkeypatch.chdir(tmp_path)
    assert irg("leaderboard", "add", maker.seeded(2), *store).exit_code == 0

    entries = json.loads(irg("leaderboard", "show", "--json", *store).stdout)["entries"]
    assert [entry["status"] for entry in entries] == ["ranked"] * 2


@pytest.mark.parametrize("metadata", ["profile", "orientation"])
def test_intake_and_scoring_read_the_same_pixels(board, draft, metadata):
    clean = draft.open().content_id
    exif = Image.Exif()
    exif[0x0112] = 6
    # sRGB's own profile under another name, which makes a reader convert by it.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be"))
    profile = profile.replace(b"rXYZ", b"temp").replace(b"gXYZ", b"rXYZ").replace(b"temp", b"gXYZ")
    extra = {"exif": exif} if metadata == "orientation" else {"icc_profile": profile}
    draft.files["images/0.png"] = png(toys.picture(0), **extra)
    row = add(board, draft.write())
    assert (row.status, row.entry.id) == ("ranked", clean[:16])


def test_only_a_baseline_that_the_board_reproduces_is_labelled(board, maker, draft):
    honest = add(board, maker.archive("blank", twice, "blank"))
    draft.header["players"] = {
        "describer": {"name": "reference", "display_name": "reference (baseline)"},
        "generator": {"name": "blank", "versions": {"version": 1}},
    }
    assert "(baseline)" not in board.row(board.submit(draft.write(), None).id).entry.title
    forged = add(board, draft.write())
    assert honest.entry.title == "python:twice × blank (baseline)"
    assert (forged.status, forged.entry.title) == ("ranked", "reference baseline × blank")


def test_one_edited_reply_costs_only_that_roles_label(board, draft):
    draft.header["players"]["generator"] = {"name": "blank"}
    size = draft.targets.targets[0].load_images()[0].size
    draft.files["white.png"] = png(Image.new("RGB", size, "white"))
    for episode in draft.episodes[:-1]:
        episode["calls"] = [says("A cat."), draws("white.png"), says("DONE")]
    assert add(board, draft.write()).checks.baselines == []
    draft.episodes[-1]["calls"][1] = draws("white.png")
    assert add(board, draft.write()).checks.baselines == ["generator"]


def test_a_person_is_labelled_as_one(board, draft):
    draft.header["players"]["describer"] = {"name": "human", "display_name": "Ana"}
    assert add(board, draft.write()).entry.title == "Ana (person) × acme:painter"


def test_an_old_flag_stays_until_rescore_recomputes_it(irg, maker, tmp_path):
    store = shutil.copytree(FORMAT_1, tmp_path / "store")
    [file] = store.glob("scores/*/*-1.json")
    stored = json.loads(file.read_text())
    file.write_text(json.dumps(stored | {"copies": [{"episode": "cats/0.png", "turn": 1}]}))
    board = Board(store, targets=maker.targets)
    assert board.row(stored["entry"]).copies == [Copy(episode="cats/0.png", turn=1)]
    assert board.row(stored["entry"]).status == "flagged"

    command = ("leaderboard", "rescore", "--store", store, "--judge", "ssim")
    lacking = irg(*command)
    assert lacking.exit_code == 1 and board.row(stored["entry"]).status == "flagged"
    assert f"{stored['entry']}: Not checked for copies" in lacking.stderr
    assert "--targets" in lacking.stderr and "ssim ranks" in lacking.stderr
    assert irg(*command, "--targets", maker.pictures).exit_code == 0

    row = board.row(stored["entry"])
    assert (row.status, row.rank) == ("ranked", 1)
    assert row.summary["score"] == pytest.approx(stored["summary"]["score"], abs=0.1)


def test_neither_an_archive_nor_a_store_causes_an_import(
    board, draft, command, tmp_path, monkeypatch
):
    (tmp_path / "trap.py").write_text("open('imported', 'w').close()")
    monkeypatch.chdir(tmp_path)
    draft.header["players"]["describer"] = {"name": "python:trap:describe"}
    assert add(board, draft.write()).status == "ranked"
    draft.header["game"] = "python:trap:game"
    assert command("add", draft.write()).exit_code == 2
    assert "entry point" in command("rescore", "--judge", "python:trap:judge").stderr
    board.decide(Decision(action="judge", judge="python:trap:judge"))
    assert command("show").exit_code == 2
    assert not (tmp_path / "imported").exists()


def test_an_entry_whose_game_was_uninstalled_costs_only_itself(
    maker, tmp_path, monkeypatch, caplog
):
    board = new_board(tmp_path / "store", maker.targets)
    kept = add(board, maker.seeded(1))
    with monkeypatch.context() as patch:
        patch.setattr(registry, "_own", {})
        game = replace(registry.get_game("reconstruction"), name="mine")
        registry.load_game(game)
        run = irg_bench.play(
            twice, toys.draw, game="mine", targets=maker.pictures, out=tmp_path / "r"
        )
        pack(RunFolder.open(run.path), tmp_path / "mine.zip", Submission(), maker.targets)
        assert add(board, tmp_path / "mine.zip").rank == 1
    assert list(Board(board.store.path).standings().rows) == [kept.entry.id]
    assert "until its game is installed" in caplog.text


def test_a_correction_is_recorded_and_only_the_submitter_may_make_one(board, maker, command):
    id = add(board, maker.seeded(1), "Dr.  Ana Müller").entry.id
    with pytest.raises(irg_bench.InputError, match="Only its submitter"):
        board.correct(id, {"notes": "Mine."}, "eve")
    with pytest.raises(irg_bench.InputError, match="invisible character"):
        board.correct(id, {"names": {"describer": "a\u202eb"}}, "dr. ana müller")
    board.correct(id, {"names": {"describer": "Ours"}}, "dr. ana müller")
    assert command("correct", id[:6], "--judge-used", "yes").exit_code == 0

    row = Board(board.store.path).row(id)
    assert (row.entry.title, row.entry.judge_used) == ("Ours × Generator 1", "yes")
    assert [decision.user for decision in row.decisions] == ["Dr. Ana Müller", None]
    assert "Describer 1" in (board.store.path / "entries" / f"{id}.json").read_text()
