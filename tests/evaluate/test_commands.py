import json

import pytest

from rulenerc.cli import main
from rulenerc.evaluate.notation import parse_passage

GOLD = "[Ana Etxeberria]PER eta [Bilbo]LOC || [Eusko Jaurlaritza]ORG gaur"
GRAMMAR = 'phase names\n    rule pair: [capitalized]{2} -> PER\n    rule single: "Bilbo" -> LOC\n'


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.conllu").write_text(conllu(GOLD))
    (tmp_path / "names.grammar").write_text(GRAMMAR)

    def run(line, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        return main.run(line.split()), *capsys.readouterr()

    return run


def conllu(marked):
    passage = parse_passage(marked)
    tags = {at: f"NER={'BI'[at > start]}-{label}" for start, end, label in passage.entities for at in range(start, end)}
    lines = [
        f"{at - start + 1}\t{passage.columns['form'][at]}\t_\t_\t_\t_\t_\t_\t_\t{tags.get(at, '_')}\n"
        + "\n" * (at + 1 == end)
        for start, end in zip(passage.sentences, passage.sentences[1:], strict=False)
        for at in range(start, end)
    ]
    return "".join(lines)


def test_the_table_gives_each_score(command):
    status, out, _ = command("eval gold.conllu b.conllu", b_conllu=conllu(GOLD.replace("]LOC", "]ORG")))
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert rows[2].startswith("ORG 50.00 100.00 66.67 1 2 1 ")
    assert rows[4].startswith("all entities 66.67 66.67 66.67 2 3 3 ")
    assert rows[5] == "boundaries 100.00 100.00 100.00 3 3 3 100.00 to 100.00"
    assert rows[6] == "type accuracy (correct labels among correct boundaries): 66.67 (2 of 3)"
    assert {"wrong label 1 1", "gold \\ predicted LOC ORG PER (none)", "LOC 0 1 0 0"} <= set(rows)


@pytest.mark.parametrize(
    "inputs", ["gold.conllu names.grammar", "names.grammar gold.conllu", "gold.conllu --grammar names.grammar"]
)
def test_a_grammar_is_scored_rule_by_rule(command, inputs):
    report = json.loads(command(f"eval {inputs} --json --errors")[1])
    assert report["entities"]["f1"] == pytest.approx(2 / 3)
    assert [(rule["name"], rule["line"], rule["precision"]) for rule in report["rules"]] == [
        ("pair", 2, 0.5),
        ("single", 3, 1),
    ]
    name = {"line": 6, "words": ["Eusko", "Jaurlaritza"]}
    assert report["errors"] == [
        {"kind": "wrong type", "gold": name | {"label": "ORG"}, "predicted": name | {"label": "PER"}, "rule": "pair"}
        | {"path": "gold.conllu"}
    ]


@pytest.mark.parametrize(("grammar", "correct"), [(GRAMMAR, 6), ("phase copy\n    keep @input\n", 0)])
def test_a_folder_of_small_files_is_scored_without_its_labels(command, tmp_path, grammar, correct):
    (tmp_path / "gold").mkdir()
    for name in "abc":
        (tmp_path / "gold" / f"{name}.conllu").write_text(conllu(GOLD))
    entities = json.loads(command("eval gold a.grammar --json", a_grammar=grammar)[1])["entities"]
    assert (entities["correct"], entities["gold"]) == (correct, 9)


def test_an_earlier_phase_can_be_scored(command):
    grammar = GRAMMAR + '    rule wrong: "gaur" -> LOC\nphase typed over names\n    MISC\n'
    report = json.loads(command("eval gold.conllu a.grammar --phase names --json", a_grammar=grammar)[1])
    assert [(rule["name"], rule["precision"], rule["boundary_precision"]) for rule in report["rules"]] == [
        ("pair", 0.5, 1), ("wrong", 0, 0), ("single", 1, 1),
    ]  # fmt: skip


def test_errors_are_listed_at_their_lines(command):
    assert command("eval gold.conllu names.grammar --errors")[1].splitlines()[:3] == [
        "gold.conllu:6: wrong label (rule pair)",
        "    gold:      [Eusko Jaurlaritza]ORG gaur",
        "    predicted: [Eusko Jaurlaritza]PER gaur",
    ]


def test_one_file_may_hold_both_sides(command):
    both = conllu(GOLD).replace("NER=B-LOC", "NER=B-LOC|MINE=B-LOC")
    report = json.loads(command("eval b.conllu b.conllu --key NER --predicted-key MINE --json", b_conllu=both)[1])
    assert [report["entities"][key] for key in ("correct", "predicted", "gold")] == [1, 1, 3]


def test_gold_tags_are_not_taken_for_predictions(command):
    both = conllu(GOLD).replace("NER=B-LOC", "NER=B-LOC|MINE=B-LOC")
    status, _, err = command("eval b.conllu b.conllu --key NER", b_conllu=both)
    assert status and "--predicted-key" in err


def test_nested_entities_count_and_formats_may_differ(command):
    nested = conllu(GOLD).replace("NER=B-ORG", "NER=B-ORG|NER.2=B-LOC")
    columns = "Ana I-PER\nEtxeberria I-PER\neta O\nBilbo B-LOC\n\nEusko B-ORG\nJaurlaritza I-ORG\ngaur O\n"
    for option, counts in (("", [3, 3, 4]), ("--strict", [2, 2, 4])):
        report = json.loads(command(f"eval a.conllu b.iob --json {option}", a_conllu=nested, b_iob=columns)[1])
        assert [report["entities"][key] for key in ("correct", "predicted", "gold")] == counts


def test_a_grammar_that_needs_a_missing_column_is_not_scored(command):
    status, out, err = command("eval gold.conllu a.grammar", a_grammar="phase p\n    rule r: [upos = PROPN] -> PER")
    assert (status, out) == (1, "")
    assert "UPOS" in err


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD.replace("eta", "edo"), "b.conllu:3: error: the token is 'edo', but 'eta' at gold.conllu:3"),
        (GOLD.replace("|| ", ""), "gold.conllu:6: error: a sentence starts at 'Eusko', but not at b.conllu:5"),
        (GOLD.replace("eta", "|| eta"), "b.conllu:4: error: a sentence starts at 'eta', but not at gold.conllu:3"),
        (GOLD.partition("||")[0], "gold.conllu:6: error: b.conllu ends before this token, after 4 of 7"),
        (GOLD + " bai", "b.conllu:9: error: gold.conllu ends before this token, after 7 of 8"),
    ],
)
def test_corpora_that_differ_are_refused(command, predicted, message):
    status, out, err = command("eval gold.conllu b.conllu", b_conllu=conllu(predicted))
    assert (bool(status), out, err.splitlines()[0]) == (True, "", message)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ("plain.conllu gold.conllu", "the gold corpus has no entities"),
        ("gold.conllu", "either a tagged corpus or a grammar"),
        ("names.grammar names.grammar", "give a gold corpus"),
        ("gold.conllu gold.conllu --grammar names.grammar", "either a tagged corpus or a grammar"),
        ("- -", "only one"),
        ("gold.conllu gold.conllu --phase names", "needs a grammar"),
        ("gold.conllu names.grammar --phase nams", "did you mean '@names'"),
    ],
)
def test_senseless_inputs_are_refused(command, inputs, cause):
    status, _, err = command(f"eval {inputs}", plain_conllu=conllu("Ana"))
    assert status and cause in err


EXAMPLES = """\
phase found
    rule title: "Gov." -> skip
        example "Gov. [Nelson/PROPN]PER"
    rule person: "Gov." < [upos = PROPN] -> PER
        counterexample "Nelson/PROPN || Gov. || Smith/PROPN"
phase unused over input
    if span.size > 1: ORG
    else: same
    example "[a b]ORG [c]LOC"
phase all_names
    fill @found
    rule rest: [upos = PROPN] -> MISC
example "Gov. [Nelson/PROPN]PER [Smith/PROPN]MISC"
"""


def test_good_examples_pass(command):
    assert command("test a.grammar names.grammar", a_grammar=EXAMPLES) == (
        0, "a.grammar: 4 of 4 examples pass\nnames.grammar: no examples\n", "",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            '[Nelson/PROPN]PER"', '[Nelson/PROPN Smith/PROPN]PER"',
            "a.grammar:3:17: error: the example fails in phase 'found'\n"
            "    expected: Gov. [Nelson Smith]PER\n    found:    Gov. [Nelson]PER Smith\n    chosen:   person, title\n",
        ),
        ('Gov. [Nelson/PROPN]PER"', 'Nelson"', ("a.grammar:3:17: error: "
        "rule 'title' is not the rule that finds the entity in its example")),
        ("Gov. ||", "Gov.", "a.grammar:5:24: error: rule 'person' matches its counterexample"),
        ("[a b]ORG", "[a b]LOC", "a.grammar:9:13: error: the example fails in phase 'unused'"),
        ("]MISC", "]PER", "a.grammar:13:9: error: the example fails in the result"),
        ("[c]LOC", "[c", "a.grammar:9:23: error: this '[' is never closed"),
    ],
)  # fmt: skip
def test_a_failure_is_located_and_explained(command, old, new, expected):
    status, out, _ = command("test a.grammar", a_grammar=EXAMPLES.replace(old, new))
    assert status == 1
    assert out.startswith(expected)
    assert out.endswith("a.grammar: 3 of 4 examples pass\n")


def test_a_broken_grammar_does_not_stop_the_others(command):
    status, out, err = command("test a.grammar b.grammar", a_grammar="phase\n", b_grammar=EXAMPLES)
    assert (status, out) == (1, "b.grammar: 4 of 4 examples pass\n")
    assert err.startswith("a.grammar:1:")


def test_a_folders_errors_are_located_in_its_files(command, tmp_path):
    (tmp_path / "gold").mkdir()
    files = {
        "gold/a_conllu": conllu("[Bilbo]LOC da"),
        "gold/b_conllu": "",
        "gold/c_iob": "Irun I-LOC\nda O\nGaur B-X\n",
    }
    out = command("eval gold names.grammar --errors", **files)[1]
    assert [line for line in out.splitlines() if "gold/" in line] == ["gold/c.iob:1: missed", "gold/c.iob:3: missed"]
    errors = json.loads(command("eval gold names.grammar --errors --json --strict")[1])["errors"]
    assert [(error["path"], error["gold"]["line"]) for error in errors] == [("gold/c.iob", 3)]
    assert "but 'Irun' at gold/c.iob:1" in command("eval gold b.conllu", b_conllu=conllu("Bilbo da || Tolosa"))[2]


@pytest.mark.parametrize(
    ("field", "example"),
    [
        ("n.base", "[Helsingissä]LOC{name=Helsinki}"),
        ("n.base", "[Helsingissä/lemma=Helsingissä]LOC{name=Helsingissä}"),
        ("n.lemma", "[Helsingissä]LOC{name=Helsingissä}"),
    ],
)
def test_an_examples_default_lemma_does_not_decide_the_base(tmp_path, field, example):
    grammar = tmp_path / "a.grammar"
    rule = f'rule name: n:[capitalized]+ -> LOC {{name = {field}}}\n        example "{example}"'
    grammar.write_text(f"language fi\nphase found\n    {rule}\n", encoding="utf-8")
    assert main.run(["test", str(grammar)]) == 0
