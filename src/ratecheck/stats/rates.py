"""The exponent of a power law, with its interval and its departures from a straight line."""

import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.stats import wording
from ratecheck.stats.bends import Bend, Limit, find_bend, segments, slope_weights
from ratecheck.stats.intervals import LEVEL, Estimate
from ratecheck.stats.long_form import LongForm, Window, long_form
from ratecheck.stats.replicates import Average, Replicates, quantile

_MOST_POINTS = 40
_MOST_LOCAL_SLOPES = 8

# From the weights of a sum of log-averages to the reach of its interval, below and above.
Margins = Callable[[np.ndarray], np.ndarray]


class BendWarning(UserWarning):
    """The points do not lie on one power law, so one slope describes them poorly."""


class Point(NamedTuple):
    """The average of ``y`` at one ``x``, and its interval, which is NaN without replicates."""

    x: float
    mean: float
    low: float
    high: float


class LocalSlope(NamedTuple):
    """The slope over one stretch of ``x``, and its interval."""

    x_min: float
    x_max: float
    slope: float
    low: float
    high: float


@dataclass(frozen=True)
class Rate(Estimate):
    """The fit ``y = exp(intercept) * x**slope``, made on ``x_min <= x <= x_max``.

    ``lack_of_fit`` is the largest factor between a point and the line, less 1. ``points`` holds at
    most 40 of the points, and ``columns`` the names of ``x`` and ``y``.
    """

    intercept: float
    x_min: float
    x_max: float
    lack_of_fit: float = 0.0
    bend: Bend | None = None
    local_slopes: tuple[LocalSlope, ...] = field(default=(), repr=False)
    points: tuple[Point, ...] = field(default=(), repr=False)
    columns: tuple[str, str] = field(default=("x", "y"), repr=False)
    average: Average = field(default="mean", repr=False)

    @property
    def slope(self) -> float:
        return self.value

    @property
    def bends(self) -> bool:
        """Whether the slope is shown to change by more than 0.05 across the window."""
        return self.bend is not None and self.bend.material

    def over_window(self) -> Rate:
        """This fit for a claim about just these ``x``, and not about a limit: no bend counts."""
        return replace(self, bend=None)

    def reach(self, far: bool = False) -> tuple[float, float]:
        """The interval, extended to the slope's latest value and to where that is heading."""
        low, high = super().reach()
        if self.bend is None:
            return low, high
        ahead = self.bend.furthest if far else self.bend.heading
        shifts = [self.bend.weight * (slope - self.slope) for slope in (self.bend.last, ahead)]
        return low + min(0, *shifts), high + max(0, *shifts)


def fit_rate(
    x: ArrayLike,
    y: Any,
    *,
    replicate: ArrayLike | None = None,
    window: Window | None = None,
    limit: Limit | None = None,
    average: Average = "mean",
    level: float = LEVEL,
) -> Rate:
    """Fit the slope of the log of the average of ``y`` against the log of ``x``.

    Parameters
    ----------
    x : array of shape (n_points,)
        Positive sizes, steps or times. In long form, one for each value of ``y``, with repeats.
    y : array of shape (n_replicates, n_points) or (n_points,), or dict
        Rows are independent; the points of one row, such as the checkpoints of one run, need not
        be. With one value at each ``x`` the interval comes from the scatter about the line, so
        those values must be independent. A dict maps each ``x`` to an independent sample.
    replicate : array of shape (n_points,), optional
        In long form, the run that each value came from. Without it, an interval for repeated ``x``
        holds however the values at different ``x`` depend on each other, and so is wider.
    window : (low, high), optional
        Fit only ``low <= x <= high``. Either end may be None.
    limit : {"zero", "infinity"}, optional
        Where ``x`` tends in the law. By default that is zero if the window lies mostly below 1 on
        a log axis, as step sizes do. It decides which end of a bending line is the latest.
    average : {"mean", "geometric"}, default="mean"
        The geometric mean suits heavy tails, where the mean is unstable or infinite.
    level : float, default=0.99

    Returns
    -------
    Rate
        With ``slope``, ``interval``, ``intercept``, ``local_slopes``, ``lack_of_fit`` and
        ``bends``.

    Warns
    -----
    BendWarning
        If the slope is shown to change by more than 0.05 across the window.
    """
    fit = fit_long_form(long_form(x, y, replicate, window), average, level, limit)
    if fit.bend is not None and fit.bends:
        moves = wording.moving(asdict(fit.bend), fit.columns[0])
        message = f"The line bends: {moves}. See local_slopes, and choose a window."
        warnings.warn(message, BendWarning, stacklevel=2)
    return fit


def fit_long_form(
    data: LongForm,
    average: Average = "mean",
    level: float = LEVEL,
    limit: Limit | None = None,
    error: float | None = None,
) -> Rate:
    """``fit_rate`` without its warning. Give a computed curve the ``error`` of its slope."""
    data.require_logarithms(average)
    sample = Replicates(data.point, data.y, data.replicate, average, level)
    log_x, log_y = np.log(data.x), sample.logs
    replicated = 2 * np.count_nonzero(sample.counts > 1) >= log_x.size
    overall: Margins
    local: Margins
    if error is not None:
        overall = local = lambda weights: np.full(2, abs(error))
    elif replicated:
        overall = local = sample.margins
    else:
        overall, local = _from_scatter(log_x, sample)

    def estimate(weights: np.ndarray, margins: Margins) -> tuple[float, float, float]:
        value, (below, above) = weights @ log_y, margins(weights)
        return float(value), float(value - below), float(value + above)

    slope, low, high = estimate(slope_weights(log_x), overall)
    intercept = float(log_y.mean() - slope * log_x.mean())
    return Rate(
        *(slope, low, high, intercept, float(data.x[0]), float(data.x[-1])),
        lack_of_fit=float(np.expm1(np.abs(log_y - intercept - slope * log_x).max())),
        bend=find_bend(log_x, log_y, local, limit),
        local_slopes=tuple(
            LocalSlope(
                float(data.x[a]), float(data.x[b]), *estimate(slope_weights(log_x, a, b), local)
            )
            for a, b in segments(log_x, _MOST_LOCAL_SLOPES)
        ),
        points=_points(data.x, sample),
        columns=data.columns,
        average=average,
    )


def points_of(data: LongForm, average: Average) -> tuple[Point, ...]:
    """The points that a fit would carry. One whose average has no logarithm is NaN or zero."""
    with np.errstate(all="ignore"):
        return _points(data.x, Replicates(data.point, data.y, None, average, LEVEL))


def _from_scatter(log_x: np.ndarray, sample: Replicates) -> tuple[Margins, Margins]:
    """Margins for the slope, and for local slopes, where most points have one value.

    The slope's come from the scatter about the line. Those of local slopes must not count the bend
    as noise, so they come from the scatter about a parabola.
    """
    runs = 0 if sample.replicate is None else sample.replicate.max() + 1
    if log_x.size < 3:
        raise ValueError("An interval needs two replicates, or three values of x")

    def about(degree: int) -> Margins:
        degrees = log_x.size - degree - 1
        if degrees < 1 or runs == 1:
            return lambda weights: np.full(2, np.nan)
        residuals = sample.logs - np.polynomial.Polynomial.fit(log_x, sample.logs, degree)(log_x)
        noise = quantile(degrees, sample.level) * np.sqrt(residuals @ residuals / degrees)

        def margins(weights: np.ndarray) -> np.ndarray:
            half = noise * np.linalg.norm(weights)
            if sample.replicate is not None:
                # Runs that were each logged at times of their own still share their errors.
                shares = (weights * residuals / sample.counts)[sample.point]
                spread = np.linalg.norm(np.bincount(sample.replicate, shares))
                half = max(half, quantile(runs - 1, sample.level) * spread * runs / (runs - 1))
            return np.full(2, half)

        return margins

    # Noise makes neighbouring slopes zigzag. Four or more that move one way are a smooth curve.
    turns = np.diff(np.diff(sample.logs) / np.diff(log_x))
    smooth = turns.size >= 3 and (np.all(turns > -1e-9) or np.all(turns < 1e-9))
    return about(1), (lambda weights: np.zeros(2)) if smooth else about(2)


def _points(x: np.ndarray, sample: Replicates) -> tuple[Point, ...]:
    margins = np.where(sample.counts > 1, sample.halves * sample.factors, np.nan)
    with np.errstate(over="ignore"):
        ends = np.exp([sample.logs, sample.logs - margins[0], sample.logs + margins[1]])
    kept = [0, *(end for _, end in segments(np.log(x), _MOST_POINTS - 1))]
    return tuple(Point(*row) for row in np.vstack([x, ends]).T[kept].tolist())
