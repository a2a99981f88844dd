import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import lexicon as labelled
from benchmarks.simulated.runs import ease, run, study, talk, targets
from irg_bench.compare.analysis.conditions import Unanswered
from irg_bench.compare.analysis.lexicon import KINDS, kinds_of
from irg_bench.compare.analysis.vocabulary import variety, vocabulary

LISTED = targets(20)


@pytest.mark.parametrize(
    ("message", "kinds"),
    [
        ("It goes on the right.", "spatial"),
        ("It is right of the barn.", "spatial"),
        ("That’s right.", ""),
        ("You left it as it was.", ""),
        ("The light-blue one.", "surface"),
        ("A traffic light.", ""),
        ("Just one pear.", "numeric"),
        ("SHRINKING, flipped, wider", "spatial"),
        ("blurrier and reddish", "surface"),
        ('"Three red arrows"', "text"),
        ("1. Try again\n2. In 3D", ""),
        ("Use #00ff00", "surface"),
        ("About 2.5cm", "numeric"),
    ],
)
def test_words_are_read_in_their_context(message, kinds):
    assert kinds_of(message) == set(kinds.split())


@given(st.text())
def test_any_text_can_be_read(text):
    assert kinds_of(text) <= set(KINDS)


def test_the_lexicon_has_the_precision_and_recall_that_were_published():
    assert labelled.table("evaluation").splitlines()[2:] == [
        "| spatial | 70 | 97% | 90% |",
        "| numeric | 35 | 90% | 100% |",
        "| structural | 46 | 94% | 70% |",
        "| surface | 54 | 100% | 91% |",
        "| text | 25 | 100% | 88% |",
    ]


@given(st.lists(st.sampled_from("abcdef"), min_size=4))
def test_variety_is_the_mean_share_of_different_words_in_a_window(spoken):
    windows = [spoken[start : start + 4] for start in range(len(spoken) - 3)]
    assert variety(spoken, 4) == pytest.approx(np.mean([len(set(w)) / 4 for w in windows]))


def test_saying_more_does_not_lower_variety():
    spoken = [str(n) for n in np.random.default_rng(0).integers(80, size=20_000)]
    assert variety(spoken[:1000]) == pytest.approx(variety(spoken), abs=0.02)
    assert variety(spoken[:49]) is None


def test_corrections_are_counted_and_descriptions_are_not():
    said = [["A red box.", "Move the box up.", "Move the box up."], ["Ten cats.", "Add a tail."]]
    made = run(LISTED[:2], [[1, 2, 3], [1, 2]], said=said, done=[False, True])
    (speaker,) = vocabulary(study(made)).speakers
    shares = [share.value for share in speaker.kinds.values()]
    assert shares == pytest.approx([2 / 3, 0, 1 / 3, 0, 0])
    assert (speaker.words.value, speaker.repetition.value) == pytest.approx((11 / 3, 2 / 5))
    assert (speaker.share_done.value, speaker.turns_until_done.value) == (0.5, 2)


def test_describers_are_compared_only_where_they_had_the_same_budget():
    def saying(message, describer, **settings):
        return run(LISTED[:2], [[1, 2]] * 2, describer, said=[["Hi.", message]] * 2, **settings)

    short, long = saying("Up.", "a", budget=9), saying("Up, and redder.", "a")
    found = vocabulary(study(short, long, saying("Up.", "b", budget=9)))
    assert [speaker.words.value for speaker in found.speakers] == [1, 1]
    assert not vocabulary(study(long, saying("Up.", "b", budget=9))).like_for_like
    assert isinstance(vocabulary(study(saying("Hi.", "a", control="redraw"))), Unanswered)


def followed(helps, listed=LISTED):
    rng = np.random.default_rng(0)
    found = vocabulary(study(talk(rng, listed, ease(rng, listed), helps)))
    return {row.kind: row for row in found.followed}


def test_words_that_only_follow_low_scores_get_no_credit_for_the_rebound():
    spatial = followed(helps=0)["spatial"]
    assert spatial.unadjusted > 4
    assert spatial.adjusted.value < 1


def test_a_kind_that_helps_is_found_and_the_others_are_not():
    found = followed(helps=8)
    assert found["spatial"].p_corrected < 0.01 < found["surface"].p_corrected
    assert found["spatial"].adjusted.value == pytest.approx(8, abs=2.5)
    assert found["text"].adjusted.value is None


def test_a_few_targets_give_no_estimate():
    assert followed(helps=8, listed=LISTED[:6])["spatial"].adjusted.value is None
