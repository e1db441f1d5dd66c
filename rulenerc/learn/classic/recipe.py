"""Describes what `learn --method` is to learn, from which features, and by which method."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from rulenerc.diagnostics import error
from rulenerc.features.presets import Preset
from rulenerc.features.scope import INPUT, TOKENS
from rulenerc.learn.classic.examples import Hyperparameters
from rulenerc.learn.classic.methods import LEARNERS, VOTE, has_own_features

SPANS = "spans"  # as `over`: candidates whose pattern is learned too
LISTS = "lists"  # as an attribute: a yes-or-no column for each lexicon and type
SIZE = "size"  # as an attribute: a span's number of words
DEFAULT_TABLE = Preset(("lower", "lemma", "upos", "Case", "shape", "suffix3", "seen_lower", SIZE, LISTS), words=2)

Task = Literal["both", "identification", "classification"]


@dataclass(frozen=True)
class Recipe:
    """The options of `--method`, which are checked against each other on construction.

    With a `classifier`, `method` finds the names and the classifier types them. Voters are learners or grammars.
    `without` names attributes and lists to leave out.
    """

    method: str
    task: Task = "both"
    classifier: str | None = None
    table: Preset = DEFAULT_TABLE
    without: tuple[str, ...] = ()
    select_instances: bool = False
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters)
    voters: tuple[str, ...] = ()
    type_voters: tuple[str, ...] = ()
    weighted: bool = False
    keep_overlaps: bool = False

    def __post_init__(self) -> None:
        if self.classifier and self.task != "both":
            raise error(f"--classifier adds a second step, but the task is only {self.task}", hint="omit one of them")
        if self.type_voters and (self.typing_method != VOTE or self.task == "identification"):
            raise error("--label-voter needs a vote on labels", hint="add --classifier vote")
        if self.only_types and self.over == TOKENS:
            raise error("classification labels whole names, not tokens", hint="use --over input, or --over GRAMMAR")
        if self.over == INPUT and not self.only_types:
            raise error(
                "with --over input the boundaries are given, so there is nothing to identify",
                hint="use --over tokens or --over spans",
            )
        if self.select_instances and (self.over != TOKENS or all(map(has_own_features, self.finders))):
            raise error("--select-instances works only with methods that tag one token at a time")
        if VOTE in (self.method, self.classifier):
            too_few_on_bounds = self.method == VOTE and not self.only_types and len(self.finders) < 2
            too_few_on_types = self.typing_method == VOTE and len(self.typers) < 2
            if too_few_on_bounds or too_few_on_types:
                raise error("a vote needs two voters or more", hint="name each grammar or method with --voter")
        elif self.voters or self.type_voters or self.weighted:
            raise error("--voter, --label-voter and --weighted need a vote", hint="add --method vote")

    @property
    def only_types(self) -> bool:
        """Return whether the names are given, so that only their types are learned."""
        return self.task == "classification" or (self.task == "both" and not self.classifier and self.over == INPUT)

    @property
    def over(self) -> str:
        """Return what the rows are: TOKENS, INPUT, SPANS or a grammar of candidates."""
        if self.task == "classification" and self.table.over in (None, SPANS):
            return INPUT
        return self.table.over or TOKENS

    @property
    def finders(self) -> tuple[str, ...]:
        """Return the learners and grammars that decide on the boundaries."""
        return () if self.only_types else self.voters if self.method == VOTE else (self.method,)

    @property
    def grammars(self) -> list[str]:
        """Return the grammars that the recipe reads."""
        candidates = [] if self.over in (TOKENS, INPUT, SPANS) else [self.over]
        voters = [voter for voter in (*self.voters, *self.type_voters) if voter not in LEARNERS]
        return [*candidates, *filter(None, [self.table.lexicons]), *voters]

    @property
    def typing_method(self) -> str | None:
        """Return the method of the step that only types names, if there is one."""
        if self.only_types:
            return self.method
        return self.classifier or (VOTE if self.type_voters else None)

    @property
    def typers(self) -> tuple[str, ...]:
        """Return the learners and grammars of the step that only types names."""
        if self.typing_method == VOTE:
            return self.type_voters or self.voters
        return (self.typing_method,) if self.typing_method else ()
