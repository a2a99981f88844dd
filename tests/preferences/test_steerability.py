import csv
import hashlib
import json
import socket

import numpy as np
import pytest
from PIL import Image

from dataset_builder.preferences import archive, load_source, steerability
from irg_bench.errors import InputError
from irg_bench.images import png_bytes
from tests.servers.static import serving

TABLE = (
    "/SarahBentley/Steerability/raw/d307113456f43dd0f8a2f4c6be3519bc0cda2614"
    "/image_generation/data/improvement.csv"
)
HEADER = "goal_image,model,steering_user_id,user_id,choice,last_chosen,first_attempt,last_attempt"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IRG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def pictures(goals):
    """Each last attempt is nearly its goal, and each first attempt is noise."""
    pages = {}
    for n in range(goals):
        goal, first = np.random.default_rng(n).integers(0, 250, (2, 16, 16, 3), dtype=np.uint8)
        for name, pixels in {"goal": goal, "first": first, "last": goal + 3}.items():
            pages[f"/{name}{n}.png"] = (200, {}, png_bytes(Image.fromarray(pixels)))
    return pages


def table(url, goals):
    """Two people choose each last attempt, and one the first."""
    rows = [
        f"{url}/goal{n}.png,m,steerer-7,rater-7,{url}/{side}{n}.png,{side == 'last'},"
        f"{url}/first{n}.png,{url}/last{n}.png"
        for n in range(goals)
        for side in ("last", "first", "last")
    ]
    return "\n".join([HEADER, *rows]).encode()


def test_dead_links_are_counted_and_only_they_are_tried_again(tmp_path):
    pages = pictures(8)
    whole = dict(pages)
    del pages["/goal0.png"]
    pages["/last1.png"] = (200, {}, b"<html>Gone</html>")
    pages["/first2.png"] = (200, {"Content-Length": "9999"}, whole["/first2.png"][2][:99])
    with serving(pages) as (url, asked):
        (tmp_path / "improvement.csv").write_bytes(table(url, 8))
        with pytest.warns(match="3 of the 24 pictures .* leaves 5 of its 8 triplets"):
            assert len(load_source(str(tmp_path), spanning=True)) == 5
        pages.update(whole)
        asked.clear()
        triplets = load_source(f"steerability={tmp_path}")
    assert sorted(asked) == ["/first2.png", "/goal0.png", "/last1.png"]
    assert [sorted((t.votes_a, t.votes_b)) for t in triplets] == [[1, 2]] * 8
    assert not any(t.republish for t in triplets)


@pytest.mark.slow
def test_a_judge_is_checked_by_name_and_no_rater_is_stored(irg, cache, monkeypatch):
    pages = pictures(8)
    with serving(pages) as (url, _):
        pages[TABLE] = (200, {}, table(url, 8))
        monkeypatch.setattr(archive, "GITHUB", url)
        command = ("judge", "check", "--judge=ssim", "--probes=0", "--json")
        command += ("--preferences", "steerability")
        assert "is not the published table" in irg(*command).stderr
        monkeypatch.setattr(steerability, "_SHA256", hashlib.sha256(pages[TABLE][2]).hexdigest())
        votes = json.loads(irg(*command).stdout)["votes"]["steerability"]
    assert (votes["triplets"], votes["accuracy"]["value"]) == (8, 1)
    assert not any(b"rater-7" in f.read_bytes() for f in cache.rglob("*") if f.is_file())


def test_a_network_that_is_down_is_not_taken_for_dead_links(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        (tmp_path / "improvement.csv").write_bytes(table(url, 8))
        with pytest.raises(InputError, match="Check the network"):
            load_source(str(tmp_path))


def test_a_dead_host_is_no_outage_even_later_with_no_network(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gone = table(f"http://127.0.0.1:{closed.getsockname()[1]}", 8).removeprefix(HEADER.encode())
        with serving(pictures(8)) as (url, _):
            (tmp_path / "improvement.csv").write_bytes(table(url, 8) + gone)
            with pytest.warns(match="24 of the 48 pictures"):
                assert len(load_source(str(tmp_path))) == 8
        with pytest.warns(match="24 of the 48 pictures"):
            assert len(load_source(str(tmp_path))) == 8


def test_a_link_to_a_local_file_is_refused(tmp_path):
    (tmp_path / "improvement.csv").write_bytes(table(tmp_path.as_uri(), 1))
    with pytest.raises(InputError, match=r"line 2: goal_image .* not an http"):
        load_source(str(tmp_path))


def test_the_published_votes_are_all_counted(shared_data):
    path = shared_data / "human" / "steerability" / "improvement.csv"
    votes = steerability._count(steerability._read(path))
    with path.open() as file:
        last_chosen = sum(row["last_chosen"] == "True" for row in csv.DictReader(file))
    assert (len(votes), sum(chosen.total() for chosen in votes.values())) == (552, 3390)
    assert sum(chosen[key[-1]] for key, chosen in votes.items()) == last_chosen
