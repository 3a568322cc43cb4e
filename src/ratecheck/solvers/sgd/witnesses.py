"""A few rows from all over a stream, by which to tell that a pass of SGD has ended far off."""

from dataclasses import dataclass

import numpy as np

from ratecheck.solvers.stream import Rows

_MOST, _FEWEST = 128, 16


@dataclass(frozen=True)
class Witnesses:
    """Every ``stride``-th row so far, and by how much SGD missed its target on meeting it."""

    rows: Rows
    misses: np.ndarray
    stride: int = 1
    seen: int = 0

    @classmethod
    def of_no_rows(cls, n_features: int) -> Witnesses:
        return cls(Rows(np.empty((0, n_features)), np.empty(0), np.empty(0)), np.empty(0))

    def after(self, rows: Rows, misses: np.ndarray) -> Witnesses:
        seen, stride = self.seen + len(misses), self.stride
        while seen > _MOST * stride:
            stride *= 2
        if stride == self.stride and -self.seen % stride >= len(misses):
            return Witnesses(self.rows, self.misses, stride, seen)
        X, y, weights, kept = (
            np.concatenate([old[:: stride // self.stride], new[-self.seen % stride :: stride]])
            for old, new in zip((*self.rows, self.misses), (*rows, misses), strict=True)
        )
        return Witnesses(Rows(X, y, weights), kept, stride, seen)

    def far_off(self, estimate: np.ndarray, intercept: bool) -> bool:
        """Whether the estimate does far worse than the iterates did, or than a multiple of itself.

        The first shows that the rows came in some order, and the second that SGD never arrived.
        """
        X, y, weights = self.rows
        if len(y) < _FEWEST:
            return False
        size, roots = np.abs(y).max() or 1.0, np.sqrt(weights)
        fitted, targets = (X @ estimate[:-1] + estimate[-1]) / size, y / size
        # With few rows a column, a fit that is shrunk is no fault.
        basis = np.column_stack(
            [np.full(len(y), intercept), fitted * (self.seen > 10 * X.shape[1])]
        )
        mended = basis @ np.linalg.lstsq(basis * roots[:, None], targets * roots)[0]
        error, *others = np.average(
            np.abs([fitted - targets, mended - targets, self.misses / size]), 1, weights
        )
        return bool(error > 1.5 * min(others) + 0.1 * targets.std() + 1e-9)
