import pytest

import irg_bench
from irg_bench.errors import InputError
from irg_bench.games.registry import GAMES, get_game

GAME = get_game("reconstruction")


@pytest.mark.parametrize("name", GAMES)
def test_every_game_defaults_to_a_standard_track_with_the_default_settings(name):
    game = get_game(name)
    assert game.track().name == "standard"
    assert game.settings_on(game.track()) == game.settings()


def test_a_track_is_found_in_any_letter_case_and_a_wrong_name_gets_the_nearest():
    assert GAME.track(" Frontier").config == "frontier"
    with pytest.raises(InputError, match="Did you mean 'frontier'"):
        GAME.track("fronteir")
    with pytest.raises(InputError, match=r"track of the structures game.*Known: standard"):
        get_game("structures").track("frontier")


def test_the_frontier_track_is_5_turns_of_60_tokens_unless_a_setting_is_given():
    frontier = GAME.track("frontier")
    settings = GAME.settings_on(frontier, {"max_turns": None})
    assert (settings.max_turns, settings.budget) == (5, 60)
    settings = GAME.settings_on(frontier, {"budget": 200})
    assert (settings.max_turns, settings.budget) == (5, 200)


def test_a_stored_run_has_the_track_of_its_config():
    names = [GAME.track_of(config).name for config in ("targets", "frontier", "my-config")]
    assert names == ["standard", "frontier", "standard"]


def played(tmp_path, **options):
    run = irg_bench.play("reference", "blank", out=tmp_path, limit=1, max_calls=0, **options)
    found = run.score("ssim")
    return found["track"], found["protocol"]["max_turns"], found["cite"]


@pytest.mark.slow
def test_the_frontiers_targets_bring_its_protocol_however_they_are_given(tmp_path):
    import datasets

    release = irg_bench.dataset_path()
    rows = datasets.load_dataset(release, "frontier", split="dev", cache_dir=str(tmp_path / "hf"))
    expected = played(tmp_path / "a", track="frontier", split="dev")
    assert expected[:2] == ("frontier", 5)
    assert played(tmp_path / "b", targets=f"{release}:frontier", split="dev") == expected
    assert played(tmp_path / "c", targets=rows) == expected
    with pytest.raises(InputError, match="belongs to the standard track, not to frontier"):
        played(tmp_path / "d", targets=f"{release}:targets", track="frontier")
