"""spaCy's training examples as JSON: pairs of a text and its annotations, on lines or in an array.

    ["Ada left.", {"entities": [[0, 3, "PER"]]}]

The array may stand in the object that NER Annotator exports, which has `null` for a text that was skipped.
"""

import json
import re
from codecs import getincrementaldecoder
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from rulenerc.formats.chunks import Chunk
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.records.reader import RecordReader
from rulenerc.formats.records.table import Changes, NewLists, Table
from rulenerc.formats.registry import PAIRS_OPENING
from rulenerc.formats.text.markup import edited

_EXAMPLE = 'expected pairs such as ["Ada left.", {"entities": [[0, 3, "PER"]]}]'
_BETWEEN = re.compile(r"(?:[\s,]|null)*+")
_TEXT = re.compile(r'\[\s*+("(?:\\.|[^"\\])*+")\s*+,\s*+(?=\{)')
_PAIR_END = re.compile(r"\s*+\]")
_DECODER = json.JSONDecoder()


class PairTable(Table):
    """The pairs of a chunk. Each is a record with the key `text` and the keys of its annotations."""

    def __init__(self, chunk: Chunk, closing: str) -> None:
        """`closing` has the brackets that must end the file."""
        super().__init__(chunk)
        string = self._string = getincrementaldecoder("utf-8")("replace").decode(chunk.data)
        self._texts, self._annotations = list[str](), list[dict[str, Any]]()
        self._objects, self._ends = list[tuple[int, int]](), list[int]()  # in characters
        opening = re.match(rf"\ufeff?{PAIRS_OPENING}" if chunk.is_first else "", string)
        at, starts = _after_gap(string, opening.end() if opening else 0), [0]
        while (end := self._read_pair(at, closing)) is not None:
            starts.append(at)
            at = _after_gap(string, end)
        self.size, self.line_count = len(self._texts), string.count("\n")
        gaps = (string.count("\n", start, end) for start, end in pairwise(starts))
        self.lines = np.array(list(accumulate(gaps)), np.int32)
        self.keys = {"text": self.size, "entities": self.size} | Counter(chain.from_iterable(self._annotations))

    def _read_pair(self, at: int, closing: str) -> int | None:
        """Read the pair at an offset and return its end. If there is none, note any fault."""
        string, message = self._string, "this is not a pair of a text and its annotations"
        try:
            if text := _TEXT.match(string, at):
                annotations, end = _DECODER.raw_decode(string, text.end())
                if pair_end := _PAIR_END.match(string, end):
                    self._texts.append(json.loads(text[1]))
                    self._annotations.append(annotations)
                    self._objects.append((text.end(), end))
                    self._ends.append(pair_end.end())
                    return pair_end.end()
        except (ValueError, RecursionError) as failure:
            message = f"this is not valid JSON: {getattr(failure, 'msg', 'it is nested too deeply')}"
        rest = "".join(string[at:].split())
        if self.chunk.is_last and rest != closing:  # in any other chunk, the pair may go on
            message = "the array is not closed; is the file truncated?" if closing.startswith(rest) else message
            line = string.count("\n", 0, min(at, len(string.rstrip())))
            self.fault = self.chunk.problem(message, line, _EXAMPLE)
        return None

    def check(self, used: Sequence[str] = ()) -> None:
        """Report the first pair that could not be read."""
        if self.size or self.chunk.is_last:
            self.chunk.count_lines()  # which locates any bytes that are not UTF-8
        super().check()

    def decode(self, key: str) -> list[Any]:
        """Return the texts, or a value of each pair's annotations."""
        missing: list[Any] | None = [] if key == "entities" else None
        return self._texts if key == "text" else [annotations.get(key, missing) for annotations in self._annotations]

    def end_of(self, row: int) -> int:
        """Return the end of a pair."""
        return len(self._string[: self._ends[row]].encode())

    def edited(self, changes: Changes, names: Mapping[str, Sequence[str]]) -> bytes:
        """Print the annotations that change anew."""
        changed: dict[int, dict[str, Any]] = {}
        for key, change in changes.items():
            for row, value in (change.by_row() if isinstance(change, NewLists) else change).items():
                changed[row] = changed.get(row, self._annotations[row]) | {key: value}
        edits = ((*self._objects[row], json.dumps(new, ensure_ascii=False)) for row, new in changed.items())
        return edited(self._string, edits).encode(errors="backslashreplace")


def _after_gap(string: str, at: int) -> int:
    gap = _BETWEEN.match(string, at)
    return gap.end() if gap else at


class PairReader(RecordReader):
    """Reads the pairs."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        super().__init__(head, source)
        opening = re.match(PAIRS_OPENING, head)
        self._closing = {"[": "]", "{": "]}"}.get(opening[0].lstrip()[:1] if opening else "", "")

    def table(self, chunk: Chunk) -> Table:
        """Find the pairs."""
        return PairTable(chunk, self._closing)
