"""Makes the nodes of the syntax tree as the parser reduces its rules."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import Any

from lark import Token

from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree
from rulenerc.syntax.literals import unquote
from rulenerc.syntax.pattern_builder import MAX_REPEAT as MAX_REPEAT
from rulenerc.syntax.pattern_builder import Parts, PatternBuilder, text_of

_ITEM = r'("(?:[^"\\]|\\.)*"|[^\s:,"]+)'
_ROW_KEY = re.compile(rf"{_ITEM}\s*:\s*")
_ROW_WEIGHT = re.compile(rf"{_ITEM}\s+([-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)\s*(?:,\s*|$)")
_ROW_KEYWORDS = {special.value: special for special in (tree.Special.NONE, tree.Special.OUTSIDE, tree.Special.ELSE)}
_WEIGHT_KEYWORDS = {special.value: special for special in (tree.Special.REJECT, tree.Special.OUTSIDE)}


class Builder(PatternBuilder):
    """Has a method for each rule of `grammar.lark`, which gets the rule's parts, with None for one left out."""

    def _keywords(self, tokens: Parts) -> Token:
        return Token.new_borrow_pos("KEYWORDS", " ".join(tokens), tokens[0])

    basis = memory_basis = ignored = part = example_kind = policy = keep_mode = aspect = method = _keywords
    relation = equality = has = membership = tilde = order = sign = span_relation = _keywords

    def _tuple(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(parts)

    start = outcomes = agreements = examples = block = weights = contexts = match = fields = _tuple

    def _only(self, parts: Parts) -> Any:
        return parts[0]

    label = special = value = _only

    # Declarations

    def language(self, parts: Parts) -> tree.Language:
        """Build the node for `language eu`."""
        return tree.Language(text_of(parts[0]), at=self._at(parts[0]))

    def readings(self, parts: Parts) -> tree.FirstReadings:
        """Build the node for `readings first`."""
        return tree.FirstReadings(at=self._at(parts[0]))

    def features(self, names: Parts) -> tree.Features:
        """Build the node for `features Klass`."""
        return tree.Features(tuple(map(str, names)), at=self._at(names[0]))

    def labels(self, labels: Parts) -> tree.Labels:
        """Build the node for `labels PER, LOC`."""
        return tree.Labels(tuple(map(_label, labels)), at=self._at(labels[0]))

    def use(self, parts: Parts) -> tree.Use:
        """Build the node for `use "base" as base`."""
        self._has_imports |= parts[1] is None
        return tree.Use(text_of(parts[0]), _optional(parts[1]), at=self._at(parts[0]))

    def paths(self, strings: Parts) -> dict[str, tuple[str, ...]]:
        """Return a lexicon's files as a keyword argument of its node."""
        return {"paths": tuple(map(text_of, strings))}

    def entries(self, strings: Parts) -> dict[str, tuple[str, ...]]:
        """Return a lexicon's listed entries as a keyword argument of its node."""
        return {"entries": tuple(map(text_of, strings))}

    def ignoring(self, words: Parts) -> dict[str, bool]:
        """Return `ignoring case` and `ignoring accents` as keyword arguments of a lexicon's or a memory's node."""
        return {"ignore_case": "case" in words, "ignore_accents": "accents" in words}

    def lexicon(self, parts: Parts) -> tree.Lexicon:
        """Build the node for `lexicon towns = "towns.txt" by stem`."""
        name, content, by, ignoring = parts
        return tree.Lexicon(str(name), **content, by=_optional(by), **ignoring, at=self._at(name))

    def memory(self, parts: Parts) -> tree.Memory:
        """Build the node for `memory seen = names of @found`."""
        name, part, source, by, ignoring = parts
        return tree.Memory(str(name), part.value, source, _optional(by), **ignoring, at=self._at(name))

    def let(self, parts: Parts) -> tree.Let:
        """Build the node for `let name = [upos = PROPN]`."""
        if isinstance(parts[1], tree.ValueSet):
            self._set_names.add(str(parts[0]))
        return tree.Let(str(parts[0]), parts[1], at=self._at(parts[0]))

    def macro(self, parts: Parts) -> tree.Let:
        """Build the node for `let quoted(X) = "«" X "»"`."""
        name, *parameters, body = parts
        return tree.Let(str(name), body, tuple(map(str, parameters)), at=self._at(name))

    def example(self, parts: Parts) -> tree.Example:
        """Build the node for `example "…"`."""
        return tree.Example(text_of(parts[1]), parts[0] == "counterexample", at=self._at(parts[1]))

    def phase(self, parts: Parts) -> tree.Phase:
        """Build the node for `phase names: longest`."""
        name, over, policy, *body = parts
        return tree.Phase(str(name), tuple(body), _optional(policy), over, at=self._at(name))

    def keep(self, parts: Parts) -> tree.Keep:
        """Build the node for `keep @found`."""
        return tree.Keep(parts[0].value, parts[1], at=self._at(parts[0]))

    def combine(self, parts: Parts) -> tree.Combine:
        """Build the node for `vote @one, @other`."""
        aspect, method, *voters = parts
        return tree.Combine(method.value, tuple(voters), _optional(aspect), at=self._at(aspect or method))

    def voter(self, parts: Parts) -> tree.Voter:
        """Build the node for `@one weight 2`."""
        return tree.Voter(parts[0], self._number(parts[1]), parts[2] or (), at=parts[0].at)

    # Rules

    def rule(self, parts: Parts) -> tree.Rule:
        """Build the node for `rule town: towns -> LOC`."""
        name, priority, weight, ((*left, pattern), right), outcomes, agreements, examples = parts
        rank = 0 if priority is None else self._whole_number(priority, -(10**9), 10**9)
        return tree.Rule(
            str(name), pattern, outcomes, left[0] if left else None, right, rank, self._number(weight),
            agreements or (), examples, at=self._at(name),
        )  # fmt: skip

    def context(self, parts: Parts) -> tree.Context:
        """Build a rule's left or right context."""
        return tree.Context(parts[0], at=parts[0].at)

    def negated_context(self, parts: Parts) -> tree.Context:
        """Build a context that starts with `not`."""
        return tree.Context(parts[0], True, at=parts[0].at)

    def outcome(self, parts: Parts) -> tree.Outcome:
        """Build the node for `city: LOC`."""
        *capture, result, fields = parts
        label = result if isinstance(result, tree.Name) else _label(result)
        return tree.Outcome(label, text_of(capture[0]) if capture else None, fields, at=self._at(parts[0]))

    def field(self, parts: Parts) -> tree.Field:
        """Build the node for `surname = s.base`."""
        name, value, *member = parts
        if value.type == "STRING":
            return tree.Field(text_of(name), tree.Template(text_of(value), at=self._at(value)), at=self._at(name))
        at = self._at(value)
        at = at._replace(width=at.width + sum(len(word) + 1 for word in member))
        reference = tree.Reference(str(value), text_of(member[0]) if member else None, at=at)
        return tree.Field(text_of(name), reference, at=self._at(name))

    def compared_to_value(self, parts: Parts) -> None:
        """Refuse `where a.Case = Gen`."""
        capture, attribute, operator, value = parts
        hint = f"test a value in the capture's own brackets: {capture}:[{attribute} {operator} {value}]"
        raise error("'where' compares two captures, as in a.Case = b.Case", self._at(value), hint)

    def agreement(self, parts: Parts) -> tree.Agreement:
        """Build the node for `a.Case = b.Case`."""
        left, left_attribute, operator, right, right_attribute = map(str, parts)
        return tree.Agreement(left, left_attribute, right, right_attribute, operator == "!=", at=self._at(parts[0]))

    # Decisions

    def verdict(self, parts: Parts) -> tree.Verdict:
        """Build the node for `PER weight 0.9`."""
        weight = None if parts[1] is None else self._number(parts[1])
        return tree.Verdict(_label(parts[0]), weight, at=self._at(parts[0]))

    def additions(self, parts: Parts) -> tree.AddWeights:
        """Build the node for `PER += 1, reject -= 0.5`."""
        return tree.AddWeights(tuple(weight for weight, _ in parts), at=parts[0][1])

    def addition(self, parts: Parts) -> tuple[tuple[tree.Value, float], Location]:
        """Return the label and the signed weight of `PER += 1`, with their place."""
        label, sign, number = parts
        return (_label(label), self._number(number) * (1 if sign == "+=" else -1)), self._at(label)

    def weight(self, parts: Parts) -> tuple[tree.Value, float]:
        """Return the label and the number of `PER 2`."""
        return _label(parts[0]), self._number(parts[1])

    def branches(self, parts: Parts) -> tree.If:
        """Build an `if` statement from its branches."""
        return tree.If(tuple(parts), at=parts[0].at)

    def branch(self, parts: Parts) -> tree.Branch:
        """Build one `if`, `elif` or `else` with its block."""
        return tree.Branch(parts[1] if len(parts) == 3 else None, parts[-1], at=self._at(parts[0]))

    def loop(self, parts: Parts) -> tree.ForEachWord:
        """Build the node for `for word in span:`."""
        variable, after_last, body = parts
        body = body if isinstance(body, tuple) else (body,)
        return tree.ForEachWord(str(variable), after_last, body, at=self._at(variable))

    def table(self, parts: Parts) -> tree.ScoreTable:
        """Build the node for `score by word(1).lemma:`."""
        position, attribute, *rows = parts
        return tree.ScoreTable(position, str(attribute), tuple(rows), at=self._at(attribute))

    def transitions(self, parts: Parts) -> tree.Transitions:
        """Build the node for `transitions:`."""
        return tree.Transitions(tuple(parts[1:]), at=self._at(parts[0]))

    def row(self, parts: Parts) -> tree.Row:
        """Build the node for `"Bilbo": LOC +2.1`."""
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
        """Build the node for `before(1)[capitalized]`."""
        return tree.At(parts[0], parts[1], at=parts[0].at)

    def span_in(self, parts: Parts) -> tree.SpanIn:
        """Build the node for `span in places`."""
        return tree.SpanIn(parts[0], at=parts[0].at)

    def span_pattern(self, parts: Parts) -> tree.SpanPattern:
        """Build the node for `span follows (A)`."""
        return tree.SpanPattern(parts[0].value, parts[1], at=self._at(parts[0]))

    def span_compare(self, parts: Parts) -> tree.SpanCompare:
        """Build the node for `span.size > 2`."""
        return tree.SpanCompare(parts[0], at=parts[0].at)

    def previous(self, parts: Parts) -> tree.Previous:
        """Build the node for `previous(1) = B-PER`."""
        distance = self._whole_number(parts[0], 1, MAX_REPEAT)
        return tree.Previous(distance, tuple(map(text_of, parts[1:])), at=self._at(parts[0]))

    def position(self, parts: Parts) -> tree.Position:
        """Build the node for `word(last)`."""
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
        number = self._whole_number(index, -MAX_REPEAT if side == "word" else 1, MAX_REPEAT)
        return replace(position, side=side.value, index=number)

    def span(self, _: Parts) -> None:
        """Return None, which stands for the span in the place of a position."""
        return


def _optional(token: Token | None) -> Any:
    return None if token is None else str(token)


def _label(token: Token) -> tree.Value:
    return text_of(token) if token.type in ("NAME", "STRING") else tree.Special(token.value)


def _row_item(text: str, keywords: dict[str, tree.Special]) -> tree.Value:
    return unquote(text) if text[0] == '"' else keywords.get(text, text)
