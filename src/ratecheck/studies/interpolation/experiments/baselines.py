"""The regularised benchmark, and least-l2 interpolation, which serves as a control."""

import numpy as np
import scipy

import ratecheck as rc
from ratecheck import Arrays, Cell, Count, Positive, Seeds, stack
from ratecheck.problems.one_bit import gaussian_error
from ratecheck.solvers.soft_threshold import shrink, soft_threshold, universal_threshold
from ratecheck.studies.interpolation.drawing import Regime, correlations_of, designs, labels_alone
from ratecheck.studies.interpolation.experiments.fitting import Fits, fit_each

# The mean of yx along β*, for clean labels.
_SIGNAL = (2 / np.pi) ** 0.5


@rc.experiment
def rate_benchmark(rate_grid: Cell) -> Arrays:
    return _benchmark_without_rows(rate_grid)


@rc.experiment
def boosting_benchmark(boosting_grid: Cell) -> Arrays:
    return fit_each(boosting_grid, lambda problem: soft_threshold(problem.X, problem.y), "clean")


@rc.experiment
def tall_benchmark(tall_grid: Cell) -> Arrays:
    return _benchmark_without_rows(tall_grid)


@rc.experiment
def tall_dense_benchmark(tall_dense_grid: Cell) -> Arrays:
    return _benchmark_without_rows(tall_dense_grid)


@rc.experiment
def whole_benchmark(correlation_grid: Cell) -> Arrays:
    """The correlations and the benchmark from the whole X, and the benchmark from their law."""
    found = stack(
        {"correlations": y @ X / len(y), "whole_coef": soft_threshold(X, y)}
        for X, y in zip(designs(correlation_grid), correlation_grid["labels"][:, 0], strict=True)
    )
    return found | _benchmark_without_rows(correlation_grid)


@rc.experiment
def factor_trials(seeds: Seeds, *, sparsity: Count, p: Count, n: Count, faint: Positive) -> Arrays:
    """Errors on two targets: one with equal entries, and one that is hard for a threshold.

    The hard target has one large entry. The correlations of the others are ``faint`` times the
    threshold, so that each loses the whole threshold and rescaling cannot restore it.
    """
    threshold, hard, equal = universal_threshold(n, p), np.zeros(p), np.zeros(p)
    hard[1:sparsity] = faint * threshold / _SIGNAL
    if hard @ hard >= 1:
        raise ValueError(f"n = {n} is too small for {sparsity} faint entries in a unit target")
    hard[0], equal[:sparsity] = np.sqrt(1 - hard @ hard), sparsity**-0.5

    def one(seed: np.integer) -> Arrays:
        # The law of the labels is the same for every unit target.
        drawn = labels_alone(seed, n, hard, {"clean": Regime()})
        on_hard, on_equal = (
            correlations_of(seed, drawn["labels"], drawn["agreement"], truth)[0]
            for truth in (hard, equal)
        )
        return {
            "hard": gaussian_error(shrink(on_hard, threshold), hard),
            "equal": gaussian_error(shrink(on_equal, threshold), equal),
            "unthresholded": gaussian_error(on_hard, hard),
        }

    return stack(map(one, seeds))


@rc.experiment
def rate_least_l2(rate_grid: Cell, *, largest: Count) -> Arrays:
    if rate_grid["n"] > largest:
        return {}
    return fit_each(rate_grid, lambda problem: least_l2(problem.X, problem.y), "clean")


@rc.experiment
def dense_least_l2(dense_grid: Cell) -> Arrays:
    return fit_each(dense_grid, lambda problem: least_l2(problem.X, problem.y))


def least_l2(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The shortest b with Xb = y, for a wide X of full rank."""
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(X @ X.T), y) @ X


def _benchmark_without_rows(cell: Cell) -> Fits:
    """The benchmark in every regime, from the law of the correlations. It has no margins."""
    threshold = universal_threshold(*cell["shape"][0])

    def one(seed: np.integer, *problem: np.ndarray) -> Arrays:
        coef = [[shrink(row, threshold)] for row in correlations_of(seed, *problem)]
        return {"fitted_regime": range(len(coef)), "coef": coef}

    return stack(
        map(one, cell["seeds"], cell["labels"], cell["agreement"], cell["truth"], strict=True)
    )
