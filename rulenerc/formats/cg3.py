"""The stream format of VISL CG-3: a line for each token, and indented lines for its readings."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.formats import cohorts, tags
from rulenerc.formats.cohorts import LINE_BREAK, NEW_DOCUMENT, SENTENCE_BREAK, WINDOW_BREAK, Part
from rulenerc.formats.weave import judged, translated
from rulenerc.formats.writer import one_line
from rulenerc.native.interner import Ranges

_COHORT = re.compile(r'\ufeff?"<(.*?)>"(?!\S)')
_READING = re.compile(r'([ \t]+)"(.*?)"(?!\S)(.*)')
_TEXT, _TOKEN, _BROKEN, _UNINDENTED_READING = range(4)  # a reading adds its indentation to the last


class Block(cohorts.Block):
    @staticmethod
    def parts(reading: str) -> list[Part]:
        """The deepest sub-reading is the stem, as cg-conv writes it."""
        found = filter(None, map(_READING.match, reversed(reading.split("\n"))))
        return [Part(line[2], line[3].split()) for line in found] or [Part("", [])]

    @staticmethod
    def retagged(reading: str, key: str, items: list[str]) -> str:
        main, newline, rest = reading.partition("\n")
        if (line := _READING.match(main)) is None:
            return " ".join(('\n\t"_"', *items)) if items else reading
        kept = re.sub(r"\s+(\S+)", lambda tag: "" if tags.is_under(tag[1], key) else tag[0], line[3])
        end = len(kept.rstrip())
        return " ".join((main[: line.start(3)] + kept[:end], *items)) + kept[end:] + newline + rest

    @staticmethod
    def _gap_kind(gap: str) -> int:
        if re.search(r"(?mi)^(?:# *newdoc\b|<doc\b)", gap):
            return NEW_DOCUMENT
        if re.search(r"\0|<STREAMCMD:FLUSH>|\n</?s\b|\n# *sent_id", gap):
            return SENTENCE_BREAK
        line_break = LINE_BREAK if re.search(r"\[\s*\n\]|\n:.*\\n", gap) else 0
        return line_break | (WINDOW_BREAK if re.search(r"\n[ \t\r]*\n", gap) else 0)

    @classmethod
    def _whole_tokens(cls, data: bytes) -> bytes:
        return data[: data.rfind(b'\n"<') + 1]

    def _split(self) -> None:
        ends = np.append(np.flatnonzero(self.bytes == ord("\n")), len(self.data)).astype(np.int32)
        starts = np.concatenate((np.zeros(1, np.int32), ends[:-1] + 1))
        if len(self.data):
            ends -= (ends > starts) & (self.bytes[ends - 1] == ord("\r"))
        lines = self._coded("cg3 lines", Ranges(self.bytes, starts, ends))
        kinds = judged(lines, "kind", _line_kind)
        if (broken := kinds == _BROKEN).any():
            raise self.problem('the token is empty or not closed by >"', int(broken.argmax()), 'expected "<word>"')
        self.lines = np.flatnonzero(kinds == _TOKEN).astype(np.int32)
        self.offsets = starts[self.lines]
        self._forms = translated(lines.at(self.lines), self.vocabularies["form"], "form", _form)

        # Each token's line and its reading lines, in order. Anything else is text, which CG-3 passes through.
        rows = np.flatnonzero((kinds != _TEXT) & ((kinds == _TOKEN).cumsum() > 0))
        is_token = kinds[rows] == _TOKEN
        following = np.append(kinds[rows], _TOKEN)[1:]
        first_indent = following[is_token][is_token.cumsum() - 1]
        opens = np.where(is_token, following == _TOKEN, kinds[rows] <= first_indent)  # a bare token gets an empty one
        bounds = np.append(np.flatnonzero(opens | is_token), len(rows))
        firsts, lasts = (rows[edges[opens[bounds[:-1]]]] for edges in (bounds[:-1], bounds[1:] - 1))
        self._texts = Ranges(self.bytes, np.where(kinds[firsts] == _TOKEN, ends[firsts], starts[firsts]), ends[lasts])
        self.readings = np.append(firsts.searchsorted(self.lines), len(firsts)).astype(np.int32)
        self._ends = self._texts.ends[self.readings[1:] - 1]

    def _end_of(self, token: int) -> int:
        return self.data.find(b"\n", self._ends[token]) + 1


def _line_kind(line: str) -> int:
    if reading := _READING.match(line):
        return _UNINDENTED_READING + len(reading[1])
    if line.startswith(('"<', '\ufeff"<')):
        return _TOKEN if _form(line) else _BROKEN
    return _TEXT


def _form(line: str) -> str:
    return found[1] if (found := _COHORT.match(line)) else ""


def _quoted(text: str) -> str:
    """A quote before a space would end it."""
    return '"' + one_line(text).replace('" ', '"\\ ') + '"'


class Writer(cohorts.Writer):
    kind, token_end, sentence_end = Block, "", "\n"

    @staticmethod
    def token(form: str) -> str:
        return _quoted(f"<{form}>") + "\n"

    @staticmethod
    def reading(parts: list[Part]) -> str:
        lines = (" ".join((_quoted(part.lemma), *part.tags)) for part in reversed(parts))
        return "".join("\t" * depth + f"{line}\n" for depth, line in enumerate(lines, 1))

    @staticmethod
    def comment(text: str) -> str:
        return f"{text}\n"
