import errno
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from irg_bench.people.voting import votes
from irg_bench.people.voting.freezing import find_study
from tests.voting.studies import fetch, post, served, stored_votes


def vote(link, rater, step, side="left"):
    return post(link, "vote", rater=rater, trial=step["trial"]["id"], side=side, seconds=1)


def test_many_raters_who_submit_everything_twice_are_each_counted_once(study_with):
    study = study_with(pairs=4, votes_per_pair=6, min_check_accuracy=0)

    def take_part(rater):
        step = post(server.link, "join", rater=rater)
        while "trial" in step:
            with ThreadPoolExecutor(2) as twice:
                step, repeat = twice.map(vote, [server.link] * 2, [rater] * 2, [step] * 2)
            assert step == repeat
        return step["finish"]["votes"]

    with served(study) as server, ThreadPoolExecutor(6) as pool:
        assert list(pool.map(take_part, "abcdef")) == [5] * 6
    assert len({(v["rater"], v["pair"]) for v in stored_votes(study)}) == 30
    assert len(stored_votes(study)) == 30


def test_a_vote_that_cannot_be_saved_is_not_confirmed(study_with, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with served(study := study_with()) as server:
        step = post(server.link, "join", rater="ann")
        with monkeypatch.context() as patch:
            patch.setattr(votes, "append_lines", full)
            assert vote(server.link, "ann", step)["status"] == 507
        assert vote(server.link, "ann", step)["trial"]["number"] == 2
    assert len(stored_votes(study)) == 1


def test_bad_requests_store_nothing(study_with):
    with served(study := study_with()) as server:
        link = server.link
        step = post(link, "join", rater="ann")
        post(link, "join", rater="bob")
        good = {"rater": "ann", "trial": step["trial"]["id"], "side": "left", "seconds": 1}
        for change in ({"side": "a"}, {"seconds": -1}, {"seconds": float("nan")}, {"rater": "bob"}):
            assert post(link, "vote", **good | change)["status"] == 400
        for body in (b"", b"[]", b"\xff", b"{" * 5000):
            assert fetch(link + "vote", body)[0] == 400
        assert vote(link, "never joined", step)["status"] == 403
        assert post(link, "join", rater="Ann ")["status"] == 409
    assert stored_votes(study) == []


def test_only_the_page_is_served_and_only_by_its_link(study_with):
    with served(study_with()) as server:
        root = server.link.rsplit("/", 2)[0] + "/"
        assert fetch(root) == fetch(server.link) == fetch(server.link[:-1])
        for headers in ({"Host": "study.example"}, {"X-Forwarded-For": "somebody"}):
            assert fetch(root, headers=headers)[0] == 404
        for path in ("study.json", "votes.jsonl", "../study.json", "image/0/left"):
            assert fetch(server.link + path)[0] == 404
        assert post(root + "guess/", "join", rater="ann")["status"] == 404


def test_a_second_server_and_a_busy_port_are_refused(irg, runs, study_with):
    with served(study := study_with()) as server:
        assert "Another irg vote is serving" in irg("vote", study.path, "--port", 0).stderr
        busy = irg("vote", *runs, "--port", server.server_address[1])
        assert busy.exit_code == 2 and "--port" in busy.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_the_command_resumes_after_a_kill_and_takes_the_vote_that_was_on_screen(runs):
    def start():
        command = [sys.executable, "-m", "irg_bench", "vote", *runs, "--port", "0"]
        return subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def link_of(process):
        return next(line for line in process.stdout if "http://127.0.0.1:" in line).split()[-1]

    with start() as process:
        try:
            link = link_of(process)
            step = vote(link, "ann", post(link, "join", rater="ann"))
        finally:
            process.kill()
    with start() as process:
        try:
            assert vote(link_of(process), "ann", step)["trial"]["number"] == 3
        finally:
            process.send_signal(signal.SIGINT)
        assert "Too few votes to tell" in process.stdout.read()
    assert process.returncode == 0
    assert len(stored_votes(find_study(runs))) == 2
