"""Random loop nests and chains of rules: whatever is applied must print what the original prints."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from nest_languages import LANGUAGES
from nest_trials import Trials

BATCHES = st.lists(st.integers(0, 10**9), min_size=30, max_size=30, unique=True)


@pytest.mark.parametrize("language", LANGUAGES)
def test_applied_rules_keep_the_output(language, tmp_path):
    trials = Trials(LANGUAGES[language], tmp_path)

    # A report shows the one nest at fault, so there is nothing to gain from shrinking the batch.
    @settings(max_examples=2, derandomize=True, deadline=None, phases=[Phase.generate])
    @given(BATCHES)
    def check(seeds):
        faults = trials.faults(seeds)
        assert not faults, faults[0]

    check()
    assert trials.share > 0.4, f"refusing is no way to pass\n{trials.table()}"
    assert len(trials.applied) > 15, trials.table()


@pytest.mark.parametrize(("system", "first"), [("cpu", 0), ("gpu", 30), ("sx9", 60), ("aurora", 90)])
@pytest.mark.parametrize("language", LANGUAGES)
def test_auto_keeps_the_output(language, system, first, tmp_path):
    trials = Trials(LANGUAGES[language], tmp_path, system)
    faults = trials.faults(range(first, first + 30))
    assert not faults, faults[0]
    assert trials.compared > 10, trials.table()
