import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from importers.tooling import corpus_text

from rulenerc.experiments.gazetteers import WordLists, sample_lists
from rulenerc.experiments.validation import make_folds
from rulenerc.formats.stream import parse_corpus, read_corpus
from rulenerc.recognizer import Recognizer

pytest.importorskip("sklearn")
pytest.importorskip("lightgbm")

TREE = "--method c45 --attributes form,upos --window 1"


def documents(count, sentences=4):
    """Each has a name of its own, whose type nothing else tells."""
    row = "1\tN{0}\t_\tPROPN\t_\t_\t_\t_\t_\tNER=B-{1}\n2\tw{0}\t_\tVERB\t_\t_\t_\t_\t_\t_\n\n"
    return "".join("# newdoc\n" + row.format(n, "PER" if n % 4 in (1, 2) else "LOC") * sentences for n in range(count))


@pytest.fixture
def experiment(command):
    def run(line):
        status, output, messages = command(f"experiment {line} --json")
        assert status == 0, messages
        return json.loads(output)

    return run


def forms(tokens):
    return tokens.column("form").texts()


def test_folds_keep_documents_whole():
    tokens = parse_corpus(documents(12)).tokens
    splits = make_folds(tokens, 3)
    assert sorted(form for _, test in splits for form in forms(test)) == sorted(forms(tokens))
    assert all(not set(forms(training)) & set(forms(test)) for training, test in splits)


def test_without_documents_folds_are_runs_of_sentences():
    tokens = parse_corpus(documents(12).replace("# newdoc\n", "")).tokens
    assert [form for _, test in make_folds(tokens, 4) for form in forms(test)] == forms(tokens)


def test_remembered_names_earn_nothing_in_other_documents(experiment):
    Path("c.conllu").write_text(documents(24))
    learner = "--method svm --task classification --no-world-lists"
    assert experiment(f"cross-validate c.conllu --test c.conllu {learner} --without gazetteers")["type_accuracy"] == 1
    scores = experiment(f"cross-validate c.conllu --folds 3 {learner}")
    assert scores["type_accuracy"] < 0.6
    assert [fold["entities"]["gold"] for fold in scores["folds"]] == [32, 32, 32]
    assert scores["entities"]["correct"] == sum(fold["entities"]["correct"] for fold in scores["folds"])


@pytest.mark.parametrize("learner", [TREE, "--no-world-lists --max-rules 100"])
def test_a_test_corpus_scores_as_learn_and_eval_do(command, experiment, learner):
    command(f"learn train.conllu -o x.grammar {learner}")
    expected = json.loads(command("eval test.conllu x.grammar --json")[1])["entities"]
    del expected["intervals"]
    assert experiment(f"cross-validate train.conllu --test test.conllu {learner}")["entities"] == expected


def test_a_grammar_cannot_read_the_answers(experiment):
    Path("cheat.grammar").write_text("phase copied\n    precedence @input\n")
    scores = experiment("cross-validate train.conllu --folds 2 --method vote --voter cheat --voter cheat")
    assert scores["entities"]["predicted"] == 0


def test_identification_is_scored_without_types(command):
    output = command(f"experiment cross-validate train.conllu --folds 2 {TREE} --task identification")[1]
    assert re.search(r"^NE +(\S+) .*\nall entities +\1 .*\nboundaries +\1 ", output, re.MULTILINE)
    assert re.search(r"F1 by fold: [\d.]+ [\d.]+\nmean", output)


def test_tree_size(experiment):
    points = experiment("tree-size train.conllu --folds 2 --points 12,1 --attributes form,upos --plot p.svg")
    assert [point["setting"] for point in points] == [1, 12]
    assert points[0]["nodes"] == 1 < points[1]["nodes"] <= 12
    assert points[0]["entities"]["f1"] == 0 < points[1]["entities"]["f1"]
    plot = ElementTree.parse("p.svg").getroot()
    assert {"nodes", "recall", "precision", "F1"} <= {shape.text for shape in plot}
    [(_, low), (_, high)] = re.findall(r"(\d+) (\d+)h0", plot[-2].get("d"))
    assert int(high) < int(low)


def test_training_size(experiment):
    Path("c.conllu").write_text(documents(60))
    points = experiment(
        f"training-size c.conllu --test c.conllu --points 25,50,100 {TREE} --no-subsets --attributes form"
    )
    assert [point["tokens"] for point in points] == [120, 240, 480]
    recalls = [point["entities"]["recall"] for point in points]
    assert recalls[0] < recalls[1] < recalls[2] == 1


@pytest.mark.parametrize("lists", ["--lexicon people.txt --lexicons-of empty.grammar", "--lexicons-of lists.grammar"])
def test_gazetteer_size(experiment, lists):
    Path("c.conllu").write_text(documents(40))
    Path("people.txt").write_text("# People.\n" + "".join(f"N{n}\n" for n in range(40) if n % 4 in (1, 2)))
    Path("empty.grammar").write_text('lexicon other = {"x"}\n')
    Path("lists.grammar").write_text('language eu\nlexicon people = "people.txt" by stem\nlexicon other = {"x"}\n')
    learner = f"--method c45 --task classification --attributes lists {lists}"
    none, half, whole = experiment(f"gazetteer-size c.conllu --folds 3 --points 0,50,100 {learner}")
    assert none["entries"] == 0 < half["entries"] < whole["entries"] == 21
    assert none["type_accuracy"] < half["type_accuracy"] < whole["type_accuracy"] == 1


def test_samples_nest_and_keep_their_types(tmp_path):
    (tmp_path / "names.txt").write_text("".join(f"Name {n}\ttype=PER\n" for n in range(200)))
    (grammar := tmp_path / "g.grammar").write_text('lexicon names = "names.txt" ignoring case\n')
    small, large = (
        Recognizer.load(sample_lists(WordLists([], str(grammar)), share, 0, tmp_path / str(share)).lists.grammar)
        .run(parse_corpus("".join(f"name O\n{n} O\n\n" for n in range(200))).tokens)
        .lexicon_spans("names")
        .triples()
        for share in (0.2, 0.6)
    )
    assert set(small) < set(large)
    assert 20 < len(small) < 60 < 100 < len(large) < 140
    assert {label for *_, label in large} == {"PER"}


def test_paliouras(command):
    for name in ("train", "test"):
        text = Path(f"{name}.conllu").read_text("utf-8")
        Path(f"{name}.conllu").write_text(
            text.replace("PROPN\t_", "PROPN\tNNP").replace("NOUN\t_", "NOUN\tNN"), "utf-8"
        )
    status, output, messages = command("experiment paliouras train.conllu --folds 2 -o out")
    assert status == 0, messages
    assert re.findall(r"### (\w+ \d)", output) == ["Table 1", "Figures 1", "Table 2"]
    assert all(ElementTree.parse(f"out/paliouras-figure{n}.svg").getroot().tag.endswith("svg") for n in (1, 2))
    tokens = read_corpus("train.conllu").tokens
    found = Recognizer.load("out/paliouras-figure3.grammar").run(tokens).result.spans.labelled("PER").triples()
    gold = tokens.entities().labelled("PER").triples()
    assert f"{100 * len(set(found) & set(gold)) / len(gold):.1f} (93.00)" in output


def test_alegria(command):
    Path("small.conllu").write_text(corpus_text(1, 40), "utf-8")
    status, output, messages = command("experiment alegria small.conllu --test test.conllu")
    assert status == 0, messages
    assert re.findall(r"### Table (\d+)", output) == ["1", *map(str, range(3, 14))]
    eihera = json.loads(command("eval test.conllu eu/eihera-paper --json")[1])
    assert f"{100 * eihera['boundaries']['f1']:.1f} (85.37)" in output
    assert f"{100 * eihera['entities']['f1']:.1f} (62.80)" in output
    tree = "--method c45 --no-subsets --preset alegria-identification --task identification --without words"
    alone = json.loads(command(f"experiment cross-validate small.conllu --test test.conllu {tree} --json")[1])
    assert f"{100 * alone['entities']['f1']:.1f} (84.94)" in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"cross-validate train.conllu --folds 900 {TREE}", "900 folds need at least 900 sentences"),
        (f"training-size test.conllu --folds 2 --points 1 {TREE}", "a part of the corpus has"),
        ("tree-size train.conllu --method svm", "this curve needs a single C4.5 tree"),
        ("tree-size train.conllu --plot p.png", "only be written as SVG"),
        ("tree-size train.conllu --plot nowhere/p.svg", "its folder does not exist"),
        ("gazetteer-size train.conllu --no-world-lists", "there are no gazetteers"),
        ("cross-validate train.conllu --test plain.conllu", "the test corpus has no entities"),
        (
            "cross-validate train.conllu --teacher x --unlabelled plain.conllu",
            "--teacher needs a single training corpus",
        ),
        ("paliouras train.conllu", "needs Penn tags"),
    ],
)
def test_refusals(command, line, message):
    Path("plain.conllu").write_text("1\tword\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    status, _, messages = command(f"experiment {line}")
    assert (status, message in messages) == (1, True), messages


def test_a_test_corpus_may_exceed_what_the_engine_takes_at_once(experiment, monkeypatch):
    Path("c.conllu").write_text(documents(24))
    Path("large.conllu").write_text(documents(24) * 40)
    Path("any.grammar").write_text("phase any: all\n    rule r: []{1,2} -> NAME\n")
    monkeypatch.setattr("rulenerc.engine.patterns.scanner.MAX_CANDIDATES", 1000)
    monkeypatch.setattr("rulenerc.learn.corpus.MAX_TOKENS", 1000)
    scores = experiment(f"cross-validate c.conllu --test large.conllu {TREE} --over any.grammar")
    assert scores["boundaries"]["correct"] == scores["boundaries"]["predicted"] == 24 * 4 * 40
