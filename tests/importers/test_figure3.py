"""Every branch of Figure 3 of Paliouras et al., over small lists of our own."""

import re
from dataclasses import replace

import pytest

from rulenerc.evaluate.examples import run_examples
from rulenerc.evaluate.notation import parse_passage
from rulenerc.files import SHIPPED
from rulenerc.importers.compiling import compile_file
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar

FIGURE = SHIPPED / "compiled/en/paliouras-figure3.grammar"
LISTS = """
lexicon title = {"Mr."}
lexicon cdg = {"Inc."}
lexicon date = {"Monday"}
lexicon location = {"Ohio"}
lexicon person = {"Susan"}
lexicon org_key = {"Union"}
lexicon organisation = {"Union", "Acme"}
"""
BRANCHES = [
    ("Mr./NNP [Quist/NNP]", "PER"),
    ("Inc./NNP [Quist/NNP]", None),
    ("[Quist/NNP] left/VBD", None),
    ("and/CC [Quist/NNP] gave/VBD up/RP", "PER"),
    ("said/VBD [Quist/NNP] had/VBD to/TO", "PER"),
    ("at/IN [Quist/NNP] had/VBD to/TO", "ORG"),
    ("the/DT [plan/NN] failed/VBD", None),
    ("the/DT [Ohio/NNP Fund/NNP]", "ORG"),
    ("in/IN [Ohio/NNP]", None),
    ("at/IN [Union/NNP] Inc./NNP", None),
    ("to/TO see/VB [Union/NNP of/IN the/DT poor/JJ] said/VBD", None),
    ("to/TO see/VB [Union/NNP of/IN miners/NNS] said/VBD", "ORG"),
    ("the/DT [Union/NNP] will/MD", "ORG"),
    (",/, [Union/NNP] will/MD work/NN", "ORG"),
    ("at/IN [Union/NNP] ./.", None),
    ("at/IN [Union/NNP] which/WDT", "ORG"),
    ("at/IN [Union/NNP] Monday/NNP", "ORG"),
    ("met/VBD [Susan/NNP] Quist/NNP", None),
    ("met/VBD [Susan/NNP] at/IN", "PER"),
    ("at/IN [Acme/NNP] said/VBD", None),
]


@pytest.fixture(scope="module")
def over_marked_phrases(tmp_path_factory):
    """Grammars beside a file come before the shipped ones."""
    folder = tmp_path_factory.mktemp("figure")
    (folder / "en").mkdir()
    (folder / "en/vie-lists.grammar").write_text(LISTS)
    (folder / "en/noun-phrases.grammar").write_text("phase phrases\n    keep @input\n")
    return Recognizer.from_text(FIGURE.read_text(), folder / FIGURE.name)


@pytest.mark.parametrize(("text", "label"), BRANCHES)
def test_branch(over_marked_phrases, text, label):
    tokens = parse_passage(text.replace("/", "/xpos=").replace("]", "]NP")).tokens()
    found = over_marked_phrases.run(tokens).result.spans.triples()
    assert [span[2] for span in found] == ([label] if label else [])


def test_it_runs_over_the_shipped_phrases_and_lists():
    checked = run_examples(Recognizer.load("en/paliouras-figure3"), FIGURE.read_text(), str(FIGURE))
    assert [example.failure for example in checked] == [None] * 3


def test_it_is_what_the_papers_text_compiles_to(shared, tmp_path):
    paper = (shared / "papers/paliouras-decision-trees.txt").read_text()
    (tmp_path / "figure3.txt").write_text(re.search(r"(?s)\*\*Representative.*?\*\*Figure 3[^\n]*", paper)[0])
    options = {"over": "en/noun-phrases", "lexicons": "en/vie-lists", "outside": "unknown"}
    compiled = compile_file(tmp_path / "figure3.txt", columns=FIGURE.with_suffix(".yaml"), **options)
    *head, phase = parse_grammar(FIGURE.read_text()).declarations
    phase = replace(phase, body=tuple(item for item in phase.body if not isinstance(item, tree.Example)))
    assert parse_grammar(compiled.text).declarations == (*head, phase)
