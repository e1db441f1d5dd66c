"""Writes any block as a stream of cohorts. Tokens from a format without readings get one each."""

from __future__ import annotations

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column
from rulenerc.formats import tags
from rulenerc.formats.cohorts.base import XPOS_PREFIX, CohortScan, own_tags, retagged_readings
from rulenerc.formats.concat import chosen, concat_rows, one_line, sparse, spelled, translated
from rulenerc.formats.options import TAGGER_COLUMNS
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Part, Written
from rulenerc.formats.tagged import ItemEdit
from rulenerc.formats.writer import Writer


class CohortWriter(Writer):
    """Writes a stream. A subclass gives the syntax of its format."""

    scan_type: type[CohortScan]
    token_end: str
    sentence_end: str

    @staticmethod
    def token(form: str) -> str:
        """Return what comes before a token's readings."""
        raise NotImplementedError

    @staticmethod
    def reading(parts: list[Part]) -> str:
        """Return a reading, given with its stem first."""
        raise NotImplementedError

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block with all its readings, and the entities on each."""
        tokens, comment = block.tokens, self.scan_type.printed_comment
        if not tokens.size:
            return Written(b"")
        cells, bounds = block.chunk.vocabularies["cells"], tokens.row_bounds()
        firsts, documents, comments = bounds[tokens.sentences], self.new_documents(block), {}
        for sentence, name in enumerate(block.sentence_ids(self.options.several)):
            mark = comment(f"# newdoc id = {one_line(documents[sentence])}") if sentence in documents else ""
            comments[int(firsts[sentence])] = mark + comment(f"# sent_id = {one_line(name)}")
        key = ("token", self.options.format.name)
        forms = spelled(translated(tokens.column("form"), cells, key, lambda form: self.token(form or EMPTY)))
        is_later_reading = np.ones(bounds[-1], np.bool_)
        is_later_reading[bounds[:-1]] = False
        forms.ends[is_later_reading] = forms.starts[is_later_reading]
        endings = np.zeros(bounds[-1], np.int32)
        endings[bounds[1:] - 1], endings[firsts[1:] - 1] = 1, 2

        tags.check_labels(entities.spans, tags.CONTROL_OR_ODD_SPACE, "a stream of readings")
        item_of, items = tags.items_of(entities, tokens.sentences, self.options.key)
        edit = ItemEdit(self.options.key, np.flatnonzero(item_of), item_of[item_of > 0], items, {})
        readings = self._readings(block)
        rows, tagged = retagged_readings(readings, bounds, edit, self.scan_type.retagged)
        readings.codes[rows] = cells.intern(tagged)
        closers = chosen(["", self.token_end, self.sentence_end], endings)
        return Written(concat_rows(sparse(comments, bounds[-1]), forms, spelled(readings), closers).data.data)

    def _readings(self, block: Parsed) -> Column:
        """Print each reading without entities."""
        vocabularies, key = block.chunk.vocabularies, ("reading", self.options.format.name)
        cells, own = vocabularies["cells"], block.content.readings
        if own and not block.source.read_options.tags_words:

            def reprinted(text: str) -> str:
                return self.reading([Part(part.lemma, own_tags(part)) for part in own.parts(text)])

            return translated(own.texts(), cells, key, reprinted)
        columns = (translated(block.tokens.column(name), cells, "one line", one_line) for name in TAGGER_COLUMNS)
        rows = concat_rows(*(part for column in columns for part in (spelled(column), "\t")))
        return translated(block.chunk.coded("analyses", rows), cells, key, self._from_columns)

    def _from_columns(self, row: str) -> str:
        lemma, upos, xpos, feats, _ = row.split("\t")
        found = [upos, *feats.split("|"), EMPTY if xpos == EMPTY else XPOS_PREFIX + xpos]
        return self.reading([Part(lemma or EMPTY, [tag.replace(" ", "_") for tag in found if tag not in (EMPTY, "")])])
