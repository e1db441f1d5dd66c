import pytest

from rulenerc.evaluate.examples import run_examples
from rulenerc.evaluate.notation import parse_passage
from rulenerc.evaluate.scores import score
from rulenerc.files import SHIPPED
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer


@pytest.fixture(scope="module")
def newswire():
    return Recognizer.load("en/newswire")


def names(recognizer, text):
    sentences = [sentence.split() for sentence in text.split("||")]
    return [(entity.text, entity.label) for entity in recognizer.tag_document(sentences)]


@pytest.mark.parametrize("name", ["newswire", "amounts", "people", "noun-phrases"])
def test_every_rule_has_an_example_and_all_pass(name):
    path = SHIPPED / "grammars" / "en" / f"{name}.grammar"
    text = path.read_text(encoding="utf-8")
    checked = run_examples(Recognizer.load(path), text, str(path))
    assert [example.failure for example in checked if example.failure] == []
    assert all('example "' in rule for rule in text.split("\n    rule ")[1:])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("met Foreign Minister Zorblat Quux on Friday", [("Zorblat Quux", "PER")]),
        ("met Kim Dae - jung in Seoul", [("Kim Dae - jung", "PER"), ("Seoul", "LOC")]),
        ("asked Japan 's Finance Ministry", [("Japan", "LOC"), ("Finance Ministry", "ORG")]),
        ("at Acme Systems of Boston", [("Acme Systems", "ORG"), ("Boston", "LOC")]),
        ("the Chicago Bear Walter Zorblat ran", [("Chicago Bear", "ORG"), ("Walter Zorblat", "PER")]),
        ("the French fans saw the World Cup in June", []),
    ],
)
def test_newswire_follows_the_muc_conventions(newswire, text, expected):
    assert names(newswire, text) == expected


def test_a_full_name_settles_its_later_mentions(newswire):
    assert names(newswire, "so Jordan won") == [("Jordan", "LOC")]
    assert names(newswire, "met Michael Jordan || so Jordan won")[1] == ("Jordan", "PER")
    assert names(newswire, "at Zorblat Motor Co. || so Zorblat won")[1] == ("Zorblat", "ORG")


def test_amounts_join_the_names_as_a_module():
    both = Recognizer.from_text(
        'use "en/amounts" as amounts\nuse "en/newswire" as names\nphase result\n    precedence @names, @amounts\n'
    )
    assert names(both, "Boeing paid $ 2 million , or 5 % , at 9 a.m. on May 3") == [
        ("Boeing", "ORG"),
        ("$ 2 million", "MONEY"),
        ("5 %", "PERCENT"),
        ("9 a.m.", "TIME"),
        ("May 3", "DATE"),
    ]


def test_vie_lists_give_the_tags_of_the_papers_example():
    tagged = Recognizer.from_text(
        'use "en/vie-lists"\nphase tags\n    rule key: [gaz = "org_base+org_key+organisation"] -> KEY\n'
        "    rule inside: [gaz = organisation] -> INSIDE\n"
    )
    found = tagged.run(parse_passage("of the Securities and Exchange Commission in").tokens()).result.spans
    assert found.triples() == [(2, 3, "KEY"), (3, 4, "INSIDE")]


@pytest.mark.parametrize("folder", ["en", "hu", "world"])
def test_every_lexicon_states_its_source_and_licence(folder):
    paths = sorted((SHIPPED / "lexicons" / folder).glob("*.txt"))
    heads = {path.name: path.read_text(encoding="utf-8")[:800] for path in paths}
    assert heads
    assert [name for name, head in heads.items() if "# Source: " not in head or "# Licence: " not in head] == []


def test_noun_phrases_hold_nearly_all_names(shared):
    tokens = read_corpus(shared / "corpora/en/train.conllu").tokens
    candidates = Recognizer.load("en/noun-phrases").run(tokens).result.spans
    assert score(tokens.entities(), candidates).boundaries.recall >= 0.97


def test_people_and_their_offices_in_plain_text(tmp_path):
    (tmp_path / "news.txt").write_text(
        "Mrs. Angela Okonkwo, the chairwoman of Acme Ltd., came. Okonkwo spoke.", "utf-8"
    )
    office, person, _, mention = Recognizer.load("en/people").tag_file(tmp_path / "news.txt")
    assert office.fields == {"who": "Angela Okonkwo", "role": "chairwoman", "of": "Acme Ltd."}
    assert person.fields == {"title": "Mrs.", "given": "Angela", "surname": "Okonkwo", "gender": "female"}
    assert mention.fields["refers_to"] == "Angela Okonkwo"
