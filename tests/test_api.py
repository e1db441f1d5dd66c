import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from random import Random

import numpy as np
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


NAMES = "phase p: all\n    rule name: [capitalized]+ -> NAME"


def test_offsets_count_the_characters_of_the_string_as_it_is():
    text = "\ufeff😀 so.\r\n\r\nin Ze\u0301\u00adlia \ud800 and Ham-\r\nburg"
    first, second = Recognizer.from_text(NAMES, "a.grammar").tag_text(text)
    assert first == ("NAME", "Ze\u0301\u00adlia", 1, 1, 2, "name", "a.grammar:2", 1.0, {}, 13, 20, "Zélia")
    assert (second.text, second.base, second.end_char) == ("Ham-\r\nburg", "Hamburg", len(text))
    assert first._fields[: len(Entity._fields)] == Entity._fields


def test_texts_are_taken_lazily_and_mistaken_ones_are_named():
    recognizer = Recognizer.from_text(NAMES)
    assert next(recognizer.tag_texts(repeat("to Oslo")))[0].start_char == 3
    assert list(recognizer.tag_texts([])) == recognizer.tag_text("") == []
    copied = pickle.loads(pickle.dumps(recognizer.tag_text("to Oslo")))
    assert (copied.text, copied[0].text) == ("to Oslo", "Oslo")
    for call, argument, advice in [
        (recognizer.tag_texts, "Oslo", "use tag_text"),
        (recognizer.tag_text, ["Oslo"], "use tag_texts"),
        (recognizer.tag_texts, ["Oslo", None], "text 1 is NoneType"),
        (recognizer.tag, np.str_("Oslo"), "use tag_text"),
        (recognizer.tag_document, "Oslo", "use tag_text"),
        (recognizer.tag_documents, ["Oslo"], "use tag_text"),
    ]:
        with pytest.raises(TypeError, match=advice):
            list(call(argument))


def test_a_notebook_shows_nested_entities_and_text_stays_text():
    html = Recognizer.from_text(NAMES).tag_text("<b>$1 & $2</b> in New York")._repr_html_()
    shown = re.sub(r"<mark [^>]*>", "[", html.partition('dir="auto">')[2]).replace("</mark>", "]")
    assert shown == "&lt;b&gt;$1 &amp; $2&lt;/b&gt; in [[New] [York]]</div>"
    assert 'title="NAME, rule name"' in html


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
        "".join("\t".join((str(n), *token[:5], *"____")) + "\n" for n, token in enumerate(one, 1)) for one in sentences
    )
    (tmp_path / "in.conllu").write_text("\n".join(lines))
    recognizer = Recognizer.load(SHIPPED / "benchmarks" / "names.grammar")
    expected = [found._replace(sentence=n) for n, one in enumerate(sentences) for found in recognizer.tag(one)]
    assert len(expected) > 300
    assert list(recognizer.tag_file(tmp_path / "in.conllu")) == expected
