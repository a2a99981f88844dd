import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from rich.text import Text

from benchmarks.simulated import runs as made
from irg_bench.compare import reading, write_comparison
from irg_bench.compare.analysis.estimates import Estimate
from irg_bench.compare.tables import Column, ResultTable, as_csv, as_latex
from irg_bench.io.progress import Progress
from irg_bench.players.limits import Gate
from tests import toys

pytestmark = pytest.mark.slow

ODD = "=<b>50%_$x$&[red]\\\x1b"
QUESTIONS = (
    "differences",
    "variance",
    "iteration",
    "hardness",
    "budget",
    "vocabulary",
    "agreement",
)


def compared(irg, *arguments):
    result = irg("compare", *arguments, "--judge", "ssim", "--json")
    return result.exit_code, json.loads(result.stdout)


@pytest.fixture(scope="module")
def study(tmp_path_factory, irg):
    """A grid that answers every question but the judges', and its page."""
    folder, rng, listed = (
        tmp_path_factory.mktemp("study"),
        np.random.default_rng(0),
        made.targets(3),
    )
    usual = made.ease(rng, listed, category=3)
    runs = [
        made.talk(rng, listed, usual + lead, describer=name, generator=generator, budget=budget)
        for name, lead in ((ODD, 0), ("plain", 9))
        for generator in ("x", {"name": "sketch", "baseline": True})
        for budget in (20, 200)
    ]
    made.write(
        folder, [*runs, made.dialogue(rng, listed, usual, describer="plain", control="redraw")]
    )
    return folder, irg("compare", folder, "--judge", "ssim", "-o", folder / "my study.html")


def test_played_runs_get_the_scores_of_irg_score(tmp_path, irg):
    toys.target_folder(tmp_path, {"cats": 3, "dogs": 2})
    for control in ("none", "redraw", "one-message"):
        toys.play(tmp_path, out=f"study/{control}", control=control)
    status, found = compared(irg, tmp_path / "study", tmp_path / "study" / "none")
    assert (status, len(found["conditions"]), len(found["iteration"]["controls"])) == (0, 3, 3)
    for row, course in zip(found["conditions"], found["iteration"]["courses"], strict=True):
        alone = json.loads(irg("score", *row["folders"], "--judge", "ssim", "--json").stdout)
        assert row["score"] == {"value": alone["score"], "ci95": alone["ci95"]}
        curve = [turn["score"] for turn in alone["by_turn"]]
        assert [turn["value"] for turn in course["by_turn"]] == pytest.approx(curve)


def test_a_quick_second_judge_is_added_and_a_slow_one_is_not(tmp_path, monkeypatch):
    runs = [made.run(made.targets(1), range(n, n + 7), name) for n, name in enumerate("ab")]
    folders = made.write(tmp_path, runs, judge="dino")

    def judges():
        return [j["name"] for j in reading.compare_folders(folders, ["dino"], Progress()).judges]

    assert judges() == ["dino", "ssim"]
    monkeypatch.setattr(reading, "_QUICK_RENDERINGS", 13)
    assert judges() == ["dino"]


def test_the_terminal_names_baselines_and_obeys_no_name(study):
    result = study[1]
    assert result.exit_code == 0
    assert "sketch (baseline)" in result.stdout
    assert ODD[:-1] in result.stdout
    assert "\x1b" not in result.stdout
    assert result.stdout.count("This needs") == 1


def test_tables_fit_a_terminal_of_eighty_columns(study, irg, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    printed = Text.from_ansi(irg("compare", study[0], "--judge", "ssim").stdout).plain
    *lines, cite = printed.splitlines()
    assert max(map(len, lines)) == 80
    assert cite.startswith("Cite: ")  # unbroken, to be pasted
    assert "…" not in printed


def test_every_figure_and_table_has_two_files_and_names_stay_text(study):
    files = study[0] / "my study-files"
    stems = {k: {f.stem for f in files.glob(f"*.{k}")} for k in ("svg", "pdf", "csv", "tex")}
    assert stems["svg"] == stems["pdf"] >= {"scores", "variance", "turns", "budget", "vocabulary"}
    assert stems["csv"] == stems["tex"] >= {"pairs", "controls", "categories", "followed"}
    assert ODD[:-1] in "".join(ElementTree.parse(files / "vocabulary.svg").getroot().itertext())
    assert b"/Type3" not in (files / "scores.pdf").read_bytes()
    best = json.loads((files / "comparison.json").read_text())["conditions"][0]
    row = next(csv.DictReader(io.StringIO((files / "scores.csv").read_text(encoding="utf-8"))))
    assert [float(row["Score low"]), float(row["Score high"])] == best["score"]["ci95"]


def test_names_are_text_in_a_spreadsheet_and_in_latex():
    columns = [Column("Name"), Column("Gain", "score")]
    table = ResultTable("t", "Title", columns, [[ODD, Estimate(-1.25, (-2.0, 0.5))]])
    assert as_csv(table).decode().splitlines()[1] == f"'{ODD[:-1]} ,-1.25,-2.0,0.5"
    assert (
        r"=\textless{}b\textgreater{}50\%\_\$x\$\&{[}red{]}\textbackslash{}  & "
        r"$-$1.2 {\scriptsize {[}$-$2.0, 0.5{]}} \\"
    ) in as_latex(table, "").decode()


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_fits_its_window_and_its_links_lead_to_files(study, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((study[0] / "my study.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert ODD[:-1] in page.inner_text("#table-scores")
    links = page.eval_on_selector_all("main a", "links => links.map(link => link.href)")
    files = {file.as_uri() for file in (study[0] / "my study-files").iterdir()}
    assert len(files - set(links)) == 1  # comparison.json
    assert set(links) <= files


def test_writing_again_removes_stale_figures_and_nothing_else(tmp_path, capsys):
    listed, files = made.targets(2, ["bars"]), tmp_path / "page-files"
    runs = [
        made.run(listed, [1, 2]),
        made.run(listed, [3, 5], "b"),
        made.run(listed, [2, 2], budget=9),
    ]
    folders = made.write(tmp_path, runs)
    write_comparison(folders, tmp_path / "page.html", Progress(), "ssim", Gate())
    (files / "mine.csv").touch()
    assert (files / "budget.pdf").exists()
    write_comparison(folders[:2], tmp_path / "page.html", Progress(), "ssim", Gate())
    assert not (files / "budget.pdf").exists()
    assert (files / "mine.csv").exists()
    assert "differ in --budget" in capsys.readouterr().out


def test_repeats_of_one_target_say_what_every_question_needs(tmp_path, irg):
    runs = [made.run(made.targets(1)[:1], [seed], seed=seed) for seed in (1, 2)]
    status, found = compared(irg, *made.write(tmp_path, runs))
    assert (status, found["conditions"][0]["score"]) == (0, {"value": 1.5, "ci95": None})
    assert all(found[question]["needs"] for question in QUESTIONS)


def test_unscored_episodes_leave_work_undone(tmp_path, irg):
    listed = made.targets(3, ["bars"])
    made.write(tmp_path, [made.run(listed, [1, 2, None]), made.run(listed, [3, 4, 5], "b")])
    status, found = compared(irg, tmp_path)
    assert (status, found["problems"]) == (1, 1)


def test_mistakes_get_one_message(tmp_path, irg):
    runs = [made.run(made.targets(1, [name]), [1], name) for name in ("bars", "pies")]
    one, other = made.write(tmp_path, runs)
    for arguments, message in [
        ([one, one], "two runs or more"),
        ([one, tmp_path / "absent"], "does not exist"),
        ([one, other], "no target in common"),
        ([one, other, "-o", tmp_path], ".html file"),
    ]:
        result = irg("compare", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr
