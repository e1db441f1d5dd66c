"""Entities carry any named fields through the formats that hold them."""

import gc
import weakref
from io import BytesIO

import pytest

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.spans import Spans
from rulenerc.formats.output.saving import save_annotation
from rulenerc.formats.stream import parse_corpus

AWKWARD = ['a|b=c \\s\\u0041 "x" >" <y>/$^@[]{}+#', "tab\tline\r\nend\xa0\u2028\0\x1f\\", "", " ", "_", "B-PER", "sent"]
FIELDS = {
    0: {"id": "Q1", "2": "two", "a.b=c d|é": "name", "given-name": "Ann"},
    1: {f"v{number}": value for number, value in enumerate(AWKWARD)},
}


@pytest.mark.parametrize("to", ["conllu", "conllup", "cg3", "apertium"])
def test_any_fields_read_back(cli, write, read, to):
    corpus, stream = parse_corpus("Ann O\nLee O\nleft O\n"), BytesIO()
    save_annotation(corpus, Annotation(Spans.of([(0, 2, "PER"), (1, 2, "X")]), fields=FIELDS), stream)
    text = cli("convert", write("in", stream.getvalue()), "--to", to)
    seen = read(text)
    assert (seen.entities, cli.notices) == ([("Ann Lee", "PER"), ("Lee", "X")], "")
    assert (seen.block.annotation().fields, seen["xpos"]) == (FIELDS, ["_"] * 3)
    assert cli("apply", write("keep.grammar", "phase p\n    keep all @input\n"), write("in", text)) == text
    assert "NER." not in cli("apply", "names.grammar", "in")


def test_a_notice_counts_the_fields_that_are_left_out(cli, write, conllu):
    cli("convert", write("in", conllu("1 Ann NER=B-PER|NER.gender=f")), "--to", "iob2")
    assert "1 value of the field gender" in cli.notices


def test_the_notes_are_misc_without_the_entities(read, conllu):
    text = conllu(
        "1 a NER=B-X|NER.id=Q1|SpaceAfter=No", "2 b Ent=I-x|Ent.2=B-y|Gloss=I-said", "3 c NE=X_1|own=X|Entity=(e1)"
    )
    assert read(text, gold_key="own")["notes"] == ["SpaceAfter=No", "Gloss=I-said", "_"]
    assert read("Hello, you")["notes"] == read("^a/a<n>$^,/,<cm>$ ^b/b<n>$")["notes"] == ["SpaceAfter=No", "_", "_"]


def test_a_blocks_columns_are_freed_without_the_cycle_collector(read, conllu):
    gc.disable()
    try:
        codes = weakref.ref(read(conllu("1 a SpaceAfter=No")).tokens.column("notes").codes)
        assert codes() is None
    finally:
        gc.enable()
