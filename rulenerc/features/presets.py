"""The feature tables of the two papers. The default is a small window, as a start for any language."""

from __future__ import annotations

from typing import Literal, NamedTuple

Outside = Literal["out", "unknown", "other"]


class Preset(NamedTuple):
    """The shape of a feature table.

    It has the `attributes` of a span's first `words`, of its last word, and of `window` tokens on each side. The other
    fields are defaults for the `TableOptions` of the same names.
    """

    attributes: tuple[str, ...] = ("upos", "Case", "capitalized", "allcaps", "length", "lemma", "suffix3")
    window: int = 2
    words: int = 3
    last_word: bool = True
    over: str | None = None
    lexicons: str | None = None
    outside: Outside | None = None

    def word_numbers(self, by_token: bool) -> list[int]:
        """Return the numbers of the words inside a span that have features; -1 is the last word."""
        if by_token:
            return [1]
        numbers = list(range(1, self.words + 1))
        return [*numbers, -1] if self.last_word else numbers


PRESETS = {
    "paliouras": Preset(("xpos", "gaz"), 2, 10, False, "en/noun-phrases", "en/vie-lists", "unknown"),
    "alegria-identification": Preset(
        ("form", "lemma", "upos", "Case", "capitalized", "lemma_capitalized", "allcaps", "lemma_allcaps"), 3
    ),
    "alegria-classification": Preset(("form", "lemma", "upos", "Case", "gaz"), 2, 4, True, "input", "eu/eihera-paper"),
}
