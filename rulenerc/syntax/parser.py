"""Parses grammar text into a syntax tree, and puts lark's errors into plain words.

The syntax is in `grammar.lark`. `layout.py` finds the blocks, and `builder.py` makes the nodes.
"""

from __future__ import annotations

import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from rulenerc.diagnostics import Diagnostic, Location, RulenercError, did_you_mean
from rulenerc.native.forking import delaying_fork
from rulenerc.syntax import tree
from rulenerc.syntax.builder import Builder
from rulenerc.syntax.layout import MAX_NESTING, Indentation, find_trivia, location_of, unclosed_bracket
from rulenerc.syntax.parse_tables import cached_parser

_DESCRIPTIONS = {
    "NAME": "a name",
    "LAYER": "an @layer",
    "WORD": "a value",
    "NUMBER": "a number",
    "STRING": "a quoted string",
    "REGEX": "a /regex/",
    "ROW": "a row of weights",
    "_NL": "the end of the line",
    "_INDENT": "an indented line",
    "_DEDENT": "the end of the block",
    "$END": "the end of the file",
}
_MAX_EXPECTED = 12
_OPEN_STRING = "this string is never closed"
_BUILDER = Builder()
_LOCK = threading.Lock()  # the builder holds the state of the file being parsed


@lru_cache(maxsize=32)
def parse_grammar(text: str, path: str = "<grammar>") -> tree.Grammar:
    """Return the syntax tree of a grammar, or raise an error for its first syntax mistake."""
    lines = source_lines(text)
    return tree.Grammar(_parse(lines, path), find_trivia(lines))


def source_lines(text: str) -> list[str]:
    """Split a text into the lines that locations refer to: in NFC, and without a byte-order mark."""
    clean = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    return clean.replace("\r\n", "\n").replace("\r", "\n").split("\n")


@cache
def _lark() -> Lark:
    return cached_parser(postlex=Indentation(), transformer=_BUILDER)


def _parse(lines: list[str], path: str) -> Any:
    try:
        with delaying_fork(), _LOCK:
            _BUILDER.begin(path)
            parsed = _lark().parse("\n".join(lines) + "\n")
        _check_depth(parsed)
        return parsed
    except UnexpectedToken as unexpected:
        problem = _unexpected_token(unexpected)
    except UnexpectedCharacters as unexpected:
        problem = _unexpected_character(unexpected)
    except RulenercError as raised:
        problem = raised.diagnostics[0]
    if (unclosed := unclosed_bracket(lines)) and unclosed.at.line < problem.at.line and _OPEN_STRING not in problem:
        problem = unclosed
    line = min(max(problem.at.line, 1), len(lines))
    raise RulenercError(problem._replace(at=problem.at._replace(path=path, line=line), source_line=lines[line - 1]))


def _check_depth(parsed: Any) -> None:
    """Refuse a tree that is too deep. `not` and `*` nest without brackets, so counting those is not enough."""
    level, depth = [parsed], 0
    while level:
        nodes = [item for part in level for item in (part if isinstance(part, tuple) else (part,))]
        nodes = [node for node in nodes if isinstance(node, tree.Node) and not isinstance(node, tree.Row)]
        if (depth := depth + 1) > 2 * MAX_NESTING + 20 and nodes:
            raise RulenercError(Diagnostic(f"nested more than {MAX_NESTING} levels deep", nodes[0].at))
        level = [child for node in nodes for child in vars(node).values()]


def _unexpected_token(unexpected: UnexpectedToken) -> Diagnostic:
    token: Token = unexpected.token
    names = (unexpected.accepts or unexpected.expected) - {"CALLED", "LAYERED_FEATURE", "PATH"}
    if token.type not in ("_NL", "_INDENT", "_DEDENT", "$END"):
        # Out of its place, the lexer may take the whole rest of the line for a table row.
        token = Token.new_borrow_pos(token.type, token.split()[0] if token.type == "ROW" else token, token)
        found = f"'{token}'"
    else:
        found = "indentation" if token.type == "_INDENT" else _DESCRIPTIONS[token.type].removeprefix("the ")
    return Diagnostic(f"unexpected {found}", location_of(token), _advice(token, names))


def _advice(token: Token, names: set[str]) -> str:
    """Return a hint for an unexpected token, given the names of the terminals that could stand there."""
    literals = sorted(_lark().get_terminal(name).pattern.value for name in names - _DESCRIPTIONS.keys())
    if token.startswith("=") and "WORD" in names:
        return "to compare values, write a single '='"
    if "->" in literals and token.type == "_NL":
        return "a rule must end with '-> LABEL'"
    if token[:1] in ("'", "“", "”", "„", "‘", "«"):
        return 'put a string in straight double quotes: "…"'
    if token[:1] == '"' and token.count('"') == 1:
        return _OPEN_STRING
    if token[:1].isalpha() and (guess := did_you_mean(token.partition(":")[0], filter(str.isalpha, literals))):
        return guess
    choices = [_DESCRIPTIONS[name] for name in sorted(names & _DESCRIPTIONS.keys())]
    choices += [f"'{literal}'" for literal in literals]
    advice = "expected " + ", ".join(choices[:_MAX_EXPECTED]) + (", …" if len(choices) > _MAX_EXPECTED else "")
    return advice + ("; quote a value that is not a plain word" if "WORD" in names else "")


def _unexpected_character(unexpected: UnexpectedCharacters) -> Diagnostic:
    at = Location("", unexpected.line, unexpected.column, 1)
    if unexpected.char == '"':
        return Diagnostic(_OPEN_STRING, at, 'end it with "')
    return Diagnostic(f"unexpected character {unexpected.char!r}", at, "quote it if it is text")
