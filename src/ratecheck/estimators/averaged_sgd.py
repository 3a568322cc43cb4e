"""Linear regression in one pass, by averaged SGD or its Newton correction, with intervals."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.validation import check_is_fitted
lazy import pandas as pd

from ratecheck.base.memory import require_memory
from ratecheck.estimators.base import Estimator, fitting
from ratecheck.estimators.parameters import (
    AUTO,
    BOOLEAN,
    FRACTION,
    POSITIVE,
    Allowed,
    number,
    one_of,
    whole,
)
from ratecheck.estimators.validation import new_rows, validated
from ratecheck.estimators.weights import sample_weights, weighted_rows
from ratecheck.solvers.sgd.averaged_pass import AveragedPass, Settings, tile_rows
from ratecheck.solvers.sgd.intervals import METHODS, Uncertainty
from ratecheck.solvers.sgd.losses import LOSSES, Loss
from ratecheck.solvers.sgd.newton import NewtonPass
from ratecheck.solvers.sgd.sandwich import BLOCKS
from ratecheck.solvers.stream import Stream

# By default, the most columns for which the Hessian is kept, and the blocks' sums for intervals.
_CORRECTED_FEATURES, _INTERVAL_FEATURES = 1024, 128
# Shuffled rows are copied about this many numbers at a time.
_SHUFFLED = 2**20
# A stream of short chunks is checked for being far off once in this many rows.
_CHECK_EVERY = 32


def _is_plain(X: Any, y: Any, n_features: int) -> bool:
    """Whether a chunk is known to be valid. The full check costs more than a thousand steps."""
    return (
        type(X) is type(y) is np.ndarray
        and X.dtype.kind == y.dtype.kind == "f"
        and X.shape == (*y.shape, n_features)
        and y.ndim == 1
        and y.size > 0
        and bool(np.isfinite(y).all())
    )


class AveragedSGDRegressor(RegressorMixin, Estimator):
    """Linear regression in one pass: the Polyak–Ruppert average of SGD, with a Newton correction.

    By default, up to 1,024 columns, the pass keeps the loss's Hessian, and the answer is the point
    that a Newton step reaches from SGD's average. For the squared loss that is least squares, in
    any row order. It is the same from any start, so the steps of SGD are then skipped.

    Without the correction, step k moves the weights against the loss's gradient on the next rows,
    in the order given, and the answer is the average of the iterates. Either estimate is
    consistent for noise with a mean, even if its variance is infinite. Memory does not grow with
    the stream, and ``partial_fit`` gives one result however the stream is cut. That is also the
    result of ``fit``, unless the order of the rows spoils it.

    Parameters
    ----------
    loss : {"squared", "huber", "cauchy", "blake_zisserman"}, default="squared"
        Under skewed noise only the squared loss aims the intercept at the mean.
    rho : float in [0, 1], default=0.6
        The steps fall like ``k**-rho``. This and the next three shape only the plain recursion.
    burn_in : int, default=0
        The number of rows whose iterates are left out of the average.
    batch_size : int, default=1
    step : "auto" or float, default="auto"
        For d columns, "auto" gives row k the step ``(1 + k / (d + 2))**-rho / (d + 2)``, cut short
        wherever it would overshoot, so that it cannot diverge. A number gives batch k the step
        ``step * k**-rho``.
    width : "auto" or float, default="auto"
        The residual at which a robust loss departs from the squared one. "auto" follows a robust
        estimate of the residuals' spread.
    standardize : bool, default=True
        Scale the columns by the moments of the rows so far, and start from a rough fit to the
        first tile of rows. With False, the recursion starts at zero, on the rows as they are.
    correction : "auto" or bool, default="auto"
        Whether to make the Newton correction, at O(d²) a row. "auto" does up to 1,024 columns,
        unless a numeric ``step`` or ``standardize=False`` asks for the plain recursion.
    intervals : "auto" or bool, default="auto"
        Whether to gather the sums for standard errors and intervals, at O(d²) a row. "auto" does
        up to 128 columns.
    fit_intercept : bool, default=True

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        During the burn-in of the plain recursion, the latest iterate.
    intercept_ : float
    n_samples_seen_ : int
        Rows of zero weight do not count.

    References
    ----------
    H. Wang, M. Gürbüzbalaban, L. Zhu, U. Şimşekli and M. Erdogdu (2021), arXiv:2102.10346.
    """

    _recursion: Stream[AveragedPass] | None
    _newton: Stream[NewtonPass] | None
    n_samples_seen_: int

    _allowed: ClassVar[dict[str, Allowed]] = {
        "loss": one_of(*LOSSES),
        "rho": number("from 0 to 1", lambda rho: 0 <= rho <= 1),
        "burn_in": whole(0),
        "batch_size": whole(1),
        "step": AUTO | POSITIVE,
        "width": AUTO | POSITIVE,
        "standardize": BOOLEAN,
        "correction": AUTO | BOOLEAN,
        "intervals": AUTO | BOOLEAN,
        "fit_intercept": BOOLEAN,
    }

    def __init__(
        self,
        loss: str = "squared",
        rho: float = 0.6,
        burn_in: int = 0,
        batch_size: int = 1,
        *,
        step: float | str = "auto",
        width: float | str = "auto",
        standardize: bool = True,
        correction: bool | str = "auto",
        intervals: bool | str = "auto",
        fit_intercept: bool = True,
    ) -> None:
        self.loss = loss
        self.rho = rho
        self.burn_in = burn_in
        self.batch_size = batch_size
        self.step = step
        self.width = width
        self.standardize = standardize
        self.correction = correction
        self.intervals = intervals
        self.fit_intercept = fit_intercept

    @fitting
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh, and make one pass over the rows. A weight multiplies its row's loss.

        If the order of the rows spoils that pass, a second one takes them shuffled, unless the
        plain recursion was asked for.
        """
        rows, targets = self._validated(X, y, first=True)
        weights, rows, targets = weighted_rows(
            sample_weights(sample_weight, len(targets)), rows, targets
        )
        n, d = rows.shape
        if -(-self.burn_in // self.batch_size) * self.batch_size >= n:
            raise ValueError(f"burn_in={self.burn_in} leaves none of {n} rows to average")
        self._start(d)
        self._feed(rows, targets, weights)
        if self._misled() and not self._asks_for_recursion():
            self._start(d)
            order = np.random.default_rng(0).permutation(n)
            for part in np.array_split(order, min(n, 1 + n * d // _SHUFFLED)):
                self._feed(rows[part], targets[part], None if weights is None else weights[part])
        self._estimate()
        self._warn_if_far_off()
        return self

    @fitting
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Go on with the next rows of the stream. After an error, the model is as it was."""
        first = not hasattr(self, "n_samples_seen_")
        rows, targets = self._validated(X, y, first)
        weights = sample_weights(sample_weight, len(targets))
        if first:
            self._start(rows.shape[1])
        elif weights is not None and not weights.any():
            return self
        weights, rows, targets = weighted_rows(weights, rows, targets)
        self._feed(rows, targets, weights)
        if self.n_samples_seen_ % _CHECK_EVERY < len(targets):
            self._warn_if_far_off()
        return self

    @property
    def coef_(self) -> np.ndarray:
        return self._estimate()[:-1]

    @property
    def intercept_(self) -> float:
        return float(self._estimate()[-1])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The fitted linear function."""
        return new_rows(self, X) @ self.coef_ + self.intercept_

    def standard_errors(self) -> np.ndarray:
        """The sandwich (HC1) standard error of each coefficient, and then of any intercept.

        It is infinite for a parameter that the rows do not determine. Each row counts as one
        observation, whatever its weight.
        """
        return self._fitted_part(self._uncertainty().standard_errors())

    def conf_int(self, method: str = "subsampling", level: float = 0.95) -> np.ndarray:
        """Confidence intervals for the coefficients and the intercept, from independent rows.

        Parameters
        ----------
        method : {"subsampling", "plug_in", "random_scaling"}, default="subsampling"
            "plug_in" is the standard error times Student's quantile. "subsampling" takes its
            quantile from the latest 200 blocks of rows, and alone holds up under skewed noise of
            infinite variance. "random_scaling" takes its width from the wandering of the running
            estimate. Without the correction, each is widened by the distance SGD has yet to go.
        level : float, default=0.95

        Returns
        -------
        ndarray of shape (n_features + fit_intercept, 2)
            The lower and upper end for each coefficient, and for the intercept in the last row.
            They are infinite for a parameter that the rows do not determine.
        """
        one_of(*METHODS).require(method, "method", "conf_int")
        FRACTION.require(level, "level", "conf_int")
        centre = self._estimate()
        half = self._uncertainty().half_widths(method, level, centre)
        return self._fitted_part(np.column_stack([centre - half, centre + half]))

    def summary(self, method: str = "subsampling", level: float = 0.95) -> pd.DataFrame:
        """A table of each parameter's estimate, standard error and `conf_int`, by its name."""
        low, high = self.conf_int(method, level).T
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        columns = {
            "estimate": self._fitted_part(self._estimate()),
            "standard_error": self.standard_errors(),
            "low": low,
            "high": high,
        }
        return pd.DataFrame(columns, index=[*names, "intercept"][: len(low)])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_samples_seen_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _estimate(self) -> np.ndarray:
        """The coefficients, then the intercept. A stream need not pay for them at every call."""
        check_is_fitted(self)
        if not self._answer:
            stream = self._recursion or self._newton
            assert stream is not None
            estimate = stream.ended.estimate()
            if not np.isfinite(estimate).all():
                raise ValueError("The coefficients overflow; rescale X or y")
            self._answer.append(estimate)
        return self._answer[0]

    def _uncertainty(self) -> Uncertainty:
        check_is_fitted(self)
        if self._newton is None or self._newton.learner.sandwich is None:
            raise ValueError(
                "The sums for intervals were not gathered (by default they are, up to "
                f"{_INTERVAL_FEATURES} columns). Fit with intervals=True"
            )
        if self._newton.ended.order_mattered():
            warnings.warn(
                "The fit drifted as the rows came, so the standard errors can be far off. "
                "Shuffle rows that are sorted.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return Uncertainty(self._newton.ended)

    def _fitted_part(self, values: np.ndarray) -> np.ndarray:
        return values if self._stream_parameters["fit_intercept"] else values[:-1]

    def _feed(self, X: Any, y: np.ndarray, weights: np.ndarray | None) -> None:
        self._answer: list[np.ndarray] = []
        self.n_samples_seen_ += len(y)
        try:
            self._recursion = self._recursion and self._recursion.fed(X, y, weights)
            self._newton = self._newton and self._newton.fed(X, y, weights)
        except FloatingPointError:
            assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)
            raise ValueError("X holds values too large to square; rescale it") from None
        if self._recursion and self._recursion.ended.ran_away():
            cure = "Rescale y" if self.step == "auto" else "Lower step, or use step='auto'"
            raise ValueError(f"SGD diverged with step={self.step!r}. {cure}")

    def _asks_for_recursion(self) -> bool:
        if self.correction == "auto":
            return self.step != "auto" or not self.standardize
        return not self.correction

    def _misled(self) -> bool:
        if self._recursion:
            return self._recursion.ended.far_off()
        return self._newton is not None and self._newton.ended.order_mattered()

    def _warn_if_far_off(self) -> None:
        if (self._recursion or self.loss != "squared") and self._misled():
            other = "set correction=True" if self._recursion else "use loss='squared'"
            warnings.warn(
                "One pass did not converge, and the model can be far from the best fit. "
                f"Shuffle rows that are sorted, or {other}.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _validated(self, X: ArrayLike, y: ArrayLike, first: bool) -> tuple[Any, np.ndarray]:
        parameters = {name: getattr(self, name) for name in self._allowed}
        if first:
            self._stream_parameters = parameters
        elif parameters != self._stream_parameters:
            raise ValueError("The parameters changed in mid-stream: restore them, or call fit")
        elif not hasattr(self, "feature_names_in_") and _is_plain(X, y, self.n_features_in_):
            return np.asarray(X), np.asarray(y)
        # The stream finds NaN while it has the rows in the cache.
        rows, targets = validated(self, X, y, reset=first, y_numeric=True, ensure_all_finite=False)
        if targets.dtype.kind not in "biuf":
            raise ValueError(f"y must hold numbers, not values of type {targets.dtype}")
        return rows, targets

    def _start(self, d: int) -> None:
        code, width = LOSSES[self.loss]
        if self.width == "auto":
            loss = Loss(code, width, self.loss != "squared")
        else:
            loss = Loss(code, float(self.width), False)
        affordable = d <= _CORRECTED_FEATURES or self.correction != "auto"
        corrected = affordable and not self._asks_for_recursion()
        intervals = d <= _INTERVAL_FEATURES if self.intervals == "auto" else self.intervals
        self.n_samples_seen_ = 0
        self._recursion = None if corrected else Stream(self._plain_pass(d, loss))
        self._newton = None
        if corrected or intervals:
            matrices, cure = (4 * BLOCKS, "intervals") if intervals else (8, "correction")
            what = f"Keeping sums for {d:,} columns"
            require_memory(8 * matrices * (d + 1) ** 2, what, f"Set {cure}=False.")
            start = NewtonPass.of_no_rows(d, loss, bool(self.fit_intercept), bool(intervals))
            self._newton = Stream(start)

    def _plain_pass(self, d: int, loss: Loss) -> AveragedPass:
        batch = int(self.batch_size)
        settings = Settings(
            loss=loss,
            batch=batch,
            tile=tile_rows(d, batch),
            burn_in=-(-int(self.burn_in) // batch),
            intercept=bool(self.fit_intercept),
            standardize=bool(self.standardize),
            capped=self.step == "auto",
        )
        require_memory(32 * settings.tile * (d + 8), "A batch", "Lower batch_size.")
        if settings.capped:
            return AveragedPass(settings, (batch / (d + 2), self.rho, (d + 2) / batch))
        return AveragedPass(settings, (float(self.step), self.rho, 0.0))
