"""Shows the values behind the conditions and score tables of a phase of decisions.

Whether each condition held, and which row a table gave, is read from the engine's trace. This module adds the words,
values and entries that made it so.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.sources import PhaseSource
from rulenerc.corpus.columns import ABSENT
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import Spans
from rulenerc.engine.inspection import ConditionOutcome
from rulenerc.explain.patterns import PatternExplainer
from rulenerc.explain.reason import Reason, shortened, side_by_side
from rulenerc.explain.sentence import SentenceView
from rulenerc.explain.token_tests import TokenTests, parts_of, shown_value
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test


class Subject(NamedTuple):
    """The span that a decision is about, with the label that it came with."""

    start: int
    end: int
    label: str
    previous_tags: Sequence[str]  # Over tokens, these are the sentence's tags so far.
    follow: bool  # Whether the spans of layers that its conditions find become dependencies.


class ConditionExplainer:
    """Explains the conditions of one phase in one sentence. Inside a loop, `loop_token` is the loop's word."""

    def __init__(self, view: SentenceView, source: PhaseSource) -> None:
        self.view, self._scope = view, source.scope
        self._tests = TokenTests(view, source.lexicon_count)
        self._patterns: dict[int, PatternExplainer] = {}

    def summarize(self, outcome: ConditionOutcome, subject: Subject, loop_token: int) -> tuple[str, tuple[Reason, ...]]:
        """Return a one-line summary of the parts that decided a condition, and the reasons to show below it."""
        reason = self._condition(outcome, subject, loop_token)
        parts = parts_of(reason, outcome.test)
        summary = "; ".join(dict.fromkeys(part.text for part in parts if part.text))
        if isinstance(outcome.test, tree.SpanIn) and reason.at.line:
            summary += f" at {Path(reason.at.path).name}:{reason.at.line}"
        summary_says_all = len(parts) == 1 and not reason.at.line
        return shortened(summary), parts[0].details if summary_says_all else parts

    def table_value(self, table: tree.ScoreTable, row: tree.Row, subject: Subject, loop_token: int) -> str:
        """Return the value for which a score table gave this row."""
        if row.key is tree.Special.OUTSIDE:
            return "outside"
        if table.position is None:
            value = _span_value(table.attribute, subject)
        else:
            (token,) = self._tokens_at(table.position, subject, loop_token)
            attribute = self._tests.attribute(self._scope.attribute(table.attribute, table.at))
            value = self.view.value(attribute, self.view.readings(token)[0])
        return shown_value(value, table.attribute) + (" (else)" if row.key is tree.Special.ELSE else "")

    def _condition(self, outcome: ConditionOutcome, subject: Subject, loop_token: int) -> Reason:
        reason = self._evidence(outcome, subject, loop_token)
        return reason._replace(code=shortened(print_test(outcome.test)), holds=outcome.holds)

    def _evidence(self, outcome: ConditionOutcome, subject: Subject, loop_token: int) -> Reason:
        """Return the text, location and details for a condition, which lack only its code and its outcome."""
        match test := outcome.test:
            case tree.And() | tree.Or():
                parts = [self._condition(part, subject, loop_token) for part in outcome.parts]
                last_part_decided = outcome.holds == isinstance(test, tree.Or)
                details = (parts[-1],) if last_part_decided else side_by_side(parts)
                return Reason(text=details[0].text if len(details) == 1 else "", details=details)
            case tree.Not():
                return self._evidence(outcome.parts[0], subject._replace(follow=False), loop_token)
            case tree.At():
                return self._at(test, outcome, subject, loop_token)
            case tree.SpanIn(name):
                source = self._scope.span_source(name).source
                spans = self.view.with_bounds(source, subject.start, subject.end)
                return self.view.provenance(source, spans, subject.follow)[0] if outcome.holds else Reason()
            case tree.SpanPattern():
                return self._pattern(test, outcome.holds, subject)
            case tree.SpanCompare(compare):
                return Reason(text=f"it is {shown_value(_span_value(compare.attribute, subject), compare.attribute)}")
            case tree.Previous(distance):
                if distance > len(subject.previous_tags):
                    return Reason(text="there is no such token")
                return Reason(text=f"it is {subject.previous_tags[-distance]}")
        raise TypeError(f"{test!r} is not a condition")

    def _tokens_at(self, position: tree.Position, subject: Subject, loop_token: int) -> list[int]:
        """Return the token at a position, if there is one, or all the span's for `word(any)` and `word(every)`."""
        if isinstance(position.index, str):
            return [loop_token] if position.side == "loop" else list(range(subject.start, subject.end))
        span = Spans.of([(subject.start, subject.end, "")])
        found, exists = tokens_at(self.view.tokens, span, position.side, position.index)
        tokens: list[int] = found[exists].tolist()
        return tokens

    def _at(self, test: tree.At, outcome: ConditionOutcome, subject: Subject, loop_token: int) -> Reason:
        tokens = self._tokens_at(test.position, subject, loop_token)
        if not tokens:
            return Reason(text=f"there is no {print_position(test.position)}")
        one_word_decided = test.position.side == "word" and test.position.index == ("any" if outcome.holds else "every")
        if one_word_decided:
            tokens = [outcome.last_token]
        details = side_by_side([self._tests.token(test.bracket, self._scope, token) for token in tokens])
        if len(details) > 1:
            return Reason(details=details)
        values = dict.fromkeys(part.text for part in details[0].details if part.code and part.text)
        text = self.view.words(tokens[0], tokens[0] + 1) + (f": {', '.join(values)}" if values else "")
        return Reason(text=text, details=details)

    def _pattern(self, test: tree.SpanPattern, holds: bool, subject: Subject) -> Reason:
        if id(test) not in self._patterns:
            forward = test.relation != "follows"
            self._patterns[id(test)] = PatternExplainer.of(self._tests, test.pattern, self._scope, forward)
        pattern, limit = self._patterns[id(test)], subject.end if test.relation == "matches" else None
        chart = pattern.chart(subject.end if test.relation == "precedes" else subject.start, limit)
        if not holds:
            return Reason(details=tuple(pattern.obstacles(chart)))
        end = list(chart.ends)[-1] if limit is None else limit
        text = self.view.words(chart.origin, end) if limit is None and end != chart.origin else ""
        return Reason(text=text, details=tuple(pattern.taken(pattern.steps(chart, end))))


def _span_value(attribute: str, subject: Subject) -> str:
    if attribute == "size":
        return str(subject.end - subject.start)
    return subject.label or ABSENT
