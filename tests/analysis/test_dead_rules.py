from random import Random

from rulenerc import Recognizer
from rulenerc.analysis import dead_rules

PARTS = ['"a"', '"b"', '"c"', "[]", "[upos = NOUN]", "[not upos = NOUN]", '[upos = NOUN and form = "a"]']
PARTS += ['("a" | "b")', '[form = "a" or capitalized]', "[capitalized]"]


def dead(patterns):
    rules = "".join(f"    rule r{number}: {pattern} -> X\n" for number, pattern in enumerate(patterns))
    program = Recognizer.from_text(f"phase a\n{rules}").program
    return [problem.message for problem in dead_rules.dead_rules(program, program.path)]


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
