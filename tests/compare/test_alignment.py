from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.simulated.runs import run, study, targets
from irg_bench.compare.analysis.levels import label_legend, player_labels
from irg_bench.compare.analysis.ranking import compare_pairs, standings
from irg_bench.errors import InputError
from irg_bench.games.registry import get_game
from irg_bench.scoring.summary import summarise

LISTED = targets(4, ["bars", "pies"])
SCORES = np.array([10, 20, 30, 45, 50, 60, 75, 90.0])
LEADS = np.array([1, 5, 2, 8, 3, 3, 9, 1.0])


def only_pair(*runs):
    (pair,) = compare_pairs(study(*runs)).pairs
    return pair.difference


def changed(own, **facts):
    episodes = [
        replace(s, episode=replace(s.episode, **{name: v[n] for name, v in facts.items()}))
        for n, s in enumerate(own.episodes)
    ]
    return replace(own, episodes=episodes)


def test_targets_are_paired_by_picture_whatever_their_ids_and_order():
    ids = [name for name, _, _ in LISTED]
    other = changed(run(LISTED[::-1], SCORES[::-1] + 2, "b"), id=ids)
    assert only_pair(run(LISTED, SCORES), other).estimate.ci95 == pytest.approx((2, 2))


def test_the_same_ids_with_other_pictures_are_refused():
    other = changed(run(LISTED, SCORES, "b"), target_images=[(str(n),) for n in range(8)])
    with pytest.raises(InputError, match="no target in common"):
        study(run(LISTED, SCORES), other)


def test_a_picture_listed_twice_counts_twice_as_in_the_headline():
    twice = changed(run(LISTED[:3], [0, 30, 90]), target_images=[("x",), ("x",), ("y",)])
    assert standings(study(twice))[0].score.value == 40


def test_other_targets_are_left_out_with_a_notice():
    made = study(run(LISTED, SCORES), run(LISTED[:4], SCORES[:4] + 1, "b"))
    assert [row.score.value for row in standings(made)] == [27.25, 26.25]
    assert "4 of 8" in made.notices[0]


def test_repeats_do_not_pass_for_more_targets():
    once = only_pair(run(LISTED, SCORES), run(LISTED, SCORES + LEADS, "b"))
    repeats = [run(LISTED, SCORES + LEADS, "b", seed=seed) for seed in range(5)]
    assert only_pair(run(LISTED, SCORES), *repeats) == once


def test_runs_of_parts_of_the_targets_add_up_to_one_condition():
    made = study(run(LISTED[:4], SCORES[:4]), run(LISTED[4:], SCORES[4:]), run(LISTED, SCORES, "b"))
    assert [(row.targets, row.score.value) for row in standings(made)] == [(8, 47.5)] * 2
    assert not made.notices


def test_unscored_episodes_are_reported_and_each_score_stays_its_headline():
    runs = [run(LISTED, [None, *SCORES[1:] + 2]), run(LISTED, SCORES, "b")]
    for row, own in zip(standings(study(*runs)), runs, strict=True):
        headline = summarise(own.episodes, get_game("reconstruction"))
        assert (row.score.value, list(row.score.ci95)) == (headline["score"], headline["ci95"])
        assert row.unscored == headline["unscored"]
    assert "1 in a" in study(*runs).notices[0]
    assert (only_pair(*runs).estimate.value, only_pair(*runs).targets) == (pytest.approx(2), 7)


@pytest.mark.parametrize("played", [0, 1])
def test_a_run_that_has_barely_begun_costs_the_others_no_targets(played):
    begun = run(LISTED, [5] * played + [None] * (8 - played), "c")
    made = study(run(LISTED, SCORES), run(LISTED, SCORES, "b"), begun)
    assert [row.targets for row in standings(made)] == [8, 8]
    assert begun.folder in made.notices[0]


def test_protocols_are_not_ranked_together():
    made = study(run(LISTED, SCORES), run(LISTED, SCORES + 9, "b", prompts="f" * 64))
    assert [row.rank for row in standings(made)] == [1, 1]
    assert "settings (prompts)" in made.notices[0]


def test_a_setting_that_an_older_run_lacks_is_at_its_default():
    old = run(LISTED, SCORES)
    del old.manifest.settings["control"]
    assert study(old, run(LISTED, SCORES, "b")).factors == ["describer"]


def labels(*players):
    manifests = [run(LISTED, SCORES, player).manifest for player in players]
    return list(player_labels(manifests, "describer").values())


def test_players_get_the_shortest_labels_that_tell_them_apart():
    model = {"name": "hf:Org/Model", "commit": "a" * 40, "options": {"top_p": 1}}
    assert labels(model, {"name": "sketch", "baseline": True}) == ["hf:Model", "sketch (baseline)"]
    assert labels(model, {**model, "name": "hf:Else/Model"}) == ["hf:Org/Model", "hf:Else/Model"]
    assert labels(model, {**model, "commit": "b" * 40})[1] == "hf:Model [commit=bbbbbbb]"
    warmer = {**model, "options": {"top_p": 1, "temperature": 0.7}}
    assert labels(model, warmer) == ["hf:Model", "hf:Model [temperature=0.7]"]


def test_the_legend_tells_apart_roles_and_players_that_share_a_label():
    manifests = [
        SimpleNamespace(
            players={"describer": {"name": name}, "generator": {"name": "pen"}},
            labels={"describer": "ours", "generator": "ours"},
        )
        for name in "ab"
    ]
    assert list(label_legend(manifests, "describer").values()) == ["a", "b"]
    assert label_legend(manifests, "generator") == {"ours": "pen"}


def test_options_that_differ_only_at_their_far_end_still_give_two_labels():
    assert len(set(labels(*({"name": "m", "system": "x" * 99 + end} for end in "ab")))) == 2
