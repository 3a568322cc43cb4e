"""Probing signals: periodic waves with zero mean and unit variance, and their frequencies."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.base.jit import kernel
from ratecheck.base.memory import require_memory

KINDS = ("sine", "triangle", "square", "sawtooth")
SINE, TRIANGLE, SQUARE, SAWTOOTH = range(4)
PEAKS = dict(zip(KINDS, np.sqrt([2, 3, 1, 3]), strict=True))
# Sines are advanced by rotation, and recomputed this often so that rounding cannot build up.
_REFRESH = 256


class ResonanceWarning(UserWarning):
    """A small integer combination of the probe's frequencies is constant on the sampling grid."""


def root_primes(d: int) -> np.ndarray:
    """The fractional parts of √2, √3, √5, …: d numbers with no rational relation."""
    # The d-th prime is below d (log d + log log d) from d = 6 on, and so below this.
    prime = np.ones(int(2 * d * math.log(d + 2)) + 4, dtype=bool)
    prime[:2] = False
    for p in range(2, math.isqrt(prime.size) + 1):
        if prime[p]:
            prime[p * p :: p] = False
    return np.sqrt(np.flatnonzero(prime)[:d]) % 1


def spread_frequencies(d: int) -> np.ndarray:
    """d rationally independent frequencies in (0, π), in radians a step, that do not resonate.

    Frequency k lies within 1/40 of k + 2/5, in units of π/d. No multiple of 2/5 up to the fourth is
    near an integer, so a signed sum of up to four frequencies misses the multiples of 2π by
    π/(10d) or more, unless it is a difference of two differences. With 2π frac(√p) the gaps shrink
    like 1/d² and faster.
    """
    return np.pi * (np.arange(d) + 0.4 + (root_primes(d) - 0.5) / 20) / d


def resonance_gap(angles: np.ndarray) -> float:
    """How near a multiple of 2π the harmful combinations of these angles a step come.

    Those are the signed sums of up to three angles, which move the probe's mean, covariance and
    skewness, and the fourth harmonic of each, which moves the bias of a gradient estimate.
    """
    folded = np.sort(_fold(angles))
    gap = min(folded[0], _fold(4 * folded).min(), np.diff(folded).min(initial=np.pi))
    for i, angle in enumerate(folded):
        sums = _fold(angle + folded[i:])
        above = np.searchsorted(folded, sums)
        nearest = folded[np.clip([above - 1, above], 0, folded.size - 1)]
        gap = min(gap, sums.min(), np.abs(nearest - sums).min())
    return float(gap)


def _fold(angles: np.ndarray) -> np.ndarray:
    """The distance to the nearest multiple of 2π."""
    return np.abs((angles + np.pi) % (2 * np.pi) - np.pi)


@kernel
def wave(kind: int, angle: float) -> float:
    """A wave of period 2π. All but the sawtooth are even, and peak at angle 0."""
    if kind == SINE:
        return math.sqrt(2) * math.cos(angle)
    turns = angle / (2 * math.pi)
    ramp = turns - np.floor(turns) - 0.5
    if kind == TRIANGLE:
        return math.sqrt(3) * (4 * abs(ramp) - 1)
    if kind == SQUARE:
        return 1.0 if abs(ramp) > 0.25 else -1.0
    return math.sqrt(12) * ramp


@kernel
def fill(
    out: np.ndarray, kind: int, frequencies: np.ndarray, phases: np.ndarray, start: float, h: float
) -> None:
    """Write the probe at time ``start + n h`` into row n of ``out``."""
    rows, d = out.shape
    if kind != SINE or rows < 4:
        for n in range(rows):
            for i in range(d):
                out[n, i] = wave(kind, frequencies[i] * (start + n * h) + phases[i])
        return
    cosine, sine = np.cos(frequencies * h), np.sin(frequencies * h)
    x, y = np.empty(d), np.empty(d)
    for first in range(0, rows, _REFRESH):
        for i in range(d):
            angle = frequencies[i] * (start + first * h) + phases[i]
            x[i], y[i] = math.sqrt(2) * math.cos(angle), math.sqrt(2) * math.sin(angle)
        for n in range(first, min(first + _REFRESH, rows)):
            for i in range(d):
                out[n, i] = x[i]
                x[i], y[i] = x[i] * cosine[i] - y[i] * sine[i], x[i] * sine[i] + y[i] * cosine[i]


@dataclass(frozen=True, eq=False)
class Probe:
    """The signal ``wave(frequencies * t + phases)``, sampled every ``h``. Made by `probes`."""

    frequencies: np.ndarray
    phases: np.ndarray
    kind: str = "sine"
    h: float = 1.0

    def __call__(self, t: float) -> np.ndarray:
        """The probe at one time, of shape (d,)."""
        return self.sample(1, t)[0]

    def reversed(self) -> Probe:
        """The same signal, run backwards in time."""
        return Probe(-self.frequencies, self.phases, self.kind, self.h)

    def sample(self, n: int, start: float = 0.0, h: float | None = None) -> np.ndarray:
        """The probe at times ``start``, ``start + h``, …, of shape (n, d)."""
        size = n * self.frequencies.size
        if size > 1e7:
            require_memory(8 * size, f"A probe of {n:,} samples", "Sample it in pieces.")
        out = np.empty((n, self.frequencies.size))
        spacing = self.h if h is None else float(h)
        fill(out, KINDS.index(self.kind), self.frequencies, self.phases, float(start), spacing)
        return out


def probes(
    d: int,
    kind: str = "sine",
    h: float = 1.0,
    *,
    frequencies: ArrayLike | None = None,
    phases: ArrayLike | None = None,
    random_state: Any = None,
) -> Probe:
    """A deterministic stand-in for d-dimensional white noise: mean 0 and covariance I in time.

    Parameters
    ----------
    d : int
        The number of components.
    kind : {"sine", "triangle", "square", "sawtooth"}, default="sine"
        The partial sums of a sampled sine are bounded. Those of a wave with jumps are not.
    h : float, default=1.0
        The time between samples, and the step of `qsa_solve`.
    frequencies : array of shape (d,), optional
        In radians per unit of time. The default ones do not resonate. They are spread over
        (0, π), or over (0, π/h) when h > 1/2.
    phases : array of shape (d,), optional
        In radians. By default they are uniform draws if ``random_state`` is given, and otherwise
        a fixed set that keeps the components from peaking together.
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    Probe
        ``probe(t)`` is its value at one time, and ``probe.sample(n)`` its first n samples.

    Warns
    -----
    ResonanceWarning
        If the given frequencies alias at this ``h``, or resonate with each other.
    """
    if not isinstance(d, Integral) or d < 1:
        raise ValueError(f"d must be a positive integer, not {d!r}")
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    if not 0 < h < math.inf:
        raise ValueError(f"h must be positive and finite, not {h!r}")
    if frequencies is None:
        omega = spread_frequencies(d) / (h if h > 0.5 else 1)
    else:
        omega = _one_each(frequencies, d, "frequencies")
        # A hundredth of the gap that evenly spread frequencies would leave.
        if resonance_gap(omega * h) <= 0.01 * _fold(omega * h).max() / (10 * d) + 1e-9:
            warnings.warn(
                f"Sampled every h = {h:g}, a small integer combination of these frequencies is "
                "constant, so averages over the probe are biased. Change one of them, or h.",
                ResonanceWarning,
                stacklevel=2,
            )
    if phases is None and random_state is None:
        phases = 2 * np.pi * root_primes(2 * d)[d:]
    elif phases is None:
        phases = np.random.default_rng(random_state).uniform(0, 2 * np.pi, d)
    return Probe(omega, _one_each(phases, d, "phases"), kind, float(h))


def _one_each(values: Any, d: int, name: str) -> np.ndarray:
    array = np.array(values, dtype=float, ndmin=1)
    if array.shape != (d,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be {d} finite numbers, one for each component")
    return array
