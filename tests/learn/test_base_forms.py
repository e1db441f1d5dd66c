from collections import Counter

from rulenerc.corpus.language import Language
from rulenerc.learn.lexicons.base_forms import base_forms, stems_in

stems = stems_in(Language("test", ["a", "k", "ak", "ko", "n", "en", "ra", "era"], [("a", ""), ("ak", ""), ("r", "rr")]))


def test_a_word_seen_in_one_form_follows_the_words_seen_in_several():
    towns = ["Bilbo", "Getxo", "Tolosa", "Zumaia", "Orio"]
    bases = base_forms(Counter([*towns, *(town + "ko" for town in towns), "Algortako", "Rivera", "Eako"]), stems)
    assert [bases[word] for word in ("Tolosako", "Algortako", "Rivera", "Eako")] == [
        "Tolosa",
        "Algorta",
        "Rivera",
        "Eako",
    ]


def test_a_base_may_change_before_an_ending_and_survives_a_stray_form():
    bases = base_forms(
        Counter({"Bizkaia": 5, "Bizkaiak": 8, "Bizkaiko": 30, "Bizkai": 1, "Eibar": 1, "Eibarren": 1}), stems
    )
    assert [bases[word] for word in ("Bizkaiak", "Bizkaiko", "Eibarren")] == ["Bizkaia", "Bizkaia", "Eibar"]
