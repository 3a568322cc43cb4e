"""Sparse features for the incremental gradient method, centred without being made dense."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ratecheck.base.jit import kernel
from ratecheck.solvers.multipass.epochs import Design, Method, Order

# Sparse rows get a dense matrix, of samples by samples or features by features, up to this size.
LARGEST_SQUARE = 3000


@dataclass(frozen=True, eq=False)
class CentredRows:
    """The matrix ``entries − outer(roots, means)``, with the products of a dense one."""

    entries: sparse.csr_array
    roots: np.ndarray  # of the rows' weights, by which ``entries`` is already multiplied
    means: np.ndarray

    __array_ufunc__ = None  # so that NumPy leaves ``array @ self`` to ``__rmatmul__``

    @property
    def shape(self) -> tuple[int, int]:
        return self.entries.shape

    @property
    def T(self) -> CentredRows:
        return CentredRows(self.entries.T, self.means, self.roots)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: np.ndarray) -> CentredRows:
        return CentredRows(self.entries[rows], self.roots[rows], self.means)

    def __matmul__(self, other: Any) -> np.ndarray:
        if isinstance(other, CentredRows):
            product = (self.entries @ other.entries).toarray(order="C")
            product -= np.outer(self.entries @ other.roots, other.means)
        else:
            product = self.entries @ other
        product -= np.multiply.outer(self.roots, self.means @ other)
        return product

    def __rmatmul__(self, other: np.ndarray) -> np.ndarray:
        return (self.T @ other.T).T


@dataclass(frozen=True, eq=False)
class SparseDesign(Design):
    """A `Design` whose matrix is `CentredRows`, so that an epoch costs only the non-zeros."""

    matrix: Any

    @cached_property
    def squared_norms(self) -> np.ndarray:
        return _row_squares(self.matrix)

    @cached_property
    def scales(self) -> np.ndarray:
        squares = _row_squares(self.matrix.T) / len(self.matrix)
        return squares[squares > 0] if squares.any() else np.ones(1)

    def choose(self, horizon: int, targets: int, order: Order) -> Method:
        method = super().choose(horizon, targets, order)
        too_wide = method == "squaring" and self.matrix.shape[1] > LARGEST_SQUARE
        return "krylov" if too_wide else method

    def epoch_map(self, Y: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
        n, size = self.matrix.shape
        rows, steps, both = np.arange(n), np.full(n, step / n), np.zeros((size + len(Y), size))
        columns = CentredRows(self.matrix.entries.T.tocsr(), self.matrix.means, self.matrix.roots)
        for j, state in enumerate(both):
            y = np.ones(1) @ columns[np.array([j])] if j < size else Y[j - size]
            self._visit(y, rows, steps, state)
        return both[:size].T, both[size:]

    def _visit(self, y: np.ndarray, rows: np.ndarray, steps: np.ndarray, w: np.ndarray) -> None:
        X = self.matrix.entries
        centring = self.matrix.roots, self.matrix.means, self._overlaps
        _sparse_steps(X.data, X.indices, X.indptr, *centring, y, rows, steps, w)

    @cached_property
    def _overlaps(self) -> np.ndarray:
        return self.matrix.entries @ self.matrix.means


def _row_squares(rows: CentredRows) -> np.ndarray:
    X, roots, means = rows.entries, rows.roots, rows.means
    squares = X.power(2).sum(axis=1) - 2 * roots * (X @ means) + roots**2 * (means @ means)
    return np.maximum(squares, 0)


@kernel(reorder=True)
def _sparse_steps(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    roots: np.ndarray,
    means: np.ndarray,
    overlaps: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    w: np.ndarray,
) -> None:
    """Visit ``rows``. Meanwhile the iterate is ``w + pending * means``.

    ``overlaps`` are the products of the stored rows with the means, and ``along`` is the iterate's.
    """
    pending = along = length = 0.0
    for j in range(w.size):
        along += means[j] * w[j]
        length += means[j] * means[j]
    for k in range(rows.size):
        i = rows[k]
        fitted = pending * overlaps[i] - roots[i] * along
        for at in range(np.uintp(indptr[i]), np.uintp(indptr[i + 1])):
            fitted += data[at] * w[np.uintp(indices[at])]
        move = steps[k] * (y[i] - fitted)
        for at in range(np.uintp(indptr[i]), np.uintp(indptr[i + 1])):
            w[np.uintp(indices[at])] += move * data[at]
        pending -= move * roots[i]
        along += move * (overlaps[i] - roots[i] * length)
    for j in range(w.size):
        w[j] += pending * means[j]
