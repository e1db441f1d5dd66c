"""How names, values and numbers are written, in both directions."""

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
    if "\\" not in literal:
        return literal[1:-1]
    text = _ESCAPE.sub(lambda match: chr(int(match[1][1:], 16)) if match[1][0] == "u" else match[1], literal[1:-1])
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def quote(text: str) -> str:
    return '"' + _NEEDS_ESCAPE.sub(lambda m: "\\" + (m[0] if m[0] in '"\\' else f"u{ord(m[0]):04x}"), text) + '"'


def quote_if_needed(value: Value) -> str:
    """A value or a label, quoted unless it is a plain word."""
    if isinstance(value, Special):
        return value.value
    return value if _PLAIN.fullmatch(value) and value not in _KEYWORDS else quote(value)


def print_number(number: float, signed: bool = False) -> str:
    """The shortest text that reads back as the same float."""
    text = repr(float(number) + 0.0).removesuffix(".0")
    return "+" + text if signed and number >= 0 else text


spell = quote_if_needed  # TRANSITIONAL
