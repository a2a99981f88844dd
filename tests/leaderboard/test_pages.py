"""The Gradio app in a real browser."""

import base64
import hashlib
import json
import re
import time

import itsdangerous
import pytest
from playwright.sync_api import expect

import irg_bench
from irg_bench.archive import Submission
from irg_bench.archive.packing import pack
from irg_bench.runs.folder import RunFolder
from leaderboard import votes
from tests import toys
from tests.leaderboard.boards import (
    RELEASE,
    RELEASE_TARGETS,
    Games,
    add,
    new_board,
    serving,
    targets_of,
)

# What HTML, Gradio's two template languages and Markdown would each act on.
MARKUP = "<img src=x onerror=alert(1)>${alert(2)}{{7}}*a*"
expect.set_options(timeout=40_000)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.set_default_timeout(60_000)
    troubles = []
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    elsewhere = re.compile(r"^https?://(?!127\.0\.0\.1:)")
    page.route(elsewhere, lambda route: (troubles.append(route.request.url), route.abort()))
    yield page
    page.close()
    assert troubles == []


def upload(page, file):
    page.set_input_files("input[type=file]", file)
    expect(page.locator(".file-preview")).to_contain_text(file.stem)
    page.get_by_role("button", name="Submit", exact=True).click()


def vote_left(page, board, user):
    page.locator(".irg-vote img").first.wait_for()
    left = page.get_by_role("img", name="Left").get_attribute("src")
    page.wait_for_timeout(600)
    page.get_by_role("button", name="Left").click()
    expect(page.locator(".irg-vote")).to_contain_text("Your votes so far: 1")
    [vote] = votes.votes_by(board, user)
    assert base64.b64decode(left.split(",")[1]) == votes.pictures(board, vote.pair)[vote.choice]


def test_a_real_run_is_uploaded_rescored_ranked_browsed_and_voted_on(page, tmp_path):
    board, runs = new_board(tmp_path / "store", targets_of(RELEASE)), {}
    for generator, names in (("sketch", {}), ("blank", {"generator": MARKUP})):
        options = {"out": tmp_path / generator, "limit": RELEASE_TARGETS, "progress": False}
        runs[generator] = irg_bench.play("reference", generator, **options)
        said = Submission(names=names, notes=MARKUP)
        pack(RunFolder.open(options["out"]), tmp_path / f"{generator}.zip", said, board.targets)
    score, other = (runs[name].score("ssim")["score"] for name in ("sketch", "blank"))
    (tmp_path / "junk.zip").write_text("junk")

    with serving(board.store.path, RELEASE) as (_, url):
        page.goto(url)
        expect(page.locator(".irg-ranking")).to_contain_text("Nothing is ranked yet")

        page.get_by_role("link", name="submit", exact=True).click()
        expect(page.get_by_label("Your name")).not_to_have_value("")
        page.get_by_label("Your name").fill("Ann")
        page.wait_for_function("localStorage.irgName === 'Ann'")
        upload(page, tmp_path / "junk.zip")
        expect(page.locator("#irg-refusal")).to_contain_text("not a zip file")
        page.reload()
        expect(page.get_by_label("Your name")).to_have_value("Ann")
        upload(page, tmp_path / "sketch.zip")
        expect(page.locator("#irg-receipt")).to_contain_text(f"Score {score:.1f}")
        [id] = board.standings().rows

        page.goto(f"{url}/vote")
        expect(page.get_by_role("status").first).to_contain_text("no pair for you")
        blank = add(board, tmp_path / "blank.zip", "bob").entry.id
        page.get_by_label("Your name").fill("Cy")
        page.get_by_label("Your name").press("Enter")
        expect(page.locator(".irg-vote")).to_be_visible()
        assert not any(word in page.content() for word in (id, blank, "sketch"))
        vote_left(page, board, "cy")

        for name in ("", "grid", "curves", f"episodes?entry={blank}", f"submissions/{blank}"):
            page.goto(f"{url}/{name}")
            expect(page.locator("bdi", has_text=MARKUP).first).to_be_visible()
        page.goto(url)
        page.select_option("select[name=generator]", "sketch (baseline)")
        expect(page.locator("tbody tr:visible .score > b")).to_have_text([f"{score:.1f}"])
        page.locator("tbody tr:visible a").first.click()
        page.get_by_role("link", name="Browse its episodes").click()
        expect(page.locator("article")).to_have_count(10)
        page.wait_for_function("document.querySelector('.strip figure + figure img').naturalWidth")
        page.get_by_role("button", name="Next").click()
        expect(page.locator("article")).to_have_count(RELEASE_TARGETS - 10)
        page.get_by_label("Category").click()
        page.get_by_role("option", name="photo").click()
        expect(page.locator("article h3")).to_contain_text(["photo", "photo"])

        page.goto(f"{url}/compare?a={id}&b={blank}")
        expect(page.locator("#difference")).to_have_text(f"{score - other:.1f}")
        page.goto(f"{url}/about")
        expect(page.locator(".irg-about")).to_contain_text("not which models made them")


def test_a_table_can_be_linked_to_and_menus_keep_to_an_entrys_game(page, board, maker, tmp_path):
    pictures = add(board, maker.seeded(1)).entry.id
    games, built = Games(tmp_path, "structures", 4), {}
    for view in ("text", "layered"):
        built[view] = add(games.board, games.archive(view, {"robot": "scripted"}, view=view))
    assert games.board.store.path == board.store.path

    with serving(board.store.path, maker.pictures) as (_, url):
        page.goto(url)
        page.get_by_label("Game and protocol").click()
        page.get_by_role("option", name="Structures, view text").click()
        expect(page.locator(".irg-ranking")).to_contain_text("view text")
        page.locator("tbody a").first.click()
        page.go_back()
        expect(page.locator(".irg-ranking")).to_contain_text("view text")

        page.goto(f"{url}/submissions/{built['text'].entry.id}")
        page.get_by_role("link", name="Compare it with another").click()
        expect(page.locator(".irg-compare")).to_contain_text("Structures, view layered")

        page.goto(f"{url}/episodes?entry={pictures}")
        page.get_by_label("Category").click()
        page.get_by_role("option", name="dogs").click()
        expect(page.locator("article")).to_have_count(2)
        page.get_by_label("Entry").click()
        page.get_by_role("option", name="view text").click()
        expect(page.locator("article")).to_have_count(4)
        expect(page.get_by_label("Category")).to_have_value("All categories")


def test_a_space_needs_sign_in_to_submit_and_to_vote(page, board, maker):
    add(board, maker.seeded(1), "bob")
    secret, nowhere = "test-secret", "http://127.0.0.1:9"
    space = {
        "SYSTEM": "spaces",
        "SPACE_ID": "owner/board",
        "OAUTH_CLIENT_ID": "test",
        "OAUTH_CLIENT_SECRET": secret,
        "OAUTH_SCOPES": "openid profile",
        "OPENID_PROVIDER_URL": nowhere,
    }
    with serving(board.store.path, maker.pictures, space) as (_, url):
        page.goto(f"{url}/vote")
        expect(page.get_by_role("status").first).to_contain_text("Sign in with your Hub account")
        file = {"name": "a.zip", "mimeType": "application/zip", "buffer": b"a"}
        refused = page.request.post(f"{url}/gradio_api/upload", multipart={"files": file})
        assert refused.status == 401

        # The session that Gradio writes once the Hub has signed somebody in.
        profile = {"name": "Ann", "preferred_username": "Ann", "profile": "", "picture": ""}
        info = {"userinfo": profile, "access_token": "t", "expires_at": time.time() + 3600}
        signer = itsdangerous.TimestampSigner(hashlib.sha256(f"{secret}-v4".encode()).hexdigest())
        session = signer.sign(base64.b64encode(json.dumps({"oauth_info": info}).encode()))
        page.context.add_cookies([{"name": "session", "value": session.decode(), "url": url}])

        page.reload()
        vote_left(page, board, "ann")
        page.goto(f"{url}/submit")
        upload(page, maker.seeded(2))
        toys.wait_until(lambda: len(board.standings().rows) == 2, 60)
    assert {row.entry.user for row in board.standings().rows.values()} == {"ann", "bob"}
