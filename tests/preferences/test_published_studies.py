import functools
import io
import json
import shutil
import tarfile
from collections import Counter
from pathlib import PurePosixPath

import numpy as np
import pytest
import resvg_py
from scipy import ndimage

from dataset_builder.preferences import archive, load_source
from irg_bench.errors import InputError
from irg_bench.images import load_image
from tests.preferences.voters import leaked
from tests.servers.static import serving

pytestmark = pytest.mark.slow

COMMIT = "e5fccab94462f8b245e29818a31e83253369db6e"
DOWNLOAD = f"/mlagunas/material-appearance-similarity/archive/{COMMIT}.tar.gz"


@pytest.fixture(scope="module")
def study(shared_data):
    return functools.cache(lambda name: load_source(f"{shared_data}/human/{name}", spanning=True))


@pytest.fixture(scope="module")
def files_of(shared_data):
    @functools.cache
    def read(name):
        with tarfile.open(shared_data / "human" / f"{name}.tar.gz") as tar:
            return {m.name.partition("/")[2]: tar.extractfile(m).read() for m in tar if m.isfile()}

    return read


def packed(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def winner(triplet):
    return triplet.a if triplet.votes_a > triplet.votes_b else triplet.b


@pytest.mark.parametrize(
    ("name", "sizes", "republish", "derived"),
    [
        ("letters.tar.gz", (2344, 1176, 1175), True, False),
        ("materials.tar.gz", (766, 424, 461), True, False),
        ("scatterplots.tar.gz", (1176, 518, 511), False, True),
        ("dot_patterns.tar.gz", (124, 63, 63), False, True),
        ("objects.tar.gz", (1144, 498, 447), False, True),
        ("nights_sample", (58, 29, 29), False, False),
    ],
)
def test_splits_are_as_documented_and_share_no_image(study, name, sizes, republish, derived):
    triplets = study(name)
    counts = Counter(t.split for t in triplets)
    assert (counts["train"], counts["validation"], counts["test"]) == sizes
    assert leaked(triplets) == 0
    assert len({(t.group, t.split) for t in triplets if t.split}) == len(
        {t.group for t in triplets if t.split}
    )
    assert {(t.source, t.republish, t.derived) for t in triplets} == {
        (name.removesuffix(".tar.gz"), republish, derived)
    }
    decided = [t.votes_a > t.votes_b for t in triplets if t.votes_a != t.votes_b]
    assert 0.4 < np.mean(decided) < 0.6


def test_a_vote_for_the_odd_letter_is_a_vote_for_the_other(study, files_of):
    triplets = study("letters.tar.gz")
    assert len({(t.category, t.group, frozenset(t.pictures)) for t in triplets}) == 1568
    svgs = [files_of("letters")[f"website/latin/characters/futura_latin_{c}.svg"] for c in "ghr"]
    g, h, r = (resvg_py.svg_to_bytes(svg.decode(), background="#ffffff") for svg in svgs)
    # 44 people found g the odd one, 5 h and 18 r.
    [found] = [t for t in triplets if t.reference == h and {t.a, t.b} == {g, r}]
    assert {found.a: found.votes_a, found.b: found.votes_b} == {r: 44, g: 18}


def test_materials_has_the_published_size_and_agreement(study, files_of):
    triplets = study("materials.tar.gz")
    assert len(triplets) == 15_130
    assert len({id(picture) for t in triplets for picture in t.pictures}) == 85
    votes = np.array([(t.votes_a, t.votes_b) for t in triplets])
    totals = votes.sum(axis=1)
    agreement = (votes * (votes - 1)).sum() / (totals * (totals - 1)).sum()
    assert agreement == pytest.approx(0.71, abs=0.01)
    files = files_of("materials")
    pictures = [files[name] for name in sorted(files) if name.endswith(".jpg")]
    answers = json.loads(files["data/answers_processed_test.json"])["answers_diff"]
    winners = {(t.reference, frozenset((t.a, t.b))): winner(t) for t in triplets}
    keys = [((pictures[r], frozenset((pictures[w], pictures[x]))), w) for r, w, x in answers]
    assert {winners[key] == pictures[w] for key, w in keys if key in winners} == {True}


def test_the_winning_plot_was_grouped_with_the_reference_by_more_people(study, files_of):
    files, triplets = files_of("scatterplots"), study("scatterplots.tar.gz")
    names = {data: PurePosixPath(name).name for name, data in files.items()}
    assert len({picture for t in triplets for picture in t.pictures}) == 100
    text = files["data/all.json"].decode()
    sittings = json.loads("[" + text.replace("}\n{", "}{").replace("}{", "},{") + "]")
    people = [
        [{p["id"] for p in g["plots"]} for g in s["groups"] if g["name"][:8].lower() != "distinct"]
        for s in sittings
        if s["groups"]
    ]
    assert len(people) == 13

    def together(*plots):
        return sum(any({names[p] for p in plots} <= g for g in groups) for groups in people)

    for t in triplets[::100]:
        loser = t.b if winner(t) is t.a else t.a
        assert together(t.reference, winner(t)) >= together(t.reference, loser) + 2


def test_dot_patterns_are_nine_dots_centred_at_one_width(study):
    counts = []
    for triplet in study("dot_patterns.tar.gz")[:40]:
        ink = np.asarray(load_image(triplet.reference))[:, :, 0] < 128
        rows, columns = np.nonzero(ink)
        assert max(np.ptp(rows), np.ptp(columns)) == pytest.approx(0.8 * 256 * 1.048, abs=2)
        assert columns.min() + columns.max() == pytest.approx(255, abs=2)
        counts.append(ndimage.label(ink)[1])
    assert max(counts) == np.median(counts) == 9  # a few dots touch


def test_nights_sample_keeps_its_fair_sample_apart(study):
    assert Counter(t.category for t in study("nights_sample")) == {"random": 24, "selected": 92}


def test_a_folder_or_a_zip_of_the_whole_repository_reads_like_the_archive(
    study, files_of, tmp_path
):
    extra = {"README.md": b"", "data/other_renders/pvc.jpg": b""}
    for name, data in (files_of("materials") | extra).items():
        (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "clone" / name).write_bytes(data)
    zipped = shutil.make_archive(tmp_path / "download", "zip", tmp_path, "clone")
    for source in (f"{tmp_path}/clone", f"materials={zipped}"):
        assert load_source(source, spanning=True) == study("materials.tar.gz")


def test_the_wrong_archive_or_half_of_one_is_refused(shared_data, tmp_path):
    letters = shared_data / "human" / "letters.tar.gz"
    with pytest.raises(InputError, match="does not hold the files of mlagunas"):
        load_source(f"materials={letters}")
    (tmp_path / "half.tar.gz").write_bytes(letters.read_bytes()[:100_000])
    with pytest.raises(InputError, match="not a whole tar or zip"):
        load_source(f"{tmp_path}/half.tar.gz")


@pytest.fixture
def github(monkeypatch, tmp_path):
    pages = {}
    with serving(pages) as (address, asked):
        monkeypatch.setattr(archive, "GITHUB", address)
        monkeypatch.setenv("IRG_CACHE", str(tmp_path))
        yield pages, asked


def test_a_name_downloads_the_pinned_commit_once_and_again_if_damaged(
    github, study, files_of, tmp_path
):
    pages, asked = github
    pages[DOWNLOAD] = (302, {"Location": "/moved"}, b"")
    pages["/moved"] = (200, {}, packed(files_of("materials") | {"../../outside": b"x"}))
    assert load_source("materials", spanning=True) == study("materials.tar.gz")
    load_source("materials")
    assert asked == [DOWNLOAD, "/moved"]
    [kept] = [path for path in tmp_path.rglob("*") if path.is_file()]
    kept.write_bytes(b"damaged")
    assert load_source("materials")
    assert len(asked) == 4


def test_a_failed_or_changed_download_is_refused_and_not_kept(github, files_of, tmp_path):
    pages, _ = github
    with pytest.raises(InputError, match=r"Cannot download .*404.*materials=PATH"):
        load_source("materials")
    files = dict(files_of("materials"))
    name = "data/answers_processed_test.json"
    files[name] = files[name].replace(b"3", b"4", 1)
    pages[DOWNLOAD] = (200, {}, packed(files))
    with pytest.raises(InputError, match="missing or changed"):
        load_source("materials")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
