"""brat's standoff format: a `.txt` file, and a `.ann` file beside it that marks entities by their characters.

    T1	LOC 3 6;7 11	New York
    N1	Reference T1 Lexicon:Q60	New York City
    A1	kind T1 city

The last two lines give the entity the fields `id`, `name` and `kind`. Either file may be named as the input. Both
are read whole.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.diagnostics import Location, error, warn
from rulenerc.files import decode
from rulenerc.formats import sources, tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import one_line
from rulenerc.formats.options import ENCODING_HINT
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tokenizer import TokenizedText
from rulenerc.formats.reader import Content, RetagOptions, Written
from rulenerc.formats.surface import from_utf16, text_of, to_utf16
from rulenerc.formats.text.markup import as_name, changed_fields, in_characters, match_entities, with_fields
from rulenerc.formats.text.running import PlainText, RunningTextReader
from rulenerc.formats.writer import WriteOptions, Writer

_ENTITY = re.compile(r"(T\S*)\s++([^\t]+?)[ \t]+(\d{1,10}[ \t]\d{1,10}(?: ?; ?\d{1,10}[ \t]\d{1,10})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"[REAMN#*]\S*\s+\S+(?:\s+(.*))?")
_FIELD = re.compile(r"([AMN#])\S*\s+(\S+) (T\S*)(?: (\S+))?(?:\t(.*))?")
_OWN_RESOURCE = "Lexicon:"

_Bounds = list[tuple[int, int]]


class _Standoff(NamedTuple):
    """An `.ann` file: its bytes, its lines with their line ends, and the line of each of the text's entities."""

    data: bytes
    lines: list[str]
    entity_lines: list[int]
    text: PlainText
    text_file: str  # what to write beside a copy
    fields: dict[int, dict[str, str]]  # by the index of the entity
    field_lines: dict[tuple[int, str], int]  # by that index and the field's name
    counts_utf16: bool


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
        others = sum(bool(line.strip()) for line in standoff.lines) - len(standoff.entity_lines)
        extras = {"relation(s), event(s) or note(s)": others - len(set(standoff.field_lines.values()))}
        content = self.content(chunk, standoff.text, partial(_retag, standoff), extras)
        return with_fields(content, standoff.text, lambda: standoff.fields)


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
        return Written("".join(f"{line}\n" for line in lines).encode())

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
            raise error("this is not a brat annotation", Location(str(path), number + 1), hint, line)
    # brat counts a byte-order mark, and line ends may have been changed after annotation.
    plain = text_file.removeprefix("\ufeff")
    stated = {number: _fragments(found) for number, found in entities.items()}
    # Tools that are written in Java or JavaScript count UTF-16 units.
    readings = (
        (string, in_utf16, _in_characters(string, stated) if in_utf16 else stated)
        for in_utf16 in (False, True)
        for string in (plain, text_file, plain.replace("\r\n", "\n"))
    )
    fitting = (reading for reading in readings if not any(_misfits(reading[0], entities, reading[2])))
    string, in_utf16, fragments = next(fitting, (plain, False, stated))
    for number, covered in _misfits(string, entities, fragments):
        hint, at = "was the text changed after it was annotated?", Location(str(path), number + 1)
        raise error(f"the text has {covered[:60]!r} at these offsets", at, hint, lines[number].strip())
    for number in islice((n for n, parts in fragments.items() if len(parts) > 1 and _has_gap(string, parts)), 1):
        message = "an entity in several fragments is read as one, with the words between them"
        warn(
            message,
            Location(str(path), number + 1),
            "the same applies to the others in this file; only brat keeps the gaps",
        )
    marked = [(min(parts)[0], max(parts, key=itemgetter(1))[1], entities[n][2]) for n, parts in fragments.items()]
    is_wrapped = len(re.findall(r"[^\W\d_],? ?\r?\n[a-z]", string)) > string.count("\n") / 5
    text = PlainText(string, string, marked, by_lines=not is_wrapped)
    fields = _read_fields(lines, {found[1]: index for index, found in enumerate(entities.values())})
    return _Standoff(data, lines, list(entities), text, text_file if entities else string, *fields, in_utf16)


def _read_fields(
    lines: list[str], indexes: dict[str, int]
) -> tuple[dict[int, dict[str, str]], dict[tuple[int, str], int]]:
    """Return the fields that references, attributes with values and named notes give, and the line of each."""
    fields, places = dict[int, dict[str, str]](), dict[tuple[int, str], int]()
    for number, line in enumerate(lines):
        if (found := _FIELD.fullmatch(line.strip())) and found[3] in indexes and found[2] != "AnnotatorNotes":
            kind, name, target, value, rest = found.groups("")
            given = {"id": value.removeprefix(_OWN_RESOURCE), "name": rest} if kind == "N" else {name: value or rest}
            for name, value in given.items():
                if value and places.setdefault((indexes[target], name), number) == number:
                    fields.setdefault(indexes[target], {})[name] = value
    return fields, places


def _retag(standoff: _Standoff, words: TokenizedText, entities: Annotation | None, options: RetagOptions) -> Written:
    """Keep the lines of the entities that stay, and all that refers only to those. A grammar leaves events alone."""
    if entities is None:
        return Written(standoff.data, companion=standoff.text_file)
    tags.check_labels(entities.spans, tags.NO_SINGLE_WORD, "brat's format")
    lines, whole, is_edit = dict(enumerate(standoff.lines)), "".join(standoff.lines), options.original is not None
    old = keys_of_characters(standoff.text.entities, words.starts, words.ends)
    labels, rows = match_entities(old, entities, is_edit)
    dropped, replaced = [], 0
    for number, label in zip(standoff.entity_lines, labels, strict=True):
        if label is None:
            dropped.append(number)
        elif label and (found := _ENTITY.search(lines[number])):
            lines[number] = lines[number][: found.start(2)] + label + lines[number][found.end(2) :]
            replaced += 1
    numbers = count(max(map(int, re.findall(r"(?m)^[TNA#](\d{1,9})\b", whole)), default=0) + 1)
    new_lines: list[str] = []
    for index, values in changed_fields(old, standoff.fields, entities).items():
        for name in values:
            lines.pop(standoff.field_lines.get((index, as_name(name)), -1), None)
        lost = {
            name: value
            for name, value in standoff.fields.get(index, {}).items()
            if standoff.field_lines[index, name] not in lines
        }
        new_lines += _field_lines(lines[standoff.entity_lines[index]].split()[0], lost | values, next(numbers), numbers)
    replaced += _remove(lines, dropped, spares_triggers=not is_edit)
    added = entities.at(np.array(rows, np.int64))
    new_lines += _entity_lines(added, standoff.text.string, words.starts, words.ends, numbers, 0, standoff.counts_utf16)
    newline, kept = "\r\n" if "\r\n" in whole else "\n", "".join(lines.values())
    new = "".join(line + newline for line in new_lines)
    if new and kept and not kept.endswith(("\n", "\r")):
        kept += newline
    bom = BOM_UTF8 if standoff.data.startswith(BOM_UTF8) else b""
    return Written(bom + (kept + new).encode(), {}, replaced, standoff.text_file)


def _remove(lines: dict[int, str], entities: list[int], spares_triggers: bool) -> int:
    """Remove these entities' lines and all that depends on them, and return how many lines went.

    With `spares_triggers`, the trigger of an event stays for as long as its event does.
    """
    before, names = len(lines), set[str]()
    others = [number for number, line in lines.items() if not line.lstrip().startswith("T")]
    while True:
        others = [number for number in others if number in lines]
        events = (re.match(r"E\S*\s+[^\s:]+:(\S+)", lines[number]) for number in others if spares_triggers)
        triggers = {event[1] for event in events if event}
        dropped = [number for number in entities if number in lines and lines[number].split()[0] not in triggers]
        for number in others if names else ():
            if lines[number].lstrip().startswith("*"):  # an equivalence holds for as long as it has two members
                members = _references(lines[number]) - names
                lines[number] = re.sub(r" (T\S+)", lambda found: found[0] * (found[1] not in names), lines[number])
                dropped += [number] * (len(members) < 2)
            elif names & _references(lines[number]):
                dropped.append(number)
        if not dropped:
            return before - len(lines)
        names.update(lines.pop(number).split()[0] for number in dropped)


def _references(line: str) -> set[str]:
    """Return the IDs that a relation, an event, an attribute or a note refers to."""
    other = _OTHER.match(line.strip())
    arguments = (other[1] or "").partition("\t")[0].split() if other else []
    return {word.rpartition(":")[2] for word in (arguments[:1] if line.lstrip()[:1] in "AMN" else arguments)}


def _fragments(found: re.Match[str]) -> _Bounds:
    if ";" not in found[3]:
        start, end = found[3].split()
        return [(int(start), int(end))]
    return [(int(start), int(end)) for start, end in map(str.split, found[3].split(";"))]


def _in_characters(string: str, fragments: dict[int, _Bounds]) -> dict[int, _Bounds]:
    units = np.array([part for parts in fragments.values() for part in parts], np.int64)
    converted = map(tuple, from_utf16(string, units).tolist())
    return {number: [next(converted) for _ in parts] for number, parts in fragments.items()}


def _misfits(
    string: str, entities: dict[int, re.Match[str]], fragments: dict[int, _Bounds]
) -> Iterator[tuple[int, str]]:
    """Yield the line and the covered text of each entity whose offsets do not give its stated text."""
    for number, found in entities.items():
        covered = " ".join([string[start:end] for start, end in fragments[number]])
        if covered == found[4]:
            continue
        fits = all(start <= end <= len(string) for start, end in fragments[number])
        if not fits or (found[4] is not None and covered.split() != found[4].split()):
            yield number, covered


def _has_gap(string: str, parts: _Bounds) -> bool:
    """Tell whether more than white space lies between some fragments."""
    return any(string[end:start].strip() for (_, end), (start, _) in pairwise(sorted(parts)))


def _entity_lines(
    entities: Annotation,
    string: str,
    starts: Longs,
    ends: Longs,
    numbers: Iterator[int],
    shift: int,
    in_utf16: bool = False,
) -> Iterator[str]:
    """Yield the lines for entities on tokens with these offsets. One that runs over a line end is in fragments."""
    spans, within_line = entities.spans, re.compile(r"\S(?:[^\r\n]*\S)?")
    tags.check_labels(spans, tags.NO_SINGLE_WORD, "brat's format")
    units = to_utf16(string, np.arange(len(string) + 1)) if in_utf16 else range(shift, shift + len(string) + 1)
    labels = [spans.labels[label] for label in spans.label.tolist()]
    for start, end, row in in_characters(entities, starts, ends):
        if not (parts := list(within_line.finditer(string, start, end))):
            continue
        number, offsets = next(numbers), ";".join(f"{units[part.start()]} {units[part.end()]}" for part in parts)
        yield f"T{number}\t{labels[row]} {offsets}\t{' '.join(part[0] for part in parts)}"
        if row in entities.fields:
            yield from _field_lines(f"T{number}", entities.fields[row], number, numbers)


def _field_lines(target: str, fields: Mapping[str, str], number: int, numbers: Iterator[int]) -> Iterator[str]:
    """Yield a reference for the ID, an attribute for each value of one word, and a note for any other."""
    others = dict(fields)
    if identifier := "_".join(others.pop("id", "").split()):
        yield f"N{number}\tReference {target} {_OWN_RESOURCE}{identifier}\t{one_line(others.pop('name', ''))}"
    for name, value in others.items():
        if value.split() == [value]:
            yield f"A{next(numbers)}\t{as_name(name)} {target} {value}"
        else:
            yield f"#{next(numbers)}\t{as_name(name)} {target}\t{one_line(value)}"
