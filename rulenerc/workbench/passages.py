"""Finds sentences and words in a corpus by what a user calls them, and quotes them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import error
from rulenerc.evaluate.notation import Entity, forms_of
from rulenerc.formats.batches import Batch

_WORD_NUMBERS = re.compile(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?")
_MAX_NUMBERS_SHOWN = 5
_Fold = Callable[[str], str]
_CASE_FOLDS: tuple[_Fold, ...] = (str, str.casefold)  # an exact match is preferred to one that ignores case


class FoundSentence(NamedTuple):
    """A sentence of a streamed corpus: its batch, and its number in that batch."""

    batch: Batch
    number: int


def find_sentence(batches: Iterable[Batch], wanted: str) -> FoundSentence:
    """Find a sentence by its id, or else by its number, counted from 1. All batches are read, as an id may recur."""
    wanted = normalize("NFC", wanted.strip())
    digits = wanted.removeprefix("#")
    index = int(digits) - 1 if digits.isdecimal() and len(digits) < 10 else -1
    by_id = by_number = first_id = None
    numbers, total = list[str](), 0
    for batch in batches:
        ids = batch.sentence_ids()
        for number, name in enumerate(ids):
            if normalize("NFC", name) == wanted and len(numbers) < _MAX_NUMBERS_SHOWN:
                by_id = FoundSentence(batch, number)
                numbers.append(f"#{total + number + 1}")
        if total <= index < total + len(ids):
            by_number = FoundSentence(batch, index - total)
        first_id, total = first_id or next(iter(ids), None), total + len(ids)
    if len(numbers) > 1:
        raise error(f"several sentences have the id '{wanted}'", hint=f"give the number of one: {', '.join(numbers)}")
    if found := by_id or by_number:
        return found
    hint = f"give an id such as '{first_id}', or a number from 1 to {total}" if total else "the corpus is empty"
    raise error(f"the corpus has no sentence '{wanted}'", hint=hint)


def sentence_with(batches: Iterable[Batch], wanted: str) -> FoundSentence:
    """Find the first sentence that has these words. Numbers of words, such as `3-5`, mean the very first sentence."""
    text = "".join(normalize("NFC", wanted).split())
    means_numbers = bool(_WORD_NUMBERS.fullmatch(wanted.strip()))
    first, found = None, dict[_Fold, FoundSentence]()
    for batch in batches:
        if batch.tokens.size:
            first = first or FoundSentence(batch, 0)
        if means_numbers and wanted.strip() in batch.tokens.column("form").factorized()[1]:
            means_numbers = False
        for fold in _CASE_FOLDS:
            is_needed = str not in found and fold not in found
            if is_needed and (number := _first_sentence_with(batch.tokens, fold(text), fold)) is not None:
                found[fold] = FoundSentence(batch, number)
    if means_numbers and first:
        return first
    if not found:
        raise error(
            f"the corpus does not contain '{wanted}'", hint="give whole words, in the form that they have in the text"
        )
    return found.get(str) or found[str.casefold]


def _first_sentence_with(tokens: Tokens, text: str, fold: _Fold) -> int | None:
    codes, forms = tokens.first_readings("form").factorized()
    can_start = np.array([text.startswith(fold(form)) for form in forms], np.bool_)
    for start in can_start[codes].nonzero()[0].tolist():
        sentence = int(tokens.sentence_of()[start])
        end = min(start + len(text), sentence_bounds(tokens, sentence)[1])
        if _count_spelling(forms_of(tokens, start, end), text, fold):
            return sentence
    return None


def find_words(forms: Sequence[str], wanted: str) -> tuple[int, int]:
    """Return the span of the first place that has these words, or else of numbers such as `3-5`, counted from 1."""
    words = normalize("NFC", wanted).split()
    if (numbers := _WORD_NUMBERS.fullmatch(wanted.strip())) and words[0] not in forms:
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if 1 <= first <= last <= len(forms):
            return first - 1, last
    for fold in _CASE_FOLDS:
        for start in range(len(forms)):
            if size := _count_spelling(forms[start:], fold("".join(words)), fold):
                return start, start + size
    numbered = " ".join(f"{number}:{form}" for number, form in enumerate(forms, 1))
    raise error(
        f"the sentence does not contain '{wanted}'",
        hint=f"give words, or their numbers as in 1-2. The words are: {numbered}",
    )


def _count_spelling(forms: Sequence[str], text: str, fold: _Fold) -> int:
    """Return how many of the first forms spell a text without spaces, or 0. So tokenization does not matter."""
    spelled = ""
    for size, form in enumerate(forms, 1):
        spelled += fold(form.replace(" ", ""))
        if len(spelled) >= len(text):
            return size if spelled == text else 0
    return 0


def sentence_bounds(tokens: Tokens, sentence: int) -> tuple[int, int]:
    """Return the first token of a sentence, and its end."""
    return int(tokens.sentences[sentence]), int(tokens.sentences[sentence + 1])


def entities_within(spans: Spans, start: int, end: int) -> list[Entity]:
    """Return the sorted spans that start between two tokens, with their boundaries counted from `start`."""
    inside = spans.at(slice(*spans.start.searchsorted([start, end])))
    return [(first - start, last - start, label) for first, last, label in inside.triples()]


def surroundings(tokens: Tokens, start: int, end: int, context: int) -> tuple[str, str, str]:
    """Return up to `context` words before a span in its sentence, the span's own words, and those after it."""
    first, last = sentence_bounds(tokens, int(tokens.sentence_of()[start]))
    left, right = max(first, start - context), min(last, end + context)
    forms = forms_of(tokens, left, right)
    return " ".join(forms[: start - left]), " ".join(forms[start - left : end - left]), " ".join(forms[end - left :])
