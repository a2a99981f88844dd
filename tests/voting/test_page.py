"""The voting page in Chromium."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.voting.studies import closer, rate, served, stored_votes

pytestmark = pytest.mark.browser

KEYS = {"left": "ArrowLeft", "right": "ArrowRight"}


def join(page, link, name="Ann"):
    page.goto(link)
    page.get_by_label("Pseudonym").fill(name)
    page.get_by_role("button", name="Agree and start").click()


def wait_for_pair(page, number):
    page.locator("#progress", has_text=f"Pair {number} of").wait_for()
    page.locator("[data-side=tie]:enabled").wait_for()


def seen(page):
    """The three pictures as they appear on the screen, the attempts from left to right."""
    target, *attempts = (page.locator(f"#{place}") for place in ("target", "left", "right"))
    attempts.sort(key=lambda image: image.bounding_box()["x"])
    shots = (
        Image.open(io.BytesIO(image.screenshot(caret="initial"))) for image in (target, *attempts)
    )
    return [shot.convert("RGB").resize((32, 32)) for shot in shots]


def test_a_rater_who_votes_by_eye_is_recorded_for_the_closer_picture_and_learns_nothing(
    page, study_with
):
    study = study_with(pairs=4, turn_share=0, completion_code="<i>C0DE</i>", consent="<b>Fine</b>")
    heard, markup = [], set()
    page.on("response", lambda response: heard.append(response))
    with served(study) as server:
        page.goto(server.link + "?rater=Ann")
        expect(page.locator("#consent")).to_have_text("<b>Fine</b>")
        page.get_by_role("button", name="Agree and start").click()
        for number in range(1, 6):
            wait_for_pair(page, number)
            markup.add(re.sub(r"[0-9a-f]{32}|\d+", "", page.content()))
            page.keyboard.press(KEYS[closer(*seen(page))])
        expect(page.locator("#code")).to_have_text("<i>C0DE</i>")
        told = [r.url + (r.text() if r.request.method == "POST" else "") for r in heard]
    assert [(vote["rater"], vote["choice"]) for vote in stored_votes(study)] == [("ann", "a")] * 5
    # The check's markup is that of any other pair.
    assert len(markup) == 1
    assert not re.search(r"careful|sloppy|secret|check|final|[0-9a-f]{64}", " ".join(told))
    assert not re.search(r"careful|sloppy|secret|C0DE", markup.pop())


def test_nothing_is_voted_until_the_pictures_have_loaded(page, study_with):
    with served(study := study_with()) as server:
        page.route("**/right?*", lambda route: route.abort())
        join(page, server.link)
        expect(page.locator("#trouble")).to_contain_text("did not load")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("[data-side=left]")).to_be_disabled()
        page.unroute("**/right?*")
        page.get_by_role("button", name="Try again").click()
        wait_for_pair(page, 1)
    assert stored_votes(study) == []


def test_a_held_key_votes_once_and_a_reload_shows_the_same_pair(page, study_with):
    with served(study := study_with()) as server:
        join(page, server.link)
        wait_for_pair(page, 1)
        page.keyboard.down("ArrowDown")
        wait_for_pair(page, 2)
        page.keyboard.down("ArrowDown")
        before = seen(page)
        page.reload()
        wait_for_pair(page, 2)
        assert seen(page) == before
    assert [vote["choice"] for vote in stored_votes(study)] == ["tie"]


def test_a_vote_cast_while_the_server_is_down_is_saved_when_it_is_back(page, study_with):
    with served(study := study_with()) as server:
        join(page, server.link)
        wait_for_pair(page, 1)
    page.get_by_role("button", name="Tie").click()
    expect(page.locator("#trouble")).to_contain_text("not saved yet")
    with served(study, server.server_address[1]):
        page.get_by_role("button", name="Try again").click()
        wait_for_pair(page, 2)
    assert len(stored_votes(study)) == 1


def test_a_picture_that_hangs_gives_a_message_and_another_try(page, study_with):
    page.clock.install()
    with served(study_with()) as server:
        page.route("**/right?*", lambda route: None)
        with page.expect_request("**/right?*"):
            join(page, server.link)
        page.clock.fast_forward(21_000)
        expect(page.locator("#trouble")).to_contain_text("did not load")
        page.unroute_all(behavior="ignoreErrors")
        page.get_by_role("button", name="Try again").click()
        wait_for_pair(page, 1)


def test_a_proxys_own_answer_is_never_taken_for_a_saved_vote(page, study_with):
    answers = [(502, '{"message": "Bad gateway"}'), (200, '{"status": 403}'), (502, "null")]
    with served(study := study_with()) as server:
        join(page, server.link)
        wait_for_pair(page, 1)
        for (status, body), button in zip(answers, ["Tie", "Try again", "Try again"], strict=True):
            page.route(
                "**/vote",
                lambda route, _, s=status, b=body: route.fulfill(status=s, body=b),
                times=1,
            )
            with page.expect_response("**/vote"):
                page.get_by_role("button", name=button).click()
            expect(page.locator("#trouble:visible")).to_contain_text("not saved yet")
        page.get_by_role("button", name="Try again").click()
        wait_for_pair(page, 2)
    assert [vote["choice"] for vote in stored_votes(study)] == ["tie"]


def test_a_pseudonym_edited_from_the_link_survives_a_reload(page, study_with):
    with served(study_with()) as server:
        join(page, server.link + "?rater=typo", "Ann")
        wait_for_pair(page, 1)
        page.keyboard.press("ArrowDown")
        wait_for_pair(page, 2)
        page.reload()
        wait_for_pair(page, 2)
        expect(page.locator("#name")).to_have_text("Ann")
        page.goto(server.link + "?rater=bob")
        expect(page.get_by_label("Pseudonym")).to_have_value("bob")


def test_a_full_study_says_so_before_consent_and_still_gives_raters_their_code(page, study_with):
    study = study_with(pairs=2, votes_per_pair=1, completion_code="C0DE")
    with served(study) as server:
        rate(server.site.booth, "ann")
        page.goto(server.link)
        expect(page.get_by_role("heading", name="This study is full")).to_be_visible()
        expect(page.locator("#consent")).to_be_hidden()
        for name, shown in (("bob", "Nobody has joined"), ("Ann", "C0DE")):
            page.get_by_label("Pseudonym").fill(name)
            page.get_by_role("button", name="Continue", exact=True).click()
            expect(page.get_by_text(shown)).to_be_visible()
    assert "bob" not in study.votes_path.read_text()


def test_a_phone_enlarges_each_picture_and_no_vote_is_cast_meanwhile(page, study_with):
    page.set_viewport_size({"width": 375, "height": 600})
    with served(study := study_with()) as server:
        join(page, server.link)
        wait_for_pair(page, 1)
        page.get_by_label("Enlarge the first attempt").click()
        large = page.locator("dialog img")
        assert large.bounding_box()["width"] == 375
        page.keyboard.press("ArrowLeft")
        page.locator("dialog").get_by_role("button", name="Right").click()
        assert large.evaluate("i => i.src") == page.locator("#right").evaluate("i => i.src")
        page.get_by_role("button", name="Close").click()
        wait_for_pair(page, 1)
    assert stored_votes(study) == []


def test_a_pseudonym_in_use_is_not_taken_over_by_accident(page, study_with):
    with served(study_with()) as server:
        server.site.booth.join("ann")
        join(page, server.link)
        expect(page.locator("#refusal")).to_contain_text("in use")
        page.get_by_role("button", name="That was me").click()
        wait_for_pair(page, 1)


def test_pictures_and_buttons_fit_a_laptop_and_a_phone_without_scrolling(page, study_with):
    with served(study_with()) as server:
        join(page, server.link)
        wait_for_pair(page, 1)
        for width, height in [(1366, 650), (375, 600), (320, 520), (740, 340)]:
            page.set_viewport_size({"width": width, "height": height})
            boxes = [part.bounding_box() for part in page.locator("img, [data-side]").all()]
            for box in boxes:
                assert 0 <= box["x"] <= width - box["width"]
                assert 0 <= box["y"] <= height - box["height"]
            assert boxes[1]["width"] == pytest.approx(boxes[2]["width"], abs=1)
            assert min(box["width"] for box in boxes[:3]) >= 140
