"""Gives each label a digit, which stays the same from one run to the next."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from rulenerc.files import read_text, write_text


class LabelKeys:
    """The labels in the order of their digits. Those of a corpus that has been labelled are kept in a file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._kept = list(dict.fromkeys(filter(None, read_text(path).split("\n")))) if path.is_file() else []
        self._order = list(self._kept)

    def order(self, in_use: Collection[str]) -> list[str]:
        """Return the labels, with new ones last. A kept label that is no longer used keeps its digit."""
        order = [label for label in self._order if label in in_use or label in self._kept]
        self._order = order + sorted(set(in_use) - set(order))
        return self._order

    def keep(self, in_use: Collection[str]) -> None:
        """Fix the present order for later runs."""
        order = list(self.order(in_use))
        while order and order[-1] not in in_use:  # such as a mistyped label
            order.pop()
        if order != self._kept:
            write_text(self._path, "".join(f"{label}\n" for label in order))
            self._kept, self._order = order, list(order)
