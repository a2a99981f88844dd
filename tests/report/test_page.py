"""The report, in a real browser with no network."""

import shutil

import pytest

from irg_bench import Reply
from tests import toys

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
    assert len(widths) == 2 + 5 + 3 * 3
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
    assert [i.get_attribute("alt") for i in page.locator("dialog img").all()] == [
        "Target",
        "Turn 3",
    ]
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
