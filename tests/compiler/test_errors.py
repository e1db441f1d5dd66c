"""Every fault of a grammar or of its files is reported at its place, with its cause."""

import pytest
from reference.generated_texts import write_files

from rulenerc.diagnostics import RulenercError
from rulenerc.recognizer import Recognizer, Token

RULE = "phase p\n    rule r: "
DECISION = "phase p over input\n    "
TWO_LAYERS = 'phase a\n    rule r: "a" -> A\nphase b\n    rule r: "b" -> B\nphase c\n    '

# ▶ stands before the place of the fault; then come words that the message or its hint must hold.
SYNTAX = [
    (RULE + '"a"▶\n', "-> LABEL"),
    (RULE + "[upos =▶= NOUN] -> X", "single '='"),
    (RULE + '▶"a -> X', "never closed"),
    (RULE + "▶'a' -> X", "straight double quotes"),
    (RULE + "▶“a” -> X", "straight double quotes"),
    ("let a = ▶([]\n", "never closed"),
    (RULE + '"a"{3,▶2} -> X', "from 3 to 1,000"),
    (RULE + '"a"{▶1001} -> X', "to 1,000"),
    ('phase p\n    rule r weight ▶1e999: "a" -> X', "too large"),
    ("▶lexicom a = {}", "did you mean 'lexicon'"),
    ('phase p: ▶longst\n    rule r: "a" -> X', "did you mean 'longest'"),
    (DECISION + "if span.size > 1:\n        A\n      ▶B", "indentation"),
    (DECISION + "if ▶befor(1)[]: A", "did you mean 'before'"),
    (DECISION + "if word(▶0)[]: A", "count from 1"),
    (DECISION + 'score by word(1).form:\n        "a": ▶A two', "row of weights"),
]
NAMES = [
    (RULE + "[▶Cse = Gen] -> X", "did you mean 'Case'"),
    (RULE + "[▶Klass = A] -> X", "features Klass"),
    (RULE + "[▶lema = a] -> X", "did you mean 'lemma'"),
    (RULE + "[▶capitalised] -> X", "did you mean 'capitalized'"),
    (RULE + "▶capitalized -> X", "write [capitalized]"),
    (RULE + "[▶capitalized = true] -> X", "is never 'true'"),
    (RULE + "[form ~ ▶/(/] -> X", "regex is not valid"),
    (RULE + "▶@p -> X", "no layer named 'p'"),
    ("let name = []\n" + RULE + "▶nme -> X", "did you mean 'name'"),
    ("let a = ▶a", "undefined name 'a'"),
    ("let a = []\nlet ▶a = []", "already defined"),
    ("let a = [] []\n" + RULE + "[▶a] -> X", "not a test on one token"),
    ("let a = {A}\n" + RULE + "▶a -> X", "set of values"),
    ('lexicon a = {"a"}\n' + RULE + "[▶a] -> X", "write [in a]"),
    ('lexicon a = {"a"}\n' + RULE + "[form in ▶a] -> X", "[in a]"),
    ('lexicon a = {"a type=LOC"}\n' + RULE + "▶a.LOK -> X", "did you mean 'LOC'"),
    ('lexicon ▶a = {"a"} by stem', "needs a language with endings"),
    ('lexicon ▶a = "missing.txt"', "no lexicon file 'missing.txt'"),
    ('use ▶"missing.grammar"', "no grammar named"),
    ('use ▶"main.grammar"', "cycle"),
    ("language eu\nlanguage ▶hu", "one language"),
    ("labels PER\n" + RULE + '"a" -> ▶PERS', "did you mean 'PER'"),
]
RULES = [
    ('phase p\n    rule ▶r: "a"* -> X', "zero tokens"),
    ("phase p\n    rule ▶r: ^ -> X", "zero tokens"),
    (RULE + '"a" -> X\n    rule ▶r: "b" -> X', "already has a rule 'r'"),
    (RULE + '"a" & ▶x:[] -> X', "cannot be used inside"),
    (RULE + 'city:"a" -> ▶cty: X', "did you mean 'city'"),
    (RULE + 'x:"a" < "b" -> ▶x: X', "context"),
    (RULE + 'x:"a" -> label of ▶x', "no label to copy"),
    (RULE + '"a" -> ▶skip, X', "with other outcomes"),
    (RULE + 'x:"a" -> X where ▶x.Case = y.Case', "no capture 'y'"),
    (RULE + '"a" -> ▶""', "cannot be empty"),
]
PHASES = [
    ("phase p\n    ▶A += 1", "over LAYER"),
    (DECISION + 'rule ▶r: "a" -> X', "phase of decisions"),
    (DECISION + "labels PER\n    ▶PERS += 1", "did you mean 'PER'"),
    (DECISION + "if ▶word[]: A", "not a loop variable"),
    (DECISION + "if span.▶form = a: A", "size and label"),
    (DECISION + "if previous(▶1) = A: A", "over tokens"),
    (DECISION + "for a in span:\n        for ▶b in span: A", "inside another loop"),
    (DECISION + "score by ▶word(any).form:\n        a: A +1", "one word"),
    (DECISION + "score by word(1).form:\n        a: A +1\n        ▶a: B +1", "already has a row"),
    (DECISION + "▶transitions:\n        A: A +1", "over tokens: best"),
    ("phase p over tokens\n    ▶same", "no label to keep"),
    ("phase ▶p over tokens: all\n    O", "in a phase over tokens"),
    (TWO_LAYERS + "precedence ▶@a weight 2, @b", "only in a vote"),
    (TWO_LAYERS + "vote ▶@a (B 2), @b", "no label 'B'"),
    (TWO_LAYERS + "vote @a, @b\n    ▶precedence @a", "already decided"),
    (TWO_LAYERS + "vote @a, @b\n    ▶keep @a", "separate phase"),
]
LIMITS = [
    ("let a = " + "(" * 150 + "▶(" + "[]" + ")" * 151, "150 levels"),
    ('phase p\n    rule ▶r: ("a"{1000}){1000} -> X', "20,000 states"),
    ('phase p\n    rule ▶r: (("a" "b")?{1000} "c"?{1000} "d"?{1000}) "e" -> X', "2,000,000 transitions"),
    (RULE + "[form ~ ▶/((a{999}){999}){999}/] -> X", "repeats more than"),
    (RULE + "[form ~ ▶/(?x)((a{999}) {999}) {999}/] -> X", "repeats more than"),
    ('lexicon ▶a = {"' + "a " * 64 + '"}', "63 words"),
]


def problems(folder, text, **files):
    write_files(folder, {"main.grammar": text, **files})
    with pytest.raises(RulenercError) as raised:
        Recognizer.load(folder / "main.grammar")
    return raised.value.diagnostics


@pytest.mark.parametrize(("marked", "cause"), [*SYNTAX, *NAMES, *RULES, *PHASES, *LIMITS], ids=lambda text: text[-30:])
def test_a_grammars_fault_is_located(tmp_path, marked, cause):
    text, before = marked.replace("▶", ""), marked.partition("▶")[0].split("\n")
    (problem,) = problems(tmp_path, text)
    assert problem.at[:3] == (str(tmp_path / "main.grammar"), len(before), len(before[-1]) + 1)
    assert problem.source_line == text.split("\n")[len(before) - 1]
    assert cause in f"{problem.message} {problem.hint}"


def test_a_message_shows_the_line_and_marks_the_place(tmp_path):
    (problem,) = problems(tmp_path, "\ufefflet a = []\r\nlet open = [a and Cse in {none, Gen}]\r\n")
    assert str(problem).removeprefix(f"{tmp_path}/").splitlines() == [
        "main.grammar:2:19: error: no feature named 'Cse'",
        "    let open = [a and Cse in {none, Gen}]",
        "                      ^^^ did you mean 'Case'?",
    ]


def test_all_faults_are_reported_once_and_in_order(tmp_path):
    text = "let a = [Cse = Gen]\nphase p\n    rule r: a -> X\n    rule s: b -> X\n    rule t priority 1: c -> X\n"
    assert [problem.at.line for problem in problems(tmp_path, text)] == [1, 4, 5]


@pytest.mark.parametrize(
    ("text", "name", "content", "line", "cause"),
    [
        ('use "a.grammar"', "a.grammar", "\nlet a = b", 2, "undefined name 'b'"),
        ('lexicon a = "a.txt"', "a.txt", "Bilbo\n\nAna\tPER\n", 3, "type=…"),
        ('lexicon a = "a.txt"', "a.txt", "Bilbo\n\ttype=PER\n", 2, "no words"),
        ('lexicon a = "a.txt"', "a.txt", "Bilbo\n" + "a " * 64, 2, "63 words"),
        ("language xx", "xx/language.yaml", "endings: [a]\njoiners: [a\n", 3, "not valid YAML"),
        ("language xx", "xx/language.yaml", "ending: [a]\n", 0, "did you mean 'endings'"),
    ],
)
def test_a_fault_in_another_file_is_located_there(tmp_path, text, name, content, line, cause):
    (problem,) = problems(tmp_path, text, **{name: content})
    assert problem.at[:2] == (str(tmp_path / name), line)
    assert cause in str(problem)


@pytest.mark.parametrize(
    ("text", "sentence", "line", "cause"),
    [
        ("phase p: all\n    rule r: []+ -> X", ["a"] * 4000, 2, "5,000,000"),
        ("phase p: all\n    rule r: []+ -> X\nphase q over p\n    if span matches ([]): X", ["a"] * 900, 3, "too many"),
        (RULE + "[form ~ /(a|aa)+(a|aa)+b\\1/] -> X", [Token("a" * 200 + "bc")], 2, "second"),
    ],
    ids=["candidates", "span matches", "regex"],
)
def test_a_limit_that_the_text_passes_names_its_rule(text, sentence, line, cause):
    with pytest.raises(RulenercError, match=cause) as raised:
        Recognizer.from_text(text).tag(sentence)
    assert raised.value.diagnostics[0].at.line == line
