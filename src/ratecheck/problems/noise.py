"""Noise with light, heavy and skewed tails. SαS(s) has characteristic function exp(−|su|^α)."""

import math
from typing import Literal, get_args

import numpy as np

from ratecheck.problems.normals import normals

Noise = Literal["gaussian", "exponential", "student", "stable", "pareto", "skewed"]


def draw_noise(rng: np.random.Generator, size: int, kind: Noise, alpha: float = 2.0) -> np.ndarray:
    """Independent draws that are symmetric or have mean zero. ``alpha`` is the tail index.

    With U uniform, the kinds are N(0, 1), Exp(1) − 1, Student's t(α), SαS(1), ±U^(−1/α) and
    U^(−1/α) − α/(α − 1).
    """
    if kind == "gaussian":
        return normals(rng, size)
    if kind == "exponential":
        return rng.standard_exponential(size) - 1
    if kind == "student":
        return rng.standard_t(alpha, size)
    if kind == "pareto":
        signs = 2 * rng.integers(2, size=size, dtype=bool) - 1.0
        return signs * np.exp(rng.standard_exponential(size) / alpha)
    if kind == "skewed":
        return np.exp(rng.standard_exponential(size) / alpha) - alpha / (alpha - 1)
    if kind != "stable":
        raise ValueError(f"The noise must be one of {get_args(Noise)}, not {kind!r}")
    # Chambers, Mallows and Stuck's transform, with cosines from tangents, which are faster.
    angle, wait = np.pi * (rng.random(size) - (0.5 - 2.0**-54)), rng.standard_exponential(size)
    secant, half = np.sqrt(1 + np.tan(angle) ** 2), np.tan(alpha / 2 * angle)
    tail = (secant / wait / np.sqrt(1 + np.tan((1 - alpha) * angle) ** 2)) ** (1 / alpha - 1)
    return 2 * half / (1 + half**2) * secant * tail


def pareto_scale(alpha: float) -> float:
    """The scale of the stable law that sums of symmetric Pareto noise approach."""
    return (math.gamma(1 - alpha) * math.cos(math.pi * alpha / 2)) ** (1 / alpha)


def pareto_characteristic(u: np.ndarray, alpha: float) -> np.ndarray:
    """The characteristic function of symmetric Pareto noise less one, for |u| up to about 5."""
    series = [0.0] + [
        (-1) ** n / math.factorial(2 * n) * alpha / (alpha - 2 * n) for n in range(1, 16)
    ]
    return np.polynomial.polynomial.polyval(u**2, series) - np.abs(pareto_scale(alpha) * u) ** alpha
