"""Harvests a lexicon of typed names from text that a teacher has labelled."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulenerc.learn.lexicons.base_forms import Stems, base_forms
from rulenerc.learn.teacher.tags import Labelled

Name = tuple[str, ...]


class HarvestedName(NamedTuple):
    words: Name
    type: str
    mentions: int


def harvest_names(
    sentences: Sequence[Sequence[str]],
    labelled: Sequence[Labelled],
    stems: Stems = lambda word: (),
    confidence: float = 0.9,
    agreement: float = 0.6,
) -> list[HarvestedName]:
    """The confidently typed names, sorted, each with its last word in the base form.

    A name is kept if one mention reaches `confidence`, and its type holds the share `agreement` of all the places
    where its words stand as an entity or outside any. So a common word that once passed for a name is left out.
    """
    sentences = [[unicodedata.normalize("NFC", word) for word in words] for words in sentences]
    mentions = [
        (tuple(words[entity.start : entity.stop]), entity)
        for words, labels in zip(sentences, labelled, strict=True)
        for entity in labels.entities()
    ]
    mentions = [(name, entity) for name, entity in mentions if _looks_whole(name)]
    last_words = base_forms(Counter(name[-1] for name, _ in mentions), stems)
    bases = {name: (*name[:-1], last_words[name[-1]]) for name, _ in mentions}
    types: defaultdict[Name, Counter[str]] = defaultdict(Counter)
    for name, entity in mentions:
        types[bases[name]][entity.type] += 1
    certain = {(bases[name], entity.type) for name, entity in mentions if entity.confidence >= confidence}
    outside = _uses_outside_entities(sentences, labelled, bases)
    return sorted(
        HarvestedName(base, type_, count)
        for base, counts in types.items()
        for type_, count in counts.items()
        if (base, type_) in certain and count >= agreement * (counts.total() + outside[base])
    )


def lexicon_text(names: Iterable[HarvestedName], header: str) -> str:
    """A lexicon file, with the lines of `header` as its opening comment."""
    comments = [f"# {line}".rstrip() for line in header.splitlines()]
    return "\n".join([*comments, *(f"{' '.join(name.words)}\ttype={name.type}" for name in names), ""])


def _looks_whole(name: Name) -> bool:
    """Not a stray letter or number, nor cut off at a hyphen or bracket, nor read otherwise in a lexicon file."""
    if any(word.split() != [word] or "=" in word or word == "#" for word in name):
        return False
    text = "".join(name)
    return len(text) > 1 and text[0].isalnum() and name[-1][:1].isalnum() and any(map(str.isalpha, text))


def _uses_outside_entities(
    sentences: Sequence[Sequence[str]], labelled: Sequence[Labelled], bases: dict[Name, Name]
) -> Counter[Name]:
    lengths = {len(name) for name in bases}
    first_words = {name[0] for name in bases}
    return Counter(
        bases[name]
        for words, labels in zip(sentences, labelled, strict=True)
        for start, word in enumerate(words)
        if word in first_words
        for length in lengths
        if (name := tuple(words[start : start + length])) in bases
        and labels.tags[start : start + length] == ["O"] * length
    )
