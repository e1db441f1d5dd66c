import pytest

from rulenerc.corpus.language import Language, load_language, read_language
from rulenerc.corpus.morphology.dictionary_forms import Word, dictionary_words
from rulenerc.corpus.morphology.stems import stems_of
from rulenerc.diagnostics import RulenercError
from rulenerc.files import SHIPPED

CODES = sorted(path.parent.name for path in (SHIPPED / "grammars").glob("*/language.yaml"))
INFLECTIONS = {
    "az": "Bakı Bakıdakılar",
    "cs": "Praha Praze, Plzeň Plzni, Liberec Liberci, Karlova Karlově",
    "da": "Folketinget Folketingets",
    "de": "Deutscher Deutschen, Bundestag Bundestages",
    "en": "Beatle Beatles",
    "es": "nación naciones",
    "eu": "Bizkaia Bizkaiko, Eibar Eibarren",
    "fi": "Helsinki Helsingistäkö, Virtanen Virtasen, Riihimäki Riihimäellä, EU EU:n, Yhdysvallat Yhdysvalloissa",
    "fr": "Irlande l'Irlande, Orléans D’Orléans",
    "hr": "Rijeka Rijeci, Petar Petrom, HDZ HDZ-a",
    "hu": "Anna Annának",
    "lv": "Jānis Jāņa, Rīga Rīgā, Talsi Talsos",
    "nb": "Norge Norges",
    "pt": "nação nações",
    "ru": "Нижний Нижнем, Египет Египта, Россия Россией",
    "sk": "Peter Petrom, Košice Košiciach, Slovenská Slovenskej",
    "tr": "Bursa Bursa'daydı, Bursa Bursa’dakiler",
}


def written(folder, text):
    folder.mkdir()
    (folder / "language.yaml").write_text(text, "utf-8")
    return read_language(folder / "language.yaml")


@pytest.mark.parametrize("code", CODES)
def test_an_inflected_word_shares_a_stem_with_its_entry(code):
    language = load_language(code)
    for entry, form in map(str.split, INFLECTIONS[code].split(",")):
        assert set(stems_of([form], language)[form]) & set(stems_of([entry], language, of_entries=True)[entry]), form


@pytest.mark.parametrize(
    "forms",
    [
        "Joutsen Joutsenen Joutsenella Joutsenelle Joutsenessa Joutsenelta Joutseneen Joutsenta",
        "Kuningatar Kuningattaren", "Manner Mantereella", "Sävel Sävelessä", "Sisar Sisarelle", "Taival Taipaleen",
        "Korpi Korven", "Kärki Kärjellä", "Länsi Lännessä", "Virsi Virren", "Merimies Merimiehen Merimiehiä",
        "Rinne Rinteen", "Tarve Tarpeen", "Lammas Lampaan", "Allas Altaassa", "Ratas Rattaan", "Köngäs Könkäällä",
        "Soitin Soittimen", "Luku Luvun", "Lautta Lautoilla",
    ],
)  # fmt: skip
def test_finnish_words_of_each_common_class_inflect(forms):
    entry, *inflected = forms.split()
    assert [form for form, stems in stems_of(inflected, load_language("fi")).items() if entry not in stems] == []


def test_the_stems_are_exactly_those_that_the_rules_allow(tmp_path):
    rules = "endings: [n]\nstacked_endings: [kin]\nletters: {V: [i, o]}\nstem_changes: {nkV: [ngV]}\n"
    language = written(tmp_path / "xx", rules + "declensions: {ha: [ze]}\nprefixes: [al-]")
    stems = stems_of(["Hangonkin", "Praze", "Aze", "On", "al-Quds", ""], language)
    assert {word: set(own[1:]) for word, own in stems.items()} == {
        "Hangonkin": {"Hangonki", "Hangon", "Hango", "Hanko"},
        "Praze": {"Praha"},
        "Aze": set(),
        "On": set(),
        "al-Quds": {"Quds"},
        "": set(),
    }


def test_a_word_may_have_more_stems_than_is_usual(tmp_path):
    language = written(
        tmp_path / "xx", "endings: [n]\nletters: {V: [a, b, c, d, e, f, g, h]}\nstem_changes: {VV: ['']}"
    )
    assert len(stems_of(["Oulun"], language)["Oulun"]) == 10


def test_keys_are_folded():
    assert Language().fold("Gie\N{SOFT HYPHEN}ßen\N{NON-BREAKING HYPHEN}Łódź’", True, True) == "giessen-lodz'"
    assert load_language("tr").fold("IĞDIR", True) == "ığdır"
    assert "ssa" in load_language("fi").for_keys(True, True).endings
    assert "ssä" not in load_language("fi").for_keys(True, True).endings


def test_a_missing_key_comes_from_the_shipped_file_and_then_the_default(tmp_path):
    own = written(tmp_path / "fi", "endings: [ssa]\nclitics: [-x]")
    assert "Oulu" in stems_of(["Oulussakin"], own)["Oulussakin"]
    assert (list(own.listed("clitics")), list(own.stem_changes)) == (["-x"], [])
    assert own.listed("sentence_stops") == Language().listed("sentence_stops") != ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("head: middle", "cannot be 'middle'"),
        ("ordinals: digits", "must be a list"),
        ("suffix_marks: [ab]", "cannot be a suffix mark"),
        ("letters: {vowel: [a]}", "one upper-case letter"),
        ("from_lemma: {Fem: a}", "must be a mapping"),
        ("declensions: {a: [[b]]}", "plain words"),
        (
            f"stem_changes: {{ABCDE: [x]}}\nletters: { {name: list('abcdefghij') for name in 'ABCDE'} }",
            "more than 20,000",
        ),
    ],
)
def test_a_bad_value_is_located(tmp_path, text, cause):
    with pytest.raises(RulenercError, match=f"language.yaml:2: .*{cause}"):
        written(tmp_path / "xx", f"endings: [a]\n{text}")


@pytest.mark.parametrize(
    ("code", "mention", "expected"),
    [
        ("fi", "Suomen Punaisessa Ristissä", "Suomen Punainen Risti"),
        ("fi", "Helsingissä", "Helsinki"),
        ("fi", "EU:n", "EU"),
        ("fi", "Virtanen", "Virtanen"),
        ("fi", "Putin", "Putin"),
        ("fi", "Oulun/Oulu/PROPN/Case=Gen", "Oulu"),
        ("fi", "Suomen/Suomi/PROPN/Case=Gen Pankin/pankki/PROPN/Case=Gen", "Suomen Pankki"),
        ("fi", "Sanomissa/sanoma/NOUN/Case=Ine|Number=Plur", "Sanomat"),
        ("fi", "Vanessa/Vane/PROPN/Case=Nom", "Vanessa"),
        ("eu", "Europako Banku Zentralean", "Europako Banku Zentrala"),
        ("eu", "Banku Zentralak/zentral/ADJ/Case=Erg|Number=Sing", "Banku Zentrala"),
        ("eu", "Banku Zentrala/zentral/ADJ/Case=Abs|Number=Sing", "Banku Zentrala"),
        ("eu", "Bizkaiko/Bizkaia/PROPN/Case=Loc", "Bizkaia"),
        ("eu", "Etxeek/etxeek/NOUN/Case=Erg|Number=Plur", "Etxeek"),
        ("en", "Okonkwo/Okonkwill/PROPN/Number=Sing", "Okonkwo"),
        ("en", "United Nations/Nation/PROPN/Number=Plur", "United Nations"),
        ("en", "Reuters/Reuter", "Reuters"),
        ("en", "McDonald's", "McDonald's"),
        ("ru", "Северной Осетии", "Северная Осетия"),
        ("ru", "Северной/северный/ADJ/Case=Gen|Gender=Fem Осетии/Осетия/PROPN/Case=Gen", "Северная Осетия"),
        ("ru", "Владимиром Путиным", "Владимир Путин"),
        ("hr", "Europskom parlamentu", "Europski parlament"),
        ("sk", "Národnej rade Slovenskej republiky", "Národná rada Slovenskej republiky"),
        ("lv", "Jāņa/Jānis/PROPN/Case=Gen Bērziņa/Bērziņš/PROPN/Case=Gen", "Jānis Bērziņš"),
        ("lv", "Latvijas/Latvija/PROPN/Case=Gen Bankas/banka/NOUN/Case=Gen", "Latvijas Banka"),
        ("tr", "İzmir'dekiler", "İzmir"),
        ("tr", "Ankara", "Ankara"),
    ],
)
def test_a_name_gets_its_dictionary_form(code, mention, expected):
    words = [Word(*word.split("/")) for word in mention.split()]
    assert " ".join(dictionary_words(words, load_language(code))) == expected
