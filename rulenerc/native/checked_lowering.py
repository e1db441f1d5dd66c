"""Teaches numba an array type that checks every access, by indexing or by a primitive. See `checked.py`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_jitable, register_model

from rulenerc.native import primitives
from rulenerc.native.checked import ADDRESS, COUNT, INDEX, READABLE, VIOLATION, WRITABLE
from rulenerc.native.lowering import JIT_OPTIONS
from rulenerc.native.primitives import LANES


class CheckedArray(types.Type):  # type: ignore[misc]
    """The numba type of a pointer to the descriptor of an array."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"checked_{dtype}")


class _CheckedArrayModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, array: CheckedArray) -> None:
        super().__init__(manager, array, ir.IntType(64).as_pointer())


def _type_descriptor(typing_context: Any, array: CheckedArray) -> Any:
    return types.CPointer(types.int64)(array), lambda context, builder, signature, arguments: arguments[0]


def _type_data(typing_context: Any, array: CheckedArray) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.load(builder.gep(arguments[0], [ir.IntType(64)(ADDRESS)]))
        return builder.inttoptr(address, context.get_value_type(signature.return_type))

    return types.CPointer(array.dtype)(array), emit


def _pointer(array: Any, at: int, count: int, limit: int) -> Any:
    """Return the bare pointer, if `count` elements from `at` on are within the descriptor's `limit`."""
    descriptor = _descriptor(array)
    if at < 0 or count < 0 or at > descriptor[limit] - count:
        descriptor[VIOLATION], descriptor[INDEX], descriptor[COUNT] = limit, at, count
        raise IndexError  # caught by the function that `build.py` puts around the kernel
    return _data(array)


register_model(CheckedArray)(_CheckedArrayModel)
register_jitable(**JIT_OPTIONS)(_pointer)
_descriptor, _data = intrinsic(_type_descriptor), intrinsic(_type_data)


def _checks(function: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    """Use the decorated function in the place of this one, where the first argument is a checked array."""

    def register(implementation: Callable[..., Any]) -> None:
        @wraps(implementation)
        def select(array: Any, *others: Any) -> Any:
            return implementation if isinstance(array, CheckedArray) else None

        overload(function, jit_options=JIT_OPTIONS)(select)

    return register


@_checks(operator.getitem)
def _get(array: Any, at: int) -> Any:
    return _pointer(array, types.int64(at), 1, READABLE)[at]


@_checks(operator.setitem)
def _set(array: Any, at: int, value: Any) -> None:
    _pointer(array, types.int64(at), 1, WRITABLE)[at] = value


@_checks(primitives.eight_bytes)
def _eight_bytes(data: Any, at: int) -> int:
    return primitives.eight_bytes(_pointer(data, at, 8, READABLE), at)


@_checks(primitives.bytes_within)
def _bytes_within(data: Any, at: int, low: int, high: int) -> int:
    return primitives.bytes_within(_pointer(data, at, LANES, READABLE), at, low, high)


@_checks(primitives.fields_within)
def _fields_within(words: Any, at: int, mask: int, low: int, extent: int) -> int:
    return primitives.fields_within(_pointer(words, at, LANES, READABLE), at, mask, low, extent)


@_checks(primitives.prefetch)
def _prefetch(array: Any, at: int) -> int:
    return 0  # a prefetch accesses nothing, so any address will do


@_checks(primitives.add_eight)
def _add_eight(target: Any, at: int, source: Any, start: int) -> int:
    return primitives.add_eight(_pointer(target, at, 8, WRITABLE), at, _pointer(source, start, 8, READABLE), start)


@_checks(primitives.copy)
def _copy(source: Any, start: int, end: int, target: Any, at: int) -> int:
    size = end - start
    return primitives.copy(
        _pointer(source, start, size, READABLE), start, end, _pointer(target, at, size, WRITABLE), at
    )
