import csv
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.spans import Spans
from rulenerc.formats.output.corpora import write_corpora
from rulenerc.formats.stream import ReadOptions, read_corpus

TOKENIZED = ("conllu", "conllup", "iob1", "iob2", "bioes", "jsonl", "cg3", "apertium")
NESTING = ("conllu", "jsonl", "cg3", "apertium", "inline", "brat", "docbin")
AWKWARD = [
    "#",
    "_",
    "O",
    "-",
    "a b",
    "İ",
    "<",
    ">",
    "&amp;",
    "^",
    "$",
    "/",
    "\\",
    '"',
    "[",
    "+",
    "*",
    "1",
    ".",
    "é",
    "#x",
]


def content(corpus):
    tokens = corpus.tokens
    return tokens.first_readings("form").texts(), tokens.sentences.tolist(), corpus.annotation().spans.triples()


@settings(max_examples=25)
@given(st.lists(st.lists(st.tuples(st.sampled_from(AWKWARD), st.sampled_from(["O", "B-X", "I-X", "B-Y"])), min_size=1),
                min_size=1, max_size=4))  # fmt: skip
def test_tokens_and_entities_survive_every_tokenized_format(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("formats")
    records = ({"tokens": [form for form, _ in pairs], "tags": [tag for _, tag in pairs]} for pairs in sentences)
    (folder / "in").write_text("\n".join(map(json.dumps, records)))
    for to in TOKENIZED:
        write_corpora([folder / "in"], folder / to, to)
        assert content(read_corpus(folder / to)) == content(read_corpus(folder / "in")), to


@pytest.mark.parametrize("to", NESTING)
def test_nested_entities(cli, write, conllu, to):
    if to == "docbin":
        pytest.importorskip("spacy")
    write("in", conllu("1 Bank NER=B-ORG", "2 of NER=I-ORG", "3 Spain NER=I-ORG|NER.2=B-LOC", "4 won"))
    cli("convert", "in", "--to", to, "-o", output := "out.ann" if to == "brat" else "out")
    assert read_corpus(output).source.format == to
    assert read_corpus(output).annotation().spans.triples() == [(0, 3, "ORG"), (2, 3, "LOC")]
    cli("apply", "names.grammar", output, "-o", again := f"again{output[3:]}")
    assert read_corpus(again).annotation().spans.triples() == [(0, 1, "NE"), (2, 3, "NE")]
    cli("convert", "in", "--to", "iob2")
    assert "left out 1 overlapping" in cli.notices


def test_a_lexicons_fields_are_kept(cli, write, read, conllu):
    entities = Annotation(Spans.of([(0, 1, "LOC")]), fields={0: {"id": "Q|220", "name": "Ro ma\\"}})
    write("in", read(conllu("1 Rome")).retagged(entities))
    for to in ("conllu", "cg3", "apertium"):
        write("out", cli("convert", "in", "--to", to))
        assert cli("convert", "out", "--to", "csv").endswith(",Q|220,Ro ma\\\n")


def test_jsonl_changes_only_in_its_tags(cli, write):
    line = '{{"meta":{{"ner_tags":1}},"ner_tags":["{}"], "tokens":["\\u00c9"],"x":1.0}}\r\n\n'
    assert cli("apply", "names.grammar", write("in", line.format("B-PER"))) == line.format("B-NE")
    assert cli("apply", "names.grammar", write("in", '{"words": ["A"] }')) == '{"words": ["A"], "tags": ["B-NE"] }'


@pytest.mark.parametrize(
    ("line", "message"),
    [('{"tokens": ["a"], "tags": ["O"', "in:2: error: this is not valid JSON"), ('{"text": "a"}', "in:2: "),
     ('{"tokens": ["a", "b"], "tags": ["O"]}', "2 tokens, but 1 values"), ('{"tokens": ["\\ud800"]}', "in:2: "),
     ('{"tokens": ["a"], "tags": [0]}', "not the names of tags")],
)  # fmt: skip
def test_bad_jsonl(cli, write, line, message):
    assert message in cli("convert", write("in", '{"tokens": ["a"], "tags": ["O"]}\n' + line), "--to", "iob2", status=1)


def test_a_docbin_keeps_its_spacing_and_data(cli):
    spacy = pytest.importorskip("spacy")
    doc = spacy.blank("xx")("to  New\nYork")
    doc.user_data["note"], doc.cats = "kept", {"news": 1.0}
    spacy.tokens.DocBin(store_user_data=True, docs=[doc]).to_disk("in.spacy")
    cli("apply", "names.grammar", "in.spacy", "-o", "out.spacy")
    (out,) = spacy.tokens.DocBin(store_user_data=True).from_disk("out.spacy").get_docs(spacy.Vocab())
    assert (out.text, out.user_data, out.cats, out.ents[0].text) == (doc.text, doc.user_data, doc.cats, "New\nYork")
    assert ",4,12," in cli("convert", "out.spacy", "--to", "csv")
    Path("cut.spacy").write_bytes(Path("in.spacy").read_bytes()[:40])
    assert "not a complete spaCy DocBin" in cli("convert", "cut.spacy", status=1)


def table(output):
    return list(csv.DictReader(io.StringIO(output), delimiter="\t"))


@pytest.mark.parametrize(
    ("comment", "expected"),
    [("# note", [("İİ", 0, 2), ("Del", 3, 6), ("Ann", 7, 10), ("Oslo", 13, 17)]),
     ("# text = İİ  Del Ann's,  Oslo", [("İİ", 0, 2), ("Del", 4, 7), ("Ann", 8, 11), ("Oslo", 16, 20)])],
)  # fmt: skip
def test_offsets_within_a_sentence(cli, write, conllu, comment, expected):
    tokens = (
        "1 İİ NER=B-X", "2-3 Del", "2 De NER=B-X", "3 el NER=I-X", "4-5 Ann's SpaceAfter=No", "4 Ann NER=B-X", "5 's",
        "6 , SpaceAfter=No", "7 Oslo NER=B-X",
    )  # fmt: skip
    rows = table(cli("convert", write("in", conllu("1 first", "", comment, *tokens)), "--to", "tsv"))
    assert [(row["text"], int(row["start"]), int(row["end"])) for row in rows] == expected


def test_a_tables_columns(cli, write):
    lines = ["# newdoc id = d1", "# sent_id = s1", "1 Euskal euskal", "2 Herrian herri", "3 eta eta", "4 EAJk EAJ"]
    write("in", "\n".join(line if line[0] == "#" else line + " _" * 7 for line in lines))
    write("names.grammar", "language eu\nphase p\n    rule name: [capitalized]+ -> NE\n")
    assert cli("apply", "names.grammar", "in", "--to", "csv").splitlines() == [
        "document,sentence,text,base,type,rule,start,end,id,name",
        "d1,s1,Euskal Herrian,Euskal Herri,NE,name,0,14,,",
        "d1,s1,EAJk,EAJ,NE,name,19,23,,",
    ]


HOSTILE = ["=1+1", "@A1", '"x"\ty', "<script>alert(1)</script>"]


def test_text_stays_text_in_spreadsheets_and_pages(cli, write):
    write("in", json.dumps({"document": "<i>", "tokens": HOSTILE, "tags": ['B-X"><b>'] * 4}))
    assert [row["text"] for row in table(cli("convert", "in", "--to", "tsv"))] == ["'=1+1", "'@A1", '"x" y', HOSTILE[3]]
    parser, tags, texts = HTMLParser(), set(), []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    cli("convert", "in", "-o", "out.html")
    parser.feed(Path("out.html").read_text())
    assert tags == {"html", "head", "meta", "title", "style", "body", "main", "h2", "mark", "header"}
    assert {*HOSTILE, "<i>", 'X"><b> 4'} <= set(texts)


SAMPLES = {
    "ud-ewt.conllu": ("conllu", 25147, 0), "nerkor.conllup": ("conllup", 252, 2), "ieer.sgml": ("inline", 679, 62),
    "uner-ewt.iob2": ("columns", 25149, 966), "sec-filings.iob1.txt": ("columns", 41010, 1168),
    "wikigold.iob1.txt": ("columns", 39007, 3558), "basqueglue.jsonl": ("jsonl", 12936, 1221),
    "basque-ixa-tags.conll": ("conllx", 10096, 0), "basque.apertium": ("apertium", 1677, 0),
    "basque.cg": ("cg3", 1677, 0),
}  # fmt: skip


@pytest.mark.parametrize("name", SAMPLES)
def test_published_samples_are_read_tagged_and_written_back(cli, read, shared, name):
    path, encoding = shared / "samples" / name, "latin-1" if "ixa" in name else "utf-8"
    block = read_corpus(path, ReadOptions(encoding=encoding))
    assert (block.source.format, block.tokens.size, block.tokens.entities().size) == SAMPLES[name]
    cli("apply", "names.grammar", path, "--encoding", encoding, "-o", "tagged")
    tagged = read_corpus("tagged", ReadOptions(encoding=encoding))
    assert content(tagged)[:2] == content(block)[:2]
    assert set(tagged.tokens.entities().labels) == {"NE"}
    if name != "ieer.sgml":  # some of its entities end within a token
        assert (
            read(Path("tagged").read_bytes().decode(encoding)).retagged(block.annotation()).decode().encode(encoding)
            == path.read_bytes()
        )


def test_the_same_columns_give_the_same_entities(cli, shared):
    def found(path):
        cli("apply", "eu/eihera", path, "--to", "conllu", "-o", "found")
        return content(read_corpus("found"))

    expected = found(dev := shared / "corpora" / "eu" / "dev.conllu")
    assert len(expected[2]) > 1000
    for to in ("conllup", "jsonl", "cg3", "apertium"):
        cli("convert", dev, "--to", to, "-o", to)
        assert found(to) == expected, to
    assert found(shared / "samples" / "basque.cg") == found(shared / "samples" / "basque.apertium")
