"""The queries that a run answers besides its result."""

from pathlib import Path
from unittest.mock import patch

import pytest

from rulenerc import Recognizer
from rulenerc.compiler.decisions.phase import compile_conditions
from rulenerc.compiler.modules import compile_with_sources
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.decisions import phase as decisions
from rulenerc.engine.overlap import choose
from rulenerc.syntax.parser import parse_grammar

GRAMMAR = """\
lexicon towns = {"Orio"}
phase names
    rule name: [capitalized]+ -> NE
phase typed over @names
    if span in towns: LOC
    else: PER
"""
FORMS = ["Ana", "Ruiz", "in", "Orio"]
TOKENS = Tokens.of_texts({"form": FORMS}, [0, 4])


def bounds(spans):
    return sorted(triple[:2] for triple in spans.triples())


def test_candidates_include_the_matches_that_lose():
    run = Recognizer.from_text(GRAMMAR).run(TOKENS)
    candidates, chosen = run.candidates(run.phase("names")), run.chosen_matches(run.phase("names"))
    assert bounds(candidates) == [(0, 1), (0, 2), (1, 2), (3, 4)]
    assert bounds(chosen) == [(0, 2), (3, 4)]
    assert {run.program.origins[origin].name for origin in candidates.origin} == {"name"}


@pytest.mark.parametrize(
    ("name", "spans", "expected"),
    [
        ("@names", [(1, 2, "NE")], [(1, 2, "PER")]),
        ("towns", [(0, 2, "")], [(0, 2, "LOC"), (3, 4, "PER")]),
    ],
)
def test_an_override_stands_in_for_its_source_in_the_new_run_only(name, spans, expected):
    run = Recognizer.from_text(GRAMMAR).run(TOKENS)
    assert run.with_overrides({name: Spans.of(spans)}).result.spans.triples() == expected
    assert run.result.spans.triples() == [(0, 2, "PER"), (3, 4, "LOC")]


def test_a_phase_decides_on_any_spans():
    run = Recognizer.from_text(GRAMMAR).run(TOKENS)
    phase = run.phase("typed")
    found = run.decisions(phase, Spans.of([(2, 4, ""), (3, 4, "")]))
    assert [phase.labels[label] for label in found.label] == ["PER", "LOC"]
    assert [run.program.origins[origin].line for origin in found.origin] == [6, 5]


@pytest.mark.parametrize("min_batch", [1, 10**9], ids=["batched", "scalar"])
@pytest.mark.parametrize("sentences", [0, 1, 40])
def test_conditions_hold_of_the_spans_that_satisfy_them(min_batch, sentences):
    expected = {
        "span in towns": [False, False, True],
        'before(1)[form = "in"] or span.size = 2': [True, False, True],
        "word(every)[capitalized]": [True, False, True],
        "not after(1)[]": [False, False, True],
        'word(any)[form = "Ruiz"] and span.size = 2': [True, False, False],
    }
    lines = "".join(f"    if {condition}: X\n" for condition in expected)
    tests = [line.branches[0].condition for line in parse_grammar(f"phase p over input\n{lines}").declarations[0].body]
    sources = compile_with_sources(Path("a.grammar"), GRAMMAR)
    tokens = Tokens.of_texts({"form": FORMS * 40}, list(range(0, 161, 4)))
    firsts = range(0, 4 * sentences, 4)
    spans = Spans.of((first + start, first + end, "") for first in firsts for start, end in ((0, 2), (2, 3), (3, 4)))
    with patch.multiple(decisions, MIN_BATCHED_SPANS=min_batch):
        masks = Recognizer(sources.program).run(tokens).holds(compile_conditions(tests * 20, sources.scope), spans)
    assert [mask.tolist() for mask in masks] == [own * sentences for own in expected.values()] * 20


@pytest.mark.parametrize(
    ("policy", "expected"),
    [("longest", [(0, 2)]), ("shortest", [(0, 1), (1, 4)]), ("widest", [(0, 1), (1, 4)]), ("best", [(0, 1), (1, 4)])],
)
def test_a_policy_chooses_among_any_spans(policy, expected):
    assert bounds(choose(Spans.of([(0, 2, "X"), (0, 1, "X"), (1, 4, "X")]), policy, TOKENS)) == expected
