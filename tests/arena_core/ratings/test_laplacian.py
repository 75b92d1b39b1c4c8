from random import Random

import numpy as np
import pytest

from arena_core.ratings.arrays import ResultArrays
from arena_core.ratings.laplacian import Laplacian
from arena_core.ratings.results import BoardResults


@pytest.mark.parametrize(("bots", "rows"), [(2, 3), (60, 2000), (301, 300), (301, 3000)])
def test_every_operation_agrees_with_the_dense_matrix(bots, rows):
    random = Random(0)
    tally = ResultArrays.of(
        BoardResults(
            *map(str, random.sample(range(bots), 2)), wins, 2 - wins, random.randint(1, 99)
        )
        for wins in random.choices(range(3), k=rows)
    )
    identity = np.eye(len(tally.bots))
    incidence = identity[tally.first] - identity[tally.second]
    dense = incidence.T * tally.count @ incidence + 0.2 * identity
    vectors = np.random.default_rng(0).normal(size=(len(dense), 3))
    vector = vectors[:, 0]

    laplacian = Laplacian(tally, tally.count, 0.2)

    assert np.allclose(laplacian @ vector, dense @ vector)
    assert np.allclose(laplacian.solve(vector), np.linalg.solve(dense, vector))
    assert np.allclose(laplacian.inverse(), np.linalg.inv(dense))
    assert np.allclose(laplacian.quadratic_forms(vectors), np.diag(vectors.T @ dense @ vectors))
    # The inverse is positive between two bots exactly when a chain of meetings joins them.
    groups = tally.groups()
    assert np.array_equal(groups[:, None] == groups, np.linalg.inv(dense) > 0)
