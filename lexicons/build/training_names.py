"""List the names of a training corpus with their types: training_names.py {en,hu} CORPUS."""

import argparse
from collections import Counter, defaultdict

from lexicon_file import write_lexicon

from rulenerc.corpus.attributes import attribute
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.formats.stream import read_corpus

CORPORA = {
    "en": {
        "source": "the training part of Universal NER (Mayhew et al. 2024) on English-EWT, labelled by its annotators.",
        "licence": "CC BY-SA 4.0.",
    },
    "hu": {
        "source": "the training part of NYTK-NerKor (Eszter Simon and Noémi Vadász), labelled by its annotators.",
        "licence": "CC BY-SA 4.0.",
    },
}


def typed_names(tokens: Tokens) -> list[str]:
    """Each name, with the type that most documents give it. An inflected last word is listed by its lemma."""
    forms, lemmas = tokens.first_readings("form").texts(), tokens.first_readings("lemma").texts()
    cases = attribute(tokens, "Case", Language()).texts()
    sightings = set()
    for start, end, label in tokens.entities().triples():
        *words, last = forms[start:end]
        lemma = lemmas[end - 1]
        if last[0] == lemma[:1] and cases[end - 1] not in {"", "Nom"}:
            last = lemma
        sightings.add((" ".join([*words, last]), label, tokens.documents.searchsorted(start, side="right")))
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for name, label, _ in sorted(sightings):
        types[name][label] += 1
    return [f"{name}\ttype={counts.most_common(1)[0][0]}" for name, counts in types.items() if is_name(name)]


def is_name(name: str) -> bool:
    """Leave out stray markup, and common words that the annotators labelled in passing."""
    return not name.islower() and name[0].isalnum() and "=" not in name and len(name) > 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=CORPORA)
    parser.add_argument("corpus")
    arguments = parser.parse_args()
    write_lexicon(
        f"{arguments.language}/train-names.txt",
        typed_names(read_corpus(arguments.corpus).tokens),
        about="The names of the training corpus. Leave this list out when learning from, or measuring on, that corpus.",
        **CORPORA[arguments.language],
    )
