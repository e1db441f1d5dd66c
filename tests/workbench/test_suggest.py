from pathlib import Path

import pytest

from rulenerc.evaluate.notation import parse_passage
from rulenerc.evaluate.scores import score
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.suggest import held_out, suggest

GRAMMAR = 'labels PER\nphase corrected\n    rule name: [capitalized and lower != "zarautz"]+ -> PER\n'
NAMES = [first + last for first in "BCDFGHJKL" for last in ("ab", "ec", "id", "of")]


def suggestions(*sentences, grammar=GRAMMAR):
    marked = [sentence.format(name, name[::-1].title()) for name in NAMES for sentence in sentences]
    tokens = parse_passage(" || ".join(marked)).tokens()
    Path("g.grammar").write_text(grammar, "utf-8")
    return tokens, suggest(Draft(Path("g.grammar")), tokens, tokens.entities())


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("in [{}]LOC", '[lower = "in"] < @corrected.PER -> LOC'),
        ("{} percent", '@corrected.PER > [lower = "percent"] -> skip'),
        ("[{} junior]PER", '@corrected.PER [lower = "junior" and not in @corrected] -> PER'),
        ("[saint {}]PER", '[lower = "saint" and not in @corrected] @corrected.PER -> PER'),
        ("[{} de {}]PER", '@corrected.PER [lower = "de" and not in @corrected] @corrected -> PER'),
        ("Mr [{}]PER", '[starts @corrected.PER and lower = "mr"] name:'),
        ("[{}]PER Says", '[ends @corrected.PER and lower = "says"'),
        ("[Zarautz]LOC", "Zarautz type=LOC"),
        ('[a"b\\\\c]LOC', 'a"b\\c type=LOC'),
    ],
)
def test_a_regular_error_gets_its_cure_and_the_text_does_what_it_says(rulenerc, sentence, text):
    tokens, found = suggestions(sentence, "so [{}]PER said", "[{}]PER left", "then [{}]PER came")
    (best,) = found.suggestions
    assert text in best.text
    assert (best.mined.fixed + best.held_back.fixed, best.mined.broken + best.held_back.broken) >= (len(NAMES), 0)
    pasted = Draft(Path("g.grammar"), GRAMMAR + found.text).recognizer.run(tokens).result.spans
    assert score(tokens.entities(), pasted).entities.f1 == found.after.f1 == 1 > found.before.f1


def test_errors_in_the_held_back_sentences_suggest_nothing(rulenerc):
    plain = parse_passage(" || ".join(["Zarautz"] * 27)).tokens()
    tokens = parse_passage(" || ".join("[Zarautz]LOC" if held else "so" for held in held_out(plain))).tokens()
    Path("g.grammar").write_text(GRAMMAR)
    assert tokens.entities().size == 9
    assert suggest(Draft(Path("g.grammar")), tokens, tokens.entities()).suggestions == []


def test_a_rule_may_need_two_tests(rulenerc):
    _, found = suggestions("in [{}]LOC today", "in [{}]PER came", "so [{}]PER today", "so [{}]PER came")
    assert [item.text for item in found.suggestions] == ['[lower = "in"] < @corrected.PER > [lower = "today"] -> LOC']


def test_what_does_harm_in_the_held_out_sentences_is_left_out(rulenerc):
    held = held_out(parse_passage(" || ".join(["so"] * len(NAMES))).tokens())
    marked = [f"in [{name}]{'PER' if is_held else 'LOC'}" for name, is_held in zip(NAMES, held, strict=True)]
    tokens = parse_passage(" || ".join(marked)).tokens()
    Path("g.grammar").write_text(GRAMMAR)
    found = suggest(Draft(Path("g.grammar")), tokens, tokens.entities())
    assert found.suggestions and not any(item.is_rule for item in found.suggestions)
    assert found.after == found.before


def test_a_label_that_gold_lacks_is_left_alone(rulenerc):
    grammar = GRAMMAR.replace("labels PER", "") + '    rule day: "today" -> DATE\n'
    assert suggestions("[{}]PER came today", grammar=grammar)[1].suggestions == []


def test_the_command_prints_grammar_text(rulenerc, write):
    write(g_grammar=GRAMMAR, c_conllu=" || ".join(f"in [{name}]LOC || [{name}]PER left" for name in NAMES))
    status, out, _ = rulenerc("suggest g.grammar c.conllu")
    assert status == 0 and "F1 50.00 -> 100.00" in out and "# fixes 24, breaks 0; held out: fixes 12, breaks 0" in out
    write(g_grammar=GRAMMAR + out)
    assert rulenerc("suggest g.grammar c.conllu")[1].startswith("# No rule or entry")
