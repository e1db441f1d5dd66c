import json
from pathlib import Path

import pytest
import yaml
from learn import invented

from rulenerc.cli.main import run
from rulenerc.corpus.language import load_language
from rulenerc.diagnostics import RulenercWarning
from rulenerc.evaluate.notation import forms_of
from rulenerc.formats.stream import parse_corpus, read_corpus
from rulenerc.recipes.build import training_corpus
from rulenerc.recipes.licences import licences_of
from rulenerc.recipes.plain_text import as_running_text, in_both_tokenizations
from rulenerc.recipes.recipe import read_recipe
from rulenerc.recognizer import Recognizer

RECIPE = """name: Invented
language: xx
grammar: rules.grammar
labels: [WHO]
train: train.conllu
dev: [dev.conllu]
source: a generator
licence: CC BY-NC-SA 4.0
"""
CONTRACTION = """1\tVeio\tvir\tVERB\t_\t_\t_\t_\t_\t_
2-3\tdo\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t_\t_\t_\t_
3\to\to\tDET\t_\t_\t_\t_\t_\t_
4\tBrasil\tBrasil\tPROPN\t_\t_\t_\t_\t_\tNER=B-LOC|SpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_

"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("xx").mkdir()
    Path("xx/language.yaml").write_text("endings: [ak, ren]\n")
    Path("rules.grammar").write_text('language xx\nphase p\n    rule r: "sarto" < [capitalized]+ -> WHO\n')
    Path("train.conllu").write_text(invented.conllu(0, 400))
    Path("dev.conllu").write_text(invented.conllu(1, 100))
    Path("recipe.yaml").write_text(RECIPE)


def test_a_recipe_gives_a_recognizer_for_plain_text_and_its_card(project, capsys):
    assert run(["build", ".", "-o", "mine.grammar"]) == 0
    card = yaml.safe_load(Path("mine/card.yaml").read_text())
    assert card["labels"] == ["WHO"] and "CC-BY-NC-SA-4.0" in card["licences"]
    assert min(card["scores"]["dev.conllu"].values()) > 90
    assert "no commercial use" in capsys.readouterr().out
    Path("text.txt").write_text("Ta belun Zopivuren mo se. Mo ponti Lidoge ta ne.")
    assert run(["apply", "mine.grammar", "text.txt", "-o", "names.tsv"]) == 0
    assert [line.split("\t")[2] for line in Path("names.tsv").read_text().splitlines()[1:]] == ["Zopivuren"]


def test_texts_that_nobody_accepted_are_not_learned_from(project):
    task = {"text": "Ta sarto Zopivu mo.", "spans": [{"start": 9, "end": 15, "label": "WHO"}]}
    answers = ["accept"] * 6 + ["ignore"] * 3
    Path("tasks.jsonl").write_text("".join(json.dumps(task | {"answer": answer}) + "\n" for answer in answers))
    Path("recipe.yaml").write_text(RECIPE.replace("train.conllu", "tasks.jsonl"))
    with pytest.warns(RulenercWarning):
        tokens = training_corpus(read_recipe(Path("recipe.yaml")), load_language("xx/language.yaml"))
    assert (len(tokens.sentences) - 1, tokens.entities().size) == (6, 6)


def test_a_language_of_ones_own_needs_no_written_grammar(project):
    Path("recipe.yaml").write_text(RECIPE.replace("grammar: rules.grammar\n", ""))
    Path("out").mkdir()
    assert run(["build", ".", "-o", "out/built.grammar"]) == 0
    assert run(["learn", "dev.conllu", "--language", "xx", "-o", "out/learned.grammar"]) == 0
    for name in ("built", "learned"):
        assert Recognizer.load(f"out/{name}.grammar").language == load_language("xx")


def test_trust_lets_a_written_rule_outweigh_the_corpus(project):
    Path("rules.grammar").write_text(Path("rules.grammar").read_text() + '    rule s: "belun" -> WHO\n')
    Path("text.txt").write_text("Ta belun mo se.")
    for trust, expected in ((0, []), (50.5, ["belun"])):
        Path("recipe.yaml").write_text(f"{RECIPE}trust: {trust}\n")
        assert run(["build", ".", "-o", "mine.grammar"]) == 0
        assert run(["apply", "mine.grammar", "text.txt", "-o", "names.tsv"]) == 0
        assert [line.split("\t")[2] for line in Path("names.tsv").read_text().splitlines()[1:]] == expected


def test_lists_grow_from_unlabelled_text(project):
    Path("more.conllu").write_text(invented.conllu(2, 600))
    Path("recipe.yaml").write_text(f"{RECIPE}unlabelled: more.conllu\n")
    assert run(["build", ".", "-o", "mine.grammar"]) == 0
    assert {"belun", "ponti"} <= set(Path("mine/more-common-words.txt").read_text().splitlines())


def test_a_teacher_labels_the_unlabelled_text(project, monkeypatch):
    calls = []

    def label(gold, text, training, folder, progress):
        calls.append((training.model, training.device, training.seed, folder, text.size))
        return read_corpus("dev.conllu").tokens

    monkeypatch.setattr("rulenerc.learn.teacher.labelling.label_with_teacher", label)
    Path("more.txt").write_text("Ta belun mo se.")
    Path("recipe.yaml").write_text(f"{RECIPE}unlabelled: more.txt\nteacher: a/b\nteacher_device: cuda\nseed: 3\n")
    assert run(["build", ".", "-o", "mine.grammar"]) == 0
    assert calls == [("a/b", "cuda", 3, Path("mine-teacher"), 5)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("labels:", "lables:", "did you mean 'labels'"),
        ("[WHO]", "[WHAT]", "no entity with the label 'WHAT'"),
        ("train: train", "train: other", "no corpus 'other.conllu'"),
        ("source: a generator", "", "the recipe is missing 'source'"),
        ("name:", "seed: first\nname:", "'seed' must be a whole number"),
        ("name:", "trust: 0,5\nname:", "'trust' must be a number"),
        ("name:", "teacher: a/b\nname:", "a teacher needs text to label"),
        ("name:", "unlabelled: more.txt\nname:", "no corpus 'more.txt'"),
        ("language: xx", "language: yy", "the language 'yy' has no file"),
    ],
)
def test_a_faulty_recipe_is_named_and_nothing_is_written(project, capsys, old, new, message):
    Path("recipe.yaml").write_text(RECIPE.replace(old, new))
    assert run(["build", "recipe.yaml", "-o", "mine.grammar"]) != 0
    errors = capsys.readouterr().err
    assert message in errors and errors.startswith("recipe.yaml") and not Path("mine.grammar").exists()


def test_every_other_sentence_gets_our_tokens_where_its_entities_allow():
    glued = CONTRACTION.replace("5\t.", "5\teiro")  # our tokenizer has one word, which the entity only starts
    tokens = in_both_tokenizations(parse_corpus(CONTRACTION * 2 + glued).blocks[0], load_language("pt"))
    assert " ".join(forms_of(tokens, 0, tokens.size)) == "Veio do Brasil . Veio de o Brasil . Veio de o Brasil eiro"
    assert tokens.entities().triples() == [(2, 3, "LOC"), (7, 8, "LOC"), (12, 13, "LOC")]
    assert tokens.column("lemma").factorized()[1] == ["_"]


def test_running_text_is_split_by_our_own_rules(tmp_path):
    (tmp_path / "c.conllu").write_text(CONTRACTION + CONTRACTION.replace("Veio", "e"))
    tokens = as_running_text(tmp_path / "c.conllu", load_language("pt"))
    assert (tokens.sentences.tolist(), tokens.entities().triples()) == ([0, 8], [(2, 3, "LOC"), (6, 7, "LOC")])


def test_licences_are_read_from_headers_only(tmp_path):
    (tmp_path / "a.txt").write_text("# Licence: LGPL 2.1 or later; CC BY\n# 4.0.\n# Built by MIT\nx\n# Licence: CC0\n")
    (tmp_path / "b.txt").write_text("# Licence: ask the author\nx\n")
    assert licences_of(tmp_path.iterdir()) == ["CC-BY-4.0", "LGPL-2.1-or-later", "ask the author"]
