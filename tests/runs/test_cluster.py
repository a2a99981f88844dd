"""A loopback dask cluster of real worker processes."""

import os
import signal
import socket
import threading
from collections import Counter

import pytest

from irg_bench import InputError
from tests import toys
from tests.conftest import ROOT
from tests.servers.loopback import Fault, in_turn
from tests.servers.openai import OpenAIServer

pytestmark = pytest.mark.slow

ONLY_ON_WORKERS = """
import os, pathlib
with pathlib.Path(__file__).with_name("loads").open("a") as file:
    file.write(f"{os.getpid()}\\n")

def describe(request):
    return "A cat."
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder that the workers can import from and the driver cannot."""
    folder = tmp_path_factory.mktemp("workers")
    (folder / "only_on_workers.py").write_text(ONLY_ON_WORKERS)
    return folder


@pytest.fixture(scope="module")
def address(home):
    from distributed import Client, LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        env={"WORKERS_KEY": "only-the-workers-know"},
    ) as cluster:
        with Client(cluster, set_as_default=False) as client:
            client.run(exec, f"import sys; sys.path += [{str(home)!r}, {str(ROOT)!r}]")
        yield cluster.scheduler_address


def test_a_module_that_only_workers_have_plays_and_loads_once_on_each(tmp_path, address, home):
    run = toys.play(tmp_path, "python:only_on_workers:describe", cluster=address)
    assert {episode.outcome for episode in run.episodes} == {"max_turns"}
    assert sorted(Counter((home / "loads").read_text().split()).values()) == [1, 1]


def test_baselines_give_the_same_run_folder(tmp_path, address):
    options = {"targets": None, "split": "dev", "limit": 3, "budget": 40}
    there = toys.play(tmp_path, "reference", "sketch", cluster=address, **options)
    here = toys.play(tmp_path, "reference", "sketch", out="here", **options)
    assert toys.story(there.path) == toys.story(here.path)
    assert there.score("ssim")["players"] == here.score("ssim")["players"]


def test_workers_use_their_own_key_and_faults_keep_their_meaning(tmp_path, address):
    script = in_turn(Fault("rate_limit", 0.01), None, Fault("quota"))
    with OpenAIServer(script, key="only-the-workers-know") as server:
        spec = f"openai:gpt-4o,base_url={server.url},api_key_env=WORKERS_KEY,retry.wait=0"
        run = toys.play(tmp_path, spec, cluster=address, concurrency=1)
        assert "quota" in run.stopped
        assert len(server.paid) == 3
        with pytest.raises(InputError, match="NO_SUCH_KEY"):
            toys.play(tmp_path, spec.replace("WORKERS", "NO_SUCH"), cluster=address)


def test_a_run_survives_a_workers_death_with_the_same_result(tmp_path, address):
    trace = tmp_path / "trace"
    players = [f"python:tests.toys:{name},trace={trace},pause=0.2" for name in ("describe", "draw")]

    def kill_one():
        toys.wait_until(lambda: len(toys.traced(trace)[1]) >= 5)
        os.kill(toys.traced(trace)[1][-1], signal.SIGKILL)

    killer = threading.Thread(target=kill_one)
    killer.start()
    run = toys.play(tmp_path, *players, cluster=address, concurrency=4)
    killer.join()
    calls, processes = toys.traced(trace)
    assert os.getpid() not in processes
    assert 16 < len(calls) <= 16 + 4
    assert toys.story(run.path) == toys.story(toys.play(tmp_path, out="here").path)


def test_an_address_with_no_scheduler_is_refused(tmp_path):
    import dask

    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No dask scheduler"):
            toys.play(tmp_path, cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert not (tmp_path / "run").exists()
