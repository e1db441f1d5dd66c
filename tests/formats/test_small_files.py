"""Small files are matched together, which changes no result."""

import pytest

from rulenerc.formats import stream

GRAMMAR = """
lexicon firms = {"Acme Steel"}
phase first: longest
    rule firm: firms -> ORG
    rule titled: "Dr." < [capitalized]+ -> PER
memory surnames = last words of @first
phase all: longest
    keep @first
    rule again: surnames -> PER
"""
FILES = {
    "a.txt": "Dr. Ada Quill joined Acme Steel. Then Quill left.",
    "b.txt": "",
    "c.txt": "A Quill is no name here, but Acme Steel is.",
    "d.iob2": "Dr. O\nBo B-X\nLind I-X\n\nLind O\n",
    "e.txt": "Lind and Dr. Eva Roux met, said Roux.",
}


@pytest.fixture
def folder(write):
    write("g.grammar", GRAMMAR)
    write("keep.grammar", "phase p\n    keep @input\n")
    for name, content in FILES.items():
        write(f"in/{name}", content)


def test_each_file_keeps_its_own_memory_and_fields(cli, folder):
    rows = [line.split("\t") for line in cli("apply", "g.grammar", "in", "--to", "tsv").splitlines()[1:]]
    assert [(row[0][3], row[2], row[6], row[-1]) for row in rows] == [
        ("a", "Ada Quill", "4", ""), ("a", "Acme Steel", "21", ""), ("a", "Quill", "38", "Ada Quill"),
        ("c", "Acme Steel", "29", ""), ("d", "Bo Lind", "4", ""), ("d", "Lind", "0", "Bo Lind"),
        ("e", "Eva Roux", "13", ""), ("e", "Roux", "32", "Eva Roux"),
    ]  # fmt: skip


@pytest.mark.parametrize("grammar", ["g.grammar", "keep.grammar"])
@pytest.mark.parametrize("to", ["conllu", "html", "entities-jsonl"])
def test_the_output_is_that_of_one_file_at_a_time(cli, folder, monkeypatch, grammar, to):
    together = cli("apply", grammar, "in", "--to", to)
    monkeypatch.setattr(stream, "_MAX_FILES_PER_JOB", 1)
    assert cli("apply", grammar, "in", "--to", to) == together


def test_an_error_names_its_own_file_and_comes_after_the_files_before_it(cli, folder, write, tmp_path):
    write("in/d.iob2", b"to O\nOslo B-X\nand O\n\xff O\n")
    assert "in/d.iob2:4: error" in cli("apply", "g.grammar", "in", "-o", "out/", status=1)
    assert "NER=B-PER" in (tmp_path / "out/a.conllu").read_text()
