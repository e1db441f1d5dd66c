"""Learns a pattern that proposes nearly every name, and few other spans.

A candidate is a run of name words, which linking words may join, with at most one opening word before it and one
closing word after it. In "the Bank of England", `Bank` and `England` are name words and `of` is a link. Each of those
four classes is made of simple tests, which are chosen greedily, and of a list of words.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import warn
from rulenerc.features.feature import YES, Feature
from rulenerc.features.table import CodedValues, Extractor
from rulenerc.learn.corpus import has_column
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.harvest import PrecisionBand, harvest_word_class
from rulenerc.models.conditions import row_key
from rulenerc.syntax import tree

CANDIDATE = "NAME"
_MAX_WORDS = 12
_LENGTH_QUANTILE = 0.998  # the pattern is long enough for this share of the names
_MAX_LINK_WORDS = 3
# A test joins a class if this share of the tokens that it adds are wanted.
_MIN_NAME_WORD_PRECISION, _MIN_OTHER_PRECISION = 0.2, 0.02
_MAX_WITHOUT_CAPITAL = 0.3  # beyond this share of names, capitals are not what marks them
_MAX_MISSED = 0.03  # beyond this share of names, the class of name words takes whatever tests it needs
_MAX_NAME_WORD_SHARE, _MAX_NAME_WORD_COUNT = 0.5, 5000  # beyond both, the simple tests select too many words
_SMOOTHING = 5  # unwanted tokens added to each test's count, which penalizes rare words
_LISTS = {
    "name_word": PrecisionBand("lower_case_name_words", "Lower-case words that were often part of a name.", 0.15),
    "opener": PrecisionBand("opening_words", "Words that can start a name, before its first capitalized word.", 0.02),
    "link": PrecisionBand("linking_words", "Words that can link the parts of a name.", 0.02),
    "closer": PrecisionBand("closing_words", "Words that can end a name, after its last capitalized word.", 0.02),
}
# Most capitalized words are of this kind, such as "The" and "I". Without them, far fewer candidates must be weighed.
_NEVER_IN_NAMES = PrecisionBand(
    "never_in_names", "Frequent capitalized words that were almost never in a name.", 0.99, min_hits=15
)


def declare_candidates(
    builder: GrammarBuilder, also: Sequence[tree.Name] = (), likely_words: Callable[[], tree.Name] | None = None
) -> tree.Name:
    """Declare the phase of candidates, and return its layer. It also proposes the spans of the sources in `also`.

    Where simple tests would take most tokens for name words, `likely_words` is asked for a layer that has fewer.
    """
    tokens, entities = builder.tokens, builder.tokens.entities()
    names = ["capitalized", *(["upos"] if has_column(tokens, "upos") else []), "shape"]
    table = Extractor(tokens, builder.language).table(Feature(name, "word", 1) for name in names)
    cells = {feature.attribute: coded for feature, coded in table.items()}
    inside = entities.cover(tokens.size)
    tests, words = _name_words(builder, cells, inside)
    if likely_words and words.mean() > _MAX_NAME_WORD_SHARE and words.sum() > _MAX_NAME_WORD_COUNT:
        layer = likely_words()
        tests, words = [tree.Covered("in", layer)], builder.spans(layer).cover(tokens.size)
    classes = {"name_word": tests}
    for name, (where, wanted) in _class_positions(entities, words, inside).items():
        classes[name] = _edge_class(builder, cells, _LISTS[name], where, wanted)
    builder.declarations += [tree.Comment(), tree.Comment("The candidates: all spans that could be a name.")]
    lets = {name: _let(builder, name, tests) for name, tests in classes.items() if tests or name == "name_word"}
    word = lets["name_word"]
    longest = int(np.clip(np.quantile(entities.end - entities.start, _LENGTH_QUANTILE), 2, _MAX_WORDS))
    inner = tree.Bracket(tree.Or((word, lets["link"]))) if "link" in lets else word
    rest = tree.Sequence((tree.Repeat(inner, 0, longest - 2), word)) if longest > 2 else word
    before, after = ([tree.Repeat(lets[name], 0, 1)] if name in lets else [] for name in ("opener", "closer"))
    max_words = longest + len(before) + len(after)
    if too_long := int(((entities.end - entities.start > max_words) & builder.gold[entities.start]).sum()):
        message = f"names of more than {max_words} words are found only where a list or your grammar has them"
        warn(f"{message} ({too_long:,} in the corpus)")
    patterns: dict[str, tree.Pattern] = {"name_like": tree.Sequence((*before, word, tree.Repeat(rest, 0, 1), *after))}
    patterns |= {f"in_{source.name}": source for source in also}
    rules = tuple(tree.Rule(name, pattern, (tree.Outcome(CANDIDATE),)) for name, pattern in patterns.items())
    phase = tree.Phase(builder.unique_name("candidates"), rules, "all")
    builder.declarations.append(phase)
    return tree.Name(phase.name, layer=True)


def _name_words(builder: GrammarBuilder, cells: dict[str, CodedValues], inside: Mask) -> tuple[list[tree.Test], Mask]:
    """Return the tests for name words, of which none means any token, and the tokens that pass one."""
    entities, anywhere = builder.tokens.entities(), np.ones(len(inside), np.bool_)
    codes, values = cells["capitalized"]
    words = (np.array(values) == YES)[codes]
    if entities.clear_of(words).size > _MAX_WITHOUT_CAPITAL * entities.size:
        tests, words = _grow_class(cells, anywhere, inside, _MIN_NAME_WORD_PRECISION)
        if entities.clear_of(words).size > _MAX_MISSED * entities.size:
            tests, words = _grow_class(cells, anywhere, inside, 0.0, _MAX_MISSED / 3)
        return tests, words if tests else anywhere
    capitalized: tree.Test = tree.Name("capitalized")
    left_out = np.zeros(len(words), np.bool_)
    for listed in harvest_word_class(builder, [_NEVER_IN_NAMES], words, ~inside, as_written=True):
        capitalized = tree.And((capitalized, tree.Not(listed)))
        left_out = builder.overrides[listed.source.name].cover(len(words))
    tests, more = _grow_class(cells, ~words & _has_letter(cells["shape"]), inside, _MIN_NAME_WORD_PRECISION)
    words |= more
    # Where many names have no capital, their words are listed.
    if entities.clear_of(words).size > _MAX_MISSED * entities.size:
        for listed in harvest_word_class(builder, [_LISTS["name_word"]], ~words, inside):
            tests.append(listed)
            words |= builder.overrides[listed.source.name].cover(len(words))
    return [capitalized, *tests], words & ~left_out


def _edge_class(
    builder: GrammarBuilder, cells: dict[str, CodedValues], band: PrecisionBand, where: Mask, wanted: Mask
) -> list[tree.Test]:
    """Return the tests for openers, links or closers: a list of words, and whatever else the unlisted words need.

    The list comes first, because a test such as `not capitalized` multiplies the candidates.
    """
    listed = harvest_word_class(builder, [band], where & _has_letter(cells["shape"]), wanted)
    for test in listed:
        where = where & ~builder.overrides[test.source.name].cover(len(where))
    return [*listed, *_grow_class(cells, where, wanted, _MIN_OTHER_PRECISION)[0]]


def _has_letter(shapes: CodedValues) -> Mask:
    has_letter: Mask = np.array(["x" in shape.lower() for shape in shapes.values])[shapes.codes]
    return has_letter


def _let(builder: GrammarBuilder, name: str, tests: Sequence[tree.Test]) -> tree.Name:
    bracket = tree.Bracket(tree.Or(tuple(tests)) if len(tests) > 1 else next(iter(tests), None))
    builder.declarations.append(let := tree.Let(builder.unique_name(name), bracket))
    return tree.Name(let.name)


def _class_positions(entities: Spans, words: Mask, inside: Mask) -> dict[str, tuple[Mask, Mask]]:
    """Return, for each class besides the name words, where it would take effect and where a name needs it."""
    numbers, size = np.arange(len(words)), len(words)
    previous = np.maximum.accumulate(np.where(words, numbers, -size))
    following = np.minimum.accumulate(np.where(words, numbers, 2 * size)[::-1])[::-1]
    first, last = np.zeros((2, size), np.bool_)
    first[entities.start], last[entities.end - 1] = True, True
    return {
        "opener": (following - numbers == 1, first & ~last),
        "link": (~words & (following - previous <= _MAX_LINK_WORDS + 1), inside & ~first & ~last),
        "closer": (numbers - previous == 1, last & ~first),
    }


def _grow_class(
    cells: dict[str, CodedValues], where: Mask, wanted: Mask, min_precision: float, may_miss: float = 0.0
) -> tuple[list[tree.Test], Mask]:
    """Grow alternative tests for the `wanted` tokens among those `where`, and return them with the tokens that pass.

    Each round adds the most precise values of one attribute, until none is precise enough or no more than the share
    `may_miss` of the wanted tokens is left.
    """
    rows = np.flatnonzero(where)
    chosen: dict[str, list[int]] = {name: [] for name in cells}
    allowed_misses = may_miss * wanted[rows].sum()
    while wanted[rows].sum() > allowed_misses:
        precisions = {}
        for name, (codes, values) in cells.items():
            hits, total = (np.bincount(codes[some], minlength=len(values)) for some in (rows[wanted[rows]], rows))
            # Asking for two hits keeps out words that will not come again.
            precisions[name] = np.where(hits > 1, hits / (total + _SMOOTHING), 0.0)
        best = max(float(precision.max()) for precision in precisions.values())
        if best <= min_precision:
            break
        # Of tests that do about as well, the more general kind wins.
        name = next(name for name, precision in precisions.items() if precision.max() > max(min_precision, best / 2))
        taken = precisions[name] > max(min_precision, best / 2)
        chosen[name] += np.flatnonzero(taken).tolist()
        rows = rows[~taken[cells[name].codes[rows]]]
    tests = [_test(name, [cells[name].values[code] for code in codes]) for name, codes in chosen.items() if codes]
    passing = where.copy()
    passing[rows] = False
    return tests, passing


def _test(attribute: str, values: list[str]) -> tree.Test:
    if attribute == "capitalized" and len(values) == 1:
        return tree.Name(attribute) if values == [YES] else tree.Not(tree.Name(attribute))
    return tree.Compare(attribute, "in", tree.ValueSet(tuple(map(row_key, sorted(values)))))
