"""Making and reading tidy tables: one row a measurement."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ratecheck.stats.bends import Limit
from ratecheck.stats.intervals import Estimate
from ratecheck.stats.long_form import RepeatedMeasurement, Window, long_form
from ratecheck.stats.rates import Rate, fit_long_form
from ratecheck.stats.replicates import Average

Table: TypeAlias = pd.DataFrame  # noqa: UP040 - a `type` alias could not be called


def tidy(parts: Iterable[dict[str, Any]]) -> Table:
    """Stack dicts of columns into a table. The columns of each are broadcast together."""
    frames = []
    for part in parts:
        columns = np.broadcast_arrays(*part.values())
        frames.append(Table({name: c.ravel() for name, c in zip(part, columns, strict=True)}))
    return pd.concat(frames, ignore_index=True)


def rows(table: Table, **values: Any) -> Table:
    """The rows with these values. None at all is an error, so that nothing passes unmeasured."""
    _require_columns(table, *values)
    chosen = table
    for column, value in values.items():
        chosen = chosen[chosen[column] == value]
    if chosen.empty:
        raise LookupError(f"No rows with {values}: the grid must include them")
    return chosen


def rate(
    table: Table,
    x: str,
    y: str,
    *,
    paired: bool | None = None,
    window: Window | None = None,
    limit: Limit | None = None,
    average: Average = "mean",
) -> Rate:
    """The log-log slope of column ``y`` against column ``x``, over ``window=(low, high)``.

    Rows with one ``replicate`` label may share their randomness, as the checkpoints of a path do,
    and the interval holds whether they do or not. ``paired=False`` says that all rows are
    independent, which pools the rows of several cells. With one row at each ``x`` and no
    ``replicate`` column, the interval comes from the scatter about the line. ``limit`` and
    ``average`` are as in ``fit_rate``.
    """
    _require_columns(table, x, y, *(["replicate"] if paired else []))
    labels = table["replicate"] if "replicate" in table and paired is not False else None
    try:
        data = long_form(table[x], table[y], labels, window, (x, y), independent=paired is False)
    except RepeatedMeasurement as repeated:
        raise ValueError(f"{repeated}{_mixed(table, y, [x, 'replicate'])}") from None
    return fit_long_form(data, average, limit=limit)


def curve_slope(
    table: Table,
    x: str,
    y: str,
    *,
    error: float = 0.0,
    span: float | None = None,
    window: Window | None = None,
    limit: Limit | None = None,
) -> Rate:
    """The log-log slope of a computed curve, over the ``span`` decades below its largest ``x``.

    With no ``span`` or ``window`` it is that of the whole curve. ``error`` bounds the numerical
    error of the slope. Replicates may repeat the curve.
    """
    _require_columns(table, x, y)
    curve = (table if span is None else latest(table, x, span)).drop_duplicates([x, y])
    if curve[x].duplicated().any():
        raise ValueError(f"{y} has several values at one {x}{_mixed(curve, y, [x])}")
    data = long_form(curve[x], curve[y], window=window, columns=(x, y))
    return fit_long_form(data, limit=limit, error=error)


def latest(table: Table, x: str, decades: float = 0) -> Table:
    """The rows within this many decades of the largest ``x``."""
    return table[table[x] >= 0.999 * table[x].max() / 10**decades]


def columns(name: str, found: Estimate | list[Estimate]) -> dict[str, np.ndarray]:
    """One estimate, or one for each row, as columns ``name``, ``name_low`` and ``name_high``."""
    listed = found if isinstance(found, list) else [found]
    ends = np.array([(each.value, each.low, each.high) for each in listed]).T
    return dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))


def estimates(table: Table, name: str) -> list[Estimate]:
    """What ``columns`` stored, one a row."""
    return [Estimate(*row) for row in table[[name, f"{name}_low", f"{name}_high"]].to_numpy()]


def estimate(table: Table, name: str, **values: Any) -> Estimate:
    """The estimate in the first row with these values."""
    return estimates(rows(table, **values), name)[0]


def _require_columns(table: Table, *names: str) -> None:
    present = [str(column) for column in table.columns]
    for name in names:
        if name not in table.columns:
            nearest = get_close_matches(str(name), present, 1, cutoff=0)
            hint = f"; the nearest is {nearest[0]!r}, among {', '.join(present)}" if nearest else ""
            raise ValueError(f"The table has no column {name!r}{hint}")


def _mixed(table: Table, y: str, keys: list[str]) -> str:
    """Advice on a table that holds several curves: the column that seems to tell them apart."""
    varies = table.groupby(keys).nunique().max().drop(y, errors="ignore") > 1
    if not varies.any():
        return "; some rows are repeated"
    column = table[varies.index[varies]].nunique().idxmin()
    return f"; choose one {column} first, as in rows(table, {column}=...)"
