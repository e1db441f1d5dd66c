"""Keeps the fields of each layer of one run, and finds those of the spans of any source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from rulenerc.compiler.program import Phase, RulePhase, SourceKind, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import LINK_FIELDS, TABLE_COLUMNS
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.provenance import antecedents, recalled, same_rows
from rulenerc.lexicon.declaration import UNTYPED

RowFields = dict[int, Mapping[str, str]]
_NO_FIELDS: Mapping[str, str] = {}


class FieldStore:
    """The fields of the layers so far, by the rows of their spans. Many rows may share one mapping."""

    def __init__(self, tokens: Tokens) -> None:
        self.layers: dict[int, RowFields] = {}
        self._tokens = tokens

    def add_layer(self, context: BatchContext, phase: Phase, layer: Spans, given: RowFields) -> None:
        """Store the fields that a phase's rules have given, and for its other spans those that it passes on."""
        passed: RowFields = {}
        view, is_rule_phase = context.seen_by(phase), isinstance(phase, RulePhase)
        for rows, source, spans in antecedents(context, phase, layer, for_fields=True):
            for row, fields in zip(rows.tolist(), self.of(view, source, spans), strict=True):
                if fields and passed.setdefault(row, fields) is not fields and not is_rule_phase:
                    passed[row] = {**fields, **passed[row]}  # The layers that agree on a span all add to it.
        self.layers[phase.number] = {row: fields for row, fields in (passed | given).items() if fields}

    def of(self, context: BatchContext, source: SpanSource, spans: Spans) -> Sequence[Mapping[str, str]]:
        """Return the fields that each of these spans of a source carries."""
        while source.kind is SourceKind.MEMORY and self._may_have_fields(context, source):
            source, spans = recalled(context, source, spans)
        if not (spans.size and self._may_have_fields(context, source)):
            return [_NO_FIELDS] * spans.size
        if source.kind is SourceKind.LEXICON:
            return entry_fields(context, source, spans, without=(*TABLE_COLUMNS, *LINK_FIELDS))
        rows, by_row = same_rows(context.spans(source.unlabelled()), spans), self._by_row(source)
        return [by_row.get(row, _NO_FIELDS) for row in rows.tolist()]

    def _by_row(self, source: SpanSource) -> Mapping[int, Mapping[str, str]]:
        if source.kind is SourceKind.INPUT:
            return self._tokens.annotation().outermost().fields
        return self.layers.get(source.number, {})

    def _may_have_fields(self, context: BatchContext, source: SpanSource) -> bool:
        while source.kind is SourceKind.MEMORY and source.unlabelled() not in context.overridden:
            source = context.program.memories[source.number].source
        if source.unlabelled() in context.overridden:
            return False
        if source.kind is SourceKind.LEXICON:
            return bool(context.runtime.lexicons[source.number].field_names)
        return bool(self._by_row(source))


def entry_fields(
    context: BatchContext, lexicon: SpanSource, spans: Spans, without: Sequence[str] = ()
) -> list[Mapping[str, str]]:
    """Return the fields of the entry behind each of these spans of a lexicon. Each entry is read once."""
    read = context.runtime.lexicons[lexicon.number].fields
    by_entry: RowFields = {
        entry: {name: value for name, value in read(entry).items() if name not in without}
        for entry in distinct(spans.origin).tolist()
    }
    return list(map(by_entry.__getitem__, spans.origin.tolist()))


def link_fields(context: BatchContext, spans: Spans) -> RowFields:
    """Give each span the `id` and `name` of the first lexicon's first entry with its bounds and no other type."""
    fields: RowFields = {}
    for number in context.runtime.linking_lexicons:
        source = SpanSource(SourceKind.LEXICON, number)
        entries, others = context.spans(source), set(context.runtime.lexicons[number].field_names) - {*LINK_FIELDS}
        linked = entry_fields(context, source, entries, without=tuple(others))
        with_links = np.flatnonzero(np.fromiter(map(bool, linked), np.bool_, entries.size))
        entries = entries.at(with_links)
        untyped = spans._replace(label=np.zeros_like(spans.label), labels=[UNTYPED])
        # As unsigned numbers, the -1 of a missing row loses to any other.
        found = np.minimum(*(same_rows(entries, each).view(np.uint64) for each in (spans, untyped))).view(np.int64)
        rows = np.flatnonzero(found >= 0)
        fields = (
            dict(zip(rows.tolist(), map(linked.__getitem__, with_links[found[rows]].tolist()), strict=True)) | fields
        )
    return fields
