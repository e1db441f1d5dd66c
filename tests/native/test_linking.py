"""The ways from a kernel to its address: a wheel's bitcode, our ELF loader, and LLVM's linker."""

import ctypes
import platform
import sys

import llvmlite.binding
import numpy as np
import pytest

from rulenerc import cache
from rulenerc.arrays import Bytes
from rulenerc.native import build, elf, link, llvm
from rulenerc.native.kernel import kernel, shared_subroutine
from rulenerc.native.primitives import copy
from rulenerc.native.signature import parameters_of

SQUARES = np.arange(50) ** 2


@shared_subroutine
def square(number: int) -> int:
    return SQUARES[number]


def copied_squares(data: Bytes, count: int) -> int:
    """Needs a constant table, a call within the object file, and one to the C library."""
    return copy(data, 0, count, data, count) + square(data[0]) + square(data[1])


def assert_runs():
    data = np.array([3, 4, 0, 0], np.uint8)
    assert kernel(copied_squares)(data, 2) == 4 + 9 + 16
    assert data.tolist() == [3, 4, 3, 4]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Act as a fresh install of a wheel that has this file's kernel."""
    monkeypatch.delenv("RULENERC_KERNELS", raising=False)
    (tmp_path / "prebuilt").mkdir()
    link._address.cache_clear()
    with monkeypatch.context() as building:
        building.setattr(cache, "_wheel_folder", str(tmp_path / "prebuilt"))
        link.prebuild(copied_squares)
    monkeypatch.setattr(cache, "PREBUILT", str(tmp_path / "prebuilt"))
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / "cache"))
    link._address.cache_clear()
    yield tmp_path / "prebuilt"
    link._address.cache_clear()


def test_a_wheel_needs_no_numba(installed, monkeypatch):
    monkeypatch.setitem(sys.modules, "rulenerc.native.build", None)
    monkeypatch.setattr(link, "_toolchain", lambda: "another processor")
    assert_runs()


def test_the_machine_that_built_a_wheel_compiles_nothing(installed, monkeypatch):
    monkeypatch.setattr(llvm, "object_code", None)
    assert_runs()


@pytest.mark.parametrize("obstacle", ["damage", "another LLVM", "another source"])
def test_bitcode_that_does_not_fit_is_compiled_again(installed, monkeypatch, obstacle):
    monkeypatch.setattr(link, "_toolchain", lambda: "another processor")
    (entry,) = installed.glob("bitcode-*")
    if obstacle == "damage":
        entry.write_bytes(entry.read_bytes()[:-4])
    elif obstacle == "another LLVM":
        monkeypatch.setattr(llvm, "VERSION", llvm.VERSION + 1)
    else:
        monkeypatch.setattr(link, "_build_version", lambda: "other")
    compiled, compile_ = [], build.bitcode
    monkeypatch.setattr(build, "bitcode", lambda *arguments: compiled.append(1) or compile_(*arguments))
    assert_runs()
    assert compiled == [1]


def test_llvm_links_what_our_loader_refuses(installed, monkeypatch):
    monkeypatch.setattr(elf, "load", lambda code, symbol: None)
    assert_runs()


def test_our_loader_serves_x86_linux(installed, monkeypatch):
    if (sys.platform, platform.machine()) == ("linux", "x86_64"):
        monkeypatch.setattr(llvm, "load", None)
    assert_runs()


@pytest.mark.parametrize(
    "assembly",
    [
        "@count = global i64 5\ndefine i64 @entry_point() {\n%n = load i64, ptr @count\nret i64 %n }",
        "declare i64 @unknown_function()\ndefine i64 @entry_point() {\n%n = call i64 @unknown_function()\nret i64 %n }",
    ],
)
def test_our_loader_refuses_variables_and_unknown_functions(assembly):
    code = llvm.object_code(llvmlite.binding.parse_assembly(assembly).as_bitcode(), "trial")
    assert elf.load(code, "trial") is None


@pytest.mark.parametrize("triple", ["arm64-apple-darwin", "x86_64-pc-windows-msvc", "aarch64-unknown-linux-gnu"])
def test_bitcode_from_another_platform_runs(triple):
    module = llvmlite.binding.parse_bitcode(build.bitcode(square, parameters_of(square), checked=False))
    module.triple, symbol = triple, f"square_{triple.replace('-', '_')}"
    address = llvm.load(llvm.object_code(module.as_bitcode(), symbol), symbol)
    assert ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(address)((7).to_bytes(8, "little")) == 49
