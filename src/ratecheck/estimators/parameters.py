"""The values that an estimator's parameters may take, and the error for any other."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


class InvalidParameter(ValueError, TypeError):
    """A parameter has the wrong type or value. As in scikit-learn, it is both kinds of error."""


@dataclass(frozen=True)
class Allowed:
    """A set of values, in words and as a test. ``a | b`` allows either."""

    words: str
    holds: Callable[[Any], bool]

    def __or__(self, other: Allowed) -> Allowed:
        return Allowed(f"{self.words} or {other.words}", lambda x: self.holds(x) or other.holds(x))

    def require(self, value: Any, name: str, owner: str) -> None:
        """Raise an error unless ``value``, the parameter ``name`` of ``owner``, is allowed."""
        if not self.holds(value):
            raise InvalidParameter(
                f"The {name!r} parameter of {owner} must be {self.words}, not {value!r}."
            )


def number(words: str, test: Callable[[Any], bool]) -> Allowed:
    """The real numbers that pass ``test``."""
    return Allowed(words, lambda x: isinstance(x, Real) and test(x))


def whole(least: int, most: float = math.inf) -> Allowed:
    """The integers from ``least`` to ``most``."""
    ends = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
    return Allowed(
        f"an integer {ends}", lambda x: isinstance(x, Integral) and least <= int(x) <= most
    )


def one_of(*names: str) -> Allowed:
    """These strings."""
    return Allowed(" or ".join(map(repr, names)), lambda x: isinstance(x, str) and x in names)


def instance(words: str, *types: type) -> Allowed:
    """Any value of these types."""
    return Allowed(words, lambda x: isinstance(x, types))


NONE = instance("None", type(None))
AUTO = one_of("auto")
BOOLEAN = instance("True or False", bool, np.bool_)
FINITE = number("a finite number", math.isfinite)
POSITIVE = number("a positive number", lambda x: 0 < x < math.inf)
NOT_NEGATIVE = number("a number of at least 0", lambda x: 0 <= x < math.inf)
FRACTION = number("a number between 0 and 1", lambda x: 0 < x < 1)
RANDOM_STATE = whole(0, 2**32 - 1) | instance("a RandomState", np.random.RandomState) | NONE
CLASS_WEIGHT = one_of("balanced") | instance("a dict", dict) | NONE
