"""Figures on gradient-free optimisation."""

import numpy as np
from matplotlib.figure import Figure

import ratecheck as rc
from ratecheck import Estimate, Findings, Table, rows
from ratecheck.plotting import panels
from ratecheck.plotting.style import CONTROL, GREEN, THEORY
from ratecheck.studies.qsa.figures.colours import (
    FORMS,
    NOISE,
    OPTIMISERS,
    OTHER_SIGNAL,
    SHAPES,
    SINUSOID,
    SPREAD,
)
from ratecheck.studies.qsa.figures.curves import curve
from ratecheck.studies.qsa.summaries import (
    CONSISTENT_SHARE,
    VALLEY,
    dimension_advantage,
    valley_share,
)


@rc.figure
def probes_and_averaging(
    shaped_errors: Table, shuffled_errors: Table, findings: Findings
) -> Figure:
    """Quasi-SGD in continuous time with ρ = 0.7, probing with a sawtooth, the uneven mixture
    cos t + cos(2t + π/4), or the even mixture cos t + cos 2t. (a) The two-point iterate falls like
    the gain, and half as fast with the sawtooth's values in random order. (b, c) Its tail average,
    and that of the one-point form, fall no faster unless the field is even in time, as it is for
    the even mixture and for the two-point form with the sawtooth. Errors are root mean squares over
    [0.9T, T], from the run's limit; bars are 99% intervals. The legends give the slopes of the
    fitted lines."""
    figure, (left, middle, right) = panels.canvas(3, height=4.0, sharey=True, strict=True)
    slopes = findings["probe_shapes"]
    fit = slopes["slope, the sawtooth's values in random order"]
    curve(left, rows(shuffled_errors, estimate="last"), NOISE, "random order", fit)
    for shape in ("uneven mixture", "sawtooth"):
        errors = rows(shaped_errors, shape=shape, form="two-point", estimate="last")
        curve(left, errors, SHAPES[shape], shape, slopes[f"slope, {shape}, two-point"])
    left.set(title="Iterate, two-point", xlabel="time $T$", ylabel="error")
    for ax, form in (middle, "two-point"), (right, "one-point"):
        for shape, look in SHAPES.items():
            errors = rows(shaped_errors, shape=shape, form=form, estimate="tail")
            curve(
                ax, errors, look, shape, findings["qsgd_averaging"].get(f"slope, {shape}, {form}")
            )
        ax.set(title=f"Average, {form}", xlabel="time $T$")
    for ax in figure.axes:
        panels.legend(ax)
    return figure


@rc.figure
def quasi_sgd(
    descent_errors: Table,
    radius_biases: Table,
    escape_paths: Table,
    escape_times: Table,
    findings: Findings,
) -> Figure:
    """What limits quasi-SGD. (a) The tail average's root mean square distance from its limit
    with one cosine as the probe, in continuous time (RK4) and under Euler's scheme with unit step.
    (b) The distance of that limit from the minimiser. Bars are 99% intervals over starting phases;
    the legends give the slopes of the fitted lines. (c) Paths on a quadratic loss: the one-point
    form escapes at the predicted times, while the two-point form and a probe radius that grows
    with |θ| do not."""
    figure, (left, middle, right) = panels.canvas(3, height=4.3, strict=True)
    for scheme, name, face in ("euler", "Euler", "white"), ("rk4", "RK4", None):
        for form in ("one-point", "two-point"):
            errors = rows(descent_errors, scheme=scheme, form=form, estimate="tail")
            fit = findings["qsgd_averaging_scheme"][f"slope, {form}, {name}"]
            curve(left, errors, FORMS[form], f"{form}, {name}", fit, markerfacecolor=face)
    left.set(title="Averaging", xlabel="time $T$", ylabel="error of the tail average")

    for method, look in FORMS.items():
        fit = findings["probe_bias"][f"slope, {method}"]
        biases, size = rows(radius_biases, method=method), 8 if method == "one-point" else 3.5
        curve(middle, biases, look, method, fit, "radius", "bias", markersize=size)
    panels.log_ticks(middle, radius_biases["radius"])
    middle.set(title="The probe's bias", xlabel=r"probe radius $\varepsilon$", ylabel="bias")

    for (form, start), path in escape_paths.groupby(["form", "start"]):
        if form == "one-point" or start == escape_paths["start"].max():
            color = FORMS.get(form, CONTROL).color
            panels.line(
                right, path["t"], path["theta"].abs(), form, group=f"from {start:g}", c=color
            )
    for start, time in escape_times.groupby("start")["law"].first().items():
        name = f"from {start:g}"
        panels.level(right, time, "predicted escape", axis="x", group=name, ls="--", linewidth=0.6)
    right.set(xscale="log", yscale="log")
    right.set(title="Escape", xlabel="time $t$", ylabel=r"$|\theta_t|$", ylim=(1e-2, 1e12))
    right.set_xlim(left=1e-2)
    for ax in figure.axes:
        panels.legend(ax)
    return figure


@rc.figure
def seeking(seeking_paths: Table, seeking_summary: Table) -> Figure:
    """Extremum seeking on the loss θ²/2 plus an offset, with probe frequency 1. (a) One run for
    each high-pass corner ω, with offset 10, beside gradient descent slowed by 1 + ω². (b) The
    standard deviation of θ once it has settled, with 99% intervals over starting phases. Only
    without the filter does the offset matter."""
    figure, (left, right) = panels.canvas(2, height=3.4, strict=True)
    filtered = rows(seeking_paths[seeking_paths["high_pass"] > 0], offset=10).groupby("high_pass")
    for look, (corner, path) in zip(panels.shades(SINUSOID, len(filtered)), filtered, strict=True):
        shown, label = path[4::5], rf"$\omega = {corner:g}$"
        panels.dots(left, shown["t"], shown["theta"], look, label)
        panels.theory(left, path["t"], path["law"], "prediction", group=label)
    panels.log_ticks(left, [0.05, 0.1, 0.2, 0.5], "y")
    left.set(title="The descent", xlabel="time $t$", ylabel=r"estimate $\theta_t$")
    for offset, look, size in (10, OTHER_SIGNAL, 7), (0, SINUSOID, 4):
        runs, label = rows(seeking_summary, offset=offset), f"offset {offset}"
        panels.means(right, runs, "high_pass", "ripple", look, label, markersize=size)
    leak = rows(seeking_summary, offset=10)["leak"].iloc[0]
    dash = {"linestyle": "none", "marker": THEORY.marker, "markersize": 16}
    panels.theory(right, 0, leak, "prediction with no filter", **dash)
    corners = np.unique(seeking_summary["high_pass"])
    right.set_xticks(corners, [f"{corner:g}" if corner else "none" for corner in corners])
    right.set(title="The ripple", xlabel=r"high-pass corner $\omega$", yscale="log")
    right.set(ylabel=r"standard deviation of $\theta$")
    panels.legend(left, 2)
    panels.legend(right, 2)
    return figure


@rc.figure
def high_dimension(dimension_errors: Table, findings: Findings) -> Figure:
    """Two-point quasi-SGD in d dimensions. (a) The mean squared distance from its limit over the
    steps from 0.9n to n, probing at the frequencies 2π frac(√p) for the first d primes p. (b) The
    final mean squared error with random phases, divided by that with sinusoids: at those
    frequencies, and at evenly spread ones. Bars are 99% intervals over runs; solid lines in (a) are
    fits."""
    figure, (left, right) = panels.canvas(2, height=3.8, strict=True)
    sizes = np.unique(dimension_errors["d"])
    for d, look in zip(sizes, panels.shades(SINUSOID, len(sizes)), strict=True):
        fit = findings["dimension"].get(f"slope at d = {d}, sinusoids")
        curve(left, rows(dimension_errors, d=d, signal="primes"), look, f"$d = {d}$", fit, "n")
    noisy = rows(dimension_errors, d=sizes[0], signal="noise")
    fit = findings["dimension"][f"slope at d = {sizes[0]}, random phases"]
    curve(left, noisy, NOISE, f"random, $d = {sizes[0]}$", fit, "n")
    left.set(title="The rate", xlabel="step $n$", ylabel="mean squared error")
    for signal, name, look in (
        ("spread", "evenly spread frequencies", SPREAD),
        ("primes", r"frequencies $2\pi\,\mathrm{frac}(\sqrt{p})$", SINUSOID),
    ):
        gains = [dimension_advantage(dimension_errors, signal, d) for d in sizes]
        panels.points(right, sizes, gains, look, name, linestyle="-", linewidth=0.8)
    panels.level(right, 1, "no better than random phases", color=NOISE.color)
    panels.log_ticks(right, sizes)
    right.set(title="The advantage", xlabel="dimension $d$", yscale="log")
    right.set(ylabel="squared error, random / quasi")
    panels.legend(left)
    panels.legend(right)
    return figure


@rc.figure
def car_thresholds(car_ends: Table, car_losses: Table) -> Figure:
    """Policy search on the mountain car. (a) The loss of each policy threshold θ; the shaded valley
    is within one step of the least. (b) Where the one-point trials end, with quasi-random and with
    random probes and episode starts. (c) The share of trials that end in the valley, with 99%
    binomial intervals. Its last four rows vary the quasi-random one-point method; the large gain is
    tenfold, with half the radius."""
    if panels.is_narrow():
        figure, (top, bottom, right) = panels.canvas(3, height=3, strict=True)
    else:
        figure, axes = panels.canvas(2, 2, height=2.2, width_ratios=[1.7, 1], strict=True)
        top, bottom = axes[:, 0]
        for ax in axes[:, 1]:
            ax.remove()
        right = figure.add_subplot(top.get_gridspec()[:, 1])

    threshold = r"policy threshold $\theta$"
    panels.line(top, car_losses["theta"], car_losses["loss"], group="loss", color="black")
    top.set(title="The loss", xlabel=threshold, ylabel="mean steps to the goal")
    edges = np.linspace(car_losses["theta"].min(), car_losses["theta"].max(), 37)
    for arm, look in ("random", NOISE), ("quasi", SINUSOID):
        ends = rows(car_ends, arm=arm)["theta"]
        shares = np.histogram(ends, edges)[0] / len(ends)
        panels.histogram(bottom, edges, shares, look, arm, fill=True, alpha=0.65)
    bottom.set(title="Final thresholds", xlabel=threshold, ylabel="share of trials")
    valley = car_losses["theta"][car_losses["loss"] <= car_losses["loss"].min() + VALLEY]
    for ax in top, bottom:
        panels.region(ax, valley.min(), valley.max(), GREEN, "valley", axis="x")
        ax.set_xlim(edges[0], edges[-1])

    arms = {
        "quasi": SINUSOID,
        "random": NOISE,
        "two-point quasi": SINUSOID,
        "two-point random": NOISE,
        "random starts": OTHER_SIGNAL,
        "third of the gain": SINUSOID,
        "triple gain": SINUSOID,
        "large gain": SINUSOID,
    }
    panels.name_axes(right, y="method")
    for arm, look in arms.items():
        panels.points(right, [arm], [valley_share(car_ends, arm)], look, group=arm, across=True)
    panels.level(right, CONSISTENT_SHARE, "nine in ten", axis="x", color=CONTROL.color, ls=":")
    right.set(title="Success", xlabel="share in the valley", xlim=(-0.04, 1.04))
    right.invert_yaxis()
    panels.legend(figure, 4)
    return figure


@rc.figure
def noisy_minimisation(optimiser_losses: Table, findings: Findings) -> Figure:
    """The true loss of each method's estimate as it spends its calls of a noisy function: medians
    over random rotations of the function, with bands from the lower to the upper quartile. A method
    that has stopped keeps its last estimate. Quasi-SGD is the library's minimize_qsgd."""
    figure, ax = panels.canvas(height=3.5, strict=True)
    for method, look in OPTIMISERS.items():
        losses = rows(optimiser_losses, signal=method).groupby("n")["loss"]
        median, low, high = (losses.quantile(q) for q in (0.5, 0.25, 0.75))
        spreads = list(map(Estimate, median, low, high, strict=True))
        n, size = median.index, 8 if look is CONTROL else 4
        panels.shaded(ax, n, spreads, look, method, group="quartiles", marker=look.marker, ms=size)
    bound = findings["minimize"]["median loss, quasi-SGD"].accepted.high
    panels.theory(ax, median.index[[0, -1]], [bound, bound], "a tenth of the noise", linestyle=":")
    panels.log_ticks(ax, median.index.max() // 2 ** np.arange(6))
    ax.set(xlabel="calls of the function", ylabel="true loss", yscale="log")
    panels.legend(figure, 3)
    return figure
