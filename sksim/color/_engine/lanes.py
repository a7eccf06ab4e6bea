"""Thirty-two numbers side by side, as one value in a numba kernel.

LLVM keeps such a value in vector registers on any processor. Its own vectoriser does not find the loops of
`distances` and `counting`, which carry several vectors from one step to the next.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from ...data.jobs import kernel

LANES = 32
inner = kernel(forceinline=True, _nrt=False, no_cpython_wrapper=True)  # for the steps of a hot loop
intrinsic: Any = extending.intrinsic  # callers leave out the first argument, which numba supplies
_CACHE_LINE = 64  # bytes
_ELEMENTS = {
    types.float32: ir.FloatType(),
    types.float64: ir.DoubleType(),
    types.int32: ir.IntType(32),
    types.boolean: ir.IntType(1),
}


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.vector = dtype, ir.VectorType(_ELEMENTS[dtype], LANES)
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


FLOATS, INTEGERS, FLAGS = Lanes(types.float32), Lanes(types.int32), Lanes(types.boolean)


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, args[0])
    rows = builder.bitcast(table.data, Lanes(signature.args[0].dtype).vector.as_pointer())
    return builder.gep(rows, [args[1]])


def _llvm(builder: Any, name: str, *args: Any) -> Any:
    vector = args[0].type
    name, kind = (
        f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}",
        ir.FunctionType(vector, [vector] * len(args)),
    )
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, fastmath=("nnan",))


def _emitting(signature: Any, emit: Callable) -> tuple:
    return signature, lambda context, builder, _, args: emit(builder, *args)


@intrinsic
def load(_: Any, table: Any, row: Any) -> tuple:
    """Row number ``row`` of a C-contiguous array that is read as rows of `LANES`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=4)

    return Lanes(table.dtype)(table, types.intp), emit


@intrinsic
def store(_: Any, table: Any, row: Any, value: Any) -> tuple:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=4)

    return types.void(table, types.intp, Lanes(table.dtype)), emit


@intrinsic
def item(_: Any, table: Any, position: Any) -> tuple:
    """``table.flat[position]`` without the look at strides and signs."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(context.make_array(table)(context, builder, args[0]).data, [args[1]]))

    return table.dtype(table, types.intp), emit


@intrinsic
def spread(_: Any, number: Any) -> tuple:
    """The same number in every lane, as float32 or int32."""
    lanes = FLOATS if isinstance(number, types.Float) else INTEGERS
    return _emitting(lanes(lanes.dtype), lambda builder, value: _spread(builder, lanes, value))


@intrinsic
def like(_: Any, lanes: Any, number: Any) -> tuple:
    """`spread` in the precision of other lanes."""
    return _emitting(lanes(lanes, lanes.dtype), lambda builder, _, value: _spread(builder, lanes, value))


def _spread(builder: Any, lanes: Lanes, value: Any) -> Any:
    first = builder.insert_element(lanes.vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, INTEGERS.vector(None))


@intrinsic
def where(_: Any, flags: Any, yes: Any, no: Any) -> tuple:
    return _emitting(yes(flags, yes, no), ir.IRBuilder.select)


@intrinsic
def any_of(_: Any, flags: Any) -> tuple:
    bits = ir.IntType(LANES)
    return _emitting(
        types.boolean(flags), lambda b, value: b.icmp_unsigned("!=", b.bitcast(value, bits), bits(0))
    )


@intrinsic
def is_negative_zero(_: Any, values: Any) -> tuple:
    bits = ir.VectorType(ir.IntType(values.dtype.bitwidth), LANES)
    sign_alone = bits(-(2 ** (values.dtype.bitwidth - 1)))
    return _emitting(FLAGS(values), lambda b, value: b.icmp_signed("==", b.bitcast(value, bits), sign_alone))


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> tuple:
    return _emitting(a(a, b, c), lambda builder, *args: _llvm(builder, "fmuladd", *args))


@intrinsic
def sqrt(_: Any, values: Any) -> tuple:
    return _emitting(values(values), lambda builder, value: _llvm(builder, "sqrt", value))


@intrinsic
def call(_: Any, address: Any, first: Any, second: Any, third: Any, count: Any) -> tuple:
    """Call the C function at ``address`` with three arrays' data and a count. It gives an int32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function, *arrays, n = args
        pairs = zip((first, second, third), arrays, strict=True)
        values = [*(context.make_array(kind)(context, builder, array).data for kind, array in pairs), n]
        kind = ir.FunctionType(ir.IntType(32), [value.type for value in values])
        return builder.call(builder.inttoptr(function, kind.as_pointer()), values)

    return types.int32(types.intp, first, second, third, types.intp), emit


@kernel
def aligned_rows(n: int, value: float) -> np.ndarray:
    """(n, LANES) copies of a number, which start on a cache line."""
    buffer = np.full((n + 1) * LANES, value)
    skip = -np.int64(buffer.ctypes.data) % _CACHE_LINE // buffer.itemsize
    return buffer[skip : skip + n * LANES].reshape(n, LANES)


def _define(operation: Callable, emit: Callable, result: Lanes | None = None) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> tuple:
        return _emitting((result or a)(a, b), emit)

    @overload(operation)
    def _for_lanes(a: Any, b: Any) -> Any:
        if isinstance(a, Lanes) and a == b:

            def implementation(a: Any, b: Any) -> Any:
                return apply(a, b)

            return implementation


def _comparing(symbol: str) -> Callable:
    return lambda builder, a, b: (builder.icmp_signed if a.type == INTEGERS.vector else builder.fcmp_ordered)(
        symbol, a, b
    )


_define(
    operator.add, lambda builder, a, b: (builder.add if a.type == INTEGERS.vector else builder.fadd)(a, b)
)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.le, _comparing("<="), FLAGS)
_define(operator.lt, _comparing("<"), FLAGS)
_define(
    min, lambda builder, a, b: _llvm(builder, "minnum", a, b)
)  # a select would become a slow masked store
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
