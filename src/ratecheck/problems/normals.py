"""NumPy's normal draws, three times as fast."""

import numpy as np

from ratecheck.base.jit import kernel

# Handing a generator to compiled code takes as long as drawing this many numbers.
_FEW = 4000


def normals(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """The very numbers of ``rng.standard_normal(shape)``, from numba's quicker loop."""
    out = np.empty(shape)
    if out.size < _FEW:
        return rng.standard_normal(out=out)
    _fill(rng, out.reshape(-1))
    return out


@kernel
def _fill(rng: np.random.Generator, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = rng.standard_normal()
