import json
from pathlib import Path

import pytest

from rulenerc import Recognizer, RulenercWarning
from rulenerc.cli import main
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.evaluation import evaluate
from rulenerc.formats.stream import read_corpus

GOLD = "Ana\tB-PER\nin\tO\nBilbo\tB-LOC\n\n"
KEEP = "phase found\n    keep @input\n"
CLASSIFY = 'phase typed over input\n    if word(1)[form = "Ana"]: PER\n    else: ORG\n'


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"gold.iob2": GOLD * 9, "keep.grammar": KEEP, "classify.grammar": CLASSIFY}.items():
        Path(name).write_text(text)

    def run(line):
        assert main.run(line.split()) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("gold", [GOLD, GOLD.replace("PER", "NE")])
def test_passing_the_input_on_gets_nothing_right(command, gold):
    Path("gold.iob2").write_text(gold)
    out, err = command("eval gold.iob2 keep.grammar --json")
    report = json.loads(out)
    assert (report["entities"]["f1"], report["boundaries"]["f1"], report["given_gold_boundaries"]) == (0, 1, True)
    assert err.count("boundaries of the gold entities") == 1
    assert "was given the gold boundaries" in command("eval gold.iob2 keep.grammar").out


def test_classification_is_measured(command):
    assert json.loads(command("eval gold.iob2 classify.grammar --json").out)["type_accuracy"] == 0.5


def test_a_phase_that_the_result_does_not_need_sees_no_labels_either(command):
    Path("side.grammar").write_text(KEEP + 'phase last\n    rule r: "Ana" -> PER\n')
    assert json.loads(command("eval gold.iob2 side.grammar --phase found --json").out)["entities"]["f1"] == 0
    assert command("eval gold.iob2 side.grammar").err == ""


def test_the_workbench_hides_them_beside_gold(command):
    assert "F1 50.00 -> 0.00" in command("diff classify.grammar keep.grammar gold.iob2").out
    assert "found: [Ana]NE in [Bilbo]NE" in command("explain keep.grammar gold.iob2").out
    assert "F1 0.00 -> 100.00" in command("suggest keep.grammar gold.iob2").out


def test_apply_and_no_gold_show_them(command):
    assert command("apply keep.grammar gold.iob2").out == GOLD * 9
    assert "found: [Ana]PER in [Bilbo]LOC" in command("explain keep.grammar gold.iob2 --no-gold").out
    assert "9 relabelled" in command("diff classify.grammar keep.grammar gold.iob2 --no-gold").out


def test_python_gives_the_command_s_score(command):
    tokens = read_corpus("gold.iob2").tokens
    result = Recognizer.from_text(KEEP).run(tokens).result
    with pytest.warns(RulenercWarning, match="boundaries of the gold entities"):
        evaluation = evaluate(tokens, tokens.entities(), result)
    assert (evaluation.scores.entities.f1, evaluation.given_boundaries) == (0, True)
    other_gold = Spans.of([(0, 1, "PER"), (2, 3, "ORG")])  # so the corpus's entities are another tool's
    assert evaluate(tokens, other_gold, result).scores.entities == (1, 18, 2)
