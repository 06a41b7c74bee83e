"""What is above a limit is refused before time or memory is spent on it."""

import numpy as np
import pytest
from memory import with_peak_memory
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.tree import DecisionTreeClassifier

from moel_core import PEPClassifier, SampledRegression, pep


@pytest.mark.parametrize(
    "ensemble",
    [
        RandomForestClassifier(5001),
        BaggingClassifier(n_estimators=5001),
        [DecisionTreeClassifier()] * 5001,
        VotingClassifier([(f"t{i}", DecisionTreeClassifier()) for i in range(5001)]),
    ],
    ids=["forest", "bagging", "list", "voting"],
)
def test_too_many_members_are_refused_before_any_is_fitted(ensemble, monkeypatch):
    monkeypatch.setattr(DecisionTreeClassifier, "_fit", lambda *_, **__: pytest.fail("it fitted"))
    with pytest.raises(ValueError, match="5,001 members, above the limit of 5,000"):
        PEPClassifier(ensemble).fit(np.arange(40.0)[:, None], np.arange(40) % 2)


@pytest.mark.parametrize(
    ("refuser", "shape"), [(SampledRegression, (2**14, 2**14 + 1)), (pep, (5001, 2**14))]
)
def test_too_large_a_table_is_refused_before_it_is_copied(refuser, shape):
    table, y = np.broadcast_to(1.0, shape), np.arange(2**14) % 2

    def refuse():
        with pytest.raises(ValueError, match="above the limit"):
            refuser(table, y)

    _, peak = with_peak_memory(refuse)
    assert peak < 2**20
