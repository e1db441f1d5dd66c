import json
import shutil
import subprocess

import pytest

from rulenerc.diagnostics import RulenercError

APERTIUM = (
    "^Bilboko/Bilbo<np><loc>+ko<post>$ ^etxeak/etxe<n>+a<det><art><pl>/etxe<n>+a<det><art><sg>+k<post>$"
    "^./.<sent>$[\n]^Zzz/*Zzz$ ^da/izan<vbsint><pri>$^./.<sent>$\n"
)
CG3 = """"<Bilboko>"
\t"ko" post
\t\t"Bilbo" np loc
"<etxeak>"
\t"a" det art pl
\t\t"etxe" n
;\t"removed" n
\t"k" post
\t\t"a" det art sg
\t\t\t"etxe" n
"<.>"
\t"." sent
some text
"<Zzz>"
\t"*Zzz"
"<da>"
\t"izan" vbsint pri
"<.>"
\t"." sent
"""


@pytest.mark.parametrize("text", [APERTIUM, CG3, CG3.replace("\t", "  "), "\ufeff" + CG3.replace("\n", "\r\n")])
def test_sub_readings_merge_under_the_stem(read, text):
    seen = read(text)
    assert seen.sentences == [["Bilboko", "etxeak", "."], ["Zzz", "da", "."]]
    assert seen.tokens.readings.tolist() == [0, 1, 3, 4, 5, 6, 7]
    assert seen["lemma"] == ["Bilbo", "etxe", "etxe", ".", "Zzz", "izan", "."]
    assert seen["upos"] == ["PROPN", "NOUN", "NOUN", "PUNCT", "PROPN", "VERB", "PUNCT"]
    assert seen["xpos"][:3] == ["np,loc,post", "n,det,art,pl", "n,det,art,sg,post"]
    assert seen["feats"][:3] == [
        "Case=Loc|NameType=Geo", "Case=Abs|Definite=Def|Number=Plur", "Case=Erg|Definite=Def|Number=Sing",
    ]  # fmt: skip


@pytest.mark.parametrize("text", [APERTIUM, CG3])
@pytest.mark.parametrize(
    ("test", "found"),
    [("[Case = Erg and Number = Sing]", 1), ("[Case = Erg and Number = Plur]", 0), ("every[Case = Erg]", 0),
     ("every[upos = NOUN]", 1), ("[xpos has sg]", 1)],
)  # fmt: skip
def test_one_reading_must_satisfy_the_whole_bracket(cli, write, read, text, test, found):
    write("g.grammar", f"phase p\n    rule r: {test} -> X\n")
    assert read(cli("apply", "g.grammar", write("in", text))).entities == [("etxeak", "X")] * found


@pytest.mark.parametrize(("text", "tag"), [(APERTIUM, "<NER=B-NE>"), (CG3, " NER=B-NE")])
def test_only_the_tags_change(cli, write, read, text, tag):
    tagged = cli("apply", "names.grammar", write("in", text))
    assert (tagged.count(tag), tagged.replace(tag, "")) == (2, text)
    assert [read(tagged)[name] for name in ("lemma", "xpos", "feats")] == [
        read(text)[name] for name in ("lemma", "xpos", "feats")
    ]
    assert cli("apply", write("no.grammar", 'phase p\n    rule r: "no" -> X\n'), write("in", tagged)) == text


def test_apertium_escapes_superblanks_and_multiwords(read):
    seen = read(
        r"[<b ^x$>]\^ ^a\/b/a\/b<n>$ [[t:i:1]]^takes out/take<vblex><pri># out$ ^C++/C++<np>$ ^\$/\$<mon>$ ^go<vblex>$"
    )
    assert seen.sentences == [["a/b", "takes out", "C++", "$", "go"]]
    assert seen["lemma"] == ["a/b", "take out", "C++", "$", "go"]


def test_cg3_quotes_spaces_and_tokens_without_readings(cli, write, read):
    text = '"<">"\n\t""" PUNCT\n"<New York>" static\n\t"New York" PROPN Case=Nom @SUBJ\n"<Bare>"\n\n"<#>"\n\t"#" SYM'
    seen = read(text)
    assert (seen.sentences, seen["lemma"]) == ([['"', "New York", "Bare"], ["#"]], ['"', "New York", "_", "#"])
    assert (seen["upos"], seen["feats"][1]) == (["PUNCT", "PROPN", "_", "SYM"], "Case=Nom")
    assert read(cli("apply", "names.grammar", write("in", text))).entities == [("New York Bare", "NE")]


def test_without_other_marks_a_stop_ends_a_sentence(read):
    text = "".join(f'"<{form}>"\n\t"{form}" X\n' for form in "a?!b.")
    assert read(text).sentences == [["a", "?", "!"], ["b", "."]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("^a/a<n>$\n^b/b<n", r":2: error: a \^ is not closed"), ("^a/a<n>$\n[b", r":2: error: a \[ is not closed"),
     ('"<a>"\n\t"a" n\n"<b\n', ":3: error: the token is empty or not closed")],
)  # fmt: skip
def test_a_cut_stream_is_located(read, text, message):
    with pytest.raises(RulenercError, match=message):
        read(text)


@pytest.mark.skipif(not shutil.which("cg-conv"), reason="CG-3 is not installed")
def test_cg3_itself_agrees(cli, write, read):
    def cg_conv(text, *options):
        return subprocess.run(["cg-conv", *options], input=text.encode(), capture_output=True, check=True).stdout

    tagged = cli("apply", "names.grammar", write("in", APERTIUM.replace("da/", r"d\/a/")))
    as_cg3 = cli("convert", write("tagged", tagged), "--to", "cg3")
    for other in (as_cg3, cg_conv(tagged, "-a"), cg_conv(as_cg3, "-c", "-A")):
        assert read(other).entities == [("Bilboko", "NE"), ("Zzz", "NE")]
        for name in ("form", "lemma", "upos", "feats"):
            assert read(other)[name] == read(tagged)[name]


def test_a_taggers_unknown_words_are_known_by_their_spelling(cli, write, read):
    text = "^*Zzz$ ^izan<vbsint>$ ^*<sym>$ ^take# out<vblex>$ ^mother#-in-law<n>$"
    tagged = read(cli("apply", "names.grammar", write("in", text)))
    assert tagged.sentences == read(text).sentences == [["Zzz", "izan", "*", "take out", "mother-in-law"]]
    assert tagged.entities == [("Zzz", "NE")]


def test_what_cg_proc_adds_changes_no_lemma(read):
    seen = read(
        "^Jon/Jon<np><@<SUBJ><@>N><<W:1>>$ ^da/izan<vbsint><@OBJ>>/¬da<n><REMOVE:2>$ ^Zzz/*Zzz<@X><#3→1><MAP:3>$"
        " ^¬/¬<sym>/¬<n>$ ^>/><sym>$",
        tagset="apertium",
    )
    assert seen["lemma"] == ["Jon", "izan", "Zzz", "¬", "¬", ">"]
    assert (seen["xpos"][:2], seen["upos"][2]) == (["np,@<SUBJ,@>N,<W:1>", "vbsint,@OBJ>"], "PROPN")


def test_superblanks_keep_their_spacing(read):
    seen = read(
        r"^A/A<n>$[ <b>]^B/B<n>$[<\/b> &amp; ]^C/C<n>$[&nbsp;]^D/D<n>$[<i class=x>][x\[][[t:a b]]^E/E<n>$[[/]][]"
        "^F/F<n>$"
    )
    assert seen.text == "A B & C DE\nF\n"


def test_no_paragraph_or_block_ends_without_a_space(cli, write):
    assert "SpaceAfter" not in cli("convert", write("in", "^A/A<n>$[][<p>]^B/B<n>$\n"), "--to", "conllu")


def test_cg3_static_tags_quoted_tags_and_multiwords(read):
    seen = read(
        '"<Zzz>"\n\t"*Zzz" @SUBJ #1->2 ID:1\n"<a>" Foreign=Yes\n\t"a" n "x adj y"S\n\t"a"\xa0adv\n'
        '"<take it out>"\n\t"it# out" prn\n\t\t"take" vblex\n\0"<a b>"\n\t"b" n "<b>"\n\t\t"a" adj "<a>"\n',
        tagset="apertium",
    )
    assert seen.sentences == [["Zzz", "a", "take it out"], ["a b"]]
    assert seen["lemma"] == ["Zzz", "a", "a", "take out", "a"]
    assert seen["upos"] == ["PROPN", "NOUN", "ADV", "VERB", "ADJ"]
    assert seen["feats"][1:3] == ["Foreign=Yes"] * 2
    assert seen["xpos"][4] == 'adj,"<a>",n,"<b>"'


def test_an_indented_token_is_no_reading(read):
    with pytest.raises(RulenercError, match=":3: error: a token's line is indented"):
        read('"<a>"\n\t"a" n\n "<b>"\n\t"b" n\n')


AWKWARD = ["\\", "a\\", "a\\\\", "a\\b", "a\\ b", '"', 'a" b', 'a"\xa0b', "C# 7", "C#-", "a+b", "¬a", "*a", "/", "[]"]


@pytest.fixture
def awkward(write):
    return write("in.jsonl", json.dumps({"tokens": AWKWARD, "lemmas": AWKWARD, "upos": ["X"] * len(AWKWARD)}))


@pytest.mark.parametrize("to", ["cg3", "apertium"])
def test_awkward_words_are_read_as_written(cli, read, awkward, to):
    seen = read(cli("convert", awkward, "--to", to))
    assert seen["form"] == seen["lemma"] == AWKWARD


@pytest.mark.skipif(not shutil.which("cg-conv"), reason="CG-3 is not installed")
def test_cg3_itself_finds_every_awkward_reading(cli, awkward):
    stream = cli("convert", awkward, "--to", "cg3").encode()
    done = subprocess.run(["cg-conv", "-c", "-A"], input=stream, capture_output=True, check=True, timeout=20)
    assert (done.stdout.count(b"<X>$"), done.stderr) == (len(AWKWARD), b"")
