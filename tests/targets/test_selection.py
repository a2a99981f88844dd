from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.errors import InputError
from irg_bench.targets import Target, select

TARGETS = [
    Target(id=f"{category}-{n}", category=category, difficulty=level, load_images=tuple)
    for category in ("bar", "pie", "graph", "scene")
    for n, level in enumerate(["easy"] * 3 + ["hard"] * 3)
] + [Target(id="photo", category="photo", load_images=tuple)]


def test_a_limit_is_spread_over_categories_and_difficulties():
    five = select(TARGETS, [], 5)
    assert len({t.category for t in five}) == 5
    assert {t.difficulty for t in five} == {"easy", "hard", None}
    assert set(Counter((t.category, t.difficulty) for t in select(TARGETS, [], 9)).values()) == {1}


@given(st.permutations(TARGETS), st.integers(1, 30))
def test_a_larger_limit_adds_to_a_smaller_one_whatever_the_order_of_rows(shuffled, limit):
    chosen = select(shuffled, [], limit)
    assert len(set(chosen)) == min(limit, 25)
    assert chosen == select(TARGETS, [], None)[:limit]


def test_choosing_categories_takes_the_targets_that_a_mixed_run_takes():
    mixed = [t for t in select(TARGETS, [], 9) if t.category in ("pie", "scene")]
    assert list(select(TARGETS, ["scene", "pie", "pie"], 4)) == mixed


def test_an_unknown_category_gets_a_hint():
    with pytest.raises(InputError, match="Did you mean 'graph'"):
        select(TARGETS, ["graphs"], None)


@pytest.mark.parametrize("limit", [0, -1])
def test_a_limit_below_one_is_refused(limit):
    with pytest.raises(InputError, match="1 or more"):
        select(TARGETS, [], limit)
