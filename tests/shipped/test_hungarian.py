"""Languages that need no Python: a Hungarian grammar, and the language files of Turkish and Azerbaijani."""

import pytest

from rulenerc.evaluate.examples import run_examples
from rulenerc.files import SHIPPED
from rulenerc.recognizer import Recognizer


@pytest.fixture(scope="module")
def hungarian():
    return Recognizer.load("hu/names")


def test_the_examples_pass(hungarian):
    path = SHIPPED / "grammars/hu/names.grammar"
    checked = run_examples(hungarian, path.read_text(encoding="utf-8"), str(path))
    assert checked
    assert [example.failure for example in checked if example.failure] == []


@pytest.mark.parametrize(
    ("language", "entry", "found", "not_found"),
    [
        ("hu", "Anna", ["Annának", "Annával", "Annát"], ["Annamária"]),
        ("hu", "Péter", ["Péterrel", "Péterhez"], ["Péterfy"]),
        ("hu", "MTI", ["MTI-nek", "MTI-vel"], ["MTI-hír"]),
        ("tr", "İzmir", ["İzmir'de", "İzmir’den", "İZMİR'DE", "izmir"], ["Izmir", "İzmit'te"]),
        ("tr", "Isparta", ["Isparta'ya", "ısparta'nın"], ["isparta"]),
        ("az", "Bakı", ["Bakıda", "BAKININ"], ["Baki"]),
        ("az", "BMT", ["BMT-nin", "BMT-yə"], ["BMTX"]),
    ],
)
def test_an_entry_is_found_by_the_languages_endings_and_case(language, entry, found, not_found):
    recognizer = Recognizer.from_text(
        f'language {language}\nlexicon names = {{"{entry}"}} by stem ignoring case\n'
        "phase find\n    rule listed: names -> NE\n"
    )
    assert [entity.text for entity in recognizer.tag(found + not_found)] == found
