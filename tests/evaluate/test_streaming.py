"""Reports do not depend on where the blocks of a corpus end, and only a few blocks are in memory at a time."""

import gc
import shlex
import weakref
from pathlib import Path

import pytest

from rulenerc.cli import main
from rulenerc.formats import sources
from rulenerc.formats.batches import Batch

LINES = [
    "eval gold.conllu names.grammar --errors",
    "eval gold.conllu names.grammar --errors --json --strict",
    "eval gold.conllu tagged.bioes --errors --strict",
    "eval tagged.jsonl gold.conllu --errors --json",
    "eval gold.conllu keep.grammar",
    "diff names.grammar other.grammar gold.conllu",
    "diff names.grammar other.grammar gold.conllu --only broken -n 40",
    "diff names.grammar keep.grammar gold.conllu -n 3",
    "check other.grammar gold.conllu",
    "search [capitalized]+ gold.conllu",
    "search [capitalized]+ gold.conllu -n 70",
    "search [capitalized]+ gold.conllu -c gold -c after(1).upos",
    "explain keep.grammar gold.conllu -s #70",
    "explain names.grammar gold.conllu -w zed",
]
OTHER = """phase p
    rule common: [upos = PROPN] -> PER
    rule late: "Zed" "!" -> NE
    rule beaten: "Zed" -> LOC
    rule never: [upos = SYM] -> LOC
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run commands on a corpus whose first blocks have no entities, and whose last has a label of its own."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        assert main.run(shlex.split(line)) == 0
        return capsys.readouterr()

    run("init en")
    lines = Path("sample.conllu").read_text().splitlines(keepends=True)
    sample = "".join(line for line in lines if not line.startswith("#"))
    last = "1\tZed\tZed\tPROPN\t_\t_\t_\t_\t_\tNER=B-NE\n2\t!\t!\tINTJ\t_\t_\t_\t_\t_\t_\n\n"
    Path("gold.conllu").write_text("# newdoc\n".join([sample.replace("NER=", "Was=x"), *[sample] * 12, last]))
    Path("other.grammar").write_text(OTHER)
    Path("keep.grammar").write_text("phase p\n    keep @input\n")
    for suffix in ("bioes", "jsonl"):
        run(f"apply names.grammar gold.conllu -o tagged.{suffix}")
    return run


@pytest.mark.parametrize("line", LINES)
def test_small_blocks_give_the_same_report_and_are_let_go(command, monkeypatch, line):
    whole = command(line)
    monkeypatch.setattr("rulenerc.formats.chunks.BLOCK_BYTES", 1)
    monkeypatch.setattr("rulenerc.formats.sources.PIECE_BYTES", 700)
    monkeypatch.setattr("rulenerc.cli.listing._ITEMS_PER_CHUNK", 7)
    alive, counts, initialize = weakref.WeakSet(), [], Batch.__init__

    def counting(batch, *arguments):
        initialize(batch, *arguments)
        alive.add(batch.tokens)
        counts.append(len(alive))

    monkeypatch.setattr(Batch, "__init__", counting)
    gc.disable()  # the command collects cycles seldom, so a batch must not be in one
    try:
        assert command(line) == whole
    finally:
        gc.enable()
    assert len(counts) > 12 and max(counts) <= 6


def test_strict_reads_no_more_of_a_folder(command, monkeypatch):
    Path("folder").mkdir()
    for name in ("a", "b"):
        Path("folder", f"{name}.bioes").write_text(Path("tagged.bioes").read_text())
    opened, pieces = [], sources.pieces
    monkeypatch.setattr(sources, "pieces", lambda path, *rest: opened.append(path) or pieces(path, *rest))
    command("eval folder names.grammar")
    lenient = opened[:]
    opened.clear()
    command("eval folder names.grammar --strict")
    assert opened == lenient != []
