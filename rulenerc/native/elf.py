"""Loads a kernel's object file on x86-64 Linux, because importing llvmlite for this takes a fifth of a short run.

An ELF object file has sections of code and constants, a table of symbols, and relocations. A relocation is a place in
a section where the address of a symbol must be written. For a JIT, LLVM needs only one kind: a whole 64-bit address.
So loading means copying the sections to new memory, writing those addresses, and making the memory executable.

A file that needs anything else is left to LLVM's own linker (`llvm.py`). The layouts below are those of `man 5 elf`.
"""

from __future__ import annotations

import ctypes
import mmap
from functools import cache as once
from struct import Struct

_HEADER = Struct("<6s12xH20xQ12xH2x")  # identity, machine, offset of the section table, number of sections
_SECTION = Struct("<4xIQ8xQQIIQ8x")  # type, flags, offset, size, link, info, alignment
_SYMBOL = Struct("<I2xHQ8x")  # name, section, value
_RELOCATION = Struct("<QIIq")  # offset, type, symbol, addend
_ADDRESS = Struct("<Q")
_ELF_64_LITTLE_ENDIAN, _EM_X86_64, _R_X86_64_64 = b"\x7fELF\2\1", 62, 1
_SHT_PROGBITS, _SHT_SYMTAB, _SHT_RELA = 1, 2, 4
_SHF_WRITE, _SHF_ALLOC = 1, 2
_SHN_UNDEF = 0

_LOADED: list[mmap.mmap] = []  # keeps the code in memory


def load(code: bytes, symbol: str) -> int | None:
    """Load an object file and return the address of a symbol in it, or None if this loader cannot do it."""
    identity, machine, table, count = _HEADER.unpack_from(code)
    if (identity, machine) != (_ELF_64_LITTLE_ENDIAN, _EM_X86_64):
        return None
    sections = list(_SECTION.iter_unpack(code[table : table + count * _SECTION.size]))
    image, starts = bytearray(), {}
    for number, (kind, flags, offset, size, _, _, alignment) in enumerate(sections):
        if flags & _SHF_ALLOC:
            if kind != _SHT_PROGBITS or flags & _SHF_WRITE:
                return None
            image += bytes(-len(image) % max(alignment, 1))
            starts[number] = len(image)
            image += code[offset : offset + size]
    memory = mmap.mmap(-1, len(image), access=mmap.ACCESS_COPY)
    base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    symbols = _symbols(code, sections, {number: base + start for number, start in starts.items()})
    for kind, _, offset, size, _, patched, _ in sections:
        if kind == _SHT_RELA and patched in starts:
            for place, relocation, target, addend in _RELOCATION.iter_unpack(code[offset : offset + size]):
                if relocation != _R_X86_64_64 or (address := symbols[target][1]) is None:
                    return None
                _ADDRESS.pack_into(image, starts[patched] + place, address + addend)
    memory[:] = image
    if _process().mprotect(ctypes.c_void_p(base), ctypes.c_size_t(len(image)), mmap.PROT_READ | mmap.PROT_EXEC):
        return None
    _LOADED.append(memory)
    return dict(symbols).get(symbol)


def _symbols(code: bytes, sections: list[tuple[int, ...]], addresses: dict[int, int]) -> list[tuple[str, int | None]]:
    """Return the name and the address of each symbol, given the addresses of the sections."""
    _, _, offset, size, names, _, _ = next(section for section in sections if section[0] == _SHT_SYMTAB)
    names_offset, symbols = sections[names][2], list[tuple[str, int | None]]()
    for start, section, value in _SYMBOL.iter_unpack(code[offset : offset + size]):
        name = code[names_offset + start : code.index(0, names_offset + start)].decode()
        if section == _SHN_UNDEF and name:  # a function of the C library, such as memcpy
            symbols.append((name, ctypes.cast(getattr(_process(), name, 0), ctypes.c_void_p).value))
        else:
            symbols.append((name, addresses[section] + value if section in addresses else None))
    return symbols


@once
def _process() -> ctypes.CDLL:
    return ctypes.CDLL(None)
