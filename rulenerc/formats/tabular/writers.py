"""Writes any block as CoNLL-U, as CoNLL-U Plus, or as tokens and tags in two columns."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.vocabulary import distinct
from rulenerc.formats import tags
from rulenerc.formats.concat import chosen, concat_rows, numerals, one_line, sparse, spelled, strings, translated
from rulenerc.formats.options import CONLLU_FIELDS
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.steps import SYNTAX_COLUMNS
from rulenerc.formats.reader import Text, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.tabular import lines
from rulenerc.formats.tagged import outermost_tags
from rulenerc.formats.writer import Writer, added_marks
from rulenerc.native.interner import Ranges


class ColumnWriter(Writer):
    """Writes a form and a tag on each line, in the scheme that the format is named for."""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block with its outermost entities."""
        if not block.tokens.size:
            return Written(b"")
        format = self.options.format
        column, losses = _tag_column(block, entities, format.name if format.same_layout_as else "iob2")
        starts = block.tokens.sentences[[*added_marks(block, self.options), *block.content.marked]]
        marks = dict.fromkeys(starts[starts < block.tokens.size].tolist(), "-DOCSTART-\tO\n\n")
        rows = concat_rows(sparse(marks, block.tokens.size), _field(block, "form"), "\t", column, _line_ends(block, {}))
        return Written(rows.data.data, losses)


class ConlluWriter(Writer):
    """Writes CoNLL-U, with the entities in MISC."""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block with all its entities."""
        if not block.tokens.size:
            return Written(b"")
        misc = self._lines(block)
        return Written(lines.with_items(misc, entities, block.tokens.sentences, self.options.key).data)

    def _lines(self, block: Parsed, last_column: Ranges | None = None) -> Ranges:
        """Print the block without entities, and return the MISC fields within the result."""
        text, bounds, size = text_of(block), block.tokens.sentences, block.tokens.size
        ids = Ranges.of_texts(list(map(one_line, block.sentence_ids(self.options.several))))
        texts = Ranges.of_texts(text._replace(string=one_line(text.string)).of(bounds[:-1], bounds[1:]))
        comments = _spread(concat_rows("# sent_id = ", ids, "\n# text = ", texts, "\n"), bounds[:-1], size)
        documents = self.new_documents(block).items()
        marks = {int(bounds[sentence]): f"# newdoc id = {one_line(name)}\n" for sentence, name in documents}
        before = dict[int, str]()
        after, non_word_end = dict[int, str](), "\n" if last_column is None else "\t_\n"
        for token, follows, line in block.content.other_lines():
            side = after if follows else before
            side[token] = side.get(token, "") + line + ("\n" if line.startswith("#") else non_word_end)
        numbers = np.arange(1, size + 1) - np.repeat(bounds[:-1], np.diff(bounds))
        if text.original:
            misc, multiwords = _with_multiword_tokens(text, _spacing(text))
        else:
            misc, multiwords = _other_items(block), block.content.multiword_tokens()
            multiwords = {word: (*token[:2], tags.without_entities(token[2])) for word, token in multiwords.items()}
        for word, (form, count, items) in multiwords.items():
            if word < size:
                fields = f"{numbers[word]}-{numbers[word] + count - 1}", one_line(form), *[EMPTY] * 7, items
                before[word] = before.get(word, "") + "\t".join(fields) + non_word_end
        columns = [part for name in CONLLU_FIELDS[1:-1] for part in ("\t", _field(block, name))]
        rest = _line_ends(block, after)
        if last_column is not None:
            rest = concat_rows("\t", last_column, rest)
        openings = (sparse(marks, size) if marks else "", comments, sparse(before, size) if before else "")
        rows = concat_rows(*openings, numerals(numbers), *columns, "\t", misc, rest)
        misc_ends = rows.ends - (rest.ends - rest.starts)
        return Ranges(rows.data, misc_ends - (misc.ends - misc.starts), misc_ends)


class ConlluPlusWriter(ConlluWriter):
    """Writes CoNLL-U Plus, with the outermost entities in an eleventh column, and nested ones and fields in MISC."""

    def opening(self) -> bytes:
        """Return the line that names the columns."""
        return f"# global.columns = {' '.join(CONLLU_FIELDS).upper()} {lines.plus_title(self.options.key)}\n".encode()

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block with all its entities."""
        if not block.tokens.size:
            return Written(b"")
        misc, key = self._lines(block, _tag_column(block, entities, "iob2")[0]), lines.plus_key(self.options.key)
        return Written(lines.with_items(misc, entities, block.tokens.sentences, key, with_outermost=False).data)


def _tag_column(block: Parsed, entities: Annotation, scheme: str) -> tuple[Ranges, dict[str, int]]:
    style = tags.Style(scheme)
    codes, names, losses = outermost_tags(entities, block.tokens.sentences, style, tags.NO_TRIMMED_LINE, "a column")
    return chosen(names, codes), losses


def _spread(values: Ranges, rows: Ints, size: int) -> Ranges:
    """Return `size` rows, of which these have the values and the others are empty."""
    starts, ends = np.zeros(size, np.int32), np.zeros(size, np.int32)
    starts[rows], ends[rows] = values.starts, values.ends
    return Ranges(values.data, starts, ends)


def _cell(value: str) -> str:
    return one_line(value).strip(" ") or EMPTY


def _field(block: Parsed, name: str) -> Ranges | str:
    if block.source.is_raw_text and not block.content.is_tagged:  # it has only forms, and they have no spaces
        return block.content.field(name) or EMPTY
    if name in SYNTAX_COLUMNS and block.content.field(name) is None and block.content.column(name) is None:
        return EMPTY  # Reading the column would make a tagger parse the text.
    return spelled(translated(block.tokens.first_readings(name), block.chunk.vocabularies["cells"], "cell", _cell))


def _line_ends(block: Parsed, after: dict[int, str]) -> Ranges:
    """Return each token's line end, with any lines that come `after` it, and a blank line after each sentence."""
    is_last = np.zeros(block.tokens.size, np.int32)
    is_last[block.tokens.sentences[1:] - 1] = 1
    if not after:
        return chosen(["\n", "\n\n"], is_last)
    return concat_rows("\n", sparse(after, block.tokens.size), chosen(["", "\n"], is_last))


def _other_items(block: Parsed) -> Ranges:
    """Return MISC without the corpus's own entities, which the caller writes anew."""
    if block.content.spaces:
        spaces = block.content.spaces()
        return chosen([EMPTY, "SpaceAfter=No"], (spaces.starts == spaces.ends).astype(np.int32))
    misc, is_stream = block.tokens.first_readings("misc"), block.tokens.readings is not None
    keys = tags.keys_with_tags(map(tags.parsed_items, strings(misc.vocabulary.ranges(distinct(misc.codes)))))
    keys += map(lines.plus_key, block.source.column_titles if block.source.format == "conllup" else ())

    def others(items: str) -> str:
        kept = (item for item in items.split("|") if not any(tags.is_under(item, key) for key in keys))
        return _cell("|".join(item for item in kept if not is_stream or re.match("Spaces?After=", item)))

    return spelled(translated(misc, block.chunk.vocabularies["cells"], ("others", *keys, is_stream), others))


def _shares_characters(text: Text) -> bool:
    """Tell whether some words are those of a multiword token, which all start where it does."""
    return bool((text.starts[1:] == text.starts[:-1]).any())


def _spacing(text: Text) -> Ranges:
    """Return MISC as UDPipe writes it, with `SpaceAfter=No` and `TokenRange`."""
    next_starts = np.append(text.starts, text.ends[-1] if text.runs_on else -1)
    following = (
        next_starts[text.starts.searchsorted(text.starts, "right")] if _shares_characters(text) else next_starts[1:]
    )
    no_space = chosen(["", "SpaceAfter=No|"], (following == text.ends).astype(np.int32))
    return concat_rows(no_space, "TokenRange=", numerals(text.reported_starts), ":", numerals(text.reported_ends))


def _with_multiword_tokens(text: Text, misc: Ranges) -> tuple[Ranges, dict[int, tuple[str, int, str]]]:
    """Find the words that share their characters, and move their MISC to a multiword token."""
    if not _shares_characters(text):
        return misc, {}
    found = {}
    counts = text.starts.searchsorted(text.starts, "right") - text.starts.searchsorted(text.starts)
    for word in np.flatnonzero((counts > 1) & (np.diff(text.starts, prepend=-1) > 0)).tolist():
        items = misc.data[misc.starts[word] : misc.ends[word]].tobytes().decode()
        found[word] = text.string[text.starts[word] : text.ends[word]], int(counts[word]), items
    emptied = misc._replace(ends=np.where(counts > 1, misc.starts, misc.ends))
    return concat_rows(emptied, chosen(["", EMPTY], (counts > 1).astype(np.int32))), found
