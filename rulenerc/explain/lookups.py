"""Explains why a lexicon has no entry at a token, by the keys under which it looked the token up."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.compiler.scope import Scope
from rulenerc.corpus.columns import EMPTY, Tokens
from rulenerc.corpus.multiwords import LAST_WORD, MIDDLE_WORD, MULTIWORD
from rulenerc.corpus.words import Words
from rulenerc.explain.reason import Reason
from rulenerc.explain.sentence import SentenceView
from rulenerc.lexicon.group import TERMS, group_lexicons
from rulenerc.lexicon.index import Lexicon, load_lexicon
from rulenerc.lexicon.keys import ANY_CASE_LEMMA, ANY_ROLE, BEGINS_PHRASE, FORM, INFLECTED, LEMMA, NO_PERIOD, PART, STEM
from rulenerc.lexicon.lookup import KeyLookup
from rulenerc.lexicon.spellings import spellings_of

_MAX_TOKENS = 4
_MAX_PARTS = 8
_ROLE_NAMES = {
    FORM | NO_PERIOD: "the form",
    STEM | INFLECTED: "the stem",
    LEMMA | ANY_CASE_LEMMA: "the lemma",
    PART: "the last part",
}


def lookups(view: SentenceView, scope: Scope, source: SpanSource, token: int) -> tuple[str, tuple[Reason, ...]]:
    """Say how far the nearest entry matches from a token, if one starts there, and show the keys that were tried.

    Only a lexicon has keys.
    """
    if source.kind is not SourceKind.LEXICON:
        return "", ()
    declared, language = scope.builder.lexicons[source.number]
    group, place = group_lexicons([load_lexicon(declared, scope.builder.languages[language])])[0]
    tokens = view.tokens.select(slice(sentence := int(view.tokens.sentence_of()[token]), sentence + 1))
    lexicon, start = group.lexicons[place], token - view.first

    def keys_of(own: int) -> Reason:
        word = view.words(view.first + own, view.first + own + 1)
        return Reason("", f"{word} is looked up {_listed(_keys(lexicon, tokens, own))}")

    rejected = group.rejected(tokens, place)
    for row in (rejected.start == start).nonzero()[0][:1].tolist():
        end, text = int(rejected.end[row]), lexicon.entry_text(int(rejected.origin[row]))
        features = " and ".join(lexicon.folding.language.listed("agreement"))
        why = f"they do not agree in {features}" if end - start > 1 else "it is in lower case"
        return f"the entry “{text}” has the words of {view.words(token, view.first + end)}, but {why}", ()
    if _can_continue(group.lookup, tokens, start, is_first=True):
        words, matched = _nearest_entry(lexicon, source.label, tokens, start)
        if matched:
            begun = f"the entry “{' '.join(words)}” matches {view.words(token, token + matched)}, but"
            if start + matched == tokens.size:
                return f"{begun} the sentence ends before “{words[matched]}”", ()
            failing = view.words(token + matched, token + matched + 1)
            return f"{begun} {failing} does not match “{words[matched]}”", (keys_of(start + matched),)
    found = []
    for own in range(start, min(start + _MAX_TOKENS, tokens.size)):
        found.append(keys_of(own))
        if not _can_continue(group.lookup, tokens, own, is_first=own == start):
            break
    return "", tuple(found)


def _nearest_entry(lexicon: Lexicon, label: str | None, tokens: Tokens, start: int) -> tuple[list[str], int]:
    """Return the words of the entry that matches the most tokens from `start` and then fails, and their number."""
    roles = {"every word": ANY_ROLE, "lemma": LEMMA}.get(lexicon.by or "", FORM)  # of a word that is not the last

    @cache
    def keys(token: int, roles: int) -> set[str]:
        return {text for own, text in _keys(lexicon, tokens, token) if own & roles} if token < tokens.size else set()

    def matches(word: str, offset: int, size: int) -> bool:
        return word in keys(start + offset, ANY_ROLE if offset == size - 1 else roles)

    best: tuple[list[str], int] = [], 0
    for entry, words in sorted(pair for key in keys(start, roles) for pair in _phrases(lexicon).get(key, ())):
        if label in (None, lexicon.summary.types[lexicon.summary.type_of[entry]]):
            matched = next((at for at, word in enumerate(words) if not matches(word, at, len(words))), 0)
            best = max(best, (lexicon.entry_text(entry).split(), matched), key=lambda each: each[1])
    return best


@lru_cache(maxsize=8)
def _phrases(lexicon: Lexicon) -> dict[str, list[tuple[int, list[str]]]]:
    """Return the number and the folded words of each entry that has several, by its first word."""
    found: dict[str, list[tuple[int, list[str]]]] = {}
    for entry, text in enumerate(lexicon.folding.folded(Words(lexicon.entry_texts()))):
        if len(words := text.split()) > 1:
            found.setdefault(words[0], []).append((entry, words))
    return found


def _values(tokens: Tokens, token: int, roles: int) -> Iterator[tuple[str, Words]]:
    """Yield the columns that are looked up in these roles, each with the token's values."""
    rows = slice(*tokens.row_bounds()[token : token + 2])
    for column, role in (("form", FORM), (MULTIWORD, FORM), ("lemma", LEMMA)):
        values = dict.fromkeys(tokens.column(column).at(rows).texts() if roles & role else ())
        if given := [value for value in values if column == "form" or value not in (EMPTY, MIDDLE_WORD, LAST_WORD)]:
            yield column, Words(given)


def _keys(lexicon: Lexicon, tokens: Tokens, token: int) -> list[tuple[int, str]]:
    """Return the texts under which a lexicon looks a token up, each after its roles."""
    roles = TERMS[lexicon.by]
    return [
        key
        for column, values in _values(tokens, token, roles)
        for found in spellings_of(values, column, lexicon.folding, roles)
        for key in zip(found.roles.tolist(), Words(found.texts), strict=True)
    ]


def _can_continue(lookup: KeyLookup, tokens: Tokens, token: int, is_first: bool) -> bool:
    """Tell whether the token is the first word of a longer entry or, if it is not first, any entry's word."""
    found = [lookup.of_values(values, column) for column, values in _values(tokens, token, lookup.roles)]
    return any((keys.begins & BEGINS_PHRASE).any() if is_first else len(keys.keys) for keys in found)


def _listed(keys: list[tuple[int, str]]) -> str:
    """Describe the keys as in "by the form Bilboko; the stem Bilbo", with each text under its first role."""
    parts, seen = [], set[str]()
    for roles, name in _ROLE_NAMES.items():
        texts = list(dict.fromkeys(text for own, text in keys if own & roles and text not in seen))
        seen.update(texts)
        if texts:
            is_cut = roles == PART and len(texts) > _MAX_PARTS
            shown = ", ".join([*texts[:_MAX_PARTS], "…"] if is_cut else texts)
            parts.append(f"{name}{'s' if len(texts) > 1 else ''} {shown}")
    return f"by {'; '.join(parts)}" if parts else "by its lemma, but it has no lemma"
