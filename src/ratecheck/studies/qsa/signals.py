"""Signals that several experiments share.

A sinusoid's replicates differ in its starting phase, which no claim depends on.
"""

from typing import Literal

import numpy as np

from ratecheck import stream
from ratecheck.problems.normals import normals
from ratecheck.solvers.qsa.integrate import Signal
from ratecheck.solvers.qsa.probes import Probe
from ratecheck.studies.qsa.models import modulated_phases

Shape = Literal["even mixture", "independent mixture", "sawtooth", "uneven mixture"]
# The frequencies and the phases of each mixture.
_COSINES = {
    "even mixture": ([1, 2], [0, 0]),
    "independent mixture": ([1, np.sqrt(2)], [0, np.pi / 4]),
    "uneven mixture": ([1, 2], [0, np.pi / 4]),
}


def sinusoid(seed: int, frequencies: float | np.ndarray) -> Probe:
    """√2 cos(ωt + φ), with an independent uniform φ for each frequency."""
    omega = np.array(frequencies, dtype=float, ndmin=1)
    return Probe(omega, stream(seed, "phase").uniform(0, 2 * np.pi, omega.size))


def modulation(seed: int, degrees: float, frequency: float = 1.0) -> Probe:
    """The probe of the modulated model, whose two terms are ψ = ``degrees`` out of step."""
    shift = stream(seed, "phase").uniform(0, 2 * np.pi)
    return Probe(np.full(2, frequency), modulated_phases(np.radians(degrees), shift))


def gaussian(seed: int, d: int = 1) -> Signal:
    rng = stream(seed, "noise")
    return lambda rows, *_: normals(rng, (rows, d))


def scrambled(seed: int, d: int = 1) -> Signal:
    """A sinusoid's values in random order: a fresh phase at every step."""
    rng = stream(seed, "phases")

    def signal(rows: int, *_: float) -> np.ndarray:
        # A single-precision cosine is several times quicker, and as random.
        angles = np.float32(np.pi) * rng.random((rows, d), dtype=np.float32)
        return np.sqrt(2) * np.cos(angles).astype(float)

    return signal


def replay(samples: np.ndarray) -> Signal:
    """Stored samples, one a step of Euler's scheme."""
    return lambda rows, start, h: samples[round(start / h) :][:rows]


def shaped_probe(seed: int, shape: Shape, steps_per_period: int) -> Probe:
    """Waves to be `mixed` into one probe, from a random step of the slowest one's period."""
    h = 2 * np.pi / steps_per_period
    start = h * stream(seed, "phase").integers(steps_per_period)
    if shape == "sawtooth":
        # RK4 gives a step's end a third of the weight, from h/6 before it to h/6 after. With the
        # jump at an edge of that stretch, the scheme sees a mean of exactly zero.
        return Probe(np.ones(1), np.array([start + h / 6]), "sawtooth", h)
    frequencies, phases = np.array(_COSINES[shape], dtype=float)
    return Probe(frequencies, frequencies * start + phases, h=h)


def mixed(waves: np.ndarray) -> np.ndarray:
    """The sum along the last axis of uncorrelated waves of variance 1, scaled to variance 1."""
    count = waves.shape[-1]
    return waves @ np.full((count, 1), count**-0.5)
