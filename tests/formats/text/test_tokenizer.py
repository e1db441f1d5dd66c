import json
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import tokenizer as reference

from rulenerc import Recognizer
from rulenerc.corpus.language import Language, load_language
from rulenerc.diagnostics import RulenercWarning, collected_warnings
from rulenerc.formats.concat import strings
from rulenerc.formats.preprocess.tokenizer import tokenize

LANGUAGES = {"": Language()} | {code: load_language(code) for code in ("en", "de", "fr", "fi", "hu")}
FULL_LINE = "The capital was closed on Monday, said the mayor of the city, Anne"


def shown(text, code="", **options):
    words = tokenize(text, LANGUAGES[code], **options)
    forms = strings(words.columns["form"])
    return "|".join(" ".join(forms[first:end]) for first, end in pairwise(words.sentences))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("", "At ACME INC. in ST. LOUIS or st. louis.", "At ACME INC. in ST. LOUIS or st. louis ."),
        ("", "It was Petrol S.A. The firm left the U.S. She did", "It was Petrol S.A.|The firm left the U.S.|She did"),
        ("", "The U.S. Senate met Dr. J. A. Roux", "The U.S. Senate met Dr. J. A. Roux"),
        ("", "Vitamin K. Then figs etc. Ann said no. No. 5", "Vitamin K .|Then figs etc.|Ann said no .|No. 5"),
        ("de", "Er mag den 1. FC Köln seit 1990. Anna nicht.", "Er mag den 1. FC Köln seit 1990 .|Anna nicht ."),
        ("hu", "Ma II. Rákóczi a Kft.-nek írt", "Ma II. Rákóczi a Kft.-nek írt"),
        ("fr", "« Voici J.-P. Roux. » Il aime l'Irlande et d’Orléans",
         "« Voici J.-P. Roux . »|Il aime l' Irlande et d’ Orléans"),
        ("de", "„Ja.“ Er ging. “Nein,” sagte sie.", "„ Ja . “|Er ging .|“ Nein , ” sagte sie ."),
        ("fi", "EU:n jäsen: Suomi", "EU:n jäsen : Suomi"),
        ("en", "An Oslo-based, anti-Nato Ban Ki-moon", "An Oslo - based , anti - Nato Ban Ki-moon"),
        ("", "Ham\xadburg Ham-\r\n burg Coca\u2011Cola Coca-\nCola",
         "Ham\xadburg Ham\xadburg Coca\u2011Cola Coca-Cola"),
        ("", "Ask Jo.Lee+x@Mail-1.ORG, @jo_lee (http://a.org/B_(c)).",
         "Ask Jo.Lee+x@Mail-1.ORG , @jo_lee ( http://a.org/B_(c) ) ."),
        ("", "_New York_--and Rome—too.[12] _Go._ Now", "_ New York _ -- and Rome — too . [ 12 ]|_ Go . _|Now"),
        ("", f"Storm hits Oslo\n{FULL_LINE}\nLindboe", f"Storm hits Oslo|{FULL_LINE.replace(',', ' ,')} Lindboe"),
        ("", "Ann Lee\nBo Li\nCy Young", "Ann Lee|Bo Li|Cy Young"),
        ("", "Visit\n- Oslo\n- the Hague\n1. Rome\n2. Bonn", "Visit|- Oslo|- the Hague|1. Rome|2. Bonn"),
    ],
)  # fmt: skip
def test_names_stay_whole_and_apart(code, text, expected):
    assert shown(text, code) == expected
    assert shown(unicodedata.normalize("NFD", text), code) == unicodedata.normalize("NFD", expected)


def test_nothing_crosses_a_forced_break():
    assert shown("Vitamin K.Éva Ham-\nburg", breaks=[10, 19]) == "Vitamin K .|Éva Ham -|burg"
    assert tokenize("éa", Language(), breaks=[0, 1]).starts.tolist() == [0, 1]


PIECES = [
    "Ann", "went", "The", "Der", "A", "J", "b", "É", "E\u0301", "ß", "Dr", "dr", "Inc", "INC", "inc", "etc", "No", "II",
    "Ph.D", "z.B", "1", "1990", "l", "s", "n", "t", "il", "based", "owned", "anti", "www", "http://", "北京",
    "שלום", "😀",
    *".......!?…。,:;-‑'’\"«»“”()[]_*@&/+•`\xad", *[" "] * 14, "\n", "\n", "\r\n", "\n\n", "\xa0", ". ", ". ",
    "\n- ", "\n1. ", FULL_LINE,
]  # fmt: skip


@given(
    st.lists(st.sampled_from(PIECES), min_size=20, max_size=150).map("".join),
    st.sampled_from(list(LANGUAGES)),
    st.booleans(),
)
def test_the_kernels_agree_with_a_naive_tokenizer(text, code, by_lines):
    with collected_warnings():
        words = tokenize(text, LANGUAGES[code], by_lines)
    places = list(zip(words.starts.tolist(), words.ends.tolist(), strict=True))
    assert [places[first:end] for first, end in pairwise(words.sentences)] == reference.tokenize(
        text, LANGUAGES[code], by_lines
    )
    assert words.lines.tolist() == [text.count("\n", 0, start) for start, _ in places]


def test_a_script_without_spaces_gets_a_notice():
    with collected_warnings() as issued:
        assert shown("Beijing (北京市) is large.") == "Beijing ( 北京市 ) is large ."
    assert not issued
    with pytest.warns(RulenercWarning, match="script without spaces"):
        assert shown("我住在北京。你好。") == "我住在北京 。|你好 。"


def test_the_language_reaches_the_tokenizer_by_every_route(cli, write):
    grammar = write("g.grammar", 'language fr\nphase p\n    rule r: [form = "Irlande"] -> LOC\n')
    text = write("in", "Il aime l'Irlande.")
    assert "\tIrlande\t" in cli("apply", grammar, text, "--to", "tsv")
    assert "l' [Irlande]LOC" in cli("explain", grammar, text, "-s", "1")
    assert "Irlande" in cli("search", '[form = "Irlande"]', text, "--language", "fr")
    assert "\nIrlande\t" in cli("convert", text, "--to", "iob2", "--language", "fr")
    assert "\nl'Irlande\t" in cli("convert", text, "--to", "iob2")
    assert [entity.label for entity in Recognizer.load(grammar).tag_file(text)] == ["LOC"]


@pytest.mark.parametrize("tagger", ["none", "udpipe"])
def test_grammars_see_no_soft_hyphens_and_outputs_keep_them(cli, write, request, tagger):
    if tagger == "udpipe":
        pytest.importorskip("ufal.udpipe")
        tagger = f"udpipe:{request.getfixturevalue('shared')}/models/en.udpipe"
    raw = "She flew to Ham\xadburg today. He flew to Ham-\nburg too."
    write("g.grammar", 'phase p\n    rule r: [form = "Hamburg"] -> LOC\n')
    output = cli("apply", "g.grammar", write("in", raw), "--tagger", tagger, "--to", "entities-jsonl")
    found = [(row["text"], raw[row["start"] : row["end"]], row["base"]) for row in map(json.loads, output.splitlines())]
    assert found == [(written, written, "Hamburg") for written in ("Ham\xadburg", "Ham-\nburg")]
