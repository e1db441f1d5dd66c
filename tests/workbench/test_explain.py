import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulenerc.corpus.columns import Tokens
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import reason_lines

TEXT = (
    "[Europako/PROPN/Case=Loc Bankuan/NOUN/Case=Ine]ORG Ana/PROPN/Case=Erg Ruiz/PROPN/Case=Abs dago/VERB || "
    "gero/ADV [Ruiz/PROPN/Case=Abs]PER"
)
LETS = "let name = [capitalized]\nlet open = [name and Case in {none, Gen, Loc}]\n"


@pytest.fixture
def explain(rulenerc, write):
    def explained(grammar, options="", text=TEXT, **files):
        write(g_grammar=LETS + grammar, c_conllu=text, **files)
        status, out, messages = rulenerc(f"explain g.grammar c.conllu {options}")
        assert status == 0, messages
        return [" ".join(line.split()) for line in out.splitlines()]

    return explained


def test_an_entity_has_its_rule_its_line_and_its_verdict(explain):
    lines = explain("phase p\n    rule compound: open+ name -> ORG\n")
    assert "✓ [Europako Bankuan]ORG by compound, as in the corpus (g.grammar:4)" in lines
    assert lines[-2:] == ["✓ open matches “Europako”", "✓ name matches “Bankuan”"]


def test_a_rule_that_fails_shows_the_test_and_the_value(explain):
    lines = explain("phase p\n    rule compound: open+ name -> ORG\n", "--rule compound --words 'Ana Ruiz'")
    assert lines[-4:] == [
        "✗ rule compound cannot start at “Ana” (g.grammar:4)",
        "open+ name -> ORG",
        "✗ open on “Ana” (lemma=Ana PROPN Case=Erg)",
        "✗ Case in {none, Gen, Loc} Case is Erg",
    ]


def test_without_words_the_furthest_attempt_is_shown(explain):
    lines = explain('phase p\n    rule r: name name name name "zen" -> X\n', "--rule r")
    assert "✗ rule r stops after “Europako Bankuan Ana Ruiz” (g.grammar:4)" in lines
    assert lines[-1] == '✗ "zen" on “dago” (lemma=dago VERB)'


@pytest.mark.parametrize(
    ("policy", "winner", "loser", "why"),
    [
        ("longest", "name name", "name", "is longer"),
        ("shortest", "name", "name name", "is shorter"),
        ("first", "name", "name name", "comes earlier in the phase"),
        ("longest", "name", "name", "comes earlier in the phase"),
        ("longest", "name name", '"Bankuan" name name', "starts earlier"),
        ("widest", '"Bankuan" name name', '"Europako" name', "is longer"),
    ],
)
def test_a_loser_is_told_what_the_policy_preferred(explain, policy, winner, loser, why):
    lines = explain(f"phase p: {policy}\n    rule a: {winner} -> A\n    rule b: {loser} -> B\n")
    assert next(line for line in lines if line.startswith("✗ rule b matches")).endswith(f"which {why} (g.grammar:5)")


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ('"gero" < name name -> X', '✗ "gero" on “Bankuan” (lemma=Bankuan NOUN Case=Ine)'),
        ("name name > not [upos = VERB] -> X", "✗ > not [upos = VERB] the right context matches “dago”"),
        ("a:name b:name -> X where a.Case = b.Case", "✗ where a.Case = b.Case “Ana” has Erg, and “Ruiz” has Abs"),
        ("name name -> label of @first", "✗ label of @first finds no label for “Ana Ruiz”"),
        ("name name $ -> X", "✗ $ this is not the end of the sentence"),
        ("^ name name -> X", "✗ ^ this is not the start of the sentence"),
        ("name -> X", "✗ the pattern ends here, and cannot include “Ruiz”"),
        ("name name [] -> X", "✗ [] would match “dago”, which extends past these words"),
        ('name{2} - "Ana" [] -> X', '✗ "Ana" [] matches “Ana Ruiz” too, and is excluded'),
        ("name{2} & [] open -> X", "✗ Case in {none, Gen, Loc} Case is Abs"),
        ("@first name -> X", "✗ @first no span starts at “Ana”; there is [Bankuan Ana]F"),
    ],
)
def test_each_kind_of_obstacle_is_named(explain, rule, line):
    grammar = f'phase first\n    rule f: "Bankuan" "Ana" -> F\nphase p\n    rule r: {rule}\n'
    assert any(shown.startswith(line) for shown in explain(grammar, "--rule p.r --words 3-4"))


def test_a_span_that_a_later_phase_drops_is_traced_to_the_match(explain):
    grammar = 'phase a\n    rule pair: open name -> ORG\nphase b\n    keep @a\n    rule veto: "Bankuan" -> skip\n'
    lines = explain(grammar)
    at = lines.index("✗ keep @a drops [Europako Bankuan]ORG, because a match overlaps it (g.grammar:6)")
    assert lines[at + 1].startswith("✓ rule veto matches “Bankuan”")


def test_fill_leaves_no_room(explain):
    grammar = 'phase a\n    rule one: "Ana" -> PER\nphase b\n    fill @a\n    rule two: name name -> X\n'
    assert "✗ fill @a blocks the match: it already has [Ana]PER (g.grammar:6)" in explain(grammar, "-r two -w 3-4")


TREE = """phase found
    rule pair: name name -> NE
phase typed over found
    if word(1)[Case = Erg]: PER
    else:
        if word(last)[Case = Ine]:
            ORG += 2
            score by word(1).Case:
                Gen: ORG +1
                Loc: LOC +0.5
"""


def test_a_decision_shows_its_path_and_its_scores(explain):
    assert explain(TREE, "--words 1-2")[6:13] == [
        "✓ “Europako Bankuan” gets ORG: ORG 2, LOC 0.5, PER 0",
        "✗ if word(1)[Case = Erg] “Europako”: Case is Loc (g.grammar:6)",
        "✓ else (g.grammar:7)",
        "✓ if word(last)[Case = Ine] “Bankuan”: Case is Ine (g.grammar:8)",
        "ORG += 2 (g.grammar:9)",
        "score by word(1).Case Loc: LOC +0.5 (g.grammar:12)",
        "phase found (g.grammar:3)",
    ]


def test_a_lexicon_entry_and_a_memory_are_traced(explain):
    grammar = (
        'lexicon people = "a.txt", "b.txt"\nphase a\n    rule listed: people -> PER\n'
        "memory surnames = last words of @a\nphase b\n    keep @a\n    rule again: surnames -> PER\n"
    )
    files = {"a_txt": "Jon\n", "b_txt": "# people\n\nAna Ruiz\n"}
    assert "people has the entry “Ana Ruiz” (b.txt:3)" in explain(grammar, **files)
    assert "surnames remembers [Ana Ruiz]PER, 1 sentence earlier" in explain(grammar, "--sentence s2", **files)


def test_readings_that_pass_only_apart_are_shown_one_by_one():
    columns = {"form": ["Anak"] * 2, "upos": ["PROPN", "NOUN"], "feats": ["Case=Erg", "Case=Abs"]}
    draft = Draft(Path("g.grammar"), "phase p\n    rule r: [upos = PROPN and Case = Abs] -> X\n")
    (phase,) = draft.explainer(Tokens.of_texts(columns, [0, 1], readings=[0, 2]), 0).rule("r", (0, 1))
    assert [line.strip() for line in reason_lines(phase, unfold=True)][-4:] == [
        "✗ the reading PROPN Case=Erg",
        "✗ Case = Abs  Case is Erg",
        "✗ the reading NOUN Case=Abs",
        "✗ upos = PROPN  upos is NOUN",
    ]


def test_json_has_the_same_reasons(explain):
    answer = json.loads("".join(explain(TREE, "--json")))
    assert answer["entities"] == [[0, 2, "ORG"], [2, 4, "PER"]]
    assert [(reason["holds"], reason["line"]) for reason in answer["reasons"]] == [(True, 5), (False, 6)]


def test_words_alone_find_their_sentence_in_any_case(explain):
    assert explain(TREE, "--words 'GERO ruiz'")[0] == "sentence s2"


def test_control_characters_stay_out_of_the_terminal(explain):
    assert "\x1b" not in "".join(explain(TREE, text="Ana\x1b Ruiz"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-s s9", "the corpus has no sentence 's9'"),
        ("-r pear", "did you mean 'pair'?"),
        ("-s 2 -w 7-8", "The words are: 1:gero 2:Ruiz"),
        ("-w Bilbo", "the corpus does not contain 'Bilbo'"),
    ],
)
def test_a_wrong_request_says_what_there_is(rulenerc, write, options, message):
    write(g_grammar=LETS + TREE, c_conllu=TEXT)
    status, _, messages = rulenerc(f"explain g.grammar c.conllu {options}")
    assert status == 1 and message in messages


def test_a_missing_column_is_named(rulenerc, write):
    write(g_grammar=LETS + TREE, c_conllu="Ana Ruiz")
    assert "the FEATS column, which is empty" in rulenerc("explain g.grammar c.conllu")[2]


def test_the_output_is_utf8_in_any_locale(write, tmp_path):
    write(g_grammar=LETS + TREE, c_conllu=TEXT)
    command = [sys.executable, "-m", "rulenerc", "explain", "g.grammar", "c.conllu"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert done.returncode == 0 and "✓ [Europako Bankuan]ORG" in done.stdout.decode()
