"""Eleven models from five tools, held to the tools' own predictions."""

import re

import pytest

from rulenerc.corpus.spans import from_tags
from rulenerc.features.table import CodedValues
from rulenerc.formats.stream import read_corpus

CASES = {
    "weka-j48": "",
    "weka-j48-binary": "",
    "weka-j48-spans": "--over input",
    "c50-tree": "",
    "c50-printed": "",
    "c50-rules": "",
    "c50-boosted": "",
    "c50-unknowns": "--over input --outside unknown",
    "sklearn-text": "",
    "lightgbm": "--labels {folder}/labels.txt",
    "crfsuite": "",
}


def arguments(shared, case, schema=True):
    folder = shared / "trees" / case
    schemas = "".join(f" --schema {path}" for path in folder.glob("schema.*") if schema)
    return f"compile {next(folder.glob('model.*'))}{schemas} {CASES[case].format(folder=folder)}"


def verifying(shared, case):
    return f"--verify {shared}/trees/{case}/expected.txt {shared}/trees/input.conllu"


@pytest.mark.parametrize("case", [case for case in CASES if case != "c50-printed"])
def test_every_prediction_and_entity_is_kept(shared, command, case):
    expected = (shared / "trees" / case / "expected.txt").read_text().split()
    status, output, _ = command(f"{arguments(shared, case)} -o x.grammar {verifying(shared, case)}")
    assert (status, output) == (0, f"{len(expected)}/{len(expected)} labels agree\n")

    assert command(f"apply x.grammar {shared}/trees/input.conllu -o out.conllu")[0] == 0
    tokens = read_corpus(shared / "trees/input.conllu").tokens
    if "--over" in CASES[case]:
        entities = [(*bounds, label) for (*bounds, _), label in zip(tokens.entities().triples(), expected, strict=True)]
    else:
        tags = CodedValues(range(len(expected)), tuple(expected))
        entities = from_tags(list(tags.codes), tags.values, tokens.sentences).triples()
    assert read_corpus("out.conllu").tokens.entities().triples() == entities


def test_the_tie_that_a_printed_tree_hides_is_announced_and_shown(shared, command):
    status, output, messages = command(f"{arguments(shared, 'c50-printed')} {verifying(shared, 'c50-printed')}")
    assert status == 1
    assert re.fullmatch(
        r"row 2827: the tool says O, the grammar B-MISC: .*\[Kaukázus\].*\n4017/4018 labels agree\n", output
    )
    assert "may hide a tie" in messages


@pytest.mark.parametrize("case", ["weka-j48", "weka-j48-spans", "c50-tree", "c50-unknowns", "sklearn-text", "lightgbm"])
def test_a_flat_rule_list_predicts_the_same(shared, command, case):
    assert command(f"{arguments(shared, case)} --as rules {verifying(shared, case)}")[0] == 0


def test_a_multiway_tree_needs_no_schema_and_a_tenth_of_its_lines(shared, command):
    status, grammar, _ = command(arguments(shared, "weka-j48", schema=False))
    assert status == 0
    assert grammar.count("\n") < 350
    assert command(f"{arguments(shared, 'weka-j48', schema=False)} {verifying(shared, 'weka-j48')}")[0] == 0


@pytest.mark.parametrize(
    "case", ["sklearn-text", "crfsuite", "weka-j48-binary", "c50-tree", "c50-printed", "c50-rules"]
)
def test_a_schema_that_matters_is_asked_for(shared, command, case):
    status, output, messages = command(arguments(shared, case, schema=False))
    assert (status, output) == (1, "")
    assert "the schema is missing" in messages
    assert "--schema" in messages


def test_unknown_values_are_not_guessed(shared, command):
    status, _, messages = command(arguments(shared, "c50-unknowns").replace("--outside unknown", ""))
    assert status == 1
    assert "add --outside unknown" in messages


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("at_line_end", [True, False])
def test_half_a_model_is_refused(shared, command, tmp_path, case, at_line_end):
    model = next((shared / "trees" / case).glob("model.*"))
    text = model.read_text()
    half = text[: len(text) // 2]
    (tmp_path / "half").write_text(half[: half.rindex("\n")] if at_line_end else half)
    status, _, messages = command(arguments(shared, case).replace(str(model), "half") + " -o x.grammar")
    assert status == 1
    assert re.match(r"half:\d+: error: (the model is truncated|.*\n.*\n.*damaged or truncated)", messages)
    assert not (tmp_path / "x.grammar").exists()


def test_a_corpus_with_numbered_tags_can_verify_a_model(command, tmp_path):
    (tmp_path / "rules.txt").write_text("IF form_word1 = Ann THEN B-PER\nELSE O\n")
    (tmp_path / "in.jsonl").write_text('{"tokens": ["Ann", "left"], "ner_tags": [1, 0]}\n')
    (tmp_path / "predicted.txt").write_text("B-PER\nO\n")
    verify = f"compile {tmp_path}/rules.txt --verify {tmp_path}/predicted.txt {tmp_path}/in.jsonl"
    assert "as in --corpus-labels O,B-PER" in command(verify)[2]
    assert command(f"{verify} --corpus-labels O,B-PER")[:2] == (0, "2/2 labels agree\n")
