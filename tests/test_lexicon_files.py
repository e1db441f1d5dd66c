import pytest

from rulenerc import RulenercError
from rulenerc.lexicon.entries import Entry, read_entries


@pytest.mark.parametrize("line", ["Bilbo,type=LOC", "Bilbo;TYPE=LOC", '"Bilbo","type=LOC"', "Bilbo\ttype=LOC,id=1"])
def test_fields_saved_as_csv_are_refused(line):
    with pytest.raises(RulenercError, match=r"a\.txt:2: error: a field follows"):
        list(read_entries(f"Irun\n{line}\n", "a.txt"))


def test_a_comma_in_an_entry_is_text():
    assert list(read_entries("Apple , Inc. type=ORG", "a.txt")) == [Entry(["Apple", ",", "Inc."], {"type": "ORG"})]
