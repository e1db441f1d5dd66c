"""Finds sentences and words in a corpus by what a user calls them, and quotes them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import error
from rulenerc.evaluate.notation import Entity

_NUMBERS = re.compile(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?")


def find_sentence(ids: Sequence[str], wanted: str) -> int:
    """By its id, or else by its number from 1."""
    known, wanted = [normalize("NFC", name) for name in ids], normalize("NFC", wanted.strip())
    if known.count(wanted) > 1:
        numbers = [str(number) for number, name in enumerate(known, 1) if name == wanted][:5]
        raise error(f"several sentences have the id '{wanted}'", hint=f"give the number of one: #{', #'.join(numbers)}")
    if wanted in known:
        return known.index(wanted)
    number = wanted.removeprefix("#")
    if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(ids):
        return int(number) - 1
    hint = f"give an id such as '{ids[0]}', or a number from 1 to {len(ids)}" if ids else "the corpus is empty"
    raise error(f"the corpus has no sentence '{wanted}'", hint=hint)


def find_words(forms: Sequence[str], wanted: str) -> tuple[int, int]:
    """The bounds of the first place that has these words, or else of `3-5`, counted from 1."""
    words = normalize("NFC", wanted).split()
    numbers = _NUMBERS.fullmatch(wanted.strip())
    if numbers and words[0] not in forms and 1 <= int(numbers[1]) <= int(numbers[2] or numbers[1]) <= len(forms):
        return int(numbers[1]) - 1, int(numbers[2] or numbers[1])
    for same in (str, str.casefold):
        for start in range(len(forms)):
            if size := _spelled(forms[start:], same("".join(words)), same):
                return start, start + size
    numbered = " ".join(f"{number}:{form}" for number, form in enumerate(forms, 1))
    raise error(
        f"the sentence has no words '{wanted}'", hint=f"give words or their numbers, such as 1-2, of: {numbered}"
    )


def _spelled(forms: Sequence[str], joined: str, same: Callable[[str], str]) -> int:
    """How many of the first forms spell the text, or 0. So it does not matter where the corpus parts its words."""
    text = ""
    for size, form in enumerate(forms, 1):
        text += same(form.replace(" ", ""))
        if len(text) >= len(joined):
            return size * (text == joined)
    return 0


def sentence_with(tokens: Tokens, wanted: str) -> int:
    """The first that has these words; for their numbers, simply the first."""
    if (
        _NUMBERS.fullmatch(wanted.strip())
        and tokens.size
        and wanted.strip() not in tokens.column("form").factorized()[1]
    ):
        return 0
    words, (codes, forms) = normalize("NFC", wanted).split(), tokens.first_readings("form").factorized()
    for same in (str, str.casefold):
        joined = same("".join(words))
        opens = np.array([joined.startswith(same(form)) for form in forms], np.bool_)
        for start in opens[codes].nonzero()[0].tolist():
            sentence = int(tokens.sentence_of()[start])
            end = min(start + len(joined), sentence_bounds(tokens, sentence)[1])
            if _spelled(forms_of(tokens, start, end), joined, same):
                return sentence
    raise error(f"the corpus has no words '{wanted}'")


def forms_of(tokens: Tokens, start: int, end: int) -> list[str]:
    rows = slice(start, end) if tokens.readings is None else tokens.readings[start:end]
    return tokens.column("form").at(rows).texts()


def sentence_bounds(tokens: Tokens, sentence: int) -> tuple[int, int]:
    return int(tokens.sentences[sentence]), int(tokens.sentences[sentence + 1])


def entities_within(spans: Spans, start: int, end: int) -> list[Entity]:
    """Of spans in order, counted from `start`."""
    own = spans.at(slice(*spans.start.searchsorted([start, end])))
    return [(first - start, last - start, label) for first, last, label in own.triples()]


def surroundings(tokens: Tokens, start: int, end: int, context: int) -> tuple[str, str, str]:
    """The words before a span in its sentence, its own, and those after."""
    first, last = sentence_bounds(tokens, int(tokens.sentence_of()[start]))
    left, right = max(first, start - context), min(last, end + context)
    forms = forms_of(tokens, left, right)
    return " ".join(forms[: start - left]), " ".join(forms[start - left : end - left]), " ".join(forms[end - left :])
