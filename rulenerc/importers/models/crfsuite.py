"""Reads the text that CRFsuite's `dump` writes for a linear-chain CRF.

The sections LABELS, TRANSITIONS and STATE_FEATURES are used. A weight is a line like `(0) upos_word1=PROPN --> B-PER:
1.25`. The attribute `bias`, which python-crfsuite's users give to every token, always counts.
"""

from __future__ import annotations

import re
from functools import cache

import pyparsing as pp

from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NUMBER, parse_line
from rulenerc.models.linear import LinearWeights
from rulenerc.models.model import Model, Weights

SIGNATURE = re.compile(r"^[^\S\n]*FILEHEADER = \{", re.MULTILINE)
_OPENING = re.compile(r"([A-Z_]+) = \{")


@cache
def _weight_line() -> pp.ParserElement:
    # One terminal, since a dump has up to millions of these lines.
    return pp.Regex(rf"\([01]\) (?P<source>.+) --> (?P<label>.+): (?P<weight>{NUMBER})$")


def read(lines: list[str], binding: Binding) -> Model:
    """Read a dump as tables of weights, with transitions between the tags."""
    sections = _sections(lines, binding)
    labels = tuple(line.partition(": ")[2] for _, line in sections["LABELS"])
    transitions: dict[str, Weights] = {}
    weights, bias = LinearWeights(), list[tuple[str, float]]()
    for section in ("TRANSITIONS", "STATE_FEATURES"):
        for number, line in sections[section]:
            found = parse_line(_weight_line(), number, line, binding, "a weight like '(0) NAME --> LABEL: 0.5'")
            source, label, weight = found["source"], found["label"], float(found["weight"])
            if label not in labels or (section == "TRANSITIONS" and source not in labels):
                raise binding.error("this line has a label that LABELS does not list", source_line=line)
            if section == "TRANSITIONS":
                transitions[source] = (*transitions.get(source, ()), (label, weight))
            elif source == "bias":
                bias.append((label, weight))
            elif weight:
                weights.add(binding.linear_input(source), label, weight)
    description = f"CRFsuite model with {len(sections['STATE_FEATURES']):,} + {len(sections['TRANSITIONS'])} weights"
    return Model(labels, weights.root(tuple(bias)), transitions, description)


def _sections(lines: list[str], binding: Binding) -> dict[str, list[tuple[int, str]]]:
    """Return the numbered lines of each section, by its name."""
    sections: dict[str, list[tuple[int, str]]] = {}
    name = ""
    entries: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        binding.line = number
        if opening := _OPENING.fullmatch(line):
            name, entries = opening[1], []
            if name in sections:
                raise binding.error("another CRFsuite model begins here", "put each model in a separate file")
        elif line == "}":
            sections[name] = entries
        elif line:
            entries.append((number, line))
    for name in ("LABELS", "TRANSITIONS", "STATE_FEATURES"):
        if name not in sections:
            raise binding.truncated(f"the section {name} is missing or not closed")
    return sections
