"""Evaluates tests on tokens, and parses with patterns by trying every derivation."""

import operator
import re
from dataclasses import dataclass, field, replace
from itertools import groupby

import regex

from reference.sources import string_ends
from reference.text import Language, Text, attribute
from rulenerc.syntax import tree

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_REPEATED = -1  # in a place, the step into a repeat


@dataclass(frozen=True)
class Scope:
    """What has been declared so far. A `let` from another file is kept with that file's scope.

    A lexicon or a memory is a function of the text, because a file with `readings first` reads a text of its own.
    """

    text: Text
    language: Language = field(default_factory=Language)
    lets: dict = field(default_factory=dict)
    lexicons: dict = field(default_factory=dict)
    memories: dict = field(default_factory=dict)
    layers: dict = field(default_factory=dict)

    def spans(self, name):
        spans = self.layers[name.name] if name.layer else (self.lexicons | self.memories)[name.name](self.text)
        return [span for span in spans if name.label in (None, span[2])]

    def let(self, name):
        """Return the value of a `let`, and the scope in which it is read."""
        value, home = self.lets[name]
        return value, replace(home, text=self.text) if home else self

    def value(self, name, token, reading):
        if name.startswith("parent."):
            if not (head := self.text.words[token].head):
                return "no" if name.endswith(("capitalized", "initial")) else None
            token = self.text.sentence_of[token][head - 1]
            return self.value(name.removeprefix("parent."), token, self.text.words[token].readings[0])
        if name == "gaz":
            covering = [
                key for key, find in self.lexicons.items() if any(a <= token < b for a, b, _ in find(self.text))
            ]
            return "+".join(sorted(covering)) or "NOTAG"
        return attribute(self.text, self.language, name, token, reading)


def logic(test, leaf):
    match test:
        case tree.And(parts):
            return all(logic(part, leaf) for part in parts)
        case tree.Or(parts):
            return any(logic(part, leaf) for part in parts)
        case tree.Not(part):
            return not logic(part, leaf)
    return leaf(test)


def as_tested(scope, name, value):
    """Return a value that a grammar writes as it is compared: a lemma has no compound marks."""
    return scope.language.without_marks(value) if name.endswith("lemma") and isinstance(value, str) else value


def compares(scope, test, value):
    operand = scope.lets[test.operand.name][0] if isinstance(test.operand, tree.Name) else test.operand
    written = tree.Special.NONE if value is None else value
    if test.attribute.endswith("lemma") and isinstance(operand, tree.ValueSet):
        operand = tree.ValueSet(tuple(as_tested(scope, test.attribute, value) for value in operand.values))
    operand = as_tested(scope, test.attribute, operand)
    match test.operator:
        case "=" | "!=":
            return (written == operand) == (test.operator == "=")
        case "in" | "not in":
            return (written in operand.values) == (test.operator == "in")
        case _ if value is None:
            return False
        case "has":
            return operand in value.split("+" if test.attribute == "gaz" else ",")
        case "~":
            return bool(regex.fullmatch(operand.source, value, regex.IGNORECASE * operand.ignore_case))
    return bool(re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", value)) and _ORDERS[test.operator](float(value), operand)


def passes(scope, bracket, token):
    if isinstance(bracket, tree.Name):
        bracket = tree.Bracket(bracket)
    verdicts = [_reading_passes(scope, bracket.test, token, reading) for reading in scope.text.words[token].readings]
    return all(verdicts) if bracket.every else any(verdicts)


def _reading_passes(scope, test, token, reading):
    def leaf(part):
        match part:
            case None:
                return True
            case tree.Compare(name):
                return compares(scope, part, scope.value(name, token, reading))
            case tree.Covered(relation, source):
                places = {"in": slice(None), "starts": slice(1), "ends": slice(-1, None)}[relation]
                return any(token in range(start, end)[places] for start, end, _ in scope.spans(source))
            case tree.Name(name) if name in scope.lets:
                bracket, home = scope.let(name)
                return _reading_passes(home, bracket.test, token, reading)
        return scope.value(part.name, token, reading) == "yes"

    return logic(test, leaf)


def parses(scope, pattern, start, sentence, place=(), captures=()):
    """Map each end that the pattern can reach to the derivation that gives each token in turn to the earliest part.

    A derivation has a `(place, captures, part, scope)` for each token. `place` is the path to that part of the pattern,
    so places sort as the parts are written.
    """

    def taken(ends):
        return {end: ((place, captures, pattern, scope),) * (end - start) for end in ends}

    def inner(part, number, at=start):
        return parses(scope, part, at, sentence, (*place, number), captures)

    def then(derivations, part, number):
        return _earliest(
            (end, derivation + more)
            for at, derivation in derivations.items()
            for end, more in inner(part, number, at).items()
        )

    match pattern:
        case tree.Bracket():
            return taken([start + 1] if start in sentence and passes(scope, pattern, start) else [])
        case tree.Form(form):
            return taken(string_ends(scope.text, scope.language, form, start) if start in sentence else [])
        case tree.Edge(side):
            return taken([start] if start == (sentence.start if side == "^" else sentence.stop) else [])
        case tree.Name(name, layer=False) if name in scope.lets:
            value, home = scope.let(name)
            return parses(home, value, start, sentence, place, captures)
        case tree.Name():
            return taken(end for first, end, _ in scope.spans(pattern) if first == start and start in sentence)
        case tree.Capture(name, part):
            return parses(scope, part, start, sentence, place, (*captures, (name, part)))
        case tree.Intersection(left, right, negated):
            return taken(end for end in inner(left, 0) if (end in inner(right, 1)) != negated)
        case tree.Choice(parts) if _is_one_token(scope, pattern):
            return taken(end for part in parts for end in inner(part, 0))
        case tree.Choice(parts):
            return _earliest(
                derivation for number, part in enumerate(parts) for derivation in inner(part, number).items()
            )
        case tree.Sequence(parts):
            derivations = {start: ()}
            for number, part in enumerate(parts):
                derivations = then(derivations, part, number)
            return derivations
        case tree.Repeat(part, minimum, maximum):
            derivations, found = {start: ()}, []
            for count in range((minimum + len(sentence) if maximum is None else maximum) + 1):
                if count >= minimum:
                    found += derivations.items()
                derivations = then(derivations, part, 0 if maximum == 1 else _REPEATED)
            return _earliest(found)
    raise AssertionError(pattern)


def _is_one_token(scope, pattern):
    match pattern:
        case tree.Name(name, layer=False) if name in scope.lets:
            value, home = scope.let(name)
            return _is_one_token(home, value)
        case tree.Choice(parts):
            return all(_is_one_token(scope, part) for part in parts)
    return isinstance(pattern, tree.Bracket | tree.Form)


def passing_readings(start, derivation):
    """Map each token of a derivation to the readings that passed the brackets that took it."""
    found = {}
    for place, steps in groupby(enumerate(derivation, start), key=lambda step: step[1][0]):
        tokens, ((_, _, part, scope), *_) = zip(*steps, strict=True)
        found |= {token: _passing(scope, part, token) or set(scope.text.words[token].readings) for token in tokens}
        if isinstance(part, tree.Intersection):
            for side in [part.left] if part.negated else [part.left, part.right]:
                operand = tree.Repeat(side, 1, None) if _REPEATED in place else side
                inner = parses(scope, operand, tokens[0], scope.text.sentence_of[tokens[0]])[tokens[-1] + 1]
                found |= {token: found[token] & own for token, own in passing_readings(tokens[0], inner).items()}
    return found


def _passing(scope, part, token):
    word = scope.text.words[token]
    match part:
        case tree.Bracket(test, every) if not every or passes(scope, part, token):
            return {reading for reading in word.readings if _reading_passes(scope, test, token, reading)}
        case tree.Bracket():
            return set()
        case tree.Form(form) if token + 1 not in string_ends(scope.text, scope.language, form, token):
            return set()
        case tree.Name(name, layer=False) if name in scope.lets:
            value, home = scope.let(name)
            return _passing(home, value, token)
        case tree.Choice(parts):
            return set().union(*(_passing(scope, choice, token) for choice in parts))
    return set(word.readings)


def _earliest(derivations):
    return dict(sorted(derivations, key=lambda item: [place for place, *_ in item[1]], reverse=True))


def left_context(scope, pattern, end, sentence):
    """Return the start and the derivation of the longest match that ends there, or None."""
    for start in range(sentence.start, end + 1):
        derivations = parses(scope, pattern, start, sentence)
        if end in derivations:
            return start, derivations[end]
    return None


def right_context(scope, pattern, start, sentence):
    derivations = parses(scope, pattern, start, sentence)
    return (start, derivations[max(derivations)]) if derivations else None
