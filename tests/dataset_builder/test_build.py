import json
import shutil
from dataclasses import replace
from pathlib import Path

import datasets
import pytest
from PIL import Image

import irg_bench
from dataset_builder import assembly, parts, target_rows
from dataset_builder.assembly import build_dataset
from dataset_builder.card import card_text
from dataset_builder.games import grounding, structures
from dataset_builder.preferences import Preferences
from dataset_builder.probes import lone_shape
from dataset_builder.specifications import release_digests
from irg_bench.errors import InputError
from irg_bench.io.files import digest
from irg_bench.targets.sources import load_targets

pytestmark = pytest.mark.slow


@pytest.fixture
def small(monkeypatch):
    """Two targets a category in `test` and one in `dev`, and no other game."""
    monkeypatch.setattr(assembly, "_GAME_CONFIGS", ())
    monkeypatch.setitem(target_rows.PER_CATEGORY, "test", 2)
    monkeypatch.setitem(target_rows.PER_CATEGORY, "dev", 1)


@pytest.fixture
def tiny(small, monkeypatch):
    """One quick category, for tests of the folder rather than of the pictures."""
    shapes = replace(target_rows.CONFIGS["targets"], generated={"shape": lone_shape})
    monkeypatch.setitem(target_rows.CONFIGS, "targets", shapes)
    monkeypatch.delitem(target_rows.CONFIGS, "frontier")


@pytest.fixture
def load(tmp_path):
    cache = str(tmp_path / "cache")
    return lambda folder, *config: datasets.load_dataset(str(folder), *config, cache_dir=cache)


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_a_seed_gives_a_balanced_unseen_set_that_plays(irg, small, load, tmp_path):
    result = irg("dataset", "build", "--out", tmp_path / "new", "--seed", 7, "--train", 12)
    assert result.exit_code == 0, result.stderr
    built = load(tmp_path / "new")
    assert built.num_rows == {"test": 12, "dev": 6, "train": 12}
    for split in ("test", "train"):
        assert (
            len(set(zip(built[split]["category"], built[split]["difficulty"], strict=True))) == 12
        )
    rows = datasets.concatenate_datasets(list(built.values()))
    assert len({digest(json.loads(spec)) for spec in rows["spec"]} - release_digests()) == 30
    assert len(set(rows["id"]) - {target.id for target in load_targets(None).targets}) == 30
    assert load_targets(tmp_path / "new").content_hash[:12] in result.stdout

    dense = load(tmp_path / "new", "frontier")
    assert dense.num_rows == {"test": 8, "dev": 4, "train": 12}
    assert len(set(zip(dense["test"]["category"], dense["test"]["difficulty"], strict=True))) == 8
    specs = [spec for split in dense.values() for spec in split["spec"]]
    assert len({digest(json.loads(spec)) for spec in specs} - release_digests()) == 24
    assert load_targets(tmp_path / "new", config="frontier").content_hash[:12] in result.stdout
    assert "World Factbook" not in (tmp_path / "new" / "README.md").read_text("utf-8")


def test_one_config_can_be_built_alone(irg, small, load, tmp_path):
    out = tmp_path / "set"
    result = irg("dataset", "build", "--out", out, "--seed", 1, "--config", "Frontier")
    assert result.exit_code == 0, result.stderr
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "frontier"]
    assert load(out, "frontier")["dev"][0]["id"] == "frontier-regions-seed1-dev-00"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--config", "frontir"], "Did you mean 'frontier'"),
        (["--config", "structures", "--train", 5], "--train needs"),
    ],
)
def test_a_wrong_choice_of_configs_is_refused(irg, tmp_path, options, message):
    result = irg("dataset", "build", "--out", tmp_path / "set", *options)
    assert result.exit_code == 2 and message in result.stderr
    assert contents(tmp_path) == {}


def test_training_rows_can_start_anywhere(tiny):
    rows = list(target_rows.TargetRows(4).train(3))
    assert list(target_rows.TargetRows(4).train(1, start=2)) == rows[2:]


def test_the_other_games_get_fresh_configs_that_play(tiny, load, tmp_path, monkeypatch):
    monkeypatch.setattr(assembly, "_GAME_CONFIGS", ("structures", "grounding"))
    for module in (structures, grounding):
        first = {"test": [next(module.splits(3)["test"])]}
        monkeypatch.setattr(module, "splits", lambda seed, first=first: first)
    out = tmp_path / "set"
    hashes = {part.config: part.content_hash for part in build_dataset(out, seed=3)}
    assert load(out, "structures")["test"][0]["layered_image"].width > 200
    assert len(load(out, "grounding")["test"][0]["images"]) >= 12
    for game, role in (("structures", "robot"), ("grounding", "matcher")):
        run = irg_bench.play(
            game=game, players={role: "scripted"}, targets=out, out=tmp_path / game
        )
        assert (run.score()["score"], run.score()["dataset"]["content_hash"]) == (100, hashes[game])


def test_the_same_seed_gives_the_same_files_and_training_rows_do_not_change_them(tiny, tmp_path):
    first, second = (build_dataset(tmp_path / name, seed=0) for name in "ab")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert build_dataset(tmp_path / "c", seed=0, train=3)[:2] == first == second


def test_a_rebuilt_folder_gives_its_new_rows_and_keeps_the_users_files(tiny, load, tmp_path):
    out = tmp_path / "set"
    build_dataset(out, seed=1, train=2)
    assert load(out)["test"][0]["id"] == "shape-seed1-test-00"
    (out / "targets" / "notes.txt").write_text("mine")
    build_dataset(out, seed=2)
    assert load(out)["test"][0]["id"] == "shape-seed2-test-00"
    assert sorted(p.name[:4] for p in (out / "targets").iterdir()) == ["dev-", "note", "test"]


def test_without_a_seed_the_photos_are_included_and_a_difference_is_reported(irg, tiny, tmp_path):
    result = irg("dataset", "build", "--out", tmp_path)
    assert "differ from the shipped release" in result.stdout
    assert sum(target.category == "photo" for target in load_targets(tmp_path).targets) == 20


@pytest.mark.parametrize("config", ["targets", "frontier"])
def test_the_release_recipe_still_gives_the_shipped_rows(monkeypatch, config):
    monkeypatch.setitem(target_rows.PER_CATEGORY, "test", 1)
    shipped = {target.id: target for target in load_targets(None, config=config).targets}
    rows = list(target_rows.TargetRows(None, config).held_out("test"))
    assert [row["description"] for row in rows] == [shipped[row["id"]].description for row in rows]


def test_training_rows_avoid_the_release(tiny, monkeypatch):
    (first,) = target_rows.TargetRows(None).train(1)
    monkeypatch.setattr(target_rows, "release_digests", lambda: {digest(json.loads(first["spec"]))})
    (second,) = target_rows.TargetRows(None).train(1)
    assert second["spec"] != first["spec"]


def test_a_long_split_is_cut_into_files_and_keeps_its_order(tiny, load, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_ROWS_A_GROUP", 2)
    monkeypatch.setattr(parts, "_GROUPS_A_FILE", 2)
    assert len(build_dataset(tmp_path / "set", seed=0, train=9)[2].paths) == 3
    assert [int(id[-5:]) for id in load(tmp_path / "set")["train"]["id"]] == list(range(9))


@pytest.mark.parametrize("name", ["README.md", "thesis.tex", "targets/test.parquet"])
def test_a_folder_that_is_not_ours_is_left_alone(irg, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("---\nlicense: mit\n---\nmine")
    before = contents(tmp_path)
    result = irg("dataset", "build", "--out", tmp_path, "--seed", 1)
    assert result.exit_code == 2 and str(Path(name)) in result.stderr
    assert contents(tmp_path) == before
    assert "is a file" in irg("dataset", "build", "--out", tmp_path / name).stderr


def test_a_newer_format_and_the_shipped_release_are_not_overwritten(irg, tmp_path, monkeypatch):
    copy = Path(shutil.copytree(irg_bench.dataset_path(), tmp_path / "release")).resolve()
    card = copy / "README.md"
    card.write_text(card.read_text().replace("format_version: 1", "format_version: 2"))
    assert "Upgrade irg-bench" in irg("dataset", "build", "--out", copy).stderr
    monkeypatch.setattr("dataset_builder.assembly.dataset_path", lambda: str(copy))
    assert "shipped release" in irg("dataset", "build", "--out", copy, "--seed", 0).stderr
    assert "shipped release" in irg("dataset", "build", "--out", copy, "--config", "targets").stderr


def test_an_interrupted_build_leaves_the_folder_as_it_was(tiny, tmp_path):
    def interrupt(rows, split, count):
        if split == "targets dev":
            raise KeyboardInterrupt
        return rows

    build_dataset(tmp_path / "old", seed=1)
    before = contents(tmp_path)
    for name in ("old", "new"):
        with pytest.raises(KeyboardInterrupt):
            build_dataset(tmp_path / name, seed=2, progress=interrupt)
    assert contents(tmp_path) == before


def test_what_a_killed_build_left_is_cleared(tiny, tmp_path):
    for name in (".irg-build/targets/test", "targets/test-000-0123456789ab.parquet"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(b"half")
    build_dataset(tmp_path, seed=0)
    assert b"half" not in contents(tmp_path).values()


def test_two_builds_cannot_write_one_folder(tiny, tmp_path):
    def second_build(rows, split, count):
        with pytest.raises(InputError, match="Another build"):
            build_dataset(tmp_path, seed=2)
        return rows

    assert build_dataset(tmp_path, seed=1, progress=second_build)[0].rows == 2


def test_votes_become_a_config_and_a_source_with_no_licence_is_marked(irg, tiny, load, tmp_path):
    lines = ["reference,a,b,votes_a,votes_b"]
    for row in range(30):
        for side in range(3):
            Image.new("RGB", (8, 8), (row, side, 0)).save(tmp_path / f"{row}-{side}.png")
        lines.append(f"{row}-0.png,{row}-1.png,{row}-2.png,3,1")
    (tmp_path / "votes.csv").write_text("\n".join(lines))
    out = tmp_path / "set"
    result = irg(
        "dataset", "build", "--out", out, "--seed", 0, "--preferences", tmp_path / "votes.csv"
    )
    assert "Do not upload" in result.stdout, result.stderr
    votes = load(out, "preferences")
    assert set(votes) == {"train", "validation", "test"} and sum(votes.num_rows.values()) == 30
    assert "| **no** |" in (out / "README.md").read_text()
    assert load(out).num_rows == {"test": 2, "dev": 1}


def test_a_mistyped_source_is_refused_and_nothing_is_written(irg, tmp_path):
    result = irg("dataset", "build", "--out", tmp_path / "set", "--preferences", "leters")
    assert result.exit_code == 2 and "leters" in result.stderr
    assert contents(tmp_path) == {}


def test_a_credit_stays_text_in_the_card(monkeypatch):
    credit = "<script>x</script> | [a](b)\n# heading"
    photo = {"id": "photo-0", "credit": credit, "license": "Odd", "source": "https://example.org"}
    config = replace(target_rows.CONFIGS["targets"], recipes=lambda: [photo])
    monkeypatch.setitem(target_rows.CONFIGS, "targets", config)
    part = parts.Part(config="targets", split="test", paths=(), rows=1, content_hash="0")
    text = card_text([part], None, Preferences(()))
    assert r"| \<script\>x\</script\> \| \[a\](b) # heading |" in text
    assert "license:\n- cc0-1.0\n- other\n" in text
