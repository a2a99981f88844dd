"""The Gradio app in a real browser."""

import base64
import csv
import hashlib
import json
import re
import signal
import subprocess
import time

import itsdangerous
import pytest
from playwright.sync_api import expect

import irg_bench
from irg_bench.archive import Submission
from irg_bench.archive.packing import pack
from irg_bench.images import image_hash, load_image
from irg_bench.io.progress import Progress
from irg_bench.runs.folder import RunFolder
from leaderboard import votes
from leaderboard.rescoring import score_entry
from tests import toys
from tests.leaderboard.boards import (
    RELEASE,
    RELEASE_TARGETS,
    Games,
    add,
    new_board,
    serving,
    targets_of,
    twice,
)

pytestmark = pytest.mark.browser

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


def first_of(page, held):
    while not held:
        page.wait_for_timeout(20)
    return held[0]


def choose(page, side):
    page.wait_for_timeout(600)  # A click that comes sooner is not counted.
    page.get_by_role("button", name=side, exact=True).click()


def vote_left(page, board, user):
    page.locator(".irg-vote img").first.wait_for()
    left = page.get_by_role("img", name="Left").get_attribute("src")
    choose(page, "Left")
    expect(page.locator(".irg-vote")).to_contain_text("Your votes so far: 1")
    [vote] = votes.votes_by(board, user)
    shown = image_hash(load_image(base64.b64decode(left.split(",")[1])))
    assert shown == getattr(vote.pair, vote.choice).image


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
        expect(page.get_by_role("button", name="Next")).to_be_disabled()
        page.get_by_label("Category").select_option("photo")
        expect(page.locator("article h3")).to_contain_text(["photo", "photo"])

        page.goto(f"{url}/compare?a={id}&b={blank}")
        expect(page.locator("#difference")).to_have_text(f"{score - other:.1f}")
        page.goto(f"{url}/about")
        expect(page.locator(".irg-about")).to_contain_text("not which models made them")


@pytest.fixture(scope="module")
def site(tmp_path_factory, maker):
    """A served board with two games. It scores nothing, so that a new entry stays queued."""
    folder = tmp_path_factory.mktemp("site")
    board = new_board(folder / "store", maker.targets)
    wordy = "A very long description, with many words in it. " * 16
    archives = {
        "edit": maker.archive("edit"),
        "regenerate": maker.archive("regenerate", mode="regenerate"),
        "seeded": maker.seeded(1),
        "wordy": maker.archive("long", named("long", lambda request: wordy), max_turns=1),
    }
    ids = {name: add(board, archive, "bob").entry.id for name, archive in archives.items()}
    games = Games(folder, "structures", 4)
    for view in ("text", "layered"):
        ids[view] = add(games.board, games.archive(view, {"robot": "scripted"}, view=view)).entry.id
    with serving(board.store.path, maker.pictures, {"NO_SCORING": "1"}) as (_, url):
        yield board, url, ids


def named(name, function):
    function.name = name
    return function


def test_choices_made_while_an_answer_is_awaited_all_apply_and_outlast_back(page, site):
    _, url, ids = site
    page.goto(f"{url}/episodes")
    page.get_by_label("Entry").select_option(ids["seeded"])
    expect(page.locator(".irg-page")).to_contain_text("Describer 1")
    held = []
    page.route("**/views/**", lambda route: held.append(route))
    page.get_by_label("Category").select_option("dogs")
    page.get_by_label("Show").select_option("Worst first")
    while len(held) < 2:
        page.wait_for_timeout(20)
    for route in reversed(held):  # the older answer comes last
        route.continue_()
    page.unroute("**/views/**")

    def check():
        expect(page.locator("article h3")).to_contain_text(["dogs", "dogs"])
        expect(page.locator("article")).to_have_count(2)
        scores = [float(text) for text in page.locator(".final").all_inner_texts()]
        assert scores == sorted(scores)
        for label, value in (("Entry", ids["seeded"]), ("Category", "dogs"), ("Show", "worst")):
            expect(page.get_by_label(label)).to_have_value(value)

    check()
    page.locator(".irg-page a").click()
    page.wait_for_url("**/submissions/*")
    page.go_back()
    check()

    page.get_by_label("Entry").select_option(ids["text"])
    expect(page.locator("article")).to_have_count(4)
    expect(page.get_by_label("Category")).to_have_value("")
    page.clock.install()
    page.route("**/views/**", lambda route: None, times=1)  # never answered
    with page.expect_request("**/views/**"):
        page.get_by_label("Entry").select_option(ids["wordy"])
    page.clock.fast_forward(60_000)
    page.get_by_role("button", name="Try again").click()
    said = page.locator(".said").first
    expect(said).to_contain_text("A very long")
    assert said.evaluate("e => e.scrollHeight <= e.clientHeight && e.clientWidth > 400")


def test_compare_outlasts_a_reload_and_curves_can_be_cleared(page, site):
    _, url, ids = site
    page.goto(f"{url}/compare?a={ids['edit']}")
    page.get_by_label("B", exact=True).select_option(ids["layered"])
    page.get_by_label("A", exact=True).select_option(ids["text"])
    expect(page.get_by_label("B", exact=True)).to_have_value(ids["layered"])
    page.reload()
    expect(page.locator(".irg-compare")).to_contain_text(
        re.compile("view text.*view layered", re.S)
    )

    page.get_by_role("link", name="Curves").click()
    expect(page.get_by_role("img", name="Score by tokens").locator("g")).to_have_count(3)
    page.get_by_label("mode regenerate").uncheck()
    expect(page.get_by_role("img", name="Score by turn").locator("g")).to_have_count(2)
    page.get_by_role("button", name="Clear all").click()
    expect(page.locator(".plot")).to_have_count(0)
    page.get_by_label("Table").select_option(label="Structures, view text")
    expect(page.locator(".plot g")).to_have_count(1)


def test_the_ranking_finds_words_and_downloads_what_it_shows(page, site):
    _, url, ids = site
    page.goto(url)
    page.get_by_label("Find").fill("twice × DRAW")
    page.get_by_label("Mode").select_option("regenerate")
    page.reload()
    expect(page.locator("output")).to_have_text("1 of 3 entries shown.")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    [line] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert line["id"] == ids["regenerate"] and "robot" not in line
    assert list(line)[:4] == ["rank", "describer", "generator", "score"]

    expect(page.locator(".irg-unranked")).to_contain_text("long")
    held = []
    page.route("**/views/**", lambda route: held.append(route), times=1)
    page.get_by_label("Table").select_option(label="Structures, view text")
    page.get_by_label("Find").fill("no such")
    first_of(page, held).continue_()
    expect(page.locator(".irg-ranking")).to_contain_text("percentage of boards built exactly")
    page.keyboard.type(" robot")
    expect(page.get_by_label("Find")).to_have_value("no such robot")
    expect(page.locator("output")).to_have_text("0 of 1 entries shown.")
    expect(page.locator(".irg-unranked")).to_have_count(0)


def test_a_click_on_vote_is_stored_or_says_why_not(page, site):
    board, url, _ = site
    page.goto(f"{url}/vote")
    page.locator(".irg-vote img").first.wait_for()
    page.get_by_label("Your name").fill("")
    page.get_by_label("Your name").press_sequentially("Dee")
    vote_left(page, board, "dee")

    page.set_viewport_size({"width": 390, "height": 664})
    page.get_by_role("button", name="Enlarge: Left").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Target").click()
    expect(dialog.get_by_role("img")).to_have_attribute(
        "src", page.locator(".target img").get_attribute("src")
    )
    assert dialog.get_by_role("img").bounding_box()["width"] == 390
    dialog.get_by_role("button", name="Close").click()

    notice, right = page.locator("#irg-uncounted"), page.locator(".irg-choices button").last
    page.wait_for_timeout(600)
    place = right.bounding_box()
    right.dblclick()
    expect(page.locator(".irg-vote")).to_contain_text("Your votes so far: 2")
    expect(notice).to_contain_text("Your last click was not counted")
    expect(notice).to_be_in_viewport(ratio=1)
    assert right.bounding_box() == place
    assert len(votes.votes_by(board, "dee")) == 2


def test_a_vote_that_the_network_loses_says_so_and_can_be_cast_again_once(page, site):
    board, url, _ = site
    page.add_init_script("localStorage.irgName = 'eve'")
    page.goto(f"{url}/vote")
    notice, pair, held = page.locator("#irg-uncounted"), page.locator(".irg-vote"), []
    pair.locator("img").first.wait_for()

    def vote_through(network):
        page.route("**/gradio_api/run/**", network, times=1)
        choose(page, "Left")

    for network in (lambda route: route.fulfill(status=502), lambda route: held.append(route)):
        vote_through(network)
        expect(notice).to_contain_text("not counted yet")
    choose(page, "Tie")
    expect(pair).to_contain_text("Your votes so far: 1")
    expect(notice).to_be_hidden()
    shown = pair.get_attribute("data-pair")
    held[0].continue_()
    expect(notice).to_contain_text("answered already")
    expect(pair).to_have_attribute("data-pair", shown)
    assert [vote.choice for vote in votes.votes_by(board, "eve")] == ["tie"]

    # Gradio reloads the page after a broken connection.
    vote_through(lambda route: route.abort())
    expect(notice).to_contain_text("not counted: the connection was lost")
    with page.expect_event("load"):
        vote_through(lambda route: (route.fetch(), route.abort()))  # Only the answer is lost.
    expect(pair).to_contain_text("Your votes so far: 2")
    expect(notice).to_be_hidden()


def test_a_receipt_outlasts_a_reload_and_its_entry_can_be_corrected(page, site, maker):
    board, url, ids = site
    page.goto(f"{url}/submit")
    expect(page.get_by_label("Your name")).not_to_have_value("")
    page.get_by_label("Your name").fill("Dr. Ana Müller")
    upload(page, maker.archive("first", twice, seed=7, budget=99))
    expect(page.locator("#irg-receipt")).to_contain_text("Submitted")
    page.reload()
    expect(page.locator("#irg-receipt")).to_contain_text("Submitted")

    said = Submission(names={"describer": "Renamed"})
    again = maker.archive("again", twice, said=said, seed=7, budget=99)
    page.set_input_files("input[type=file]", again)
    expect(page.locator("#irg-receipt")).to_have_count(0)
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#irg-receipt h2")).to_have_text("Already on the board queued")
    entry = board.row(page.url.rpartition("=")[2]).entry
    score_entry(board, entry, board.judge(), Progress(shown=False))
    expect(page.locator("#irg-receipt h2")).to_have_text("Already on the board unranked")

    page.get_by_role("button", name="Correct one of your entries").click()
    page.get_by_label("Your entry").click()
    page.get_by_role("option", name="twice").click()
    expect(page.get_by_label("The describer's name")).to_have_value("python:twice")
    page.get_by_label("The describer's name").fill("Renamed")
    save = page.get_by_role("button", name="Save the correction")
    page.get_by_label("Your name").fill("")
    page.get_by_label("Your name").press("Enter")
    expect(page.get_by_text("Give your name first.")).to_be_visible()
    page.get_by_label("Your name").fill("Somebody else")
    save.click()
    expect(page.locator("#irg-refusal")).to_contain_text("Only its submitter, Dr. Ana Müller")
    page.get_by_label("Your name").fill("Dr. Ana Müller")
    save.click()
    expect(page.locator("#irg-receipt")).to_contain_text("Renamed")

    page.get_by_label("Your entry").click()
    page.get_by_role("option", name="view layered").first.click()  # added with no name
    expect(page.get_by_label("The robot's name")).to_be_visible()
    page.get_by_label("Notes").fill("From the command line")
    save.click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert board.row(ids["layered"]).entry.notes == "From the command line"

    page.get_by_role("link", name="Its page").click()
    expect(page.locator(".irg-entry")).to_contain_text("Submitted by Dr. Ana Müller")
    expect(page.locator(".irg-entry")).to_contain_text("by its submitter")


def test_an_entrys_page_scrolls_in_a_frame_like_the_hubs(page, site):
    _, url, _ = site
    hub = f"""<iframe src="{url}" width="700" height="700"></iframe><script>
      onmessage = ({{data}}) => {{ if (data.type === "SET_SCROLLING")
        document.querySelector("iframe").scrolling = data.enabled ? "yes" : "no"; }}</script>"""
    page.goto(f"{url}/robots.txt")
    page.set_content(hub)
    page.frame_locator("iframe").locator("tbody a").first.click()
    page.frame_locator("iframe").locator(".irg-entry").hover(position={"x": 50, "y": 50})
    expect(page.locator("iframe")).to_have_attribute("scrolling", "yes")
    page.mouse.wheel(0, 300)
    toys.wait_until(lambda: page.frames[1].evaluate("scrollY") > 0)


def test_stopping_with_a_page_open_prints_no_traceback(page, board, maker):
    with serving(board.store.path, maker.pictures, stderr=subprocess.PIPE) as (server, url):
        page.goto(f"{url}/vote")
        expect(page.get_by_role("status").first).to_contain_text("no pair for you")
        server.send_signal(signal.SIGINT)
        assert server.stderr.read().decode() == ""
        assert server.wait() == 0


def test_a_space_needs_sign_in_to_submit_and_to_vote(page, board, maker):
    add(board, maker.seeded(1))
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
        page.get_by_role("button", name="Correct one of your entries").click()
        expect(page.get_by_text("You have no entry yet.")).to_be_visible()
        upload(page, maker.seeded(2))
        toys.wait_until(lambda: len(board.standings().rows) == 2, 60)
    assert {row.entry.user for row in board.standings().rows.values()} == {"Ann", "anonymous"}
