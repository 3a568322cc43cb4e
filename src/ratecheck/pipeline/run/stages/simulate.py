"""Run a data set, or one block of an experiment, cell by cell."""

import io
import itertools
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import pandas as pd

from ratecheck.authoring.cells import Arrays, Cell, as_array, stack
from ratecheck.base.digest import digest
from ratecheck.base.grids import grid_points
from ratecheck.base.streams import replicate_seeds, seed_global_generators, stream
from ratecheck.pipeline.run.stages.storage import Stored, join, read_cells, select, write_cells


def main(
    outputs: list[str],
    *,
    step: Callable[..., Any],
    inputs: dict[str, list[str]],
    name: str,
    draws: str,
    settings: dict[str, Any],
    axes: dict[str, list[Any]],
    replicates: int | list[int] | None,
    seed: int,
    block: int,
    blocks: int,
    earlier: list[bytes],
) -> None:
    """``earlier`` holds this block's output on other grids, from which finished work is taken."""
    done: dict[str, list[Stored]] = {}
    for each in (each for file in earlier for each in read_cells([io.BytesIO(file)])):
        done.setdefault(digest(each.point), []).append(each)
    data = [read_cells(paths) for paths in inputs.values()]
    results = []
    cells = itertools.product(itertools.product(*data), grid_points(axes, replicates))
    for position, (sources, (own, count)) in enumerate(cells):
        point = {axis: value for source in sources for axis, value in source.point.items()} | own
        seeded = next((source for source in sources if "seeds" in source.cell), None)
        cell = (seeded.cell if seeded else {}) | point
        if count is not None:
            cell |= {
                "seeds": replicate_seeds(seed, name, point, count),
                "replicate": np.arange(count),
            }
        # A replicate's block depends on its cell and number alone, so a larger grid moves none.
        numbers = cell.get("replicate", np.zeros(1, int))
        wanted = numbers[(numbers + int(digest(point), 16) % blocks) % blocks == block]
        parts, missing = _finished(done.get(digest(point), []), wanted)
        if missing.size:
            part = select(cell, np.isin(numbers, missing)) if "seeds" in cell else cell
            call = _Call(
                step,
                draws,
                name if seeded else "",
                dict(zip(inputs, sources, strict=True)),
                own | settings,
            )
            if fresh := call.run(part, Stored(position, list(point), part | settings)):
                parts.append(fresh)
        if parts:
            results.append(replace(join(parts), position=position))
    write_cells(outputs[0], results)


def _finished(earlier: list[Stored], wanted: np.ndarray) -> tuple[list[Stored], np.ndarray]:
    """What earlier runs of a cell have of the wanted replicates, and the numbers of the rest."""
    parts = []
    for each in earlier:
        if "replicate" not in each.cell:
            return ([each] if wanted.size else []), wanted[:0]
        if (rows := np.isin(each.cell["replicate"], wanted)).any():
            parts.append(replace(each, cell=select(each.cell, rows)))
            wanted = np.setdiff1d(wanted, each.cell["replicate"])
    return parts, wanted


@dataclass
class _Call:
    """One step at one grid point."""

    step: Callable[..., Any]
    draws: str  # "rng", "seeds", or empty
    purpose: str  # keeps an experiment's generator apart from its data set's
    sources: dict[str, Stored]
    settings: dict[str, Any]

    def run(self, part: Cell, into: Stored) -> Stored | None:
        """None where the step returns an empty dict, to skip the cell."""
        is_frame = False
        if self.draws == "rng":
            seeds = enumerate(part["seeds"])
            arrays = stack(
                _columns(self._call(select(part, i), rng=stream(s, self.purpose))) for i, s in seeds
            )
        else:
            result = self._call(part, **({"seeds": part["seeds"]} if self.draws else {}))
            arrays, is_frame = _columns(result), _is_frame(result)
            arrays = {name: as_array(name, value) for name, value in arrays.items()}
        for name, array in arrays.items():
            if name in into.cell:
                raise ValueError(
                    f"it returns {name!r}, which is the name of a setting or an input; rename it"
                )
            if "seeds" in part and array.shape[:1] != part["seeds"].shape:
                raise ValueError(f"it must return one row of {name!r} for each of its seeds")
        return (
            replace(into, cell=into.cell | arrays, returned=list(arrays), is_frame=is_frame)
            if arrays
            else None
        )

    def _call(self, part: Cell, **randomness: Any) -> Any:
        data = {
            name: part if "seeds" in each.cell else _shared(each)
            for name, each in self.sources.items()
        }
        is_seeded = "seeds" in part
        seed_global_generators(self.purpose, int(part["seeds"].flat[0]) if is_seeded else part)
        return self.step(**data, **randomness, **self.settings)


def _shared(source: Stored) -> Any:
    """A deterministic data set, as a copy, since every replicate reads it."""
    if source.is_frame:
        return pd.DataFrame({name: source.cell[name] for name in source.returned})
    return {k: v.copy()[()] if isinstance(v, np.ndarray) else v for k, v in source.cell.items()}


def _is_frame(result: Any) -> bool:
    return "pandas" in sys.modules and isinstance(result, sys.modules["pandas"].DataFrame)


def _columns(result: Any) -> Arrays:
    if _is_frame(result):
        named = result.reset_index(drop=all(name is None for name in result.index.names))
        return {str(name): column.to_numpy() for name, column in named.items()}
    if not isinstance(result, Mapping) or not all(isinstance(name, str) for name in result):
        found = "nothing" if result is None else f"a {type(result).__name__}"
        raise ValueError(
            f'it returns {found}; return a dict of named values, such as {{"error": x}}'
        )
    return dict(result)
