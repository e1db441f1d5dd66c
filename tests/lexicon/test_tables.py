import pickle

import pytest

from rulenerc import Recognizer, RulenercError
from rulenerc.corpus.language import Language
from rulenerc.diagnostics import Location, collected_warnings
from rulenerc.lexicon.declaration import LexiconDeclaration
from rulenerc.lexicon.entries import Entry, listed_entries, read_entries
from rulenerc.lexicon.index import load_lexicon

CITIES = [
    Entry(["Paris"], {"type": "LOC", "iso_code": "FR-75"}),
    Entry(["Washington,", "D.C."], {"type": "LOC"}),
]


@pytest.mark.parametrize(
    "text",
    [
        'name,type,ISO code\nParis,LOC,FR-75\n"Washington, D.C.",LOC,\n',
        'Name, Type, ISO code\r\n\r\nParis, LOC, FR-75\r\n"Washington, D.C.", LOC\r\n,,\r\n',
        "name;type;ISO code;\nParis;LOC;FR-75;\nWashington, D.C.;LOC;;\n",
        "# cities\nname\ttype\tiso_code\nParis\tLOC\tFR-75\nWashington, D.C.\tLOC\t\n",
        'sep=|\n"name"|"type"|"ISO code"\n"Paris"|"LOC"|"FR-75"\n"Washington,\nD.C."|"LOC"|""\n',
        'name,type,ISO code\nParis,LOC,FR-75\nname,type,ISO code\n"Washington, D.C.",LOC,\n',
    ],
)
@pytest.mark.parametrize("path", ["a.csv", "a.TSV"])
def test_a_table_gives_entries_with_fields(text, path):
    assert list(read_entries(text, path)) == CITIES


@pytest.mark.parametrize(
    "text",
    ["Paris\nWashington, D.C.\n", "Washington, D.C.\nParis\n", "Smith, John\nLee, Ann\n", "Paris\ttype=LOC\n"],
)
def test_a_list_is_read_alike_whatever_its_suffix(text):
    assert list(read_entries(text, "a.csv")) == list(read_entries(text, "a.txt"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,type\nParis,LOC\nWashington, D.C.,LOC\n", "a.csv:3: error: this row has a value in a column without"),
        ('name,type\nParis,LOC\n"Rome,LOC\nOslo,LOC\n', "a.csv:3: error: this row has an unmatched quote"),
        ("name,type\n,LOC\n", "a.csv:2: error: an entry has no words"),
        ("name,type,Type\nParis,LOC,LOC\n", "a.csv:1: error: two columns are named 'type'"),
        ("Our towns,\n\nname,type\nParis,LOC\n", "a.csv:3: error: the table's header is not its first row"),
        ("id,name\nQ90,Paris\n", "a.csv:1: error: the first column must contain the entries, but it is named 'id'"),
        (",name,type\n0,Paris,LOC\n", "a.csv:1: error: the first column has no name"),
    ],
)
def test_a_broken_table_is_refused_at_its_line(text, message):
    with pytest.raises(RulenercError, match=message):
        list(read_entries(text, "a.csv"))


def load(folder, text, name="l.csv"):
    (folder / name).write_text(text)
    return Recognizer.from_text(f'lexicon l = "{name}"\nphase a\n    rule r: l -> X\n', folder / "a.grammar")


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        ("name,type\nParis,LOC\n", []),
        ("Paris,LOC\nRome,LOC\n", ["columns"]),
        ("Paris,France\nLyon,France\n", ["columns"]),
        ("name   type\nParis  LOC\n", ["only by spaces"]),
        ("Paris type=LOC\n", []),
    ],
)
def test_only_a_table_that_cannot_be_read_gets_a_warning(text, causes, tmp_path):
    with collected_warnings() as found:
        load(tmp_path, text)
    assert len(found) == len(causes)
    assert all(cause in warning.message for cause, warning in zip(causes, found, strict=True))


def test_any_lexicon_has_any_field():
    lines = ["Maria gender=f type=PER", "Ana\tCase=Nom", "Formula E=mc2", "a = b"]
    assert list(listed_entries(lines, Location("g", 1))) == [
        Entry(["Maria"], {"gender": "f", "type": "PER"}),
        Entry(["Ana"], {"case": "Nom"}),
        Entry(["Formula", "E=mc2"], {}),
        Entry(["a", "=", "b"], {}),
    ]


def test_an_entry_gives_its_text_its_fields_and_its_line(tmp_path):
    rows = "".join(f"Town {number};LOC;;\n" for number in range(500))
    (tmp_path / "l.csv").write_text(f'name;type;note;id\n"Two\nlines";PER;;Q2\n{rows}Málaga;LOC;a b;\n')
    declared = LexiconDeclaration("l", (str(tmp_path / "l.csv"),), (), None, True, Location("g", 1), True)
    lexicon = load_lexicon(declared, Language())
    assert (lexicon.entry_text(501), lexicon.fields(501)) == ("Málaga", {"note": "a b"})
    assert (lexicon.entry_text(0), lexicon.fields(0), lexicon.fields(1)) == ("Two lines", {"id": "Q2"}, {})
    assert lexicon.entry_source(501, declared)[1].line == 504


def test_a_table_travels_with_its_recognizer(tmp_path):
    sent = pickle.dumps(load(tmp_path, "name,Gender\nMaria,f\n"))
    (tmp_path / "l.csv").unlink()
    assert pickle.loads(sent).lexicons[0].fields(0) == {"gender": "f"}
