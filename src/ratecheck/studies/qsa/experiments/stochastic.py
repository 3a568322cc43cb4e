"""Stochastic approximation, and the differential equations behind it."""

from collections.abc import Callable

import numpy as np

import ratecheck as rc
from ratecheck import Arrays, Count, NonNegative, Positive, Seeds, Share, log_steps, stack, stream
from ratecheck.problems.normals import normals
from ratecheck.solvers.qsa.integrate import Gain, integrate, rk4_step
from ratecheck.solvers.qsa.newton import NewtonField
from ratecheck.solvers.qsa.probes import spread_frequencies
from ratecheck.solvers.qsa.zap import THETA, zap_state
from ratecheck.studies.qsa.models import (
    SLOW_MATRIX,
    cubic_flow,
    cubic_steps,
    jittered_zap,
    linear_steps,
    swirl,
    swirl_jacobian,
)
from ratecheck.studies.qsa.signals import replay, sinusoid


@rc.experiment
def euler_runs(seeds: Seeds, *, steps_per_unit: Count, start: Positive, duration: Count) -> Arrays:
    marks = np.arange(1, duration * steps_per_unit + 1)
    flow, step = cubic_flow(start, marks / steps_per_unit), Gain(1 / steps_per_unit, 0)

    def replicate(seed: int) -> Arrays:
        noise = stream(seed, "noise").standard_normal((marks.size, 1))
        signals = {
            "noise": replay(noise),
            "sinusoid": sinusoid(seed, 2).sample,
            "biased": replay(noise + 0.5),
        }
        return {
            name: np.abs(integrate(cubic_steps, start, signal, step, marks).last[:, 0] - flow).max()
            for name, signal in signals.items()
        }

    return stack(map(replicate, seeds))


@rc.experiment
def flows(*, start: list[float], duration: Count, steps_per_unit: Count) -> Arrays:
    """f̄ along each flow, with the given step and with twice it, to bound the numerical error.

    The steps are fixed, since `newton_flow` chooses its own by the identity that is under test.
    """
    newton = NewtonField(swirl, swirl_jacobian, np.array(start, dtype=float)).step
    times = np.arange(1, 4 * duration + 1) / 4

    def along(field: Callable[[np.ndarray], np.ndarray], h: float) -> np.ndarray:
        path = [np.array(start, dtype=float)]
        for _ in range(round(duration / h)):
            path.append(rk4_step(field, path[-1], field(path[-1]), h))
        return swirl(np.array(path)[np.rint(times / h).astype(int)].T).T

    return {"t": times, "initial": swirl(np.array(start))} | {
        name: np.array([along(field, size / steps_per_unit) for size in (1, 2)])
        for name, field in (("newton", newton), ("plain", swirl))
    }


@rc.experiment
def linear_runs(
    seeds: Seeds, *, n: Count, gains: list[Positive], jitter: Share, zap_rho: Share
) -> Arrays:
    """Scalar gains, Zap, and the constant step 4/n, all on the same additive noise."""
    marks, args = log_steps(n / 100, n, 3), SLOW_MATRIX.ravel()

    def replicate(seed: int) -> Arrays:
        noise = normals(stream(seed, "noise"), (n, 2))
        samples = np.column_stack([noise, stream(seed, "jitter").uniform(-jitter, jitter, n)])
        vectors, matrices = zap_state(np.zeros(2))
        finished = jittered_zap(args, samples, vectors, matrices, zap_rho) == n
        runs = [
            integrate(linear_steps, [0, 0], replay(noise), Gain(gain, 1), marks, args=args)
            for gain in gains
        ]
        steady = integrate(linear_steps, [0, 0], replay(noise), Gain(4 / n, 0), marks, args=args)
        return {
            "marks": marks,
            "constant": steady.last[-1],
            "scalar": [run.last for run in runs],
            "zap": vectors[THETA] if finished else np.full(2, np.nan),
            "noise_mean": np.ones(n) @ noise / n,
        }

    return stack(map(replicate, seeds))


@rc.experiment
def averaged_runs(seeds: Seeds, *, n: Count, rho: Share) -> Arrays:
    """The means of the iterates from several steps on, and those of the noise over the same steps.

    The tails leave out nothing, the first √n steps, a half and four fifths.
    """
    firsts = np.rint([0, np.sqrt(n), 0.5 * n, 0.8 * n]).astype(int)
    marks, args = np.append(firsts[1:], n), np.array([-1.0])

    def replicate(seed: int) -> Arrays:
        noise = normals(stream(seed, "noise"), (n, 1))
        path = integrate(linear_steps, 0, replay(noise), Gain(1, rho), marks, args=args)
        harmonic = integrate(linear_steps, 0, replay(noise), Gain(4, 1, 4), marks, args=args)
        sums = np.append(0, marks * path.full[:, 0])
        return {
            "firsts": firsts,
            "tails": (sums[-1] - sums[:-1]) / (n - firsts),
            "noise_means": [noise[first:].mean() for first in firsts],
            "last": path.last[-1, 0],
            "harmonic_tail": harmonic.tail[-1, 0],
        }

    return stack(map(replicate, seeds))


@rc.experiment
def finite_runs(seeds: Seeds, *, n: Count, rho: Share, starts: list[NonNegative]) -> Arrays:
    """Squared errors of both averages on the slow linear model, from each start (s, s)."""
    gain, end, args = Gain(1, rho), np.array([n]), SLOW_MATRIX.ravel()

    def replicate(seed: int) -> Arrays:
        signals = {
            "noise": replay(normals(stream(seed, "noise"), (n, 2))),
            "sinusoids": replay(sinusoid(seed, spread_frequencies(2)).sample(n)),
        }
        errors = {}
        for name, signal in signals.items():
            paths = [integrate(linear_steps, [s, s], signal, gain, end, args=args) for s in starts]
            errors[f"{name}_full"] = [np.sum(path.full**2) for path in paths]
            errors[f"{name}_tail"] = [np.sum(path.tail**2) for path in paths]
        return errors

    return stack(map(replicate, seeds))
