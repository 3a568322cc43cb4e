"""Optimising a loss from its values alone."""

from functools import partial
from typing import Any, Literal

import numpy as np
import scipy

import ratecheck as rc
from ratecheck import Arrays, Count, NonNegative, Positive, Seeds, Share, log_steps, stack, stream
from ratecheck.solvers.qsa.extremum import seeking_state
from ratecheck.solvers.qsa.integrate import Gain, Signal, integrate
from ratecheck.solvers.qsa.probes import root_primes, spread_frequencies
from ratecheck.solvers.qsa.roots import FORWARD, ONE_POINT, TWO_POINT
from ratecheck.studies.qsa.laws import probe_bias, probe_root
from ratecheck.studies.qsa.models import quadratic_descent, seeking_steps, skewed_steps
from ratecheck.studies.qsa.signals import mixed, replay, scrambled, shaped_probe, sinusoid
from ratecheck.studies.qsa.windows import window_errors

FORMS = {"one-point": ONE_POINT, "two-point": TWO_POINT}


@rc.experiment
def descent_runs(
    seeds: Seeds,
    *,
    form: Literal["one-point", "two-point"],
    scheme: Literal["euler", "rk4"],
    radius: Positive,
    schedule: list[Positive],
    horizon: Count,
    rk4_step: Positive,
) -> Arrays:
    h, args = rk4_step if scheme == "rk4" else 1.0, np.array([radius, FORMS[form]])
    run = partial(integrate, skewed_steps, 0, h=h, scheme=scheme, args=args)
    runs = (partial(run, sinusoid(seed, 1).sample, Gain(*schedule)) for seed in seeds)
    return stack(window_errors(run, horizon, h, probe_bias(radius)) for run in runs)


@rc.experiment
def shaped_runs(
    seeds: Seeds,
    *,
    form: Literal["one-point", "two-point"],
    shape: Literal["even mixture", "independent mixture", "sawtooth", "uneven mixture"],
    radius: Positive,
    schedule: list[Positive],
    horizon: Count,
    steps_per_period: Count,
) -> Arrays:
    """Quasi-SGD in continuous time, with probes other than one cosine."""
    args = np.array([radius, FORMS[form]])

    def replicate(seed: int) -> Arrays:
        probe = shaped_probe(seed, shape, steps_per_period)

        def signal(*grid: Any) -> np.ndarray:
            return mixed(probe.sample(*grid))

        root = probe_root(signal(2**14, 0, probe.h / 2)[:, 0], radius, form == "two-point")
        options: dict[str, Any] = {"h": probe.h, "scheme": "rk4", "args": args}
        run = partial(integrate, skewed_steps, 0, signal, Gain(*schedule), **options)
        return window_errors(run, horizon, probe.h, root) | {"root": root}

    return stack(map(replicate, seeds))


@rc.experiment
def shuffled_runs(
    seeds: Seeds, *, radius: Positive, schedule: list[Positive], horizon: Count
) -> Arrays:
    """Two-point descent with a sawtooth's values in random order: a uniform draw a step."""
    ramp = np.sqrt(3) * (np.arange(2**14) + 0.5 - 2**13) / 2**13
    root = np.log(radius * np.mean(ramp**2) / np.mean(ramp * np.sinh(radius * ramp)))
    run = partial(integrate, skewed_steps, 0, args=np.array([radius, TWO_POINT]))
    signals = (replay(stream(seed, "order").choice(ramp, (horizon, 1))) for seed in seeds)
    runs = (partial(run, signal, Gain(*schedule)) for signal in signals)
    return stack(window_errors(run, horizon, 1, root) for run in runs)


@rc.experiment
def radius_runs(
    seeds: Seeds, *, radius: Positive, start: float, schedule: list[Positive], n: Count
) -> Arrays:
    run = partial(integrate, skewed_steps, start, gain=Gain(*schedule), marks=np.array([n]))

    def replicate(seed: int) -> Arrays:
        arms = {
            "one-point": (sinusoid(seed, 1).sample, ONE_POINT),
            "two-point": (sinusoid(seed, 1).sample, TWO_POINT),
            "SPSA": (replay(stream(seed, "signs").choice([-1.0, 1.0], (n, 1))), TWO_POINT),
            "forward difference": (replay(np.ones((n, 1))), FORWARD),
        }
        return {
            name: run(signal, args=np.array([radius, form])).tail.item()
            for name, (signal, form) in arms.items()
        }

    return stack(map(replicate, seeds))


@rc.experiment
def escapes(
    *,
    form: Literal["one-point", "two-point", "growing radius"],
    start: Positive,
    gain: Positive,
    radius: Positive,
    horizon: Positive,
) -> Arrays:
    """A path until |θ| reaches 10¹², and its length at two tolerances. Blow-up needs adaptivity."""

    def field(t: float, theta: np.ndarray) -> np.ndarray:
        size = radius * np.hypot(1, theta[0]) if form == "growing radius" else radius
        args, out = np.array([size, FORMS.get(form, ONE_POINT)]), np.empty(1)
        quadratic_descent(theta, np.array([-np.sqrt(2) * np.sin(t)]), args, out)
        return gain * out

    def gone(t: float, theta: np.ndarray) -> float:
        return abs(theta[0]) - 1e12

    gone.terminal = True  # type: ignore[attr-defined]
    options: dict[str, Any] = {"events": gone, "dense_output": True, "method": "DOP853"}
    fine, coarse = (
        scipy.integrate.solve_ivp(field, (0, horizon), [start], rtol=rtol, atol=1e-9, **options)
        for rtol in (1e-8, 1e-6)
    )
    times = np.union1d(np.geomspace(1e-2 * min(fine.t[-1], 1), fine.t[-1], 300), fine.t[1:][-60:])
    return {"t": times, "theta": fine.sol(times)[0], "ends": [fine.t[-1], coarse.t[-1]]}


@rc.experiment
def seeking_runs(
    seeds: Seeds,
    *,
    high_pass: NonNegative,
    offset: float,
    low_pass: Positive,
    gain: Positive,
    radius: Positive,
    start: float,
    horizon: Count,
    h: Positive,
) -> Arrays:
    """The first 1,500 units of time, and the last 100. A corner at 0 is no high-pass filter."""
    early, late = np.arange(10, 1501, 10), np.arange(horizon - 100, horizon, h)
    marks = np.rint(np.append(early, late) / h).astype(int)
    args, state = np.array([high_pass, low_pass, gain, 0, radius, offset]), seeking_state(1)
    state[0], state[-2] = start, (start**2 / 2 + offset) * (high_pass > 0)
    run = partial(integrate, seeking_steps, state, gain=Gain(1, 0), marks=marks, args=args)
    paths = (run(sinusoid(seed, 1).sample, h=h, scheme="rk4").last[:, 0] for seed in seeds)
    return stack({"t": early, "early": p[: early.size], "late": p[early.size :]} for p in paths)


@rc.experiment
def dimension_runs(
    seeds: Seeds, *, d: Count, n: Count, radius: Share, start: float, gain: Positive
) -> Arrays:
    """The squared error oscillates, so that at step n is a mean over 32 steps from 0.9n to n."""
    marks, args = log_steps(n / 100, n, 6), np.array([radius, TWO_POINT])
    windows = np.rint(np.outer(marks, np.linspace(0.9, 1, 32))).astype(int)
    step, root = Gain(gain, 1, 6 * d + 1), probe_bias(radius)

    def errors(signal: Signal) -> np.ndarray:
        path = integrate(skewed_steps, np.full(d, start), signal, step, windows.ravel(), args=args)
        return np.sum((path.last - root) ** 2, axis=1).reshape(windows.shape).mean(axis=1)

    def replicate(seed: int) -> Arrays:
        signals = {
            "primes": sinusoid(seed, 2 * np.pi * root_primes(d)).sample,
            "spread": sinusoid(seed, spread_frequencies(d)).sample,
            "noise": scrambled(seed, d),
        }
        return {"marks": marks} | {name: errors(signal) for name, signal in signals.items()}

    return stack(map(replicate, seeds))
