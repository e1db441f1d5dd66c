"""A file is read in its own format or refused by name, and prose stays prose."""

import pytest

from rulenerc.diagnostics import RulenercError

PROSE = [
    "Hello", "Ann left.", "O Romeo\nO Juliet\nO night", "Take vitamin O",
    "[1] Smith said so.\n[2] Lee did not.", "[Enter Hamlet]\nHAMLET. Who is there?", "[2020] was a long year.",
    '"Hello," she said.\n"Bye," he said.', "Well, Ann left.\nThen, Bo came.\nSo, it ended.\nYes, it did.\nNo, no.",
    "It cost 1,000 euros.\n" * 6, "{sic} is what he wrote.", "(He left.) She stayed.", "(A (B) C) is a list.",
    "<3 you all", "x < y and y > z", "<ann@example.org> wrote this.", "<<Bonjour>>, dit-elle.", "<Ann> hi\n<Bo> hello",
    "# A title\n\nSome *text*, and a [link](http://example.org).", "@ann thanks, see you", "% of voters fell.",
    "and/or his/her I/O", "\tAnn left the town.\n\tBo came to it.\n\tIt was late.", "Yes!\nNo!\nMaybe!",
    "我们在北京。\n他去了上海，然后回家。\n天气很好。", "T1 is a line in Paris.", "x = 3 is the answer.",
    "Ann left; Bo came.\nIt rained; it snowed.", "A U-turn\nAn e-mail\nA B-movie of old",
    "O presidente do Banco do Brasil falou. O Barcelona venceu, disse à RTP.", "the new lucy beale o . O",
    "Ele saiu cedo ontem. O PPR não.\nEla chegou tarde hoje. O PS sim.", "B-vitamin is", "B-vitamins help\nB-cells too",
    "Plan B\nPlan O", "Vitamin E\nVitamin B\nType O", "an E-MAIL", "# so happy it is Friday =)",
]  # fmt: skip
FOREIGN = [
    (b"%PDF-1.7\n", "a PDF"), (b"PK\x03\x04abc", "office document"), (b"\xd0\xcf\x11\xe0\xa1", "office document"),
    (b"\x89PNG\r\n\x1a\n", "an image"), (b"{\\rtf1 a}", "RTF"), (b"\x28\xb5\x2f\xfd", "an archive"),
    (b"\x7fELF\x02\x01\x01" + bytes(40), "binary"), ("Ann left".encode("utf-16-le"), "UTF-16"),
    (b"SQLite format 3\0", "SQLite"), (b"\x80\x04\x95", "pickle"),
    ("<!DOCTYPE html>\n<html><p>Ann left.</p></html>", "HTML"), ("<p>Ann <b>left</b>.</p>", "HTML"),
    ('<div class="a">See <label>Ann</label> now</div>', "HTML"),
    ('<?xml version="1.0"?>\n<a>\n<b/>\n</a>', "XML"), ("<corpus>\n<item>Ann left.</item>\n</corpus>", "XML"),
    ('["Ann left.", "Bo came."]', "JSON"), ("{'a': 1}", "JSON"), ("[[1, 2], [3, 4]]", "JSON"),
    ('TRAIN = [("Ann left", {"entities": []})]', "Python"), ("T1\tPER 0 3\tAnn\n", "brat"),
    ("( (S (NP (NNP Ann)) (VP (VBD left))))", "treebank"), ("@relation a\n@data\nx,O\ny,B-X\nz,O\nw,O\n", "Weka"),
    ("name,age\nAnn,3\nBo,4\n", "commas"), ("1;2,5;a\n" * 5, "semicolons"),
    ("Ann left the town.\tgood\nBo came to it.\tbad\n", "tabs"),
    ("before,word1,after,label\na,Ann,b,B-PER\nc,is,d,O\n", "FORM"),
    ("B-PER\tO\tAnn\nO\tO\tis\n", "should contain the tokens"), ("Report\t\nAnn\tB-PER\nis\tO\n", "only one value"),
]  # fmt: skip


@pytest.mark.parametrize("text", PROSE)
def test_prose_stays_prose(read, text):
    assert read(text).format == "text"


@pytest.mark.parametrize(
    "text",
    ["Ann B-PER", "Ann NNP O", "it O\nis O", "Ann B\nLee I\nleft O", "Ann B-per\nleft O", "Ann PERSON\nis O\nin O",
     "B-ACTOR bruce", "O see\nB-actor bruce"],
)  # fmt: skip
def test_a_few_tagged_tokens_are_columns(read, text):
    assert read(text).format == "columns"


@pytest.mark.parametrize(("content", "kind"), FOREIGN, ids=[kind for _, kind in FOREIGN])
def test_what_no_reader_takes_is_refused_by_name(read, content, kind):
    with pytest.raises(RulenercError, match=kind):
        read(content)


def test_a_name_that_promises_another_format(cli, write):
    assert "--from text" in cli("convert", write("in.json", "Ann left."), status=1)
    assert "Ann" in cli("convert", "in.json", "--from", "text")


def test_tagged_text_that_is_mostly_names_is_read_when_its_format_is_given(read):
    seen = read("Ann/PERSON left/O Oslo/LOCATION Bo/PERSON\n", format="tagged-text")
    assert seen.entities == [("Ann", "PERSON"), ("Oslo", "LOCATION"), ("Bo", "PERSON")]


@pytest.mark.parametrize(
    "markup", ['<ENAMEX TYPE="PER">Ann</ENAMEX> left.', "<PER>Ann</PER> left.", "So <person>Ann</person> left."]
)
def test_markup_is_found_after_much_prose_with_a_stray_angle_bracket(read, markup):
    assert read("It is so that x < y.\n" * 3000 + markup).format == "inline"
