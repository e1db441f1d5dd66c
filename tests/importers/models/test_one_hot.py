"""The names that libraries give to one-hot inputs, checked against the libraries' own predictions."""

from itertools import islice
from pathlib import Path

import lightgbm
import pandas as pd
import pycrfsuite
import pytest
from importers.tooling import read_rows, read_sequences
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, export_text

from rulenerc.diagnostics import RulenercError
from rulenerc.formats.stream import read_corpus
from rulenerc.importers.compiling import compile_fitted
from rulenerc.importers.verify import predict

SHAPE = "--window 1 --min-count 100"  # so that some values become __other__


@pytest.fixture
def frames(tables):
    tables("csv", "", SHAPE)
    (train, labels), (test, _) = read_rows("train.csv"), read_rows("test.csv")
    return pd.DataFrame(train), labels, pd.DataFrame(test)


def compiled_labels(estimator, **options):
    return predict(compile_fitted(estimator, **options), read_corpus("test.conllu").tokens)[1].texts()


@pytest.mark.parametrize("drop_first", [False, True])
def test_get_dummies(frames, agrees, drop_first):
    train = pd.get_dummies(frames[0], drop_first=drop_first)
    test = pd.get_dummies(frames[2]).reindex(columns=train.columns, fill_value=False)
    tree = DecisionTreeClassifier(random_state=0).fit(train, frames[1])
    Path("tree.txt").write_text(export_text(tree, feature_names=list(train.columns), max_depth=999))
    agrees("tree.txt --schema train.csv", list(tree.predict(test)))
    linear = LogisticRegression(max_iter=500).fit(train, frames[1])
    if drop_first:
        with pytest.raises(RulenercError, match="schema is missing"):
            compile_fitted(linear)
    assert compiled_labels(linear, schema="train.csv" if drop_first else None) == list(linear.predict(test))


@pytest.mark.parametrize("drop", [None, "first"])
@pytest.mark.parametrize("in_transformer", [False, True])
def test_one_hot_encoder(frames, drop, in_transformer):
    train, labels, test = frames
    encoder = OneHotEncoder(drop=drop, handle_unknown="ignore")
    if in_transformer:
        categories = [name for name in train.columns if not name.startswith("length")]
        encoder = make_column_transformer((encoder, categories), remainder="passthrough")
    pipeline = make_pipeline(encoder, LogisticRegression(max_iter=500)).fit(train, labels)
    assert compiled_labels(pipeline) == list(pipeline.predict(test))


def test_lightgbm_on_dummies(frames):
    train = pd.get_dummies(frames[0].filter(regex="^(upos|capitalized|length)_"))
    test = pd.get_dummies(frames[2]).reindex(columns=train.columns, fill_value=False)
    model = lightgbm.LGBMClassifier(n_estimators=3, verbose=-1, n_jobs=1).fit(train, frames[1])
    assert compiled_labels(model) == list(model.predict(test))


def test_a_step_that_changes_numbers_is_refused(frames):
    parts = make_column_transformer((OneHotEncoder(), ["upos_word1"]), (StandardScaler(), ["length_word1"]))
    with pytest.raises(RulenercError, match="a pipeline must be"):
        compile_fitted(make_pipeline(parts, DecisionTreeClassifier()).fit(*frames[:2]))


def test_python_crfsuite_with_dictionaries(tables, agrees):
    def sequences(name):
        rows, (_, labels) = iter(read_rows(f"{name}.csv")[0]), read_sequences(f"{name}.crfsuite")
        return [([{**row, "bias": 1.0} for row in islice(rows, len(tags))], tags) for tags in labels]

    tables("csv", "", SHAPE)
    tables("crfsuite", "", SHAPE)
    trainer, tagger = pycrfsuite.Trainer(params={"c1": 0.1, "max_iterations": 30}, verbose=False), pycrfsuite.Tagger()
    for items, labels in sequences("train"):
        trainer.append(items, labels)
    trainer.train("model.bin")
    tagger.open("model.bin")
    tagger.dump("model.txt")
    agrees("model.txt --schema train.csv", [label for items, _ in sequences("test") for label in tagger.tag(items)])
