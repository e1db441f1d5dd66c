"""PubTator: a title and an abstract, then a line for each mention and relation, with fields separated by tabs.

    101|t|Blue moss fever in Norvale.
    101|a|It rose 5 percent.
    101	0	15	Blue moss fever	Disease	D000001

Offsets count through the title, one separator and the abstract. A mention's concept is its field `id`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rulenerc.diagnostics import RulenercError, error
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import one_line
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.records.layout import Layout
from rulenerc.formats.records.reader import RecordReader
from rulenerc.formats.records.spans import FIELDS, RELATIONS
from rulenerc.formats.records.table import Changes, Table

_PASSAGE = re.compile(r"([^\s|]+)\|(\w+)\|(.*)", re.DOTALL)
_MENTION = re.compile(r"\S+\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)(?:\t([^\t]*).*)?")
_EXAMPLE = "expected ID|t|title, ID|a|abstract, or ID, start, end, text and label separated by tabs"
_SPANS = "spans"


class PubtatorTable(Table):
    """The articles of a chunk. Each mention has the key `line`, its line in the chunk."""

    def __init__(self, chunk: Chunk) -> None:
        super().__init__(chunk)
        self.line_count = chunk.count_lines()
        self._lines, self._articles = chunk.data.decode().split("\n"), list[dict[str, Any]]()
        for number, line in enumerate(self._lines):
            if line.strip("\ufeff \t\r") and not self._read_line(
                number, line.removeprefix("\ufeff").removesuffix("\r")
            ):
                self.fault = chunk.problem("this line does not belong to the article above it", number, _EXAMPLE)
                break
        for article in self._articles:  # an editor may have added spaces that the offsets do not count
            if not _fits(article[_SPANS], article["text"]):
                trimmed = "\n".join(map(str.rstrip, article["text"].split("\n")))
                article["text"] = trimmed if _fits(article[_SPANS], trimmed) else article["text"]
        self.size, self.lines = len(self._articles), np.array([one["line"] for one in self._articles], np.int32)
        self.keys = dict.fromkeys(("id", "text", _SPANS, RELATIONS), self.size)

    def _read_line(self, number: int, line: str) -> bool:
        article: dict[str, Any] = self._articles[-1] if self._articles else {"id": None}
        if passage := _PASSAGE.match(line):
            if passage[2].lower() == "t" or passage[1] != article["id"]:
                self._articles.append({"id": passage[1], "text": passage[3], _SPANS: [], RELATIONS: [], "line": number})
            else:
                article["text"] += f"\n{passage[3]}"
            self._articles[-1]["last passage"] = number
            return True
        fields = line.split()
        if fields[0] != article["id"] or len(fields) < 4:
            return False
        if not fields[1].isdecimal():
            article[RELATIONS].append(line)
        elif mention := _MENTION.fullmatch(line):
            concept = {FIELDS: {"id": mention[5].strip()}} if (mention[5] or "").strip() not in ("", "-", "-1") else {}
            span = {"start": int(mention[1]), "end": int(mention[2]), "text": mention[3], "label": mention[4].strip()}
            article[_SPANS].append(span | concept | {"line": number})
        else:
            return False
        return True

    def decode(self, key: str) -> list[Any]:
        """Return a part of each article."""
        return [article[key] for article in self._articles]

    def item_problem(self, message: str, row: int, item: int, hint: str = "") -> RulenercError:
        """Return an error at a mention's own line."""
        return self.chunk.problem(message, self._articles[row][_SPANS][item]["line"], hint)

    def edited(self, changes: Changes, names: Mapping[str, Sequence[str]]) -> bytes:
        """Put each article's mentions after its text. Relations refer to concepts, so they stay."""
        if other := next((key for key in changes if key not in self.keys), None):
            raise error(f"PubTator has no place for the key {other}", hint="remove --key, or give --to spans")
        lines: list[str | None] = list(self._lines)
        spans = changes.get(_SPANS, {})
        assert isinstance(spans, dict)
        for row, mentions in spans.items():
            article = self._articles[row]
            passage, old = self._lines[article["last passage"]], {one["line"]: one for one in article[_SPANS]}
            ending = "\r" * self._lines[article["line"]].endswith("\r")
            new = [
                self._lines[one["line"]] if old.get(one.get("line")) == one else _line(article["id"], one) + ending
                for one in mentions
            ]
            for number in old:
                lines[number] = None
            lines[article["last passage"]] = "\n".join((passage, *new))
        return "\n".join(line for line in lines if line is not None).encode()


def _fits(mentions: list[dict[str, Any]], text: str) -> bool:
    return all(text.startswith(mention["text"], mention["start"]) for mention in mentions)


def _line(article: str, mention: Mapping[str, Any]) -> str:
    concept = mention.get(FIELDS, {}).get("id")
    fields = article, mention["start"], mention["end"], mention["text"], mention["label"], *filter(None, [concept])
    return "\t".join(one_line(str(field)) for field in fields)


class PubtatorReader(RecordReader):
    """Reads articles."""

    block_share = 1 / 8

    def __init__(self, head: str, source: CorpusFile) -> None:
        self.source, self.layout, self.is_surveyed = source, Layout("spans", "text"), True

    def table(self, chunk: Chunk) -> Table:
        """Read the lines."""
        return PubtatorTable(chunk)

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split before the last title."""
        before = re.match(rb"(?s).*\n(?=[^\s|]+\|[tT]\|)", window.data)
        return ChunkEnd(before.end() if before else 0)
