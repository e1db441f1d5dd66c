"""A kernel is compiled again when anything that it uses changes, in whichever module that is defined."""

import importlib
import sys

import pytest

SOURCES = {
    "far": """
from enum import IntEnum
from typing import NamedTuple
import numpy as np
from rulenerc.native.kernel import subroutine

STEP = 1
SCALE = 1.0
PAIR = (0, 1)
TABLE = np.array([1])
BY_MODULE = 1

class Op(IntEnum):
    ADD = 1

class Point(NamedTuple):
    x: int
    y: int

@subroutine
def deepest():
    return 1 + 0
""",
    "near": """
import far
from far import PAIR, SCALE, STEP, TABLE, Op, Point
from rulenerc.native.kernel import subroutine

@subroutine
def total():
    return STEP + int(SCALE) + PAIR[1] + TABLE[0] + far.BY_MODULE + Op.ADD.value + Point(1, 2).x + far.deepest()
""",
    "own": """
from near import total
from rulenerc.native.kernel import kernel

@kernel
def run(start: int) -> int:
    return start + total()
""",
}


@pytest.fixture
def run_with(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(old="", new=""):
        for name, source in SOURCES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
        importlib.invalidate_caches()
        try:
            return importlib.import_module("own").run(0)
        finally:
            for name in SOURCES:
                del sys.modules[name]

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("STEP = 1", "STEP = 2"),
        ("SCALE = 1.0", "SCALE = 2.0"),
        ("(0, 1)", "(0, 2)"),
        ("np.array([1])", "np.array([2])"),
        ("BY_MODULE = 1", "BY_MODULE = 2"),
        ("ADD = 1", "ADD = 2"),
        ("x: int\n    y: int", "y: int\n    x: int"),
        ("return 1 + 0", "return 1 + 1"),
    ],
)
def test_a_change_two_imports_away_is_seen(run_with, old, new):
    assert run_with() == 8
    assert run_with(old, new) == 9


def test_an_unchanged_kernel_is_not_compiled_again(run_with, monkeypatch):
    run_with()
    monkeypatch.setitem(sys.modules, "rulenerc.native.build", None)
    assert run_with("STEP = 1", "UNUSED = 5\nSTEP = 1") == 8
