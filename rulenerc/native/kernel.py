"""Python functions that run as machine code, without the GIL.

numba compiles each kernel once and the object code is cached. Later runs link it with llvmlite
alone, because importing numba takes longer than tagging a usual corpus.

A kernel takes integers and contiguous arrays, annotated with the aliases below, and returns an
integer. It sees an array as a bare pointer: no `len`, no slices, no bounds checks, no allocation.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable
from functools import cache as once
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulenerc import cache

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Widens an array's element in a kernel, so that a variable has one type throughout.
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]

DTYPES = {"Bytes": "uint8", "Ints": "int32", "Longs": "int64", "Floats": "float64"}
SUBROUTINES: list[Callable[..., Any]] = []

_Parameters = ParamSpec("_Parameters")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_LINKING = threading.Lock()
# NumPy's stable C interface puts the data pointer right after the object header. Reading it there
# is ten times as fast as `array.ctypes`, which decides the cost of tagging a single sentence.
_DATA_POINTER_OFFSET = object.__basicsize__


def subroutine(function: _Function) -> _Function:
    """Lets kernels call this function."""
    SUBROUTINES.append(function)
    vars(function)["is_subroutine"] = True
    return function


def unrolled(function: _Function) -> _Function:
    """For a kernel whose inner loops have a fixed length."""
    vars(function)["is_unrolled"] = True
    return function


def parameter_kinds(function: Callable[..., Any]) -> list[str]:
    return [kind for name, kind in function.__annotations__.items() if name != "return"]


def kernel(function: Callable[_Parameters, int]) -> Callable[_Parameters, int]:
    kinds = parameter_kinds(function)
    arrays = [(number, np.dtype(DTYPES[kind])) for number, kind in enumerate(kinds) if kind != "int"]
    pointer_at = ctypes.c_void_p.from_address
    linked: list[Callable[..., int]] = []

    def call(*arguments: Any) -> int:
        if not linked:
            with _LINKING:
                types = [ctypes.c_int64 if kind == "int" else ctypes.c_void_p for kind in kinds]
                linked.append(ctypes.CFUNCTYPE(ctypes.c_int64, *types)(_address(function, tuple(kinds))))
        passed = list(arguments)
        for number, dtype in arrays:
            array = arguments[number]
            if array.dtype != dtype or not array.flags.c_contiguous:
                raise TypeError(f"argument {number} of {function.__name__} must be a contiguous {dtype} array")
            passed[number] = pointer_at(id(array) + _DATA_POINTER_OFFSET)
        return linked[0](*passed)

    return call  # type: ignore[return-value]


@once
def _address(function: Callable[..., int], kinds: tuple[str, ...]) -> int:
    import llvmlite.binding as llvm

    engine, machine, host = _engine()
    symbol = f"{function.__module__}.{function.__name__}".replace(".", "_")
    name = f"kernel-{cache.digest(symbol, host, _source_digest(function.__module__), cache.code_version('native'))}"
    code = cache.load(name)
    if code is None:
        from rulenerc.native.build import object_code

        code = memoryview(object_code(function, kinds, symbol, machine))
        cache.save(name, bytes(code))
    engine.add_object_file(llvm.ObjectFileRef.from_data(bytes(code)))
    engine.finalize_object()
    return int(engine.get_function_address(symbol))


@once
def _source_digest(module: str) -> str:
    """Of all that a kernel's code can take in: its module, and the constants and subroutines that it imports."""
    imported = list(vars(sys.modules[module]).values())
    homes = {value.__module__ for value in imported if hasattr(value, "is_subroutine")}
    homes |= {value.__name__ for value in imported if isinstance(value, ModuleType) and "rulenerc" in value.__name__}
    sources = (Path(str(sys.modules[home].__file__)).read_bytes() for home in sorted({module, *homes}))
    return cache.digest(*sources, [value for value in imported if isinstance(value, int)])


@once
def _engine() -> tuple[Any, Any, str]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, opt=3, jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    return engine, machine, f"{machine.triple} {cpu} {features} {llvm.llvm_version_info}"
