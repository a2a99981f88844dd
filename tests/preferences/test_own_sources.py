import io
import itertools
import shutil
from collections import Counter

import numpy as np
import pytest

from dataset_builder.preferences import load_source, load_sources
from dataset_builder.preferences.licences import allows_republishing
from dataset_builder.preferences.ratings import comparisons
from irg_bench.errors import InputError
from irg_bench.people.voting.booth import Booth
from irg_bench.people.voting.freezing import ensure_study
from tests.preferences.voters import leaked, outcome, separate_triplets, write_table
from tests.targets.swatches import swatch, write_files
from tests.voting.studies import make_run, rate

pytestmark = pytest.mark.filterwarnings("ignore:.* has no triplets for")
VOTES = "reference,a,b,votes_a,votes_b"


def test_sides_are_shuffled_by_seed_and_votes_go_with_their_images(tmp_path):
    table = separate_triplets(tmp_path / "mine", 40)
    triplets = load_source(table)
    assert list(map(outcome, triplets)) == [(n, {n + 1: 3, n + 2: 1}) for n in range(0, 120, 3)]
    assert 10 < sum(t.votes_a == 3 for t in triplets) < 30
    assert Counter(t.split for t in triplets) == {"train": 20, "validation": 10, "test": 10}
    assert {(t.source, t.ties, t.derived, t.republish) for t in triplets} == {
        ("mine", 2, False, False)
    }

    def arrangement(source, seed):
        return [(t.split, t.a.name) for t in load_source(source, seed=seed)]

    moved = shutil.copytree(tmp_path / "mine", tmp_path / "elsewhere")
    assert arrangement(f"mine={moved}", 0) == arrangement(table, 0) != arrangement(table, 1)


def test_a_row_a_rater_is_summed_whichever_side_they_saw(tmp_path):
    rows = [
        ("0.png", "1.png", "2.png", "A"),
        ("0.png", "2.png", "1.png", "right"),
        ("0.png", "2.png", "1.png", "left"),
        ("0.png", "1.png", "2.png", "tie"),
        ("0.png", "1.png", "2.png", ""),
    ]
    with pytest.warns(UserWarning, match="no votes are left out: 1, from .*line 6"):
        [triplet] = load_source(write_table(tmp_path, "ref,left,right,choice", rows, range(3)))
    assert (outcome(triplet), triplet.ties) == ((0, {1: 2, 2: 1}), 1)


def test_ratings_a_fifth_of_the_scale_apart_become_derived_triplets(tmp_path):
    # The means are 0-1: 8, 0-2: 6 and 1-2: 7, on a scale that is 10 wide.
    ratings = [(0, 1, 9), (1, 0, 7), (0, 2, 6), (1, 2, 7)]
    rows = [(f"{x}.png", f"{y}.png", rating, 0, 10) for x, y, rating in ratings]
    [triplet] = load_source(write_table(tmp_path, "a,b,rating,scale min,scale max", rows, range(3)))
    assert (outcome(triplet), triplet.derived) == ((0, {1: 1, 2: 0}), True)


def test_ratings_against_a_reference_are_not_turned_round(tmp_path):
    rows = [("0.png", "1.png", 5), ("0.png", "2.png", 1), ("3.png", "1.png", 1)]
    triplets = load_source(write_table(tmp_path, "target,rendering,score", rows, range(4)))
    assert list(map(outcome, triplets)) == [(0, {1: 1, 2: 0})]


def test_a_reference_with_many_ratings_gives_a_fixed_sample():
    similarity = {("x", str(n)): n for n in range(500)}
    found = list(comparisons(similarity, 500, directed=True))
    assert len(set(found)) == 200
    assert all(int(closer) - int(further) >= 100 for _, closer, further in found)
    assert found == list(comparisons(dict(reversed(similarity.items())), 500, directed=True))


def test_where_all_images_meet_only_triplets_inside_a_split_are_kept(tmp_path):
    threes = [t for t in itertools.permutations(range(10), 3) if t[1] < t[2]]
    rows = [(*(f"{n}.png" for n in three), 1, 0) for three in threes]
    table = write_table(tmp_path, VOTES, rows, range(10))
    with pytest.warns(UserWarning, match="342 of the 360 triplets"):
        triplets = load_source(table)
    # Four, three and three images; n images make n (n - 1) (n - 2) / 2 triplets.
    assert Counter(t.split for t in triplets) == {"train": 12, "validation": 3, "test": 3}
    assert leaked(triplets) == 0
    assert len(load_source(table, spanning=True)) == 360


def test_one_blank_rendering_under_many_targets_costs_only_its_own_triplets(tmp_path):
    rows = [
        (f"{n}.png", f"{n + 1}.png", other, 1, 0)
        for n in range(1, 61, 3)
        for other in ("0.png", f"{n + 2}.png")
    ]
    triplets = load_source(write_table(tmp_path, VOTES, rows, range(61)), spanning=True)
    assert leaked(triplets) == 0
    assert all(t.split for t in triplets if 0 not in outcome(t)[1])
    assert {t.split for t in triplets} == {"train", "validation", "test", None}


def test_a_copy_in_another_source_and_encoding_is_the_same_image(tmp_path):
    tables = [
        separate_triplets(tmp_path / "one", 12),
        separate_triplets(tmp_path / "two", 12, start=1),
    ]
    write_files(tmp_path / "two", {f"{n}.png": swatch(n, compress_level=0) for n in range(1, 37)})
    assert leaked([t for table in tables for t in load_source(table)]) > 0
    together = load_sources(tables, spanning=True)
    assert leaked(together) == 0
    assert sum(t.split == "test" for t in together) == 6


@pytest.mark.slow
def test_votes_from_a_study_are_split_by_target(tmp_path):
    runs = [make_run(tmp_path / "careful", (8, 2)), make_run(tmp_path / "sloppy", (16, 12))]
    study = ensure_study(runs)
    rate(Booth(study), "test")
    triplets = load_source(str(study.votes_path))
    assert Counter({t.reference: t.split for t in triplets}.values()).keys() == {
        "train", "validation", "test"
    }  # fmt: skip
    assert len({t.reference for t in triplets}) == 12
    assert leaked(triplets) == 0
    assert not any(t.republish or t.derived for t in triplets)


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (VOTES, ["0.png,1.png,9.png,1,0"], "line 2: b '9.png' is not a file"),
        (VOTES, ["0.png,1.png,2.png,0.8,0.2"], "line 2: votes_a '0.8' is not a count"),
        (VOTES, ["0.png,1.png,2.png,1,"], "line 2: votes_b '' is no count"),
        (VOTES, ["0.png,1.png,triplets.csv,1,0"], r"triplets\.csv is corrupt"),
        (f"{VOTES},split", ["0.png,1.png,2.png,1,0,hold"], "line 2: split 'hold' is not"),
        ("reference,a,b,choice", ["0.png,1.png,2.png,1"], "choice '1' is not a, b or tie"),
        ("reference,a,b,rating", ["0.png,1.png,2.png,1"], "Add votes_a and votes_b"),
        ("a,b,rating,scale_max", ["0.png,1.png,99,9"], "rating '99' is outside the scale"),
        ("a,b,rating", ["0.png,1.png,3", "0.png,2.png,3"], "gives no triplets"),
        ("a,b,distance", ["0.png,1.png,3"], "needs a header with"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, header, rows, message):
    with pytest.raises(InputError, match=message):
        load_source(write_table(tmp_path, header, [[row] for row in rows], range(3)))


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["leters"], "Did you mean 'letters'"),
        (["bapps"], "give bapps=PATH"),
        (["letters={}/nowhere"], "no file or folder"),
        (["bapps={}"], "not an unpacked BAPPS"),
        (["nights={}"], "not an unpacked NIGHTS"),
        (["{}"], "is not a preference source"),
        (["{}/mine", "{}/mine/triplets.csv"], "Two sources are named 'mine'"),
    ],
)
def test_a_wrong_source_is_explained(tmp_path, sources, message):
    separate_triplets(tmp_path / "mine", 1)
    with pytest.raises(InputError, match=message):
        load_sources([source.format(tmp_path) for source in sources])


def test_only_a_plainly_open_licence_allows_republishing():
    yes = [
        "CC BY 4.0",
        "cc-by-sa-4.0",
        "CC0 1.0 Universal",
        "MIT",
        "Apache-2.0",
        "GPL-2.0-or-later",
    ]
    no = [
        "",
        "none stated",
        "CC BY-NC 4.0",
        "CC-BY-ND",
        "not CC0",
        "MIT, research only",
        "MIT only?",
    ]
    assert [text for text in yes + no if allows_republishing(text)] == yes


def write_bapps(folder, part, shares, start):
    for index, share in enumerate(shares):
        np.save(saved := io.BytesIO(), np.array([share], np.float32))
        sides = {
            f"{s}/{index:06}.png": start + 3 * index + i for i, s in enumerate(["ref", "p0", "p1"])
        }
        write_files(
            folder / "2afc" / part / "cnn", sides | {f"judge/{index:06}.npy": saved.getvalue()}
        )


def test_bapps_shares_are_votes_for_p1_and_its_val_is_our_test(tmp_path):
    write_bapps(tmp_path, "val", [0.8], start=0)
    write_bapps(tmp_path, "train", [1] * 21, start=2)  # its first reference is val's p1
    triplets = load_source(str(tmp_path), spanning=True)
    assert [outcome(t) for t in triplets if t.split == "test"] == [(0, {1: 1, 2: 4})]
    assert [outcome(t) for t in triplets if t.split is None] == [(2, {3: 0, 4: 2})]
    assert sum(t.split == "validation" for t in triplets) in (2, 3)
    assert {(t.source, t.category, t.republish) for t in triplets} == {("bapps", "cnn", False)}
    assert not any(isinstance(p, bytes) for t in triplets for p in t.pictures)


def test_an_incomplete_bapps_is_refused(tmp_path):
    write_bapps(tmp_path, "val", [0.5], start=0)
    with pytest.raises(InputError, match="not a share of 5 raters"):
        load_source(f"bapps={tmp_path}")
    (tmp_path / "2afc/val/cnn/p1/000000.png").unlink()
    with pytest.raises(InputError, match="p1 has no file 000000"):
        load_source(f"bapps={tmp_path}/2afc/val")


def test_nights_keeps_its_splits_and_triplets_with_six_votes(tmp_path):
    header = "id,left_vote,right_vote,votes,ref_path,left_path,right_path,split,is_imagenet"
    rows = [
        "0,0,1,6,0.png,2.png,1.png,train,FALSE",
        "1,1,0,8,3.png,4.png,5.png,val,FALSE",
        "2,1,0,5,6.png,7.png,8.png,test,TRUE",
        "3,0,1,7,9.png,10.png,11.png,test,TRUE",
    ]
    write_table(tmp_path, header, [[row] for row in rows], range(12), name="data.csv")
    triplets = load_source(str(tmp_path))
    assert {t.split: outcome(t) for t in triplets} == {
        "train": (0, {1: 1, 2: 0}),
        "validation": (3, {4: 1, 5: 0}),
        "test": (9, {10: 0, 11: 1}),
    }
    assert {(t.source, t.derived, t.republish) for t in triplets} == {("nights", True, False)}
