"""Prints a syntax tree as grammar text. `fmt`, `compile` and `learn` all print through here.

Each statement becomes one logical line, which is wrapped at its break marks (see `expressions.py`). The source's
comments and blank lines are then merged in by their line numbers.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rulenerc.syntax import tree
from rulenerc.syntax.commented import CommentedSource
from rulenerc.syntax.expressions import (
    BREAKS,
    breakable_pattern,
    breakable_set,
    breakable_test,
    comma_separated,
    joined,
    print_member,
    print_name,
    print_position,
    print_value,
    unbroken,
)
from rulenerc.syntax.literals import print_number, quote, quote_if_needed

WIDTH = 120
_INDENT = "    "
_ATTRIBUTE = re.compile(r"(?:[^\W\d]\w*\.)*(?:[^\W\d]\w*|[A-Z]\w*\[[a-z0-9]+\])")


class _PrintedLine(NamedTuple):
    """A statement or a block's header, before it is wrapped."""

    depth: int
    text: str
    node: tree.Node
    inline: tree.Node | None = None  # the statement after a branch's colon


class _Piece(NamedTuple):
    """Printed text, with the lines of the source that it stands for."""

    line: _PrintedLine
    printed: list[str]
    first: int = 0
    last: int = 0
    has_own_comments: bool = False  # whether `printed` already holds the comments of those lines


def print_grammar(grammar: tree.Grammar) -> str:
    """Return the grammar's text in the standard layout, with its comments."""
    pending = deque(grammar.trivia.items)
    printed: list[str] = []
    for line, own, first, last, has_own_comments in _pieces(grammar):
        notes = [f"# {' '.join(node.note.split())}" for node in (line.node, line.inline) if node and node.note]
        while pending and pending[0].line <= last:
            item = pending.popleft()
            if item.line < first:
                printed.append(_INDENT * line.depth + item.text if item.text else "")
            elif item.text and not has_own_comments:
                notes.append(item.text)
        if isinstance(line.node, tree.Phase) and printed and printed[-1] and not printed[-1].startswith("#"):
            printed.append("")
        printed += own
        printed[-1] += "".join("  " + note for note in notes)
    printed += [item.text for item in pending]
    # Runs of blank lines shrink to one.
    kept = [text for before, text in zip(["", *printed], printed, strict=False) if text or before]
    return "\n".join(kept).rstrip("\n") + "\n" if any(kept) else ""


def _pieces(grammar: tree.Grammar) -> Iterator[_Piece]:
    """Yield the printed statements. One that has comments among its lines keeps its source's line breaks."""
    source, lines = CommentedSource(grammar.trivia), _lines(grammar.declarations, 0)
    if not source.has_comments:
        yield from (_Piece(line, _wrapped(line), line.node.at.line, line.node.at.line) for line in lines)
        return
    groups: list[list[_PrintedLine]] = []  # of printed lines that share a line of the source
    for line in (part for whole in lines for part in _unfolded(whole, source)):
        if groups and not source.opens_line(line.node):
            groups[-1].append(line)
        else:
            groups.append([line])
    firsts = [source.first_line(group[0].node) for group in groups]
    for group, (first, following) in zip(groups, pairwise([*firsts, source.end]), strict=True):
        head, last = group[0], source.code_before(following)
        if first < last and source.has_comment(first, last):
            yield _Piece(head, source.indented(first, last, _INDENT * head.depth), first, last, has_own_comments=True)
        else:
            yield _Piece(head, [text for line in group for text in _wrapped(line)], first, last)


def _unfolded(line: _PrintedLine, source: CommentedSource) -> Iterator[_PrintedLine]:
    """A block of one statement stays below its colon if it was written so, and either line has a comment."""
    inline = line.inline
    if inline and source.opens_line(inline) and source.has_comment(line.node.at.line, inline.at.line):
        body = print_line(inline)
        yield from (
            _PrintedLine(line.depth, line.text.removesuffix(f" {body}"), line.node),
            _PrintedLine(line.depth + 1, body, inline),
        )
    else:
        yield line


def _wrapped(line: _PrintedLine) -> list[str]:
    return _wrap(line.text, _INDENT * line.depth) if line.text else [""]


def _wrap(text: str, margin: str) -> list[str]:
    width, lines = max(WIDTH, len(margin) + WIDTH // 2), [margin]

    def place(text: str, level: int) -> None:
        """Put each part on the current line, else on a new one, and break it only if it fits on neither."""
        for number, part in enumerate(text.split(BREAKS[level])):
            if number and len(lines[-1] + part) < width:
                lines[-1] += " "
            elif number:
                lines.append(margin + _INDENT * 2)
            if len(lines[-1] + part) <= width or level == len(BREAKS) - 1:
                lines[-1] += unbroken(part)
            else:
                place(part, level + 1)

    place(text, 0)
    return lines


def _lines(nodes: Sequence[tree.Node], depth: int) -> Iterator[_PrintedLine]:
    for node in nodes:
        match node:
            case tree.Comment(text):
                comments = [f"# {unbroken(comment)}".rstrip() for comment in text.splitlines()]
                yield from (_PrintedLine(depth, comment, node) for comment in comments or [""])
            case tree.Phase(name, body, policy, over):
                header = f"phase {name}" + (f" over {print_name(over)}" if over else "")
                yield _PrintedLine(depth, header + (f": {policy}" if policy else ""), node)
                yield from _lines(body, depth + 1)
            case tree.Rule():
                yield _PrintedLine(depth, breakable_rule(node), node)
                yield from _lines(node.examples, depth + 1)
            case tree.If(branches):
                for number, branch in enumerate(branches):
                    yield from _block(_branch_header(branch, number), branch, branch.body, depth)
            case tree.ForEachWord(variable, after_last, body):
                limit = f" after last {breakable_pattern(after_last)}" if after_last else ""
                yield from _block(f"for {variable} in span{limit}:", node, body, depth)
            case tree.ScoreTable(position, attribute, rows):
                yield _PrintedLine(
                    depth, f"score by {print_position(position) if position else 'span'}.{attribute}:", node
                )
                yield from _rows(rows, attribute, depth + 1)
            case tree.Transitions(rows):
                yield _PrintedLine(depth, "transitions:", node)
                yield from _rows(rows, "label", depth + 1)
            case _:
                yield _PrintedLine(depth, print_line(node), node)


def _block(header: str, node: tree.Node, body: Sequence[tree.Statement], depth: int) -> Iterator[_PrintedLine]:
    if len(body) == 1 and isinstance(body[0], tree.Verdict | tree.AddWeights):
        yield _PrintedLine(depth, f"{header} {print_line(body[0])}", node, body[0])
    else:
        yield _PrintedLine(depth, header, node)
        yield from _lines(body, depth + 1)


def _branch_header(branch: tree.Branch, number: int) -> str:
    if branch.condition is None:
        return "else:"
    condition = breakable_test(branch.condition)
    if isinstance(branch.condition, tree.And | tree.Or):
        # A condition goes on over lines only inside parentheses.
        condition = f"({condition})" if len(condition) > WIDTH - 20 else unbroken(condition)
    return f"{'elif' if number else 'if'} {condition}:"


def _rows(rows: Sequence[tree.Row], attribute: str, depth: int) -> Iterator[_PrintedLine]:
    for row in rows:
        yield _PrintedLine(depth, f"{print_value(row.key, attribute)}: {_weights(row.weights, signed=True)}", row)


def _weights(weights: tree.Weights, signed: bool) -> str:
    return ", ".join(f"{quote_if_needed(label)} {print_number(weight, signed)}" for label, weight in weights)


def _weight(weight: float) -> str:
    return "" if weight == 1 else f" weight {print_number(weight)}"


def breakable_rule(rule: tree.Rule) -> str:
    """Print a rule without its examples, with break marks."""
    parts = [f"rule {rule.name}{f' priority {rule.priority}' if rule.priority else ''}{_weight(rule.weight)}:"]
    if rule.left:
        parts.append(f"{_context(rule.left)} <")
    parts.append(breakable_pattern(rule.pattern))
    if rule.right:
        parts.append(f"> {_context(rule.right)}")
    parts.append("-> " + ", ".join(map(_outcome, rule.outcomes)))
    for number, test in enumerate(rule.agreements):
        operator = "!=" if test.negated else "="
        sides = f"{test.left}.{test.left_attribute} {operator} {test.right}.{test.right_attribute}"
        parts.append(f"{'and' if number else 'where'} {sides}")
    return joined(parts)


def _context(context: tree.Context) -> str:
    return ("not " if context.negated else "") + breakable_pattern(context.pattern)


def _outcome(outcome: tree.Outcome) -> str:
    label = (
        f"label of {print_name(outcome.label)}"
        if isinstance(outcome.label, tree.Name)
        else quote_if_needed(outcome.label)
    )
    if outcome.fields is not None:
        label += " {" + comma_separated(map(print_field, outcome.fields)) + "}"
    return label if outcome.capture is None else f"{quote_if_needed(outcome.capture)}: {label}"


def print_field(field: tree.Field) -> str:
    """Print a field of an outcome, as in `surname = s.base`."""
    match field.value:
        case tree.Template(text):
            value = quote(text)
        case tree.Reference(capture, name):
            value = capture if name is None else f"{capture}.{name if _ATTRIBUTE.fullmatch(name) else quote(name)}"
    return f"{quote_if_needed(field.name)} = {value}"


def _voter(voter: tree.Voter) -> str:
    own = f" ({_weights(voter.label_weights, signed=False)})" if voter.label_weights else ""
    return print_name(voter.source) + _weight(voter.weight) + own


def _matching_options(node: tree.Lexicon | tree.Memory) -> str:
    ignored = (" ignoring case" if node.ignore_case else "") + (" ignoring accents" if node.ignore_accents else "")
    return (f" by {node.by}" if node.by else "") + ignored


def print_line(node: tree.Node) -> str:
    """Print a declaration or a statement that has no block, with break marks."""
    match node:
        case tree.Language(code):
            return f"language {quote_if_needed(code)}"
        case tree.FirstReadings():
            return "readings first"
        case tree.Features(names):
            return f"features {', '.join(names)}"
        case tree.Labels(labels):
            return f"labels {', '.join(map(quote_if_needed, labels))}"
        case tree.Use(path, alias):
            return f"use {quote(path)}" + (f" as {alias}" if alias else "")
        case tree.Lexicon(name, paths, entries):
            content = f",{BREAKS[0]}".join(map(quote, paths)) if paths else breakable_set(map(quote, entries))
            return f"lexicon {name} = {content}{_matching_options(node)}"
        case tree.Memory(name, part, source):
            return f"memory {name} = {part} of {print_name(source)}{_matching_options(node)}"
        case tree.Let(name, tree.ValueSet(values)):
            return f"let {name} = {breakable_set(map(print_member, values))}"
        case tree.Let(name, value, parameters) if not isinstance(value, tree.ValueSet):
            listed = f"({', '.join(parameters)})" if parameters else ""
            return f"let {name}{listed} = {breakable_pattern(value)}"
        case tree.Example(text, counter):
            return f"{'counterexample' if counter else 'example'} {quote(text)}"
        case tree.Keep(mode, source):
            return f"{mode} {print_name(source)}"
        case tree.Combine(method, voters, aspect):
            return (f"{aspect} by " if aspect else "") + f"{method} {', '.join(map(_voter, voters))}"
        case tree.Verdict(label, weight):
            return quote_if_needed(label) + ("" if weight is None else f" weight {print_number(weight)}")
        case tree.AddWeights(weights):
            return ", ".join(
                f"{quote_if_needed(label)} {'-' if weight < 0 else '+'}= {print_number(abs(weight))}"
                for label, weight in weights
            )
    raise TypeError(f"{node!r} cannot stand on a line of its own")
