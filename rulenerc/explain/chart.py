"""A chart parser that finds how far a pattern gets from a position, even if it does not match.

The engine's automaton reports only complete matches, and forgets where one span of a lexicon ends and the next begins.
An explanation of a failure needs both. So here each leaf of the pattern (a bracket, a source of spans, or an `&` or
`-`) is one step, whose matches the engine finds, and the chart only joins steps in the order that the pattern allows.
It never decides whether a rule matched or a condition held; the engine does.

For `"Mr" people "Jr"` on "Mr Ana Ruiz said", the chart from position 0 reaches 1 by "Mr" and 3 by `people`. It has no
end, and the leaf expected at its furthest position is "Jr".
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.formulas import TRUE
from rulenerc.compiler.patterns.positions import NEEDS_END, NEEDS_START, PLAIN, Positions

Leaf = expressions.OneToken | expressions.WholeSpan | expressions.Product
_INITIAL = -1  # The state before any leaf has been taken.


class MatchStep(NamedTuple):
    """The tokens that one part of a pattern took."""

    part: int
    start: int
    end: int


class Chart(NamedTuple):
    """Everything that a pattern can take from `origin` without passing `limit`.

    Positions lie between tokens. `reached[position][state]` is the position and state from which that state's leaf led
    there. `ends` maps each position at which the pattern is complete to a final state.
    """

    origin: int
    limit: int | None
    reached: dict[int, dict[int, tuple[int, int]]]
    ends: dict[int, int]

    @property
    def furthest(self) -> int:
        """The reached position that is furthest from the origin."""
        return max(self.reached, key=lambda position: abs(position - self.origin))


class ChartParser:
    """Parses with one pattern in one sentence, forward or (for a left context) backward.

    `moves(part, position)` gives the positions that a leaf leads to, in that direction. The states are those of the
    pattern's position automaton, with one for each leaf.
    """

    def __init__(
        self,
        pattern: expressions.Pattern,
        moves: Callable[[int, int], list[int]],
        sentence: tuple[int, int],
        forward: bool,
    ) -> None:
        self._moves, self._sentence, self._forward = moves, sentence, forward
        positions = Positions()
        first, last, self._empty_matches = positions.add(_skeleton(pattern))
        self._parts, self._follows = positions.parts, [sorted(targets) for targets in positions.follows]
        self._near_edge, self.far_edge = sentence if forward else sentence[::-1]
        if not forward:
            first, last, states = last, first, range(len(self._parts))
            self._follows = [[before for before in states if state in positions.follows[before]] for state in states]
        # Each of these maps a state to whether it must stand at the sentence's edge.
        self._first, self._last = dict(first), dict(last)

    def parse(self, origin: int, limit: int | None = None) -> Chart:
        """Fill the chart from a position."""
        chart = Chart(origin, limit, {origin: {_INITIAL: (origin, _INITIAL)}}, {})
        first, last = self._sentence
        edges = (NEEDS_START if origin == first else PLAIN) | (NEEDS_END if origin == last else PLAIN)
        if any(needed & ~edges == PLAIN for needed in self._empty_matches):
            chart.ends[origin] = _INITIAL
        for position in range(origin, self.far_edge, 1 if self._forward else -1):
            for state, before in self._next_states(chart, position).items():
                for target in self._moves(self._parts[state], position):
                    if limit is None or abs(target - origin) <= abs(limit - origin):
                        chart.reached.setdefault(target, {}).setdefault(state, (position, before))
                        if state in self._last and (target == self.far_edge or not self._last[state]):
                            chart.ends.setdefault(target, state)
        return chart

    def expected_parts(self, chart: Chart, position: int) -> list[int]:
        """Return the leaves that could come next at a position."""
        return sorted({self._parts[state] for state in self._next_states(chart, position)})

    def steps(self, chart: Chart, position: int) -> list[MatchStep]:
        """Return one sequence of steps that reaches a position, in the order of the text."""
        found, state = [], chart.ends.get(position, next(iter(chart.reached[position])))
        while state != _INITIAL:
            before, earlier_state = chart.reached[position][state]
            found.append(MatchStep(self._parts[state], min(before, position), max(before, position)))
            position, state = before, earlier_state
        return found[::-1] if self._forward else found

    def missed_anchors(self, chart: Chart, position: int) -> list[str]:
        """Return the anchors, `^` and `$`, that the pattern expects at a position which is not their edge."""
        near, far = ("^", "$") if self._forward else ("$", "^")
        if position != chart.origin:
            expects_edge = any(self._last.get(state) for state in chart.reached[position])
            return [far] if expects_edge and position != self.far_edge else []
        missed = {near} if position != self._near_edge and any(self._first.values()) else set()
        for anchor, needed, edge in zip("^$", (NEEDS_START, NEEDS_END), self._sentence, strict=True):
            if position != edge and any(needs & needed for needs in self._empty_matches):
                missed.add(anchor)
        return sorted(missed)

    def _next_states(self, chart: Chart, position: int) -> dict[int, int]:
        """Map each state that can come next at a position to a state that it follows."""
        if position == chart.origin:
            at_edge = position == self._near_edge
            return {state: _INITIAL for state, needs_edge in self._first.items() if at_edge or not needs_edge}
        return {target: state for state in chart.reached.get(position, ()) for target in self._follows[state]}


def _skeleton(pattern: expressions.Pattern) -> expressions.Pattern:
    """Replace each leaf by a single token, so that the position automaton has one state for it."""
    if isinstance(pattern, Leaf):
        step = expressions.OneToken(TRUE, pattern.part)
        can_be_empty = isinstance(pattern, expressions.Product) and Positions().add(pattern).empty
        return expressions.Repetition(step, 0, 1) if can_be_empty else step
    if isinstance(pattern, expressions.Repetition):
        return replace(pattern, pattern=_skeleton(pattern.pattern))
    if isinstance(pattern, expressions.Anchor):
        return pattern
    return replace(pattern, parts=tuple(map(_skeleton, pattern.parts)))
