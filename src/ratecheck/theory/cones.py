"""p-positive definiteness: the condition under which a small gradient step contracts the p-norm."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

# The search starts from this many eigenvectors, least dominant rows and random points.
_STARTS = 6


@dataclass(frozen=True)
class Definiteness:
    """What is known of m_p, the infimum of ``v @ Q @ signed_power(v, p - 1)`` over unit ``v``.

    Attributes
    ----------
    margin : float
        m_p itself for p = 1 and 2. Otherwise the least value found, which is at least m_p.
    witness : ndarray
        A vector of p-norm 1 that attains ``margin``.
    lower_bound : float
        Riesz and Thorin's bound m_p ≥ (2/p − 1) m_1 + (2 − 2/p) m_2.
    definite : bool
        Whether the margin is positive by more than rounding.
    certain : bool
        Whether the witness or the bound proves that answer. If not, it is "numerically yes".
    """

    margin: float
    witness: np.ndarray
    lower_bound: float
    definite: bool
    certain: bool


def signed_power(v: ArrayLike, q: float) -> np.ndarray:
    """``sign(v) * |v|**q`` for each entry, with ``q >= 0``. Zero stays zero."""
    if not q >= 0:
        raise ValueError(f"q must be at least 0, not {q}")
    values = np.asarray(v, dtype=float)
    return np.sign(values) * np.abs(values) ** q


def p_definiteness(Q: ArrayLike, p: float) -> Definiteness:
    """Test whether a symmetric matrix is p-positive definite.

    The margin m_p gives ``‖I − γQ‖_p = 1 − γ m_p + o(γ)``. It grows with p, from diagonal
    dominance at p = 1 to the least eigenvalue at p = 2. In between, L-BFGS searches for it from
    several fixed starts.

    Parameters
    ----------
    Q : array of shape (d, d)
    p : float in [1, 2]

    Returns
    -------
    Definiteness
    """
    matrix = np.asarray_chkfinite(Q, dtype=float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise ValueError(f"Q must be a square matrix, not of shape {matrix.shape}")
    if not 1 <= p <= 2:
        raise ValueError(f"p must lie between 1 and 2, not {p}")
    size = np.abs(matrix).max() or 1.0
    if np.abs(matrix - matrix.T).max() > 1e-6 * size:
        raise ValueError("Q must be symmetric")
    matrix = (matrix / size + matrix.T / size) / 2

    diagonal = np.diag(matrix)
    dominance = diagonal + np.abs(diagonal) - np.abs(matrix).sum(axis=1)
    rows = np.argsort(dominance)[:_STARTS]
    values, vectors = np.linalg.eigh(matrix)
    bound = (2 / p - 1) * dominance.min() + (2 - 2 / p) * values[0]
    if p == 1:
        margin, witness = bound, _against_row(matrix, rows[0], 1e-20)
    elif p == 2:
        margin, witness = bound, vectors[:, 0]
    else:
        starts = [
            *vectors.T[:_STARTS],
            *(_against_row(matrix, i, lean / len(matrix)) for i in rows for lean in (1e-3, 1)),
            *np.random.default_rng(0).normal(size=(_STARTS, len(matrix))),
        ]
        margin, witness = min((_descend(matrix, p, v) for v in starts), key=lambda end: end[0])
    rounding = 4 * len(matrix) * np.finfo(float).eps
    definite = bool(margin > rounding)
    certain = not definite or bool(bound > rounding)
    witness = witness / np.linalg.norm(witness, p)
    return Definiteness(float(margin * size), witness, float(bound * size), definite, certain)


def _against_row(matrix: np.ndarray, row: int, lean: float) -> np.ndarray:
    """A unit coordinate vector that leans against the signs of its row."""
    v = -lean * np.sign(matrix[row])
    v[row] = 1
    return v


def _descend(matrix: np.ndarray, p: float, start: np.ndarray) -> tuple[float, np.ndarray]:
    """A local minimum and its vector v. The form has cusps in v, but is smooth in u = v^⟨p−1⟩."""
    power = 1 / (p - 1)

    def form(point: np.ndarray) -> tuple[float, np.ndarray]:
        largest = np.abs(point).max()
        u = point / largest
        stretch = np.abs(u) ** (power - 1)
        v, image = u * stretch, matrix @ u
        norm = u @ v
        value = v @ image / norm
        gradient = matrix @ v + power * stretch * image - (power + 1) * value * v
        return value, gradient / (norm * largest)

    first = signed_power(start / np.abs(start).max(), p - 1)
    options = {"ftol": 1e-14, "gtol": 1e-9, "maxiter": 500}
    end = scipy.optimize.minimize(form, first, jac=True, method="L-BFGS-B", options=options).x
    # Near p = 1 a small entry of u would underflow in v, and lose its sign.
    return form(end)[0], signed_power(end / np.abs(end).max(), power) + 1e-300 * np.sign(end)
