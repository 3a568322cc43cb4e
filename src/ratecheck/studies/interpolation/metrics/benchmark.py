"""Tables for the regularised benchmark."""

import numpy as np
import scipy
from scipy import special

import ratecheck as rc
from ratecheck import Cell, Run, Table, tidy
from ratecheck.problems.one_bit import gaussian_error
from ratecheck.solvers.soft_threshold import universal_threshold
from ratecheck.studies.interpolation.metrics.scoring import Columns, distance_of, score


@rc.metric
def benchmark_scores(tall_benchmark: Run, tall_dense_benchmark: Run) -> Table:
    runs = {"sparse": tall_benchmark, "dense": tall_dense_benchmark}
    return tidy(
        score(cell, "benchmark") | {"target": target}
        for target, run in runs.items()
        for cell in run
    )


@rc.metric
def correlations(whole_benchmark: Run) -> Table:
    """The sample mean of yx under noise: its part along the target, and its largest miss."""

    def one(cell: Cell) -> Columns:
        sample, truth, n, p = cell["correlations"], cell["truth"], cell["n"], cell["p"]
        expected = np.sqrt(2 / np.pi) / np.hypot(1, cell["noise"])
        misses = np.abs(sample - expected * truth)
        return {
            "n": n,
            "along": np.sum(sample * truth, axis=1),
            "expected": expected,
            "noiseless": np.sqrt(2 / np.pi),
            "miss": misses.max(axis=1),
            "miss_of_half": misses[:, : p // 2].max(axis=1),
            "expected_miss": _expected_maximum(p) / np.sqrt(n),
            "threshold": universal_threshold(n, p),
            "whole_error": gaussian_error(cell["whole_coef"], truth),
            "shortcut_error": gaussian_error(cell["coef"][:, 0, 0], truth),
        }

    return tidy(map(one, whole_benchmark))


@rc.metric
def factor_losses(factor_trials: Run) -> Table:
    """Squared distances from the target, and the bound's factors s and log p."""
    return tidy(
        {"sparsity": cell["sparsity"], "p": cell["p"], "log_p": np.log(cell["p"])}
        | {name: distance_of(cell[name]) ** 2 for name in ("hard", "equal", "unthresholded")}
        for cell in factor_trials
    )


def _expected_maximum(p: int) -> float:
    """The mean of the largest of p absolute standard normal variables."""
    return scipy.integrate.quad(lambda t: 1 - special.erf(t / np.sqrt(2)) ** p, 0, 10)[0]
