import csv
import json
import threading
from dataclasses import replace

import pytest
from PIL import Image

import irg_bench
from irg_bench.archive import Submission
from irg_bench.archive.packing import pack
from irg_bench.errors import InputError
from irg_bench.io.progress import Progress
from irg_bench.judges import Verdict
from irg_bench.judges.standard.ssim import SsimJudge
from irg_bench.runs.folder import RunFolder
from leaderboard import rescoring, results
from leaderboard.board import Board
from leaderboard.maintenance import verify
from leaderboard.pages import views
from leaderboard.ranking import standings
from leaderboard.records import Decision
from tests import toys
from tests.leaderboard.boards import RELEASE, RELEASE_TARGETS, add, new_board, targets_of, twice

pytestmark = pytest.mark.slow


def shown(command):
    return {entry["id"]: entry for entry in json.loads(command("show", "--json").stdout)["entries"]}


def variants(row, figures, **changes):
    """Entries and scores like `row`'s, with other figures."""
    ids = [f"{number:016x}" for number in range(len(figures))]
    entries = [row.entry.model_copy(update={"id": id}) for id in ids]
    entries[-1] = entries[-1].model_copy(update=changes)
    scores = [
        row.scores.model_copy(
            update={"entry": id, "summary": {**row.summary, "score": score, "ci95": bounds}}
        )
        for id, (score, bounds) in zip(ids, figures, strict=True)
    ]
    return entries, scores, [], row.scores.judge


def test_ranks_are_shared_by_ties_and_range_over_overlapping_intervals(board, maker):
    figures = [(50, [45, 55]), (80, [75, 85]), (56, [52, 60]), (50, [48, 51]), (10, [5, 15])]
    [table] = standings(*variants(add(board, maker.seeded(1)), figures)).tables
    assert [(row.summary["score"], row.rank, row.rank_range) for row in table.rows] == [
        (80, 1, (1, 1)),
        (56, 2, (2, 3)),
        (50, 3, (2, 4)),
        (50, 3, (3, 4)),
        (10, 5, (5, 5)),
    ]


@pytest.mark.parametrize(
    "change", [{"content_hash": "f" * 64}, {"prompts_hash": "f" * 64}, {"settings": {"budget": 9}}]
)
def test_other_targets_or_another_protocol_make_another_table(board, maker, change):
    row = add(board, maker.seeded(1))
    other = row.entry.conditions.model_copy(update=change)
    found = standings(*variants(row, [(50, [45, 55]), (40, [35, 45])], conditions=other))
    assert [[row.rank for row in table.rows] for table in found.tables] == [[1], [1]]
    # The newest conditions come first, but never other rules before today's.
    assert (found.tables[0].conditions == other) != ("prompts_hash" in change)


def test_both_modes_rank_together_and_another_budget_does_not_rank(board, maker):
    add(board, maker.seeded(1))
    add(board, maker.archive("regenerate", mode="regenerate"))
    wordy = add(board, maker.archive("wordy", budget=500))
    [table] = board.standings().tables
    assert {row.entry.variant["mode"] for row in table.rows} == {"edit", "regenerate"}
    assert (wordy.status, wordy.rank) == ("unranked", None)


def test_a_copy_in_an_early_turn_keeps_an_entry_out_until_it_is_cleared(board, maker, command):
    target = Image.open(maker.pictures / "dogs" / "1.png")

    def cheat(request):
        return toys.draw(request) if request.previous else target.rotate(180)

    assert "looks like a copy" in command("add", maker.archive("cheat", twice, cheat)).stdout
    [(id, entry)] = shown(command).items()
    assert (entry["status"], entry["flags"], entry["rank"]) == ("flagged", ["copy"], None)
    assert [(copy["episode"][:6], copy["turn"]) for copy in entry["copies"]] == [("dogs/1", 1)]

    assert command("clear", id, "--reason", "Looked at it").exit_code == 0
    assert (board.row(id).status, board.row(id).flags) == ("ranked", [])
    assert command("clear", id).exit_code == 2


def test_hiding_closes_the_gap_and_can_be_undone(board, maker, command):
    for seed in (1, 2):
        add(board, maker.seeded(seed))
    best, other = board.standings().rows
    command("hide", best[:6])
    assert (board.row(best).status, board.row(other).rank) == ("hidden", 1)
    assert "keeps its first names" in command("add", maker.seeded(1), "--user", "eve").stdout
    command("hide", best, "--undo")
    assert board.row(best).rank == 1
    assert command("hide", "../../etc").exit_code == 2


def test_an_entry_with_an_unscored_episode_is_not_ranked_until_a_retry_scores_it(
    board, maker, command, monkeypatch
):
    real, unlucky = SsimJudge.score, maker.targets.targets[0].load_images()[0]

    def failing(self, target, renderings):
        if target == unlucky:
            return [Verdict(None, "out of memory")] * len(renderings)
        return real(self, target, renderings)

    with monkeypatch.context() as patch:
        patch.setattr(SsimJudge, "score", failing)
        assert command("add", maker.seeded(1)).exit_code == 1
        assert command("rescore", "--judge", "ssim").exit_code == 1
    [entry] = shown(command).values()
    assert (entry["status"], entry["rank"], entry["unscored"]) == ("unscored", None, 1)
    assert entry["provisional"] and entry["best_case"] - entry["worst_case"] == pytest.approx(25)
    standings = board.standings()
    for text in (command("show").stdout, views.entry(standings, board.row(entry["id"]))):
        assert "Provisional: 1 of 4" in text
    [line] = csv.DictReader(
        results.as_csv(results.all_rows(standings)).decode("utf-8-sig").splitlines()
    )
    assert line["provisional"] == "True" and "out of memory" in line["not_ranked_because"]

    assert command("rescore").exit_code == 0
    assert (board.row(entry["id"]).status, board.judge().name) == ("ranked", "ssim")


def test_a_new_judge_version_ranks_apart_and_the_old_scores_stay(
    board, maker, command, monkeypatch
):
    old = add(board, maker.seeded(1))
    monkeypatch.setattr(SsimJudge, "version", "next")
    monkeypatch.setattr(SsimJudge, "note", "a stand-in")
    monkeypatch.setattr(SsimJudge, "score", lambda self, target, drawn: [Verdict(42)] * len(drawn))
    assert shown(command)[old.entry.id]["status"] == "queued"

    assert "ssim (a stand-in)" in command("rescore", "--judge", "ssim").stdout

    entry = shown(command)[old.entry.id]
    assert (entry["score"], entry["other_judges"][0]["score"]) == (42, old.summary["score"])
    tables = Board(board.store.path).standings().tables
    assert [table.judge.version for table in tables] == ["next", old.scores.judge.version]


@pytest.mark.models
def test_a_board_stays_on_irg_1_until_rescore_and_then_keeps_its_old_table(board, maker, command):
    command("rescore", "--judge", "irg-1")
    old = add(board, maker.seeded(1))
    assert Board(board.store.path).judge().name == "irg-1"

    assert command("rescore").exit_code == 0

    new_table, old_table = board.standings().tables
    assert (new_table.judge.name, old_table.judge.name) == ("irg-2", "irg-1")
    assert (old_table.rows[0].rank, old_table.rows[0].summary) == (1, old.summary)
    episode = board.episode_scores(new_table.rows[0].scores)[0]
    last = episode.explanations[board.contents(old.entry).episodes[0].turns[-1].image]
    assert sum(last.lost.values()) == pytest.approx(100 - episode.score, abs=0.1)


def test_a_judge_that_can_no_longer_be_made_can_be_replaced(board, maker, command):
    id = add(board, maker.seeded(1)).entry.id
    board.decide(Decision(action="judge", judge="lost/judge.json"))
    assert command("show").exit_code == 2
    assert command("rescore", "--judge", "ssim").exit_code == 0
    assert board.row(id).status == "ranked"


def test_an_entry_on_retired_targets_is_never_scored_against_new_ones(board, maker, tmp_path):
    id = board.submit(maker.seeded(1), None).id
    redrawn = [replace(t, load_images=lambda: (toys.picture(0),)) for t in maker.targets.targets]
    later = Board(board.store.path, targets=replace(maker.targets, targets=tuple(redrawn)))
    scores = rescoring.score_entry(later, later.row(id).entry, later.judge(), Progress())
    assert (later.row(id).status, scores.summary["score"]) == ("unscored", None)


def test_an_entry_that_cannot_be_scored_does_not_hold_up_the_queue(board, maker):
    broken, fine = (board.submit(maker.seeded(seed), None).id for seed in (1, 2))
    (board.store.path / "archives" / f"{broken}.zip").unlink()
    stop = threading.Event()
    worker = threading.Thread(target=rescoring.work, args=(board, stop), daemon=True)
    worker.start()
    toys.wait_until(lambda: board.row(fine).status == "ranked")
    stop.set()
    board.arrival.set()
    worker.join()
    assert board.row(broken).status == "queued"
    assert "tried again" in board.activity[broken]


@pytest.fixture
def private(tmp_path):
    return toys.target_folder(tmp_path, size=(50, 50))


@pytest.mark.parametrize(("verdict", "trust"), [(99, "verified"), (0, "not reproduced")])
def test_a_private_rerun_verifies_unless_it_is_clearly_lower(
    board, maker, command, private, monkeypatch, verdict, trust
):
    monkeypatch.setattr(SsimJudge, "score", lambda self, target, drawn: [Verdict(60)] * len(drawn))
    id = add(board, maker.seeded(1)).entry.id
    monkeypatch.setattr(SsimJudge, "score", lambda self, t, drawn: [Verdict(verdict)] * len(drawn))
    monkeypatch.setenv("IRG_CACHE", str(private.with_name("cache")))
    rerun = maker.run(f"rerun{verdict}", targets=private)

    assert command("verify", id, rerun.path).exit_code == 0

    assert (board.row(id).trust, board.row(id).rerun.score) == (trust, verdict)


def test_a_seeded_rerun_is_set_against_the_entry_without_its_photographs(tmp_path):
    board = new_board(tmp_path / "store", targets_of(RELEASE))
    public = irg_bench.play("reference", "sketch", out=tmp_path / "a", limit=RELEASE_TARGETS)
    pack(RunFolder.open(public.path), tmp_path / "a.zip", Submission(), board.targets)
    id = add(board, tmp_path / "a.zip").entry.id
    # Like a seeded set, these are unseen by the entry and hold no photograph.
    scores = public.score("ssim")["by_category"]
    generated = [name for name in scores if name != "photo"]
    options = {"split": "dev", "category": generated, "limit": 12}
    rerun = irg_bench.play("reference", "sketch", out=tmp_path / "b", **options)

    found = verify(board, id, rerun.path)

    assert found.left_out == ["photo"]
    assert found.entry_score == pytest.approx(sum(scores[name]["score"] for name in generated) / 6)
    assert "no photo targets" in views.entry(board.standings(), board.row(id))


def test_a_rerun_may_come_as_an_archive_with_its_targets(board, maker, command, irg, private):
    id, archive = add(board, maker.seeded(1)).entry.id, private.with_name("rerun.zip")
    rerun = maker.run("packed", targets=private)
    irg("pack", rerun.path, "-o", archive, "--targets", private)
    assert "Add --targets" in command("verify", id, archive).stderr
    assert command("verify", id, archive, "--targets", private).exit_code == 0
    assert board.row(id).rerun.score == rerun.score("ssim")["score"]


def test_a_rerun_must_be_the_same_players_and_protocol_on_private_targets(board, maker):
    id = add(board, maker.seeded(1)).entry.id
    with pytest.raises(InputError) as raised:
        verify(board, id, maker.run("other", twice, "blank", budget=50).path)
    for fault in ("budget is 50", "generator is blank", "4 of its targets are public"):
        assert fault in str(raised.value)
    assert board.row(id).trust == "self-reported"
