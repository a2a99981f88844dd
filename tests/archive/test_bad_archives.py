"""Archives are strangers' input: a clear refusal, or plain text."""

import io
import json
import pickle
import stat
import struct
import tracemalloc
import zipfile
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from irg_bench.archive import Refused, open_archive
from tests.archive.drafts import Draft, draws, png, says
from tests.toys import picture

# Where a field lies in a file's record in a zip's listing, and its layout.
FLAGS, PACKED, SIZE = (8, "<H"), (20, "<I"), (24, "<I")


def misstate(path, name, field, value):
    data = bytearray(path.read_bytes())
    struct.pack_into(field[1], data, data.rindex(name.encode()) - 46 + field[0], value)
    path.write_bytes(data)
    return path


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def refusal_and_megabytes(draft, path):
    tracemalloc.start()
    try:
        return draft.refusal(path), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pattern", ["run/{}", "My run (1)/ünï/{}", "./{}"])
@pytest.mark.parametrize("slash", ["/", "\\"])
def test_an_archive_zipped_again_on_macos_or_windows_is_the_same_archive(draft, pattern, slash):
    before = draft.open().content_id
    draft.files |= dict.fromkeys([".DS_Store", "images/Thumbs.db", "._submission.json"], b"\0")
    draft.files["images/"] = b""
    draft.extra = [("__MACOSX/run/._submission.json", b"\0"), ("__MACOSX/submission.json", b"\0")]
    again = draft.open(rename=lambda name: pattern.format(name).replace("/", slash))
    assert again.content_id == before


def test_windows_line_ends_and_a_byte_order_mark_are_accepted(draft):
    for name in ("submission.json", "episodes.jsonl"):
        draft.files[name] = "\ufeff" + draft.contents()[name].replace("\n", "\r\n\r\n")
    assert len(draft.open().episodes()) == 4


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/x", "..\\x", "C:\\x", "\\\\host\\x"])
def test_a_path_that_leaves_the_folder_is_refused(draft, name):
    draft.files[name] = b"x"
    assert "leaves the archive's folder" in draft.refusal()


def test_a_link_is_refused(draft):
    link = zipfile.ZipInfo("images/0.png")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    draft.files["images/0.png"], draft.extra = None, [(link, "1.png")]
    assert "images/0.png: This is a link" in draft.refusal()


@pytest.mark.parametrize("name", ["images/0.png", "images\\0.png", "./images//0.png"])
def test_two_files_of_one_name_are_refused(draft, name):
    draft.extra = [(name, png(picture(9)))]
    assert "more than one file of this name" in draft.refusal()


def test_an_image_name_is_never_opened_as_a_path(draft, tmp_path, monkeypatch):
    picture(0).save(tmp_path / "real.png")
    monkeypatch.chdir(tmp_path)
    names = [str(tmp_path / "real.png"), "real.png", (tmp_path / "real.png").as_uri()]
    for episode, name in zip(draft.episodes, names, strict=False):
        episode["calls"][1] = draws(name)
    refusal = draft.refusal()
    assert refusal.endswith("The archive has no such file.")
    assert refusal.count(", ") == 2


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        (FLAGS, 1, "encrypted"),
        (SIZE, 10, "stated size is wrong"),
        (SIZE, 100_000, "stated size is wrong"),
        (SIZE, 4_000_001, "limit of 4 MB"),
        (SIZE, 2_000_000_001, "2 GB unpacked"),
        (PACKED, 1_000_000, "overlap"),
    ],
)
def test_a_listing_that_lies_or_passes_a_limit_is_refused(draft, field, value, words):
    assert words in draft.refusal(misstate(draft.write(), "images/0.png", field, value))


def test_a_bomb_that_understates_its_size_is_not_unpacked(draft):
    draft.files["images/0.png"] = bytes(50_000_000)
    path = misstate(draft.write(), "images/0.png", SIZE, 100_000)
    refusal, megabytes = refusal_and_megabytes(draft, path)
    assert "images/0.png: The file is damaged" in refusal
    assert megabytes < 25


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_compression_that_cannot_be_bounded_is_refused(draft, method):
    assert "another method than deflate" in draft.refusal(draft.write(compression=method))


@pytest.mark.slow
def test_too_many_files_are_refused(draft):
    draft.files |= dict.fromkeys(map(str, range(20_000)), b"")
    assert "20,000 files" in draft.refusal(draft.write(compression=zipfile.ZIP_STORED))


def test_a_huge_listing_is_refused_unread(draft):
    with draft.path.open("wb") as file:
        file.seek(500_000_000)
        file.write(struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, 500_000_000, 0, 0))
    refusal, megabytes = refusal_and_megabytes(draft, draft.path)
    assert "20,000 files" in refusal
    assert megabytes < 25


def test_a_file_over_a_gigabyte_is_refused(draft):
    with draft.path.open("wb") as file:
        file.truncate(1_000_000_001)
    assert "limit of 1 GB" in draft.refusal(draft.path)


def test_other_files_are_refused_with_what_to_do(draft, tmp_path):
    assert "is a folder" in draft.refusal(tmp_path)
    assert "not a file" in draft.refusal(tmp_path / "nothing.zip")
    draft.path.write_bytes(draft.write().read_bytes()[:-30])
    assert "not the whole of one" in draft.refusal(draft.path)
    draft.files["second/submission.json"] = "{}"
    assert "one run at a time" in draft.refusal()
    draft.files |= {"second/submission.json": None, "submission.json": None, "a/run.json": "{}"}
    assert "zipped run folder" in draft.refusal()


def test_bad_pictures_are_refused_each_for_its_reason(draft):
    whole, jpeg = png(picture(0)), io.BytesIO()
    picture(0).save(jpeg, "JPEG")
    huge = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    draft.files["images/0.png"] = whole[:8] + huge + whole[33:]
    draft.files["images/1.png"] = whole[:33] + huge + whole[33:]
    draft.files["images/2.png"] = jpeg.getvalue()
    draft.files["images/3.png"] = png(Image.new("RGB", (513, 2)))
    assert [line[:45] for line in draft.refusal().splitlines()] == [
        "images/0.png: The picture is 60000 × 60000 pi",
        "images/1.png: The PNG file is damaged.",
        "images/2.png: This is not a PNG file. Renderi",
        "images/3.png: The picture is 513 × 2 pixels. ",
    ]


def test_a_text_bomb_in_a_picture_is_never_unpacked(draft):
    before = draft.open().content_id
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", "a" * 5_000_000, zip=True)  # Pillow itself would refuse it
    draft.files["images/0.png"] = png(picture(0), pnginfo=notes)
    assert draft.open().content_id == before


@pytest.mark.parametrize("file", ["submission.json", "episodes.jsonl"])
@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("NaN", "not a finite number"),
        ("-Infinity", "not a finite number"),
        ("1e999", "not a finite number"),
        pytest.param("9" * 5000, "more than 20 digits", id="digits"),
        pytest.param("[" * 40_000 + "]" * 40_000, "nested more than 20", id="deep"),
        pytest.param("[" + "0," * 45_000 + "0]", "", id="large but allowed"),
        ('{"a": 1, "a": 2}', "key 'a' twice"),
        ('"\\ud800"', "not valid UTF-8"),
        ("{'a': 1}", "not valid JSON"),
    ],
)
def test_json_is_strict_even_in_fields_that_are_ignored(draft, file, value, words):
    draft.files[file] = f'{{"other": {value}, ' + draft.contents()[file][1:]
    if words:
        assert words in draft.refusal()
    else:
        assert draft.open().unranked_because == []


def test_a_flood_of_empty_lists_is_refused_unparsed(draft):
    draft.files["episodes.jsonl"] = '{"calls": [' + "[]," * 2_000_000 + "[]]}"
    refusal, megabytes = refusal_and_megabytes(draft, draft.write())
    assert "more than 50,000" in refusal
    assert megabytes < 50  # parsed, it takes 130


@pytest.mark.parametrize(
    ("file", "unit", "times", "words"),
    [
        ("submission.json", " ", 100_001, "limit of 0.1 MB"),
        ("episodes.jsonl", " ", 32_000_001, "line is over the limit of 32 MB"),
        ("episodes.jsonl", "\n", 1_000_000, "far more lines"),
        ("episodes.jsonl", "[]\n", 1, "must be a JSON object"),
    ],
)
def test_huge_or_shapeless_json_is_refused(draft, file, unit, times, words):
    draft.files[file] = unit * times
    assert words in draft.refusal()


def test_a_message_is_limited_in_bytes(draft):
    draft.episodes[0]["calls"][0] = says("猫" * 333_334)
    assert "limit of 1 MB a message" in draft.refusal()


@pytest.mark.slow
def test_more_work_than_any_real_run_is_refused_before_the_replay(draft):
    draft.header["settings"] = {"max_turns": 100, "control": "redraw"}
    draft.episodes[0]["calls"] = [says("cat " * 200_000), *[draws()] * 100]
    assert "50 MB in all" in draft.refusal()
    for episode in draft.episodes:
        episode["calls"] = [draws()] * 5001
    assert "20,000 renderings" in draft.refusal()


@pytest.mark.parametrize(
    "name", ["a\x1b[2J", "a\u202eb", "a\u200bb", "a\nb", "a\0", " ", "a" * 201]
)
def test_a_name_with_hidden_characters_is_refused(draft, name):
    draft.header["players"]["describer"]["display_name"] = name
    refusal = draft.refusal()
    assert refusal.startswith("submission.json: players.describer.display_name ")
    assert refusal.isprintable()


def test_hidden_characters_are_refused_in_notes_options_and_file_names(draft):
    draft.header["notes"] = "Fine\nuntil\u2066"
    draft.header["players"]["generator"]["options"] = {"a": [{"b\x07": 1}]}
    draft.files["x\u202egnp.exe"] = b""
    refusal = draft.refusal()
    assert all(words in refusal for words in ("U+2066", "U+0007", "gnp.exe"))
    assert all(line.isprintable() for line in refusal.splitlines())


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "=1+1", "[a](b)", "می\u200cشود"])
def test_markup_and_other_scripts_in_a_name_stay_as_written(draft, name):
    draft.header["players"]["describer"]["display_name"] = name
    assert draft.open().submission.names["describer"] == name


def test_a_refusal_lists_everything_that_is_wrong(draft):
    draft.header |= {"judge_used": False, "players": {"describer": {}}}
    draft.files |= {"../x": b"", "images/0.png": b"GIF89a"}
    draft.episodes[0]["outcome"] = "refused"
    draft.episodes[1]["id"] = "nobody"
    draft.episodes[3]["calls"][0]["stop"] = "tired"
    draft.episodes.append(draft.episodes[2])
    expected = ["../x: The path leaves", "name is missing", "judge_used should be 'yes'"]
    expected += ["exactly describer, generator", "not a PNG", "stated outcome is 'refused'"]
    expected += ["nobody: The", "line 4 calls[0]: calls[].stop should be", "more than once"]
    for problem, words in zip(draft.refusal().splitlines(), expected, strict=True):
        assert words in problem


def test_wrong_settings_and_targets_do_not_hide_each_other_or_a_bad_file(draft):
    draft.header["settings"] = {"max_turns": 101, "budgett": 5}
    draft.header["dataset"]["content_hash"] = "0" * 64
    draft.files["images/3.png"] = None
    expected = ["cannot be 101", "Did you mean 'budget'", "other targets", "no such file"]
    for problem, words in zip(draft.refusal().splitlines(), expected, strict=True):
        assert words in problem


def test_one_fault_in_many_places_is_one_line(draft):
    draft.episodes += [{"id": f"x{number}", "calls": []} for number in range(50)]
    assert "episode x9 and 40 more: " in draft.refusal()


def test_a_newer_format_is_refused_for_that_alone(draft):
    draft.header = {"format_version": 2}
    assert draft.refusal().endswith("reads up to 1. Upgrade irg-bench to open it.")


def test_a_refusal_crosses_between_processes():
    assert pickle.loads(pickle.dumps(Refused(["One.", "Two."]))).problems == ["One.", "Two."]


def content_id_or_refusal(path, targets):
    try:
        with open_archive(path, targets) as archive:
            for episode in archive.episodes():
                assert all(archive.image(t.image).mode == "RGB" for t in episode.turns if t.image)
            return archive.content_id
    except Refused as refused:
        assert refused.problems
        assert all(len(problem.splitlines()) == 1 for problem in refused.problems)
        return None


DAMAGE = st.lists(
    st.tuples(st.integers(0, 10_000), st.integers(0, 4), st.binary(max_size=4)),
    min_size=1,
    max_size=3,
)


def damaged(data, damage):
    data = bytearray(data)
    for back, length, new in damage:
        at = -1 - back % len(data)  # small numbers reach the listing, at a zip's end
        data[at : at + length or None] = new
    return bytes(data)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "draft.zip"


@settings(max_examples=300)
@given(damage=DAMAGE)
@pytest.mark.slow
def test_a_damaged_zip_is_refused_or_unchanged_in_content(targets, scratch, damage):
    before = Draft(targets, scratch).open().content_id
    scratch.write_bytes(damaged(scratch.read_bytes(), damage))
    assert content_id_or_refusal(scratch, targets) in (None, before)


@settings(max_examples=200)
@given(name=st.sampled_from(["submission.json", "episodes.jsonl", "images/0.png"]), damage=DAMAGE)
@pytest.mark.slow
def test_a_damaged_file_inside_is_refused_or_usable(targets, scratch, name, damage):
    draft = Draft(targets, scratch)
    data = draft.contents()[name]
    draft.files[name] = damaged(data.encode() if isinstance(data, str) else data, damage)
    content_id_or_refusal(draft.write(), targets)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@settings(max_examples=300)
@given(place=st.integers(0, 1000), value=JSON)
@pytest.mark.slow
def test_any_value_in_any_field_is_refused_or_usable(targets, scratch, place, value):
    draft = Draft(targets, scratch)
    draft.header |= {"settings": {"budget": 9, "max_turns": 2, "mode": "edit"}, "seed": 1}
    turns = [{"messages": {"describer": "A cat."}, "image": "images/0.png"}]
    draft.episodes[0] |= {"turns": turns, "outcome": "done"}
    places = [*slots(draft.header), *slots(draft.episodes[0])]
    parent, key = places[place % len(places)]
    parent[key] = json.loads(json.dumps(value))
    content_id_or_refusal(draft.write(), targets)
