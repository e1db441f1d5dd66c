import pytest

from rulenerc.diagnostics import RulenercError

SCHEMES = {
    "iob1": "I-PER I-PER B-PER O I-LOC",
    "iob2": "B-PER I-PER B-PER O B-LOC",
    "bioes": "B-PER E-PER S-PER O S-LOC",
    "bilou": "B-PER L-PER U-PER O U-LOC",
}


def lines(tags, separator=" "):
    return "".join(f"{word}{separator}{tag}\n" for word, tag in zip("ABCdE", tags.split(), strict=True))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_scheme_is_read_and_kept(read, scheme):
    seen = read(lines(SCHEMES[scheme]))
    assert seen.entities == [("A B", "PER"), ("C", "PER"), ("E", "LOC")]
    assert seen.retagged(seen.block.annotation()).decode() == lines(SCHEMES[scheme])


@pytest.mark.parametrize("scheme", ["iob1", "iob2", "bioes"])
def test_a_scheme_is_changed_in_place(cli, write, scheme):
    assert cli("convert", write("in", lines(SCHEMES["bilou"], "  ")), "--to", scheme) == lines(SCHEMES[scheme], "  ")


def test_labels_without_prefixes(read):
    assert read(lines("PERSON PERSON O O LOCATION", "\t")).entities == [("A B", "PERSON"), ("E", "LOCATION")]


@pytest.mark.parametrize("blank", ["", "\n"])
@pytest.mark.parametrize(
    "mark",
    ["-DOCSTART- -X- -X- O", "-DOCSTART- -X- O O", "-DOCSTART- O", "-DOCSTART-", "-docstart- O", "DOCSTART",
     "-DOCSTART -X- O O", "-DOCSTART- (947testa CRICKET)", "# newdoc id = a", "-DOCSTART-\t-X-\t-X-\tO"],
)  # fmt: skip
def test_docstart(cli, write, read, mark, blank):
    text = f"{mark}\n{blank}Ann NNP B-NP B-PER\nran VBD B-VP O\n{blank}{mark}\n{blank}Bo NNP B-NP B-PER\n"
    seen = read(text)
    assert (seen.sentences, seen.documents) == ([["Ann", "ran"], ["Bo"]], [0, 2, 3])
    assert (seen.entities, seen["upos"]) == ([("Ann", "PER"), ("Bo", "PER")], ["PROPN", "VERB", "PROPN"])
    assert cli("apply", "names.grammar", write("in", text)) == text.replace("PER", "NE")


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_awkward_tokens(read, separator):
    text = "# newpar\n# text = # _\n#|O\n_|B-X\n#tag|O\nNew York|B-LOC\nO|O\n7|O".replace("|", separator)
    seen = read(text)
    assert seen.sentences == [["#", "_", "#tag", "New York", "O", "7"]]
    assert seen.entities == [("_", "X"), ("New York", "LOC")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_blank_lines_with_spaces_and_no_final_newline(cli, write, read, newline):
    text = "\ufeffAnn O \n \t\n\nto O\nBo O".replace("\n", newline)
    assert read(text).sentences == [["Ann"], ["to", "Bo"]]
    assert cli("apply", "names.grammar", write("in", text)) == text.replace("n O", "n B-NE").replace("Bo O", "Bo B-NE")


def test_columns_are_recognized_by_their_values(read):
    seen = read("1\tBilbon\tBilbo\tPROPN\tCase=Ine\tB-LOC\t-\n2\tda\tda\tVERB\t_\tO\t-\n1\tBai\tbai\tINTJ\t_\tO\t-\n")
    assert (seen.sentences, seen.entities) == ([["Bilbon", "da"], ["Bai"]], [("Bilbon", "LOC")])
    assert [seen[name][0] for name in ("lemma", "upos", "xpos", "feats")] == ["Bilbo", "PROPN", "_", "Case=Ine"]


def test_words_and_parts_of_speech_alone(read):
    assert read("Ann NNP\nran VBD\n. .\n")["upos"] == ["PROPN", "VERB", "PUNCT"]


def test_columns_are_named_by_a_header_or_an_option(read):
    assert read("Tag\tWord\nB-LOC\tRome\nO\tis\n").entities == [("Rome", "LOC")]
    seen = read("LOC x Rome\nO y is\n", fields=("ner", "lemma", "form"))
    assert (seen.entities, seen["lemma"]) == ([("Rome", "LOC")], ["x", "y"])


def test_two_tag_columns_get_a_message(cli, write):
    write("in", "Ann B-PER B-ORG\nis O O\n")
    assert "both 2 and 3" in cli("convert", "in", "--to", "jsonl", status=1)
    assert "B-ORG" in cli("convert", "in", "--to", "jsonl", "--gold-key", "3")
    assert "--key 2" in cli("apply", "names.grammar", "in", status=1)
    assert cli("apply", "names.grammar", "in", "--key", "3") == "Ann B-PER B-NE\nis O O\n"
    assert "would overwrite" in cli("apply", "names.grammar", "in", "--key", "1", status=1)


def test_a_new_key_or_a_file_without_tags_gets_a_column(cli, write):
    tagged = cli("apply", "names.grammar", write("in", "-DOCSTART- O\n\nAnn B-PER\r\nis O\r\n"), "--key", "PRED")
    assert tagged == "-DOCSTART- O O\n\nAnn B-PER B-NE\r\nis O O\r\n"
    assert cli("apply", "names.grammar", write("in", "Ann\nis\n\nBo\n")) == "Ann\tB-NE\nis\tO\n\nBo\tB-NE\n"


def test_conllu_plus(cli, write, read):
    text = "# global.columns = FORM X:LEMMA LEMMA CONLL:NER\n# sent_id = s\n#\ta\t#\tO\nAnn\tb\tann\tB-PER\n"
    seen = read(text)
    assert (seen.format, seen["lemma"], seen.block.sentence_ids()) == ("conllup", ["#", "ann"], ["s"])
    assert cli("apply", "names.grammar", write("in", text)) == text.replace("PER", "NE")
    beside = cli("apply", "names.grammar", "in", "--key", "PRED")
    assert beside.startswith("# global.columns = FORM X:LEMMA LEMMA CONLL:NER RULENERC:PRED\n")
    assert (read(beside, gold_key="PRED").entities, read(beside, gold_key="NER").entities) == (
        [("Ann", "NE")], [("Ann", "PER")],
    )  # fmt: skip


def test_conllu_plus_with_tags_in_misc(cli, write, read):
    text = "# global.columns = ID FORM MISC\n1-2\tAnn's\t_\n1\tAnn\tNER=B-PER\n2\t's\t_\n"
    assert read(text).entities == [("Ann", "PER")]
    assert cli("apply", "names.grammar", write("in", text)) == text.replace("PER", "NE")


@pytest.mark.parametrize("line", ["cut", "two O lines O", "a\tb\tO"])
def test_a_line_of_another_width_is_located(read, line):
    with pytest.raises(RulenercError, match=":3: error: expected 2 fields"):
        read(f"Ann B-PER\nis O\n{line}\nhere O\n")


def test_a_spreadsheets_error_value_is_no_comment(read):
    with pytest.raises(RulenercError, match=":20: error: this is not a token's number"):
        read("".join(f"{n}\ta\tO\n" for n in range(1, 20)) + "#N/A\tb\tO\n")


@pytest.mark.parametrize("spoiled", ["1E+00", "1.00E+00", "1,00E+00", "1.0", "1,00"])
def test_a_restyled_id_is_no_word(read, spoiled):
    with pytest.raises(RulenercError, match=":1: error: this is not a token's number"):
        read(f"{spoiled}\tAnn\tB-PER\n{spoiled.replace('1', '2')}\tis\tO\n3\there\tO\n")


def test_conllu_plus_keeps_empty_nodes_comments_and_multiword_tokens(cli, write, conllu):
    text = conllu(
        "# newdoc id = d", "# sent_id = s", "# text = del.", "# newpar", "# text_en = of the.", "0.1 x",
        "1-2 del SpaceAfter=No", "1 de NER=B-X", "2 el", "2.1 y", "3 .", "3.1 z", "",
        "# sent_id = t", "# text = a", "# note", "1 a", "",
    )  # fmt: skip
    plus = cli("convert", write("in", text), "--to", "conllup")
    assert {line.count("\t") for line in plus.splitlines()} == {0, 10}
    assert cli("convert", write("plus", plus), "--to", "conllu") == text


@pytest.mark.parametrize("to", ["iob2", "conllup"])
def test_the_word_docstart_within_a_sentence(cli, write, read, conllu, to):
    text = cli("convert", write("in", conllu("1 DOCSTART", "2 or", "3 DOCSTART")), "--to", to)
    assert read(text).sentences == [["DOCSTART", "or", "DOCSTART"]]


def test_a_token_with_a_space_beside_bare_labels(cli, write, read):
    tagged = cli("apply", "names.grammar", write("in", "Ann PER\nis O\nnow O\nin O\nNew York O\n"))
    assert read(tagged).entities == [("Ann", "NE"), ("New York", "NE")]
    with pytest.raises(RulenercError, match=":4: error: expected 2 fields"):
        read("Ann PER\nis O\nin O\nBo PER Li PER\nto O\n")


@pytest.mark.parametrize(
    "text", ["# text = *\nAnn NNP x\nran VBD x\nfar RB x\n", "# two words\nAnn\tNNP\tx\nran\tVBD\tx\nfar\tRB\tx\n"]
)
def test_a_comment_as_wide_as_the_tokens(cli, write, read, text):
    tagged = cli("apply", "names.grammar", write("in", text))
    assert read(text).sentences == read(tagged).sentences == [["Ann", "ran", "far"]]
