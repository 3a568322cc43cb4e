"""Draw one figure as PNG, PDF and SVG, and write what it shows as CSV."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import style
from matplotlib.figure import Figure

from ratecheck.pipeline.files import read_json, replacing, write_csv
from ratecheck.pipeline.run.stages.reading import read_inputs
from ratecheck.plotting.layout import lay_out, letter
from ratecheck.plotting.recording import table_of
from ratecheck.plotting.saving import lean_fonts, pin_labels
from ratecheck.plotting.style import RC
from ratecheck.stats.records import restore

# Dates and version strings would make equal figures differ.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


def main(
    outputs: list[str],
    *,
    step: Callable[..., Any],
    inputs: dict[str, list[str]],
    settings: dict[str, Any],
    as_cells: list[str],
) -> None:
    arguments = read_arguments(inputs, as_cells)
    given = _tables(arguments)  # copied now, since the step may change them
    with style.context(["default", RC]), lean_fonts():
        figure = as_figure(step(**arguments, **settings))
        table = table_of(figure, given)
        letter(figure)
        lay_out(figure)
        pin_labels(figure)
        for path, (suffix, metadata) in zip(outputs[:-1], _METADATA.items(), strict=True):
            with replacing(path) as partial:
                figure.savefig(partial, format=suffix, metadata=metadata)
    write_csv(outputs[-1], table)


def read_arguments(inputs: dict[str, list[str]], as_cells: list[str]) -> dict[str, Any]:
    tables = {name: paths for name, paths in inputs.items() if name != "findings"}
    judged = {Path(path).stem: restore(read_json(path)) for path in inputs.get("findings", [])}
    return read_inputs(tables, as_cells) | ({"findings": judged} if judged else {})


def as_figure(drawn: Any) -> Figure:
    """A step may return its figure or one of its axes or, if it drew with pyplot, nothing."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if drawn is None and pyplot and pyplot.get_fignums():
        drawn = pyplot.gcf()
    figure = getattr(drawn, "figure", None)
    if not isinstance(figure, Figure):
        raise ValueError(f"a figure must return a matplotlib Figure, not a {type(drawn).__name__}")
    return figure


def _tables(arguments: dict[str, Any]) -> dict[str, pd.DataFrame]:
    """The tables that a figure is given, and its findings as one more."""
    tables = {name: t.copy() for name, t in arguments.items() if isinstance(t, pd.DataFrame)}
    if "findings" in arguments:
        tables["findings"] = pd.DataFrame(
            {"claim": claim, "check": name, "estimate": check.estimate.value}
            | {"estimate_low": check.estimate.low, "estimate_high": check.estimate.high}
            for claim, checks in arguments["findings"].items()
            for name, check in checks.items()
        )
    return tables
