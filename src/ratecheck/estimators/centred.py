"""Training samples for the incremental estimators: centred, weighted, and cut into folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ratecheck.solvers.moments import Matrix, column_origin, column_ranges, shifted, varies
from ratecheck.solvers.multipass.epochs import Design
from ratecheck.solvers.multipass.sparse_rows import CentredRows, SparseDesign
from ratecheck.solvers.multipass.stopping import Fold

# Features may differ in size by 2^20. Beyond that, none stays over 2^7 times the next smaller.
_SPAN, _GAP = 20, 7
# Squares, and products of squares, of numbers within 2^±100 stay well within double precision.
_EXTREME = 100


def require_resolved(size: float) -> None:
    """Refuse data that vary by so little that the fit would underflow."""
    if 0 < size < 2.0 ** (-2 * _EXTREME):
        raise ValueError(f"X varies by only {size:.1g}, which underflows; rescale the features")


@dataclass(frozen=True, eq=False)
class Centred:
    """Samples with their weighted mean removed, which leaves the intercept unpenalised.

    ``means`` holds those of the matrix's columns and ``offsets`` those of the targets. Both are
    zero without an intercept. Each sample and its targets are then multiplied by the root of its
    weight, which makes the weighted problem a plain one. In the dual the matrix is dense.
    """

    design: Design
    Y: np.ndarray
    means: np.ndarray
    offsets: np.ndarray
    intercept: bool
    roots: np.ndarray

    @classmethod
    def of(
        cls,
        matrix: Matrix,
        Y: np.ndarray,
        roots: np.ndarray,
        dual: bool,
        intercept: bool,
        *,
        overwrite: bool,
    ) -> Centred:
        shares, weighted = _shares(roots) * intercept, np.any(roots != 1)
        origin = column_origin(matrix) * intercept
        design: Design
        if not isinstance(matrix, np.ndarray):
            entries = shifted(matrix, origin)
            rest = shares @ entries
            design = SparseDesign(CentredRows(_scaled_rows(entries, roots), roots, rest))
        elif not (intercept or weighted):
            design, rest = Design(np.ascontiguousarray(matrix, dtype=float), dual), origin
        else:
            out = np.subtract(matrix, origin, out=matrix if overwrite else np.empty(matrix.shape))
            rest = shares @ out
            out -= rest
            if dual:
                out -= (origin + rest - shares @ (origin + rest))[:, None]
            if weighted:
                out *= roots[:, None]
                out *= roots if dual else 1.0
            design = Design(out, dual)
        offsets = Y @ shares
        return cls(design, (Y - offsets[:, None]) * roots, origin + rest, offsets, intercept, roots)

    def gram(self) -> Centred:
        """The same problem in the dual, where the features are ``path @ self.design.matrix``."""
        design = Design(self.design.matrix @ self.design.matrix.T, dual=True)
        return Centred(design, self.Y, 0 * self.roots, 0 * self.offsets, False, self.roots)

    def sizes(self) -> np.ndarray:
        """The largest distance of each column from its mean."""
        low, high = column_ranges(self._unweighted(slice(None), slice(None)))
        left = self.design.matrix.means if isinstance(self.design, SparseDesign) else 0.0
        return np.maximum(high - left, left - low)

    def balanced(self, rescale: bool) -> tuple[Centred, np.ndarray]:
        """Features that a search can get through, and the factor that each was multiplied by.

        One that varies only by rounding becomes zero. With ``rescale``, sizes too far apart for
        double precision are drawn together, in the same order and by exact powers of two.
        """
        sizes = self.sizes()
        varied = varies(sizes, self.means)
        factors = (varied | (sizes == 0)).astype(float)
        if rescale and varied.any():
            powers, ranks = np.unique(np.frexp(sizes[varied])[1], return_inverse=True)
            heights = powers - powers[0]
            if heights[-1] > _SPAN:
                heights = np.minimum(np.diff(heights, prepend=0), _GAP).cumsum().clip(max=_SPAN)
            least = powers[0] if abs(powers[0]) < _EXTREME else 0
            factors[varied] = np.ldexp(1.0, (least + heights - powers).clip(max=1000))[ranks]
        if np.all(factors == 1):
            return self, factors
        matrix: Any = self.design.matrix
        if isinstance(matrix, CentredRows):
            entries = matrix.entries @ sparse.diags_array(factors)
            matrix = CentredRows(entries, matrix.roots, matrix.means * factors)
        else:
            matrix = matrix * factors
        design = replace(self.design, matrix=matrix)
        return replace(self, design=design, means=self.means * factors), factors

    def fold(self, held: np.ndarray, intercept: bool) -> Fold:
        """The other samples, centred afresh, and the ``held`` ones centred in the same way."""
        dual, Y, roots = self.design.dual, self.Y / self.roots, self.roots[held]
        inside, outside = (self._unweighted(rows, ~held) for rows in (~held, held))
        part = Centred.of(inside, Y[:, ~held], self.roots[~held], dual, intercept, overwrite=True)
        probe: Any
        if isinstance(outside, np.ndarray):
            probe = outside - part.means
            if dual:
                probe -= (probe @ _shares(part.roots) * intercept)[:, None]
                probe *= part.roots
            probe *= roots[:, None]
        else:
            probe = CentredRows(_scaled_rows(outside, roots), roots, part.means)
        return Fold(part.design, part.Y, probe, (Y[:, held] - part.offsets[:, None]) * roots)

    def restore(self, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and intercepts that give the same predictions on uncentred data."""
        if self.design.dual:
            path = path * self.roots
            path -= path.sum(axis=-1, keepdims=True) * _shares(self.roots) * self.intercept
        return path, self.offsets - path @ self.means

    def resumed(self, coefficients: np.ndarray) -> np.ndarray:
        """An iterate that `restore` turns into these coefficients."""
        return coefficients / self.roots if self.design.dual else coefficients

    def _unweighted(self, rows: Any, dual_columns: Any) -> Matrix:
        """Some rows less their weights. Sparse ones are shifted, but not centred."""
        matrix: Any = self.design.matrix
        roots = self.roots[rows]
        if isinstance(matrix, CentredRows):
            return _scaled_rows(matrix.entries[rows], 1 / roots)
        part = matrix[rows]
        if self.design.dual and not isinstance(dual_columns, slice):
            part = part.compress(dual_columns, axis=1)
        if np.all(self.roots == 1):
            return part
        return part / roots[:, None] / (self.roots[dual_columns] if self.design.dual else 1.0)


def _shares(roots: np.ndarray) -> np.ndarray:
    return roots**2 / (roots @ roots)


def _scaled_rows(rows: Any, factors: np.ndarray) -> sparse.csr_array:
    data = rows.data * np.repeat(factors, np.diff(rows.indptr))
    return sparse.csr_array((data, rows.indices, rows.indptr), rows.shape)
