"""The stream format of VISL CG-3: a line for each token, and indented lines for its readings."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.corpus.columns import Column, owners
from rulenerc.formats.cohorts import base
from rulenerc.formats.cohorts.base import CohortReader, Cohorts, CohortScan
from rulenerc.formats.cohorts.writer import CohortWriter
from rulenerc.formats.concat import concat_rows, one_line, spelled, translated
from rulenerc.formats.reader import Content, Part
from rulenerc.formats.registry import Holds
from rulenerc.formats.tabular.kernels import FieldBounds, split_columns
from rulenerc.native.interner import Ranges

_READING = re.compile(r'([ \t]+)"(.*?)"(?![^\0- \xa0])(.*)')
_TAG = re.compile(r'"[^"]*"\S*|\S+')
_IN_LEMMA = re.compile(r"\\([\\ \xa0])|#(?= )")  # escapes, and the mark before the rest of Apertium's multiwords
_TO_ESCAPE = re.compile(r'(?<=")[ \xa0]|(?<=#) |\\(?![^\\ \xa0])')
_NO_BREAK = "\xa0".encode()  # white space to CG-3
_TEXT, _TOKEN = range(2)  # kinds of line; that of a reading is _TOKEN plus its indentation


class _Cg3Scan(CohortScan):
    stem = re.compile(r'(?:(?<=\t")|(?<=  "))[^*<"\s][^"\n]*+(?="(?: [^"\n]*+)?\Z)')

    @staticmethod
    def parts(reading: str) -> list[Part]:
        """Split a reading into its sub-readings, of which the deepest is the stem, as cg-conv writes it."""
        found = filter(None, map(_READING.match, reversed(reading.split("\n"))))
        parts = [Part(line[2], _TAG.findall(line[3]) if '"' in line[3] else line[3].split()) for line in found]
        if "# " in reading or "\\" in reading:
            rests = [lemma[lemma.index("# ") :] for lemma, _ in parts[1:] if "# " in lemma]
            lemmas = [lemma.partition("# ")[0] if at else lemma + "".join(rests) for at, (lemma, _) in enumerate(parts)]
            parts = [Part(_IN_LEMMA.sub(r"\1", lemma), part.tags) for lemma, part in zip(lemmas, parts, strict=True)]
        return parts or [Part("", [])]

    @staticmethod
    def retagged(reading: str, key: str, items: list[str]) -> str:
        main, newline, rest = reading.partition("\n")
        if (line := _READING.match(main)) is None:
            return " ".join(('\n\t"_"', *items)) if items else reading
        kept = re.sub(rf"[ \t]{re.escape(key)}[=.]\S*", "", line[3]) if key in main else line[3]
        end = len(kept.rstrip())
        return " ".join((main[: line.start(3)] + kept[:end], *items)) + kept[end:] + newline + rest

    @staticmethod
    def printed_comment(text: str) -> str:
        return f"{text}\n"

    @staticmethod
    def gap_kind(gap: str) -> int:
        if re.search(r"(?mi)^(?:# *newdoc\b|<doc\b)", gap):
            return base.NEW_DOCUMENT
        if re.search(r"\0|<STREAMCMD:FLUSH>|\n</?s\b|\n# *sent_id", gap):
            return base.SENTENCE_BREAK
        line_break = base.LINE_BREAK if re.search(r"\[\s*\n\]|\n:.*\\n", gap) else 0
        return line_break | (base.WINDOW_BREAK if re.search(r"\n[ \t\r]*\n", gap) else 0)

    @staticmethod
    def whole_tokens(data: bytes, tail: int = 0) -> slice:
        start = data.rfind(b'\n"<', 0, max(0, len(data) - tail)) + 1 if tail else 0
        return slice(start, data.rfind(b'\n"<') + 1)

    def find_cohorts(self) -> Cohorts:
        chunk, own = self.chunk, self.chunk.array
        data = np.concatenate((own, np.frombuffer(b"\n\n", np.uint8)))
        ends = np.flatnonzero(data[:-1] == ord("\n")).astype(np.int32)
        starts = np.append(np.int32(len(chunk.bom)), ends[:-1] + 1)
        if (data[starts] == 0).any():  # a flush, which no line break follows
            starts = _next(np.flatnonzero(data).astype(np.int32), starts)
        ends -= (ends > starts) & (data[ends - 1] == ord("\r"))
        # A quote closes a form or a lemma only before white space.
        quotes = np.flatnonzero(data == ord('"')).astype(np.int32)
        after = data[quotes + 1]
        closers = quotes[(after <= ord(" ")) | ((after == _NO_BREAK[0]) & (data[quotes + 2] == _NO_BREAK[1]))]
        form_closers = closers[data[closers - 1] == ord(">")]
        first_quote, visible = _next(quotes, starts), _visible_starts(own, int(starts[0]), len(starts))
        is_reading = (first_quote == visible) & (visible > starts) & (_next(closers, visible + 1) < ends)
        kinds = np.where(is_reading, _TOKEN + visible - starts, _TEXT)
        lines = np.flatnonzero((data[starts] == ord('"')) & (data[starts + 1] == ord("<"))).astype(np.int32)
        offsets, kinds[lines] = starts[lines], _TOKEN
        form_ends = _next(form_closers, offsets + 4) - 1
        if (broken := form_ends >= ends[lines]).any():
            raise chunk.problem('the token is empty or not closed by >"', lines[broken.argmax()], 'expected "<word>"')
        forms = chunk.coded("form", Ranges(own, offsets + 2, form_ends))
        self._static = Ranges(own, form_ends + 2, ends[lines])
        spaced = np.flatnonzero(is_reading & (data[starts] == ord(" ")))
        indented = (data[visible[spaced] + 1] == ord("<")) & (_next(form_closers, visible[spaced]) == ends[spaced] - 1)
        if indented.any():
            raise chunk.problem("a token's line is indented", spaced[indented.argmax()], "indent only the readings")

        # Each token's line and its reading lines, in order. Anything else is text, which CG-3 passes through.
        rows = np.flatnonzero((kinds != _TEXT) & ((kinds == _TOKEN).cumsum() > 0))
        is_token = kinds[rows] == _TOKEN
        following = np.append(kinds[rows], _TOKEN)[1:]
        first_indent = following[is_token][is_token.cumsum() - 1]
        opens = np.where(is_token, following == _TOKEN, kinds[rows] <= first_indent)  # a bare token gets an empty one
        bounds = np.append(np.flatnonzero(opens | is_token), len(rows))
        firsts, lasts = (rows[edges[opens[bounds[:-1]]]] for edges in (bounds[:-1], bounds[1:] - 1))
        readings = Ranges(own, np.where(kinds[firsts] == _TOKEN, ends[firsts], starts[firsts]), ends[lasts])
        first_readings = np.append(firsts.searchsorted(lines), len(firsts)).astype(np.int32)
        return Cohorts(offsets, readings.ends[first_readings[1:] - 1], lines, forms, first_readings, readings)

    def described(self) -> Column:
        """Return the readings, each with its token's static tags, which stand after `"<word>"`."""
        if not (self._static.ends > self._static.starts).any():
            return self.readings

        def own(static: str) -> str:
            return " ".join(("", *base.own_tags(Part("", _TAG.findall(static)))))

        chunk, cohorts = self.chunk, self.cohorts
        static = translated(chunk.coded("static tags", self._static), chunk.vocabularies["own static tags"], "own", own)
        return chunk.coded("cg3 readings", concat_rows(cohorts.readings, spelled(static.at(owners(cohorts.bounds)))))

    def content(self) -> Content:
        return (
            super().content()._replace(end_of=lambda token: self.chunk.data.find(b"\n", self.cohorts.ends[token]) + 1)
        )

    def count_extras(self, holds: Holds) -> dict[str, int]:
        return {base.BETWEEN_TOKENS: self.count_visible_gaps(base.SUPERBLANK_OR_SPACE + r"|^[#<;].*|^:(?:\\n)*")}


class Cg3Reader(CohortReader):
    """Reads CG-3's streams."""

    scan_type = _Cg3Scan


def _next(places: Ints, starts: Ints) -> Ints:
    """Return the first of `places` at or after each start, or a number beyond all."""
    return np.append(places, np.int32(np.iinfo(np.int32).max))[places.searchsorted(starts)]


def _visible_starts(data: Bytes, first: int, lines: int) -> Ints:
    """Return where each line's indentation ends."""
    visible, line_ends, starts, ends, counts = np.empty((5, lines), np.int32)
    split_columns(data, first, len(data), FieldBounds(starts, ends, 1, lines), Ranges(data, visible, line_ends), counts)
    return visible


def _quoted(lemma: str) -> str:
    """Quote a lemma, escaping a space after a quote, which would end it, and a last backslash, which would not."""
    return '"' + _TO_ESCAPE.sub(r"\\\g<0>", one_line(lemma)) + '"'


class Cg3Writer(CohortWriter):
    """Writes CG-3's streams, with a blank line after each sentence."""

    scan_type, token_end, sentence_end = _Cg3Scan, "", "\n"

    @staticmethod
    def token(form: str) -> str:
        """Return the line `"<form>"`."""
        return '"<' + re.sub(r'>"(?=[ \xa0])', r'>"\\', one_line(form)) + '>"\n'

    @staticmethod
    def reading(parts: list[Part]) -> str:
        """Return a line for each part, with the stem last and indented most."""
        lines = (" ".join((_quoted(part.lemma), *part.tags)) for part in reversed(parts))
        return "".join("\t" * depth + f"{line}\n" for depth, line in enumerate(lines, 1))
