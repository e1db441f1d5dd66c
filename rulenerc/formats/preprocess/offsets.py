"""Places the words of a multiword token in the text."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise


def word_places(token: str, start: int, words: Sequence[str]) -> list[tuple[int, int]]:
    """Return each word's offsets, for a token that starts at `start`.

    Words that spell their token (`do` and `n't`) each get a part of it. Others, like `de` and `el` for `del`, all get
    the whole.
    """
    if len(words) == 1 or "".join(words) != token:
        return [(start, start + len(token))] * len(words)
    return list(pairwise(accumulate(map(len, words), initial=start)))
