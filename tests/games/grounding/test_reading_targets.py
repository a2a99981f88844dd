import json
import tarfile

import pytest

from irg_bench.errors import InputError
from irg_bench.games.grounding.game import GAME
from irg_bench.games.grounding.hints import least_distinguishing
from irg_bench.scoring.pooling import breakdowns, measures
from irg_bench.targets.release import dataset_path
from tests.games.grounding.table import play
from tests.toys import picture


@pytest.fixture(scope="module")
def archive(shared_data):
    return shared_data / "grounding" / "tangrams.tar.gz"


@pytest.fixture(scope="module")
def human(archive):
    return GAME.load_targets(archive)


def test_people_got_78_4_percent_in_round_1_and_95_7_in_round_6(human):
    rounds = [
        [spec["targets"], *spec["repeats"]] for spec in (json.loads(t.spec) for t in human.targets)
    ]
    assert len(rounds) == 83
    assert sum(len(items) for pair in rounds for items in pair) == 5969
    for number, expected in ((1, 78.4), (6, 95.7)):
        marks = [item["human_correct"] for pair in rounds for item in pair[number - 1]]
        assert round(100 * sum(marks) / len(marks), 1) == expected


def test_a_pairs_rounds_are_played_with_their_own_words_and_results(human):
    target = next(target for target in human.targets if target.id.startswith("0057-"))
    spec = json.loads(target.spec)
    rounds = [spec["targets"], *spec["repeats"]]
    assert [item["candidate"] for item in rounds[0][:3]] == [1, 6, 10]  # B, G and K
    played = play(target, rounds=6)
    heard = [turn.messages["director"] for turn in played.turns]
    assert heard == [item["description"] for items in rounds for item in items]
    shares = [sum(item["human_correct"] for item in items) / 12 for items in rounds]
    measured = [("tangrams", played.measurement)]
    rows = breakdowns(GAME, measured)["human_by_round"]
    assert [row["value"] / 100 for row in rows] == pytest.approx(shares)
    assert measures(GAME, measured)["share_human"] == pytest.approx(sum(shares) / 6)
    with pytest.raises(InputError, match="descriptions for 6 rounds"):
        GAME.check(target, GAME.settings(rounds=7))


def test_the_unpacked_study_is_the_same_set_and_a_cut_archive_is_refused(human, archive, tmp_path):
    with tarfile.open(archive) as tar:
        for member in tar:
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(tar.extractfile(member).read())
    assert GAME.load_targets(tmp_path).content_hash == human.content_hash
    (tmp_path / "cut.tar.gz").write_bytes(archive.read_bytes()[:50_000])
    with pytest.raises(InputError, match="Cannot unpack"):
        GAME.load_targets(tmp_path / "cut.tar.gz")


def folder(parent, table, names=("a.png", "b.png", "c.png"), called="metadata.csv"):
    for name in names:
        (parent / name).parent.mkdir(parents=True, exist_ok=True)
        picture(name).save(parent / name)
    (parent / called).write_bytes(table.encode())
    return parent


def described(target):
    """Each description, with the pixels of the picture that the key gives for it."""
    pictures, items = target.load_images(), json.loads(target.spec)["targets"]
    return {item["description"]: pictures[item["candidate"]].tobytes() for item in items}


CLEAN = 'file_name,description,hint\na.png,"A pug, asleep",A pug\nb.png,A corgi,\nc.png,,\n'


def test_described_images_are_targets_and_the_rest_distractors(tmp_path):
    [target] = GAME.load_targets(folder(tmp_path, CLEAN)).targets
    assert len(target.load_images()) == 3
    assert described(target) == {
        "A pug, asleep": picture("a.png").tobytes(),
        "A corgi": picture("b.png").tobytes(),
    }
    assert "A pug" in [turn.messages["director"] for turn in play(target, protocol="partial").turns]


def test_a_table_as_a_spreadsheet_saves_it_is_the_same_set(tmp_path):
    saved = "\ufeffMy dogs;;\r\nImage;Caption;HINT\r\nC.PNG;;\r\n;;\r\nb.png; A corgi ;\r\n"
    saved += ".\\a.png;A pug, asleep;A pug\r\n"
    clean, other = folder(tmp_path / "1", CLEAN), folder(tmp_path / "2", saved, called="Dogs.CSV")
    sources = (clean, other, other / "Dogs.CSV")
    assert len({GAME.load_targets(source).content_hash for source in sources}) == 1


def test_a_large_folder_is_dealt_into_even_rounds_within_each_category(tmp_path):
    names = [f"dogs/{n}.png" for n in range(40)] + [f"faces/{n}.png" for n in range(5)]
    table = "file_name,description\n" + "".join(f"{name},Is {name}\n" for name in names)
    targets = GAME.load_targets(folder(tmp_path, table, names)).targets
    assert [(t.id, len(t.load_images())) for t in targets] == [
        *(("dogs/round-1", 14), ("dogs/round-2", 13), ("dogs/round-3", 13), ("faces/round-1", 5))
    ]
    found = {text: pixels for target in targets for text, pixels in described(target).items()}
    assert found == {f"Is {name}": picture(name).tobytes() for name in names}


def test_a_round_column_says_which_images_meet(tmp_path):
    table = "file_name,description,round\na.png,Pug,x\nb.png,,X.\na.png,,2\nc.png,Corgi,2.0\n"
    targets = GAME.load_targets(folder(tmp_path, table)).targets
    assert {t.id: list(described(t)) for t in targets} == {"round-x": ["Pug"], "round-2": ["Corgi"]}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file_name,name\na.png,Pug\n", "needs a header with: file_name, description"),
        ("file_name,description\na.png,Pug\nd.png,Corgi\n", "line 3.*'d.png' is not a file"),
        ("file_name,description\na.png,Pug\na.png,Corgi\n", "is also in .*line 2"),
        ("file_name,description\na.png,Pug\n", "has 1 image"),
        ("file_name,description\na.png,\nb.png,\n", "no image of round-1 has a description"),
        ("file_name,description,round\na.png,A,1\nb.png,B,1\nc.png,C,\n", "line 4 has no round"),
    ],
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_a_table_that_makes_no_round_is_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        GAME.load_targets(folder(tmp_path, table))


def test_what_may_be_a_slip_is_pointed_out(tmp_path):
    with pytest.warns(UserWarning) as notices:
        GAME.load_targets(folder(tmp_path, "file_name,description\na.png,Pug\nb.png,pug\n"))
    assert "no row names them: c.png" in str(notices[0].message)
    assert "same description" in str(notices[1].message)


def test_a_built_dataset_is_left_to_the_usual_loader():
    assert len(GAME.load_targets(dataset_path(), "dev").targets) == 6


@pytest.mark.parametrize(
    ("description", "hint"),
    [
        ("a diamond on top, like a seal with a ball", "a diamond on top"),
        ("this one looks like a kneeling person", "person"),
        ("?", "?"),
    ],
)
def test_a_hint_is_what_other_descriptions_also_say(description, hint):
    others = ["person with a diamond on top", "a person dancing", "diamond above a mountain top"]
    assert least_distinguishing(description, others) == hint
