"""Gives the running text of a block, which for a format of tokens is rebuilt from their forms and spacing."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.columns import owners
from rulenerc.formats.concat import concat_rows, judged, spelled, strings, translated
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.offsets import word_places
from rulenerc.formats.reader import Text
from rulenerc.formats.tags import parsed_items

_TOKEN_RANGE = r"(?:^|\|)(?:TokenRange=(\d{1,9}):|start_char=(\d{1,9}))"


def text_of(block: Parsed) -> Text:
    """Return the block's text, and where its tokens lie in it."""
    if block.content.text is None:
        return _rebuilt_text(block)
    text, before = block.content.text(), block.before.characters
    return text._replace(reported_starts=text.reported_starts + before, reported_ends=text.reported_ends + before)


def to_utf16(text: str, offsets: Longs) -> Longs:
    """Convert offsets in characters to UTF-16 units, as Java and JavaScript count them. An emoji is two units."""
    return offsets + _wide_characters(text).searchsorted(offsets)


def from_utf16(text: str, offsets: Longs) -> Longs:
    """Convert offsets in UTF-16 units to characters."""
    wide = _wide_characters(text)
    return offsets - (wide + np.arange(len(wide))).searchsorted(offsets)


def utf16_length(text: str) -> int:
    """Count a text's UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _wide_characters(text: str) -> Longs:
    return np.flatnonzero(np.frombuffer(b"" if text.isascii() else text.encode("utf-32-le"), np.uint32) > 0xFFFF)


def _rebuilt_text(block: Parsed) -> Text:
    """Build a line for each sentence: its `# text`, or else its spaced tokens. Reported offsets count within it."""
    content = block.content
    forms, misc = spelled(block.tokens.first_readings("form")), block.tokens.first_readings("misc")
    if content.spaces:
        spaces = content.spaces()
    else:
        spaces = spelled(translated(misc, block.chunk.vocabularies["spaces"], "spaces", _space_after))
    joined = concat_rows(forms, spaces)
    starts_character = (joined.data & 0xC0) != 0x80  # in UTF-8, all other bytes continue one
    characters = np.concatenate(([0], starts_character.cumsum(dtype=np.int32))).astype(np.int64)
    starts, ends = characters[joined.starts], characters[joined.starts + forms.ends - forms.starts]
    bounds, sentence_of = content.sentences, owners(content.sentences)
    lines = Text(joined.data.tobytes().decode(), starts, ends, starts, ends).of(bounds[:-1], bounds[1:])
    origins = starts[bounds[:-1]][sentence_of]
    starts, ends = starts - origins, ends - origins

    multiwords = {word: token for word, token in content.multiword_tokens().items() if word < block.tokens.size}
    with_multiwords = set(sentence_of[list(multiwords)].tolist())
    for sentence, line in enumerate(lines):
        stated = content.comment(sentence, "text")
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
    """Return the offset that UDPipe or Stanza noted, plus 1; or else 0."""
    return int(found[1] or found[2]) + 1 if (found := re.search(_TOKEN_RANGE, misc)) else 0


def _written_tokens(
    forms: list[str], spaces: list[str], first: int, multiwords: dict[int, tuple[str, int, str]]
) -> list[tuple[str, str, list[str]]]:
    """Return each token's spelling, the space after it, and its words."""
    tokens, word = [], 0
    while word < len(forms):
        form, count, misc = multiwords.get(first + word, (forms[word], 1, None))
        tokens.append((form, spaces[word] if misc is None else _space_after(misc), forms[word : word + count]))
        word += count
    return tokens


def _aligned(text: str, tokens: list[tuple[str, str, list[str]]]) -> list[tuple[int, int]] | None:
    """Return the offsets of the words in the text, or None if it does not have the tokens in order."""
    places, at = [], 0
    for form, _, words in tokens:
        if (at := text.find(form, at)) < 0:
            return None
        places += word_places(form, at, words)
        at += len(form)
    return places
