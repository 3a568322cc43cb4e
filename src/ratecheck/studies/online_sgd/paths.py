"""Simulated runs of SGD: with additive noise in one dimension, or on fresh rows of a regression."""

from collections.abc import Callable, Iterable

import numpy as np

from ratecheck import kernel, stream
from ratecheck.problems.noise import Noise, draw_noise, pareto_scale
from ratecheck.problems.normals import normals
from ratecheck.solvers.sgd.loop import loss_steps
from ratecheck.solvers.sgd.losses import SQUARED
from ratecheck.studies.online_sgd.drifts import DRIFTS, Drift, drift

# Steps taken at a time, so that the loop's own arrays stay in the fastest cache.
_STRETCH = 512


def unit_noise(seed: int, size: int, kind: Noise, alpha: float) -> np.ndarray:
    """One replicate's noise. Pareto noise is scaled so that its sums approach SαS(1)."""
    noise = draw_noise(stream(seed), size, kind, alpha)
    return noise / pareto_scale(alpha) if kind == "pareto" else noise


def scalar_paths(
    name: Drift, noise: np.ndarray, steps: np.ndarray, start: float = 0.0
) -> np.ndarray:
    """The iterates of ``x -= steps[k] * (f′(x) + noise[..., k])``, in the shape of ``noise``."""
    paths = _scalar_paths(DRIFTS.index(name), noise.reshape(-1, steps.size), steps, float(start))
    return paths.reshape(noise.shape)


@kernel
def _scalar_paths(code: int, noise: np.ndarray, steps: np.ndarray, start: float) -> np.ndarray:
    paths = np.empty(noise.shape)
    for run in range(len(noise)):
        x = start
        for k in range(steps.size):
            x -= steps[k] * (drift(x, code) + noise[run, k])
            paths[run, k] = x
    return paths


@kernel
def regression_path(
    loss: tuple[int, float],
    X: np.ndarray,
    y: np.ndarray,
    steps: np.ndarray,
    penalties: np.ndarray,
    start: np.ndarray,
    checkpoints: np.ndarray,
) -> np.ndarray:
    """The iterates, then the averages, at the checkpoints of one pass in equal batches."""
    batch, w, total = len(y) // steps.size, start.copy(), np.zeros(start.size)
    order, predictions = np.arange(_STRETCH * batch), np.empty(_STRETCH * batch)
    path, done, even = np.empty((2, checkpoints.size, w.size)), 0, np.empty(0)
    for i, stop in enumerate(checkpoints):
        for first in range(done, stop, _STRETCH):
            rows, targets = X[first * batch :], y[first * batch :]
            sizes, ridge = steps[first : min(first + _STRETCH, stop)], penalties[first:]
            loss_steps(loss, rows, targets, order, sizes, ridge, batch, w, total, predictions, even)
        for j in range(w.size):
            path[0, i, j], path[1, i, j] = w[j], total[j] / stop
        done = stop
    return path


def regression_data(
    seed: int,
    noise: Callable[[np.random.Generator, int], np.ndarray],
    t: int,
    covariance: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian rows, and targets from ``noise(rng, t)``: the true coefficients are zero."""
    rng = stream(seed)
    X = normals(rng, (t, len(covariance))) @ np.linalg.cholesky(covariance).T
    return X, noise(rng, t)


def regression_ensemble(
    seeds: Iterable[int],
    noise: Callable[[np.random.Generator, int], np.ndarray],
    steps: np.ndarray,
    start: np.ndarray,
    checkpoints: np.ndarray,
    covariance: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The errors of the last iterate and of the average, as seeds × checkpoints × coordinates.

    Each run is least squares on its own ``regression_data``, from ``start``. The rows are white by
    default.
    """
    covariance = np.eye(start.size) if covariance is None else covariance
    paths = []
    for seed in seeds:
        X, y = regression_data(seed, noise, steps.size, covariance)
        paths.append(regression_path((SQUARED, 1.0), X, y, steps, np.empty(0), start, checkpoints))
    last, average = np.swapaxes(paths, 0, 1)
    return last, average
