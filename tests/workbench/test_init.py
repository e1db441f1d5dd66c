import csv
from pathlib import Path

import pytest

from rulenerc.compiler.file_search import shipped_grammars
from rulenerc.workbench.project import starter_languages


@pytest.mark.parametrize("language", [*starter_languages(), "FI", "de", "no"])
def test_a_new_project_works(rulenerc, language, monkeypatch):
    assert rulenerc(f"init {language} 'my project'")[0] == 0
    monkeypatch.chdir("my project")
    assert f"language {language.lower()}\n" in Path("names.grammar").read_text("utf-8")
    for command in ("test names.grammar", "check --strict names.grammar sample.conllu", "fmt --check names.grammar"):
        assert rulenerc(command)[0] == 0, command
    assert "all entities     100.00" in rulenerc("eval names.grammar sample.conllu")[1]


@pytest.mark.parametrize("language", [name for name in shipped_grammars() if "/" not in name])
def test_a_project_builds_on_the_shipped_recognizer(rulenerc, language):
    assert "rulenerc apply main.grammar sample.txt" in rulenerc(f"init {language}")[1]
    for command in ("test main.grammar", "check --strict main.grammar", "fmt --check main.grammar"):
        assert rulenerc(command)[0] == 0, command
    status, table, messages = rulenerc("apply main.grammar sample.txt --to tsv")
    rows = [(row["type"], row["rule"]) for row in csv.DictReader(table.splitlines(), delimiter="\t")]
    assert (status, messages) == (0, "") and {"PER", "LOC"} <= {label for label, _ in rows}
    own = [("ORG", "organization")] if language == "en" else [("ORG", "listed"), ("SHIP", "ship")]
    assert [row for row in rows if row in own] == own


def test_only_a_language_without_a_file_gets_one(rulenerc):
    assert "language.yaml" in rulenerc("init sw a")[1]
    assert "language.yaml" not in rulenerc("init tr b")[1]


def test_nothing_is_overwritten_or_half_written(rulenerc, tmp_path):
    Path("places.txt").write_text("mine")
    status, _, message = rulenerc("init en")
    assert status == 1 and "places.txt: error: this file exists" in message
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("places.txt", "mine")]


def test_a_name_that_is_no_code_is_refused(rulenerc):
    assert "'Basque' is not a language code" in rulenerc("init Basque")[2]
