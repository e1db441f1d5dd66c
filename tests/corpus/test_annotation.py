"""Entities with their exact bounds, and the operations on tokens that carry them along."""

import numpy as np

from rulenerc.corpus.annotation import Annotation, outermost
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.formats.stream import ReadOptions, parse_corpus

MARKED = "A <LOC>London</LOC>bridge firm bought <ORG><LOC>Yahoo</LOC>! Japan</ORG> in May."


def test_the_outermost_spans_are_chosen_from_the_left():
    spans = Spans.of([(3, 5, "C"), (2, 4, "B"), (0, 1, "D"), (0, 3, "A")])
    assert outermost(spans).triples() == [(0, 3, "A"), (3, 5, "C")]


def test_gold_keeps_its_bounds_and_a_grammar_sees_whole_tokens_of_one_sentence():
    tokens = parse_corpus(MARKED).tokens
    assert tokens.sentences.tolist() == [0, 6, 10]
    assert tokens.annotation().keys() == [(1, 2, "LOC", 0, 6), (4, 7, "ORG", 0, 0), (4, 5, "LOC", 0, 0)]
    assert tokens.annotation().is_aligned(tokens.sentences).tolist() == [False, False, True]
    assert tokens.entities().triples() == [(1, 2, "LOC"), (4, 6, "ORG")]


def test_entities_compare_exactly_across_tokenizations():
    plain, split = (parse_corpus(MARKED, ReadOptions(split_at_entities=split)).tokens for split in (False, True))
    assert (split.size, split.annotation().is_aligned(split.sentences).all()) == (plain.size + 1, True)
    expected = [(1, 7, "LOC"), (23, 34, "ORG"), (23, 28, "LOC")]
    assert [tokens.in_characters(tokens.annotation()).triples() for tokens in (plain, split)] == [expected] * 2


def test_a_span_passed_on_is_the_original_but_a_rules_match_is_not():
    tokens = parse_corpus(MARKED).tokens
    found = Result(tokens.entities()._replace(origin=np.array([0, -1], np.int32)), [Origin("rule", "", 1)])
    own = [(1, 2, "LOC", 0, 0), (4, 7, "ORG", 0, 0)]
    assert tokens.annotation().passed_on(found, tokens.sentences).keys() == own
    assert tokens.annotation().passed_on(found, tokens.sentences, nested=True).keys() == [*own, (4, 5, "LOC", 0, 0)]


def test_a_users_label_changes_only_what_it_touches():
    gold = parse_corpus(MARKED).annotation()
    london, firm, yahoo = gold.keys()
    assert gold.replaced(1, 2, "GPE").keys() == [(1, 2, "GPE", 0, 6), firm, yahoo]
    assert gold.replaced(4, 5, "").keys() == [london, firm]
    assert gold.replaced(6, 8, "X").keys() == [london, (6, 8, "X", 0, 0)]
    assert gold.keys() == [london, firm, yahoo]


def test_tokens_are_joined_and_selected_with_their_entities():
    first = Tokens.of_texts({"form": ["a", "B", "c"]}, [0, 2, 3], entities=Spans.of([(1, 2, "X")]))
    joined = Tokens.concat([first, parse_corpus(MARKED).tokens])
    assert (joined.sentences.tolist(), joined.documents.tolist()) == ([0, 2, 3, 9, 13], [0, 3, 13])
    assert joined.annotation().keys()[:2] == [(1, 2, "X", 0, 0), (4, 5, "LOC", 0, 6)]
    part = joined.select(slice(1, 3))
    assert (part.column("form").texts()[:3], part.documents.tolist()) == (["c", "A", "Londonbridge"], [0, 1, 7])
    assert part.annotation().keys() == [(2, 3, "LOC", 0, 6), (5, 6, "LOC", 0, 0)]
    assert part.with_entities(Annotation(Spans.of([(0, 2, "Y")]))).entities().triples() == [(0, 1, "Y")]
