"""Drawing a problem, and no more of it than a step needs.

Labels depend on the columns of the target's support alone. So those columns have a random stream
of their own: a data set draws just them, and only a solver draws the rest of X.
"""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ratecheck import Arrays, Cell, Seeds, stack, stream
from ratecheck.problems.normals import normals
from ratecheck.problems.one_bit import Law, draw_features, draw_labels, draw_target


class Regime(NamedTuple):
    """One way of labelling the rows."""

    noise: float = 0.0
    flips: int = 0
    adversarial: bool = False


def instance(
    seed: np.integer, n: int, p: int, sparsity: int | None, law: Law = "normal"
) -> tuple[np.ndarray, Arrays]:
    """The scores Xβ*, and what a data set stores of the problem."""
    truth = draw_target(stream(seed, "target"), p, sparsity)
    support = _support(seed, law, n, truth)
    stored = {"truth": truth, "shape": (n, p), "checksum": zlib.crc32(support.data)}
    return support @ truth[truth != 0], stored


def design(seed: np.integer, stored: Arrays, law: Law = "normal") -> np.ndarray:
    """The whole X of a stored problem."""
    (n, p), truth = stored["shape"], stored["truth"]
    support = _support(seed, law, n, truth)
    if zlib.crc32(support.data) != stored["checksum"]:
        raise RuntimeError(f"Seed {seed} no longer gives the X of the stored data set")
    if truth.all():
        return support
    X = _features(stream(seed, "features"), law, n, p, p)
    X[:, truth != 0] = support
    return X


def designs(cell: Cell) -> Iterator[np.ndarray]:
    """Each replicate's X."""
    for replicate, seed in enumerate(cell["seeds"]):
        stored = {name: cell[name][replicate] for name in ("truth", "shape", "checksum")}
        yield design(seed, stored, cell.get("law", "normal"))


def classification(
    seeds: Seeds,
    n: int,
    p: int,
    sparsity: int | None,
    regimes: dict[str, Regime],
    law: Law = "normal",
) -> Arrays:
    """Problems with labels in each regime. All the regimes of a replicate share X and β*."""

    def one(seed: np.integer) -> Arrays:
        scores, stored = instance(seed, n, p, sparsity, law)
        return stored | _labelled(seed, scores, regimes)

    return stack(map(one, seeds))


def labels_alone(seed: np.integer, n: int, truth: np.ndarray, regimes: dict[str, Regime]) -> Arrays:
    """A Gaussian problem with no X. That is enough for `correlations_of`, at any n and p."""
    scores = normals(stream(seed, "scores"), n)
    return {"truth": truth, "shape": (n, len(truth))} | _labelled(seed, scores, regimes)


def correlations_of(
    seed: np.integer, labels: np.ndarray, agreement: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """Xᵀy/n for each row y of ``labels``, drawn from its exact law for Gaussian X, without X.

    Along β* it is the ``agreement`` of y with the scores. Across β*, X is independent of the
    labels, so each coordinate is Gaussian, with the labels' inner products as its covariance.
    """
    root = np.transpose(np.linalg.qr(labels.T.astype(float), mode="r")) / labels.shape[1]
    across = root @ normals(stream(seed, "correlations"), (len(labels), len(truth)))
    return across + np.outer(agreement - across @ truth, truth)


def unit_power(errors: np.ndarray) -> np.ndarray:
    """Scale noise to a mean square of one."""
    return errors / np.sqrt(np.mean(errors**2))


def _support(seed: np.integer, law: Law, n: int, truth: np.ndarray) -> np.ndarray:
    return _features(stream(seed, "support"), law, n, len(truth), int(np.count_nonzero(truth)))


def _features(rng: np.random.Generator, law: Law, n: int, p: int, columns: int) -> np.ndarray:
    return normals(rng, (n, columns)) if law == "normal" else draw_features(rng, law, n, p, columns)


def _labelled(seed: np.integer, scores: np.ndarray, regimes: dict[str, Regime]) -> Arrays:
    labels = np.array(
        [draw_labels(stream(seed, name), scores, *how) for name, how in regimes.items()], np.int8
    )
    return {
        "labels": labels,
        "agreement": labels @ scores / len(scores),
        "regime": list(regimes),
        "regime_noise": [how.noise for how in regimes.values()],
        "regime_flips": [how.flips for how in regimes.values()],
    }
