"""Compares a compiled grammar's label for each row with the label that the original tool predicted."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple, cast

from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.evaluate.notation import print_passage
from rulenerc.features.lines import read_lines
from rulenerc.features.scope import TOKENS
from rulenerc.features.table import CodedValues, span_labels
from rulenerc.importers.compiling import Compiled
from rulenerc.syntax import tree

_CONTEXT_TOKENS = 4
_WEKA_HEADING = re.compile(r"\s*inst#\s+actual\s+predicted")
_WEKA_ROW = re.compile(r"\s*\d+\s+\d+:\S*\s+\d+:(\S+)")


class Disagreement(NamedTuple):
    """A row, numbered from 1, that the tool and the grammar label differently."""

    row: int
    expected: str
    found: str
    passage: str

    def __str__(self) -> str:
        return f"row {self.row}: the tool says {self.expected}, the grammar {self.found}: {self.passage}"


class Verification(NamedTuple):
    """The result of a comparison: the number of rows, and those that differ."""

    rows: int
    disagreements: list[Disagreement]

    def __str__(self) -> str:
        summary = f"{self.rows - len(self.disagreements)}/{self.rows} labels agree"
        return "\n".join([*map(str, self.disagreements), summary])


def verify(compiled: Compiled, predictions: str | Path, tokens: Tokens) -> Verification:
    """Compare the grammar's labels for a corpus with those in the tool's file of predictions."""
    expected = _read_predictions(predictions, list(compiled.labels))
    rows, found = predict(compiled, tokens)
    if len(expected) != rows.size:
        unit = "tokens" if compiled.scope.over == TOKENS else "spans"
        raise error(
            f"the file has {len(expected):,} predictions, but the corpus has {rows.size:,} {unit}",
            Location(str(predictions)),
            "give one label per line, for each row of the corpus's table",
        )
    grammar_labels = {
        label: OUTSIDE if isinstance(value, tree.Special) else value for label, value in compiled.labels.items()
    }
    model_labels = {value: label for label, value in grammar_labels.items()}
    disagreements = [
        Disagreement(
            row + 1, label, model_labels.get(ours, ours), _passage(tokens, int(rows.start[row]), int(rows.end[row]))
        )
        for row, (label, ours) in enumerate(zip(expected, found.texts(), strict=True))
        if grammar_labels[label] != ours
    ]
    return Verification(rows.size, disagreements)


def predict(compiled: Compiled, tokens: Tokens) -> tuple[Spans, CodedValues]:
    """Return the table's rows and the grammar's label for each.

    Tags are taken before they are decoded into spans, and labels before overlaps are resolved.
    """
    *others, phase = compiled.grammar.declarations
    assert isinstance(phase, tree.Phase)
    if compiled.scope.over == TOKENS:
        run = compiled.recognizer().run(tokens)
        codes, tags = run.tags(cast(DecisionPhase, run.phase(phase.name)))
        return Spans.each_token(tokens.size), CodedValues(codes, tuple(tags))
    with_overlaps = tree.Grammar((*others, tree.Phase(phase.name, phase.body, "all", phase.over)))
    run = Compiled(with_overlaps, compiled.scope, compiled.path, compiled.labels).recognizer().run(tokens)
    rows = compiled.scope.rows(run, tokens)
    return rows, span_labels(rows, run.layer(phase.name))


def _read_predictions(path: str | Path, labels: list[str]) -> list[str]:
    """Read one label per line, or the listing of Weka's `-p 0`, which truncates long labels."""
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    meanings = {label: [label] for label in labels}
    if any(_WEKA_HEADING.match(line) for _, line in lines[:200]):
        lines = [(number, row[1]) for number, line in lines if (row := _WEKA_ROW.match(line))]
        meanings = {cut: [label for label in labels if label.startswith(cut)] for _, cut in lines} | meanings
    for number, line in lines:
        if len(meanings.get(line, ())) != 1:
            hint = did_you_mean(line, labels, "give one label per line")
            raise error(f"'{line[:40]}' is not one of the model's labels", Location(str(path), number), hint)
    return [meanings[line][0] for _, line in lines]


def _passage(tokens: Tokens, start: int, end: int) -> str:
    sentence = int(tokens.sentence_of()[start])
    sentence_start, sentence_end = tokens.sentences[sentence : sentence + 2].tolist()
    first, last = max(sentence_start, start - _CONTEXT_TOKENS), min(sentence_end, end + _CONTEXT_TOKENS)
    forms = tokens.first_readings("form").at(slice(first, last)).texts()
    shown = print_passage(forms, (), [(start - first, end - first, "")])
    return "".join(character if character.isprintable() else " " for character in shown) + f" (sentence {sentence + 1})"
