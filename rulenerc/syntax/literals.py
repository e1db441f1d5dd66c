"""Reads and prints the strings, values and numbers of a grammar."""

from __future__ import annotations

import re
import unicodedata

from rulenerc.syntax.tree import Special, Value

_KEYWORDS = frozenset(
    "and boundaries counterexample elif else example fill for if in keep label labels let none not or outside phase "  # noqa: SIM905
    "precedence reject rule same score skip transitions types vote weight where".split()
)
_PLAIN = re.compile(r"[A-Za-z_]\w*(?:-\w+)*", re.ASCII)
_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|["\\])')
_NEEDS_ESCAPE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]')


def unquote(literal: str) -> str:
    """Return the text that a string literal stands for."""
    if "\\" not in literal:
        return literal[1:-1]
    text = _ESCAPE.sub(_unescaped, literal[1:-1])
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def quote(text: str) -> str:
    """Return the string literal for a text, with quotes, backslashes and control characters escaped."""
    return f'"{_NEEDS_ESCAPE.sub(_escaped, text)}"'


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1].startswith("u") else escape[1]


def _escaped(found: re.Match[str]) -> str:
    character = found[0]
    return f"\\{character}" if character in '"\\' else f"\\u{ord(character):04x}"


def quote_if_needed(value: Value) -> str:
    """Print a value or a label, quoted unless it is a plain word that is no keyword."""
    if isinstance(value, Special):
        return value.value
    return value if _PLAIN.fullmatch(value) and value not in _KEYWORDS else quote(value)


def print_number(number: float, signed: bool = False) -> str:
    """Return the shortest text that reads back as the same float. With `signed`, it always has a sign."""
    text = repr(float(number) + 0.0).removesuffix(".0")  # adding 0.0 turns -0.0 into 0.0
    return "+" + text if signed and number >= 0 else text
