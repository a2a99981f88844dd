from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from irg_bench.people.voting.pairs import Attempt, sample_pairs


def name(*parts):
    return "".join(f"{part:04x}" for part in parts).rjust(64, "f")


def attempts(systems, targets, turns):
    return {
        f"s{s}": {
            name(t): Attempt("c", tuple(name(s, t, turn) for turn in range(turns)))
            for t in range(targets)
        }
        for s in range(systems)
    }


def test_pairs_are_spread_over_systems_targets_and_turns():
    pairs = sample_pairs(attempts(3, 50, 3), 120, 0.25, seed=0)
    finals = [pair for pair in pairs if pair.kind == "final"]
    turns = [pair for pair in pairs if pair.kind == "turn"]
    matches = Counter((pair.a.system, pair.b.system) for pair in finals)
    assert matches == {("s0", "s1"): 30, ("s0", "s2"): 30, ("s1", "s2"): 30}
    assert {(pair.a.turn, pair.b.turn) for pair in finals} == {(3, 3)}
    assert len({pair.target for pair in turns}) == len(turns) == 30
    assert {pair.a.system == pair.b.system for pair in turns} == {True, False}


def test_one_run_gives_pairs_of_its_turns():
    pairs = sample_pairs(attempts(1, 4, 3), 200, 0.25, seed=0)
    assert Counter(pair.kind for pair in pairs) == {"turn": 4 * 3}


def test_the_seed_alone_decides_the_sample():
    given = attempts(2, 50, 2)
    reordered = {system: dict(reversed(given[system].items())) for system in reversed(given)}
    assert sample_pairs(given, 20, 0.5, 1) == sample_pairs(reordered, 20, 0.5, 1)
    assert sample_pairs(given, 20, 0.5, 1) != sample_pairs(given, 20, 0.5, 2)


ATTEMPT = st.lists(st.integers(0, 4).map(name), max_size=3).map(lambda i: Attempt("c", tuple(i)))
RUN = st.dictionaries(st.integers(10, 14).map(name), ATTEMPT)


@given(st.dictionaries(st.sampled_from("xyz"), RUN), st.integers(1, 12), st.floats(0, 1))
def test_people_are_only_asked_about_two_different_renderings_of_the_target(runs, most, share):
    asked = [pair for pair in sample_pairs(runs, most, share, 0) if not pair.settled]
    assert len(set(asked)) == len(asked) <= most
    for pair in asked:
        assert pair.a.image != pair.b.image
        for side in (pair.a, pair.b):
            assert runs[side.system][pair.target].images[side.turn - 1] == side.image
