"""The search for agreeing readings: against trying every choice, on long captures, and in explanations."""

from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest
from reference.generated_texts import as_tokens
from reference.text import Reading, Text, Word

from rulenerc.diagnostics import RulenercError
from rulenerc.engine.patterns import captures
from rulenerc.recognizer import Recognizer
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import reason_lines


def word(form, *analyses):
    """Each analysis is a lemma and a part of speech."""
    return Word(form, tuple(Reading(*analysis) for analysis in analyses))


def matching_sentences(pattern, where, sentences):
    tokens = as_tokens(Text([sentences]))
    spans = Recognizer.from_text(f"phase p\n  rule r: ^ {pattern} $ -> X where {where}").run(tokens).result.spans
    return tokens.sentence_of()[spans.start].tolist()


@pytest.mark.parametrize(("lemmas_equal", "tags_equal"), list(product((True, False), repeat=2)))
def test_the_search_finds_what_trying_every_choice_does(lemmas_equal, tags_equal, monkeypatch):
    monkeypatch.setattr(captures, "MAX_TOKENS_AT_ONCE", 100)
    random, analyses = Random(1), list(product("xyz", "NV"))
    sentences = [
        [word(form, *random.sample(analyses, random.randint(1, 3))) for form in "a" * left + "b" * right]
        for left, right in random.choices(list(product((1, 2, 3), repeat=2)), k=400)
    ]

    def agrees(sentence):
        pairs = [
            (one, other)
            for one, other in combinations(range(len(sentence)), 2)
            if sentence[one].form < sentence[other].form
        ]
        return any(
            all(
                (choice[a].lemma == choice[b].lemma, choice[a].upos == choice[b].upos) == (lemmas_equal, tags_equal)
                for a, b in pairs
            )
            for choice in product(*(token.readings for token in sentence))
        )

    where = f"a.lemma {'=' if lemmas_equal else '!='} b.lemma and a.upos {'=' if tags_equal else '!='} b.upos"
    expected = [number for number, sentence in enumerate(sentences) if agrees(sentence)]
    assert 20 < len(expected) < 380
    assert matching_sentences('a:"a"+ b:"b"+', where, sentences) == expected


def test_a_long_capture_of_ambiguous_tokens_is_decided():
    long = [word("a", "xN", "yV", "zN")] * 500
    sentences = [[*long, word("b", "xV", "yN")], [*long, word("b", "xV", "zN")]]
    assert matching_sentences('a:"a"+ b:"b"', "a.lemma = b.lemma and a.upos = b.upos", sentences) == [1]


def test_a_search_that_would_be_exponential_is_refused():
    names = [f"t{number}" for number in range(10)]  # ten tokens cannot have nine lemmas and all differ
    where = " and ".join(f"{one}.lemma != {other}.lemma" for one, other in combinations(names, 2))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(RulenercError, match=r":2: .*'where' of rule 'r'"):
        patch.setattr("rulenerc.engine.patterns.agreement.MAX_STEPS", 20)
        matching_sentences(" ".join(f"{name}:[]" for name in names), where, [[word("a", *"123456789")] * 10])


def test_an_explanation_shows_the_values_that_disagree():
    grammar = "phase p\n  rule r: a:[upos = A]+ n:[upos = N] -> X where a.lemma = n.lemma"
    tokens = as_tokens(Text([[[word("one", "xA"), word("two", "yA", "xV"), word("three", "xN")]]]))
    (phase,) = Draft(Path("a.grammar"), grammar).explainer(tokens, 0).why_not(0, 3)
    (line,) = (line for line in map(str, reason_lines(phase)) if "“three” has" in line)
    assert (
        '✗ where a.lemma = n.lemma  “one” has "x", “two” has "y" in the readings that pass its tests, '
        'and “three” has "x"' in line
    )
