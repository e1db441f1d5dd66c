"""Keeps unsaved labels in a hidden file, and puts them back on a corpus that may have changed meanwhile.

Each change of labels appends a line of JSON for each sentence that it touched, and the last line for a sentence counts.
A line names its sentence by its words, and has the entities both as they were saved and as they are now. So it can be
merged with another program's changes: only what the user added or removed is applied.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Location, error
from rulenerc.files import read_text, write_text
from rulenerc.studio.labelling.store import Labels

_Entities = dict[EntityKey, dict[str, str]]  # each with its fields


class Change(NamedTuple):
    """The unsaved state of a sentence, whose entities count tokens from its first."""

    words: str
    occurrence: int  # how many earlier sentences have the same words
    old: _Entities
    new: _Entities
    reviewed: bool | None  # None if it is as saved

    def line(self) -> str:
        """Return the change as a line of the journal."""
        return json.dumps(self._asdict() | {"old": list(self.old.items()), "new": list(self.new.items())}) + "\n"

    @staticmethod
    def parse(line: str) -> Change:
        """Read a line of the journal."""
        found: dict[str, Any] = json.loads(line)
        found |= {side: {tuple(key): fields for key, fields in found[side]} for side in ("old", "new")}
        return Change(**found)


class Merged(NamedTuple):
    """Labels with changes applied."""

    labels: Labels
    overruled: list[int]  # the sentences in which a change displaced an entity that another program had added
    unplaced: list[Change]  # those whose sentence the corpus no longer has


class SentenceChanges:
    """Converts between the labels of one text and the changes to its sentences."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    @cached_property
    def _names(self) -> list[tuple[str, int]]:
        forms, seen, names = self._tokens.first_readings("form").texts(), Counter[str](), []
        for start, end in pairwise(self._tokens.sentences.tolist()):
            names.append((words := " ".join(forms[start:end]), seen[words]))
            seen[words] += 1
        return names

    def differing(self, one: Labels, other: Labels) -> list[int]:
        """List the sentences in which two sets of labels differ."""
        differs = one.reviewed != other.reviewed
        if one.entities is not other.entities:
            starts = [key[0] for key in set(one.entities.keys()) ^ set(other.entities.keys())]
            differs[self._tokens.sentence_of()[starts]] = True
        sentences: list[int] = np.flatnonzero(differs).tolist()
        return sentences

    def _within(self, entities: Annotation, sentence: int) -> _Entities:
        first, end = self._tokens.sentences[sentence : sentence + 2].tolist()
        own = entities.at(np.arange(*entities.spans.start.searchsorted([first, end])))
        return {_moved(key, -first): dict(own.fields.get(row, {})) for row, key in enumerate(own.keys())}

    def changes(self, saved: Labels, labels: Labels, sentences: Iterable[int]) -> list[Change]:
        """Describe how these sentences differ from their saved state."""
        return [
            Change(
                *self._names[number],
                self._within(saved.entities, number),
                self._within(labels.entities, number),
                None if saved.reviewed[number] == labels.reviewed[number] else bool(labels.reviewed[number]),
            )
            for number in sentences
        ]

    def merged(self, saved: Labels, changes: Sequence[Change]) -> Merged:
        """Apply changes to saved labels, which may differ from those that the changes were made to."""
        if not changes:
            return Merged(saved, [], [])
        numbers, reviewed = {name: number for number, name in enumerate(self._names)}, saved.reviewed.copy()
        removed, added, overruled, unplaced = set[EntityKey](), _Entities(), [], []
        for change in changes:
            if (number := numbers.get(change[:2])) is None:
                unplaced.append(change)
                continue
            first, theirs = int(self._tokens.sentences[number]), self._within(saved.entities, number)
            mine = change.new.keys() - change.old.keys() - theirs.keys()
            foreign = theirs.keys() - change.old.keys() - change.new.keys()
            displaced = {key for key in foreign if any(key[0] < own[1] and own[0] < key[1] for own in mine)}
            removed |= {_moved(key, first) for key in (change.old.keys() - change.new.keys()) | displaced}
            added |= {_moved(key, first): change.new[key] for key in mine if first + key[1] <= self._tokens.size}
            overruled += [number] * bool(displaced)
            if change.reviewed is not None:
                reviewed[number] = change.reviewed
        kept = saved.entities.at(np.array([key not in removed for key in saved.entities.keys()], np.bool_))  # noqa: SIM118
        fields = {index: values for index, values in enumerate(added.values()) if values}
        entities = Annotation.joined([kept, Annotation.of_keys(list(added), fields)])
        return Merged(Labels(entities, reviewed), overruled, unplaced)


def _moved(key: EntityKey, offset: int) -> EntityKey:
    return key[0] + offset, key[1] + offset, *key[2:]


class Journal:
    """The file of unsaved changes."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> list[Change]:
        """Return the last change of each sentence, unless that took it back to its saved state."""
        changes: dict[tuple[str, int], Change] = {}
        for line in read_text(self._path).splitlines() if self._path.is_file() else ():
            with suppress(ValueError, TypeError, KeyError):  # a crash may have truncated the last line
                change = Change.parse(line)
                changes[change[:2]] = change
        return [change for change in changes.values() if change.old != change.new or change.reviewed is not None]

    def append(self, changes: Iterable[Change]) -> None:
        """Add changes to the file."""
        try:
            with open(self._path, "a", encoding="utf-8") as stream:
                stream.write("\n" + "".join(change.line() for change in changes))
        except OSError as failure:
            raise error(f"cannot record the change: {failure.strerror}", Location(str(self._path))) from None

    def replace(self, changes: Sequence[Change]) -> None:
        """Keep only these changes. With none, the file is removed."""
        if changes:
            write_text(self._path, "".join(change.line() for change in changes))
        else:
            self._path.unlink(missing_ok=True)
