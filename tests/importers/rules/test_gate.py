from rulenerc import Recognizer
from rulenerc.cli.main import run


def gazetteer(folder):
    (folder / "lists.def").write_bytes(b"\xef\xbb\xbfcity.lst:location:city\r\n\r\nfirm.lst:organization::en\r\n")
    (folder / "city.lst").write_text("New York&id=Q60&size=8&uri=ny&Type=big&ISO-code=NY\n# 1\n")
    (folder / "firm.lst").write_text("AT&T\nRe: Boot\n")
    return ["import", str(folder / "lists.def"), "-o", str(folder / "out")]


def test_lists_become_lexicons_and_a_grammar(tmp_path, capsys):
    assert run(gazetteer(tmp_path)) == 0
    messages = capsys.readouterr().err
    entry = "New York\ttype=location\tid=Q60\tsize=8\turi=ny\tgate_type=big\tiso_code=NY\n"
    assert entry in (tmp_path / "out" / "city.txt").read_text() and "warning" not in messages
    assert "lists.def:3: note: not translated: en" in messages
    found = Recognizer.load(tmp_path / "out" / "gazetteer.grammar").tag(
        ["New", "York", "AT&T", "#", "1", "Re:", "Boot"]
    )
    assert [(entity.text, entity.label) for entity in found] == [
        ("New York", "location"), ("AT&T", "organization"), ("# 1", "location"), ("Re: Boot", "organization"),
    ]  # fmt: skip
    assert (found[0].fields["id"], found[0].fields["size"]) == ("Q60", "8")


def test_an_edited_lexicon_is_not_overwritten(tmp_path, capsys):
    command = gazetteer(tmp_path)
    run(command)
    (tmp_path / "out" / "firm.txt").write_text("mine\n")
    assert run(command) == 1
    assert (tmp_path / "out" / "firm.txt").read_text() == "mine\n"


def test_a_missing_list_is_located_and_nothing_is_written(tmp_path, capsys):
    command = gazetteer(tmp_path)
    (tmp_path / "firm.lst").unlink()
    assert run(command) == 1
    assert "lists.def:3: error: there is no list 'firm.lst'" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
