import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rulenerc.features.feature import OUT, Feature, ValueSet
from rulenerc.features.table import CodedValues
from rulenerc.formats.stream import ReadOptions
from rulenerc.learn.classic.c45 import learner
from rulenerc.learn.classic.c45.prune import Pruner
from rulenerc.learn.classic.examples import Examples, Hyperparameters
from rulenerc.learn.corpus import read_training
from rulenerc.recognizer import Recognizer

WEKA = Path("/usr/share/java/weka.jar")
needs_weka = pytest.mark.skipif(not WEKA.exists(), reason="Weka is not installed")
FORM, LEMMA, LENGTH, SECOND = map(Feature.parse, ("form_word1", "lemma_word1", "length_word1", "form_word2"))


def fitted(columns, rows, **hyperparameters):
    """Each row ends in its label."""

    def coded(cells):
        values, codes = np.unique(cells, return_inverse=True)
        return CodedValues(codes.astype(np.int32), tuple(values.tolist()))

    *cells, labels = map(coded, zip(*rows, strict=True))
    return learner.fit(
        Examples(dict(zip(columns, cells, strict=True)), labels, None, True), Hyperparameters(**hyperparameters)
    )


def branches(node):
    return {values: child.counts.round(3).tolist() for values, child in node.branches}


def test_gain_ratio_prefers_the_test_with_fewer_branches():
    rows = [(f"w{number % 4}", "ab"[number % 2], "XY"[number % 2]) for number in range(40)]
    assert fitted([FORM, LEMMA], rows, subsets=False).estimator.feature == LEMMA


def test_values_are_grouped_and_unseen_ones_go_with_the_rare():
    rows = [(word, "X") for word in "abc" * 10] + [(word, "Y") for word in "de" * 30 + "fg"]
    assert branches(fitted([FORM], rows).estimator) == {ValueSet.of(*"abc"): [30, 0], ~ValueSet.of(*"abc"): [0, 62]}


def test_many_values_that_fit_by_chance_do_not_win():
    chance = np.random.default_rng(0)
    rows = [(f"w{number % 200}", "XY"[chance.integers(2)]) for number in range(1000)]
    assert fitted([FORM], rows).size == 1


def test_a_threshold_is_a_value_of_the_table():
    rows = [(length, "XY"[int(length) > 5]) for length in ["2", "3", "9", "10"] * 5]
    assert branches(fitted([LENGTH], rows).estimator) == {ValueSet.at_most(3): [10, 0], ~ValueSet.at_most(3): [0, 10]}


def test_an_unknown_value_is_shared_among_the_branches():
    rows = [("a", "X")] * 30 + [("b", "Y")] * 10 + [(OUT, "Y")] * 4
    tree = fitted([SECOND], rows, subsets=False).estimator
    assert branches(tree) == {ValueSet.of("a"): [30, 3], ValueSet.of("b"): [0, 11]}


def test_a_test_that_saves_one_error_is_pruned():
    rows = [("a", "X")] * 6 + [("b", "X")] * 9 + [("c", "Y")]
    assert fitted([FORM], rows, subsets=False, min_cases=1).size == 1
    assert fitted([FORM], rows + [("c", "Y")] * 3, subsets=False, min_cases=1).size == 4
    assert Pruner(None, 0.25).leaf_errors(np.array([6.0, 0])) == pytest.approx(6 * (1 - 0.25 ** (1 / 6)))


def test_a_limit_on_nodes_keeps_the_tests_that_save_most():
    rows = [("a", "p", "X")] * 50 + [("a", "q", "Y")] * 20 + [("b", "p", "Z")] * 60 + [("b", "q", "W")] * 8
    assert [fitted([FORM, LEMMA], rows, max_nodes=max_nodes).size for max_nodes in range(1, 9)] == [
        1,
        1,
        3,
        3,
        5,
        5,
        7,
        7,
    ]
    leaves = fitted([FORM, LEMMA], rows, max_nodes=5).estimator.branches
    assert sorted(sum(child.counts) for _, child in leaves if child.feature) == [70]


def j48(command, corpus, table, options=""):
    """Compiles Weka's tree to j48.grammar."""
    assert command(f"features {corpus} {table} -o train.arff")[0] == 0
    java = ["java", "-Dfile.encoding=UTF-8", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", "train.arff", "-no-cv"]
    printed = subprocess.run([*java, *options.split()], check=True, capture_output=True).stdout
    Path("j48.txt").write_bytes(printed)
    meaning = re.sub(r"--(attributes|window|words) \S+", "", table)
    assert command(f"compile j48.txt --schema train.arff {meaning} -o j48.grammar")[0] == 0


def found(grammar, corpus):
    return Recognizer.load(grammar).run(read_training([corpus], ReadOptions())).result.spans.triples()


@needs_weka
@pytest.mark.parametrize(
    ("table", "ours", "theirs"),
    [
        ("--attributes form,upos,Case,length --window 1", "", ""),
        ("--attributes upos,Case,length --window 2", "--confidence 0.1 --min-cases 5", "-C 0.1 -M 5"),
        ("--attributes form,Case,length --window 1 --words 3 --over input --outside unknown", "", ""),
    ],
)
def test_without_subsets_it_is_j48(command, table, ours, theirs):
    j48(command, "train.conllu", table, theirs)
    assert command(f"learn train.conllu -o x.grammar --method c45 --no-subsets {table} {ours}")[0] == 0
    for corpus in ("train.conllu", "test.conllu"):
        assert found("x.grammar", corpus) == found("j48.grammar", corpus) != []


@needs_weka
def test_sixty_nodes_over_noun_phrases_match_j48(command, shared):
    train, dev = (shared / f"corpora/en/{part}.conllu" for part in ("train", "dev"))
    j48(command, train, "--preset paliouras")
    learning = f"learn {train} --method c45 --preset paliouras"
    assert command(f"{learning} --no-subsets -o whole.grammar")[0] == 0
    assert found("whole.grammar", dev) == found("j48.grammar", dev)
    assert int(re.search(r"(\d+) nodes", command(f"{learning} --max-nodes 60 -o small.grammar")[2])[1]) <= 60
    ours, theirs = (json.loads(command(f"eval {dev} {name}.grammar --json")[1]) for name in ("small", "j48"))
    assert ours["entities"]["f1"] > theirs["entities"]["f1"] - 0.03
