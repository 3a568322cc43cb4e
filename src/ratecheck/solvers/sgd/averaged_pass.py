"""One pass of averaged SGD over a stream of rows, with columns scaled by their running moments.

Within a tile the scaling is fixed. Between tiles the weights are kept in the columns' own units,
so a new scaling changes the steps but not the fitted function. A vector has one entry a column,
and then the intercept's.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ratecheck.base.jit import inlined, plain_kernel
from ratecheck.solvers.moments import require_squares, varies
from ratecheck.solvers.schedule import step_sizes
from ratecheck.solvers.sgd.loop import loss_steps
from ratecheck.solvers.sgd.losses import Loss, at_spread, first_spread, next_spread
from ratecheck.solvers.sgd.witnesses import Witnesses
from ratecheck.solvers.stream import Rows

_TILE_ROWS = 256
# The start replays the first tile this often, or as often as fits in this many multiplications.
_REPLAYS, _REPLAY_WORK = 24, 1_000_000

register_jitable(varies)


class Settings(NamedTuple):
    loss: Loss
    batch: int
    tile: int  # rows; a whole number of batches
    burn_in: int  # steps
    intercept: bool
    standardize: bool
    capped: bool  # whether a step is cut short where it would overshoot its own rows


class Vectors(NamedTuple):
    """What the compiled pass changes in place. All are for rows less the origin."""

    sums: np.ndarray
    squares: np.ndarray
    iterate: np.ndarray
    total: np.ndarray  # of the iterates since the burn-in


class _Room(NamedTuple):
    """Space for the compiled pass to work on one tile."""

    scaled: np.ndarray  # the rows
    by_row: np.ndarray  # their squared lengths, targets, weights and predictions
    by_column: np.ndarray  # the factors and offsets, then the iterate and the total, both scaled
    order: np.ndarray  # of the visits

    @classmethod
    def of(cls, tile: int, size: int) -> _Room:
        return cls(
            np.empty((tile, size)), np.empty((4, tile)), np.empty((4, size)), np.arange(tile)
        )


def tile_rows(n_features: int, batch: int) -> int:
    """256 rows, or fewer if they are so long that they would not fit in a cache."""
    rows = min(max(2**18 >> n_features.bit_length(), 32), _TILE_ROWS)
    return int(-(-rows // batch) * batch)


@dataclass(frozen=True)
class AveragedPass:
    """Where a pass stands. The first rows set the fields after ``schedule``."""

    settings: Settings
    schedule: tuple[float, float, float]  # gain, rho and delay, as ``step_sizes`` takes them
    origin: np.ndarray | None = None  # the first row, which keeps large offsets harmless
    vectors: Vectors | None = None
    witnesses: Witnesses | None = None
    spread: float = 0.0  # of the residuals
    seen: int = 0
    weight: float = 0.0  # of the rows seen
    centre: float = 0.0  # the first targets' median
    null_error: float = 0.0  # the summed distances of the targets from that,
    error: float = 0.0  # and from the iterates' predictions

    @property
    def tile(self) -> int:
        return self.settings.tile

    @np.errstate(all="ignore")
    def after(self, rows: Rows) -> AveragedPass:
        """The pass after these rows. A last batch that is short is filled with rows of zeros."""
        if self.vectors is None or self.origin is None or self.witnesses is None:
            return self._started(Rows(*(part[: self.tile] for part in rows))).after(rows)
        n, batch = len(rows.y), self.settings.batch
        taken = self.seen // batch
        steps = step_sizes(np.arange(taken, taken + -(-n // batch)) + 1, *self.schedule)
        vectors, predictions = Vectors(*map(np.copy, self.vectors)), np.empty(n)
        state = self.origin, vectors, self.seen, self.weight, self.spread
        room = _Room.of(self.tile, len(vectors.iterate))
        weight, spread = _advance(*state, *rows, steps, self.settings, room, predictions)
        require_squares(vectors.sums, vectors.squares)
        misses, averaged = (
            np.abs(predictions - rows.y),
            max(self.settings.burn_in - taken, 0) * batch,
        )
        return replace(
            self,
            vectors=vectors,
            witnesses=self.witnesses.after(rows, misses),
            spread=spread,
            seen=self.seen + n,
            weight=weight,
            null_error=self.null_error + np.abs(rows.y[averaged:] - self.centre).sum(),
            error=self.error + misses[averaged:].sum(),
        )

    @np.errstate(all="ignore")
    def estimate(self) -> np.ndarray:
        """The average of the iterates or, until the burn-in is over, the latest one."""
        assert self.vectors is not None and self.origin is not None
        count = -(-self.seen // self.settings.batch) - self.settings.burn_in
        weights = self.vectors.total / count if count > 0 else self.vectors.iterate
        return np.append(weights[:-1], weights[-1] - self.origin @ weights[:-1])

    def ran_away(self) -> bool:
        """Whether the averaged iterates missed their targets by far more than the start would have.

        An outlying target is no such case: in all, it moves later fits by about √d times itself.
        """
        estimate = self.estimate()
        offset = abs(self.centre) * (1e-9 if self.settings.standardize else 1)
        limit = 10 * np.sqrt(len(estimate)) * (self.null_error + self.seen * offset)
        return not np.isfinite(estimate).all() or (not self.settings.capped and self.error > limit)

    def far_off(self) -> bool:
        """Whether a sample of the rows shows the estimate to be far from the best fit."""
        assert self.witnesses is not None
        return self.witnesses.far_off(self.estimate(), self.settings.intercept)

    def _started(self, first: Rows) -> AveragedPass:
        settings, d = self.settings, first.X.shape[1]
        origin = first.X[0] * (settings.intercept and settings.standardize)
        centre = float(np.median(first.y)) * settings.intercept
        spread = next_spread(first.y - centre, first.weights, first_spread(first.y - centre))
        vectors = Vectors(*np.zeros((4, d + 1)))
        if settings.standardize:
            spread = _rough_fit(first, origin, centre, spread, settings, vectors.iterate)
        witnesses = Witnesses.of_no_rows(d)
        return replace(
            self, origin=origin, vectors=vectors, witnesses=witnesses, spread=spread, centre=centre
        )


def _rough_fit(
    first: Rows,
    origin: np.ndarray,
    centre: float,
    spread: float,
    settings: Settings,
    out: np.ndarray,
) -> float:
    """Fit the first tile roughly into ``out``, and return the spread of its residuals.

    From zero, the average of a short stream would consist mostly of the way in.
    """
    n, size = len(first.y), len(out)
    scaled, scaling, norms = np.empty((n, size)), np.zeros((2, size)), np.empty(n)
    _scale(first.X, origin, Vectors(*np.zeros((4, size))), n, settings, scaling, scaled, norms)
    # A stride that is prime to n visits every row, and mixes rows that came sorted.
    order, shares = np.arange(n) * 2654435761 % n, first.weights / first.weights.mean()
    steps = 1 / np.maximum(norms * shares, 2 * (size + 1))[order]
    w, predictions = np.append(np.zeros(size - 1), centre), np.empty(n)
    average = w.copy()
    for _ in range(min(_REPLAYS, _REPLAY_WORK // (n * size))):
        loss, total = at_spread.py_func(settings.loss, spread), np.zeros(size)
        loss_steps(
            loss, scaled, first.y, order, steps, np.empty(0), 1, w, total, predictions, shares
        )
        spread = next_spread(predictions - first.y[order], shares[order], spread)
        average = total / n
    _add_unscaled(average, scaling, out)
    return spread


@plain_kernel(reorder=True)
def _advance(
    origin: np.ndarray,
    vectors: Vectors,
    seen: int,
    weight: float,
    spread: float,
    X: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    steps: np.ndarray,
    settings: Settings,
    room: _Room,
    predictions: np.ndarray,
) -> tuple[float, float]:
    """Take the steps, a tile at a time. Returns the new ``weight`` and ``spread``."""
    size, batch, tile = origin.size + 1, settings.batch, settings.tile
    scaled, by_row, by_column, order = room
    norms, y, shares, fitted = by_row[0], by_row[1], by_row[2], by_row[3]
    scaling, w, total = by_column[:2], by_column[2], by_column[3]
    for first in range(0, len(targets), tile):
        n = min(tile, len(targets) - first)
        _scale(X[first : first + n], origin, vectors, seen + n, settings, scaling, scaled, norms)
        for i in range(n):
            weight += weights[first + i]
        # The automatic step goes by relative weights.
        unit = (seen + n) / weight if settings.capped else 1.0
        for i in range(tile):
            # A short batch is filled with a row that has no weight.
            row = first + min(i, n - 1)
            y[i], shares[i] = targets[row], weights[row] * unit * (i < n)
        sizes = steps[first // batch : (first + tile) // batch]
        if settings.capped:
            _cap(sizes, norms, shares, batch)

        _to_scaled(vectors.iterate, scaling, w)
        loss, burnt = at_spread(settings.loss, spread), max(settings.burn_in - seen // batch, 0)
        for low, high in ((0, burnt), (burnt, tile)):
            for j in range(size):
                total[j] = 0.0
            visits, out = order[low * batch :], fitted[low * batch :]
            loss_steps(
                loss, scaled, y, visits, sizes[low:high], y[:0], batch, w, total, out, shares
            )
        _add_unscaled(total, scaling, vectors.total)
        for j in range(size):
            vectors.iterate[j] = 0.0
        _add_unscaled(w, scaling, vectors.iterate)

        seen += n
        for i in range(n):
            predictions[first + i] = fitted[i]
            fitted[i] -= y[i]
        if settings.loss.adapts:
            spread += (next_spread(fitted[:n], shares, spread) - spread) * np.sqrt(n / seen)
    return weight, spread


@plain_kernel(reorder=True)
def _scale(
    X: np.ndarray,
    origin: np.ndarray,
    vectors: Vectors,
    seen: int,
    settings: Settings,
    scaling: np.ndarray,
    scaled: np.ndarray,
    norms: np.ndarray,
) -> None:
    """Add a tile to the moments, then find each column's factor and offset, and apply them.

    ``norms`` takes the squared length of each scaled row, and rows past the last become zero.
    """
    n, d = X.shape
    sums, squares = vectors.sums, vectors.squares
    for i in range(n):
        for j in range(d):
            shifted = X[i, j] - origin[j]
            sums[j] += shifted
            squares[j] += shifted * shifted
    for j in range(d):
        factor, mean = 1.0, 0.0
        if settings.standardize:
            mean = sums[j] / seen * settings.intercept
            deviation = np.sqrt(max(squares[j] / seen - mean * mean, 0.0))
            # A column that has not yet varied rests.
            factor = 1 / deviation if varies(deviation, origin[j], 0.0) else 0.0
        scaling[0, j], scaling[1, j] = factor, -mean * factor
    for i in range(n):
        scaled[i, d] = norm = 1.0 * settings.intercept
        for j in range(d):
            value = (X[i, j] - origin[j]) * scaling[0, j] + scaling[1, j]
            scaled[i, j] = value
            norm += value * value
        norms[i] = norm
    for i in range(n, len(scaled)):
        norms[i] = 0.0
        for j in range(d + 1):
            scaled[i, j] = 0.0


@inlined
def _cap(sizes: np.ndarray, norms: np.ndarray, shares: np.ndarray, batch: int) -> None:
    """A step of at most 1 / (mean squared length of its rows) cannot enlarge the error."""
    for k in range(sizes.size):
        total = 1e-300
        for i in range(batch):
            total += norms[np.uintp(k * batch + i)] * shares[np.uintp(k * batch + i)]
        sizes[k] = min(sizes[k], batch / total)


@inlined
def _to_scaled(weights: np.ndarray, scaling: np.ndarray, out: np.ndarray) -> None:
    """The weights that give scaled rows the same predictions."""
    d = weights.size - 1
    out[d] = weights[d]
    for j in range(d):
        out[j] = weights[j] / scaling[0, j] if scaling[0, j] else 0.0
        out[d] -= out[j] * scaling[1, j]


@plain_kernel
def _add_unscaled(weights: np.ndarray, scaling: np.ndarray, out: np.ndarray) -> None:
    """Add the inverse of ``_to_scaled`` to ``out``."""
    d = weights.size - 1
    intercept = weights[d]
    for j in range(d):
        out[j] += weights[j] * scaling[0, j]
        intercept += weights[j] * scaling[1, j]
    out[d] += intercept
