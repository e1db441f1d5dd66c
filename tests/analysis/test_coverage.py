"""Every route says so when its input lacks what the grammar tests."""

import warnings

import pytest

from rulenerc import Recognizer, RulenercError, RulenercWarning, Token
from rulenerc.cli import main
from rulenerc.diagnostics import collected_warnings
from rulenerc.formats.stream import read_corpus
from rulenerc.tagging import tag_files

LEMMAS = 'phase found\n    rule bank: [lemma = "bank"] -> ORG\n'
CASES = "phase found\n    rule place: [Case = Ine] -> LOC\n"
TAGS = "phase found\n    rule name: [upos = PROPN] -> X\n"


def conllu(*tokens):
    return "".join(
        "\t".join((str(n), *token[:5], "_", "_", "_", "NER=B-X")) + "\n" for n, token in enumerate(tokens, 1)
    )


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.conllu").write_text(conllu(Token("two"), Token("banks")))
    return tmp_path / "in.conllu"


@pytest.mark.parametrize(
    "route",
    [
        lambda recognizer, _: recognizer.tag(["two", "banks"]),
        lambda recognizer, _: recognizer.tag_document([["two"], ["banks"]]),
        lambda recognizer, _: next(recognizer.tag_documents([[["banks"]]])),
        lambda recognizer, path: list(recognizer.tag_file(path)),
        lambda recognizer, path: recognizer.run(read_corpus(path).tokens).result.spans.triples(),
    ],
)
def test_each_call_warns_at_the_rule(route, corpus):
    with pytest.warns(RulenercWarning, match=r"a\.grammar:2: warning: the grammar tests the LEMMA column") as caught:
        assert route(Recognizer.from_text(LEMMAS, "a.grammar"), corpus) == []
    assert len(caught) == 1


def test_files_are_refused_if_no_rule_can_match_and_else_warned_of(corpus):
    with pytest.raises(RulenercError, match="no rule can match"):
        tag_files(Recognizer.from_text(LEMMAS), [corpus], "out.tsv")
    assert not corpus.with_name("out.tsv").exists()
    with pytest.warns(RulenercWarning, match="LEMMA") as caught:
        notices = tag_files(Recognizer.from_text(LEMMAS + '    rule two: "two" -> N\n'), [corpus], "out.tsv")
    assert notices == [caught[0].message.diagnostic]


@pytest.mark.parametrize(
    "line", ["apply G C", "eval C G", "diff G G C", "suggest G C", "explain G C", "check G C", "search [lemma=a] C"]
)
def test_each_command_says_it_once(line, corpus, capsys):
    corpus.with_name("a.grammar").write_text(LEMMAS + '    rule two: "two" -> N\n')
    assert main.run([{"G": "a.grammar", "C": "in.conllu"}.get(word, word) for word in line.split()]) == 0
    assert "".join(capsys.readouterr()).count("tests the LEMMA column") == 1


def test_a_good_sentence_does_not_vouch_for_later_ones_and_repeats_are_silent():
    recognizer = Recognizer.from_text(LEMMAS)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert recognizer.tag(["two", Token("banks", "bank")])[0].text == "banks"
        assert not caught
        for _ in range(3):
            recognizer.tag(["two", "banks"])
    assert len(caught) == 1


def test_features_are_missed_in_a_long_text_and_not_in_a_sentence():
    recognizer, sentence = Recognizer.from_text(CASES), [Token("Kaixo", "kaixo", "INTJ"), Token("!", "!", "PUNCT")]
    with collected_warnings() as found:
        recognizer.tag(sentence)
        recognizer.tag([Token("da", "izan", "AUX", feats="Mood=Ind")])
        assert not found
        for _ in range(250):
            recognizer.tag(sentence)
    assert [warning.message for warning in found] == ["no token of the input has the feature Case"]
    with pytest.warns(RulenercWarning, match="FEATS"):
        Recognizer.from_text(CASES).tag(["Bilbon"])


def test_another_tagset_is_named_unless_the_grammar_is_written_for_it(corpus):
    sentence = [Token("Ana", upos="Np"), Token("ran", upos="Vm"), Token("off", upos="ADV")]
    with pytest.warns(RulenercWarning, match="the input has others, such as Np, Vm"):
        Recognizer.from_text(TAGS).tag(sentence)
    corpus.write_text(conllu(*[Token("a", upos="NOUN")] * 3000) + "\n" + conllu(*sentence * 500))
    with pytest.warns(RulenercWarning, match="the input has others"):
        list(Recognizer.from_text(TAGS).tag_file(corpus))
    with collected_warnings() as found:
        assert Recognizer.from_text(TAGS.replace("PROPN", "Np")).tag(sentence)[0].text == "Ana"
    assert not found
