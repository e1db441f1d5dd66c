"""What `by every word` reads of the tokens' tags. Above all, it drops matches that are not inflected as one name.

The words that differ from the entry must agree with the head in the language's agreeing features. The head is the last
word that changed, as in "Suomen Punaisessa Ristissä" and "Ministarstvu financija". But an adjective cannot be the head,
nor can a word that the entry does not have in its dictionary form. If a nominative follows such a word, that is the
head. So "Helsingissä Sanomat" is not "Helsingin Sanomat".
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.attributes import has_flag, is_empty
from rulenerc.corpus.characters import STARTS_LOWER
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import numbers_between
from rulenerc.corpus.words import Words
from rulenerc.lexicon.keys import ANY_CASE_LEMMA, ANY_ROLE
from rulenerc.lexicon.paths import CAPITALIZED, CHANGED_BY_LEMMA, EVERY_WORD, Matches

_NOMINATIVES = frozenset({"Nom", "Abs"})
_Readings = Sequence[str]  # one token's values of a column


def plausible(found: Matches, tokens: Tokens, language: Language) -> Matches:
    """Return the matches without those that disagree, and those of one word that has only a name's lemma."""
    rows = np.flatnonzero(found.terms & EVERY_WORD)
    rows = rows[found.changed.take(rows) != 0]
    if not len(rows):
        return found
    is_kept, sizes = np.ones(len(found.start), np.bool_), (found.end - found.start).take(rows)
    # Taggers give names lower-case lemmas, but that must not let the town Lahti find the noun "lahdessa".
    words = rows[(sizes == 1) & (found.terms.take(rows) & (ANY_ROLE | CAPITALIZED) == ANY_CASE_LEMMA | CAPITALIZED)]
    if len(words):
        forms = tokens.first_readings("form").at(found.start.take(words))
        is_kept[words] = has_flag(forms, STARTS_LOWER) == 0
    only_last_changed = found.changed.take(rows) == np.left_shift(1, sizes - 1, dtype=np.int64)
    if len(phrases := rows[~only_last_changed]):
        is_kept[phrases] = _agreeing(found.at(phrases), tokens, tuple(language.listed("agreement")))
    return found.at(np.flatnonzero(is_kept))


def may_differ_from_lemma(tokens: Tokens) -> Ints:
    """Flag the readings whose form in a name's dictionary form need not be their lemma: adjectives and plurals.

    "Karlova univerzita" has a feminine adjective, and "Helsingin Sanomat" a plural. Their lemmas are Karlův and sanoma.
    """
    adjectives = tokens.column("upos").judged("is adjective", lambda tags: [tag == "ADJ" for tag in tags])
    return adjectives | tokens.column("feats").judged("is plural", _are_plural)


def _are_plural(bundles: Words) -> list[bool]:
    return ["Plur" in _values(bundle, ("Number",))[0] for bundle in bundles]


def _agreeing(found: Matches, tokens: Tokens, features: tuple[str, ...]) -> list[bool] | bool:
    feats, bounds = tokens.column("feats"), tokens.row_bounds()
    if not features or is_empty(feats):
        return True
    members = numbers_between(found.start, found.end)
    firsts, ends = bounds.take(members), bounds.take(members + 1)
    rows, offsets = numbers_between(firsts, ends), [0, *(ends - firsts).cumsum().tolist()]
    bundles, tags = feats.at(rows).texts(), tokens.column("upos").at(rows).texts()
    verdicts, first = [], 0
    for size, changed, terms in zip(
        *map(np.ndarray.tolist, (found.end - found.start, found.changed, found.terms)), strict=True
    ):
        words = [bundles[offsets[word] : offsets[word + 1]] for word in range(first, first + size)]
        head = changed.bit_length() - 1
        if not terms & CHANGED_BY_LEMMA or set(tags[offsets[first + head] : offsets[first + head + 1]]) == {"ADJ"}:
            head = next((later for later in range(head + 1, size) if _is_nominative(words[later])), head)
        verdicts.append(all(_agree(words[word], words[head], features) for word in range(head) if changed >> word & 1))
        first += size
    return verdicts


def _is_nominative(readings: _Readings) -> bool:
    return all(_values(bundle, ("Case",))[0] & _NOMINATIVES for bundle in readings)


def _agree(word: _Readings, head: _Readings, features: tuple[str, ...]) -> bool:
    return any(_readings_agree(own, other, features) for own in word for other in head)


@lru_cache(maxsize=1 << 14)
def _readings_agree(one: str, other: str, features: tuple[str, ...]) -> bool:
    """Tell whether two readings share a value in each of the features that both have."""
    pairs = zip(_values(one, features), _values(other, features), strict=True)
    return all(left & right for left, right in pairs if left and right)


@lru_cache(maxsize=1 << 12)
def _values(bundle: str, features: tuple[str, ...]) -> list[frozenset[str]]:
    given = {name.lower(): value for name, _, value in (item.partition("=") for item in bundle.split("|"))}
    return [frozenset(filter(None, given.get(feature.lower(), "").split(","))) for feature in features]
