"""Streams corpora, and counts the distinct ways in which each document mentions names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.morphology.dictionary_forms import Name, words_of_spans
from rulenerc.corpus.result import BASE, Result
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.stream import map_blocks
from rulenerc.formats.surface import text_of
from rulenerc.recognizer import Recognizer
from rulenerc.tagging import _require_tagger

CONTEXT_TOKENS = 12  # on each side, within the sentence


class Variant(NamedTuple):
    """One way to mention a name. `entry` is its field `name`, or else the dictionary form that a lexicon gave it."""

    text: str
    type: str
    words: Name
    entry: str


class Context(NamedTuple):
    """A mention with its place, and the text on either side."""

    document: str
    sentence: str
    before: str
    text: str
    after: str


class Mentions:
    """The variants by their numbers, and for each document the count of each number. No text is kept but contexts."""

    def __init__(self, keeps_contexts: bool) -> None:
        self.variants: dict[Variant, int] = {}
        self.documents: list[Counter[int]] = []
        self.contexts: dict[int, list[tuple[int, Context]]] = {}
        self._keeps_contexts = keeps_contexts

    def read(
        self,
        paths: Sequence[str | Path],
        recognizer: Recognizer | None,
        options: ReadOptions,
        progress: Callable[[int], None] | None,
    ) -> None:
        """Add the names that the recognizer finds in these files and folders or, without one, their own entities."""
        stream, token_count = recognizer.stream() if recognizer else None, 0

        def find(block: Parsed) -> Result | None:
            if recognizer is None or stream is None:
                return None
            _require_tagger(recognizer.program, block)
            return stream.run(block.tokens).entities(base=True)

        for path in paths:
            for block, found in map_blocks(path, find, options, bool(stream and stream.needs_documents)):
                self._add(block, block.annotation() if found is None else found)
                token_count += block.tokens.size
                if progress:
                    progress(token_count)
        if stream:
            stream.finish(refuse=True)

    def _add(self, block: Parsed, entities: Result | Annotation) -> None:
        tokens, spans = block.tokens, entities.spans
        # A document can continue from the previous block, so only a mark or the start of a file begins one.
        starts = {*block.document_starts(), *([] if block.before.sentences else [0])}
        first_tokens = tokens.sentences[sorted(starts)]
        documents = (len(self.documents) - 1 + first_tokens.searchsorted(spans.start, "right")).tolist()
        self.documents += [Counter() for _ in starts]
        if not spans.size:
            return
        texts = map(_on_one_line, text_of(block).of(spans.start, spans.end))
        labels = [spans.labels[label] for label in spans.label.tolist()]
        fields = (entities.fields.get(row, {}) for row in range(spans.size))
        entries = (own.get("name") or own.get(BASE, "") for own in fields)
        variants = map(Variant, texts, labels, words_of_spans(tokens, spans.start, spans.end), entries)
        numbers = [self.variants.setdefault(variant, len(self.variants)) for variant in variants]
        for document, number in zip(documents, numbers, strict=True):
            self.documents[document][number] += 1
        if self._keeps_contexts:
            for document, number, context in zip(documents, numbers, _contexts(block, entities), strict=True):
                self.contexts.setdefault(document, []).append((number, context))


def _contexts(block: Parsed, entities: Result | Annotation) -> list[Context]:
    tokens, spans, text = block.tokens, entities.spans, text_of(block)
    sentences, document_ids, sentence_ids = (
        tokens.sentence_of()[spans.start],
        block.document_ids(),
        block.sentence_ids(),
    )
    first = (spans.start - CONTEXT_TOKENS).clip(min=tokens.sentences[sentences])
    last = (spans.end + CONTEXT_TOKENS).clip(max=tokens.sentences[tokens.sentence_of()[spans.end - 1] + 1]) - 1
    columns = (
        tokens.documents.searchsorted(spans.start, "right") - 1, sentences,
        text.starts[first], text.starts[spans.start], text.ends[spans.end - 1], text.ends[last],
    )  # fmt: skip
    return [
        Context(
            document_ids[document], sentence_ids[sentence],
            text.string[left:start], text.string[start:end], text.string[end:right],
        )
        for document, sentence, left, start, end, right in zip(*(column.tolist() for column in columns), strict=True)
    ]  # fmt: skip


def _on_one_line(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))
