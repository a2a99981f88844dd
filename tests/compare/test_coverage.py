import numpy as np
import pytest

from benchmarks.simulated.trials import TRIALS, coverage

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("trial", TRIALS)
def test_intervals_cover_planted_truths_at_the_size_of_dev(trial):
    """benchmarks/coverage.py does the same with enough studies to tell 93% from 95%."""
    shares = [covered for covered, _, _ in coverage(trial, 5, 80).values()]
    assert min(shares) >= 0.87
    assert 0.91 <= np.mean(shares) < 0.995
