"""Python functions that run as machine code, without the GIL.

numba compiles each kernel once, and the machine code is cached (`link.py`). Later runs do not import numba, because
that takes longer than tagging a usual corpus.

A kernel returns an integer. It takes integers, contiguous arrays annotated with the aliases of `arrays.py`, and named
tuples of these, which may nest:

    class Rows(NamedTuple):
        offsets: Ints
        values: Longs
        names: list[str]

    @kernel
    def row_sum(rows: Rows, row: int) -> int:
        total = 0
        for at in range(rows.offsets[row], rows.offsets[row + 1]):
            total += rows.values[at]
        return total

A kernel reads a tuple's fields by name, and may hand the tuple to a subroutine. Only the fields that it or its
subroutines name are passed, each as an argument of its own, so a tuple costs nothing in machine code. The other
fields, and those of other types such as `names`, are None inside the kernel. Methods are not available there.

A kernel sees an array as a bare pointer: no `len`, no slices, no allocation and no bounds checks. With
`RULENERC_KERNELS=checked` in the environment, every access is checked instead (`checked.py`).
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from struct import Struct
from types import FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from rulenerc.diagnostics import error
from rulenerc.native.forking import delaying_fork
from rulenerc.native.signature import Parameter, parameters_of

# Widens an array's element in a kernel, so that a variable has one type throughout.
i64: Callable[[Any], int] = np.int64  # type: ignore[assignment]

_Arguments = ParamSpec("_Arguments")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def subroutine(function: _Function) -> _Function:
    """Let kernels call this function."""
    vars(function)["is_subroutine"] = True
    return function


def shared_subroutine(function: _Function) -> _Function:
    """Let kernels call this function without a copy of it at each call, which would lengthen the first run."""
    vars(function)["is_shared"] = True
    return subroutine(function)


def unrolled(function: _Function) -> _Function:
    """Unroll the loops of this kernel, which pays if they have a fixed length."""
    vars(function)["is_unrolled"] = True
    return function


def kernel(function: Callable[_Arguments, int]) -> Callable[_Arguments, int]:
    """Run the function as machine code, which is linked at its first call."""
    linked: Callable[[tuple[Any, ...]], int] | None = None

    def call(*arguments: Any) -> int:
        nonlocal linked
        if linked is None:
            linked = _caller(function)
        return linked(arguments)

    vars(call)["kernel_function"] = function
    return call  # type: ignore[return-value]


def kernels_of(module: ModuleType) -> list[Callable[..., int]]:
    """Return the Python functions of the kernels that a module defines."""
    wrappers = (value for value in vars(module).values() if isinstance(value, FunctionType))
    functions = (wrapper.kernel_function for wrapper in wrappers if hasattr(wrapper, "kernel_function"))
    return [function for function in functions if function.__module__ == module.__name__]


def _expansions(
    parameters: Sequence[Parameter | None], flat: list[Parameter]
) -> Iterator[tuple[int, type[Any], Any, str]]:
    """For each tuple, yield its position once those before it are flattened, its class, a getter and its name.

    The integers and arrays are appended to `flat`.
    """
    for parameter in filter(None, parameters):
        if parameter.tuple_class:
            passed = [number for number, field in enumerate(parameter.fields) if field]
            first = passed[0] if passed else 0
            # A getter of a single item would not return a sequence.
            getter = itemgetter(*passed) if len(passed) > 1 else itemgetter(slice(first, first + len(passed)))
            yield len(flat), parameter.tuple_class, getter, parameter.name
            yield from _expansions(parameter.fields, flat)
        else:
            flat.append(parameter)


def _is_checked() -> bool:
    mode = os.environ.get("RULENERC_KERNELS", "")
    if mode not in ("", "checked"):
        raise error(f"RULENERC_KERNELS cannot be '{mode}'", hint="set it to 'checked', or leave it unset")
    return bool(mode)


def _caller(function: Callable[..., int]) -> Callable[[tuple[Any, ...]], int]:
    """Link the kernel, and return a function that validates a tuple of arguments and runs it on them."""
    with delaying_fork():  # a child would inherit the lock of an unfinished import
        from rulenerc.native.link import linked

    name, parameters, checked = function.__name__, parameters_of(function), _is_checked()
    machine_code, flat = linked(function, parameters, checked), list[Parameter]()
    count, expansions = len(parameters), list(_expansions(parameters, flat))
    arrays = [(position, np.dtype(parameter.dtype)) for position, parameter in enumerate(flat) if parameter.dtype]
    # ctypes takes several times as long over each argument as `struct` does, so all go in one buffer.
    pack, ndarray = Struct(f"{len(flat)}q").pack, np.ndarray

    def run(arguments: tuple[Any, ...]) -> int:
        if len(arguments) != count:
            raise TypeError(f"the kernel {name} takes {count} arguments, not {len(arguments)}")
        passed = list(arguments)
        for position, tuple_class, fields_of, tuple_name in expansions:
            if not isinstance(given := passed[position], tuple_class):
                raise TypeError(f"'{tuple_name}' of the kernel {name} must be a {tuple_class.__name__}")
            passed[position : position + 1] = fields_of(given)
        for position, dtype in arrays:
            array = passed[position]
            has_dtype = isinstance(array, ndarray) and (array.dtype is dtype or array.dtype == dtype)
            if not (has_dtype and array.flags.c_contiguous):
                raise TypeError(f"'{flat[position].name}' of the kernel {name} must be a contiguous {dtype} array")
            if not checked:
                passed[position] = id(array)
        return machine_code(passed if checked else pack(*passed))

    return run
