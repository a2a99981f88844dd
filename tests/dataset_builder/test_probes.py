import itertools
import random

import numpy as np
import pytest

from dataset_builder.probes import families as probes
from dataset_builder.probes import lone_shape
from dataset_builder.probes.families import make_error_chains, make_probes
from dataset_builder.probes.restyling import RESTYLINGS, restyled
from dataset_builder.specifications import unseen_spec
from irg_bench.errors import InputError
from irg_bench.io.files import digest

pytestmark = pytest.mark.slow


def wrong_pixels(first, second):
    return int((np.abs(np.asarray(first, int) - np.asarray(second)).max(axis=2) > 24).sum())


def centre_of_ink(image):
    return np.argwhere(np.asarray(image).min(axis=2) < 170).mean(axis=0) / image.width


def test_every_category_takes_a_turn_and_probes_are_made_only_when_asked_for():
    made = list(itertools.islice(make_probes(1, 10**9), 7))
    assert {probe.category for probe in made} == {
        *("scene", "bar_chart", "pie_chart", "function_graph", "geometry", "diagram", "lone_shape")
    }
    for probe in made:
        assert wrong_pixels(probe.reference, probe.wrong) >= 60
        assert probe.faithful != probe.reference
        assert probe.faithful.mode == "RGB" and max(probe.faithful.size) <= 512


def test_a_probe_depends_on_its_seed_and_not_on_what_else_is_made():
    (alone,) = make_probes(3, 1, ["pie_chart"])
    assert alone == list(make_probes(3, 2, ["lone_shape", "pie_chart"]))[1]
    assert alone.reference != next(make_probes(4, 1, ["pie_chart"])).reference


def test_restyling_the_wrong_copy_changes_nothing_else():
    (crisp,), (rough,) = (make_probes(5, 1, ["geometry"], restyle_wrong=r) for r in (False, True))
    assert (crisp.reference, crisp.faithful) == (rough.reference, rough.faithful)
    assert crisp.wrong != rough.wrong


def test_edit_kinds_can_be_chosen_and_a_category_without_them_gives_none():
    assert [p.kind for p in make_probes(0, 2, ["bar_chart"], kinds=["label"])] == ["label"] * 2
    arrows = make_probes(0, 2, ["lone_shape", "diagram"], kinds=["arrow"])
    assert [(probe.category, probe.kind) for probe in arrows] == [("diagram", "arrow")] * 2


def test_a_moved_lone_shape_is_in_another_corner_and_its_faithful_copy_is_not():
    for probe in make_probes(0, 8, ["lone_shape"], kinds=["position"]):
        home, kept, moved = map(centre_of_ink, (probe.reference, probe.faithful, probe.wrong))
        assert np.abs(kept - home).max() < 0.1 < 0.4 < np.abs(moved - home).max()


@pytest.mark.parametrize("name", [name for name in RESTYLINGS if name != "font"])
def test_each_restyling_changes_the_pixels_and_leaves_the_shape_in_place(name):
    spec = lone_shape.sample(random.Random(0), "easy", 0)
    plain, other = lone_shape.draw(spec), restyled(lone_shape, spec, [name], random.Random(0))
    assert other != plain
    assert centre_of_ink(other) == pytest.approx(centre_of_ink(plain), abs=0.06)


def test_each_link_of_a_chain_is_further_from_the_reference():
    for chain in make_error_chains(0, 1):
        counts = [wrong_pixels(chain.reference, image) for image in chain.images]
        assert 0 < counts[0] < counts[1] < counts[2]
        assert "label" not in chain.kinds


def test_a_specification_of_the_release_is_passed_over(monkeypatch):
    drawn = []

    def recorded(*arguments):
        drawn.append(unseen_spec(*arguments))
        return drawn[-1]

    monkeypatch.setattr(probes, "unseen_spec", recorded)
    list(make_probes(0, 1, ["pie_chart"]))
    monkeypatch.setattr(probes, "release_digests", lambda: {digest(drawn[0])})
    list(make_probes(0, 1, ["pie_chart"]))
    assert drawn[1] != drawn[0]


def test_an_unknown_category_is_named():
    with pytest.raises(InputError, match="Did you mean 'pie_chart'"):
        next(make_probes(0, 1, ["piechart"]))
