"""Weka's trees, rule lists and ensembles, held to the predictions of Weka itself."""

import shutil
import subprocess
from pathlib import Path

import pytest
from importers.tooling import corpus_text

from rulenerc.cli import main
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.stream import read_corpus
from rulenerc.importers.compiling import compile_file
from rulenerc.importers.verify import predict

WEKA = "/usr/share/java/weka.jar"
pytestmark = pytest.mark.skipif(not (Path(WEKA).exists() and shutil.which("java")), reason="Weka is not installed")

TABLES = {
    "tokens": ("--over tokens", {"over": "tokens"}),
    "spans": ("--over input", {"over": "input"}),
    "unknowns": ("--over input --outside unknown", {"over": "input", "outside": "unknown"}),
    "two-classes": ("--untyped --over two.grammar", {"over": "two.grammar"}),
}
# Mostly positions that short names lack, so that every model must test unknown values.
UNKNOWN_COLUMNS = """@relation names
@attribute form_word2 {Ana,Jon,Miren,Bilbo,Irun,EITB,Kutxa,Udala,__other__}
@attribute form_word3 {Ana,Jon,Miren,Bilbo,Irun,EITB,Kutxa,Udala,__other__}
@attribute length_word2 numeric
@attribute form_before1 {'#',if,else,none,__other__,__out__}
@attribute length_word1 numeric
@attribute label {LOC,ORG,PER}
@data
"""
J48, REP, STUMP = (f"-W weka.classifiers.trees.{name}" for name in ("J48", "REPTree", "DecisionStump"))
EXACT = [
    ("tokens", "meta.AdaBoostM1"),
    ("two-classes", "meta.AdaBoostM1 -I 30"),
    ("two-classes", "meta.AdaBoostM1 -Q -S 5"),
    ("two-classes", "meta.AdaBoostM1 -P 80"),
    ("tokens", f"meta.AdaBoostM1 -I 4 {J48}"),
    ("spans", f"meta.AdaBoostM1 {J48} -- -B -M 8"),
    ("spans", f"meta.AdaBoostM1 -Q {J48}"),
    ("spans", f"meta.AdaBoostM1 -P 90 {J48}"),
    ("spans", f"meta.AdaBoostM1 -I 5 {REP}"),
    ("unknowns", f"meta.AdaBoostM1 -I 5 {J48}"),
    ("unknowns", f"meta.AdaBoostM1 -I 5 {REP}"),
    ("tokens", "meta.Bagging -I 4"),
    ("spans", "meta.Bagging"),
    ("spans", f"meta.Bagging -S -7 -P 60 -I 4 {REP} -- -N 4"),
    ("spans", f"meta.Bagging -O -I 4 {REP} -- -P"),
    ("spans", f"meta.Bagging {J48}"),
    ("spans", f"meta.Bagging -I 3 {J48} -- -A -U"),
    ("spans", f"meta.Bagging -I 3 {J48} -- -R"),
    ("unknowns", f"meta.Bagging -I 5 {REP} -- -P"),
    ("unknowns", "meta.Bagging"),
    ("unknowns", f"meta.Bagging -I 4 {J48} -- -B"),
    ("unknowns", f"meta.Bagging {STUMP}"),
    ("tokens", "trees.REPTree"),
    ("unknowns", "trees.REPTree -S 4 -N 9 -M 1"),
    ("unknowns", "trees.J48 -R -B"),
    ("tokens", "trees.DecisionStump"),
    ("tokens", "rules.JRip"),
    ("unknowns", "rules.JRip"),
    ("tokens", "rules.PART"),
    ("spans", "rules.PART -B"),
]
REFUSED = [
    ("spans", "meta.FilteredClassifier", "FilteredClassifier"),
    ("spans", f"meta.CostSensitiveClassifier -M -cost-matrix [0~1~5;1~0~1;1~1~0] {J48}", "CostSensitiveClassifier"),
    ("spans", "meta.Vote -B weka.classifiers.trees.J48", "Vote"),
    ("spans", "meta.Stacking -B weka.classifiers.trees.J48", "Stacking"),
    ("spans", f"meta.MultiBoostAB -I 3 {J48}", "MultiBoostAB"),
    ("spans", "meta.LogitBoost -I 2", "LogitBoost"),
    ("spans", f"meta.MultiClassClassifier {J48}", "MultiClassClassifier"),
    ("spans", "meta.AttributeSelectedClassifier", "AttributeSelectedClassifier"),
    ("spans", f"meta.RandomCommittee -I 2 {REP}", "RandomCommittee"),
    ("spans", "meta.RandomSubSpace -I 2", "contains a model that cannot be compiled: 'FilteredClassifier"),
    ("spans", "meta.AdaBoostM1 -I 2 -W weka.classifiers.meta.Bagging", "AdaBoostM1 contains a model that cannot"),
    ("spans", f"meta.AdaBoostM1 -P 90 -I 3 {REP}", "train AdaBoostM1 with -P 100"),
    ("unknowns", f"meta.Bagging -I 2 {J48} -- -B -U", "--inexact-ties"),
    ("spans", "trees.RandomForest -I 2", "RandomForest"),
]
# One Java process trains every model, as Weka's command line does, and writes what it prints and predicts.
DRIVER = """
import java.nio.file.*;
import weka.classifiers.*;
import weka.core.*;

class Train {
    public static void main(String[] jobs) throws Exception {
        for (int job = 0; job < jobs.length; job++) {
            String[] parts = jobs[job].split(" ", 3);
            Classifier model = Classifier.forName("weka.classifiers." + parts[1], null);
            String line = "-t " + parts[0] + ".arff -no-cv -d model.bin " + (parts.length > 2 ? parts[2] : "");
            String[] options = line.trim().split(" ");
            for (int i = 0; i < options.length; i++) options[i] = options[i].replace('~', ' ');
            Files.writeString(Path.of(job + ".txt"), Evaluation.evaluateModel(model, options));
            model = (Classifier) SerializationHelper.read("model.bin");
            Instances test = new Instances(Files.newBufferedReader(Path.of(parts[0] + "-test.arff")));
            test.setClassIndex(test.numAttributes() - 1);
            StringBuilder labels = new StringBuilder();
            for (int row = 0; row < test.numInstances(); row++)
                labels.append(test.classAttribute().value((int) model.classifyInstance(test.instance(row))) + "\\n");
            Files.writeString(Path.of(job + ".labels"), labels);
        }
    }
}
"""
JOBS = [case[:2] for case in EXACT + REFUSED]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weka")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("train.conllu").write_text(corpus_text(1, 150), encoding="utf-8")
        Path("test.conllu").write_text(corpus_text(2, 200), encoding="utf-8")
        Path("two.grammar").write_text("phase names: all\n    rule name: [capitalized]{1,2} -> NE\n")
        Path("columns.arff").write_text(UNKNOWN_COLUMNS, encoding="utf-8")
        for name, (options, _) in TABLES.items():
            shape = "--schema columns.arff" if name == "unknowns" else "--window 1 --min-count 3"
            assert not main.run(f"features train.conllu -o {name}.arff {options} {shape}".split())
            assert not main.run(f"features test.conllu -o {name}-test.arff {options} --schema {name}.arff".split())
        Path("Train.java").write_text(DRIVER)
        java = ["java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", WEKA, "Train.java"]
        subprocess.run([*java, *map(" ".join, JOBS)], check=True)
    return folder


@pytest.fixture
def printed(trained, monkeypatch):
    monkeypatch.chdir(trained)
    return lambda table, scheme: Path(f"{JOBS.index((table, scheme))}.txt")


def labels(model, table, **options):
    compiled = compile_file(model, **{"schema": f"{table}.arff", **TABLES[table][1], **options})
    return predict(compiled, read_corpus("test.conllu").tokens)[1].texts()


@pytest.mark.parametrize(("table", "scheme"), EXACT)
def test_the_grammar_predicts_what_weka_does(printed, table, scheme):
    model = printed(table, scheme)
    expected = model.with_suffix(".labels").read_text().split()
    assert len(set(expected)) > 1
    assert table != "unknowns" or "_word2" in model.read_text(encoding="utf-8")
    assert labels(model, table, inexact_ties=table == "unknowns") == expected


@pytest.mark.parametrize(("table", "scheme", "message"), REFUSED)
def test_other_models_are_refused_by_name(printed, table, scheme, message):
    with pytest.raises(RulenercError, match=message):
        labels(printed(table, scheme), table)


ENSEMBLES = [
    ("two-classes", "meta.AdaBoostM1 -I 30"),
    ("tokens", f"meta.AdaBoostM1 -I 4 {J48}"),
    ("spans", "meta.Bagging"),
]


@pytest.mark.parametrize(("table", "scheme"), ENSEMBLES)
def test_an_ensemble_needs_exactly_its_training_table(printed, tmp_path, table, scheme):
    model, text = printed(table, scheme), Path(f"{table}.arff").read_text(encoding="utf-8")
    (other := tmp_path / "other.arff").write_text(text[: text.index("@data")] + "@data\n", encoding="utf-8")
    with pytest.raises(RulenercError, match="give the whole training table"):
        labels(model, table, schema=other)
    other.write_text(text[: text.rindex("\n", 0, -1)], encoding="utf-8")
    with pytest.raises(RulenercError, match="give exactly the table"):
        labels(model, table, schema=other)


@pytest.mark.parametrize(("table", "scheme"), [*ENSEMBLES, ("tokens", "rules.JRip"), ("tokens", "rules.PART")])
def test_part_of_a_model_or_two_models_are_refused(printed, tmp_path, table, scheme):
    text = printed(table, scheme).read_text(encoding="utf-8")
    lines = [line for line in text[: text.index("Time taken")].splitlines(keepends=True) if line.strip()]
    for damaged in ("".join(lines[:-1]), "".join(lines[: len(lines) // 2]), text + text):
        (tmp_path / "model").write_text(damaged, encoding="utf-8")
        with pytest.raises(RulenercError, match=r"truncated|another of Weka's models"):
            labels(tmp_path / "model", table)


def test_the_explorers_scheme_line_gives_the_options(printed, tmp_path):
    model = printed("spans", f"meta.Bagging -I 3 {J48} -- -A -U")
    options, text = model.read_text(encoding="utf-8").removeprefix("\nOptions:").split("\n", 1)
    head = f"=== Run information ===\n\nScheme:weka.classifiers.meta.Bagging{options}\nRelation:     features\n\n"
    (saved := tmp_path / "model").write_text(f"{head}=== Classifier model (full training set) ===\n{text}", "utf-8")
    assert labels(saved, "spans") == model.with_suffix(".labels").read_text().split()
    saved.write_text(text, encoding="utf-8")
    with pytest.raises(RulenercError, match="Options:"):
        labels(saved, "spans")
