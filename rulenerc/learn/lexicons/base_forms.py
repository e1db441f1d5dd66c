"""Finds the base forms of the words that end names.

A tagger's lemmas are at their worst on names, so the forms themselves decide: the base is the stem that accounts
for most of them (Bilbo, for Bilbon and Bilboko). Words seen in several forms then show which final letters tend to
be an ending (-ko) and which do not (-ra), and that settles the words seen in one.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, SHORTEST_STEM, Language

Stems = Callable[[str], Iterable[str]]
"""Gives all that a word might be an inflection of."""

_Change = tuple[str, str]  # what leaves a word's end, and what takes its place

_SHORTEST_UNSEEN_STEM = 4
_LONGEST_TAIL = 5
_LEAST_EXAMPLES = 5
_LEAST_SHARE = 0.7
_NEARLY_ALL = 0.9
_STRAY_SHARE = 0.05


def base_forms(words: Counter[str], stems: Stems) -> dict[str, str]:
    """Map each of the counted words to its base."""

    def is_plausible(stem: str, word: str) -> bool:
        return stem in words or (word.startswith(stem) and len(stem) >= _SHORTEST_UNSEEN_STEM)

    candidates = {word: {word, *(stem for stem in stems(word) if is_plausible(stem, word))} for word in words}
    forms = Counter(stem for found in candidates.values() for stem in found)
    uses = Counter(stem for word in words.elements() for stem in candidates[word])

    def by_use(shared: list[str]) -> str:
        shared = [stem for stem in shared if stem in words] or shared
        enough = _NEARLY_ALL * max(uses[stem] for stem in shared)
        shared = sorted((stem for stem in shared if uses[stem] >= enough), key=lambda stem: (len(stem), stem))
        # The shortest that is a word in its own right: Bizkaia, not Bizkaiak nor one stray Bizkai.
        most = max(words[stem] for stem in shared)
        stray = max(_STRAY_SHARE * most, 1 if most >= _LEAST_EXAMPLES else 0)
        return next((stem for stem in shared if words[stem] > stray), shared[-1])

    bases = {
        word: by_use(shared)
        for word, found in candidates.items()
        if (shared := [stem for stem in found if forms[stem] > 1])
    }
    changes: defaultdict[str, Counter[_Change]] = defaultdict(Counter)
    for word, base in bases.items():
        for tail in _tails(word):
            changes[tail][_change(word, base)] += 1

    def by_analogy(word: str) -> str:
        seen = next((changes[tail] for tail in _tails(word) if changes[tail].total() >= _LEAST_EXAMPLES), Counter())
        count, _, base = max((seen[_change(word, stem)], len(stem), stem) for stem in candidates[word])
        return base if count >= _LEAST_SHARE * seen.total() else word

    return {word: bases.get(word) or by_analogy(word) for word in words}


def stems_in(language: Language) -> Stems:
    """The entries that `by stem` would match a word with."""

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


def _tails(word: str) -> list[str]:
    """The word's last letters, most first."""
    return [word[-length:] for length in range(min(len(word), _LONGEST_TAIL), 0, -1)]
