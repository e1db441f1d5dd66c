"""Adds to a layer's own fields those that its spans get only when they are reported."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

import numpy as np

from rulenerc.compiler.program import SpanSource
from rulenerc.corpus.result import BASE, REFERS_TO
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.base_forms import matched_entries, no_texts, referents
from rulenerc.engine.fields.store import RowFields, link_fields


def completed_fields(
    context: BatchContext, layer: SpanSource, spans: Spans, own: RowFields, base: bool, refers_to: bool
) -> RowFields:
    """Return the fields of a layer's spans with `id` and `name`, and with `base` and `refers_to` if wanted."""
    entries = matched_entries(context, layer, spans) if base or refers_to else no_texts(spans.size)
    bases = entries if base else no_texts(spans.size)
    names = referents(context, spans, entries) if refers_to else no_texts(spans.size)

    @cache
    def mapping(*values: str) -> Mapping[str, str]:
        return {name: value for name, value in zip((BASE, REFERS_TO), values, strict=True) if value}

    rows = np.flatnonzero((bases != "") | (names != ""))
    reported = dict(zip(rows.tolist(), map(mapping, bases[rows].tolist(), names[rows].tolist()), strict=True))
    return _merged(reported, _merged(link_fields(context, spans), own))


def _merged(defaults: RowFields, own: RowFields) -> RowFields:
    """Return each row's own fields after its defaults. Rows that shared both mappings share the new one."""
    fields, made = defaults | own, dict[tuple[int, int], Mapping[str, str]]()
    for row in defaults.keys() & own.keys():
        key = id(defaults[row]), id(own[row])
        fields[row] = made.get(key) or made.setdefault(key, {**defaults[row], **own[row]})
    return fields
