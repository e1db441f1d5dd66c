"""Turns a labelled corpus into what a recognizer meets in plain text: words alone, as our own tokenizer splits them.

A treebank has the words "de o Brasil" where the text has "do Brasil". A recognizer must serve both, so it learns from
every other sentence in each tokenization.
"""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.columns import Tokens, owners
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.output.corpora import write_corpora
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.stream import parse_corpus
from rulenerc.formats.surface import text_of

_BREAK_AFTER_SENTENCE = re.compile(r"""(?:(?<=[.!?…])|(?<=[.!?…]["'”»)]))\n\n(?!</TEXT>)""")


def words_alone(tokens: Tokens) -> Tokens:
    """Return the corpus with its forms and entities, and no other column."""
    forms = tokens.first_readings("form").texts()
    return _of_forms(tokens, forms, tokens.sentences.tolist(), Spans.none()).with_entities(tokens.annotation())


def in_both_tokenizations(block: Parsed, language: Language) -> Tokens:
    """Return a file's words alone, with every other sentence as our tokenizer splits it, if its entities allow that."""
    given, text, entities = block.tokens, text_of(block), block.tokens.entities()
    if text.original:
        return words_alone(given)
    split = parse_corpus(text.string, ReadOptions(format="lines", language=language)).blocks[0]
    ours = text_of(split)
    our_sentences = np.append(ours.starts.searchsorted(text.starts[given.sentences[:-1]]), split.tokens.size)
    starts, ends = text.starts[entities.start], text.ends[entities.end - 1]
    our_starts, our_ends = ours.starts.searchsorted(starts), ours.ends.searchsorted(ends) + 1
    fits = (ours.starts.take(our_starts, mode="clip") == starts) & (ours.ends.take(our_ends - 1, mode="clip") == ends)

    sentence_of_entity = given.sentence_of()[entities.start]
    is_ours: Mask = (np.arange(len(our_sentences) - 1) % 2 == 0) & (np.diff(our_sentences) > 0)
    is_ours[sentence_of_entity[~fits]] = False
    sources = np.where(is_ours, our_sentences[:-1] + given.size, given.sentences[:-1])  # into both lists of forms
    sizes = np.where(is_ours, np.diff(our_sentences), np.diff(given.sentences))
    sentences = np.concatenate(([0], sizes.cumsum())).astype(np.int32)
    shifts = sources - sentences[:-1]
    both = [*given.first_readings("form").texts(), *split.tokens.first_readings("form").texts()]
    forms = [both[at] for at in (np.arange(sentences[-1]) + shifts[owners(sentences)]).tolist()]
    start, end = (
        (np.where(is_ours[sentence_of_entity], our + given.size, own) - shifts[sentence_of_entity]).astype(np.int32)
        for our, own in ((our_starts, entities.start), (our_ends, entities.end))
    )
    return _of_forms(given, forms, sentences.tolist(), entities._replace(start=start, end=end))


def as_running_text(path: Path, language: Language) -> Tokens:
    """Return a corpus as if its text had come as plain paragraphs, with the entities on their own characters."""
    inline = io.BytesIO()
    write_corpora([path], inline, "inline")
    text = _BREAK_AFTER_SENTENCE.sub(" ", inline.getvalue().decode())
    return parse_corpus(text, ReadOptions(format="inline", language=language), str(path)).tokens


def _of_forms(original: Tokens, forms: Sequence[str], sentences: Sequence[int], entities: Spans) -> Tokens:
    """Build a corpus that has the same sentences in the same documents as the original."""
    documents = original.sentences.searchsorted(original.documents[:-1]).tolist()
    return Tokens.of_texts({"form": forms}, sentences, documents, entities=entities)
