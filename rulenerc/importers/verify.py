"""Compares a compiled grammar's label for each row with the label that the original tool predicted."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.evaluate.notation import print_passage
from rulenerc.features.lines import read_lines
from rulenerc.features.scope import TOKENS
from rulenerc.features.table import Coded, each_token, span_labels
from rulenerc.importers.compiling import Compiled
from rulenerc.syntax import tree

_CONTEXT = 4
_WEKA_HEADING = re.compile(r"\s*inst#\s+actual\s+predicted")
_WEKA_ROW = re.compile(r"\s*\d+\s+\d+:\S*\s+\d+:(\S+)")


class Disagreement(NamedTuple):
    row: int
    expected: str
    found: str
    passage: str

    def __str__(self) -> str:
        return f"row {self.row}: the tool says {self.expected}, the grammar {self.found}: {self.passage}"


class Verification(NamedTuple):
    rows: int
    disagreements: list[Disagreement]

    def __str__(self) -> str:
        summary = f"{self.rows - len(self.disagreements)}/{self.rows} labels agree"
        return "\n".join([*map(str, self.disagreements), summary])


def verify(compiled: Compiled, predictions: str | Path, tokens: Tokens) -> Verification:
    expected = _read_predictions(predictions, list(compiled.labels))
    rows, found = predict(compiled, tokens)
    if len(expected) != rows.size:
        unit = "tokens" if compiled.scope.over == TOKENS else "spans"
        raise error(
            f"the file has {len(expected):,} predictions, but the corpus has {rows.size:,} {unit}",
            Location(str(predictions)),
            "give one label a line, for each row of the corpus's table",
        )
    meant = {label: OUTSIDE if isinstance(value, tree.Special) else value for label, value in compiled.labels.items()}
    named = {value: label for label, value in meant.items()}
    disagreements = [
        Disagreement(row + 1, label, named.get(ours, ours), _passage(tokens, int(rows.start[row]), int(rows.end[row])))
        for row, (label, ours) in enumerate(zip(expected, found.texts(), strict=True))
        if meant[label] != ours
    ]
    return Verification(rows.size, disagreements)


def predict(compiled: Compiled, tokens: Tokens) -> tuple[Spans, Coded]:
    """The table's rows and their labels: tags before they are decoded, types before overlaps are settled."""
    *others, phase = compiled.grammar.declarations
    assert isinstance(phase, tree.Phase)
    if compiled.scope.over == TOKENS:
        run = compiled.recognizer().run(tokens)
        codes, tags = run.tags(cast(DecisionPhase, run.phase(phase.name)))
        return each_token(tokens), Coded(codes, tuple(tags))
    unsettled = tree.Grammar((*others, tree.Phase(phase.name, phase.body, "all", phase.over)))
    run = Compiled(unsettled, compiled.scope, compiled.path, compiled.labels).recognizer().run(tokens)
    rows = compiled.scope.rows(run, tokens)
    return rows, span_labels(rows, run.layer(phase.name))


def _read_predictions(path: str | Path, labels: list[str]) -> list[str]:
    """One label a line, or the listing of Weka's `-p 0`, which cuts long labels short."""
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    spelled = {label: [label] for label in labels}
    if any(_WEKA_HEADING.match(line) for _, line in lines[:200]):
        lines = [(number, row[1]) for number, line in lines if (row := _WEKA_ROW.match(line))]
        spelled = {cut: [label for label in labels if label.startswith(cut)] for _, cut in lines} | spelled
    for number, line in lines:
        if len(spelled.get(line, ())) != 1:
            hint = did_you_mean(line, labels, "give one label a line")
            raise error(f"'{line[:40]}' is not one of the model's labels", Location(str(path), number), hint)
    return [spelled[line][0] for _, line in lines]


def _passage(tokens: Tokens, start: int, end: int) -> str:
    sentence = int(tokens.sentence_of()[start])
    first, last = np.clip([start - _CONTEXT, end + _CONTEXT], *tokens.sentences[sentence : sentence + 2]).tolist()
    forms = tokens.first_readings("form").at(slice(first, last)).texts()
    shown = print_passage(forms, (), [(start - first, end - first, "")])
    return "".join(sign if sign.isprintable() else " " for sign in shown) + f" (sentence {sentence + 1})"
