import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from rulenerc import Entity, Recognizer, RulenercError, RulenercWarning, Token
from rulenerc.files import SHIPPED

GRAMMAR = """lexicon places = {"Bilbo type=LOC id=Q8692"}
phase found
    rule place: places -> label of places
    rule person weight 2: "Dr." < [upos = PROPN]+ -> PER
"""
SENTENCE = ["Dr.", Token("Ana", upos="PROPN"), {"form": "Mari", "upos": "PROPN"}, ("Bilbon", "Bilbo")]


def test_an_entity_tells_its_place_and_its_rule():
    assert Recognizer.from_text(GRAMMAR, "a.grammar").tag_document([[], SENTENCE]) == [
        Entity("PER", "Ana Mari", 1, 1, 3, "person", "a.grammar:4", 2.0, {}),
        Entity("LOC", "Bilbon", 1, 3, 4, "place", "a.grammar:3", 1.0, {"id": "Q8692"}),
    ]


def test_empty_and_mistaken_input():
    recognizer = Recognizer.from_text(GRAMMAR)
    assert recognizer.tag([]) == []
    with pytest.warns(RulenercWarning, match="UPOS"):
        assert recognizer.tag([Token("Bilbo", lemma=None, upos=""), "", "a\tb\n"])[0].text == "Bilbo"
    with pytest.raises(TypeError, match="list of tokens"):
        recognizer.tag("Dr. Ana")
    with pytest.raises(RulenercError, match="did you mean 'eu/eihera'"):
        Recognizer.load("eu/eihra")


def test_threads_share_a_recognizer():
    recognizer = Recognizer.from_text(GRAMMAR)
    sentences = [["Dr.", Token(f"N{number}", upos="PROPN"), *["x"] * (number % 5), "Bilbo"] for number in range(2000)]
    with ThreadPoolExecutor(8) as pool:
        found = [[entity.text for entity in entities] for entities in pool.map(recognizer.tag, sentences)]
    assert found == [[f"N{number}", "Bilbo"] for number in range(2000)]


def test_a_file_gives_the_entities_of_its_sentences():
    found = Recognizer.load("eu/eihera").tag_file(SHIPPED / "examples" / "basque.conllu")
    assert [(entity.sentence, entity.text) for entity in found if entity.label == "PER"] == [
        (1, "Bernardo Atxaga"),
        (2, "Atxagak"),
    ]


@pytest.mark.parametrize(("page", "library"), [("python", "rulenerc"), ("spacy", "spacy"), ("scale", "dask")])
def test_the_manual_s_programs_run(page, library, tmp_path, monkeypatch):
    pytest.importorskip(library)
    shutil.copytree(SHIPPED / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    programs = re.findall(r"```python\n(.*?)```", (SHIPPED / "docs" / f"{page}.md").read_text(), re.DOTALL)
    assert programs
    for program in programs:
        exec(program, {})


def test_a_let_hides_an_attribute_only_from_its_line_on():
    lets = "let opening = [initial]\nlet initial = [length = 2 and not initial]\n"
    recognizer = Recognizer.from_text(lets + "phase p\n  rule a: [initial] -> LETTER\n  rule b: opening -> FIRST\n")
    assert [entity.label for entity in recognizer.tag(["Mr", "J.", "Smith"])] == ["FIRST", "LETTER"]


@pytest.mark.parametrize("odd", ["e\u0301", "a\0b", "\ud800"])
def test_many_new_forms_at_once_keep_their_text(odd):
    recognizer = Recognizer.from_text('phase p\n  rule r: [length = 1 or form = "a\\u0000b"] -> X\n')
    forms = [*(f"wörd{number}" for number in range(300)), odd, "last"]
    assert [entity.start for entity in recognizer.tag(forms)] == [300]


def test_a_long_file_gives_what_its_sentences_give_one_by_one(tmp_path):
    """Large batches take short cuts that single sentences do not."""
    random = Random(0)
    choices = (["Ana", "Bilbo", "da", "eta"], ["_"], ["PROPN", "NOUN", "VERB"], ["_"], ["_", "Case=Gen", "Case=Ine"])
    sentences = [[Token(*map(random.choice, choices)) for _ in range(6)] for _ in range(500)]
    lines = (
        "".join("\t".join((str(n), *token, *"____")) + "\n" for n, token in enumerate(one, 1)) for one in sentences
    )
    (tmp_path / "in.conllu").write_text("\n".join(lines))
    recognizer = Recognizer.load(SHIPPED / "benchmarks" / "names.grammar")
    expected = [found._replace(sentence=n) for n, one in enumerate(sentences) for found in recognizer.tag(one)]
    assert len(expected) > 300
    assert list(recognizer.tag_file(tmp_path / "in.conllu")) == expected
