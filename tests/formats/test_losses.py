"""What is written reads back as it was, or else is refused or counted."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.output.corpora import Finding, write_corpora
from rulenerc.formats.stream import read_corpus

PIECES = [*" |=<>\"'\\/^$#&;,.-_+*@[]{}1OoXé\t\n\r\xa0\u2028", "B-", "I_", "\\s", "NP", "&lt;", "sent", "</PER>"]
SUFFIXES = ["conllu", "conllup", "iob1", "iob2", "bioes", "jsonl", "cg", "apertium", "sgml", "ann"]
OWN_FORMATS = {
    "tabs": "Ann\tB-X\nLee\tI-X\nis\tO\n",
    "spaces": "Ann B-X\nLee I-X\nis O\n",
    "bare": '{"tokens": ["Ann", "Lee", "is"], "tags": ["X", "X", "O"]}',
}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join))
@example("GEO LOC")
@example("NP")
@example("O")
@example('a|b=<c> "d"')
def test_a_label_reads_back_as_itself_or_is_refused(tmp_path_factory, label):
    folder, refused = tmp_path_factory.mktemp("labels"), set()
    finding = Finding(lambda _: Result(Spans.of([(0, 2, label)])))
    for name, text in OWN_FORMATS.items():
        (folder / name).write_text(text)
    suffixes = SUFFIXES + ["spacy"] * bool(find_spec("spacy"))
    for source, output in [*(("bare", f"out.{end}") for end in suffixes if end != "jsonl"), ("tabs", "out.jsonl"),
                           *((name, f"{name}-out") for name in OWN_FORMATS)]:  # fmt: skip
        try:
            write_corpora([folder / source], folder / output, finding=finding)
        except RulenercError as refusal:
            assert repr(label) in str(refusal)
            assert not (folder / output).exists()
            refused.add(output)
        else:
            assert read_corpus(folder / output).annotation().spans.triples() == [(0, 2, label)], output
    assert refused.isdisjoint({"out.conllu", "out.jsonl", "out.spacy"})
    if label.isprintable() and label == label.strip():
        assert refused <= {"out.ann", "spaces-out", "bare-out"}


def left_out(cli):
    return cli.notices.partition("left out what the format cannot store: ")[2].strip()


STREAM = "^Ann/Ann<np>/ann<n>/an<det>$ ^is/be<vbser>$\n"
TREE = "1-2 Ann's _ _ _ _ _ _ _ _\n1 Ann Ann _ _ _ 2 _ _ NER=B-X|SpaceAfter=No\n2 's _ _ _ _ 0 _ _ A=b\n"


@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        (STREAM, "conllu", "2 further readings"),
        (STREAM, "iob2", "2 further readings, 2 values of LEMMA, 2 values of XPOS"),
        (STREAM, "cg3", ""),
        (STREAM, "tsv", ""),
        ('^a/a<n>$ " ^b/b<n>$[<i>] ^c/c<n>$', "jsonl", "1 string between tokens"),
        ('# note\n"<a>"\n\t"a" n\n%\n"<b>"\n\t"b" n\n[\n]\n"<c>"\n', "conllu", "1 string between tokens"),
        (TREE, "jsonl", "2 values of HEAD, 1 value of MISC, 1 multiword token or empty node"),
        (TREE, "conllup", ""),
        ("Ann B-PER\nis O\n", "text", "1 entity mark"),
        ("Ann B-PER\nis O\n", "brat", ""),
        ("Ann NNP B-NP B-PER\nis VBZ B-VP O\n", "conllu", "2 values of column 3"),
        ('{"tokens": ["a"], "tags": ["O"], "lemmas": ["a"], "x": 1}', "inline", "1 value of LEMMA, 1 value of 'x'"),
    ],
)
def test_what_a_conversion_leaves_out_is_counted(cli, write, text, to, expected):
    cli("convert", write("in", text), "--to", to, "-o", "out")
    assert left_out(cli) == expected


def test_apply_counts_too(cli, write):
    cli("apply", "names.grammar", write("in", STREAM), "--to", "jsonl")
    assert left_out(cli) == "2 further readings"
    write("each.grammar", "phase p\n    rule r: [capitalized] -> NE\n")
    for text in ("Ann X\nBo X\nis O\nin O\n", json.dumps({"tokens": ["Ann", "Bo", "is"], "tags": ["X", "X", "O"]})):
        cli("apply", "each.grammar", write("in", text))
        assert left_out(cli) == "1 border between adjacent entities"


@pytest.mark.parametrize(
    ("to", "expected"), [("jsonl", ""), ("doccano", "1 lexicon id"), ("iob2", "1 lexicon id"), ("cg3", "")]
)
def test_a_lexicons_fields_are_counted(cli, write, conllu, to, expected):
    cli("convert", write("in", conllu("1 Rome NER=B-LOC|NER.id=Q220")), "--to", to)
    assert left_out(cli) == expected


def test_brats_other_annotations_are_counted(cli, write):
    write("in.txt", "Ann is")
    cli("convert", write("in.ann", "T1\tPER 0 3\tAnn\nA1\tNegated T1\n"), "-o", "out.iob2")
    assert (left_out(cli), Path("out.iob2").read_text()) == (
        "1 relation, event or note",
        "-DOCSTART-\tO\n\nAnn\tB-PER\nis\tO\n\n",
    )


@pytest.mark.parametrize("to", ["columns", "iob1", "bioes", "inline", "html"])
def test_crossing_entities_are_counted(cli, write, conllu, to):
    cli("convert", write("in", conllu("1 a NER=B-X", "2 b NER=I-X|NER.2=B-Y", "3 c NER.2=I-Y")), "--to", to)
    assert "left out 1 overlapping" in cli.notices
