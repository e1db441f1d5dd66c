"""Finds a prefilter: a test on the form that rules most tokens out, such as `capitalized` in every bracket.

The other columns then need to be read only for the tokens that pass it.
"""

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.compiler.program import Automaton, BitTest, ClassTest, ValueProbe
from rulenerc.compiler.reachability import GuardEvaluator
from rulenerc.engine.encode.row_layout import answering_column
from rulenerc.tuples import NamedTuple

MIN_TOKENS = 2000  # a smaller batch does not repay the extra steps
_MAX_CLASSES = 8


class Prefilter(NamedTuple):
    """A probe on the form, and for each of its classes whether such a token can enter any state."""

    probe: ValueProbe
    passes: Mask  # the last item stands for all higher classes too


def find_prefilter(automaton: Automaton) -> Prefilter | None:
    """Return a prefilter if the automaton has one, tests only the values of words, and reads several columns."""
    columns = list(map(answering_column, automaton.probes))
    if None in columns or len(set(columns)) < 2:
        return None
    highest_tested = [0] * len(columns)
    for node in automaton.nodes:
        if isinstance(node, ClassTest) and node.classes:
            highest_tested[node.probe] = max(highest_tested[node.probe], node.classes[-1])
    guards = list(dict.fromkeys(automaton.guard.tolist()))
    for number, probe in enumerate(automaton.probes):
        is_candidate = columns[number] == "form" and highest_tested[number] < _MAX_CLASSES
        # Class 0 is that of the values which no test names, and so of most tokens.
        if isinstance(probe, ValueProbe) and is_candidate and not _can_enter(automaton, guards, number, 0):
            passes = [_can_enter(automaton, guards, number, given) for given in range(highest_tested[number] + 2)]
            return Prefilter(probe, np.array(passes))
    return None


def _can_enter(automaton: Automaton, guards: list[int], probe: int, given_class: int) -> bool:
    """Tell whether a token may pass any of the guards, if all that is known is the class that one probe gives it."""

    def judge(test: ClassTest | BitTest) -> bool | None:
        return given_class in test.classes if isinstance(test, ClassTest) and test.probe == probe else None

    return any(map(GuardEvaluator(automaton, judge).can_pass, guards))
