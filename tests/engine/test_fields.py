"""Fields, dictionary forms and links, through the Python API and the entity table."""

import csv
import io
import json
import pickle

import pytest

from rulenerc import Recognizer, RulenercError, Token
from rulenerc.cli.main import run
from rulenerc.corpus.field_formats import formatter
from rulenerc.corpus.language import Language
from rulenerc.engine.patterns import scanner
from rulenerc.evaluate.examples import run_examples
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar
from rulenerc.tagging import tag_files

LISTS = (
    'lexicon given = {"Maria\tgender=f", "Jo", "Peter\tgender=m"}\n'
    'lexicon towns = {"New York\ttype=LOC\tcountry=US\tid=Q60"} ignoring case\n'
)
PERSON = "phase found\n  rule p: g:given s:[capitalized] -> PER {given = g.base, surname = s, gender = g.gender}\n"
MARIA = {"given": "Maria", "surname": "Kendrick", "gender": "f"}


def fields(grammar, text):
    assert parse_grammar(print_grammar(parse_grammar(LISTS + grammar))) == parse_grammar(LISTS + grammar)
    sentences = [sentence.split() for sentence in text.split("||")]
    return [entity.fields for entity in Recognizer.from_text(LISTS + grammar).tag_document(sentences)]


def table(tmp_path, grammar, text, to="csv"):
    (tmp_path / "in.txt").write_text(text, "utf-8")
    tag_files(Recognizer.from_text(LISTS + grammar), [tmp_path / "in.txt"], out := io.BytesIO(), to=to)
    lines = out.getvalue().decode().splitlines()
    return list(csv.DictReader(lines)) if to == "csv" else list(map(json.loads, lines))


def test_a_field_without_a_value_is_left_out():
    assert fields(PERSON, "Maria Kendrick and Jo Lee") == [MARIA, {"given": "Jo", "surname": "Lee"}]
    assert fields('phase p\n  rule r: a:"a"? b:"b" -> X {both = "{a}+{b}", b = "{{{b}}}"}', "a b c b") == [
        {"both": "a+b", "b": "{b}"},
        {"b": "{b}"},
    ]


@pytest.mark.parametrize(
    "later",
    [
        "phase b\n  keep @found",
        "phase b\n  fill @found.PER",
        "phase b\n  precedence @found, @input",
        "phase a\n  rule r: [capitalized]+ -> PER\nphase b\n  vote @a, @found",
        "phase a\n  rule r: [capitalized]+ -> ORG\nphase b\n  boundaries by precedence @found\n  types by vote @a",
        "phase b over found\n  ORG",
        'phase b\n  rule r: "Dr."? @found -> NAME',
    ],
)
def test_fields_stay_with_their_span(later):
    assert fields(PERSON + later, "met Maria Kendrick") == [MARIA]


def test_a_span_that_loses_gives_no_fields():
    other = "phase a\n  rule r: [capitalized]+ -> ORG\nphase b\n  precedence @a, @found"
    assert fields(PERSON + other, "met Maria Kendrick") == [{}]


def test_an_entry_gives_its_fields_unless_the_outcome_lists_its_own():
    assert fields("phase p\n  rule r: towns -> LOC", "NEW YORK") == [{"id": "Q60", "country": "US"}]
    assert fields("phase p\n  rule r: towns -> LOC {}", "NEW YORK") == [{"id": "Q60"}]
    rule = 'phase p\n  rule r: t:towns -> LOC {id = "x", name = t.base, kind = t.type, land = t.Country, said = t}'
    assert fields(rule, "NEW YORK") == [
        {"id": "x", "name": "New York", "kind": "LOC", "land": "US", "said": "NEW YORK"}
    ]


def test_each_run_of_a_capture_has_its_own_fields():
    rule = 'phase p\n  rule r: verb:"met" < (p:(g:given []) ","?)+ -> p: PER {gender = g.gender, how = verb}'
    assert fields(rule, "met Maria A , Peter B") == [{"gender": "f", "how": "met"}, {"gender": "m", "how": "met"}]


def test_a_recalled_mention_refers_to_its_name():
    grammar = PERSON + "memory short = last words of @found\nphase all\n  keep @found\n  keep short"
    assert fields(grammar, "Maria Kendrick came || Kendrick left") == [MARIA, MARIA | {"refers_to": "Maria Kendrick"}]
    repeated = PERSON + "memory again = names of @found\nphase all\n  keep @found\n  keep again"
    assert fields(repeated, "Maria Kendrick || Maria Kendrick") == [MARIA, MARIA]


def test_the_table_has_a_column_for_each_field(tmp_path):
    grammar = PERSON + '  rule t: t:towns -> LOC {note = "=1+1"}\nphase all\n  keep @found'
    person, town = table(tmp_path, grammar, "Maria Kendrick likes NEW YORK.")
    assert list(person)[8:] == ["id", "name", "given", "surname", "gender", "note"]
    assert (person["gender"], person["note"]) == ("f", "")
    assert (town["text"], town["base"], town["id"], town["note"]) == ("NEW YORK", "New York", "Q60", "'=1+1")
    assert table(tmp_path, grammar, "in NEW YORK", "entities-jsonl")[0]["note"] == "=1+1"


def test_the_base_is_the_entry_that_a_decision_found(tmp_path):
    grammar = (
        'lexicon firms = {"Acme", "banks"} ignoring case\nphase a\n  rule r: [capitalized] -> NE\n'
        "phase b over a\n  if span in firms: ORG"
    )
    assert [row["base"] for row in table(tmp_path, grammar, "both ACME and Banks")] == ["Acme", "Banks"]


def test_captured_text_keeps_its_spacing(tmp_path):
    grammar = 'phase p\n  rule r: "(" < all:[form != ")"]+ -> X {said = all}'
    assert table(tmp_path, grammar, "so (yes, sir) it is")[0]["said"] == "yes, sir"
    words = ["(", Token("yes", misc="SpaceAfter=No"), ",", "sir"]
    assert pickle.loads(pickle.dumps(Recognizer.from_text(grammar))).tag(words)[0].fields == {"said": "yes, sir"}


def test_fields_survive_a_split_run(monkeypatch):
    monkeypatch.setattr(scanner, "MAX_CANDIDATES", 12)
    grammar = "phase p: all\n  rule r: w:[]+ -> X {words = w}"
    found = fields(grammar, "a b c d || e f g h || i j k l")
    assert [each["words"] for each in found[9:12]] == ["d", "e f g h", "e f g"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("02", "4", "04"), ("02d", "123", "123"), (".2f", "2.675", "2.68"), (".2f", "much", ""),
        ("e6", "2.5", "2500000"),
        ("upper", "usd", "USD"), ("/[0-9]+$/", "3/13/1998", "1998"), ("/-(.)/", "a-b", "b"), ("/x/", "a", ""),
        ("number", "$1,200.50", "1200.5"), ("number", "Rs.5,00,000", "500000"), ("number", "5½", "5.5"),
        ("number", "-3", "-3"), ("number", ".5", "0.5"), ("number", "2 100 and 50 1000", "250000"),
        ("number", "1 1000000 2 100 1000", "1200000"), ("number", "2,500 1000", "2500000"), ("number", "4th", "4"),
        ("number", "1,5", ""), ("number", "1/0", ""), ("number", "9" * 500, ""), ("number", "none", ""),
        ("comma-number", "1.200,5", "1200.5"), ("comma-number", "1\u00a0200", "1200"),
    ],
)  # fmt: skip
def test_formats(name, text, expected):
    assert formatter(name, Language())(text) == expected


@pytest.mark.parametrize(
    ("outcome", "message", "column"),
    [
        ("X {base = g}", "'base' is a column of the entity table", 24),
        ("X {a = g, a = g}", "given twice", 31),
        ("X {a = female}", "no capture 'female'", 28),
        ("X {a = g.gendr}", "no field or attribute named 'gendr'", 28),
        ('X {a = "{g.__class__}"}', "no field or attribute named '__class__'", 29),
        ('X {a = "a {g"}', "this brace is not part of a valid reference", 31),
        ('X {a = "{g:0999999999}"}', "at most 100 digits", 29),
        ('X {a = "{g:bold}"}', "no format is named 'bold'", 29),
        ('X {a = "{g:/(/}"}', "regex is not valid", 29),
        ('X {a = "' + "{g}" * 1001 + '"}', "longer than 10,000", 28),
        ("skip {a = g}", "cannot have fields", 21),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_located(outcome, message, column):
    with pytest.raises(RulenercError, match=message) as raised:
        Recognizer.from_text(f"{LISTS}phase p\n rule r: g:given -> {outcome}")
    assert raised.value.diagnostics[0].at[1:3] == (4, column)


def test_templates_that_double_a_field_are_refused():
    phases = [f'phase p{n + 1}\n  rule r: x:@p{n} -> X {{v = "{{x.v}}{{x.v}}"}}\n' for n in range(60)]
    with pytest.raises(RulenercError, match="longer than 10,000") as raised:
        Recognizer.from_text("phase p0\n  rule r: x:[] -> X {v = x}\n" + "".join(phases))
    assert raised.value.diagnostics[0].at.line == 22


@pytest.mark.parametrize(
    ("expected", "passes"),
    [("gender=f, given=Maria", True), ("title=", True), ("gender=m", False), ("gender=", False), ("title=Dr", False)],
)
def test_an_example_asserts_fields(expected, passes):
    text = f'{LISTS}{PERSON}    example "[Maria Kendrick]PER{{{expected}}} came"\n'
    (checked,) = run_examples(Recognizer.from_text(text), text, "<grammar>")
    assert (checked.failure is None) == passes


def test_a_page_shows_fields_as_text(tmp_path):
    (tmp_path / "in.txt").write_text("so it is", "utf-8")
    recognizer = Recognizer.from_text('phase p\n  rule r: "so" -> X {note = "\\"><script>"}')
    tag_files(recognizer, [tmp_path / "in.txt"], out := io.BytesIO(), to="html")
    assert b"note: &quot;&gt;&lt;script&gt;" in out.getvalue()


def test_explain_shows_fields_and_each_call_of_a_macro(tmp_path, capsys):
    grammar = 'let is(X) = [X]\nphase p\n  rule r: w:is([length = 2]) > is([capitalized]) -> X {loud = "{w:upper}"}\n'
    (tmp_path / "g.grammar").write_text(grammar, "utf-8")
    (tmp_path / "in.txt").write_text("so Ann", "utf-8")
    assert run(["explain", str(tmp_path / "g.grammar"), str(tmp_path / "in.txt"), "--all"]) == 0
    printed = capsys.readouterr().out
    assert 'loud = "{w:upper}"  gives "SO"' in printed
    assert "length is 2" in printed
    assert "✓ capitalized" in printed


@pytest.mark.parametrize(
    ("lexicon", "pattern", "text", "base"),
    [
        ('{"palkinto"} by last part', "heads & [capitalized]", "sai Runeberg-palkinnon", "Runeberg-palkinto"),
        ('{"palkinto"} by last part', "heads & [capitalized]", "sai Finlandia-palkinnosta", "Finlandia-palkinto"),
        ('{"Suomi"} by last part', "heads", "asuu Etelä-Suomessa", "Etelä-Suomi"),
        ('{"yliopisto"} by stem', "[capitalized] heads", "on Turun yliopiston", "Turun yliopisto"),
        ('{"yliopisto"} by stem', "[capitalized] heads", "on Turun yliopisto", "Turun yliopisto"),
        ('{"alus"} by stem', "[capitalized] heads", "ovat Siljan alukset", "Siljan alukset"),
        ('{"kirkko"} by stem ignoring case', "[capitalized] heads", "on Matti Kirkon", "Matti Kirkon"),
    ],
)
def test_an_entry_for_the_head_word_restores_the_name(tmp_path, lexicon, pattern, text, base):
    (tmp_path / "in.txt").write_text(text, "utf-8")
    grammar = f"language fi\nlexicon heads = {lexicon}\nphase p\n  rule r: {pattern} -> X\nphase q\n  keep @p"
    recognizer = Recognizer.from_text(grammar)
    tag_files(recognizer, [tmp_path / "in.txt"], out := io.BytesIO(), to="entities-jsonl")
    assert [json.loads(out.getvalue())["base"]] == [entity.base for entity in recognizer.tag_text(text)] == [base]


def test_an_entry_for_the_head_word_removes_no_possessive():
    grammar = 'language tr\nlexicon heads = {"albüm"} by stem\nphase p\n  rule r: [capitalized] heads -> X'
    assert [entity.base for entity in Recognizer.from_text(grammar).tag_text("bu Tarkan albümü")] == ["Tarkan albümü"]


def test_a_common_word_is_not_the_base_of_a_name(tmp_path):
    grammar = 'lexicon waters = {"sea"} ignoring case\nphase p\n  rule r: w:waters -> LOC {kind = w.base}'
    assert [(row["base"], row["kind"]) for row in table(tmp_path, grammar, "the Sea")] == [("Sea", "sea")]
