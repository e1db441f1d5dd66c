"""Defines tokens, languages and attributes. A missing value is None."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple
from unicodedata import combining, normalize


class Reading(NamedTuple):
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"


class Word(NamedTuple):
    form: str
    readings: tuple[Reading, ...]
    multiword: tuple[str, int] | None = None  # the surface form and the size of the multiword token that it starts
    head: int = 0  # counted from 1 in its sentence
    deprel: str = "_"
    space_after: bool = True


class Text:
    """A text is made of documents, which are lists of sentences, which are lists of words."""

    def __init__(self, documents, entities=()):
        self.documents, self.entities = documents, sorted(entities)
        self.words, self.sentences, self.sentence_of, self.document_of = [], [], [], []
        for document in documents:
            first = len(self.words)
            for sentence in document:
                self.sentences.append(range(len(self.words), len(self.words) + len(sentence)))
                self.sentence_of += [self.sentences[-1]] * len(sentence)
                self.words += sentence
            self.document_of += [range(first, len(self.words))] * (len(self.words) - first)

    def first_readings(self):
        documents = [
            [[word._replace(readings=word.readings[:1]) for word in sentence] for sentence in document]
            for document in self.documents
        ]
        return Text(documents, self.entities)

    def forms(self, tokens):
        return [self.words[token].form for token in tokens]

    def lemmas(self, token):
        return [reading.lemma for reading in self.words[token].readings if reading.lemma != "_"]

    def features(self, token):
        readings = self.words[token].readings
        return [dict(item.split("=") for item in reading.feats.split("|") if item != "_") for reading in readings]

    def written_at(self, token):
        """Yield the end, the form and the readings of the token, and of a multiword token that it starts."""
        word = self.words[token]
        yield token + 1, word.form, word.readings
        if word.multiword:
            yield token + word.multiword[1], word.multiword[0], []

    def stretches(self, size):
        """List each run of that many tokens within a sentence."""
        return [range(at, at + size) for sentence in self.sentences for at in sentence if at + size <= sentence.stop]


@dataclass
class Language:
    endings: list = field(default_factory=list)
    joiners: list = field(default_factory=list)
    stem_changes: dict = field(default_factory=dict)
    compound_marks: list = field(default_factory=list)
    lower: dict = field(default_factory=dict)
    agreement: tuple = ("Case", "Number")

    def lowered(self, word):
        return "".join(self.lower.get(letter, letter) for letter in word).lower()

    def key(self, word, ignore_case=False, ignore_accents=False):
        word = re.sub("[‐‑]", "-", re.sub("[’‘ʼ]", "'", word)).replace("\N{SOFT HYPHEN}", "")
        if ignore_case:
            word = "".join(self.lower.get(letter, letter) for letter in word).casefold()
        if ignore_accents:
            word = "".join(letter for letter in normalize("NFD", word) if not combining(letter)).replace("ı", "i")
        return word

    def without_marks(self, lemma, replacement=""):
        inside = [replacement if letter in self.compound_marks else letter for letter in lemma[1:-1]]
        return lemma[0] + "".join(inside) + lemma[1:][-1:]

    def lemma_keys(self, lemma, **options):
        return [self.key(self.without_marks(lemma, replacement), **options) for replacement in ("", "-")]

    def suffixes(self):
        return [joiner + ending for joiner in ["", *self.joiners] for ending in self.endings]

    def stems(self, form):
        return [form[:cut] for cut in range(2, len(form)) if self.key(form[cut:]) in self.suffixes()]

    def split(self, form):
        """Return the shortest stem, and its ending."""
        stem = min(self.stems(form), key=len, default=form)
        return stem, self.key(form[len(stem) :]) or None

    def dictionary_forms(self, word, **options):
        """Return the folded word, and all that it may be an inflection of."""
        word = self.key(word, **options)
        stems = self.stems(word)
        changes = [(old, new) for old, news in self.stem_changes.items() for new in news]
        restored = [
            stem.removesuffix(new) + old
            for stem in stems
            for old, new in changes
            if len(stem) >= 3 and stem.endswith(new)
        ]
        return [word, *stems, *restored]


def attribute(text, language, name, token, reading):
    form, sentence = text.words[token].form, text.sentence_of[token]
    lemma = reading.lemma
    earlier = text.forms(range(sentence.start, token))
    letters = "".join(text.forms(sentence))
    match name:
        case "form":
            return form
        case "lemma":
            return None if lemma == "_" else language.without_marks(lemma)
        case "deprel":
            return None if text.words[token].deprel == "_" else text.words[token].deprel
        case "misc.SpaceAfter":
            return None if text.words[token].space_after else "No"
        case "upos" | "xpos" | "feats":
            return None if getattr(reading, name) == "_" else getattr(reading, name)
        case "lower":
            return language.lowered(form)
        case "stem":
            return language.split(form)[0]
        case "ending":
            return language.split(form)[1]
        case "length":
            return str(len(form))
        case "shape":
            signs = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form)
            return "".join(sign for sign, _ in groupby(signs))
        case "capitalized":
            return _yes(form[0].isupper())
        case "lemma_capitalized":
            return _yes(lemma[0].isupper())
        case "allcaps":
            return _yes(form.isupper())
        case "lemma_allcaps":
            return _yes(lemma.isupper())
        case "initial":
            return _yes(not any(map(str.isalnum, "".join(earlier))))
        case "headline":
            return _yes(any(map(str.isupper, letters)) and not any(map(str.islower, letters)))
        case "seen_lower":
            small = [text.words[other] for other in text.document_of[token] if text.words[other].form[0].islower()]
            keys = [
                w.form if w.readings[0].lemma == "_" else language.without_marks(w.readings[0].lemma)
                for w in (text.words[token], *small)
            ]
            return _yes(language.lowered(keys[0]) in map(language.lowered, keys[1:]))
        case "quote" if form == '"':
            return "close" if earlier.count('"') % 2 else "open"
        case "quote":
            return "open" if form in [*"«“„‘‹", "``"] else "close" if form in [*"»”›", "''"] else None
        case _ if name.startswith("prefix"):
            return language.lowered(form)[: int(name[6:])]
        case _ if name.startswith("suffix"):
            return language.lowered(form)[-int(name[6:]) :]
    return dict(item.split("=") for item in reading.feats.split("|") if item != "_").get(name)


def _yes(condition):
    return "yes" if condition else "no"
