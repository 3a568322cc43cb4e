"""The pieces that figures are made of. Each mark records its numbers for the figure's table.

A mark's ``label`` is its entry in the legend, and its series in the table. Its ``group`` is for the
table alone: it names a mark that has no label, or tells apart marks that share one. Other keywords
go to matplotlib.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.container import ErrorbarContainer
from numpy.typing import ArrayLike

from ratecheck.plotting.layout import canvas, is_narrow, legend, letter, log_ticks, plain_log
from ratecheck.plotting.recording import attach, name_axes, record
from ratecheck.plotting.style import CONTROL, THEORY, Look, shades
from ratecheck.plotting.text import literal, quote
from ratecheck.stats.intervals import Estimate, mean
from ratecheck.stats.long_form import long_form
from ratecheck.stats.rates import Rate, points_of
from ratecheck.stats.verdict import Check

# fmt: off
__all__ = [
    "attach", "band", "canvas", "dots", "fitted", "guide", "histogram", "is_narrow", "legend",
    "letter", "level", "line", "literal", "log_ticks", "means", "name_axes", "plain_log", "points",
    "predicted", "quote", "rate_plot", "record", "recorded_rate", "region", "shaded", "shades",
    "theory", "zero",
]
# fmt: on


def line(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    label: str = "",
    *,
    group: str = "",
    kind: str = "value",
    shift: float = 0,
    **style: Any,
) -> None:
    """Values with no intervals. Text in ``x`` names categories, and ``shift`` moves off them."""
    drawn = ax.plot(_places(ax.xaxis, x, shift), y, label=label or None, **style)
    # With several lines, or these options, x and y are not the coordinates of one series.
    if len(drawn) == 1 and not {"transform", "data"} & set(style):
        record(drawn, _series(label, group), kind, x=np.ravel(x), y=np.ravel(y))


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, look: Look, label: str = "", **style: Any) -> None:
    """As ``line``, with markers alone."""
    line(ax, x, y, label, **{"linestyle": "none", **look._asdict(), **style})


def points(
    ax: Axes,
    x: ArrayLike,
    estimates: list[Estimate],
    look: Look,
    label: str = "",
    *,
    group: str = "",
    shift: float = 0,
    across: bool = False,
    sources: tuple[str, ...] = (),
    **style: Any,
) -> ErrorbarContainer:
    """Estimates as markers, with their intervals as bars.

    Text in ``x`` names categories, and ``shift`` moves off them. With ``across``, the estimates lie
    along the horizontal axis, and ``x`` down the side.
    """
    value, low, high = _ends(estimates)
    with np.errstate(invalid="ignore"):
        bars = np.maximum([value - low, high - value], 0)
    at, along = "yx" if across else "xy"
    style = {"linestyle": "none", "elinewidth": 1, **look._asdict(), **style}
    style |= {at: _places(getattr(ax, f"{at}axis"), x, shift), along: value, f"{along}err": bars}
    drawn = ax.errorbar(label=label or None, **style)
    values = {at: x, along: value, f"{along}_low": low, f"{along}_high": high}
    record(drawn, _series(label, group), "estimate", sources=sources, **values)
    return drawn


def means(
    ax: Axes, table: pd.DataFrame, x: str, y: str, look: Look, label: str = "", **style: Any
) -> None:
    """The mean of column ``y`` at each value of column ``x``, with its 99% interval."""
    points(ax, *_means(table, x, y), look, label, sources=(x, y), **style)


def band(ax: Axes, table: pd.DataFrame, x: str, y: str, look: Look, label: str = "") -> None:
    """As ``means``, for a dense path: a line in a shaded 99% band."""
    shaded(ax, *_means(table, x, y), look, label, sources=(x, y))


def shaded(
    ax: Axes,
    x: ArrayLike,
    estimates: list[Estimate],
    look: Look,
    label: str = "",
    *,
    group: str = "",
    sources: tuple[str, ...] = (),
    **style: Any,
) -> None:
    """Estimates as a line, with their intervals as a band."""
    value, low, high = _ends(estimates)
    drawn = (
        ax.fill_between(x, low, high, color=look.color, alpha=0.2, linewidth=0),
        ax.plot(x, value, color=look.color, label=label or None, **style),
    )
    name = _series(label, group)
    record(drawn, name, "estimate", sources=sources, x=x, y=value, y_low=low, y_high=high)


def histogram(
    ax: Axes, edges: np.ndarray, heights: ArrayLike, look: Look, label: str, **style: Any
) -> None:
    """The outline of bins with these heights."""
    drawn = ax.stairs(heights, edges, color=look.color, label=label, **style)
    low, high = edges[:-1], edges[1:]
    record(drawn, label, "bin", x=(low + high) / 2, x_low=low, x_high=high, y=heights)


def theory(ax: Axes, x: ArrayLike, y: ArrayLike, label: str = "", **style: Any) -> None:
    """A prediction, drawn over the measurements."""
    dashed = {"color": THEORY.color, "linestyle": "--", "linewidth": 1, "zorder": 3}
    line(ax, x, y, label, **{"kind": "prediction", **dashed, **style})


def predicted(ax: Axes, table: pd.DataFrame, x: str, y: str, label: str, **style: Any) -> None:
    """A prediction from a column that the replicates repeat."""
    curve = table.groupby(x)[y].first()
    theory(ax, curve.index, curve, label, **style)


def guide(
    ax: Axes, x: ArrayLike, y_end: float, slope: float, label: str = "", **style: Any
) -> None:
    """A dotted power law with this slope over ``x``, which ends at height ``y_end``."""
    x = np.asarray(x, dtype=float)
    ends = np.array([x.min(), x.max()])
    heights = y_end * (ends / ends[1]) ** slope
    theory(ax, ends, heights, label, **{"kind": "guide", "linestyle": ":", **style})


def level(
    ax: Axes, value: float, label: str = "", *, axis: str = "y", group: str = "", **style: Any
) -> None:
    """A line across the whole panel, at one value of an axis."""
    draw = ax.axhline if axis == "y" else ax.axvline
    drawn = draw(value, label=label or None, **{"color": THEORY.color, "linewidth": 1, **style})
    record(drawn, _series(label, group), "level", **{axis: value})  # type: ignore[arg-type]


def zero(ax: Axes) -> None:
    """A quiet line where the sign changes."""
    level(ax, 0, group="zero", color=CONTROL.color, linewidth=0.8)


def region(
    ax: Axes,
    low: float,
    high: float,
    look: Look,
    label: str = "",
    *,
    axis: str = "y",
    group: str = "",
) -> None:
    """A stripe across the whole panel. An infinite end stops at the edge, which then stays put."""
    shown = np.array([low, high])
    if np.isinf(shown).any():
        limits = getattr(ax, f"set_{axis}lim")(getattr(ax, f"get_{axis}lim")())
        shown = shown.clip(*sorted(limits))
    draw = ax.axhspan if axis == "y" else ax.axvspan
    drawn = draw(*shown, color=look.color, alpha=0.15, linewidth=0, label=label or None)
    ends: dict[str, Any] = {f"{axis}_low": low, f"{axis}_high": high}
    record(drawn, _series(label, group), "region", **ends)


def fitted(ax: Axes, check: Check, look: Look, name: str) -> str:
    """Draw a judged rate over the window of its fit. Returns a legend label with the slope."""
    return _fit_line(ax, _rate_of(check), look, name)


def rate_plot(
    ax: Axes, table: pd.DataFrame, x: str, y: str, check: Check, look: Look, name: str
) -> None:
    """A judged rate over its points on log-log axes, with its slope in the legend.

    The points are the table's, also outside the window of the fit, averaged as the fit was.
    """
    fit = _rate_of(check)
    shown = table[table[x] > 0]
    data = long_form(shown[x], shown[y])
    recorded_rate(ax, replace(fit, points=points_of(data, fit.average), columns=(x, y)), look, name)


def recorded_rate(ax: Axes, fit: Rate, look: Look, name: str) -> None:
    """As ``rate_plot``, from the points that the rate itself carries."""
    x, estimates = [p.x for p in fit.points], [Estimate(*p[1:]) for p in fit.points]
    points(ax, x, estimates, look, _fit_line(ax, fit, look, name), sources=fit.columns)
    ax.set(xscale="log", yscale="log")


def _series(label: str, group: str) -> str:
    """A slope in a label is no part of the name, which a fit shares with its points."""
    return ", ".join(filter(None, (label.rpartition(": slope ")[0] or label, group)))


def _places(axis: Axis, values: ArrayLike, shift: float) -> Any:
    if not shift:
        return values
    axis.update_units(values)
    return np.add(axis.convert_units(values), shift)


def _ends(estimates: list[Estimate]) -> np.ndarray:
    return np.array([(e.value, e.low, e.high) for e in estimates], dtype=float).reshape(-1, 3).T


def _means(table: pd.DataFrame, x: str, y: str) -> tuple[list[Any], list[Estimate]]:
    groups = list(table.groupby(x)[y])
    return [at for at, _ in groups], [mean(values) for _, values in groups]


def _rate_of(check: Check) -> Rate:
    if not isinstance(check.estimate, Rate):
        raise TypeError(f"{check.name!r} is not a fitted rate")
    return check.estimate


def _fit_line(ax: Axes, fit: Rate, look: Look, name: str) -> str:
    ends = np.array([fit.x_min, fit.x_max])
    heights = np.exp(fit.intercept + fit.slope * np.log(ends))
    drawn = ax.plot(ends, heights, color=look.color, linewidth=0.9)
    record(drawn, name, "fit", sources=fit.columns, x=ends, y=heights)
    return f"{name}: slope {quote(fit)}"
