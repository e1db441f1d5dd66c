import numpy as np
import pytest

from rulenerc import Recognizer, RulenercWarning
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.multiwords import in_running_text
from rulenerc.corpus.words import Words
from rulenerc.formats.batches import read_batches
from rulenerc.formats.options import ReadOptions

WORDS = ["1 Museo", "2-3 del", "2 de", "3 el", "4 Prado", "5-7 dámelo", "5 da", "6 me", "7 lo", "8 de", "9 el"]


def found(grammar, tokens):
    return [(start, end) for start, end, _ in Recognizer.from_text(grammar).run(tokens).result.spans.triples()]


def sentence(*forms):
    return Tokens.of_texts({"form": forms}, [0, len(forms)])


@pytest.mark.parametrize(
    "grammar", ["lexicon l = {{{0}}}\nphase p\n    rule r: l -> X", "phase p\n    rule r: {0} -> X"]
)
@pytest.mark.parametrize(
    ("entry", "spans"),
    [
        ("Museo del Prado", [(0, 4)]),
        ("Museo de el Prado", [(0, 4)]),
        ("del", [(1, 3)]),
        ("dámelo", [(4, 7)]),
        ("de el", [(1, 3), (7, 9)]),
        ("_", []),
    ],
)
def test_a_multiword_token_counts_by_its_surface_form(grammar, entry, spans, tmp_path):
    (tmp_path / "a.conllu").write_text("".join(word.replace(" ", "\t") + "\t_" * 8 + "\n" for word in WORDS) + "\n")
    (batch,) = read_batches(tmp_path / "a.conllu", ReadOptions(), False)
    assert found(grammar.format(f'"{entry}"'), batch.tokens) == spans


def test_a_tagger_s_words_of_one_written_word_are_a_multiword_token():
    bounds = np.array([(0, 2), (2, 5), (6, 9), (6, 9), (10, 13), (13, 14)])
    start, end, forms = in_running_text("Don't del Rio.", *bounds.T)
    assert list(zip(start, end, Words(forms), strict=True)) == [(0, 2, "Don't"), (2, 4, "del")]


def test_a_token_of_many_pieces_matches():
    entry = "-".join(map(str, range(300)))
    assert found(f'lexicon l = {{"{entry}"}}\nphase p\n    rule r: l | "{entry}" -> X', sentence("a", entry)) == [
        (1, 2)
    ]


def test_many_words_may_share_a_stem():
    entries = ", ".join(
        f'"{"".join(letters)} x type=T{number}"' for number, letters in enumerate(_spellings("abcdefghi"))
    )
    tokens = Tokens.of_texts({"form": ["q", "x"], "lemma": ["abcdefghi", "x"]}, [0, 2])
    recognizer = Recognizer.from_text(f"lexicon l = {{{entries}}} by every word\nphase p\n    rule r: l -> X")
    assert recognizer.run(tokens).lexicon_spans("l").size == 512


def _spellings(word):
    return [[c.upper() if case >> at & 1 else c for at, c in enumerate(word)] for case in range(1 << len(word))]


def test_lexicons_may_stand_deep_inside_a_difference():
    grammar = """
lexicon firms = {"Acme (U.K.) Co., Ltd.", "McDonald's"}
lexicon towns = {"New York"}
phase p
    rule r: ^ ([]+ - ([]* (firms | towns) []*)) $ -> X
"""
    texts = [["a", "McDonald", "'s"], ["New", "York", "a"], ["a", "McDonald", "New"]]
    with pytest.warns(RulenercWarning, match="<grammar>:5:.*only up to 4 tokens"):
        assert [found(grammar, sentence(*forms)) for forms in texts] == [[], [], [(0, 3)]]


def test_many_strings_may_stand_deep_inside_a_difference():
    strings = " | ".join(f'"a{number}-b"' for number in range(12))
    grammar = f"phase p\n    rule r: ^ ([]+ - ([]* ({strings}) []*)) $ -> X"
    texts = [["x", "a3-b"], ["a3", "-", "b", "x"], ["a3", "-", "x"]]
    assert [found(grammar, sentence(*forms)) for forms in texts] == [[], [], [(0, 3)]]


@pytest.mark.parametrize(
    ("rule", "expected"), [("({})+", [(1, 3)]), ('({})+ < "x"', [(3, 4)])], ids=["match", "context"]
)
def test_very_many_strings_still_match_tokens_and_warn_even_from_the_cache(rule, expected, tmp_path):
    strings = " | ".join(f'"a{number}-b{number}"' for number in range(1000))
    (tmp_path / "g.grammar").write_text(f"phase p\n    rule r: {rule.format(strings)} -> X")
    for _ in range(2):
        with pytest.warns(RulenercWarning, match="g.grammar:2:.*match only single tokens") as caught:
            spans = Recognizer.load(tmp_path / "g.grammar").run(sentence("x", "a7-b7", "a999-b999", "x")).result.spans
        assert [span[:2] for span in spans.triples()] == expected and len(caught) == 1
