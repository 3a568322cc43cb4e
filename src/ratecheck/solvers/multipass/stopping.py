"""Choosing the number of epochs from the data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

import numpy as np

from ratecheck.base.memory import require_memory
from ratecheck.solvers.multipass.approximate import approximate_iterates
from ratecheck.solvers.multipass.epochs import MOST_EPOCHS, Design, Order, epoch_grid
from ratecheck.solvers.multipass.lepskii import lepskii, noise_levels
from ratecheck.solvers.multipass.spectral import Spectrum

# A search ends once it has run this many times longer than its best epoch, and got this much
# worse or has no more than that share left to gain.
_PATIENCE, _WORSE = 4, 1.25
# Validation errors within this factor count as equal, and the earlier epoch wins.
_TIE = 1 + 1e-6
# Once little signal is left, a curve that falls by less than this share in an octave has arrived.
_LEVEL = 0.01
# A curve that moves by less than this share in an octave has converged.
_STILL = 1e-10
# One fold of this many samples is enough, if its error only falls, to this share of its start.
_ENOUGH, _NEGLIGIBLE = 100, 1e-3
# The most groups of a fold's samples whose errors are kept apart, for a standard error.
_GROUPS = 256
# The multiplications that one search in a random order may take by default.
_WORK = 1e10
# Rounding in one epoch is about 1e-16, and adds up over the epochs.
_RESOLVED = 1e12
# The most samples whose leave-one-out errors are worked out.
_LEFT_OUT = 4000


@dataclass(frozen=True, eq=False)
class Fold:
    """Samples to fit, and held-out ones whose prediction is ``state @ probe.T``."""

    design: Design
    Y: np.ndarray
    probe: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen epoch, and whether the search stopped while later ones could still be better."""

    epoch: int
    cut_short: bool
    epochs: np.ndarray
    errors: np.ndarray | None = None


def horizon(design: Design, step: float, order: Order) -> int:
    """The most epochs worth searching: what double precision resolves, or a loop can afford."""
    if order == "cyclic":
        return math.ceil(min(MOST_EPOCHS, max(1024, _RESOLVED / step / design.scales.min())))
    n, size = design.matrix.shape
    return max(1024, int(_WORK / (n * (size + 100))))


def by_holdout(
    folds: Sequence[Fold],
    last: int,
    step: float,
    order: Order,
    rng: np.random.Generator,
    slowest: float,
) -> Choice:
    """The epoch at the bottom of the validation curve of all folds together.

    The curve can be flat, or rise, before a small feature or eigenvalue is reached. So no search
    gives up before γt times the least mean square of a feature, ``slowest``, is 1, and one that
    squares the features' map, at little cost, goes on to convergence.
    """
    epochs, design = epoch_grid(last), folds[0].design
    paths = [approximate_iterates(f.design, f.Y, epochs, step, order, rng, 1e-3) for f in folds]
    if order == "cyclic" and len(folds) > 1 and len(folds[0].probe) >= _ENOUGH:
        paths[0], ahead = tee(paths[0])
        if _noiseless(folds[0], ahead):
            folds, paths = folds[:1], paths[:1]
    exhaustive = not design.dual and design.choose(last, len(folds[0].Y), order) == "squaring"
    count, parts = sum(fold.held_out.size for fold in folds), []
    errors, finished = np.empty(0), False
    for blocks in zip(*paths, strict=False):
        with np.errstate(over="ignore", invalid="ignore"):
            parts.append(np.hstack(list(map(_grouped_errors, folds, blocks, strict=True))) / count)
            latest = parts[-1].sum(axis=1)
        errors = np.append(errors, np.where(np.isfinite(latest), latest, np.inf))
        least, now = errors.min(), int(epochs[len(errors) - 1])
        reached = step * now * slowest >= 1
        if finished := errors[-1] == np.inf:
            break
        converged = len(latest) > 1 and np.ptp(latest) <= _STILL * errors[0]
        # Cyclic epochs are cheap enough to cross any plateau. The others stop on one.
        hopeless = (
            not exhaustive
            and now >= _PATIENCE * int(epochs[np.argmax(errors <= _TIE * least)])
            and (
                order != "cyclic"
                or errors[-1] > _WORSE * least
                or _spent(folds[0], blocks[0], least)
            )
        )
        arrived = bool(
            not exhaustive
            and len(latest) > 1
            and errors[:-4].min(initial=np.inf) < (1 + _LEVEL) * least
            and np.ptp(latest) < _LEVEL * least
            and _spent(folds[0], blocks[0], least)
        )
        if finished := reached and (converged or hopeless or arrived):
            break
    epochs = epochs[: len(errors)]
    best = int(epochs[_first_deep_dip(errors, np.vstack(parts))]) if least < np.inf else 1
    if finished:
        return Choice(best, False, epochs, errors)
    # What the last octave gained is a guide to what more epochs would.
    halfway = errors[: np.searchsorted(epochs, now / 2, "right")].min(initial=np.inf)
    improving = halfway - least > 1e-3 * least + _STILL * errors[0]
    resolvable = step * now * slowest < _RESOLVED / 2
    return Choice(best, (improving and resolvable) or not reached, epochs, errors)


def _noiseless(fold: Fold, path: Iterator[np.ndarray]) -> bool:
    """Whether the error falls to next to nothing and stays, which leaves no minimum to locate."""
    start, error = np.sum(fold.held_out**2), np.inf
    for block in path:
        with np.errstate(over="ignore", invalid="ignore"):
            before, error = error, _grouped_errors(fold, block[-1:]).sum()
        if abs(before - error) <= _STILL * start:
            break
        stalled = _NEGLIGIBLE * start < error < start / 2 and error > 0.98 * before
        if stalled or not error < 1.01 * before:
            return False
    return bool(error < _NEGLIGIBLE * start)


def _spent(fold: Fold, states: np.ndarray, least: float) -> bool:
    """Whether the training error, which holds all the signal still to be found, is small."""
    return bool(np.mean((states[-1] @ fold.design.matrix.T - fold.Y) ** 2) < (_WORSE - 1) * least)


def _grouped_errors(fold: Fold, states: np.ndarray) -> np.ndarray:
    """For each state, the sum of squared errors in each group of held-out samples."""
    residuals = (states.reshape(-1, states.shape[2]) @ fold.probe.T).reshape(*states.shape[:2], -1)
    residuals -= fold.held_out
    starts = np.arange(0, len(fold.probe), 1 + len(fold.probe) // _GROUPS)
    return np.add.reduceat(np.einsum("stn,stn->sn", residuals, residuals), starts, axis=1)


def _first_deep_dip(errors: np.ndarray, groups: np.ndarray) -> int:
    """The first dip of the curve that is within a standard error of the lowest.

    On few samples a late dip is often luck, and the model there has far more variance.
    """
    lowest = int(np.argmax(errors <= _TIE * errors.min()))
    for at in range(lowest):
        # A dip is the least of the two octaves on either side of it.
        if errors[at] == errors[max(0, at - 8) : at + 9].min():
            gaps = groups[at] - groups[lowest]
            if gaps.sum() <= math.sqrt(gaps.size) * gaps.std():
                return at
    return lowest


def by_balancing(
    design: Design,
    Y: np.ndarray,
    last: int,
    step: float,
    order: Order,
    rng: np.random.Generator,
    slowest: float,
    noise: float | None,
    centred: bool,
) -> Choice:
    """Lepskii's choice for the coefficients or for the fitted values, whichever is later.

    The thresholds assume even noise, and uneven noise crosses them late in a long path. So the
    path ends at four times the epoch with the least leave-one-out error for gradient flow, whose
    residuals also estimate the noise if it is not given.
    """
    size = design.matrix.shape[1]
    require_memory(32 * size**2, f"Decomposing a {size:,} × {size:,} matrix", "Use 'holdout'.")
    spectrum, epochs = Spectrum(design.matrix, Y, design.dual), epoch_grid(last)
    if not spectrum.values.size:
        return Choice(1, False, epochs[:1])
    at, estimate = _leave_one_out(design, spectrum, Y, spectrum.learnt(step, epochs), centred, rng)
    noise = estimate if noise is None else noise * math.sqrt(len(Y))
    epochs = epochs[epochs // 4 <= epochs[at]]
    path = np.concatenate(list(approximate_iterates(design, Y, epochs, step, order, rng, 1e-6)))
    epochs = epochs[: len(path)]
    # Coordinates along T̂'s eigenvectors, in which the norm is Euclidean.
    coordinates = np.tensordot(path, spectrum.vectors, 1)
    if design.dual:
        coordinates *= np.sqrt(spectrum.n * spectrum.values)
    finite = np.isfinite(coordinates).all(axis=(1, 2))
    if not finite[0]:
        return Choice(1, False, epochs[:1])
    coordinates, epochs = coordinates[finite], epochs[finite]
    # The norm of a noisy vector can rest on one direction, so it gets twice its typical size.
    # The fitted values spread their noise evenly, and typical is enough.
    index = max(
        lepskii(
            coordinates * spectrum.values ** (power / 2),
            factor * noise_levels(spectrum, step, epochs, noise, power),
        )
        for power, factor in ((0, 2), (1, 1))
    )
    reached = step * last * slowest >= 1 and slowest > 1e-14 * spectrum.values[-1]
    return Choice(int(epochs[index]), 2 * int(epochs[index]) > last or not reached, epochs)


def _leave_one_out(
    design: Design,
    spectrum: Spectrum,
    Y: np.ndarray,
    learnt: np.ndarray,
    centred: bool,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """The row of ``learnt`` with the least leave-one-out error, and the noise left there."""
    n, values = spectrum.n, spectrum.values
    rows = rng.choice(n, min(n, _LEFT_OUT), replace=False)
    # Those rows of K's unit eigenvectors, and the targets along them.
    if design.dual:
        vectors, along = spectrum.vectors[rows], n * spectrum.pull
    else:
        vectors = design.matrix[rows] @ spectrum.vectors / np.sqrt(n * values)
        along = spectrum.pull * np.sqrt(n / values)
    residuals = Y[:, rows] - np.tensordot(learnt[:, None] * along, vectors, (2, 1))
    squares, free = np.sum(residuals**2, axis=1), 1 - centred / n - learnt @ vectors.T**2
    # Once a sample is interpolated, its leave-one-out error is 0/0.
    scores = np.where(free > 1e-6, squares / np.maximum(free, 1e-6) ** 2, np.inf).mean(axis=1)
    at = int(np.argmax(scores <= _TIE * scores.min()))
    return at, math.sqrt(np.mean(squares[at] / np.maximum(free[at], 1e-6)))
