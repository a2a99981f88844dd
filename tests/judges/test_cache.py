import json
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import irg_bench
from irg_bench.errors import InputError
from irg_bench.judges.cache import VerdictLog, score_pairs
from irg_bench.judges.judge import Verdict


class RedJudge:
    """Scores a rendering by its red value, unless `special` has something else for that value."""

    name, note = "red:a/b", ""

    def __init__(self, version="1", special=None):
        self.version, self.special, self.seen = version, special or {}, []

    def score(self, target, renderings):
        return [self.verdict(rendering.getpixel((0, 0))[0]) for rendering in renderings]

    def verdict(self, red):
        self.seen.append(red)
        answer = self.special.get(red, Verdict(red, raw=f"red is {red}"))
        if isinstance(answer, BaseException):
            raise answer
        return answer


def load(name):
    if name == "lost":
        raise InputError("The image is lost.")
    return Image.new("RGB", (4, 4), (int(name), 0, 0))


def pairs(*reds):
    return [("0", str(red)) for red in reds]


def scores(verdicts):
    return [verdict.score for verdict in verdicts.values()]


def records(folder):
    (path,) = folder.glob("*.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_second_scoring_loads_nothing_and_keeps_the_raw_verdicts(tmp_path):
    first = score_pairs(RedJudge(), pairs(0, 20, 20), load, tmp_path)
    assert first == {
        ("0", "0"): Verdict(0, raw="red is 0"),
        ("0", "20"): Verdict(20, raw="red is 20"),
    }
    assert score_pairs(RedJudge(), pairs(0, 20), pytest.fail, tmp_path) == first


def test_another_version_of_the_judge_is_asked_afresh(tmp_path):
    score_pairs(RedJudge("1"), pairs(10), load, tmp_path)
    newer = RedJudge("2", {10: Verdict(77)})
    assert scores(score_pairs(newer, pairs(10), load, tmp_path)) == [77]


@pytest.mark.parametrize("bad", [100.01, -1, float("nan"), float("inf"), "80", True, None])
def test_a_bad_score_is_unscored_logged_and_asked_for_again(tmp_path, bad):
    judge = RedJudge(special={10: Verdict(bad, raw="words")})
    (verdict,) = score_pairs(judge, pairs(10), load, tmp_path).values()
    assert verdict.score is None and verdict.reason
    assert [(r["score"], r["raw"]) for r in records(tmp_path)] == [(None, "words")]
    assert scores(score_pairs(RedJudge(), pairs(10), load, tmp_path)) == [10]


def test_a_numpy_score_is_stored_as_a_number(tmp_path):
    score_pairs(RedJudge(special={1: Verdict(np.float32(2.5))}), pairs(1), load, tmp_path)
    assert records(tmp_path)[0]["score"] == 2.5


def test_one_bad_pair_does_not_cost_the_others_their_scores(tmp_path):
    judge = RedJudge(special={20: RuntimeError("out of memory")})
    result = score_pairs(judge, [*pairs(10, 20, "lost", 30), ("lost", "10")], load, tmp_path)
    assert scores(result) == [10, None, None, 30, None]
    assert "out of memory" in result["0", "20"].reason
    assert result["0", "lost"].reason == result["lost", "10"].reason == "The image is lost."


@pytest.mark.parametrize("stop", [InputError("No quota."), KeyboardInterrupt()])
def test_paid_verdicts_survive_a_stop_and_scoring_resumes(tmp_path, stop, monkeypatch):
    judge = RedJudge(special={30: stop})
    with monkeypatch.context() as patch, pytest.raises(type(stop)):
        patch.setattr("irg_bench.judges.cache.BATCH_SIZE", 1)
        score_pairs(judge, pairs(10, 20, 30, 40), load, tmp_path)
    again, steps = RedJudge(), []
    result = score_pairs(again, pairs(10, 20, 30, 40), load, tmp_path, lambda *s: steps.append(s))
    assert (scores(result), again.seen) == ([10, 20, 30, 40], [30, 40])
    assert steps == [(0, 2), (2, 2)]


def test_damaged_lines_cost_only_their_own_verdicts(tmp_path):
    score_pairs(RedJudge(), pairs(10, 20, 30), load, tmp_path)
    (path,) = tmp_path.glob("*.jsonl")
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"\xff[\n" + lines[1] + lines[2][:40])
    again = RedJudge()
    assert scores(score_pairs(again, pairs(10, 20, 30), load, tmp_path)) == [10, 20, 30]
    assert again.seen == [10, 30]


def test_a_newer_format_is_refused(tmp_path):
    score_pairs(RedJudge(), pairs(10), load, tmp_path)
    (path,) = tmp_path.glob("*.jsonl")
    path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(InputError, match="Upgrade"):
        score_pairs(RedJudge(), pairs(10), load, tmp_path)


def test_a_folder_that_cannot_be_written_gives_way_to_the_users_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    unwritable = tmp_path / "file" / "scores"
    monkeypatch.setenv("IRG_CACHE", str(tmp_path / "cache"))
    assert scores(score_pairs(RedJudge(), pairs(10), load, unwritable)) == [10]
    assert scores(score_pairs(RedJudge(), pairs(10), pytest.fail, unwritable)) == [10]
    monkeypatch.setenv("IRG_CACHE", str(unwritable))
    assert scores(score_pairs(RedJudge(), pairs(20), load, unwritable)) == [20]


def test_few_images_are_in_memory_at_once(tmp_path):
    alive, most = weakref.WeakValueDictionary(), []

    def counted(name):
        alive[name] = image = load(name)
        most.append(len(alive))
        return image

    score_pairs(RedJudge(), pairs(*range(1, 100)), counted, tmp_path)
    assert max(most) <= 10


def test_scorers_that_share_a_folder_lose_nothing(tmp_path):
    def score(red):
        score_pairs(RedJudge(), pairs(red), load, tmp_path)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(score, range(24)))
    assert sorted(record["score"] for record in records(tmp_path)) == list(range(24))


def test_a_parallel_judge_scores_targets_at_the_same_time(tmp_path, monkeypatch):
    monkeypatch.setattr("irg_bench.judges.cache.threads", lambda: 2)
    together, loaders = threading.Barrier(2), set()

    class Parallel(RedJudge):
        parallel = True

        def verdict(self, red):
            if red:
                together.wait(30)
            return Verdict(red)

    def load_here(name):
        loaders.add(threading.current_thread())
        return load(name)

    wanted = [(str(red), str(red)) for red in range(7)]
    assert scores(score_pairs(Parallel(), wanted, load_here, tmp_path)) == list(range(7))
    assert (len(records(tmp_path)), loaders) == (7, {threading.current_thread()})


@pytest.mark.slow
def test_similarity_reads_the_cache_once_however_many_pairs_there_are(monkeypatch):
    images, reads, read = [load(red) for red in range(100)], [], VerdictLog.read
    monkeypatch.setattr(VerdictLog, "read", lambda log: reads.append(log) or read(log))
    assert irg_bench.similarity(images, images, "ssim") == [100] * 100
    assert len(reads) == 1
