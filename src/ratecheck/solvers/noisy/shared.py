"""What the parts of one run share: the budget, the probing signal, and a watch for outliers."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ratecheck.solvers.noisy.box import Box
from ratecheck.solvers.qsa.probes import Probe

type Asks[T] = Generator[np.ndarray, np.ndarray, T]

# Beyond this a value counts as infinite, since squares of its multiples could overflow.
HUGE = 1e120
# A doubtful point is called again at most this often, or twice as often once outliers are known.
_RECALLS = 4


@dataclass
class Shared:
    box: Box
    probe: Probe  # of d² components, read as a matrix
    tol: float
    calls_left: int
    max_sweeps: float = math.inf
    sweeps: int = 0
    outliers: int = 0  # calls that two others at the same point have contradicted
    _time: int = 0

    def affords(self, calls: float) -> bool:
        """Whether another sweep of this many calls is allowed."""
        return self.calls_left >= calls and self.sweeps < self.max_sweeps

    def signal(self) -> np.ndarray:
        self._time += 1
        d = math.isqrt(self.probe.frequencies.size)
        return self.probe(self._time).reshape(d, d)

    def directions(self, count: int) -> np.ndarray:
        """Unit vectors, one a row, from successive orthonormal frames that the signal turns."""
        d = math.isqrt(self.probe.frequencies.size)
        frames = -(-count // d)
        signals = self.probe.sample(frames, self._time + 1).reshape(frames, d, d)
        self._time += frames
        return np.linalg.qr(signals)[0].transpose(0, 2, 1).reshape(-1, d)[:count]

    def confirm(
        self, points: np.ndarray, values: np.ndarray, doubtful: np.ndarray, tolerance: float
    ) -> Asks[np.ndarray]:
        """The values, with each doubtful point called until two of its calls agree.

        If no two do, their median stands.
        """
        values, rows = values.copy(), np.flatnonzero(doubtful)
        calls = values[None, rows]
        for _ in range(2 * _RECALLS if self.outliers else _RECALLS):
            if not 0 < rows.size <= self.calls_left:
                break
            again = yield points[rows]
            gaps = np.abs(calls - again)
            agreed = (gaps <= tolerance).any(axis=0)
            self.outliers += int((gaps[:, agreed] > 10 * tolerance).sum())
            calls = np.vstack([calls, again])
            middle = ((~np.isnan(calls)).sum(axis=0) - 1) // 2  # failed calls are sorted last
            medians = np.sort(calls, axis=0)[middle, np.arange(rows.size)]
            values[rows] = np.where(agreed, again, medians)
            rows, calls = rows[~agreed], calls[:, ~agreed]
        return values

    def measure(self, point: np.ndarray, tolerance: float) -> Asks[float]:
        """One value, confirmed if outliers have been seen. NaN if no call is left."""
        if self.calls_left < 1:
            return math.nan
        values = yield point[None]
        if self.outliers:
            values = yield from self.confirm(point[None], values, ~np.isnan(values), tolerance)
        return float(values[0])
