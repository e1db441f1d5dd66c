"""The editor offers the words of the language."""

import pytest

from rulenerc.workbench.editor.assist import Assistant


@pytest.mark.parametrize(("typed", "offered"), [("rea", "readings"), ("readings ", "first"), ("readings fi", "first")])
def test_readings_first_is_offered_word_by_word(typed, offered, tmp_path):
    path = str(tmp_path / "a.grammar")
    assert offered in [choice.text for choice in Assistant(path, {path: typed}).completions(1, len(typed) + 1)]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ('lexicon a = "a.txt" by ', "every word"),
        ("memory a = names of @p ignoring ", "accents"),
        ("let a = [par", "parent"),
        ("let a = [parent.", "lemma"),
        ("let a = [misc.", "SpaceAfter"),
        ("let a = [parent.deprel = ", "nsubj"),
        ("let twice(Part) = Part ", "Part"),
        ("phase p\n    rule r: who:[]+\n        -> PER {a = ", "who"),
        ('phase p\n    rule r: who:[]+ -> PER {a = "{who}", b = who.', "base"),
    ],
)
def test_options_syntax_and_fields_are_offered(typed, offered, tmp_path):
    path, lines = str(tmp_path / "a.grammar"), typed.split("\n")
    completions = Assistant(path, {path: typed}).completions(len(lines), len(lines[-1]) + 1)
    assert offered in [choice.text for choice in completions]


def test_renaming_follows_calls_and_included_sets_but_not_parameters(tmp_path):
    text = 'let pets = {cat}\nlet all = {pets, "pets"}\nlet twice(pets) = pets pets\nlet b = twice([form in pets])\n'
    path = str(tmp_path / "a.grammar")
    assistant = Assistant(path, {path: text})
    assert [at[1:3] for at in assistant.renaming(1, 6, "tame", [])] == [(1, 5), (2, 12), (4, 24)]
    assert [at[1:3] for at in assistant.renaming(4, 10, "double", [])] == [(3, 5), (4, 9)]
    assert assistant.hover(4, 10) == "let twice(pets) = pets pets"
