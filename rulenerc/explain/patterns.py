"""Explains what each part of a pattern took, and what stopped a pattern that did not match.

The pattern is lowered again from its syntax tree, so that each leaf can be quoted as it was written. `chart.py` finds
how far the leaves get.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import automaton_of
from rulenerc.compiler.patterns.lower import Lowering
from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.compiler.scope import Scope
from rulenerc.explain.chart import Chart, ChartParser, Leaf, MatchStep
from rulenerc.explain.lookups import lookups
from rulenerc.explain.reason import Reason, shortened
from rulenerc.explain.sentence import with_bounds
from rulenerc.explain.token_tests import TokenTests, resolved
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_pattern

_MAX_EXPECTED = 6


class _Leaves(Lowering):
    """A lowering that remembers how each leaf was written, and asks the engine for its matches in the sentence."""

    def __init__(self, tests: TokenTests) -> None:
        super().__init__()
        self.written: dict[int, tuple[Leaf, tree.Pattern, Scope]] = {}
        self._tests = tests
        self._matches: dict[int, list[tuple[int, int]]] = {}

    def pattern(self, node: tree.Pattern, scope: Scope) -> expressions.Pattern:
        lowered = super().pattern(node, scope)
        if isinstance(lowered, expressions.OneToken):
            lowered = replace(lowered, formula=self._tests.formula(lowered.formula))
        if isinstance(lowered, Leaf):
            self.written[lowered.part] = lowered, node, scope
        return lowered

    def moves(self, part: int, position: int, forward: bool) -> list[int]:
        """Return the positions that a leaf leads to from this one."""
        if part not in self._matches:
            view, (leaf, _, _) = self._tests.view, self.written[part]
            self._matches[part] = view.inspector.pattern_matches(automaton_of([leaf]), view.first, view.last)
        if forward:
            return sorted(end for start, end in self._matches[part] if start == position)
        return sorted(start for start, end in self._matches[part] if end == position)


class PatternExplainer:
    """Explains one pattern in one sentence. A left context is read backward."""

    def __init__(self, tests: TokenTests, leaves: _Leaves, lowered: expressions.Pattern, forward: bool) -> None:
        self._tests, self._view, self._leaves, self._forward = tests, tests.view, leaves, forward
        sentence = self._view.first, self._view.last
        self._parser = ChartParser(lowered, partial(leaves.moves, forward=forward), sentence, forward)

    @staticmethod
    def of(tests: TokenTests, node: tree.Pattern, scope: Scope, forward: bool = True) -> PatternExplainer:
        """Return the explainer of a pattern as it is written."""
        leaves = _Leaves(tests)
        return PatternExplainer(tests, leaves, leaves.pattern(node, scope), forward)

    def chart(self, origin: int, limit: int | None = None) -> Chart:
        """Return all that the pattern can take from a position without passing `limit`."""
        return self._parser.parse(origin, limit)

    def steps(self, chart: Chart, position: int) -> list[MatchStep]:
        """Return one sequence of steps that reaches a position of the chart."""
        return self._parser.steps(chart, position)

    def taken(self, steps: list[MatchStep], follow: bool = False) -> list[Reason]:
        """Say what each part of the pattern took. With `follow`, the spans of layers among it become dependencies."""
        found = []
        for part, group in groupby(steps, key=lambda step: step.part):
            repeats = list(group)
            start, end = repeats[0].start, repeats[-1].end
            leaf, node, scope = self._leaves.written[part]
            sources = expressions.whole_spans(leaf, excluded_too=False)
            if isinstance(leaf, expressions.OneToken):
                details = [self._taken_once(node, scope, step) for step in repeats]
                details = list(details[0].details) if len(details) == 1 else details
            else:
                details = [reason for source in sources for reason in self._spans_within(source, start, end, follow)]
            code, text = shortened(print_pattern(node)), f"matches {self._view.words(start, end)}"
            folded = all(source.kind is SourceKind.LAYER for source in sources)
            found.append(Reason(code, text, True, details=tuple(details), folded=folded))
        return found

    def _taken_once(self, node: tree.Pattern, scope: Scope, step: MatchStep) -> Reason:
        if step.end - step.start == 1:
            return self._tests.token(node, scope, step.start)
        return Reason(
            shortened(print_pattern(node)), f"matches the tokens {self._view.words(step.start, step.end)}", True
        )

    def obstacles(self, chart: Chart) -> list[Reason]:
        """Say what was taken up to the chart's furthest position, and why it cannot continue."""
        position = chart.furthest
        parts = self._parser.expected_parts(chart, position)
        stopped = [self._obstacle(part, position) for part in parts[:_MAX_EXPECTED]]
        found = list({(reason.code, reason.text): reason for reason in stopped}.values())
        found += [
            Reason(anchor, f"this is not the {'start' if anchor == '^' else 'end'} of the sentence", False)
            for anchor in self._parser.missed_anchors(chart, position)
        ]
        if position in chart.ends and chart.limit is not None and position != chart.limit and not parts:
            rest = self._view.words(position, chart.limit)
            found.append(Reason("", f"the pattern ends here, and cannot include {rest}", False))
        found = found or [Reason("", "the pattern cannot continue from here", False)]
        return self.taken(self.steps(chart, position)) + found

    def _spans_within(self, source: SpanSource, start: int, end: int, follow: bool) -> list[Reason]:
        spans = self._view.overlapping(source, start, end)
        whole = with_bounds(spans, start, end)
        inside = whole if whole.size else spans.at((spans.start >= start) & (spans.end <= end))
        return self._view.provenance(source, inside, follow)

    def _obstacle(self, part: int, position: int) -> Reason:
        """Say why a leaf that was expected at a position was not taken."""
        leaf, node, scope = self._leaves.written[part]
        failed = Reason(shortened(print_pattern(node)), "", False)
        token = position if self._forward else position - 1
        if position == self._parser.far_edge:
            return failed._replace(text=f"the sentence {'ends' if self._forward else 'starts'} here")
        if targets := self._leaves.moves(part, position, self._forward):
            return failed._replace(
                text=f"would match {self._view.words(position, targets[0])}, which extends past these words"
            )
        if isinstance(leaf, expressions.OneToken):
            return self._tests.token(node, scope, token)
        text = f"{'starts' if self._forward else 'ends'} at {self._view.words(token, token + 1)}"
        if isinstance(leaf, expressions.Product):
            details = self._operands(leaf, resolved(node, scope)[0], position)
            return failed._replace(text=f"no match {text}", details=tuple(details))
        near = self._view.overlapping(leaf.source.unlabelled(), token, token + 1)
        text = f"no {'entry' if leaf.source.kind is SourceKind.LEXICON else 'span'} {text}"
        partial_match, keys = lookups(self._view, scope, leaf.source, token)
        text = partial_match if partial_match and self._forward else text
        text += f"; there is {self._view.listed(near)}" if near.size else ""
        return failed._replace(text=text, details=keys)

    def _operands(self, product: expressions.Product, node: tree.Pattern, position: int) -> Iterator[Reason]:
        """Say which operand of an `&` or a `-` keeps it from matching at a position."""
        assert isinstance(node, tree.Intersection)
        left, right = (
            PatternExplainer(self._tests, self._leaves, side, self._forward) for side in (product.left, product.right)
        )
        left_code, right_code = (shortened(print_pattern(side)) for side in (node.left, node.right))
        chart = left.chart(position)
        ends = chart.ends.keys() - {position}
        if not ends:
            yield from left.obstacles(chart)
            return
        end = max(ends, key=lambda end: abs(end - position))
        words = self._view.words(position, end)
        yield Reason(left_code, f"matches {words}", True)
        if product.negated:
            yield Reason(right_code, f"matches {words} too, and is excluded", False)
        else:
            details = tuple(right.obstacles(right.chart(position, end)))
            yield Reason(right_code, f"does not match {words}", False, details=details)
