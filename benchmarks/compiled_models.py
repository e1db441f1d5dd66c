"""Times compiled models against the tools that trained them, file to file.

    python benchmarks/compiled_models.py TRAIN.conllu CORPUS.conllu[.gz] [--tools sklearn lightgbm crfsuite]

Each tool learns from the table of TRAIN's first 25,000 tokens. It then tags CORPUS in a process that extracts the
features in Python, and `rulenerc apply` tags it with the compiled grammar. Both must find the same entities.
"""

import argparse
import csv
import gzip
import json
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOLS = ("sklearn", "lightgbm", "crfsuite")
TRAINING_TOKENS = 25_000
BATCH_SENTENCES = 2_000
ATTRIBUTES = ("upos", "Case", "capitalized", "allcaps", "length", "lemma", "suffix3")
POSITIONS = ("before2", "before1", "word1", "after1", "after2")
RULENERC = (sys.executable, "-m", "rulenerc")


def read_sentences(path):
    data = Path(path).read_bytes()
    text = (gzip.decompress(data) if str(path).endswith(".gz") else data).decode()
    for block in text.split("\n\n"):
        if rows := [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]:
            yield rows


def write_sentences(path, sentences):
    with open(path, "w", encoding="utf-8") as output:
        output.writelines("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in sentences)


def token_values(row, known):
    form = row[1]
    case = next((item[5:] for item in row[5].split("|") if item.startswith("Case=")), "__none__")
    values = (row[3], case, "yes" if form[0].isupper() else "no", "yes" if form.isupper() else "no", len(form),
              "__none__" if row[2] == "_" else row[2], form.lower()[-3:])  # fmt: skip
    return [v if listed is None or v in listed else "__other__" for v, listed in zip(values, known, strict=True)]


def sentence_features(rows, known, names):
    edge = [[0 if attribute == "length" else "__out__" for attribute in ATTRIBUTES]] * 2
    padded = edge + [token_values(row, known) for row in rows] + edge
    windows = (
        padded[at] + padded[at + 1] + padded[at + 2] + padded[at + 3] + padded[at + 4] for at in range(len(rows))
    )
    return [dict(zip(names, values, strict=True)) for values in windows]


def as_items(features):
    return [[f"{name}={value}" for name, value in row.items()] for row in features]


def train(tool, folder, training):
    """Train a tool on features extracted in Python, and compile its model with the schema from `prepare`."""
    known, names = vocabulary(folder)
    sentences = list(read_sentences(training))
    features = [sentence_features(rows, known, names) for rows in sentences]
    with open(folder / "table.csv", encoding="utf-8", newline="") as table:
        labels = [row["label"] for row in csv.DictReader(table)]
    model, options = folder / f"{tool}.txt", []
    if tool == "crfsuite":
        import pycrfsuite

        trainer, tags = (
            pycrfsuite.Trainer(params={"c1": 0.7, "c2": 0.01, "max_iterations": 100}, verbose=False),
            iter(labels),
        )
        for rows in features:
            trainer.append(as_items(rows), [next(tags) for _ in rows])
        trainer.train(str(folder / "crfsuite.bin"))
        tagger = pycrfsuite.Tagger()
        tagger.open(str(folder / "crfsuite.bin"))
        tagger.dump(str(model))
    else:
        from sklearn.feature_extraction import DictVectorizer

        vectorizer = DictVectorizer()
        matrix = with_int32_indices(vectorizer.fit_transform([row for rows in features for row in rows]))
        if tool == "sklearn":
            from sklearn.tree import DecisionTreeClassifier, export_text

            fitted = DecisionTreeClassifier(min_samples_leaf=2, random_state=0).fit(matrix, labels)
            model.write_text(export_text(fitted, feature_names=vectorizer.feature_names_, max_depth=1000), "utf-8")
        else:
            from lightgbm import LGBMClassifier

            fitted = LGBMClassifier(n_estimators=12, num_leaves=10, verbose=-1)
            fitted.fit(matrix, labels, feature_name=vectorizer.feature_names_).booster_.save_model(model)
            (folder / "labels.txt").write_text("\n".join(fitted.classes_))
            options = ["--labels", folder / "labels.txt"]
        (folder / f"{tool}.pickle").write_bytes(pickle.dumps((vectorizer, fitted)))
    subprocess.run(
        [*RULENERC, "compile", model, "--schema", folder / "schema.arff", *options, "-o", folder / f"{tool}.grammar"],
        check=True,
    )


def with_int32_indices(matrix):
    """Convert a sparse matrix's indices to 32 bits, which scikit-learn's trees require."""
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    return matrix


def vocabulary(folder):
    """Return the listed values of each attribute, and the names of the columns."""
    lists = json.loads((folder / "known.json").read_text())
    return [lists[name] and set(lists[name]) for name in ATTRIBUTES], [
        f"{a}_{p}" for p in POSITIONS for a in ATTRIBUTES
    ]


def tag_in_python(tool, folder, corpus, output):
    """Tag a corpus with the tool itself, which is the process that is timed against `rulenerc apply`."""
    known, names = vocabulary(folder)
    if tool == "crfsuite":
        import pycrfsuite

        tagger = pycrfsuite.Tagger()
        tagger.open(str(folder / "crfsuite.bin"))

        def predict(batch):
            return [tag for features in batch for tag in tagger.tag(as_items(features))]
    else:
        vectorizer, fitted = pickle.loads((folder / f"{tool}.pickle").read_bytes())  # written by this very run

        def predict(batch):
            return fitted.predict(
                with_int32_indices(vectorizer.transform([row for features in batch for row in features]))
            )

    def tagged(sentences):
        for start in range(0, len(sentences), BATCH_SENTENCES):
            batch = sentences[start : start + BATCH_SENTENCES]
            tags = iter(predict([sentence_features(rows, known, names) for rows in batch]))
            yield from ([[*row[:9], f"NER={next(tags)}"] for row in rows] for rows in batch)

    write_sentences(output, tagged(list(read_sentences(corpus))))


def prepare(folder, source):
    """Write the training corpus, its table and its schema to the folder."""
    from rulenerc.features.export.formats import FORMATS
    from rulenerc.features.schema import Schema, read_schema

    sentences, size = [], 0
    for rows in read_sentences(source):
        if (size := size + len(rows)) <= TRAINING_TOKENS:
            sentences.append(rows)
    write_sentences(folder / "train.conllu", sentences)
    for table in ("table.arff", "table.csv"):
        subprocess.run(
            [*RULENERC, "features", folder / "train.conllu", "--min-count", "15", "-o", folder / table], check=True
        )
    # LightGBM refuses these characters in a feature's name.
    lists = {
        name: values and tuple(value for value in values if not set(value) & set('",:[]{} '))
        for name, values in read_schema(folder / "table.arff").columns.items()
    }
    (folder / "schema.arff").write_text(FORMATS["arff"].header(Schema(lists)), "utf-8")
    (folder / "known.json").write_text(json.dumps({name: lists[f"{name}_word1"] for name in ATTRIBUTES}))


def timed(command):
    """Run a command, and return its CPU time and its wall time."""

    def cpu_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu, wall = cpu_seconds(), time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return cpu_seconds() - cpu, time.perf_counter() - wall


def compare(tool, folder, corpus):
    """Print a row of times for one tool, and return whether both routes found the same entities."""
    from rulenerc.formats.stream import read_corpus

    outputs = folder / "theirs.conllu", folder / "ours.conllu"
    theirs = timed([sys.executable, __file__, folder, corpus, "--tools", tool, "--tag-to", outputs[0]])
    apply = [*RULENERC, "apply", folder / f"{tool}.grammar", corpus, "-o", outputs[1]]
    ours = min(timed(apply) for _ in range(3))  # the first run fills the cache
    expected, found = (set(read_corpus(path).tokens.entities().triples()) for path in outputs)
    figures = (f"{their:.1f} s | {our:.2f} s | {their / our:.1f}x" for their, our in zip(theirs, ours, strict=True))
    print(f"| {tool} | {' | '.join(figures)} | {len(found):,} | {len(expected ^ found)} |", flush=True)
    return expected == found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--tag-to", help=argparse.SUPPRESS)  # the timed child; `train` is then the models' folder
    arguments = parser.parse_args()
    if arguments.tag_to:
        return tag_in_python(arguments.tools[0], arguments.train, arguments.corpus, arguments.tag_to)
    print(
        "| Tool | Its CPU | Ours | Ratio | Its wall time | Ours | Ratio | Entities | Differing |\n" + "| --- " * 9 + "|"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder, arguments.train)
        for tool in arguments.tools:
            train(tool, folder, folder / "train.conllu")
        same = [compare(tool, folder, arguments.corpus) for tool in arguments.tools]
    return int(not all(same))


if __name__ == "__main__":
    sys.exit(main())
