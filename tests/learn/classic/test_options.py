"""`learn --method` as a user runs it: tasks, selection, votes and refusals."""

import re
from pathlib import Path

import pytest
from importers.tooling import corpus_text

from rulenerc.formats.stream import read_corpus
from rulenerc.learn.classic.methods import LEARNERS
from rulenerc.recognizer import Recognizer, Token

pytest.importorskip("sklearn")
pytest.importorskip("lightgbm")


@pytest.fixture
def learn(command):
    def run(options, corpus="train.conllu"):
        status, _, messages = command(f"learn {corpus} -o x.grammar --no-world-lists {options}")
        assert status == 0, messages
        return "".join(line for line in Path("x.grammar").read_text("utf-8").splitlines(True) if line[0] != "#")

    return run


def found(corpus="test.conllu"):
    return Recognizer.load("x.grammar").run(read_corpus(corpus).tokens).result.spans.triples()


def tagged(*words):
    return [(entity.text, entity.label) for entity in Recognizer.load("x.grammar").tag(words)]


def write_corpus(path, *sentences):
    """A word is FORM/UPOS or FORM/UPOS/TAG."""
    rows = [[[*word.split("/"), "O"] for word in sentence.split()] for sentence in sentences]
    lines = [[f"{n}\t{w[0]}\t{w[0]}\t{w[1]}\t_\t_\t_\t_\t_\tNER={w[2]}\n" for n, w in enumerate(r, 1)] for r in rows]
    Path(path).write_text("".join("".join(sentence) + "\n" for sentence in lines), "utf-8")


def write_grammar(name, **labels):
    rules = (f"    rule is_{label}: [form in {{{forms}}}] -> {label}\n" for label, forms in labels.items())
    Path(f"{name}.grammar").write_text("phase names\n" + "".join(rules))


def test_a_classifier_types_exactly_what_identification_finds(learn):
    learn("--method c45 --task identification")
    untyped = found()
    learn("--method c45 --classifier svm")
    assert {label for *_, label in untyped} == {"NE"}
    assert [span[:2] for span in found()] == [span[:2] for span in untyped]
    assert {label for *_, label in found()} == {"PER", "LOC", "ORG"}


def test_classification_types_a_grammars_names(learn):
    write_grammar("mine", NAME="Bilbo, Miren")
    learn("--method svm --task classification --over mine.grammar")
    assert [tagged(Token(name, name, "PROPN")) for name in ("Bilbo", "Miren", "Irun")] == [
        [("Bilbo", "LOC")], [("Miren", "PER")], [],
    ]  # fmt: skip


def test_only_adaboost_reads_the_previous_tags(learn):
    assert "previous(1)" in learn("--method adaboost --rounds 3")
    assert "previous(" not in learn("--method adaboost --rounds 3 --no-previous-tags")
    assert "previous(" not in learn("--method boosted-trees --rounds 3")


@pytest.mark.parametrize(
    ("without", "left"),
    [
        ("upos", "form lemma places triggers"),
        ("words", "lemma places triggers"),
        ("lemmas", "form places triggers"),
        ("gazetteers", "form lemma triggers"),
        ("triggers", "form lemma places"),
        ("places,words", "lemma triggers"),
    ],
)
def test_feature_selection(learn, without, left):
    Path("lists.grammar").write_text('lexicon places = {"Bilbo", "Irun"}\nlexicon triggers = {"if", "else"}\n')
    text = learn(f"--method naive-bayes --attributes form,lemma,upos --lexicons-of lists.grammar --without {without}")
    assert [
        name for name in ("form", "lemma", "places", "triggers") if re.search(rf"(\)\.|in ){name}\b", text)
    ] == left.split()


def test_a_lexicon_that_is_left_out_is_not_read_through_gaz(learn):
    Path("lists.grammar").write_text('lexicon places = {"Bilbo", "Irun"}\nlexicon triggers = {"if", "else"}\n')
    assert ".gaz" in learn("--method naive-bayes --attributes gaz --lexicons-of lists.grammar")
    text = learn("--method naive-bayes --attributes gaz --lexicons-of lists.grammar --without triggers")
    assert "in places" in text
    assert "gaz" not in text
    assert "triggers" not in text


def test_instance_selection_keeps_what_names_need(command):
    write_corpus("c.conllu", *["Bank/PROPN/B-ORG of/ADP/I-ORG Spain/PROPN/I-ORG cut/VERB the/DET rate/NOUN"] * 10)
    messages = command("learn c.conllu -o x.grammar --method c45 --select-instances --no-world-lists")[2]
    assert "Kept 40 of 60 tokens, and all but 0 of 10 entities" in messages
    assert found("c.conllu") == read_corpus("c.conllu").tokens.entities().triples()


def test_on_top_of_a_grammar(learn):
    write_corpus("c.conllu", *["a/X/B-PER b/X c/X/B-LOC", "b/X c/X/B-LOC a/X/B-PER"] * 5)
    write_grammar("mine", HUMAN="a, d", PLACE="c")
    learn("--method c45 --attributes lists --without gazetteers --on-top-of mine.grammar", "c.conllu")
    assert tagged("b", "c", "d") == [("c", "LOC"), ("d", "PER")]


def test_a_simple_vote_needs_a_majority(learn):
    write_grammar("one", PER="a, b, c")
    write_grammar("two", LOC="a, b")
    write_grammar("three", LOC="a, d")
    learn("--method vote --voter one --voter two --voter three")
    assert tagged(*"abcd") == [("a", "LOC"), ("b", "PER")]
    learn("--method vote --voter one --voter two --voter three --type-voter two --type-voter one")
    assert tagged(*"abcd") == [("a", "LOC"), ("b", "LOC")]
    learn("--method vote --voter one --voter two --voter three --task identification")
    assert tagged(*"abcd") == [("a", "NE"), ("b", "NE")]


def test_a_grammar_without_types_votes_on_bounds_alone(learn):
    write_grammar("bare", NAME="a")
    write_grammar("typed", LOC="a")
    learn("--method vote --voter bare --voter bare --voter typed")
    assert tagged("a") == [("a", "LOC")]


def test_a_weighted_vote_trusts_each_voter_where_it_was_right(learn):
    write_corpus("c.conllu", *["p/X/B-PER l/X/B-LOC o/X/B-ORG"] * 8)
    write_grammar("one", PER="p, x", ORG="l, o, y")
    write_grammar("two", LOC="l, y", ORG="p, o, x")
    text = learn("--method vote --voter one --voter two --weighted", "c.conllu")
    assert "@by_one weight 0.654 (ORG 0.5, PER 0.9)" in text
    assert tagged("x", "y") == [("x", "PER"), ("y", "LOC")]


def test_learned_voters_are_weighed_on_text_that_they_did_not_see(learn):
    """Every name is new, so remembering the training names is worth nothing."""
    write_corpus("c.conllu", *(f"N{n // 5}x/X/B-{'PER' if n // 5 % 4 in (1, 2) else 'LOC'} b/X" for n in range(100)))
    text = learn("--method vote --voter svm --voter c45 --task classification --attributes form --weighted", "c.conllu")
    assert all(float(weight) < 0.7 for weight in re.findall(r"@types_by_\w+ weight ([\d.]+)", text) or ["1"])


def test_votes_for_both_steps(learn):
    write_grammar("mine", LOC="Bilbo")
    text = learn("--method vote --classifier vote --voter c45 --voter trie-hmm --voter mine --weighted")
    assert re.findall(r"^phase (\w+)", text, re.MULTILINE) == [
        "by_c45", "by_trie_hmm", "elected", "types_by_c45", "types_by_trie_hmm", "classify", "corrected",
    ]  # fmt: skip
    assert {label for *_, label in found()} == {"PER", "LOC", "ORG"}


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("options", ["", "--over spans", "--task classification"])
def test_ten_sentences_with_one_label(learn, method, options):
    write_corpus("c.conllu", *(f"saw/VERB Ana{number}/PROPN/B-1 here/ADV" for number in range(10)))
    learn(f"--method {method} {options}", "c.conllu")
    assert found("c.conllu") == read_corpus("c.conllu").tokens.entities().triples()


@pytest.mark.parametrize("method", LEARNERS)
def test_a_corpus_of_nothing_but_names(learn, method):
    write_corpus("c.conllu", *["Ana/PROPN/B-PER", "Irun/PROPN/B-LOC"] * 10)
    learn(f"--method {method}", "c.conllu")
    assert found("c.conllu") == read_corpus("c.conllu").tokens.entities().triples()


def test_the_same_seed_gives_the_same_grammar(learn):
    Path("c.conllu").write_text(corpus_text(3, 60), "utf-8")
    options = "--method svm --classifier boosted-trees --rounds 3 --seed 99999999999"
    assert learn(options, "c.conllu") == learn(options, "c.conllu")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-nodes 5", "--max-nodes needs --method"),
        ("--method svm --max-nodes 5", "--max-nodes works only with c45"),
        ("--method svm --max-rules 5", "--max-rules works only with the default learner"),
        ("--method svm --task classification --over tokens", "classification labels whole names"),
        ("--method svm --task identification --over input", "nothing to identify"),
        ("--method svm --task identification --classifier c45", "--classifier adds a second step"),
        ("--method svm --over spans --select-instances", "tag one token at a time"),
        ("--method svm --attributes lema", "did you mean 'lemma'?"),
        ("--method svm --without lemas", "did you mean 'lemmas'?"),
        ("--method svm --without triggers", "there are no triggers"),
        ("--method svm --attributes form --without words", "no attribute is left"),
        ("--method svm --attributes form --lexicon none.grammar", "no feature uses the lists"),
        ("--method svm --over none.grammar", "no candidate is an entity"),
        ("--method svm --lexicons-of none.grammar", "declares no lexicon"),
        ("--method svm --voter c45", "need a vote"),
        ("--method vote --voter c45", "two voters or more"),
        ("--method vote --voter c45 --voter svn", "no grammar named 'svn'"),
        ("--method vote --voter c45 --voter none -o none.grammar", "would overwrite an input"),
    ],
)
def test_refusals(command, options, message):
    write_grammar("none", NAME="nothing")
    status, _, messages = command(f"learn train.conllu -o x.grammar --no-world-lists {options}")
    assert (status, message in messages) == (1, True), messages
    assert not Path("x.grammar").exists()
