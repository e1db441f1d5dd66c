"""The running text of a block, and where its tokens lie in it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.columns import owners
from rulenerc.formats.block import Block
from rulenerc.formats.concat import concat_rows, judged, spelled, strings, translated
from rulenerc.formats.tags import parsed_items

_TOKEN_RANGE = re.compile(r"(?:^|\|)(?:TokenRange=(\d{1,9}):|start_char=(\d{1,9}))")


class Text(NamedTuple):
    """`starts` and `ends` count characters of `string`; the reported ones count those of the user's own text."""

    string: str
    starts: Longs
    ends: Longs
    reported_starts: Longs
    reported_ends: Longs
    original: bool = False  # as the input had it, and not put together from tokens

    def of(self, starts: Ints, ends: Ints) -> list[str]:
        """The text of these stretches of tokens."""
        bounds = zip(self.starts[starts].tolist(), self.ends[ends - 1].tolist(), strict=True)
        return [self.string[start:end] for start, end in bounds]


def rebuilt_text(block: Block) -> Text:
    """A line for each sentence: its `# text`, or else its tokens with their spacing. Offsets count within it."""
    forms, misc = spelled(block.first("form")), block.first("misc")
    spaces = block.spaces() or spelled(translated(misc, block.vocabularies["spaces"], "spaces", _space_after))
    woven = concat_rows(forms, spaces)
    characters = np.concatenate(([0], ((woven.data & 0xC0) != 0x80).cumsum(dtype=np.int32))).astype(np.int64)
    starts, ends = characters[woven.starts], characters[woven.starts + forms.ends - forms.starts]
    bounds, sentence_of = block.sentences, owners(block.sentences)
    lines = Text(woven.data.tobytes().decode(), starts, ends, starts, ends).of(bounds[:-1], bounds[1:])
    origins = starts[bounds[:-1]][sentence_of]
    starts, ends = starts - origins, ends - origins

    multiwords = {word: token for word, token in block.multiword_tokens().items() if word < block.size}
    with_multiwords = set(sentence_of[list(multiwords)].tolist())
    for sentence, line in enumerate(lines):
        stated = block.comment(sentence, "text")
        if sentence in with_multiwords or stated not in ("", line):
            first, end = bounds[sentence : sentence + 2].tolist()
            rows = np.arange(first, end)
            tokens = _written_tokens(strings(forms.at(rows)), strings(spaces.at(rows)), first, multiwords)
            for candidate in (stated, "".join(form + space for form, space, _ in tokens).rstrip(" "), line):
                if places := _aligned(candidate, tokens):
                    lines[sentence], (starts[first:end], ends[first:end]) = candidate, zip(*places, strict=True)
                    break

    in_original = judged(misc, "token range", _start_in_original).astype(np.int64) - 1
    for word, (_, count, items) in multiwords.items():
        if start := _start_in_original(items):
            in_original[word : word + count] = start - 1 + starts[word : word + count] - starts[word]
    firsts = np.cumsum([0, *(len(line) + 1 for line in lines)])[sentence_of]
    shifts = np.where(in_original >= 0, in_original - starts, 0)
    return Text("".join(f"{line}\n" for line in lines), starts + firsts, ends + firsts, starts + shifts, ends + shifts)


def _space_after(misc: str) -> str:
    items = parsed_items(misc)
    return items.get("SpacesAfter") or ("" if items.get("SpaceAfter", "").lower() == "no" else " ")


def _start_in_original(misc: str) -> int:
    """Counted from 1, as UDPipe or Stanza notes it; else 0."""
    return int(found[1] or found[2]) + 1 if (found := _TOKEN_RANGE.search(misc)) else 0


def _written_tokens(
    forms: list[str], spaces: list[str], first: int, multiwords: dict[int, tuple[str, int, str]]
) -> list[tuple[str, str, list[str]]]:
    """Each token's spelling, the space after it, and its words."""
    tokens, word = [], 0
    while word < len(forms):
        form, count, misc = multiwords.get(first + word, (forms[word], 1, None))
        tokens.append((form, spaces[word] if misc is None else _space_after(misc), forms[word : word + count]))
        word += count
    return tokens


def _aligned(text: str, tokens: list[tuple[str, str, list[str]]]) -> list[tuple[int, int]] | None:
    places, at = [], 0
    for form, _, words in tokens:
        if (at := text.find(form, at)) < 0:
            return None
        places += word_places(form, at, words)
        at += len(form)
    return places


def word_places(token: str, start: int, words: Sequence[str]) -> list[tuple[int, int]]:
    """Words that spell their token (do, n't) each have a part of it; others (de, el for del) share the whole."""
    if len(words) == 1 or "".join(words) != token:
        return [(start, start + len(token))] * len(words)
    return [(start, start := start + len(word)) for word in words]
