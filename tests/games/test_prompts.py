import pytest

from irg_bench import InputError
from irg_bench.games.registry import GAMES, get_game

GAME = get_game("reconstruction")


def first_request(game):
    [target, *_] = game.load_targets(None, "dev").targets
    return next(game.play(target, game.settings(), 0)).request.messages[0].text


def test_a_replaced_prompt_is_sent_and_changes_the_hash_of_that_game_alone():
    with pytest.warns(UserWarning, match="opening.txt leaves out {max_turns}, {words}"):
        own = GAME.with_prompts({"opening": "Use {budget} tokens {{at most}}."})
    assert first_request(own).startswith("Use 200 tokens {at most}.\nDescribe the target")
    assert first_request(GAME).startswith("You are the describer")
    assert own.prompts_hash != GAME.prompts_hash


@pytest.mark.parametrize("name", GAMES)
def test_the_written_prompts_read_back_as_the_standard_ones(irg, tmp_path, name):
    assert irg("prompts", "--game", name, "--out", tmp_path).exit_code == 0
    assert get_game(name).with_prompts(tmp_path).prompts_hash == get_game(name).prompts_hash
    (tmp_path / "again.txt").write_text("Mine.")
    assert irg("prompts", "--game", name, "--out", tmp_path).exit_code == 2
    assert (tmp_path / "again.txt").read_text() == "Mine."


@pytest.mark.parametrize(
    ("file", "encoding"),
    [("describe.txt", "utf-8"), ("Describe.TXT", "utf-8-sig"), ("describe.txt", "utf-16")],
)
def test_a_file_is_read_as_people_save_it(tmp_path, file, encoding):
    (tmp_path / file).write_bytes("Décris-la.\r\nVite.\r\n\r\n".encode(encoding))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert GAME.with_prompts(tmp_path).prompts.changed == {"describe": "Décris-la.\nVite."}


@pytest.mark.parametrize(
    ("prompts", "told"),
    [
        ({"discribe.txt": "Hi."}, "Did you mean 'describe.txt'"),
        ({"describe.md": "Hi."}, "Unknown prompt file"),
        ({"describe": "A.", "describe.txt": "B."}, "given twice"),
        ({"describe": " \n"}, "has no text"),
        ({"correct": "In {budgt} tokens."}, "{budgt}. It may use: {budget}"),
        ({"correct": "{budget.__class__}"}, "unknown placeholder"),
        ({"correct": "{budget:>999999999}"}, "unknown placeholder"),
        ({"describe": 'Reply {"a": 1}'}, "It may use: none.*double it"),
        ({"describe": "A { b"}, "brace with no partner"),
    ],
)
def test_a_wrong_prompt_is_refused_with_its_cause(prompts, told):
    with pytest.raises(InputError, match=told):
        GAME.with_prompts(prompts)


def test_a_folder_with_no_prompts_is_refused(tmp_path):
    for folder, told in ((tmp_path, "has no NAME.txt"), (tmp_path / "no", "does not exist")):
        with pytest.raises(InputError, match=told):
            GAME.with_prompts(folder)
