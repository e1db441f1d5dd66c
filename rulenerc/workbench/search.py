"""Finds a pattern's matches in a corpus, and counts them by any attribute.

The pattern is wrapped in a grammar of one rule, so it means exactly what it would in a rule. A `Query` is that grammar,
and a `Search` is its matches in one batch of tokens.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from rulenerc.compiler.program import RulePhase
from rulenerc.corpus.columns import ABSENT, Tokens
from rulenerc.corpus.positions import tokens_at
from rulenerc.diagnostics import NOWHERE, Diagnostic, Location, RulenercError, error
from rulenerc.evaluate.comparison import whole_tokens
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar, source_lines
from rulenerc.workbench.draft import Draft

_PATH = "<pattern>"
_PATTERN_LINE, _INDENT = 5, 8
_POSITION = re.compile(r"(?:(word|before|after)\((last|-?[1-9][0-9]{0,3})\)\.)?(.*)", re.DOTALL)


class Query:
    """A compiled pattern. It may have contexts, as in a rule, and may use the names that `grammar` declares."""

    def __init__(self, pattern: str, grammar: Draft | None = None, language: str = "", policy: str = "longest") -> None:
        self.draft = _compiled(" ".join(source_lines(pattern)), grammar, language, policy)
        self.stream = self.draft.recognizer.stream()

    def notices(self) -> list[Diagnostic]:
        """List what the pattern tests and the searched tokens lack, and any cut in a document that it depends on."""
        notices = []
        for problem in self.stream.diagnostics():
            if problem.severity != "note":
                message = problem.message.replace("the grammar", "the pattern")
                problem = problem._replace(message=message, at=NOWHERE, severity="warning")
            notices.append(problem)
        return notices


class Search:
    """The `matches` of a pattern in some tokens. The last three arguments compile a pattern that is given as text."""

    def __init__(
        self,
        pattern: str | Query,
        tokens: Tokens,
        grammar: Draft | None = None,
        language: str = "",
        policy: str = "longest",
    ) -> None:
        self._query = pattern if isinstance(pattern, Query) else Query(pattern, grammar, language, policy)
        self._tokens, self._run = tokens, self._query.stream.run(tokens)
        phase = self._run.program.phases[-1]
        assert isinstance(phase, RulePhase)
        self.matches = self._run.chosen_matches(phase)

    def notices(self) -> list[Diagnostic]:
        """List what `Query.notices` does."""
        return self._query.notices()

    def counts(self, attributes: Sequence[str]) -> list[tuple[tuple[str, ...], int]]:
        """Count the matches by combinations of `values`, and list the most frequent first."""
        return most_frequent_first(Counter(zip(*map(self.values, attributes), strict=True)))

    def values(self, attribute: str) -> list[str]:
        """Return a value for each match: its `upos` (of every word), `after(1).lemma`, `size`, `gold` and so on."""
        matches, tokens = self.matches, self._tokens
        if attribute == "size":
            return list(map(str, (matches.end - matches.start).tolist()))
        if attribute == "gold":
            gold = whole_tokens(tokens.annotation())
            labels = [*gold.labels, "none"]
            return [labels[code] for code in np.append(gold.label, -1)[gold.find(matches.start, matches.end)].tolist()]
        side, index, name = _POSITION.fullmatch(attribute).groups()  # type: ignore[union-attr]
        if side is None:
            words, ends = self._texts(name, matches.token_numbers()), (matches.end - matches.start).cumsum().tolist()
            return [" ".join(words[start:end]) for start, end in pairwise([0, *ends])]
        number = -1 if index == "last" else int(index)
        if number < 0 and side != "word":
            raise error(f"'{side}' counts from 1", hint=f"write {side}(1).{name}")
        at, inside = tokens_at(tokens, matches, side, number)
        values = np.full(matches.size, "outside", object)
        values[inside] = self._texts(name, at[inside])
        return list(values)

    def _texts(self, name: str, at: np.ndarray) -> list[str]:
        column = self._run.attribute(self._query.draft.sources.scope.attribute(name, NOWHERE))
        return ["none" if value == ABSENT else value for value in column.at(self._tokens.row_bounds()[at]).texts()]


def most_frequent_first(counts: Mapping[tuple[str, ...], int]) -> list[tuple[tuple[str, ...], int]]:
    """Sort counted values by their counts, and those with equal counts alphabetically."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _compiled(pattern: str, grammar: Draft | None, language: str, policy: str) -> Draft:
    lines = [
        "",
        grammar.use_line() if grammar else "",
        f"phase {grammar.unused_name('search') if grammar else 'search'}: {policy}",
        "    rule pattern:",
        " " * _INDENT + pattern,
        " " * _INDENT + "-> match",
    ]
    try:
        parsed = parse_grammar("\n".join(lines), _PATH)
        phase = parsed.declarations[-1]
        assert isinstance(phase, tree.Phase)
        if language:  # added without a place, since the user did not type it in the pattern
            parsed = replace(parsed, declarations=(tree.Language(language), *parsed.declarations))
        return Draft(Path(_PATH), parsed, grammar.unsaved if grammar else None)
    except RulenercError as raised:
        raise RulenercError(*(_in_pattern(problem, pattern, bool(grammar)) for problem in raised.diagnostics)) from None


def _in_pattern(problem: Diagnostic, pattern: str, has_grammar: bool) -> Diagnostic:
    """Make an error point at what the user typed, and not at the grammar around it."""
    if problem.at.path != _PATH:
        return problem
    if problem.at.line > _PATTERN_LINE:
        hint = "give only the pattern, without '->'" if "->" in pattern else 'for example: "in" [capitalized]+'
        return Diagnostic("the pattern is not complete", Location(_PATH), hint, pattern)
    if problem.message.startswith(("undefined name", "no layer named")) and not (
        has_grammar or problem.hint.endswith("?")
    ):
        problem = problem._replace(
            hint="to match a word, quote it, as in '\"word\"', or add --grammar to use the names that a grammar defines"
        )
    column = max(problem.at.column - _INDENT, 0) if problem.at.line == _PATTERN_LINE else 0
    message = problem.message.replace("the rule 'pattern'", "the pattern")
    return problem._replace(message=message, at=Location(_PATH, 1, column, problem.at.width), source_line=pattern)
