"""`deprel`, `parent.X` and `misc.X`, from a file, from Python and from spaCy."""

import io

import pytest

from rulenerc import Recognizer, RulenercError, RulenercWarning, Token
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.preprocess import taggers
from rulenerc.tagging import tag_files

WORDS = [
    Token("Maria", "Maria", "PROPN", head=3, deprel="nsubj"),
    Token("Kendrick", "Kendrick", "PROPN", head=1, deprel="flat"),
    Token("said", "say", "VERB", head=0, deprel="root", misc="SpaceAfter=No"),
    Token(".", ".", "PUNCT", head=3, deprel="punct"),
]
TESTS = [
    ('deprel = nsubj and parent.lemma in {"say"}', ["Maria"]),
    ("parent.parent.upos = VERB", ["Kendrick"]),
    ("parent.lemma = none", ["said"]),
    ("parent.capitalized", ["Kendrick"]),
    ("parent.initial = no", ["Maria", "said", "."]),
    ("parent.gaz = verbs", ["Maria", "."]),
    ("misc.SpaceAfter = No", ["said"]),
    ("deprel != none and upos = VERB", ["said"]),
]


def grammar(test):
    return f'lexicon verbs = {{"said"}}\nphase p\n    rule r: [{test}] -> X\n'


def conllu(tmp_path, first_misc="_"):
    words = [WORDS[0]._replace(misc=first_misc), *WORDS[1:]]
    lines = ["\t".join(map(str, (number, *word[:7], "_", word.misc))) for number, word in enumerate(words, 1)]
    (tmp_path / "in.conllu").write_text(("\n".join(lines) + "\n\n") * 2, "utf-8")
    return tmp_path / "in.conllu"


@pytest.mark.parametrize(("test", "expected"), TESTS)
def test_files_and_tokens(tmp_path, test, expected):
    recognizer = Recognizer.from_text(grammar(test))
    assert [entity.text for entity in recognizer.tag(WORDS)] == expected
    assert [entity.text for entity in recognizer.tag_file(conllu(tmp_path))] == expected * 2


@pytest.mark.parametrize(("test", "expected"), TESTS)
def test_spacy_docs(tmp_path, test, expected):
    spacy = pytest.importorskip("spacy")
    from rulenerc.integrations.spacy import Component

    (tmp_path / "g.grammar").write_text(grammar(test).replace("[", "w:[").replace("X\n", "X {word = w}\n"), "utf-8")
    doc = spacy.tokens.Doc(
        spacy.blank("en").vocab, ["Maria", "Kendrick", "\n", "said", "."], [True, False, False, False, False],
        lemmas=["Maria", "Kendrick", "\n", "say", "."], pos=["PROPN", "PROPN", "SPACE", "VERB", "PUNCT"],
        heads=[3, 0, 1, 3, 3], deps=["nsubj", "flat", "dep", "ROOT", "punct"],
    )  # fmt: skip
    assert [span._.fields["word"] for span in Component(str(tmp_path / "g.grammar"))(doc).ents] == expected


def test_misc_hides_the_entities(tmp_path):
    corpus = conllu(tmp_path, "Gloss=x|NER=B-PER")
    assert len(list(Recognizer.from_text(grammar("misc.Gloss = x")).tag_file(corpus))) == 2
    assert list(Recognizer.from_text(grammar("misc.NER != none or misc.ner != none")).tag_file(corpus)) == []


def test_a_missing_parse_is_named():
    with pytest.warns(RulenercWarning, match="HEAD column"):
        assert Recognizer.from_text(grammar("parent.capitalized")).tag(["Maria", "said"]) == []


@pytest.mark.parametrize("test", ["lemma = yliopisto", 'lemma = "yli#opisto"', "lemma ~ /yliop.*/"])
def test_a_lemma_is_tested_without_compound_marks(tmp_path, test):
    (tmp_path / "xx").mkdir()
    (tmp_path / "xx" / "language.yaml").write_text('compound_marks: ["#"]', "utf-8")
    recognizer = Recognizer.from_text("language xx\n" + grammar(test), tmp_path / "g.grammar")
    assert len(recognizer.tag([Token("yliopistossa", "yli#opisto")])) == 1


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ("[pos = NOUN] -> X", "did you mean 'upos'?"),
        ("[dep = nsubj] -> X", "did you mean 'deprel'?"),
        ("[head.lemma = say] -> X", "did you mean 'parent.lemma'?"),
        ("[SpaceAfter = No] -> X", "did you mean 'misc.SpaceAfter'?"),
        ("[capitalized]+? -> X", "not lazy"),
        ("a:[] -> X where a.Case = Gen", "a:[Case = Gen]"),
    ],
)
def test_the_habits_of_other_tools_get_hints(rule, hint):
    with pytest.raises(RulenercError) as raised:
        Recognizer.from_text(f"phase p\n    rule r: {rule}")
    assert hint in raised.value.diagnostics[0].hint


def test_a_tagger_parses_only_for_a_grammar_that_needs_it(tmp_path, monkeypatch):
    class Parser(taggers.Tagger):
        calls = 0

        def _analysed(self, paragraphs):
            yield [[(0, 5, [WORDS[0][:5]]), (6, 10, [WORDS[2][:5]])]]

        def parse(self, sentences):
            Parser.calls += 1
            assert sentences == [["Maria", "said"]]
            return iter([(2, "nsubj"), (0, "root")])

    monkeypatch.setattr(taggers, "load_tagger", lambda name: Parser())
    (tmp_path / "in.txt").write_text("Maria said", "utf-8")
    for test, calls in (("upos = PROPN", 0), ("deprel = nsubj and parent.lemma = say", 1)):
        recognizer, options = Recognizer.from_text(grammar(test)), ReadOptions(tagger="udpipe:any")
        tag_files(recognizer, [tmp_path / "in.txt"], out := io.BytesIO(), options, to="conllu")
        assert (out.getvalue().count(b"B-X"), Parser.calls) == (1, calls)
