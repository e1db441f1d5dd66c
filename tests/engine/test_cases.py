"""tests/cases/*.yaml: a grammar, the files that it reads, and texts in which the expected result is marked.

A token `+/NOUN` is one more reading of the token before it.
"""

from itertools import accumulate, pairwise
from pathlib import Path

import pytest
import yaml
from reference.generated_texts import as_tokens, write_files
from reference.interpreter import Interpreter
from reference.text import Reading, Text, Word

from rulenerc.evaluate.notation import parse_passage
from rulenerc.recognizer import Recognizer
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar

CASES = [
    pytest.param(case, id=f"{path.stem}: {name}")
    for path in sorted(Path(__file__).parents[1].glob("cases/*.yaml"))
    for name, case in yaml.safe_load(path.read_text("utf-8")).items()
]


def read_marked(marked):
    """Return the text without entities, and the entities that are marked in it."""
    passage, words = parse_passage(marked), []
    for form, *analysis in zip(*passage.columns.values(), strict=True):
        word = words.pop() if form == "+" else Word(form, ())
        words.append(word._replace(readings=(*word.readings, Reading(*analysis))))
    token_at = [0, *accumulate(form != "+" for form in passage.columns["form"])]
    sentences = [words[token_at[start] : token_at[end]] for start, end in pairwise(passage.sentences)]
    return Text([sentences]), sorted((token_at[start], token_at[end], label) for start, end, label in passage.entities)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("route", ["source", "reprinted", "cached"])
def test_the_matcher(case, route, tmp_path, monkeypatch):
    text = print_grammar(parse_grammar(case["grammar"])) if route == "reprinted" else case["grammar"]
    write_files(tmp_path, {**case.get("files", {}), "case.grammar": text})
    recognizer = Recognizer.load(tmp_path / "case.grammar")
    if route == "cached":
        monkeypatch.delattr("rulenerc.compiler.modules.compile_grammar")
        recognizer = Recognizer.load(tmp_path / "case.grammar")
    for text, expected in map(read_marked, case["texts"]):
        assert sorted(recognizer.run(as_tokens(text)).result.spans.triples()) == expected


@pytest.mark.parametrize("case", CASES)
def test_the_reference(case):
    for text, expected in map(read_marked, case["texts"]):
        assert Interpreter(parse_grammar(case["grammar"]), text, case.get("files", {})).result == expected
