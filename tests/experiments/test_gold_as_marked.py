"""Gold is learned and scored as it was marked, also where it does not fit the usual tokens or sentences."""

import json

import pytest

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError
from rulenerc.experiments.validation import read_folds, score_spans
from rulenerc.formats.stream import ReadOptions, parse_corpus
from rulenerc.learn.corpus import learnable, read_training

PARAGRAPH = (
    'Ada works at <ENAMEX TYPE="ORG">Norvale! Works</ENAMEX> today. '
    'The <ENAMEX TYPE="LOC">London</ENAMEX>ers like <ENAMEX TYPE="PER">Ada</ENAMEX> there.\n\n'
)


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "c.sgml").write_text(PARAGRAPH * 12)
    return str(path)


def forms(tokens):
    return tokens.column("form").texts()


def names(tokens):
    return {(" ".join(forms(tokens)[start:end]), label) for start, end, label in tokens.entities().triples()}


def test_raw_text_is_tokenized_to_fit_its_entities(corpus):
    assert names(read_training([corpus], ReadOptions())) == {
        ("Norvale ! Works", "ORG"),
        ("London", "LOC"),
        ("Ada", "PER"),
    }


def test_a_table_labels_what_was_marked(corpus, command):
    status, output, _ = command(f"features {corpus} --format csv --attributes form --window 0")
    assert status == 0
    labelled = {row for row in output.splitlines()[1:] if not row.endswith(",O")}
    assert labelled == {"Norvale,B-ORG", "!,I-ORG", "Works,I-ORG", "London,B-LOC", "Ada,B-PER"}


def test_sentences_are_left_out_where_fixed_tokens_do_not_fit_an_entity():
    tokens = Tokens.of_texts({"form": ["Yahoo", "Japan", "Ada", "left"]}, [0, 1, 2, 4])
    kept = learnable(tokens.with_entities(Annotation(Spans.of([(0, 2, "ORG"), (2, 3, "PER")]))))
    assert (forms(kept), names(kept)) == (["Ada", "left"], {("Ada", "PER")})
    with pytest.raises(RulenercError, match="every sentence has an entity that does not fit"):
        learnable(tokens.with_entities(Annotation(Spans.of([(0, 3, "ORG")]))))


def test_a_cut_or_widened_entity_is_not_a_hit():
    tokens = parse_corpus(PARAGRAPH, ReadOptions(format="inline")).tokens
    assert names(tokens) == {("Norvale !", "ORG"), ("Londoners", "LOC"), ("Ada", "PER")}
    assert score_spans(tokens, tokens.entities()).entities == (1, 3, 3)


def test_nested_entities_count_as_they_do_in_eval():
    tokens = Tokens.of_texts({"form": ["Bank", "of", "England"]}, [0, 3])
    tokens = tokens.with_entities(Annotation(Spans.of([(0, 3, "ORG"), (2, 3, "LOC")])))
    assert score_spans(tokens, tokens.entities()).entities == (1, 1, 2)


def test_a_test_fold_is_tokenized_without_a_look_at_its_entities(corpus):
    folds = read_folds([corpus], ReadOptions(), 3)
    assert [(forms(training).count("London"), forms(test).count("Londoners")) for training, test in folds] == [
        (8, 4)
    ] * 3


def test_an_experiment_scores_as_eval_does(corpus, command):
    options = "--method c45 --attributes form --window 1"
    assert command(f"learn {corpus} -o x.grammar {options}")[0] == 0
    evaluated = json.loads(command(f"eval {corpus} x.grammar --json")[1])["entities"]
    tested = json.loads(command(f"experiment cross-validate {corpus} --test {corpus} {options} --json")[1])["entities"]
    assert (tested["correct"], tested["gold"]) == (12, 36)
    assert tested == {name: evaluated[name] for name in tested}
