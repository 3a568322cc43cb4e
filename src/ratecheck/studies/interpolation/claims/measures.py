"""Ways of measuring that several claims share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from ratecheck import Check, Estimate, Rate, Region, Table, mean, rate, worst
from ratecheck.stats.intervals import student

# The exponents in play are 1/4, 1/3 and 1/2. This is halfway between the last two, rounded down.
HALF_GAP = 0.08
# An exponent of −1/3, with room halfway to −1/2 on one side and to −1/4 on the other.
THIRD = Region(-1 / 3 - HALF_GAP, -1 / 3 + HALF_GAP / 2, -1 / 3)


def slope(table: Table, y: str = "error", x: str = "n") -> Rate:
    """The log-log slope of a column, over cells that share no draws."""
    return rate(table, x, y, paired=False)


def seen_slope(table: Table, y: str = "error") -> Rate:
    """The slope that a plot shows at sizes like the authors', which end at n = 1000.

    It describes those sizes and is no limit, so a bend in the line does not count against it.
    """
    return replace(slope(table.query("n <= 1000"), y), bend=None)


def pooled_slope(table: Table, x: str, y: str = "error") -> Estimate:
    """One log-log regression through independent draws, for a grid with one draw at some points.

    Their scatter is widest at the small sizes, which have most of them, so pooling it errs on the
    safe side.
    """
    line = scipy.stats.linregress(np.log(table[x]), np.log(table[y]))
    return student(line.slope, line.stderr, len(table) - 2)


def grid_ratio(top: Table, bottom: Table, keys: list[str]) -> Estimate:
    """The ratio of two sets of errors, as a geometric mean over the grid points that they share.

    The points are fixed, so only the scatter of draws within a point is noise. Its variance is
    averaged over the points that have several draws, with Satterthwaite's degrees of freedom.
    """
    sides = (np.log(table.set_index(keys)["error"]).groupby(keys) for table in (top, bottom))
    points = pd.concat([side.agg(["mean", "var", "size"]) for side in sides], axis=1, join="inner")
    means, variances, sizes = (points[name].to_numpy() for name in ("mean", "var", "size"))
    known = variances[sizes > 1]
    degrees = known.sum() ** 2 / np.sum(known**2 / (sizes[sizes > 1] - 1))
    error = np.sqrt(known.mean() * np.sum(1 / sizes)) / len(points)
    return student(np.mean(means[:, 0] - means[:, 1]), error, degrees).map(np.exp)


def mean_of(formula: str) -> Callable[[Table], Estimate]:
    """The mean of a formula in a table's columns."""
    return lambda table: mean(table.eval(formula))


def at_worst(
    name: str, table: Table, by: str, measure: Callable[[Table], Estimate], accepted: Region
) -> Check:
    """Measure at each value of column ``by``, and keep the check that does worst."""
    return Check(name, worst((measure(part) for _, part in table.groupby(by)), accepted), accepted)


def largest(table: Table, column: str = "n", count: int = 1) -> Table:
    """The rows at the largest values of a column."""
    return table[table[column].isin(np.unique(table[column])[-count:])]


def middle(table: Table, column: str = "n") -> Table:
    """The rows at the middle value of a column, or at the lower of two."""
    values = np.unique(table[column])
    return table[table[column] == values[(len(values) - 1) // 2]]


def spread(values: np.ndarray) -> float:
    """The coefficient of variation."""
    return float(values.std(ddof=1) / values.mean())
