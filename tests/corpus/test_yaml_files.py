import pytest

from rulenerc import RulenercError
from rulenerc.corpus.language import read_language
from rulenerc.formats.preprocess.tagset import load_tagset


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_language, "endings: [no]\nendings: [ni]\n", ":2: error: 'endings' has another value at line 1"),
        (read_language, "stem_changes:\n  a: e\n  o: u\n  'a': i\n", ":4: error: 'a' has another value at line 2"),
        (lambda path: load_tagset(str(path)), "NN: NOUN\nVB: VERB\nNN: PROPN\n", ":3: error: 'NN' has another value"),
    ],
)
def test_a_key_with_two_values_is_refused(read, text, message, tmp_path):
    (path := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(RulenercError, match=message):
        read(path)


def test_a_repeated_line_is_not_ambiguous(tmp_path):
    (path := tmp_path / "a.yaml").write_text("NN: NOUN\nVB: VERB\nNN: 'NOUN'\n")
    assert [load_tagset(str(path)).upos([[tag]]) for tag in ("NN", "VB")] == ["NOUN", "VERB"]
