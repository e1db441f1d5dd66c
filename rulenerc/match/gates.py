"""Finds a test on the form that settles most tokens alone, such as `capitalized` in every bracket.

The other columns then need to be read only for the tokens that get through.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler.program import Automaton, Probe
from rulenerc.corpus import attributes
from rulenerc.match.coverage import three_valued
from rulenerc.match.layout import is_of_word
from rulenerc.native.kernel import Mask

FEWEST_TOKENS = 2000
_MOST_CLASSES = 8


class Gate(NamedTuple):
    probe: Probe
    passable: Mask  # by class; the last stands for all higher ones


def find_gate(automaton: Automaton) -> Gate | None:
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
        if attributes.column_of(probe.subject.name) == "form" and highest < _MOST_CLASSES:
            passable = np.array([_may_enter(automaton, number, value) for value in range(highest + 2)])
            if not passable[0]:
                return Gate(probe, passable)
    return None


def _may_enter(automaton: Automaton, probe: int, value: int) -> bool:
    verdicts: list[bool | None] = []
    for operation, arguments in automaton.nodes:
        if operation == "classes":
            verdicts.append(value in arguments[1:] if arguments[0] == probe else None)
        else:
            verdicts.append(three_valued(operation, [verdicts[argument] for argument in arguments]))
    return any(verdicts[automaton.guard_nodes[guard]] is not False for guard in automaton.guard.tolist())
