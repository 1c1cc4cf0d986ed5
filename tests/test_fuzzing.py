"""A short run of tests/fuzz_trials.py, and what longer ones have found."""

from collections import Counter

import pytest
from fuzz_trials import KINDS, trial


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_examples(kind):
    outcomes = Counter(trial(kind, seed) for seed in range(60))
    assert set(outcomes) == {"accepted", "refused"}, "\n".join(outcomes)
