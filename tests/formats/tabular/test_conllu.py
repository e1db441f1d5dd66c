import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.formats.chunks import is_utf8


def test_only_the_tags_change(cli, write, conllu):
    def corpus(first, second, third):
        return conllu(
            "# newdoc id = d", "# text = Ann's # _ New York", "1-2 Ann's SpaceAfter=No", f"1 Ann {first}", "2 's",
            "2.1 Gap", "3 #", "4 _ bare", f"5 New~York {second}", "", f"1 Bo {third}",
        )  # fmt: skip

    before = corpus("_", "bare|SpaceAfter=No", "A=1|NER=B-PER|NER.id=7|Z")
    after = corpus("NER=B-NE", "bare|SpaceAfter=No|NER=B-NE", "A=1|NER=B-NE|Z")
    assert cli("apply", "names.grammar", write("in", before)) == after
    assert "replaced" in cli.notices


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n\n", "\n \t\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n\n\n"),
        lambda text: text.replace("\t", "  "),
    ],
)
def test_files_as_people_save_them(cli, write, read, conllu, spoil):
    plain, tagged = (conllu("1 in", f"2 Rome {tag}", "", f"1 Oslo {tag}") for tag in ("_", "NER=B-NE"))
    assert read(spoil(plain)).sentences == [["in", "Rome"], ["Oslo"]]
    assert cli("apply", "names.grammar", write("in", spoil(plain))) == spoil(tagged)


@pytest.mark.parametrize("key", ["NER=", "name=", "NE=", "ner=", "Entity=", ""])
def test_tags_are_found_under_any_key(read, conllu, key):
    seen = read(conllu(f"1 New SpaceAfter=No|{key}B-LOC", f"2 York {key}I-LOC|bare", f"3 is {key}O|Gloss=I-said"))
    assert seen.entities == [("New York", "LOC")]


def test_an_entity_may_open_with_i(read, conllu):
    seen = read(conllu("1 Ann NER=I-PER", "2 Oslo NER=I-LOC", "", "1 Rome NER=I-LOC"))
    assert seen.entities == [("Ann", "PER"), ("Oslo", "LOC"), ("Rome", "LOC")]


def test_two_keys_get_a_message(cli, write, conllu):
    write("in", conllu("1 Ann NER=B-PER|name=B-ORG"))
    assert "both NER and name" in cli("convert", "in", "--to", "iob2", status=1)
    assert cli("convert", "in", "--to", "iob2", "--gold-key", "name") == "Ann\tB-ORG\n\n"


def test_writing_beside_gold_tags_still_reads_them(cli, write, conllu):
    write("copy.grammar", "phase p\n    keep @input\n")
    tagged = cli("apply", "copy.grammar", write("in", conllu("1 Ann name=B-PER")), "--key", "PRED")
    assert tagged == conllu("1 Ann name=B-PER|PRED=B-PER")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("2\tb\t_\t_", "expected 10 fields, found 4"), ("x\tb" + "\t_" * 8, "not a token's number"),
     ("2-\tb" + "\t_" * 8, "not a token's number"), ("2.0\tb" + "\t_" * 8, "not a token's number"),
     ("2\t" + "\t_" * 8, "a field is empty")],
)  # fmt: skip
def test_a_malformed_line_is_located(cli, write, conllu, line, cause):
    message = cli("convert", write("in.conllu", conllu("# c", "1 a") + line + "\n"), status=1)
    assert message.startswith("in.conllu:3: error:")
    assert cause in message


IXA = """1\tBilboko\tBilbo\tIZE\tIZE_LIB\tPLU-|GEL|NUMS|MUGM\t2\tncmod\t_\t_
2\tetxearen_aurkako\tetxe\tIZE\tIZE_ARR\tGEN_aurka_GEL\t0\tROOT\t_\t_
3\t.\t.\tPUNT\tPUNT_PUNT\t_\t2\tPUNC\t_\t_
"""


def test_ixa_tags_are_recognized_and_mapped(cli, write, read):
    seen = read(IXA)
    assert (seen.format, seen["upos"], seen["xpos"][0]) == ("conllx", ["PROPN", "NOUN", "PUNCT"], "IZE_LIB")
    assert seen["feats"] == ["Case=Loc|Definite=Def|NameType=Geo|Number=Sing", "Case=Loc", "_"]
    assert read(IXA, tagset="none")["upos"] == ["IZE", "IZE", "PUNT"]
    assert cli("apply", "names.grammar", write("in", IXA)) == IXA.replace("ncmod\t_\t_", "ncmod\t_\tNER=B-NE")
    assert "with the tagset ixa" in cli.notices
    assert "\tetxe\tNOUN\tIZE_ARR\tCase=Loc\t0\tROOT" in cli("convert", "in", "--to", "conllu")


def test_a_tagset_of_ones_own(tmp_path, read):
    (tmp_path / "map.yaml").write_text("IZE GEL: propn Case=Gen\nIZE: [NOUN, Number=Sing]\n")
    seen = read(IXA, tagset=str(tmp_path / "map.yaml"))
    assert (seen["upos"], seen["feats"][0]) == (["PROPN", "NOUN", "_"], "Case=Gen|Number=Sing")


@pytest.mark.parametrize(
    ("content", "expected"),
    [("A: NOUN\nB: NUON\n", "map.yaml:2: error: 'NUON' is neither"), ("A: NOUN ADJ\n", "two parts of speech"),
     ("- A\n", "must contain lines such as"), ("A: {b: c}\n", "map.yaml:1")],
)  # fmt: skip
def test_a_bad_tagset_is_located(cli, write, content, expected):
    assert expected in cli("convert", write("in", IXA), "--tagset", write("map.yaml", content), status=1)


@given(st.lists(st.sampled_from(b"a\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xe1\xed\xf0\xf4\xf5"), max_size=5), st.text())
def test_utf8_is_checked_as_python_does(odd, text):
    for data in (bytes(odd), text.encode() + bytes(odd), bytes(odd) + text.encode() * 40):
        assert is_utf8(data) == (data.decode(errors="ignore").encode() == data)
    for before in (*range(60, 70), *range(124, 134)):  # it reads 64 bytes at a time
        assert (
            is_utf8(b"a" * before + bytes(odd))
            == is_utf8(b"a" * before + bytes(odd) + b"a" * 70)
            == is_utf8(bytes(odd))
        )
