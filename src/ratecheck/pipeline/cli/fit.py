"""``ratecheck fit``: a slope from anyone's CSV file, with no project."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, TextIO

import click
lazy import matplotlib.style

from ratecheck.stats import wording
lazy from ratecheck.plotting import panels, style
lazy from ratecheck.stats import records, verdict
lazy from ratecheck.stats.long_form import LongForm, RepeatedMeasurement, long_form
lazy from ratecheck.stats.rates import Rate, fit_long_form
lazy from ratecheck.stats.spreadsheet import Sheet

_VERDICTS = {True: "holds", False: "fails", None: "inconclusive"}


class BadInput(click.ClickException):
    """Exits with 2, which leaves 1 to mean that the expectation was not shown to hold."""

    exit_code = 2


@click.command("fit")
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="backslashreplace"))
@click.option("--x", required=True, metavar="COL", help="The column of sizes, steps or times.")
@click.option("--y", required=True, metavar="COL", help="The column of errors.")
@click.option("--replicate", metavar="COL", help="The column that names each row's run or seed.")
@click.option("--by", metavar="COL", help="Fit a slope for each value of this column.")
@click.option("--expect", type=float, metavar="SLOPE", help="The slope that theory predicts.")
@click.option("--within", type=float, metavar="D", help="How far from --expect it may lie.")
@click.option("--window", type=(float, float), metavar="LOW HIGH", help="Fit only this range of x.")
@click.option(
    "--limit",
    type=click.Choice(["zero", "infinity"]),
    help="Where x tends in the law. By default, zero if x lies mostly below 1.",
)
@click.option("--geometric", is_flag=True, help="Average the logs of y, as heavy tails need.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the points and the line to a .png, .pdf or .svg file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a list, with one entry a group.")
def command(
    file: TextIO,
    by: str | None,
    expect: float | None,
    within: float | None,
    limit: Any,
    geometric: bool,
    plot: Path | None,
    as_json: bool,
    **selection: Any,
) -> None:
    """Fit a power law to a CSV file, and test its slope.

    FILE has a header and one row a measurement; - is standard input. The exit code is 1 if the
    slope is not shown to lie within D of SLOPE in every group, and 2 for bad input.

    \b
    Example:
      ratecheck fit runs.csv --x n --y error --replicate seed --expect -0.5 --within 0.1
    """
    if (expect is None) != (within is None):
        raise click.UsageError("--expect and --within go together")
    if within is not None and not (0 < within < math.inf and math.isfinite(expect or 0)):
        raise click.UsageError("--expect must be finite, and --within positive and finite")
    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise click.UsageError("--plot must end in .png, .pdf or .svg")
    source = subject = getattr(file, "name", "<stdin>")
    rates, entries = {}, []
    try:
        for group, read in _groups(file, by, **selection):
            label = selection["y"] if group is None else f"{by} = {group}"
            subject = source if group is None else f"{source}, {label}"
            data = read()
            rates[label] = fit_long_form(data, "geometric" if geometric else "mean", limit=limit)
            entries.append({"group": group} | _entry(rates[label], data, expect, within))
    except RepeatedMeasurement as error:
        raise BadInput(f"{subject}: {error}. If there are several curves, give --by.") from None
    except ValueError as error:
        raise BadInput(f"{subject}: {error}.") from None
    if plot:
        _draw(rates, expect, plot)
    if as_json:
        click.echo(json.dumps(entries, indent=2, allow_nan=False))
    else:
        click.echo(
            "\n\n".join("\n".join(_lines(*pair)) for pair in zip(rates, entries, strict=True))
        )
    if any(entry.get("verdict", "holds") != "holds" for entry in entries):
        raise SystemExit(1)


def _groups(
    file: TextIO, by: str | None, x: str, y: str, replicate: str | None, window: Any
) -> Iterator[tuple[str | None, Callable[[], LongForm]]]:
    """Each group in the order of the file, with a call that checks and returns its measurements."""
    sheet = Sheet(file.readlines(), [name for name in (x, y, replicate, by) if name])
    sheet.require(x)
    xs, ys = sheet.numbers(x, y)
    runs = sheet.labels(replicate) if replicate else None
    groups = defaultdict(list)
    for row, group in enumerate(sheet.labels(by) if by else [None] * len(xs)):
        groups[group].append(row)
    for group, rows in groups.items():
        labels = None if runs is None else runs[rows]
        yield group, partial(long_form, xs[rows], ys[rows], labels, window, (x, y))


def _entry(
    rate: Rate, data: LongForm, expect: float | None, allowance: float | None
) -> dict[str, Any]:
    record = records.estimate_record(rate)
    entry = {"slope": record.pop("estimate"), "interval": record.pop("interval")}
    entry |= dict(zip(("intercept", "x_min", "x_max"), record.pop("fit"), strict=True))
    entry |= {"bends": rate.bends, "basis": _basis(data), **record}
    if expect is None or allowance is None:
        return entry
    check = verdict.Check("slope", rate, verdict.within(expect, allowance))
    return entry | {
        "accepted": [check.accepted.low, check.accepted.high],
        "verdict": _VERDICTS[check.passed],
        "reason": f"The slope {records.standing(check)}.",
    }


def _basis(data: LongForm) -> str:
    """What the interval rests on, which the reader must know to be true."""
    if data.labels is None and data.y.size > data.x.size:
        return "rows with no run named, so it is cautious; --replicate narrows it"
    if data.labels is None:
        return "the scatter about the line, so the rows must not be checkpoints of one run"
    if data.labels.size == 1:
        return "one run, which is too few; if its rows are independent, leave out --replicate"
    return f"{data.labels.size} independent runs"


def _lines(label: str, entry: dict[str, Any]) -> Iterator[str]:
    def stretch(low: float, high: float) -> str:
        return f"{x} from {wording.number(low)} to {wording.number(high)}"

    def slope(value: float, *interval: float) -> str:
        return wording.measured({"estimate": value, "interval": interval})

    x = entry["columns"][0]
    whole = stretch(entry["x_min"], entry["x_max"])
    yield f"{label}: slope {slope(entry['slope'], *entry['interval'])} for {whole}"
    yield f"  The 99% interval rests on {entry['basis']}."
    yield "  Local slopes:"
    stretches = [stretch(*local[:2]) for local in entry["local_slopes"]]
    for words, local in zip(stretches, entry["local_slopes"], strict=True):
        yield f"    {words:{max(map(len, stretches))}}  {slope(*local[2:])}"
    shape = "No bend is shown"
    if entry["bends"]:
        shape = f"The line bends: {wording.moving(entry['bend'], x)}"
    factor = wording.number(1 + (entry["lack_of_fit"] or 0))
    yield f"  {shape}. The furthest point is a factor of {factor} from the line."
    if "verdict" in entry:
        yield f"  Verdict: {entry['verdict']}. {entry['reason']}"


def _draw(rates: dict[str, Rate], expect: float | None, path: Path) -> None:
    looks = cycle([style.BLUE, style.RED, style.GREEN, style.ORANGE, style.PURPLE, style.SKY])
    with matplotlib.style.context(["default", style.RC]):
        figure, ax = panels.canvas(height=3.2 + 0.17 * len(rates))
        for label, rate in rates.items():
            panels.recorded_rate(ax, rate, next(looks), panels.literal(label))
            if expect is not None:
                end, name = rate.points[-1], f"expected slope {wording.number(expect)}"
                panels.guide(ax, [rate.x_min, rate.x_max], end.mean, expect, name)
        ax.set(xlabel=panels.literal(rate.columns[0]), ylabel=panels.literal(rate.columns[1]))
        panels.legend(figure)
        try:
            figure.savefig(path)
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}") from None
