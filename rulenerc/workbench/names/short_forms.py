"""Joins surnames and acronyms to the full names that they stand for.

A surname joins a person's name only within a document, and only if one fits. An acronym joins the one name of its label
with those initials in the document or, if the document has none, in the whole corpus. If a grammar's rules find names
by their remembered first or last word, that word joins its full name as a surname does.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from rulenerc.compiler.program import Program, RulePhase, SourceKind
from rulenerc.corpus.language import Language
from rulenerc.corpus.morphology.evidence import is_person
from rulenerc.corpus.morphology.stems import stems_of
from rulenerc.lexicon.declaration import MemoryPart
from rulenerc.workbench.names.inflections import Spelling, spelling_of
from rulenerc.workbench.names.mentions import Variant

MAX_SURNAME_WORDS = 3  # van der Berg
_INITIALS = ""  # starts the spelling of an acronym, so that no ordinary word is taken for it
_POSITIONS = {MemoryPart.FIRST_WORDS: 0, MemoryPart.LAST_WORDS: -1}


class Identity(NamedTuple):
    """What makes a name one line of the index."""

    text: str
    type: str


_Index = dict[tuple[str, Spelling], set[Identity]]  # full names by their label and a short form


def remembered_words(program: Program) -> set[tuple[str | None, int]]:
    """Return the label and the position, 0 or -1, of each word of a name that a rule matches with a memory.

    The memories that learned weights test are left out: that "Korea" is remembered does not make it "North Korea".
    """
    rules = (rule for phase in program.phases if isinstance(phase, RulePhase) for rule in phase.rules)
    sources = (source for rule in rules for outcome in rule.outcomes for source in outcome.matched)
    memories = (program.memories[source.number] for source in sources if source.kind is SourceKind.MEMORY)
    return {(memory.source.label, _POSITIONS[memory.part]) for memory in memories if memory.part in _POSITIONS}


def full_names(
    variants: Sequence[Variant],
    names: Sequence[tuple[str, Spelling]],
    documents: Iterable[Iterable[int]],
    language: Language,
    remembered: Collection[tuple[str | None, int]] = (),
) -> Iterator[dict[int, Identity]]:
    """Yield, for each document, the name that each of its variants stands for.

    `names` has their dictionary forms, and `remembered` is as `remembered_words` gives it.
    """
    identities = [Identity(text, variant.type) for variant, (text, _) in zip(variants, names, strict=True)]
    surname_is_first = "first" in language.listed("surname")
    shortened: list[set[Spelling]] = []  # the short forms of each variant
    readings: list[set[Spelling]] = []  # the short forms that each variant may be
    written = [spelling_of((word.form for word in variant.words), language) for variant in variants]
    stems = stems_of((words[-1] for words in written), language.for_keys(True, False))
    word_of_name: list[set[Spelling]] = []  # the remembered words of each variant, which count only in its document
    for own, words, (_, root) in zip(identities, written, names, strict=True):
        base = spelling_of(own.text.split(), language)
        positions = [at for label, at in remembered if label in (None, own.type) and len(base) > 1]
        word_of_name.append({(base[at],) for at in positions})
        if is_person(own.type):
            sizes = range(1, min(len(root), MAX_SURNAME_WORDS + 1))
            shortened.append(
                {full[:size] if surname_is_first else full[-size:] for full in (root, words) for size in sizes}
            )
            readings.append({root, *((*words[:-1], stem) for stem in stems[words[-1]])})
        else:
            shortened.append({(_INITIALS, language.case_folded(acronym)) for acronym in _acronyms(own.text)})
            is_acronym = own.text.isupper() and " " not in own.text
            readings.append({(_INITIALS, language.case_folded(own.text.replace(".", "")))} if is_acronym else set())
            if len(words) == 1:
                readings[-1] |= {base, *((stem,) for stem in stems[words[0]])}

    def index_of(numbers: Iterable[int], is_document: bool) -> _Index:
        index: _Index = defaultdict(set)
        for number in numbers:
            for short in shortened[number] | (word_of_name[number] if is_document else set()):
                index[identities[number].type, short].add(identities[number])
        return index

    def fitting(number: int, index: _Index) -> set[Identity]:
        own = identities[number]
        return {full for short in readings[number] for full in index.get((own.type, short), ())} - {own}

    whole_corpus = index_of((number for number, own in enumerate(identities) if not is_person(own.type)), False)
    in_corpus = [_only(fitting(number, whole_corpus)) for number in range(len(variants))]
    for numbers in documents:
        index = index_of(numbers, True)
        fits = {number: fitting(number, index) for number in numbers}
        yield {number: (_only(own) if own else in_corpus[number]) or identities[number] for number, own in fits.items()}


def _only(names: set[Identity]) -> Identity | None:
    return next(iter(names)) if len(names) == 1 else None


def _acronyms(name: str) -> set[str]:
    """Return the initials of all the words of a name, of its capitalized ones, and of all but the short ones."""
    words = re.findall(r"[^\W\d_]+", name)
    choices = words, [word for word in words if word[0].isupper()], [word for word in words if len(word) > 3]
    return {"".join(word[0] for word in chosen) for chosen in choices if len(chosen) > 1} if " " in name else set()
