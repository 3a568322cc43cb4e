"""Oja's rule with a constant step on a user's rows, which it centres as they come."""

import copy
from dataclasses import dataclass

import numpy as np

from ratecheck.base.jit import kernel, plain_kernel
from ratecheck.solvers.moments import Matrix
from ratecheck.solvers.nonconvex.block_power import Sketch
from ratecheck.solvers.nonconvex.oja import add_pull, climb, dot, gram_schmidt

# Rows are centred in pieces of about this many numbers, which stay in the cache.
_PIECE = 16384
# Compiled code cannot be interrupted, so one call makes no more multiplications than about this.
_WORK = 2**27
# From this many rows on, a matrix product beats a loop over the rows.
_BLAS_ROWS = 8


@dataclass
class Tracker:
    """The state of the rule on one stream.

    ``scatter`` estimates the sum of the squared centred rows along each direction, and ``total``
    is that sum over all directions.
    """

    basis: np.ndarray
    step: float
    momentum: float
    batch_size: int

    def __post_init__(self) -> None:
        r, d = self.basis.shape
        self.basis = np.array(self.basis, order="C")
        self.velocity, self.pull = np.zeros((r, d)), np.zeros((r, d))
        self.scatter, self.mean = np.zeros(r), np.zeros(d)
        self.total, self.weight, self.squared_weights, self.seen, self.spent = 0.0, 0.0, 0.0, 0, 0

    def update(self, X: Matrix, weights: np.ndarray | None = None, *, mixed: bool = False) -> None:
        """Take in the rows of ``X``, in their order or mixed. A weight multiplies a gradient."""
        (n, d), r = X.shape, len(self.basis)
        affordable = max(int(_WORK / (r * d * (1 + r / self.batch_size))), 1)
        height = min(max(64, 2 * r, _PIECE // d), affordable)
        for first in range(0, n, height):
            places = np.arange(first, min(first + height, n))
            chosen = _mixed(places, n) if mixed else places
            piece = X[chosen] if isinstance(X, np.ndarray) else X[chosen].toarray()
            rows = np.ascontiguousarray(piece, dtype=float)
            counts = np.ones(len(rows)) if weights is None else weights[chosen]
            self.total += _centre(rows, counts, self.mean, self.weight)
            if not np.isfinite(self.total):
                raise FloatingPointError("The variance of X is not finite")
            self.weight += counts.sum()
            self.squared_weights += float(counts @ counts)
            self._feed(rows, flush=False)

    def sketch(self) -> Sketch:
        """Where the rule would stand after a step on the unfinished batch."""
        end = self.copy()
        end._feed(np.empty((0, len(self.mean))), flush=True)
        counts = end.total, end.seen, end.weight, end.squared_weights
        return Sketch(end.basis, end.scatter, end.mean, end.batch_size, *counts)

    def copy(self) -> Tracker:
        other = copy.copy(self)
        for name in ("basis", "velocity", "pull", "scatter", "mean"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def _feed(self, rows: np.ndarray, flush: bool) -> None:
        state = self.basis, self.velocity, self.pull, self.scatter
        rule = self.step, self.momentum, self.batch_size
        self.spent = _feed(rows, *state, *rule, self.seen, self.spent, flush)
        self.seen += len(rows)


def _mixed(places: np.ndarray, n: int) -> np.ndarray:
    """The rows at these places of a visit to all n, with no table of indices.

    A stride near the golden section spreads any stretch of the visit evenly over the rows, so
    sorted rows look mixed. Short runs keep the reads of a long array sequential, and the rows past
    the last whole run come at the end.
    """
    run = min(max(n // 4096, 1), 64)
    runs = n // run
    stride = round(runs * (5**0.5 - 1) / 2)
    while np.gcd(stride, runs) > 1:
        stride += 1
    return np.where(places < runs * run, places // run * stride % runs * run + places % run, places)


@plain_kernel(reorder=True)
def _centre(rows: np.ndarray, weights: np.ndarray, mean: np.ndarray, weight: float) -> float:
    """Replace rows by Welford's increments, whose outer products add up to the exact scatter.

    ``weight`` is that of the earlier rows. Returns the sum of the squares.
    """
    total = 0.0
    for i in range(len(rows)):
        weight += weights[i]
        share = weights[i] / weight
        scale = np.sqrt(weights[i] * (1 - share))
        for c in range(len(mean)):
            change = rows[i, c] - mean[c]
            mean[c] += share * change
            rows[i, c] = increment = scale * change
            total += increment * increment
    return total


@kernel(reorder=True)
def _feed(
    rows: np.ndarray,
    basis: np.ndarray,
    velocity: np.ndarray,
    pull: np.ndarray,
    scatter: np.ndarray,
    step: float,
    momentum: float,
    batch_size: int,
    seen: int,
    spent: int,
    flush: bool,
) -> int:
    """Gather the rows and step after each batch. Returns how many rows have been spent on steps."""
    r, d = basis.shape
    i = 0
    while True:
        count = max(0, min(len(rows) - i, spent + batch_size - seen))
        if count >= _BLAS_ROWS:
            part = rows[i : i + count]
            gathered = (part @ basis.T).T @ part
            for j in range(r):
                for c in range(d):
                    pull[j, c] += gathered[j, c]
        else:
            for each in range(i, i + count):
                add_pull(pull, basis, rows, each, r, d)
        i, seen = i + count, seen + count
        if seen < spent + batch_size and not flush:
            return spent
        if seen > spent:
            # Weights that grow with n forget the rows that met a poor basis.
            old, new = spent / seen, (seen + spent) / seen
            for j in range(r):
                scatter[j] = old * scatter[j] + new * dot(pull, j, basis, j, d)
            climb(basis, velocity, pull, basis, step / batch_size, momentum, r, d)
            gram_schmidt(basis, r, d)
        spent = seen
        if flush:
            return spent
