"""Converts spaCy's Docs to coded columns. Only a hash that is new to a vocabulary is turned into a string."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.columns import EMPTY, NOTES, Column, Tokens, owners
from rulenerc.corpus.documents import split_documents
from rulenerc.corpus.spans import OUTSIDE, Spans, from_tags
from rulenerc.corpus.vocabulary import Vocabularies, Vocabulary
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges

_ATTRIBUTES = {"form": "ORTH", "lemma": "LEMMA", "upos": "POS", "xpos": "TAG", "feats": "MORPH"}
_SYNTAX = ("DEP", "HEAD", "SPACY")
_STRUCTURE = ("SENT_START", "IS_SPACE", "ENT_IOB", "ENT_TYPE")
_BEGINS = 3  # as ENT_IOB codes it


class _Hashes(Vocabulary):
    """A vocabulary whose keys are spaCy's 64-bit hashes, which its string store turns into words."""

    def __init__(self, strings: Any) -> None:
        super().__init__()
        self._strings = strings

    def words(self, codes: Ints) -> Words:
        keys = self.table.arena[: 8 * len(self)].view(np.uint64).take(codes)
        return Words([normalize("NFC", self._strings[key]) or EMPTY for key in keys.tolist()])


class DocBatch(NamedTuple):
    """Several Docs as one batch, in which each is a document.

    Tokens of white space are left out. `places` gives each remaining token's number among all the Docs' tokens, and
    `doc_starts` gives the number of each Doc's first.
    """

    tokens: Tokens
    places: Longs
    doc_starts: Longs
    has_entities: list[bool]


class DocReader:
    """Reads Docs that share one spaCy vocabulary."""

    def __init__(self, strings: Any) -> None:
        from spacy.attrs import IDS

        self.strings = strings
        self._ids = np.array([IDS[name] for name in (*_ATTRIBUTES.values(), *_STRUCTURE)], np.uint64)
        self._vocabularies = Vocabularies()

    def read(self, docs: Sequence[Any]) -> DocBatch:
        """Return the Docs as a batch. A column is interned only when a grammar asks for it."""
        table = np.concatenate([doc.to_array(self._ids) for doc in docs])
        doc_starts = np.cumsum([0, *map(len, docs)])
        sentence_start, is_space, iob, types = table[:, len(_ATTRIBUTES) :].T
        places = np.flatnonzero(is_space == 0)
        marked = places.searchsorted(doc_starts)
        sentences = np.unique(
            np.concatenate((marked, places.searchsorted(np.flatnonzero(sentence_start == 1))))
        ).astype(np.int32)
        vocabularies = self._vocabularies = self._vocabularies.renewed_if_full()

        def read_column(name: str) -> Column:
            if name not in _ATTRIBUTES:
                values, codes = _extra_column(name, docs, places, sentences, self.strings)
                return Column(vocabularies[name].intern(Ranges.of_texts(values)).take(codes), vocabularies[name])
            vocabulary = (
                vocabularies[name] if name in vocabularies else vocabularies.setdefault(name, _Hashes(self.strings))
            )
            return Column(
                vocabulary.intern(Ranges.of_rows(table[places, list(_ATTRIBUTES).index(name), None])), vocabulary
            )

        def read_entities() -> Spans:
            pairs = zip(iob[places].tolist(), types[places].tolist(), strict=True)
            tags = [
                f"{'B' if code == _BEGINS else 'I'}-{self.strings[label]}" if label else OUTSIDE
                for code, label in pairs
            ]
            return from_tags(*Tokens.of_texts({"form": tags}, [0, len(tags)]).column("form").factorized(), sentences)

        documents, cuts = split_documents(sentences, sentences.searchsorted(marked).tolist())
        begun = np.concatenate(([0], (iob == _BEGINS).cumsum()))[doc_starts]
        return DocBatch(
            Tokens(sentences, documents, read_column, read_entities, cuts=cuts),
            places,
            doc_starts,
            (np.diff(begun) > 0).tolist(),
        )


def _extra_column(
    name: str, docs: Sequence[Any], places: Longs, sentences: Ints, strings: Any
) -> tuple[list[str], Longs]:
    """Return the values of a column that few grammars read, as CoNLL-U has them, and each token's index there."""
    if name not in ("deprel", "head", NOTES):
        return [EMPTY], np.zeros(len(places), np.int64)
    relation, distance, has_space = np.concatenate([doc.to_array(list(_SYNTAX)) for doc in docs])[places].T
    if name == NOTES:
        touches_next = (has_space == 0) & (np.diff(places, append=-1) == 1)
        touches_next[sentences[1:] - 1] &= ~np.isin(places[sentences[1:] - 1] + 1, np.cumsum(list(map(len, docs))))
        return [EMPTY, "SpaceAfter=No"], touches_next.astype(np.int64)
    if name == "deprel":
        keys, codes = np.unique(relation, return_inverse=True)
        return ["root" if strings[key] == "ROOT" else strings[key] or EMPTY for key in keys.tolist()], codes
    heads = places.searchsorted(places + distance.view(np.int64)) - sentences[owners(sentences)] + 1
    numbers, codes = np.unique(np.where(relation == 0, -1, np.where(distance == 0, 0, heads)), return_inverse=True)
    return [str(number) if number >= 0 else EMPTY for number in numbers.tolist()], codes
