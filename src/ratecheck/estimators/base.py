"""What every estimator does around a fit: it checks its parameters, and survives a failure."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, cast

from sklearn.base import BaseEstimator

from ratecheck.estimators.parameters import Allowed


class Estimator(BaseEstimator):
    """An estimator that lists its parameters in ``_allowed``, and marks its fits `fitting`."""

    _allowed: ClassVar[dict[str, Allowed]]


def fitting[Method: Callable[..., Any]](method: Method) -> Method:
    """Check the parameters first, and leave the estimator as it was if the method fails.

    That covers the feature names, the classes and an interrupt. The method must replace the
    attributes of an earlier fit, and not write into them.
    """

    @wraps(method)
    def all_or_nothing(self: Estimator, *args: Any, **kwargs: Any) -> Any:
        for name, allowed in self._allowed.items():
            allowed.require(getattr(self, name), name, type(self).__name__)
        before = self.__dict__.copy()
        try:
            return method(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, all_or_nothing)
