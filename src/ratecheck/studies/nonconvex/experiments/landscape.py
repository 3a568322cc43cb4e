"""The network's loss and mean gradients, without training."""

import numpy as np
import scipy

import ratecheck as rc
from ratecheck import Arrays, Count, NonNegative, Positive, Seeds, stack, stream
from ratecheck.problems.teacher_cnn import TeacherCNN, output_weights
from ratecheck.solvers.nonconvex.perturbed import ball
from ratecheck.studies.nonconvex.student import batch_gradient, mean_gradient


@rc.experiment
def sampled_losses(
    seeds: Seeds, *, p: Count, k: Count, q: NonNegative, batches: Count, batch_size: Count
) -> Arrays:
    """The network's loss and gradient on batches of inputs, at a random point a replicate."""

    def one(rng: np.random.Generator) -> Arrays:
        teacher = TeacherCNN(p, output_weights(rng, k, q))
        x = np.concatenate([_direction(rng, p), teacher.a_star + _direction(rng, k)])
        inputs = (teacher.sample(batch_size, rng)[0] for _ in range(batches))
        means = [np.hstack(teacher.sample_loss(x, batch)) for batch in inputs]
        return {"a_star": teacher.a_star, "x": x, "means": means}

    return stack(one(stream(seed)) for seed in seeds)


@rc.experiment
def trap_noises(seeds: Seeds, *, p: Count, k: Count, batch_size: Count, batches: Count) -> Arrays:
    """The mean square of the filter's sampled step at the spurious point, drawn in two ways."""

    def one(rng: np.random.Generator) -> Arrays:
        teacher = TeacherCNN(p, output_weights(rng, k, 0))
        x, inputs = teacher.spurious_point, teacher.sample(batches * batch_size, rng)[0]
        network = [teacher.sample_loss(x, batch)[1] for batch in np.split(inputs, batches)]
        short_cut = [batch_gradient(x.copy(), teacher.a_star, batch_size, rng) for _ in network]
        # The filter lies along the first axis, so the others are its tangent directions.
        return {
            "network": np.mean(np.array(network)[:, 1:p] ** 2),
            "short_cut": np.mean(np.array(short_cut)[:, 1:p] ** 2),
        }

    return stack(one(stream(seed)) for seed in seeds)


@rc.experiment
def turned_filters(*, p: Count, k: Count, q: NonNegative, turn: Positive, points: Count) -> Arrays:
    """The loss as the filter turns away from the spurious point, with the best output weights."""
    teacher = _teacher(p, k, q)
    x, angles = teacher.spurious_point, np.linspace(0, np.pi, points)
    return {
        "angle": angles,
        "loss": [teacher.loss(teacher.best_at(angle)) - teacher.loss(x) for angle in angles],
        "slope": np.linalg.norm(teacher.tangent(x, teacher.grad(x))),
        "rise": _rise(teacher, turn),
    }


@rc.experiment
def trap_edges(*, p: Count, k: Count, turn: Positive) -> Arrays:
    """The q at which turning the filter stops raising the loss, for this turn and twice it.

    ``neighbour`` is the same for a network with one more patch.
    """

    def edge(patches: int, angle: float) -> float:
        return scipy.optimize.brentq(
            lambda q: _rise(_teacher(p, patches, q), angle), 0, patches / 2
        )

    return {
        "edge": [edge(k, turn), edge(k, 2 * turn)],
        "neighbour": [edge(k + 1, turn), edge(k + 1, 2 * turn)],
    }


@rc.experiment
def output_pulls(
    seeds: Seeds, *, p: Count, k: Count, q: NonNegative, radii: list[Positive], pairs: Count
) -> Arrays:
    """The mean perturbed gradient in the output weights, at one random point a replicate."""

    def one(rng: np.random.Generator) -> Arrays:
        a_star, angle = output_weights(rng, k, q), rng.uniform(0, np.pi)
        error = rng.uniform(-1.5, 0.5) * a_star + rng.random() * _direction(rng, k)
        noise = ball(rng, pairs, (p, k), radii)
        slope = mean_gradient(_point(p, angle, a_star + error), a_star, noise)
        return {
            "angle": angle,
            "overlap": 1 + error @ a_star,
            "square": error @ error,
            "pull": slope[p:] @ error,
        }

    return stack(one(stream(seed)) for seed in seeds)


@rc.experiment
def filter_pulls(
    seeds: Seeds,
    *,
    p: Count,
    k: Count,
    radius: Positive,
    angles: list[Positive],
    overlap: float,
    pairs: Count,
) -> Arrays:
    """The mean perturbed step of the filter, along w* - w, with a = ``overlap`` a* and q = 0."""

    def one(rng: np.random.Generator) -> list[float]:
        a_star, noise = output_weights(rng, k, 0), ball(rng, pairs, (p, k), [radius, 0])
        # The step is tangent, so only the w* in w* - w counts.
        return [-mean_gradient(_point(p, at, overlap * a_star), a_star, noise)[0] for at in angles]

    return {"pull": [one(stream(seed)) for seed in seeds]}


def _teacher(p: int, k: int, q: float) -> TeacherCNN:
    """The exact loss depends on the teacher through k and q alone, so any draw serves."""
    return TeacherCNN(p, output_weights(stream(0), k, q))


def _rise(teacher: TeacherCNN, turn: float) -> float:
    return teacher.loss(teacher.best_at(np.pi - turn)) - teacher.loss(teacher.spurious_point)


def _direction(rng: np.random.Generator, size: int) -> np.ndarray:
    draw = rng.standard_normal(size)
    return draw / np.linalg.norm(draw)


def _point(p: int, angle: float, a: np.ndarray) -> np.ndarray:
    return np.concatenate([[np.cos(angle), np.sin(angle)], np.zeros(p - 2), a])
