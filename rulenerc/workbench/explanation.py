"""What `rulenerc explain` says about a sentence, and how it reads in a terminal."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Location
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.notation import Entity, print_passage
from rulenerc.explain.explainer import Explainer
from rulenerc.explain.reason import Reason
from rulenerc.explain.sentence import quoted
from rulenerc.files import SHIPPED
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.passages import entities_within, forms_of, sentence_bounds

_MARKS = {True: "✓ ", False: "✗ ", None: ""}


class SentenceReport:
    """Words are counted from the sentence's first, from 0."""

    def __init__(self, draft: Draft, tokens: Tokens, sentence: int, gold: Sequence[Entity] | None) -> None:
        """`gold` is None where the corpus has no labels. Beside gold, the grammar does not see them."""
        self.forms = forms_of(tokens, *sentence_bounds(tokens, sentence))
        self.gold = gold
        self.explainer: Explainer = draft.explainer(tokens if gold is None else HiddenLabels(tokens), sentence)
        self.found = self.explainer.found()

    @staticmethod
    def of(draft: Draft, tokens: Tokens, sentence: int) -> SentenceReport:
        """With the corpus's own entities for gold."""
        entities = tokens.entities().in_order()
        gold = entities_within(entities, *sentence_bounds(tokens, sentence)) if entities.size else None
        return SentenceReport(draft, tokens, sentence, gold)

    def _words(self, start: int, end: int, label: str = "") -> str:
        return quoted(" ".join(self.forms[start:end]), label)

    def _against_gold(self, entity: Entity) -> tuple[bool | None, str]:
        if self.gold is None or entity in self.gold:
            return (None, "") if self.gold is None else (True, ", as in the corpus")
        near = [self._words(*other) for other in self.gold if other[0] < entity[1] and other[1] > entity[0]]
        return False, f"; the corpus has {', '.join(near) or 'no entity here'}"

    def entities(self, words: tuple[int, int] | None = None) -> list[Reason]:
        """Why each entity is there; or only those with these bounds."""
        found = []
        for start, end, label, origin, phases in self.explainer.entities(words):
            holds, verdict = self._against_gold((start, end, label))
            text = f"{self._words(start, end, label)} by {origin.name if origin else 'the input'}{verdict}"
            at = Location(origin.path, origin.line) if origin else Location()
            found.append(Reason("", text, holds, at, tuple(phases)))
        return found

    def words(self, start: int, end: int) -> list[Reason]:
        """Why they are an entity, or why not."""
        if found := self.entities((start, end)):
            return found
        labels = [label for first, last, label in self.gold or () if (first, last) == (start, end)]
        text = (
            f"{self._words(start, end, labels[0])} is missed" if labels else f"{self._words(start, end)} is no entity"
        )
        return [
            Reason("", text, False if labels else None, details=tuple(self.explainer.why_not(start, end, *labels[:1])))
        ]

    def everything(self) -> list[Reason]:
        """Each entity, and each gold one whose bounds were not found, in the order of the text."""
        bounds = sorted({entity[:2] for entity in (*self.found, *(self.gold or ()))})
        return [reason for start, end in bounds for reason in self.words(start, end)]

    def heading(self) -> list[str]:
        lines = [f"found: {print_passage(self.forms, (), self.found)}"]
        if self.gold is not None and sorted(self.gold) != sorted(self.found):
            lines.append(f"gold:  {print_passage(self.forms, (), self.gold)}")
        return lines


def reason_lines(reason: Reason, unfold: bool = False, depth: int = 0) -> Iterator[str]:
    hidden = reason.folded and not unfold
    if hidden and not reason.code and reason.holds is None and not reason.at.line:
        return  # it only stands for its details
    place = f"({short_path(reason.at.path)}:{reason.at.line})" if reason.at.line else ""
    yield "    " * depth + _MARKS[reason.holds] + "  ".join(filter(None, (reason.code, reason.text, place)))
    for detail in () if hidden else reason.details:
        yield from reason_lines(detail, unfold, depth + 1)


def short_path(path: str) -> str:
    """From the working folder if it lies below that, and a shipped file as a grammar would name it."""
    whole = Path(os.path.abspath(path))
    if whole.is_relative_to(Path.cwd()):
        return str(whole.relative_to(Path.cwd()))
    return str(Path(*whole.relative_to(SHIPPED).parts[1:])) if whole.is_relative_to(SHIPPED) else path


def reason_json(reason: Reason) -> dict[str, object]:
    """Empty fields are left out."""
    fields: dict[str, object] = {
        "code": reason.code,
        "text": reason.text,
        "path": reason.at.line and os.path.realpath(reason.at.path),
        "line": reason.at.line,
        "details": [reason_json(detail) for detail in reason.details],
        "folded": reason.folded,
    }
    verdict = {} if reason.holds is None else {"holds": reason.holds}
    return {name: value for name, value in fields.items() if value} | verdict
