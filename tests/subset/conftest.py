import pytest
from scipy import sparse

from moel_core import SparseRegression


@pytest.fixture(scope="session", params=["tabled", "dense", "sparse"])
def regression(request):
    """Builds a SparseRegression that gets its correlations in each of the three ways."""

    def build(X, y):
        problem = SparseRegression(sparse.csr_array(X) if request.param == "sparse" else X, y)
        problem._is_tabled = request.param == "tabled"
        return problem

    return build
