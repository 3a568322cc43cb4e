"""Facts about Gaussian rows that need no solver."""

import numpy as np

import ratecheck as rc
from ratecheck import Arrays, Count, NonNegative, Positive, Seeds, stack, stream
from ratecheck.problems.normals import normals
from ratecheck.problems.one_bit import draw_labels


@rc.experiment
def sign_trials(
    seeds: Seeds, *, angles: list[NonNegative], noise: Positive, draws: Count
) -> Arrays:
    """How often the first axis of a plane and a vector at each angle to it label a row apart."""
    directions = np.column_stack([np.cos(angles), np.sin(angles)])

    def one(seed: np.integer) -> Arrays:
        rng = stream(seed)
        rows, uniform = normals(rng, (2, draws)), rng.uniform(-1, 1, (2, draws))
        guesses = directions @ rows > 0
        noisy = draw_labels(rng, rows[0], noise) > 0
        return {
            "gaussian": np.mean(guesses != (rows[0] > 0), axis=1),
            "uniform": np.mean((directions @ uniform > 0) != (uniform[0] > 0), axis=1),
            "noisy": np.mean(guesses != noisy, axis=1),
        }

    return stack(map(one, seeds))


@rc.experiment
def target_trials(seeds: Seeds, *, n: Count, sparsity: Count) -> Arrays:
    """The least of |x·β*| over n rows. Only the columns of the support are drawn."""
    sums = (stream(seed).standard_normal((sparsity, n)).sum(axis=0) for seed in seeds)
    return {"least_margin": [np.abs(total).min() / np.sqrt(sparsity) for total in sums]}
