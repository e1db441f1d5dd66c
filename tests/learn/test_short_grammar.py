import re

import numpy as np
import pytest
from learn import invented

from rulenerc.cli.main import run
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.notation import parse_passage
from rulenerc.formats.stream import read_corpus
from rulenerc.learn.evidence import Evidence
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.shipped import further_lists, recognized_language
from rulenerc.recognizer import Recognizer

WEIGHTED = re.compile(r"(?m)^(.*)\n +if .*: (.* [-+]= .*)$")


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(corpus, *options):
        (tmp_path / "train.conllu").write_text(corpus, encoding="utf-8")
        assert run(["learn", "train.conllu", "-o", "x.grammar", "--no-world-lists", *options]) == 0
        return (tmp_path / "x.grammar").read_text(encoding="utf-8")

    return command


def found(text):
    return Recognizer.load("x.grammar").run_unchecked(parse_passage(text).tokens()).result.spans.triples()


def without_tags(form, lemma, upos, tag):
    return form, "_", "_", tag


def test_every_line_has_round_weights_and_its_evidence_and_the_examples_pass(learn, capsys):
    lines = WEIGHTED.findall(learn(invented.conllu(0, 300)))
    assert len(lines) > 5
    for comment, weights in lines:
        assert re.fullmatch(r" +# (once|[\d,]+ times), \d+% right: .*\[.+\].*", comment)
        assert all(float(weight) % 0.5 == 0 for weight in re.findall(r"= ([\d.]+)", weights))
    assert run(["test", "x.grammar"]) == 0
    assert "4 of 4 examples pass" in "".join(capsys.readouterr())


def test_a_tiny_corpus_gives_a_tiny_grammar(learn):
    assert 0 < len(WEIGHTED.findall(learn(invented.conllu(0, 30)))) <= 14


def test_no_quotes_leaves_the_counts_and_none_of_the_text(learn):
    grammar = learn(invented.conllu(0, 100), "--no-quotes")
    assert "example" not in grammar
    assert {comment[-7:] for comment, _ in WEIGHTED.findall(grammar)} == {"% right"}


def test_overlapping_spans_count_as_one_place():
    tokens = parse_passage("by [Ada King]PER || in [Oslo]LOC || on Monday").tokens()
    spans = Spans.of([(1, 3, ""), (1, 2, ""), (2, 3, ""), (4, 5, ""), (6, 7, "")])
    evidence, everywhere = Evidence(GrammarBuilder.of(tokens), spans), np.ones(5, np.bool_)
    assert evidence.describe(everywhere, "PER") == "3 times, 33% right: by [Ada King]PER"
    assert evidence.describe(everywhere, None) == "3 times, 33% right: on [Monday]"
    assert evidence.describe(everywhere, "PER", against=True) == "3 times, 67% right: in [Oslo]LOC"


@pytest.mark.parametrize("options", [[], ["--method", "c45"], ["--method", "rules"]])
def test_corrections_overrule_the_grammar_and_are_never_replaced(learn, tmp_path, options):
    corpus, text = invented.conllu(0, 300, without_tags), "Ta sarto Bopelu mo || Ta ponti Dizome mo || Ta lise ne mo"
    learn(corpus, *options)
    assert found(text) == [(2, 3, "WHO"), (6, 7, "WHERE")]
    path = tmp_path / "x-corrections.grammar"
    edited = path.read_text().replace("my_where_names = {}", 'my_where_names = {"Bopelu"}')
    edited = edited.replace("my_non_names = {}", 'my_non_names = {"Dizome"}') + '    rule mine: "lise" < [] -> NEW\n'
    path.write_text(edited)
    assert found(text) == [(2, 3, "WHERE"), (10, 11, "NEW")]
    learn(corpus, *options, "--force")
    assert path.read_text() == edited
    assert found(text) == [(2, 3, "WHERE"), (10, 11, "NEW")]


def test_the_corrections_may_be_any_grammar_or_none(learn, tmp_path):
    (tmp_path / "mine.grammar").write_text('phase mine\n    rule word: "mo" -> WHO\n')
    learn(invented.conllu(0, 40), "--corrections", "mine.grammar")
    assert found("ta mo") == [(1, 2, "WHO")]
    assert "corrections.grammar" not in learn(invented.conllu(0, 40), "--no-corrections")
    assert not (tmp_path / "x-corrections.grammar").exists()


@pytest.mark.parametrize(
    "options",
    [[], ["--max-rules", "1"], ["--method", "c45", "--over", "spans"], ["--method", "naive-bayes"]],
    ids=" ".join,
)
def test_learning_from_little_keeps_what_the_given_grammar_knows(learn, tmp_path, options):
    (tmp_path / "new.conllu").write_text(invented.conllu(1, 100))
    (tmp_path / "hand.grammar").write_text(
        'phase first\n    rule who: ("sarto" | "belun") < [capitalized]+ -> WHO\n'
        '    rule place: ("ponti" | "gruva") < [capitalized]+ -> WHERE\n'
        "memory again = names of @first\n"
        "phase both\n    keep @first\n    rule later: again -> label of again\n"
    )
    learn(invented.conllu(0, 60), "--on-top-of", "hand.grammar", *options)
    tokens = read_corpus("new.conllu").tokens
    gold = set(tokens.entities().triples())
    given, learned = (
        len(gold & set(Recognizer.load(name).run(tokens).result.spans.triples()))
        for name in ("hand.grammar", "x.grammar")
    )
    assert learned >= given > len(gold) / 2


@pytest.mark.parametrize("over", ["spans", "capitals.grammar"])
def test_a_given_grammars_spans_are_candidates_for_a_classic_method(learn, tmp_path, over):
    (tmp_path / "capitals.grammar").write_text("phase names\n    rule name: [capitalized]+ -> NE\n")
    (tmp_path / "hand.grammar").write_text('phase odd\n    rule odd: "ta" "mo" -> ODD\n')
    learn(invented.conllu(0, 100), "--method", "c45", "--over", over, "--on-top-of", "hand.grammar")
    recognizer = Recognizer.load("x.grammar")
    tagged = recognizer.run_unchecked(parse_passage("se ta mo").tokens())
    assert [span[:2] for span in tagged.subjects(tagged.phase("names")).triples()] == [(1, 3)]


@pytest.mark.parametrize("code", ["da", "nb", "sk", "eu"])
def test_a_corpus_is_recognized_by_its_words(shared, code):
    assert recognized_language(read_corpus(next((shared / "corpora" / code).glob("dev.conllu*"))).tokens) == code


def test_an_unknown_language_is_not_taken_for_another():
    assert recognized_language(invented.tokens(0, 300)) is None


@pytest.mark.parametrize("share", [1, 0.05])
def test_a_corpus_does_not_get_the_shipped_list_of_its_own_names(shared, share):
    tokens = read_corpus(shared / "corpora/da/train.conllu.gz").tokens
    part = tokens.select(np.arange(count := len(tokens.sentences) - 1) < share * count)
    [names] = ({path.stem for path in item.paths} for item in further_lists(part, None) if item.name == "other_corpora")
    assert "da" not in names
    assert {"nb", "en-web", "fi"} <= names
