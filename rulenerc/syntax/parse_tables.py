"""Keeps lark's LALR tables in the cache, as building them takes longer than parsing most grammars.

lark's own cache is a pickle. This one stores as JSON what lark writes into its stand-alone parsers.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from rulenerc import cache

_GRAMMAR = Path(__file__).with_name("grammar.lark")


def cached_parser(postlex: Any, transformer: Any) -> lark.Lark:
    """Return the parser for `grammar.lark`, with these two of lark's options."""
    name = f"parser-{cache.digest(cache.file_digest(_GRAMMAR), list(postlex.always_accept), lark.__version__)}"
    options = {"postlex": postlex, "transformer": transformer}
    # These methods are not in lark's manual. If a later version changes them, the tables are built on each run.
    with suppress(AttributeError, KeyError, TypeError):
        if (stored := cache.load(name)) is not None:
            tables, shared = json.loads(bytes(stored), object_hook=_with_number_keys)
            loaded: lark.Lark = lark.Lark._load_from_dict(tables, shared, **options)  # type: ignore[no-untyped-call]
            return loaded
    parser = lark.Lark.open(str(_GRAMMAR), parser="lalr", **options)
    with suppress(AttributeError, KeyError, TypeError):
        tables, shared = parser.memo_serialize([TerminalDef, Rule])
        tables["options"] = {key: value for key, value in tables["options"].items() if key not in options}
        cache.save(name, json.dumps([tables, shared], separators=(",", ":")).encode())
    return parser


def _with_number_keys(mapping: dict[str, Any]) -> dict[Any, Any]:
    """Restore the keys that JSON turned into strings."""
    return {int(key) if key.isdigit() else key: value for key, value in mapping.items()}
