"""Collects the dictionary forms that the built-in lexicons and the memories offer for a span.

Built-in lexicons are large, and endings match loosely, so one word often matches several entries: Finnish "Viron"
matches the country "Viro" and the given name "Vira". `corpus/morphology/evidence.py` chooses among them. Each distinct
name of a batch is looked up once.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import NOTES, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.morphology.evidence import Candidate, Evidence, Trust
from rulenerc.corpus.result import BASE
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.provenance import Pools
from rulenerc.files import SHIPPED
from rulenerc.native.interner import Interner, Ranges

if TYPE_CHECKING:
    from rulenerc.lexicon.index import Lexicon

_LEARNED, _INTERNATIONAL = (Path(SHIPPED, *parts) for parts in (["compiled"], ["lexicons", "world"]))


def is_only_evidence(lexicon: Lexicon) -> bool:
    """Tell whether a lexicon's entries compete with others for `base`. Those of a user's lexicon decide it."""
    return lexicon.request.is_shipped and BASE not in lexicon.field_names


def analysis_columns(tokens: Tokens) -> list[str]:
    """Return the columns of morphology that have values, and on which a dictionary form may therefore depend."""
    return [name for name in ("lemma", "upos", "feats") if not attributes.is_empty(tokens.column(name))]


def spaces_inside(tokens: Tokens, rows: Longs, sizes: Ints) -> Mask:
    """Flag the tokens that a space follows within their span. `rows` has the tokens of spans with these sizes."""
    spacing = attributes.of_words(tokens.first_readings(NOTES).at(rows), "misc.SpaceAfter", Language())
    has_space = spacing.judged("is not no", lambda words: [word.lower() != "no" for word in words]).astype(np.bool_)
    has_space[sizes.cumsum() - 1] = False
    return has_space


def distinct_names(tokens: Tokens, spans: Spans, extra: Longs) -> tuple[Longs, Longs]:
    """Return the first row of each distinct name, and each span's index into those.

    Names are the same if they have the same words, spaces, analyses, label and `extra` number.
    """
    rows, sizes = spans.token_numbers(), spans.end - spans.start
    names = ("form", *analysis_columns(tokens))
    columns = [*(tokens.first_readings(name).codes[rows] for name in names), spaces_inside(tokens, rows, sizes)]
    table = np.column_stack((*columns, spans.label.repeat(sizes), extra.repeat(sizes))).astype(np.int32)
    codes = Interner().intern(Ranges.of_rows(table, np.append(0, sizes.cumsum()).astype(np.int32)))
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return firsts, inverse


def listed_evidence(context: BatchContext, lexicons: Sequence[int], spans: Spans, by_word: bool) -> list[Evidence]:
    """Return the entries of these lexicons that match each span and, with `by_word`, each of its words."""
    words = spans.token_numbers().astype(spans.start.dtype) if by_word else spans.start[:0]
    starts, ends = np.append(spans.start, words), np.append(spans.end, words + 1)
    pools = Pools(Spans.plain(starts, ends, np.zeros_like(starts), [""]))
    found: dict[tuple[int, int], list[tuple[str, Candidate]]] = {}
    for number in lexicons:
        if (pool := pools.of(context, SpanSource(SourceKind.LEXICON, number))).size:
            lexicon = context.runtime.lexicons[number]
            trust = _trust(lexicon)
            is_learned = trust is Trust.LEARNED
            for (start, end, label), text in zip(pool.triples(), lexicon.entry_texts(pool.origin), strict=True):
                found.setdefault((start, end), []).append((label, Candidate(text, trust, number, is_learned)))

    def at(start: int, end: int, label: str) -> list[Candidate]:
        return [
            Candidate(each.text, Trust.WEAK, each.source, True) if each.is_learned and own != label else each
            for own, each in found.get((start, end), ())
        ]

    def of_words(start: int, end: int, label: str) -> list[list[Candidate]]:
        return [at(word, word + 1, label) for word in range(start, end)] if by_word and end - start > 1 else []

    return [Evidence(span[2], at(*span), of_words(*span)) for span in spans.triples()]


def _trust(lexicon: Lexicon) -> Trust:
    if lexicon.key not in _TRUSTS:
        folders = {folder for path in lexicon.request.declared.paths for folder in Path(path).parents}
        is_weak = _INTERNATIONAL in folders or lexicon.by == "form"  # a list of forms may have inflected ones
        _TRUSTS[lexicon.key] = Trust.LEARNED if _LEARNED in folders else Trust.WEAK if is_weak else Trust.CURATED
    return _TRUSTS[lexicon.key]


_TRUSTS: dict[str, Trust] = {}
