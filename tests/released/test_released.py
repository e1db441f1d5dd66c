"""Grammars, lexicons and maps of format version 1 open whole, and give the entities that they always gave.

The files here are frozen: never edit, reformat or rebuild them. Release 0.1.0 (commit ec68177) wrote these:

    rulenerc init en init
    rulenerc learn eu.conllu -o learn/names.grammar --max-rules 60 --no-world-lists
    rulenerc learn en.conllu -o method/names.grammar --method c45 --no-world-lists
    rulenerc compile model.txt --columns columns.yaml -o names.grammar    # in compile/
    rulenerc import patterns.jsonl -o names.grammar                       # in import/
    rulenerc import gazetteer/lists.def -o gate                           # in import/

It also wrote each table in `entities/`, by `rulenerc apply ARGUMENTS --to tsv` with the arguments in `CASES`.
"""

import csv
import io
import shutil
from pathlib import Path

import pytest

from rulenerc.cli.main import run

CASES = {
    "init": "init/names.grammar en.conllu",
    "learn": "learn/names.grammar eu.conllu",
    "method": "method/names.grammar en.conllu",
    "compile": "compile/names.grammar en.conllu",
    "spacy": "import/names.grammar en.conllu",
    "gate": "import/gate/gazetteer.grammar en.conllu",
    "tagset": "tagset/names.grammar tagset/corpus.conllu --tagset tagset/tagset.yaml",
}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent, tmp_path / "released"))


def rows(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8-sig")), delimiter="\t"))


def assert_same_entities(case, capsys, ignored=()):
    """Compare the release's columns only, since later versions may add some."""
    capsys.readouterr()
    assert run(["apply", *CASES[case].split(), "-o", "found.tsv"]) == 0
    assert "warning" not in capsys.readouterr().err
    expected = rows(f"entities/{case}.tsv")
    if case in ("learn", "method"):  # As `base` the release gave a tagger's bare lemma, as in "Daily Chronicle have".
        ignored = (*ignored, "base")
    columns = [column for column in expected[0] if column not in ignored]
    found = [[row[column] for column in columns] for row in rows("found.tsv")]
    assert found == [[row[column] for column in columns] for row in expected]


@pytest.mark.parametrize("case", CASES)
def test_the_entities_are_those_of_the_release(case, capsys):
    assert_same_entities(case, capsys)
    assert_same_entities(case, capsys)  # now from the cache


@pytest.mark.parametrize("case", CASES)
def test_formatting_loses_nothing(case, capsys):
    grammar = Path(CASES[case].split()[0])
    before = grammar.read_text(encoding="utf-8")
    assert run(["fmt", str(grammar)]) == 0
    assert grammar.read_text(encoding="utf-8").split() == before.split()
    assert_same_entities(case, capsys)


def test_the_examples_of_a_started_project_pass():
    assert run(["test", "init/names.grammar"]) == 0


def test_a_column_map_means_what_it_did(capsys):
    Path("compile/names.grammar").unlink()
    assert (
        run(["compile", "compile/model.txt", "--columns", "compile/columns.yaml", "-o", "compile/names.grammar"]) == 0
    )
    assert_same_entities("compile", capsys, ignored=["rule"])
