"""Explains why a token passes or fails a bracket, by the parts that decide it and the token's own values.

The bracket and each part that is shown are compiled to an automaton of one state, which the engine runs over the
sentence. So this module only chooses what to show. For `[capitalized and upos = NOUN]` on a verb, it shows the first
part that fails: "upos = NOUN  upos is VERB".
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import automaton_of
from rulenerc.compiler.patterns.formulas import FALSE, TRUE, Formula, Logic, limit_lexicons
from rulenerc.compiler.patterns.lower import Lowering
from rulenerc.compiler.program import Attribute, Operation
from rulenerc.compiler.scope import Definition, Scope
from rulenerc.corpus.columns import ABSENT
from rulenerc.explain.lookups import lookups
from rulenerc.explain.reason import Reason, shortened, side_by_side
from rulenerc.explain.sentence import SentenceView
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_pattern, print_test, print_value

_Part = TypeVar("_Part")


class TokenTests:
    """Explains the tests on tokens of one phase in one sentence.

    `lexicon_count` is the number of lexicons that were declared before the phase, since `gaz` sees only those.
    """

    def __init__(self, view: SentenceView, lexicon_count: int) -> None:
        self.view = view
        self._lexicon_count = lexicon_count
        self._passing: dict[tuple[Formula, bool], list[bool]] = {}
        self._tokens: dict[tuple[int, int, int], Reason] = {}
        self._definitions: dict[tuple[int, int, int], Reason] = {}

    def attribute(self, attribute: Attribute) -> Attribute:
        """Return an attribute as the phase saw it."""
        return attribute.limit_lexicons(self._lexicon_count)

    def formula(self, formula: Formula) -> Formula:
        """Return a formula as the phase saw it."""
        return limit_lexicons(formula, self._lexicon_count)

    def token(self, node: tree.Pattern, scope: Scope, token: int) -> Reason:
        """Explain a pattern that takes exactly one token: a bracket, a quoted form, or a choice of these."""
        if (id(node), id(scope), token) not in self._tokens:
            self._tokens[id(node), id(scope), token] = self._explain_token(node, scope, token)
        return self._tokens[id(node), id(scope), token]

    def _explain_token(self, node: tree.Pattern, scope: Scope, token: int) -> Reason:
        inner, inner_scope = resolved(node, scope)
        holds, readings = self._token_passes(inner, inner_scope, token), self.view.readings(token)
        if isinstance(inner, tree.Choice):
            details = _deciding(
                inner.parts,
                one_suffices=holds,
                settles=lambda part: self._token_passes(part, inner_scope, token),
                explain=lambda part: self.token(part, inner_scope, token),
            )
        else:
            details = self._bracket(inner, inner_scope, token, holds)
        analysis = self.view.analysis(readings[0]) if len(readings) == 1 else f"{len(readings)} readings"
        text = f"on {self.view.words(token, token + 1)}" + (f" ({analysis})" if analysis else "")
        return Reason(shortened(print_pattern(node)), text, holds, details=details)

    def _token_passes(self, node: tree.Pattern, scope: Scope, token: int) -> bool:
        test, readings = _bracket_test(node), self.view.readings(token)
        if test is not None and len(readings) == 1:  # The bracket is then its test, which avoids compiling both.
            return self._reading_passes(test, scope, readings[0])
        lowered = Lowering().pattern(node, scope)
        assert isinstance(lowered, expressions.OneToken)
        return self._passes(lowered.formula, token - self.view.first, each_reading=False)

    def _reading_passes(self, test: tree.Test, scope: Scope, reading: int) -> bool:
        first_reading = self.view.readings(self.view.first).start
        return self._passes(Lowering().test(test, scope), reading - first_reading, each_reading=True)

    def _passes(self, formula: Formula, position: int, each_reading: bool) -> bool:
        """Ask the engine about the token or reading at a position within the sentence."""
        if formula in (TRUE, FALSE):
            return formula == TRUE
        if isinstance(formula, Logic) and formula.operation is Operation.NOT:  # This avoids a second automaton.
            return not self._passes(formula.parts[0], position, each_reading)
        if (formula, each_reading) not in self._passing:
            automaton, view = automaton_of([expressions.OneToken(self.formula(formula), 0)]), self.view
            passing = view.inspector.passing(automaton, view.first, view.last, each_reading)
            self._passing[formula, each_reading] = passing.tolist()
        return self._passing[formula, each_reading][position]

    def _bracket(self, node: tree.Pattern, scope: Scope, token: int, holds: bool) -> tuple[Reason, ...]:
        test, readings = _bracket_test(node), self.view.readings(token)
        if test is None:
            return ()
        if len(readings) == 1:
            return parts_of(self._test(test, scope, token, readings[0]), test)

        def explain(reading: int) -> Reason:
            reason = self._test(test, scope, token, reading)
            return Reason(
                "", f"the reading {self.view.analysis(reading)}", reason.holds, details=parts_of(reason, test)
            )

        needs_every = isinstance(node, tree.Bracket) and node.every
        return _deciding(
            readings, holds != needs_every, lambda reading: self._reading_passes(test, scope, reading) == holds, explain
        )

    def _test(self, test: tree.Test, scope: Scope, token: int, reading: int) -> Reason:
        code, holds = shortened(print_test(test)), self._reading_passes(test, scope, reading)
        match test:
            case tree.And(parts) | tree.Or(parts):
                details = _deciding(
                    parts,
                    one_suffices=holds == isinstance(test, tree.Or),
                    settles=lambda part: self._reading_passes(part, scope, reading) == holds,
                    explain=lambda part: self._test(part, scope, token, reading),
                )
                return Reason(code, "", holds, details=details)
            case tree.Not(part):
                return self._test(part, scope, token, reading)._replace(code=code, holds=holds)
            case tree.Name(name) if name not in scope.flags:
                return self._definition(test, scope, token, reading)._replace(code=name, holds=holds)
            case tree.Compare():
                value = self.view.value(self.attribute(scope.attribute(test.attribute, test.at)), reading)
                return Reason(code, f"{test.attribute} is {shown_value(value, test.attribute)}", holds)
            case tree.Covered():
                source = scope.span_source(test.source).source
                if found := self.view.provenance(source, self.view.overlapping(source, token, token + 1)):
                    return Reason(code, f"{found[0].code} {found[0].text}", holds, found[0].at)
                partial_match, details = lookups(self.view, scope, source, token)
                return Reason(code, partial_match, holds, details=details, folded=True)
        return Reason(code, "", holds)

    def _definition(self, name: tree.Name, scope: Scope, token: int, reading: int) -> Reason:
        """Explain the bracket that a `let` names. It is remembered, because `let`s may use one another many times."""
        node, scope = resolved(name, scope)
        if (id(node), id(scope), reading) not in self._definitions:
            test = (
                tree.Compare("form", "=", node.text, at=node.at) if isinstance(node, tree.Form) else _bracket_test(node)
            )
            details = () if test is None else parts_of(self._test(test, scope, token, reading), test)
            self._definitions[id(node), id(scope), reading] = Reason(at=node.at, details=details)
        return self._definitions[id(node), id(scope), reading]


def _deciding(
    parts: Iterable[_Part], one_suffices: bool, settles: Callable[[_Part], bool], explain: Callable[[_Part], Reason]
) -> tuple[Reason, ...]:
    """Explain the first part that settles the whole, if one suffices to do so, and otherwise all the parts."""
    if one_suffices:
        return (explain(next(filter(settles, parts))),)
    return side_by_side([explain(part) for part in parts])


def _bracket_test(node: tree.Pattern) -> tree.Test | None:
    return node.test if isinstance(node, tree.Bracket) else None


def parts_of(reason: Reason, test: tree.Test) -> tuple[Reason, ...]:
    """Return what to show below a line that already quotes the test: the parts of a compound one, or else itself."""
    return reason.details if isinstance(test, tree.And | tree.Or) else (reason,)


def resolved(node: tree.Pattern, scope: Scope) -> tuple[tree.Pattern, Scope]:
    """Follow captures and `let`s to the pattern that they stand for, and return it with its scope."""
    if isinstance(node, tree.Capture):
        return resolved(node.pattern, scope)
    found = scope.look_up(node) if isinstance(node, tree.Name) else None
    if isinstance(found, Definition) and not isinstance(found.value, tree.ValueSet):
        return resolved(found.value, found.scope)
    return node, scope


def shown_value(value: str, attribute: str) -> str:
    """Write an attribute's value as a grammar would."""
    if value == ABSENT:
        return "none"
    return value if value.isdecimal() else print_value(value, attribute)
