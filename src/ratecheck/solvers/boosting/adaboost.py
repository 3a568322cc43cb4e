"""AdaBoost whose weak learners are the columns of X: greedy descent on the exponential loss.

With A the rows yᵢxᵢ divided by their largest absolute entry, and b = 0 at first, a round is::

    w ∝ exp(−Ab), summing to 1;    g = Aᵀw;    j = argmax |gⱼ|;    bⱼ += learning_rate · gⱼ

This is the variant of Chinot, Kuchelmeister, Löffler and van de Geer (arXiv 2105.02083).

A column whose entries are mostly small, such as a word's counts, gets tiny steps by that rule. A
*relative* step divides gⱼ by Σ wᵢ|Aᵢⱼ|. It is the same for a column of ±1, and up to a learning
rate of 1 it too lowers the loss: by convexity, exp(−sa) ≤ 1 − |a| + |a|·exp(−s·sign a).
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ratecheck.base.jit import kernel, plain_kernel
from ratecheck.base.memory import require_memory
from ratecheck.solvers.boosting.integer_products import padded_zeros
from ratecheck.solvers.boosting.screening import (
    NO_EDGE,
    Screen,
    best_column,
    first_best,
    new_screen,
)
from ratecheck.solvers.boosting.sketch import Sketch, edge
from ratecheck.solvers.boosting.sparse_rounds import boost_sparse, least
from ratecheck.solvers.moments import Matrix
from ratecheck.solvers.sparse_columns import Lines, add_line, centred_columns, lines, scaled
from ratecheck.solvers.tiles import tiles

# The Taylor series of 2^f, highest power first: exact to rounding for |f| ≤ ½.
_EXP2 = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))
# Adding this to a whole number k leaves the exponent of 2^k in the lowest bits of the sum. A cast
# to an integer would do too, but it vectorises only with AVX-512.
_BIAS = 2.0**52 + 1023
# Compiled code cannot be interrupted, so it returns after rounds × entries of A reach this.
_STRETCH = 10**10
# Up to this many columns a full search beats the screen. It takes this many rows at a time.
_FEW, _BLOCK = 24, 1024
# The index of each column, and room for its edge.
_Tally = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class BoostingPath:
    """Round t added ``steps[t]`` to coefficient ``columns[t]``.

    ``converged`` says that the path is shorter than was asked for, because no column had an edge
    left. That happens only on inseparable data, and later rounds would change nothing.
    """

    columns: np.ndarray
    steps: np.ndarray
    n_features: int
    converged: bool

    @property
    def coef(self) -> np.ndarray:
        """The coefficients after the last round."""
        return self.coef_at([len(self.steps)])[0]

    def coef_at(self, rounds: ArrayLike) -> np.ndarray:
        """One row of coefficients for each number of rounds, in the order given."""
        counts = np.asarray(rounds, dtype=np.int64)
        if (counts < 0).any():
            raise ValueError(f"Numbers of rounds cannot be negative, got {counts.min()}.")
        coefs = np.empty((len(counts), self.n_features))
        coef, done = np.zeros(self.n_features), 0
        for row in np.argsort(counts):
            np.add.at(coef, self.columns[done : counts[row]], self.steps[done : counts[row]])
            coefs[row], done = coef, counts[row]
        return coefs


def published_rounds(n: int, p: int, sparsity: int, flips: int, learning_rate: float) -> int:
    """The number of rounds in the simulations of Chinot et al."""
    return int((n * math.sqrt(sparsity + flips)) ** (2 / 3) * math.log(p) / learning_rate**2)


@plain_kernel(reorder=True)
def _exponentiate(margins: np.ndarray, shift: float, weights: np.ndarray) -> float:
    """Set the weights to exp(shift − margins), and return their sum.

    The exponential is spelt out because a call to libm would keep the loop from vectorising.
    """
    total = 0.0
    for i in range(len(margins)):
        power = max((shift - margins[i]) * (1 / math.log(2)), -500.0)
        whole = np.floor(power + 0.5)
        value = 0.0
        for term in _EXP2:
            value = value * (power - whole) + term
        exponent = np.float64(whole + _BIAS).view(np.int64)
        weights[i] = value * np.int64(exponent << 52).view(np.float64)
        total += weights[i]
    return total


@plain_kernel
def _full_search(
    columns: np.ndarray, tally: _Tally, margins: np.ndarray, shift: float, weights: np.ndarray
) -> tuple[int, float, float]:
    """The best column, its edge and the sum of the weights, a cached block at a time."""
    (indices, edges), total = tally, 0.0
    for j in range(len(edges)):
        edges[j] = 0.0
    for start in range(0, len(margins), _BLOCK):
        block = weights[start : start + _BLOCK]
        total += _exponentiate(margins[start : start + _BLOCK], shift, block)
        for j in range(len(columns)):
            edges[j] += edge(columns[j, start : start + _BLOCK], block)
    winner, value = first_best(indices, edges, len(edges))
    return winner, value / total, total


@plain_kernel(reorder=True)
def _mean_size(column: np.ndarray, weights: np.ndarray) -> float:
    size, total = 0.0, 0.0
    for i in range(len(weights)):
        size += weights[i] * abs(column[i])
        total += weights[i]
    return size / total


@plain_kernel
def _boost(
    columns: np.ndarray,
    screen: tuple[Sketch, Screen] | None,
    tally: _Tally | None,
    weights: np.ndarray,
    margins: np.ndarray,
    learning_rate: float,
    relative: bool,
    chosen: np.ndarray,
    steps: np.ndarray,
) -> int:
    """Fill ``chosen`` and ``steps``, updating the margins. Return the number of rounds made.

    One of ``screen`` and ``tally`` is None, and numba leaves out the search that needs it.
    ``weights`` is room to work in.
    """
    shift = least(margins)
    for t in range(len(steps)):
        if tally is not None:
            j, best, total = _full_search(columns, tally, margins, shift, weights)
        if screen is not None:
            total = _exponentiate(margins, shift, weights)
            inverse = 1 / total
            for i in range(len(weights)):
                weights[i] *= inverse
            j, best = best_column(screen[0], screen[1], weights)
        if abs(best) < NO_EDGE:
            return t
        if relative:
            best /= _mean_size(columns[j], weights)
        chosen[t] = j
        steps[t] = step = learning_rate * best
        for i in range(len(margins)):
            margins[i] += step * columns[j, i]
        # After a small step, the shift at which the last weights summed to one averts overflow.
        shift = shift - math.log(total) if abs(step) <= 1 else least(margins)
    return len(steps)


class Booster:
    """A run of up to ``n_rounds`` rounds, which can be made in stages, on `signed_columns`.

    The rows' ``weights`` are positive. They enter as ``margins`` that start at −log(weights).
    """

    def __init__(
        self,
        columns: Matrix,
        learning_rate: float,
        n_rounds: int,
        weights: np.ndarray | None = None,
        relative: bool = False,
    ) -> None:
        require_memory(24 * n_rounds, f"A path of {n_rounds:,} rounds", "Lower n_rounds.")
        if not learning_rate * n_rounds < 1e300:
            raise ValueError(f"learning_rate={learning_rate} would overflow the margins.")
        self._width, n = columns.shape
        aligned = padded_zeros(1, n, float)[0, :n]
        if not isinstance(columns, np.ndarray):
            self._boost = partial(boost_sparse, lines(columns), lines(columns.T))
        elif self._width > _FEW:
            self._boost = partial(_boost, columns, new_screen(columns), None, aligned)
        else:
            tally = np.arange(self._width), np.empty(self._width)
            self._boost = partial(_boost, columns, None, tally, aligned)
        self._stretch = 1 + _STRETCH // (columns.size + self._width)
        self._rule = float(learning_rate), bool(relative)
        self._chosen, self._steps = np.empty(n_rounds, np.int64), np.empty(n_rounds)
        self._done, self._converged = 0, False
        self.margins = np.zeros(n) if weights is None else -np.log(weights)

    def loss(self) -> float:
        """The exponential loss, summed with the rows' weights."""
        with np.errstate(over="ignore"):
            return float(np.exp(-self.margins).sum())

    def run_to(self, rounds: int) -> BoostingPath:
        """Go on until that many rounds are made in all. Steps are in the units of the columns."""
        rounds = min(rounds, len(self._steps))
        while self._done < rounds and not self._converged:
            stop = min(rounds, self._done + self._stretch)
            out = self._chosen[self._done : stop], self._steps[self._done : stop]
            self._done += self._boost(self.margins, *self._rule, *out)
            self._converged = self._done < stop
        made = slice(self._done)
        return BoostingPath(self._chosen[made], self._steps[made], self._width, self._converged)


def signed_columns(
    X: Matrix, y: np.ndarray, width: ArrayLike, centre: ArrayLike = 0.0, constant: bool = False
) -> Matrix:
    """Aᵀ: a row y·(column − centre)/width for each column of X, then y itself if ``constant``.

    For boosting, the widths must bring every entry into [−1, 1]. Sparse X gives CSR.
    """
    n, p = X.shape
    if not isinstance(X, np.ndarray):
        signed = scaled(centred_columns(X, np.broadcast_to(centre, p)), width, y)
        return sparse.vstack([signed, sparse.csr_array(y[None])], "csr") if constant else signed
    columns = np.empty((p + constant, n))
    columns[p:] = y
    centres, widths = (np.broadcast_to(value, p)[:, None] for value in (centre, width))
    for rows, features in tiles(X):
        tile = columns[:p][features, rows]
        tile[:] = X[rows, features].T
        tile -= centres[features]
        tile /= widths[features]
        tile *= y[rows]
    return columns


def adaboost(X: Matrix, y: np.ndarray, learning_rate: float, n_rounds: int) -> BoostingPath:
    """Run ``n_rounds`` rounds on labels ``y`` of ±1. Steps are in the units of X."""
    width = max(float(X.max()), -float(X.min())) or 1.0
    if not math.isfinite(width):
        raise ValueError("X contains NaN or infinity.")
    path = Booster(signed_columns(X, y, width), learning_rate, n_rounds).run_to(n_rounds)
    return replace(path, steps=path.steps / width)


def margin_path(
    columns: Matrix, chosen: np.ndarray, steps: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """min(Ab) / Σ costsⱼ|bⱼ| after each round, or −∞ while that sum is zero."""
    used, positions = np.unique(chosen, return_inverse=True)
    taken = lines(sparse.csr_array(columns[used]))
    return _margin_path(taken, np.zeros(columns.shape[1]), positions, steps, costs[used])


@kernel
def _margin_path(
    columns: Lines, margins: np.ndarray, chosen: np.ndarray, steps: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    coef, norm, path = np.zeros(len(costs)), 0.0, np.empty(len(steps))
    for t in range(len(steps)):
        j = chosen[t]
        norm += costs[j] * (abs(coef[j] + steps[t]) - abs(coef[j]))
        coef[j] += steps[t]
        add_line(columns, j, steps[t], margins)
        path[t] = least(margins) / norm if norm > 0 else -np.inf
    return path
