"""Build the list that gives frequent Russian word forms their likeliest class, in place of a tagger.

python lexicons/build/russian.py
"""

from collections.abc import Iterator

import pymorphy3
import regex
import wordfreq
from lexicon_file import write_lexicon

FREQUENT_WORDS = 70_000
MIN_GENITIVE_PROBABILITY = 0.1
NAME_TYPES = {"Name": "GIVEN", "Surn": "SURNAME", "Patr": "SURNAME", "Geox": "PLACE"}
WORD_TYPES = {
    **dict.fromkeys(["ADJF", "PRTF"], "ADJECTIVE"),
    **dict.fromkeys(["VERB", "INFN", "GRND", "PRTS", "ADJS", "ADVB", "PRED", "COMP", "NPRO", "PRCL"], "CLAUSE_WORD"),
    **dict.fromkeys(["PREP", "CONJ", "NUMR", "INTJ"], "FUNCTION_WORD"),
}


def type_of(parses: list[pymorphy3.analyzer.Parse]) -> str | None:
    """The type of a form with these analyses, the likeliest first. A CLAUSE_WORD is seldom part of a name."""
    tag = parses[0].tag
    for grammeme, kind in NAME_TYPES.items():
        if grammeme in tag and tag.POS == "NOUN":
            return kind
    if "Apro" in tag:  # an adjective that is a pronoun: этот, наш
        return "CLAUSE_WORD"
    if tag.POS == "NOUN":
        genitive = sum(parse.score for parse in parses if {"NOUN", "gent"} in parse.tag)
        return "GENITIVE" if genitive >= MIN_GENITIVE_PROBABILITY else "NOUN"
    return WORD_TYPES.get(tag.POS)


def typed_forms() -> Iterator[str]:
    analyzer = pymorphy3.MorphAnalyzer()
    for word in wordfreq.top_n_list("ru", FREQUENT_WORDS):
        is_known = regex.fullmatch(r"\p{Cyrillic}{2,}", word) and analyzer.word_is_known(word)
        if is_known and (kind := type_of(analyzer.parse(word))):
            yield f"{word}\ttype={kind}"


if __name__ == "__main__":
    write_lexicon(
        "ru/word-forms.txt",
        typed_forms(),
        about="Frequent word forms in lower case, each with its likeliest class. A GENITIVE is a noun that may be one.",
        source="wordfreq, by Robyn Speer (PyPI wordfreq), and OpenCorpora, opencorpora.org (PyPI pymorphy3-dicts-ru).",
        licence="CC BY-SA 4.0 (wordfreq); CC BY-SA 3.0.",
    )
