"""The size of blocks changes no token, sentence, document or entity, and neither does converting a corpus."""

import json
import random
import textwrap
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import pytest

from rulenerc.corpus import documents
from rulenerc.formats import chunks, sources
from rulenerc.formats.output.corpora import write_corpora
from rulenerc.formats.stream import ReadOptions, map_blocks, read_corpus
from rulenerc.formats.text import running

WORDS = [
    "Then", "Dr.", "J.", "Hyde", "met", "plan", "B.", "at", "noon.", "Why?", '"No."', "(See", "it.)", "é.Ya", "U.S.",
    "Smith's", "3.50", "wait...", "\ufeff", "x" * 40, "Inc.", "The", "II.", "Ham-", "so\xad", "-", "1.", "»", "[1]",
]  # fmt: skip
MARKUP = [
    '<ENAMEX TYPE="ORG">Yahoo! Japan</ENAMEX>', "<LOC>Oslo</LOC>-based", "<PER>Ann.</PER>", "<ORG> Go. </ORG>",
    "R&amp;D", "<b>Bold.</b>", "<p>", "<!-- One. Two. -->",
]  # fmt: skip
TOKENIZED = ["conllu", "conllup", "iob2", "jsonl", "cg3", "apertium"]
needs_spacy = pytest.mark.skipif(not find_spec("spacy"), reason="could not import 'spacy'")


@pytest.fixture(autouse=True)
def small_limits(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 1)
    monkeypatch.setattr(sources, "PIECE_BYTES", 701)
    monkeypatch.setattr(documents, "MAX_DOCUMENT_TOKENS", 300)
    monkeypatch.setattr(documents, "UNMARKED_SENTENCES", 20)
    monkeypatch.setattr(running, "PASSAGE_CHARACTERS", 900)


def prose(seed, pieces=WORDS, count=2500):
    """Returns text in lines of about the length at which a line break starts to end a paragraph."""
    choose = random.Random(seed)
    breaks = choose.choice([[" "], [" "] * 25 + ["\n"], [" "] * 40 + ["\r\n", "\n\n", "  "]])
    return "".join(choose.choice(pieces) + choose.choice(breaks) for _ in range(count))


def seen(blocks):
    """Returns the forms, lines, sentences, entities, documents and cuts of the blocks in turn."""
    found, size = ([], [], [], [], [], []), 0
    for block in blocks:
        tokens = block.tokens
        found[0].extend(tokens.first_readings("form").texts())
        found[1].extend(block.location(token).line for token in range(tokens.size))
        found[2].extend(zip((tokens.sentences[:-1] + size).tolist(), block.sentence_ids(), strict=True))
        found[3].extend((start + size, end + size, *rest) for start, end, *rest in block.annotation().keys())  # noqa: SIM118
        found[4].extend(zip((tokens.documents[:-1] + size).tolist(), block.document_ids(), strict=True))
        found[5].extend((cut.token + size, cut.too_long) for cut in tokens.cuts)
        size += tokens.size
    return found


def check_blocks(path, **options):
    whole = seen(read_corpus(path, ReadOptions(**options)).blocks)
    for whole_documents, compared in ((False, 4), (True, 6)):
        found = map_blocks(path, lambda _: None, ReadOptions(threads=3, **options), whole_documents)
        blocks = [block for block, _ in found]
        assert len(blocks) > 2
        assert seen(blocks)[:compared] == whole[:compared]
    return whole


@pytest.mark.parametrize("format", ["text", "lines"])
@pytest.mark.parametrize("seed", range(8))
def test_raw_text_is_tokenized_as_a_whole(write, seed, format):
    cuts = check_blocks(write("in", prose(seed)), format=format)[5]
    assert {too_long for _, too_long in cuts} == {True}


@needs_spacy
@pytest.mark.parametrize("seed", [0, 1, 5])
def test_a_tagger_sees_the_same_passages(write, seed):
    check_blocks(write("in", prose(seed, count=1500)), format="text", tagger="spacy:blank:xx")


@pytest.mark.parametrize("marks", [[], ["</DOC>\n<DOC>\n<DOCNO> d </DOCNO>"]])
@pytest.mark.parametrize("seed", range(6))
def test_inline_markup_is_read_as_a_whole(write, seed, marks):
    assert check_blocks(write("in", prose(seed, WORDS * 4 + MARKUP + marks)), format="inline")[3]


@pytest.mark.parametrize("to", ["conllu", "inline", "tsv", "html", "jsonl"])
@pytest.mark.parametrize(("format", "pieces"), [("text", WORDS), ("inline", WORDS * 4 + MARKUP)])
def test_an_output_does_not_depend_on_the_size_of_blocks(cli, write, monkeypatch, format, pieces, to):
    write("keep.grammar", 'phase p\n    rule r: "Hyde" -> PER\n    keep @input\n')
    command = "apply", "keep.grammar", write("in", prose(5, pieces)), "--from", format, "--to", to
    small = cli(*command)
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 1 << 24)
    assert small == cli(*command)


def records(unmarked, *lengths):
    """Returns JSON Lines with that many sentences outside documents, and then documents of these lengths."""
    names = [""] * unmarked + [f"d{number}" for number, length in enumerate(lengths) for _ in range(length)]
    sentence = {"tokens": ["In", "Oslo", "."], "tags": ["O", "B-LOC", "O"]}
    return "".join(json.dumps(sentence | ({"document": name} if name else {})) + "\n" for name in names)


@pytest.mark.parametrize("to", TOKENIZED)
def test_tokenized_files_are_read_as_a_whole(write, to):
    write_corpora([write("all", records(50, 1, 250, *[3] * 30))], "in", to)
    cuts = check_blocks("in")[5]
    assert cuts == [(60, False), (120, False), (453, True), (753, True)]


def test_no_byte_limit_refuses_a_document(write, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_SENTENCE_BYTES", 2000)
    write_corpora([write("all", records(0, 100, 100))], "in", "conllu")
    assert [block.tokens.size for block, _ in map_blocks("in", id, ReadOptions(), True)] == [300, 300]


def document_bounds(path):
    return read_corpus(path).tokens.documents.tolist()


OUTPUTS = [*TOKENIZED, "inline", pytest.param("docbin", marks=needs_spacy)]


@pytest.mark.parametrize("to", OUTPUTS)
@pytest.mark.parametrize("source", [textwrap.fill("It is in Oslo. " * 100), records(50), records(45, 30)])
def test_a_converted_file_has_the_documents_of_its_source(write, source, to):
    write_corpora([write("in", source)], "out", to)
    assert document_bounds("out") == document_bounds("in")


@pytest.mark.parametrize("to", [None, "conllu", "jsonl", "iob2"])
@pytest.mark.parametrize("format", OUTPUTS)
def test_files_stay_documents_when_a_folder_is_joined(cli, write, format, to):
    Path("in").mkdir()
    for name, source in zip("abcde", [records(1), records(45), records(3, 2), records(0, 2), records(2)], strict=True):
        write_corpora([write("source", source)], f"in/{name}", format)
    for command in (["convert"], ["apply", "names.grammar"]):
        cli(*command, "in", "-o", write("out", ""), *(["--to", to] if to else []))
        assert document_bounds("out") == document_bounds("in")
        assert read_corpus("out").annotation().spans.size == 55


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("sentences", [130, 150, 200, 290])
def test_long_documents_come_one_in_a_block(write, monkeypatch, threads, sentences):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_TOKENS", 1000)
    monkeypatch.setattr("rulenerc.formats.threads.LARGE_JOB_BYTES", 100)
    path, options = (
        write("in.txt", "Several people visited another beautiful mountain village today.\n\n" * sentences),
        ReadOptions(threads=threads),
    )
    sizes = [block.tokens.size for block, _ in map_blocks(path, lambda block: None, options, True)]
    whole = read_corpus(path).tokens.documents.tolist()
    assert sizes == [end - start for start, end in pairwise(whole)]


def test_a_folder_is_joined_with_its_own_lines_tags_and_readings(write):
    write("in/a", "to O\nOslo I-LOC\n")
    write("in/b", "\n^Rome/Rome<np><NER=B-LOC>/roam<vblex><NER=B-LOC>$\n")
    corpus = read_corpus("in")
    assert (corpus.tokens.readings.tolist(), corpus.annotation().ill_formed.tolist()) == ([0, 1, 2, 4], [True, False])
    assert (str(corpus.location(2)), corpus.sentence_ids()) == ("in/b:2", ["in-a-1", "in-b-1"])


def test_documents_that_a_format_cannot_mark_are_counted(cli, write):
    cli("convert", write("in", records(0, 1, 1, 1)), "-o", "out.ann")
    assert "2 document marks" in cli.notices
