"""A guess at a program's optimum, by Douglas–Rachford splitting in single precision.

The method alternates between the cost's proximal map and the projection on Ab + e = rhs. The
projection is exact, so correlated features do not slow it. Its state is z = x + step·metric·d,
where the metric is one for a column and ``give`` for a row.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from ratecheck.base.jit import plain_kernel
from ratecheck.solvers.l1.program import Point, Program, image
from ratecheck.solvers.l1.single import combine, dots, symmetric_product

# Restarts, and steps between them: first on all columns, then on the likeliest.
_SCREEN, _REFINE = (4, 10), (2, 30)
# Up to this many entries, further steps cost less than the round of pivots that they often save.
_TINY, _POLISH = 20_000, (3, 40)
# Over-relaxation; the method converges for any value between 0 and 2.
_RELAXATION = 1.85
_MOST_RESTARTS = 20


def guess(program: Program, near: Point | None = None) -> Point:
    """An approximate optimum, or the origin if single precision cannot hold one.

    A first stage on the whole program picks the columns and rows for a second. The optimum of a
    similar program, ``near``, can stand in for it.
    """
    m, n = program.columns.shape
    origin = Point(np.zeros(m + n), np.zeros(m + n))
    costs = np.sort(program.upper[:m])
    typical_cost = np.interp(0.5 * n / m * (m - 1), np.arange(m), costs) or 1.0
    step = (np.linalg.norm(program.rhs) or 1.0) / (np.sqrt(n * max(m, n)) * typical_cost)
    count, rows = int(max(1.8 * n, 0.5 * np.sqrt(m * n))), max(10 * m, n // 10, 500)
    refine = _POLISH if m * n <= _TINY else _REFINE
    with np.errstate(all="ignore"):
        whole = None
        if near and near.x[:m].any() and rows >= n:
            metric = np.append(np.ones(m), np.full(n, _give(m, n)))
            point, step = near, _balance(near.x, near.d, metric)
        else:
            whole = _Stage(program, np.arange(m))
            point, step = whole.improve(origin, step, *_SCREEN)
        if rows < n and (better := _improve_on_rows(program, point, step, rows)):
            point = better
        elif count < m:
            del whole  # frees its copy of the columns
            score = program.room(point.d)[:m] - np.abs(point.x[:m]) / step
            stage = _Stage(program, np.sort(np.argpartition(score, count)[:count]))
            point, _ = stage.improve(point, step, *refine)
        else:
            point, _ = (whole or _Stage(program, np.arange(m))).improve(point, step, *refine)
    return point if np.isfinite(point).all() else origin


def _improve_on_rows(program: Program, point: Point, step: float, count: int) -> Point | None:
    """Iterate on the rows whose residuals are nearest zero, while the rest keep their dual values.

    Returns None if many of the rest change sign, as they do when many rows repeat.
    """
    m = len(program.columns)
    rows = np.sort(np.argpartition(np.abs(point.x[m:]), count)[:count])
    names, y = np.append(np.arange(m), m + rows), point.d[m:].copy()
    y[rows] = 0.0
    held = program.duals(y)
    lower, upper, start = (d[names] - held[names] for d in (program.lower, program.upper, point.d))
    part = Program(program.columns.take(rows, axis=1), program.rhs[rows], lower, upper)
    end, _ = _Stage(part, np.arange(m)).improve(Point(point.x[names], start), step, *_REFINE)
    x = np.append(end.x[:m], program.rhs - image(program.columns, end.x[:m]))
    crossed = x * point.x <= 0
    crossed[names] = False
    if np.count_nonzero(crossed) > m:
        return None
    x[crossed], x[names] = 0.0, end.x
    held[names] += end.d
    return Point(x, held)


def _give(m: int, n: int) -> float:
    """The rows' metric. The term in n bounds the cancellation in Woodbury's identity."""
    return max(min(m, n), n / 10)


class _Stage:
    """The iteration on some of a program's columns."""

    def __init__(self, program: Program, kept: NDArray) -> None:
        m, n = program.columns.shape
        self.program = program
        self.names = np.concatenate([kept, np.arange(m, m + n)])
        self.columns = (program.columns[kept] if len(kept) < m else program.columns).astype("f4")
        self.give = np.full(n, _give(m, n), "f4")
        # An equality's residual stays zero; its small share only keeps the projection regular.
        self.give[np.isinf(program.lower[m:])] *= 0.01
        self.projector = _projector(self.columns, self.give)

    def improve(self, point: Point, step: float, restarts: int, steps: int) -> tuple[Point, float]:
        """Iterate from a point, until the step has held steady for this many restarts.

        A restart balances the step between the primal and the dual. It also moves the origin to
        x, so that single precision resolves small coefficients beside large ones.
        """
        program, names, k = self.program, self.names, len(self.columns)
        metric = np.concatenate([np.ones(k), self.give])
        x, d = point.x[names], point.d[names]
        bounds = metric * [program.lower[names], program.upper[names]]
        equations = np.isinf(program.lower[-len(self.give) :]).all()
        b, steady = np.zeros(len(program.columns)), 0
        for _ in range(_MOST_RESTARTS):
            b[names[:k]] = x[:k]
            rhs = (program.rhs - image(program.columns, b) - x[k:]).astype("f4")
            z = (step * metric * d).astype("f4")
            low, high = (step * bounds).astype("f4")
            y = self._iterate(rhs, x.astype("f4"), low, high, z, steps)
            y, moved = y.astype(float) / step, x + z
            inside = moved.clip(low, high)
            before, x, d = Point(x, d), moved - inside, inside / (step * metric)
            balanced = _balance(x, d, metric)
            # Equations are fitted down to their noise, far below the largest coefficients. The
            # latest changes show that scale.
            recent = _balance(x - before.x, d - before.d, metric)
            if equations and recent < 0.5 * balanced:
                balanced = recent
            steady = 1 if equations and balanced < 0.5 * step else steady + 1
            if 0 < balanced < np.inf:
                step = max(balanced, 0.1 * step)
            # Once a sparse x fits, a smaller step would only magnify rounding errors.
            if steady >= restarts or (equations and np.abs(rhs).max() < 1e-11):
                break
        point = Point(np.zeros_like(point.x), program.duals(y))
        point.x[names], point.d[names] = x, d
        return point, step

    def _iterate(
        self, rhs: NDArray, origin: NDArray, low: NDArray, high: NDArray, z: NDArray, steps: int
    ) -> NDArray:
        """Update z in place, and return step·y. Both z and x are measured from ``origin``."""
        m, n = self.columns.shape
        y = np.empty(n, "f4")
        image_miss = blas.sgemv(1.0, self.columns.T, z[:m]) + (z[m:] - rhs)
        spare = np.empty((3, m + n), "f4")
        problem = self.columns, self.projector, self.give, rhs, origin, low, high
        _steps(*problem, z, y, image_miss, spare, steps)
        return y


def _balance(x: NDArray, d: NDArray, metric: NDArray) -> float:
    """The step that gives x and d about equal weight in z."""
    return 0.5 * np.sqrt((x * x / metric).sum() / (d * d * metric).sum())


def _projector(columns: NDArray, give: NDArray) -> NDArray:
    """The inverse of AAᵀ + diag(give), or for a tall A that of I + Aᵀ diag(1/give) A."""
    m, n = columns.shape
    if m >= n:
        gram = blas.ssyrk(1.0, columns.T, lower=True)
    else:
        gram = blas.ssyrk(1.0, (columns / np.sqrt(give)).T, trans=1, lower=True)
    np.fill_diagonal(gram, gram.diagonal() * (1 + 1e-5) + (give if m >= n else 1.0))
    factor, _ = lapack.spotrf(gram, lower=True, overwrite_a=True, clean=False)
    _invert_triangle(factor)
    return lapack.slauum(factor, lower=True, overwrite_c=True)[0].T


def _invert_triangle(lower: NDArray) -> None:
    """Invert in place, by halves. OpenBLAS's own routine takes three times as long."""
    half = len(lower) // 2
    if half < 32:
        lower[:] = lapack.strtri(lower, lower=True)[0]
        return
    top, corner, bottom = lower[:half, :half], lower[half:, :half], lower[half:, half:]
    _invert_triangle(top)
    _invert_triangle(bottom)
    right = blas.strmm(1.0, top, corner, side=1, lower=True)
    corner[:] = blas.strmm(-1.0, bottom, right, lower=True, overwrite_b=True)


@plain_kernel(reorder=True)
def _steps(
    columns: NDArray,
    projector: NDArray,
    give: NDArray,
    rhs: NDArray,
    origin: NDArray,
    low: NDArray,
    high: NDArray,
    z: NDArray,
    y: NDArray,
    image_miss: NDArray,
    spare: NDArray,
    steps: int,
) -> None:
    """Update z and y in place. ``spare`` is room for three vectors as long as z.

    ``image_miss`` is the image of z under the constraints, less ``rhs``. It is updated beside z, so
    that only the sparse x is ever multiplied by A.
    """
    m, n = columns.shape
    x, pull, d = spare[0], spare[1, :n], spare[2]
    x_rows, d_rows = x[m:], d[m:]
    for k in range(steps):
        share = np.float32(_RELAXATION if k < steps - 1 else 1.0)
        for v in range(len(z)):
            x[v] = z[v] - min(max(z[v] + origin[v], low[v]), high[v])
        combine(columns, x, pull)
        for i in range(n):
            miss = rhs[i] - pull[i] - x_rows[i]
            pull[i] = miss + miss + image_miss[i]
            image_miss[i] += share * miss
        if m >= n:
            symmetric_product(projector, pull, y)
        else:  # Woodbury's identity
            for i in range(n):
                pull[i] /= give[i]
            dots(columns, pull, y)
            symmetric_product(projector, y, d)
            combine(columns, d, y)
            for i in range(n):
                y[i] = pull[i] - y[i] / give[i]
        dots(columns, y, d)
        for i in range(n):
            d_rows[i] = give[i] * y[i]
        for v in range(len(z)):
            z[v] += share * (x[v] + d[v] - z[v])
