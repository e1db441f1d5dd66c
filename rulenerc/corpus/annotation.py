"""Entities as they were marked: nested, with fields, and exact to the character.

Grammars work on tokens and within sentences, but gold need not. In `<LOC>London</LOC>-proof`, the entity ends inside
the token `London-proof`, and `<ORG>Yahoo! Japan</ORG>` runs over a guessed sentence end. An `Annotation` holds such
entities unchanged. `Annotation.as_input` is the simpler view that grammars get as `@input`, and `Annotation.passed_on`
leads from that view back to the entities themselves.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import itemgetter

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error
from rulenerc.tuples import NamedTuple

MAX_LEVELS = 200

EntityKey = tuple[int, int, str, int, int]  # the first token, the end, the label, and the two trims


class Annotation(NamedTuple):
    """Entities sorted by their start, the longer first.

    `spans` has the tokens that each entity touches, in one sentence or several. `trims` has a row for each: how many
    characters of its first token lie before it, and how many of its last token after it. So `London` in `London-proof`
    has the trims (0, 6). `trims` is None where all entities consist of whole tokens.

    `fields` holds named values by row. `origins` names the rules that `spans.origin` numbers. `ill_formed` flags the
    entities whose tags break their scheme, such as one that opens with `I-`; it is None where there are no tags.
    """

    spans: Spans
    origins: Sequence[Origin] = ()
    fields: Mapping[int, Mapping[str, str]] = {}
    trims: Ints | None = None
    ill_formed: Mask | None = None

    @staticmethod
    def of(result: Result) -> Annotation:
        """Return what a grammar found, as entities of whole tokens."""
        return Annotation(result.spans, result.origins, result.fields)

    @staticmethod
    def of_characters(
        entities: Sequence[tuple[int, int, str]],
        starts: Longs,
        ends: Longs,
        fields: Mapping[int, Mapping[str, str]] = {},
    ) -> Annotation:
        """Place entities given by character offsets on the tokens with these offsets. `fields` goes by their index.

        White space at an entity's edge is ignored. Repeats, and entities that touch no token, are left out.
        """
        return Annotation.of_keys(keys_of_characters(entities, starts, ends), fields)

    @staticmethod
    def of_keys(keys: Sequence[EntityKey | None], fields: Mapping[int, Mapping[str, str]] = {}) -> Annotation:
        """Return the entities with these keys, each once. `fields` goes by the index of the key."""
        distinct = list(dict.fromkeys(filter(None, keys)))
        start, end, head, tail = (_numbers(distinct, place).astype(np.int32) for place in (0, 1, 3, 4))
        numbers = {label: number for number, label in enumerate(sorted(set(map(itemgetter(2), distinct))))}
        label = np.array([numbers[key[2]] for key in distinct], np.int32)
        by_key = {keys[index]: values for index, values in fields.items()}
        by_row = {row: by_key[key] for row, key in enumerate(distinct) if key in by_key} if fields else {}
        trims = np.column_stack((head, tail)) if head.any() or tail.any() else None
        unsorted = Annotation(Spans.plain(start, end, label, list(numbers)), (), by_row, trims)
        return unsorted.at(np.lexsort((label, tail, head, -end, start)))

    @staticmethod
    def joined(parts: Sequence[Annotation], offsets: Sequence[int] | None = None) -> Annotation:
        """Return the entities of all parts, sorted. Each part's tokens are moved on by its offset, if given."""
        spans, fields, rows = list[Spans](), dict[int, Mapping[str, str]](), 0
        for part, offset in zip(parts, offsets or [0] * len(parts), strict=False):
            spans.append(part.spans.shifted(offset))
            fields.update((rows + row, values) for row, values in part.fields.items())
            rows += part.spans.size
        trims = ill_formed = None
        if any(part.trims is not None for part in parts):
            trims = np.concatenate([part.trim_pairs() for part in parts])
        if any(part.ill_formed is not None for part in parts):
            flags = (np.zeros(part.spans.size, bool) if part.ill_formed is None else part.ill_formed for part in parts)
            ill_formed = np.concatenate(list(flags))
        origins = next((part.origins for part in parts if part.origins), ())
        whole = Annotation(Spans.joined(spans), origins, fields, trims, ill_formed)
        if trims is None:
            return whole.at(whole.spans.keys().argsort(kind="stable"))
        return whole.at(np.lexsort((trims[:, 1], trims[:, 0], whole.spans.keys())))

    def at(self, rows: Longs | Ints | Mask) -> Annotation:
        """Return the entities that these row numbers, or this mask, select."""
        numbers = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        old_rows = numbers.tolist() if self.fields else []
        return Annotation(
            self.spans.at(numbers),
            self.origins,
            {row: self.fields[old] for row, old in enumerate(old_rows) if old in self.fields},
            None if self.trims is None else self.trims[numbers],
            None if self.ill_formed is None else self.ill_formed[numbers],
        )

    def trim_pairs(self) -> Ints:
        """Return `trims`, with zeros in place of None."""
        return np.zeros((self.spans.size, 2), np.int32) if self.trims is None else self.trims

    def keys(self) -> list[EntityKey]:
        """Return a value for each entity that equals another's only if their bounds and labels are exactly alike."""
        spans, (heads, tails) = self.spans, self.trim_pairs().T.tolist()
        labels = map(spans.labels.__getitem__, spans.label.tolist())
        return list(zip(spans.start.tolist(), spans.end.tolist(), labels, heads, tails, strict=True))

    def character_offsets(self, starts: Longs, ends: Longs) -> tuple[Longs, Longs]:
        """Return where each entity starts and ends in a text whose tokens have these offsets."""
        trims = self.trim_pairs()
        return starts[self.spans.start] + trims[:, 0], ends[self.spans.end - 1] - trims[:, 1]

    def is_aligned(self, sentences: Ints) -> Mask:
        """Flag the entities that are whole tokens of one sentence. No rule can match any other exactly."""
        within: Mask = self.spans.end <= _sentence_ends(self.spans.start, sentences)
        return within if self.trims is None else within & ~self.trims.any(axis=1)

    def outermost(self) -> Annotation:
        """Return the entities that `outermost` keeps."""
        return self.at(_outermost_rows(self.spans)) if self.spans.overlapping() else self

    def levels(self) -> list[Annotation]:
        """Return sets of entities that share no token: the outermost, then the outermost of the rest, and so on."""
        if not self.spans.overlapping():
            return [self]
        rows: list[list[int]] = []
        free_from: list[int] = []
        for row, (start, end) in enumerate(zip(self.spans.start.tolist(), self.spans.end.tolist(), strict=True)):
            level = next((level for level, free in enumerate(free_from) if free <= start), len(rows))
            if level == MAX_LEVELS:
                name, path, line = self.origins[self.spans.origin[row]] if self.spans.origin[row] >= 0 else ("", "", 0)
                among = f", including those of '{name}'" if name else ""
                hint = "resolve overlaps in the last phase, with a policy such as 'longest'"
                raise error(f"entities overlap more than {MAX_LEVELS} deep{among}", Location(path, line), hint)
            if level == len(rows):
                rows.append([])
                free_from.append(0)
            rows[level].append(row)
            free_from[level] = end
        return [self.at(np.array(level)) for level in rows]

    def as_input(self, sentences: Ints) -> Spans:
        """Return the view `@input`: the tokens that each outermost entity touches in its first sentence."""
        spans = self.outermost().spans
        return spans._replace(end=np.minimum(spans.end, _sentence_ends(spans.start, sentences)))

    def passed_on(self, found: Result, sentences: Ints, nested: bool = False) -> Annotation:
        """Return what a grammar found, with the original entity in place of each span that it passed on from `@input`.

        Such a span has no origin, and the bounds and label of one in `as_input`. With `nested`, it brings along the
        entities that start within the original, which `@input` does not show; so does a rule's exact match of one.
        """
        outer, seen = _outermost_rows(self.spans), self.as_input(sentences)
        numbers = {span: number for number, span in enumerate(seen.triples())}
        matched = np.array([numbers.get(span, -1) for span in found.spans.triples()], np.int64)
        is_passed = (matched >= 0) & (found.spans.origin < 0)
        rows, own = outer[matched[is_passed]], Annotation.of(found).at(~is_passed)
        if not nested:
            originals, from_lexicons = self.at(rows), Annotation.of(found).at(is_passed).fields
            return Annotation.joined([own, originals._replace(fields={**from_lexicons, **originals.fields})])
        row_of = {key: row for row, key in enumerate(self.keys())}
        repeated = np.array([row_of.get(key, -1) for key in own.keys()], np.int64)  # noqa: SIM118
        is_kept = np.isin(_holders(self.spans), np.append(rows, repeated))
        is_kept[repeated[repeated >= 0]] = True
        new_fields = {int(repeated[row]): fields for row, fields in own.fields.items() if repeated[row] >= 0}
        originals = self._replace(fields={**self.fields, **new_fields}).at(is_kept)
        return Annotation.joined([own.at(repeated < 0), originals])

    def replaced(self, start: int, end: int, label: str) -> Annotation:
        """Return these entities after a user has given tokens a label, or removed theirs with an empty one.

        If an entity has just these tokens, it alone is relabelled or removed, at any depth. Relabelling keeps its
        characters and its fields. Otherwise every outermost entity that touches the tokens goes, with those within it.
        """
        spans = self.spans
        exact = np.flatnonzero((spans.start == start) & (spans.end == end))[:1]
        if len(exact) and not label:
            return self.at(np.arange(spans.size) != exact[0])
        if len(exact):
            labels = sorted({*spans.labels, label})
            spans = spans.with_labels(labels)
            spans.label[exact] = labels.index(label)
            return self._replace(spans=spans)
        holders = _holders(spans)
        touched = holders[(spans.start < end) & (spans.end > start)]
        added = Annotation(Spans.of([(start, end, label)] if label else []))
        return Annotation.joined([self.at(~np.isin(holders, touched)), added])


def outermost(spans: Spans) -> Spans:
    """Return spans that do not overlap, sorted. The one that starts first wins, then the longer, then the earlier row.

    Of (0, 3), (2, 4) and (3, 5), the first and the third stay.
    """
    spans = spans.at(spans.keys().argsort(kind="stable"))
    return spans.at(_outermost_rows(spans)) if spans.overlapping() else spans


def keys_of_characters(entities: Sequence[tuple[int, int, str]], starts: Longs, ends: Longs) -> list[EntityKey | None]:
    """Return the key that each entity, given by character offsets, has on these tokens; None if it touches none."""
    if not len(starts):
        return [None] * len(entities)
    opening, closing = _numbers(entities, 0), _numbers(entities, 1)
    firsts, lasts = ends.searchsorted(opening, "right"), starts.searchsorted(closing)
    heads = np.maximum(0, opening - starts.take(firsts, mode="clip")).tolist()
    tails = np.maximum(0, ends.take(lasts - 1, mode="clip") - closing).tolist()
    labels = map(itemgetter(2), entities)
    keys: list[EntityKey | None] = list(zip(firsts.tolist(), lasts.tolist(), labels, heads, tails, strict=True))
    for index in np.flatnonzero((firsts >= lasts) | (opening >= closing)).tolist():
        keys[index] = None
    return keys


def _numbers(rows: Sequence[tuple[object, ...]], place: int) -> Longs:
    """Return the number that each tuple has in this place."""
    return np.fromiter(map(itemgetter(place), rows), np.int64, len(rows))


def _outermost_rows(spans: Spans) -> Longs:
    """Return the rows of the outermost spans, among sorted ones."""
    if not spans.overlapping():
        return np.arange(spans.size)
    rows, free_from = [], 0
    for row, (start, end) in enumerate(zip(spans.start.tolist(), spans.end.tolist(), strict=True)):
        if start >= free_from:
            rows.append(row)
            free_from = end
    return np.array(rows)


def _holders(spans: Spans) -> Longs:
    """Return for each of the sorted spans the row of the outermost one that it starts in, which may be its own."""
    outer = _outermost_rows(spans)
    return outer[outer.searchsorted(np.arange(spans.size), "right") - 1]


def _sentence_ends(tokens: Ints, sentences: Ints) -> Ints:
    return sentences[sentences.searchsorted(tokens, "right")]
