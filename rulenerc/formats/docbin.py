"""spaCy's DocBin. Entities are `doc.ents`; nested ones are also in the span group `sc`, as spaCy's own tools expect."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import COLUMNS, EMPTY, Column, ShortColumn
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans, to_tags
from rulenerc.diagnostics import Location, error
from rulenerc.extras import require
from rulenerc.formats import block, writer
from rulenerc.formats.concat import spelled, strings
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.preprocess.taggers import spacy_word
from rulenerc.formats.preprocess.tagset import FEATURE, UPOS
from rulenerc.formats.surface import Text
from rulenerc.native.interner import Ranges

_NESTED = "sc"


class Block(block.Block):
    """Each Doc is a document. Its tokens of white space are left out, since no other format has any."""

    usual_bytes = 0

    def _count_lines(self) -> int:
        return 0

    def _parse(self) -> None:
        spacy = require("spacy", "spacy")
        try:
            stored = spacy.tokens.DocBin(store_user_data=True).from_bytes(self.data)
            self._docs = list(stored.get_docs(spacy.Vocab()))
        except (ValueError, LookupError, TypeError, AssertionError):
            raise error("this is not a whole spaCy DocBin", Location(self.source.path)) from None
        self._kept = [[word.i for word in doc if word.text.strip()] for doc in self._docs]
        self._firsts = np.cumsum([0, *map(len, self._kept)]).tolist()
        words = [spacy_word(doc[word]) for doc, kept in zip(self._docs, self._kept, strict=True) for word in kept]
        self._values = {name: [word[number] or EMPTY for word in words] for number, name in enumerate(COLUMNS)}
        bounds = set(self._firsts)
        for number, doc in enumerate(self._docs):
            starts = [word.i for word in doc if word.is_sent_start]
            bounds.update((self._firsts[number] + np.searchsorted(self._kept[number], starts)).tolist())
        self.sentences = np.array(sorted(bounds), np.int32)
        self.marked = self.sentences.searchsorted(self._firsts[:-1]).tolist()
        self.lines = np.arange(len(self._docs), dtype=np.int32).repeat(np.diff(self._firsts))

    def _field(self, name: str) -> Ranges | None:
        return Ranges.of_texts(self._values[name]) if name in self._values else None

    def comment(self, sentence: int, name: str) -> str:
        return ""

    def text(self) -> Text:
        """Offsets are reported within each Doc."""
        starts = np.array(
            [doc[word].idx for doc, kept in zip(self._docs, self._kept, strict=True) for word in kept], np.int64
        )
        ends = starts + np.array(list(map(len, self._values["form"])), np.int64)
        texts = [f"{doc.text}\n" for doc in self._docs]
        before = np.cumsum([0, *map(len, texts)])[self.lines]
        return Text("".join(texts), starts + before, ends + before, starts, ends, original=True)

    def annotation(self) -> Annotation:
        group, found = self.source.read_options.gold_key, []
        for doc, kept, first in zip(self._docs, self._kept, self._firsts, strict=False):
            for span in doc.spans.get(group, ()) if group else (*doc.ents, *doc.spans.get(_NESTED, ())):
                start, end = (first + np.searchsorted(kept, (span.start, span.end))).tolist()
                if start < end and span.label_:
                    end = min(end, self.sentences[self.sentences.searchsorted(start, "right")])
                    found.append((start, end, span.label_))
        return Annotation(Spans.of(found).in_order())

    def extras(self) -> Counter[str]:
        read = self.source.read_options.gold_key or _NESTED
        return Counter(
            f"span(s) of the group {name}"
            for doc in self._docs
            for name in doc.spans
            if name != read
            for _ in doc.spans[name]
        )

    def _tag_levels(self) -> list[Column | ShortColumn]:
        return [ShortColumn(*to_tags(self.annotation().levels()[0].spans, self.size))]

    def tagged(self, result: Result) -> bytes:
        from spacy.tokens import DocBin

        key = self.source.read_options.key
        self.replaced_tags = sum(len(doc.ents if key == DEFAULT_KEY else doc.spans.get(key, ())) for doc in self._docs)
        docs = [doc.copy() for doc in self._docs]
        for doc, kept, first in zip(docs, self._kept, self._firsts, strict=False):
            _set_entities(doc, kept, first, result, key)
        return bytes(DocBin(store_user_data=True, docs=docs).to_bytes())


def _set_entities(doc: Any, words: Sequence[int], first: int, result: Result, key: str) -> None:
    """`words` are the Doc's tokens, of which the first is the block's token `first`."""
    from spacy.tokens import Span

    low, high = result.spans.start.searchsorted(np.array((first, first + len(words)), np.int32)).tolist()
    spans = [
        Span(doc, words[start - first], words[end - first - 1] + 1, label, result.fields.get(row, {}).get("id", ""))
        for row, (start, end, label) in enumerate(result.spans.at(slice(low, high)).triples(), low)
    ]
    if key != DEFAULT_KEY:
        doc.spans[key] = spans
        return
    outermost: list[Any] = []
    for span in spans:
        if not outermost or outermost[-1].end <= span.start:
            outermost.append(span)
    doc.set_ents(outermost)
    if len(outermost) < len(spans) or _NESTED in doc.spans:
        doc.spans[_NESTED] = spans


class Writer(writer.Writer):
    def opening(self) -> bytes:
        self._spacy = require("spacy", "spacy")
        self._stored, self._vocabulary = self._spacy.tokens.DocBin(), self._spacy.Vocab()
        return b""

    def write(self, block: block.Block, result: Result) -> bytes:
        text, opens = block.text(), set(block.sentences.tolist())
        forms, lemmas, upos, xpos, feats = (strings(spelled(block.first(name))) for name in COLUMNS)
        columns = {
            "words": [form or EMPTY for form in forms],
            "spaces": np.append(text.starts[1:] != text.ends[:-1], False).tolist(),
            "lemmas": ["" if lemma == EMPTY else lemma for lemma in lemmas],
            "pos": [tag if tag in UPOS else "" for tag in upos],
            "tags": ["" if tag == EMPTY else tag for tag in xpos],
            "morphs": ["|".join(filter(FEATURE.fullmatch, features.split("|"))) for features in feats],
            "sent_starts": [token in opens for token in range(block.size)],
        }
        for start, end in pairwise(block.documents.tolist()):
            doc = self._spacy.tokens.Doc(
                self._vocabulary, **{name: values[start:end] for name, values in columns.items()}
            )
            _set_entities(doc, range(end - start), start, result, self.key)
            self._stored.add(doc)
        return b""

    def closing(self) -> bytes:
        return bytes(self._stored.to_bytes())
