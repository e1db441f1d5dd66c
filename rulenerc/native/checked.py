"""Calls kernels that were compiled with bounds checks, as `RULENERC_KERNELS=checked` asks.

In place of an array's data, such a kernel gets a pointer to a descriptor: a few 64-bit numbers that say where the data
is and how much of it may be read and written. At the first access outside that, the kernel notes the access in the
descriptor and stops (`checked_lowering.py`), and the caller here raises the exception.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import Any

from rulenerc.native.signature import Parameter

# The numbers of a descriptor. VIOLATION is 0, or else READABLE or WRITABLE for the limit that was broken.
ADDRESS, READABLE, WRITABLE, VIOLATION, INDEX, COUNT = range(6)
_Descriptor = ctypes.c_int64 * 6


class KernelAccessError(IndexError):
    """A kernel tried to go outside an array, or to write to a read-only one. This is a bug in rulenerc."""


def with_checks(machine_code: Callable[..., int], name: str, parameters: Sequence[Parameter]) -> Callable[..., int]:
    """Wrap checked machine code as a function that takes a list of integers and arrays."""
    positions = [position for position, parameter in enumerate(parameters) if parameter.dtype]

    def call(arguments: list[Any]) -> int:
        descriptors = {}
        for position in positions:
            array = arguments[position]
            descriptors[position] = _Descriptor(array.ctypes.data, array.size, array.size * array.flags.writeable)
            arguments[position] = ctypes.addressof(descriptors[position])
        result = machine_code(struct.pack(f"{len(arguments)}q", *arguments))
        for position, descriptor in descriptors.items():
            if descriptor[VIOLATION]:
                raise KernelAccessError(f"the kernel {name} {_described(descriptor, parameters[position].name)}")
        return result

    return call


def _described(descriptor: Any, array: str) -> str:
    index, count, writing = descriptor[INDEX], descriptor[COUNT], descriptor[VIOLATION] == WRITABLE
    access = f"{'writes' if writing else 'reads'} {array}[{index if count == 1 else f'{index}:{index + count}'}]"
    if writing and descriptor[WRITABLE] < descriptor[READABLE]:
        return f"{access}, but the array is read-only"
    return f"{access}, but the array has {descriptor[READABLE]} elements"
