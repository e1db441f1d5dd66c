"""The settings that every learner takes, and the callback through which it reports progress."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulenerc.corpus.columns import Tokens

DEFAULT_PRIOR = 6

Progress = Callable[[str], None]
"""A function that shows the user what a learner is doing, given as one line of text."""


def no_progress(message: str) -> None:
    """Discard a progress message."""


@dataclass(frozen=True)
class Settings:
    """The options of `rulenerc learn`, apart from those that describe a `--method`."""

    seed: int = 0
    max_rules: int | None = None  # lines with weights, summed over all phases
    language: str | None = None
    lexicons: Sequence[str | Path] = ()
    world_lists: bool = True
    on_top_of: str | Path | None = None
    two_passes: bool = True
    quotes: bool = True  # whether the grammar's comments and examples quote the corpus
    prior: float = DEFAULT_PRIOR  # the weight from which training starts for the spans of `on_top_of`
    trust: float = 0.0  # weight that the spans of `on_top_of` get beyond what the corpus gives them
    unlabelled: Tokens | None = None
    teacher_labelled: Tokens | None = None  # text with the entities that a teacher found in it
