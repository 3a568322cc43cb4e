"""Half-widths of intervals that need no variance: random scaling and subsampling."""

import math

import numpy as np
import scipy
from scipy import special


def random_scaling_quantile(level: float) -> float:
    """The quantile of |W(1)| / sqrt(∫(W(r) − r W(1))² dr) for a Brownian motion W: 6.747 at 0.95.

    The integral V is independent of W(1), with E exp(−s²V/2) = sqrt(s / sinh s). Craig's formula
    for the Gaussian tail then leaves one integral over an angle.
    """

    def laplace(angle: float, quantile: float) -> float:
        s = quantile / math.sin(angle)
        return math.sqrt(2 * s / -math.expm1(-2 * s)) * math.exp(-s / 2)

    def excess(quantile: float) -> float:
        integral = scipy.integrate.quad(laplace, 0, math.pi / 2, (quantile,))[0]
        return 2 / math.pi * integral - (1 - level)

    return scipy.optimize.brentq(excess, 1e-300, 100)


def blocks_needed(level: float) -> int:
    """The fewest blocks whose largest statistic reaches this level."""
    return math.ceil(level / (1 - level) - 1e-9)


def subsampling_quantile(
    sums: np.ndarray, squares: np.ndarray, sizes: np.ndarray | int, level: float
) -> np.ndarray:
    """The quantile of |Σu| / sqrt(Σ(u − ū)²) over blocks (the first axis), rounded up to a block.

    ``sums`` and ``squares`` hold each block's Σu and Σu², and ``sizes`` its number of terms. The
    statistic has a limit law for every tail index above 1, so that index need not be known.
    """
    if len(sums) < blocks_needed(level):
        raise ValueError(
            f"Subsampling at level {level} needs {blocks_needed(level)} blocks, not {len(sums)}"
        )
    spread = np.sqrt(np.maximum(squares - sums**2 / sizes, 0))
    statistics = np.divide(np.abs(sums), spread, out=np.zeros_like(spread), where=spread > 0)
    return np.sort(statistics, axis=0)[math.ceil(level * (len(sums) + 1) - 1e-9) - 1]


def gaussian_quantile(level: float) -> float:
    """The quantile of |N(0, 1)|."""
    return float(special.ndtri((1 + level) / 2))


def allow_for_bias(
    half_width: np.ndarray, bias: np.ndarray, standard_error: np.ndarray, level: float
) -> np.ndarray:
    """Widen an interval so that it keeps its level when its centre is off by a known amount.

    The Gaussian interval becomes the quantile of |bias + error|. Any other interval's square grows
    by as much as that of a Gaussian one which is no shorter.
    """
    quantile = gaussian_quantile(level)
    deviation = np.maximum(standard_error, half_width / quantile)
    # Past ten deviations only one tail counts, and the quantile grows as the bias does.
    near = np.minimum(np.abs(bias), 10 * deviation)
    ratio = np.divide(near, deviation, out=np.zeros_like(near), where=deviation > 0)
    widened = deviation * np.sqrt(special.chndtrix(level, 1, ratio**2)) + np.abs(bias) - near
    return np.sqrt(half_width**2 + np.maximum(widened**2 - (quantile * deviation) ** 2, 0))
