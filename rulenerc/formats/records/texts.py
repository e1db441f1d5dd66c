"""Records that each hold an untokenized document, with entities by their characters.

The texts of a chunk are joined and tokenized in one call. Each starts a document, so nothing runs from one to the next.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, groupby
from operator import attrgetter
from typing import Any

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, EntityKey, keys_of_characters
from rulenerc.corpus.columns import Tokens
from rulenerc.formats.chunks import ChunkContext
from rulenerc.formats.reader import Content, Gold, Record, RetagOptions, Text, Written
from rulenerc.formats.records.layout import COMMENT_KEYS, Layout
from rulenerc.formats.records.spans import RELATIONS, Place, Span, SpanLists, offsets, prodigy
from rulenerc.formats.records.spans.label_studio import DATA
from rulenerc.formats.records.table import as_list, name_in
from rulenerc.formats.registry import Holds
from rulenerc.formats.text.running import PlainText, RunningTextReader

_SEPARATOR = "\n\n"
_ID_KEYS = ("id", "_id", "idx", *COMMENT_KEYS["newdoc"][1:], "pmid")


class Texts:
    """The texts of a chunk. `_rows` are the records that are read, and `_starts` their offsets in the joined text."""

    def __init__(self, lists: SpanLists, layout: Layout) -> None:
        self._lists, self._layout, self._table, self._source = lists, layout, lists.table, lists.source
        self._texts = self._read_texts()
        self._declined = lists.left_out()
        self._rows = [row for row, text in enumerate(self._texts) if text.strip() and row not in self._declined]
        sizes = (len(self._texts[row]) + len(_SEPARATOR) for row in self._rows)
        self._starts = np.array(list(accumulate(sizes, initial=0)), np.int64)
        self._string = _SEPARATOR.join([*map(self._texts.__getitem__, self._rows), ""])
        self._scales: dict[int, offsets.Scale] = {}
        self._may_be_padded = self._string.startswith(" ") or f"{_SEPARATOR} " in self._string
        try:
            self._string.encode()
        except UnicodeEncodeError as failure:
            row = self._rows[self._starts.searchsorted(failure.start, "right") - 1]
            raise self._table.problem(
                "the text has half of a UTF-16 surrogate pair", row, "is the text truncated?"
            ) from None

    def _read_texts(self) -> list[str]:
        table, key = self._table, self._layout.key
        texts: list[Any]
        if self._layout.kind == "label-studio":
            texts = [data.get(key, ...) if isinstance(data, dict) else ... for data in table.values(DATA)]
        else:
            texts = [text if has else ... for text, has in zip(table.values(key), table.has(key).tolist(), strict=True)]
        for row, text in enumerate(texts):
            if type(text) is not str:
                if text is not None and text == text:  # pandas writes NaN for none
                    raise table.problem(
                        f"this record has no text under '{key}'", row, "choose another key with --text-key"
                    )
                texts[row] = ""
        return texts

    def content(self) -> Content:
        """Tokenize the texts."""
        table, lists, starts = self._table, self._lists, self._starts.tolist()
        ids = table.values(*table.present(_ID_KEYS))
        if self._layout.kind == "label-studio":
            ids = [data.get("id") if own is None else own for own, data in zip(ids, table.values(DATA), strict=True)]
        names = dict(zip(starts, (name_in(ids[row]) for row in self._rows), strict=False))
        text = PlainText(self._string, "", documents=names, by_lines=self._source.format == "pubtator")
        adjust = None
        if isinstance(lists, prodigy.ProdigySpans) and prodigy.has_token_offsets(table):
            adjust = partial(self._own_tokens, lists.tokens)
        chunk = table.chunk._replace(context=ChunkContext())
        return self._in_records(RunningTextReader("", self._source).content(chunk, text, adjust=adjust), True)

    def _own_tokens(self, listed: prodigy.ListedTokens, words: Any) -> tuple[Longs, Longs, Longs]:
        """Put the tokens that records list in place of the tokenizer's, whose sentences stay."""
        counts, starts, ends = listed.offsets(self._rows, self._texts)
        shifts = self._starts[:-1].repeat(counts)
        own = prodigy.without_blanks(starts + shifts, ends + shifts, *words[:2])
        stays = counts[self._starts.searchsorted(words.starts, "right") - 1] == 0
        firsts, lasts = (
            np.sort(np.append(given, found[stays]), kind="stable") for given, found in zip(own, words[:2], strict=True)
        )
        openings = firsts.searchsorted(np.append(words.starts[words.sentences[:-1]], self._starts))
        return firsts, lasts, np.unique(openings)

    def _in_records(self, content: Content, reads_gold: bool = False) -> Content:
        """Return the content of the joined text, with lines, offsets and entities that refer to the records."""
        assert content.text and content.aligned
        text, aligned = content.text(), content.aligned
        firsts = text.starts.searchsorted(self._starts)  # each record's first token
        shifts = self._starts[:-1].repeat(np.diff(firsts))
        text = text._replace(reported_starts=text.starts - shifts, reported_ends=text.ends - shifts)
        sentences = content.sentences.searchsorted(firsts).tolist()
        unannotated = set(self._lists.unannotated() if self._source.read_options.role == "reference" else ())
        numbers = [number for number, row in enumerate(self._rows) if row in unannotated] if unannotated else []
        return content._replace(
            unannotated=[sentence for number in numbers for sentence in range(*sentences[number : number + 2])],
            lines=self._table.lines[self._rows].repeat(np.diff(firsts)),
            line_count=self._table.line_count,
            gold=cache(lambda: self._gold(text)) if reads_gold else content.gold,
            retag=lambda tokens, entities, options: self._retag(text, tokens, entities, options),
            text=lambda: text,
            characters=0,
            aligned=lambda entities: self._in_records(aligned(entities)),
            records=lambda: self._records(sentences),
            count_extras=self._count_extras,
        )

    def _placed(self, key: str, text: Text) -> tuple[list[Span], list[EntityKey | None]]:
        """Return the spans under a key, and where each lies on the tokens."""
        spans, entities = self._lists.spans(key, self._rows), []
        shifts = dict(zip(self._rows, self._starts.tolist(), strict=False)) if spans else {}
        for row, group in groupby(spans, attrgetter("record")):
            own, string, shift = list(group), self._texts[row], shifts[row]
            scale: offsets.Scale = range(len(string) + 1)
            padding = len(string) - len(string.lstrip(" "))
            if padding or not offsets.is_even(string):
                stated = [(span.start, span.end, span.text) for span in own]
                scale = self._scales[row] = offsets.best_scale(string, stated, self._lists.unit, padding)
            for _, item, start, end, label, stated_text, _ in own:
                if not 0 <= start <= end < len(scale):
                    message = (
                        f"the span from {start} to {end} is not within the text, which has {len(string)} characters"
                    )
                    raise self._table.item_problem(message, row, item)
                first, last = scale[start], scale[end]
                if stated_text is not None and not offsets.is_same_text(covered := string[first:last], stated_text):
                    message = f"the text has {covered[:60]!r} from {start} to {end}, and not {stated_text[:60]!r}"
                    raise self._table.item_problem(message, row, item, "was it changed after it was annotated?")
                entities.append((shift + first, shift + last, label))
        return spans, keys_of_characters(entities, text.starts, text.ends)

    def _gold(self, text: Text) -> Gold:
        spans, keys = self._placed(self._lists.gold_key(), text)
        return Gold(Annotation.of_keys(keys, {index: span.fields for index, span in enumerate(spans) if span.fields}))

    def _retag(self, text: Text, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        if entities is None:
            return Written(self._table.chunk.data)
        if options.key == self._layout.key:
            raise self._lists.overwriting(options.key)
        placed = cache(lambda key: self._placed(key, text))
        is_even = offsets.is_even(self._string) and not self._may_be_padded
        if not is_even:
            placed(self._lists.output_key(options))  # which finds their units
        starts, ends = entities.character_offsets(text.starts, text.ends)
        numbers = self._starts.searchsorted(starts, "right") - 1
        covered = [self._string[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        bounds = ((edges - self._starts[numbers]).tolist() for edges in (starts, ends))
        places: list[Place] = list(zip(np.array(self._rows, np.int64)[numbers].tolist(), *bounds, covered, strict=True))
        if not is_even:
            places = list(map(self._in_units, places))
        edit = self._lists.edit(entities, places, placed, self._rows, options)
        return Written(self._table.edited(edit.changes, edit.names), edit.losses, edit.replaced)

    def _in_units(self, place: Place) -> Place:
        row, start, end, covered = place
        if row not in self._scales:
            self._scales[row] = offsets.scale_of(self._texts[row], self._lists.unit)
        return row, offsets.in_units(self._scales[row], start), offsets.in_units(self._scales[row], end), covered

    def _other_values(self) -> list[dict[str, Any]]:
        key = self._layout.key
        others = self._table.other_values((key, RELATIONS, *self._lists.own_keys()))
        if self._layout.kind == "label-studio":
            for other, data in zip(others, self._table.values(DATA), strict=True):
                other |= {name: value for name, value in data.items() if name != key}
        return others

    def _records(self, sentences: Sequence[int]) -> list[Record]:
        others = self._other_values()
        bounds = zip(self._rows, sentences, sentences[1:], strict=False)
        return [Record(first, self._texts[row], others[row]) for row, first, end in bounds if first < end]

    def _count_extras(self, holds: Holds) -> Mapping[str, int]:
        lost = Counter({"record(s) without text": self._table.size - len(self._rows) - len(self._declined)})
        lost["relation(s)"] = sum(len(as_list(value)) for value in self._table.values(RELATIONS))
        if not holds.other_keys:
            others = self._other_values()
            keys = (key for row in self._rows for key, value in others[row].items() if value not in (None, "", [], {}))
            lost.update(f"value(s) of {key!r}" for key in keys if key not in _ID_KEYS)
        return lost
