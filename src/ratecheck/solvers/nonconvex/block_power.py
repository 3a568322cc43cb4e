"""Oja's rule with the automatic step: block power iterations on a low-rank sketch of the scatter.

Oja's gradient for a direction u is Σ(uᵀx)x. A step of the inverse of the scatter so far has no
scale to tune and cannot overshoot, and it amounts to one power iteration on the sketch of the
earlier rows plus the scatter of the new ones. A basis has one direction a row.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from scipy import linalg

from ratecheck.solvers.moments import Matrix, column_moments, column_origin, shifted
from ratecheck.solvers.stream import Rows

# Dense rows are centred in pieces of about this many numbers, which stay in the cache.
_PIECE = 2**16
# A mean whose square is within this many variances costs the products at most four digits.
_NEAR = 1e4
# From the third step on, this share of the least variance in the basis is taken off all variances.
# That widens the relative gaps, and so nearly halves the steps that a flat spectrum needs.
_SHIFT = 0.4
# Steps on a batch end once one adds less than this share of what the batch has added.
_SETTLED, _MOST_STEPS = 0.005, 30
# Up to this many columns a direction, the whole scatter matrix costs no more than a few steps.
_NARROW = 8
# Variances below this share of the largest are not scaled up further, or rounding would count.
_UNSCALED = 1e-10
_EPSILON, _TINY = float(np.finfo(float).eps), float(np.finfo(float).tiny)


class Scatter:
    """Σ w (x − mean)(x − mean)ᵀ over dense or sparse rows, which are never centred as a whole."""

    def __init__(self, X: Matrix, weights: np.ndarray | None) -> None:
        self.seen = X.shape[0]
        self.weight = float(self.seen if weights is None else weights.sum())
        self.squared_weights = float(self.seen if weights is None else weights @ weights)
        self.mean, variances, _ = column_moments(X, weights, checked=False)
        self.total = float(variances.sum() * self.weight)
        if not np.isfinite(self.total):
            raise FloatingPointError("The variance of X is not finite")
        self._weights = None if weights is None or np.all(weights == 1) else weights
        # Near the origin, taking the mean off the scores is as good, and spares a copy of X.
        self._near = bool(np.all(self.mean**2 <= _NEAR * variances))
        self._rows, self._offset = X, self.mean
        if not (self._near or isinstance(X, np.ndarray)):
            origin = column_origin(X)
            self._rows, self._offset = shifted(X, origin), self.mean - origin
        self._matrix: np.ndarray | None = None

    def pull(self, basis: np.ndarray) -> np.ndarray:
        """The basis times the scatter: Oja's gradient for each direction."""
        r, d = basis.shape
        if isinstance(self._rows, np.ndarray) and d <= _NARROW * r < self.seen:
            if self._matrix is None:
                self._matrix = np.zeros((d, d))
                for piece, _, weights in self._pieces(r, centred=True):
                    if weights is not None:
                        piece *= np.sqrt(weights)
                    self._matrix += piece.T @ piece
            return basis @ self._matrix
        pull = np.zeros((d, r))
        for piece, offset, weights in self._pieces(r, centred=not self._near):
            # The weighted scores sum to zero, so the second product needs no centring.
            scores = piece @ basis.T - basis @ offset
            pull += piece.T @ (scores if weights is None else scores * weights)
        return pull.T

    def _pieces(self, r: int, centred: bool) -> Iterator[tuple[Matrix, np.ndarray, Any]]:
        """Some rows, what is left to take off them, and their weights as a column."""
        weights = None if self._weights is None else self._weights[:, None]
        if not isinstance(self._rows, np.ndarray):
            yield self._rows, self._offset, weights
            return
        height = max(64, 4 * r, _PIECE // len(self.mean))
        for first in range(0, self.seen, height):
            cut = slice(first, first + height)
            piece = (
                self._rows[cut] - self.mean
                if centred
                else self._rows[cut].astype(float, copy=False)
            )
            yield piece, self.mean * (not centred), None if weights is None else weights[cut]


@dataclass(frozen=True)
class Sketch:
    """The leading directions of the rows so far, and the sum of the squared rows along each."""

    basis: np.ndarray
    scatter: np.ndarray
    mean: np.ndarray
    tile: int = 0  # rows in a batch
    total: float = 0.0  # of the scatter over all directions
    seen: int = 0
    weight: float = 0.0
    squared_weights: float = 0.0

    @classmethod
    def of_no_rows(cls, basis: np.ndarray, tile: int) -> Sketch:
        return cls(basis, np.zeros(len(basis)), np.zeros(basis.shape[1]), tile)

    def after(self, rows: Rows) -> Sketch:
        """The sketch after these rows, a batch at a time."""
        sketch = self
        for first in range(0, len(rows.weights), self.tile):
            batch = slice(first, first + self.tile)
            sketch = sketch.with_batch(Scatter(rows.X[batch], rows.weights[batch]))
        return sketch

    def with_batch(self, batch: Scatter) -> Sketch:
        """Step until the directions settle, since a new topic can be orthogonal to all of them."""
        before = self.scatter.sum()
        for taken, (old, sketch) in enumerate(self.steps(batch), start=1):
            gain, added = sketch.scatter.sum() - old.sum(), sketch.scatter.sum() - before
            if taken == _MOST_STEPS or (taken > 1 and gain <= _SETTLED * added):
                break
        return sketch

    def steps(self, batch: Scatter) -> Iterator[tuple[np.ndarray, Sketch]]:
        """For step after step on one batch: the scatter along the old basis, and the new sketch."""
        weight = self.weight + batch.weight
        # Chan's formula: the distance between the two means adds one more row.
        gap = batch.mean - self.mean
        bridge = gap * np.sqrt(self.weight / weight * batch.weight)
        sketch = replace(
            self,
            mean=self.mean + gap * (batch.weight / weight),
            total=self.total + batch.total + bridge @ bridge,
            seen=self.seen + batch.seen,
            weight=weight,
            squared_weights=self.squared_weights + batch.squared_weights,
        )
        earlier = np.vstack([self.basis * np.sqrt(self.scatter)[:, None], bridge])

        def pull(basis: np.ndarray) -> np.ndarray:
            new = batch.pull(basis)
            return new + (basis @ earlier.T) @ earlier if self.seen else new

        for taken in count():
            old, basis, scatter = _power_step(pull, sketch.basis, _SHIFT * (taken >= 2))
            sketch = replace(sketch, basis=basis, scatter=scatter)
            yield old, sketch


def orthonormal(rows: np.ndarray) -> np.ndarray:
    """A basis of the span of these rows."""
    _, mixer, spanning = _factorised(rows)
    return mixer @ spanning


def _power_step(
    pull: Callable[[np.ndarray], np.ndarray], basis: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scatter along the basis; then the eigenvectors and eigenvalues of Nyström's estimate."""
    pulled = pull(basis)
    within = pulled @ basis.T
    unit = within.diagonal().max()
    if not unit > 0:
        return np.zeros(len(basis)), basis, np.zeros(len(basis))
    # The least eigenvalue is only known to within rounding of the largest.
    shift = share * max(np.linalg.eigvalsh(within)[0] - _UNSCALED * unit, 0)
    pulled -= shift * basis
    pulled /= unit
    triangle, mixer, spanning = _factorised(pulled)
    _, singular, rotation = np.linalg.svd(
        _whitener((within - shift * np.eye(len(basis))) / unit) @ triangle
    )
    return within.diagonal(), (rotation @ mixer) @ spanning, unit * singular**2 + shift


def _factorised(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """L, M and S such that the rows of Q = M @ S are orthonormal, and ``rows`` is L @ Q."""
    gram = rows @ rows.T
    lengths = np.sqrt(gram.diagonal())
    if lengths.min() > _UNSCALED:
        values, vectors = np.linalg.eigh(gram / lengths / lengths[:, None])
        # For rows that are far from parallel, this is as accurate as QR, and many times faster.
        if values[0] > 1e-5:
            roots = np.sqrt(values)
            return lengths[:, None] * vectors * roots, (vectors / roots).T / lengths, rows
    Q, R = linalg.qr(rows.T, mode="economic", check_finite=False)
    return R.T, np.eye(len(rows)), Q.T


def _whitener(matrix: np.ndarray) -> np.ndarray:
    """W such that WᵀW is a generalised inverse of a positive semi-definite matrix.

    Scaling to a unit diagonal first, and never forming the inverse, keeps the small variances
    clear of the rounding of the large.
    """
    sizes = np.sqrt(np.maximum(matrix.diagonal(), max(_UNSCALED * matrix.max(), _TINY)))
    values, vectors = np.linalg.eigh(matrix / sizes / sizes[:, None])
    resolved = values > len(matrix) * _EPSILON * max(values[-1], 1)
    return (vectors / np.sqrt(np.where(resolved, values, np.inf))).T / sizes
