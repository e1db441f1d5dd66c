"""Gold is scored as it was marked: nested, over a guessed sentence end, or inside a token."""

import json
import shlex
from pathlib import Path

import pytest

from rulenerc import Recognizer
from rulenerc.cli import main
from rulenerc.evaluate.evaluation import evaluate
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.stream import read_corpus
from rulenerc.studio.api import StudioApi
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.studio.session import StudioSession
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.suggest import suggest

TEXT = "He joined Yahoo! Japan in May.\n\nA London-proof firm sued Bank of Spain.\n\n"
ENTITIES = [("ORG", 10, 22), ("LOC", 34, 40), ("ORG", 57, 70), ("LOC", 65, 70)]
INLINE = (
    'He joined <ENAMEX TYPE="ORG">Yahoo! Japan</ENAMEX> in May.\n\nA <ENAMEX TYPE="LOC">London</ENAMEX>-proof firm '
    'sued <ENAMEX TYPE="ORG">Bank of <ENAMEX TYPE="LOC">Spain</ENAMEX></ENAMEX>.\n\n'
)
GRAMMAR = """phase found
    rule cut: "Yahoo" "!" -> ORG
    rule widened: "London-proof" -> LOC
    rule inner: "Spain" -> LOC
"""
COUNTS = (1, 3, 4)  # only the nested entity is right


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    brat = (f"T{n}\t{label} {start} {end}\t{TEXT[start:end]}\n" for n, (label, start, end) in enumerate(ENTITIES, 1))
    files = {"a.sgml": INLINE, "a.txt": TEXT, "a.ann": "".join(brat), "g.grammar": GRAMMAR}
    for name, text in (files | {"none.grammar": 'phase p\n    rule r: "never" -> X\n'}).items():
        Path(name).write_text(text)

    def run(line):
        assert main.run(shlex.split(line)) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture(params=["a.sgml", "a.ann"])
def gold(request):
    return request.param


def counts(report):
    return tuple(json.loads(report)["entities"][key] for key in ("correct", "predicted", "gold"))


def test_errors_quote_the_gold_as_it_was_marked(command, gold):
    assert counts(command(f"eval {gold} g.grammar --json")) == COUNTS
    assert [line.strip() for line in command(f"eval {gold} g.grammar --errors").splitlines()[:6]] == [
        f"{gold}:1: wrong boundaries (rule cut)",
        "gold:      He joined [Yahoo ! Japan]ORG in May .",
        "predicted: He joined [Yahoo !]ORG Japan in May .",
        f"{gold}:3: wrong boundaries (rule widened)",
        "gold:      A [London]LOC -proof firm sued Bank of",
        "predicted: A [London-proof]LOC firm sued Bank of",
    ]
    errors = json.loads(command(f"eval {gold} g.grammar --errors --json"))["errors"]
    assert [error["gold"]["words"] for error in errors] == [
        ["Yahoo", "!", "Japan"],
        ["London"],
        ["Bank", "of", "Spain"],
    ]


def test_two_files_are_compared_to_the_character(command, gold):
    assert counts(command(f"eval {gold} a.sgml --json")) == (4, 4, 4)
    command(f"apply g.grammar {gold} -o tagged.conllu")
    assert counts(command(f"eval {gold} tagged.conllu --json")) == COUNTS
    assert counts(command(f"eval tagged.conllu {gold} --json")) == (1, 4, 3)


def test_a_predicted_entity_may_run_into_the_next_block_of_gold(command, monkeypatch):
    Path("many.sgml").write_text(INLINE * 30)
    command("apply g.grammar many.sgml -o tagged.iob2")
    whole = command("eval tagged.iob2 many.sgml --errors")
    monkeypatch.setattr("rulenerc.formats.chunks.BLOCK_BYTES", 1)
    monkeypatch.setattr("rulenerc.formats.sources.PIECE_BYTES", 100)
    assert command("eval tagged.iob2 many.sgml --errors") == whole


def test_diff_and_search_judge_by_it(command, gold):
    lines = command(f"diff none.grammar g.grammar {gold}").splitlines()
    assert [line.split()[1] for line in lines[:3]] == ["broken", "broken", "fixed"]
    assert lines[-1] == "F1 0.00 -> 28.57 (+28.57)"
    assert command(f"search @found {gold} -g g.grammar -c gold").split()[3:] == [
        "2",
        "66.7%",
        "none",
        "1",
        "33.3%",
        "LOC",
    ]


def test_explain_shows_it(command, gold):
    first, third = (command(f"explain g.grammar {gold} -s {number}") for number in (1, 3))
    assert "gold:  He joined [Yahoo ! Japan]ORG\n" in first
    assert "✗ [Yahoo !]ORG by cut; the corpus has [Yahoo ! Japan]ORG" in first
    assert "gold:  A [London]LOC -proof firm sued [Bank of [Spain]LOC]ORG ." in third
    assert "✗ [London]LOC is missed; no rule can match it, because it starts or ends inside a token" in third
    assert "✓ [Spain]LOC by inner, as in the corpus" in third
    listed = json.loads(command(f"explain g.grammar {gold} -s 3 --json"))["gold"]
    assert listed == [[1, 2, "LOC", "London"], [4, 7, "ORG"], [6, 7, "LOC"]]


def test_python_and_the_studio_give_the_command_s_score(command, gold):
    tokens = read_corpus(gold).tokens
    result = Recognizer.load("g.grammar").run(tokens).result
    for given in (tokens.entities(), tokens.annotation()):
        assert evaluate(tokens, given, result).scores.entities == COUNTS
    api = StudioApi(StudioSession(Path("g.grammar"), LabelledCorpus(gold, ReadOptions(), None), []))
    view = api.sync({})
    assert tuple(view["summary"]["scores"][key] for key in ("correct", "predicted", "gold")) == COUNTS
    assert [
        [(one.get("marked"), one["verdict"]) for one in sentence["gold"]] for sentence in view["page"]["sentences"]
    ] == [
        [("Yahoo ! Japan", "wrong boundaries")],
        [("Yahoo ! Japan", "wrong boundaries")],
        [("London", "wrong boundaries"), (None, "wrong label and boundaries"), (None, "right")],
    ]


def test_suggest_proposes_nothing_that_only_resembles_it(command):
    Path("many.sgml").write_text(INLINE * 30)
    tokens = read_corpus("many.sgml").tokens
    found = suggest(Draft.load("none.grammar"), tokens, tokens.entities())
    entries = {suggestion.text for suggestion in found.suggestions if not suggestion.is_rule}
    assert entries and entries <= {"Bank of Spain type=ORG", "Spain type=LOC"}
    assert found.before.gold == 45  # 9 held-out sentences have one entity, and 12 have three
