"""Harvests lexicons from the training corpus, and lets each fold see only what the other folds support."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.attributes import attribute
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import comparable, equal_in
from rulenerc.features.feature import NO
from rulenerc.learn.corpus import has_column
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.base_forms import base_forms, stems_in
from rulenerc.lexicon.entries import Entry, can_print, print_entry
from rulenerc.syntax import tree

Typed = tuple[tuple[str, ...], str]  # an entry's words and type
Support = Callable[[Spans], Mask]  # which of a lexicon's matches the corpus bears out


class PrecisionBand(NamedTuple):
    """A lexicon of the entries that are borne out `least` times, in a share of their matches within those bounds."""

    name: str
    about: str
    above: float = 0.0
    up_to: float = 1.0
    least: int = 1

    def holds(self, hits: Longs, matches: Longs) -> Mask:
        return (hits >= self.least) & (hits > self.above * matches) & (hits <= self.up_to * matches)


KNOWN_NAMES = (
    PrecisionBand("known_names", "Names that mostly had this type in the training corpus.", above=0.5),
    PrecisionBand(
        "doubtful_names", "Names that had this type in the training corpus, and as often another or none.", 0.02, 0.5
    ),
)
_FIRST_WORDS = PrecisionBand("first_words", "Words that often opened a longer name of this type.", above=0.1)
_LAST_WORDS = PrecisionBand("last_words", "Words that often closed a longer name of this type.", above=0.1)


def harvest_names(
    builder: GrammarBuilder, bands: Sequence[PrecisionBand] = KNOWN_NAMES, within: Mask | None = None
) -> list[tree.Lexicon]:
    """Declares the names of the corpus, or of its part `within`, with their types."""
    entities = _entities(builder, within)
    return harvest(builder, base_entries(builder, entities), bands, among(entities), within=within)


def harvest_name_words(builder: GrammarBuilder) -> list[tree.Lexicon]:
    """Declares the words that open the corpus's longer names, and those that close them."""
    names = builder.tokens.entities()
    names = names.at(names.end - names.start > 1)
    return [
        lexicon
        for band, words in (
            (_FIRST_WORDS, names._replace(end=names.start + 1)),
            (_LAST_WORDS, names._replace(start=names.end - 1)),
        )
        for lexicon in harvest(builder, base_entries(builder, words), [band], among(words), ignore_case=True)
    ]


def harvest_common_words(builder: GrammarBuilder, name: str = "common_words") -> list[tree.Lexicon]:
    """Declares the words that occur without a capital, outside names."""
    tokens = builder.tokens
    codes, values = attribute(tokens, "capitalized", builder.language).at(tokens.row_bounds()[:-1]).factorized()
    plain = (np.array(values) == NO)[codes] & ~tokens.entities().cover(tokens.size)
    words = tokens.first_readings("lemma" if has_column(tokens, "lemma") else "form").at(plain).factorized()[1]
    band = PrecisionBand(name, "Words that occur without a capital, outside names.")
    entries = {((word,), "") for word in words if word.isalpha()}
    return harvest(builder, entries, [band], lambda found: plain[found.start], ignore_case=True)


def _entities(builder: GrammarBuilder, within: Mask | None) -> Spans:
    entities = builder.tokens.entities()
    return entities if within is None else entities.at(within[entities.start])


def among(right: Spans) -> Support:
    def support(found: Spans) -> Mask:
        labels = sorted({*right.labels, *found.labels})
        return equal_in(comparable(right, found)[0], found.with_labels(labels)) >= 0

    return support


def base_entries(builder: GrammarBuilder, spans: Spans) -> set[Typed]:
    """The spans' words, with the last in its base form."""
    forms = builder.tokens.first_readings("form")
    words, ends = forms.at(spans.token_numbers()).texts(), (spans.end - spans.start).cumsum().tolist()
    last_words = [words[end - 1] for end in ends]
    lemmas = builder.tokens.first_readings("lemma").at(spans.end - 1).texts()
    bases = base_forms(Counter(last_words), stems_in(builder.language))
    return {
        ((*words[start : end - 1], base), spans.labels[label])
        for start, end, word, lemma, label in zip(
            [0, *ends][:-1], ends, last_words, lemmas, spans.label.tolist(), strict=True
        )
        for base in {bases[word], lemma if lemma != EMPTY and lemma[:1] == word[:1] else bases[word]}
    }


def harvest(
    builder: GrammarBuilder,
    entries: Iterable[Typed],
    bands: Sequence[PrecisionBand],
    support: Support,
    ignore_case: bool = False,
    within: Mask | None = None,
) -> list[tree.Lexicon]:
    """Declares a lexicon for each band that has entries."""
    if ignore_case:
        entries = {(tuple(map(builder.language.lowered, words)), type_) for words, type_ in entries}
    listed = sorted(entry for entry in entries if is_printable(entry))
    if not listed:
        return []
    trial = tree.Lexicon(builder.fresh("trial"), (), tuple(map(_line, listed)), matching(builder), ignore_case)
    found = builder.run(trial).lexicon_spans(trial.name)
    counted = np.ones(found.size, np.bool_) if within is None else within[found.start]
    right = support(found) & counted
    hits, matches = (np.bincount(found.origin[rows], minlength=len(listed)) for rows in (right, counted))
    elsewhere = _counts_elsewhere(found, right, builder.folds), _counts_elsewhere(found, counted, builder.folds)
    lexicons = []
    for band in bands:
        if kept := [listed[number] for number in np.flatnonzero(band.holds(hits, matches)).tolist()]:
            lexicons.append(declare(builder, band.name, band.about, kept, ignore_case))
            # A grammar cannot ask for a type that its lexicon lacks, though some fold's lexicon might have had it.
            has_type = np.isin(found.labels, [type_ for _, type_ in kept])[found.label]
            builder.withheld[lexicons[-1].name] = found.at(band.holds(*elsewhere) & has_type)
    return lexicons


def withhold(builder: GrammarBuilder, name: str) -> None:
    """Treats a declared lexicon as harvested: no fold sees an entry that only its own names account for."""
    found, entities = builder.spans(tree.Name(name)), _entities(builder, builder.gold)
    right = among(entities)(found) if any(found.labels) else entities.find(found.start, found.end) >= 0
    builder.withheld[name] = found.at(_counts_elsewhere(found, right, builder.folds) > 0)


def declare(
    builder: GrammarBuilder, name: str, about: str, entries: Iterable[Typed], ignore_case: bool = False
) -> tree.Lexicon:
    name = builder.fresh(name)
    lines = [f"# {about}", *map(_line, sorted(entries)), ""]
    path = builder.add_file(f"{name.replace('_', '-')}.txt", "\n".join(lines))
    builder.declarations.append(lexicon := tree.Lexicon(name, (path,), (), matching(builder), ignore_case))
    return lexicon


def matching(builder: GrammarBuilder) -> Literal["stem"] | None:
    return "stem" if builder.language.endings else None


def is_printable(entry: Typed) -> bool:
    """Whether a lexicon's line would read back as this entry."""
    words, type_ = entry
    plain = all(word.split() == [word] for word in words) and words[0] != "\\#"
    return plain and " ".join(type_.split()) == type_ and "=" not in type_ and can_print(Entry(list(words)))


def _line(entry: Typed) -> str:
    return print_entry(Entry(list(entry[0]), {"type": entry[1]} if entry[1] else {}))


def _counts_elsewhere(found: Spans, counted: Mask, folds: Ints) -> Longs:
    """For each match, how many of its entry's counted matches lie in other folds."""
    _, cell = np.unique(found.origin.astype(np.int64) * (folds.max() + 1) + folds[found.start], return_inverse=True)
    in_all, in_own = (np.bincount(keys, counted)[keys] for keys in (found.origin, cell))
    counts: Longs = (in_all - in_own).astype(np.int64)
    return counts
