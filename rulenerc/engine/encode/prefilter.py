"""Finds a test on the form that settles most tokens alone, such as `capitalized` in every bracket.

The other columns then need to be read only for the tokens that get through.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.compiler.program import Automaton, Probe
from rulenerc.corpus import attributes
from rulenerc.engine.encode.row_layout import is_of_word

MIN_TOKENS = 2000
_MAX_CLASSES = 8


class Prefilter(NamedTuple):
    probe: Probe
    passable: Mask  # by class; the last stands for all higher ones


def find_prefilter(automaton: Automaton) -> Prefilter | None:
    """For an automaton that tests words alone, in several columns."""
    probes = automaton.probes
    if not all(map(is_of_word, probes)) or len({attributes.column_of(probe.subject.name) for probe in probes}) < 2:
        return None
    for number, probe in enumerate(probes):
        tested = [
            node.arguments[1:]
            for node in automaton.nodes
            if node.operation == "classes" and node.arguments[0] == number
        ]
        highest = max((value for values in tested for value in values), default=0)
        if attributes.column_of(probe.subject.name) == "form" and highest < _MAX_CLASSES:
            passable = np.array([_may_enter(automaton, number, value) for value in range(highest + 2)])
            if not passable[0]:
                return Prefilter(probe, passable)
    return None


def _may_enter(automaton: Automaton, gate: int, value: int) -> bool:
    possible = possible_guards(automaton, lambda _, probe, classes: value in classes if probe == gate else None)
    return any(map(possible.__getitem__, automaton.guard.tolist()))


def possible_guards(automaton: Automaton, test: Callable[[str, int, Sequence[int]], bool | None]) -> list[bool]:
    """Whether each guard can pass, in three-valued logic. `test` judges a test on a probe, or gives None."""
    verdicts: list[bool | None] = []
    for operation, arguments in automaton.nodes:
        if operation in ("classes", "bit"):
            verdicts.append(test(operation, arguments[0], arguments[1:]))
        else:
            verdicts.append(three_valued(operation, [verdicts[argument] for argument in arguments]))
    return [verdicts[node] is not False for node in automaton.guard_nodes]


def three_valued(operation: str, parts: Sequence[bool | None]) -> bool | None:
    deciding = operation != "and"
    verdict = deciding if deciding in parts else None if None in parts else not deciding
    return not verdict if operation == "not" and verdict is not None else verdict
