"""Reading a list in bulk gives what reading it line by line does."""

import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from rulenerc.corpus.words import Words
from rulenerc.diagnostics import RulenercError
from rulenerc.lexicon.entries import read_entries
from rulenerc.lexicon.entry_columns import columns_of, read_columns

PIECES = [
    "New",
    "é",
    "e\u0301",
    "x " * 32,
    "\ttype=",
    "\ttype=LOC",
    "\tid=7",
    " type=A",
    *" \t\n\n\n\r#=\\,\0\xa0\u2028’",
]


def outcome(read):
    try:
        texts, labels, fields = read()
    except RulenercError as failure:
        return failure.diagnostics
    return list(Words(texts)), list(Words(labels)), fields


def assert_alike(text):
    assert outcome(lambda: read_columns(text, "a.txt")) == outcome(lambda: columns_of(read_entries(text, "a.txt")))


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text(text):
    assert_alike(text)


def test_every_kind_of_space():
    spaces = filter(str.isspace, map(chr, range(sys.maxunicode + 1)))
    assert_alike("".join(f"New{space}York\n" for space in spaces if space != "\t"))


def test_plain_and_other_lines_keep_their_order():
    text = "# places\nNew York\ttype=LOC\n\nParis  Hilton\tid=7\nOslo"
    expected = ["New York", "Paris Hilton", "Oslo"], ["LOC", "", ""], {1: {"id": "7"}}
    assert outcome(lambda: read_columns(text, "a.txt")) == expected
