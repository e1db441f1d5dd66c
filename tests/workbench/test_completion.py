"""The editor offers the words of the language."""

import pytest

from rulenerc.workbench.editor.assist import Assistant


@pytest.mark.parametrize(("typed", "offered"), [("rea", "readings"), ("readings ", "first"), ("readings fi", "first")])
def test_readings_first_is_offered_word_by_word(typed, offered, tmp_path):
    path = str(tmp_path / "a.grammar")
    assert offered in [choice.text for choice in Assistant(path, {path: typed}).completions(1, len(typed) + 1)]
