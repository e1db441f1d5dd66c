"""Finds the base forms of the words that end names.

A tagger's lemmas are at their worst on names, so the forms themselves decide: the base is the stem that accounts for
most of them (Bilbo, for Bilbon and Bilboko). Words seen in several forms then show which final letters tend to be an
ending (-ko) and which do not (-ra). That decides for the words seen in only one form.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, SHORTEST_STEM, Language

Stems = Callable[[str], Iterable[str]]
"""A function that returns every stem that a word might be an inflection of."""

_Change = tuple[str, str]  # the letters removed from a word's end, and those added

_MIN_UNSEEN_STEM_LENGTH = 4
_MAX_SUFFIX_LENGTH = 5
_MIN_EXAMPLES = 5
_MIN_ANALOGY_SHARE = 0.7
_MIN_USE_SHARE = 0.9
_NOISE_SHARE = 0.05


def base_forms(words: Counter[str], stems: Stems) -> dict[str, str]:
    """Map each of the counted words to its base."""

    def is_plausible(stem: str, word: str) -> bool:
        return stem in words or (word.startswith(stem) and len(stem) >= _MIN_UNSEEN_STEM_LENGTH)

    candidates = {word: {word, *(stem for stem in stems(word) if is_plausible(stem, word))} for word in words}
    forms = Counter(stem for found in candidates.values() for stem in found)
    uses = Counter(stem for word in words.elements() for stem in candidates[word])

    def by_use(shared: list[str]) -> str:
        shared = [stem for stem in shared if stem in words] or shared
        enough = _MIN_USE_SHARE * max(uses[stem] for stem in shared)
        shared = sorted((stem for stem in shared if uses[stem] >= enough), key=lambda stem: (len(stem), stem))
        # The shortest that is a word in its own right: Bizkaia, not Bizkaiak nor one stray Bizkai.
        max_count = max(words[stem] for stem in shared)
        noise = max(_NOISE_SHARE * max_count, 1 if max_count >= _MIN_EXAMPLES else 0)
        return next((stem for stem in shared if words[stem] > noise), shared[-1])

    bases = {
        word: by_use(shared)
        for word, found in candidates.items()
        if (shared := [stem for stem in found if forms[stem] > 1])
    }
    changes: defaultdict[str, Counter[_Change]] = defaultdict(Counter)
    for word, base in bases.items():
        for suffix in _suffixes(word):
            changes[suffix][_change(word, base)] += 1

    def by_analogy(word: str) -> str:
        seen = next(
            (changes[suffix] for suffix in _suffixes(word) if changes[suffix].total() >= _MIN_EXAMPLES), Counter()
        )
        count, _, base = max((seen[_change(word, stem)], len(stem), stem) for stem in candidates[word])
        return base if count >= _MIN_ANALOGY_SHARE * seen.total() else word

    return {word: bases.get(word) or by_analogy(word) for word in words}


def stems_in(language: Language) -> Stems:
    """Return the function that gives the entries which `by stem` would match a word with."""

    def stems(word: str) -> list[str]:
        bare = [word[:cut] for cut in range(SHORTEST_STEM, len(word)) if word[cut:] in endings]
        return bare + [
            stem.removesuffix(changed) + original
            for stem in bare
            for original, changed in language.stem_changes
            if stem.endswith(changed) and len(stem) >= SHORTEST_CHANGED_STEM
        ]

    endings = set(language.endings)
    return stems


def _change(word: str, base: str) -> _Change:
    shared = next(length for length in range(len(base), -1, -1) if word.startswith(base[:length]))
    return word[shared:], base[shared:]


def _suffixes(word: str) -> list[str]:
    """Return the word's suffixes, the longest first."""
    return [word[-length:] for length in range(min(len(word), _MAX_SUFFIX_LENGTH), 0, -1)]
