import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from irg_bench.archive import Refused, Submission
from irg_bench.errors import InputError
from leaderboard import limits
from leaderboard.board import Board, TryLater
from leaderboard.store import NotStored
from leaderboard.votes import votes_by
from tests.leaderboard.boards import add, new_board

pytestmark = pytest.mark.slow

FORMAT_1 = Path(__file__).parent / "format_1"


def stored(board):
    files = (file for file in board.store.path.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if ".work" not in file.parts}


def test_the_boards_score_is_irg_scores_on_the_shipped_targets(irg, tmp_path):
    run, archive, store = tmp_path / "run", tmp_path / "run.zip", ("--store", tmp_path / "store")
    irg("run", "--out", run, "--describer", "reference", "--limit", 3, "--no-score")
    irg("pack", run, "-o", archive)
    assert "Judge: ssim" in irg("leaderboard", "rescore", "--judge", "ssim", *store).stdout
    added = irg("leaderboard", "add", archive, *store)

    [entry] = json.loads(irg("leaderboard", "show", "--json", *store).stdout)["entries"]
    own = json.loads(irg("score", run, "--judge", "ssim", "--json").stdout)
    for figure in ("score", "ci95", "by_category", "by_turn", "measures"):
        assert entry[figure] == own[figure]
    assert (added.exit_code, entry["status"], entry["flags"]) == (0, "unranked", [])
    assert "covers 3 of" in added.stdout
    assert "sketch (baseline)" in added.stdout


def test_the_same_run_under_another_name_and_user_changes_nothing(board, maker):
    first = add(board, maker.seeded(1), "ann")
    before = stored(board)
    renamed = maker.archive("renamed", said=Submission(names={"describer": "Mine"}), seed=1)

    receipt = board.submit(renamed, "bob")

    assert (receipt.id, receipt.duplicate, receipt.status) == (first.entry.id, True, "ranked")
    assert stored(board) == before


def test_one_archive_sent_eight_times_at_once_is_new_once(board, maker):
    archive = maker.seeded(1)
    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(lambda n: board.submit(archive, f"user{n}"), range(8)))
    assert sum(not receipt.duplicate for receipt in receipts) == 1
    assert len(board.standings().rows) == 1


def test_a_refused_archive_leaves_nothing(board, command, tmp_path):
    (tmp_path / "bad.zip").write_bytes(b"not a zip")
    before = stored(board)
    result = command("add", tmp_path / "bad.zip")
    assert result.exit_code == 2
    assert "not a zip file" in result.stderr
    assert stored(board) == before


def test_nothing_is_shown_or_confirmed_until_the_mirror_has_it(board, maker):
    seen = []

    def failing(paths):
        seen.append(([path.exists() for path in paths], dict(mirrored.standings().rows)))
        raise ConnectionError("token hf_secret was refused")

    mirrored = Board(board.store.path, mirror=failing, targets=maker.targets)
    before = stored(board)
    with pytest.raises(NotStored) as raised:
        mirrored.submit(maker.seeded(1), "ann")

    assert seen == [([True] * 3, {})]
    assert "hf_secret" not in str(raised.value)
    assert stored(board) == before


def test_an_entry_that_a_crash_kept_from_the_mirror_reaches_it_when_sent_again(board, maker):
    id, sent = board.submit(maker.seeded(1), "ann").id, []
    Board(board.store.path, mirror=sent.extend, targets=maker.targets).submit(
        maker.seeded(1), "ann"
    )
    assert board.store.path / "entries" / f"{id}.json" in sent


def test_the_mirrored_files_alone_restore_the_board(tmp_path, maker):
    def mirror(paths):
        for path in paths:
            copy = tmp_path / "copy" / path.relative_to(tmp_path / "store")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)

    row = add(new_board(tmp_path / "store", maker.targets, mirror=mirror), maker.seeded(1))
    assert Board(tmp_path / "copy").row(row.entry.id) == row


def test_an_archive_left_without_its_entry_by_a_crash_is_replaced(board, maker):
    id = board.submit(maker.seeded(1), "ann").id
    (board.store.path / "entries" / f"{id}.json").unlink()
    (board.store.path / "archives" / f"{id}.zip").write_bytes(b"half")
    restarted = Board(board.store.path, targets=maker.targets)
    assert not restarted.standings().rows
    assert add(restarted, maker.seeded(1)).status == "ranked"


def test_a_damaged_record_costs_only_its_own_entry(board, maker, caplog):
    good, bad = (add(board, maker.seeded(seed)).entry.id for seed in (1, 2))
    (board.store.path / "entries" / f"{bad}.json").write_text('{"format_version": 1, "id"')
    assert list(Board(board.store.path).standings().rows) == [good]
    assert f"{bad}.json is missing or damaged" in caplog.text


def test_a_spaces_limit_is_for_each_account_and_outlasts_a_restart(board, maker, monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", limits.Limit("entries", 2, hours=24))
    archives, start = [maker.seeded(seed) for seed in range(4)], threading.Barrier(4)
    space = Board(board.store.path, on_space=True, targets=maker.targets)

    def send(archive):
        start.wait()
        space.submit(archive, "Ann")

    with ThreadPoolExecutor(4) as pool:
        errors = [future.exception() for future in [pool.submit(send, a) for a in archives]]
    assert sum(isinstance(error, TryLater) for error in errors) == 2

    restarted = Board(board.store.path, on_space=True, targets=maker.targets)
    with pytest.raises(TryLater, match="2 entries in 24 hours"):
        restarted.submit(maker.seeded(4), "ann")
    assert not restarted.submit(maker.seeded(4), "bob").duplicate


def test_refused_uploads_count_against_an_account(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS", limits.Limit("uploads", 1, hours=1))
    space = Board(tmp_path / "store", on_space=True)
    with pytest.raises(Refused):
        space.submit(Path(__file__), "ann")
    with pytest.raises(TryLater):
        space.submit(Path(__file__), "ann")


def test_a_store_of_format_1_opens(irg, tmp_path):
    store = shutil.copytree(FORMAT_1, tmp_path / "store")
    [entry] = json.loads(irg("leaderboard", "show", "--json", "--store", store).stdout)["entries"]
    assert entry["players"]["describer"]["display_name"] == "Test fixture"
    assert (entry["status"], entry["trust"], entry["episodes"]) == ("ranked", "self-reported", 4)

    board = Board(store)
    contents = board.contents(board.row(entry["id"]).entry)
    with contents.pictures() as load:
        assert load(contents.transcript.episodes[0].turns[0].image).size == (48, 48)
    assert len(votes_by(board, "fixture")) == 1


def test_a_newer_store_is_refused(tmp_path):
    [file] = shutil.copytree(FORMAT_1, tmp_path / "store").glob("entries/*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade irg-bench"):
        Board(tmp_path / "store").standings()


def test_a_mistyped_store_is_not_an_empty_board(irg, tmp_path):
    result = irg("leaderboard", "show", "--store", tmp_path / "typo")
    assert (result.exit_code, (tmp_path / "typo").exists()) == (2, False)
