"""Products of chosen rows of an 8-bit matrix with a 16-bit vector.

Processors can multiply 16-bit integers and add the products in one instruction. The compiler does
not find it in a plain loop, so the loop is given to numba as portable vector operations, which
halves its time.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ratecheck.base.jit import plain_kernel

LANES = 32  # the most entries that are read at a time
GROUP = 8  # rows that share each load of the vector


def padded_zeros(n_rows: int, length: int, dtype: type) -> np.ndarray:
    """Zeros in rows of a multiple of `LANES` entries, placed so that no load spans cache lines."""
    padded = -(-length // LANES) * LANES
    size = n_rows * padded * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(n_rows, padded)


def _emit_group(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix, vector, rows = (
        context.make_array(signature.args[k])(context, builder, arguments[k]) for k in range(3)
    )
    length, index = vector.nitems, vector.nitems.type
    # Each row's sums take one register, and all of them must stay there.
    step = LANES if "+avx512bw" in context.codegen().magic_tuple()[2] else LANES // 2
    half = ir.VectorType(ir.IntType(32), step // 2)

    def load(start: Any, offset: Any) -> Any:
        lanes = ir.VectorType(start.type.pointee, step)
        pointer = builder.bitcast(builder.gep(start, [offset]), lanes.as_pointer())
        return builder.sext(builder.load(pointer, align=1), ir.VectorType(half.element, step))

    starts, totals = [], []
    for k in range(GROUP):
        row = builder.load(builder.gep(rows.data, [builder.add(arguments[3], index(k))]))
        starts.append(builder.gep(matrix.data, [builder.mul(builder.zext(row, index), length)]))
        totals.append(cgutils.alloca_once_value(builder, half(None)))
    with cgutils.for_range_slice(builder, index(0), length, index(step)) as (offset, _):
        factors = load(vector.data, offset)
        for start, total in zip(starts, totals, strict=True):
            terms = builder.mul(load(start, offset), factors)
            even = builder.shuffle_vector(terms, terms, half(list(range(0, step, 2))))
            odd = builder.shuffle_vector(terms, terms, half(list(range(1, step, 2))))
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    add_lanes = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(half.element, [half]),
        f"llvm.vector.reduce.add.v{half.count}i32",
    )
    sums = [builder.call(add_lanes, [builder.load(total)]) for total in totals]
    return context.make_tuple(builder, signature.return_type, sums)


@intrinsic
def _group(typing_context: Any, matrix: Any, vector: Any, rows: Any, first: Any) -> Any:
    """The tuple ``matrix[rows[first : first + GROUP]] @ vector``."""
    return types.UniTuple(types.int32, GROUP)(matrix, vector, rows, types.intp), _emit_group


@plain_kernel
def products(
    matrix: np.ndarray, vector: np.ndarray, rows: np.ndarray, count: int, out: np.ndarray
) -> None:
    """Set ``out[:count] = matrix[rows[:count]] @ vector``, in 32 bits.

    The matrix and the vector come from `padded_zeros`. ``rows`` is ``uint32``, and both it and
    ``out`` are used up to the next multiple of `GROUP`.
    """
    for first in range(0, count, GROUP):
        sums: Any = _group(matrix, vector, rows, first)  # type: ignore[call-arg]
        for k in range(GROUP):
            out[first + k] = sums[k]
