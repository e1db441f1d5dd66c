"""Teaches numba the primitives, as LLVM code. LLVM splits the wide vectors to suit the processor."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from rulenerc.native import primitives
from rulenerc.native.kernel import DTYPES, parameter_kinds
from rulenerc.native.primitives import LANES

assert sys.byteorder == "little"  # as the order of bytes in a number, and of lanes in a mask

_Emit = Callable[..., Any]
_LONG, _BYTE = ir.IntType(64), ir.IntType(8)


def signature(kinds: Sequence[str]) -> Any:
    return numba.int64(
        *(numba.int64 if kind == "int" else numba.types.CPointer(getattr(numba.types, DTYPES[kind])) for kind in kinds)
    )


def _lowers(function: Callable[..., int]) -> Callable[[_Emit], None]:
    def register(emit: _Emit) -> None:
        kinds = parameter_kinds(function)
        cases = [signature([each if kind == "NDArray[Any]" else kind for kind in kinds]) for each in DTYPES]
        infer_global(function)(type(function.__name__, (ConcreteTemplate,), {"cases": list(set(cases))}))
        for case in set(cases):
            lower_builtin(function, *case.args)(lambda context, builder, _, arguments: emit(builder, *arguments))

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
    return builder.cttz(mask, cgutils.false_bit)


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
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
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
    cgutils.raw_memcpy(builder, builder.gep(target, [at]), builder.gep(source, [start]), size, 1)
    return builder.add(at, size)
