"""The five decorators that declare a study's steps.

Each only attaches a `Declaration` to its function, which can still be called as usual. A step's
positional parameters name the steps that it reads, and its keyword-only ones are its settings.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack, overload

type Step = Callable[..., Any]
type Decorator[F: Step] = Callable[[F], F]


@dataclass(frozen=True)
class Declaration:
    """What a decorator was told. None of it is code: editing it changes no digest of code."""

    stage: str
    options: dict[str, Any]
    wording: dict[str, Any] = field(default_factory=dict)


class Options(TypedDict, total=False):
    """What every decorator takes."""

    memory: float | str  # a job's peak bytes, or a formula for them in the step's settings
    minutes: int  # the time that a job asks a cluster for
    threads: int
    optional: bool  # built only on request
    smoke: Mapping[str, Any]  # the settings that differ at the smoke scale
    paper: Mapping[str, Any]  # and at the paper scale


class SimulationOptions(Options, total=False):
    """What data sets and experiments take besides."""

    grid: Mapping[str, Iterable[Any]]  # each axis is a setting; the cells are their product
    replicates: int | Sequence[int]  # one number, or one for each value of the first axis
    blocks: int  # how many jobs share an experiment's replicates


def declaration_of(value: Any) -> Declaration | None:
    found = getattr(value, "__dict__", {}).get("_ratecheck_step") if callable(value) else None
    return found if isinstance(found, Declaration) else None


def _declare(function: Any, stage: str, options: Mapping[str, Any], **wording: Any) -> Any:
    def attach(function: Any) -> Any:
        if not callable(function):
            raise TypeError(f"a step's options need their names, as in grid={function!r}")
        function._ratecheck_step = Declaration(stage, dict(options), wording)
        return function

    return attach if function is None else attach(function)


@overload
def dataset[F: Step](function: F, /) -> F: ...
@overload
def dataset(**options: Unpack[SimulationOptions]) -> Decorator: ...
def dataset(function: Any = None, /, **options: Any) -> Any:
    """Declare the problem instances, or the data, that several experiments share."""
    return _declare(function, "data", options)


@overload
def experiment[F: Step](function: F, /) -> F: ...
@overload
def experiment(**options: Unpack[SimulationOptions]) -> Decorator: ...
def experiment(function: Any = None, /, **options: Any) -> Any:
    """Declare a simulation, which returns a dict of numbers or arrays for one cell of its grid.

    One that takes ``rng`` is called once a replicate, and one that takes ``seeds`` gets a block of
    replicates at once. One that takes neither is deterministic, and may return a DataFrame.
    """
    return _declare(function, "run", options)


@overload
def metric[F: Step](function: F, /) -> F: ...
@overload
def metric(**options: Unpack[Options]) -> Decorator: ...
def metric(function: Any = None, /, **options: Any) -> Any:
    """Declare a function that turns raw output, or other tables, into one DataFrame."""
    return _declare(function, "metrics", options)


@overload
def figure[F: Step](function: F, /) -> F: ...
@overload
def figure(**options: Unpack[Options]) -> Decorator: ...
def figure(function: Any = None, /, **options: Any) -> Any:
    """Declare a function that draws tables and returns the Figure. Its docstring is the caption."""
    return _declare(function, "figure", options)


def claim(
    statement: str | Callable[..., Any] | None = None,
    *,
    source: str | None = None,
    origin: str | None = None,
    setup: Literal["published", "reconstructed"] | None = None,
    evidence: Literal["simulation", "data", "exact law", "formula"] = "simulation",
    caveat: str | None = None,
    figure: str | None = None,
    **options: Unpack[Options],
) -> Any:
    """Declare a function that yields a claim's checks and controls.

    Parameters
    ----------
    statement : str, optional
        The claim, in a sentence. By default it is the function's docstring.
    source, origin : str, optional
        Where the claim was made, and whose it is. Verdicts are tallied by origin.
    setup : {"published", "reconstructed"}, optional
        Whether the source gave the settings, or they had to be guessed.
    evidence : {"simulation", "data", "exact law", "formula"}, default="simulation"
        What decides the claim.
    caveat : str, optional
        Anything that a reader should weigh.
    figure : str, optional
        The figure that shows the claim. By default, one is drawn from the checks.
    """
    function, statement = (statement, None) if callable(statement) else (None, statement)
    wording = {"statement": statement, "source": source, "origin": origin, "setup": setup}
    wording |= {"evidence": evidence, "caveat": caveat, "figure": figure}
    return _declare(function, "claims", options, **wording)
