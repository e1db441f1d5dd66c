"""Finds the token that a position such as `word(last)` or `before(2)` names, for many spans at once.

In "she met [Ana Ruiz] there", `word(1)` is "Ana", `word(-1)` is "Ruiz", `before(2)` is "she" and `after(1)` is
"there". There is no `word(3)`, which would leave the span, and no `after(2)`, which would leave the sentence.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans


def tokens_at(tokens: Tokens, spans: Spans, side: str, number: int) -> tuple[Ints, Mask]:
    """Return the token at `side(number)` of each span, and a mask of the spans that have a token there.

    `side` is "word", "before" or "after". Numbers count from 1, and a negative one counts words from the span's end.
    Where the mask is false, the token's number may lie outside the batch.
    """
    if side == "word":
        found = spans.start + (number - 1) if number > 0 else spans.end + number
        return found, (found >= spans.start) & (found < spans.end)
    found = spans.start - number if side == "before" else spans.end + (number - 1)
    sentence = tokens.sentence_of().take(spans.start)
    return found, (found >= tokens.sentences.take(sentence)) & (found < tokens.sentences.take(sentence + 1))


def syntactic_heads(tokens: Tokens) -> tuple[Ints, Mask]:
    """Return each token's head, and a mask of the tokens that have one in their sentence. The others get token 0."""
    numbers = tokens.first_readings("head").judged("word number", lambda heads: list(map(_word_number, heads)))
    sentence = tokens.sentence_of()
    first = tokens.sentences.take(sentence)
    has_head = (numbers > 0) & (numbers <= tokens.sentences.take(sentence + 1) - first)
    return np.where(has_head, first + numbers - 1, 0), has_head


def _word_number(head: str) -> int:
    return int(head) if head.isdecimal() and len(head) < 10 else 0
