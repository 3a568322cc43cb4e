"""The Newton correction: one pass that keeps the d×d Hessian of the rows so far.

Past rows are summed up by a quadratic, and each new tile is fitted together with that. For the
squared loss the quadratic is exact, so the answer is least squares in any row order. For a robust
loss it is the expansion at the estimate that the tile ended with. Either way the answer does not
depend on where Newton's method starts, so no steps of SGD are needed.

A vector has one entry a column and then the intercept's, for rows less the origin.
"""

from dataclasses import dataclass, replace

import numpy as np

from ratecheck.solvers.moments import column_moments, require_squares, varies
from ratecheck.solvers.sgd.curvature import Curvature
from ratecheck.solvers.sgd.losses import (
    HUBER,
    LOSSES,
    SQUARED,
    Loss,
    all_robust_derivatives,
    first_spread,
    next_spread,
)
from ratecheck.solvers.sgd.sandwich import Sandwich
from ratecheck.solvers.stream import Rows

# Reweighting ends once a step is below this many standard errors, or after this many steps.
_SETTLED, _MOST_STEPS = 0.03, 200
# Rows came in some order if fitted values moved, after their tile, by this share of the residuals'
# spread, over and above this many times the squared moves that chance explains.
_MOVED, _CHANCE = 0.1, 4
_HUBER_WIDTH = LOSSES["huber"][1]


def tile_rows(n_features: int) -> int:
    """Enough rows that one factorisation of the Hessian costs little beside their products."""
    return 8192 if n_features < 64 else 2048


@dataclass(frozen=True)
class NewtonPass:
    """The minimiser of the loss on the rows so far, and the quadratic that stands for them."""

    loss: Loss
    intercept: bool
    origin: np.ndarray  # the first tile's mean, which keeps large offsets harmless
    minimiser: np.ndarray
    gradient: np.ndarray  # zero but for rounding, or along directions that are nearly flat
    hessian: np.ndarray
    squares: np.ndarray  # weighted sums, for each column
    sandwich: Sandwich | None
    weight: float = 0.0  # of the rows seen
    spread: float = 0.0  # of the residuals: robust, or for the squared loss their root mean square
    moved: float = 0.0  # the summed squares of how far rows' fitted values moved after their tile
    chance: float = 0.0  # what that would be in a random order, for a spread of one

    @classmethod
    def of_no_rows(cls, d: int, loss: Loss, intercept: bool, intervals: bool) -> NewtonPass:
        zeros, sandwich = np.zeros(d + 1), Sandwich.of_no_rows(d + 1) if intervals else None
        return cls(loss, intercept, zeros[:d], zeros, zeros, np.diag(zeros), zeros, sandwich)

    @property
    def tile(self) -> int:
        return tile_rows(len(self.origin))

    @np.errstate(all="ignore")
    def after(self, rows: Rows) -> NewtonPass:
        """The pass after these rows."""
        state = self
        for first in range(0, len(rows.y), self.tile):
            tile = Rows(*(part[first : first + self.tile] for part in rows))
            state = (state if state.weight else state._started(tile))._after_tile(tile)
        return state

    def curvature(self, hessian: np.ndarray | None = None) -> Curvature:
        """The factorised Hessian, less the columns that vary only by rounding."""
        awake = varies(np.sqrt(self.squares / self.weight), np.append(self.origin, 0.0))
        return Curvature(self.hessian if hessian is None else hessian, awake)

    def estimate(self) -> np.ndarray:
        """The coefficients and the intercept. Of equally good ones, the least in standard units."""
        curvature, weights = self.curvature(), self.minimiser
        if len(flat := curvature.flat()):
            slopes = flat[:, :-1]
            pull = slopes @ (weights / curvature.units)[:-1]
            gram = Curvature(slopes @ slopes.T, np.ones(len(flat), dtype=bool))
            weights = weights - gram.solve(pull) @ flat * curvature.units
        return self.unshifted(weights)

    def unshifted(self, weights: np.ndarray) -> np.ndarray:
        """Vectors (the last axis) for the rows as they came, in place of rows less the origin."""
        result = weights.copy()
        result[..., -1] -= weights[..., :-1] @ self.origin
        return result

    def order_mattered(self) -> bool:
        """Whether tiles ended far from the final fit, which their slopes and curvatures stand for.

        That spoils the standard errors and, for a robust loss, the estimate too.
        """
        allowed = np.sqrt(_MOVED**2 * self.weight + _CHANCE * self.chance) * self.spread
        rounding = 1e-9 * np.sqrt(self.squares) @ np.abs(self.minimiser)
        return bool(np.sqrt(max(self.moved, 0)) > allowed + rounding)

    def _started(self, first: Rows) -> NewtonPass:
        centre = float(np.median(first.y)) * self.intercept
        origin = column_moments(first.X, first.weights).centre if self.intercept else self.origin
        start, spread = np.append(self.minimiser[:-1], centre), first_spread(first.y - centre)
        return replace(self, origin=origin, minimiser=start, spread=spread)

    def _after_tile(self, rows: Rows) -> NewtonPass:
        # With one column a row, every product below runs along whole cache lines.
        columns = np.empty((len(self.minimiser), len(rows.y)))
        np.subtract(rows.X.T, self.origin[:, None], out=columns[:-1])
        columns[-1] = self.intercept
        gram = _gram(columns, rows.weights)
        squares = self.squares + gram.diagonal()
        if squares[:-1].min() < 1e-300:
            require_squares(np.abs(columns).max(axis=1), squares)
        grown = replace(self, squares=squares, weight=self.weight + rows.weights.sum())

        if self.loss.code == SQUARED:
            hessian, slopes = self.hessian + gram, self.minimiser @ columns - rows.y
            curvature = grown.curvature(hessian)
            step = -curvature.solve(self.gradient + columns @ (rows.weights * slopes))
            slopes += step @ columns
            errors = self.weight * np.square(self.spread) + step @ self.hessian @ step
            spread = np.sqrt((errors + rows.weights @ slopes**2) / grown.weight)
        else:
            step, spread, slopes, hessian = grown._robust_step(columns, rows)
            curvature = grown.curvature(hessian)

        pulled, slopes = self.hessian @ step, rows.weights * slopes
        moved, heaviness = float(step @ pulled), rows.weights @ rows.weights / rows.weights.sum()
        state = replace(
            grown,
            minimiser=self.minimiser + step,
            gradient=self.gradient + pulled + columns @ slopes,
            hessian=hessian,
            spread=spread,
            moved=self.moved + moved,
            chance=self.chance + curvature.rank * heaviness * (1 - self.weight / grown.weight),
        )
        if self.sandwich is None:
            return state
        columns *= slopes
        sandwich = self.sandwich.with_larger_residuals(moved, self.hessian, self.weight).after(
            columns,
            rows.weights,
            lambda sums: state.unshifted(curvature.solve(sums + self.gradient + pulled)),
            state.unshifted(state.minimiser),
        )
        return replace(state, sandwich=sandwich)

    def _robust_step(
        self, columns: np.ndarray, rows: Rows
    ) -> tuple[np.ndarray, float, np.ndarray, np.ndarray]:
        """The move to the new minimiser, by reweighted least squares; the spread, the tile's slopes
        and the Hessian there. ``weight`` and ``squares`` already count the tile.

        Huber's loss goes first: to the others, the rows of a new group would all be outliers.
        """
        share, start = rows.weights.sum() / self.weight, self.minimiser @ columns - rows.y
        step, residuals, spread, own = np.zeros(len(columns)), start, self.spread, self.spread
        least = 1e-13 * np.median(np.abs(rows.y))
        for code in dict.fromkeys([HUBER, self.loss.code]):
            own_width = code == self.loss.code or not self.loss.adapts
            width = self.loss.width if own_width else _HUBER_WIDTH
            for _ in range(_MOST_STEPS):
                before, own = spread, next_spread(residuals, rows.weights, own)
                spread = max((1 - share) * self.spread + share * own, least) or 1e-100
                bend = width * (spread if self.loss.adapts else 1.0)
                slopes, _, ratios = all_robust_derivatives(residuals, code, bend)
                bound = self.hessian + _gram(columns, rows.weights * ratios)
                gradient = self.gradient + self.hessian @ step + columns @ (rows.weights * slopes)
                move = self.curvature(bound).solve(gradient)
                step = step - move
                residuals = start + step @ columns
                size = (move / spread) @ (gradient / spread) / rows.weights.mean()
                if size < _SETTLED**2 and abs(spread - before) <= 0.01 * spread:
                    break
        slopes, curvatures, ratios = all_robust_derivatives(residuals, code, bend)
        hessian = self.hessian + (columns * (rows.weights * curvatures)) @ columns.T
        # A few rows can leave a direction with no curvature, or less. Then all get an even share.
        if self.curvature(hessian - 0.05 * bound).rank < self.curvature(bound).rank:
            even = max(rows.weights @ curvatures / (rows.weights @ ratios), 0.05)
            hessian = self.hessian + even * (bound - self.hessian)
        return step, spread, slopes, hessian


def _gram(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scaled = columns if np.all(weights == 1) else columns * np.sqrt(weights)
    return scaled @ scaled.T
