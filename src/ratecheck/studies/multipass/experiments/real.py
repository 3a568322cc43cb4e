"""Cyclic epochs, ridge and batch descent with a Gaussian kernel, on random splits of real data."""

from pathlib import Path
from typing import Literal

import numpy as np
lazy from sklearn.metrics.pairwise import rbf_kernel

import ratecheck as rc
from ratecheck import Arrays, Count, Seeds, stack, stream
from ratecheck.solvers.multipass.epochs import Design
from ratecheck.solvers.multipass.spectral import Spectrum
from ratecheck.studies.multipass.tabular import DataError, load


@rc.experiment
def cancer_runs(seeds: Seeds, *, sizes: list[Count], doublings: Count) -> Arrays:
    return _splits(seeds, "Breast Cancer", None, sizes, doublings)


@rc.experiment
def table_runs(
    seeds: Seeds,
    *,
    name: Literal["Adult", "cpuSmall"],
    folder: Path | None,
    adult_sizes: list[Count],
    adult_doublings: Count,
    cpu_sizes: list[Count],
    cpu_doublings: Count,
) -> Arrays:
    if name == "Adult":
        return _splits(seeds, name, folder, adult_sizes, adult_doublings)
    return _splits(seeds, name, folder, cpu_sizes, cpu_doublings)


def _splits(
    seeds: Seeds, name: str, folder: Path | None, sizes: list[int], doublings: int
) -> Arrays:
    """Each method's errors at t = 1/λ = 1, 2, 4, …, for sizes to fit, to validate and to test."""
    X, y = load(name, folder)
    if len(sizes) != 3 or sum(sizes) > len(y):
        raise DataError(f"Cannot draw three parts of sizes {sizes} from {len(y)} rows of {name}")
    width, epochs = 1 / (2 * X.var(axis=0).sum()), 2 ** np.arange(doublings + 1)

    def replicate(seed: int) -> Arrays:
        fit, validation, test, _ = np.split(stream(seed).permutation(len(y)), np.cumsum(sizes))
        K, offset = rbf_kernel(X[fit], gamma=width), y[fit].mean()
        Y = y[None, fit] - offset
        spectrum = Spectrum(K, Y, dual=True)
        paths = np.hstack(
            [
                Design(K, dual=True).path(Y, epochs, 1, tol=1e-4),
                spectrum.tikhonov(1 / epochs),
                spectrum.batch(1, epochs),
            ]
        ).swapaxes(0, 1)
        found = {}
        for part, chosen in (("training", fit), ("validation", validation), ("test", test)):
            cross = K if chosen is fit else rbf_kernel(X[chosen], X[fit], gamma=width)
            predicted = np.tensordot(paths, cross, (2, 1)) + offset
            found[part] = np.mean((predicted - y[chosen]) ** 2, axis=2)
        wrong = np.mean(np.sign(predicted) != y[test], axis=2)
        return found | {"test": np.sqrt(found["test"]) if name == "cpuSmall" else wrong}

    return stack(map(replicate, seeds))
