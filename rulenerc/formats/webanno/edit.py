"""Writes entities into one layer of a WebAnno TSV file. Only the cells that change are printed anew."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.diagnostics import error
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import spliced
from rulenerc.formats.reader import Written, lost_fields
from rulenerc.formats.text.markup import as_name, changed_fields, match_entities
from rulenerc.formats.webanno import layers
from rulenerc.formats.webanno.layers import Layer
from rulenerc.formats.webanno.table import Span, Table, items_of, read_table
from rulenerc.native.interner import Ranges

Stacks = dict[int, list[list[str]]]  # the items of a layer, by row


def with_entities(
    chunk: Chunk,
    table: Table,
    declared: list[Layer],
    layer: Layer | str | None,
    spans: Sequence[Span],
    keys: Sequence[EntityKey | None],
    entities: Annotation,
    is_edit: bool,
) -> Written:
    """Return the file with these entities in place of the layer's `spans`. A name, or None, stands for a new layer."""
    if not isinstance(layer, Layer):
        if not entities.spans.size:
            return Written(chunk.data)
        chunk, table, layer = _with_new_layer(chunk, table, declared, layer, entities)
        declared = []
    if layer.label < 0:
        hint = "write them to a new layer with --key NAME"
        tags.check_labels(entities.spans, f"^(?!{re.escape(layer.name)}$)", "a layer without features", hint)
    labels, new_rows = match_entities(keys, entities, is_edit)
    fields = changed_fields(keys, {index: span.fields for index, span in enumerate(spans)}, entities)
    touched = [index for index, label in enumerate(labels) if label != "" or index in fields]
    added, token_rows = entities.at(np.array(new_rows, np.int64)), np.flatnonzero(table.is_part == 0)

    covered = np.zeros(len(token_rows) + 1, np.int64)
    np.add.at(covered, added.spans.start, 1)
    np.add.at(covered, added.spans.end, -1)
    old_rows = np.array([row for index in touched for row, _ in spans[index].items], np.int64)
    filled = table.filled(layer.column, layer.width)
    rows = filled[np.isin(filled, np.append(old_rows, token_rows[covered.cumsum()[:-1] > 0]))]
    # Most rows lose all their spans, and need not be parsed.
    stacks: Stacks = {row: [] for row in rows.tolist()}
    staying = [row for span, label in zip(spans, labels, strict=True) if label is not None for row, _ in span.items]
    rows = rows[np.isin(rows, staying)]
    stacks.update(zip(rows.tolist(), map(items_of, table.texts(rows, layer.column, layer.width)), strict=True))
    for index in touched:
        span, label = spans[index], labels[index]
        for row, place in span.items:
            if label is not None:
                new = layers.new_item(layer, label or span.label, _named(fields.get(index, {})), span.number)
                pairs = zip(stacks[row][place], new, strict=True)
                stacks[row][place] = [old if item.startswith("*") else item for old, item in pairs]
            elif stacks[row]:
                stacks[row][place] = []
    last_number = max(map(int, set(re.findall(rb"\[(\d{1,9})\]", chunk.data))), default=0)
    add_entities(stacks, layer, added, token_rows.tolist(), last_number)

    changes = [_cells(table, layer, stacks)]
    removed = [spans[index] for index in touched if labels[index] is None]
    replaced = len(labels) - labels.count("")
    for relations, dropped, count in _without_relations(table, declared, layer, removed):
        changes.append(_cells(table, relations, dropped))
        replaced += count
    starts, ends = (np.concatenate([change[side] for change in changes]) for side in (0, 1))
    order, texts = starts.argsort(), [text for change in changes for text in change[2]]
    data = spliced(Ranges(table.data, starts[order], ends[order]), Ranges.of_texts(texts).at(order))
    return Written(data, unheld_fields(entities, layer), replaced)


def add_entities(stacks: Stacks, layer: Layer, entities: Annotation, rows: Sequence[int], number: int) -> int:
    """Add the entities to the stacks of their tokens' rows. They are numbered after `number`; return the last one."""
    overlap, plain = entities.spans.overlapping(), dict[str, list[str]]()
    for index, (start, end, label) in enumerate(entities.spans.triples()):
        if index in entities.fields:
            items = layers.new_item(layer, label, _named(entities.fields[index]), 0)
        elif (items := plain.get(label, [])) == []:
            items = plain[label] = layers.new_item(layer, label, {}, 0)
        if end - start > 1 or overlap or any(stacks.get(rows[start], ())):
            number += 1
            items = [f"{item}[{number}]" for item in items]
        for token in range(start, end):
            stacks.setdefault(rows[token], []).append(items)
    return number


def joined(stack: list[list[str]], width: int) -> str:
    """Return a layer's cells for one row."""
    if not stack:
        return "_" + "\t_" * (width - 1)
    if len(stack) == 1 and stack[0]:
        return "\t".join(stack[0])
    return "\t".join(map("|".join, zip(*filter(None, stack), strict=True))) or joined([], width)


def unheld_fields(entities: Annotation, layer: Layer) -> Counter[str]:
    """Count the fields for which the layer has no feature."""
    features, names = set(layer.field_names.values()), set().union(*entities.fields.values())
    return lost_fields(entities, [name for name in names if as_name(name) in features])


def _named(fields: Mapping[str, str]) -> dict[str, str]:
    return {as_name(name): value for name, value in fields.items()}


def _cells(table: Table, layer: Layer, stacks: Stacks) -> tuple[Ints, Ints, list[str]]:
    """Return the start, the end and the new text of the layer's cells in each of these rows."""
    firsts, width = np.array(list(stacks), np.int64) * (table.width + 1) + layer.column, layer.width
    return table.cells[firsts], table.cells[firsts + width] - 1, [joined(stack, width) for stack in stacks.values()]


def _without_relations(
    table: Table, declared: list[Layer], layer: Layer, removed: list[Span]
) -> list[tuple[Layer, Stacks, int]]:
    """Return what is left of the rows whose relations lose an end, and how many relations go, for each layer."""
    users = [other for other in declared if {f"BT_{layer.type}", layer.type} & set(other.features)]
    if not (users and removed):
        return []
    items = [(row, span.number) for span in removed for row, _ in span.items]
    names = table.texts(np.array([row for row, _ in items]), 0)
    gone, changes = {(name, number) for name, (_, number) in zip(names, items, strict=True)}, []
    for other in users:
        rows, stacks, count = table.filled(other.column, other.width), Stacks(), 0
        for row, name, cells in zip(
            rows.tolist(), table.texts(rows, 0), table.texts(rows, other.column, other.width), strict=True
        ):
            if other.kind != "RL":
                targets = re.findall(
                    r"([\d.]+-[\d.]+)(?:\[(\d+)\])?", cells.split("\t")[other.features.index(layer.type)]
                )
                if any((target, int(number or 0)) in gone for target, number in targets):
                    message = f"the entities of {layer.name} cannot be replaced, since they fill slots of {other.name}"
                    raise error(message, hint="write them to a new layer with --key NAME")
                continue
            stack = items_of(cells)
            kept = [relation for relation in stack if gone.isdisjoint(_ends(relation[-1], name))]
            if len(kept) < len(stack):
                stacks[row], count = kept, count + len(stack) - len(kept)
        changes.append((other, stacks, count))
    return changes


def _ends(reference: str, row_name: str) -> list[tuple[str, int]]:
    """Return the row and the span's number at both ends of a relation, which is written as `1-2[7_8]` or `1-2`."""
    source, _, numbers = reference.rstrip("]").partition("[")
    first, second = (int(number) if number.isdecimal() else 0 for number in numbers.partition("_")[::2])
    return [(source, first), (row_name, second)]


def _with_new_layer(
    chunk: Chunk, table: Table, declared: list[Layer], name: str | None, entities: Annotation
) -> tuple[Chunk, Table, Layer]:
    """Add an empty layer after the other layers of spans. One of the user's own gets a feature for each field."""
    type, features = layers.NAMED_ENTITY, ["identifier", "value"]
    if name and name.lower() not in ("namedentity", type.lower()):
        own, _, label = name.partition(":")
        fields = sorted(set(map(as_name, set().union(*entities.fields.values()))))
        type = own if "." in own else f"webanno.custom.{as_name(own)}"
        label = label or next((each for each in ("value", "label") if each not in fields), "entity_label")
        features = [*("identifier" if field == "id" else field for field in fields), label]
    spans = [layer for layer in declared if layer.kind == "SP"]
    column = spans[-1].column + spans[-1].width if spans else layers.FIRST_LAYER_COLUMN
    places = table.cells[column :: table.width + 1] - 1
    cells = Ranges.of_texts(["\t_" * len(features)]).at(np.zeros(len(places), np.int32))
    data = spliced(Ranges(table.data, places, places), cells)
    *_, previous = re.finditer(rb"(?i)#(?:FORMAT|T_SP)=[^\r\n]*(\r?\n)", data[: table.cells[0]])
    data = (
        data[: previous.end()] + f"#T_SP={'|'.join((type, *features))}".encode() + previous[1] + data[previous.end() :]
    )
    chunk = chunk._replace(data=data)
    layer = Layer("SP", type, tuple(features), column, 0, len(features) - 1)
    return chunk, read_table(chunk, table.width + len(features)), layer
