import json
import sys
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.formats import chunks
from rulenerc.formats.preprocess import taggers
from rulenerc.formats.stream import ReadOptions, map_blocks


def entities(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Mr. J. Smith's firm, AT&T Corp., won. It paid $3.50!",
         "Mr. J. Smith 's firm , AT&T Corp. , won .|It paid $ 3.50 !"),
        ('"Why?" he said. "No." (See www.x.org/a.) Go', '" Why ? " he said .|" No . "|( See www.x.org/a . )|Go'),
        ("BBK-ko 2003. urtean İzmir'de, 1-31 U.S. firms", "BBK-ko 2003 . urtean İzmir'de , 1 - 31 U.S. firms"),
        ("A title\r\n \r\nIn New\r\nYork now", "A title|In New York now"),
        ("A title\nThen" + " word" * 40, "A title|Then" + " word" * 40),
    ],
)  # fmt: skip
def test_the_built_in_tokenizer(read, raw, expected):
    seen = read(raw)
    assert (seen.format, "|".join(map(" ".join, seen.sentences))) == ("text", expected)


def test_lines_are_paragraphs_on_request(read):
    assert read("In New\nYork now\n", format="lines").sentences == [["In", "New"], ["York", "now"]]


@pytest.mark.parametrize(
    "raw",
    [
        "I saw a U-turn",
        "Take vitamin O\nor not, as you like.",
        "# A title\n\nSome words.",
        "1 cup of milk\n2 eggs\n",
        "a < b and x^2/y costs $5",
        "\tIndented text.\n\tAnd more.",
        "Use ^a/b$ here.",
        "John Smith sent an e-mail\nParis got the e-mail",
        "Paris o New York?",
        "Roma o Milano\nParis o Lyon\nBilbo o Donostia",
        "Send e-mail\nNo U-turn\nRead e-books",
        "Take vitamin O",
        "Paris,\nLondon,\nRome.",
        "JOHN SMITH\nNEW YORK\nSAN DIEGO",
        "Ann Lee UK\nJohn Smith USA\nBo Li PRC",
    ],
)
def test_prose_is_not_taken_for_another_format(read, raw):
    assert read(raw).format == "text"


@pytest.mark.parametrize(
    "lines",
    ["Ann B-PER", "Ann NNP O", "Ann b-per\nis o", "Ann B-person\nLee I-person", "New York B-LOC\nis O", "Ann\to",
     "Dr.\nAnn\ncame\n.", "Ann PROPN\nran VERB\nfar ADV", "Ann ann PROPN B-PER\nis be AUX O"],
)  # fmt: skip
def test_short_column_files_are_not_taken_for_prose(read, lines):
    assert read(lines).format == "columns"


RAW = "in  İİİ  and 😀 " + unicodedata.normalize("NFD", "é Iruñea") + " or\r\n\r\nto  New\r\nYork."


@pytest.mark.parametrize("tagger", ["none", "spacy:blank:xx"])
def test_offsets_point_into_the_original_text(cli, write, tagger):
    if tagger != "none":
        pytest.importorskip("spacy")
    found = entities(cli("apply", "names.grammar", write("in", RAW), "--tagger", tagger, "--to", "entities-jsonl"))
    assert [entity["base"] for entity in found] == ["İİİ", "Iruñea", "New York"]
    assert [RAW[entity["start"] : entity["end"]] for entity in found] == [entity["text"] for entity in found]
    write("out", cli("apply", "names.grammar", "in", "--tagger", tagger))
    again = entities(cli("convert", "out", "--to", "entities-jsonl"))
    assert [(entity["start"], entity["end"]) for entity in again] == [(each["start"], each["end"]) for each in found]


def test_raw_text_becomes_conllu(cli, write, conllu):
    assert cli("apply", "names.grammar", write("in", "to  Oslo.\n")) == conllu(
        "# newdoc id = in", "# sent_id = 1", "# text = to  Oslo.", "1 to TokenRange=0:2",
        "2 Oslo SpaceAfter=No|TokenRange=4:8|NER=B-NE",
        "3 . TokenRange=8:9", "",
    )  # fmt: skip


def test_offsets_and_numbers_run_on_through_a_long_text(cli, write):
    raw = "é is in Oslo.\n\n" * 40_000
    assert len(raw) > 2 * chunks.BLOCK_BYTES / 8
    last = entities(cli("apply", "names.grammar", write("in", raw), "--to", "entities-jsonl"))[-1]
    assert (last["sentence"], last["start"]) == ("40000", raw.rindex("Oslo"))


def test_a_grammar_that_needs_a_tagger_says_so(cli, write):
    write("g.grammar", 'phase p\n    rule r: [upos = PROPN] | "Oslo" -> NE\n')
    message = cli("apply", "g.grammar", write("in", "To Oslo."), status=1)
    assert all(word in message for word in ("UPOS", "--tagger udpipe:", "https://", "pip install"))
    assert "NER=B-NE" in cli("apply", "g.grammar", "in", "--tagger", "none")


@pytest.mark.parametrize(("tool", "module"), [("udpipe", "ufal.udpipe"), ("spacy", "spacy"), ("stanza", "stanza")])
def test_a_missing_extra_names_the_install_command(cli, write, monkeypatch, tool, module):
    monkeypatch.setitem(sys.modules, module, None)
    message = cli("convert", write("in", "To Oslo."), "--tagger", f"{tool}:x", status=1)
    assert f"{tool}>=" in message.partition("run: ")[2]


def test_udpipe(cli, write, read, shared):
    pytest.importorskip("ufal.udpipe")
    tagger, raw = f"udpipe:{shared}/models/en.udpipe", "İ  didn't see  London.\n\nShe visited  Paris."
    write("g.grammar", "phase p\n    rule r: [lemma in {see, visit}] < [upos = PROPN] -> LOC\n")
    found = entities(cli("apply", "g.grammar", write("in", raw), "--tagger", tagger, "--to", "entities-jsonl"))
    assert [raw[entity["start"] : entity["end"]] for entity in found] == ["London", "Paris"]
    write("tokens", "She O\nvisited O\nParis O\n")
    assert cli("apply", "g.grammar", "tokens", "--tagger", tagger) == "She O\nvisited O\nParis B-LOC\n"
    write("bare.conllu", "# note\n" + cli("convert", "tokens", "--to", "conllu"))
    filled = cli("convert", "bare.conllu", "--tagger", tagger)
    assert (filled[:6], read(filled)["upos"]) == ("# note", ["PRON", "VERB", "PROPN"])
    assert "not a UDPipe 1 model" in cli("convert", "in", "--tagger", "udpipe:in", status=1)


def test_stanza_and_multiword_tokens(cli, write, monkeypatch):
    def token(start, end, *forms):
        words = [SimpleNamespace(text=form, lemma=form, upos="X", xpos=None, feats=None) for form in forms]
        return SimpleNamespace(start_char=start, end_char=end, words=words)

    sentence = SimpleNamespace(tokens=[token(0, 3, "de", "el"), token(4, 7, "Rio")])
    pipeline = SimpleNamespace(bulk_process=lambda texts: [SimpleNamespace(sentences=[sentence]) for _ in texts])
    monkeypatch.setitem(sys.modules, "stanza", SimpleNamespace(Pipeline=lambda *_, **__: pipeline))
    rows = [line.split("\t") for line in cli("convert", write("in", "del  Rio"), "--tagger", "stanza:es").splitlines()]
    taggers.load_tagger.cache_clear()
    assert [(row[0], row[1], row[9]) for row in rows[3:-1]] == [
        ("1-2", "del", "TokenRange=0:3"), ("1", "de", "_"), ("2", "el", "_"), ("3", "Rio", "TokenRange=5:8"),
    ]  # fmt: skip


MUC = """<DOC>
<DOCNO> N1 </DOCNO>
<TEXT>
at <ENAMEX TYPE="ORG"><ENAMEX type=LOC>Oslo</ENAMEX> R&amp;D</ENAMEX> in <TIMEX TYPE="DATE">May</TIMEX>-june
</TEXT>
</DOC>
"""


def test_inline_markup(cli, write, read):
    seen = read(MUC)
    assert (seen.sentences, seen.block.document_ids()) == ([["at", "Oslo", "R&D", "in", "May-june"]], ["N1"])
    assert seen.entities == [("Oslo R&D", "ORG"), ("Oslo", "LOC"), ("May-june", "DATE")]
    assert seen.text == "at Oslo R&D in May-june\n\n\n"
    found = entities(cli("convert", write("in", MUC), "--to", "entities-jsonl"))
    assert [entity["text"] for entity in found] == ["Oslo R&D", "Oslo", "May"]
    assert [MUC[entity["start"] : entity["end"]] for entity in found] == ["Oslo</ENAMEX> R&amp;D", "Oslo", "May"]
    line = 'at <ENAMEX TYPE="NE">Oslo R&amp;D</ENAMEX> in <ENAMEX TYPE="NE">May-june</ENAMEX>'
    assert cli("apply", "names.grammar", "in") == MUC.replace(MUC.splitlines()[3], line)


def test_ieer_markup_stays_so(cli, write):
    marked = 'to <b_enamex type="{}">Oslo<e_enamex>.'
    assert cli("apply", "names.grammar", write("in", marked.format("LOCATION"))) == marked.format("NE")


@pytest.mark.parametrize(
    ("markup", "message"),
    [('a\n<ENAMEX TYPE="X">b', "never closed"), ('<ENAMEX TYPE="X">a\n</TIMEX>', "has no matching"),
     ("\n<ENAMEX >a", "no TYPE")],
)  # fmt: skip
def test_broken_markup_is_located(read, markup, message):
    with pytest.raises(RulenercError, match=f":2: error: .*{message}"):
        read(markup)


STANDOFF = "T1\tNE 0 3\tİda\nT2\tLOC 9 12;13 17\tNew York\nR1\tIn Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\tsure\n"


def test_brat_keeps_what_is_found_again(cli, write):
    write("a.txt", "İda  saw New York")
    write("a.ann", STANDOFF)
    for name in ("a.txt", "a.ann"):
        assert cli("convert", name, "--to", "iob2") == "-DOCSTART-\tO\n\nİda\tB-NE\nsaw\tO\nNew\tB-LOC\nYork\tI-LOC\n\n"
    cli("apply", "names.grammar", "a.ann", "-o", "b.ann")
    assert Path("b.ann").read_text() == "T1\tNE 0 3\tİda\n#1\tAnnotatorNotes T1\tsure\nT3\tNE 9 17\tNew York\n"
    assert Path("b.txt").read_text() == "İda  saw New York"
    assert "overwrite an input" in cli("apply", "names.grammar", "a.txt", "-o", "a.ann", status=1)


@pytest.mark.parametrize(("text", "start"), [("\ufeffa\nBo", 2), ("\ufeffa\nBo", 3), ("a\r\nBo", 2), ("a\r\nBo", 3)])
def test_brat_as_windows_saves_it(cli, write, text, start):
    write("a.txt", text)
    write("a.ann", f"\ufeffT1\tPER {start} {start + 2}\tBo\r\n")
    assert cli("convert", "a.ann", "--to", "iob2") == "-DOCSTART-\tO\n\na\tO\n\nBo\tB-PER\n\n"


def test_brat_offsets_are_checked(cli, write):
    write("a.txt", "İda saw New York")
    assert "a.ann:2: error: the text has 'ew  ork'" in cli("convert", write("a.ann", STANDOFF), status=1)


def test_brat_for_raw_text(cli, write):
    cli("apply", "names.grammar", write("a.txt", "to New\nYork."), "-o", "a.ann")
    assert Path("a.ann").read_text() == "T1\tNE 3 6;7 11\tNew York\n"
    assert "New\tB-NE\nYork\tI-NE" in cli("convert", "a.ann", "--to", "iob2")
    write("b.txt", "precious")
    assert "a different text" in cli("apply", "names.grammar", "a.txt", "-o", "b.ann", status=1)
    assert (Path("b.txt").read_text(), Path("b.ann").exists()) == ("precious", False)


@pytest.mark.parametrize(
    "rest", ["", ', "x": {"tags": ["B-X"]}', ', "x\\"tags": ["B-X"]', ', "x": "tags"', ', "lemmas": ["a\\u0000b"]']
)
def test_jsonl_changes_only_its_own_list_of_tags(cli, write, read, rest):
    text = f'{{"id": 7.0, "tokens": ["Ann"], "tags": ["O"]{rest} }}\r\n'
    tagged = cli("apply", "names.grammar", write("in", text), "--key", "tags")
    assert tagged == text.replace('"O"', '"B-NE"')
    seen = read(tagged)
    assert (seen.block.sentence_ids(), seen["lemma"]) == (["7"], ["a\0b" if "lemmas" in rest else "_"])


def test_a_trigger_goes_with_its_event_and_an_equivalence_keeps_its_other_members(cli, write):
    write("a.txt", "Ann met Bo and her. it rained\n")
    stays = "T1\tNE 0 3\tAnn\nT2\tNE 8 10\tBo\nT5\tRain 23 29\trained\nE2\tRain:T5\n"
    goes = "T3\tNE 15 18\ther\nT4\tMeet 4 7\tmet\nE1\tMeet:T4 Who:T3\nA1\tNegated E1\n*\tSame T1 T3\n"
    cli("apply", "names.grammar", write("a.ann", f"{stays}{goes}*\tEquiv T1 T3 T2\n"), "-o", "b.ann")
    assert Path("b.ann").read_text() == f"{stays}*\tEquiv T1 T2\n"


def test_the_first_entity_with_a_gap_is_located(cli, write):
    write("a.txt", "North and South Korea\n")
    cli("convert", write("a.ann", "T1\tLOC 10 21\tSouth Korea\nT2\tLOC 0 5;16 21\tNorth Korea\n"), "--to", "tsv")
    assert "a.ann:2: warning: an entity in several fragments" in cli.notices


@pytest.mark.parametrize("memory", ["", "memory again = names of @p\nphase q\n    rule again: again -> NE\n"])
def test_many_inline_documents_give_the_same_in_any_chunks(memory, cli, write, monkeypatch):
    body = "<PER>Ann Lee</PER> left. We saw <ORG><LOC>Oslo</LOC> Bank</ORG> &amp; Bo.\n" * 9
    write("in.sgml", "".join(f"<DOC>\n<DOCNO> {number} </DOCNO>\n{body}</DOC>\n" for number in range(1000)))
    write("g.grammar", f"phase p\n    rule name: [capitalized]+ -> NE\n{memory}")
    whole = cli("apply", "g.grammar", "in.sgml", "--to", "tsv")
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 160_000)
    assert (
        len(list(map_blocks("in.sgml", id, ReadOptions(), bool(memory)))) > 2
        and cli("apply", "g.grammar", "in.sgml", "--to", "tsv") == whole
    )
