"""Commands on files and in surroundings that are usual on Windows and macOS."""

import os
import subprocess
import sys
from pathlib import Path
from unicodedata import normalize

import pytest

from rulenerc.cli.main import run

TAGGED = "to O\nJyväskylä B-LOC\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.iob").write_bytes(TAGGED.replace("B-LOC", "O").encode())
    Path("lists").mkdir()


@pytest.mark.parametrize(
    ("written", "on_disk", "encoding"),
    [("lists\\towns.txt", "towns.txt", "utf-16"), ("lists/kylät.txt", normalize("NFD", "kylät.txt"), "utf-8")],
)
def test_a_project_from_another_system_works(written, on_disk, encoding):
    grammar = f'lexicon towns = "{written}"\r\nphase p\r\n    rule town: towns -> LOC\r\n'
    Path("names.grammar").write_bytes(grammar.encode(encoding))
    Path("lists", on_disk).write_bytes("Jyväskylä\r\n".encode(encoding))
    assert run(["apply", "names.grammar", "*.iob", "-o", "out"]) == 0
    assert Path("out").read_bytes() == TAGGED.encode()


def test_redirected_messages_are_utf8_in_any_locale():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-m", "rulenerc", "fmt", "Győr"], env=environment, capture_output=True)
    assert done.stderr == "Győr: error: cannot read it: No such file or directory\n".encode()
