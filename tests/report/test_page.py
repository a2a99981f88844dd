"""The report, in a real browser with no network."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from irg_bench import Reply
from irg_bench.io.progress import Progress
from irg_bench.judges.judge import Label, Verdict
from irg_bench.report.page import write_report
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.run import score_run
from tests import toys

pytestmark = pytest.mark.browser

MARKUP = "</p></script><img src=x onerror=\"document.title='ran'\"> $x_$ {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def report(tmp_path_factory, irg):
    folder = tmp_path_factory.mktemp("report")
    targets = toys.target_folder(folder, {"cats": 3, "<b>$5_^$": 2})
    special = {toys.picture(f"cats{n}").tobytes(): n for n in range(3)}

    def describe(request):
        which = special.get(request.messages[0].images[0].tobytes())
        if which == 0:
            raise RuntimeError(MARKUP)
        return {1: Reply(stop="refusal"), 2: MARKUP}.get(which) or toys.describe(request)

    describe.name = MARKUP
    run = toys.play(folder, describe, targets=targets, max_turns=3)
    assert irg("report", run.path, "--judge", "ssim").exit_code == 0
    alone = shutil.copy(run.path / "report.html", tmp_path_factory.mktemp("sent"))
    return run, alone


@pytest.fixture
def page(browser, report):
    page = browser.new_context(offline=True).new_page()
    errors = []
    page.on("pageerror", errors.append)
    page.goto(f"file://{report[1]}")
    yield page
    page.context.close()
    assert errors == []


def shown(page, attribute):
    return [e.get_attribute(attribute) for e in page.locator("article:visible").all()]


def test_the_page_stands_alone_with_the_score_and_every_picture(page, report):
    assert page.inner_text("#score") == f"{report[0].score('ssim')['score']:.1f}"
    assert "1 of 5 episodes are unscored" in page.inner_text(".notice")
    widths = page.evaluate(
        """() => Promise.all([...document.images].map(async (image) => {
            image.loading = "eager"; await image.decode(); return image.naturalWidth; }))"""
    )
    assert len(widths) == 3 + 5 + 3 * 3
    assert min(widths) > 0


def test_text_from_users_and_models_stays_text(page):
    assert page.title() != "ran"
    assert MARKUP in page.inner_text("h1")
    assert page.locator(".said").all_text_contents().count(MARKUP) == 3
    assert page.locator("img[src=x]").count() == 0


def test_episodes_sort_by_score_with_the_unscored_last(page):
    for order, reverse in (("Best first", True), ("Worst first", False)):
        page.select_option("[name=sort]", label=order)
        *scores, last = shown(page, "data-score")
        assert last is None
        assert scores == sorted(scores, key=float, reverse=reverse)


def test_episodes_filter_by_category_outcome_and_words(page):
    page.select_option("[name=category]", "<b>$5_^$")
    assert page.inner_text("#count") == "2 of 5 episodes"
    page.select_option("[name=category]", "cats")
    page.select_option("[name=outcome]", "refused")
    assert shown(page, "data-score") == ["0.0"]
    page.select_option("[name=outcome]", "")
    page.fill("[name=text]", "ONERROR")
    assert sorted(shown(page, "data-outcome")) == ["error", "max_turns"]


def test_a_rendering_enlarges_beside_its_target_and_keys_step_through_turns(page):
    page.get_by_label("Enlarge Turn 1").first.click()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert [i.get_attribute("alt") for i in page.locator("#zoom img").all()] == [
        "Target",
        "Turn 3",
    ]
    page.keyboard.press("Escape")
    assert not page.locator("#zoom").is_visible()


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_view_survives_going_back_and_can_be_sent_as_an_address(page):
    page.select_option("[name=category]", "cats")
    page.select_option("[name=sort]", label="Best first")
    before, address = shown(page, "data-order"), page.url
    assert len(before) == 3 and before != sorted(before)
    page.goto("about:blank")
    page.go_back()
    assert shown(page, "data-order") == before
    other = page.context.new_page()
    other.goto(address)
    assert shown(other, "data-order") == before
    expect(other.locator("[name=category]")).to_have_value("cats")


def test_sorting_while_scrolled_shows_the_top_of_the_list(page):
    page.set_viewport_size({"width": 1366, "height": 500})
    page.locator("article").last.scroll_into_view_if_needed()
    page.select_option("[name=sort]", label="Best first")
    heading = page.locator("article h3").first
    expect(heading).to_be_in_viewport(ratio=1)
    bar = page.locator("#controls").bounding_box()
    assert heading.bounding_box()["y"] >= bar["y"] + bar["height"]


def test_notes_are_searched_and_a_hit_is_marked_and_scrolled_to(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.fill("[name=text]", "TOKENS")
    assert page.inner_text("#count") == "3 of 5 episodes"
    page.fill("[name=text]", "turn 3:  i see")
    page.locator("#top-of-list").evaluate("heading => heading.scrollIntoView()")
    hit = page.locator("mark").first
    expect(hit).to_have_text("Turn 3: I see")
    expect(hit).to_be_in_viewport(ratio=0.99)
    page.fill("[name=text]", "")
    expect(page.locator("article").first.locator("mark")).to_have_count(0)


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (375, 600)])
def test_an_enlarged_frame_opens_at_its_top_with_buttons_to_step(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.get_by_label("Enlarge Turn 1").last.click()
    for part in ("#zoom .title", "#zoom img", "#zoom .bar"):
        for element in page.locator(part).all():
            expect(element).to_be_in_viewport(ratio=0.99)
    page.get_by_label("Next frame").click()
    assert page.locator("#zoom .title span:first-child").all_inner_texts() == ["Target", "Turn 2"]


def opened(browser, path):
    page = browser.new_page(viewport={"width": 1000, "height": 800})
    page.goto(path.as_uri())
    return page


def test_a_choice_enlarges_beside_the_grid_of_its_own_round(browser, irg, tmp_path):
    game = ["--game", "grounding", "--matcher", "scripted", "--rounds", 2]
    assert irg("run", *game, "--split", "dev", "--limit", 1, "--out", tmp_path).exit_code == 0
    with opened(browser, tmp_path / "report.html") as page:
        page.get_by_label("Enlarge Round 2 · Target 1", exact=True).click()
        titles = page.locator("#zoom .title").all_inner_texts()
        assert titles == ["Round 2 · Candidates", "Round 2 · Target 1"]


def test_a_turn_shows_the_requests_that_the_players_received(browser, irg, tmp_path):
    received = []

    def describe(request):
        received.append(request)
        return f"<think>hidden</think>{MARKUP} {len(received)}"

    run = toys.play(tmp_path, describe, limit=1)
    assert irg("report", run.path, "--judge", "ssim").exit_code == 0
    with opened(browser, run.path / "report.html") as page:
        page.get_by_label("Requests of Turn 2").click()
        expect(page.locator("#requests section")).to_have_count(2)
        describer, generator = page.locator("#requests section").all()
        parts = [part for message in received[1].messages for part in message.content]
        texts = [part for part in parts if isinstance(part, str)]
        raw = f"<think>hidden</think>{MARKUP} 2"
        assert describer.locator("pre").all_text_contents() == [*texts, raw]
        assert describer.locator("img").count() == len(parts) - len(texts) == 2
        assert generator.locator("pre").all_text_contents() == [f"{MARKUP} 2"]

    log = run.path / "episodes" / "00000.jsonl"
    first = json.loads(log.read_text().splitlines()[0])
    log.write_text(log.read_text().replace(first["request"], "other"))
    assert irg("report", run.path, "--judge", "ssim").exit_code == 0
    with opened(browser, run.path / "report.html") as page:
        page.get_by_label("Requests of Turn 2").click()
        expect(page.locator("#requests")).to_contain_text("cannot be rebuilt")


class Explaining:
    name, version, note = "explaining", "1", ""

    def score(self, target, renderings):
        labels = (*(Label(f"m{n}", "") for n in range(5)), Label("Jul", MARKUP), Label("", "Extra"))
        return [Verdict(60, lost={"colour": 10, "text": 30}, labels=labels) for _ in renderings]


def test_lost_points_and_labels_are_shown_and_can_be_found(browser, tmp_path):
    folder = RunFolder.open(toys.play(tmp_path, limit=2, max_turns=1).path)
    with opened(browser, write_report(folder, score_run(folder, Explaining(), Progress()))) as page:
        assert page.locator("#lost tr").last.inner_text().split() == ["Overall", "10.0", "30.0"]
        why = page.locator(".why").first
        why.scroll_into_view_if_needed()
        assert why.inner_text().split()[:4] == ["text", "−30.0", "colour", "−10.0"]
        expect(why).to_contain_text(f"“{MARKUP}” for “Jul”")
        page.fill("[name=text]", "extra")
        expect(why.locator("mark")).to_be_visible()
