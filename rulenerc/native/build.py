"""Compiles a kernel to object code that needs nothing from numba or Python at run time."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from rulenerc.native.kernel import SUBROUTINES
from rulenerc.native.lowering import signature

_C_LIBRARY = ("llvm.", "memset", "memcpy", "memmove")


@cache
def _explain_the_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("rulenerc: note: compiling the matcher for this machine; later runs start at once", file=sys.stderr)


def _unoptimized(function: Callable[..., int], kinds: tuple[str, ...]) -> tuple[Any, str]:
    """The LLVM module and its entry. Other users of numba in this process keep their settings."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()  # it keeps the level that it is made with
        level = numba.config.OPT
        numba.config.OPT = type(level)(0)
        try:
            compiled = numba.cfunc(signature(kinds), error_model="numpy", forceinline=True, _nrt=False)(function)
        finally:
            numba.config.OPT = level
    return llvm.parse_assembly(compiled.inspect_llvm()), compiled.native_name


def object_code(function: Callable[..., int], kinds: tuple[str, ...], symbol: str, machine: Any) -> bytes:
    _explain_the_wait()
    while SUBROUTINES:
        register_jitable(error_model="numpy", forceinline=True, _nrt=False)(SUBROUTINES.pop())
    module, name = _unoptimized(function, kinds)
    for defined in (*module.functions, *module.global_variables):
        if defined.name == name:
            defined.name = symbol
        elif not defined.is_declaration:
            defined.linkage = "internal"
    # Loops here are a few steps long, so the set-up that unrolled or vectorized ones need would cost more than they do.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = hasattr(function, "is_unrolled")
    tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = False
    for _ in range(2):  # the first round shows that nothing raises, and the second drops the code for that
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    needed = [item.name for item in module.functions if item.is_declaration and not item.name.startswith(_C_LIBRARY)]
    if needed:
        raise TypeError(f"the kernel {symbol} may raise or allocate: it calls {needed}")
    return bytes(machine.emit_object(module))
