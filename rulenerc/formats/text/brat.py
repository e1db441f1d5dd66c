"""brat's standoff format: a `.txt` file, and a `.ann` file beside it that marks entities by their characters."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Location, error
from rulenerc.files import decode
from rulenerc.formats import block, sources, tags, writer
from rulenerc.formats.block import FilePosition
from rulenerc.formats.options import ENCODING_HINT
from rulenerc.formats.surface import Text
from rulenerc.formats.text import raw
from rulenerc.formats.text.raw import Content

_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d{1,10} \d{1,10}(?:;\d{1,10} \d{1,10})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"[REAMN#*]\S*\s+\S+ (.*)")


class Block(raw.Block):
    usual_bytes = 0

    def _count_lines(self) -> int:
        """Whichever of the two files was named, the block's data is the text."""
        path, read_options = Path(self.source.path), self.source.read_options
        self._path = path.with_suffix(".ann")
        if path == self._path:
            self._standoff, path = self.data, path.with_suffix(".txt")
            self.data = b"".join(sources.pieces(path, read_options))
        else:
            self._standoff = b"".join(sources.pieces(self._path, read_options))
        return decode(self.data, path, ENCODING_HINT).count("\n")

    def _content(self) -> Content:
        self._lines = re.split("\r\n?|\n", decode(self._standoff, self._path, ENCODING_HINT))
        marked = {number: _ENTITY.fullmatch(line.strip()) for number, line in enumerate(self._lines) if line.strip()}
        for number, found in marked.items():
            if not found and not _OTHER.match(self._lines[number].strip()):
                hint = "expected a line such as T1<tab>PER 0 5<tab>Maria"
                raise error("this is no brat annotation", self._at(number), hint, self._lines[number])
        entities = {number: found for number, found in marked.items() if found}
        # brat counts a byte-order mark, and line ends may have been changed after annotation.
        spellings = self.decoded, self.data.decode(), self.decoded.replace("\r\n", "\n")
        self.decoded = next((text for text in spellings if not any(_misfits(text, entities))), self.decoded)
        for number, covered in _misfits(self.decoded, entities):
            hint = "was the text changed after it was annotated?"
            raise error(f"the text has {covered[:60]!r} at these offsets", self._at(number), hint, self._lines[number])
        self._marked = {
            number: [(start, end, found[2]) for start, end in _stretches(self.decoded, found)]
            for number, found in entities.items()
        }
        wrapped = len(re.findall(r"[^\W\d_],? ?\r?\n[a-z]", self.decoded)) > self.line_count / 5
        return Content(self.decoded, [span for spans in self._marked.values() for span in spans], {}, not wrapped)

    def _at(self, line: int) -> Location:
        return Location(str(self._path), line + 1)

    def extras(self) -> Counter[str]:
        return Counter(
            {"relation(s), event(s) or note(s)": sum(map(bool, map(str.strip, self._lines))) - len(self._marked)}
        )

    def untouched(self) -> bytes:
        return self._standoff

    def tagged(self, result: Result) -> bytes:
        """Entities that are found again keep their lines, and so do events and whatever refers only to those."""
        found, lines = set(result.spans.triples()), dict(enumerate(map(str.strip, self._lines)))
        old = {
            number: {(*self.in_tokens(*span[:2]), span[2]) for span in spans} for number, spans in self._marked.items()
        }
        triggers = set(re.findall(r"(?m)^E\S*\s+[^\s:]+:(\S+)", "\n".join(lines.values())))
        dropped = [number for number in old if not old[number] <= found and lines[number].split()[0] not in triggers]
        while dropped:
            names = {lines.pop(number).split()[0] for number in dropped}
            self.replaced_tags += len(dropped)
            dropped = [number for number, line in lines.items() if names & _references(line)]
        kept = {span for number in lines for span in old.get(number, ())}
        new = [row for row, span in enumerate(result.spans.triples()) if span not in kept]
        first = max(map(int, re.findall(r"(?m)^[TN](\d{1,9})\b", "\n".join(self._lines))), default=0) + 1
        added = _annotations(self.text(), result, new, count(first), 0)
        return "".join(f"{line}\n" for line in (*lines.values(), *added) if line).encode()

    def companions(self) -> dict[str, str]:
        return {".txt": self.decoded}


def _references(line: str) -> set[str]:
    other = _OTHER.match(line)
    return {word.rpartition(":")[2] for word in other[1].partition("\t")[0].split()} if other else set()


def _fragments(found: re.Match[str]) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in map(str.split, found[3].split(";"))]


def _misfits(string: str, entities: dict[int, re.Match[str]]) -> Iterator[tuple[int, str]]:
    for number, found in entities.items():
        covered = " ".join(string[start:end] for start, end in _fragments(found))
        if not covered or (found[4] is not None and covered.split() != found[4].split()):
            yield number, covered


def _stretches(string: str, found: re.Match[str]) -> list[tuple[int, int]]:
    """Fragments that only spacing parts are one entity; others are one each."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(_fragments(found)):
        if joined and not string[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _annotations(text: Text, result: Result, rows: list[int], numbers: Iterator[int], shift: int) -> Iterator[str]:
    """An entity that runs over a line end has a fragment on each line."""
    spans, line = result.spans, re.compile(r"\S(?:[^\r\n]*\S)?")
    tags.check_labels(spans, tags.NO_SINGLE_WORD, "brat's format")
    for row, number in zip(rows, numbers, strict=False):
        if not (
            parts := list(line.finditer(text.string, text.starts[spans.start[row]], text.ends[spans.end[row] - 1]))
        ):
            continue
        offsets = ";".join(f"{part.start() + shift} {part.end() + shift}" for part in parts)
        label = spans.labels[spans.label[row]]
        yield f"T{number}\t{label} {offsets}\t{' '.join(part[0] for part in parts)}"
        if identifier := (fields := result.fields.get(row, {})).get("id"):
            name = writer.one_line(fields.get("name", ""))
            yield f"N{number}\tReference T{number} Lexicon:{'_'.join(identifier.split())}\t{name}"


class Writer(writer.Writer):
    def opening(self) -> bytes:
        self._texts, self._size, self._numbers = list[str](), 0, count(1)
        return b""

    def write(self, block: block.Block, result: Result) -> bytes:
        text = block.text()
        parting = "\n\n" if self._texts and block.before == FilePosition() else ""
        self._texts.append(parting + text.string)
        shift, self._size = self._size + len(parting), self._size + len(self._texts[-1])
        lines = _annotations(text, result, list(range(result.spans.size)), self._numbers, shift)
        return "".join(f"{line}\n" for line in lines).encode()

    def companions(self) -> dict[str, bytes]:
        return {".txt": "".join(self._texts).encode()}
