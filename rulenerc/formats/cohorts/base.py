"""What CG-3 and Apertium streams share: tokens with several readings, each of one or more parts.

A reading is interned whole and taken apart once, however often it occurs. The text between two tokens is their gap,
and shows whether a sentence or a document ends there.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column, Tokens, owners
from rulenerc.corpus.spans import numbers_between
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import chosen, judged, one_line, spliced, strings, translated
from rulenerc.formats.preprocess.tagset import Analysis, choose_tagset
from rulenerc.formats.reader import Content, CorpusFile, Part, Reader, Readings, RetagOptions, Written
from rulenerc.formats.registry import Holds
from rulenerc.formats.tagged import ItemEdit, TaggedScan, comment_before
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges

LINE_BREAK, WINDOW_BREAK, SENTENCE_BREAK, NEW_DOCUMENT = 1, 2, 4, 8  # bits for what a gap holds
BETWEEN_TOKENS = "string(s) between tokens"
SUPERBLANK_OR_SPACE = r"(?m)(?<!\\)\[(?:\\.|[^\]\\])*+\]+|[\s\0\ufeff]"
_FINAL_TAGS = frozenset(("sent", "<<<"))
_ITEM = re.compile(r"[\w:-]+\.[^=]+=.*|[\w:-]+=[BIESLU][-_].+|(?:NER|NE|ner|ne|name)=.*|SpaceAfter=No")
# What CG-3 adds even to an unknown word: functions, dependencies, relations, weights and traces.
_ADDED = re.compile(r"[@#<>]|[A-Z]+(?:\(.*\))?:")
XPOS_PREFIX = "xpos="
_TAIL_BYTES = 20_000
_SURVEYED_CHARACTERS = 30_000


class SentenceEnds(NamedTuple):
    """What ends a sentence in a stream, besides a tag that says so."""

    gaps: int = WINDOW_BREAK | SENTENCE_BREAK | NEW_DOCUMENT
    punctuation: bool = False


class Cohorts(NamedTuple):
    """The tokens of a chunk, each with its readings. Offsets count bytes."""

    starts: Ints
    ends: Ints
    lines: Ints
    forms: Column
    bounds: Ints  # each token's first reading, and a closing one
    readings: Ranges


class CohortScan(TaggedScan):
    """The cohorts of one chunk. A subclass gives the syntax of its format."""

    stem: re.Pattern[str]  # finds the lemma of a plain, known stem

    @staticmethod
    def parts(reading: str) -> list[Part]:
        """Take a reading apart, with its stem first."""
        raise NotImplementedError

    @staticmethod
    def retagged(reading: str, key: str, items: list[str]) -> str:
        """Return the reading with these tags in place of any under the key."""
        raise NotImplementedError

    @staticmethod
    def printed_comment(text: str) -> str:
        """Return a comment that may stand before a token."""
        raise NotImplementedError

    @staticmethod
    def gap_kind(gap: str) -> int:
        """Return the bits for the breaks that a gap holds."""
        raise NotImplementedError

    @staticmethod
    def whole_tokens(data: bytes, tail: int = 0) -> slice:
        """Return the data without its last token, which may be cut. With a `tail`, keep only about that many bytes."""
        raise NotImplementedError

    def find_cohorts(self) -> Cohorts:
        """Parse the chunk."""
        raise NotImplementedError

    def count_extras(self, holds: Holds) -> dict[str, int]:
        """Count the gaps with visible text that such a format would leave out."""
        raise NotImplementedError

    def __init__(self, source: CorpusFile, sentence_ends: SentenceEnds, chunk: Chunk) -> None:
        self.source, self._sentence_ends, self.chunk, self.line_count = (
            source,
            sentence_ends,
            chunk,
            chunk.count_lines(),
        )
        self.cohorts = self.find_cohorts()
        self.lines, self.readings = self.cohorts.lines, chunk.coded(f"{source.format} readings", self.cohorts.readings)
        gaps = self.gap_kinds()
        opens = gaps & sentence_ends.gaps > 0
        final = self.has_final_tag() | (sentence_ends.punctuation and self.is_stop())
        opens[1:] |= final[:-1] & ~final[1:]
        opens[:1] = True
        self.sentences = np.append(np.flatnonzero(opens), len(opens)).astype(np.int32)
        self.marked = self.sentences.searchsorted(np.flatnonzero(gaps & NEW_DOCUMENT)).tolist()

    def content(self) -> Content:
        """Return all that was found."""
        cohorts, data = self.cohorts, self.chunk.data
        return Content(
            self.sentences,
            self.lines,
            self.line_count,
            lambda name: None,
            self.gold,
            self._retag,
            self.marked,
            comment=lambda sentence, name: comment_before(data, cohorts.starts, self.sentences[sentence], name),
            end_of=lambda token: int(cohorts.ends[token]),
            readings=Readings(cohorts.bounds, self.described, lambda: self._without_stems, self.parts, self.analysis),
            column=self._column,
            count_values=lambda name: len(self.lines) if name in ("lemma", "xpos") else 0,
            count_extras=self.count_extras,
        )

    def scan(self, chunk: Chunk) -> Self:
        """Parse another chunk of the same stream."""
        return type(self)(self.source, self._sentence_ends, chunk)

    def misc(self) -> Column:
        """Return the tags of each token's first reading."""
        return self._translated("misc", self._without_stems, _all_tags).at(self.cohorts.bounds[:-1])

    def described(self) -> Column:
        """Return the readings, each with any tags that its token has for all of them."""
        return self.readings

    def analysis(self, reading: str) -> Analysis:
        """Return what a tagset sees: the tags, each ending's own lemma as `+ko`, and whether the word is unknown."""
        stem, *endings = parts = self.parts(reading)
        if _is_unknown(parts):
            return [["(Unknown)" if stem.lemma[1].isupper() else "(unknown)", *own_tags(stem)]]
        return [own_tags(stem), *([f"+{part.lemma}", *own_tags(part)] for part in endings)]

    def gaps(self) -> Column:
        """Return the text before each token."""
        starts = np.concatenate((np.zeros(1, np.int32), self.cohorts.ends))[:-1]
        return self.chunk.coded(f"{self.source.format} gaps", Ranges(self.chunk.array, starts, self.cohorts.starts))

    def gap_kinds(self) -> Ints:
        """Return the bits for the gap before each token."""
        return judged(self.gaps(), "kind", self.gap_kind)

    def count_visible_gaps(self, invisible: str) -> int:
        """Count the gaps that hold more than this pattern finds, as where an analyser passed over a sign."""
        return int(judged(self.gaps(), "visible", lambda gap: bool(re.sub(invisible, "", gap))).sum())

    def has_final_tag(self) -> Mask:
        """Flag the tokens whose first reading has a tag that ends a sentence."""

        def is_final(text: str) -> bool:
            return ("sent" in text or "<<<" in text) and any(_FINAL_TAGS & set(part.tags) for part in self.parts(text))

        return judged(self.readings.at(self.cohorts.bounds[:-1]), "final", is_final) > 0

    def is_stop(self) -> Mask:
        """Flag full stops, question marks and the like."""
        return judged(self.cohorts.forms, "stop", lambda form: not form.strip(".!?…")) > 0

    def _column(self, name: str) -> Column | None:
        if name == "form":
            return self.cohorts.forms.at(owners(self.cohorts.bounds))
        if name == "lemma":
            return self._translated(name, self.readings, lemma_of)
        describe = {"xpos": _xpos, "misc": _all_tags}.get(name)
        return None if describe is None else self._translated(name, self._without_stems, describe)

    def _translated(self, name: str, readings: Column, describe: Callable[[list[Part]], str]) -> Column:
        return translated(
            readings, self.chunk.vocabularies[name], name, lambda text: describe(self.parts(text)) or EMPTY
        )

    @cached_property
    def _without_stems(self) -> Column:
        into, replace = self.chunk.vocabularies[f"{self.source.format} tags"], self.stem.sub
        return translated(self.described(), into, "without stem", lambda text: replace("x", text, 1))

    def _retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        """Put a token's items on each of its readings, so that they outlive disambiguation."""
        rows, new = np.zeros(0, np.int64), Ranges.of_texts([])
        written = Written(b"")
        if entities is not None:
            tags.check_labels(entities.spans, tags.CONTROL_OR_ODD_SPACE, "a stream of readings")
            edit = self.item_edit(entities, options) or self._replacement(entities, options.key)
            key, bounds = edit.key, self.cohorts.bounds
            had_items = self._has_items(self.readings.at(bounds[edit.tokens]), key)
            rows, new = retagged_readings(self.readings, bounds, edit, self.retagged)
            written = Written(b"", edit.losses, int(had_items.sum()))
        old = self.cohorts.readings.at(rows)
        if marks := {at: name for at, name in options.marks.items() if at not in self.marked}:
            places = self.cohorts.starts[self.sentences[list(marks)]]
            comments = [self.printed_comment(f"# newdoc id = {one_line(name)}") for name in marks.values()]
            order = np.append(old.starts, places).argsort()
            old = Ranges(old.data, np.append(old.starts, places), np.append(old.ends, places)).at(order)
            new = Ranges.of_texts(strings(new) + comments).at(order)
        return written._replace(data=spliced(old, new) if len(old.starts) else self.chunk.data)

    def _replacement(self, entities: Annotation, key: str) -> ItemEdit:
        """Return the edit that replaces all items under the key."""
        item_of, items = tags.items_of(entities, self.sentences, key)
        changed = item_of > 0
        changed[self.cohorts.bounds.searchsorted(np.flatnonzero(self._has_items(self.readings, key)), "right") - 1] = (
            True
        )
        return ItemEdit(key, np.flatnonzero(changed), item_of[changed], ["", *items[1:]], {})

    def _has_items(self, readings: Column, key: str) -> Ints:
        return judged(readings, ("has", key), lambda text: key in text and self.retagged(text, key, []) != text)


class CohortReader(Reader):
    """Reads a stream, ending its sentences by the signs that its head shows to be in use."""

    scan_type: type[CohortScan]

    def __init__(self, head: str, source: CorpusFile) -> None:
        self._sentence_ends, sample = SentenceEnds(), list[Analysis]()
        with suppress(RulenercError):  # reported when the file is read
            data = head[:_SURVEYED_CHARACTERS].encode()
            if len(head) > _SURVEYED_CHARACTERS:
                data = data[self.scan_type.whole_tokens(data)]
            first = self.scan_type(source, SentenceEnds(), Chunk(data, Vocabularies()))
            sample = list(map(first.analysis, strings(first.cohorts.readings.at(first.cohorts.bounds[:-1][:300]))))
            self._sentence_ends = _sentence_ends(first, has_ids="# sent_id" in head)
        self.source = source._replace(tagset=choose_tagset(source.read_options, sample))

    def parse(self, chunk: Chunk) -> Content:
        """Find the tokens and their readings."""
        return self.scan_type(self.source, self._sentence_ends, chunk).content()

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Parse the end of the window or, if that has no place to split, all of it."""
        for tail in (0,) if whole_documents else (_TAIL_BYTES, 0):
            part = self.scan_type.whole_tokens(window.data, tail)
            split = self.split_by_parsing(window._replace(data=window.data[part]), whole_documents)
            if split.offset:
                return split._replace(offset=int(part.start) + split.offset)
        return ChunkEnd()


def retagged_readings(
    readings: Column, bounds: Ints, edit: ItemEdit, retagged: Callable[[str, str, list[str]], str]
) -> tuple[Longs, Ranges]:
    """Return the rows of the edited tokens' readings, and their new texts. Each distinct one is made once."""
    firsts, ends = bounds[edit.tokens], bounds[edit.tokens + 1]
    rows = numbers_between(firsts, ends)
    packed = readings.codes[rows].astype(np.int64) << 32 | edit.item_of.repeat(ends - firsts)
    pairs, codes = np.unique(packed, return_inverse=True)
    texts = strings(readings.vocabulary.ranges((pairs >> 32).astype(np.int32)))
    items: list[list[str]] = [edit.items[code].split("|") if code else [] for code in (pairs & 0xFFFFFFFF).tolist()]
    new = [retagged(text, edit.key, added) for text, added in zip(texts, items, strict=True)]
    return rows, chosen(new, codes.astype(np.int32))


def own_tags(part: Part) -> list[str]:
    """Return a part's tags, without those that hold entities or spacing."""
    return [tag for tag in part.tags if not _ITEM.fullmatch(tag)]


def lemma_of(parts: list[Part]) -> str:
    """Return the lemma of a reading's stem, without the `*` of an unknown word."""
    return parts[0].lemma[1:] if _is_unknown(parts) else parts[0].lemma


def _is_unknown(parts: list[Part]) -> bool:
    return len(parts[0].lemma) > 1 and parts[0].lemma[0] == "*" and all(map(_ADDED.match, own_tags(parts[0])))


def _all_tags(parts: list[Part]) -> str:
    return "|".join(tag for part in parts for tag in part.tags)


def _xpos(parts: list[Part]) -> str:
    merged = dict.fromkeys(tag for part in parts for tag in own_tags(part))
    return next((tag.removeprefix(XPOS_PREFIX) for tag in merged if tag.startswith(XPOS_PREFIX)), ",".join(merged))


def _sentence_ends(head: CohortScan, has_ids: bool) -> SentenceEnds:
    """Decide from a stream's head which gaps end a sentence, and whether punctuation must."""
    gaps, final, breaks = head.gap_kinds(), head.has_final_tag(), SentenceEnds().gaps
    ends = final | head.is_stop()
    before_line_breaks = ends[:-1][gaps[1:] & LINE_BREAK > 0]
    if len(before_line_breaks) and before_line_breaks.mean() >= 0.7:
        breaks |= LINE_BREAK
    # Without delimiters, CG-3 ends a window every few hundred tokens, wherever that falls.
    if 10 * np.count_nonzero(gaps & WINDOW_BREAK) < np.count_nonzero(ends):
        breaks &= ~WINDOW_BREAK
    has_marks = final.any() or has_ids or (gaps[1:] & breaks & (WINDOW_BREAK | SENTENCE_BREAK)).any()
    return SentenceEnds(breaks, punctuation=not has_marks)
