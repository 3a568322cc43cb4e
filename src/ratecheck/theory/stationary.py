"""Constant-step SGD with Gaussian noise as a Markov chain, solved on a grid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.stats import ncx2

Function = Callable[[np.ndarray], np.ndarray]
_POINTS, _MAX_POINTS = 600, 4000
# The share of steps that may aim outside the grid.
_LEAK = 1e-8


@dataclass(frozen=True)
class StationaryLaw:
    """A chain on ``grid`` with the matrix ``transition``, and its stationary ``probabilities``."""

    grid: np.ndarray
    transition: np.ndarray
    probabilities: np.ndarray

    @property
    def density(self) -> np.ndarray:
        """The stationary density at the points of the grid."""
        return self.probabilities / (self.grid[1] - self.grid[0])

    def mean(self, function: Function) -> float:
        """The stationary mean of a function of the iterate."""
        return float(self.probabilities @ function(self.grid))

    def variance(self, function: Function) -> float:
        """Its stationary variance."""
        return float(self.probabilities @ (function(self.grid) - self.mean(function)) ** 2)

    def long_run_variance(self, function: Function) -> float:
        """The limit of n times the variance of its mean over n steps, by Poisson's equation."""
        centred = function(self.grid) - self.mean(function)
        system = np.eye(self.grid.size) - self.transition + self.probabilities
        summed = np.linalg.solve(system, centred)
        return float(self.probabilities @ (centred * (2 * summed - centred)))

    def means_from(self, start: float, function: Function, steps: int) -> np.ndarray:
        """The mean of a function of the iterate after 1, 2, ..., ``steps`` steps from ``start``."""
        if not self.grid[0] <= start <= self.grid[-1]:
            raise ValueError(f"The start {start} lies outside the grid: widen the bounds")
        values, means = function(self.grid), np.empty(steps)
        for k in range(steps):
            values = self.transition @ values
            means[k] = np.interp(start, self.grid, values)
        return means

    @cached_property
    def relaxation_time(self) -> float:
        """1 / (1 − |second eigenvalue|), in steps."""
        return float(1 / (1 - np.sort(np.abs(np.linalg.eigvals(self.transition)))[-2]))


def stationary_law_1d(
    gradient: Function,
    step: float,
    bounds: tuple[float, float] = (-8.0, 8.0),
    *,
    noise: float = 1.0,
    points: int | None = None,
) -> StationaryLaw:
    """The stationary law of ``x -= step * (gradient(x) + noise * N(0, 1))``.

    Parameters
    ----------
    gradient : callable
        The objective's derivative, at an array of points.
    step : float
    bounds : (float, float), default=(-8, 8)
        The ends of the grid. It is an error if the chain strays past them.
    noise : float, default=1.0
        The standard deviation of the gradient's noise.
    points : int, optional
        At most 4000, and spaced no wider than ``step * noise``. By default 600, or as many more as
        that spacing needs.

    Returns
    -------
    StationaryLaw
    """
    low, high = bounds
    if not (0 < step < np.inf and 0 < noise < np.inf and -np.inf < low < high < np.inf):
        raise ValueError("step and noise must be positive, and bounds a finite, increasing pair")
    spread = step * noise
    # An even number keeps a symmetric grid off zero, where a gradient may jump.
    needed = 2 * int(np.ceil((high - low) / spread / 2 + 1))
    points = max(_POINTS, needed) if points is None else points
    if not needed <= points <= _MAX_POINTS:
        raise ValueError(
            f"These bounds need at least {needed} points at this step, and the limit is "
            f"{_MAX_POINTS}: narrow the bounds, or leave points at its default"
        )
    grid = np.linspace(low, high, points)
    slopes = np.asarray(gradient(grid.copy()), dtype=float)
    if slopes.shape != grid.shape or not np.isfinite(slopes).all():
        raise ValueError("gradient must return one finite number for each point of an array")
    jumps = (grid - (grid - step * slopes)[:, None]) / spread
    return _solve(grid, np.exp(-np.minimum(jumps**2 / 2, 200)) / (spread * np.sqrt(2 * np.pi)))


def radial_law(gradient: Function, step: float, d: int, reach: float, points: int) -> StationaryLaw:
    """The law of ‖x‖ for a radial objective in ``d`` dimensions, with N(0, I) noise."""
    grid = (np.arange(points) + 0.5) * reach / points
    aims = (grid - step * gradient(grid))[:, None]
    density = ncx2.pdf((grid / step) ** 2, d, (aims / step) ** 2) * 2 * grid / step**2
    return _solve(grid, density + 1e-80, leak=1e-2)


def _solve(grid: np.ndarray, density: np.ndarray, leak: float = _LEAK) -> StationaryLaw:
    """Normalise the rows of a transition density, and find the law that it leaves unchanged."""
    totals = density.sum(axis=1)
    transition = density / totals[:, None]
    system = np.eye(grid.size) - transition + 1 / grid.size
    solved = np.linalg.solve(system.T, np.column_stack([np.ones(grid.size), grid - grid.mean()]))
    # The second column grows as the relaxation time does, and with it the rounding in the first.
    if np.abs(solved[:, 1]).sum() > 1e11 * np.abs(grid - grid.mean()).sum():
        raise ValueError("The chain mixes too slowly to solve in floating point; raise the step")
    probabilities = np.maximum(solved[:, 0], 0) / np.maximum(solved[:, 0], 0).sum()
    if probabilities @ (1 - totals * (grid[1] - grid[0])) > leak:
        raise ValueError("The chain strays past the bounds: widen them, or lower the step")
    return StationaryLaw(grid, transition, probabilities)
