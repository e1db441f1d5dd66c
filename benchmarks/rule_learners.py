"""Compares `learn --method rules` with Weka's JRip and C5.0's rule sets, on the same spans and the same tests.

    python benchmarks/rule_learners.py TRAIN DEV [--weka /usr/share/java/weka.jar] [--rscript Rscript]

Each row of the other learners' table is a span that one of our templates matches, and each column a test that our rules
may make, with the lists out of fold. Of the spans that they accept, the leftmost and longest stay. C5.0 is R's C50.
"""

import argparse
import subprocess
import tempfile
import time
from functools import reduce
from pathlib import Path

import numpy as np

from rulenerc.corpus.annotation import outermost
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import NO_COUNTS, Counts, score
from rulenerc.features.table import span_labels
from rulenerc.formats.stream import ReadOptions
from rulenerc.learn.corpus import read_training
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.collection import declare_contexts, declare_sources
from rulenerc.learn.output import recognizer_of
from rulenerc.learn.rules.conditions import allowed_tests
from rulenerc.learn.rules.learner import learn_rules
from rulenerc.learn.rules.shapes import declare_shapes
from rulenerc.learn.rules.templates import POSITIONS
from rulenerc.learn.settings import Settings
from rulenerc.recipes.plain_text import words_alone
from rulenerc.syntax import tree

MIN_ROWS = 20  # a test that fewer spans pass gets no column
C50 = """
train <- read.csv("train.csv", colClasses = "factor"); dev <- read.csv("dev.csv", colClasses = "factor")
for (name in names(train)) dev[[name]] <- factor(dev[[name]], levels(train[[name]]))
model <- C50::C5.0(train[-ncol(train)], train$label, rules = TRUE)
cat(model$size, as.character(predict(model, dev[-ncol(dev)])), sep = "\n")
"""


def f1(gold, found):
    by_label = score(gold, found).by_label
    return 100 * reduce(Counts.plus, (by_label.get(label, NO_COUNTS) for label in ("PER", "ORG", "LOC"))).f1


def tables(train, dev):
    """Return the spans, the 0/1 matrix and the labels of each corpus."""
    builder = GrammarBuilder.of(train)
    lists, shapes = declare_sources(builder, Settings()), declare_shapes(builder)
    sources = lists.sources.plus(declare_contexts(builder, Spans.each_token(train.size).at(shapes.is_word)))
    tests, costs = allowed_tests(builder, sources, shapes)
    conditions = [
        tree.At(tree.Position(*POSITIONS[slot]), tree.Bracket(tests.tests[test]))
        for slot, test in np.argwhere(np.isfinite(costs))
        if not isinstance(tests.tests[test], tree.Not)
    ]
    conditions += [tree.SpanIn(source) for source in sources.lists]
    conditions += [tree.SpanCompare(tree.Compare("size", ">", size)) for size in (1.0, 2.0)]
    outcome = tree.Outcome("NAME")
    rules = [template.rule(f"shape_{number}", outcome) for number, template in enumerate(shapes.templates)]
    rules += [tree.Rule(f"known_{number}", source, (outcome,)) for number, source in enumerate(lists.proposers)]
    found = []
    for part in (builder, builder.over(dev)):
        spans = part.run(tree.Phase("spans", tuple(rules), "all")).layer("spans").distinct_bounds()
        matrix = np.column_stack(list(part.evaluate_conditions(conditions, spans)))
        found.append((spans, matrix, span_labels(spans, part.tokens.entities()).texts()))
    counts = found[0][1].sum(axis=0)
    is_useful = (counts >= MIN_ROWS) & (counts <= len(found[0][1]) - MIN_ROWS)
    return [(spans, matrix[:, is_useful], labels) for spans, matrix, labels in found]


def write_tables(folder, parts):
    names = [f"t{number}" for number in range(parts[0][1].shape[1])]
    classes = ",".join(sorted({label for _, _, labels in parts for label in labels}))
    header = "".join(f"@attribute {name} {{0,1}}\n" for name in names) + f"@attribute label {{{classes}}}\n"
    for part, (_, matrix, labels) in zip(("train", "dev"), parts, strict=True):
        cells = np.where(matrix, "1", "0").tolist()
        rows = "".join(f"{','.join(row)},{label}\n" for row, label in zip(cells, labels, strict=True))
        (folder / f"{part}.csv").write_text(f"{','.join(names)},label\n{rows}")
        (folder / f"{part}.arff").write_text(f"@relation spans\n{header}@data\n{rows}")


def output_of(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def jrip(folder, jar):
    weka = ("java", "-Xmx6g", "-cp", jar, "weka.classifiers.rules.JRip")
    model = output_of(folder, *weka, "-t", "train.arff", "-no-cv", "-d", "jrip.model")
    lines = output_of(folder, *weka, "-l", "jrip.model", "-T", "dev.arff", "-p", "0").splitlines()
    return model.count("=> label="), [line.split()[2].partition(":")[2] for line in lines if line.count(":") == 2]


def c50(folder, rscript):
    (folder / "c50.R").write_text(C50)
    size, *labels = output_of(folder, rscript, "c50.R").split()
    return int(size), labels


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar")
    parser.add_argument("--rscript", default="Rscript")
    arguments = parser.parse_args()
    train, dev = (words_alone(read_training([path], ReadOptions())) for path in (arguments.train, arguments.dev))

    started = time.perf_counter()
    learned = learn_rules(train, Settings())
    ours = f1(dev.entities(), recognizer_of(learned).run(dev).result.spans)
    size = learned.summary[0].split()[0]
    print(f"learn --method rules: F1 {ours:.1f}, {size} rules, {time.perf_counter() - started:.0f} s")
    parts = tables(train, dev)
    with tempfile.TemporaryDirectory() as folder:
        write_tables(Path(folder), parts)
        for name, learner, tool in (("C5.0", c50, arguments.rscript), ("JRip", jrip, arguments.weka)):
            started = time.perf_counter()
            size, labels = learner(Path(folder), tool)
            pairs = zip(parts[1][0].triples(), labels, strict=True)
            found = outermost(Spans.of((start, end, label) for (start, end, _), label in pairs if label != "O"))
            print(
                f"{name}: F1 {f1(dev.entities(), found):.1f}, {size} rules, {time.perf_counter() - started:.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
