import pytest

from rulenerc.evaluate.examples import run_examples
from rulenerc.files import SHIPPED
from rulenerc.recognizer import Recognizer

LEXICONS = sorted((SHIPPED / "lexicons" / "eu").glob("*.txt"))


@pytest.mark.parametrize("name", ["eihera-paper", "boundaries", "document", "eihera", "spans", "names"])
def test_each_rule_is_shown_by_a_passing_example(name):
    path = SHIPPED / "grammars" / "eu" / f"{name}.grammar"
    text = path.read_text(encoding="utf-8")
    failures = [example.failure for example in run_examples(Recognizer.load(path), text, str(path))]
    assert failures and not any(failures), failures
    assert [rule for rule in text.split("\n    rule ")[1:] if 'example "' not in rule] == []


@pytest.mark.parametrize(
    ("entry", "forms"),
    [
        ("Izaskun", "Izaskunek Izaskuni Izaskunentzat Izaskunekin Izaskunengandik"),
        ("Bilbo", "Bilbon Bilboko Bilbora Bilbotik Bilboraino Bilbokoak"),
        ("Irun", "Irunen Irungo Irundik Irunera"),
        ("Bizkaia", "Bizkaian Bizkaiko Bizkaitik Bizkaiarekin"),
        ("Eibar", "Eibarren Eibarko Eibarrek"),
        ("Zarautz", "Zarautzen Zarauzko Zarauztik"),
        ("Pirinioak", "Pirinioetan Pirinioetako Pirinioek"),
        ("BBK", "BBKk BBK-ko BBK'ren"),
    ],
)
def test_the_endings_cover_the_declension(entry, forms):
    grammar = f'language eu\nlexicon names = {{"{entry}"}} by stem\nphase found\n    rule name: names -> NE\n'
    found = Recognizer.from_text(grammar).tag([*forms.split(), f"{entry}tarrak"])
    assert [entity.text for entity in found] == forms.split()


def test_eihera_works_without_a_tagger():
    sentence = "Atzo , Ane Zubeltzu , Gabrovoko Udalean bildu da Jon Zubiarekin"
    found = Recognizer.load("eu/eihera").tag(sentence.split())
    assert [(entity.text, entity.label) for entity in found] == [
        ("Ane Zubeltzu", "PER"),
        ("Gabrovoko Udalean", "ORG"),
        ("Jon Zubiarekin", "PER"),
    ]


def test_a_grammar_on_top_of_eu_can_use_the_written_rules_result():
    recognizer = Recognizer.from_text('use "eu"\nphase written\n    keep @given\n')
    found = recognizer.tag_text("Antso VI.a Nafarroakoa Iruñean hil zen.")
    assert [(entity.text, entity.label) for entity in found] == [("Antso VI.a Nafarroakoa", "PER"), ("Iruñean", "LOC")]


@pytest.mark.parametrize("path", LEXICONS, ids=lambda path: path.name)
def test_a_lexicon_states_its_source_and_licence(path):
    header = path.read_text(encoding="utf-8")[:1000]
    assert "\n# Source: " in header and "\n# Licence: " in header


def test_the_lexicons_stay_small():
    assert 0 < sum(path.stat().st_size for path in LEXICONS) < 3_000_000
