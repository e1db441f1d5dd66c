"""brat's standoff format: a `.txt` file, and a `.ann` file beside it that marks entities by their characters.

    T1	LOC 3 6;7 11	New York
    N1	Reference T1 Lexicon:Q60	New York City

Either file may be named as the input. Both are read whole.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.diagnostics import Location, error
from rulenerc.files import decode
from rulenerc.formats import sources, tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import one_line
from rulenerc.formats.options import ENCODING_HINT
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tokenizer import TokenizedText
from rulenerc.formats.reader import Content, RetagOptions, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.text.markup import in_characters, match_entities
from rulenerc.formats.text.running import PlainText, RunningTextReader
from rulenerc.formats.writer import WriteOptions, Writer

_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d{1,10} \d{1,10}(?:;\d{1,10} \d{1,10})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"[REAMN#*]\S*\s+\S+ (.*)")


class _Standoff(NamedTuple):
    """An `.ann` file: its bytes, its lines with their line ends, and the line of each of the text's entities."""

    data: bytes
    lines: list[str]
    entity_lines: list[int]
    text: PlainText
    text_file: str  # what to write beside a copy


class BratReader(RunningTextReader):
    """Reads a text and its annotations."""

    block_share = 0

    def parse(self, chunk: Chunk) -> Content:
        """Read the other file of the pair, check that the offsets fit the text, and tokenize it."""
        paths = [Path(self.source.path).with_suffix(suffix) for suffix in (".ann", ".txt")]
        if Path(self.source.path) != paths[0]:
            paths[1] = Path(self.source.path)
        data = [
            chunk.data if path == Path(self.source.path) else b"".join(sources.pieces(path, self.source.read_options))
            for path in paths
        ]
        decode(data[1], paths[1], ENCODING_HINT)
        standoff = _read_standoff(data[0], paths[0], data[1].decode())
        others = sum(bool(line.strip()) for line in standoff.lines) - len(set(standoff.entity_lines))
        extras = {"relation(s), event(s) or note(s)": others}
        return self.content(chunk, standoff.text, partial(_retag, standoff), extras)


class BratWriter(Writer):
    """Writes the annotations block by block, and the text at the end."""

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._texts, self._size, self._numbers = list[str](), 0, count(1)

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a line for each entity."""
        text = text_of(block)
        separator = "\n\n" if self._texts and block.chunk.is_first else ""
        self._texts.append(separator + text.string)
        shift, self._size = self._size + len(separator), self._size + len(self._texts[-1])
        lines = _entity_lines(entities, text.string, text.starts, text.ends, self._numbers, shift)
        return Written("".join(f"{line}\n" for line in lines).encode(), _lost_names(entities))

    def closing(self) -> Written:
        """Return the text."""
        return Written(b"", companion="".join(self._texts))


def _read_standoff(data: bytes, path: Path, text_file: str) -> _Standoff:
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", decode(data, path, ENCODING_HINT))
    entities = {}
    for number, line in enumerate(map(str.strip, lines)):
        if found := _ENTITY.fullmatch(line):
            entities[number] = found
        elif line and not _OTHER.match(line):
            hint = "expected a line such as T1<tab>PER 0 5<tab>Maria"
            raise error("this is no brat annotation", Location(str(path), number + 1), hint, line)
    # brat counts a byte-order mark, and line ends may have been changed after annotation.
    plain = text_file.removeprefix("\ufeff")
    spellings = plain, text_file, plain.replace("\r\n", "\n")
    string = next((text for text in spellings if not any(_misfits(text, entities))), plain)
    for number, covered in _misfits(string, entities):
        hint, at = "was the text changed after it was annotated?", Location(str(path), number + 1)
        raise error(f"the text has {covered[:60]!r} at these offsets", at, hint, lines[number].strip())
    marked = [(number, (*span, found[2])) for number, found in entities.items() for span in _stretches(string, found)]
    is_wrapped = len(re.findall(r"[^\W\d_],? ?\r?\n[a-z]", string)) > string.count("\n") / 5
    text = PlainText(string, string, [entity for _, entity in marked], by_lines=not is_wrapped)
    return _Standoff(data, lines, [number for number, _ in marked], text, text_file if entities else string)


def _retag(standoff: _Standoff, words: TokenizedText, entities: Annotation | None, options: RetagOptions) -> Written:
    """Keep the lines of the entities that stay, and all that refers only to those. A grammar leaves events alone."""
    if entities is None:
        return Written(standoff.data, companion=standoff.text_file)
    tags.check_labels(entities.spans, tags.NO_SINGLE_WORD, "brat's format")
    lines, whole, is_edit = dict(enumerate(standoff.lines)), "".join(standoff.lines), options.original is not None
    old = keys_of_characters(standoff.text.entities, words.starts, words.ends)
    labels = match_entities(old, entities, is_edit)[0]
    triggers = set() if is_edit else set(re.findall(r"(?m)^E\S*\s+[^\s:]+:(\S+)", whole))
    line_labels: dict[int, set[str | None]] = {}
    for number, label in zip(standoff.entity_lines, labels, strict=True):
        line_labels.setdefault(number, set()).add(label)
    dropped, replaced = [], 0
    for number, (label, *others) in line_labels.items():
        if label is None or others:  # the fragments of one line go together
            dropped += [] if lines[number].split()[0] in triggers else [number]
        elif label and (field := re.match(r"\s*\S+\s+(\S+)", lines[number])):
            lines[number] = lines[number][: field.start(1)] + label + lines[number][field.end() :]
            replaced += 1
    while dropped:
        names = {lines.pop(number).split()[0] for number in dropped}
        replaced += len(dropped)
        dropped = [number for number, line in lines.items() if names & _references(line)]
    present = {
        (*key[:2], label or key[2], *key[3:])
        for key, label, number in zip(old, labels, standoff.entity_lines, strict=True)
        if key and number in lines
    }
    added = entities.at(np.array([key not in present for key in entities.keys()], np.bool_))  # noqa: SIM118
    numbers = count(max(map(int, re.findall(r"(?m)^[TN](\d{1,9})\b", whole)), default=0) + 1)
    newline, kept = "\r\n" if "\r\n" in whole else "\n", "".join(lines.values())
    new = "".join(line + newline for line in _entity_lines(added, standoff.text.string, *words[:2], numbers, 0))
    if new and kept and not kept.endswith(("\n", "\r")):
        kept += newline
    bom = BOM_UTF8 if standoff.data.startswith(BOM_UTF8) else b""
    return Written(bom + (kept + new).encode(), _lost_names(added), replaced, standoff.text_file)


def _references(line: str) -> set[str]:
    """Return the IDs that a relation, an event, an attribute or a note refers to."""
    other = _OTHER.match(line.strip())
    return {word.rpartition(":")[2] for word in other[1].partition("\t")[0].split()} if other else set()


def _fragments(found: re.Match[str]) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in map(str.split, found[3].split(";"))]


def _misfits(string: str, entities: dict[int, re.Match[str]]) -> Iterator[tuple[int, str]]:
    """Yield the line and the covered text of each entity whose offsets do not give its stated text."""
    for number, found in entities.items():
        covered = " ".join(string[start:end] for start, end in _fragments(found))
        if not covered or (found[4] is not None and covered.split() != found[4].split()):
            yield number, covered


def _stretches(string: str, found: re.Match[str]) -> list[tuple[int, int]]:
    """Return the entities of a line. Fragments separated only by white space are one, and others are one each."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(_fragments(found)):
        if joined and not string[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _entity_lines(
    entities: Annotation, string: str, starts: Longs, ends: Longs, numbers: Iterator[int], shift: int
) -> Iterator[str]:
    """Yield the lines for entities on tokens with these offsets. One that runs over a line end is in fragments."""
    spans, within_line = entities.spans, re.compile(r"\S(?:[^\r\n]*\S)?")
    tags.check_labels(spans, tags.NO_SINGLE_WORD, "brat's format")
    for (start, end, row), number in zip(in_characters(entities, starts, ends), numbers, strict=False):
        if not (parts := list(within_line.finditer(string, start, end))):
            continue
        offsets = ";".join(f"{part.start() + shift} {part.end() + shift}" for part in parts)
        yield f"T{number}\t{spans.labels[spans.label[row]]} {offsets}\t{' '.join(part[0] for part in parts)}"
        fields = entities.fields.get(row, {})
        if identifier := "_".join(fields.get("id", "").split()):
            yield f"N{number}\tReference T{number} Lexicon:{identifier}\t{one_line(fields.get('name', ''))}"


def _lost_names(entities: Annotation) -> Counter[str]:
    """Count the names from lexicons that cannot be written, since a reference needs an ID."""
    return Counter(f"lexicon {name}(s)" for fields in entities.fields.values() if "id" not in fields for name in fields)
