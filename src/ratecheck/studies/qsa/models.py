"""Small vector fields with known roots, each with its compiled loop.

A name that ends in ``_steps`` is a stepper for `ratecheck.solvers.qsa.integrate.integrate`.
"""

import math
from typing import Any

import numpy as np

from ratecheck import inlined, kernel
from ratecheck.solvers.qsa.extremum import RADII, seeking_field
from ratecheck.solvers.qsa.integrate import advance
from ratecheck.solvers.qsa.roots import probed_descent
from ratecheck.solvers.qsa.zap import zap_steps

# Not normal, and with a slow mode: a scalar gain must exceed 2 for the rate 1/n.
SLOW_MATRIX = np.array([[-1.0, 1.0], [0.0, -0.25]])


@inlined
def _linear(theta: Any, xi: Any, args: Any, out: Any) -> None:
    d = len(theta)
    for i in range(d):
        total = xi[i]
        for j in range(d):
            total += args[d * i + j] * theta[j]
        out[i] = total


@kernel
def linear_steps(args: Any, signal: Any, gains: Any, plan: Any, work: Any, path: Any) -> None:
    """f = Aθ + ξ, with the rows of A in ``args``."""
    advance(_linear, args, signal, gains, plan, work, path)


@inlined
def _jittered_jacobian(theta: Any, xi: Any, args: Any, out: Any) -> None:
    d = len(theta)
    for i in range(d):
        for j in range(d):
            out[i, j] = args[d * i + j]
        out[i, i] *= 1 - xi[d]


@inlined
def _jittered(theta: Any, xi: Any, args: Any, out: Any) -> None:
    _linear(theta, xi, args, out)
    for i in range(len(theta)):
        out[i] -= xi[len(theta)] * args[(len(theta) + 1) * i] * theta[i]


@kernel
def jittered_zap(args: Any, samples: Any, vectors: Any, matrices: Any, rho: float) -> int:
    """Zap on f = (A − u diag A) θ + W, where a sample is W and then u."""
    return zap_steps(
        _jittered, _jittered_jacobian, args, samples, 0, vectors, matrices, 1, rho, None
    )


@inlined
def _cubic(theta: Any, xi: Any, args: Any, out: Any) -> None:
    out[0] = xi[0] - theta[0] - theta[0] ** 3


@kernel
def cubic_steps(args: Any, signal: Any, gains: Any, plan: Any, work: Any, path: Any) -> None:
    """f = −θ − θ³ + ξ."""
    advance(_cubic, args, signal, gains, plan, work, path)


def cubic_flow(theta0: float, t: np.ndarray) -> np.ndarray:
    """The solution of dθ/dt = −θ − θ³ from a positive start."""
    u = theta0**2 / (1 + theta0**2) * np.exp(-2 * t)
    return np.sqrt(u / (1 - u))


def swirl(theta: np.ndarray) -> np.ndarray:
    """A stable, nonlinear field in the plane that is no gradient."""
    x, y = theta
    return -np.array([x + x**3 - 2 * y, 2 * x + y + y**3])


def swirl_jacobian(theta: np.ndarray) -> np.ndarray:
    x, y = theta
    return -np.array([[1 + 3 * x**2, -2], [2, 1 + 3 * y**2]])


@inlined
def _modulated(theta: Any, xi: Any, args: Any, out: Any) -> None:
    out[0] = (xi[0] / math.sqrt(2) - 1) * theta[0] + math.sqrt(2) * xi[1]
    for i in range(1, len(theta)):
        out[i] = theta[i - 1] - theta[i]


@kernel
def modulated_steps(args: Any, signal: Any, gains: Any, plan: Any, work: Any, path: Any) -> None:
    """f = (−1 + ξ₁/√2) θ + √2 ξ₂. Each further coordinate low-pass filters the one before."""
    advance(_modulated, args, signal, gains, plan, work, path)


def modulated_phases(psi: float, shift: float) -> np.ndarray:
    """The phases at which that field is (−1 + cos(t + shift)) θ + 2 sin(t + shift + ψ)."""
    return shift + np.array([0, psi - np.pi / 2])


@inlined
def _skewed_loss(theta: Any, xi: Any, radius: float) -> float:
    total = 0.0
    for i in range(len(theta)):
        x = theta[i] + radius * xi[i]
        total += math.exp(x) - x - 1
    return total


@inlined
def _skewed_descent(theta: Any, xi: Any, args: Any, out: Any) -> None:
    """Quasi-SGD on L = Σ exp(θᵢ) − θᵢ − 1, whose third derivative gives the probe a bias."""
    probed_descent(_skewed_loss, theta, xi, args, out)


@kernel
def skewed_steps(args: Any, signal: Any, gains: Any, plan: Any, work: Any, path: Any) -> None:
    advance(_skewed_descent, args, signal, gains, plan, work, path)


@inlined
def _quadratic_loss(theta: Any, xi: Any, radius: float) -> float:
    return (theta[0] + radius * xi[0]) ** 2 / 2


@kernel
def quadratic_descent(theta: Any, xi: Any, args: Any, out: Any) -> None:
    """Quasi-SGD on L = θ²/2."""
    probed_descent(_quadratic_loss, theta, xi, args, out)


@inlined
def _seeking(state: Any, xi: Any, args: Any, out: Any) -> None:
    seeking_field(state, xi, _quadratic_loss(state, xi, args[RADII]) + args[-1], args, out)


@kernel
def seeking_steps(args: Any, signal: Any, gains: Any, plan: Any, work: Any, path: Any) -> None:
    """Extremum seeking on L = θ²/2 plus an offset, which follows the seeker's own ``args``."""
    advance(_seeking, args, signal, gains, plan, work, path)
