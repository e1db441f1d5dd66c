"""A worked example of a corpus format: a sentence on each line, with a tag after each word.

    Ann/B-PER Lee/I-PER left/O

To use it, put this module in `rulenerc/formats/`, and move `ENTRY` into `FORMATS` in `registry.py`.
"""

import re
from itertools import pairwise

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import spelled, spliced, strings
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Content, CorpusFile, Reader, RetagOptions, Written
from rulenerc.formats.registry import Format, Holds
from rulenerc.formats.tagged import TaggedScan, outermost_tags
from rulenerc.formats.writer import Writer
from rulenerc.native.interner import Ranges

# The sign accepts every scheme. One line end separates two files, as each line is a sentence.
ENTRY = Format(
    "slashes", "slashes:SlashReader", "slashes:SlashWriter", ".sl", Holds(documents=False),
    sign=r"\A\s*\S+/(?:O|[BIESLU][-_]\S+)(?!\S)", file_separator=1,
)  # fmt: skip
_UNFIT_LABEL = r"[\s/]"


class SlashReader(Reader):
    """Reads words with their tags."""

    def parse(self, chunk: Chunk) -> Content:
        """Find the words of each line."""
        scan = _SlashScan(self.source, chunk)
        return Content(
            scan.sentences, scan.lines, chunk.count_lines(), {"form": scan.forms}.get, scan.gold, scan.retag,
            end_of=lambda token: chunk.data.find(b"\n", scan.tags.ends[token]) + 1,
        )  # fmt: skip


class _SlashScan(TaggedScan):
    def __init__(self, source: CorpusFile, chunk: Chunk) -> None:
        rows, line_start = [], 0
        for number, line in enumerate(chunk.data.split(b"\n")):
            for word in re.finditer(rb"(?:\xef\xbb\xbf)?(\S+)", line):
                slash = line.rfind(b"/", word.start(1) + 1, word.end())
                if slash < 0:
                    raise chunk.problem("a word has no tag", number, "expected Ann/B-PER")
                rows.append((line_start + word.start(1), line_start + slash, line_start + word.end(), number))
            line_start += len(line) + 1
        starts, slashes, ends, lines = np.array(rows, np.int32).reshape(-1, 4).T.copy()
        sentences = np.append(np.flatnonzero(np.diff(lines, prepend=-1)), len(lines)).astype(np.int32)
        self.source, self.chunk, self.sentences, self.lines = source, chunk, sentences, lines
        self.forms, self.tags = Ranges(chunk.array, starts, slashes), Ranges(chunk.array, slashes + 1, ends)

    def scan(self, chunk: Chunk) -> "_SlashScan":
        return _SlashScan(self.source, chunk)

    def tag_levels(self) -> list[Column | ShortColumn]:
        return [self.chunk.coded("tags", self.tags)]

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        if entities is None:
            return Written(self.chunk.data)
        edit = self.tag_edit(entities, options, _UNFIT_LABEL)
        return Written(spliced(self.tags.at(edit.tokens), edit.tags), edit.losses, edit.replaced)


class SlashWriter(Writer):
    """Writes words with their tags, in IOB2."""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a line for each sentence. White space in a word would split it, so it becomes `_` and is counted."""
        forms, sentences = strings(spelled(block.tokens.first_readings("form"))), block.tokens.sentences
        codes, names, losses = outermost_tags(entities, sentences, tags.Style(), _UNFIT_LABEL, "slashes")
        words = ["_".join(form.split()) or "_" for form in forms]
        losses["word(s) with a space"] = sum(map(str.__ne__, words, forms))
        tagged = [f"{word}/{names[code]}" for word, code in zip(words, codes.tolist(), strict=True)]
        return Written(
            "".join(" ".join(tagged[start:end]) + "\n" for start, end in pairwise(sentences)).encode(), losses
        )
