"""Compiles a kernel to LLVM bitcode that needs nothing from numba or Python at run time.

numba turns the function into LLVM code. This module adds an entry point that reads the arguments from one buffer,
optimizes the whole, and refuses the result if it still calls into numba's run-time library.

The bitcode suits every 64-bit little-endian platform, so a wheel can hold it: it is optimized for no particular
processor, and its only types are numbers, vectors and pointers, which all those platforms store in the same way.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache as once
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from rulenerc import cache
from rulenerc.native.llvm import ENTRY_POINT, target_machine
from rulenerc.native.lowering import JIT_OPTIONS
from rulenerc.native.signature import DATA_POINTER_OFFSET, Parameter, call_graph, flattened

_C_LIBRARY = ("llvm.", "memset", "memcpy", "memmove")
_MAX_PLAIN_ARGUMENTS = 30


@once
def _make_callable(function: Callable[..., Any]) -> Any:
    options = JIT_OPTIONS | {"forceinline": not hasattr(function, "is_shared")}
    return register_jitable(**options, no_cfunc_wrapper=True)(function)  # only kernels call these


@once
def _explain_the_wait() -> None:
    will_be_cached = cache.check_writable()
    if sys.stderr and sys.stderr.isatty():
        promise = "; later runs start faster" if will_be_cached else ""
        print(f"rulenerc: note: compiling the matcher for this machine{promise}", file=sys.stderr)


@contextmanager
def _our_numba_settings() -> Iterator[None]:
    """Make numba compile, whatever NUMBA_DISABLE_JIT says, and leave optimizing to us.

    These settings are global. numba has no public way to keep them from its other users in the process, so this takes
    its compiler's lock, and first creates its code generator, which keeps the level that it is created with.
    """
    with global_compiler_lock:
        saved = numba.config.DISABLE_JIT, numba.config.OPT
        try:
            numba.config.DISABLE_JIT = False
            cpu_target.target_context.refresh()
            numba.config.OPT = type(numba.config.OPT)(0)
            yield
        finally:
            numba.config.DISABLE_JIT, numba.config.OPT = saved


def _call_text(function: str, arguments: Sequence[str]) -> str:
    """Write a call. Python passes many arguments by way of a list, which numba cannot follow, so those are tuples."""
    if len(arguments) <= _MAX_PLAIN_ARGUMENTS:
        return f"{function}({', '.join(arguments)})"
    parts = (
        arguments[first : first + _MAX_PLAIN_ARGUMENTS] for first in range(0, len(arguments), _MAX_PLAIN_ARGUMENTS)
    )
    return f"{function}(*({' + '.join('(' + ', '.join(part) + ',)' for part in parts)}))"


def _flat_function(function: Callable[..., int], parameters: Sequence[Parameter], checked: bool) -> Callable[..., int]:
    """Return a function of the flattened parameters that puts the named tuples together and calls the kernel.

    It is written as text, because numba reads a function's parameters from its bytecode.
    """
    if not checked and not any(parameter.tuple_class for parameter in parameters):
        return function
    namespace: dict[str, Any] = {"__name__": __name__, "kernel": _make_callable(function)}
    names: list[str] = []

    def expression(parameter: Parameter | None) -> str:
        if parameter is None:
            return "None"
        if parameter.tuple_class is None:
            names.append(f"argument{len(names)}")
            return names[-1]
        namespace[constructor := f"tuple{len(namespace)}"] = parameter.tuple_class
        return _call_text(constructor, list(map(expression, parameter.fields)))

    body = "return " + _call_text("kernel", list(map(expression, parameters)))
    if checked:
        body = f"try: {body}\n    except Exception: return 0"
    exec(f"def flat({', '.join(names)}):\n    {body}", namespace)
    flat: Callable[..., int] = namespace["flat"]
    return flat


def _signature(parameters: Sequence[Parameter], checked: bool) -> Any:
    array_of = numba.types.CPointer
    if checked:
        from rulenerc.native.checked_lowering import CheckedArray

        array_of = CheckedArray
    dtypes = (parameter.dtype for parameter in flattened(parameters))
    return numba.int64(*(array_of(getattr(numba.types, dtype)) if dtype else numba.int64 for dtype in dtypes))


def _entry_point(callee: str, parameters: Sequence[Parameter], checked: bool) -> Any:
    """Return an LLVM module whose function reads the arguments from a buffer and passes them to `callee`."""
    module, number = ir.Module(), ir.IntType(64)
    pointer = number.as_pointer()
    entry = ir.Function(module, ir.FunctionType(number, [pointer]), ENTRY_POINT)
    builder, arguments = ir.IRBuilder(entry.append_basic_block()), []
    for position, parameter in enumerate(flattened(parameters)):
        value = builder.load(builder.gep(entry.args[0], [number(position)]), align=1)
        if parameter.dtype and not checked:  # from the array's `id` to its data
            value = builder.load(builder.inttoptr(builder.add(value, number(DATA_POINTER_OFFSET)), pointer))
        arguments.append(builder.inttoptr(value, pointer) if parameter.dtype else value)
    declared = ir.Function(module, ir.FunctionType(number, [value.type for value in arguments]), callee)
    builder.ret(builder.call(declared, arguments))
    return llvm.parse_assembly(str(module))


def bitcode(function: Callable[..., int], parameters: Sequence[Parameter], checked: bool) -> bytes:
    """Compile the kernel to optimized bitcode."""
    _explain_the_wait()
    with _our_numba_settings():
        for subroutine in call_graph(function)[1:]:
            _make_callable(subroutine)
        compile_flat = numba.cfunc(_signature(parameters, checked), **JIT_OPTIONS)
        compiled = compile_flat(_flat_function(function, parameters, checked))
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.link_in(_entry_point(compiled.native_name, parameters, checked))
    for defined in (*module.functions, *module.global_variables):
        if defined.name != ENTRY_POINT and not defined.is_declaration:
            defined.linkage = "internal"
    # Loops here are a few steps long, so the set-up that unrolled or vectorized ones need would cost more than they do.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = hasattr(function, "is_unrolled")
    tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = False
    for _ in range(2):  # the first round shows that nothing raises, and the second drops the code for that
        builder = llvm.create_pass_builder(target_machine(), tuning)
        builder.getModulePassManager().run(module, builder)
    needed = [item.name for item in module.functions if item.is_declaration and not item.name.startswith(_C_LIBRARY)]
    if needed:
        raise TypeError(f"it may raise or allocate, since it calls {', '.join(needed)}")
    return bytes(module.as_bitcode())
