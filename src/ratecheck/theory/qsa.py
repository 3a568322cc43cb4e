"""What stochastic and quasi-stochastic approximation converge to, and how fast."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ratecheck.base.memory import require_memory
from ratecheck.solvers.qsa.fields import as_vector, check_output, differenced, in_place
from ratecheck.solvers.qsa.integrate import SCHEMES
from ratecheck.solvers.qsa.probes import Probe
from ratecheck.solvers.qsa.roots import check_probe_and_scheme

# Sylvester equations up to this size go to LAPACK, whose solver is not blocked.
_BLOCK = 32
# `ybar` doubles its run between these lengths, until the result changes by less than this share.
_FIRST_STEPS, _MOST_STEPS, _TOLERANCE = 2**8, 2**17, 1e-5


class SlowRateError(ValueError):
    """The mean squared error falls like n**exponent, so there is no limit of n times it."""

    def __init__(self, message: str, exponent: float) -> None:
        super().__init__(message, exponent)
        self.exponent = exponent

    def __str__(self) -> str:
        return self.args[0]


def sa_covariance(A: ArrayLike, noise_cov: ArrayLike, gain: ArrayLike = 1.0) -> np.ndarray:
    """The limit of n Cov(θₙ) for stochastic approximation with step ``gain / n``.

    With G the gain, it solves ``(I/2 + GA) Σ + Σ (I/2 + GA)ᵀ + G noise_cov Gᵀ = 0``.

    Parameters
    ----------
    A : array of shape (d, d)
        The Jacobian of the mean field at its root; minus the Hessian, for gradient descent.
    noise_cov : array of shape (d, d)
        The covariance of the field at the root.
    gain : float or array of shape (d, d), default=1.0
        ``-inv(A)``, which `zap` learns, gives the least covariance.

    Returns
    -------
    array of shape (d, d)

    Raises
    ------
    ValueError
        If I/2 + GA is not Hurwitz. The mean squared error then goes like a power of n above −1,
        which the message names and the error's ``exponent`` holds.
    """
    slope = _square(A, "A")
    d = len(slope)
    noise = _square(noise_cov, "noise_cov", d)
    _check_covariance(noise)
    if np.ndim(gain):
        matrix = _square(gain, "gain", d)
        drift, noise = matrix @ slope, matrix @ noise @ matrix.T
    else:
        scalar = _square(gain, "gain", 1).item()
        drift, noise = scalar * slope, scalar**2 * noise

    symmetric = np.array_equal(drift, drift.T)
    if symmetric:
        real_parts, basis = scipy.linalg.eigh(drift, driver="evd", check_finite=False)
    else:
        form, basis = scipy.linalg.schur(drift, check_finite=False)
        real_parts = np.diag(form)
    _check_hurwitz(real_parts)
    rotated = -basis.T @ noise @ basis
    if symmetric:
        rotated /= real_parts[:, None] + real_parts + 1
    else:
        form += np.eye(d) / 2
        _sylvester(form, form, rotated)
    covariance = basis @ rotated @ basis.T
    return (covariance + covariance.T) / 2


def _square(values: Any, name: str, d: int | None = None) -> np.ndarray:
    matrix = np.atleast_2d(values)
    d = d or len(matrix)
    if matrix.shape != (d, d) or np.iscomplexobj(matrix):
        raise ValueError(f"{name} must be a real {d}×{d} matrix; its shape is {matrix.shape}")
    matrix = matrix.astype(float)
    if not np.isfinite(matrix).all():
        raise ValueError(f"{name} must hold no NaN or infinity")
    return matrix


def _check_covariance(noise: np.ndarray) -> None:
    """Allow for the rounding of single precision, in each coordinate's own units."""
    sizes = np.sqrt(np.abs(np.diag(noise)))
    sizes[sizes == 0] = 1e-8 * sizes.max() or 1
    scaled = noise / sizes / sizes[:, None]
    failed = scipy.linalg.lapack.dpotrf(scaled + 1e-5 * np.eye(len(noise)))[1]
    if failed or np.abs(scaled - scaled.T).max() > 1e-5:
        raise ValueError("noise_cov must be symmetric and positive semidefinite")


def _check_hurwitz(real_parts: np.ndarray) -> None:
    exponent = 2 * float(real_parts.max())
    rounding = 1e-14 * np.abs(real_parts).max()
    if exponent < -1 - rounding:
        return
    if exponent >= -rounding:
        outcome = f"does not converge (exponent {exponent:.4g}). Check the signs of A and the gain."
    else:
        law = "log(n) n^-1" if exponent < -1 + rounding else f"n^{exponent:.4g}"
        outcome = f"falls like {law}, not 1/n. Multiply the gain by more than {-1 / exponent:.4g}."
    message = f"I/2 + gain·A is not Hurwitz, so the mean squared error {outcome}"
    raise SlowRateError(message, exponent)


def _sylvester(left: np.ndarray, right: np.ndarray, c: np.ndarray) -> None:
    """Overwrite c with the X of ``left X + X rightᵀ = c``, for real Schur forms, by halving."""
    if len(left) < len(right):
        _sylvester(right, left, c.T)
    elif len(left) <= _BLOCK:
        solution, scale, _ = scipy.linalg.lapack.dtrsyl(left, right, c, tranb="T")
        c[:] = solution / scale
    else:
        k = len(left) // 2
        k += left[k, k - 1] != 0  # keep the 2×2 block of a complex pair whole
        _sylvester(left[k:, k:], right, c[k:])
        c[:k] -= left[:k, k:] @ c[k:]
        _sylvester(left[:k, :k], right, c[:k])


def ybar(
    f: Callable[[np.ndarray, np.ndarray], ArrayLike],
    theta_star: ArrayLike,
    probe: Probe,
    *,
    scheme: str = "rk4",
) -> np.ndarray:
    """The bias Ȳ in ``θ(t) ≈ θ* + a(t) (Ȳ + Ξ(t))``, which no averaging of one run removes.

    Ȳ = −A⁻¹ E[∂f Ξ], where Ξ is the zero-mean integral of f(θ*, ξ) and A = E ∂f. The value is that
    of `qsa_solve` with this scheme, steps of ``probe.h`` and ``rho`` below 1, so it includes the
    bias that the scheme adds. RK4 with a small step gives that of the differential equation.

    Parameters
    ----------
    f : callable
        ``f(theta, xi)``, smooth in ``theta``. It is called only at and beside ``theta_star``.
    theta_star : array of shape (d,)
        The root of the time average of f.
    probe : Probe
    scheme : {"rk4", "heun", "euler"}, default="rk4"

    Returns
    -------
    array of shape (d,)

    Raises
    ------
    ValueError
        If ``theta_star`` is no root, or the time averages have not converged in 131,072 steps.
    """
    root = as_vector(theta_star, "theta_star")
    check_probe_and_scheme(probe, scheme)
    check_output(f, "f", root, probe(0), root.shape)
    field = in_place(getattr(f, "py_func", f))  # too few calls to repay compiling
    jacobian, samples, d = differenced(field), SCHEMES[scheme].samples, root.size
    values, slopes = np.empty((0, d)), np.empty((0, d, d))
    steps, previous = _FIRST_STEPS, np.full(d, np.inf)
    while steps <= _MOST_STEPS:
        done, rows = len(values), steps * samples + 1
        require_memory(32 * rows * d * d, "Averaging the Jacobian", "Use fewer parameters.")
        values, slopes = np.resize(values, (rows, d)), np.resize(slopes, (rows, d, d))
        for row, xi in enumerate(probe.sample(rows, 0, probe.h / samples)[done:], done):
            field(root, xi, None, values[row])
            jacobian(root, xi, None, slopes[row])
        if not (np.isfinite(values).all() and np.isfinite(slopes).all()):
            raise ValueError("f must be finite at and beside theta_star, all along the probe")
        bias, ripple, residual = _averaged_bias(values, slopes, probe.h, scheme)
        if np.all(np.abs(bias - previous) <= _TOLERANCE * (np.abs(bias).max() + ripple)):
            if np.any(np.abs(residual) > 0.01 * np.abs(values).max() + 1e-9 * np.abs(slopes).max()):
                raise ValueError(f"theta_star is no root: the time average of f is {residual}")
            return bias
        steps, previous = 2 * steps, bias
    raise ValueError(
        f"The time averages had not converged in {_MOST_STEPS:,} steps. Use a larger h, a smooth "
        "probe, or frequencies further from resonance."
    )


def _averaged_bias(
    values: np.ndarray, slopes: np.ndarray, h: float, scheme: str
) -> tuple[np.ndarray, float, np.ndarray]:
    """Ȳ, the size of Ξ and the mean of f, from f and ∂f at the root along the probe.

    To second order in the gain a, a step adds a h (F + J (θ − θ*)) + a² h G. F and J are the
    scheme's weighted sums of f and ∂f, and G comes from the moves between its stages.
    """
    nodes, weights, samples = SCHEMES[scheme]
    steps = len(values) // samples - (samples == 1)
    stages = [slice(round(samples * node), None, samples) for node in nodes]
    fs, js = ([array[stage][:steps] for stage in stages] for array in (values, slopes))
    # Against a smooth window, the average of a sum of sines converges almost at once.
    window = np.kaiser(steps, 16)
    window /= window.sum()
    forcing = sum(weight * f for weight, f in zip(weights, fs, strict=True))
    slope = sum(weight * j for weight, j in zip(weights, js, strict=True))
    residual = window @ forcing
    integral = h * (np.cumsum(forcing - residual, axis=0) - forcing)
    integral -= window @ integral
    drift = np.einsum("n,nij,nj->i", window, slope, integral)
    for s in range(1, len(nodes)):
        drift += h * weights[s] * nodes[s] * np.einsum("n,nij,nj->i", window, js[s], fs[s - 1])
    try:
        bias = -np.linalg.solve(np.tensordot(window, slope, 1), drift)
    except np.linalg.LinAlgError:
        raise ValueError("The mean Jacobian of f is singular at theta_star") from None
    return bias, float(np.abs(integral).max()), residual
