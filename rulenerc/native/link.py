"""Links a kernel's object code into the process, taking it from the cache or else from `build.py`.

The cache key covers the kernel's code and all that it uses (`signature.fingerprint`), the processor, the versions of
LLVM and numba, and the source of this package.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable
from functools import cache as once
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from rulenerc import cache
from rulenerc.diagnostics import RulenercError, error
from rulenerc.native.forking import delaying_fork
from rulenerc.native.signature import DATA_POINTER_OFFSET, Parameter, fingerprint, flattened

REQUIREMENTS = ("numba>=0.62,<0.69", "llvmlite>=0.45,<0.51")  # as in pyproject.toml
BEFORE_COMPILING: list[Callable[[], None]] = []  # called when a kernel is not in the cache
_LINKING = threading.Lock()


def linked(function: Callable[..., int], parameters: tuple[Parameter, ...], checked: bool) -> Callable[..., int]:
    """Return the kernel as a function of its flattened arguments.

    They come as a buffer of 64-bit numbers, with each array's `id`; or, if the kernel is `checked`, as a list.
    """
    with delaying_fork(), _LINKING:
        try:
            address = _address(function, parameters, checked)
        except (MemoryError, RulenercError, Warning):
            raise
        except Exception as failure:  # numba and llvmlite have no common root of their errors
            raise _failure(function, failure) from failure
        machine_code = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(address)
        if not checked:
            return machine_code
        from rulenerc.native.checked import with_checks

        return with_checks(machine_code, f"{function.__module__}.{function.__name__}", list(flattened(parameters)))


def _failure(function: Callable[..., int], cause: Exception) -> RulenercError:
    from importlib.metadata import distributions

    installed = [f"{name} {found.version}" for name in ("numba", "llvmlite") for found in distributions(name=name)]
    reason = str(cause).strip().partition("\n")[0] or type(cause).__name__
    command = "pip install " + " ".join(f'"{requirement}"' for requirement in REQUIREMENTS)
    return error(
        f"cannot make the machine code of {function.__module__}.{function.__name__}: {reason}",
        hint=f"found {' and '.join(installed) or 'neither numba nor llvmlite'}; for versions that work, run: {command}",
    )


@once
def _address(function: Callable[..., int], parameters: tuple[Parameter, ...], checked: bool) -> int:
    """Link the kernel, compiling it first if it is not cached, and return the address of its entry point."""
    import llvmlite.binding as llvm

    engine, machine, toolchain = _engine()
    key = cache.digest(
        function.__module__, function.__qualname__, fingerprint(function, parameters), checked, toolchain
    )
    symbol, name = f"{function.__name__}_{key}", f"kernel-{key}"
    stored = cache.load(name)
    if stored is None:
        for listener in tuple(BEFORE_COMPILING):
            listener()
        from rulenerc.native.build import object_code

        code = object_code(function, parameters, checked, symbol, machine)
        cache.save(name, code)
    else:
        code = bytes(stored)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = int(engine.get_function_address(symbol))
    if not address:
        raise RuntimeError("the linker found no entry point in it")
    return address


def _numba_version() -> list[bytes]:
    """Identify the installed numba by two of its files, which is far quicker than importing it or its metadata."""
    spec = find_spec("numba")
    files = [Path(spec.origin), Path(spec.origin).with_name("_version.py")] if spec and spec.origin else []
    return [file.read_bytes() for file in files if file.is_file()]


def _check_memory_layout() -> None:
    if sys.byteorder != "little":  # the primitives assume it of the bytes in a number, and of the lanes in a mask
        raise error("rulenerc needs a little-endian processor")
    probe = np.zeros(2)[1:]
    is_cpython = sys.implementation.name == "cpython"  # elsewhere `id` is no address
    if not is_cpython or ctypes.c_void_p.from_address(id(probe) + DATA_POINTER_OFFSET).value != probe.ctypes.data:
        raise error("this Python and NumPy lay arrays out in an unknown way", hint="use CPython with NumPy 2")


@once
def _engine() -> tuple[Any, Any, str]:
    """Return the linker, the target machine, and a digest of the processor, the compilers and this package."""
    import llvmlite.binding as llvm

    _check_memory_layout()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, opt=3, jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    host = machine.triple, cpu, features, DATA_POINTER_OFFSET
    return engine, machine, cache.digest(host, llvm.llvm_version_info, *_numba_version(), cache.code_version("native"))
