"""Products of short vectors, sixteen numbers at a time.

LLVM vectorises a sum only under fastmath, which lets the order of the additions, and so the
result, depend on the processor. These two fix the order, and give the same bits everywhere.
Lengths are multiples of LANES, and arrays are contiguous float64.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
# A block is four vectors of four: wider instructions lower the clock of some processors.
_QUAD = ir.VectorType(ir.DoubleType(), 4)
_QUADS = range(0, LANES, 4)
_FIRST_LANE = ir.VectorType(cgutils.int32_t, 4)(None)


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


@intrinsic
def dot(typing_context: Any, a: Any, b: Any) -> Any:
    """a @ b, over the length of a."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = _arrays(context, builder, signature.args, arguments)
        total = cgutils.alloca_once_value(builder, _QUAD(None))
        with _each_block(builder, left) as (start, _):
            products = map(builder.fmul, _load(builder, left, start), _load(builder, right, start))
            _add(builder, total, _sum_of_four(builder, *products))
        sums = builder.load(total)
        lanes = [builder.extract_element(sums, cgutils.int32_t(lane)) for lane in range(4)]
        return _sum_of_four(builder, *lanes)

    return types.float64(a, b), generate


@intrinsic
def combine(typing_context: Any, wfours: Any, rows: Any, out: Any, count: Any) -> Any:
    """out[:] = wfours[:count] @ rows[:count]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors, matrix, result = _arrays(context, builder, signature.args[:3], arguments[:3])
        with _each_block(builder, result) as (start, _):
            totals = [cgutils.alloca_once_value(builder, _QUAD(None)) for _ in _QUADS]
            with cgutils.for_range(builder, arguments[3]) as row:
                factor = builder.load(builder.gep(factors.data, [row.index]))
                factor = builder.insert_element(_QUAD(None), factor, cgutils.int32_t(0))
                factor = builder.shuffle_vector(factor, factor, _FIRST_LANE)
                offset = builder.add(builder.mul(row.index, result.nitems), start)
                for total, quad in zip(totals, _load(builder, matrix, offset), strict=True):
                    _add(builder, total, builder.fmul(factor, quad))
            for total, address in zip(totals, _addresses(builder, result, start), strict=True):
                builder.store(builder.load(total), address, align=8)
        return context.get_dummy_value()

    return types.none(wfours, rows, out, types.intp), generate


def _arrays(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    if any(kind.layout != "C" or kind.dtype != types.float64 for kind in kinds):
        raise TypeError(f"lanes need contiguous float64 arrays, not {kinds}")
    return [context.make_array(k)(context, builder, v) for k, v in zip(kinds, values, strict=True)]


def _each_block(builder: Any, array: Any) -> Any:
    return cgutils.for_range_slice(builder, cgutils.intp_t(0), array.nitems, cgutils.intp_t(LANES))


def _addresses(builder: Any, array: Any, offset: Any) -> list[Any]:
    block = builder.gep(array.data, [offset])
    firsts = [builder.gep(block, [cgutils.intp_t(lane)]) for lane in _QUADS]
    return [builder.bitcast(first, _QUAD.as_pointer()) for first in firsts]


def _load(builder: Any, array: Any, offset: Any) -> list[Any]:
    return [builder.load(at, align=8, typ=_QUAD) for at in _addresses(builder, array, offset)]


def _add(builder: Any, total: Any, term: Any) -> None:
    builder.store(builder.fadd(builder.load(total), term), total)


def _sum_of_four(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))
