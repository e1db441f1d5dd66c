"""How kernels take their arguments, what the checked mode catches, and what a failed build says."""

from __future__ import annotations

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from rulenerc.arrays import Bytes, Floats, Ints, Longs
from rulenerc.diagnostics import RulenercError
from rulenerc.native import elf, link, llvm
from rulenerc.native.checked import KernelAccessError
from rulenerc.native.kernel import kernel, subroutine
from rulenerc.native.primitives import add_eight, bytes_within, copy, eight_bytes, fields_within, prefetch
from rulenerc.native.signature import flattened, parameters_of


class Rows(NamedTuple):
    names: list[str]
    bounds: Ints
    values: Longs
    unused: Floats


class Scale(NamedTuple):
    factor: int


class Scaled(NamedTuple):
    rows: Rows
    scale: Scale
    sums: Longs


@subroutine
def row_sum(rows: Rows, row: int) -> int:
    total = 0
    for at in range(rows.bounds[row], rows.bounds[row + 1]):
        total += rows.values[at]
    return total


def scaled_sums(first: int, scaled: Scaled, end: int, extra: Scale) -> int:
    for row in range(first, end):
        scaled.sums[row] = row_sum(scaled.rows, row) * scaled.scale.factor + extra.factor
    return end - first


def scaled(bounds=(0, 2, 3)):
    rows = Rows(["a", "b"], np.array(bounds, np.int32), np.array([1, 2, 4], np.int64), None)
    return Scaled(rows, Scale(10), np.zeros(2, np.int64))


@pytest.fixture
def checked(monkeypatch):
    monkeypatch.setenv("RULENERC_KERNELS", "checked")


@pytest.mark.parametrize("mode", ["", "checked"])
def test_named_tuples_are_read_by_field_name(monkeypatch, mode):
    monkeypatch.setenv("RULENERC_KERNELS", mode)
    assert kernel(scaled_sums)(0, given := scaled(), 2, Scale(5)) == 2
    assert given.sums.tolist() == [35, 45]


def test_only_the_fields_that_are_named_are_passed():
    assert [parameter.name for parameter in flattened(parameters_of(scaled_sums))] == [
        "first", "scaled.rows.bounds", "scaled.rows.values", "scaled.scale.factor", "scaled.sums",
        "end", "extra.factor",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, scaled(), 2), "takes 4 arguments, not 3"),
        ((0, tuple(scaled()), 2, Scale(0)), "'scaled' of the kernel scaled_sums must be a Scaled"),
        ((0, scaled()._replace(sums=np.zeros(2, np.int32)), 2, Scale(0)), "'scaled.sums' .* contiguous int64"),
        ((0, scaled()._replace(sums=np.zeros(4, np.int64)[::2]), 2, Scale(0)), "'scaled.sums' .* contiguous int64"),
        ((0, scaled()._replace(sums=np.int64(0)), 2, Scale(0)), "'scaled.sums' .* contiguous int64"),
    ],
)
def test_arguments_of_the_wrong_kind_are_refused(arguments, message):
    with pytest.raises(TypeError, match=message):
        kernel(scaled_sums)(*arguments)


@pytest.mark.parametrize(
    ("bounds", "end", "message"),
    [
        ((0, 2, 4), 2, "reads scaled.rows.values[3], but the array has 3 elements"),
        ((0, -1, 3), 2, "reads scaled.rows.values[-1], but the array has 3 elements"),
        ((0, 1, 2, 3), 3, "writes scaled.sums[2], but the array has 2 elements"),
    ],
)
def test_an_overrun_is_named_and_not_carried_out(checked, bounds, end, message):
    memory = np.zeros(3, np.int64)
    with pytest.raises(KernelAccessError) as raised:
        kernel(scaled_sums)(0, scaled(bounds)._replace(sums=memory[:2]), end, Scale(0))
    assert str(raised.value).endswith(f"scaled_sums {message}")
    assert memory[2] == 0


def test_a_write_to_a_read_only_array_is_caught(checked):
    given = scaled()
    given.sums.flags.writeable = given.rows.values.flags.writeable = False
    with pytest.raises(KernelAccessError, match=r"writes scaled.sums\[0\], but the array is read-only"):
        kernel(scaled_sums)(0, given, 2, Scale(0))
    assert given.sums.tolist() == [0, 0]


def use_primitive(which: int, at: int, data: Bytes, words: Longs, sums: Floats) -> int:
    prefetch(data, 1 << 40)
    if which == 0:
        return eight_bytes(data, at)
    if which == 1:
        return bytes_within(data, at, 0, 9)
    if which == 2:
        return fields_within(words, at, -1, 0, 0)
    if which < 5:
        return add_eight(sums, at, sums, 0) if which == 3 else add_eight(sums, 0, sums, at)
    return copy(data, at, at + 5, data, 0) if which == 5 else copy(data, 0, 5, data, at)


@pytest.mark.parametrize(
    ("which", "width", "access"),
    [
        (0, 8, "reads data"), (1, 64, "reads data"), (2, 64, "reads words"), (3, 8, "writes sums"),
        (4, 8, "reads sums"), (5, 5, "reads data"), (6, 5, "writes data"),
    ],
)  # fmt: skip
def test_primitives_are_checked_over_their_whole_width(checked, which, width, access):
    compiled, arrays = kernel(use_primitive), (np.zeros(100, np.uint8), np.zeros(100, np.int64), np.zeros(100))
    compiled(which, 100 - width, *arrays)
    with pytest.raises(KernelAccessError, match=rf"{access}\[{101 - width}:101\]"):
        compiled(which, 101 - width, *arrays)


def test_a_mistyped_mode_is_refused(monkeypatch):
    monkeypatch.setenv("RULENERC_KERNELS", "check")
    with pytest.raises(RulenercError, match="RULENERC_KERNELS cannot be 'check'"):
        kernel(scaled_sums)(0, scaled(), 2, Scale(0))


def allocating(size: int) -> int:
    return len(np.zeros(size))


def test_a_failed_build_names_the_versions_that_work():
    with pytest.raises(RulenercError, match=r'cannot compile .*allocating: .*\n.*found numba 0.* "numba>=0.62,<'):
        kernel(allocating)(3)


def test_the_versions_that_are_named_are_those_that_the_package_requires():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    required = {line for line in project["dependencies"] if line.startswith(("numba>", "llvmlite>"))}
    assert set(link.REQUIREMENTS) == required


def doubled(number: int) -> int:
    return 2 * number


def test_an_entry_point_that_is_missing_is_never_called(monkeypatch):
    monkeypatch.setattr(elf, "load", lambda code, symbol: None)
    monkeypatch.setattr(llvm._linker(), "get_function_address", lambda symbol: 0)
    with pytest.raises(RulenercError, match="the linker found no entry point"):
        kernel(doubled)(3)


def test_an_unknown_layout_of_arrays_is_refused(monkeypatch):
    monkeypatch.setattr(link, "DATA_POINTER_OFFSET", link.DATA_POINTER_OFFSET + 8)
    with pytest.raises(RulenercError, match="store arrays in an unknown layout"):
        link._check_memory_layout()


def test_kernels_are_built_with_numba_disabled_and_built_again_for_another_numba(tmp_path):
    script = "from rulenerc.corpus.ordering import ordered; print(ordered([3, 1, 2]))"
    environment = os.environ | {"RULENERC_CACHE": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "1"}

    def run():
        return subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert run().stdout == "[1 2 0]\n"
    (tmp_path / "numba").mkdir()
    (tmp_path / "numba" / "__init__.py").write_text("raise ImportError('this numba is broken')")
    assert "_sort_nearly_sorted: this numba is broken" in run().stderr
