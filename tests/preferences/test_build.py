import os
from dataclasses import replace

import datasets
import pyarrow.parquet as pq
import pytest

from dataset_builder.preferences import (
    LOCAL_FOLDER,
    build_preferences,
    load_source,
    load_sources,
    stored,
)
from irg_bench.errors import InputError
from irg_bench.judges.calibration.triplets import encoded
from tests.preferences.voters import separate_triplets
from tests.targets.swatches import number_of, swatch


@pytest.fixture
def sources(tmp_path):
    return [
        separate_triplets(tmp_path / "open", 8, "CC BY 4.0"),
        separate_triplets(tmp_path / "closed", 4, "CC BY-NC 4.0", start=100),
    ]


def written(out):
    return {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}


def in_memory(triplets):
    return {
        replace(t, reference=encoded(t.reference), a=encoded(t.a), b=encoded(t.b)) for t in triplets
    }


def test_load_dataset_opens_the_splits(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    built = build_preferences(sources, tmp_path / "out", 0)
    splits = datasets.load_dataset(
        str(tmp_path / "out"), data_files=built.data_files, cache_dir=str(tmp_path / "cache")
    )
    assert splits.num_rows == {"train": 6, "validation": 3, "test": 3}
    for row in splits["train"]:
        votes = {
            number_of(row[side]) - number_of(row["reference"]): row[f"votes_{side}"]
            for side in "ab"
        }
        assert (votes, row["ties"], row["credit"]) == ({1: 3, 2: 1}, 2, "Us")
    assert {(row["source"], row["license"], row["republish"]) for row in splits["test"]} == {
        ("open", "CC BY 4.0", True),
        ("closed", "CC BY-NC 4.0", False),
    }


def test_what_may_not_be_republished_lies_apart_and_stays_so_in_a_rebuild(sources, tmp_path):
    build_preferences(sources, tmp_path / "first", 0)
    out = tmp_path / "second"
    built = build_preferences([str(tmp_path / "first")], out, 0)
    public = {path for paths in built.republishable().data_files.values() for path in paths}
    assert {s for path in public for s in pq.read_table(out / path)["source"].to_pylist()} == {
        "open"
    }
    assert {path.split("/")[0] for path in public} == {"preferences"}
    assert {path.split("/")[0] for path in written(out) - public} == {LOCAL_FOLDER}
    assert [credit.source for credit in built.republishable().credits] == ["open"]


@pytest.mark.parametrize("memory", [0, 10**6])
def test_a_built_folder_reads_back_as_it_was_built(sources, tmp_path, monkeypatch, memory):
    monkeypatch.setattr(stored, "_KEPT_IN_MEMORY", memory)
    build_preferences(sources, tmp_path / "out", 3)
    again = load_source(str(tmp_path / "out"), seed=9)
    assert in_memory(again) == in_memory(load_sources(sources, seed=3))


def test_a_seed_gives_the_same_files_and_a_new_build_replaces_the_old(sources, tmp_path):
    out = tmp_path / "out"
    first = build_preferences(sources, out, 0)
    assert build_preferences(sources[::-1], tmp_path / "again", 0) == first
    second = build_preferences(sources[:1], out, 1)
    assert second.content_hashes["test"] != first.republishable().content_hashes["test"]
    assert written(out) == {file.path for file in second.files}
    with pytest.raises(InputError):
        build_preferences([*sources, "nonsense"], out, 0)
    assert written(out) == {file.path for file in second.files}


def test_an_image_that_recurs_is_not_stored_again(sources, tmp_path):
    large = [swatch(n) + os.urandom(100_000) for n in range(20)]
    [first, *_] = load_source(sources[0])
    triplets = [replace(first, reference=large[n % 20]) for n in range(200)]
    stored.write_file(tmp_path / "rows.parquet", triplets)
    assert (tmp_path / "rows.parquet").stat().st_size < 2_200_000


def test_a_newer_format_is_refused(sources, tmp_path):
    path = tmp_path / "out" / build_preferences(sources, tmp_path / "out", 0).files[0].path
    newer = pq.read_table(path).replace_schema_metadata({"irg_bench": '{"format_version": 2}'})
    pq.write_table(newer, path)
    with pytest.raises(InputError, match="format version 2"):
        load_source(str(tmp_path / "out"))
