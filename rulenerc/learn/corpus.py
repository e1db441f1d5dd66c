"""The corpus that a learner learns from: its checks, its parts and its folds."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import EMPTY, Column, Tokens, owners
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.diagnostics import Location, error, warn
from rulenerc.features.table import distinct_bounds
from rulenerc.formats.stream import ReadOptions, read_corpus
from rulenerc.native.interner import Ranges

MIN_ENTITIES = 5
MAX_LABELS = 200
MAX_TOKENS = 10_000_000


def read_texts(paths: Sequence[str | Path], read_options: ReadOptions, labelled: bool = False) -> Tokens:
    """Read the files as one corpus, and warn of what a learner leaves out of them."""
    parts = []
    for path in paths:
        corpus, at = read_corpus(path, read_options), Location(str(path))
        parts.append(corpus.tokens)
        if corpus.tokens.readings is not None and (ambiguous := int((np.diff(corpus.tokens.readings) > 1).sum())):
            warn(f"only the first reading is used where a token has several ({ambiguous:,} of {corpus.size:,})", at)
        if labelled:
            marked = corpus.annotation().spans.size
            if nested := marked - outermost(corpus.tokens.entities()).size:
                warn(f"entities that lie within another, or overlap it, are left out ({nested:,} of {marked:,})", at)
        if not parts[-1].size:
            raise error("the corpus is empty", at)
        if sum(part.size for part in parts) > MAX_TOKENS:
            raise error(f"a learner takes at most {MAX_TOKENS:,} tokens", at, "use a part of it")
    return joined(parts)


def read_training(paths: Sequence[str | Path], read_options: ReadOptions) -> Tokens:
    """The files as one corpus, if there is something to learn from it. Of nested entities the outermost stay."""
    tokens = read_texts(paths, read_options, labelled=True)
    entities, at = outermost(tokens.entities()), Location(str(paths[0]))
    if not entities.size:
        raise error("the corpus has no entities to learn from", at, "--key names the key or column of its tags")
    if entities.size < MIN_ENTITIES:
        raise error(f"learning needs at least {MIN_ENTITIES} entities, and the corpus has {entities.size}", at)
    if len(entities.labels) > MAX_LABELS:
        message = f"the corpus has {len(entities.labels):,} labels, and a learner takes at most {MAX_LABELS}"
        raise error(message, at, "is this the column of entity tags? --key names another")
    return with_entities(tokens, entities)


def outermost(entities: Spans) -> Spans:
    """Sorted, without overlaps, and with only the labels that occur."""
    entities = distinct_bounds(entities)
    reached = np.maximum.accumulate(np.concatenate(([0], entities.end)))[:-1]
    return Spans.of(entities.at(entities.start >= reached).triples())


def with_entities(tokens: Tokens, entities: Spans) -> Tokens:
    return Tokens(tokens.sentences, tokens.documents, tokens.column, lambda: entities, tokens.readings)


def joined(parts: Sequence[Tokens]) -> Tokens:
    """One after the other; each starts a document."""
    if len(parts) == 1:
        return parts[0]

    def offsets(bounds: list[Ints]) -> Ints:
        return _bounds(np.concatenate([np.diff(own) for own in bounds]))

    def read_column(name: str) -> Column:
        vocabulary = Vocabulary()
        coded = (part.column(name).factorized() for part in parts)
        return Column(
            np.concatenate([vocabulary.intern(Ranges.of_texts(values)).take(codes) for codes, values in coded]),
            vocabulary,
        )

    @cache
    def read_entities() -> Spans:
        moved, before = [], 0
        for part in parts:
            spans = part.entities()
            moved.append(spans._replace(start=spans.start + before, end=spans.end + before))
            before += part.size
        return Spans.joined(moved)

    ambiguous = any(part.readings is not None for part in parts)
    return Tokens(
        offsets([part.sentences for part in parts]),
        offsets([part.documents for part in parts]),
        read_column,
        read_entities,
        offsets([part.row_bounds() for part in parts]) if ambiguous else None,
    )


def selected(tokens: Tokens, sentences: Mask) -> Tokens:
    """Only those sentences, with their entities."""
    kept = sentences.take(tokens.sentence_of())
    moved, rows = _bounds(kept), np.flatnonzero(tokens.per_reading(kept))
    entities = tokens.entities()
    entities = entities.at(kept.take(entities.start))
    entities = entities._replace(start=moved.take(entities.start), end=moved.take(entities.end))
    return Tokens(
        np.unique(moved.take(tokens.sentences)),
        np.unique(moved.take(tokens.documents)),
        lambda name: tokens.column(name).at(rows),
        lambda: entities,
        None if tokens.readings is None else _bounds(np.diff(tokens.readings)[kept]),
    )


def _bounds(sizes: Ints | Mask) -> Ints:
    return np.concatenate((np.zeros(1, np.int32), sizes.cumsum(dtype=np.int32)))


def sentence_folds(tokens: Tokens, count: int) -> Ints:
    """A fold for each sentence. Documents are dealt out whole; with too few of them, a fold is a run of sentences."""
    sentences, documents = len(tokens.sentences) - 1, len(tokens.documents) - 1
    if documents < 2 * count:
        return (np.arange(sentences) * min(count, sentences) // sentences).astype(np.int32)
    return owners(tokens.documents).take(tokens.sentences[:-1]) % np.int32(count)


def has_column(tokens: Tokens, name: str) -> bool:
    """Whether a column such as `lemma` is filled in."""
    return tokens.column(name).factorized()[1] != [EMPTY]


def features_of(tokens: Tokens) -> list[str]:
    """The names of the corpus's morphological features."""
    bundles = tokens.column("feats").factorized()[1]
    names = {item.partition("=")[0] for bundle in bundles for item in bundle.split("|") if "=" in item}
    return sorted(name for name in names if attributes.feature_name(name))


def by_sentence(tokens: Tokens, items: list[str]) -> list[list[str]]:
    """Items that belong to the tokens, as a list for each sentence."""
    bounds = tokens.sentences.tolist()
    return [items[start:end] for start, end in pairwise(bounds)]
