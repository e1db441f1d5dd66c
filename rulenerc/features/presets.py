"""The tables of the two papers. The default is a small window, as a start for any language."""

from __future__ import annotations

from typing import Literal, NamedTuple

Outside = Literal["out", "unknown", "other"]


class Preset(NamedTuple):
    attributes: tuple[str, ...] = ("upos", "Case", "capitalized", "allcaps", "length", "lemma", "suffix3")
    window: int = 2
    words: int = 3
    last_word: bool = True
    over: str | None = None
    lexicons: str | None = None
    outside: Outside | None = None


PRESETS = {
    "paliouras": Preset(("xpos", "gaz"), 2, 10, False, "en/noun-phrases", "en/vie-lists", "unknown"),
    "alegria-identification": Preset(
        ("form", "lemma", "upos", "Case", "capitalized", "lemma_capitalized", "allcaps", "lemma_allcaps"), 3
    ),
    "alegria-classification": Preset(("form", "lemma", "upos", "Case", "gaz"), 2, 4, True, "input", "eu/eihera-paper"),
}
