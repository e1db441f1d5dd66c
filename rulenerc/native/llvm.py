"""Turns a kernel's bitcode into an object file for this processor, and links object files into the process."""

from __future__ import annotations

from functools import cache as once
from typing import Any

import llvmlite.binding as llvm

ENTRY_POINT = "entry_point"  # its name in the bitcode
VERSION = llvm.llvm_version_info[0]


@once
def processor() -> tuple[str, str]:
    """Return the name and the features of this processor."""
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@once
def target_machine(name: str = "", features: str = "") -> Any:
    """Return LLVM's description of a processor of this architecture. Without a name, it is a generic one."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(name, features, opt=3, jit=True)


def object_code(bitcode: bytes, symbol: str) -> bytes:
    """Compile bitcode, which may have been made on another platform, and give its entry point the name `symbol`."""
    module, machine = llvm.parse_bitcode(bitcode), target_machine(*processor())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.get_function(ENTRY_POINT).name = symbol
    return bytes(machine.emit_object(module))


def load(code: bytes, symbol: str) -> int:
    """Link an object file and return the address of a symbol in it, or 0 if it has no such symbol."""
    linker = _linker()
    linker.add_object_file(llvm.ObjectFileRef.from_data(code))
    linker.finalize_object()
    return int(linker.get_function_address(symbol))


@once
def _linker() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(*processor()))
