"""Static reasoning about a program: which guards can pass, and which states can then be reached.

Guards are evaluated in Kleene's three-valued logic, where None means "either way". If only `capitalized` is known,
and it is false, then `[capitalized and upos = PROPN]` is False, and `[capitalized or upos = PROPN]` is None.
The prefilter, the check of a corpus's columns and the search for dead rules differ only in what they take as known.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from typing import TypeVar

from rulenerc.compiler.program import NONE, Automaton, BitTest, ClassTest, Connective, Operation

_Vertex = TypeVar("_Vertex", bound=Hashable)


class GuardEvaluator:
    """Evaluates an automaton's guards, given what `judge` says of each test on a probe. It remembers its results."""

    def __init__(self, automaton: Automaton, judge: Callable[[ClassTest | BitTest], bool | None]) -> None:
        self._automaton, self._judge = automaton, judge
        self._known: dict[int, bool | None] = {}

    def verdict(self, guard: int) -> bool | None:
        """Return whether the guard passes, or None if that depends on something unknown."""
        return self._evaluate(self._automaton.guard_nodes[guard])

    def can_pass(self, guard: int) -> bool:
        """Tell whether the guard may pass. NONE, for a state where no match starts or ends, never does."""
        return guard != NONE and self.verdict(guard) is not False

    def _evaluate(self, number: int) -> bool | None:
        if number not in self._known:
            node = self._automaton.nodes[number]
            if isinstance(node, Connective):
                self._known[number] = _combine(node.operation, list(map(self._evaluate, node.parts)))
            else:
                self._known[number] = self._judge(node)
        return self._known[number]


def _combine(operation: Operation, parts: list[bool | None]) -> bool | None:
    if operation is Operation.NOT:
        return None if parts[0] is None else not parts[0]
    # One false part decides AND, and one true part decides OR. SOME is an OR of its only part.
    deciding = operation is not Operation.AND
    if deciding in parts:
        return deciding
    return None if None in parts else not deciding


def successors(automaton: Automaton) -> list[list[int]]:
    """Return the states that each state leads to."""
    follows = automaton.follows.tolist()
    return [follows[start:end] for start, end in pairwise(automaton.follow_offsets.tolist())]


def reachable(
    starts: Iterable[_Vertex],
    edges: Callable[[_Vertex], Iterable[_Vertex]],
    allowed: Callable[[_Vertex], bool] = lambda _: True,
) -> list[_Vertex]:
    """Return the vertices of a graph that can be reached through allowed ones alone, in breadth-first order."""
    queue = list(filter(allowed, dict.fromkeys(starts)))
    seen = set(queue)
    for vertex in queue:
        for target in edges(vertex):
            if target not in seen and allowed(target):
                seen.add(target)
                queue.append(target)
    return queue
