"""Explains why a lexicon has no entry at a token, by the keys under which it looked the token up."""

from __future__ import annotations

from collections.abc import Iterator

from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.compiler.scope import Scope
from rulenerc.corpus.columns import EMPTY, Tokens
from rulenerc.corpus.multiwords import LAST_WORD, MIDDLE_WORD, MULTIWORD
from rulenerc.corpus.words import Words
from rulenerc.explain.reason import Reason
from rulenerc.explain.sentence import SentenceView
from rulenerc.lexicon.group import TERMS, group_lexicons
from rulenerc.lexicon.index import Lexicon, load_lexicon
from rulenerc.lexicon.keys import ANY_CASE_LEMMA, BEGINS_PHRASE, FORM, INFLECTED, LEMMA, NO_PERIOD, PART, STEM
from rulenerc.lexicon.lookup import KeyLookup
from rulenerc.lexicon.spellings import spellings_of

_MAX_TOKENS = 4
_MAX_KEYS = 8  # in one role
_ROLE_NAMES = {
    FORM | NO_PERIOD: "the form",
    STEM | INFLECTED: "the stem",
    LEMMA | ANY_CASE_LEMMA: "the lemma",
    PART: "the last part",
}


def lookups(view: SentenceView, scope: Scope, source: SpanSource, token: int) -> tuple[Reason, ...]:
    """Show the keys of a token, and of the next ones if an entry can continue. Only a lexicon has keys."""
    if source.kind is not SourceKind.LEXICON:
        return ()
    declared, language = scope.builder.lexicons[source.number]
    group, place = group_lexicons([load_lexicon(declared, scope.builder.languages[language])])[0]
    tokens = view.tokens.select(slice(sentence := int(view.tokens.sentence_of()[token]), sentence + 1))
    lexicon, start, found = group.lexicons[place], token - view.first, []
    for own in range(start, min(start + _MAX_TOKENS, tokens.size)):
        keys = _keys(lexicon, tokens, own)
        found.append(Reason("", f"{view.words(view.first + own, view.first + own + 1)} is looked up {_listed(keys)}"))
        if not _can_continue(group.lookup, tokens, own, is_first=own == start):
            break
    rejected = group.rejected(tokens, place)
    for row in (rejected.start == start).nonzero()[0][:1].tolist():
        end, text = int(rejected.end[row]), lexicon.entry_text(int(rejected.origin[row]))
        features = " and ".join(lexicon.folding.language.listed("agreement"))
        why = f"they do not agree in {features}" if end - start > 1 else "it is in lower case"
        found.append(
            Reason("", f"the entry “{text}” has the words of {view.words(token, view.first + end)}, but {why}", False)
        )
    return tuple(found)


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
            shown = ", ".join(texts[:_MAX_KEYS]) + (", …" if len(texts) > _MAX_KEYS else "")
            parts.append(f"{name}{'s' if len(texts) > 1 else ''} {shown}")
    return f"by {'; '.join(parts)}" if parts else "by its lemma, but it has no lemma"
