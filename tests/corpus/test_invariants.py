"""Arrays that would lead a kernel astray are refused where they enter, and large ones are taken in slices."""

from itertools import pairwise

import numpy as np
import pytest

from rulenerc import Recognizer
from rulenerc.corpus.columns import Column, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.diagnostics import RulenercError
from rulenerc.engine.patterns import alphabet
from rulenerc.formats.concat import concat_rows, strings
from rulenerc.native import interner
from rulenerc.native.interner import Interner, Ranges

FORMS = {"form": ["a", "b", "c"]}


def ints(*numbers):
    return np.array(numbers, np.int32)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sentences": [0, 2]}, "'form' has 3 values, but its sentences hold 2"),
        ({"sentences": [0, 9]}, "'form' has 3 values, but its sentences hold 9"),
        ({"sentences": []}, "must be a list that starts with 0"),
        ({"sentences": [1, 3]}, "must start with 0, not with 1"),
        ({"sentences": [0, 2, 1, 3]}, "must increase, but 2 is followed by 1"),
        ({"sentences": [0, 0, 3]}, "must increase, but 0 is followed by 0"),
        ({"sentences": [*range(50), 3]}, "must increase, but 49 is followed by 3"),
        ({"sentences": np.array([0, 2**32 + 1, 3])}, "cannot handle 4,294,967,297 tokens"),
        ({"marked_documents": [2]}, "starts at sentence 2, but there are 1"),
        ({"marked_documents": [-1]}, "starts at sentence -1"),
        ({"readings": [0, 1, 3]}, "3 tokens need 4 offsets of readings, not 3"),
        ({"readings": [0, 1, 1, 3]}, "readings must increase"),
        ({"entities": Spans.of([(1, 4, "X")])}, "runs from token 1 to 4"),
        ({"entities": Spans.of([(-1, 1, "X")])}, "runs from token -1 to 1"),
        ({"entities": Spans.of([(2, 2, "X")])}, "runs from token 2 to 2"),
        ({"entities": Spans.of([(0, 1, "X")])._replace(labels=[])}, "label number 0, of only 0"),
        ({"entities": Spans.of([(0, 1, "X")])._replace(end=ints(1, 2))}, "differ in length"),
    ],
)
def test_inconsistent_tokens_are_refused(arguments, message):
    recognizer = Recognizer.from_text('phase p\n    rule r: "a" @input -> X\n')
    with pytest.raises(RulenercError, match=message):
        recognizer.run(Tokens.of_texts(FORMS, **{"sentences": [0, 3], **arguments})).layer("p")


@pytest.mark.parametrize(
    ("documents", "codes", "message"),
    [
        ((0, 3), (0, 1), "must end with 2"),
        ((0, 2), (0,), "has 1 values"),
        ((0, 2), (0, 2), "code 2"),
        ((0, 2), (1, -1), "code -1"),
    ],
)
def test_a_reader_of_columns_is_checked_too(documents, codes, message):
    (vocabulary := Vocabulary()).intern(Ranges.of_texts(["a", "b"]))
    with pytest.raises(RulenercError, match=message):
        Tokens(ints(0, 2), ints(*documents), lambda name: Column(ints(*codes), vocabulary)).column("form")


def test_entities_may_come_in_any_order():
    tokens = Tokens.of_texts(FORMS, [0, 3], entities=Spans.of([(2, 3, "X"), (0, 1, "X")]))
    recognizer = Recognizer.from_text("phase p\n    rule r: @input -> Y\n")
    assert recognizer.run(tokens).result.spans.triples() == [(0, 1, "Y"), (2, 3, "Y")]


@pytest.mark.parametrize("known", [0, 20_000])  # a large table looks ahead
@pytest.mark.parametrize(("starts", "ends"), [((0, 2), (1, 4)), ((0, -1), (1, 2)), ((0, 2), (1, 1)), ((0, 1), (1,))])
def test_ranges_outside_their_buffer_are_refused(known, starts, ends):
    (table := Interner()).intern(Ranges.of_texts(list(map(str, range(known)))))
    for use in (table.intern, table.codes, concat_rows, strings):
        with pytest.raises(RulenercError, match=r"not within a text of 3 bytes|2 starts but 1 ends"):
            use(Ranges(np.zeros(3, np.uint8), ints(*starts), ints(*ends)))


@pytest.mark.parametrize(
    "make",
    [
        lambda size: Ranges.of_texts(["x" * size]),
        lambda size: Ranges.of_separated("x" * (size - 2)),
        lambda size: Ranges.of_rows(np.zeros((size, 1), np.uint8)),
        lambda size: Ranges(np.zeros(size, np.uint8), ints(0), ints(size)).checked(),
        lambda size: concat_rows(Ranges.of_texts(["x" * 1000]), "x" * (size - 1000)),
    ],
)
def test_no_ranges_are_made_beyond_the_highest_offset(monkeypatch, make):
    monkeypatch.setattr(interner, "MAX_OFFSET", 2000)
    assert make(2000).data.size == 2000
    with pytest.raises(RulenercError, match="cannot handle 2,001 bytes"):
        make(2001)


def test_a_full_table_refuses_more_and_keeps_what_it_has(monkeypatch):
    monkeypatch.setattr(interner, "MAX_OFFSET", 2000)
    table = Interner()
    assert [table.intern(Ranges.of_texts([letter * 1000]))[0] for letter in "ab"] == [0, 1]
    with pytest.raises(RulenercError, match="cannot handle 2,001 bytes of distinct values"):
        table.intern(Ranges.of_texts(["c"]))
    assert table.intern(Ranges.of_texts(["b" * 1000])).tolist() == [1]


@pytest.mark.parametrize("groups", [None, ints(0, 1, 3, 9, 10, 12)])
def test_slices_of_rows_add_up_to_the_whole(monkeypatch, groups):
    monkeypatch.setattr(interner, "MAX_SLICE_BYTES", 8)
    matrix = np.arange(97, 121, dtype=np.uint8).reshape(12, 2)
    slices = list(Ranges.slices_of_rows(matrix, groups))
    found = [
        data.tobytes()[start:end] for data, starts, ends in slices for start, end in zip(starts, ends, strict=True)
    ]
    assert found == [matrix[first:end].tobytes() for first, end in pairwise(range(13) if groups is None else groups)]
    assert [part.data.size for part in slices] == ([8, 8, 8] if groups is None else [6, 12, 6])


def test_a_batch_whose_rows_pass_the_highest_offset_is_matched_in_slices(monkeypatch):
    first = "".join(f'    rule a{number}: "w{number}"+ -> L{number}\n' for number in range(10))
    second = "".join(f"    rule b{number}: @a.L{number} -> L{number}\n" for number in range(10))
    recognizer = Recognizer.from_text(f"phase a: all\n{first}phase b\n{second}")
    monkeypatch.setattr(interner, "MAX_OFFSET", 20_000)  # the rows of phase b take 160,000 bytes
    monkeypatch.setattr(interner, "MAX_SLICE_BYTES", 4000)
    monkeypatch.setattr(alphabet, "_MAX_LETTER_BYTES", 0)
    found = recognizer.tag([f"w{token % 11}" for token in range(2000)])
    expected = [(token, token + 1, f"L{token % 11}") for token in range(2000) if token % 11 < 10]
    assert [(entity.start, entity.end, entity.label) for entity in found] == expected


@pytest.mark.parametrize("bounds", [(2, 4), (-1, 1)])
def test_spans_cover_no_token_outside_the_batch(bounds):
    assert Spans.of([(1, 3, "X")]).cover(3).tolist() == [False, True, True]
    with pytest.raises(RulenercError, match="does not lie within the 3 tokens"):
        Spans.of([(*bounds, "X")]).cover(3)
