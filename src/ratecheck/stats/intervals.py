"""Estimates with 99% intervals, one function for each kind of evidence."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ratecheck.stats.replicates import Replicates, quantile, sample_stretches

LEVEL = 0.99
_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A value and the ends of its interval. All three are NaN when the data cannot tell."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def reach(self, far: bool = False) -> tuple[float, float]:
        """The values that a verdict must allow for: the interval, unless any part is NaN.

        A slope that is still moving reaches further, and the ``far`` reach is the one that must
        miss a region for it to count as outside.
        """
        known = not any(map(math.isnan, (self.value, self.low, self.high)))
        return self.interval if known else (math.nan, math.nan)

    def map(self, monotone: Callable[[float], Any]) -> Estimate:
        """The estimate of a monotone function of this quantity, such as its ratio to theory."""
        low, high = np.sort([monotone(end) for end in self.reach(far=True)])
        return Estimate(float(monotone(self.value)), float(low), float(high))


_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def student(value: float, standard_error: float, degrees: float, level: float = LEVEL) -> Estimate:
    """A Student t interval."""
    return exact(value, float(quantile(degrees, level)) * standard_error)


def exact(value: float, error: float) -> Estimate:
    """A deterministic result, with a bound on its numerical error."""
    return Estimate(float(value), float(value - abs(error)), float(value + abs(error)))


def mean(sample: ArrayLike, level: float = LEVEL) -> Estimate:
    """The mean of independent replicates. For a paired comparison, pass the differences.

    The interval is Student's, stretched on the side where the data may have a long tail.
    """
    values = _sample(sample)
    if not np.isfinite(values).all():
        return _UNKNOWN
    one_sign = values.min() >= 0 or values.max() <= 0
    centre = values.mean()
    return _around(centre, _margins(values, level, centre if one_sign else np.inf))


def combine(value: float, *influences: np.ndarray, level: float = LEVEL) -> Estimate:
    """The delta method for a smooth function of the means of independent samples.

    Each influence holds, for every replicate of one sample, the function's gradient times that
    replicate. Their half-widths add in quadrature, which errs on the safe side where Welch's
    degrees of freedom would not.
    """
    margins = [_margins(_sample(influence), level) for influence in influences]
    return _around(value, np.linalg.norm(margins, axis=0))


def ratio(top: ArrayLike, bottom: ArrayLike, *, paired: bool) -> Estimate:
    """The ratio of two means of one sign, with the interval taken on the log scale."""
    samples = _sample(top), _sample(bottom)
    sizes, values = [sample.size for sample in samples], np.concatenate(samples)
    if paired and sizes[0] != sizes[1]:
        raise ValueError(f"Paired samples must have one size, not {sizes[0]} and {sizes[1]}")
    if not np.isfinite(values).all():
        return _UNKNOWN
    above, below = (sample.mean() for sample in samples)
    if min(sizes) < 2 or np.sign(above) * np.sign(below) <= 0:
        return Estimate(float(above / below) if below else math.nan, math.nan, math.nan)
    runs = np.arange(values.size) % (sizes[0] if paired else values.size)
    both = Replicates(np.repeat([0, 1], sizes), np.sign(below) * values, runs, "mean", LEVEL)
    return _around(np.log(above / below), both.margins(np.array([1, -1]))).map(np.exp)


def proportion(successes: ArrayLike) -> Estimate:
    """The share of true values among independent trials, with Clopper and Pearson's interval.

    A NaN is a trial with an unknown outcome. It is no success, and the interval reaches as high as
    if it had been one, so that it helps neither a lower bound nor an upper bound to hold.
    """
    trials = np.asarray(successes, dtype=float).ravel()
    unknown = np.isnan(trials)
    if not trials.size or not np.isin(trials[~unknown], (0, 1)).all():
        raise ValueError("A proportion needs at least one trial, and each must be true or false")
    k, n, tail = int(np.nansum(trials)), trials.size, (1 - LEVEL) / 2
    most = k + int(unknown.sum())
    low = special.betaincinv(k, n - k + 1, tail) if k else 0.0
    high = special.betaincinv(most + 1, n - most, 1 - tail) if most < n else 1.0
    return Estimate(k / n, float(low), float(high))


def batch_means_interval(series: ArrayLike, batches: int = 20, level: float = LEVEL) -> Estimate:
    """The long-run mean of one stationary series, from the means of consecutive batches.

    Parameters
    ----------
    series : array of shape (n_steps,)
        Drop the transient first. Each batch must be much longer than the correlation time.
    batches : int, default=20
    level : float, default=0.99

    Returns
    -------
    Estimate
        With ``value`` and ``interval``.
    """
    values = np.asarray_chkfinite(series, dtype=float)
    if values.ndim != 1 or not 2 <= batches <= values.size:
        raise ValueError(f"Cannot cut a series of shape {values.shape} into {batches} batches")
    return mean(values[values.size % batches :].reshape(batches, -1).mean(axis=1), level)


def bootstrap(statistic: Callable[..., Any], *samples: ArrayLike, paired: bool = False) -> Estimate:
    """Any statistic of whole replicates (the first axis of each sample), by resampling them.

    The percentile interval is expanded to Student's width, without which it is too short for
    few replicates. Paired samples are resampled together.
    """
    arrays = [np.asarray(sample) for sample in samples]
    rng = np.random.default_rng(0)
    draws = np.empty(_RESAMPLES)
    for i in range(_RESAMPLES):
        rows = [rng.integers(len(array), size=len(array)) for array in arrays]
        draws[i] = statistic(*(a[rows[0 if paired else j]] for j, a in enumerate(arrays)))
    n = min(map(len, arrays))
    if n < 2:
        return Estimate(float(statistic(*arrays)), np.nan, np.nan)
    tail = special.ndtr(np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(draws, [tail, 1 - tail])
    return Estimate(float(statistic(*arrays)), float(low), float(high))


def _sample(sample: ArrayLike) -> np.ndarray:
    values = np.asarray(sample, dtype=float)
    if values.ndim != 1 or not values.size:
        raise ValueError(f"Expected one number a replicate, not an array of shape {values.shape}")
    return values


def _margins(values: np.ndarray, level: float, centre: float = np.inf) -> np.ndarray:
    """How far the interval for a mean reaches below it and above it."""
    spread = values.std(ddof=1) if values.size > 1 else np.nan
    half = quantile(values.size - 1, level) * spread / np.sqrt(values.size)
    return half * sample_stretches(values, level, centre)


def _around(value: float, margins: np.ndarray) -> Estimate:
    return Estimate(float(value), float(value - margins[0]), float(value + margins[1]))
