"""Gathers the inflected forms of each name under one dictionary form, which the corpus attests where it can.

A spelling is a variant's words, folded. One spelling points to another if each of its words may be an inflection of
the other's: ("suomen", "punaisessa", "ristissä") points to ("suomen", "punainen", "risti"). The spellings are kept in
a trie of words, so finding those that one points to costs a few lookups for each word, however many names there are.
Each spelling then follows the best of its pointers, and those that end at the same spelling are one name. A spelling
that points to nothing attested follows its restored form (`dictionary_forms.py`).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rulenerc.corpus.language import Language
from rulenerc.corpus.morphology.dictionary_forms import respelled, restored_names
from rulenerc.corpus.morphology.evidence import MAX_ACRONYM_LETTERS, is_person
from rulenerc.corpus.morphology.stems import stems_of
from rulenerc.workbench.names.mentions import Variant

MAX_ALTERNATIVES = 64  # prefixes of spellings that one spelling may point to; more make it too vague to matter

Spelling = tuple[str, ...]


def spelling_of(words: Iterable[str], language: Language) -> Spelling:
    """Return the words as they are compared, which is in lower case.

    A short acronym or a Roman numeral keeps its capitals, so that "VII" is not "VI" with the ending "i".
    """
    spelled = []
    for word in words:
        capitals = next((at for at, letter in enumerate(word) if not letter.isupper()), len(word))
        kept = capitals if 1 < capitals <= MAX_ACRONYM_LETTERS else 0
        spelled.append(word[:kept] + language.fold(word[kept:], ignore_case=True))
    return tuple(spelled)


def dictionary_names(
    variants: Sequence[Variant], counts: Sequence[int], language: Language
) -> list[tuple[str, Spelling]]:
    """Return the text and the spelling of each variant's dictionary form."""
    restored = restored_names((variant.words for variant in variants), language)
    cases = language.listed("dictionary_cases")
    spellings = [spelling_of((word.form for word in variant.words), language) for variant in variants]
    texts = defaultdict[Spelling, Counter[str]](Counter)
    guesses = defaultdict[Spelling, Counter[Spelling]](Counter)
    restored_texts: dict[Spelling, str] = {}
    entries: dict[Spelling, str] = {}
    nominatives, labels = set[Spelling](), defaultdict[Spelling, set[str]](set)
    for variant, spelling, count in zip(variants, spellings, counts, strict=True):
        base = spelling_of(restored[variant.words], language)
        texts[spelling][variant.text] += count
        guesses[spelling][base] += count
        labels[spelling].add(variant.type)
        restored_texts.setdefault(base, respelled(variant.text, variant.words, restored[variant.words]))
        if variant.entry:
            entries.setdefault(spelling, variant.entry)
        if base == spelling and any(word.feature("Case") in cases for word in variant.words):
            nominatives.add(spelling)
    bases = {spelling: own.most_common(1)[0][0] for spelling, own in guesses.items()}
    totals = {spelling: own.total() for spelling, own in texts.items()}
    roots = _Links(totals, bases, nominatives, labels, language.for_keys(True, False)).roots()

    def text_of(root: Spelling) -> str:
        # The upper case of a headline is not the usual spelling of a name.
        own = texts.get(root)
        return (
            max(own, key=lambda text: (not text.isupper() or len(own) == 1, own[text])) if own else restored_texts[root]
        )

    # An entry names its whole group, unless the group has an attested dictionary form that the entry did not match.
    root_entries = {root: entry for own, entry in entries.items() if (root := roots[own]) == own or root not in texts}
    root_texts = {root: root_entries.get(root) or text_of(root) for root in set(roots.values())}
    return [
        (variant.entry or root_texts[roots[spelling]], roots[spelling])
        for variant, spelling in zip(variants, spellings, strict=True)
    ]


class _Links:
    """Decides which spelling each attested one is an inflection of."""

    def __init__(
        self,
        counts: dict[Spelling, int],
        bases: dict[Spelling, Spelling],
        nominatives: set[Spelling],
        labels: dict[Spelling, set[str]],
        language: Language,
    ) -> None:
        self._counts, self._bases, self._nominatives, self._labels = counts, bases, nominatives, labels
        self._dictionary_ends = list(dict.fromkeys(old for old, _ in language.table("declensions")))
        known = [*counts, *(base for base in dict.fromkeys(bases.values()) if base not in counts)]
        words = list(dict.fromkeys(word for spelling in known for word in spelling))
        with_stem = defaultdict[str, list[str]](list)
        for word, stems in stems_of(words, language, of_entries=True).items():
            for stem in stems:
                with_stem[stem].append(word)
        self._inflected_from = {
            word: list(dict.fromkeys(other for stem in stems for other in with_stem.get(stem, ())))
            for word, stems in stems_of(words, language).items()
        }
        self._edges: dict[tuple[int, str], int] = {}
        self._spelling_at: dict[int, Spelling] = {}
        for spelling in known:
            node = 0
            for word in spelling:
                node = self._edges.setdefault((node, word), len(self._edges) + 1)
            self._spelling_at[node] = spelling

    def roots(self) -> dict[Spelling, Spelling]:
        """Map each attested spelling to that of its dictionary form."""
        pointers = {spelling: self._pointed_to(spelling) for spelling in self._counts}
        # "Telekoma" shows that "Telekom" is a dictionary form, though it looks inflected.
        extended = {
            other
            for spelling, others in pointers.items()
            for other in others
            if all(map(str.startswith, spelling, other)) and spelling not in pointers.get(other, ())
        }
        parents = {spelling: self._parent(spelling, pointers, spelling in extended) for spelling in self._counts}
        roots = {}
        for spelling in self._counts:
            path = [spelling]
            while (parent := parents.get(path[-1], path[-1])) not in path:
                path.append(parent)
            roots[spelling] = max(path[path.index(parent) :], key=self._merit)  # the best spelling in a cycle
        return roots

    def _pointed_to(self, spelling: Spelling) -> list[Spelling]:
        nodes = [0]
        for word in spelling:
            steps = (self._edges.get((node, other)) for node in nodes for other in self._inflected_from[word])
            nodes = [node for node in steps if node][:MAX_ALTERNATIVES]
        return [other for node in nodes if (other := self._spelling_at.get(node, spelling)) != spelling]

    def _parent(self, spelling: Spelling, pointers: dict[Spelling, list[Spelling]], is_extended: bool) -> Spelling:
        base = self._bases[spelling]
        if spelling in self._nominatives:
            return spelling
        if base != spelling and base in self._counts:
            return base
        attested = [
            other
            for other in pointers[spelling]
            if other in self._counts
            and (spelling not in pointers[other] or self._merit(other) > self._merit(spelling))
            and (base != spelling or self._are_alike(spelling, other))
        ]
        if attested:
            return max(
                attested, key=lambda other: (bool(self._labels[spelling] & self._labels[other]), self._merit(other))
            )
        if is_extended:
            return spelling
        if base != spelling:
            return base
        return max((other for other in pointers[spelling] if other not in self._counts), default=spelling)

    def _are_alike(self, one: Spelling, other: Spelling) -> bool:
        """Tell whether the labels allow one name. A country may be an ORG too, but "Maria" is not the town "Mari"."""
        return not set(map(is_person, self._labels[one])).isdisjoint(map(is_person, self._labels[other]))

    def _merit(self, spelling: Spelling) -> tuple[bool, bool, int, int, Spelling]:
        """Rank a spelling as a dictionary form. A file lists its most frequent declensions first."""
        ends = self._dictionary_ends
        rank = sum(next((at for at, end in enumerate(ends) if word.endswith(end)), 0) for word in spelling)
        rank = rank if ends else sum(map(len, spelling))
        is_unchanged = self._bases.get(spelling, spelling) == spelling
        return spelling in self._nominatives, is_unchanged, -rank, self._counts.get(spelling, 0), spelling
