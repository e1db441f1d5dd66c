"""Makes syntax-tree nodes as the parser reduces; each method is named after a rule of grammar.lark."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import Any

from lark import Token, Transformer

from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree
from rulenerc.syntax.layout import place
from rulenerc.syntax.literals import unquote

Parts = list[Any]

MAX_REPEAT = 1000
_ITEM = r'("(?:[^"\\]|\\.)*"|[^\s:,"]+)'
_ROW_KEY = re.compile(rf"{_ITEM}\s*:\s*")
_ROW_WEIGHT = re.compile(rf"{_ITEM}\s+([-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)\s*(?:,\s*|$)")
_ROW_KEYWORDS = {special.value: special for special in (tree.Special.NONE, tree.Special.OUTSIDE, tree.Special.ELSE)}
_WEIGHT_KEYWORDS = {special.value: special for special in (tree.Special.REJECT, tree.Special.OUTSIDE)}


class Builder(Transformer[Token, Any]):
    path = ""

    def _at(self, part: Token | tree.Node) -> Location:
        return place(part, self.path) if isinstance(part, Token) else part.at

    def _number(self, token: Token | None, default: float = 1.0) -> float:
        number = default if token is None else float(token)
        if token is not None and not math.isfinite(number):
            raise error("this number is too large", self._at(token))
        return number

    def _whole(self, token: Token, least: int, most: int) -> int:
        number = float(token)
        if not (least <= number <= most and number.is_integer()):
            raise error(f"expected a whole number from {least:,} to {most:,}", self._at(token))
        return int(number)

    def _keywords(self, tokens: Parts) -> Token:
        return Token.new_borrow_pos("KEYWORDS", " ".join(tokens), tokens[0])

    basis = ignoring_case = part = example_kind = policy = keep_mode = aspect = method = _keywords
    relation = equality = has = membership = tilde = order = sign = span_relation = _keywords

    def _tuple(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(parts)

    start = outcomes = agreements = examples = block = weights = contexts = match = _tuple

    def _only(self, parts: Parts) -> Any:
        return parts[0]

    label = special = value = _only

    # Declarations

    def language(self, parts: Parts) -> tree.Language:
        return tree.Language(_text(parts[0]), at=self._at(parts[0]))

    def readings(self, parts: Parts) -> tree.FirstReadings:
        return tree.FirstReadings(at=self._at(parts[0]))

    def features(self, names: Parts) -> tree.Features:
        return tree.Features(tuple(map(str, names)), at=self._at(names[0]))

    def labels(self, labels: Parts) -> tree.Labels:
        return tree.Labels(tuple(map(_label, labels)), at=self._at(labels[0]))

    def use(self, parts: Parts) -> tree.Use:
        return tree.Use(_text(parts[0]), _optional(parts[1]), at=self._at(parts[0]))

    def paths(self, strings: Parts) -> dict[str, tuple[str, ...]]:
        return {"paths": tuple(map(_text, strings))}

    def entries(self, strings: Parts) -> dict[str, tuple[str, ...]]:
        return {"entries": tuple(map(_text, strings))}

    def lexicon(self, parts: Parts) -> tree.Lexicon:
        name, content, by, ignoring = parts
        return tree.Lexicon(str(name), **content, by=_optional(by), ignore_case=bool(ignoring), at=self._at(name))

    def memory(self, parts: Parts) -> tree.Memory:
        return tree.Memory(str(parts[0]), parts[1].value, parts[2], at=self._at(parts[0]))

    def let(self, parts: Parts) -> tree.Let:
        return tree.Let(str(parts[0]), parts[1], at=self._at(parts[0]))

    def example(self, parts: Parts) -> tree.Example:
        return tree.Example(_text(parts[1]), parts[0] == "counterexample", at=self._at(parts[1]))

    def phase(self, parts: Parts) -> tree.Phase:
        name, over, policy, *body = parts
        return tree.Phase(str(name), tuple(body), _optional(policy), over, at=self._at(name))

    def keep(self, parts: Parts) -> tree.Keep:
        return tree.Keep(parts[0].value, parts[1], at=self._at(parts[0]))

    def combine(self, parts: Parts) -> tree.Combine:
        aspect, method, *voters = parts
        return tree.Combine(method.value, tuple(voters), _optional(aspect), at=self._at(aspect or method))

    def voter(self, parts: Parts) -> tree.Voter:
        return tree.Voter(parts[0], self._number(parts[1]), parts[2] or (), at=parts[0].at)

    # Rules

    def rule(self, parts: Parts) -> tree.Rule:
        name, priority, weight, ((*left, pattern), right), outcomes, agreements, examples = parts
        rank = 0 if priority is None else self._whole(priority, -(10**9), 10**9)
        return tree.Rule(
            str(name), pattern, outcomes, left[0] if left else None, right, rank, self._number(weight),
            agreements or (), examples, at=self._at(name),
        )  # fmt: skip

    def context(self, parts: Parts) -> tree.Context:
        return tree.Context(parts[0], at=parts[0].at)

    def negated_context(self, parts: Parts) -> tree.Context:
        return tree.Context(parts[0], True, at=parts[0].at)

    def outcome(self, parts: Parts) -> tree.Outcome:
        *capture, result = parts
        label = result if isinstance(result, tree.Name) else _label(result)
        return tree.Outcome(label, _text(capture[0]) if capture else None, at=self._at(parts[0]))

    def agreement(self, parts: Parts) -> tree.Agreement:
        left, left_attribute, operator, right, right_attribute = map(str, parts)
        return tree.Agreement(left, left_attribute, right, right_attribute, operator == "!=", at=self._at(parts[0]))

    def choice(self, parts: Parts) -> tree.Choice:
        return tree.Choice(tuple(parts), at=parts[0].at)

    def intersection(self, parts: Parts) -> tree.Intersection:
        return tree.Intersection(parts[0], parts[1], at=parts[0].at)

    def difference(self, parts: Parts) -> tree.Intersection:
        return tree.Intersection(parts[0], parts[1], True, at=parts[0].at)

    def sequence(self, parts: Parts) -> tree.Sequence:
        return tree.Sequence(tuple(parts), at=parts[0].at)

    def capture(self, parts: Parts) -> tree.Capture:
        return tree.Capture(str(parts[0]), parts[1], at=self._at(parts[0]))

    def optional(self, parts: Parts) -> tree.Repeat:
        return tree.Repeat(parts[0], 0, 1, at=parts[0].at)

    def star(self, parts: Parts) -> tree.Repeat:
        return tree.Repeat(parts[0], 0, None, at=parts[0].at)

    def plus(self, parts: Parts) -> tree.Repeat:
        return tree.Repeat(parts[0], 1, None, at=parts[0].at)

    def exactly(self, parts: Parts) -> tree.Repeat:
        return self.between([*parts, parts[1]])

    def between(self, parts: Parts) -> tree.Repeat:
        least = 0 if parts[1] is None else self._whole(parts[1], 0, MAX_REPEAT)
        most = None if parts[2] is None else self._whole(parts[2], least, MAX_REPEAT)
        return tree.Repeat(parts[0], least, most, at=parts[0].at)

    def form(self, parts: Parts) -> tree.Form:
        return tree.Form(_text(parts[0]), at=self._at(parts[0]))

    def edge(self, parts: Parts) -> tree.Edge:
        return tree.Edge(parts[0].value, at=self._at(parts[0]))

    def source(self, parts: Parts) -> tree.Name:
        name, label = parts
        at = self._at(name)
        if label is not None:
            at = at._replace(width=label.end_column - at.column)
        return tree.Name(name.removeprefix("@"), label and _text(label), name.type == "LAYER", at=at)

    # Token tests

    def bracket(self, parts: Parts) -> tree.Bracket:
        return tree.Bracket(parts[1], at=self._at(parts[0]))

    def every(self, parts: Parts) -> tree.Bracket:
        return tree.Bracket(parts[1], True, at=self._at(parts[0]))

    def any_of(self, parts: Parts) -> tree.Or:
        return tree.Or(tuple(parts), at=parts[0].at)

    def all_of(self, parts: Parts) -> tree.And:
        return tree.And(tuple(parts), at=parts[0].at)

    def negation(self, parts: Parts) -> tree.Not:
        return tree.Not(parts[0], at=parts[0].at)

    def name(self, parts: Parts) -> tree.Name:
        return tree.Name(str(parts[0]), at=self._at(parts[0]))

    def compare(self, parts: Parts) -> tree.Compare:
        attribute, operator, operand = parts
        if operator == "~":
            source, _, flags = operand[1:].rpartition("/")
            operand = tree.Regex(source, bool(flags), at=self._at(operand))
        elif operator[0] in "<>":
            operand = self._number(operand)
        elif isinstance(operand, Token):
            operand = _value(operand)
        return tree.Compare(str(attribute), operator.value, operand, at=self._at(attribute))

    def covered(self, parts: Parts) -> tree.Covered:
        return tree.Covered(parts[0].value, parts[1], at=self._at(parts[0]))

    def value_set(self, parts: Parts) -> tree.ValueSet:
        return tree.ValueSet(tuple(map(_value, parts[1:])), at=self._at(parts[0]))

    # Decisions

    def verdict(self, parts: Parts) -> tree.Verdict:
        weight = None if parts[1] is None else self._number(parts[1])
        return tree.Verdict(_label(parts[0]), weight, at=self._at(parts[0]))

    def additions(self, parts: Parts) -> tree.AddWeights:
        return tree.AddWeights(tuple(weight for weight, _ in parts), at=parts[0][1])

    def addition(self, parts: Parts) -> tuple[tuple[tree.Value, float], Location]:
        label, sign, number = parts
        return (_label(label), self._number(number) * (1 if sign == "+=" else -1)), self._at(label)

    def weight(self, parts: Parts) -> tuple[tree.Value, float]:
        return _label(parts[0]), self._number(parts[1])

    def branches(self, parts: Parts) -> tree.If:
        return tree.If(tuple(parts), at=parts[0].at)

    def branch(self, parts: Parts) -> tree.Branch:
        return tree.Branch(parts[1] if len(parts) == 3 else None, parts[-1], at=self._at(parts[0]))

    def loop(self, parts: Parts) -> tree.ForEachWord:
        variable, after_last, body = parts
        body = body if isinstance(body, tuple) else (body,)
        return tree.ForEachWord(str(variable), after_last, body, at=self._at(variable))

    def table(self, parts: Parts) -> tree.ScoreTable:
        position, attribute, *rows = parts
        return tree.ScoreTable(position, str(attribute), tuple(rows), at=self._at(attribute))

    def transitions(self, parts: Parts) -> tree.Transitions:
        return tree.Transitions(tuple(parts[1:]), at=self._at(parts[0]))

    def row(self, parts: Parts) -> tree.Row:
        text, at = parts[0].rstrip(), self._at(parts[0])
        key = _ROW_KEY.match(text)
        weights, end = [], key.end() if key else 0
        while key and (weight := _ROW_WEIGHT.match(text, end)) and math.isfinite(number := float(weight[2])):
            weights.append((_row_item(weight[1], _WEIGHT_KEYWORDS), number))
            end = weight.end()
        if not (key and weights) or end < len(text):
            wrong = at._replace(column=at.column + end, width=len(text) - end)
            raise error("this is not a row of weights", wrong, 'write it as "value": ORG +2.1, LOC -0.4')
        return tree.Row(_row_item(key[1], _ROW_KEYWORDS), tuple(weights), at=at)

    def at(self, parts: Parts) -> tree.At:
        return tree.At(parts[0], parts[1], at=parts[0].at)

    def span_in(self, parts: Parts) -> tree.SpanIn:
        return tree.SpanIn(parts[0], at=parts[0].at)

    def span_pattern(self, parts: Parts) -> tree.SpanPattern:
        return tree.SpanPattern(parts[0].value, parts[1], at=self._at(parts[0]))

    def span_compare(self, parts: Parts) -> tree.SpanCompare:
        return tree.SpanCompare(parts[0], at=parts[0].at)

    def previous(self, parts: Parts) -> tree.Previous:
        distance = self._whole(parts[0], 1, MAX_REPEAT)
        return tree.Previous(distance, tuple(map(_text, parts[1:])), at=self._at(parts[0]))

    def position(self, parts: Parts) -> tree.Position:
        side, index = parts
        position = tree.Position("loop", str(side), at=self._at(side))
        if index is None:
            return position
        if side not in ("word", "before", "after"):
            hint = did_you_mean(side, ("word", "before", "after"), "use word(n), before(n) or after(n)")
            raise error(f"no position named '{side}'", position.at, hint)
        if side == "word" and index in ("last", "any", "every"):
            return replace(position, side="word", index=-1 if index == "last" else str(index))
        if index.type != "NUMBER" or float(index) == 0:
            raise error("positions count from 1", self._at(index), "write word(1), word(last) or before(1)")
        number = self._whole(index, -MAX_REPEAT if side == "word" else 1, MAX_REPEAT)
        return replace(position, side=side.value, index=number)

    def span(self, _: Parts) -> None:
        return None


def _text(token: Token) -> str:
    return unquote(token) if token.type == "STRING" else str(token)


def _optional(token: Token | None) -> Any:
    return None if token is None else str(token)


def _value(token: Token) -> tree.Value:
    return tree.Special.NONE if token == "none" else _text(token)


def _label(token: Token) -> tree.Value:
    return _text(token) if token.type in ("NAME", "STRING") else tree.Special(token.value)


def _row_item(text: str, keywords: dict[str, tree.Special]) -> tree.Value:
    return unquote(text) if text[0] == '"' else keywords.get(text, text)
