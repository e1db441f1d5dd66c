from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("source", "sentences", "entities"),
    [
        ("<PER>Ada</PER> paid <MONEY>5</MONEY>", [["Ada", "paid", "5"]], [("Ada", "PER"), ("5", "MONEY")]),
        ("<all>\n<item>a <cell>HeLa</cell> <b>c</b></item>\n</all>", [["a", "HeLa", "c"]], [("HeLa", "cell")]),
        ('in <ne type="gu">Brno</ne> today', [["in", "Brno", "today"]], [("Brno", "gu")]),
        ('<DOC>\n<DATE>May</DATE>\n<ENAMEX TYPE="X">a</ENAMEX></DOC>', [["May"], ["a"]], [("a", "X")]),
    ],
)
def test_inline_markup_takes_any_type_name(read, source, sentences, entities):
    seen = read(source)
    assert (seen.format, seen.sentences, seen.entities) == ("inline", sentences, entities)


@pytest.mark.parametrize(
    ("source", "tagged"),
    [("a <DRUG>b</DRUG> Oslo", "a b <NE>Oslo</NE>"), ('a <ne type="x">b</ne> Oslo', 'a b <ne type="NE">Oslo</ne>')],
)
def test_new_inline_tags_follow_the_files_style(cli, write, source, tagged):
    assert cli("apply", "names.grammar", write("in", source)) == tagged


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        ("Ada left", "T1\tPER 0 3\tAda\nT2\tGo 4 8\tleft\nE1\tGo:T2 \n", ["Ada", "left"]),
        ("Ada left", "T1\tPER\t0\t3\tAda\n", ["Ada"]),
        ("North and South Korea", "T1\tLOC 0 5;16 21\tNorth Korea\n", ["North and South Korea"]),
        ("😊😊 in Quito now", "T1\tLOC 8 13\tQuito\n", ["Quito"]),
    ],
)
def test_brat_as_its_users_write_it(cli, write, text, lines, expected):
    write("a.txt", text)
    table = cli("convert", write("a.ann", lines), "--to", "tsv")
    assert [row.split("\t")[2] for row in table.splitlines()[1:]] == expected
    assert ("fragments" in cli.notices) == (";" in lines)
    cli("apply", write("keep.grammar", "phase p\n    keep all @input\n"), "a.ann", "-o", "b.ann")
    assert Path("b.ann").read_text() == lines


def test_new_brat_lines_count_as_the_file_does(cli, write):
    write("a.txt", "😊 in Quito")
    cli("apply", "names.grammar", write("a.ann", "T1\tLOC 6 11\tQuito\n"), "-o", "b.ann")
    assert Path("b.ann").read_text() == "T2\tNE 6 11\tQuito\n"
