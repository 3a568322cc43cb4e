"""SGD with a constant step on objectives that are not convex, or not smooth."""

from typing import Literal

import numpy as np

import ratecheck as rc
from ratecheck import Arrays, Count, NonNegative, Positive, Seeds, stack, stream
from ratecheck.problems.noise import draw_noise
from ratecheck.problems.normals import normals
from ratecheck.solvers.sgd.losses import LOSSES
from ratecheck.studies.online_sgd.drifts import Drift, derivative
from ratecheck.studies.online_sgd.paths import regression_path, scalar_paths
from ratecheck.studies.online_sgd.robust_regression import true_coefficients
from ratecheck.theory.stationary import radial_law, stationary_law_1d


def _path(seed: int, name: Drift, step: float, n: int, start: float = 0.0) -> np.ndarray:
    return scalar_paths(name, draw_noise(stream(seed), n, "gaussian"), np.full(n, step), start)


@rc.experiment
def chain_runs(
    seeds: Seeds, *, start: NonNegative, step: Positive, burn_in: Count, n: Count
) -> Arrays:
    """Means of |x| on Blake and Zisserman's objective, with and without a burn-in."""
    paths = (np.abs(_path(seed, "blake_zisserman", step, burn_in + n, start)) for seed in seeds)
    return stack({"mean": p[burn_in:].mean(), "hasty": p[:n].mean(), "end": p[-1]} for p in paths)


@rc.experiment
def forgetting_laws(
    *,
    drift: Literal["blake_zisserman", "double_well", "logarithmic"],
    step: Positive,
    start: Positive,
    n: Count,
    points: list[Count],
) -> Arrays:
    """The mean iterate after each of n steps, on grids of two sizes. Its stationary value is 0."""
    reach = 24 if drift == "logarithmic" else 12
    laws = (stationary_law_1d(derivative(drift), step, (-reach, reach), points=p) for p in points)
    return {"mean": np.transpose([law.means_from(start, np.positive, n) for law in laws])}


@rc.experiment
def forgetting_runs(
    seeds: Seeds,
    *,
    drift: Literal["blake_zisserman", "double_well", "logarithmic"],
    step: Positive,
    start: Positive,
    n: Count,
    paths: Count,
) -> Arrays:
    """The same by simulation, over the paths of one replicate."""

    def run(seed: int) -> Arrays:
        noise = normals(stream(seed), (paths, n))
        return {"mean": scalar_paths(drift, noise, np.full(n, step), start).mean(axis=0)}

    return stack(map(run, seeds))


@rc.experiment
def minibatch_runs(
    seeds: Seeds,
    *,
    batch: Count,
    loss: Literal["cauchy", "blake_zisserman"],
    start: Positive,
    d: Count,
    step: Positive,
    ridge: NonNegative,
    degrees: Positive,
    burn_in: Count,
    n: Count,
) -> Arrays:
    """Robust regression on fresh batches: means of ‖x‖ in five stretches, and over 50 first steps.

    The norm is read every tenth step, which is far more often than the chain forgets.
    """
    truth, total = true_coefficients(d), burn_in + n
    times = np.append(np.arange(1, 51), np.arange(burn_in + 10, total + 1, 10))
    schedule = np.full(total, step), np.full(total, ridge)

    def run(seed: int) -> Arrays:
        rng, rows = stream(seed), total * batch
        bits = np.unpackbits(np.frombuffer(rng.bytes(rows * d // 8 + 1), np.uint8), count=rows * d)
        X = (2 * bits.view(np.int8) - 1).reshape(rows, d) * d**-0.5
        y = X @ truth + draw_noise(rng, rows, "student", degrees)
        path = regression_path(
            (LOSSES[loss][0], 1.0), X, y, *schedule, np.full(d, float(start)), times
        )
        norms = np.linalg.norm(path[0], axis=1)
        return {"early": norms[:50].mean(), "stretches": norms[50:].reshape(5, -1).mean(axis=1)}

    return stack(map(run, seeds))


def _reach(name: Drift, step: float) -> float:
    """How far the chain strays from the minimum. The solver refuses a grid that is too short."""
    reaches = {
        "kink": 16 * step,
        "quartic": 4 * step**0.25,
        "sextic": 2.6 * step ** (1 / 6),
        "flat": 1 + 5 * step**0.5,
    }
    return reaches.get(name, 9 * step**0.5)


@rc.experiment
def bias_laws(
    *,
    drift: Literal["kink", "blake_zisserman", "quartic", "sextic", "flat"],
    steps: list[Positive],
    points: list[Count],
) -> Arrays:
    """The stationary mean of |x|, on grids of two sizes."""

    def bias(step: float, size: int) -> float:
        reach = _reach(drift, step)
        return stationary_law_1d(derivative(drift), step, (-reach, reach), points=size).mean(np.abs)

    return {"bias": [[bias(step, size) for size in points] for step in steps]}


@rc.experiment
def bias_runs(
    seeds: Seeds,
    *,
    drift: Literal["kink", "blake_zisserman", "quartic", "sextic", "flat"],
    steps: list[Positive],
    n: Count,
) -> Arrays:
    """The mean of |x| over the last three quarters of a run, with the same noise for each step."""

    def run(seed: int) -> Arrays:
        noise = draw_noise(stream(seed), n, "gaussian")
        paths = (scalar_paths(drift, noise, np.full(n, step)) for step in steps)
        return {"bias": [np.abs(path[n // 4 :]).mean() for path in paths]}

    return stack(map(run, seeds))


@rc.experiment
def mixing_laws(
    *,
    drift: Literal["double_well", "shallow_well", "blake_zisserman"],
    steps: list[Positive],
    points: list[Count],
) -> Arrays:
    """Relaxation times, on grids of two sizes."""

    def time(step: float, size: int) -> float:
        reach = 3 + 5 * step + (15 * step**0.5 if drift == "blake_zisserman" else 0)
        return stationary_law_1d(
            derivative(drift), step, (-reach, reach), points=size
        ).relaxation_time

    return {"time": [[time(step, size) for size in points] for step in steps]}


@rc.experiment
def crossing_runs(seeds: Seeds, *, step: Positive, n: Count) -> Arrays:
    """How often a run passes from the bottom of one well to the bottom of the other."""
    bottom = 1.915  # the root of x = 2 tanh x

    def crossings(seed: int) -> int:
        path = _path(seed, "double_well", step, n, bottom)
        return int(np.count_nonzero(np.diff(path[np.abs(path) >= bottom] > 0)))

    return {"crossings": [crossings(seed) for seed in seeds]}


@rc.experiment
def radius_laws(*, dimensions: list[Count], step: Positive, points: list[Count]) -> Arrays:
    """Relaxation times of ‖x‖ on Blake and Zisserman's objective, on grids of two sizes."""

    def time(d: int, size: int) -> float:
        # Far out, only the ridge pulls back.
        reach = (5 * step * d) ** 0.5 + 8
        return radial_law(derivative("blake_zisserman"), step, d, reach, size).relaxation_time

    return {"time": [[time(d, size) for size in points] for d in dimensions]}
