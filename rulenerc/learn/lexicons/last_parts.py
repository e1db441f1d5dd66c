"""Harvests a lexicon of the ends of words: suffixes such as -nen and -ović, and heads of compounds such as -vej.

An end is judged by how many different words have it, so that one frequent name does not vouch for its own letters.
"""

from __future__ import annotations

from collections import Counter

from rulenerc.corpus.spans import Spans
from rulenerc.features.feature import Feature
from rulenerc.features.table import Extractor
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.harvest import PrecisionBand, equal_to, harvest
from rulenerc.syntax import tree

_NAME_ENDINGS = PrecisionBand(
    "name_endings", "Word endings that were usually at the end of a name with this label.", 0.6, min_hits=2.5
)
_SIZES = range(3, 9)
_MIN_REST = 2  # letters before a last part


def harvest_last_parts(builder: GrammarBuilder, candidates: Spans) -> list[tree.Lexicon]:
    """Declare a typed lexicon of the ends of names, counted where they end a name or a candidate of one word."""
    tokens, entities = builder.tokens, builder.tokens.entities()
    words = entities._replace(start=entities.end - 1)
    rivals = candidates.at(candidates.end - candidates.start == 1).cover(tokens.size) & ~entities.cover(tokens.size)
    features = Feature("lower", "word", 1), Feature("prefix3", "word", 1)
    lower, beginnings = Extractor(tokens, builder.language).table(features).values()
    distinct = set(zip(lower.codes[words.start].tolist(), words.label.tolist(), strict=True))
    counts = Counter(
        (word[-size:], words.labels[label])
        for word, label in ((lower.values[code], label) for code, label in distinct)
        for size in _SIZES
        if len(word) >= size + _MIN_REST and word[-size:].isalpha()
    )
    entries = [((end,), label) for (end, label), count in counts.items() if count >= _NAME_ENDINGS.min_hits]
    within = words.cover(tokens.size) | rivals
    # Words that begin alike are taken for forms of one word.
    return harvest(
        builder, entries, [_NAME_ENDINGS], equal_to(words), within=within, by="last part", once_per=beginnings.codes
    )
