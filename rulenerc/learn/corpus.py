"""Reads and checks the corpus that a learner learns from, and divides it into folds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus import attributes
from rulenerc.corpus.annotation import outermost
from rulenerc.corpus.columns import EMPTY, Tokens, owners
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error, warn
from rulenerc.features.gold import aligned_sentences, read_gold
from rulenerc.formats.stream import ReadOptions, read_corpus

MIN_ENTITIES = 5
MAX_LABELS = 200
MAX_TOKENS = 10_000_000


def read_texts(paths: Sequence[str | Path], read_options: ReadOptions, labelled: bool = False) -> Tokens:
    """Read the files as one corpus, and warn of what a learner leaves out of them.

    If they are `labelled`, raw text is tokenized so that it fits its entities.
    """
    if labelled:
        return join_files(((path, read_gold(path, read_options)) for path in paths), labelled=True)
    return join_files((path, read_corpus(path, read_options).tokens) for path in paths)


def join_files(files: Iterable[tuple[str | Path, Tokens]], labelled: bool = False) -> Tokens:
    """Join the files' tokens into one corpus. Warn of what a learner leaves out of each, and enforce its limits."""
    parts = []
    for path, tokens in files:
        parts.append(tokens)
        at = Location(str(path))
        if tokens.readings is not None and (ambiguous := int((np.diff(tokens.readings) > 1).sum())):
            warn(f"only the first reading is used where a token has several ({ambiguous:,} of {tokens.size:,})", at)
        if labelled:
            marked = tokens.annotation().spans
            if nested := marked.size - outermost(marked).size:
                message = "nested or overlapping entities are left out"
                warn(f"{message} ({nested:,} of {marked.size:,})", at)
        if not tokens.size:
            raise error("the corpus is empty", at)
        if sum(part.size for part in parts) > MAX_TOKENS:
            raise error(f"a learner accepts at most {MAX_TOKENS:,} tokens", at, "use a part of it")
    return Tokens.concat(parts)


def read_training(paths: Sequence[str | Path], read_options: ReadOptions) -> Tokens:
    """Read the files as one corpus with the entities to learn, or raise an error if nothing can be learned from it."""
    tokens = learnable(read_texts(paths, read_options, labelled=True))
    check_learnable(tokens, Location(str(paths[0])))
    return tokens


def learnable(tokens: Tokens) -> Tokens:
    """Reduce a corpus to what a model can reproduce exactly: outermost entities of whole tokens within a sentence."""
    tokens = aligned_sentences(tokens)
    return with_outermost(tokens, tokens.entities())


def check_learnable(tokens: Tokens, at: Location) -> None:
    """Raise an error if the corpus has too few entities, or too many labels."""
    entities = tokens.entities()
    if not entities.size:
        raise error("the corpus has no entities to learn from", at, "give the key or column of its tags with --key")
    if entities.size < MIN_ENTITIES:
        raise error(f"learning needs at least {MIN_ENTITIES} entities, and the corpus has {entities.size}", at)
    if len(entities.labels) > MAX_LABELS:
        message = f"the corpus has {len(entities.labels):,} labels, and a learner accepts at most {MAX_LABELS}"
        raise error(message, at, "is this the column of entity tags? Choose another with --key")


def with_outermost(tokens: Tokens, spans: Spans) -> Tokens:
    """Return the text with the outermost of these spans as its entities, listing only the labels that occur."""
    return tokens.with_entities(Spans.of(outermost(spans.in_order()).triples()))


def sentence_folds(tokens: Tokens, count: int) -> Ints:
    """Return a fold for each sentence.

    Whole documents are assigned to the folds in turn. With too few documents, a fold is a run of sentences.
    """
    sentences, documents = len(tokens.sentences) - 1, len(tokens.documents) - 1
    if documents < 2 * count:
        return (np.arange(sentences) * min(count, sentences) // sentences).astype(np.int32)
    return owners(tokens.documents).take(tokens.sentences[:-1]) % np.int32(count)


def has_column(tokens: Tokens, name: str) -> bool:
    """Return whether a column such as `lemma` is filled in."""
    return tokens.column(name).factorized()[1] != [EMPTY]


def morphology_of(tokens: Tokens) -> list[str]:
    """Return the names of the corpus's morphological features."""
    bundles = tokens.column("feats").factorized()[1]
    names = {item.partition("=")[0] for bundle in bundles for item in bundle.split("|") if "=" in item}
    return sorted(name for name in names if attributes.feature_name(name))


def by_sentence(tokens: Tokens, items: list[str]) -> list[list[str]]:
    """Divide a list with an item for each token into a list for each sentence."""
    bounds = tokens.sentences.tolist()
    return [items[start:end] for start, end in pairwise(bounds)]
