"""Reads from a kernel's Python function what it takes as arguments, and what its machine code depends on.

The machine code takes only integers and pointers, so a named tuple is flattened into those of its fields that the
kernel or its subroutines name. For `def row_sum(rows: Rows, row: int)` they may be `rows.offsets`, `rows.values` and
`row`.
"""

from __future__ import annotations

import marshal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import EnumType
from functools import cache as once
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Bytes, Floats, Ints, Longs
from rulenerc.tuples import NamedTuple

# NumPy's stable C interface puts the data pointer right after the object header. The machine code reads it there,
# since `array.ctypes` is slow enough to decide the cost of tagging a single sentence.
DATA_POINTER_OFFSET = object.__basicsize__

_DTYPES_BY_NAME = {"int": None, "Bytes": "uint8", "Ints": "int32", "Longs": "int64", "Floats": "float64"}
_DTYPES = dict(zip((int, Bytes, Ints, Longs, Floats), _DTYPES_BY_NAME.values(), strict=True))
_PLAIN_TYPES = {type(None), bool, int, float, str, bytes}
_TYPES_BY_NAME = {"int": int, "Bytes": Bytes, "Ints": Ints, "Longs": Longs, "Floats": Floats}


class Parameter(NamedTuple):
    """A kernel's parameter: an integer, an array (which has a `dtype`) or a named tuple (which has a `tuple_class`)."""

    name: str
    dtype: str | None = None
    tuple_class: Any = None
    fields: tuple[Parameter | None, ...] = ()  # None for a field that is not passed


def parameters_of(function: Callable[..., Any]) -> tuple[Parameter, ...]:
    """Read a kernel's parameters from its annotations."""
    used = set[str]().union(*(_names_in(each.__code__) for each in call_graph(function)))
    parameters = []
    for name, annotation in function.__annotations__.items():
        if name != "return":
            parameter = _parameter(name, annotation, function.__globals__, used)
            if parameter is None:
                raise TypeError(f"the kernel {function.__name__} cannot take '{name}: {annotation}'")
            parameters.append(parameter)
    return tuple(parameters)


def flattened(parameters: Sequence[Parameter | None]) -> Iterator[Parameter]:
    """Yield the integers and arrays in the order in which the machine code takes them."""
    for parameter in filter(None, parameters):
        if parameter.tuple_class:
            yield from flattened(parameter.fields)
        else:
            yield parameter


@once
def call_graph(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """Return the function, and every subroutine that it can reach."""
    functions = [function]
    for caller in functions:
        for value in _outside_values(caller).values():
            if type(value) is FunctionType and hasattr(value, "is_subroutine") and value not in functions:
                functions.append(value)
    return functions


def fingerprint(function: Callable[..., Any], parameters: Sequence[Parameter], portable: bool = False) -> str:
    """Return a digest of all that numba takes from our code when it compiles the kernel.

    That is the bytecode of the kernel and its subroutines, the constants, enumerations and named tuples that they use,
    in whichever module those are defined, and the layout of the parameters. Bytecode differs between versions of
    Python, so a `portable` digest has the source files in its place.
    """
    functions = [_function_fingerprint(each, portable) for each in call_graph(function)]
    return _digest(_layout(parameters), functions, portable or sys.implementation.cache_tag)


def _digest(*values: Any) -> str:
    # This is several times as fast as `repr`. Later versions of the format also record which objects are shared.
    return cache.digest(marshal.dumps(values, 2))


def _layout(parameters: Sequence[Parameter | None]) -> list[object]:
    return [
        each and (each.name, each.dtype, each.tuple_class and (_described(each.tuple_class), _layout(each.fields)))
        for each in parameters
    ]


@once
def _function_fingerprint(function: Callable[..., Any], portable: bool) -> str:
    code, name = function.__code__, (function.__module__, function.__qualname__)
    body = (cache.file_digest(code.co_filename), code.co_firstlineno) if portable else _described(code)
    outside = {name: _described(value) for name, value in _outside_values(function).items()}
    return _digest(name, body, _described(function.__defaults__), list(vars(function)), outside)


@once
def _outside_values(function: Callable[..., Any]) -> dict[str, object]:
    """Return the globals and closure variables that the function may name, and attributes of those that are modules."""
    code, namespace = function.__code__, function.__globals__
    names = sorted(_names_in(code))
    values = {name: namespace[name] for name in names if name in namespace}
    values.update(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True))
    modules = [value for value in values.values() if isinstance(value, ModuleType)]
    for module in modules:
        for name in filter(vars(module).__contains__, names):
            member = values[f"{module.__name__}.{name}"] = getattr(module, name)
            if isinstance(member, ModuleType) and member not in modules:
                modules.append(member)
    return values


def _names_in(code: CodeType) -> set[str]:
    """Return the globals and attributes that the code names, in its inner functions too."""
    return set(code.co_names).union(*[_names_in(each) for each in code.co_consts if type(each) is CodeType])


def _described(value: object) -> object:
    """Reduce a value to plain ones that show all that matters to the compiler, and are the same in every process."""
    if type(value) in _PLAIN_TYPES:
        return value
    if isinstance(value, (int, float, str, bytes, np.generic)):  # such as a member of an enumeration
        return [repr(value)]
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), list(map(_described, value))
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_varnames, _described(value.co_consts)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, EnumType):
        members: Mapping[str, Any] = value.__members__
        return [(name, _described(member.value)) for name, member in members.items()]
    if isinstance(value, type) and hasattr(value, "_field_defaults"):
        return getattr(value, "_fields", ()), _described(tuple(value._field_defaults.values()))
    if isinstance(value, np.ufunc):  # only some versions of NumPy give these a module
        return value.__name__
    return str(getattr(value, "__module__", None)), str(getattr(value, "__name__", None))


def _parameter(name: str, annotation: Any, namespace: Mapping[str, Any], used: set[str]) -> Parameter | None:
    """Describe a parameter or a field, or return None if kernels cannot take its type."""
    # `typing.get_type_hints` would compile every annotation, which delays start-up.
    kind = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(kind, str):
        if kind in _DTYPES_BY_NAME:
            return Parameter(name, _DTYPES_BY_NAME[kind])
        kind = namespace.get(kind)
    if kind in _DTYPES:
        return Parameter(name, _DTYPES[kind])
    if not hasattr(kind, "_fields"):
        return None
    home = vars(sys.modules[kind.__module__])
    fields = (
        _parameter(f"{name}.{field}", kind.__annotations__[field], home, used) if field in used else None
        for field in kind._fields
    )
    return Parameter(name, None, kind, tuple(fields))
