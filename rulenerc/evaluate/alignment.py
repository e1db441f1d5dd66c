"""Reads two corpora side by side, and makes sure that they contain the same sentences.

Their batches end in different places, since the files differ in size and perhaps in format. So for each batch of gold,
as many tokens are taken from the predicted corpus, as `_Slice`s of one or more of its batches.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Diagnostic, Location, RulenercError
from rulenerc.evaluate.comparison import Comparison, Scale
from rulenerc.evaluate.notation import forms_of
from rulenerc.formats.batches import Batch


class TextMismatchError(RulenercError):
    """The two corpora differ in their tokens or sentences."""

    def __init__(self, message: str, at: Location) -> None:
        super().__init__(Diagnostic(message, at, "both files must contain the same sentences, with the same tokens"))


class _Text:
    """One batch of either corpus, with a hash of each form, and its entities on the fine scale."""

    def __init__(self, batch: Batch, entities: Annotation) -> None:
        self.tokens, self.location = batch.tokens, batch.block.location
        self.is_scored = batch.block.annotated()
        # The corpora have vocabularies of their own, so their codes cannot be compared.
        self.hashes = self.tokens.first_readings("form").judged("hash", _hashes)
        self.scale = Scale(self.tokens, fine=True)
        self.entities = self.scale.place(entities).in_order()


def _hashes(forms: Words) -> Ints:
    return np.fromiter(map(hash, forms), np.int64).astype(np.int32)


class _Slice(NamedTuple):
    """The tokens of a batch from `start` to `end`."""

    text: _Text
    start: int
    end: int

    def form(self, token: int) -> str:
        return forms_of(self.text.tokens, self.start + token, self.start + token + 1)[0]

    def location(self, token: int) -> Location:
        return self.text.location(self.start + token)

    def sentence_starts(self) -> Ints:
        sentences = self.text.tokens.sentences
        first, last = sentences.searchsorted([self.start, self.end])
        return sentences[first:last] - self.start

    def entities(self) -> tuple[Spans, int]:
        """Return the entities that start here, counted from the slice's start, and its length on their scale."""
        spans, (start, end) = self.text.entities, self.text.scale.edges(np.array([self.start, self.end])).tolist()
        return spans.at(slice(*spans.start.searchsorted([start, end]))).shifted(-start), end - start


class _Reader:
    """Hands out a corpus's tokens in slices of any size."""

    def __init__(self, batches: Iterator[tuple[Batch, Annotation]]) -> None:
        self._texts = (_Text(*batch) for batch in batches)
        self._rest: _Slice | None = None

    def take(self, size: int) -> _Slice | None:
        """Return up to `size` further tokens, all of one batch, or None at the end of the corpus."""
        while self._rest is None or self._rest.start == self._rest.end:
            if (text := next(self._texts, None)) is None:
                return None
            self._rest = _Slice(text, 0, text.tokens.size)
        taken = self._rest._replace(end=min(self._rest.end, self._rest.start + size))
        self._rest = self._rest._replace(start=taken.end)
        return taken

    def count_rest(self) -> int:
        """Read to the end, and count the tokens that were not taken."""
        return (self._rest.end - self._rest.start if self._rest else 0) + sum(text.tokens.size for text in self._texts)


def aligned(
    gold: Iterator[tuple[Batch, Annotation]],
    predicted: Iterator[tuple[Batch, Annotation]],
    gold_name: str,
    predicted_name: str,
) -> Iterator[tuple[Comparison, Callable[[int], Location]]]:
    """Yield comparisons that cover both corpora, each with a function that locates its tokens in the gold one."""
    reader, done = _Reader(predicted), 0
    texts, found, length = list[_Text](), list[Spans](), 0
    for batch, entities in gold:
        text, start = _Text(batch, entities), 0
        while start < text.tokens.size:
            if (theirs := reader.take(text.tokens.size - start)) is None:
                total = done + text.tokens.size - start + sum(later.tokens.size for later, _ in gold)
                raise _ends_early(predicted_name, done, total, text.location(start))
            size = theirs.end - theirs.start
            _check_same_text(_Slice(text, start, start + size), theirs)
            spans, slice_length = theirs.entities()
            found.append(spans.shifted(length))
            start, done, length = start + size, done + size, length + slice_length
        texts.append(text)
        # A predicted entity that runs over a sentence's end may also run into the next batch of gold.
        if all(spans.end.max(initial=0) <= length for spans in found):
            yield _compared(texts, Spans.joined(found))
            texts, found, length = [], [], 0
    if surplus := reader.take(1):
        raise _ends_early(gold_name, done, done + 1 + reader.count_rest(), surplus.location(0))


def _compared(texts: list[_Text], predicted: Spans) -> tuple[Comparison, Callable[[int], Location]]:
    firsts = list(accumulate((text.tokens.size for text in texts), initial=0))
    scale = texts[0].scale if len(texts) == 1 else Scale(Tokens.concat([text.tokens for text in texts]), fine=True)
    shifts = scale.edges(np.array(firsts[:-1])).tolist()
    gold = Spans.joined([text.entities.shifted(shift) for text, shift in zip(texts, shifts, strict=True)])

    def location(token: int) -> Location:
        number = bisect_right(firsts, token) - 1
        return texts[number].location(token - firsts[number])

    is_scored = np.concatenate([text.is_scored for text in texts])
    if is_scored.all():
        return Comparison(scale, gold, predicted), location
    tokens = Tokens.concat([text.tokens for text in texts])
    kept = is_scored.repeat(np.diff(tokens.sentences))
    is_counted = kept.repeat(np.ediff1d(scale.edges(np.arange(tokens.size + 1, dtype=np.int32))))
    moved, old_tokens = np.append(0, is_counted.cumsum()).astype(np.int32), np.flatnonzero(kept)

    def scored(spans: Spans) -> Spans:
        return spans._replace(start=moved[spans.start], end=moved[spans.end]).at(is_counted[spans.start])

    comparison = Comparison(Scale(tokens.select(is_scored), fine=True), scored(gold), scored(predicted))
    return comparison, lambda token: location(int(old_tokens[token]))


def _check_same_text(gold: _Slice, predicted: _Slice) -> None:
    """Raise an error at the first token where two slices of equal size differ."""
    size = gold.end - gold.start
    differs = gold.text.hashes[gold.start : gold.end] != predicted.text.hashes[predicted.start : predicted.end]
    word = int(np.flatnonzero(differs).min(initial=size))
    in_one_only = np.setxor1d(gold.sentence_starts(), predicted.sentence_starts(), assume_unique=True)
    sentence = int(in_one_only.min(initial=size))
    if sentence < word:
        starts, continues = (gold, predicted) if sentence in gold.sentence_starts() else (predicted, gold)
        message = f"a sentence starts at {starts.form(sentence)!r}, but not at {continues.location(sentence)}"
        raise TextMismatchError(message, starts.location(sentence))
    if word < size:
        message = f"the token is {predicted.form(word)!r}, but {gold.form(word)!r} at {gold.location(word)}"
        raise TextMismatchError(message, predicted.location(word))


def _ends_early(shorter: str, shared: int, total: int, at: Location) -> TextMismatchError:
    return TextMismatchError(f"{shorter} ends before this token, after {shared:,} of {total:,}", at)
