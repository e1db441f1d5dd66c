"""Formatting keeps each comment with what it annotates."""

import re
from random import Random

import pytest
from reference.generated_grammars import FOCUSES, any_trial

from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar

TIDY = """\
lexicon towns = {
    "Bilbo",  # a town
    # "Nice",

    "Paris"  # also a person
} by form
lexicon firms = "firms.txt",  # from the register
    "banks.txt"  # by hand
let  # the name follows
    nominal = {NOUN, ADJ}

phase found
    # above
    rule name: [capitalized  # the usual case
            or allcaps]+
        > "said"  # a verb of speech
        -> PER
        example "[Ana]PER said"  # the example's own

phase typed over found
    if (span in towns  # listed
            and span.size = 1): LOC
    elif span in firms:  # listed too
        # sure enough
        ORG  # not a bank
    else: PER
"""


def formatted(text):
    return print_grammar(parse_grammar(text))


@pytest.mark.parametrize("text", [TIDY, TIDY.replace("    ", "\t"), TIDY.replace("\n", " \r\n"), "\ufeff" + TIDY])
def test_a_statement_with_comments_inside_keeps_its_lines(text):
    assert formatted(text) == TIDY


def test_it_moves_with_its_block_while_its_neighbours_are_tidied():
    text = 'phase p\n  rule a: ("x"  # one\n     |"y") -> X\n   example   "x"\n  rule b: ("x"\n   |"y")->X\n'
    tidy = 'phase p\n    rule a: ("x"  # one\n       |"y") -> X\n        example "x"\n    rule b: "x" | "y" -> X\n'
    assert formatted(text) == tidy


@pytest.mark.parametrize("seed", range(60))
def test_a_comment_follows_the_same_code_and_formatting_again_changes_nothing(seed):
    random = Random(seed)
    grammar = any_trial(random, FOCUSES[seed % len(FOCUSES)]).grammar
    # Lines may break after an opening bracket, and anywhere in a rule.
    broken = re.sub(
        r'(?m)"(?:[^"\\\n]|\\.)*"|~ /.*?/|(?<![a-z])\[|[({]|^ *rule |->|$',
        lambda found: found[0] + (random.choice(["", "", "\n" + " " * 40]) if found[0][:1] not in '"~' else ""),
        print_grammar(grammar),
    )
    lines = [line + f"  # note {number}" * (random.random() < 0.3) for number, line in enumerate(broken.splitlines())]
    once = formatted("\n".join(lines))
    assert parse_grammar(once) == grammar
    assert formatted(once) == once
    noted = [[line.strip() for line in own if "# note" in line] for own in (lines, once.splitlines())]
    assert noted[0] == noted[1]


def test_a_row_for_a_tilde_keeps_its_comment():
    table = "phase p over tokens\n    score by word(1).form:\n        {}: B-X +1  # about\n"
    assert formatted(table.format("~")) == table.format('"~"')
