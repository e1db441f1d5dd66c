"""Every `grammar` block in the documentation compiles, and its examples pass."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from rulenerc.evaluate.examples import run_examples
from rulenerc.recognizer import Recognizer

ROOT = Path(__file__).parents[2]


def blocks():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        text = page.read_text("utf-8")
        for block in re.finditer(r"^ *```grammar\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
            lines_before = text.count("\n", 0, block.start(1))  # padded, so that errors give the page's lines
            yield pytest.param(str(page), "\n" * lines_before + dedent(block[1]), id=f"{page.name}:{lines_before}")


@pytest.mark.parametrize(("page", "text"), list(blocks()))
def test_a_documented_grammar_passes_its_examples(page, text):
    checked = run_examples(Recognizer.from_text(text, page), text, page)
    assert [str(example.failure) for example in checked if example.failure] == []
