"""Adds to a layer's own fields those that its spans get only when they are reported."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

import numpy as np

from rulenerc.compiler.program import SpanSource
from rulenerc.corpus.result import BASE, REFERS_TO
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.base_forms import Texts, matched_entries, referents
from rulenerc.engine.fields.store import RowFields, link_fields


def completed_fields(
    context: BatchContext, layer: SpanSource, spans: Spans, own: RowFields, base: bool, refers_to: bool
) -> RowFields:
    """Return the fields of a layer's spans with `id` and `name`, and with `base` and `refers_to` if wanted."""
    fields = _merged(link_fields(context, spans), own)
    if refers_to:
        fields = _merged(_as_field(REFERS_TO, referents(context, spans)), fields)
    if base:
        fields = _merged(_as_field(BASE, matched_entries(context, layer, spans)), fields)
    return fields


def _as_field(name: str, values: Texts) -> RowFields:
    rows = np.flatnonzero(values != "")
    return dict(zip(rows.tolist(), map(cache(lambda value: {name: value}), values[rows].tolist()), strict=True))


def _merged(defaults: RowFields, own: RowFields) -> RowFields:
    """Return each row's own fields after its defaults. Rows that shared both mappings share the new one."""
    fields, made = defaults | own, dict[tuple[int, int], Mapping[str, str]]()
    for row in defaults.keys() & own.keys():
        key = id(defaults[row]), id(own[row])
        fields[row] = made.get(key) or made.setdefault(key, {**defaults[row], **own[row]})
    return fields
