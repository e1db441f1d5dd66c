"""Regexes that run as automata over many words give the library's verdicts."""

from itertools import product

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from rulenerc import Recognizer
from rulenerc.corpus.words import Words
from rulenerc.engine.encode import value_tests
from rulenerc.engine.encode.regex_automata import RegexAutomaton, UnsupportedRegexError
from rulenerc.engine.encode.regex_tables import tables_of

WORDS = ["".join(word) for size in range(5) for word in product("aÉ.\n😀", repeat=size)]
CHARACTERS = ["a", "É", "😀", ".", r"\.", r"\p{Lu}", r"\P{L}", r"\W", r"\s", "[^a]", r"[a-z\]]", "[.É]", ""]
REGEXES = st.recursive(
    st.sampled_from(CHARACTERS),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("(?:{}|a{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "*?", "{2}", "{2,}", "{0,2}"])),
        st.builds("(?{}{})".format, st.sampled_from(["=", "!", "<!"]), inner),
        st.builds(r"({})\1".format, st.sampled_from(CHARACTERS)),
    ),
    max_leaves=5,
)


@given(REGEXES)
def test_an_automaton_accepts_what_the_library_matches(source):
    try:
        matches, automaton = regex.compile(source).fullmatch, RegexAutomaton(source)
    except (regex.error, UnsupportedRegexError):
        return
    accepted = {word for word, verdict in zip(WORDS, automaton.accepts(Words(WORDS)), strict=True) if verdict}
    expected = {word for word in WORDS if word and matches(word)}
    assert accepted == expected if automaton.is_exact else accepted >= expected


@given(REGEXES)
def test_cached_tables_give_the_librarys_verdict_or_none(source):
    try:
        matches = regex.compile(source).fullmatch
    except regex.error:
        return
    if tables := tables_of(source) and tables_of(source):
        for word in filter(None, [*WORDS, "a’", "Я€"]):
            assert tables.verdict(word) in (bool(matches(word)), None)
            assert tables.verdict(word) is not None or "😀" in word or not tables.is_exact


def test_tables_may_have_more_positions_than_the_kernel():
    assert [tables_of("a{70}b*").verdict("a" * size + "bb") for size in (69, 70, 71)] == [False, True, False]


@pytest.mark.parametrize(
    "source", ["^a", "a$", r"a\b", "(?i)a", "(?>a+)a", "a++", "a{,2}", "a{e<=1}", "[[:alpha:]]", "[]a]", "[^]a]", r"\X",
               r"\012", "(?P<x>a)", "(*FAIL)", "a{70}"],
)  # fmt: skip
def test_other_constructs_get_no_automaton(source):
    with pytest.raises(UnsupportedRegexError):
        RegexAutomaton(source)


@pytest.mark.parametrize(
    ("written", "found"),
    [(r"/.{2,}(sen|s+on)/", ["Hansen", "Olsson"]), (r"/.*(.)\1.*/", ["Olsson", "ANNA"]), (r"/\bA.+/", ["ANNA"]),
     ("/a.+a/i", ["ANNA"])],
)  # fmt: skip
@pytest.mark.parametrize("for_tables", [0, 100])
def test_many_words_are_judged_as_few_are(monkeypatch, written, found, for_tables):
    monkeypatch.setattr(value_tests, "MAX_VALUES_FOR_TABLES", for_tables)
    monkeypatch.setattr(value_tests, "MIN_VALUES_FOR_AUTOMATON", 0)
    recognizer = Recognizer.from_text(f"phase p\n    rule r: [form ~ {written}] -> X")
    assert [entity.text for entity in recognizer.tag(["Hansen", "son", "Olsson", "ANNA"])] == found
