import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulenerc import Recognizer, Token
from rulenerc.cli.main import run
from rulenerc.importers.rules.spacy_patterns import import_patterns
from rulenerc.syntax.printer import print_grammar

spacy = pytest.importorskip("spacy")
from spacy.matcher import Matcher  # noqa: E402
from spacy.tokens import Doc  # noqa: E402

NLP = spacy.blank("en")
FORMS = ["a", "Ab", "AB", "McD", "O'Neil", "É-1", "12", "²", "$", "(", "#", '"', "a/b", "none", "Abcdefg", "İ", "中"]
MORPHS = ["", "Case=Nom", "Case=Gen|Number=Sing", "Case=Gen,Nom|Klass=A"]
TAGS = ["NOUN", "PROPN"]
FLAGS = "IS_ALPHA IS_ASCII IS_DIGIT IS_PUNCT IS_CURRENCY IS_BRACKET IS_LOWER IS_UPPER IS_TITLE".split()  # noqa: SIM905


def one_or_some(values):
    some = st.lists(st.sampled_from(values), max_size=3)
    return st.sampled_from(values) | st.dictionaries(st.sampled_from(["IN", "NOT_IN"]), some, min_size=1)


features = st.lists(st.sampled_from(["Case=Gen", "Case=Nom", "Number=Sing", "Klass=A"]), min_size=1, max_size=2)
regexes = st.fixed_dictionaries({"REGEX": st.sampled_from(["^[A-Z]", "b$", "(?i)mc|/", r"\d+", "^a$|B"])})
TESTS = {
    "TEXT": one_or_some(FORMS) | regexes,
    "lower": one_or_some([form.lower() for form in FORMS]),
    "LEMMA": one_or_some(FORMS[:3]),
    "POS": one_or_some(TAGS),
    "SHAPE": one_or_some([NLP.vocab[form].shape_ for form in FORMS]),
    "LENGTH": st.integers(1, 3)
    | st.dictionaries(st.sampled_from([">=", "<", "==", "!="]), st.integers(1, 3), min_size=1),
    "MORPH": st.sampled_from(MORPHS[1:])
    | st.dictionaries(st.sampled_from(["INTERSECTS", "IS_SUPERSET"]), features, min_size=1),
    **dict.fromkeys(FLAGS, st.booleans()),
}
tests = st.lists(st.sampled_from(sorted(TESTS)), max_size=2).flatmap(
    lambda keys: st.fixed_dictionaries({key: TESTS[key] for key in keys})
)
operators = st.fixed_dictionaries(
    {}, optional={"OP": st.sampled_from(["?", "*", "+", "!", "{2}", "{1,2}", "{,2}", "{2,}"])}
)
patterns = st.lists(st.builds(dict.__or__, tests, operators), min_size=1, max_size=3)
words = st.builds(
    Token, st.sampled_from(FORMS), st.sampled_from(FORMS[:3]), st.sampled_from(TAGS), feats=st.sampled_from(MORPHS)
)
sentences = st.lists(words, min_size=1, max_size=8).map(
    lambda listed: [*listed, Token("a", "a", "NOUN", feats="Case=Nom")]
)


def doc_of(sentence):
    forms, lemmas, tags, _, morphs, *_ = map(list, zip(*sentence, strict=True))
    return Doc(NLP.vocab, forms, lemmas=lemmas, pos=tags, morphs=morphs)


def imported(folder, text):
    (path := folder / "patterns.json").write_text(text)
    grammar, problems = import_patterns(path, None, "en")
    assert not problems
    return Recognizer.from_text(print_grammar(grammar))


def spans(recognizer, sentence):
    return {(entity.start, entity.end, entity.label) for entity in recognizer.tag(sentence)}


@settings(max_examples=150)
@given(
    st.dictionaries(st.sampled_from(["A", "if b"]), st.lists(patterns, min_size=1, max_size=2), min_size=1), sentences
)
def test_finds_what_the_matcher_finds(tmp_path_factory, by_label, sentence):
    matcher = Matcher(NLP.vocab, validate=True)
    for label, listed in by_label.items():
        matcher.add(label, listed)
    expected = {(span.start, span.end, span.label_) for span in matcher(doc_of(sentence), as_spans=True)}
    assert spans(imported(tmp_path_factory.getbasetemp(), json.dumps(by_label, indent=1)), sentence) == expected


@settings(max_examples=60)
@given(st.lists(patterns | st.sampled_from(["a Ab", "AB", "12 (", "#"]), min_size=1, max_size=3), sentences)
def test_finds_what_the_entity_ruler_finds(tmp_path_factory, listed, sentence):
    lines = [{"label": "X", "pattern": pattern} for pattern in listed]
    ruler = spacy.pipeline.EntityRuler(NLP, patterns=lines)
    expected = {(span.start, span.end, span.label_) for span in ruler(doc_of(sentence)).ents}
    assert spans(imported(tmp_path_factory.getbasetemp(), "\n".join(map(json.dumps, lines))), sentence) == expected


@pytest.mark.parametrize("flag", FLAGS)
def test_each_flag_on_each_form(tmp_path, flag):
    recognizer = imported(tmp_path, json.dumps({"X": [[{flag: True}]]}))
    assert [entity.text for entity in recognizer.tag(FORMS)] == [
        form for form in FORMS if getattr(NLP.vocab[form], flag.lower())
    ]


def test_names_what_it_cannot_translate(tmp_path, capsys):
    lines = [{"label": "A", "pattern": "U.S. Army", "id": "army"}, {"label": "B", "pattern": [{"DEP": "nsubj"}]}]
    (path := tmp_path / "patterns.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    assert run(["import", str(path)]) == 0
    grammar, messages = capsys.readouterr()
    assert "patterns.jsonl:3: warning: a pattern for 'B' is not translated, because of DEP" in messages
    assert '# Not translated, because of DEP: {"B": [{"DEP": "nsubj"}]}' in grammar
    assert Recognizer.from_text(grammar).tag(["U.S.", "Army"])[0].fields == {"id": "army"}


NUMBERS = [
    "7", "-7", "+1,000.5", "~3", "1/2", "1/2/3", ".", "-", "ten", "Ten", "TEN.", "third", "21st", "2ND", "2x",
    "twenty-one", "st", "zwei", "deux", "dos", "3.", "1er", "kymmenen",
]  # fmt: skip


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "fi", "eu", "pt", "da"])
def test_like_num_is_that_of_the_language(tmp_path, language):
    (path := tmp_path / "patterns.json").write_text(json.dumps({"X": [[{"LIKE_NUM": True}]]}))
    recognizer = Recognizer.from_text(print_grammar(import_patterns(path, None, language)[0]))
    vocabulary = spacy.blank(language).vocab
    assert [entity.text for entity in recognizer.tag(NUMBERS)] == [
        each for each in NUMBERS if vocabulary[each].like_num
    ]


@pytest.mark.parametrize(
    "norm", ["not", "can", "$", '"', "because", "the", "January", "jan.", {"NOT_IN": ["not", "-"]}]
)
def test_norm_is_that_of_spacy(tmp_path, norm):
    doc, matcher = NLP("The “cat” can't pay € 5 or $ 6 — not in Jan. 'cause THE bank won't"), Matcher(NLP.vocab)
    matcher.add("X", [[{"NORM": norm}]])
    found = spans(imported(tmp_path, json.dumps({"X": [[{"NORM": norm}]]})), [token.text for token in doc])
    assert found == {(start, end, "X") for _, start, end in matcher(doc)}


@pytest.mark.parametrize(
    "pattern",
    [
        "Rolls-Royce",
        [{"ORTH": "Rolls"}, {"ORTH": "-"}, {"ORTH": "Royce"}],
        [{"LOWER": "rolls"}, {"ORTH": "-"}, {"LOWER": "royce"}],
        [{"ORTH": "Rolls"}, {"ORTH": "-"}, {"LOWER": "royce"}],
        [{"LOWER": "rolls"}, {"IS_PUNCT": True, "OP": "?"}, {"LOWER": {"IN": ["royce", "joyce"]}}],
        [{"IS_TITLE": True}, {"TEXT": "-"}, {"IS_TITLE": True}, {"LOWER": "cars"}],
        [{"LOWER": "new"}, {"IS_SPACE": True, "OP": "*"}, {"LOWER": "cars", "IS_SPACE": False}],
        [{"LOWER": "mcdonald"}, {"LOWER": "'s"}],
    ],
)
def test_raw_text_gives_what_the_entity_ruler_finds(tmp_path, monkeypatch, pattern):
    line, text = {"label": "X", "pattern": pattern}, "We saw Rolls-Royce cars and new \n cars at McDonald's today."
    expected = [span.text for span in spacy.pipeline.EntityRuler(NLP, patterns=[line])(NLP(text)).ents]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.jsonl").write_text(json.dumps(line))
    (tmp_path / "in.txt").write_text(text)
    assert run(["import", "p.jsonl", "-o", "p.grammar"]) == 0
    assert run(["apply", "p.grammar", "in.txt", "--to", "entities-jsonl", "-o", "out"]) == 0
    assert [json.loads(row)["text"] for row in (tmp_path / "out").read_text().splitlines()] == expected != []


@pytest.mark.parametrize("text", ["e-mail", "mcdonald's", "yahoo!"])
def test_tokens_that_spell_a_text_have_it_as_their_base(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    line = {"label": "X", "pattern": [{"LOWER": token.text} for token in NLP(text)]}
    (tmp_path / "p.jsonl").write_text(json.dumps(line))
    (tmp_path / "in.txt").write_text(f"We saw {text} there.")
    assert run(["import", "p.jsonl", "-o", "p.grammar"]) == 0
    assert run(["apply", "p.grammar", "in.txt", "--to", "entities-jsonl", "-o", "out"]) == 0
    assert json.loads((tmp_path / "out").read_text())["base"] == text
