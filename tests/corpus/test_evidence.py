"""The choice among learned entries, which may be restored too far or only in part."""

from rulenerc.corpus.language import load_language
from rulenerc.corpus.morphology.evidence import Candidate, Evidence, FormChooser, Trust


def best(code, written, learned, known_words, label="PER"):
    whole = [Candidate(text, Trust.LEARNED, 0, True) for text in learned]
    words = [[Candidate(text, Trust.WEAK, 1) for text in alike.split()] for alike in known_words]
    return FormChooser(load_language(code)).best(written, written, False, Evidence(label, whole, words)) or written


def test_all_the_words_of_a_persons_name_are_restored():
    learned = ["Vladimira Putin", "Vladimir Putin"]
    assert best("hr", "Vladimira Putina", learned, ["Vladimira Vladimir", "Putin"]) == "Vladimir Putin"


def test_a_known_word_is_not_cut():
    assert best("hu", "Tim Burton", ["Tim Burt"], ["Tim", "Burton Burt"]) == "Tim Burton"
    assert best("nb", "Las Vegas", ["Las Vega"], ["", "Vegas Vega"], "LOC") == "Las Vegas"


def test_a_common_noun_at_the_end_is_restored():
    assert best("hu", "Kossuth téren", ["Kossuth tér"], ["Kossuth", "téren"], "LOC") == "Kossuth tér"


def test_a_turkish_name_has_an_ending_only_after_an_apostrophe():
    assert best("tr", "Yugoslavya", ["Yugoslav"], [], "LOC") == "Yugoslavya"


def test_a_phrase_gets_its_article_but_no_plural():
    def listed(code, written, guess, *entries):
        evidence = Evidence("ORG", [Candidate(text, Trust.CURATED, 0) for text in entries])
        return FormChooser(load_language(code)).best(written, guess, False, evidence)

    assert listed("eu", "Euskal Herriko", "Euskal Herri", "Euskal Herri", "Euskal Herria") == "Euskal Herria"
    community = "Euroopan yhteisö"
    assert listed("fi", f"{community}n", f"{community}n", community, f"{community}t") == community
