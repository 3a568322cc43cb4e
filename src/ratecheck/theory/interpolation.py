"""What least-l1 interpolators do on standard Gaussian features, with no fitted constant.

The three predictions come from the Gaussian min-max argument. They are derivations, not proofs,
and the ``interpolation`` study tests them. With h standard normal, they use the moments of the
soft threshold: m1(t) = E(|h| - t)+ and m2(t) = E(|h| - t)+².
"""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import scipy
from scipy import special

_PEAK = 1 / math.sqrt(2 * math.pi)
_LEAST_ERROR = 1e-4


class NoiseFit(NamedTuple):
    """The size of the least-l1 interpolator b of noise ξ, whose mean square is σ²."""

    l1_norm: float  # ‖b‖₁ / ‖ξ‖₂
    squared_length: float  # ‖b‖₂² / σ²


class MarginFit(NamedTuple):
    """The max-margin classifier b, scaled so that the least of y x·b is 1."""

    l1_norm: float  # ‖b‖₁, the inverse of the margin
    error: float  # how often b and the target disagree on a new row


def predict_noise_fit(n_samples: float, n_features: float) -> NoiseFit:
    """Predict the size of basis pursuit's fit to pure noise.

    With t = Φ⁻¹(1 - n/2p) and q = (p/n) m2(t), the l1 norm is √(1 - q)/t times the noise's
    length, and the squared length is q/(1 - q) times its mean square.

    Parameters
    ----------
    n_samples, n_features : int
        There must be more features than samples.

    Returns
    -------
    NoiseFit
        With ``l1_norm`` and ``squared_length``, in those units.
    """
    t, q = _pursuit(n_samples, n_features, 0)
    return NoiseFit(math.sqrt(1 - q) / t, q / (1 - q))


def predict_basis_pursuit(n_samples: float, n_features: float, sparsity: float) -> float:
    """Predict basis pursuit's squared distance from a sparse target, over the noise's variance.

    The fit interpolates the noisy response: this is not basis pursuit denoising.
    With t = Φ⁻¹(1 - (n - s)/2(p - s)) and q = ((p - s) m2(t) + s(1 + t²))/n, it is q/(1 - q). This
    holds when each non-zero coefficient is far above the noise.

    Parameters
    ----------
    n_samples, n_features : int
        There must be more features than samples, and enough samples to recover the target exactly
        in the absence of noise.
    sparsity : int
        The number of non-zero coefficients.

    Returns
    -------
    float
    """
    _, q = _pursuit(n_samples, n_features, sparsity)
    return q / (1 - q)


def recovery_threshold(n_features: float, sparsity: float) -> float:
    """The number of noiseless samples at which basis pursuit starts to recover a target exactly.

    This is the Donoho–Tanner curve: the least of s(1 + t²) + (p - s) m2(t) over t.

    Parameters
    ----------
    n_features : int
    sparsity : int
        The number of non-zero coefficients.

    Returns
    -------
    float
    """
    _require("n_features", n_features, 1)
    _require("sparsity", sparsity, 0, n_features)
    best = scipy.optimize.minimize_scalar(
        _dimension, bounds=(0, 10), args=(n_features, sparsity), options={"xatol": 1e-9}
    )
    return float(best.fun)


def predict_max_margin(
    n_samples: float, n_features: float, sparsity: float, *, noise: float = 0.0, flips: float = 0
) -> MarginFit:
    """Predict the l1 norm and the error of the max-margin classifier on ``make_one_bit`` data.

    The coefficients behave like independent soft thresholds at t: of h off the support, and of
    μ + h on it. Scaled, they have length ν along the target β* and r across it, and inner product
    g with the h that made them. The prediction is their least l1 norm over μ, t and the scale,
    where g ≥ √(n E(1 - ν y x·β* - r h)+²). The error is arctan(r/ν)/π.

    Parameters
    ----------
    n_samples, n_features : int
    sparsity : int
        The number of non-zero coefficients of the target, which are equal in size.
    noise : float, default=0.0
        The standard deviation of the noise that is added before the sign is taken.
    flips : int, default=0
        The number of labels that are reversed at random, at most half of them.

    Returns
    -------
    MarginFit
        With ``l1_norm`` and ``error``. The error is against the clean label.
    """
    _require("n_samples", n_samples, 1)
    _require("n_features", n_features, 2)
    _require("sparsity", sparsity, 1, n_features)
    _require("noise", noise, 0)
    _require("flips", flips, 0, n_samples / 2)
    if flips % 1:
        raise ValueError(f"flips must be a whole number of labels, not the share {flips!r}")
    share = flips / n_samples

    def margin(point: Any) -> float:
        """The l1 margin that the coefficients with (asinh μ, t) can hold."""
        angle, norm, gain = _thresholded(math.sinh(point[0]), point[1], n_features, sparsity)
        skew, allowed = math.cos(angle) / math.hypot(1, noise), gain**2 / n_samples

        def excess(level: float) -> float:
            wrong = share * _hinge(level, -skew) if share else 0.0
            return (1 - share) * _hinge(level, skew) + wrong - allowed

        return scipy.optimize.brentq(excess, -40, 2 + math.sqrt(allowed), xtol=1e-14) / norm

    # The margin is flat and negative where μ is far too large, so the start is the best of several.
    t = -special.ndtri(min(n_samples / (4 * n_features), 0.4))
    start = max(((signal, t) for signal in range(14)), key=margin)
    best = scipy.optimize.minimize(
        lambda point: -margin(np.abs(point)),
        start,
        method="Nelder-Mead",
        options={"xatol": 1e-7, "initial_simplex": start + 0.2 * np.eye(3, 2), "maxiter": 2000},
    )
    if best.fun >= 0:
        raise ValueError(
            f"{n_samples:g} such samples are not separable with {n_features:g} features, so there "
            "is no max-margin classifier"
        )
    signal, t = np.abs(best.x)
    angle, _, _ = _thresholded(math.sinh(signal), t, n_features, sparsity)
    if angle < math.pi * _LEAST_ERROR:
        raise ValueError(f"The error is under {_LEAST_ERROR:g}, where rounding spoils the formula")
    return MarginFit(float(-1 / best.fun), angle / math.pi)


def _thresholded(signal: float, t: float, p: float, s: float) -> tuple[float, float, float]:
    """The angle to the target, the l1 norm and g of the thresholded coefficients, at length 1."""
    right, wrong = t - signal, t + signal
    mean = (_m1(right) - _m1(wrong)) / 2
    variance = (_m2(right) + _m2(wrong)) / 2 - mean**2
    # The direction of the target takes one degree of freedom from the support.
    along, across = math.sqrt(s) * mean, math.sqrt((p - s) * _m2(t) + (s - 1) * variance)
    norm = (p - s) * _m1(t) + s * (_m1(right) + _m1(wrong)) / 2
    # By Stein's lemma, g is the expected number of non-zero coefficients.
    gain = 2 * (p - s) * special.ndtr(-t) + (s - 1) * (special.ndtr(-right) + special.ndtr(-wrong))
    length = math.hypot(along, across)
    return math.atan2(across, along), norm / length, gain / length


def _pursuit(n: float, p: float, s: float) -> tuple[float, float]:
    """The threshold t that leaves n non-zero coefficients, and the share q of the noise fitted."""
    _require("n_samples", n, 1)
    needed = recovery_threshold(p, s)
    if not needed < n < p:
        raise ValueError(
            f"n_samples must be under n_features, {p:g}, and over the {needed:.1f} that recover a "
            f"target of sparsity {s:g}, not {n:g}"
        )
    t = float(-special.ndtri((n - s) / (2 * (p - s))))
    return t, float(_dimension(t, p, s) / n)


def _dimension(t: float, p: float, s: float) -> float:
    return s * (1 + t**2) + (p - s) * _m2(t)


def _hinge(level: float, skew: float) -> float:
    """E(level - u)+² for the skew-normal u = skew |z| + √(1 - skew²) h, from partial moments."""
    spread = math.sqrt(1 - skew**2) or 1e-9
    density = 2 * _normal(level) * special.ndtr(level * skew / spread)
    mass = special.ndtr(level) - 2 * special.owens_t(level, skew / spread)
    first = 2 * _PEAK * skew * special.ndtr(level / spread) - density
    second = mass - level * density - 2 * _PEAK * skew * spread * _normal(level / spread)
    return level**2 * mass - 2 * level * first + second


def _normal(t: float) -> float:
    return _PEAK * math.exp(-(t**2) / 2)


def _m1(t: float) -> float:
    return 2 * (_normal(t) - t * special.ndtr(-t))


def _m2(t: float) -> float:
    return 2 * special.ndtr(-t) - t * _m1(t)


def _require(name: str, value: Any, low: float, high: float = math.inf) -> None:
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        limits = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise ValueError(f"{name} must be a finite number {limits}, not {value!r}")
