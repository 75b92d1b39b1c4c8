"""The linear algebra of a rating fit, whose matrices are sparse and positive definite."""

import numpy as np

from arena_core.ratings.arrays import Floats, ResultArrays

_RELATIVE_RESIDUAL = 1e-10
_SMALL_BLOCK = 128


class Laplacian:
    """The Laplacian of the graph of meetings, with a weight for each row of results.

    `ridge` is added along the diagonal, which makes the matrix positive definite.
    """

    def __init__(self, results: ResultArrays, weights: Floats, ridge: float) -> None:
        self._results, self._weights, self._ridge = results, weights, ridge
        self._diagonal = results.per_bot(weights) + ridge

    def __matmul__(self, vector: Floats) -> Floats:
        results = self._results
        flow = self._weights * (vector[results.first] - vector[results.second])
        return results.per_bot(flow, sign_for_second=-1) + self._ridge * vector

    def solve(self, target: Floats) -> Floats:
        """The `x` for which `self @ x == target`: conjugate gradients, Jacobi-preconditioned."""
        if len(target) <= _SMALL_BLOCK:  # a direct solution is then several times faster
            lower = self._lower_triangle()
            whole = lower + lower.T - np.diag(self._diagonal)
            return np.linalg.solve(whole, target).astype(np.float64)
        solution, residual = np.zeros_like(target), target
        direction = residual / self._diagonal
        size = residual @ direction
        enough = _RELATIVE_RESIDUAL * np.linalg.norm(target)
        # Exact arithmetic would need one step for each bot at most.
        for _ in range(10 * len(target)):
            if np.linalg.norm(residual) <= enough:
                break
            image = self @ direction
            length = size / (direction @ image)
            solution, residual = solution + length * direction, residual - length * image
            scaled = residual / self._diagonal
            previous, size = size, residual @ scaled
            direction = scaled + size / previous * direction
        return solution

    def inverse(self) -> Floats:
        matrix = self._lower_triangle()
        _invert_in_place(matrix)
        return matrix

    def eigenpairs(self) -> tuple[Floats, Floats]:
        """The eigenvalues, none below zero, and their vectors as columns."""
        values, vectors = np.linalg.eigh(self._lower_triangle(), UPLO="L")
        return np.maximum(values, 0), vectors

    def quadratic_forms(self, vectors: Floats) -> Floats:
        """`x @ self @ x` for each column `x`, at a cost that follows the pairs that have met."""
        forms = np.zeros(vectors.shape[1])
        for bot, row in enumerate(self._lower_triangle()):
            met = np.flatnonzero(row[:bot])
            forms += vectors[bot] * (row[bot] * vectors[bot] + 2 * row[met] @ vectors[met])
        return forms

    def _lower_triangle(self) -> Floats:
        matrix = np.diag(self._diagonal)
        np.subtract.at(matrix, (self._results.second, self._results.first), self._weights)
        return matrix


def _invert_in_place(matrix: Floats) -> None:
    """Replaces the lower triangle of a positive definite matrix with the whole of its inverse.

    Blockwise inversion through the Schur complement takes half the arithmetic of `np.linalg.inv`,
    which makes no use of symmetry, and no second matrix.
    """
    if len(matrix) <= _SMALL_BLOCK:
        inverse = np.linalg.inv(np.tril(matrix) + np.tril(matrix, -1).T)
        matrix[:] = (inverse + inverse.T) / 2
        return
    half = len(matrix) // 2
    top, corner, bottom = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    _invert_in_place(top)
    reduced = corner @ top
    bottom -= reduced @ corner.T
    _invert_in_place(bottom)
    corner[:] = -(bottom @ reduced)
    top -= reduced.T @ corner
    matrix[:half, half:] = corner.T
