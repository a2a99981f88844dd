import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from irg_bench.players.local.batching import Batcher

FOR_EVER = 600


def call_all(batcher, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return [pool.submit(batcher, item) for item in items]


def test_calls_at_once_share_one_batch_and_each_gets_its_own_answer():
    batches = []

    def run(items):
        batches.append(sorted(items))
        return [item * 10 for item in items]

    calls = call_all(Batcher(run, size=4, patience=FOR_EVER), range(4))
    assert [call.result() for call in calls] == [0, 10, 20, 30]
    assert batches == [[0, 1, 2, 3]]


def test_many_callers_never_exceed_the_size_or_overlap():
    running, seen = threading.Lock(), []

    def run(items):
        assert running.acquire(blocking=False) and len(items) <= 3
        seen.extend(items)
        threading.Event().wait(0.0005)
        running.release()
        return items

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(Batcher(run, size=3, patience=0.001), range(300)))
    assert answers == sorted(seen) == list(range(300))


def test_a_bad_item_fails_only_its_own_caller():
    batcher = Batcher(lambda items: [12 // item for item in items], size=5, patience=FOR_EVER)
    bad, *good = call_all(batcher, range(5))
    assert isinstance(bad.exception(), ZeroDivisionError)
    assert [call.result() for call in good] == [12, 6, 4, 3]
    assert batcher.size == 5


def test_running_out_of_memory_lowers_the_size():
    def run(items):
        if len(items) > 2:
            raise RuntimeError("MPS backend out of memory")
        return items

    batcher = Batcher(run, size=8, patience=FOR_EVER)
    assert [call.result() for call in call_all(batcher, range(8))] == list(range(8))
    assert batcher.size == 2


def test_an_interrupted_caller_strands_nobody():
    interrupts = [KeyboardInterrupt()]

    def run(items):
        if interrupts:
            batcher.size = 2
            raise interrupts.pop()
        return items

    batcher = Batcher(run, size=3, patience=FOR_EVER)
    errors = [call.exception() for call in call_all(batcher, range(3))]
    assert errors.count(None) == 2


def test_a_missing_answer_is_an_error_and_not_a_hang():
    with pytest.raises(ValueError, match="shorter"):
        Batcher(lambda items: [], size=1)("item")
