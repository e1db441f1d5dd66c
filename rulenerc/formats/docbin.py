"""spaCy's DocBin. Entities are `doc.ents`; nested ones are also in the span group `sc`, as spaCy's own tools expect.

Each Doc is a document. Its tokens of white space are left out, since no other format has any.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation, outermost
from rulenerc.corpus.columns import COLUMNS, EMPTY, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error
from rulenerc.extras import require
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import chosen, spelled, strings
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tagset import FEATURE, UPOS
from rulenerc.formats.reader import Content, CorpusFile, Gold, Reader, RetagOptions, Text, Written, lost_fields
from rulenerc.formats.registry import Holds
from rulenerc.formats.surface import text_of
from rulenerc.formats.writer import WriteOptions, Writer
from rulenerc.native.interner import Ranges

_NESTED = "sc"
_ATTRIBUTES = {
    "form": "ORTH", "lemma": "LEMMA", "upos": "POS", "xpos": "TAG", "feats": "MORPH", "offset": "IDX",
    "length": "LENGTH", "starts sentence": "SENT_START",
}  # fmt: skip
_Triple = tuple[int, int, str]


class DocBinReader(Reader):
    """Reads a DocBin whole."""

    block_share = 0

    def parse(self, chunk: Chunk) -> Content:
        """Load the Docs."""
        docs = _Docs(self.source, chunk.data)
        return docs.content(docs.sentences(), docs.entities())


class _Docs:
    """The Docs of a file. `_words` has the indices of each one's tokens, and `_firsts` their offsets in the block."""

    def __init__(self, source: CorpusFile, data: bytes) -> None:
        spacy = require("spacy", "spacy")
        vocabulary = spacy.Vocab()
        try:
            self._docs = list(spacy.tokens.DocBin(store_user_data=True).from_bytes(data).get_docs(vocabulary))
        except (ValueError, LookupError, TypeError, AssertionError):
            raise error("this is not a complete spaCy DocBin", Location(source.path)) from None
        self._data, self._group = data, source.read_options.gold_key
        self._strings = vocabulary.strings
        arrays = [doc.to_array(list(_ATTRIBUTES.values())) for doc in self._docs]
        rows = np.concatenate([np.empty((0, len(_ATTRIBUTES)), np.uint64), *arrays])
        forms, codes = self._factorized(rows[:, 0])
        self._kept = np.flatnonzero(np.array([bool(form.strip()) for form in forms], np.bool_)[codes])
        self._columns = dict(zip(_ATTRIBUTES, rows.T, strict=True))
        starts = np.cumsum([0, *map(len, arrays)])
        self._firsts: list[int] = self._kept.searchsorted(starts).tolist()
        bounds = zip(starts, pairwise(self._firsts), strict=False)
        self._words: list[list[int]] = [(self._kept[first:end] - start).tolist() for start, (first, end) in bounds]
        self._doc_of = np.arange(len(self._docs), dtype=np.int32).repeat(np.diff(self._firsts))

    def _factorized(self, hashes: NDArray[np.uint64]) -> tuple[list[str], Ints]:
        """Return the distinct strings that have these hashes, and each one's index among them."""
        distinct, codes = np.unique(hashes, return_inverse=True)
        return [self._strings[each] for each in distinct.tolist()], codes.astype(np.int32)

    def _field(self, name: str) -> Ranges | None:
        if name not in COLUMNS:
            return None
        values, codes = self._factorized(self._columns[name][self._kept])
        return chosen([value or EMPTY for value in values], codes)

    def content(self, sentences: Ints, gold: Annotation) -> Content:
        def aligned(entities: Annotation) -> Content:
            inner = entities.spans._replace(start=entities.spans.start + 1).cover(int(sentences[-1]) + 1)
            return self.content(sentences[~inner[sentences]], entities)

        return Content(
            sentences,
            self._doc_of,
            0,
            self._field,
            lambda: Gold(gold),
            self._retag,
            sentences.searchsorted(self._firsts[:-1]).tolist(),
            text=self._text,
            aligned=aligned,
            count_extras=self._count_extras,
        )

    def sentences(self) -> Ints:
        starts = self._kept.searchsorted(np.flatnonzero(self._columns["starts sentence"] == 1))
        return np.union1d(starts, self._firsts).astype(np.int32)

    def entities(self) -> Annotation:
        found = (triple for number in range(len(self._docs)) for triple in self._spans(number, self._group))
        return Annotation(Spans.of(found).in_order())

    def _spans(self, number: int, group: str | None) -> dict[_Triple, Any]:
        """Return a Doc's spans in a group, or else its entities, by their bounds in the block and their labels."""
        doc, found = self._docs[number], {}
        words = np.array(self._words[number])
        for span in doc.spans.get(group, ()) if group else (*doc.spans.get(_NESTED, ()), *doc.ents):
            start, end = (self._firsts[number] + words.searchsorted((span.start, span.end))).tolist()
            if start < end and span.label_:
                found[start, end, span.label_] = span
        return found

    def _text(self) -> Text:
        """Return the Docs' texts, each on lines of its own. Reported offsets count within each Doc."""
        starts, lengths = (self._columns[name][self._kept].astype(np.int64) for name in ("offset", "length"))
        ends = starts + lengths
        texts = [f"{doc.text}\n" for doc in self._docs]
        before = np.cumsum([0, *map(len, texts)])[self._doc_of]
        return Text("".join(texts), starts + before, ends + before, starts, ends, original=True)

    def _count_extras(self, holds: Holds) -> Counter[str]:
        counts: Counter[str] = Counter()
        for doc in self._docs:
            for name in doc.spans.keys() - {self._group or _NESTED}:
                counts[f"span(s) of the group {name}"] += len(doc.spans[name])
        return Counter(dict(sorted(counts.items())))

    def _retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        """Set the entities of a copy of each Doc. In an edit, those that stay keep their IDs and their white space."""
        from spacy.tokens import DocBin, Span

        group = None if options.key == DEFAULT_KEY else options.key
        original = options.original if group == self._group else None
        if entities is None or (original is not None and original.keys() == entities.keys()):
            return Written(self._data)
        docs, replaced = [], 0
        for number, (old_doc, words, first) in enumerate(zip(self._docs, self._words, self._firsts, strict=False)):
            doc, old = old_doc.copy(), self._spans(number, group)
            new = _new_spans(doc, words, first, entities)
            kept = old.keys() & new.keys() if original is not None else set()
            for triple in kept:
                span = old[triple]
                new[triple] = Span(doc, span.start, span.end, span.label_, kb_id=span.kb_id_, span_id=span.id_)
            if original is None or old.keys() != new.keys():
                _set_spans(doc, list(new.values()), options.key)
            docs.append(doc)
            replaced += len(old) - len(kept)
        return Written(DocBin(store_user_data=True, docs=docs).to_bytes(), lost_fields(entities, ("id",)), replaced)


class DocBinWriter(Writer):
    """Collects a Doc for each document, and writes them all at the end."""

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._spacy = require("spacy", "spacy")
        self._stored, self._vocabulary = self._spacy.tokens.DocBin(), self._spacy.Vocab()

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Add the block's documents."""
        tokens, text = block.tokens, text_of(block)
        forms, lemmas, upos, xpos, feats = (strings(spelled(tokens.first_readings(name))) for name in COLUMNS)
        sentence_starts = set(tokens.sentences.tolist())
        columns = {
            "words": [form or EMPTY for form in forms],
            "spaces": np.append(text.starts[1:] != text.ends[:-1], False).tolist(),
            "lemmas": ["" if lemma == EMPTY else lemma for lemma in lemmas],
            "pos": [tag if tag in UPOS else "" for tag in upos],
            "tags": ["" if tag == EMPTY else tag for tag in xpos],
            "morphs": ["|".join(filter(FEATURE.fullmatch, features.split("|"))) for features in feats],
            "sent_starts": [token in sentence_starts for token in range(tokens.size)],
        }
        for start, end in pairwise(tokens.documents.tolist()):
            doc = self._spacy.tokens.Doc(
                self._vocabulary, **{name: values[start:end] for name, values in columns.items()}
            )
            _set_spans(doc, list(_new_spans(doc, range(end - start), start, entities).values()), self.options.key)
            self._stored.add(doc)
        return Written(b"")

    def closing(self) -> Written:
        """Return the whole file."""
        return Written(self._stored.to_bytes())


def _new_spans(doc: Any, words: Sequence[int], first: int, entities: Annotation) -> dict[_Triple, Any]:
    """Make a Span for each entity in a Doc. `words` are its tokens, of which the first is the block's token `first`."""
    from spacy.tokens import Span

    low, high = entities.spans.start.searchsorted(np.array((first, first + len(words)), np.int32)).tolist()
    return {
        (start, end, label): Span(
            doc,
            words[start - first],
            words[end - first - 1] + 1,
            label,
            kb_id=entities.fields.get(row, {}).get("id", ""),
        )
        for row, (start, end, label) in enumerate(entities.spans.at(slice(low, high)).triples(), low)
    }


def _set_spans(doc: Any, spans: list[Any], key: str) -> None:
    """Store sorted spans in the group `key` or, for the default key, as the Doc's entities."""
    if key != DEFAULT_KEY:
        doc.spans[key] = spans
        return
    bounds = Spans.of((span.start, span.end, "") for span in spans)
    rows = outermost(bounds._replace(origin=np.arange(len(spans), dtype=np.int32))).origin
    doc.set_ents([spans[row] for row in rows.tolist()])
    if len(rows) < len(spans) or _NESTED in doc.spans:
        doc.spans[_NESTED] = spans
