"""Where a student starts, its schedule, and one training run for each replicate."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratecheck import Cell, Seeds, stream
from ratecheck.problems.teacher_cnn import TeacherCNN
from ratecheck.solvers.nonconvex.perturbed import ball
from ratecheck.studies.nonconvex.data import draw_teachers
from ratecheck.studies.nonconvex.progress import progress
from ratecheck.studies.nonconvex.student import train

# Noise in a smaller ball is not drawn. It is a thousandth of the tolerance for success, and drawing
# it would take most of a late epoch's time.
_LEAST_RADIUS = 1e-4

Start = Callable[[TeacherCNN, np.random.Generator], np.ndarray]


def spurious_start(teacher: TeacherCNN, _: np.random.Generator) -> np.ndarray:
    return teacher.spurious_point


def random_start(teacher: TeacherCNN, rng: np.random.Generator) -> np.ndarray:
    """A uniform filter, and output weights uniform in the ball of radius |1ᵀa*| / √k."""
    radii = [1, abs(teacher.a_star.sum()) / np.sqrt(teacher.k)]
    return teacher.project(ball(rng, 1, teacher.blocks, radii)[0])


def far_start(teacher: TeacherCNN, _: np.random.Generator) -> np.ndarray:
    """Both layers reversed, and the output weights ten times too large."""
    return np.concatenate([-teacher.optimum[: teacher.p], -10 * teacher.a_star])


def orthogonal_start(teacher: TeacherCNN, _: np.random.Generator) -> np.ndarray:
    """The filter at a right angle to the teacher's, and the output weights reversed."""
    return np.concatenate([np.eye(teacher.p)[1], -teacher.a_star])


def basin_start(teacher: TeacherCNN, _: np.random.Generator) -> np.ndarray:
    return teacher.best_at(np.pi / 3)


def right_output_start(teacher: TeacherCNN, rng: np.random.Generator) -> np.ndarray:
    return np.concatenate([random_start(teacher, rng)[: teacher.p], teacher.a_star])


STARTS = {
    "far": far_start,
    "orthogonal": orthogonal_start,
    "random": random_start,
    "spurious": spurious_start,
}


def own_teachers(seeds: Seeds, p: int, k: int, q: int = 0) -> Cell:
    """Teachers for an experiment that shares them with no other."""
    return draw_teachers(seeds, k, q) | {"p": p, "seeds": seeds}


def run_students(
    cell: Cell,
    steps: ArrayLike,
    radii: ArrayLike,
    length: int,
    start: Start = spurious_start,
    norm: float = 1.0,
    **options: Any,
) -> np.ndarray:
    """Each replicate's progress, at the start and after each epoch."""

    def one(seed: int, a_star: np.ndarray) -> np.ndarray:
        teacher, rng = TeacherCNN(cell["p"], norm * a_star), stream(seed, "training")
        path = train(teacher, start(teacher, rng), steps, radii, length, rng, **options)
        return progress(teacher, path)

    return np.array(list(map(one, cell["seeds"], cell["a_star"], strict=True)))


def schedule_of(
    steps: list[float], filter_noise: list[float], output_noise: list[float], epochs: list[int]
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each epoch's step, its radii for the two layers, and its length."""
    count, length = epochs
    radii = np.hstack([geometric(filter_noise, count), geometric(output_noise, count)])
    return geometric(steps, count), np.where(radii < _LEAST_RADIUS, 0, radii), length


def geometric(series: list[float], count: int) -> np.ndarray:
    first, ratio = series
    return first * ratio ** np.arange(count)[:, None]
