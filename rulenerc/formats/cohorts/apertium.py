"""Apertium's stream format: `^form/lemma<tag>+ending<tag>/another<tag>$`, with blanks and `[superblanks]` between."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.columns import EMPTY
from rulenerc.formats.cohorts import base
from rulenerc.formats.cohorts.base import LINE_BREAK, NEW_DOCUMENT, SENTENCE_BREAK, Part
from rulenerc.formats.concat import spelled, translated
from rulenerc.formats.writer import one_line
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


class Block(base.Block):
    stem = re.compile(r"\A[^*\\<][^\\<]*+(?=<)")

    @staticmethod
    def parts(reading: str) -> list[Part]:
        """A `+` joins parts only after a tag. The fixed rest of a multiword, after `#`, belongs to the stem."""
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
    def _gap_kind(gap: str) -> int:
        if re.search(r"(?i)# *newdoc\b", gap):
            return NEW_DOCUMENT
        # The deformatter puts [] where a paragraph ends.
        if re.search(r"\n[ \t\r\[\]]*\n|\0|\[\]|# sent_id", re.sub(r"\\[\\\[\]]", "x", gap)):
            return SENTENCE_BREAK
        return LINE_BREAK if "\n" in gap else 0

    @classmethod
    def _whole_tokens(cls, data: bytes, tail: int = 0) -> slice:
        ends = np.append(0, _scanned(data)[0][1])
        return slice(int(ends[max(0, int(ends.searchsorted(len(data) - tail)) - 1)]) if tail else 0, int(ends[-1]))

    def _split(self) -> None:
        (self.offsets, self._ends, form_ends, firsts), texts, unclosed = _scanned(self.data)
        newlines = np.flatnonzero(self.bytes == _NEWLINE)
        if unclosed >= 0:
            sign, closer = ("^", "$") if self.data[unclosed] == _CARET else ("[", "]")
            hint = f"is the file cut short? A {sign} in the text is written \\{sign}"
            raise self.problem(f"a {sign} is not closed by {closer}", int(newlines.searchsorted(unclosed)), hint)
        self.lines = newlines.searchsorted(self.offsets).astype(np.int32)
        if (empty := form_ends == self.offsets + 1).any():
            raise self.problem("the token is empty", self.lines[empty.argmax()], "expected ^word/lemma<tag>$")
        self._texts, self.readings = texts, np.append(firsts, len(texts.starts)).astype(np.int32)
        self._forms = self._coded("form", written := Ranges(self.bytes, self.offsets + 1, form_ends))
        signs = np.flatnonzero(self.bytes == _BACKSLASH).astype(np.int32)
        formless = texts.starts[firsts] == written.starts
        escaped = ~formless & (signs.searchsorted(written.starts) < signs.searchsorted(form_ends))
        for rows, form in ((np.flatnonzero(formless), _lemma_as_form), (np.flatnonzero(escaped), _unescaped)):
            self._forms.codes[rows] = translated(self._forms.at(rows), self._forms.vocabulary, form, form).codes

    def comment(self, sentence: int, name: str) -> str:
        return _unescaped(super().comment(sentence, name))

    def spaces(self) -> Ranges:
        def plain(gap: str) -> str:
            text = one_line(re.sub(r"\\(.)|\[((?:\\.|[^\\\]])*)\]+", _blank, gap))
            return text or (" " if self._gap_kind(gap) else "")

        following = self._gaps().at(np.roll(np.arange(self.size), -1))
        following.codes[-1:] = following.vocabulary.intern(Ranges.of_texts([" "]))  # the true one is the next block's
        return spelled(translated(following, self.vocabularies["spaces"], "plain", plain))


def _blank(piece: re.Match[str]) -> str:
    """A superblank holds markup, spacing and HTML's character references."""
    from html import unescape

    if piece[1]:
        return piece[1]
    if "\n" in piece[2] or piece[2].startswith("["):  # a comment, or markup that is bound to a word
        return " " * ("\n" in piece[2])
    kept = re.findall(r"&#?\w+;|[\s~]", re.sub(r"<[^<>]*>", "", piece[2]))
    return re.sub(r"\s+", " ", unescape("".join(kept)))


def _lemma_as_form(reading: str) -> str:
    """A tagger's output may have no forms."""
    return base.lemma_of(Block.parts(reading)) or EMPTY


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _scanned(data: bytes) -> tuple[Ints, Ranges, int]:
    """Each token's start, end, end of form and first reading; the readings; where an unclosed sign is, or -1."""
    raw, room = np.frombuffer(data, np.uint8), data.count(b"^") + 1
    tokens, counts = np.empty((4, room), np.int32), np.zeros(2, np.int64)
    starts, ends = np.empty((2, room + data.count(b"/")), np.int32)
    unclosed = _scan(raw, len(data), tokens, room, starts, ends, counts)
    return tokens[:, : counts[0]], Ranges(raw, starts[: counts[1]], ends[: counts[1]]), unclosed


@subroutine
def _is_removed(data: Bytes, at: int) -> bool:
    """`cg-proc --trace` lists the readings that it removed after the others, each behind a ¬."""
    return bool(data[at] == _REMOVED_LEAD and data[at + 1] == _REMOVED_TRAIL)


@kernel
def _scan(data: Bytes, size: int, tokens: Ints, room: int, starts: Ints, ends: Ints, counts: Longs) -> int:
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
                tokens[token], tokens[2 * room + token], tokens[3 * room + token] = opened, at, reading
            if (field > opened + 1 or has_tags or byte == _DOLLAR) and not (
                reading > tokens[3 * room + token] and _is_removed(data, field) and not _is_removed(data, opened + 1)
            ):
                starts[reading], ends[reading] = field, at
                reading += 1
            field = at + 1
            if byte == _DOLLAR:
                tokens[room + token] = at + 1
                token, opened = token + 1, -1
        at += 1
    counts[0], counts[1] = token, reading
    return opened


class Writer(base.Writer):
    kind, token_end, sentence_end = Block, "$ ", "$[\n]"

    @staticmethod
    def token(form: str) -> str:
        return f"^{_escaped(form)}"

    @staticmethod
    def reading(parts: list[Part]) -> str:
        lemmas = (_escaped(part.lemma).replace("+", "\\+").replace("#", "\\#") for part in parts)
        tagged = ("".join(f"<{_escaped(tag)}>" for tag in part.tags) for part in parts)
        return "/" + "+".join(map(str.__add__, lemmas, tagged))

    @staticmethod
    def comment(text: str) -> str:
        return f"[{_escaped(text)}\n]"
