import json

import pytest

from rulenerc.diagnostics import RulenercError

NAMED = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"
KEEP = "phase p\n    keep all @input\n"


def tsv(layers, *lines):
    rows = (line.replace(" ", "\t") + "\t" if line[:1].isdigit() else line for line in lines)
    return "\n".join(("#FORMAT=WebAnno TSV 3.3", *layers, "", "", *rows, ""))


SPANS = tsv(
    [NAMED],
    "#Text=😊 Oslo-based Bank_1 of",
    "#Text=Rome",
    "1-1 0-2 😊 _ _",
    r"1-2 3-13 Oslo-based Q1[4] LOC[4]",
    r"1-2.1 3-7 Oslo Q1[4] LOC[4]",
    r"1-3 14-20 Bank\_1 *[1] A\|B[1]",
    r"1-4 21-23 of *[1] A\|B[1]",
    r"1-5 24-28 Rome *[1]|*[2] A\|B[1]|LOC[2]",
    "",
    "#Text=Inc",
    r"2-1 30-33 Inc *[1] A\|B[1]",
)


@pytest.mark.parametrize("source", [SPANS, "\ufeff" + SPANS.replace("\n", "\r\n"), SPANS.replace("\t\n", "\n")])
def test_parts_stacks_escapes_and_offsets(cli, write, read, source):
    assert read(source).sentences == [["😊", "Oslo-based", "Bank_1", "of", "Rome"], ["Inc"]]
    found = list(map(json.loads, cli("convert", write("in", source), "--to", "entities-jsonl").splitlines()))
    expected = [("Oslo", "LOC", 2, 6), ("Bank_1 of\nRome\n\nInc", "A|B", 13, 32), ("Rome", "LOC", 23, 27)]
    assert [(each["text"], each["type"], each["start"], each["end"]) for each in found] == expected
    assert found[0]["id"] == "Q1"
    assert cli("apply", write("keep.grammar", KEEP), "in") == source


def test_it_is_written_from_text(cli, write):
    assert cli("apply", "names.grammar", write("in", "😊 New York; Bo"), "--to", "webanno") == tsv(
        [NAMED], "#Text=😊 New York; Bo", "1-1 0-2 😊 _ _", "1-2 3-6 New *[1] NE[1]", "1-3 7-11 York *[1] NE[1]",
        r"1-4 11-12 \; _ _", "1-5 13-15 Bo * NE",
    )  # fmt: skip


def test_tags_and_lemmas_are_read_back(cli, write, read):
    source = "1\tAda\tada\tPROPN\t_\t_\t_\t_\t_\tNER=B-PER\n2\t*\t*\tSYM\tX\t_\t_\t_\t_\t_\n"
    seen = read(cli("convert", write("in", source), "--to", "webanno"))
    assert (seen["lemma"], seen["upos"], seen["xpos"]) == (["ada", "*"], ["PROPN", "SYM"], ["_", "X"])
    assert seen.entities == [("Ada", "PER")]


OWN = ["#T_SP=webanno.custom.Actor|value", "#T_SP=webanno.custom.Topic|"]
RELATION = "#T_RL=webanno.custom.Knows|kind|BT_webanno.custom.Actor"
LAYERS = tsv(
    [*OWN, RELATION], "#Text=Ada saw him", "1-1 0-3 Ada NE _ _ _", "1-2 4-7 saw _ * _ _", "1-3 8-11 him NE _ a 1-1"
)


def test_several_layers_are_listed_and_one_can_be_chosen(cli, write):
    message = cli("convert", write("in", LAYERS), "--to", "iob2", status=1)
    assert "Actor, Topic" in message
    assert "--gold-key" in message
    assert "saw\tB-Topic" in cli("convert", "in", "--to", "iob2", "--gold-key", "topic")
    assert "no span layer" in cli("convert", "in", "--to", "iob2", "--gold-key", "Actors", status=1)


def test_a_relation_goes_with_its_span_and_other_layers_stay(cli, write):
    tagged = cli("apply", "names.grammar", write("in", LAYERS), "--key", "Actor")
    assert tagged == LAYERS.replace("him\tNE\t_\ta\t1-1", "him\t_\t_\t_\t_")


def test_a_new_layer_is_added_beside_the_others(cli, write):
    assert cli("apply", "names.grammar", write("in", LAYERS), "--key", "Found") == tsv(
        [*OWN, "#T_SP=webanno.custom.Found|value", RELATION], "#Text=Ada saw him",
        "1-1 0-3 Ada NE _ NE _ _", "1-2 4-7 saw _ * _ _ _", "1-3 8-11 him NE _ _ a 1-1",
    )  # fmt: skip
    rows = "#Text=New York", "1-1 0-3 New{}", "1-2 4-8 York{}"
    bare = tsv([], *(row.format("") for row in rows))
    assert cli("apply", "names.grammar", write("in", bare)) == tsv(
        [NAMED], *(row.format(" *[1] NE[1]") for row in rows)
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1-1 0-1 a _", "5 columns"),
        ("1-1 0-1 a _ _ _", "5 columns"),
        ("1.Jan 0-1 a _ _", "ID"),
        ("1-1 3-1 a _ _", "offsets"),
    ],
)
def test_a_malformed_row_is_located(read, row, message):
    with pytest.raises(RulenercError, match=f":6: error: .*{message}"):
        read(tsv([NAMED], "#Text=a", row))
