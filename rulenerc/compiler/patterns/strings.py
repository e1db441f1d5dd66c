"""Spells out the quoted strings of a pattern, which match any run of tokens that has their pieces.

`"U.S."` has four pieces (see `corpus/pieces.py`), and a token may hold any run of them. So the strings become a small
deterministic automaton. A node is the set of what remains of them, and an edge is the spelling of one token:

    {U . S .} -"U"-> {. S .} -"."-> {S .} -"S."-> {}        {U . S .} -"U."-> {S .}        and so on

An edge may also be the surface form of a multiword token. The last token may have a period that the string lacks.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from rulenerc.compiler.patterns.atoms import InSet
from rulenerc.compiler.patterns.formulas import FALSE, Formula, Logic, all_of, negation, operands, some_reading
from rulenerc.compiler.program import MAX_SPAN_LENGTH, Attribute, Operation
from rulenerc.corpus.attributes import SPELLING, SURFACE_SPELLING
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.language import plain_key
from rulenerc.corpus.multiwords import LAST_WORD, MIDDLE_WORD
from rulenerc.corpus.pieces import pieces_of, spelling

Strings = frozenset[tuple[str, ...]]  # each as its pieces


class Edge(NamedTuple):
    """The tokens, and the first words of multiword tokens, that lead from one node to another."""

    source: Strings
    target: Strings
    token: Formula | None
    multiword: Formula | None


def string_pieces(text: str) -> tuple[str, ...]:
    """Return the pieces of a quoted string, folded as the entries of a lexicon are."""
    return tuple(pieces_of(plain_key(normalize("NFC", text))))


def one_token(strings: Strings) -> Formula:
    """Return the test on a token that spells one of the strings by itself."""
    return _spelled(SPELLING, (text for pieces in strings for text in _last_spellings(spelling(pieces))))


def spelling_test(formula: Formula) -> InSet | None:
    """Return the formula's atom if the formula is one of this module's tests."""
    is_on_token = isinstance(formula, Logic) and formula.operation is Operation.SOME
    atom = formula.parts[0] if isinstance(formula, Logic) and is_on_token else None
    return atom if isinstance(atom, InSet) and atom.attribute.name in (SPELLING, SURFACE_SPELLING) else None


def simplified(conjunction: Formula) -> Formula:
    """Merge the tests on a token's spelling into one. A token has one spelling, so the result is often FALSE."""
    allowed: dict[str, frozenset[str]] = {}
    excluded: dict[str, frozenset[str]] = {}
    others = []
    for test in operands(conjunction, Operation.AND):
        if atom := spelling_test(test):
            allowed[atom.attribute.name] = atom.values & allowed.get(atom.attribute.name, atom.values)
        elif atom := spelling_test(negation(test)):
            excluded[atom.attribute.name] = atom.values | excluded.get(atom.attribute.name, atom.values)
        else:
            others.append(test)
    if not (allowed or excluded):
        return conjunction
    for name in (SPELLING, SURFACE_SPELLING):
        if name in allowed:
            values = allowed[name] - excluded.get(name, frozenset())
            others.append(_spelled(name, values) if values else FALSE)
        elif name in excluded:
            others.append(negation(_spelled(name, excluded[name])))
    return all_of(*others)


def word_of_multiword(is_last: bool) -> Formula:
    """Return the test on a later word of a multiword token."""
    return _spelled(SURFACE_SPELLING, [LAST_WORD if is_last else MIDDLE_WORD])


def edges(strings: Strings) -> Iterator[Edge]:
    """Yield the edges of the strings' automaton, except for the tokens that spell a whole string.

    A match starts at the node `strings`, and ends at any node that has the empty string.
    """
    nodes, seen = [strings], {strings}
    for node in nodes:
        rests: dict[str, set[tuple[str, ...]]] = {}
        for pieces in filter(None, node):
            for size in range(1, len(pieces) if len(pieces) <= MAX_SPAN_LENGTH else 0):
                rests.setdefault(spelling(pieces[:size]), set()).add(pieces[size:])
            for text in _last_spellings(spelling(pieces)):
                rests.setdefault(text, set()).add(())
        texts_of: dict[Strings, list[str]] = {}
        for text in sorted(rests):
            texts_of.setdefault(frozenset(rests[text]), []).append(text)
        for target, texts in texts_of.items():
            is_whole = node is strings and not any(target)
            surfaces = [text for text in texts if text not in (EMPTY, MIDDLE_WORD, LAST_WORD)]
            token = None if is_whole else _spelled(SPELLING, texts)
            yield Edge(node, target, token, _spelled(SURFACE_SPELLING, surfaces) if surfaces else None)
            if target not in seen:
                nodes.append(target)
                seen.add(target)


def _last_spellings(text: str) -> tuple[str, ...]:
    return (text,) if text[-1:] in ("", ".") else (text, f"{text}.")


def _spelled(attribute: str, texts: Iterable[str]) -> Formula:
    return some_reading(InSet(Attribute(attribute), frozenset(texts)))
