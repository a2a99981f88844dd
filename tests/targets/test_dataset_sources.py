import gc
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tracemalloc

import datasets
import huggingface_hub.constants
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from irg_bench.errors import InputError
from irg_bench.targets import load_targets
from tests.servers.static import serving
from tests.targets.swatches import number_of, summary, swatch, write_files

EXPECTED = {"charts/a": ("charts", 1), "photos/b": ("photos", 2)}
CARD = """---
configs:
- config_name: preferences
  data_files: preferences/*.parquet
- config_name: targets
  data_files:
  - split: test
    path: targets/one-*.parquet
  - split: dev
    path: [targets/two.parquet]
---
"""


def cell(number, path=None):
    return {"bytes": swatch(number), "path": path}


def parquet(**columns):
    pq.write_table(pa.table(columns), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def one_row(number):
    return parquet(id=["x"], image=[cell(number)], category=["charts"])


CARDED = {"README.md": CARD, "targets/one-0.parquet": one_row(1), "targets/two.parquet": one_row(2)}


@pytest.fixture(autouse=True)
def no_download_counts(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A stand-in that speaks the Hub's two routes: a dataset's listing, and its files."""
    pages = {"/api/datasets/me/missing": (404, {"X-Error-Code": "RepoNotFound"}, b"")}

    def publish(files):
        files = {n: swatch(c) if isinstance(c, int) else c for n, c in files.items()}
        files = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        info = {"id": "me/set", "sha": commit, "siblings": [{"rfilename": n} for n in files]}
        pages["/api/datasets/me/set"] = (200, {}, json.dumps(info).encode())
        for name, data in files.items():
            headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
            pages[f"/datasets/me/set/resolve/{commit}/{name}"] = (200, headers, data)
        return "me/set"

    def stay_local(request):
        if request.url.host != "127.0.0.1":
            pytest.fail(f"{request.url} is not on the stand-in")

    hooks = huggingface_hub.get_session().event_hooks
    monkeypatch.setitem(hooks, "request", [stay_local, *hooks["request"]])
    with serving(pages) as (address, publish.asked):
        files = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setenv("IRG_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", address)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield publish


def test_the_same_rows_give_the_same_targets_and_hash_by_every_route(tmp_path, hub):
    files = {"charts/a.png": 1, "photos/b.png": 2}
    folder = write_files(tmp_path / "folder", files)
    by_path = datasets.load_dataset(
        "imagefolder", data_dir=str(folder), split="train", cache_dir=str(tmp_path / "datasets")
    )
    labels = datasets.ClassLabel(names=["photos", "charts"])
    embedded = datasets.Dataset.from_dict(
        {"picture": [cell(2, "b.png"), cell(1, "a.png")], "label": [0, 1]},
        datasets.Features(picture=datasets.Image(), label=labels),
    )
    embedded.to_parquet(tmp_path / "rows.parquet")
    embedded.save_to_disk(tmp_path / "saved")
    datasets.DatasetDict(train=embedded.select([0]), test=embedded).save_to_disk(tmp_path / "dict")
    shard = {"a.png": 1, "a.cls": "charts", "b.png": 2, "b.json": '{"category": "photos"}'}
    tar = shutil.make_archive(tmp_path / "shard", "tar", write_files(tmp_path / "loose", shard))
    routes = [folder, by_path, embedded, embedded.select([1, 0]), tar, hub(files)]
    routes += [tmp_path / name for name in ("rows.parquet", "saved", "dict")]
    found = [load_targets(route) for route in routes]
    pushed = {"data/train-00000-of-00001.parquet": (tmp_path / "rows.parquet").read_bytes()}
    found.append(load_targets(hub(pushed)))
    assert [summary(each) for each in found] == [EXPECTED] * len(found)
    assert len({each.content_hash for each in found}) == 1


def test_a_card_says_which_files_make_a_split_and_a_rebuilt_folder_gives_its_new_rows(tmp_path):
    write_files(tmp_path, CARDED)
    assert summary(load_targets(tmp_path)) == {"x": ("charts", 1)}
    assert summary(load_targets(tmp_path, split="dev")) == {"x": ("charts", 2)}
    write_files(tmp_path, {"targets/one-0.parquet": one_row(3)})
    assert summary(load_targets(tmp_path)) == {"x": ("charts", 3)}
    with pytest.raises(InputError, match="Did you mean 'test'"):
        load_targets(tmp_path, split="tests")
    with pytest.raises(InputError, match=r"Unknown config.*'structures'"):
        load_targets(tmp_path, config="structures")


def test_one_of_several_configs_must_be_chosen(tmp_path):
    write_files(tmp_path, CARDED | {"README.md": CARD.replace("name: targets", "name: maps")})
    with pytest.raises(InputError, match="configs preferences, maps"):
        load_targets(tmp_path)
    found = load_targets(f"{tmp_path}:maps")
    assert (found.config, summary(found)) == ("maps", {"x": ("charts", 1)})


def test_a_build_without_the_frontier_config_does_not_stand_in_for_it(tmp_path):
    write_files(tmp_path, CARDED)
    with pytest.raises(InputError, match="and no frontier"):
        load_targets(tmp_path, config="frontier")


def test_every_shard_of_a_split_is_read(tmp_path):
    names = ["data/test-00000-of-00002", "data/test-00001-of-00002", "data/train-00000-of-00001"]
    write_files(tmp_path, {f"{n}.parquet": parquet(image=[cell(i)]) for i, n in enumerate(names)})
    assert sorted(n for _, n in summary(load_targets(tmp_path, split="test")).values()) == [0, 1]


def test_rows_without_ids_or_names_keep_their_ids_when_reordered_or_cut():
    rows = datasets.Dataset.from_dict({"image": [cell(1), cell(2), cell(2), cell(3)]})
    whole, part = summary(load_targets(rows)), summary(load_targets(rows.select([3, 0])))
    assert (len(whole), len(part)) == (4, 2)
    assert part.items() <= whole.items()


def test_other_games_may_have_several_images_or_none_in_a_row(tmp_path):
    write_files(
        tmp_path,
        {
            "grounding/test-0.parquet": parquet(id=["g"], images=[[cell(1), cell(2)]]),
            "structures/test-0.parquet": parquet(id=["s"], spec=["{}"]),
        },
    )
    [several] = load_targets(tmp_path, config="grounding").targets
    [none] = load_targets(tmp_path, config="structures").targets
    assert list(map(number_of, several.load_images())) == [1, 2]
    assert (none.spec, none.load_images()) == ("{}", ())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.parquet": parquet(question=["?"])}, "no image column. It has: question"),
        ({"a.parquet": parquet(x=[cell(1)], y=[cell(2)])}, "several image columns: x, y"),
        ({"a.parquet": parquet(image=[cell(1), None])}, "row 1 has no images"),
        ({"a.parquet": parquet(images=[[cell(1), cell(2)]])}, "row 0 has 2 images"),
        ({"a.parquet": parquet(image=["gone.png"])}, "row 0.*'gone.png' is not a file"),
        ({"a.parquet": one_row(1)[:-9]}, r"Cannot read .*a\.parquet"),
        ({"a.parquet": one_row(1), "b.parquet": one_row(2)}, "id 'x' is also that of"),
        ({"README.md": CARD.replace("one-*", "one")}, "does not hold: targets/one.parquet"),
        ({"README.md": "---\nconfigs: [\n---\n"}, "does not list its files properly"),
    ],
)
def test_a_faulty_dataset_is_refused_with_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_targets(write_files(tmp_path, files))


@pytest.mark.slow
def test_a_large_parquet_file_is_not_kept_in_memory(tmp_path):
    images = [{"bytes": swatch(n) + os.urandom(400_000), "path": None} for n in range(100)]
    write_files(tmp_path, {"big.parquet": parquet(id=list(range(100)), image=images)})
    tracemalloc.start()
    found = load_targets(tmp_path)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 4_000_000
    assert summary(found)["57"] == ("uncategorised", 57)


def test_a_hub_dataset_downloads_one_split_and_follows_new_commits(hub):
    found = load_targets(hub(CARDED))
    assert (found.name, found.split, summary(found)) == ("me/set", "test", {"x": ("charts", 1)})
    assert not [path for path in hub.asked if "two.parquet" in path]
    newer = hub(CARDED | {"targets/one-0.parquet": one_row(5)})
    assert summary(load_targets(newer)) == {"x": ("charts", 5)}


def test_a_hub_dataset_that_was_downloaded_opens_offline(hub, monkeypatch):
    name = hub({"a.png": 1, "metadata.csv": "file_name,category\na.png,maps"})
    load_targets(name)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.warns(UserWarning, match="cannot be reached"):
        assert summary(load_targets(name)) == {"maps/a": ("maps", 1)}
    with pytest.raises(InputError, match="no file or folder me/other, and the Hub cannot be"):
        load_targets("me/other")


def test_a_name_that_the_hub_does_not_know_is_explained(hub):
    with pytest.raises(InputError, match="neither a file or folder here nor a dataset"):
        load_targets("me/missing")


def test_a_hub_dataset_cannot_name_files_on_this_computer(tmp_path, hub, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"private.png": 1}))
    for path in (str(tmp_path / "private.png"), "private.png", "../../../../private.png"):
        for files in (
            {"a.parquet": parquet(image=[{"bytes": None, "path": path}])},
            {"a.parquet": parquet(image=[path])},
            {"a.png": 2, "metadata.csv": f"file_name\n{path}"},
        ):
            with pytest.raises(InputError, match=r"private\.png' is not a file"):
                load_targets(hub(files))


@pytest.mark.slow
def test_the_release_loads_without_datasets_and_hashes_as_load_dataset_reads_it(tmp_path):
    from irg_bench import dataset_path

    script = (
        "import sys; from irg_bench.targets import load_targets; found = load_targets(None); "
        "print(found.name, found.split, found.content_hash, 'datasets' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    rows = datasets.load_dataset(dataset_path(), "targets", split="test", cache_dir=str(tmp_path))
    assert printed == ["irg-bench", "test", load_targets(rows).content_hash, "False"]
