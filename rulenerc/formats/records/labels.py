"""The names of tags that a data set gives as numbers, from its metadata or from `--labels`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import read_text

USUAL_TAG_KEYS = ("tags", "ner_tags", "ner", "labels", "label", "ner_labels", "ner_ids", "tag")
LABELS_HINT = "list the tags in order, as in --labels O,B-PER,I-PER, or give --labels a file that lists them"
METADATA_FILE = "dataset_info.json"


def parse_labels(given: str) -> tuple[str, ...]:
    """Return the names that `--labels` lists, itself or in a file. Raise ValueError if it gives none."""
    if os.path.isfile(given):
        try:
            given = read_text(given)
        except RulenercError as failure:
            raise ValueError(f"{given}: {failure.diagnostics[0].message}") from None
    names = _names_in(given.strip())
    if len(names) < 2 or not all(isinstance(name, str) and name for name in names):
        raise ValueError("expected names such as O,B-PER,I-PER, or a file that has them")
    return tuple(names)


def _names_in(text: str) -> list[Any]:
    if not text.startswith(("{", "[", "---")):
        separator = next((mark for mark in "\n," if mark in text), None)
        return [name.strip() for name in text.split(separator) if name.strip() or separator == ","]
    import yaml

    try:  # YAML covers JSON and Python's lists. A data set's README starts with it.
        data = yaml.load(re.split(r"(?m)^---\s*$", text)[text.startswith("---")].expandtabs(), yaml.BaseLoader)
    except yaml.YAMLError:
        return []
    if not isinstance(data, dict):
        return data if isinstance(data, list) else []
    if by_key := names_by_key(data):
        return list(next((by_key[key] for key in USUAL_TAG_KEYS if key in by_key), next(iter(by_key.values()))))
    return _in_order(data.get("id2label") or data.get("label2id") or data)


def _in_order(names: Any) -> list[Any]:
    """Return a list of names as it is, and a mapping from numbers to names, or the reverse, as a list."""
    if not isinstance(names, dict):
        return names if isinstance(names, list) else []
    for mapping in (names, {str(number): name for name, number in names.items()}):
        if set(mapping) == set(map(str, range(len(names)))):
            return [mapping[str(number)] for number in range(len(names))]
    return []


def class_labels(metadata: Any, key: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each ClassLabel in Hugging Face's metadata, with the key of the record that it belongs to."""
    if isinstance(metadata, list):
        for item in metadata:
            yield from class_labels(item, key)
    elif isinstance(metadata, dict):
        if key and _in_order(metadata.get("names")):
            yield key, metadata
        elif key or "features" not in metadata:
            yield from class_labels(list(metadata.values()), key)
        elif isinstance(features := metadata["features"], dict):
            for name, feature in features.items():
                yield from class_labels(feature, name)
        elif isinstance(features, list):  # as a README has them
            for feature in filter(lambda feature: isinstance(feature, dict), features):
                yield from class_labels(feature, str(feature.get("name")))


def names_by_key(metadata: Any) -> dict[str, Sequence[str]]:
    """Return what the numbers under each key stand for, by Hugging Face's metadata."""
    return {key: list(map(str, _in_order(feature["names"]))) for key, feature in list(class_labels(metadata))[::-1]}


def names_beside(path: str) -> Mapping[str, Sequence[str]]:
    """Return the names in the metadata file of a data set's folder, if it has one."""
    file = Path(path).parent / METADATA_FILE
    if not (os.path.isfile(path) and file.is_file()):
        return {}
    try:
        return names_by_key(json.loads(file.read_bytes()))
    except (OSError, ValueError) as failure:
        at = Location(str(file), getattr(failure, "lineno", 0))
        raise error(f"cannot read the names of the tags: {getattr(failure, 'msg', failure)}", at) from None


def numbered(tags: Sequence[str], known: Mapping[str, int], added: list[str]) -> list[int]:
    """Return each tag's number. One that is not `known` joins `added`, whose numbers follow the known ones."""
    added += [tag for tag in dict.fromkeys(tags) if tag not in known and tag not in added]
    first = max(known.values(), default=-1) + 1
    return [known[tag] if tag in known else first + added.index(tag) for tag in tags]
