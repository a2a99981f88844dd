import json
from collections import Counter

import datasets
import pytest

import irg_bench
from dataset_builder.games import structures
from irg_bench.errors import InputError
from irg_bench.games.structures.game import GAME
from irg_bench.games.structures.pictures import layered, top_down
from irg_bench.games.structures.record import replay
from irg_bench.games.structures.specs import read_spec
from irg_bench.games.structures.views import as_text
from irg_bench.io.files import digest
from tests.games.structures.playing import board, play

LISTS = {
    "combo_name": "vn",
    "shapes": ["bridge-v", "nut"],
    "colors": ["red", "blue"],
    "x": [0, 1],
    "y": [7, 7],
    "orientations": ["vertical", None],
    "rows": 8,
    "cols": 8,
    "dialogues": {"single": {"instructions": [{"<Programmer>": "Build it."}]}},
}
NUT = {"shape": "nut", "colour": "red", "row": 1, "column": 2}


def shipped(split):
    return [read_spec(one.spec, one.id) for one in GAME.load_targets(None, split).targets]


def load(tmp_path, content, name="boards.json"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return GAME.load_targets(path)


@pytest.mark.parametrize(("split", "each"), [("test", 40), ("dev", 10)])
def test_the_release_is_balanced_over_size_and_covers_the_grid(split, each):
    targets = GAME.load_targets(None, split).targets
    sizes = Counter((one.category, len(read_spec(one.spec, ""))) for one in targets)
    assert sizes == {(f"{n} pieces", n): each for n in (2, 3, 4, 5)}
    used = Counter(cell for b in shipped(split) for cell in {c for p in b for c in p.cells})
    assert len(used) == 64 and max(used.values()) - min(used.values()) <= 2
    assert len({(p.shape, p.colour) for b in shipped(split) for p in b}) == 20
    assert {p.level for b in shipped(split) for p in b} == {1, 2, 3, 4}


@pytest.mark.slow
def test_the_builder_makes_the_release():
    release = structures.boards(None)
    assert release == {split: shipped(split) for split in ("test", "dev")}
    assert len({*release["test"], *release["dev"]}) == 200


@pytest.mark.slow
def test_a_seeded_set_shares_nothing_with_the_release_even_by_chance(monkeypatch):
    release = {*structures.boards(None)["test"], *structures.boards(None)["dev"]}
    monkeypatch.setattr(structures, "PER_SIZE", {"dev": 2})
    # The same random numbers as the release had.
    monkeypatch.setattr(structures, "digest", lambda parts: digest([parts[0], None, parts[2]]))
    rows = list(structures.splits(0)["dev"])
    assert len(rows) == 8
    assert not {read_spec(row["spec"], "") for row in rows} & release
    assert not {row["id"] for row in rows} & {t.id for t in GAME.load_targets(None, "dev").targets}


def test_the_datasets_views_are_those_that_the_game_shows(tmp_path):
    path = irg_bench.dataset_path()
    rows = datasets.load_dataset(path, "structures", split="dev", cache_dir=str(tmp_path))
    for row in rows:
        built = read_spec(row["spec"], row["id"])
        assert row["text_view"] == as_text(built)
        assert row["image"].convert("RGB").tobytes() == top_down(built).tobytes()
        assert row["layered_image"].convert("RGB").tobytes() == layered(built).tobytes()
    assert row["id"] == "structure-dev-039"


@pytest.mark.slow
def test_all_of_krantis_boards_build_and_match(shared_data):
    path = shared_data / "structures" / "sb_so_test_hc.json"
    sizes = json.loads(path.read_text())["simple"]["simple"].values()
    records = [record for size in sizes for group in size.values() for record in group]
    targets = GAME.load_targets(path).targets
    assert len(targets) == len(records) == 130
    for goal, record in zip(targets, records, strict=True):
        given = list(zip(record["shapes"], record["colors"], record["x"], record["y"], strict=True))
        reply = "\n".join(f"put({s}, {c}, {x + 1}, {y + 1})" for s, c, x, y in given)
        result = play(goal, robot=[reply], max_turns=1)
        assert result.measured.score == play(goal).measured.score == 100
        assert len(replay(result.episode)[-1].board) == len(given)


@pytest.mark.slow
def test_the_scripted_robot_follows_nearly_all_that_people_wrote(shared_data):
    targets = GAME.load_targets(shared_data / "structures" / "sb_so_test_hc.json").targets
    failed = [goal.id for goal in targets if not play(goal, "recorded").measured.score]
    # The first names the wrong half, the second the wrong column, and the third no colour.
    assert failed == ["bnws-1", "bnbs-2", "wnbns-2"]


def test_x_is_the_row_and_both_count_from_zero(tmp_path):
    (one,) = load(tmp_path, {"simple": {"2": {"vn": [LISTS]}}}).targets
    assert (one.id, one.category, one.description) == ("vn-1", "2 pieces", "Build it.")
    assert read_spec(one.spec, "") == board("red v 1 8; blue nut 2 8")


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps([LISTS], indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps([LISTS]).encode("utf-16"),
        b"\n" + json.dumps(LISTS).encode() + b"\n\n",
        [{**LISTS, "shapes": ["Bridge", "NUT"], "colors": ["Red ", "BLUE"], "x": ["0", 1.0]}],
        [{key.upper(): value for key, value in LISTS.items()}],
    ],
)
def test_a_file_gives_the_same_targets_however_it_was_saved(tmp_path, saved):
    assert load(tmp_path, saved).content_hash == load(tmp_path, [LISTS]).content_hash


def test_own_boards_come_as_json_lines_or_a_dataset(tmp_path):
    lines = [{"id": "a", "pieces": [NUT]}, {"id": "b", "spec": json.dumps({"pieces": [NUT]})}]
    found = load(tmp_path, "\n".join(map(json.dumps, lines)).encode(), "boards.jsonl").targets
    found += GAME.load_targets(datasets.Dataset.from_list(lines[1:])).targets
    assert [(t.id, read_spec(t.spec, "")) for t in found] == [
        (i, board("red nut 1 2")) for i in "abb"
    ]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ([LISTS, {**LISTS, "y": [7]}], "board 2 must have .* of one length"),
        ([{**LISTS, "x": [7, 1]}], "piece 1, a red vertical bridge, is illegal.*off the board"),
        ([{**LISTS, "x": [0, "one"]}], "x must be a whole number"),
        ([{**LISTS, "rows": 16}], "16 rows"),
        ([{**LISTS, "orientations": ["horizontal", None]}], "is not one of washer"),
        ([{**LISTS, "repeat_locations": [[1, 1]]}], "List every piece"),
        ([{"pieces": [NUT]}, {"id": "b", "peices": [NUT]}], "board 2.*'peices' meant to be"),
        ([{"peices": [NUT]}], "board 1.*'peices' meant to be 'pieces'"),
        ({"a": {"pieces": [NUT]}, "b": {"peices": [NUT]}}, "board 2.*'peices'"),
        ({"easy": [{"pieces": [NUT]}], "hard": [{"parts": [NUT]}]}, "board 2 must have pieces"),
        ([{"pieces": []}], "1 to 40 pieces"),
        ([{"pieces": [NUT, NUT]}], "piece 2.*may not lie on a nut"),
        ([{"pieces": [{**NUT, "colour": "pink"}]}], "'pink' is not one of red"),
        ([{"pieces": [{**NUT, "level": 2}]}], "lands on level 1"),
        ([{"pieces": ["nut"]}], "not an object"),
        (json.dumps([LISTS]).encode()[:-9], "not valid JSON"),
    ],
)
def test_a_bad_board_is_refused_with_its_place_and_cause(tmp_path, content, told):
    with pytest.raises(InputError, match=told):
        load(tmp_path, content)


def test_other_files_are_left_to_the_other_readers(tmp_path):
    (tmp_path / "list.json").write_text('[{"file_name": "a.png"}]')
    assert GAME.reader(tmp_path / "list.json") is None
    assert GAME.reader(tmp_path) is None


@pytest.mark.parametrize("spec", [json.dumps({"pieces": [NUT, NUT]}), "[]", None])
def test_an_unplayable_row_is_refused_before_any_call(tmp_path, spec):
    rows = [{"id": "good", "spec": json.dumps({"pieces": [NUT]})}, {"id": "bad", "spec": spec}]
    with pytest.raises(InputError, match="The target bad"):
        irg_bench.play(
            game="structures", targets=datasets.Dataset.from_list(rows), out=tmp_path / "run"
        )
    assert not (tmp_path / "run").exists()
