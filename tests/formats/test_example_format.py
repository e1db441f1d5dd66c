"""The manual's worked example of a new format needs only its module and its entry."""

import runpy
from pathlib import Path

import pytest

import rulenerc.formats
from rulenerc.formats import chunks, sources
from rulenerc.formats.output.corpora import write_corpora
from rulenerc.formats.output.saving import save_annotation
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.stream import read_corpus

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = "Ann/B-PER Lee/E-PER saw/O  Oslo/S-LOC\r\nand/or/O Rome/S-LOC\r\n"


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(rulenerc.formats, "__path__", [*rulenerc.formats.__path__, str(EXAMPLES)])
    monkeypatch.setitem(FORMATS, "slashes", runpy.run_path(str(EXAMPLES / "slashes.py"))["ENTRY"])
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 1)
    monkeypatch.setattr(sources, "PIECE_BYTES", 200)


def test_it_is_recognized_and_retagged_in_its_own_scheme(cli, write, read):
    assert read(TEXT).entities == [("Ann Lee", "PER"), ("Oslo", "LOC"), ("Rome", "LOC")]
    assert cli("apply", "names.grammar", write("in", TEXT * 20)) == TEXT.replace("PER", "NE").replace("LOC", "NE") * 20
    assert "has one tag for each token" in cli("apply", "names.grammar", "in", "--key", "PRED", status=1)
    assert "in:2: error: a word has no tag" in cli("convert", write("in", "a/O\nb\n"), status=1)


def test_an_edit_changes_only_its_entity(cli, write):
    corpus = read_corpus(write("in", TEXT))
    save_annotation(corpus, corpus.annotation().replaced(3, 4, "ORG"), "in")
    assert Path("in").read_bytes().decode() == TEXT.replace("Oslo/S-LOC", "Oslo/S-ORG")


def test_it_is_written_and_its_losses_are_counted(cli, write):
    (notice,) = write_corpora([write("in", "in\tO\nNew York\tB-LOC\n")], "out.sl")
    assert (Path("out.sl").read_text(), "1 word with a space" in notice.message) == ("in/O New_York/B-LOC\n", True)
    assert cli("convert", write("a", "a/O"), write("b", "b/O\n")) == "a/O\nb/O\n"
    assert "1 document mark" in cli.notices
