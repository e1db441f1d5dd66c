"""Lists the dictionary forms that a word may be an inflection of, by undoing the language's rules.

With the ending "ssä" and the stem change "nki" to "ngi", "Helsingissä" has three stems: the word itself, "Helsingi" and
"Helsinki". Most stems are no words. That does no harm, because they are only compared with the words of a lexicon or
of other names. A word loses each of its endings in turn, and then each stem change that fits is undone. The rules of
the declensions, which replace the end of a word, are undone on the whole word.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.corpus.endings import ending_sizes, suffix_trie
from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, SHORTEST_STEM, Language, Pairs
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges, check_offset
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import copy, lowest_bit
from rulenerc.tuples import NamedTuple

_USUAL_STEMS = 6  # for one word; the buffers grow if there are more


class Stems(NamedTuple):
    """The stems of some words. Word w has `texts[offsets[w]:offsets[w + 1]]`, and the first is the word itself."""

    offsets: Ints
    texts: Ranges


class _Rules(NamedTuple):
    """Rules that replace a word's end. The suffix at node n of the trie has `replacements[first[n]:first[n + 1]]`."""

    trie: Ints
    first: Ints
    replacements: Ranges


class _Morphology(NamedTuple):
    stem_changes: _Rules
    declensions: _Rules
    prefixes: Sequence[str]


class _Cuts(NamedTuple):
    """Where each word may be cut: its endings' sizes, and the lowest offset at which a stem may end."""

    endings: Ints
    shortest: Ints
    shortest_changed: Ints


class _Output(NamedTuple):
    """Stem s is `data[bounds[s]:bounds[s + 1]]`. The last two fields are the capacities."""

    offsets: Ints
    bounds: Ints
    data: Bytes
    max_stems: int
    max_bytes: int


_MORPHOLOGIES: dict[str, _Morphology] = {}


def token_stems(folded: Words, language: Language) -> Stems:
    """Return every dictionary form that each word may be an inflection of. The words must be folded."""

    def find() -> Stems:
        stems = _without_endings(folded, language)
        prefixes = _morphology(language).prefixes
        return _also_without_prefixes(stems, folded, prefixes, language) if prefixes else stems

    return folded.cached(("stems", language.key), find)


def entry_stems(folded: Words, language: Language) -> Stems:
    """Return each word of an entry, and its stems before those endings that a dictionary form may have.

    "Sanomat" is a plural, and so also has the stem "Sanoma". A file that lists no such endings allows them all.
    """
    endings = dict(language.lists).get("dictionary_endings")
    if endings is None:
        return _without_endings(folded, language)
    return _without_endings(folded, Language(f"entries {language.key}", endings, language.stem_changes))


def stems_of(words: Iterable[str], language: Language, of_entries: bool = False) -> dict[str, list[str]]:
    """Map each word to its distinct stems, as `token_stems` or `entry_stems` gives them."""
    distinct = list(dict.fromkeys(words))
    if not distinct:
        return {}
    offsets, ranges = (entry_stems if of_entries else token_stems)(language.folded(Words(distinct)), language)
    texts, bounds = list(Words(ranges)), pairwise(offsets.tolist())
    return {word: list(dict.fromkeys(texts[first:end])) for word, (first, end) in zip(distinct, bounds, strict=True)}


def _without_endings(folded: Words, language: Language) -> Stems:
    count, words, morphology = len(folded), folded.ranges, _morphology(language)
    shortest, shortest_changed = (folded.cut(size - 1)[0].ends + 1 for size in (SHORTEST_STEM, SHORTEST_CHANGED_STEM))
    cuts = _Cuts(ending_sizes(folded, language), shortest, shortest_changed)
    stems, size = _USUAL_STEMS * count + 1, _USUAL_STEMS * int((words.ends - words.starts).sum()) + 1
    while True:
        check_offset(max(stems, size), "bytes of stems")
        out = _Output(
            np.zeros(count + 1, np.int32), np.empty(stems + 1, np.int32), np.empty(size, np.uint8), stems, size
        )
        used = _list_stems(words, count, cuts, morphology.stem_changes, morphology.declensions, out)
        if used >= 0:
            return Stems(out.offsets, Ranges(out.data, out.bounds[:used], out.bounds[1 : used + 1]))
        stems, size = 2 * stems, 2 * size


def _also_without_prefixes(stems: Stems, folded: Words, prefixes: Sequence[str], language: Language) -> Stems:
    """Add the stems of what follows a prefix or an elision, such as "Irlande" for "l'Irlande"."""
    starts = tuple(prefixes)
    rests = [
        (number, word[len(prefix) :])
        for number, word in enumerate(folded)
        if word.startswith(starts)
        for prefix in prefixes
        if word.startswith(prefix) and len(word) - len(prefix) >= SHORTEST_STEM
    ]
    if not rests:
        return stems
    more = _without_endings(Words([rest for _, rest in rests]), language)
    owners = np.concatenate((
        np.arange(len(folded)).repeat(np.diff(stems.offsets)),
        np.repeat([number for number, _ in rests], np.diff(more.offsets)),
    ))  # fmt: skip
    order, shift = owners.argsort(kind="stable"), len(stems.texts.data)
    check_offset(shift + len(more.texts.data), "bytes of stems")
    texts = Ranges(
        np.concatenate((stems.texts.data, more.texts.data)),
        np.concatenate((stems.texts.starts, more.texts.starts + shift)),
        np.concatenate((stems.texts.ends, more.texts.ends + shift)),
    )
    return Stems(owners[order].searchsorted(np.arange(len(folded) + 1)).astype(np.int32), texts.at(order))


def _morphology(language: Language) -> _Morphology:
    if language.key not in _MORPHOLOGIES:
        prefixes = [*language.own_list("prefixes"), *language.own_list("elisions")]
        spellings = {own for prefix in prefixes for own in (prefix, prefix.capitalize(), prefix.upper())}
        changes, declensions = _undoing(language.stem_changes), _undoing(language.table("declensions"))
        _MORPHOLOGIES[language.key] = _Morphology(changes, declensions, sorted(spellings))
    return _MORPHOLOGIES[language.key]


def _undoing(pairs: Pairs) -> _Rules:
    """Return the rules that put the first of each pair in the place of the second."""
    trie, nodes = suffix_trie(new for _, new in pairs)
    order = sorted(range(len(pairs)), key=nodes.__getitem__)
    first = np.searchsorted([nodes[rule] for rule in order], np.arange(len(trie) // 256 + 1)).astype(np.int32)
    return _Rules(trie, first, Ranges.of_texts([pairs[rule][0] for rule in order]))


@subroutine
def _add_stem(data: Bytes, start: int, end: int, tail: Bytes, first: int, last: int, out: _Output, used: int) -> int:
    """Write `data[start:end] + tail[first:last]` as stem number `used`. Return the next number, or -1 if it is full."""
    if used < 0 or used >= out.max_stems or out.bounds[used] + end - start + last - first > out.max_bytes:
        return -1
    at = copy(data, start, end, out.data, i64(out.bounds[used]))
    out.bounds[used + 1] = copy(tail, first, last, out.data, at)
    return used + 1


@subroutine
def _add_undone(rules: _Rules, data: Bytes, start: int, kept: int, end: int, out: _Output, used: int) -> int:
    """Write what each rule makes of `data[start:end]` without changing it before `kept`."""
    node = 0
    while end >= kept:
        for rule in range(rules.first[node], rules.first[node + 1]):
            first, last = i64(rules.replacements.starts[rule]), i64(rules.replacements.ends[rule])
            used = _add_stem(data, start, end, rules.replacements.data, first, last, out, used)
        node = i64(rules.trie[256 * node + data[end - 1]]) >> 1 if end > start else 0
        if not node:
            break
        end -= 1
    return used


@kernel
def _list_stems(words: Ranges, count: int, cuts: _Cuts, changes: _Rules, declensions: _Rules, out: _Output) -> int:
    """Write the stems of each word. Return their number, or -1 if they do not fit."""
    data, used = words.data, 0
    out.bounds[0] = 0
    for word in range(count):
        start, end, sizes = i64(words.starts[word]), i64(words.ends[word]), i64(cuts.endings[word])
        used = _add_stem(data, start, end, data, start, start, out, used)
        used = _add_undone(declensions, data, start, i64(cuts.shortest[word]), end, out, used)
        while sizes:
            cut = end - lowest_bit(sizes)
            used = _add_stem(data, start, cut, data, start, start, out, used)
            if cut >= cuts.shortest_changed[word]:
                used = _add_undone(changes, data, start, start, cut, out, used)
            sizes &= sizes - 1  # clears the lowest bit
        if used < 0:
            return -1
        out.offsets[word + 1] = used
    return used
