from random import Random

import pytest

from rulenerc import Recognizer
from rulenerc.analysis import dead_rules

PARTS = ['"a"', '"b"', '"c"', "[]", "[upos = NOUN]", "[not upos = NOUN]", '[upos = NOUN and form = "a"]']
PARTS += ['("a" | "b")', '[form = "a" or capitalized]', "[capitalized]"]


def dead(patterns, header=""):
    rules = "".join(f"    rule r{number}: {pattern} -> X\n" for number, pattern in enumerate(patterns))
    program = Recognizer.from_text(f"{header}phase a\n{rules}").program
    return [problem.message for problem in dead_rules.dead_rules(program, program.path)]


@pytest.mark.parametrize(
    ("patterns", "with_all_readings", "with_first_readings"),
    [
        (["every[upos = NOUN]", '"a" < [upos = NOUN]'], 0, 1),
        (["[upos = NOUN]", '"a" < every[upos = NOUN]'], 1, 1),
        (["[upos = NOUN]", "[upos = NOUN and Case = Gen]"], 1, 1),
        (["[upos = NOUN] - every[upos = NOUN]"], 0, 1),
        (["[upos = NOUN] & [upos = VERB]"], 0, 1),
        (["[upos = NOUN and upos = VERB]"], 1, 1),
        (['[form = "a"] & [form = "b"]'], 1, 1),
    ],
)
def test_a_rule_that_only_an_ambiguous_token_matches_is_not_dead(patterns, with_all_readings, with_first_readings):
    assert len(dead(patterns)) == with_all_readings
    assert len(dead(patterns, "readings first\n")) == with_first_readings


def test_rules_are_compared_only_with_likely_rivals(monkeypatch):
    compared, simulates = [], dead_rules._Prover.simulates
    monkeypatch.setattr(dead_rules._Prover, "simulates", lambda *pair: compared.append(pair) or simulates(*pair))
    patterns = [f'"the" [capitalized]? "w{number}" "Inc"' for number in range(300)]
    assert dead([*patterns, '"the" "w7" "Inc"']) == ["the rule 'r300' always loses to 'r7'"]
    assert len(compared) < 300


def test_the_index_finds_what_comparing_all_pairs_finds(monkeypatch):
    random = Random(0)

    def pattern():
        rest = (random.choice(PARTS) + random.choice(["", "", "?", "+"]) for _ in range(random.randrange(3)))
        return random.choice(["", "", '"a" < ']) + " ".join((random.choice(PARTS), *rest))

    grammars = [[pattern() for _ in range(25)] for _ in range(8)]
    indexed = list(map(dead, grammars))
    monkeypatch.setattr(dead_rules._RuleIndex, "rivals", lambda _, number: range(number))
    assert indexed == list(map(dead, grammars))
    assert sum(map(len, indexed)) > 20
