"""Cutting a stream into tiles whose edges depend only on their place in it.

A learner that takes whole tiles gives the same answer, bit for bit, however the rows arrive.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from scipy import sparse

from ratecheck.solvers.moments import Matrix

# Input is converted to dense float64 in C order about this many numbers at a time.
_SLAB = 2**17


class Rows(NamedTuple):
    """Features, targets and positive weights, as float64 in C order or, for X, as CSR."""

    X: Any
    y: np.ndarray
    weights: np.ndarray


class Learner(Protocol):
    @property
    def tile(self) -> int:
        """The number of rows in a tile."""

    def after(self, rows: Rows) -> Self:
        """A new learner that has also seen these rows: whole tiles, unless they end the stream."""


@dataclass(frozen=True)
class Stream[L: Learner]:
    """A learner that has seen all whole tiles so far, and the rows that wait to fill the next."""

    learner: L
    keeps_sparse: bool = False  # otherwise sparse rows are made dense, a slab at a time
    waiting: tuple[Rows, ...] = ()
    count: int = 0

    def fed(self, X: Matrix, y: np.ndarray | None, weights: np.ndarray | None) -> Stream[L]:
        """The stream after these rows. This one stays as it is, so a failure loses nothing."""
        learner, waiting, count = self.learner, self.waiting, self.count
        for cut in self._cuts(*X.shape):
            rows = self._converted(X, y, weights, cut)
            count += len(rows.y)
            if count % learner.tile:
                waiting = *waiting, _joined([rows])  # a copy, since callers reuse their buffers
            else:
                learner, waiting = learner.after(_joined([*waiting, rows]) if waiting else rows), ()
        return replace(self, learner=learner, waiting=waiting, count=count)

    @cached_property
    def ended(self) -> L:
        """The learner as it would stand if no more rows came."""
        return self.learner.after(_joined(self.waiting)) if self.waiting else self.learner

    def _cuts(self, n: int, d: int) -> Iterator[slice]:
        """The rows that complete a tile, then slabs of whole tiles, then the rest."""
        tile = self.learner.tile
        head = min(-self.count % tile, n)
        stop, slab = n - (n - head) % tile, tile * max(_SLAB // (tile * d), 1)
        edges = [0, *range(head, stop, slab), stop, n]
        return (slice(low, high) for low, high in pairwise(edges) if low < high)

    def _converted(self, X: Any, y: Any, weights: Any, cut: slice) -> Rows:
        part = X[cut]
        if sparse.issparse(part) and self.keeps_sparse:
            part = part.astype(float)
            entries = part.data
        else:
            entries = part.toarray() if sparse.issparse(part) else part
            part = entries = _plain(entries)
        # One product finds NaN, infinity and overflow, with room to add up any stream's squares.
        if not np.vdot(entries, entries) < 1e290:
            raise FloatingPointError("The squares of X are not finite")
        n = part.shape[0]
        targets, counts = (np.ones(n) if a is None else _plain(a[cut]) for a in (y, weights))
        return Rows(part, targets, counts)


def _plain(array: np.ndarray) -> np.ndarray:
    """The one type of array that kernels are compiled for."""
    return np.require(array, float, ["C", "W"])


def _joined(parts: Iterable[Rows]) -> Rows:
    X, y, weights = zip(*parts, strict=True)
    if any(map(sparse.issparse, X)):
        rows = sparse.vstack([sparse.csr_array(part) for part in X], format="csr")
    else:
        rows = np.concatenate(X)
    return Rows(rows, np.concatenate(y), np.concatenate(weights))
