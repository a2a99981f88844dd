import shutil
import zipfile

import pytest

from irg_bench.errors import InputError
from irg_bench.targets import load_targets
from tests.targets.swatches import summary, swatch, write_files

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FILES = {"charts/a.png": 1, "charts/deep/b.PNG": 2, "photos/a.png": 3}
EXPECTED = {"charts/a": ("charts", 1), "charts/b": ("charts", 2), "photos/a": ("photos", 3)}


def test_subfolders_are_categories_and_clutter_is_skipped(tmp_path):
    clutter = {
        "charts/._a.png": "x",
        ".thumbnails/a.png": 9,
        "__MACOSX/charts/a.png": "x",
        "photos/Thumbs.db": "x",
        "notes.txt": "x",
        "runs/first/run.json": "{}",
        "runs/first/images/rendering.png": 9,
    }
    found = load_targets(write_files(tmp_path / "mine", FILES | clutter))
    assert summary(found) == EXPECTED
    assert (found.name, found.split) == ("mine", "all")


def test_wrapping_moving_or_zipping_a_folder_changes_nothing(tmp_path):
    folder = write_files(tmp_path / "outer" / "images", FILES)
    zipped = shutil.make_archive(tmp_path / "set", "zip", tmp_path / "outer")
    found = [load_targets(source) for source in (folder, folder.parent, zipped)]
    assert all(summary(each) == EXPECTED for each in found)
    assert len({each.content_hash for each in found}) == 1


def test_a_zip_file_writes_nothing_outside_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IRG_CACHE", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as zipped:
        zipped.writestr("../../../../up.png", swatch(1))
    assert summary(load_targets(tmp_path / "set.zip")) == {"up": ("uncategorised", 1)}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "set.zip"]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    write_files(tmp_path, {"elsewhere/a.png": 1, "set/own/b.png": 2})
    (tmp_path / "set" / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set" / "own" / "up").symlink_to(tmp_path / "set")
    assert summary(load_targets(tmp_path / "set")).keys() == {"linked/a", "own/b"}


def test_one_image_is_one_target(tmp_path):
    write_files(tmp_path, {"test_1.png": 1, "other.png": 2, "metadata.csv": "file\nother.png"})
    assert summary(load_targets(tmp_path / "test_1.png")) == {"test_1": ("uncategorised", 1)}


def test_files_with_one_stem_get_different_ids(tmp_path):
    files = {"a.png": 1, "a.jpg": 2, "a.gif": 2, "a-2.png": 3}
    assert sorted(n for _, n in summary(load_targets(write_files(tmp_path, files))).values()) == [
        1, 2, 2, 3
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("metadata.csv", "File Name;Label;Caption;Licence\r\nimg\\A.png;maps;A map;CC0\r\n"),
        ("labels.tsv", "image\tcategory\tdescription\tlicense\n./img/a.png\tmaps\tA map\tCC0"),
        (
            "img/metadata.jsonl",
            '{"file_name":"a.png","class":"maps","text":"A map","license":"CC0"}',
        ),
    ],
)
def test_a_table_gives_categories_and_descriptions(tmp_path, name, table):
    write_files(tmp_path, {"img/a.png": 1, name: table})
    for source in (tmp_path, tmp_path / name):
        [t] = load_targets(source).targets
        assert (t.id, t.category, t.description, t.license) == ("maps/a", "maps", "A map", "CC0")


def test_images_without_a_row_are_played_with_a_notice_unless_the_table_is_named(tmp_path):
    write_files(tmp_path, {"a.png": 1, "b.png": 2, "metadata.csv": "id,file_name\n007,a.png"})
    with pytest.warns(UserWarning, match="no row for b.png"):
        assert summary(load_targets(tmp_path)).keys() == {"007", "b"}
    assert summary(load_targets(tmp_path / "metadata.csv")).keys() == {"007"}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"holiday.HEIC": "x"}, "cannot be read: holiday.HEIC"),
        ({"labels.csv": "name,kind\na.png,maps"}, "Not used as metadata: labels.csv"),
        ({"labels.ods": "x"}, "Not used as metadata: labels.ods"),
        ({"more.zip": "x"}, "Not opened: more.zip"),
        ({"charts/b.png": 2}, "a category of their own in the score: a.png"),
    ],
)
def test_nothing_is_passed_over_in_silence(tmp_path, extra, message):
    with pytest.warns(UserWarning, match=message):
        assert "a" in summary(load_targets(write_files(tmp_path, {"a.png": 1} | extra)))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "x"}, "holds no targets"),
        ({"a.svg": "x"}, "a.svg. Convert to PNG"),
        ({"run.json": "{}", "a.png": 1}, "is a run folder"),
        ({"a.png": 1, "metadata.csv": "file_name\na.png\nb.png"}, "line 3: file_name 'b.png'"),
        ({"a.png": 1, "metadata.csv": "file_name,label\n,maps"}, "line 2: file_name is empty"),
        ({"a.png": 1, "metadata.csv": "file_name\na.png\n./a.png"}, "line 3.*also on line 2"),
        ({"a.png": 1, "metadata.csv": "name\na.png"}, "needs a header with: file_name"),
        ({"a.png": 1, "b.png": 2, "metadata.csv": "id,file\n1,a.png\n1,b.png"}, "line 3: id '1'"),
        ({"a.png": 1, "x.csv": "file\na.png", "y.csv": "file\na.png"}, "tables.*x.csv, y.csv"),
    ],
)
def test_a_faulty_folder_is_refused_with_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_targets(write_files(tmp_path, files))


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file or folder .*nowhere"):
        load_targets(str(tmp_path / "nowhere"))


@pytest.mark.parametrize("layout", ["{split}/charts/{n}.png", "charts/{split}/{n}.png"])
def test_folders_named_for_splits_are_splits(tmp_path, layout):
    files = {layout.format(split=split, n=n): n for n, split in enumerate(["train", "val", "test"])}
    write_files(tmp_path, files | {"metadata.csv": "\n".join(["file_name", *files])})
    with pytest.warns(UserWarning, match="Using the test split.*train or val"):
        assert summary(load_targets(tmp_path)) == {"charts/2": ("charts", 2)}
    assert summary(load_targets(tmp_path, split="dev")) == {"charts/1": ("charts", 1)}
    with pytest.raises(InputError, match="Known: test, train, val"):
        load_targets(tmp_path, split="final")


def test_a_split_column_divides_the_rows(tmp_path):
    write_files(
        tmp_path, {"a.png": 1, "b.png": 2, "metadata.csv": "file,split\na.png,Dev\nb.png,test"}
    )
    assert summary(load_targets(tmp_path, split="dev")).keys() == {"a"}


def test_asking_for_a_split_of_a_plain_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="has no splits"):
        load_targets(write_files(tmp_path, FILES), split="dev")


def test_images_are_decoded_when_used_and_a_corrupt_one_is_named(tmp_path):
    [target] = load_targets(write_files(tmp_path, {"charts/bad.png": "not a picture"})).targets
    with pytest.raises(InputError, match=r"charts/bad\.png is corrupt"):
        target.load_images()


def test_an_edited_image_changes_the_hash_and_cannot_slip_into_a_loaded_set(tmp_path):
    before = load_targets(write_files(tmp_path, {"a.png": 1}))
    after = load_targets(write_files(tmp_path, {"a.png": 2}))
    assert before.content_hash != after.content_hash
    with pytest.raises(InputError, match=r"a\.png changed"):
        before.targets[0].load_images()


def test_categories_that_look_alike_get_a_notice(tmp_path):
    with pytest.warns(UserWarning, match="'Bar charts', 'bar_charts'"):
        load_targets(write_files(tmp_path, {"Bar charts/b.png": 2, "bar_charts/c.png": 3}))


@pytest.mark.parametrize("folder", ["", "img/"])
def test_one_empty_category_cell_is_refused_with_its_line(tmp_path, folder):
    table = f"file_name,category\n{folder}a.png,maps\n{folder}b.png,\n{folder}c.png,charts\n"
    files = {f"{folder}{name}.png": number for number, name in enumerate("abc")}
    with pytest.raises(InputError, match=r"no category, and others do: .*metadata.csv, line 3"):
        load_targets(write_files(tmp_path, files | {"metadata.csv": table}))


def test_an_empty_category_cell_takes_a_subfolder_that_is_a_category(tmp_path):
    table = "file_name,category\nmaps/a.png,maps\nmaps/b.png,\ncharts/c.png,\n"
    files = {"maps/a.png": 1, "maps/b.png": 2, "charts/c.png": 3, "metadata.csv": table}
    assert set(summary(load_targets(write_files(tmp_path, files)))) == {
        "maps/a",
        "maps/b",
        "charts/c",
    }
