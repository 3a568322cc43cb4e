"""Epochs of the incremental gradient method for least squares, with features or with a kernel.

Each visit to a sample takes a step of γ/n. With features that is w ← w − (γ/n)(⟨w, x_i⟩ − y_i)x_i.
In the dual, where w = Σ α_i x_i, it is α_i ← α_i − (γ/n)((Kα)_i − y_i).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas

from ratecheck.base.jit import kernel, plain_kernel
from ratecheck.base.memory import require_memory
from ratecheck.solvers.multipass.affine import by_projection, by_squaring, octaves
from ratecheck.solvers.sgd.loop import least_squares_steps

Order = Literal["cyclic", "reshuffle", "replacement"]
Method = Literal["auto", "loop", "squaring", "krylov"]

MOST_EPOCHS = 2**62
_BLOCK = 16  # rows that one triangular solve handles
_VISITS = 2**16  # rows that one call of the loop visits, if the epochs are shorter
_EMPTY = np.empty(0)


@dataclass(frozen=True, eq=False)
class Design:
    """The features X or, in the dual, the kernel matrix K, as float64 in C order.

    Targets ``Y`` have one row a target. Nothing here checks its input.
    """

    matrix: np.ndarray
    dual: bool = False

    @cached_property
    def squared_norms(self) -> np.ndarray:
        """‖x_i‖² of each sample."""
        return self.matrix.diagonal() if self.dual else np.vecdot(self.matrix, self.matrix)

    @cached_property
    def scales(self) -> np.ndarray:
        """The mean square of each feature that is not zero; in the dual, of all together."""
        if self.dual:
            squares = np.abs(self.squared_norms).mean(keepdims=True)
        else:
            squares = np.einsum("ij,ij->j", self.matrix, self.matrix) / len(self.matrix)
        return squares[squares > 0] if squares.any() else np.ones(1)

    def safe_step(self) -> float:
        """1/κ, the largest γ that Rosasco and Villa's theorems allow."""
        kappa = float(np.abs(self.squared_norms).max())
        if not math.isfinite(kappa):
            raise ValueError("The squared norm of a sample overflows; rescale the features")
        return 1 / (kappa or 1)

    def diverged(self, Y: np.ndarray, state: np.ndarray) -> bool:
        """Whether an iterate fits the targets far worse than zero does."""
        with np.errstate(over="ignore", invalid="ignore"):
            return not np.linalg.norm(state @ self.matrix.T - Y) <= 10 * np.linalg.norm(Y)

    def epoch_map(self, Y: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
        """A and c such that a cyclic epoch is w ← w − Aw + c.

        Both are one epoch from zero: c on the targets, and A on the matrix's own columns.
        """
        n, size = self.matrix.shape
        if self.dual:
            system = self.matrix.copy()
            np.fill_diagonal(system, n / step)
            # Solving the transposed system from the right spares two copies to Fortran's order.
            sides = np.hstack([self.matrix, Y.T])
            both = blas.dtrsm(1.0, system.T, sides.T, side=1, overwrite_b=True).T
        else:
            both = _epoch_by_blocks(self.matrix, np.ascontiguousarray(Y), step / n)
        return both[:, :size], both[:, size:].T

    def choose(self, horizon: int, targets: int, order: Order) -> Method:
        """The quickest method that is accurate for this many epochs."""
        n, size = self.matrix.shape
        if order != "cyclic" or horizon <= 8:
            return "loop"
        # Squaring is accurate for each feature on its own scale, and a Krylov space is not.
        uneven = horizon > 2**20 and size <= n and self.scales.max() > 1e5 * self.scales.min()
        small = size <= min(128, 4 * targets * math.sqrt(horizon))
        return "squaring" if small or uneven else "krylov"

    def iterates(
        self,
        Y: np.ndarray,
        epochs: np.ndarray,
        step: float,
        order: Order = "cyclic",
        rng: np.random.Generator | None = None,
        method: Method = "auto",
        tol: float = 1e-12,
    ) -> Iterator[np.ndarray]:
        """From zero, the iterates after increasing ``epochs``, an octave of them at a time."""
        Y = np.ascontiguousarray(Y)
        if method == "auto":
            method = self.choose(int(epochs[-1]), len(Y), order)
        if method == "squaring":
            return by_squaring(*self.epoch_map(Y, step), epochs)
        if method == "krylov":
            return self.projected(Y, epochs, step, tol)
        return self._looped(Y, epochs, step, order, np.random.default_rng(rng))

    def path(self, Y: np.ndarray, epochs: ArrayLike, step: float, **options: Any) -> np.ndarray:
        """All of ``iterates``, of shape (epochs, targets, dimension)."""
        blocks = self.iterates(Y, np.asarray(epochs), step, **options)
        return np.concatenate(list(blocks))

    def _visit(self, y: np.ndarray, rows: np.ndarray, steps: np.ndarray, w: np.ndarray) -> None:
        if self.dual:
            _dual_steps(self.matrix, y, rows, steps, w, np.zeros_like(w))
        else:
            least_squares_steps(self.matrix, y, rows, steps, _EMPTY, w, _EMPTY)

    def _looped(
        self, Y: np.ndarray, epochs: np.ndarray, step: float, order: Order, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        n, size = self.matrix.shape
        at_once = min(max(1, _VISITS // n), int(np.diff(epochs, prepend=0).max()))
        cycles, steps = np.tile(np.arange(n), (at_once, 1)), np.full(at_once * n, step / n)
        state, done = np.zeros((len(Y), size)), 0
        for octave in octaves(epochs):
            block = []
            for epoch in epochs[octave].tolist():
                while done < epoch:
                    rows = cycles[: epoch - done]
                    if order == "reshuffle":
                        rows = rng.permuted(rows, axis=1)
                    elif order == "replacement":
                        rows = rng.integers(n, size=rows.shape)
                    for y, w in zip(Y, state, strict=True):
                        self._visit(y, rows.ravel(), steps[: rows.size], w)
                    done += len(rows)
                block.append(state.copy())
            if block:
                yield np.array(block)

    def projected(
        self,
        Y: np.ndarray,
        epochs: np.ndarray,
        step: float,
        tol: float | np.ndarray,
        most: float = np.inf,
    ) -> Iterator[np.ndarray]:
        """Cyclic iterates from Krylov spaces, as far as ``most`` vectors a target reach."""
        n, size = self.matrix.shape
        rows, steps, zeros = np.arange(n), np.full(n, step / n), np.zeros(n)

        def apply(v: np.ndarray) -> np.ndarray:
            """Av is what an epoch on zero targets takes from v."""
            w = v.copy()
            if self.dual:
                taken = np.zeros(n)
                _dual_steps(self.matrix, zeros, rows, steps, w, taken)
                return taken
            self._visit(zeros, rows, steps, w)
            return v - w

        firsts = np.zeros((len(Y), size))
        for y, first in zip(Y, firsts, strict=True):
            self._visit(y, rows, steps, first)
        paths = [by_projection(apply, first, epochs, tol, most) for first in firsts]
        return (np.hstack(blocks) for blocks in zip(*paths, strict=False))


def epoch_grid(last: int, dense: int = 8) -> np.ndarray:
    """Every epoch up to ``dense``, then four in each octave, and ``last``."""
    spaced = np.arange(4, 8) << np.arange(max(0, last.bit_length() - 2))[:, None]
    grid = np.union1d(np.arange(1, min(dense, last) + 1), spaced)
    return np.append(grid[grid < last], last)


def epoch_path(
    X: ArrayLike,
    y: ArrayLike,
    epochs: ArrayLike,
    *,
    step: float | Literal["auto"] = "auto",
    order: Order = "cyclic",
    precomputed: bool = False,
    method: Method = "auto",
    random_state: int | np.random.Generator | None = None,
) -> np.ndarray:
    """The iterates of the incremental gradient method for least squares, from zero.

    No intercept is fitted.

    Parameters
    ----------
    X : array of shape (n_samples, n_features), or (n_samples, n_samples) if ``precomputed``
    y : array of shape (n_samples,) or (n_samples, n_targets)
    epochs : int or array of int
        The numbers of passes after which the iterate is wanted, in any order.
    step : float or "auto", default="auto"
        γ; each sample takes a step of γ/n. "auto" is 1/max‖x_i‖².
    order : {"cyclic", "reshuffle", "replacement"}, default="cyclic"
    precomputed : bool, default=False
        Whether ``X`` is a kernel matrix K. The result is then α, and the fitted values are Kα.
    method : {"auto", "loop", "squaring", "krylov"}, default="auto"
        "loop" takes every step. The other two need the cyclic order, in which an epoch is one
        fixed affine map. "squaring" forms it by triangular solves and squares it; "krylov" does
        so within a small subspace. All give the same iterates, up to rounding.
    random_state : int, Generator or None, default=None

    Returns
    -------
    ndarray of shape (*epochs.shape, n_features) or (*epochs.shape, n_features, n_targets)
    """
    matrix, targets = checked_samples(X, y)
    counts = np.asarray(epochs)
    if precomputed and matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"A kernel matrix must be square, not of shape {matrix.shape}")
    if not (
        counts.size
        and counts.dtype.kind in "iu"
        and np.all((counts >= 0) & (counts <= MOST_EPOCHS))
    ):
        raise ValueError(f"epochs must be whole numbers from 0 to 2**62, not {epochs!r}")
    for name, value, kind in (("order", order, Order), ("method", method, Method)):
        if value not in get_args(kind):
            raise ValueError(f"{name} must be one of {get_args(kind)}, not {value!r}")
    if order != "cyclic" and method not in ("auto", "loop"):
        raise ValueError(f"method={method!r} needs order='cyclic'")
    if step != "auto" and (isinstance(step, str) or not 0 < step < math.inf):
        raise ValueError(f"step must be 'auto' or a positive number, not {step!r}")

    if method == "squaring":
        require_memory(32 * matrix.shape[1] ** 2, "Squaring an epoch", "Use method='krylov'.")

    design = Design(matrix, precomputed)
    gamma = design.safe_step() if step == "auto" else float(step)
    wanted = np.unique(np.maximum(counts, 1)).astype(np.int64)
    Y, rng = np.atleast_2d(targets.T), np.random.default_rng(random_state)
    path = design.path(Y, wanted, gamma, order=order, rng=rng, method=method)
    require_stable(design, Y, path[-1], gamma, int(wanted[-1]))
    chosen = np.swapaxes(path[np.searchsorted(wanted, counts)], -1, -2)
    chosen = np.where(counts[..., None, None] > 0, chosen, 0)
    return chosen if targets.ndim == 2 else chosen[..., 0]


def checked_samples(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Finite features and targets with one row a sample, as the compiled loops take them."""
    matrix, targets = (np.asarray_chkfinite(a, dtype=float, order="C") for a in (X, y))
    if matrix.ndim != 2 or targets.ndim not in (1, 2) or len(matrix) != len(targets):
        raise ValueError(
            f"X must be a matrix and y have one row for each of its rows, not shapes "
            f"{matrix.shape} and {targets.shape}"
        )
    if not (matrix.size and targets.size):
        raise ValueError("X and y must not be empty")
    return matrix, targets


def require_stable(design: Design, Y: np.ndarray, last: np.ndarray, step: float, t: int) -> None:
    """Refuse an iterate that has diverged, and name the likely cause."""
    if not design.diverged(Y, last):
        return
    if step > design.safe_step():
        cure = f"Lower step, which is {step:.3g}; 'auto' is {design.safe_step():.3g}."
    else:
        cure = "The kernel is indefinite, or the data are singular to rounding; take fewer epochs."
    raise ValueError(f"The iteration diverged within {t:,} epochs. {cure}")


@plain_kernel(reorder=True)
def _dual_steps(
    K: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    alpha: np.ndarray,
    taken: np.ndarray,
) -> None:
    """Visit ``rows``. ``taken`` sums what leaves ``alpha``, free of cancellation."""
    for k in range(rows.size):
        row = np.uintp(rows[k])
        fitted = 0.0
        for j in range(alpha.size):
            fitted += K[row, j] * alpha[j]
        move = steps[k] * (fitted - y[row])
        alpha[row] -= move
        taken[row] += move


def _epoch_by_blocks(X: np.ndarray, Y: np.ndarray, rate: float) -> np.ndarray:
    """One epoch from zero on the targets [X | Yᵀ].

    Within a block of rows the moves solve (I/rate + L) moves = residuals, where L is the strict
    lower triangle of the block's Gram matrix, so nearly all the work is matrix products.
    """
    size, width = X.shape[1], X.shape[1] + len(Y)
    state, change = np.zeros((2, size, width))
    shapes = (_BLOCK, size), (size, _BLOCK), (_BLOCK, _BLOCK), (_BLOCK, width)
    _block_steps(X, Y, rate, state, change, *map(np.empty, shapes))
    return state


@kernel(reorder=True)
def _block_steps(
    X: np.ndarray,
    Y: np.ndarray,
    rate: float,
    state: np.ndarray,
    change: np.ndarray,
    block: np.ndarray,
    transposed: np.ndarray,
    gram: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Update ``state``; the later arrays are room to work in.

    All three products have one form, which is compiled once. Rows of zeros fill the last block.
    """
    for start in range(0, len(X), _BLOCK):
        count = _copy_block(X[start:], block, transposed)
        np.dot(block, state, moves)
        np.dot(block, transposed, gram)
        _solve_moves(block, Y, start, count, gram, rate, moves)
        np.dot(transposed, moves, change)
        for i in range(len(state)):
            for j in range(state.shape[1]):
                state[i, j] += change[i, j]


@plain_kernel
def _copy_block(rows: np.ndarray, block: np.ndarray, transposed: np.ndarray) -> int:
    count = min(len(rows), _BLOCK)
    for i in range(_BLOCK):
        for j in range(len(transposed)):
            block[i, j] = transposed[j, i] = rows[i, j] if i < count else 0.0
    return count


@plain_kernel(reorder=True)
def _solve_moves(
    block: np.ndarray,
    Y: np.ndarray,
    start: int,
    count: int,
    gram: np.ndarray,
    rate: float,
    moves: np.ndarray,
) -> None:
    """Replace the block's fitted values by its moves."""
    size = block.shape[1]
    for i in range(count):
        move = moves[i]
        for j in range(size):
            move[j] = rate * (block[i, j] - move[j])
        for j in range(len(Y)):
            move[size + j] = rate * (Y[j, start + i] - move[size + j])
        for k in range(i):
            overlap, earlier = rate * gram[i, k], moves[k]
            for j in range(len(move)):
                move[j] -= overlap * earlier[j]
