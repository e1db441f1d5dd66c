"""Gives the `base` of entities that no lexicon entry has given one: their text without its case ending."""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.language import Language
from rulenerc.corpus.morphology.dictionary_forms import dictionary_forms, respelled
from rulenerc.corpus.spans import Spans
from rulenerc.formats.concat import factorized
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tokenizer import without_line_breaks

MAX_KNOWN_FORMS = 200_000


class BaseForms:
    """Restores names by one language's rules, and remembers those of untagged text. Threads may share it."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._known: dict[str, str] = {}

    def of(self, block: Parsed, spans: Spans, names: list[str], codes: Ints) -> tuple[list[str], Ints]:
        """Return dictionary forms, and each span's index into them. `codes` index the spans' distinct texts."""
        if not block.source.is_raw_text or block.content.is_tagged:
            return factorized(self._restored(block, spans, list(map(names.__getitem__, codes.tolist()))))
        # Without tags, the form follows from the text, so each name is restored only once.
        if len(known := self._known) > MAX_KNOWN_FORMS:
            known = self._known = {}
        rows = np.zeros(len(names), np.int32)
        rows[codes] = np.arange(len(codes))
        if new := {name: row for name, row in zip(names, rows.tolist(), strict=True) if name not in known}:
            forms = self._restored(block, spans.at(np.array([*new.values()], np.int32)), list(new))
            known.update(zip(new, forms, strict=True))
        return list(map(known.__getitem__, names)), codes

    def _restored(self, block: Parsed, spans: Spans, texts: list[str]) -> list[str]:
        texts = [without_line_breaks(text) if "\n" in text else text for text in texts]
        if block.source.is_raw_text and not (block.content.is_tagged or self._language.key):
            return [respelled(text, (), ()) for text in texts]  # nothing is known about their words
        return dictionary_forms(block.tokens, spans.start, spans.end, texts, self._language)
