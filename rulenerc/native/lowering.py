"""Teaches numba the primitives, as LLVM code. LLVM splits the wide vectors to suit the processor."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from rulenerc.native import primitives
from rulenerc.native.primitives import LANES

# Kernels neither raise on division by zero nor count references, so their code needs no run-time library.
JIT_OPTIONS = {"error_model": "numpy", "forceinline": True, "_nrt": False}

_Emit = Callable[..., Any]
_LONG, _BYTE, _FALSE = ir.IntType(64), ir.IntType(8), ir.IntType(1)(0)
_ELEMENTS = {"Bytes": types.uint8, "Longs": types.int64, "Floats": types.float64}


def _parameter_type(annotation: str, given: Any) -> Any:
    """Return the type to which an argument is converted, or None if it does not fit the annotation."""
    if annotation == "int":
        return types.int64 if isinstance(given, types.Integer | types.Boolean) else None
    return (
        given if isinstance(given, types.CPointer) and _ELEMENTS.get(annotation, given.dtype) == given.dtype else None
    )


def _lowers(function: Callable[..., int]) -> Callable[[_Emit], None]:
    """Emit the decorated function's code in the place of each call to this primitive.

    This is numba's low-level extension API. Its `overload` would compile a function for each primitive, and so
    lengthen the first run.
    """
    annotations = [annotation for name, annotation in function.__annotations__.items() if name != "return"]

    @wraps(function)
    def signature(*arguments: Any) -> Any:
        parameters = list(map(_parameter_type, annotations, arguments))
        return None if None in parameters else types.int64(*parameters)

    def register(emit: _Emit) -> None:
        type_callable(function)(lambda context: signature)
        kinds = [types.int64 if annotation == "int" else types.CPointer for annotation in annotations]
        lower_builtin(function, *kinds)(lambda context, builder, _, arguments: emit(builder, *arguments))

    return register


def _vector_at(builder: Any, array: Any, at: Any, element: Any, count: int) -> Any:
    return builder.bitcast(builder.gep(array, [at]), ir.VectorType(element, count).as_pointer())


def _in_each_lane(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(blank, value, _LONG(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


def _within(builder: Any, lanes: Any, low: Any, extent: Any) -> Any:
    above = builder.sub(lanes, _in_each_lane(builder, low))
    return builder.bitcast(builder.icmp_unsigned("<=", above, _in_each_lane(builder, extent)), _LONG)


@_lowers(primitives.lowest_bit)
def _lowest_bit(builder: Any, mask: Any) -> Any:
    return builder.cttz(mask, _FALSE)


@_lowers(primitives.bit_count)
def _bit_count(builder: Any, mask: Any) -> Any:
    return builder.ctpop(mask)


@_lowers(primitives.eight_bytes)
def _eight_bytes(builder: Any, data: Any, at: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [at]), _LONG.as_pointer()), align=1)


@_lowers(primitives.bytes_within)
def _bytes_within(builder: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    lanes = builder.load(_vector_at(builder, data, at, _BYTE, LANES), align=1)
    return _within(builder, lanes, builder.trunc(low, _BYTE), builder.trunc(builder.sub(high, low), _BYTE))


@_lowers(primitives.fields_within)
def _fields_within(builder: Any, words: Any, at: Any, mask: Any, low: Any, extent: Any) -> Any:
    lanes = builder.load(_vector_at(builder, words, at, _LONG, LANES), align=8)
    return _within(builder, builder.and_(lanes, _in_each_lane(builder, mask)), low, extent)


@_lowers(primitives.prefetch)
def _prefetch(builder: Any, array: Any, at: Any) -> Any:
    address, number = builder.bitcast(builder.gep(array, [at]), _BYTE.as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
    to_read, into_every_level, as_data = number(0), number(3), number(1)
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    builder.call(function, [address, to_read, into_every_level, as_data])
    return _LONG(0)


@_lowers(primitives.add_eight)
def _add_eight(builder: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    sums, added = (_vector_at(builder, *place, ir.DoubleType(), 8) for place in ((target, at), (source, start)))
    builder.store(builder.fadd(builder.load(sums, align=8), builder.load(added, align=8)), sums, align=8)
    return _LONG(0)


@_lowers(primitives.copy)
def _copy(builder: Any, source: Any, start: Any, end: Any, target: Any, at: Any) -> Any:
    size = builder.sub(end, start)
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [target.type, source.type, _LONG])
    builder.call(memcpy, [builder.gep(target, [at]), builder.gep(source, [start]), size, _FALSE])
    return builder.add(at, size)
