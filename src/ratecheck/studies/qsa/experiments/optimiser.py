"""The library's optimiser beside others, on a noisy function."""

import warnings
from typing import Any

import numpy as np
import scipy

import ratecheck as rc
from ratecheck import Arrays, Cell, Count, Positive, log_steps, stack, stream
from ratecheck.estimators.qsgd import minimize_qsgd
from ratecheck.solvers.qsa.differences import spsa


@rc.experiment
def optimiser_runs(
    rotations: Cell, *, calls: Count, noise: Positive, start: float, spsa_radius: Positive
) -> Arrays:
    marks, x0 = log_steps(calls / 32, calls, 4), np.full(rotations["d"], start)

    def run(method: str, seed: int, matrix: np.ndarray) -> np.ndarray:
        made, rng, trace = 0, stream(seed, "noise"), [(0, x0)]

        def loss(x: np.ndarray) -> float:
            y = matrix @ x
            return (np.expm1(y) - y).sum()

        def measured(x: np.ndarray) -> float:
            nonlocal made
            made += 1
            return loss(x) + noise * rng.standard_normal()

        if method == "SPSA":
            with warnings.catch_warnings(action="ignore"):  # a run counts, settled or not
                solution = spsa(
                    measured,
                    x0,
                    calls,
                    radius=spsa_radius,
                    shrink=0,
                    random_state=stream(seed, "signs"),
                )
            trace += zip(solution.t, solution.estimates, strict=True)
        else:
            options: dict[str, Any] = {"maxiter" if method == "BFGS" else "maxfev": calls}
            found = scipy.optimize.minimize(
                measured,
                x0,
                method=minimize_qsgd if method == "quasi-SGD" else method,
                callback=lambda x: trace.append((made, x.copy())),
                options=options | ({"random_state": int(seed)} if method == "quasi-SGD" else {}),
            )
            trace.append((made, found.x))
        latest = np.searchsorted([at for at, _ in trace], marks, side="right") - 1
        return np.array([loss(trace[k][1]) for k in latest])

    methods = "quasi-SGD", "SPSA", "Nelder-Mead", "Powell", "BFGS"
    with np.errstate(over="ignore", invalid="ignore"):  # line searches try distant points
        return stack(
            {"marks": marks} | {method: run(method, *problem) for method in methods}
            for problem in zip(rotations["seeds"], rotations["matrix"], strict=True)
        )
