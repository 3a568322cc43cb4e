"""Basis pursuit, which sees the real-valued response and fits it exactly, noise included."""

import bisect
from collections.abc import Iterator

import numpy as np

import ratecheck as rc
from ratecheck import Arrays, Cell, Positive, stack
from ratecheck.solvers.l1.problems import basis_pursuit, plan_vershynin
from ratecheck.studies.interpolation.drawing import designs
from ratecheck.studies.interpolation.experiments.baselines import least_l2
from ratecheck.theory.interpolation import recovery_threshold

# A fit that is not exact misses by many orders of magnitude more.
_EXACT = 1e-6


@rc.experiment
def recoveries(recovery_problems: Cell, *, surplus: Positive) -> Arrays:
    """The fewest rows that give the target exactly, and who finds it ``surplus`` rows past theory.

    A further row cannot undo an exact recovery, so bisection gives the outcome at every n.
    """
    p, sparsity = recovery_problems["p"], recovery_problems["sparsity"]
    ample = round(recovery_threshold(p, sparsity) + surplus)

    def one(X: np.ndarray, truth: np.ndarray) -> Arrays:
        response = X @ truth

        def exact(coef: np.ndarray) -> bool:
            return bool(np.linalg.norm(coef / np.linalg.norm(coef) - truth) < _EXACT)

        def recovers(n: int) -> bool:
            return exact(basis_pursuit(X[:n], response[:n]).coef)

        low, high = (sparsity + 1, ample) if (enough := recovers(ample)) else (ample, p)
        return {
            "rows_needed": bisect.bisect_left(range(p), True, low, high, key=recovers),
            "exact_from_values": enough,
            "exact_from_signs": exact(plan_vershynin(X[:ample], np.sign(response[:ample])).coef),
        }

    return stack(map(one, designs(recovery_problems), recovery_problems["truth"], strict=True))


@rc.experiment
def noise_fits(noise_problems: Cell) -> Arrays:
    return stack(
        {"coef": basis_pursuit(X, errors).coef, "least_l2_coef": least_l2(X, errors)}
        for X, _, errors in _problems(noise_problems)
    )


@rc.experiment
def noisy_fits(regression_problems: Cell, *, level: Positive) -> Arrays:
    return stack(
        {"coef": basis_pursuit(X, X @ truth + level * errors).coef}
        for X, truth, errors in _problems(regression_problems)
    )


@rc.experiment
def noise_sweep(hostile_problems: Cell, *, levels: list[Positive]) -> Arrays:
    return _each_noise(hostile_problems, levels)


@rc.experiment
def size_sweep(hostile_grid: Cell, *, levels: list[Positive]) -> Arrays:
    return _each_noise(hostile_grid, levels)


def _each_noise(cell: Cell, levels: list[float]) -> Arrays:
    """Basis pursuit, for each kind of noise at each level."""

    def one(X: np.ndarray, truth: np.ndarray, kinds: np.ndarray) -> Arrays:
        responses = [[X @ truth + level * errors for level in levels] for errors in kinds]
        return {"coef": [[basis_pursuit(X, y).coef for y in kind] for kind in responses]}

    return stack(one(*problem) for problem in _problems(cell))


def _problems(cell: Cell) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    return zip(designs(cell), cell["truth"], cell["errors"], strict=True)
