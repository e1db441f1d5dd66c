"""Gathers what `rulenerc explain` says about a sentence, and formats it for a terminal or as JSON."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location
from rulenerc.evaluate.comparison import Comparison
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.notation import Entity, forms_of, print_passage
from rulenerc.explain.explainer import Explainer
from rulenerc.explain.reason import Reason
from rulenerc.explain.sentence import quoted
from rulenerc.files import SHIPPED
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.passages import sentence_bounds
from rulenerc.workbench.sentence_gold import SentenceGold

_MARKS = {True: "✓ ", False: "✗ ", None: ""}


class SentenceReport:
    """The reasons for one sentence's entities, compared with its gold. Its words are counted from 0."""

    def __init__(
        self, draft: Draft, tokens: Tokens, sentence: int, gold: Annotation | None, labels: Collection[str] = ()
    ) -> None:
        """Explain a sentence. If there is `gold`, the grammar gets `HiddenLabels`, to which `labels` is passed."""
        self.forms = forms_of(tokens, *sentence_bounds(tokens, sentence))
        shown = tokens if gold is None else HiddenLabels(tokens, labels=labels)
        self.explainer: Explainer = draft.explainer(shown, sentence)
        self.found = self.explainer.found()
        self._gold = None if gold is None else SentenceGold(Comparison.of(tokens, gold, Spans.none()), sentence)
        self._gold_entities = self._gold.entities if self._gold else []
        self._exact_gold = [entity[:3] for entity in self._gold_entities if not entity.obstacle]

    @staticmethod
    def of(draft: Draft, tokens: Tokens, sentence: int) -> SentenceReport:
        """Explain a sentence, with the corpus's own entities for gold if it has any."""
        gold = tokens.annotation()
        return SentenceReport(draft, tokens, sentence, gold if gold.spans.size else None)

    @property
    def gold(self) -> list[Entity | tuple[int, int, str, str]] | None:
        """The gold entities. One that is not just the words within its boundaries has its text as a fourth item."""
        if self._gold is None:
            return None
        return [entity[:4] if entity.obstacle else entity[:3] for entity in self._gold_entities]

    def entities(self, words: tuple[int, int] | None = None) -> list[Reason]:
        """Say why each entity is there, or only those with these boundaries."""
        found = []
        for start, end, label, origin, phases, fields in self.explainer.entities(words):
            holds, verdict = self._against_gold((start, end, label))
            text = f"{self._quoted(start, end, label)} by {origin.name if origin else 'the input'}{verdict}"
            at = Location(origin.path, origin.line) if origin else Location()
            found.append(Reason("", text, holds, at, (*fields, *phases)))
        return found

    def words(self, start: int, end: int) -> list[Reason]:
        """Say why these words are an entity, or why not."""
        gold = [entity for entity in self._gold_entities if (entity.start, entity.end) == (start, end)]
        unreachable = [
            Reason(
                "",
                f"{quoted(entity.text, entity.label)} is missed; no rule can match it, because {entity.obstacle}",
                False,
            )
            for entity in gold
            if entity.obstacle
        ]
        if found := self.entities((start, end)):
            return found + unreachable
        wanted = [entity.label for entity in gold if not entity.obstacle][:1]
        details = tuple(self.explainer.why_not(start, end, *wanted))
        if wanted:
            return [Reason("", f"{self._quoted(start, end, *wanted)} is missed", False, details=details), *unreachable]
        return [*unreachable, Reason("", f"{self._quoted(start, end)} is not an entity", details=details)]

    def everything(self) -> list[Reason]:
        """Explain each entity, and each gold one whose boundaries were not found, in the order of the text."""
        bounds = sorted({entity[:2] for entity in self.found} | {entity[:2] for entity in self._gold_entities})
        return [reason for start, end in bounds for reason in self.words(start, end)]

    def heading(self) -> list[str]:
        """Return a line with the sentence's entities marked, and another with its gold ones if they differ."""
        lines = [f"found: {print_passage(self.forms, (), self.found)}"]
        all_exact = len(self._exact_gold) == len(self._gold_entities)
        if self._gold and not (all_exact and sorted(self._exact_gold) == sorted(self.found)):
            lines.append(f"gold:  {self._gold.passage()}")
        return lines

    def _quoted(self, start: int, end: int, label: str = "") -> str:
        return quoted(" ".join(self.forms[start:end]), label)

    def _against_gold(self, found: Entity) -> tuple[bool | None, str]:
        """Return whether gold has an entity, and the words that say so."""
        if self._gold is None:
            return None, ""
        if found in self._exact_gold:
            return True, ", as in the corpus"
        start, end, _ = found
        near = [quoted(gold.text, gold.label) for gold in self._gold_entities if gold.start < end and gold.end > start]
        return False, f"; the corpus has {', '.join(near) or 'no entity here'}"


def reason_lines(reason: Reason, unfold: bool = False, depth: int = 0) -> Iterator[str]:
    """Yield a line for a reason, and indented lines for its details. `unfold` also shows the folded ones."""
    hidden = reason.folded and not unfold
    if hidden and not reason.code and reason.holds is None and not reason.at.line:
        return  # it only stands for its details
    place = f"({short_path(reason.at.path)}:{reason.at.line})" if reason.at.line else ""
    yield "    " * depth + _MARKS[reason.holds] + "  ".join(filter(None, (reason.code, reason.text, place)))
    for detail in () if hidden else reason.details:
        yield from reason_lines(detail, unfold, depth + 1)


def short_path(path: str) -> str:
    """Make a path below the working folder relative, and shorten a built-in file's to the name that grammars use."""
    whole = Path(os.path.abspath(path))
    if whole.is_relative_to(Path.cwd()):
        return whole.relative_to(Path.cwd()).as_posix()
    return Path(*whole.relative_to(SHIPPED).parts[1:]).as_posix() if whole.is_relative_to(SHIPPED) else path


def reason_json(reason: Reason) -> dict[str, object]:
    """Return a reason as a JSON object, without its empty fields."""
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
