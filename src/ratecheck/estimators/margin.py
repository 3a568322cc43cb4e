"""The least-ℓ1 linear classifiers that fit every training label."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ratecheck.estimators.base import fitting
from ratecheck.estimators.labels import Problems
from ratecheck.estimators.parameters import BOOLEAN, CLASS_WEIGHT, Allowed, number
from ratecheck.estimators.sparse_linear import SparseLinearClassifier
from ratecheck.solvers import l1


class _LeastL1Classifier(SparseLinearClassifier):
    fit_intercept: bool

    def _solve_each[Answer](
        self, solver: Callable[..., Answer], problems: Problems
    ) -> list[Answer]:
        options = {"fit_intercept": bool(self.fit_intercept), "weights": problems.weights}
        answers = []
        for label, y in zip(self.classes_.tolist(), problems.signs, strict=False):
            try:
                answers.append(solver(problems.rows, y, **options))
            except l1.Inseparable as error:
                if len(problems.signs) == 1:
                    raise
                raise l1.Inseparable(f"Class {label!r} against the rest: {error}") from None
        return answers

    def _adopt(self, solutions: list[l1.Solution], problems: Problems) -> None:
        self.coef_ = np.array([solution.coef for solution in solutions])
        self.intercept_ = np.array([solution.intercept for solution in solutions])
        self.dual_gap_ = _one_or_all(np.array([solution.dual_gap for solution in solutions]))


class MaxMarginClassifier(_LeastL1Classifier):
    """The linear classifier with the largest ℓ1 margin, solved exactly.

    With labels coded ±1 and f(x) = x·w + c, it minimises::

        ‖w‖₁ + C · Σ weightᵢ · max(0, 1 − yᵢ f(xᵢ))

    Parameters
    ----------
    C : float, default=inf
        The cost of a margin below 1. The default asks for yᵢ f(xᵢ) ≥ 1 on every row, and raises a
        ValueError on inseparable data. A finite value gives the soft-margin ℓ1 SVM.
    fit_intercept : bool, default=True
        Whether to fit c, which is not penalised.
    class_weight : dict, "balanced" or None, default=None
        A factor on the weight of each class's rows. "balanced" gives all classes the same total.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        Exactly sparse. With ``C=inf`` the least of yᵢ f(xᵢ) is 1.
    intercept_ : ndarray of shape (1,) or (n_classes,)
    margin_ : float or ndarray of shape (n_classes,)
        The least yᵢ f(xᵢ) / ‖w‖₁. It is negative if a training row is misclassified, and zero if
        w is zero.
    dual_gap_ : float or ndarray of shape (n_classes,)
        How far the objective can be above its minimum.
    classes_ : ndarray of shape (n_classes,)
        More than two are fitted one against the rest.

    Examples
    --------
    >>> model = MaxMarginClassifier().fit([[0, 1], [4, 2]], ["no", "yes"])
    >>> model.coef_, round(model.margin_, 9)
    (array([[0.5, 0. ]]), 2.0)
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "C": number("positive", lambda C: C > 0),
        "fit_intercept": BOOLEAN,
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(
        self, C: float = np.inf, fit_intercept: bool = True, *, class_weight: Any = None
    ) -> None:
        self.C = C
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight

    @fitting
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to rows X, dense or sparse, with labels y. A hard margin heeds only zero weights."""
        problems = self._binary_problems(X, y, sample_weight, self.class_weight)
        self._adopt(self._solve_each(partial(l1.max_margin, C=self.C), problems), problems)
        self._warn_if_empty(partial(self._cure, problems))
        return self

    def path(
        self,
        X: ArrayLike,
        y: ArrayLike,
        Cs: Iterable[float],
        sample_weight: ArrayLike | None = None,
    ) -> list[Self]:
        """A fitted copy of this classifier for each C in ``Cs``, in less time than separate fits.

        This classifier is left as it is. A small C is expected to leave no coefficient, so there
        is a warning only if the largest does.
        """
        return copy(self)._path(X, y, list(Cs), sample_weight)

    @fitting
    def _path(
        self, X: ArrayLike, y: ArrayLike, Cs: list[float], sample_weight: ArrayLike | None
    ) -> list[Self]:
        if not Cs:
            raise ValueError("Cs must hold at least one value of C.")
        for C in Cs:
            self._allowed["C"].require(C, "C", type(self).__name__)
        problems = self._binary_problems(X, y, sample_weight, self.class_weight)
        paths = self._solve_each(partial(l1.max_margin_path, Cs=Cs), problems)
        models = [copy(self) for _ in Cs]
        for model, C, *solutions in zip(models, Cs, *paths, strict=True):
            model.C = C
            model._adopt(solutions, problems)
        largest = models[np.argmax(Cs)]
        largest._warn_if_empty(partial(largest._cure, problems))
        return models

    def _adopt(self, solutions: list[l1.Solution], problems: Problems) -> None:
        super()._adopt(solutions, problems)
        used = self.coef_.any(axis=0)
        scores = problems.rows[:, used] @ self.coef_[:, used].T + self.intercept_
        least = np.min(problems.signs * scores.T, axis=1)
        norms = np.abs(self.coef_).sum(axis=1)
        self.margin_ = _one_or_all(
            np.divide(least, norms, out=np.zeros_like(norms), where=norms > 0)
        )

    def _cure(self, problems: Problems, problem: int) -> str:
        """What to do about a problem that has no coefficient."""
        smaller = (1 - abs(np.average(problems.signs[problem], weights=problems.weights))) / 2
        if smaller > 0.4 or self.class_weight == "balanced":
            return f"That is the optimum at C={self.C:g}: raise C, or scale the features up."
        return (
            f"That is the optimum at C={self.C:g}, and with {100 * smaller:.2g}% of the weight on "
            "one side it may be so at every C. Set class_weight='balanced', or raise C."
        )


class PlanVershyninClassifier(_LeastL1Classifier):
    """Plan and Vershynin's linear program for one-bit compressed sensing, solved exactly.

    With labels coded ±1 and f(x) = x·w + c, it minimises ‖w‖₁ subject to yᵢ f(xᵢ) ≥ 0 on every
    row and a weighted mean yᵢ f(xᵢ) of 1. If no w does that, ``fit`` raises a ValueError. Some
    training rows lie exactly on the boundary, where rounding decides what ``predict`` returns.

    Parameters
    ----------
    fit_intercept : bool, default=True
        Whether to fit c, which is not penalised.
    class_weight : dict, "balanced" or None, default=None
        A factor on the weight of each class's rows. "balanced" gives all classes the same total.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        Exactly sparse.
    intercept_ : ndarray of shape (1,) or (n_classes,)
    dual_gap_ : float or ndarray of shape (n_classes,)
        How far ‖w‖₁ can be above its minimum.
    classes_ : ndarray of shape (n_classes,)
        More than two are fitted one against the rest.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "fit_intercept": BOOLEAN,
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(self, fit_intercept: bool = True, *, class_weight: Any = None) -> None:
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight

    @fitting
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to rows X, dense or sparse, with labels y."""
        problems = self._binary_problems(X, y, sample_weight, self.class_weight)
        self._adopt(self._solve_each(l1.plan_vershynin, problems), problems)
        return self


def _one_or_all(values: NDArray) -> float | NDArray:
    return float(values[0]) if len(values) == 1 else values
