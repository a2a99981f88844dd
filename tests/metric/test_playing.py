import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import datasets
import pytest

import irg_bench
from irg_bench import InputError
from tests import toys

pytestmark = pytest.mark.slow

PLAYERS = {"describer": toys.describe, "generator": toys.draw, "max_turns": 2, "progress": False}
PICTURES = [toys.picture(seed) for seed in range(5)]


def test_playing_keeps_a_run_folder_and_scores_in_the_references_order(metric, irg, tmp_path):
    given = {"references": PICTURES, "categories": list("xyxxx"), "out": tmp_path / "run"}
    result = metric.compute(**given, **PLAYERS)

    printed = json.loads(irg("score", result["run"], "--judge", "ssim", "--json").stdout)
    assert {key: result[key] for key in printed} == printed
    run = irg_bench.load_run(tmp_path / "run")
    finals = {run.image(e.target_images[0]).tobytes(): e.turns[-1].image for e in run.episodes}
    drawn = [run.image(finals[picture.tobytes()]) for picture in PICTURES]
    assert result["scores"] == irg_bench.similarity(PICTURES, drawn, "ssim")
    assert [item["category"] for item in result["items"]] == list("xyxxx")

    calls = len(toys.lines(run.path, "call"))
    assert metric.compute(**given, **PLAYERS) == result
    assert len(toys.lines(run.path, "call")) == calls == 20


def test_a_split_from_load_dataset_is_the_split_that_irg_run_plays(metric, tmp_path):
    dev = datasets.load_dataset(
        irg_bench.dataset_path(), "targets", split="dev", cache_dir=tmp_path / "cache"
    )
    options = {"describer": "reference", "generator": "blank", "limit": 2, "max_turns": 1}
    given = metric.compute(references=dev, out=tmp_path / "given", **options)
    shipped = metric.compute(split="dev", out=tmp_path / "shipped", **options)
    assert given["dataset"]["content_hash"] == shipped["dataset"]["content_hash"]
    assert given["items"] == shipped["items"]
    rows = metric.compute(references=[dev[0]], out=tmp_path / "rows", **options)
    assert [item["id"] for item in rows["items"]] == [dev[0]["id"]]


def test_the_frontier_track_is_played_with_its_own_targets_and_settings(metric, tmp_path):
    options = {"describer": "reference", "generator": "blank", "split": "dev", "limit": 2}
    result = metric.compute(track="frontier", out=tmp_path / "run", **options)
    assert [item["id"].startswith("frontier-") for item in result["items"]] == [True, True]
    protocol = result["protocol"]
    assert (result["track"], protocol["max_turns"], protocol["budget"]) == ("frontier", 5, 60)


def test_it_plays_inside_an_event_loop_off_the_main_thread(metric, tmp_path):
    async def cell():
        return metric.compute(references=PICTURES[:1], out=tmp_path / "run", **PLAYERS)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, cell()).result()["outcomes"]["max_turns"] == 1


def test_a_run_that_stops_early_is_provisional(metric, tmp_path):
    result = metric.compute(references=PICTURES, out=tmp_path / "run", max_calls=4, **PLAYERS)
    assert result["provisional"]
    assert result["scores"].count(None) == result["unscored"] == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"max_turn": 1}, "Did you mean 'max_turns'"),
        ({"judge": "ssmi"}, "Unknown judge"),
        ({"references": []}, "references is empty"),
    ],
)
def test_a_mistake_is_refused_before_any_call(metric, tmp_path, call, message):
    with pytest.raises(InputError, match=message):
        metric.compute(**{"references": PICTURES, "out": tmp_path / "run"} | PLAYERS | call)
    assert not (tmp_path / "run").exists()
