"""Apertium's stream format: `^form/lemma<tag>+ending<tag>/another<tag>$`, with blanks and `[superblanks]` between."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.columns import EMPTY
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.cohorts import base
from rulenerc.formats.cohorts.base import LINE_BREAK, NEW_DOCUMENT, SENTENCE_BREAK, CohortReader, Cohorts, CohortScan
from rulenerc.formats.cohorts.writer import CohortWriter
from rulenerc.formats.concat import one_line, spelled, translated
from rulenerc.formats.reader import Content, Part
from rulenerc.formats.registry import Holds
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import kernel, subroutine

# cg-proc leaves the brackets in CG-3's tags bare: <@<SUBJ>, <@>N>.
_PIECE = re.compile(r"<((?:\\.|[^\\>]|>(?=[^\\<>+#]*+>))*+)>|(\+)|((?:\\.|[^\\<+])+|.)", re.DOTALL)
_IN_LEMMA = re.compile(r"\\(.)|#(?=[ -])")  # apertium-pretransfer moves the rest of a multiword there, with its mark
_TO_LAST_TAG = re.compile(r"(?:(?:\\.|[^\\>]++)*+>)++")
_PLAIN = re.compile(r"([^\\<#]*)<((?:[^\\<>]++|><)++)>")
_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "\\^$/<>@[]{}"})
_BACKSLASH, _CARET, _DOLLAR, _SLASH, _LESS, _GREATER, _OPEN, _CLOSE, _NEWLINE = b"\\^$/<>[]\n"
_REMOVED_LEAD, _REMOVED_TRAIL = "¬".encode()


class _ApertiumScan(CohortScan):
    stem = re.compile(r"\A[^*\\<][^\\<]*+(?=<)")

    @staticmethod
    def parts(reading: str) -> list[Part]:
        """Split a reading at each `+` after a tag. The fixed rest of a multiword, after `#`, belongs to the stem."""
        if plain := _PLAIN.fullmatch(reading):
            return [Part(plain[1], plain[2].split("><"))]
        lemmas, found = [""], [list[str]()]
        for tag, plus, text in _PIECE.findall(reading):
            if plus and found[-1]:
                lemmas.append("")
                found.append([])
            elif tag:
                found[-1].append(_unescaped(tag))
            elif found[-1]:
                lemmas[0] += _unescaped(text.lstrip("~#"))
            else:
                lemmas[-1] += plus or _IN_LEMMA.sub(r"\1", text)
        return list(map(Part, lemmas, found))

    @staticmethod
    def retagged(reading: str, key: str, items: list[str]) -> str:
        if key in reading:
            reading = re.sub(rf"(\\.)|<{re.escape(key)}[=.](?:\\.|[^\\<>])*+>", r"\1", reading)
        end = found.end() if (found := _TO_LAST_TAG.match(reading)) else len(reading)
        return "".join((reading[:end], *(f"<{_escaped(item)}>" for item in items), reading[end:]))

    @staticmethod
    def printed_comment(text: str) -> str:
        return f"[{_escaped(text)}\n]"

    @staticmethod
    def gap_kind(gap: str) -> int:
        if re.search(r"(?i)# *newdoc\b", gap):
            return NEW_DOCUMENT
        # The deformatter puts [] where a paragraph ends.
        if re.search(r"\n[ \t\r\[\]]*\n|\0|\[\]|# sent_id", re.sub(r"\\[\\\[\]]", "x", gap)):
            return SENTENCE_BREAK
        return LINE_BREAK if "\n" in gap else 0

    @staticmethod
    def whole_tokens(data: bytes, tail: int = 0) -> slice:
        ends = np.append(0, _scanned(data)[0][1])
        first = max(0, int(ends.searchsorted(len(data) - tail)) - 1) if tail else 0
        return slice(int(ends[first]), int(ends[-1]))

    def find_cohorts(self) -> Cohorts:
        chunk, data = self.chunk, self.chunk.array
        (starts, ends, form_ends, firsts), readings, unclosed = _scanned(chunk.data)
        newlines = np.flatnonzero(data == _NEWLINE)
        if unclosed >= 0:
            sign, closer = ("^", "$") if data[unclosed] == _CARET else ("[", "]")
            hint = f"is the file truncated? A {sign} in the text is written \\{sign}"
            raise chunk.problem(f"a {sign} is not closed by {closer}", int(newlines.searchsorted(unclosed)), hint)
        lines = newlines.searchsorted(starts).astype(np.int32)
        if (empty := form_ends == starts + 1).any():
            raise chunk.problem("the token is empty", lines[empty.argmax()], "expected ^word/lemma<tag>$")
        written = Ranges(data, starts + 1, form_ends)
        forms, backslashes = chunk.coded("form", written), np.flatnonzero(data == _BACKSLASH).astype(np.int32)
        formless = readings.starts[firsts] == written.starts
        escaped = ~formless & (backslashes.searchsorted(written.starts) < backslashes.searchsorted(form_ends))
        for rows, form in ((np.flatnonzero(formless), _lemma_as_form), (np.flatnonzero(escaped), _unescaped)):
            forms.codes[rows] = translated(forms.at(rows), forms.vocabulary, form, form).codes
        return Cohorts(starts, ends, lines, forms, np.append(firsts, len(readings.starts)).astype(np.int32), readings)

    def content(self) -> Content:
        plain = super().content()
        return plain._replace(comment=lambda *place: _unescaped(plain.comment(*place)), spaces=self._spaces)

    def count_extras(self, holds: Holds) -> dict[str, int]:
        return {} if holds.text else {base.BETWEEN_TOKENS: self.count_visible_gaps(base.SUPERBLANK_OR_SPACE)}

    def _spaces(self) -> Ranges:
        def plain(gap: str) -> str:
            text = one_line(re.sub(r"\\(.)|\[((?:\\.|[^\\\]])*)\]+", _blank, gap))
            return text or (" " if self.gap_kind(gap) else "")

        following = self.gaps().at(np.roll(np.arange(len(self.lines)), -1))
        following.codes[-1:] = following.vocabulary.intern(Ranges.of_texts([self.chunk.context.after or " "]))
        return spelled(translated(following, self.chunk.vocabularies["spaces"], "plain", plain))


class ApertiumReader(CohortReader):
    """Reads Apertium's streams."""

    scan_type = _ApertiumScan

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after a token, and pass on the gap that follows it, from which its spacing is known."""
        split = super().split(window, whole_documents)
        gap = re.compile(rb"(?s)(?:\\.|\[(?:\\.|[^\]\\])*+\]|[^^])*+").match(window.data, split.offset)
        after = gap[0].decode(errors="replace") if gap else ""
        return split._replace(context=split.context._replace(after=after or "[[]]"))  # a superblank without spacing


def _blank(piece: re.Match[str]) -> str:
    """Return the text of an escape or a superblank, which holds markup, spacing and HTML's character references."""
    from html import unescape

    if piece[1]:
        return piece[1]
    if "\n" in piece[2] or piece[2].startswith("["):  # a comment, or markup that is bound to a word
        return " " if "\n" in piece[2] else ""
    kept = re.findall(r"&#?\w+;|[\s~]", re.sub(r"<[^<>]*>", "", piece[2]))
    return re.sub(r"\s+", " ", unescape("".join(kept)))


def _lemma_as_form(reading: str) -> str:
    """Return the form for a token that has only a reading, as in a tagger's output."""
    return base.lemma_of(_ApertiumScan.parts(reading)) or EMPTY


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _scanned(data: bytes) -> tuple[Ints, Ranges, int]:
    """Return the tokens, the readings, and the offset of an unclosed `^` or `[`, or else -1.

    The tokens are four rows: each one's start, its end, the end of its form, and its first reading.
    """
    raw, capacity = np.frombuffer(data, np.uint8), data.count(b"^") + 1
    tokens, counts = np.empty((4, capacity), np.int32), np.zeros(2, np.int64)
    starts, ends = np.empty((2, capacity + data.count(b"/")), np.int32)
    unclosed = _scan(raw, len(data), tokens, capacity, starts, ends, counts)
    return tokens[:, : counts[0]], Ranges(raw, starts[: counts[1]], ends[: counts[1]]), unclosed


@subroutine
def _is_removed(data: Bytes, at: int) -> bool:
    """Tell whether a ¬ stands here, with which `cg-proc --trace` marks a reading that it removed."""
    return bool(data[at] == _REMOVED_LEAD and data[at + 1] == _REMOVED_TRAIL)


@kernel
def _scan(data: Bytes, size: int, tokens: Ints, capacity: int, starts: Ints, ends: Ints, counts: Longs) -> int:
    token = reading = field = at = 0
    opened, in_tag, has_tags = -1, False, False
    while at < size:
        byte = data[at]
        if byte == _BACKSLASH:
            at += 1
        elif opened < 0:
            if byte == _CARET or byte == _OPEN:  # noqa: SIM109
                opened, field, in_tag, has_tags = at, at + 1, False, False
        elif data[opened] == _OPEN:
            if byte == _CLOSE:
                opened = -1
        elif byte == _NEWLINE or (byte == _CARET and not in_tag):
            break
        elif byte == _LESS or byte == _GREATER:  # noqa: SIM109
            in_tag, has_tags = byte == _LESS, has_tags or byte == _LESS
        elif byte == _DOLLAR or (byte == _SLASH and not in_tag):
            if field == opened + 1:
                tokens[token], tokens[2 * capacity + token], tokens[3 * capacity + token] = opened, at, reading
            if (field > opened + 1 or has_tags or byte == _DOLLAR) and not (
                reading > tokens[3 * capacity + token]
                and _is_removed(data, field)
                and not _is_removed(data, opened + 1)
            ):
                starts[reading], ends[reading] = field, at
                reading += 1
            field = at + 1
            if byte == _DOLLAR:
                tokens[capacity + token] = at + 1
                token, opened = token + 1, -1
        at += 1
    counts[0], counts[1] = token, reading
    return opened


class ApertiumWriter(CohortWriter):
    """Writes Apertium's streams, with a sentence on each line."""

    scan_type, token_end, sentence_end = _ApertiumScan, "$ ", "$[\n]"

    @staticmethod
    def token(form: str) -> str:
        """Return `^form`."""
        return f"^{_escaped(form)}"

    @staticmethod
    def reading(parts: list[Part]) -> str:
        """Return `/lemma<tag>+ending<tag>`."""
        lemmas = (_escaped(part.lemma).replace("+", "\\+").replace("#", "\\#") for part in parts)
        tagged = ("".join(f"<{_escaped(tag)}>" for tag in part.tags) for part in parts)
        return "/" + "+".join(map(str.__add__, lemmas, tagged))
