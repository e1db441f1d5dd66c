"""tests/cases/*.yaml: a grammar, the files that it reads, and texts in which the expected result is marked."""

from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from reference.generated_texts import write_files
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


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("route", ["source", "reprinted", "cached"])
def test_the_matcher(case, route, tmp_path, monkeypatch):
    text = print_grammar(parse_grammar(case["grammar"])) if route == "reprinted" else case["grammar"]
    write_files(tmp_path, {**case.get("files", {}), "case.grammar": text})
    recognizer = Recognizer.load(tmp_path / "case.grammar")
    if route == "cached":
        monkeypatch.delattr("rulenerc.compiler.modules.compile_grammar")
        recognizer = Recognizer.load(tmp_path / "case.grammar")
    for passage in map(parse_passage, case["texts"]):
        found = recognizer.run(passage._replace(entities=[]).tokens()).result.spans
        assert sorted(found.triples()) == sorted(passage.entities)


@pytest.mark.parametrize("case", CASES)
def test_the_reference(case):
    for passage in map(parse_passage, case["texts"]):
        words = [Word(form, (Reading(*rest),)) for form, *rest in zip(*passage.columns.values(), strict=True)]
        text = Text([[words[start:end] for start, end in pairwise(passage.sentences)]])
        assert Interpreter(parse_grammar(case["grammar"]), text, case.get("files", {})).result == sorted(
            passage.entities
        )
