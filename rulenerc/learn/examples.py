"""Chooses short sentences of the corpus as the `example`s of a learned phase, so that `rulenerc test` guards edits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from unicodedata import normalize

import numpy as np

from rulenerc.corpus.columns import EMPTY, Tokens
from rulenerc.diagnostics import RulenercError
from rulenerc.evaluate.notation import Passage, forms_of, parse_passage, print_passage
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.output import recognizer_of
from rulenerc.syntax import tree

_USUAL_WORDS, _MAX_WORDS = 7, 30
_TRIED_PER_LABEL, _KEPT_PER_LABEL, _MAX_EXAMPLES = 10, 2, 12
_SEPARATOR = "\0"  # stands for the slash before a tag until the words are escaped


def passing_examples(builder: GrammarBuilder, phase: str) -> list[tree.Example]:
    """Return a few sentences for each label in which the named phase finds exactly the corpus's entities."""
    if not builder.quotes:
        return []
    recognizer = recognizer_of(builder.finished())
    tested = {column for column, _ in recognizer.program.tested_columns}
    examples: dict[str, tree.Example] = {}
    counts: Counter[str] = Counter()
    for label, sentence in _short_sentences(builder):
        if counts[label] < _KEPT_PER_LABEL and len(examples) < _MAX_EXAMPLES:
            text, passage = _written(builder.tokens, sentence, tested)
            if passage and text not in examples:
                found = recognizer.run_unchecked(passage.tokens()).layer(phase).triples()
                if set(found) == set(passage.entities):
                    examples[text] = tree.Example(text)
                    counts[label] += 1
    return list(examples.values())


def _short_sentences(builder: GrammarBuilder) -> Iterator[tuple[str, int]]:
    """Yield each label with the numbers of some short sentences that have it, from the corpus's own part."""
    tokens, entities = builder.tokens, builder.tokens.entities()
    entities, sizes = entities.at(builder.gold[entities.start]), np.diff(tokens.sentences)
    for label in entities.labels:
        sentences = np.unique(tokens.sentence_of()[entities.labelled(label).start])
        sentences = sentences[sizes[sentences] <= _MAX_WORDS]
        order = np.argsort(np.abs(sizes[sentences] - _USUAL_WORDS), kind="stable")
        yield from ((label, sentence) for sentence in sentences[order[:_TRIED_PER_LABEL]].tolist())


def _written(tokens: Tokens, sentence: int, columns: Collection[str]) -> tuple[str, Passage | None]:
    """Return a sentence in the notation of examples, and what that reads back as, or None if it cannot be written."""
    start, end = tokens.sentences[sentence : sentence + 2].tolist()
    entities = tokens.entities()
    marked = entities.at((entities.start >= start) & (entities.end <= end)).shifted(-start).triples()
    words = forms = forms_of(tokens, start, end)
    for column, prefix in (("upos", ""), ("feats", ""), ("lemma", "lemma="), ("xpos", "xpos=")):
        if column in columns:
            values = tokens.first_readings(column).at(slice(start, end)).texts()
            words = [
                word
                if value == EMPTY or (column == "lemma" and value == form)
                else f"{word}{_SEPARATOR}{prefix}{value}"
                for word, form, value in zip(words, forms, values, strict=True)
            ]
    text = normalize("NFC", print_passage(words, (), marked).replace(_SEPARATOR, "/"))
    with suppress(RulenercError):
        if text.isprintable() and sorted((passage := parse_passage(text)).entities) == sorted(marked):
            return text, passage
    return text, None
