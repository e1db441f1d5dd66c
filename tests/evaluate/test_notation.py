import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.diagnostics import RulenercError
from rulenerc.evaluate.notation import parse_passage, print_passage


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("etxe", ["etxe", "etxe", "_", "_", "_"]),
        (
            "etxean/NOUN/Case=Ine|Number=Sing/lemma=etxe/xpos=IZE",
            ["etxean", "etxe", "NOUN", "IZE", "Case=Ine|Number=Sing"],
        ),
        ("etxean/Case=Ine", ["etxean", "etxean", "_", "_", "Case=Ine"]),
        ("etxean/lemma=etxe", ["etxean", "etxe", "_", "_", "_"]),
        (
            "háza/NOUN/Number[psor]=Sing|Person[psor]=3",
            ["háza", "háza", "NOUN", "_", "Number[psor]=Sing|Person[psor]=3"],
        ),
        (r"1\/2\ \[\]/NUM/lemma=\\", ["1/2 []", "\\", "NUM", "_", "_"]),
        ("|/PUNCT", ["|", "|", "PUNCT", "_", "_"]),
        ("=/SYM", ["=", "=", "SYM", "_", "_"]),
    ],
)
def test_a_token_fills_its_columns(text, row):
    passage = parse_passage(f"[{text}]X")
    assert list(passage.columns.values()) == [[value] for value in row]
    assert passage.entities == [(0, 1, "X")]


def test_entities_nest_and_sentences_part():
    passage = parse_passage("[[Bilboko]LOC Udala]ORG || || gaur [ Ana ]PER ||")
    assert passage.sentences == [0, 2, 4]
    assert passage.entities == [(0, 1, "LOC"), (0, 2, "ORG"), (3, 4, "PER")]
    assert passage.tokens().entities().triples() == [(0, 2, "ORG"), (3, 4, "PER")]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("a [b c", 3, "never closed"),
        ("a b]X", 4, "closes no entity"),
        ("[a] X", 3, "no label"),
        ("a []X", 4, "no token"),
        ("[a || b]X", 4, "next sentence"),
        ("a /PUNCT", 3, "no form"),
        ("a/NOUN/Gen", 1, "expected Feature=Value"),
        ("a \\", 3, "no character after"),
        (" || ", 0, "no token"),
    ],
)
def test_faults_are_located(text, column, cause):
    with pytest.raises(RulenercError, match=cause) as raised:
        parse_passage(text)
    assert raised.value.diagnostics[0].at.column == column


@given(st.lists(st.text("a/|[]\\ =", min_size=1, max_size=4), min_size=3, max_size=3))
def test_printed_forms_read_back(forms):
    entities = [(0, 1, "X"), (0, 2, "Y")]
    passage = parse_passage(print_passage(forms, [0, 2, 3], entities))
    assert (passage.columns["form"], passage.sentences, passage.entities) == (forms, [0, 2, 3], entities)
