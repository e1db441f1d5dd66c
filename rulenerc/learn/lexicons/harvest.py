"""Harvests lexicons from the training corpus, and lets each fold see only the entries that the other folds support.

The candidate entries are matched against the corpus once. An entry's precision is the share of its matches that are
correct, and it decides which lexicon the entry goes to. The same counts without a match's own fold decide whether the
learner sees that match. A name that occurs in one fold only thus looks as new as it would in other text.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs, Mask
from rulenerc.corpus.attributes import attribute
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import comparable, equal_in
from rulenerc.features.feature import NO
from rulenerc.learn.corpus import has_column
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.base_forms import TypedEntry, dictionary_entries
from rulenerc.lexicon.entries import Entry, can_print, print_entry
from rulenerc.syntax import tree

MatchMode = Literal["form", "lemma", "stem", "every word", "last part"]
MatchChecker = Callable[[Spans], Mask]  # says which of a lexicon's matches are correct


class PrecisionBand(NamedTuple):
    """A lexicon for the entries with at least `min_hits` correct matches, and a precision in (`above`, `up_to`]."""

    name: str
    description: str
    above: float = 0.0
    up_to: float = 1.0
    min_hits: float = 1
    max_hits: float = np.inf

    def holds(self, hits: Floats, matches: Floats) -> Mask:
        """Return whether each entry, given its correct matches and all its matches, belongs to the band."""
        return (
            (hits >= self.min_hits)
            & (hits <= self.max_hits)
            & (hits > self.above * matches)
            & (hits <= self.up_to * matches)
        )


KNOWN_NAMES = (
    PrecisionBand("known_names", "Names that usually had this label in the training corpus.", above=0.5),
    PrecisionBand(
        "doubtful_names", "Names that had this label in at most half of their occurrences in the corpus.", 0.02, 0.5
    ),
)
_FIRST_WORDS = PrecisionBand("first_words", "Words that often started a longer name with this label.", above=0.1)
_LAST_WORDS = PrecisionBand("last_words", "Words that often ended a longer name with this label.", above=0.1)
_NAME_WORDS = PrecisionBand("name_words", "Words that were usually part of a name with this label.", above=0.5)
_NOT_NAMES = PrecisionBand(
    "not_names", "Words that were capitalized inside a sentence, but were usually not a name.", 0.5
)


def harvest_names(
    builder: GrammarBuilder, bands: Sequence[PrecisionBand] = KNOWN_NAMES, within: Mask | None = None
) -> list[tree.Lexicon]:
    """Declare lexicons of the names in the corpus, or in its part `within`, with their types."""
    entities = _entities(builder, within)
    return harvest(builder, base_entries(builder, entities), bands, equal_to(entities), within=within)


def harvest_name_words(builder: GrammarBuilder) -> list[list[tree.Lexicon]]:
    """Declare and return lexicons of the first words of longer names, of their last words, and of any name's words."""
    names = builder.tokens.entities()
    inside = names.token_numbers().astype(np.int32)
    every_word = Spans.plain(inside, inside + 1, names.label.repeat(names.end - names.start), names.labels)
    names = names.at(names.end - names.start > 1)
    return [
        harvest(builder, base_entries(builder, words), [band], equal_to(words), ignore_case=True)
        for band, words in (
            (_FIRST_WORDS, names._replace(end=names.start + 1)),
            (_LAST_WORDS, names._replace(start=names.end - 1)),
            (_NAME_WORDS, every_word),
        )
    ]


def harvest_common_words(builder: GrammarBuilder, name: str = "common_words") -> list[tree.Lexicon]:
    """Declare a lexicon of the words that occur without a capital, outside names."""
    tokens = builder.tokens
    uncapitalized = ~flagged(builder, "capitalized") & ~tokens.entities().cover(tokens.size)
    words = tokens.first_readings("lemma" if has_column(tokens, "lemma") else "form").at(uncapitalized).factorized()[1]
    band = PrecisionBand(name, "Words that occur in lower case, outside names.")
    entries = {((word,), "") for word in words if word.isalpha()}
    return harvest(builder, entries, [band], lambda found: uncapitalized[found.start], ignore_case=True)


def harvest_not_names(builder: GrammarBuilder) -> list[tree.Lexicon]:
    """Declare a lexicon of the words that have a capital without being names, such as Monday and English."""
    tokens = builder.tokens
    capitalized = flagged(builder, "capitalized") & ~flagged(builder, "initial")
    outside = ~tokens.entities().cover(tokens.size)
    words = Spans.each_token(tokens.size)._replace(labels=[""]).at(capitalized & outside)
    entries = base_entries(builder, words)
    return harvest(builder, entries, [_NOT_NAMES], lambda found: outside[found.start], within=capitalized)


def harvest_word_class(
    builder: GrammarBuilder, bands: Sequence[PrecisionBand], where: Mask, wanted: Mask, as_written: bool = False
) -> list[tree.Covered]:
    """Harvest lists of the `wanted` tokens among those `where`, and return the tests for those that have entries.

    The lists match in any inflection and letter case, or only `as_written`.
    """
    entries: set[TypedEntry]
    if as_written:
        entries = {((form,), "") for form in builder.tokens.first_readings("form").at(where & wanted).factorized()[1]}
    else:
        entries = base_entries(builder, Spans.each_token(len(where))._replace(labels=[""]).at(where & wanted))
    by: MatchMode | None = "form" if as_written else None
    lexicons = harvest(builder, entries, bands, lambda found: wanted[found.start], not as_written, where, by)
    return [tree.Covered("in", tree.Name(lexicon.name)) for lexicon in lexicons]


def flagged(builder: GrammarBuilder, name: str) -> Mask:
    """Return the tokens that have a yes-or-no attribute."""
    codes, values = attribute(builder.tokens, name, builder.language).at(builder.tokens.row_bounds()[:-1]).factorized()
    has_it: Mask = (np.array(values) != NO)[codes]
    return has_it


def _entities(builder: GrammarBuilder, within: Mask | None) -> Spans:
    entities = builder.tokens.entities()
    return entities if within is None else entities.at(within[entities.start])


def equal_to(correct: Spans) -> MatchChecker:
    """Return a checker that accepts the matches with the same bounds and label as one of these spans."""

    def check(found: Spans) -> Mask:
        labels = sorted({*correct.labels, *found.labels})
        return equal_in(comparable(correct, found)[0], found.with_labels(labels)) >= 0

    return check


def base_entries(builder: GrammarBuilder, spans: Spans) -> set[TypedEntry]:
    """Return an entry for each span, in its dictionary form."""
    return dictionary_entries(builder.tokens, spans, builder.language, builder.dictionary)


def harvest(
    builder: GrammarBuilder,
    entries: Iterable[TypedEntry],
    bands: Sequence[PrecisionBand],
    is_correct: MatchChecker,
    ignore_case: bool = False,
    within: Mask | None = None,
    by: MatchMode | None = None,
    once_per: Ints | None = None,
) -> list[tree.Lexicon]:
    """Declare a lexicon for each band that has entries, and override it with its out-of-fold matches.

    Only matches that start `within` the mask count toward an entry's precision, and those that start at tokens with the
    same code in `once_per` count once together. `by` replaces the usual way of matching.
    """
    if ignore_case:
        entries = {(tuple(map(builder.language.lowered, words)), type_) for words, type_ in entries}
    listed = sorted(entry for entry in entries if is_printable(entry))
    if not listed:
        return []
    found = _matches(builder, listed, by or _harvest_mode(builder), ignore_case)
    counted = np.ones(found.size) if within is None else within[found.start].astype(np.float64)
    if once_per is not None:
        groups = _pairs(found.origin, once_per[found.start])
        counted /= np.maximum(np.bincount(groups, counted), 1)[groups]
    correct = counted * is_correct(found)
    hits, matches = (
        np.bincount(found.origin, weights, len(listed)).astype(np.float64) for weights in (correct, counted)
    )
    out_of_fold = _out_of_fold_counts(found, correct, builder.folds), _out_of_fold_counts(found, counted, builder.folds)
    lexicons = []
    for band in bands:
        if kept := [listed[number] for number in np.flatnonzero(band.holds(hits, matches)).tolist()]:
            kept = _shortest_parts(kept) if by == "last part" else kept
            lexicons.append(declare(builder, band.name, band.description, kept, ignore_case, by))
            # A grammar cannot ask for a type that its lexicon lacks, though some fold's lexicon might have had it.
            has_type = np.isin(found.labels, list({type_ for _, type_ in kept}))[found.label]
            builder.overrides[lexicons[-1].name] = found.at(band.holds(*out_of_fold) & has_type).in_order()
    return lexicons


def _matches(builder: GrammarBuilder, entries: Sequence[TypedEntry], by: MatchMode | None, ignore_case: bool) -> Spans:
    """Return the matches of the entries, each with its entry's index as its origin."""
    # A lexicon reports only the longest last part of a word, so each length is tried alone.
    lengths = np.array([len(words[-1]) if by == "last part" else 0 for words, _ in entries])
    parts = []
    for length in np.unique(lengths):
        numbers = np.flatnonzero(lengths == length).astype(np.int32)
        lines = tuple(_line(entries[number]) for number in numbers.tolist())
        found = builder.matches(tree.Lexicon(builder.unique_name("trial"), (), lines, by, ignore_case))
        parts.append(found._replace(origin=numbers[found.origin]))
    return Spans.joined(parts)


def _shortest_parts(entries: Sequence[TypedEntry]) -> list[TypedEntry]:
    """Leave out the last parts that end in another of the same type, since they match nothing more."""
    listed = set(entries)
    return [
        (words, type_)
        for words, type_ in entries
        if not any(((words[-1][cut:],), type_) in listed for cut in range(1, len(words[-1])))
    ]


def withhold(builder: GrammarBuilder, name: str) -> None:
    """Treat a declared lexicon as harvested, so that no fold sees an entry that only its own names account for."""
    found, entities = builder.spans(tree.Name(name)), _entities(builder, builder.gold)
    correct = equal_to(entities)(found) if any(found.labels) else entities.find(found.start, found.end) >= 0
    builder.overrides[name] = found.at(_out_of_fold_counts(found, correct, builder.folds) > 0)


def declare(
    builder: GrammarBuilder,
    name: str,
    description: str,
    entries: Iterable[TypedEntry],
    ignore_case: bool = False,
    by: MatchMode | None = None,
) -> tree.Lexicon:
    """Declare a lexicon of these entries, in a file that opens with the description."""
    name = builder.unique_name(name)
    entries = sorted(entries)
    lines = [f"# {description}", *map(_line, entries), ""]
    longest = {entry[1]: entry for entry in sorted(entries, key=lambda entry: len(entry[0]))}
    builder.stand_ins[name] = "\n".join(map(_line, longest.values()))
    path = builder.add_file(f"{name.replace('_', '-')}.txt", "\n".join(lines))
    builder.add_lexicon(
        lexicon := tree.Lexicon(name, (path,), (), by or _harvest_mode(builder), ignore_case, note=description)
    )
    return lexicon


def match_mode(builder: GrammarBuilder) -> Literal["stem"] | None:
    """Return how a given lexicon matches: by stem if the language has endings, and otherwise by default."""
    return "stem" if builder.language.endings else None


def _harvest_mode(builder: GrammarBuilder) -> MatchMode | None:
    """Return how a harvested lexicon matches. An entry that could not be restored must match its other forms too."""
    return "every word" if builder.language.endings else None


def is_printable(entry: TypedEntry) -> bool:
    """Return whether a lexicon's line would read back as this entry."""
    words, type_ = entry
    has_plain_words = all(word.split() == [word] for word in words) and words[0] != "\\#" and "#" not in words[1:]
    return has_plain_words and " ".join(type_.split()) == type_ and "=" not in type_ and can_print(Entry(list(words)))


def _line(entry: TypedEntry) -> str:
    return print_entry(Entry(list(entry[0]), {"type": entry[1]} if entry[1] else {}))


def _out_of_fold_counts(found: Spans, counted: Mask | Floats, folds: Ints) -> Floats:
    """Return, for each match, how many of its entry's counted matches lie in other folds."""
    in_all, in_own = (
        np.bincount(keys, counted)[keys] for keys in (found.origin, _pairs(found.origin, folds[found.start]))
    )
    return (in_all - in_own).astype(np.float64)


def _pairs(first: Ints, second: Ints) -> Longs:
    """Number the distinct pairs of two codes, and return each row's."""
    return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]
