"""Dictionary forms from the built-in lexicons and from memories."""

import pytest

from rulenerc import Recognizer

FINNISH_LISTS = """\
language fi
lexicon foreign = "world/given-names.txt", "world/surnames.txt", "world/towns.txt" by stem
lexicon dictionary = "fi/proper-names.txt" by stem
lexicon countries = "fi/countries.txt" by stem
phase words
    rule word: [capitalized] -> NAME
phase result over words
    if span in foreign or span in dictionary or span in countries: LOC
    else: LOC
"""
SHIPS = """\
language fi
lexicon vessels = {"laiva"} by last part ignoring case
phase names: longest
    rule introduced: vessels < [capitalized]+ -> SHIP
memory ships = names of @names.SHIP
memory short = last words of @names.SHIP
phase again: longest
    fill @names
    rule repeated: ships | short -> SHIP
"""


def bases(grammar, text):
    return [entity.base for entity in Recognizer.from_text(grammar).tag_text(text)]


def test_the_lists_of_the_language_come_before_international_ones():
    assert bases(FINNISH_LISTS, "Viron ja Suomen ja Saksan ja Turkin") == ["Viro", "Suomi", "Saksa", "Turkki"]


def test_a_short_foreign_entry_does_not_cut_a_name():
    assert bases(FINNISH_LISTS, "Sisun ja Salla ja Obaman") == ["Sisun", "Salla", "Obama"]


def test_a_name_is_not_read_as_the_plural_of_another():
    grammar = FINNISH_LISTS.replace("countries.txt", "surnames.txt")
    assert bases(grammar, "Järvelin ja Järvelän ja Suomea") == ["Järvelin", "Järvelä", "Suomi"]


def test_a_built_in_list_corrects_letter_case_but_removes_no_plural():
    grammar = """\
language en
lexicon places = "world/cities.txt", "world/given-names.txt" by stem ignoring case
phase found
    rule listed: places -> NAME
"""
    assert bases(grammar, "LISBON, lisbon, Williams") == ["Lisbon", "Lisbon", "Williams"]


def test_the_users_entry_comes_before_built_in_ones():
    grammar = FINNISH_LISTS.replace('"fi/countries.txt"', '{"Vira"}')
    assert bases(grammar, "Viron") == ["Vira"]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("fi", "Viron presidentti tapasi Suomen pääministerin.", ["Viro", "Suomi"]),
        ("en", "She flew from Dallas to the Philippines.", ["Dallas", "Philippines"]),
        ("pt", "O avião saiu de Dallas para Cannes.", ["Dallas", "Cannes"]),
        ("nb", "Toget går fra Bergen til Norges hovedstad.", ["Bergen", "Norge"]),
        ("da", "Hun rejste fra Polen til Indien.", ["Polen", "Indien"]),
        ("tr", "Dün Fransa ile Türkiye'nin maçı vardı.", ["Fransa", "Türkiye"]),
        ("eu", "Atzo Bizkaian eta Txilen izan zen.", ["Bizkaia", "Txile"]),
        ("lv", "Viņa dzīvo Londonā un Valmierā.", ["Londona", "Valmiera"]),
        ("ru", "Он долго жил в Израиле.", ["Израиль"]),
    ],
)
def test_a_built_in_recognizer_invents_no_form(code, text, expected):
    assert [entity.base for entity in Recognizer.load(code).tag_text(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Laiva Urho lähti, ja Urhon lasti jäi.", ["Urho", "Urho"]),
        ("Laiva Polariksen lasti jäi, ja Polarista tarvitaan.", ["Polaris", "Polaris"]),
        ("Laiva Baltic Princess lähti, ja Baltic Princessiltä soitettiin.", ["Baltic Princess"] * 2),
        ("Laiva Viking Grace lähti, ja Gracen lasti jäi.", ["Viking Grace", "Grace"]),
        ("Laiva Sisun lasti jäi, ja Sisu lähti.", ["Sisun", "Sisu"]),
    ],
)
def test_a_remembered_name_gives_the_form_of_its_mentions(text, expected):
    assert bases(SHIPS, text) == expected


def test_a_mention_refers_to_the_base_of_the_reported_name():
    grammar = """\
language fi
lexicon people = {"Aino Lahti"} by stem
phase first
    rule name: "Aino" [capitalized] -> PER
memory surnames = last words of @first.PER
phase result: longest
    rule listed: people -> PER
    rule surname: surnames -> PER
"""
    full, short = Recognizer.from_text(grammar).tag_text("Aino Lahden mukaan Lahti tuli.")
    assert (full.base, short.fields["refers_to"]) == ("Aino Lahti", "Aino Lahti")


@pytest.mark.parametrize("order", [1, -1])
def test_names_that_differ_only_in_their_spaces_keep_their_own_forms(order):
    forms = {"J. Virtaselle": "J. Virtanen", "J.Virtaselle": "J.Virtanen"}
    text = " ".join(f"Kirje tuli {name} eilen." for name in list(forms)[::order])
    assert {entity.text: entity.base for entity in Recognizer.load("fi").tag_text(text)} == forms
