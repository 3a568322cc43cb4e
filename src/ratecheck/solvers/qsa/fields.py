"""Users' vector fields: checking them, and fitting them to the loops that take a field."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numba.extending import is_jitted


def as_vector(values: Any, name: str) -> np.ndarray:
    """A copy of one or more finite numbers, as a vector."""
    if np.iscomplexobj(values):
        raise ValueError(f"{name} must be real")
    vector = np.array(values, dtype=float, ndmin=1)
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise ValueError(f"{name} must be a finite number, or a vector of them")
    return vector


def as_bounds(
    bounds: Any, start: np.ndarray, *, must_contain: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper ends of SciPy's ``Bounds``, a (low, high) pair, or one a coordinate.

    None is no limit.
    """
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    try:
        pairs = np.array((None, None) if bounds is None else list(bounds), dtype=object, ndmin=2)
        ends = np.where(np.equal(pairs, np.array(None)), [-np.inf, np.inf], pairs).astype(float)
        fits = pairs.shape in ((1, 2), (start.size, 2))
    except TypeError, ValueError:
        fits = False
    if not fits:
        raise ValueError(f"bounds must be a Bounds, one (low, high) pair, or {start.size} of them")
    low, high = np.broadcast_to(ends, (start.size, 2)).T.copy()
    empty = ~((low <= high) & (low < np.inf) & (high > -np.inf))
    if empty.any():
        i = empty.argmax()
        raise ValueError(f"bounds must hold a point, but variable {i} has ({low[i]}, {high[i]})")
    if must_contain and not np.all((low <= start) & (start <= high)):
        raise ValueError("bounds must contain the starting point")
    return low, high


def check_output(f: Any, name: str, theta: np.ndarray, xi: Any, shape: tuple[int, ...]) -> None:
    """Call ``f`` once, so that a wrong shape is an error and is never broadcast."""
    value = np.asarray(f(theta.copy(), xi.copy()))
    if value.shape != shape and not value.size == theta.size == 1:
        raise ValueError(f"{name} must return an array of shape {shape}, not {value.shape}")
    if value.dtype.kind not in "fiu" or not np.isfinite(value).all():
        raise ValueError(f"{name} must return finite real numbers, but at the start gave {value}")


def in_place(f: Callable[..., Any]) -> Any:
    """``f(theta, xi)`` as a field that writes its value; compiled, if ``f`` is."""

    def field(theta: np.ndarray, xi: Any, args: Any, out: np.ndarray) -> None:
        out[...] = f(theta.copy(), xi)  # f may keep or change its argument

    return njit(field) if is_jitted(f) else field


def differenced(field: Any) -> Any:
    """The Jacobian of an in-place field in θ, by central differences; compiled, if it is."""

    def jacobian(theta: np.ndarray, xi: Any, args: Any, out: np.ndarray) -> None:
        point, ahead, behind = theta.copy(), np.empty(theta.size), np.empty(theta.size)
        for j in range(theta.size):
            step = 6e-6 * max(abs(theta[j]), 1.0)  # the cube root of the rounding unit
            point[j] = theta[j] + step
            field(point, xi, args, ahead)
            point[j] = theta[j] - step
            field(point, xi, args, behind)
            point[j] = theta[j]
            out[:, j] = (ahead - behind) / (2 * step)

    return njit(jacobian) if is_jitted(field) else jacobian
