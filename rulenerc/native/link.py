"""Finds or makes a kernel's machine code, and links it into the process.

    Python function ── build.py ──▶ bitcode ── llvm.py ──▶ object file ── elf.py or llvm.py ──▶ address
                       (seconds)               (20 ms)                    (0.1 ms)

The object file is cached. Its key covers the kernel's code and all that it uses (`signature.fingerprint`), the
processor and the compilers. A wheel comes with the bitcode (`hatch_build.py`), so only a checkout needs the first step.
"""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache as once
from importlib.machinery import PathFinder
from itertools import takewhile

import numpy as np

from rulenerc import cache
from rulenerc.diagnostics import RulenercError, error
from rulenerc.native import elf
from rulenerc.native.forking import delaying_fork
from rulenerc.native.signature import DATA_POINTER_OFFSET, Parameter, fingerprint, flattened, parameters_of

REQUIREMENTS = ("numba>=0.62,<0.69", "llvmlite>=0.45,<0.51")  # as in pyproject.toml
_BUILD_SOURCES = ("build.py", "checked.py", "checked_lowering.py", "llvm.py", "lowering.py", "primitives.py")
_PROCESSOR_FIELDS = ("vendor_id", "cpu family", "model", "flags")  # of /proc/cpuinfo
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

    from rulenerc.extras import install_command

    installed = [f"{name} {found.version}" for name in ("numba", "llvmlite") for found in distributions(name=name)]
    reason = str(cause).strip().partition("\n")[0] or type(cause).__name__
    command = install_command(REQUIREMENTS)
    return error(
        f"cannot compile {function.__module__}.{function.__name__}: {reason}",
        hint=f"found {' and '.join(installed) or 'neither numba nor llvmlite'}; for versions that work, run: {command}",
    )


def prebuild(function: Callable[..., int]) -> None:
    """Compile a kernel for a wheel, and save its bitcode and its object file.

    The object file serves only a machine like this one. It helps those who install from source.
    """
    from rulenerc.native.build import bitcode

    parameters = parameters_of(function)
    cache.save(_bitcode_name(function, parameters), bitcode(function, parameters, checked=False))
    _address(function, parameters, False)


@once
def _address(function: Callable[..., int], parameters: tuple[Parameter, ...], checked: bool) -> int:
    """Link the kernel, compiling it first if it is not cached, and return the address of its entry point."""
    key = cache.digest(fingerprint(function, parameters), checked, _toolchain())
    symbol, name = f"{function.__name__}_{key}", f"kernel-{key}"
    if (stored := cache.load(name)) is not None:
        code = bytes(stored)
    else:
        from rulenerc.native import llvm

        code = llvm.object_code(_bitcode(function, parameters, checked), symbol)
        cache.save(name, code)
    if not (address := elf.load(code, symbol) if sys.platform == "linux" else None):
        from rulenerc.native import llvm

        address = llvm.load(code, symbol)
    if not address:
        raise RuntimeError("the linker found no entry point in it")
    return address


def _bitcode(function: Callable[..., int], parameters: tuple[Parameter, ...], checked: bool) -> bytes:
    if not checked and (prebuilt := cache.load(_bitcode_name(function, parameters))) is not None:
        cache.check_writable()
        return bytes(prebuilt)
    from rulenerc.native.build import bitcode

    return bitcode(function, parameters, checked)


def _bitcode_name(function: Callable[..., int], parameters: tuple[Parameter, ...]) -> str:
    """Return the name of a kernel's bitcode in the cache. It is the same for every platform and version of Python."""
    from rulenerc.native.llvm import VERSION

    return f"bitcode-{cache.digest(fingerprint(function, parameters, portable=True), _build_version(), VERSION)}"


@once
def _build_version() -> str:
    """Return a digest of the code that compiles kernels, and of what it assumes about Python's objects."""
    paths = (os.path.join(os.path.dirname(__file__), name) for name in _BUILD_SOURCES)
    return cache.digest(*map(cache.file_digest, paths), DATA_POINTER_OFFSET)


@once
def _toolchain() -> str:
    """Return a digest of the processor and the compilers, without importing those if possible."""
    _check_memory_layout()
    versions = _package_version("numba"), _package_version("llvmlite")
    return cache.digest(sys.platform, _processor(), versions, _build_version())


def _package_version(name: str) -> list[str]:
    """Identify an installed package by two of its files, which is far quicker than importing it or its metadata."""
    spec = PathFinder.find_spec(name)
    folders = spec.submodule_search_locations or () if spec else ()
    files = ("__init__.py", "_version.py")
    return [cache.file_digest(os.path.join(folder, file)) for folder in folders for file in files]


def _processor() -> object:
    """Describe the processor, so that machines that share a cache never run one another's code."""
    if sys.platform == "linux":
        with suppress(OSError, ImportError), open("/proc/cpuinfo", "rb") as stream:
            # An emulator may offer fewer instructions than Linux reports. NumPy asks the processor itself.
            from numpy._core._multiarray_umath import __cpu_features__ as features

            lines = (line.decode("latin-1").partition(":") for line in takewhile(bytes.strip, stream))
            fields = {name.strip(): value for name, _, value in lines}
            if features.get("SSE2") and fields.keys() >= set(_PROCESSOR_FIELDS):
                return [fields[name] for name in _PROCESSOR_FIELDS], features
    from rulenerc.native import llvm

    return llvm.target_machine().triple, llvm.processor()


def _check_memory_layout() -> None:
    if sys.byteorder != "little":  # the primitives assume it of the bytes in a number, and of the lanes in a mask
        raise error("rulenerc needs a little-endian processor")
    probe = np.zeros(2)[1:]
    is_cpython = sys.implementation.name == "cpython"  # elsewhere `id` is no address
    if not is_cpython or ctypes.c_void_p.from_address(id(probe) + DATA_POINTER_OFFSET).value != probe.ctypes.data:
        raise error("this Python and NumPy store arrays in an unknown layout", hint="use CPython with NumPy 2")
