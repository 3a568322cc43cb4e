"""Errors and limit laws under stable and Pareto noise."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy
from scipy import special

import ratecheck as rc
from ratecheck import Run, Table, columns, fit_rate, tidy
from ratecheck.stats.stable import log_scales
from ratecheck.studies.online_sgd.averaging import pooled, weightings
from ratecheck.studies.online_sgd.coupled import decaying_matrix
from ratecheck.theory.linear_sgd import linear_sgd_law


@rc.metric
def linear_errors(linear_runs: Run) -> Table:
    """The log scale of both estimates, with its exact value under stable noise."""

    def parts() -> Iterator[dict[str, Any]]:
        for cell in linear_runs:
            alpha, times = cell["alpha"], cell["times"][0]
            for i, rho in enumerate(cell["rhos"]):
                laws = [linear_sgd_law(t, alpha, rho) for t in times]
                exact = {
                    "last": np.array([law.last_scale for law in laws]),
                    "average": [law.average_scale for law in laws] * times ** (1 / alpha - 1),
                }
                for method, scale in exact.items():
                    about = {"noise": cell["noise"], "rho": rho, "method": method, "t": times}
                    logs = log_scales(cell[method][:, i], alpha)
                    yield {**about, "exact": scale, **pooled(logs, "log_scale")}

    return tidy(parts()).assign(scale=lambda table: np.exp(table["log_scale"]))


@rc.metric
def normalised_averages(linear_runs: Run) -> Table:
    """Z over its exact scale, at ρ = 0.8. Gaussian runs are scaled to the same median."""

    def part(cell: dict[str, Any]) -> dict[str, Any]:
        t, alpha = cell["t"], cell["alpha"]
        z = cell["average"][:, cell["rhos"].index(0.8), -1] * t ** (1 - 1 / alpha)
        if cell["noise"] == "gaussian":
            z *= scipy.stats.levy_stable.ppf(0.75, alpha, 0) / np.median(np.abs(z))
        else:
            z /= linear_sgd_law(t, alpha, 0.8).average_scale
        return {"noise": cell["noise"], "z": z}

    return tidy(map(part, linear_runs))


@rc.metric
def stable_tail(linear_runs: Run) -> Table:
    """P(|X| > z) for X from SαS(1)."""
    z = np.array([0.2, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.7, 3.6, 5, 7, 10, 14, 20, 30])
    return tidy([{"z": z, "tail": 2 * scipy.stats.levy_stable.sf(z, linear_runs[0]["alpha"], 0)}])


@rc.metric
def linearisation_slopes(bent_runs: Run) -> Table:
    """The slope in t of the geometric mean of |Z − Z on the linearised problem|."""

    def parts() -> Iterator[dict[str, Any]]:
        for cell in bent_runs:
            times, alpha = cell["times"][0], 2 if cell["noise"] == "gaussian" else cell["alpha"]
            gaps = np.abs(cell["bent"] - cell["linear"]) * times ** (1 - 1 / alpha)
            for i, rho in enumerate(cell["rhos"]):
                slope = fit_rate(times, gaps[:, i], average="geometric")
                yield {"noise": cell["noise"], "rho": rho, **columns("slope", slope)}

    return tidy(parts())


@rc.metric
def exact_scales(scale_laws: Run) -> Table:
    return tidy(
        {"t": cell["t"], "rho": cell["rhos"], "method": method, "scale": cell[method]}
        for cell in scale_laws
        for method in ("average", "last")
    )


@rc.metric
def regression_errors(regression_runs: Run) -> Table:
    """The geometric mean of the error's length."""
    table = tidy(
        {
            "alpha": cell["alpha"],
            "method": method,
            "t": cell["times"][0],
            **pooled(np.log(np.linalg.norm(cell[method], axis=-1)), "log_error"),
        }
        for cell in regression_runs
        for method in ("last", "average", "huber")
    )
    return table.assign(error=np.exp(table["log_error"]))


@rc.metric
def regression_scales(regression_runs: Run) -> Table:
    """The log of the scale of the average's error over its limit, averaged over coordinates."""

    def part(cell: dict[str, Any]) -> dict[str, Any]:
        alpha, inverse = (
            cell["alpha"],
            np.linalg.inv(decaying_matrix(cell["d"], cell["correlation"])),
        )
        moment = 2 ** (alpha / 2) * special.gamma((alpha + 1) / 2) / np.sqrt(np.pi)  # E|N|^α
        limit = np.sqrt(np.diag(inverse)) * moment ** (1 / alpha)
        z = cell["average"][:, -1] * cell["t"] ** (1 - 1 / alpha) / limit
        return {"alpha": alpha, **pooled(log_scales(z, alpha).mean(axis=1), "log_ratio")}

    return tidy(map(part, regression_runs))


@rc.metric
def weighting_factors(weighted_laws: Run) -> Table:
    """Each weighted average's exact scale over the uniform one's, and the limit of that."""

    def parts() -> Iterator[dict[str, Any]]:
        for cell in weighted_laws:
            alpha, factors = np.array(cell["alphas"]), cell["scale"] / cell["scale"][:, :1]
            limits = {"linear": 2 / (1 + alpha) ** (1 / alpha), "last half": 2 ** (1 - 1 / alpha)}
            for name, factor in zip(weightings(1), factors.T, strict=True):
                about = {"t": cell["t"], "alpha": alpha, "weights": name}
                yield {**about, "factor": factor, "limit": limits.get(name, 1.0)}

    return tidy(parts())


@rc.metric
def weighting_samples(weighted_runs: Run) -> Table:
    return tidy(
        {
            "t": cell["t"],
            "alpha": cell["alpha"],
            "weights": list(weightings(1)),
            "log_factor": cell["log_size"] - cell["log_size"][:, :1],
        }
        for cell in weighted_runs
    )
