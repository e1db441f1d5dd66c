"""Removes the relations of spans that go.

doccano refers to spans by their IDs, SpERT by their positions in the list, and Prodigy by copies of them.
"""

from collections.abc import Mapping
from typing import Any


def remaining_relations(relations: list[Any], old: list[Any], kept: Mapping[int, Any], items: list[Any]) -> list[Any]:
    """Return the relations between spans that stay. `kept` has those by old position, and `items` is the new list."""
    removed = [item for number, item in enumerate(old) if number not in kept and isinstance(item, dict)]
    removed_ids, removed_copies = [item.get("id") for item in removed], list(map(_bounds_and_label, removed))
    position = {id(item): number for number, item in enumerate(items)}
    remaining = []
    for relation in relations:
        if not isinstance(relation, dict):
            remaining.append(relation)
        elif "head_span" in relation:
            if not any(_bounds_and_label(relation.get(end)) in removed_copies for end in ("head_span", "child_span")):
                remaining.append(relation)
        elif all(type(relation.get(end)) is int for end in ("head", "tail")):
            if relation["head"] in kept and relation["tail"] in kept:
                remaining.append(relation | {end: position[id(kept[relation[end]])] for end in ("head", "tail")})
        elif not any(end in relation and relation[end] in removed_ids for end in ("from_id", "to_id")):
            remaining.append(relation)
    return remaining


def _bounds_and_label(span: object) -> list[object]:
    return [span.get(key) for key in ("start", "end", "label")] if isinstance(span, dict) else []
