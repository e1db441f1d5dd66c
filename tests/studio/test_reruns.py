"""Reusing layers must never change a result."""

from pathlib import Path

import pytest

from rulenerc.evaluate.notation import parse_passage
from rulenerc.studio.editing.reruns import Reruns
from rulenerc.workbench.draft import Draft

GRAMMAR = """lexicon people = "people.txt"
let name = [capitalized]
phase found
    rule listed: people -> PER
    rule other: name -> NE
memory again = last words of @found.PER
phase typed over found
    if span in again or span.label = PER: PER
    elif word(1)[gaz = NOTAG]: LOC
    else: ORG
"""
EDITS = [
    ("[capitalized]", "[length = 2]"),
    ("last words", "first words"),
    (": LOC", ": MISC"),
    ("rule listed", "rule first priority 1"),
    ("    rule listed", '    rule new: "x" -> PER\n    rule listed'),
    ("let name", 'lexicon towns = {"Orio"}\nlet name'),
    ('"people.txt"', '"people.txt" ignoring case'),
    ("over found", "over input"),
]


def described(run):
    return run.result.spans.triples(), [run.result.origins[origin] for origin in run.result.spans.origin]


@pytest.fixture
def reruns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people.txt").write_text("Ana Ruiz\n")
    return Reruns(parse_passage("Ana Ruiz in [Orio]LOC || Ruiz or Ana || ana ruiz").tokens())


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_edit_gives_what_a_fresh_run_does(reruns, old, new):
    before = described(reruns.run(Draft(Path("g.grammar"), GRAMMAR)))
    draft = Draft(Path("g.grammar"), GRAMMAR.replace(old, new) + "\n")
    assert described(reruns.run(draft)) == described(draft.recognizer.run(reruns.tokens))
    assert described(reruns.run(Draft(Path("g.grammar"), GRAMMAR))) == before


def test_a_lexicon_that_changed_on_disk_is_read_again(reruns):
    reruns.run(Draft(Path("g.grammar"), GRAMMAR))
    Path("people.txt").write_text("Orio\n")
    assert (3, 4, "PER") in reruns.run(Draft(Path("g.grammar"), GRAMMAR)).result.spans.triples()


def test_an_earlier_layer_is_reused_though_its_lines_move(reruns):
    first = reruns.run(Draft(Path("g.grammar"), GRAMMAR))
    second = reruns.run(Draft(Path("g.grammar"), "\n\n" + GRAMMAR.replace(": LOC", ": MISC")))
    assert second.layer("found") is first.layer("found")
