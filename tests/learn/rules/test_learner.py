import re
from pathlib import Path

import pytest
from learn import invented

from rulenerc.cli.main import run
from rulenerc.evaluate.notation import parse_passage
from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import read_corpus
from rulenerc.learn.corpus import learnable
from rulenerc.learn.output import recognizer_of
from rulenerc.learn.rules.learner import fit_rules, learn_rules
from rulenerc.learn.settings import Settings
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar

PLAIN = Settings(world_lists=False)
SHAPES = [
    "so doctor [{0} {1}]PER came .",
    "we went to [{0}]LOC today .",
    "the [{0} of {1}]ORG fell .",
    "at the [{0} bank]ORG we met .",
    "they read « [{0} and so on]WORK » there .",
    "{0} is no name .",
]


def corpus(seed, change=str):
    chance = invented.random.Random(seed)
    sentences = [shape.format(invented.name(chance), invented.name(chance)) for _ in range(40) for shape in SHAPES]
    return parse_passage(change(" || ".join(sentences))).tokens()


def f1(learned, tokens):
    return score(tokens.entities(), recognizer_of(learned).run(tokens).result.spans).entities.f1


def test_each_shape_of_name_gets_a_rule_that_finds_new_names():
    learned = learn_rules(corpus(0), PLAIN)
    (phase,) = (item for item in learned.declarations if isinstance(item, tree.Phase))
    assert f1(learned, corpus(1)) == 1
    assert sum(isinstance(item, tree.Rule) for item in phase.body) <= len(SHAPES) + 1


def test_names_without_capitals_are_found_by_their_context():
    def lower(text):
        return re.sub(r"(?<![\]A-Z])[A-Z](?=[a-z])", lambda letter: letter[0].lower(), text)

    tokens = corpus(1, lower)
    found = recognizer_of(learn_rules(corpus(0, lower), PLAIN)).run(tokens).result.spans
    assert score(tokens.entities(), found).by_label["LOC"].f1 == 1


@pytest.mark.parametrize("name", ["en/dev.conllu", "ru/dev.conllu.gz"])
def test_the_matcher_finds_exactly_what_was_fitted(shared, name):
    builder, found, _ = fit_rules(learnable(read_corpus(shared / "corpora" / name).tokens), PLAIN)
    assert found.size > 500
    assert builder.run().result.spans.triples() == found.triples()


def test_max_rules_limits_the_list():
    assert fit_rules(corpus(0), Settings(world_lists=False, max_rules=3)).rules == 3


def test_the_command_writes_plain_rules_that_explain_themselves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.conllu").write_text(invented.conllu(0, 300), "utf-8")
    texts = []
    for _ in range(2):
        assert run(["learn", "train.conllu", "-o", "x.grammar", "--method", "rules", "--no-corrections"]) == 0
        texts.append(Path("x.grammar").read_text("utf-8"))
    (phase,) = (item for item in parse_grammar(texts[0]).declarations if isinstance(item, tree.Phase))
    assert texts[0] == texts[1] and "\nexample " in texts[0] and run(["test", "x.grammar"]) == 0
    assert all(isinstance(item, tree.Rule) and item.weight == 1 for item in phase.body)
    assert len(re.findall(r"(?m)^    # [\d,]+ times, \d+% right: .*\[.+\].*\n    rule ", texts[0])) == len(phase.body)


def test_it_keeps_what_the_given_grammar_finds(tmp_path):
    given = tmp_path / "given.grammar"
    given.write_text('phase p\n    rule r: "x"? [lower ~ /q.*/] -> ODD\n')
    text = " || ".join(f"so [q{number}]ODD and z{number} met [Ana]PER" for number in range(30))
    learned = learn_rules(parse_passage(text).tokens(), Settings(world_lists=False, on_top_of=given))
    assert f1(learned, parse_passage("well z and [x qq]ODD").tokens()) == 1


def test_the_options_of_other_methods_are_refused(tmp_path, capsys):
    assert run(["learn", "train.conllu", "-o", str(tmp_path / "x.grammar"), "--method", "rules", "--window", "1"]) != 0
    assert "--window does not work with --method rules" in capsys.readouterr().err
