"""Turns line ends and indentation into the parser's tokens, and sets the comments aside.

As in Python, a deeper line opens a block with _INDENT, a shallower one closes blocks with _DEDENT, and line ends
inside brackets do not count. A `rule`, `let` or `lexicon` also continues on any line that is indented further.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.syntax.trivia import Trivia, TriviaLine

MAX_NESTING = 150
_OPENING = {"LPAR", "LSQB", "LBRACE"}
_CLOSING = {"RPAR", "RSQB", "RBRACE"}
_CONTINUABLE = {"RULE", "LET", "LEXICON"}
_TAB_WIDTH = 4
_PARTNERS = {"(": ")", "[": "]", "{": "}"}
_BRACKET_OR_TEXT = re.compile(r'[][(){}]|"(?:[^"\\]|\\.)*"?|~\s*/(?:[^/\\]|\\.)*/|#.*')
_CODE_THEN_COMMENT = re.compile(r'(?:[^"#~]|"(?:[^"\\]|\\.)*"|~\s*/(?:[^/\\]|\\.)*/|~)*+(#.*)')


class Indentation(PostLex):
    """The filter between lark's lexer and its parser."""

    always_accept = ("_NL",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        """Yield the tokens, dropping line ends within a statement and adding _INDENT and _DEDENT."""
        indents = [0]
        opened: list[Token] = []
        first: Token | None = None
        last = Token("_NL", "", 0, 1, 1)
        for token in stream:
            if token.type != "_NL":
                if not last and token.column:  # the first declaration sets the margin
                    indents = [token.column - 1]
                if token.type == "READINGS" and len(indents) > 1:  # inside a phase, the word is a label
                    token.type = "NAME"
                last = token
                first = token if first is None else first
                if token.type in _OPENING:
                    opened.append(token)
                    _check_nesting(len(opened), token)
                elif token.type in _CLOSING and opened:
                    opened.pop()
                yield token
                continue
            indent = indentation(token.rpartition("\n")[2])
            if opened or (first is not None and first.type in _CONTINUABLE and indent > indents[-1]):
                continue
            if first is None:  # blank lines and comments before the first declaration
                continue
            first = None
            yield token
            yield from _change_indent(indents, indent, token)
        if opened:
            raise error(f"this '{opened[-1]}' is never closed", location_of(opened[-1]))
        for _ in indents[1:]:
            yield Token.new_borrow_pos("_DEDENT", "", last)


def unclosed_bracket(lines: list[str]) -> Diagnostic | None:
    """Return an error for a bracket that lacks its partner. The parser notices that only on a later line."""
    opened: list[tuple[str, Location]] = []
    pieces = ((number, found) for number, line in enumerate(lines, 1) for found in _BRACKET_OR_TEXT.finditer(line))
    for number, found in pieces:
        if found[0] in _PARTNERS:
            opened.append((found[0], Location("", number, found.start() + 1, 1)))
        elif found[0] in _PARTNERS.values() and opened:
            if found[0] != _PARTNERS[opened[-1][0]]:
                break
            opened.pop()
    if not opened:
        return None
    bracket, at = opened[-1]
    return Diagnostic(f"this '{bracket}' is never closed", at, f"end it with '{_PARTNERS[bracket]}'")


def indentation(line: str) -> int:
    """Return the width of a line's leading spaces and tabs."""
    return len(line[: len(line) - len(line.lstrip())].expandtabs(_TAB_WIDTH))


def _change_indent(indents: list[int], indent: int, line_end: Token) -> Iterator[Token]:
    start = Token("_INDENT", "", line_end.end_pos, line_end.end_line, line_end.end_column)
    if indent > indents[-1]:
        indents.append(indent)
        _check_nesting(len(indents) - 1, start)
        yield start
    while indent < indents[-1] and len(indents) > 1:
        indents.pop()
        yield Token.new_borrow_pos("_DEDENT", "", start)
    if indent > indents[-1]:
        raise error(
            "this line's indentation matches no line above it",
            location_of(start),
            "indent it like the other lines of its block",
        )


def _check_nesting(depth: int, token: Token) -> None:
    if depth > MAX_NESTING:
        raise error(
            f"nested more than {MAX_NESTING} levels deep", location_of(token), "use fewer levels, or use 'elif'"
        )


def location_of(token: Token, path: str = "") -> Location:
    """Return a token's place in the file."""
    return Location(path, token.line or 0, token.column or 0, len(token.partition("\n")[0]))


def find_trivia(lines: list[str]) -> Trivia:
    """Collect the comments and blank lines of a source."""
    found = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            found.append(TriviaLine(number, "", True))
        elif "#" in line and (match := _CODE_THEN_COMMENT.match(line)):
            found.append(TriviaLine(number, match[1].rstrip(), not line[: match.start(1)].strip()))
    return Trivia(tuple(found), tuple(lines))
