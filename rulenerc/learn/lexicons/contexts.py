"""Harvests lexicons of the words that stand beside names, such as titles, prepositions and verbs of speech.

A word is counted wherever it stands beside something that looks like a name. If "president" came before ten capitalized
words, and eight of them began a person's name, it goes to `usually_before` with the type PER.
"""

from __future__ import annotations

from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import Spans
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.harvest import PrecisionBand, base_entries, equal_to, harvest
from rulenerc.syntax import tree

_USUALLY, _OFTEN = 0.6, 0.3


def harvest_contexts(builder: GrammarBuilder, candidates: Spans) -> dict[tree.Position, list[tree.Lexicon]]:
    """Declare typed lexicons of the words beside the corpus's names, and return them by the position that they suit."""
    lexicons = {}
    for side in ("before", "after"):
        about = f"Words that came directly {side} a name with this label"
        adjacent = [
            PrecisionBand(
                f"usually_{side}", f"{about}, in most cases where they were next to a name.", _USUALLY, min_hits=2
            ),
            PrecisionBand(f"once_{side}", f"{about}, once.", _USUALLY, max_hits=1),
            PrecisionBand(
                f"often_{side}", f"{about}, in many cases where they were next to a name.", _OFTEN, _USUALLY, 2
            ),
        ]
        distant = PrecisionBand(
            f"two_{side}", f"Words that usually came two words {side} a name with this label.", _USUALLY, min_hits=2
        )
        for position, bands in ((tree.Position(side, 1), adjacent), (tree.Position(side, 2), [distant])):
            lexicons[position] = _harvest_at(builder, candidates, position, bands)
    return lexicons


def _harvest_at(
    builder: GrammarBuilder, candidates: Spans, position: tree.Position, bands: list[PrecisionBand]
) -> list[tree.Lexicon]:
    def words_beside(spans: Spans) -> Spans:
        numbers, present = tokens_at(builder.tokens, spans, position.side, int(position.index))
        return spans._replace(start=numbers, end=numbers + 1).at(present)

    size = builder.tokens.size
    words = words_beside(builder.tokens.entities())
    counted = words.cover(size) | words_beside(candidates.at(candidates.end - candidates.start == 1)).cover(size)
    entries = {entry for entry in base_entries(builder, words) if any(map(str.isalpha, entry[0][0]))}
    return harvest(builder, entries, bands, equal_to(words), ignore_case=True, within=counted)
