"""How far a pattern gets from a position, and what stops it.

The matcher's automaton forgets where one span of a lexicon ends and the next begins. So here each
leaf of the pattern is one step, whose matches the real scanner finds, and a chart joins the steps.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import automaton_of
from rulenerc.compiler.patterns.formulas import TRUE
from rulenerc.compiler.patterns.lower import Lowering
from rulenerc.compiler.patterns.positions import NEEDS_END, NEEDS_START, PLAIN, Positions
from rulenerc.compiler.program import SpanSource
from rulenerc.compiler.scope import Scope
from rulenerc.engine.patterns.kernels import ALL
from rulenerc.explain.sentence import Reason, bounded, shortened
from rulenerc.explain.token_tests import TokenTests, resolved
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_pattern

Leaf = expressions.Token | expressions.WholeSpan | expressions.Product
_ORIGIN = -1
_MAX_EXPECTED = 6


class MatchStep(NamedTuple):
    """The part of a pattern that took these tokens."""

    part: int
    start: int
    end: int


class _Leaves(Lowering):
    """Remembers how each leaf was written, and finds its matches in the sentence."""

    def __init__(self, tests: TokenTests) -> None:
        super().__init__()
        self.written: dict[int, tuple[Leaf, tree.Pattern, Scope]] = {}
        self._tests = tests
        self._matches: dict[int, list[tuple[int, int]]] = {}

    def pattern(self, node: tree.Pattern, scope: Scope) -> expressions.Pattern:
        lowered = super().pattern(node, scope)
        if isinstance(lowered, expressions.Token):
            lowered = replace(lowered, formula=self._tests.formula(lowered.formula))
        if isinstance(lowered, Leaf):
            self.written[lowered.part] = lowered, node, scope
        return lowered

    def moves(self, part: int, position: int, forward: bool) -> list[int]:
        if part not in self._matches:
            scene = self._tests.scene
            scanner, symbols = scene.scan(automaton_of([self.written[part][0]]))
            start, end, _ = scanner.matches(symbols, np.array([0, len(symbols)], np.int32), ALL)
            self._matches[part] = list(zip((start + scene.first).tolist(), (end + scene.first).tolist(), strict=True))
        return sorted(match[forward] for match in self._matches[part] if match[not forward] == position)


class Walk(NamedTuple):
    """`reached` has, for each position, the states that end there, each with the position and state before."""

    origin: int
    limit: int | None
    reached: dict[int, dict[int, tuple[int, int]]]
    ends: dict[int, int]  # where the pattern is complete, and in which state

    @property
    def furthest(self) -> int:
        return max(self.reached, key=lambda position: abs(position - self.origin))


class PatternChart:
    """A pattern tried in one sentence; backward for a left context."""

    def __init__(self, tests: TokenTests, leaves: _Leaves, lowered: expressions.Pattern, forward: bool) -> None:
        self._tests, self._scene, self._leaves, self._forward = tests, tests.scene, leaves, forward
        positions = Positions()
        first, last, self._empty = positions.add(_skeleton(lowered))
        self._parts, self._follows = positions.parts, [sorted(targets) for targets in positions.follows]
        self._edges = self._scene.first, self._scene.last
        if not forward:
            first, last, self._edges = last, first, self._edges[::-1]
            states = range(len(self._parts))
            self._follows = [[before for before in states if state in positions.follows[before]] for state in states]
        self._first, self._last = dict(first), dict(last)

    @staticmethod
    def of(tests: TokenTests, node: tree.Pattern, scope: Scope, forward: bool = True) -> PatternChart:
        leaves = _Leaves(tests)
        return PatternChart(tests, leaves, leaves.pattern(node, scope), forward)

    def walk(self, origin: int, limit: int | None = None) -> Walk:
        walk = Walk(origin, limit, {origin: {_ORIGIN: (origin, _ORIGIN)}}, {})
        edges = NEEDS_START * (origin == self._scene.first) | NEEDS_END * (origin == self._scene.last)
        if any(needed & ~edges == PLAIN for needed in self._empty):
            walk.ends[origin] = _ORIGIN
        for position in range(origin, self._edges[1], 1 if self._forward else -1):
            for state, before in self._expected(walk, position).items():
                for target in self._leaves.moves(self._parts[state], position, self._forward):
                    if limit is None or abs(target - origin) <= abs(limit - origin):
                        walk.reached.setdefault(target, {}).setdefault(state, (position, before))
                        if state in self._last and (target == self._edges[1] or not self._last[state]):
                            walk.ends.setdefault(target, state)
        return walk

    def _expected(self, walk: Walk, position: int) -> dict[int, int]:
        """The states that can come next, each with one that it follows."""
        if position == walk.origin:
            return {state: _ORIGIN for state, edge in self._first.items() if position == self._edges[0] or not edge}
        return {target: state for state in walk.reached.get(position, ()) for target in self._follows[state]}

    def steps(self, walk: Walk, position: int) -> list[MatchStep]:
        """One way to get there, in the order of the text."""
        found, state = [], walk.ends.get(position, next(iter(walk.reached[position])))
        while state != _ORIGIN:
            before, earlier = walk.reached[position][state]
            found.append(MatchStep(self._parts[state], min(before, position), max(before, position)))
            position, state = before, earlier
        return found[::-1] if self._forward else found

    def taken(self, steps: list[MatchStep], follow: bool = False) -> list[Reason]:
        """What each part of the pattern took. With `follow`, the spans of layers among it become leads."""
        found = []
        for part, group in groupby(steps, key=lambda step: step.part):
            own = list(group)
            start, end = own[0].start, own[-1].end
            leaf, node, scope = self._leaves.written[part]
            if isinstance(leaf, expressions.Token):
                details = [self._tests.token(node, scope, token) for token in range(start, end)]
                details = list(details[0].details) if len(details) == 1 else details
            else:
                details = [
                    reason for source in _sources(leaf) for reason in self._spans_within(source, start, end, follow)
                ]
            code, text = shortened(print_pattern(node)), f"takes {self._scene.words(start, end)}"
            folded = not any(source.kind != "layer" for source in _sources(leaf))
            found.append(Reason(code, text, True, details=tuple(details), folded=folded))
        return found

    def _spans_within(self, source: SpanSource, start: int, end: int, follow: bool) -> list[Reason]:
        spans = self._scene.overlapping(source, start, end)
        whole = bounded(spans, start, end)
        inside = whole if whole.size else spans.at((spans.start >= start) & (spans.end <= end))
        return self._scene.provenance(source, inside, follow)

    def obstacles(self, walk: Walk) -> list[Reason]:
        """What was taken up to the furthest position, and why nothing goes on from there."""
        position = walk.furthest
        parts = sorted({self._parts[state] for state in self._expected(walk, position)})
        stopped = [self._obstacle(part, position, walk.limit) for part in parts[:_MAX_EXPECTED]]
        found = list({reason[:2]: reason for reason in stopped}.values())
        found += [
            Reason(sign, f"this is not the sentence's {'start' if sign == '^' else 'end'}", False)
            for sign in self._missed_edges(walk, position)
        ]
        if position in walk.ends and walk.limit is not None and position != walk.limit and not parts:
            rest = self._scene.words(position, walk.limit)
            found.append(Reason("", f"the pattern is complete here, and cannot take {rest}", False))
        found = found or [Reason("", "the pattern cannot go on from here", False)]
        return self.taken(self.steps(walk, position)) + found

    def _missed_edges(self, walk: Walk, position: int) -> list[str]:
        near, far = "^$" if self._forward else "$^"
        if position != walk.origin:
            return [far] * (position != self._edges[1] and any(map(self._last.get, walk.reached[position])))
        missed = {near} if position != self._edges[0] and any(self._first.values()) else set()
        for sign, needed, edge in (("^", NEEDS_START, self._scene.first), ("$", NEEDS_END, self._scene.last)):
            if position != edge and any(way & needed for way in self._empty):
                missed.add(sign)
        return sorted(missed)

    def _obstacle(self, part: int, position: int, limit: int | None) -> Reason:
        leaf, node, scope = self._leaves.written[part]
        failed = Reason(shortened(print_pattern(node)), "", False)
        token = position - (not self._forward)
        if position == self._edges[1]:
            return failed._replace(text=f"the sentence {'ends' if self._forward else 'starts'} here")
        if targets := self._leaves.moves(part, position, self._forward):
            return failed._replace(text=f"would take {self._scene.words(position, targets[0])}, beyond these words")
        if isinstance(leaf, expressions.Token):
            return self._tests.token(node, scope, token)
        text = f"{'starts' if self._forward else 'ends'} at {self._scene.words(token, token + 1)}"
        if isinstance(leaf, expressions.Product):
            details = self._sides(leaf, resolved(node, scope)[0], position)
            return failed._replace(text=f"no match {text}", details=tuple(details))
        near = self._scene.overlapping(leaf.source._replace(label=None), token, token + 1)
        text = f"no {'entry' if leaf.source.kind == 'lexicon' else 'span'} {text}"
        return failed._replace(text=text + (f"; there is {self._scene.listed(near)}" if near.size else ""))

    def _sides(self, product: expressions.Product, node: tree.Pattern, position: int) -> Iterator[Reason]:
        assert isinstance(node, tree.Intersection)
        left, right = (
            PatternChart(self._tests, self._leaves, side, self._forward) for side in (product.left, product.right)
        )
        codes = [shortened(print_pattern(side)) for side in (node.left, node.right)]
        walk = left.walk(position)
        ends = walk.ends.keys() - {position}
        if not ends:
            yield from left.obstacles(walk)
            return
        end = max(ends, key=lambda end: abs(end - position))
        words = self._scene.words(position, end)
        yield Reason(codes[0], f"matches {words}", True)
        if product.negated:
            yield Reason(codes[1], f"matches {words} too, and is excluded", False)
        else:
            yield Reason(
                codes[1], f"does not match {words}", False, details=tuple(right.obstacles(right.walk(position, end)))
            )


def _skeleton(pattern: expressions.Pattern) -> expressions.Pattern:
    if isinstance(pattern, Leaf):
        step = expressions.Token(TRUE, pattern.part)
        can_be_empty = isinstance(pattern, expressions.Product) and Positions().add(pattern).empty
        return expressions.Repetition(step, 0, 1) if can_be_empty else step
    if isinstance(pattern, expressions.Repetition):
        return replace(pattern, pattern=_skeleton(pattern.pattern))
    if isinstance(pattern, expressions.Anchor):
        return pattern
    return replace(pattern, parts=tuple(map(_skeleton, pattern.parts)))


def _sources(pattern: expressions.Pattern) -> list[SpanSource]:
    """Those whose whole spans a match can hold."""
    match pattern:
        case expressions.WholeSpan(source):
            return [source]
        case expressions.Product(left, right, negated):
            inner = [left] if negated else [left, right]
        case expressions.Concatenation(parts) | expressions.Union(parts):
            inner = list(parts)
        case expressions.Repetition(repeated):
            inner = [repeated]
        case _:
            inner = []
    return list(dict.fromkeys(source for part in inner for source in _sources(part)))
