"""Compiles a kernel to object code that needs nothing from numba or Python at run time."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.extending import register_jitable

from rulenerc.native.kernel import SUBROUTINES
from rulenerc.native.lowering import signature

_C_LIBRARY = ("llvm.", "memset", "memcpy", "memmove")


@cache
def _explain_the_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("rulenerc: note: compiling the matcher for this machine; later runs start at once", file=sys.stderr)


def object_code(function: Callable[..., int], kinds: tuple[str, ...], symbol: str, machine: Any) -> bytes:
    _explain_the_wait()
    while SUBROUTINES:
        register_jitable(error_model="numpy", forceinline=True, _nrt=False)(SUBROUTINES.pop())
    compiled = numba.cfunc(signature(kinds), error_model="numpy", forceinline=True, _nrt=False)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for defined in (*module.functions, *module.global_variables):
        if defined.name == compiled.native_name:
            defined.name = symbol
        elif not defined.is_declaration:
            defined.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    needed = [item.name for item in module.functions if item.is_declaration and not item.name.startswith(_C_LIBRARY)]
    if needed:
        raise TypeError(f"the kernel {symbol} may raise or allocate: it calls {needed}")
    return bytes(machine.emit_object(module))
