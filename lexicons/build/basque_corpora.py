"""Build the Basque lexicons that come from corpora: basque_corpora.py TRAIN.conllu UNLABELLED.conllu.gz"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from lexicon_file import LEXICONS, read_lexicon, write_lexicon

from rulenerc.corpus.language import read_language
from rulenerc.corpus.spans import to_tags
from rulenerc.formats.stream import read_corpus
from rulenerc.lexicon.entries import read_entries

BASQUE = read_language(LEXICONS.parent / "grammars/eu/language.yaml")
ENDINGS = frozenset(BASQUE.endings)
LICENCE = "CC BY-NC-SA 4.0, which forbids commercial use."
MIN_TYPE_SHARE = 0.7
NON_NOMINAL = frozenset({"ADV", "CCONJ", "SCONJ", "DET", "PRON", "PART", "AUX", "VERB", "ADP", "INTJ", "NUM"})


class Word(NamedTuple):
    form: str
    lemma: str
    upos: str
    tag: str


Sentence = list[Word]


def read_sentences(path: Path) -> list[Sentence]:
    tokens = read_corpus(path).tokens
    codes, tags = to_tags(tokens.entities(), tokens.size)
    columns = (tokens.first_readings(column).texts() for column in ("form", "lemma", "upos"))
    words = list(map(Word, *columns, (tags[code] for code in codes)))
    return [words[start:end] for start, end in pairwise(tokens.sentences)]


def possible_stems(form: str) -> set[str]:
    stems = (form[:cut] for cut in range(2, len(form)) if form[cut:] in ENDINGS and form[cut - 1] not in "-'.")
    return {form, *(stem[:-1] if stem.endswith("rr") else stem for stem in stems)}


class Stemmer:
    """Taggers guess the lemmas of names badly, so prefer a listed stem, then the one that explains most forms."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        forms = {word.form for sentence in sentences for word in sentence if word.form[0].isupper()}
        self.explained = Counter(stem for form in forms for stem in possible_stems(form))
        files = ("xuxen-people", "xuxen-places", "places", "organizations", "surnames")
        self.listed = {entry.split()[-1] for file in files for entry in read_lexicon(f"eu/{file}.txt")}
        self.forms = forms

    def stem(self, word: Word) -> str:
        def merit(stem: str) -> tuple[int, ...]:
            is_lemma = stem.lower() == word.lemma.lower()
            credible = is_lemma or stem in self.forms
            return stem in self.listed and len(stem), credible and self.explained[stem], is_lemma, len(stem)

        return max(sorted(possible_stems(word.form)), key=merit)

    def name(self, words: Sentence) -> str:
        return " ".join([*(word.form for word in words[:-1]), self.stem(words[-1])])


def gold_names(sentences: Iterable[Sentence], stemmer: Stemmer) -> Iterator[str]:
    """Each name under its commonest type. A surname gets an entry of its own."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for start, first in enumerate(sentence):
            if first.tag.startswith("B-") and first.form[0].isupper():
                end = next((at for at in range(start + 1, len(sentence)) if sentence[at].tag[:1] != "I"), len(sentence))
                name, label = stemmer.name(sentence[start:end]), first.tag[2:]
                types[name][label] += 1
                if label == "PER" and end - start > 1:
                    types[name.split()[-1]][label] += 1
    for name, counts in types.items():
        if len(name) > 2 or name.isupper():
            yield f"{name}\ttype={counts.most_common(1)[0][0]}"


def name_words(path: Path) -> Iterator[str]:
    """The first and last words of a list's longer names, each with the type that most of its names have."""
    types: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for entry in read_entries(path.read_text(encoding="utf-8"), str(path)):
        if len(entry.words) > 1:
            types[entry.words[0], "FIRST"][entry.fields["type"]] += 1
            types[entry.words[-1], "LAST"][entry.fields["type"]] += 1
    for (word, place), counts in types.items():
        label, count = counts.most_common(1)[0]
        if word[0].isupper() and len(word) > 2 and count >= MIN_TYPE_SHARE * counts.total():
            yield f"{word}\ttype={place}_{label}"


def main(train_path: str, unlabelled_path: str) -> None:
    train, unlabelled = read_sentences(Path(train_path)), read_sentences(Path(unlabelled_path))
    stemmer = Stemmer(unlabelled)
    write_lexicon(
        "eu/train-names.txt",
        gold_names(train, stemmer),
        about="The names of the training corpus, by stem. Leave them out when learning from, or measuring on, it.",
        source="the training part of BasqueGLUE NERC (Urbizu et al. 2022).",
        licence=LICENCE,
    )
    write_lexicon(
        "eu/taught-name-words.txt",
        name_words(LEXICONS / "eu/taught-names.txt"),
        about="The first and last words of the longer names in eu/taught-names.txt, by type.",
        source="model-labelled, from BasqueGLUE's BHTC news (Urbizu et al. 2022).",
        licence=LICENCE,
    )
    inner = Counter(word.form for sentence in unlabelled for word in sentence[1:])
    lower = {form for form in inner if form.isalpha() and form.islower() and inner[form] > inner[form.capitalize()]}
    write_lexicon(
        "eu/news-lower-case.txt",
        map(str.capitalize, lower),
        about="Word forms that news text mostly writes in lower case, as they look at the start of a sentence.",
        source="the news texts of BasqueGLUE BHTC (Urbizu et al. 2022).",
        licence=LICENCE,
    )
    non_nominal = Counter(word.form for sentence in unlabelled for word in sentence[1:] if word.upos in NON_NOMINAL)
    write_lexicon(
        "eu/news-function-words.txt",
        (form.capitalize() for form in lower if 2 * non_nominal[form] > inner[form]),
        about="Function words, adverbs and verbs, as they look at the start of a sentence.",
        source="the news texts of BasqueGLUE BHTC (Urbizu et al. 2022), tagged by UDPipe.",
        licence=LICENCE,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
