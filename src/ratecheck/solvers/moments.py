"""Means, variances and ranges of columns, for dense or sparse rows with or without weights."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ratecheck.solvers.tiles import tiles

# Sparse rows have no duplicate entries.
type Matrix = np.ndarray | sparse.csr_array | sparse.csc_array

# A column whose spread is below this share of its size varies only by rounding.
_ROUNDING = 1e-14


class Moments(NamedTuple):
    """Weighted means over the rows. The centre is zero if the columns were not centred."""

    centre: np.ndarray
    variance: np.ndarray  # about the centre; zero for a column that varies only by rounding
    covariances: np.ndarray  # of each target (a row) with each column less its centre


def varies(spread: Any, size: Any, precision: float = 0.0) -> Any:
    """Whether values of this size, and this standard deviation or range, differ beyond rounding.

    A column that holds 0.3 and 0.1 + 0.2 is a constant. Scaled up, it would pass for a feature.
    ``precision`` is that of the stored values, for a solver that would fit even its errors.
    """
    return spread > max(_ROUNDING, precision) * np.abs(size)


def column_moments(
    X: Matrix,
    weights: np.ndarray | None = None,
    targets: np.ndarray | None = None,
    *,
    centred: bool = True,
    checked: bool = True,
) -> Moments:
    """The moments of the columns in double precision, in one reading of X.

    ``weights`` are positive, and ``targets`` has one row a target. If ``checked``, squares that
    overflow or underflow are an error.
    """
    n, p = X.shape
    shares = np.broadcast_to(1 / n, n) if weights is None else weights / weights.sum()
    targets = np.empty((0, n)) if targets is None else targets
    origin = column_origin(X) if centred else np.zeros(p)
    sums, squares = np.zeros((1 + len(targets), p)), np.zeros(p)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, columns, piece in _shifted_pieces(X, origin):
            factors = np.vstack([shares[rows], targets[:, rows] * shares[rows]])
            sums[:, columns] += factors @ piece
            piece *= piece
            squares[columns] += factors[0] @ piece
        if checked:
            require_squares(sums[0], squares)
        mean = sums[0] * centred
        variance = np.maximum(squares - mean**2, 0)
        variance *= varies(np.sqrt(variance), origin)
        return Moments(origin + mean, variance, sums[1:] - np.outer(targets @ shares, mean))


def require_squares(sums: np.ndarray, squares: np.ndarray) -> None:
    """Refuse columns whose sums show that their squares overflowed or underflowed."""
    if not np.isfinite(squares).all():
        raise ValueError("X has entries too large to square in double precision. Rescale it.")
    if np.any((squares < 1e-300) & (sums != 0)):
        raise ValueError("X has a column too small to square in double precision. Rescale it.")


def column_ranges(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest entry of each column."""
    if isinstance(X, np.ndarray):
        return X.min(axis=0).astype(float), X.max(axis=0).astype(float)
    return X.min(axis=0).toarray().astype(float), X.max(axis=0).toarray().astype(float)


def column_origin(X: Matrix) -> np.ndarray:
    """A value from each column, from which the rest can be measured without cancellation.

    It leaves a constant column exactly zero. In a sparse column that has a zero it is zero, so
    that `shifted` stays sparse.
    """
    if isinstance(X, np.ndarray):
        return X[0].astype(float)
    return X[:1].toarray()[0].astype(float) * (X.count_nonzero(axis=0) == X.shape[0])


def shifted(X: Matrix, origin: np.ndarray) -> Matrix:
    """A copy of X less its `column_origin`, in double precision. Sparse rows come back as CSR."""
    if isinstance(X, np.ndarray):
        return X - origin
    rows = X.tocsr()
    return sparse.csr_array((rows.data - origin[rows.indices], rows.indices, rows.indptr), X.shape)


def _shifted_pieces(X: Matrix, origin: np.ndarray) -> Iterator[tuple[slice, slice, Matrix]]:
    """`shifted`, a tile at a time if X is dense, with the rows and columns of each piece."""
    if not isinstance(X, np.ndarray):
        yield slice(None), slice(None), shifted(X, origin)
        return
    for rows, columns in tiles(X):
        yield rows, columns, shifted(X[rows, columns], origin[columns])
