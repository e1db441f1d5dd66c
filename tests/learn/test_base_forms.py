from collections import Counter

from rulenerc.corpus.language import Language, read_language
from rulenerc.corpus.morphology.stems import stems_of
from rulenerc.evaluate.notation import parse_passage
from rulenerc.files import SHIPPED
from rulenerc.learn.lexicons.base_forms import base_forms, dictionary_entries

INVENTED = Language("test", ["a", "k", "ak", "ko", "n", "en", "ra", "era"], [("a", ""), ("ak", ""), ("r", "rr")])


def bases(counts):
    return base_forms(Counter(counts), stems_of(counts, INVENTED))


def entries(text, language, dictionary=()):
    tokens = parse_passage(text).tokens()
    return {" ".join(words) for words, _ in dictionary_entries(tokens, tokens.entities(), language, dictionary)}


def test_a_base_is_a_word_of_the_corpus_and_never_a_bare_stem():
    found = bases(dict.fromkeys(["Tolosa", "Tolosako", "Halonen", "Haloneko", "Rivera"], 1))
    assert list(found.values()) == ["Tolosa", "Tolosa", "Halonen", "Haloneko", "Rivera"]


def test_a_base_may_change_before_an_ending_and_survives_a_stray_form():
    found = bases({"Bizkaia": 5, "Bizkaiak": 8, "Bizkaiko": 30, "Bizkai": 1, "Eibar": 1, "Eibarren": 1})
    assert [found[word] for word in ("Bizkaiak", "Bizkaiko", "Eibarren")] == ["Bizkaia", "Bizkaia", "Eibar"]


def test_a_name_is_not_taken_for_a_form_of_one_with_another_type():
    assert entries("[Ane]PER [Anera]LOC [Anek]PER", INVENTED) == {"Ane", "Anera"}


def test_a_language_restores_names_that_occur_only_inflected():
    finnish = read_language(SHIPPED / "grammars/fi/language.yaml")
    text = "[Haloselle]PER ja [Halonen]PER [Turun yliopistossa]ORG [Oulun yliopisto]ORG [Lohjan]LOC"
    assert entries(text, finnish, {"Lohja"}) == {"Halonen", "Turun yliopisto", "Oulun yliopisto", "Lohja"}
