import os
from argparse import Namespace
from pathlib import Path

import pytest

from rulenerc.cli.options.wildcards import expand_wildcards
from rulenerc.diagnostics import RulenercError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.txt", "a.txt", ".hidden.txt", "[old] c.conllu", "names.grammar"):
        Path(name).touch()


def expanded(**given):
    expand_wildcards(arguments := Namespace(**given))
    return vars(arguments)


def test_inputs_are_expanded_in_order():
    given = ["[old]*", "*.txt", "-", "s3://bucket/a?b"]
    assert expanded(corpora=given) == {"corpora": ["[old] c.conllu", "a.txt", "b.txt", "-", "s3://bucket/a?b"]}
    assert expanded(gold="?old*") == {"gold": "[old] c.conllu"}


def test_other_arguments_stay():
    assert expanded(pattern="name*", output="*.txt") == {"pattern": "name*", "output": "*.txt"}


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_file_that_has_the_name_is_meant():
    Path("?.txt").touch()
    assert expanded(corpora=["?.txt"]) == {"corpora": ["?.txt"]}


@pytest.mark.parametrize(("pattern", "message"), [("*.txt", "matches 2 files"), ("*.csv", "no file matches")])
def test_one_corpus_must_be_one_match(pattern, message):
    with pytest.raises(RulenercError, match=message):
        expanded(corpus=pattern)
