"""Runs the scikit-learn route of docs/compile.md as it is written."""

import re
from pathlib import Path

from rulenerc.recognizer import Recognizer, Token

GUIDE = (Path(__file__).resolve().parents[2] / "docs/compile.md").read_text(encoding="utf-8")


def test_the_guide_works(command):
    session, outputs = {}, []
    for kind, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", GUIDE):
        if kind == "python":
            exec(block, session)
        elif block.startswith("use "):
            Path("names.grammar").write_text(block)
        for line in block.splitlines() if kind == "sh" else ():
            status, output, messages = command(line.removeprefix("rulenerc "))
            assert status == 0, messages
            outputs.append(output)
    assert re.fullmatch(r"(\d+)/\1 labels agree\n", "".join(outputs))
    assert "NER=B-PER" in Path("tagged.conllu").read_text(encoding="utf-8")

    sentence = [Token("#", "#", "PUNCT"), Token("Ana", "Ana", "PROPN"), Token("Kutxa", "Kutxa", "PROPN")]
    assert {entity.rule for entity in Recognizer.load("fitted.grammar").tag(sentence)} == {"learned"}
    assert [(entity.text, entity.rule) for entity in Recognizer.load("names.grammar").tag(sentence)] == [
        ("Ana Kutxa", "bank")
    ]
