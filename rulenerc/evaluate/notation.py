"""Parses and prints the notation of examples, such as `[Euskal/NOUN Herrian/NOUN/Case=Ine]LOC bizi || Bai`.

Brackets mark entities, `||` separates sentences, and slashes add a token's analysis. Braces after a label list fields,
as in `[Ana Ruiz]PER{given=Ana, surname=Ruiz}`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rulenerc.corpus.annotation import outermost
from rulenerc.corpus.columns import COLUMNS, EMPTY, EXTRA_COLUMNS, NOTES, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, RulenercError, error

Entity = tuple[int, int, str]

# The brackets of `Number[psor]=` belong to the token.
_LEXEME = re.compile(
    r"""(?P<sentence_end>\|\|(?![^\s\[]))|(?P<open>\[)
    |\](?P<label>(?:\\.|(?!\{[^\s\[\]{}]*\s*=)[^\s\[\]\\])*)(?:\{(?P<fields>(?:\\.|[^\\}])*)(?P<closed>\}?))?
    |(?P<token>(?:\\.|[/|]\w+\[\w+\]=|[^\s\[\]\\])+)|(?P<stray_backslash>\\)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_NEEDS_ESCAPE = re.compile(r"[\s\[\]\\/]|^\|(?=\|$)")
_TOKEN_SHAPE = r"a token is form/UPOS/Feature=Value|Feature=Value/lemma=…/xpos=…; write \\/ for a slash in a form"


class Passage(NamedTuple):
    """A short document. `sentences` holds token offsets, with a closing one."""

    columns: dict[str, list[str]]
    sentences: list[int]
    entities: list[Entity]
    fields: Mapping[Entity, Mapping[str, str]] = {}  # those that are expected; an empty value stands for none
    extra_columns: Mapping[str, list[str]] = {}  # syntax and MISC

    def tokens(self) -> Tokens:
        """Return the passage as one document. As in a corpus, `@input` gets only the outermost entities."""
        entities = outermost(Spans.of(self.entities).in_order())
        return Tokens.of_texts({**self.columns, **self.extra_columns}, self.sentences, (0,), entities=entities)


def parse_passage(text: str) -> Passage:
    """Parse an example. The location of an error has only its column in `text`."""
    rows: list[dict[str, str]] = []
    sentences, entities, fields = [0], [], {}
    opened: list[tuple[int, re.Match[str]]] = []
    for lexeme in _LEXEME.finditer(text):
        if lexeme["token"]:
            rows.append(_token(lexeme))
        elif lexeme["open"]:
            opened.append((len(rows), lexeme))
        elif lexeme["stray_backslash"]:
            raise _error_at(lexeme, "there is no character after this backslash")
        elif lexeme["sentence_end"]:
            if opened:
                raise _error_at(lexeme, "an entity cannot continue into the next sentence")
            sentences.append(len(rows))
        elif not opened:
            raise _error_at(lexeme, "this ']' closes no entity", r"write \\] for the character itself")
        elif not lexeme["label"]:
            raise _error_at(lexeme, "this entity has no label", "write it directly after the bracket: [Bilbo]LOC")
        elif opened[-1][0] == len(rows):
            raise _error_at(lexeme, "this entity has no token")
        else:
            entities.append((opened.pop()[0], len(rows), _unescaped(lexeme["label"])))
            if lexeme["fields"]:
                fields[entities[-1]] = _fields(lexeme)
    if opened:
        raise _error_at(opened[-1][1], "this '[' is never closed", r"write \\[ for the character itself")
    if not rows:
        raise error("this example has no token")
    columns = {name: [row.get(name, EMPTY) for row in rows] for name in COLUMNS}
    extra = {name: [row.get(name, EMPTY) for row in rows] for name in EXTRA_COLUMNS}
    return Passage(columns, sorted({*sentences, len(rows)}), entities, fields, extra)


def _fields(lexeme: re.Match[str]) -> dict[str, str]:
    items = [item.partition("=") for item in _split(lexeme["fields"], ",")]
    if not lexeme["closed"] or not all(name.strip() and sign for name, sign, _ in items):
        raise _error_at(
            lexeme, "expected fields such as {given=Ana, surname=Ruiz}", r"write \\, for a comma in a value"
        )
    return {_unescaped(name.strip()): _unescaped(value.strip()) for name, _, value in items}


def print_fields(fields: Mapping[str, str]) -> str:
    """Print fields in the notation."""
    escaped = ((name, re.sub(r"[,}\\]", r"\\\g<0>", value)) for name, value in fields.items())
    return "{" + ", ".join(f"{name}={value}" for name, value in escaped) + "}"


def _token(lexeme: re.Match[str]) -> dict[str, str]:
    form, *parts = _split(lexeme[0], "/")
    if not form:
        raise _error_at(lexeme, "this token has no form", _TOKEN_SHAPE)
    row = dict.fromkeys(("form", "lemma"), _unescaped(form))
    if parts and "=" not in parts[0]:
        row["upos"] = _unescaped(parts.pop(0)) or EMPTY
    features, notes = [], []
    for item in (item for part in parts if part not in ("", EMPTY) for item in _split(part, "|")):
        name, _, value = _unescaped(item).partition("=")
        if not (name and value):
            raise _error_at(lexeme, f"expected Feature=Value, found '{item}'", _TOKEN_SHAPE)
        if name in ("lemma", "xpos", "head", "deprel"):
            row[name] = value
        elif name.startswith("misc."):
            notes.append(f"{name.removeprefix('misc.')}={value}")
        else:
            features.append(f"{name}={value}")
    return row | {"feats": "|".join(features) or EMPTY, NOTES: "|".join(notes) or EMPTY}


def _split(text: str, separator: str) -> list[str]:
    return re.findall(rf"((?:\\.|[^\\{separator}])*)[{separator}]", text + separator, re.DOTALL)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def _error_at(lexeme: re.Match[str], message: str, hint: str = "") -> RulenercError:
    return error(message, Location("", 0, lexeme.start() + 1, len(lexeme[0])), hint)


def forms_of(tokens: Tokens, start: int, end: int) -> list[str]:
    """Return the forms of the tokens from `start` to `end`."""
    rows = slice(start, end) if tokens.readings is None else tokens.readings[start:end]
    return tokens.column("form").at(rows).texts()


def print_analyses(token: Mapping[str, str]) -> str:
    """Print what follows a token's form, given its value in each of `COLUMNS`."""
    items = [] if token["feats"] == EMPTY else [item for item in token["feats"].split("|") if "=" in item]
    items += [f"lemma={token['lemma']}"] if token["lemma"] not in (EMPTY, token["form"]) else []
    items += [f"xpos={token['xpos']}"] if token["xpos"] != EMPTY else []
    parts = [token["upos"], *items] if items or token["upos"] != EMPTY else []
    return "".join("/" + re.sub(r"[\s\[\]\\/|]", r"\\\g<0>", part) for part in parts)


def print_passage(
    forms: Sequence[str], sentences: Iterable[int], entities: Iterable[Entity], analyses: Sequence[str] = ()
) -> str:
    """Print forms in the notation, with the entities and the sentence boundaries marked, and any printed analyses."""
    words = [_NEEDS_ESCAPE.sub(r"\\\g<0>", form) + rest for form, rest in zip_longest(forms, analyses, fillvalue="")]
    for start, end, label in sorted(entities, key=lambda entity: (entity[1] - entity[0], entity)):
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]{label}"
    for start in set(sentences) - {0, len(words)}:
        words[start] = f"|| {words[start]}"
    return " ".join(words)
