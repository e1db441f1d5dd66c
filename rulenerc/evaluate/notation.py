"""The notation of examples: `[Euskal/NOUN Herrian/NOUN/Case=Ine]LOC bizi || Bai`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulenerc.corpus.columns import COLUMNS, EMPTY, Tokens
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, RulenercError, error

Entity = tuple[int, int, str]

# The brackets of `Number[psor]=` belong to the token.
_PIECE = re.compile(
    r"""(?P<cut>\|\|(?![^\s\[]))|(?P<open>\[)|\](?P<label>(?:\\.|[^\s\[\]\\])*)
    |(?P<token>(?:\\.|[/|]\w+\[\w+\]=|[^\s\[\]\\])+)|(?P<lone>\\)""",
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

    def tokens(self) -> Tokens:
        """As from a corpus, `@input` gets only the outermost entities."""
        outermost = Result(Spans.of(self.entities).in_order()).levels()[0].spans
        return Tokens.of_texts(self.columns, self.sentences, entities=outermost)


def parse_passage(text: str) -> Passage:
    """Errors know only their column in `text`."""
    rows: list[dict[str, str]] = []
    sentences, entities = [0], []
    opened: list[tuple[int, re.Match[str]]] = []
    for piece in _PIECE.finditer(text):
        if piece["token"]:
            rows.append(_token(piece))
        elif piece["open"]:
            opened.append((len(rows), piece))
        elif piece["lone"]:
            raise _fault(piece, "this backslash protects nothing")
        elif piece["cut"]:
            if opened:
                raise _fault(piece, "an entity cannot go on into the next sentence")
            sentences.append(len(rows))
        elif not opened:
            raise _fault(piece, "this ']' closes no entity", r"write \\] for the character itself")
        elif not piece["label"]:
            raise _fault(piece, "this entity has no label", "write it right after the bracket: [Bilbo]LOC")
        elif opened[-1][0] == len(rows):
            raise _fault(piece, "this entity has no token")
        else:
            entities.append((opened.pop()[0], len(rows), _unescaped(piece["label"])))
    if opened:
        raise _fault(opened[-1][1], "this '[' is never closed", r"write \\[ for the character itself")
    if not rows:
        raise error("this example has no token")
    columns = {name: [row.get(name, EMPTY) for row in rows] for name in COLUMNS}
    return Passage(columns, sorted({*sentences, len(rows)}), entities)


def _token(piece: re.Match[str]) -> dict[str, str]:
    form, *parts = _split(piece[0], "/")
    if not form:
        raise _fault(piece, "this token has no form", _TOKEN_SHAPE)
    row = dict.fromkeys(("form", "lemma"), _unescaped(form))
    if parts and "=" not in parts[0]:
        row["upos"] = _unescaped(parts.pop(0)) or EMPTY
    features = []
    for item in (item for part in parts if part not in ("", EMPTY) for item in _split(part, "|")):
        name, _, value = _unescaped(item).partition("=")
        if not (name and value):
            raise _fault(piece, f"expected Feature=Value, found '{item}'", _TOKEN_SHAPE)
        if name in ("lemma", "xpos"):
            row[name] = value
        else:
            features.append(f"{name}={value}")
    return row | {"feats": "|".join(features) or EMPTY}


def _split(text: str, separator: str) -> list[str]:
    return re.findall(rf"((?:\\.|[^\\{separator}])*)[{separator}]", text + separator, re.DOTALL)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def _fault(piece: re.Match[str], message: str, hint: str = "") -> RulenercError:
    return error(message, Location("", 0, piece.start() + 1, len(piece[0])), hint)


def print_passage(forms: Sequence[str], sentences: Iterable[int], entities: Iterable[Entity]) -> str:
    """The forms alone, with the entities marked."""
    words = [_NEEDS_ESCAPE.sub(r"\\\g<0>", form) for form in forms]
    for start, end, label in sorted(entities, key=lambda entity: (entity[1] - entity[0], entity)):
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]{label}"
    for start in set(sentences) - {0, len(words)}:
        words[start] = f"|| {words[start]}"
    return " ".join(words)
