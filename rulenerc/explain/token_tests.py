"""Why a token passes or fails a test: the parts that decide it, with the token's own values."""

from __future__ import annotations

from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import automaton_of
from rulenerc.compiler.patterns.formulas import Atom, Formula
from rulenerc.compiler.patterns.lower import Lowering
from rulenerc.compiler.program import Attribute
from rulenerc.compiler.scope import Definition, Scope
from rulenerc.corpus.columns import ABSENT
from rulenerc.explain.sentence import Reason, SentenceView, shortened
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_pattern, print_test, print_value


class TokenTests:
    """For one phase in one sentence."""

    def __init__(self, scene: SentenceView, lexicon_count: int) -> None:
        self.scene = scene
        self._lexicon_count = lexicon_count
        self._verdicts: dict[Formula, list[bool]] = {}
        self._reasons: dict[tuple[int, int], Reason] = {}

    def attribute(self, attribute: Attribute) -> Attribute:
        """As the phase saw it: `gaz` knew only the lexicons declared before."""
        return attribute._replace(lexicons=tuple(use for use in attribute.lexicons if use[1] < self._lexicon_count))

    def formula(self, formula: Formula) -> Formula:
        if not isinstance(formula, Atom):
            return type(formula)(formula.operation, tuple(map(self.formula, formula.parts)))
        if isinstance(formula.subject, Attribute):
            return Atom(formula.kind, self.attribute(formula.subject), formula.operand, formula.at)
        return formula

    def _passes(self, formula: Formula, reading: int) -> bool:
        if formula not in self._verdicts:
            automaton = automaton_of([expressions.Token(self.formula(formula), 0)])
            scanner, symbols = self.scene.scan(automaton, each_reading=True)
            passed = scanner.alphabet.verdicts[symbols * scanner.alphabet.symbol_bytes] >> automaton.guard[0] & 1
            self._verdicts[formula] = passed.astype(bool).tolist()
        return self._verdicts[formula][reading]

    def token(self, node: tree.Pattern, scope: Scope, token: int) -> Reason:
        """For a pattern of one token."""
        inner, scope = resolved(node, scope)
        if isinstance(inner, tree.Choice):
            holds, details = decisive([self.token(part, scope, token) for part in inner.parts], needs_all=False)
        else:
            holds, details = self._bracket(inner, scope, token)
        readings = self.scene.readings(token)
        analysis = self.scene.analysis(readings[0]) if len(readings) == 1 else f"{len(readings)} readings"
        text = f"on {self.scene.words(token, token + 1)}" + (f" ({analysis})" if analysis else "")
        return Reason(shortened(print_pattern(node)), text, holds, details=details)

    def _bracket(self, node: tree.Pattern, scope: Scope, token: int) -> tuple[bool, tuple[Reason, ...]]:
        test, every = _test_of(node), isinstance(node, tree.Bracket) and node.every
        if test is None:
            return True, ()
        readings = self.scene.readings(token)
        judged = [self._test(test, scope, token, reading) for reading in readings]
        if len(judged) == 1:
            return bool(judged[0].holds), () if isinstance(node, tree.Form) else opened(judged[0], test)
        by_reading = [
            Reason("", f"the reading {self.scene.analysis(reading)}", reason.holds, details=opened(reason, test))
            for reading, reason in zip(readings, judged, strict=True)
        ]
        return decisive(by_reading, needs_all=every)

    def _test(self, test: tree.Test, scope: Scope, token: int, reading: int) -> Reason:
        code = shortened(print_test(test))
        match test:
            case tree.And(parts) | tree.Or(parts):
                reasons = [self._test(part, scope, token, reading) for part in parts]
                holds, details = decisive(reasons, needs_all=isinstance(test, tree.And))
                return Reason(code, "", holds, details=details)
            case tree.Not(part):
                inner = self._test(part, scope, token, reading)
                return inner._replace(code=code, holds=not inner.holds)
            case tree.Name(name) if name not in scope.flags:
                return self._defined(test, scope, token, reading)
        holds = self._passes(Lowering().test(test, scope), reading)
        if isinstance(test, tree.Compare):
            value = self.scene.value(self.attribute(scope.attribute(test.attribute, test.at)), reading)
            return Reason(code, f"{test.attribute} is {shown_value(value, test.attribute)}", holds)
        if isinstance(test, tree.Covered):
            source = scope.supply(test.source).source
            if found := self.scene.provenance(source, self.scene.overlapping(source, token, token + 1)):
                return Reason(code, f"{found[0].code} {found[0].text}", holds, found[0].at)
        return Reason(code, "", holds)

    def _defined(self, name: tree.Name, scope: Scope, token: int, reading: int) -> Reason:
        node, scope = resolved(name, scope)
        if (id(node), reading) not in self._reasons:
            test = _test_of(node)
            inner = Reason(holds=True) if test is None else self._test(test, scope, token, reading)
            details = () if test is None else opened(inner, test)
            self._reasons[id(node), reading] = Reason("", "", inner.holds, node.at, details)
        return self._reasons[id(node), reading]._replace(code=name.name)


def _test_of(node: tree.Pattern) -> tree.Test | None:
    if isinstance(node, tree.Form):
        return tree.Compare("form", "=", node.text, at=node.at)
    return node.test if isinstance(node, tree.Bracket) else None


def opened(reason: Reason, test: tree.Test) -> tuple[Reason, ...]:
    """The parts of a compound test, which the line above already quotes whole."""
    return reason.details if isinstance(test, tree.And | tree.Or) else (reason,)


def decisive(parts: list[Reason], needs_all: bool) -> tuple[bool, tuple[Reason, ...]]:
    """The verdict, and the first part that settles it alone; or else all parts, folded."""
    for part in parts:
        if part.holds != needs_all:
            return not needs_all, (part,)
    return needs_all, tuple(part._replace(folded=len(parts) > 1) for part in parts)


def resolved(node: tree.Pattern, scope: Scope) -> tuple[tree.Pattern, Scope]:
    """Through captures and `let`s."""
    if isinstance(node, tree.Capture):
        return resolved(node.pattern, scope)
    found = scope.look_up(node) if isinstance(node, tree.Name) else None
    if isinstance(found, Definition) and not isinstance(found.value, tree.ValueSet):
        return resolved(found.value, found.scope)
    return node, scope


def shown_value(value: str, attribute: str) -> str:
    return "none" if value == ABSENT else value if value.isdecimal() else print_value(value, attribute)
