"""The matcher against the reference interpreter. For a long search: pytest --hypothesis-profile long."""

import re
from importlib.resources import files
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unicodedata import normalize
from unittest.mock import patch

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from reference.generated_fields import field_trials
from reference.generated_grammars import FOCUSES, trials
from reference.generated_texts import any_text, as_tokens, write_files
from reference.interpreter import Interpreter

from rulenerc.corpus import words
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError
from rulenerc.engine.decisions import phase as decisions
from rulenerc.engine.encode import pack, prefilter
from rulenerc.engine.patterns import alphabet
from rulenerc.evaluate.examples import chosen_rules
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar

# Generated grammars and lexicons are often odd enough to be warned about.
pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.diagnostics.RulenercWarning")

OTHER_TEXT = any_text(Random(103))  # two documents, with ambiguous readings
PLAIN_TEXT = next(
    text for seed in range(99) if as_tokens(text := any_text(Random(seed)), Vocabularies()).readings is None
)


def compiled(grammar, files):
    with TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        try:
            return Recognizer.from_text(print_grammar(grammar), f"{folder}/trial.grammar")
        except RulenercError as raised:
            assume("needs more than" not in str(raised))  # a difference of overlapping sources can pass the limits
            raise


@pytest.mark.parametrize("focus", FOCUSES)
@given(data=st.data())
def test_the_matcher_agrees_with_the_reference(focus, data):
    grammar, files, text = data.draw(trials(focus))
    recognizer = compiled(grammar, files)
    vocabularies = Vocabularies()
    for batch in (OTHER_TEXT, PLAIN_TEXT, text):  # each meets what the matcher has remembered of those before
        run, expected = recognizer.run(as_tokens(batch, vocabularies)), Interpreter(grammar, batch, files)
        with (  # the fast paths for large batches
            patch.multiple(prefilter, MIN_TOKENS=0),
            patch.multiple(alphabet, MIN_ROWS_TO_SKIP_REPEATS=1),
            patch.multiple(decisions, MIN_BATCHED_SPANS=1),
        ):
            assert sorted(recognizer.run(run.tokens).result.spans.triples()) == expected.result
        with (  # many words as one text, and no word remembered
            patch.multiple(words, FEW=0),
            patch.multiple(pack, MAX_VALUES_PER_ROW=0),
        ):
            assert sorted(recognizer.run(as_tokens(batch, Vocabularies())).result.spans.triples()) == expected.result
        for phase in (line.name for line in grammar.declarations if isinstance(line, tree.Phase)):
            assert sorted(run.layer(phase).triples()) == expected.scope.layers[phase], phase
            assert chosen_rules(run, phase) == expected.chosen.get(phase, set()), phase
        assert sorted(run.result.spans.triples()) == expected.result


@given(field_trials())
def test_fields_agree_with_the_reference(trial):
    recognizer = compiled(trial.grammar, trial.files)
    assert parse_grammar(print_grammar(trial.grammar)) == trial.grammar
    for text in (OTHER_TEXT, trial.text):
        run, expected = recognizer.run(as_tokens(text)), Interpreter(trial.grammar, text, trial.files)
        for phase in (line.name for line in trial.grammar.declarations if isinstance(line, tree.Phase)):
            spans, _, fields = run.entities(phase)
            found = {span: fields.get(row, {}) for row, span in enumerate(spans.triples())}
            layer = tree.Name(phase, layer=True)
            assert found == {span: expected.fields.of(layer, span) for span in expected.scope.layers[phase]}, phase


@given(st.sampled_from([focus for focus in FOCUSES if focus != "uses"]).flatmap(trials))
def test_readings_first_gives_what_the_first_readings_alone_give(trial):
    grammar = tree.Grammar((*trial.grammar.declarations, tree.FirstReadings()))
    recognizer = compiled(grammar, trial.files)
    for text in (OTHER_TEXT, trial.text):
        whole, reduced = (recognizer.run(as_tokens(own)) for own in (text, text.first_readings()))
        for name, source in recognizer.program.names:
            spans, expected = whole.spans(source), reduced.spans(source)
            assert (spans.triples(), spans.score.tolist()) == (expected.triples(), expected.score.tolist()), name


@given(st.sampled_from(FOCUSES).flatmap(trials))
def test_a_printed_grammar_reads_back(trial):
    printed = print_grammar(trial.grammar)
    assert parse_grammar(printed) == trial.grammar
    assert print_grammar(parse_grammar(printed)) == printed


_KEYWORDS = re.findall(r'"([a-z]+)"', files("rulenerc.syntax").joinpath("grammar.lark").read_text("utf-8"))
_KEYWORDS += ["none", "outside", "tokens", "input"]


def test_a_keyword_stays_text_wherever_it_is_printed():
    for keyword in set(_KEYWORDS):
        check_printing(keyword)


@given(st.text(min_size=1))
def test_any_text_stays_text_wherever_it_is_printed(text):
    check_printing(normalize("NFC", text))


def check_printing(text):
    layer, weights = tree.Name("a", text, layer=True), ((text, 2.0),)
    tests = (
        tree.Compare("upos", "=", text),
        tree.Compare("form", "in", tree.ValueSet((text,))),
        tree.Covered("in", layer),
    )
    pattern = tree.Sequence((tree.Form(text), tree.Bracket(tree.And(tests)), layer))
    decisions = (
        tree.Labels((text,)),
        tree.If((tree.Branch(tree.Previous(1, (text,)), (tree.Verdict(text),)),)),
        tree.AddWeights(weights),
        tree.ScoreTable(tree.Position("word", 1), "upos", (tree.Row(text, weights),)),
        tree.Verdict(text),
    )
    phases = (
        tree.Phase("a", (tree.Rule("r", pattern, (tree.Outcome(text),), examples=(tree.Example(text),)),)),
        tree.Phase("b", decisions, over=tree.Name("tokens")),
        tree.Phase("c", (tree.Combine("vote", (tree.Voter(layer, 1.0, weights),)),)),
    )
    grammar = tree.Grammar((tree.Labels((text,)), tree.Lexicon("words", entries=(text,)), *phases))
    assert parse_grammar(print_grammar(grammar)) == grammar
