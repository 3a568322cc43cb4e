"""Zap stochastic approximation: a stochastic Newton-Raphson flow."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from numbers import Integral
from typing import Any

import numpy as np
from numba import njit
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from ratecheck.base.jit import inlined, kernel, plain_kernel
from ratecheck.solvers.qsa.fields import as_vector, check_output, differenced, in_place

# The condition number past which a Jacobian, which may come from differences, counts as singular.
_SINGULAR = 1e11
# Over the second half of a converged run, θ moves by about one standard error.
_DRIFT = 6.0
# Up to this size, plain elimination is quicker than a call of LAPACK.
_SMALL = 48
# The rows of `vectors`: θ, the latest f, and the sum of the f not yet acted on.
THETA, _VALUE, _PENDING = range(3)
# In `matrices`: the latest Jacobian, its running estimate, scratch space, and the sum of f fᵀ.
_JACOBIAN, _ESTIMATE, _SCRATCH, _SQUARES = range(4)


@kernel
def _by_lapack(matrix: np.ndarray, b: np.ndarray) -> bool:
    """`_eliminate`, for a large matrix. It takes seconds to compile."""
    try:
        solution = np.linalg.solve(matrix, b)
    except Exception:  # numba can catch nothing narrower
        return False
    for i in range(len(b)):
        b[i] = solution[i]
    return True


@plain_kernel(reorder=True)
def _eliminate(matrix: np.ndarray, b: np.ndarray) -> bool:
    """Overwrite b with the solution of ``matrix @ x = b``. False if the matrix is singular."""
    d = len(b)
    for k in range(d):
        best = k
        for i in range(k + 1, d):
            if abs(matrix[i, k]) > abs(matrix[best, k]):
                best = i
        if matrix[best, k] == 0:
            return False
        if best != k:
            b[k], b[best] = b[best], b[k]
            for j in range(k, d):
                matrix[k, j], matrix[best, j] = matrix[best, j], matrix[k, j]
        matrix[k, k] = 1 / matrix[k, k]
        for i in range(k + 1, d):
            factor = matrix[i, k] * matrix[k, k]
            b[i] -= factor * b[k]
            # Unsigned indices need no test for wrapping round, so this loop vectorises.
            for column in range(np.uint64(k + 1), np.uint64(d)):
                matrix[i, column] -= factor * matrix[k, column]
    for k in range(d - 1, -1, -1):
        rest = b[k]
        for j in range(k + 1, d):
            rest -= matrix[k, j] * b[j]
        b[k] = rest * matrix[k, k]
    return True


@kernel
def _update(
    vectors: np.ndarray, matrices: np.ndarray, n: int, warmup: int, rho: float, large: bool | None
) -> bool:
    """Take in sample n. Returns whether the run can go on.

    Where ``large`` is None, numba leaves out the call of LAPACK.
    """
    d = vectors.shape[1]
    weight = 1 / n if n <= warmup else n**-rho
    for i in range(d):
        value = vectors[_VALUE, i]
        vectors[_PENDING, i] += value
        for j in range(d):
            estimate = matrices[_ESTIMATE, i, j]
            estimate += weight * (matrices[_JACOBIAN, i, j] - estimate)
            matrices[_ESTIMATE, i, j] = matrices[_SCRATCH, i, j] = estimate
        for j in range(d):
            matrices[_SQUARES, i, j] += value * vectors[_VALUE, j]
    if n < warmup:
        return True
    if large is None:
        going = _eliminate(matrices[_SCRATCH], vectors[_PENDING])
    else:
        going = _by_lapack(matrices[_SCRATCH], vectors[_PENDING])
    for i in range(d):
        vectors[THETA, i] -= vectors[_PENDING, i] / n
        vectors[_PENDING, i] = 0.0
        going &= np.isfinite(vectors[THETA, i])
    return going


@inlined
def zap_steps(
    field: Any,
    jacobian: Any,
    args: Any,
    samples: Any,
    done: int,
    vectors: Any,
    matrices: Any,
    warmup: int,
    rho: float,
    large: bool | None,
) -> int:
    """Take in the samples that follow the first ``done``. Returns how many are then done."""
    theta, value, slope = vectors[THETA], vectors[_VALUE], matrices[_JACOBIAN]
    for n in range(len(samples)):
        sample = samples[n]
        field(theta, sample, args, value)
        jacobian(theta, sample, args, slope)
        if not _update(vectors, matrices, done + n + 1, warmup, rho, large):
            return done + n
    return done + len(samples)


def zap_state(theta0: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ``vectors`` and ``matrices`` of a new run."""
    vectors = np.zeros((3, theta0.size))
    vectors[THETA] = theta0
    return vectors, np.zeros((4, theta0.size, theta0.size))


def _fields(f: Any, jacobian: Any) -> tuple[Any, Any]:
    field = in_place(f)
    return field, differenced(field) if jacobian is None else in_place(jacobian)


@lru_cache(maxsize=32)
def _compiled_steps(f: Any, jacobian: Any, large: bool | None) -> Any:
    field, slope = _fields(f, jacobian)

    def steps(
        args: Any, samples: Any, done: int, vectors: Any, matrices: Any, warmup: int, rho: float
    ) -> int:
        return zap_steps(field, slope, args, samples, done, vectors, matrices, warmup, rho, large)

    return njit(steps)


@dataclass(frozen=True, eq=False)
class ZapResult:
    """What `zap` returns."""

    theta: np.ndarray
    covariance: np.ndarray
    jacobian: np.ndarray
    converged: bool


def zap(
    f: Callable[[np.ndarray, Any], ArrayLike],
    theta0: ArrayLike,
    samples: ArrayLike,
    jacobian: Callable[[np.ndarray, Any], ArrayLike] | None = None,
    *,
    rho: float = 0.85,
    warmup: int | None = None,
) -> ZapResult:
    """Solve E f(θ, W) = 0 in one pass, with the least asymptotic covariance and no gain to tune.

    Sample n costs O(d³) and updates::

        Â += (jacobian(θ, w) - Â) / n**rho,    θ -= solve(Â, f(θ, w)) / n

    Parameters
    ----------
    f : callable
        ``f(theta, w)`` returns an array like ``theta``. If it and ``jacobian`` are compiled with
        ``numba.njit``, the whole loop is too.
    theta0 : array of shape (d,)
    samples : array of shape (n_samples, ...)
        One ``w`` a row, in random order.
    jacobian : callable, optional
        ``jacobian(theta, w)[i, j]`` is ∂fᵢ/∂θⱼ. The default takes 2d more calls of f a sample.
    rho : float, default=0.85
        Above 1/2 and at most 1.
    warmup : int, optional
        The first step is one Newton step on this many samples, since the Jacobian of a single one
        is often singular. By default 20 d, and at most a quarter of the samples.

    Returns
    -------
    ZapResult
        ``theta``; its ``covariance`` for independent samples; the ``jacobian`` Â; and
        ``converged``, which is false, with a ``RuntimeWarning``, if the second half of the samples
        moved θ by more than six standard errors.

    Raises
    ------
    numpy.linalg.LinAlgError
        If Â is singular.
    FloatingPointError
        If the iterates diverge, or f returns NaN.
    """
    start, rows = as_vector(theta0, "theta0"), np.array(samples, dtype=float, order="C")
    if not rows.ndim or len(rows) < 4 or not np.isfinite(rows).all():
        raise ValueError("samples must have at least four rows, and hold no NaN or infinity")
    if not 0.5 < rho <= 1:
        raise ValueError(f"rho must be above 1/2 and at most 1, not {rho!r}")
    n, d, half = len(rows), start.size, len(rows) // 2
    warmup = min(20 * d, n // 4) if warmup is None else warmup
    if not isinstance(warmup, Integral) or not 1 <= warmup <= half:
        raise ValueError(f"warmup must be an integer from 1 to half the samples, not {warmup!r}")
    check_output(f, "f", start, rows[0], (d,))
    if jacobian is not None:
        check_output(jacobian, "jacobian", start, rows[0], (d, d))
    large = d > _SMALL or None
    if is_jitted(f) and (jacobian is None or is_jitted(jacobian)):
        steps = _compiled_steps(f, jacobian, large)
    else:
        steps = partial(zap_steps.py_func, *_fields(f, jacobian), large=large)

    vectors, matrices = zap_state(start)
    slope, squares = matrices[_ESTIMATE], matrices[_SQUARES]
    for first, end in (0, half), (half, n):
        earlier, squares[:] = vectors[THETA].copy(), 0
        done = steps(0, rows[first:end], first, vectors, matrices, int(warmup), float(rho))
        if np.isfinite(slope).all() and _singular(slope):
            raise np.linalg.LinAlgError(
                f"The mean Jacobian is singular after {done} samples. Remove redundant parameters, "
                "start nearer the root, or raise warmup."
            )
        if done < end:
            raise FloatingPointError(
                f"θ was no longer finite at sample {done + 1}. Start nearer the root, raise "
                "warmup, or check that f returns no NaN."
            )
    theta = vectors[THETA].copy()
    covariance = np.linalg.solve(slope, np.linalg.solve(slope, squares).T) / (n * (n - half))
    allowed = _DRIFT * np.sqrt(np.abs(np.diag(covariance))) + 1e-9 * np.abs(theta)
    converged = bool(np.all(np.abs(theta - earlier) <= allowed))
    if not converged:
        message = "θ was still drifting. Run again from the result, or use more samples."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return ZapResult(theta, covariance, slope.copy(), converged)


def _singular(matrix: np.ndarray) -> bool:
    """Whether a matrix is singular in any units: rows and columns are scaled first."""
    for axis in (0, 1):
        sizes = np.abs(matrix).max(axis=axis, keepdims=True)
        matrix = matrix / np.where(sizes > 0, sizes, 1)
    return bool(np.linalg.cond(matrix) > _SINGULAR)
