"""A JSON key that recurs in spaCy's patterns must not hide its first value."""

from pathlib import Path


def test_a_key_with_two_values_is_refused(command):
    Path("p.json").write_text('\n{"ORG": [[{"LOWER": "a"}]], "ORG": [[{"LOWER": "b"}]]}')
    status, _, messages = command("import p.json -o p.grammar")
    assert status == 1
    assert "p.json:2: error: the JSON that begins here gives the key 'ORG' two values" in messages
