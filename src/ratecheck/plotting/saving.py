"""Saving one figure in several formats, without repeating what they share."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from fontTools import subset
from matplotlib.figure import Figure

# A PDF places every glyph itself, so no viewer reads a font's rules for that.
_LAYOUT_TABLES = ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


def pin_labels(figure: Figure) -> None:
    """Keep titles and axis labels where they are first drawn. Each format would measure again."""

    def pin(_: Any) -> None:
        for ax in (ax for ax in figure.axes if ax.name == "rectilinear"):
            ax._autotitlepos = False  # type: ignore[attr-defined]
            for axis in (ax.xaxis, ax.yaxis):
                to_axes = axis.label.get_transform() - ax.transAxes
                axis.set_label_coords(*to_axes.transform(axis.label.get_position()))

    figure.canvas.mpl_connect("draw_event", pin)


@contextlib.contextmanager
def lean_fonts() -> Iterator[None]:
    """Leave the layout tables out of a PDF's fonts, as they are slow to trim."""
    options = subset.Options
    subset.Options = partial(options, drop_tables=options().drop_tables + _LAYOUT_TABLES)
    try:
        yield
    finally:
        subset.Options = options
