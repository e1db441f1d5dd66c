"""What CG-3 and Apertium streams share: tokens with several readings, each of one or more parts.

A reading is interned whole and taken apart once, however often it occurs.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.columns import EMPTY, Column, owners
from rulenerc.corpus.result import Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError
from rulenerc.formats import block, tags, writer
from rulenerc.formats.block import CorpusFile
from rulenerc.formats.concat import chosen, concat_rows, judged, sparse, spelled, spliced, strings, translated
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.preprocess.tagset import Analysis, Tagset, choose_tagset
from rulenerc.formats.writer import one_line
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges

# What lies between two tokens.
LINE_BREAK, WINDOW_BREAK, SENTENCE_BREAK, NEW_DOCUMENT = 1, 2, 4, 8
_FINAL_TAGS = frozenset(("sent", "<<<"))
_ITEM = re.compile(r"[\w:-]+(?:\.\w+)+=.*|[\w:-]+=[BIESLU][-_].+|(?:NER|NE|ner|ne|name)=.*|SpaceAfter=No")
# What CG-3 adds even to an unknown word: functions, dependencies, relations, weights and traces.
_ADDED = re.compile(r"[@#<>]|[A-Z]+(?:\(.*\))?:")
_SUPERBLANK_OR_SPACE = r"(?m)(?<!\\)\[(?:\\.|[^\]\\])*+\]+|[\s\0\ufeff]"
_XPOS = "xpos="
_TAIL_BYTES = 20_000
_SURVEYED_CHARACTERS = 30_000


class Part(NamedTuple):
    lemma: str
    tags: list[str]


class StreamLayout(NamedTuple):
    """What ends a sentence, besides a tag that says so."""

    gaps: int = WINDOW_BREAK | SENTENCE_BREAK | NEW_DOCUMENT
    punctuation: bool = False


class Block(block.Block):
    """A format's `_split` sets `readings`, `offsets`, `lines` and these."""

    stem: re.Pattern[str]  # finds the lemma of a plain, known stem
    readings: Ints
    _forms: Column
    _texts: Ranges  # of the readings
    _ends: Ints  # of the tokens

    @staticmethod
    def parts(reading: str) -> list[Part]:
        """The stem first."""
        raise NotImplementedError

    @staticmethod
    def retagged(reading: str, key: str, items: list[str]) -> str:
        raise NotImplementedError

    @staticmethod
    def _gap_kind(gap: str) -> int:
        raise NotImplementedError

    @classmethod
    def _whole_tokens(cls, data: bytes, tail: int = 0) -> slice:
        """Without the last token, which may be cut; with a `tail`, only about that many bytes."""
        raise NotImplementedError

    def _split(self) -> None:
        raise NotImplementedError

    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        data = head[:_SURVEYED_CHARACTERS].encode()
        layout, sample = StreamLayout(), list[Analysis]()
        with suppress(RulenercError):  # reported when the file is read
            data = data[cls._whole_tokens(data)] if len(head) > _SURVEYED_CHARACTERS else data
            first = cls(data, Vocabularies(), CorpusFile(layout=layout))
            sample = [_analysis(cls.parts(text)) for text in strings(first._texts.at(first.readings[:-1][:300]))]
            gaps, final, stops = first._gap_kinds(), first._tagged_final(), first._stops()
            at_breaks = (final | stops)[:-1][gaps[1:] & LINE_BREAK > 0]
            breaks = layout.gaps | (LINE_BREAK if len(at_breaks) and at_breaks.mean() >= 0.7 else 0)
            # Without delimiters, CG-3 ends a window every few hundred tokens, wherever that falls.
            if 10 * np.count_nonzero(gaps & WINDOW_BREAK) < np.count_nonzero(final | stops):
                breaks &= ~WINDOW_BREAK
            layout = StreamLayout(
                breaks, not (final.any() or "# sent_id" in head or (gaps[1:] & breaks & ~LINE_BREAK).any())
            )
        return source._replace(layout=layout, tagset=choose_tagset(source.read_options, sample))

    @classmethod
    def last_cut(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        for tail in (0,) if whole_documents else (_TAIL_BYTES, 0):
            part = cls._whole_tokens(data, tail)
            if cut := cls._cut_by_parsing(data[part], coded, source, whole_documents):
                return int(part.start) + cut
        return 0

    def _parse(self) -> None:
        self._split()
        self.analyses = self._coded(f"{self.source.format} readings", self._texts)
        layout: StreamLayout = self.source.layout
        gaps = self._gap_kinds()
        opens = gaps & layout.gaps > 0
        final = self._tagged_final() | (layout.punctuation and self._stops())
        opens[1:] |= final[:-1] & ~final[1:]
        opens[:1] = True
        self.sentences = np.append(np.flatnonzero(opens), len(opens)).astype(np.int32)
        self.marked = self.sentences.searchsorted(np.flatnonzero(gaps & NEW_DOCUMENT)).tolist()

    def _gaps(self) -> Column:
        """What precedes each token."""
        starts = np.concatenate((np.zeros(1, np.int32), self._ends))[:-1]
        return self._coded(f"{self.source.format} gaps", Ranges(self.bytes, starts, self.offsets))

    def _gap_kinds(self) -> Ints:
        return judged(self._gaps(), "kind", self._gap_kind)

    def _tagged_final(self) -> Mask:
        def is_final(text: str) -> bool:
            return ("sent" in text or "<<<" in text) and any(_FINAL_TAGS & set(part.tags) for part in self.parts(text))

        return judged(self.analyses.at(self.readings[:-1]), "final", is_final) > 0

    def _stops(self) -> Mask:
        return judged(self._forms, "stop", lambda form: not form.strip(".!?…")) > 0

    def _end_of(self, token: int) -> int:
        return int(self._ends[token])

    def _column(self, name: str) -> Column:
        if name == "form":
            return self._forms.at(owners(self.readings))
        tagset = self.source.tagset or Tagset()
        describe: Callable[[list[Part]], str] | None = {
            "lemma": lemma_of,
            "upos": lambda parts: tagset.upos(_analysis(parts)),
            "feats": lambda parts: tagset.feats(_analysis(parts)),
            "xpos": _xpos,
            "misc": lambda parts: "|".join(tag for part in parts for tag in part.tags),
        }.get(name)
        if describe is None:
            return super()._column(name)
        key = name, tagset.name
        readings = self.analyses if name == "lemma" else self._without_stems
        return translated(readings, self.vocabularies[name], key, lambda text: describe(self.parts(text)) or EMPTY)

    @cached_property
    def _described(self) -> Column:
        """The readings, each with the tags that its token has for all of them."""
        return self.analyses

    @cached_property
    def _without_stems(self) -> Column:
        """Far fewer distinct values, with the same tags."""
        into, stem = self.vocabularies[f"{self.source.format} tags"], self.stem.sub
        return translated(self._described, into, "without stem", lambda text: stem("x", text, 1))

    def text_between_tokens(self) -> int:
        unseen = _SUPERBLANK_OR_SPACE + r"|^[#<;].*|^:(?:\\n)*" * (self.source.format == "cg3")
        return int(judged(self._gaps(), "visible", lambda gap: bool(re.sub(unseen, "", gap))).sum())

    def filled(self, name: str) -> int:
        return self.size if name in ("lemma", "xpos") else 0

    def tagged(self, result: Result) -> bytes:
        """Each reading of a token gets its tags, so that they outlive disambiguation."""
        key = self.source.read_options.key
        tags.check_labels(result.spans, tags.CONTROL_OR_ODD_SPACE, "a stream of readings")
        item_of, items = tags.items_of(result, self.size, key)
        item_of = item_of.repeat(np.diff(self.readings))
        old = judged(self.analyses, ("has", key), lambda text: key in text and self.retagged(text, key, []) != text)
        self.replaced_tags = int(old[self.readings[:-1]].sum())
        rows = np.flatnonzero(old | item_of)
        pairs, codes = np.unique(self.analyses.codes[rows].astype(np.int64) << 32 | item_of[rows], return_inverse=True)
        texts = strings(self.analyses.vocabulary.ranges((pairs >> 32).astype(np.int32)))
        wanted: list[list[str]] = [items[item].split("|") if item else [] for item in (pairs & 0xFFFFFFFF).tolist()]
        new = [self.retagged(text, key, added) for text, added in zip(texts, wanted, strict=True)]
        return spliced(self._texts.at(rows), chosen(new, codes.astype(np.int32)))


def own_tags(part: Part) -> list[str]:
    """Without those that hold entities or spacing."""
    return [tag for tag in part.tags if not _ITEM.fullmatch(tag)]


def _is_unknown(parts: list[Part]) -> bool:
    return len(parts[0].lemma) > 1 and parts[0].lemma[0] == "*" and all(map(_ADDED.match, own_tags(parts[0])))


def lemma_of(parts: list[Part]) -> str:
    return parts[0].lemma[_is_unknown(parts) :]


def _analysis(parts: list[Part]) -> Analysis:
    """A tagset also sees each ending's own lemma, as `+ko`, and whether the analyser knew the word."""
    if _is_unknown(parts):
        return [["(Unknown)" if parts[0].lemma[1].isupper() else "(unknown)", *own_tags(parts[0])]]
    return [own_tags(parts[0]), *([f"+{part.lemma}", *own_tags(part)] for part in parts[1:])]


def _xpos(parts: list[Part]) -> str:
    merged = dict.fromkeys(tag for part in parts for tag in own_tags(part))
    return next((tag.removeprefix(_XPOS) for tag in merged if tag.startswith(_XPOS)), ",".join(merged))


class Writer(writer.Writer):
    """Writes the stream without entities, and has the format's own block add them."""

    kind: type[Block]
    token_end: str
    sentence_end: str

    @staticmethod
    def token(form: str) -> str:
        raise NotImplementedError

    @staticmethod
    def reading(parts: list[Part]) -> str:
        raise NotImplementedError

    @staticmethod
    def comment(text: str) -> str:
        raise NotImplementedError

    def write(self, block: block.Block, result: Result) -> bytes:
        if not block.size:
            return b""
        cells, rows = block.vocabularies["cells"], block.tokens.row_bounds()
        firsts = rows[block.sentences]
        documents, starts = self.new_documents(block), {}
        for sentence, name in enumerate(self.sentence_ids(block)):
            document = self.comment(f"# newdoc id = {one_line(documents[sentence])}") if sentence in documents else ""
            starts[int(firsts[sentence])] = document + self.comment(f"# sent_id = {one_line(name)}")
        forms = spelled(translated(block.column("form"), cells, ("token", self.format), self.token))
        later = np.ones(rows[-1], np.bool_)
        later[rows[:-1]] = False
        forms.ends[later] = forms.starts[later]
        endings = np.zeros(rows[-1], np.int32)
        endings[rows[1:] - 1], endings[firsts[1:] - 1] = 1, 2
        closers = chosen(["", self.token_end, self.sentence_end], endings)
        data = concat_rows(sparse(starts, rows[-1]), forms, spelled(self._readings(block)), closers).data.tobytes()
        return self.kind(
            data, Vocabularies(), CorpusFile("", self.format, ReadOptions(self.key), None, StreamLayout())
        ).tagged(result)

    def _readings(self, source: block.Block) -> Column:
        cells, key = source.vocabularies["cells"], ("reading", self.format)
        if isinstance(source, Block) and not source.source.read_options.tags_words:

            def reprinted(text: str) -> str:
                return self.reading([Part(part.lemma, own_tags(part)) for part in source.parts(text)])

            return translated(source._described, cells, key, reprinted)
        columns = (translated(source.column(name), cells, "one line", one_line) for name in block.TAGGED_COLUMNS)
        rows = concat_rows(*(part for column in columns for part in (spelled(column), "\t")))
        joined = source.vocabularies["analyses"]
        return translated(Column(joined.intern(rows), joined), cells, key, self._from_columns)

    def _from_columns(self, row: str) -> str:
        lemma, upos, xpos, feats, _ = row.split("\t")
        found = [upos, *feats.split("|"), EMPTY if xpos == EMPTY else _XPOS + xpos]
        return self.reading([Part(lemma or EMPTY, [tag.replace(" ", "_") for tag in found if tag not in (EMPTY, "")])])
