"""The layouts and tag schemes of published corpora, each with the same two sentences."""

import random
from pathlib import Path

import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.formats import chunks, sources
from rulenerc.formats.output.saving import save_annotation
from rulenerc.formats.stream import ReadOptions, map_blocks, read_corpus

SENTENCES = [["Ann", "May", "Lee", "left", ","], ["in", "Oslo", '"', "#"]]
ENTITIES = [("Ann May Lee", "PER"), ("Oslo", "LOC")]
IOB2 = "B-{0} I-{0} I-{0} O O O B-{1} O O"
KEEP = "phase p\n    keep all @input\n"
HIPE = "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-FINE-LIT NE-FINE-METO NE-FINE-COMP NE-NESTED NEL-LIT NEL-METO MISC\n"


def layout(row, tags=IOB2, header="", before="", after="\n", quote=lambda form: form, first_row=None):
    """Returns a function from the two labels to a file. `s` numbers a row's sentence, and `n` its token."""

    def text(*labels):
        lines, values = [header], iter(tags.format(*labels).split())
        for s, sentence in enumerate(SENTENCES, 1):
            lines.append(before.format(s=s))
            for n, form in enumerate(sentence):
                template, end = first_row if first_row and not n else row, "EndOfSentence" * (form in ",#") or "_"
                lines.append(template.format(s=s, n=n, id=n + 1, form=quote(form), tag=next(values), end=end))
            lines.append(after)
        return "".join(lines)

    return text


def csv_cell(form):
    return {",": '","', '"': '""""'}.get(form, form)


def multinerd(*labels):
    text = layout("{n}\t{form}\t{tag}\n")(*labels)
    return text.replace(f"Ann\tB-{labels[0]}", f"Ann\tB-{labels[0]}\tbn:01n\tQ1\t7\tAnn Lee\tA person who left.")


PLAIN = "{form} {tag}\n"
KAGGLE = {"header": "Sentence #,Word,POS,Tag\n", "first_row": "Sentence: {s},{form},NN,{tag}\n", "after": ""}
LAYOUTS = {
    "bmes": layout(PLAIN, "B-{0} M-{0} E-{0} O O O S-{1} O O"),
    "bmewo": layout(PLAIN, "B-{0} M-{0} E-{0} O O O W-{1} O O"),
    "ioe2": layout(PLAIN, "I-{0} I-{0} E-{0} O O O E-{1} O O"),
    "position last": layout(PLAIN, "{0}-B {0}-I {0}-I O O O {1}-B O O"),
    "naver": layout("{id}\t{form}\t{tag}\n", "{0}_B {0}_I {0}_I - - - {1}_B - -"),
    "few-nerd": layout("{form}\t{tag}\n", "{0} {0} {0} O O O {1} O O"),
    "tag first": layout("{tag}\t{form}\n"),
    "tag first, with spaces": layout("{tag} {form}\n"),
    "wikiann": layout("en:{form}\t{tag}\n"),
    "multiconer": layout("{form} _ _ {tag}\n", before="# id 5f-{s}\tdomain=en\n"),
    "multinerd": multinerd,
    "germeval": layout("{id}\t{form}\t{tag}\tO\n", before="#\thttp://example.org\t[2009-10-17]\t\n"),
    "finer": layout("{form}\t{tag}\tO\n", header="<HEADLINE>\t\t\n\t\t\n", after="\t\t\n<BODY>\t\t\n\t\t\n"),
    "sentence numbers": layout("{s}\t{form}\t{tag}\n", after=""),
    "sentence and token numbers": layout("s{s} {id} {form} {tag}\n", after=""),
    "titles": layout("{s}\t{form}\t{tag}\n", header="sentence_id\twords\tlabels\n", after=""),
    "a title above the titles": layout("{form}\t{tag}\n", header="Names, 2020\n\nWord\tNER tag\n"),
    "an unknown title": layout("{form}\t{tag}\n", header="Wort\tTag\n"),
    "pandas' index": layout("{n}\t{s}\t{form}\t{tag}\n", header="\tid\ttoken\tner\n", after="",
                            quote=lambda form: form.replace('"', '""""')),
    "kaggle": layout(",{form},NN,{tag}\n", quote=csv_cell, **KAGGLE),
    "kaggle with tabs": layout("\t{form}\tNN\t{tag}\n",
                               **{key: text.replace(",", "\t") for key, text in KAGGLE.items()}),
    "csv": layout("{form},{tag}\r\n", quote=csv_cell, after=",\r\n"),
    "csv with semicolons": layout('"{form}";"{tag}"\n', header='"token";"label"\n',
                                  quote=lambda form: form.replace('"', '""')),
    "finer in quotes": layout('"{form}","{tag}","O"\n', header='"<HEADLINE>","",""\n', after='"","",""\n',
                              quote=lambda form: form.replace('"', '""')),
    "a bar on each line": layout("{form}|{tag}\n", quote=csv_cell),
    "hipe": layout("{form}\t{tag}\tO\t_\t_\t_\t_\tNIL\t_\t{end}\n", header=HIPE.replace(" ", "\t"), after=""),
    "ontonotes": layout(
        "nw/x 0 {n} {form} NN (S*) - - - - {tag}  (ARG0*) -\n", "({0}* * *) * * * ({1}) * *",
        header="#begin document (nw/x); part 000\n", first_row="nw/x 0 {n} {form} NN * - - - - {tag} -\n",
    ),
    "bars": layout("{form}|NN|{tag} "),
    "slashes": layout("{form}/{tag} ", "{0} {0} {0} O O O {1} O O"),
}  # fmt: skip
each_layout = pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)


@each_layout
@pytest.mark.filterwarnings("error")
def test_a_layout_is_read_kept_and_written(cli, write, read, text):
    seen = read(text("PER", "LOC"))
    assert (seen.sentences, seen.entities) == (SENTENCES, ENTITIES)
    assert cli("apply", write("keep.grammar", KEEP), write("in", text("PER", "LOC"))) == text("PER", "LOC")
    assert cli("apply", "names.grammar", "in") == text("NE", "NE")
    assert read(cli("convert", "in", "--to", "conllu")).entities == ENTITIES


@each_layout
def test_blocks_give_what_the_whole_file_does(cli, write, monkeypatch, text):
    once = text("PER", "LOC")
    write("in", once + once[once.rfind("\n", 0, once.index("Ann")) + 1 :] * 60)
    whole = cli("convert", "in", "--to", "conllu"), cli("apply", "names.grammar", "in")
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 700)
    monkeypatch.setattr(sources, "PIECE_BYTES", 700)
    assert (cli("convert", "in", "--to", "conllu"), cli("apply", "names.grammar", "in")) == whole
    assert whole[0].count("NER=B-LOC") == 61


def edits_read_back(path, seed, edits=6):
    choose = random.Random(seed)
    for _ in range(edits):
        corpus = read_corpus(path)
        start = choose.randrange(4)
        entities = corpus.annotation().replaced(start, choose.randint(start + 1, 4), choose.choice(["PER", "ORG", ""]))
        save_annotation(corpus, entities, path)
        assert sorted(read_corpus(path).annotation().keys()) == sorted(entities.keys())


@pytest.mark.parametrize("name", ["bmes", "naver", "tag first", "kaggle", "hipe", "ontonotes", "germeval", "bars"])
def test_any_edits_read_back(cli, write, name):
    edits_read_back(write("in", LAYOUTS[name]("PER", "LOC") * 3), 1)


def test_tags_without_types(cli, write, read):
    text = layout("{form}\t{tag}\n", "B I I O O O B O O")()
    assert read(text).entities == [("Ann May Lee", "ENTITY"), ("Oslo", "ENTITY")]
    assert cli("apply", "names.grammar", write("in", text.replace("Oslo\tB", "Oslo\tO"))) == text
    assert "2 entity labels" in cli.notices


def test_labels_with_spaces(cli, write, read):
    text = "-DOCSTART- -X- O\n" + layout("{form} -X- _ {tag}\n")("First~Name", "Place~of~Birth").replace("~", " ")
    assert read(text).entities == [("Ann May Lee", "First Name"), ("Oslo", "Place of Birth")]
    kept = write("keep.grammar", 'phase p\n    rule r: "left" -> X\n    keep all @input\n')
    assert cli("apply", kept, write("in", text)) == text.replace("left -X- _ O", "left -X- _ B-X")
    with pytest.raises(RulenercError, match=":1: error: expected 2 fields"):
        read("Ann B-PER Q42\nis O\nhere O\n")


@pytest.mark.parametrize(("blank", "form"), [(" \tO", " "), ("\tO", ""), ("  O", " "), ("\u3000\tO", "\u3000")])
def test_a_blank_token(cli, write, read, blank, form):
    text = f"to\tO\n{blank}\nAnn\tB-PER\n!\tO\n"
    assert (read(text).sentences, read(text).entities) == ([["to", form, "Ann", "!"]], [("Ann", "PER")])
    assert cli("apply", "names.grammar", write("in", text)) == text.replace("PER", "NE")
    for to in ("conllu", "iob2", "jsonl", "cg3", "apertium", "inline", "tagged-text"):
        seen = read(cli("convert", "in", "--to", to))
        assert seen.entities == [("Ann", "PER")]


NESTED = {
    "stacked": "Oslo B-ORG|B-LOC\nCity I-ORG|I-LOC\nBank I-ORG\nis O\nit O\n",
    "stacked, in BILOU": "Oslo B-ORG|B-LOC\nCity I-ORG|L-LOC\nBank L-ORG\nis O\nit O\n",
    "a column for each level": "Oslo B-ORG B-LOC\nCity I-ORG I-LOC\nBank I-ORG O\nis O O\nit O O\n",
}


@pytest.mark.parametrize("text", NESTED.values(), ids=NESTED)
def test_nested_entities(cli, write, read, text):
    assert read(text).entities == [("Oslo City Bank", "ORG"), ("Oslo City", "LOC")]
    rules = 'phase a\n    rule o: "Oslo" [] [] -> X\nphase b\n    rule i: "Oslo" [] -> Y\n'
    rules += "phase c\n    keep all @a\n    keep all @b\n"
    found = cli("apply", write("nested.grammar", rules), write("in", text))
    assert found == text.replace("ORG", "X").replace("LOC", "Y")
    assert read(cli("apply", "names.grammar", "in")).entities == [("Oslo City Bank", "NE")]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [("B-LOC|B-ORG I-ORG I-ORG", [("a b c", "ORG"), ("a", "LOC")]),
     ("B-X I-X|B-Y I-Y", [("a b", "X"), ("b c", "Y")]),
     ("B-X|B-X I-X|I-X I-X", [("a b c", "X"), ("a b", "X")]),
     ("B-P|B-pf I-P|B-ps I-P|I-ps|B-g_", [("a b c", "P"), ("a", "pf"), ("b c", "ps"), ("c", "g_")]),
     ("(X(Y* *) (Z*))", [("a b c", "X"), ("a b", "Y"), ("c", "Z")])],
)  # fmt: skip
def test_entities_that_share_tokens(read, tags, expected):
    assert read("".join(f"{form}\t{tag}\n" for form, tag in zip("abc", tags.split(), strict=True))).entities == expected


def test_the_innermost_level_may_come_first(read):
    text = "her\tO\tB-FAC\tO\t\nfather\tB-PER\tI-FAC\tO\t\n's\tO\tI-FAC\tO\t\nis\tO\tO\tO\t\n"
    assert read(text).entities == [("her father 's", "FAC"), ("father", "PER")]


def test_further_fields_stay_and_are_counted(cli, write, read):
    text = multinerd("PER", "LOC")
    assert read(
        cli("apply", write("none.grammar", 'phase p\n    rule r: "in" -> X\n'), write("in", text))
    ).entities == [("in", "X")]
    cli("convert", "in", "--to", "jsonl")
    assert "1 line end with further columns" in cli.notices


def test_a_second_opinion_is_not_taken_for_nesting(read):
    text = "Ann B-PER B-PER\nLee I-PER I-PER\nin O O\nNew B-LOC O\nYork I-LOC B-LOC\n"
    with pytest.raises(RulenercError, match=r"both 2 and 3(?s:.*)--fields form,ner,nested"):
        read(text).entities  # noqa: B018
    with pytest.raises(RulenercError, match="both 2 and 3"):
        read("Ann B-PER B-NE\nin O O\nRome B-LOC O\nor O O\nOslo B-LOC O\n\n" * 10).entities  # noqa: B018
    assert len(read(text, fields=("form", "ner", "nested")).entities) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"), [("*) ", "* ", ":2: .*not closed"), ("(PER*", "*", ":4: .*closes no")]
)
def test_an_unmatched_bracket_is_located(read, old, new, message):
    with pytest.raises(RulenercError, match=message):
        read(LAYOUTS["ontonotes"]("PER", "LOC").replace(f"- {old}", f"- {new}")).entities  # noqa: B018


def test_hipes_flags_and_columns(cli, write, read):
    rows = ["# hipe2022:document_id = d1", "St B-org O O O O B-loc _ _ NoSpaceAfter",
            ". I-org O O O O I-loc _ _ EndOfSentence",
            "Jo I-org B-loc O O O O _ _ EndOfSentence", "is O O O O O O _ _ _"]  # fmt: skip
    text = HIPE + "\n".join(rows)
    seen = read(text)
    assert (seen.sentences, seen.block.document_ids()) == ([["St", "."], ["Jo"], ["is"]], ["d1"])
    assert (seen.entities, read(text, gold_key="NE-COARSE-METO").entities) == (
        [("St . Jo", "org"), ("St .", "loc")], [("Jo", "loc")],
    )  # fmt: skip
    converted = read(cli("convert", write("in", text), "--to", "conllu"))
    assert (converted.entities, converted.text) == (seen.entities, "St. Jo\nis\n")
    assert "1 value of column NE-COARSE-METO" in cli.notices


def test_a_column_of_documents(cli, write, monkeypatch):
    write("in", "doc_id,sent_id,token,tag\n" + "".join(f"d{n // 100},{n // 2},w,O\n" for n in range(300)))
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 200)
    monkeypatch.setattr(sources, "PIECE_BYTES", 200)
    for whole_documents in (False, True):
        blocks = [block for block, _ in map_blocks("in", lambda _: None, ReadOptions(), whole_documents)]
        assert [name for block in blocks for name in block.document_starts().values()] == ["d0", "d1", "d2"]
        assert [name for block in blocks for name in block.sentence_ids()] == list(map(str, range(150)))


def test_what_a_spreadsheet_adds(read):
    assert read("sep=;\nAnn;B-PER\nis;O\n").sentences == [["Ann", "is"]]
    assert read("sentence,word,tag\n1,Ann,B-PER\n,,\n1,Lee,I-PER\n").entities == [("Ann Lee", "PER")]
    with pytest.raises(RulenercError, match=":1: error: the first row has only one value"):
        read("Report,\nAnn,B-PER\nis,O\nhere,O\n")


def test_csv_gets_a_column_and_quotes(cli, write, read):
    write("in", 'sentence,word\n1,Ann\n1,","\n2,is\n')
    assert cli("apply", "names.grammar", "in") == 'sentence,word,NER\n1,Ann,B-NE\n1,",",O\n2,is,O\n'
    assert read('Ann,"B-a,""b"""\nis,O\n').entities == [("Ann", 'a,"b"')]


@pytest.mark.parametrize(("row", "message"), [('",O', "quote is not closed"), (",,O", "expected 2 fields, found 3")])
def test_a_broken_row_of_csv_is_located(read, row, message):
    with pytest.raises(RulenercError, match=f":4: error: .*{message}"):
        read(f"word,tag\nAnn,B-PER\nis,O\n{row}\nhere,O\n")


def test_tags_that_are_numbers(cli, write):
    write("in", "token\tner_tags\nAnn\t1\nis\t0\nBo\t0\n")
    assert "--labels" in cli("convert", "in", "--to", "jsonl", status=1)
    options = ReadOptions(labels=("O", "B-PER", "B-NE"))
    corpus = read_corpus("in", options)
    assert corpus.annotation().spans.triples() == [(0, 1, "PER")]
    save_annotation(corpus, corpus.annotation().replaced(2, 3, "NE"), "in")
    assert Path("in").read_text() == "token\tner_tags\nAnn\t1\nis\t0\nBo\t2\n"
    with pytest.raises(RulenercError, match="B-X has no number"):
        save_annotation(corpus, corpus.annotation().replaced(2, 3, "X"), "in")


def test_words_with_their_tags(cli, write, read):
    seen = read("-DOCSTART-|-X-|O\n\nAnn|NNP|I-PER a|b|SYM|O\n\n-DOCSTART-|-X-|O\n||SYM|O\n")
    assert (seen.sentences, seen.documents, seen["xpos"]) == ([["Ann", "a|b"], ["|"]], [0, 2, 3], ["NNP", "SYM", "SYM"])
    assert cli("convert", write("in", "New York\tB-LOC\nis\tO\n"), "--to", "tagged-text") == "New_York|B-LOC is|O\n"
    with pytest.raises(RulenercError, match=":2: error: 'here' lacks a field"):
        read("Ann|B-PER is|O not|O at|O all|O\nhere\n")


NAMETAG = ["1 Oslo NE=ORG_2-LOC_3", "2 Bank NE=ORG_2|A=b", "3 Ann NE=PER_4", "4 Bo NE=PER_5", "5 it"]


def test_nametags_numbers(cli, write, read, conllu):
    text = conllu(*NAMETAG)
    assert read(text).entities == [("Oslo Bank", "ORG"), ("Oslo", "LOC"), ("Ann", "PER"), ("Bo", "PER")]
    assert cli("apply", write("keep.grammar", KEEP), write("in", text)) == text
    replaced = cli("apply", "names.grammar", "in", "--key", "NE")
    assert replaced == conllu("1 Oslo NE=NE_6", "2 Bank NE=NE_6|A=b", "3 Ann NE=NE_6", "4 Bo NE=NE_6", "5 it")
    edits_read_back(write("in", text * 2), 2)
    assert "B-" not in Path("in").read_text()


def stanza(conllu, *tags):
    lines = ["1 Banco ner={}", "2-3 Del ner={}|A=b", "2 De", "3 El", "4 y ner={}", "5-6 al ner={}", "5 a", "6 el", ""]
    return conllu(*lines).format(*tags)


@pytest.mark.parametrize("header", ["", "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"])
def test_tags_on_multiword_tokens(cli, write, read, conllu, header):
    text = header + stanza(conllu, "B-ORG", "E-ORG", "O", "S-LOC")
    assert read(text).entities == [("Banco De El", "ORG"), ("a el", "LOC")]
    assert cli("apply", write("keep.grammar", KEEP), write("in", text)) == text
    assert cli("apply", "names.grammar", "in", "--key", "ner") == header + stanza(conllu, "B-NE", "E-NE", "O", "O")
    assert read(cli("convert", "in", "--to", "conllu" if header else "conllup")).entities == read(text).entities
    write("in", text.replace("ner=", "NER="))
    assert read(cli("apply", "names.grammar", "in")).entities == [("Banco De El", "NE")]
    for seed in range(3):
        edits_read_back(write("in", text * 3), seed)


def test_a_column_with_tags_on_multiword_tokens(cli, write, read):
    text = "# global.columns = ID FORM X:NER\n1-2\tdel\tB-X\n1\tde\t_\n2\tel\t_\n3\tSol\tI-X\n"
    assert read(text).entities == [("de el Sol", "X")]
    assert read(cli("apply", "names.grammar", write("in", text))).entities == [("Sol", "NE")]


def test_multiword_tokens_are_listed(read, conllu):
    found = read(
        conllu("1 a", "2-3 del", "2 de", "3 el", "3.1 x", "4-9 too", "4 long", "", "1 b")
    ).block.content.multiwords()
    assert (found.start.tolist(), found.end.tolist()) == ([1, 3], [3, 4])
