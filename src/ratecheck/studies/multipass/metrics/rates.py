"""Errors against n, with their slopes, formula F and its limit."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

import ratecheck as rc
from ratecheck import Cell, Count, Run, Table, bootstrap, columns, exact, ratio, tidy
from ratecheck.problems.source_condition import SourceProblem, make_source_problem
from ratecheck.solvers.multipass.one_pass import one_pass_schedule
from ratecheck.studies.multipass import rules
from ratecheck.studies.multipass.data import problem_of
from ratecheck.studies.multipass.experiments.rates import Pass, long_step_splits, passes
from ratecheck.studies.multipass.summaries import series
from ratecheck.theory.multipass import error_bounds, one_pass_risk, predicted_error

# F's limit is read off at sizes where the talk's rule takes these many epochs, in this dimension.
_FAR_EPOCHS, _FAR_DIMENSION = 2.0 ** np.array([10, 12, 14]), 20_000


class Stop(NamedTuple):
    """A rule's epochs or penalty, its position among the stored ones, and F there."""

    amount: float
    position: int
    predicted: float


def _formula(
    problem: SourceProblem, n: Any, method: str, metric: str, amounts: Any, **options: Any
) -> np.ndarray:
    options["penalty" if method == "tikhonov" else "epochs"] = amounts
    options["metric"] = "risk" if metric == "risk" else "squared_distance"
    return predicted_error(problem, n, **options).total


def _ruled(method: str, rule: str, n: float, r: float, b: float) -> float:
    return (rules.penalty_of if method == "tikhonov" else rules.epochs_of)(rule, n, r, b)


def _last_slope(error_at: Callable[[Any], Any], sizes: ArrayLike) -> dict[str, Any]:
    """The slope between the last two of three sizes, with its latest change as the error."""
    sizes = np.sort(sizes)
    slopes = np.diff(np.log([error_at(n) for n in sizes])) / np.diff(np.log(sizes))
    return columns("limit", exact(slopes[-1], slopes[-1] - slopes[-2]))


def _limit(method: str, rule: str, metric: str, r: float, b: float) -> dict[str, Any]:
    """The exponent in theory, and F's slope at huge n."""
    problem = make_source_problem(r, b, _FAR_DIMENSION)

    def log_error(log_amount: float, n: float) -> float:
        square = _formula(problem, n, method, metric, np.exp(log_amount), design=False)
        return float(np.log(square)) / (2 if metric == "norm" else 1)

    def error_at(n: float) -> float:
        start = np.log(_ruled(method, rule, n, r, b))
        if rule != "tuned":
            return np.exp(log_error(start, n))
        near, coarse = (start - 5, start + 5), {"xatol": 1e-2}
        least = scipy.optimize.minimize_scalar(log_error, bounds=near, args=n, options=coarse)
        return np.exp(least.fun)

    sizes = _FAR_EPOCHS ** (1 / rules.growth(method, "talk", r, b))
    return _last_slope(error_at, sizes) | {"exponent": rules.exponent(method, rule, metric, r, b)}


def _stop(cell: Cell, method: str, rule: str, metric: str, r: float, **changes: float) -> Stop:
    """Where a rule stops. "tuned" takes the stored amount at which F is least."""
    stored = cell["penalties" if method == "tikhonov" else "epochs"][0]
    formula = partial(_formula, problem_of(cell, r, **changes), cell["n"], method, metric)
    if rule == "tuned":
        position = int(formula(stored).argmin())
    else:
        position = int(np.searchsorted(stored, _ruled(method, rule, cell["n"], r, cell["b"])))
    return Stop(stored[position], position, float(formula(stored[position])))


def _errors(cell: Cell, name: str, r: float) -> np.ndarray:
    """One target's squared errors, with one row a replicate."""
    return cell[name][:, cell["smoothness"].index(r)].astype(float)


def _rates(run: Run, name: str, method: str, rule: str, metric: str) -> Iterator[dict[str, Any]]:
    for r in sorted(run[0]["smoothness"]):
        errors, predicted = {}, []
        for cell in run:
            stop = _stop(cell, method, rule, metric, r)
            errors[cell["n"]] = _errors(cell, name, r)[:, stop.position]
            predicted.append(stop.predicted)
        limit = _limit(method, rule, metric, r, run[0]["b"])
        yield {"rule": rule, "r": r} | series(errors, predicted, metric) | limit


@rc.metric
def cyclic_rates(cyclic_runs: Run) -> Table:
    cases = [(rule, metric) for rule in ("talk", "paper") for metric in ("norm", "risk")]
    return tidy(
        part
        for rule, metric in [*cases, ("tuned", "norm")]
        for part in _rates(cyclic_runs, metric, "cyclic", rule, metric)
    )


@rc.metric
def tikhonov_rates(spectral_runs: Run) -> Table:
    return tidy(
        part
        for rule in ("talk", "unsaturated", "tuned")
        for part in _rates(spectral_runs, "tikhonov_norm", "tikhonov", rule, "norm")
    )


@rc.metric
def tuned_errors(cyclic_runs: Run, spectral_runs: Run) -> Table:
    """Each replicate's squared norm, tuned by F. Batch descent stops when cyclic SGD should."""
    return tidy(
        {"method": method, "r": r, "n": cell["n"], "replicate": cell["replicate"]}
        | {"square": _errors(cell, name, r)[:, _stop(cell, tuned_as, "tuned", "norm", r).position]}
        for method, run, name, tuned_as in (
            ("cyclic", cyclic_runs, "norm", "cyclic"),
            ("batch", spectral_runs, "batch_norm", "cyclic"),
            ("tikhonov", spectral_runs, "tikhonov_norm", "tikhonov"),
        )
        for cell in run
        for r in cell["smoothness"]
    )


@rc.metric
def capacity_rates(capacity_runs: Run) -> Table:
    r, parts = capacity_runs[0]["r"], []
    for position, b in enumerate(capacity_runs[0]["decays"]):
        problem = problem_of(capacity_runs[0], r, b=b)
        risks = {cell["n"]: cell["risk"][:, position] for cell in capacity_runs}
        predicted = [
            float(predicted_error(problem, n, rules.epochs_of("capacity", n, r, b)).total)
            for n in risks
        ]
        limit = _limit("cyclic", "capacity", "risk", r, b)
        parts.append({"r": r, "b": b} | series(risks, predicted, "risk") | limit)
    return tidy(parts)


@rc.metric
def long_step_rates(long_step_runs: Run) -> Table:
    """Each way to spend a sum of steps, against the exponent of many short passes."""
    first, parts = long_step_runs[0], []
    r, b = first["r"], first["b"]
    near, far = problem_of(first, r), problem_of(first, r, d=_FAR_DIMENSION)

    def formula(problem: SourceProblem, split: str, n: Any) -> float:
        step, epochs = long_step_splits(n, r)[split]
        return float(predicted_error(problem, n, epochs, step=step, design=problem is near).total)

    for split in long_step_splits(first["n"], r):
        risks = {cell["n"]: cell[split] for cell in long_step_runs}
        parts.append(
            {"split": split, "r": r, "exponent": rules.exponent("cyclic", "talk", "risk", r, b)}
            | series(risks, [formula(near, split, n) for n in risks], "risk")
            | _last_slope(partial(formula, far, split), _FAR_EPOCHS ** (2 * r + 1))
        )
    return tidy(parts)


@rc.metric
def quiet_rates(cyclic_runs: Run) -> Table:
    """The tuned risk of the smoothest target at low noise, against F with and without its end."""
    r, noise = max(cyclic_runs[0]["smoothness"]), cyclic_runs[0]["low_noise"]
    risks, whole, cut = {}, [], []
    for cell in cyclic_runs:
        n, stop = cell["n"], _stop(cell, "cyclic", "tuned", "risk", r, noise=noise)
        risks[n] = _errors(cell, "quiet_risk", r)[:, stop.position]
        whole.append(stop.predicted)
        problem = problem_of(cell, r, noise=noise)
        cut.append(float(predicted_error(problem, n, stop.amount, design=False).total))
    return tidy(
        {"terms": terms, "r": r} | series(risks, predicted, "risk")
        for terms, predicted in ((3, whole), (2, cut))
    )


@rc.metric
def adaptive_rates(cyclic_runs: Run) -> Table:
    """Rules that do not know r, against the epoch that is tuned with F.

    The rule "fixed" is the talk's for the roughest target, whatever the target is.
    """
    smoothness, b, parts = sorted(cyclic_runs[0]["smoothness"]), cyclic_runs[0]["b"], []
    roughest = smoothness[0]

    def chosen(cell: Cell, rule: str, metric: str, r: float) -> np.ndarray:
        fixed = {"one epoch": 0, "fixed": _stop(cell, "cyclic", "talk", metric, roughest).position}
        return _errors(cell, metric, r)[:, fixed[rule]] if rule in fixed else _errors(cell, rule, r)

    for metric, choices in (
        ("risk", ("holdout", "fixed", "one epoch")),
        ("norm", ("lepskii", "fixed", "lepskii_bound")),
    ):
        for r in smoothness:
            tuned = [_stop(cell, "cyclic", "tuned", metric, r) for cell in cyclic_runs]
            about = {"r": r, "exponent": rules.exponent("cyclic", "tuned", metric, r, b)}
            for rule in choices:
                errors, ratios = {}, []
                for cell, best in zip(cyclic_runs, tuned, strict=True):
                    errors[cell["n"]] = chosen(cell, rule, metric, r)
                    least = _errors(cell, metric, r)[:, best.position]
                    excess = ratio(errors[cell["n"]], least, paired=True)
                    ratios.append(excess.map(np.sqrt) if metric == "norm" else excess)
                found = series(errors, [best.predicted for best in tuned], metric)
                parts.append({"rule": rule} | about | found | columns("ratio", ratios))
    return tidy(parts)


def _exact_risk(cell: Cell, run: Pass, d: int, n: int) -> float:
    schedule = one_pass_schedule(run.schedule, n, run.assumed, cell["b"])
    return one_pass_risk(problem_of(cell, run.r, d=d), *schedule, run.averaged)


def _pass_exponent(run: Pass, b: float) -> float:
    """The best exponent that the schedule's paper reaches, with a step that suits the target."""
    rule = "capacity" if run.schedule == "dieuleveut-bach" else "talk"
    return rules.exponent("cyclic", rule, "risk", run.r, b)


@rc.metric
def one_pass_rates(one_pass_runs: Run) -> Table:
    first, parts = one_pass_runs[0], []
    for position, run in enumerate(passes(first["rough"], first["smooth"])):
        risks = {cell["n"]: cell["risk"][:, position] for cell in one_pass_runs}
        found = series(risks, [_exact_risk(first, run, first["d"], n) for n in risks], "risk")
        parts.append(run._asdict() | found | {"exponent": _pass_exponent(run, first["b"])})
    return tidy(parts)


@rc.metric
def one_pass_limits(one_pass_runs: Run, *, largest: Count, d: Count) -> Table:
    """The slope of the exact risk on the rough target, as far out as n = ``largest``."""
    first = one_pass_runs[0]
    sizes = [max(1, largest // share) for share in (16, 4, 1)]
    return tidy(
        run._asdict()
        | _last_slope(partial(_exact_risk, first, run, d), sizes)
        | {"exponent": _pass_exponent(run, first["b"])}
        for run in passes(first["rough"], first["smooth"])
        if run.r == first["rough"]
    )


@rc.metric
def bound_slack(cyclic_runs: Run) -> Table:
    """The paper's whole bound at the talk's stopping time, for the roughest target."""
    parts = []
    for cell in cyclic_runs:
        r, delta = min(cell["smoothness"]), cell["delta"]
        problem, stop = problem_of(cell, r), _stop(cell, "cyclic", "talk", "norm", r)
        norms = np.sqrt(_errors(cell, "norm", r)[:, stop.position])
        bound = float(sum(error_bounds(problem, r, cell["n"], stop.amount, 1, delta)))
        rank = int((1 - delta) * (len(norms) - 1))
        quantile = bootstrap(lambda sample, k=rank: np.partition(sample, k)[k], norms)
        about = {"n": cell["n"], "bound": bound, "target": np.linalg.norm(problem.coef)}
        parts.append(about | columns("quantile", quantile))
    return tidy(parts)
