import csv
import io

import pyarrow.parquet
import pytest
from playwright.sync_api import expect

from irg_bench.archive import Submission
from leaderboard import results
from leaderboard.pages import views
from tests.leaderboard.boards import add

FORMULAS = {"describer": "=HYPERLINK(1);+SUM(2)", "generator": "@模型"}


def test_names_are_no_formulas_in_the_csv_and_unchanged_in_parquet(board, maker):
    row = add(board, maker.archive("formulas", said=Submission(names=FORMULAS), seed=30))
    [line] = csv.DictReader(io.StringIO(results.as_csv([row]).decode("utf-8-sig")))
    assert (line["describer"], line["generator"]) == ("'=HYPERLINK(1);'+SUM(2)", "'@模型")
    assert float(line["score"]) == row.summary["score"]
    assert float(line["gain"]) == row.summary["measures"]["gain"]
    [kept] = pyarrow.parquet.read_table(io.BytesIO(results.as_parquet([row]))).to_pylist()
    assert {role: kept[role] for role in FORMULAS} == FORMULAS


def test_unranked_runs_of_one_pair_are_told_apart_by_their_mode(board, maker):
    for mode in ("edit", "regenerate"):
        board.submit(maker.archive(f"short-{mode}", mode=mode, limit=1), None)
    listed = views.unranked(board.standings().unranked)
    assert "mode edit" in listed and "mode regenerate" in listed


def test_an_empty_export_explains_itself(command, tmp_path):
    assert command("export", "--out", tmp_path / "site").exit_code == 0
    assert "Nothing is ranked yet" in (tmp_path / "site" / "index.html").read_text()


@pytest.mark.slow
def test_exporting_again_removes_a_hidden_entry_and_spares_other_files(
    board, maker, command, tmp_path
):
    site, id = tmp_path / "site", add(board, maker.seeded(1)).entry.id
    command("export", "--out", site)
    (site / "submissions" / "mine.html").write_text("mine")
    command("hide", id)
    command("export", "--out", site)
    assert [file.name for file in site.glob("submissions/*")] == ["mine.html"]
    assert not any(b"Describer 1" in file.read_bytes() for file in site.glob("*.*"))

    (site / "index.html").write_text("my home page")
    assert command("export", "--out", site).exit_code == 2


@pytest.mark.browser
def test_the_static_ranking_sorts_and_holds_a_partner_fixed(
    board, maker, command, tmp_path, browser
):
    for seed in (1, 2, 3):
        add(board, maker.seeded(seed))
    command("export", "--out", tmp_path / "site")
    page = browser.new_page(viewport={"width": 320, "height": 800})
    page.goto((tmp_path / "site" / "index.html").as_uri())
    names = page.locator(".irg-ranking tbody tr:visible td:nth-child(2) a")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    score = page.locator("td.score").first.bounding_box()
    assert score["x"] + score["width"] <= 320

    for expected in ("123", "321"):
        page.get_by_role("button", name="Describer").click()
        assert [name.strip()[-1] for name in names.all_inner_texts()] == list(expected)
    page.select_option("select[name=generator]", "Generator 1")
    assert [name.strip() for name in names.all_inner_texts()] == ["Describer 3", "Describer 1"]
    names.first.click()
    assert "Describer 3" in page.inner_text("h1")
    page.go_back()
    expect(page.locator("select[name=generator]")).to_have_value("Generator 1")
    expect(names).to_have_count(2)
    page.close()
