"""A recognizer's model card: its labels, its scores and its terms, kept as YAML among its lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from rulenerc.files import SHIPPED, read_text

CARD_FILE = "card.yaml"


class Card(NamedTuple):
    """What a user should know before they choose a recognizer.

    `scores` has, for each development corpus, the F1 by how it was given: `tagged`, as `words` alone, or as `text`.
    """

    name: str
    labels: Sequence[str]
    scored_labels: Sequence[str]
    scores: Mapping[str, Mapping[str, float]]
    source: str
    corpus_licence: str
    licences: Sequence[str]  # of all its files, as SPDX identifiers

    @property
    def allows_commercial_use(self) -> bool:
        """Whether none of its licences is a non-commercial one."""
        return not any("-NC-" in licence for licence in self.licences)

    def printed(self) -> str:
        """Return the text of the card's file."""
        content = yaml.safe_dump(
            self._asdict(), allow_unicode=True, sort_keys=False, default_flow_style=None, width=120
        )
        return (
            f"# The model card: labels, entity F1 on development corpora, and the licences of all the data.\n{content}"
        )


def shipped_cards() -> dict[str, Card]:
    """Return the card of each shipped recognizer, by the name under which it loads."""
    paths: list[Path] = sorted(SHIPPED.glob(f"compiled/*/{CARD_FILE}"))
    return {path.parent.name: Card(**yaml.safe_load(read_text(path))) for path in paths}
