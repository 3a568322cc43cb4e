"""The sums of gradients that standard errors and confidence intervals need, a tile at a time.

A row's gradient is taken at the estimate that its own tile ended with.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

# Subsampling looks back over this many blocks.
BLOCKS = 200
_FEWEST_ROWS, _MOST_ROWS = 8, 256


class Blocks(NamedTuple):
    """For each of some blocks of rows: their number, and the sums of g and of g gᵀ."""

    rows: np.ndarray
    gradients: np.ndarray
    outers: np.ndarray


@dataclass(frozen=True)
class Sandwich:
    """Sums over the rows' weighted gradients g, and the path of the running estimate."""

    outer: np.ndarray  # of g gᵀ
    # The mean and the sum of squared deviations of the estimate after k rows, with weight k².
    path_mean: np.ndarray
    path_scatter: np.ndarray
    path_weight: float = 0.0
    recent: tuple[Blocks, ...] = ()
    seen: int = 0
    squared_weights: float = 0.0

    @classmethod
    def of_no_rows(cls, size: int) -> Sandwich:
        return cls(np.zeros((size, size)), np.zeros(size), np.zeros(size))

    def blocks(self) -> Blocks:
        """The latest whole blocks."""
        return Blocks(
            *(np.concatenate(parts)[-BLOCKS:] for parts in zip(*self.recent, strict=True))
        )

    def with_larger_residuals(self, gain: float, hessian: np.ndarray, weight: float) -> Sandwich:
        """The sums once the estimate has moved, which adds ``gain`` to the squared residuals.

        That total is known exactly, but not which rows it falls on, so it is spread evenly.
        """
        if not self.seen:
            return self
        share = gain / weight * self.squared_weights / weight
        return replace(self, outer=self.outer + share * hessian)

    def after(
        self,
        gradients: np.ndarray,
        weights: np.ndarray,
        newton_steps: Callable[[np.ndarray], np.ndarray],
        estimate: np.ndarray,
    ) -> Sandwich:
        """The sums after a tile, whose ``gradients`` at the new ``estimate`` have a column a row.

        ``newton_steps`` takes sums of the tile's first gradients, adds those of all earlier rows,
        and divides by the whole Hessian.
        """
        size, n = gradients.shape
        runs = []
        for first, count, length in _runs(self.seen, n):
            run = gradients[:, first : first + count * length].reshape(size, count, length)
            run = run.swapaxes(0, 1)
            runs.append(Blocks(np.full(count, length), run @ np.ones(length), run @ run.mT))
        new = Blocks(*map(np.concatenate, zip(*runs, strict=True))) if runs[1:] else runs[0]
        rest = gradients[:, new.rows.sum() :]
        recent = *self.recent, new
        while sum(len(blocks.rows) for blocks in recent[1:]) >= BLOCKS:
            recent = recent[1:]
        sums = replace(
            self,
            outer=self.outer + new.outers.sum(axis=0) + rest @ rest.T,
            recent=recent,
            seen=self.seen + n,
            squared_weights=self.squared_weights + weights @ weights,
        )
        if not len(new.rows):
            return sums
        # The first k rows have about k / seen of the Hessian, which gives the estimate after them.
        k = self.seen + new.rows.cumsum(dtype=float)
        path = estimate - newton_steps(new.gradients.cumsum(axis=0)) * (sums.seen / k)[:, None]
        return sums._followed(path, new.rows * k**2)

    def _followed(self, path: np.ndarray, weights: np.ndarray) -> Sandwich:
        total = self.path_weight + weights.sum()
        mean = self.path_mean + weights @ (path - self.path_mean) / total
        scatter = self.path_weight * (mean - self.path_mean) ** 2 + weights @ (path - mean) ** 2
        return replace(
            self, path_mean=mean, path_scatter=self.path_scatter + scatter, path_weight=total
        )


def _runs(seen: int, n: int) -> Iterator[tuple[int, int, int]]:
    """The first row, the number and the length of each run of equal blocks in the next n rows.

    After t rows, the length is the power of two that is next below √t, within limits.
    """
    first, length = 0, _FEWEST_ROWS
    while length < _MOST_ROWS and (stop := 4 * length**2 - seen) < n:
        if stop > first:
            yield first, (stop - first) // length, length
            first = stop
        length *= 2
    yield first, (n - first) // length, length
