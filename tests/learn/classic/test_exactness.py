"""Each method's grammar, written to disk and read back, labels unseen text exactly as its fitted model does."""

from dataclasses import replace

import pytest
from importers.tooling import AMBIGUOUS_LISTS, ambiguous_stream, corpus_text
from learn.classic.native import predictions

from rulenerc.features.presets import PRESETS, Preset
from rulenerc.features.table import span_labels
from rulenerc.formats.stream import ReadOptions, parse_corpus
from rulenerc.learn.classic.examples import Hyperparameters
from rulenerc.learn.classic.learner import train
from rulenerc.learn.classic.methods import LEARNERS
from rulenerc.learn.classic.recipe import DEFAULT_TABLE, Recipe
from rulenerc.learn.corpus import read_training
from rulenerc.learn.output import Destination
from rulenerc.learn.settings import Settings
from rulenerc.recognizer import Recognizer

pytest.importorskip("sklearn")
pytest.importorskip("lightgbm")

TABLE = DEFAULT_TABLE._replace(attributes=("form", "upos", "Case", "length", "capitalized", "size", "lists"), window=1)
SPANS = TABLE._replace(over="spans")
QUICK = Hyperparameters(rounds=8)


def check(training, test, recipe, folder):
    learned, fits = train(training, replace(recipe, keep_overlaps=True), Settings(world_lists=False))
    Destination(folder / "x.grammar").write(learned, [])
    run = Recognizer.load(folder / "x.grammar").run(test)
    for name, (step, fit) in fits.items():
        if step.by_token:
            found, expected = run.tags(run.phase(name)).texts(), predictions(step, fit, test)
        else:
            rows = run.spans(run.source(f"@{step.over.name}")).distinct_bounds()
            found, expected = span_labels(rows, run.layer(name)).texts(), predictions(step, fit, test, rows)
        assert found == expected
        assert len(set(found)) > 1


@pytest.fixture(scope="module")
def corpora():
    return parse_corpus(corpus_text(1, 200)).tokens, parse_corpus(corpus_text(2, 80)).tokens


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize(
    "options",
    [
        {"table": TABLE},
        {"table": SPANS},
        {"table": SPANS, "task": "identification"},
        {"table": TABLE, "task": "classification"},
    ],
    ids=["tokens", "spans", "identification", "classification"],
)
def test_every_method(corpora, tmp_path, method, options):
    check(*corpora, Recipe(method, hyperparameters=QUICK, **options), tmp_path)


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe("c45", table=SPANS._replace(outside="unknown", words=3)),
        Recipe(
            "c45",
            table=SPANS._replace(outside="unknown", words=3),
            hyperparameters=Hyperparameters(subsets=False, min_cases=1),
        ),
        Recipe("c45", table=TABLE, hyperparameters=Hyperparameters(max_nodes=9)),
        Recipe("svm", table=TABLE._replace(attributes=("gaz", "form"))),
        Recipe("trie-hmm", classifier="naive-bayes", table=TABLE),
        Recipe("adaboost", table=TABLE, hyperparameters=QUICK, select_instances=True),
        Recipe("naive-bayes", "identification", table=TABLE, select_instances=True),
    ],
)
def test_options(corpora, tmp_path, recipe):
    check(*corpora, recipe, tmp_path)


@pytest.mark.parametrize(
    "recipe",
    [
        *(Recipe(method, hyperparameters=QUICK) for method in LEARNERS),
        Recipe("svm", "classification"),
        Recipe("c45", table=SPANS),
        Recipe("naive-bayes", table=TABLE._replace(attributes=("gaz", "upos"))),
        Recipe("vote", voters=("c45", "svm", "naive-bayes"), weighted=True),
    ],
)
def test_ambiguous_readings_change_no_prediction(tmp_path, recipe):
    (lists := tmp_path / "lists.grammar").write_text(AMBIGUOUS_LISTS, encoding="utf-8")
    training, test = (parse_corpus(ambiguous_stream(*shape)).tokens for shape in ((1, 150), (2, 60)))
    assert test.readings is not None
    check(training, test, replace(recipe, table=recipe.table._replace(lexicons=str(lists))), tmp_path)
    recognizer, plain = Recognizer.load(tmp_path / "x.grammar"), parse_corpus(ambiguous_stream(2, 60, 0)).tokens
    assert recognizer.run(test).result.spans.triples() == recognizer.run(plain).result.spans.triples()


def test_words_spelled_like_special_values(tmp_path):
    def corpus(seed):
        text = corpus_text(seed, 120).replace("Ana", "__out__").replace("Irun", "__none__").replace("EITB", "__other__")
        return parse_corpus(text).tokens

    for method, hyperparameters in (
        ("c45", Hyperparameters()),
        ("c45", Hyperparameters(subsets=False)),
        ("svm", QUICK),
        ("trie-hmm", QUICK),
    ):
        check(
            corpus(1), corpus(2), Recipe(method, table=Preset(("form",), 1), hyperparameters=hyperparameters), tmp_path
        )


@pytest.mark.parametrize(
    "recipe", [Recipe("c45", table=PRESETS["paliouras"]), Recipe("trie-hmm"), Recipe("svm", "classification")]
)
def test_on_newswire(shared, tmp_path, recipe):
    training, test = (read_training([shared / f"corpora/en/{part}.conllu"], ReadOptions()) for part in ("train", "dev"))
    check(training, test, recipe, tmp_path)
