"""Computes the fields that a rule's outcomes list, from the captures of the rule's chosen matches.

Each reference is looked up for all the entities of an outcome at once, and a template is filled once for each
distinct combination of values. A field is left out if one of its references has no value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce

import numpy as np

from rulenerc.compiler.program import Field, Outcome, Reference, SourceKind, SpanSource
from rulenerc.corpus import attributes
from rulenerc.corpus.field_formats import NUMBER_FORMATS, formatter
from rulenerc.corpus.result import BASE, LINK_FIELDS, REFERS_TO
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.diagnostics import error
from rulenerc.engine.context import BatchContext
from rulenerc.engine.encode.value_tests import REGEX_SECONDS
from rulenerc.engine.fields import base_forms
from rulenerc.engine.fields.provenance import link, same_rows
from rulenerc.engine.fields.store import FieldStore, RowFields, entry_fields, link_fields
from rulenerc.engine.patterns.captures import CaptureReplay
from rulenerc.engine.patterns.parses import TokenRanges
from rulenerc.engine.patterns.phase import RuleRun


def given_fields(store: FieldStore, run: RuleRun, layer: Spans) -> RowFields:
    """Return the fields that the rules of a phase give the spans of its layer."""
    given: RowFields = {}
    for rule, replay in run.replays(lambda rule: any(outcome.fields is not None for outcome in rule.outcomes)):
        for outcome, spans in zip(rule.outcomes, replay.spans(), strict=True):
            if outcome.fields is not None and spans.size:
                rows = same_rows(layer, spans, same_origin=True).tolist()
                for row, fields in zip(rows, _OutcomeFields(run.context, store, replay, outcome), strict=True):
                    given.setdefault(row, fields)
    given.pop(-1, None)  # Those spans gave way to equal ones of a better rule.
    return given


class _OutcomeFields:
    """Iterates over the fields of each span of one outcome."""

    def __init__(self, context: BatchContext, store: FieldStore, replay: CaptureReplay, outcome: Outcome) -> None:
        self._context, self._store, self._replay, self._outcome = context, store, replay, outcome
        self._entities = replay.ranges_of(outcome.capture)

    def __iter__(self) -> Iterator[Mapping[str, str]]:
        fields = self._outcome.fields or ()
        names = [field.name for field in fields]

        @cache
        def mapping(*values: str) -> Mapping[str, str]:
            return {name: value for name, value in zip(names, values, strict=True) if value}

        columns = list(map(self._values, fields))
        return map(mapping, *columns) if columns else iter([mapping()] * len(self._entities.match))

    def _values(self, field: Field) -> list[str]:
        count = len(self._entities.match)
        pieces = [piece for piece in field.pieces if piece]
        columns = [[piece] * count if isinstance(piece, str) else self._formatted(piece, field) for piece in pieces]
        if len(columns) < 2:
            return columns[0] if columns else [""] * count
        return ["".join(values) if all(values) else "" for values in zip(*columns, strict=True)]

    def _formatted(self, reference: Reference, field: Field) -> list[str]:
        values = self._looked_up(reference, field.language)
        if not reference.formats:
            return values
        language = self._context.program.languages[field.language]
        steps = [formatter(name, language, REGEX_SECONDS) for name in reference.formats]
        try:
            return list(map(cache(lambda value: reduce(_apply_format, steps, value)), values))
        except TimeoutError:
            message = f"a regex in this template took more than {REGEX_SECONDS:g} second on one value"
            raise error(message, field.at, "avoid nested repetition, such as (a+)+") from None

    def _looked_up(self, reference: Reference, language: int) -> list[str]:
        """Return a reference's value for each entity. The texts of a capture's separate runs are joined by spaces."""
        entity, starts, ends = self._runs(reference.capture)
        runs = Spans.plain(starts, ends, np.zeros_like(starts), [""])
        is_sum = bool(reference.formats) and reference.formats[0] in NUMBER_FORMATS
        if not runs.size:
            texts: Sequence[str] = []
        elif reference.name is None:
            texts = base_forms.texts_of(self._context.tokens, starts, ends)
        elif reference.name == BASE:
            texts = self._base_forms(reference, runs, language)
        else:
            texts = self._members(reference, runs, is_sum)
        joins, values = is_sum or reference.name in (None, BASE), [""] * len(self._entities.match)
        for number, text in zip(entity.tolist(), texts, strict=True):
            values[number] = f"{values[number]} {text}" if joins and values[number] else text
        return values

    def _runs(self, capture: int) -> TokenRanges:
        """Return a capture's runs of tokens by entity: those inside the entity or, if none is, all of its match."""
        entities, runs = self._entities, self._replay.ranges_of(capture)
        # Runs are sorted by their match and then by their place, and do not overlap within a match.
        shifted = entities.match.astype(np.int64) << 32
        starts, ends = ((runs.match.astype(np.int64) << 32) + bounds for bounds in (runs.start, runs.end))
        first, last = starts.searchsorted(shifted + entities.start), ends.searchsorted(shifted + entities.end, "right")
        has_own = first < last
        first = np.where(has_own, first, runs.match.searchsorted(entities.match))
        last = np.where(has_own, last, runs.match.searchsorted(entities.match, "right"))
        rows = numbers_between(first, last)
        return TokenRanges(np.arange(len(first)).repeat(last - first), runs.start[rows], runs.end[rows])

    def _base_forms(self, reference: Reference, runs: Spans, language: int) -> list[str]:
        known = base_forms.no_texts(runs.size)
        for source in reference.sources:
            pool = self._context.spans(source)
            rows, _, found = link(source, pool, np.where(known == "", pool.find(runs.start, runs.end), -1))
            known[rows] = base_forms.matched_entries(self._context, source, found)
        return list(base_forms.restored(self._context, runs, known, language))

    def _members(self, reference: Reference, runs: Spans, is_sum: bool) -> list[str]:
        """Return `capture.name` for each run, from its last span that has such a field, or else from its last token.

        For a sum, all the spans give their values in turn, and each token outside them gives its form.
        """
        values = self._attribute(reference, runs)
        if not reference.sources:
            return values
        spans_at, tokens = self._spans_with_values(reference, runs), self._context.tokens
        covered = runs.token_numbers() if is_sum else runs.start[:0]
        forms = dict(zip(covered.tolist(), tokens.first_readings("form").at(covered).texts(), strict=True))
        for number, (token, end) in enumerate(zip(runs.start.tolist(), runs.end.tolist(), strict=True)):
            pieces = []
            while token < end:
                fitting = (span for span in spans_at.get(token, ()) if span[0] <= end)
                token, value = max(fitting, key=lambda span: span[0], default=(token + 1, forms.get(token, "")))
                pieces += [value] if value else []
            values[number] = " ".join(pieces if is_sum else pieces[-1:]) or values[number]
        return values

    def _attribute(self, reference: Reference, runs: Spans) -> list[str]:
        if reference.attribute is None:
            return [""] * runs.size
        readings, missing = (
            self._context.tokens.row_bounds()[runs.end - 1],
            attributes.missing_value(reference.attribute.name),
        )
        return [
            value * (value != missing) for value in self._context.attribute(reference.attribute).at(readings).texts()
        ]

    def _spans_with_values(self, reference: Reference, runs: Spans) -> dict[int, list[tuple[int, str]]]:
        """Return the end and the value of each span that starts in a run and has the field, by its start."""
        covered, found = runs.cover(self._context.tokens.size), dict[int, list[tuple[int, str]]]()
        for source in reference.sources:
            spans = self._context.spans(source)
            spans = spans.at(covered[spans.start])
            values = self._span_values(source, spans, str(reference.name))
            for start, end, value in zip(spans.start.tolist(), spans.end.tolist(), values, strict=True):
                if value:
                    found.setdefault(start, []).append((end, value))
        return found

    def _span_values(self, source: SpanSource, spans: Spans, name: str) -> Sequence[str]:
        context = self._context
        if name == "type":
            return [label for _, _, label in spans.triples()]
        if source.kind is SourceKind.LEXICON:
            return [fields.get(name.lower(), "") for fields in entry_fields(context, source, spans)]
        values = [fields.get(name, "") for fields in self._store.of(context, source, spans)]
        if name in LINK_FIELDS:
            linked = link_fields(context, spans)
            return [value or linked.get(row, {}).get(name, "") for row, value in enumerate(values)]
        if name == REFERS_TO and source.kind is SourceKind.MEMORY:
            return list(base_forms.recalled_forms(context, source, spans))
        return values


def _apply_format(value: str, step: Callable[[str], str]) -> str:
    return value and step(value)
