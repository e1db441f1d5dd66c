"""Build the Basque lexicons that come from corpora: basque_corpora.py TRAIN.conllu UNLABELLED.conllu.gz"""

import gzip
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lexicon_file import LEXICONS, read_lexicon, write_lexicon

from rulenerc.corpus.language import read_language

BASQUE = read_language(LEXICONS.parent / "grammars/eu/language.yaml")
ENDINGS = frozenset(BASQUE.endings)
PLACE_ENDINGS = {"n", "an", "ean", "ra", "era", "tik", "dik", "etik", "rako", "erako"}
LOCAL_GENITIVES = {"ko", "go", "eko"}
AGENT_ENDINGS = {"k", "ek", "ri", "i", "ren", "rekin", "ekin"}
LICENCE = "CC BY-NC-SA 4.0, which forbids commercial use."


class Word(NamedTuple):
    form: str
    lemma: str
    tag: str


Sentence = list[Word]


def read_sentences(path: Path) -> list[Sentence]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = ([line.split("\t") for line in lines.splitlines()] for lines in content.decode().split("\n\n"))
    return [[Word(row[1], row[2], row[9].partition("NER=")[2]) for row in words if row[0].isdigit()] for words in rows]


def analyses(form: str) -> dict[str, str]:
    """Each stem that the form could have, with the ending that would follow it."""
    found = {
        form[:cut]: form[cut:] for cut in range(2, len(form)) if form[cut:] in ENDINGS and form[cut - 1] not in "-'."
    }
    return {stem.removesuffix("r") if stem.endswith("rr") else stem: ending for stem, ending in found.items()} | {
        form: ""
    }


class Stemmer:
    """Taggers guess the lemmas of names badly, so prefer a listed stem, then the one that explains most forms."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        forms = {word.form for sentence in sentences for word in sentence if word.form[0].isupper()}
        self.explained = Counter(stem for form in forms for stem in analyses(form))
        files = (
            "eu/xuxen-people.txt",
            "eu/xuxen-places.txt",
            "eu/places.txt",
            "eu/organizations.txt",
            "eu/surnames.txt",
        )
        self.listed = {entry.split()[-1] for file in files for entry in read_lexicon(file)}
        self.forms = forms

    def split(self, word: Word) -> tuple[str, str]:
        def merit(stem: str) -> tuple[int, ...]:
            is_lemma = stem.lower() == word.lemma.lower()
            credible = is_lemma or stem in self.forms
            return stem in self.listed and len(stem), credible and self.explained[stem], is_lemma, len(stem)

        options = analyses(word.form)
        stem = max(options, key=merit)
        return stem, options[stem]

    def name(self, words: Sentence) -> str:
        return " ".join([*(word.form for word in words[:-1]), self.split(words[-1])[0]])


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


def capitalized_runs(sentence: Sentence, stemmer: Stemmer) -> Iterator[tuple[int, int]]:
    """Runs end at an inflected word. One that opens the sentence proves nothing, and is left out."""
    start = 0
    for end, word in enumerate(sentence, 1):
        if not word.form[0].isupper():
            start = end
        elif end == len(sentence) or not sentence[end].form[0].isupper() or stemmer.split(word)[1]:
            if start > 0:
                yield start, end
            start = end


def typed_entries(file: str) -> dict[str, str]:
    lines = (LEXICONS / file).read_text(encoding="utf-8").splitlines()
    return dict(line.split("\ttype=") for line in lines if "\ttype=" in line)


def gather_evidence(sentences: Iterable[Sentence], stemmer: Stemmer) -> dict[str, Counter[str]]:
    given = read_lexicon("eu/given-names.txt") | read_lexicon("world/given-names.txt")
    triggers, members = typed_entries("eu/triggers.txt"), read_lexicon("eu/members.txt")
    evidence: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for start, end in capitalized_runs(sentence, stemmer):
            stem, ending = stemmer.split(sentence[end - 1])
            ending = ending.lstrip("-")
            following = sentence[end].lemma if end < len(sentence) else ""
            seen = evidence[stemmer.name(sentence[start:end])]
            seen["mentions"] += 1
            if end - start > 1 and sentence[start].form in given:
                evidence[stem]["PER"] += 1
                seen["PER"] += 1
            elif not ending and following in triggers:
                seen[triggers[following]] += 1
            elif ending in LOCAL_GENITIVES:
                seen["member" if following in members else "genitive"] += 1
            elif ending in PLACE_ENDINGS:
                seen["place"] += 1
            elif ending in AGENT_ENDINGS:
                seen["agent"] += 1
    return evidence


def likely_type(seen: Counter[str]) -> str | None:
    """People take no local case and places seldom act; an organization does both."""
    local = seen["place"] + seen["genitive"] + seen["member"]
    votes = Counter({label: 2.0 * seen[label] for label in ("PER", "ORG", "LOC", "MISC")})
    votes["LOC"] += seen["place"] + seen["genitive"] / 2
    votes["ORG"] += seen["member"] * 1.5 + (seen["agent"] if local else 0)
    (label, most), (_, second) = votes.most_common(2)
    return label if most >= 2 and most >= 2 * second else None


def main(train_path: str, unlabelled_path: str) -> None:
    train, unlabelled = read_sentences(Path(train_path)), read_sentences(Path(unlabelled_path))
    stemmer = Stemmer(unlabelled)
    write_lexicon(
        "eu/train-names.txt",
        gold_names(train, stemmer),
        about="The names of the training corpus, by stem, each with its commonest type.",
        source="the training part of BasqueGLUE NERC (Urbizu et al. 2022).",
        licence=LICENCE,
    )
    source = "the news texts of BasqueGLUE BHTC (Urbizu et al. 2022)."
    inner = Counter(word.form for sentence in unlabelled for word in sentence[1:])
    lower = {form for form in inner if form.isalpha() and form.islower() and inner[form] > inner[form.capitalize()]}
    write_lexicon(
        "eu/news-lower-case.txt",
        map(str.capitalize, lower),
        about="Word forms that news text mostly writes in lower case, as they look at the start of a sentence.",
        source=source,
        licence=LICENCE,
    )
    typed = {name: likely_type(seen) for name, seen in gather_evidence(unlabelled, stemmer).items()}
    write_lexicon(
        "eu/news-names.txt",
        (
            f"{name}\ttype={label}"
            for name, label in typed.items()
            if label and len(name) > 2 and name.lower() not in lower
        ),
        about="Names from unlabelled news, typed by the case endings and the neighbours that they take.",
        source=source,
        licence=LICENCE,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
