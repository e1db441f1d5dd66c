from pathlib import Path

import pytest
from importers.tooling import corpus_text

from rulenerc.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with two corpora, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    Path("train.conllu").write_text(corpus_text(1, 250), encoding="utf-8")
    Path("test.conllu").write_text(corpus_text(2, 80), encoding="utf-8")
    return lambda line: (main.run(line.split()), *capsys.readouterr())


@pytest.fixture
def tables(command):
    """Writes train.SUFFIX, and test.SUFFIX against its schema."""

    def write(suffix, options="", shape=""):
        assert command(f"features train.conllu -o train.{suffix} {options} {shape}")[0] == 0
        assert command(f"features test.conllu -o test.{suffix} --schema train.{suffix} {options}")[0] == 0

    return write


@pytest.fixture
def agrees(command):
    def check(arguments, predictions):
        Path("predicted.txt").write_text("\n".join(predictions))
        status, output, messages = command(f"compile {arguments} -o x.grammar --verify predicted.txt test.conllu")
        assert (status, output) == (0, f"{len(predictions)}/{len(predictions)} labels agree\n"), messages
        assert len(set(predictions)) > 1

    return check
