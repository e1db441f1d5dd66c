"""Corpus to table to tool to grammar, with the tools themselves."""

import shutil
import subprocess
from pathlib import Path

import lightgbm
import numpy as np
import pycrfsuite
import pytest
from importers.tooling import AMBIGUOUS_LISTS, ambiguous_stream, read_rows, read_sequences
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier, export_text

from rulenerc.diagnostics import RulenercError
from rulenerc.formats.stream import read_corpus
from rulenerc.importers.compiling import compile_fitted
from rulenerc.importers.verify import predict

TABLES = {"tokens": "", "spans": "--over input", "unknowns": "--over input --outside unknown"}
SHAPE = "--window 1 --min-count 3"
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


def matrices():
    (train, labels), (test, _) = read_rows("train.csv"), read_rows("test.csv")
    vectorizer = DictVectorizer(sparse=False).fit(train)
    return vectorizer.transform(train), labels, vectorizer.transform(test), list(vectorizer.feature_names_)


def compiled_labels(estimator, names=None, **options):
    return predict(compile_fitted(estimator, names, **options), read_corpus("test.conllu").tokens)[1].texts()


@pytest.mark.parametrize("unit", ["tokens", "spans"])
@pytest.mark.parametrize("layout", ["tree", "rules"])
def test_export_text(tables, agrees, unit, layout):
    tables("csv", TABLES[unit], SHAPE)
    train, labels, test, names = matrices()
    fitted = DecisionTreeClassifier(random_state=0).fit(train, labels)
    Path("tree.txt").write_text(export_text(fitted, feature_names=names, max_depth=999, show_weights=unit == "spans"))
    agrees(f"tree.txt --schema train.csv --as {layout} {TABLES[unit]}", list(fitted.predict(test)))


@pytest.mark.parametrize("unit", ["tokens", "spans"])
def test_ambiguous_readings_change_no_prediction(command, unit):
    Path("lists.grammar").write_text(AMBIGUOUS_LISTS, encoding="utf-8")
    for name, shape in {"train": (1, 200), "test": (2, 80), "plain": (2, 80, 0)}.items():
        Path(f"{name}.cg").write_text(ambiguous_stream(*shape), encoding="utf-8")
    options = f"{TABLES[unit]} {SHAPE} --lexicons lists.grammar --attributes upos,Case,lemma,gaz,in_places"
    assert command(f"features train.cg -o train.csv {options}")[0] == 0
    for name in ("test", "plain"):
        assert command(f"features {name}.cg -o {name}.csv --schema train.csv")[0] == 0
    assert read_rows("test.csv") == read_rows("plain.csv")
    pipeline = make_pipeline(DictVectorizer(sparse=False), DecisionTreeClassifier(random_state=0))
    compiled = compile_fitted(pipeline.fit(*read_rows("train.csv")), schema="train.csv")
    assert "gaz" in compiled.text
    assert "in places" in compiled.text
    found = predict(compiled, read_corpus("test.cg").tokens)[1].texts()
    assert found == list(pipeline.predict(read_rows("test.csv")[0]))


def test_export_text_with_its_defaults_says_what_to_change(tables, command):
    tables("csv")
    train, labels, _, names = matrices()
    fitted = DecisionTreeClassifier(random_state=0).fit(train, labels)
    Path("shallow.txt").write_text(export_text(fitted, feature_names=names))
    Path("nameless.txt").write_text(export_text(fitted, max_depth=999))
    assert "max_depth=" in command("compile shallow.txt")[2]
    assert "pass feature_names" in command("compile nameless.txt")[2]


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(min_samples_leaf=2, random_state=0),
        RandomForestClassifier(4, max_depth=12, random_state=0),
        ExtraTreesClassifier(3, max_depth=10, random_state=0),
        LogisticRegression(max_iter=2000),
        LinearSVC(C=0.1),
        RidgeClassifier(fit_intercept=False),
        MultinomialNB(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_fitted_pipelines(tables, estimator):
    tables("csv", "--over input", SHAPE)
    pipeline = make_pipeline(DictVectorizer(sparse=False), estimator).fit(*read_rows("train.csv"))
    assert compiled_labels(pipeline, over="input") == list(pipeline.predict(read_rows("test.csv")[0]))


@pytest.mark.parametrize(
    "estimator",
    [LinearSVC(), SVC(kernel="linear"), lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_two_numbered_classes(tables, estimator):
    tables("csv", "--over input", SHAPE)
    train, labels, test, names = matrices()
    estimator.fit(train, [int(label == "PER") for label in labels])
    expected = [["O", "PER"][number] for number in estimator.predict(test)]
    assert compiled_labels(estimator, names, over="input", labels=["O", "PER"]) == expected


@pytest.mark.parametrize(
    "estimator",
    [DecisionTreeClassifier(random_state=0), lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_missing_numbers(tables, estimator):
    tables("csv", TABLES["unknowns"], SHAPE)
    train, labels, test, names = matrices()
    estimator.fit(train, labels)
    assert compiled_labels(estimator, names, over="input", outside="unknown") == list(estimator.predict(test))


@pytest.mark.parametrize("estimator", [SVC(kernel="linear"), GradientBoostingClassifier(n_estimators=1)])
def test_other_estimators_are_refused(estimator):
    estimator.fit([[1], [2], [3]], ["B-PER", "I-PER", "O"])
    with pytest.raises(RulenercError, match="cannot be compiled"):
        compile_fitted(estimator, ["length_word1"])


@pytest.mark.parametrize(
    "settings",
    [{}, {"objective": "multiclassova", "boosting": "dart"}, {"zero_as_missing": True}],
    ids=["default", "dart", "zero"],
)
def test_lightgbm_files(tables, agrees, settings):
    tables("csv", shape="--window 2 --attributes upos,Case,length,capitalized")
    train, labels, test, names = matrices()
    classes = sorted(set(labels))
    data = lightgbm.Dataset(train, np.array([classes.index(label) for label in labels]), feature_name=names)
    settings = {"objective": "multiclass", "num_class": len(classes), "verbose": -1, "num_threads": 1} | settings
    booster = lightgbm.train(settings | {"num_leaves": 8}, data, 5)
    booster.save_model("model.txt")
    Path("labels.txt").write_text("\n".join(classes))
    agrees("model.txt --labels labels.txt", [classes[number] for number in booster.predict(test).argmax(axis=1)])


@pytest.mark.parametrize("unit", TABLES)
def test_crfsuite(tables, agrees, unit):
    tables("crfsuite", TABLES[unit], SHAPE)
    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "max_iterations": 30}, verbose=False)
    for items, labels in zip(*read_sequences("train.crfsuite"), strict=True):
        trainer.append(items, labels)
    trainer.train("model.bin")
    tagger = pycrfsuite.Tagger()
    tagger.open("model.bin")
    tagger.dump("model.txt")
    predictions = [label for items in read_sequences("test.crfsuite")[0] for label in tagger.tag(items)]
    agrees(f"model.txt --schema train.crfsuite {TABLES[unit]}", predictions)


@pytest.mark.skipif(not Path("/usr/share/java/weka.jar").exists(), reason="Weka is not installed")
@pytest.mark.parametrize(("unit", "options"), [("tokens", "-U"), ("spans", "-B"), ("unknowns", "-B"), ("unknowns", "")])
def test_weka(tables, command, unit, options):
    tables("arff", TABLES[unit], SHAPE)
    j48 = "java -Dfile.encoding=UTF-8 -cp /usr/share/java/weka.jar weka.classifiers.trees.J48"
    subprocess.run(f"{j48} {options} -t train.arff -no-cv -d j48.bin > tree.txt", shell=True, check=True)
    subprocess.run(f"{j48} -l j48.bin -T test.arff -p 0 > predicted.txt", shell=True, check=True)
    status, output, _ = command(
        f"compile tree.txt --schema train.arff {TABLES[unit]} --verify predicted.txt test.conllu"
    )
    assert status == 0, output


@pytest.mark.skipif(not Path("/usr/share/java/weka.jar").exists(), reason="Weka is not installed")
def test_weka_on_a_sparse_and_weighted_table(tables, command):
    tables("arff", TABLES["unknowns"], SHAPE)
    header, rows = Path("train.arff").read_text(encoding="utf-8").split("@data\n")
    weighted = "".join(f"{row},{{{1 + number % 3 / 2}}}\n" for number, row in enumerate(rows.splitlines()))
    Path("weighted.arff").write_text(f"{header}@data\n{weighted}", encoding="utf-8")
    for line in (
        "filters.unsupervised.instance.NonSparseToSparse -i weighted.arff -o train.arff",
        "classifiers.trees.J48 -t train.arff -no-cv -d j48.bin > tree.txt",
        "classifiers.trees.J48 -l j48.bin -T test.arff -p 0 > predicted.txt",
    ):
        subprocess.run(f"java -Dfile.encoding=UTF-8 -cp /usr/share/java/weka.jar weka.{line}", shell=True, check=True)
    assert "},{1.5}" in Path("train.arff").read_text(encoding="utf-8")
    options = f"--schema train.arff {TABLES['unknowns']} --verify predicted.txt test.conllu"
    status, *printed = command(f"compile tree.txt {options}")
    assert status == 0, printed


C50 = """
dyn.load(file.path(system.file("libs", package = "C50"), "C50.so"))
text <- function(path) paste0(paste(readLines(path), collapse = "\\n"), "\\n")
given <- as.integer(commandArgs(TRUE))
names <- text("train.names")
fit <- .C("C50", names, text("train.data"), "", given[1] > 0, given[2] > 0, 0L, given[3], FALSE, 0, 1L, 0L, 0.5, 2L,
          given[4] > 0, FALSE, tree = "", rules = "", output = "", PACKAGE = "C50")
writeLines(if (given[2]) fit$rules else fit$tree, "model")
writeLines(fit$output, "printed")
rows <- length(readLines("test.data"))
declarations <- grep("^[|]", readLines("train.names"), invert = TRUE, value = TRUE)
classes <- strsplit(sub(".$", "", declarations[1]), ",")[[1]]
found <- .C("predictions", text("test.data"), names, fit$tree, fit$rules, "", pred = integer(rows),
            double(rows * length(classes)), 0L, "", PACKAGE = "C50")
writeLines(classes[found$pred], "labels")
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("unit", TABLES)
@pytest.mark.parametrize("subsets_rules_trials_soft", ["0 0 1 0", "1 0 3 1", "1 1 1 0", "1 1 3 0"])
def test_c50(tables, agrees, unit, subsets_rules_trials_soft):
    if subprocess.run(["Rscript", "-e", "find.package('C50')"], capture_output=True).returncode:
        pytest.skip("R's C50 is not installed")
    tables("names", TABLES[unit], SHAPE)
    Path("train.R").write_text(C50)
    subprocess.run(["Rscript", "train.R", *subsets_rules_trials_soft.split()], check=True)
    print_is_exact = subsets_rules_trials_soft == "1 1 1 0" or (
        subsets_rules_trials_soft[0] == "0" and unit != "unknowns"
    )
    for model in ["model", "printed"] if print_is_exact else ["model"]:
        agrees(f"{model} --schema train.names {TABLES[unit]}", Path("labels").read_text().split())


def test_lightgbm_with_category_columns(tables, agrees):
    pandas = pytest.importorskip("pandas")
    tables("csv", shape=SHAPE)
    train, test = (pandas.read_csv(f"{name}.csv", keep_default_na=False) for name in ("train", "test"))
    labels, _ = train.pop("label"), test.pop("label")
    kinds = {name: "category" for name in train if not name.startswith("length")}
    fitted = lightgbm.LGBMClassifier(n_estimators=4, min_data_per_group=5, verbose=-1, n_jobs=1)
    fitted.fit(train.astype(kinds), labels).booster_.save_model("model.txt")
    Path("labels.txt").write_text("\n".join(fitted.classes_))
    agrees("model.txt --labels labels.txt", list(fitted.predict(test.astype(kinds))))
