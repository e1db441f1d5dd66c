"""Reads IF, ELSEIF and ELSE rules, as in Figure 3 of Paliouras et al. (2000).

Where every IF has its ELSE, the keywords alone fix the nesting: an ELSE or ELSEIF belongs to the nearest open IF.
Otherwise it belongs to the nearest open IF that is not indented further than it is.
"""

from __future__ import annotations

import re
from collections import deque
from functools import cache
from typing import NamedTuple

import pyparsing as pp

from rulenerc.features.feature import FeatureTest
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NUMBER
from rulenerc.importers.models.rule_sets import on_known_values
from rulenerc.models.model import Branch, Leaf, Model, Node, Split, walk

SIGNATURE = re.compile(r"^\s*IF\s[\s\S]*?\sTHEN\b", re.MULTILINE | re.IGNORECASE)
REJECTED = "non-NE"
_MAX_NESTING = 100


class _Clause(NamedTuple):
    line: int
    indent: int
    keyword: str
    alternatives: pp.ParseResults
    label: str


@cache
def _grammar() -> pp.ParserElement:
    def word(text: str) -> pp.ParserElement:
        return pp.CaselessKeyword(text, ident_chars=pp.identbodychars + "-")

    quoted = pp.QuotedString('"', esc_char="\\", convert_whitespace_escapes=False)
    value = (quoted | pp.Regex(r"[^\s,{}]+")).set_name("a value")
    members = pp.Suppress("{") - pp.Group(pp.DelimitedList(value))("values") + pp.Suppress("}")
    comparison = pp.Group(
        pp.Regex(r"[^\s=!<>{}(),]+(?:\([^()\s]*\))?").set_name("a column")("name")
        + (
            (pp.Opt(word("NOT"))("negated") + word("IN") - members)
            | (pp.one_of("!= <>")("negated") + pp.Group(value)("values"))
            | (pp.one_of("<= >= < >")("order") + pp.Regex(NUMBER)("number"))
            | (pp.Suppress("=") + pp.Group(value)("values"))
        ).set_name("IN, =, != or a comparison with a number")
    )
    condition = pp.Group(pp.DelimitedList(pp.Group(pp.DelimitedList(comparison, word("AND"))), word("OR")))
    otherwise_if = pp.Regex(r"ELSE[ ]?IF\b|ELIF\b", re.IGNORECASE).set_parse_action(lambda: "ELSEIF")
    keyword = otherwise_if | word("IF") | word("ELSE")
    outcome = pp.Opt(":") + pp.Opt(~keyword + value("label"))
    tested = (otherwise_if | word("IF"))("keyword") - condition("alternatives") + word("THEN")
    clause = ((tested | word("ELSE")("keyword")) + outcome).set_name("IF, ELSEIF or ELSE")
    clause.set_parse_action(
        lambda text, at, found: _Clause(
            pp.lineno(at, text), pp.col(at, text), found.keyword, found.alternatives, found.label
        )
    )
    return pp.OneOrMore(clause) + pp.StringEnd().set_name("IF, ELSEIF or ELSE")


def read(lines: list[str], binding: Binding) -> Model:
    """Read the rules as one tree."""
    # Captions and code fences may come along when rules are copied from a paper.
    text = "\n".join("" if line.lstrip().startswith(("#", "```", "**")) else line for line in lines)
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    try:
        clauses = deque(_grammar().parse_string(text))
    except pp.ParseBaseException as failure:
        binding.line = failure.lineno
        if not text.expandtabs()[failure.loc :].strip(", \n"):
            raise binding.truncated("the text ends in the middle of a rule") from None
        raise binding.error(failure.msg.replace("Expected", "expected"), source_line=failure.line) from None
    keywords = [clause.keyword for clause in clauses]
    reader = _ClauseReader(clauses, binding, by_indent=keywords.count("IF") != keywords.count("ELSE"))
    root = reader.chain(0)
    if clauses:
        binding.line = clauses[0].line
        raise binding.error(f"this {clauses[0].keyword} follows the last ELSE", "write the rules as one IF")
    leaves = [node.label for node in walk(root) if isinstance(node, Leaf)]
    return Model(tuple(dict.fromkeys(leaves)), root, description=f"IF-THEN-ELSE rules with {len(leaves)} outcomes")


class _ClauseReader:
    def __init__(self, clauses: deque[_Clause], binding: Binding, by_indent: bool) -> None:
        self._clauses, self._binding, self._by_indent = clauses, binding, by_indent

    def chain(self, depth: int) -> Node:
        """Read an IF with its ELSEIF and ELSE clauses."""
        if not self._clauses or self._clauses[0].keyword != "IF":
            raise self._binding.truncated("expected a label or an IF after this line")
        if depth > _MAX_NESTING:
            raise self._binding.error(f"the rules nest more than {_MAX_NESTING} levels deep", "use ELSEIF")
        first = clause = self._clauses.popleft()
        branches: list[Branch] = []
        while True:
            self._binding.line = clause.line
            alternatives = [tuple(map(self._test, tests)) for tests in clause.alternatives]
            body = Leaf(clause.label) if clause.label else self.chain(depth + 1)
            if clause.keyword == "ELSE":
                return Split(tuple(branches), body)
            branches += (Branch(tests, body) for tests in alternatives)
            if not self._clauses:
                raise self._binding.truncated(f"the IF of line {first.line} has no ELSE")
            if depth and self._by_indent and self._clauses[0].indent < first.indent:
                return Split(tuple(branches), Leaf(REJECTED))
            clause = self._clauses.popleft()
            if clause.keyword == "IF":
                self._binding.line = clause.line
                raise self._binding.error(f"the IF of line {first.line} is still open", "did you mean ELSEIF?")

    def _test(self, found: pp.ParseResults) -> FeatureTest:
        if found.order:
            threshold = float(found.number) - (1e-9 if found.order in ("<", ">=") else 0)
            test = self._binding.at_most(found.name, threshold)
        else:
            test = self._binding.test(found.name, found["values"])
        return on_known_values(test.negation() if found.negated or ">" in found.order else test, self._binding)
