import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.formats import chunks

HEADER = "<teiHeader><fileDesc><title>By <persName>Nobody</persName></title><p>Here</p></fileDesc></teiHeader>"
NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'
KEEP = "phase p\n    keep all @input\n"


def tei(body, prolog='<?xml version="1.0"?>\n'):
    return f"{prolog}<TEI {NAMESPACE}>{HEADER}\n<text><body>{body}</body></text></TEI>\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p>in Lon-\n  <lb break="no"/><fw>12</fw>don, Lon<hi>d</hi>on</p>', "in London , London"),
        ("<p>Ham¬<lb/>\nburg and Ham-<lb/>burg, one<lb/>two</p>", "Hamburg and Hamburg , one two"),
        ("<p>Maria<note>A <hi>note</hi></note>\n\n  Lee left</p><p>next</p>", "Maria Lee left|A note|next"),
        ("<p><choice>\n<abbr>W.</abbr>\n<expan>Will</expan> </choice>y <del>no</del><add>is</add></p>", "Willy is"),
        ("<p><app><lem>one</lem><rdg>two</rdg></app> <app><rdg>a</rdg><rdg>b</rdg></app></p>", "one a"),
        ("<p>R&amp;D &#xC9;ire <![CDATA[a &amp; <b]]><!-- c --></p>", "R&D Éire a & amp ; < b"),
        ("<s><w>two</w><w>words</w></s><p><forename>Ada</forename><surname>Lee</surname></p>", "two words|Ada Lee"),
        ('<p>a <math xmlns="urn:m">x</math><gap><desc>torn</desc></gap> b</p>', "a b"),
    ],
)  # fmt: skip
def test_the_text_is_what_a_reader_would_read(read, body, expected):
    seen = read(tei(body))
    assert (seen.format, "|".join(map(" ".join, seen.sentences))) == ("tei", expected)


def test_entities_and_their_fields(read):
    seen = read(
        tei(
            '<p><orgName ref="#b">Bank of <placeName type="pref">Oslo</placeName></orgName>, <rs type="person">he</rs> '
            '<rs>it</rs> <name type="ship">Fram</name> <del><persName>Bo</persName></del></p>'
        )
    )
    assert seen.entities == [("Bank of Oslo", "ORG"), ("Oslo", "LOC"), ("he", "PER"), ("Fram", "ship"), ("Bo", "PER")]
    assert seen.block.annotation().fields == {0: {"id": "#b"}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("é <hi>Tom</hi> Lee", 'é <name type="NE"><hi>Tom</hi> Lee</name>'),
        ("<hi>to Tom</hi>", '<hi>to <name type="NE">Tom</name></hi>'),
        ("<w>Tom</w>", '<name type="NE"><w>Tom</w></name>'),
        ("&#201;va<note>a</note> Le&#101;", '<name type="NE">&#201;va<note>a</note> Le&#101;</name>'),
        ("<![CDATA[a Tom b]]>", '<![CDATA[a ]]><name type="NE"><![CDATA[Tom]]></name><![CDATA[ b]]>'),
        ("<persName>Tom</persName> and <persName>he</persName>", None),
        ("<persName>old Tom</persName> Lee", None),
    ],
)
def test_new_elements_change_nothing_else(cli, write, before, after):
    assert cli("apply", "names.grammar", write("in", tei(f"<p>{before}</p>"))) == tei(f"<p>{after or before}</p>")


def test_a_name_across_an_edge_is_written_in_linked_parts(cli, write, read):
    tagged = cli("apply", "names.grammar", write("in", tei("<p><hi>dear Tom</hi> Lee</p>")))
    first, second = ElementTree.fromstring(tagged).iterfind(".//{*}name")
    assert (first.text, second.text) == ("Tom", "Lee")
    assert first.get("next") == "#" + second.get("{http://www.w3.org/XML/1998/namespace}id")
    assert read(tagged).entities == [("Tom Lee", "NE")]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_found_is_well_formed_and_read_back(cli, write, read, seed):
    choose = random.Random(seed).choice

    def markup(depth):
        if not depth:
            return choose(["Tom ", "Éva ", "and ", " Le", "e ", "&#x4C;i ", "<![CDATA[ Bo ]]>", "<lb/>", "\r\n"])
        frame = choose(["{}", "<hi>{}</hi>", "<note>{}</note>", "<choice><sic>X</sic><corr>{}</corr></choice>"])
        return frame.format("".join(markup(choose(range(depth))) for _ in range(3)))

    source = tei("".join(f"<p>{markup(3)}{markup(3)}</p>" for _ in range(30)))
    tagged = cli("apply", "names.grammar", write("in", source))
    ElementTree.fromstring(tagged)
    assert re.sub(r"(?:]]>(?=</?name[^>]*><!\[CDATA))?</?name[^>]*>", "", tagged).count("Tom") == source.count("Tom")
    found = cli("apply", "names.grammar", "in", "--to", "iob2")
    assert cli("convert", write("out", tagged), "--to", "iob2") == found


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16-le", "utf-16-be", "utf-8"])
def test_the_declared_encoding_and_the_prefix_are_kept(cli, write, encoding):
    bom = "\ufeff" if "utf" in encoding else ""
    root = "<TEI xmlns:t='urn:unused'>" if "16" in encoding else "<t:TEI xmlns:t='http://www.tei-c.org/ns/1.0'>"
    prefix = "" if "16" in encoding else "t:"
    frame = (
        f"{bom}<?xml version='1.0' encoding='{encoding}'?>\r\n{root}<{prefix}text>à {{}}</{prefix}text></{prefix}TEI>"
    )
    cli("apply", "names.grammar", write("in.xml", frame.format("Éva").encode(encoding)), "-o", "out.xml")
    assert Path("out.xml").read_bytes() == frame.format(f'<{prefix}name type="NE">Éva</{prefix}name>').encode(encoding)


def test_other_files_are_never_opened(cli, write):
    write("other.txt", "Secret")
    prolog = '<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY far SYSTEM "other.txt"><!ENTITY me "Ada Lee">]>'
    source = tei("<p>K&ouml;ln &far; and &me;</p>", prolog)
    assert cli("convert", write("in", source), "--to", "text") == "Köln \ufffd and Ada Lee\n\n"
    assert "&far; are not expanded" in cli.notices
    assert 'and <name type="NE">&me;</name>' in cli("apply", "names.grammar", "in")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (tei("<p>a\n<hi>b</p>"), r":4: .*mismatched tag(?s:.*)expected </hi>"),
        (tei("<p>a & b</p>"), r":3: (?s:.*)&amp;"),
        (tei("<p>a</p>")[:-14], ":3: .*ends too early"),
        (tei("<p>é</p>").encode("latin-1"), ":3: .*not UTF-8"),
    ],
)
def test_malformed_xml_is_located(read, source, message):
    with pytest.raises(RulenercError, match=message):
        read(source)


@pytest.mark.parametrize("paragraphs", [1, 300])
def test_cutting_a_corpus_changes_nothing(cli, write, monkeypatch, paragraphs):
    body = "<div><p>to <hi>é Tom</hi> Lee <!-- </p> --><note><p>in <placeName>Oslo</placeName></p></note>.</p></div>\n"
    members = (
        f'<TEI xml:id="d{number}">{HEADER}<text><body>{body * paragraphs}</body></text></TEI>'
        for number in range(600 // paragraphs)
    )
    source = f"\ufeff<teiCorpus {NAMESPACE}>{HEADER}{''.join(members)}</teiCorpus>"
    commands = [("apply", "names.grammar", write("in", source), "--to", to) for to in ("tei", "entities-jsonl")]
    whole = [cli(*command) for command in commands]
    monkeypatch.setattr("rulenerc.formats.sources.PIECE_BYTES", 4096)
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 8192)
    assert [cli(*command) for command in commands] == whole
    assert json.loads(whole[1].splitlines()[-1])["document"] == f"d{600 // paragraphs - 1}"
    assert cli("apply", write("keep.grammar", KEEP), "in") == source


@pytest.mark.parametrize("to", ["tei", "inline", "brat"])
def test_labels_and_fields_are_read_back(cli, write, to):
    write("l.txt", 'Oslo\ttype=GPE\tid=Q1\tname=<O> & "o"\nBo\ttype=work\n')
    write("g.grammar", 'lexicon l = "l.txt"\nphase p\n    rule a: l.GPE -> GPE\n    rule b: l.work -> work\n')
    output = "out.ann" if to == "brat" else "out"
    cli("apply", "g.grammar", write("in", "Oslo & Bo.\n\nNo."), "--to", to, "-o", output)
    found = map(json.loads, cli("convert", output, "--to", "entities-jsonl").splitlines())
    expected = [("Oslo", "GPE", "Q1", '<O> & "o"'), ("Bo", "work", None, None)]
    assert [
        (each["text"], each["type"], each.get("id") or None, each.get("name") or None) for each in found
    ] == expected
