"""The values behind the conditions and score tables of decisions."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.decisions.conditions import span_attribute
from rulenerc.compiler.patterns.automata import group_atoms
from rulenerc.compiler.patterns.formulas import atoms
from rulenerc.compiler.patterns.lower import comparison, stored_value
from rulenerc.compiler.sources import PhaseSource
from rulenerc.corpus.columns import ABSENT
from rulenerc.corpus.words import Words
from rulenerc.engine.encode.value_tests import JUDGES
from rulenerc.explain.patterns import PatternChart
from rulenerc.explain.sentence import Reason, SentenceView, bounded, shortened
from rulenerc.explain.token_tests import TokenTests, decisive, opened, shown_value
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test


class Subject(NamedTuple):
    start: int
    end: int
    label: str
    previous: Sequence[str]  # over tokens, the sentence's tags so far
    follow: bool  # whether the spans of layers that it rests on become leads


class Conditions:
    def __init__(self, scene: SentenceView, source: PhaseSource) -> None:
        self.scene, self._scope = scene, source.scope
        self._tests = TokenTests(scene, source.lexicon_count)
        self._trials: dict[int, PatternChart] = {}

    def explained(self, test: tree.Test, subject: Subject, word: int) -> tuple[str, tuple[Reason, ...]]:
        """A summary of the parts that decide it, and those parts. `word` is the loop's."""
        reason = self.condition(test, subject, word)
        parts = opened(reason, test)
        summary = "; ".join(dict.fromkeys(part.text for part in parts if part.text))
        if isinstance(test, tree.SpanIn) and reason.at.line:
            summary += f" at {Path(reason.at.path).name}:{reason.at.line}"
        sourced = len(parts) == 1 and not reason.at.line
        return shortened(summary), parts[0].details if sourced else parts

    def condition(self, test: tree.Test, subject: Subject, word: int) -> Reason:
        code = shortened(print_test(test))
        match test:
            case tree.And(parts) | tree.Or(parts):
                reasons = [self.condition(part, subject, word) for part in parts]
                holds, details = decisive(reasons, needs_all=isinstance(test, tree.And))
                return Reason(code, details[0].text if len(details) == 1 else "", holds, details=details)
            case tree.Not(part):
                inner = self.condition(part, subject._replace(follow=False), word)
                return inner._replace(code=code, holds=not inner.holds)
            case tree.At():
                return self._at(test, subject, word)._replace(code=code)
            case tree.SpanIn(name):
                source = self._scope.supply(name).source
                spans = bounded(self.scene.evidence.spans(source), subject.start, subject.end)
                found = self.scene.provenance(source, spans, subject.follow)
                return found[0]._replace(code=code, holds=True) if found else Reason(code, holds=False)
            case tree.SpanPattern():
                return self._pattern(test, subject)._replace(code=code)
            case tree.SpanCompare(compare):
                value = _span_value(compare.attribute, subject)
                return Reason(code, f"it is {shown_value(value, compare.attribute)}", self._compares(compare, value))
            case tree.Previous(distance, labels):
                tag = subject.previous[-distance] if distance <= len(subject.previous) else None
                return Reason(code, "there is no such token" if tag is None else f"it is {tag}", tag in labels)
        raise TypeError(f"{test!r} is not a condition")

    def _compares(self, compare: tree.Compare, value: str) -> bool:
        formula = comparison(compare, span_attribute(compare.attribute, compare.at), self._scope)
        (atom,) = atoms(formula)
        (probe,), checks = group_atoms([atom])
        return (JUDGES[probe.kind](probe)(Words([value]))[0] in checks[atom].classes) == (formula is atom)

    def _tokens(self, position: tree.Position, subject: Subject, word: int) -> list[int]:
        side, index, (start, end) = position.side, position.index, subject[:2]
        if isinstance(index, str):
            return [word] if side == "loop" else list(range(start, end))
        if side == "word":
            token = start + index - 1 if index > 0 else end + index
        else:
            token = start - index if side == "before" else end + index - 1
            start, end = self.scene.first, self.scene.last
        return [token] if start <= token < end else []

    def _at(self, test: tree.At, subject: Subject, word: int) -> Reason:
        tokens = self._tokens(test.position, subject, word)
        if not tokens:
            return Reason(text=f"there is no {print_position(test.position)}", holds=False)
        every = (test.position.side, test.position.index) == ("word", "every")
        reasons = [self._tests.token(test.bracket, self._scope, token) for token in tokens]
        holds, details = decisive(reasons, needs_all=every)
        if len(details) > 1:
            return Reason(holds=holds, details=details)
        values = dict.fromkeys(part.text for part in details[0].details if part.code and part.text)
        token = tokens[reasons.index(details[0]._replace(folded=False))]
        text = self.scene.words(token, token + 1) + (f": {', '.join(values)}" if values else "")
        return Reason("", text, holds, details=details)

    def _pattern(self, test: tree.SpanPattern, subject: Subject) -> Reason:
        forward = test.relation != "follows"
        if id(test) not in self._trials:
            self._trials[id(test)] = PatternChart.of(self._tests, test.pattern, self._scope, forward)
        trial, limit = self._trials[id(test)], subject.end if test.relation == "matches" else None
        walk = trial.walk(subject.end if test.relation == "precedes" else subject.start, limit)
        ends = [end for end in walk.ends if limit in (None, end)]
        if not ends:
            return Reason(holds=False, details=tuple(trial.obstacles(walk)))
        text = self.scene.words(walk.origin, ends[-1]) if limit is None and ends[-1] != walk.origin else ""
        return Reason("", text, True, details=tuple(trial.taken(trial.steps(walk, ends[-1]))))

    def table_row(self, table: tree.ScoreTable, subject: Subject, word: int) -> Reason:
        """The value that was looked up, and the line of its row."""
        if table.position is None:
            value = _span_value(table.attribute, subject)
        elif tokens := self._tokens(table.position, subject, word):
            attribute = self._tests.attribute(self._scope.attribute(table.attribute, table.at))
            value = self.scene.value(attribute, self.scene.readings(tokens[0])[0])
        else:
            return Reason(text="outside", at=next(row.at for row in table.rows if row.key is tree.Special.OUTSIDE))
        listed = (row for row in table.rows if row.key not in (tree.Special.OUTSIDE, tree.Special.ELSE))
        own = next((row for row in listed if stored_value(row.key, table.attribute) == value), None)
        row = own or next(row for row in table.rows if row.key is tree.Special.ELSE)
        return Reason(text=shown_value(value, table.attribute) + " (else)" * (own is None), at=row.at)


def _span_value(attribute: str, subject: Subject) -> str:
    return str(subject.end - subject.start) if attribute == "size" else subject.label or ABSENT
