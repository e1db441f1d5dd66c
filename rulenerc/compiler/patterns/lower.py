"""Lowers patterns and tests from syntax trees to expressions and formulas, resolving and checking their names.

A bracket becomes a formula on a token: `[upos = NOUN]` is "some reading has that UPOS", and `every[upos = NOUN]` is
"no reading lacks it". A `let` is replaced by its definition.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from unicodedata import normalize

from rulenerc.compiler.patterns import expressions, formulas, strings
from rulenerc.compiler.patterns.atoms import ComparesTo, CoveredBy, HasMember, InSet, MatchesRegex
from rulenerc.compiler.patterns.formulas import Formula
from rulenerc.compiler.patterns.positions import MAX_STATES, TooLargeError
from rulenerc.compiler.program import COVERED, ENDS, STARTS, Attribute, Operation, SourceKind
from rulenerc.compiler.scope import Definition, Expansion, Scope, SpanSourceInfo
from rulenerc.corpus.attributes import YES_OR_NO, spec_of
from rulenerc.corpus.columns import ABSENT, EMPTY
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.lexicon.index import load_lexicon
from rulenerc.syntax import tree
from rulenerc.syntax.layout import MAX_NESTING

_COVER_BITS = {"in": COVERED, "starts": STARTS, "ends": ENDS}
_MAX_REGEX_REPEATS = 10_000


@dataclass
class CaptureInfo:
    """The parts that a capture holds. Each use of its name adds its source, if it holds a whole span, or None."""

    parts: list[int] = field(default_factory=list)
    sources: list[SpanSourceInfo | None] = field(default_factory=list)


class Lowering:
    """Lowers one pattern or test. A `let` is expanded at each use, so the work is counted and bounded."""

    def __init__(self) -> None:
        self.captures: dict[str, CaptureInfo] = {}
        self._parts = self._steps = self._depth = self._deepest = self._products = 0
        self._last_source: SpanSourceInfo | None = None

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._count(1, 1)
        self._depth += 1
        yield
        self._depth -= 1

    def _count(self, steps: int, depth: int) -> None:
        self._steps += steps
        self._deepest = max(self._deepest, self._depth + depth)
        if self._deepest > MAX_NESTING + 10:
            raise TooLargeError(f"more than {MAX_NESTING} levels of nesting")
        if self._steps > 5 * MAX_STATES:
            raise TooLargeError(f"more than {MAX_STATES:,} states")

    def _next_part(self) -> int:
        self._parts += 1
        return self._parts - 1

    def pattern(self, node: tree.Pattern, scope: Scope) -> expressions.Pattern:
        """Lower a pattern, and add its captures to `captures`."""
        with self._deeper():
            if self._products and isinstance(node, tree.Edge | tree.Capture):
                raise error("'^', '$' and captures cannot be used inside '&' or '-'", node.at, "move it outside")
            match node:
                case tree.Bracket():
                    return expressions.OneToken(self.token(node, scope), self._next_part())
                case tree.Form(text):
                    scope.attribute("form", node.at)
                    spelled = frozenset({strings.string_pieces(text)})
                    return expressions.OneToken(strings.one_token(spelled), self._next_part(), spelled)
                case tree.Name():
                    return self._named(node, scope)
                case tree.Edge(side):
                    return expressions.Anchor(side == "$")
                case tree.Repeat(inner, minimum, maximum):
                    return expressions.Repetition(self.pattern(inner, scope), minimum, maximum)
                case tree.Capture(name, inner):
                    first, lowered = self._parts, self.pattern(inner, scope)
                    captured = self.captures.setdefault(name, CaptureInfo())
                    captured.parts += range(first, self._parts)
                    captured.sources.append(self._last_source if isinstance(lowered, expressions.WholeSpan) else None)
                    return lowered
                case tree.Sequence(parts):
                    return expressions.Concatenation(tuple(self.pattern(part, scope) for part in parts))
                case tree.Choice(parts):
                    return self._choice(parts, scope)
                case tree.Intersection(left, right, negated):
                    self._products += 1
                    sides = self.pattern(left, scope), self.pattern(right, scope)
                    self._products -= 1
                    return expressions.Product(*sides, negated, self._next_part())

    def _named(self, name: tree.Name, scope: Scope) -> expressions.Pattern:
        if name.name in YES_OR_NO and name.name not in scope.names and not name.layer:
            raise error(f"'{name.name}' is a test on a token", name.at, f"write [{name.name}]")
        found = scope.look_up(name)
        if isinstance(found, SpanSourceInfo) or name.label is not None:
            self._last_source = info = scope.span_source(name)
            lengths = _entry_lengths(info, scope) if self._products else (None, 0)
            return expressions.WholeSpan(info.source, info.max_length, self._next_part(), *lengths)
        if isinstance(found.value, tree.ValueSet):
            raise error(f"'{name.name}' is a set of values", name.at, f"test it in brackets: [form in {name.name}]")
        return self.pattern(found.value, found.scope)

    def _choice(self, parts: tuple[tree.Pattern, ...], scope: Scope) -> expressions.Pattern:
        """Lower `a | b`. A choice of single tokens becomes one token, unless captures tell them apart."""
        captured = sum(len(capture.sources) for capture in self.captures.values())
        lowered = tuple(self.pattern(part, scope) for part in parts)
        tokens = [part for part in lowered if isinstance(part, expressions.OneToken)]
        if len(tokens) < len(lowered) or captured < sum(len(capture.sources) for capture in self.captures.values()):
            return expressions.Union(lowered)
        spelled = frozenset().union(*(token.strings for token in tokens))
        tests = [test for token in tokens for test in formulas.operands(token.formula, Operation.OR)]
        if spelled:
            tests = [strings.one_token(spelled), *(test for test in tests if not strings.spelling_test(test))]
        return expressions.OneToken(formulas.any_of(*tests), tokens[0].part, spelled)

    def token(self, node: tree.Bracket, scope: Scope) -> Formula:
        """Lower a bracket to a formula on a token."""
        formula = formulas.TRUE if node.test is None else self.test(node.test, scope)
        if node.every:
            return formulas.negation(formulas.some_reading(formulas.negation(formula)))
        return formulas.some_reading(formula)

    def test(self, node: tree.Test, scope: Scope) -> Formula:
        """Lower the inside of a bracket to a formula on one reading."""
        with self._deeper():
            match node:
                case tree.And(parts):
                    return formulas.all_of(*(self.test(part, scope) for part in parts))
                case tree.Or(parts):
                    return formulas.any_of(*(self.test(part, scope) for part in parts))
                case tree.Not(part):
                    return formulas.negation(self.test(part, scope))
                case tree.Compare():
                    return comparison(node, scope.attribute(node.attribute, node.at), scope)
                case tree.Covered(relation, source):
                    return CoveredBy(scope.span_source(source).source, _COVER_BITS[relation])
                case tree.Name():
                    return self._named_test(node, scope)
            raise error("this condition cannot be used inside brackets", node.at)

    def _named_test(self, name: tree.Name, scope: Scope) -> Formula:
        if name.name in scope.flags:
            return self.test(tree.Compare(name.name, "=", "yes", at=name.at), scope)
        found = scope.look_up(name, YES_OR_NO)
        if isinstance(found, SpanSourceInfo):
            raise error(f"'{name.name}' matches spans, and is not a test", name.at, f"write [in {name.name}]")
        match found.value:
            case tree.Bracket(test, every=False):
                return formulas.TRUE if test is None else self._expanded(test, found.scope)
            case tree.Form(text):
                return self.test(tree.Compare("form", "=", text, at=name.at), found.scope)
            case tree.Name(label=None, layer=False) as other:
                return self.test(other, found.scope)
        raise error(f"'{name.name}' is not a test on one token, so it cannot be used inside brackets", name.at)

    def _expanded(self, test: tree.Test, scope: Scope) -> Formula:
        """Lower a `let`'s test once for all its uses, unless it reads `gaz`, which grows as lexicons are declared."""
        builder = scope.builder
        if known := scope.expansions.get(id(test)):
            self._count(known.steps, known.depth)
        else:
            reads, steps, deepest = builder.reads, self._steps, self._deepest
            builder.reads, self._deepest = {}, self._depth
            try:
                formula = self.test(test, scope)
                known = Expansion(formula, builder.reads, self._steps - steps, self._deepest - self._depth)
            finally:
                builder.reads, self._deepest = reads, max(deepest, self._deepest)
            if "gaz" not in known.reads:
                scope.expansions[id(test)] = known
        for read, at in known.reads.items():
            builder.reads.setdefault(read, at)
        return known.formula


def _entry_lengths(info: SpanSourceInfo, scope: Scope) -> tuple[int | None, int]:
    """Return the `written_length` and the `split_length` of a source."""
    if info.source.kind is not SourceKind.LEXICON:
        return None, 0
    declared, language = scope.builder.lexicons[info.source.number]
    lexicon = load_lexicon(declared, scope.builder.languages[language])
    return lexicon.summary.max_words, min(lexicon.summary.max_pieces, lexicon.longest)


def stored_value(value: tree.Value, attribute: str) -> str:
    """Return a value as columns hold it: text in NFC, and `none` as the attribute's own mark for a missing value."""
    if isinstance(value, str):
        return normalize("NFC", value)
    return EMPTY if attribute in ("lemma", "upos", "xpos", "feats", "deprel") else ABSENT


def comparison(node: tree.Compare, attribute: Attribute, scope: Scope) -> Formula:
    """Lower a comparison of a token's or a span's attribute to an atom, or to the negation of one."""
    operand = node.operand
    if isinstance(operand, tree.Regex):
        _check_regex(operand)
        return MatchesRegex(attribute, operand.source, operand.ignore_case, operand.at)
    if isinstance(operand, float | int):
        below, inclusive = node.operator in ("<", "<="), node.operator in ("<=", ">=")
        return ComparesTo(attribute, float(operand), below, inclusive)
    if isinstance(operand, tree.Name):
        operand = _named_set(operand, scope)
    listed = operand.values if isinstance(operand, tree.ValueSet) else (operand,)
    values = [scope.without_marks(stored_value(value, attribute.name), attribute) for value in listed]
    if node.operator == "has":
        return HasMember(attribute, values[0])
    allowed = spec_of(attribute.name).values
    if allowed and (wrong := [value for value in values if value not in allowed]):
        hint = did_you_mean(wrong[0], allowed, f"its value is {' or '.join(filter(None, allowed))}")
        raise error(f"'{attribute.name}' is never '{wrong[0] or 'none'}'", node.at, hint)
    atom = InSet(attribute, frozenset(values))
    return formulas.negation(atom) if node.operator in ("!=", "not in") else atom


def _named_set(name: tree.Name, scope: Scope) -> tree.ValueSet:
    found = scope.look_up(name)
    if isinstance(found, Definition) and isinstance(found.value, tree.ValueSet):
        return found.value
    hint = (
        f"test a lexicon with [in {name.name}]"
        if isinstance(found, SpanSourceInfo)
        else "define one as: let name = {A, B}"
    )
    raise error(f"'{name.name}' is not a set of values", name.at, hint)


def _check_regex(node: tree.Regex) -> None:
    import math

    import regex

    # The library unrolls counted repeats, so nested ones would exhaust memory while it compiles.
    counts = [int(count) for count in regex.findall(r"[)}]\s*\{([0-9]{1,9})", node.source)]
    widest = max(map(int, regex.findall(r"\{([0-9]{1,9})", node.source)), default=1)
    if math.prod(filter(None, counts)) * widest > _MAX_REGEX_REPEATS * max(counts, default=1):
        raise error(f"this regex repeats more than {_MAX_REGEX_REPEATS:,} times", node.at)
    try:
        regex.compile(node.source)
    except (regex.error, RecursionError, OverflowError, ValueError) as failure:
        raise error(f"this regex is not valid: {failure}", node.at) from None
