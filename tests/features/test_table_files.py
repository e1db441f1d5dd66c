"""What `features` and `compile` write: options kept with a table, cells that cannot run, and files left alone."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from importers.tooling import read_rows
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, export_text

from rulenerc.diagnostics import RulenercError
from rulenerc.formats.stream import read_corpus
from rulenerc.importers.compiling import compile_file, compile_fitted
from rulenerc.importers.verify import predict

OWN = 'lexicon places = {"Irun"}\nphase names: all\n    rule name: [capitalized]+ -> NE\n'
OPTIONS = "--over own.grammar --lexicons own.grammar --language eu --features Klass --outside unknown"
SHAPE = "--attributes gaz,stem --window 1 --words 2"
SUFFIXES = ["arff", "names", "csv", "crfsuite"]


@pytest.fixture
def written(command):
    Path("own.grammar").write_text(OWN)
    Path("rules.txt").write_text("IF gaz_word2 != places THEN PER ELSE LOC")
    Path("tables").mkdir()

    def write(suffix, options=f"{OPTIONS} {SHAPE}"):
        status, _, messages = command(f"features train.conllu -o tables/train.{suffix} {options}")
        assert status == 0, messages
        return f"tables/train.{suffix}"

    return write


def rules_of(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_schema_supplies_the_options(command, written, suffix):
    table = written(suffix, f"{OPTIONS} {SHAPE} --untyped")
    explicit = rules_of(command(f"compile rules.txt {OPTIONS}")[1])
    assert {"language eu", "features Klass", 'use "own.grammar" as candidates'} <= set(explicit)
    assert rules_of(command(f"compile rules.txt --schema {table}")[1]) == explicit
    assert rules_of(command(f"compile rules.txt --schema {table} {OPTIONS} --over ./own")[1]) == explicit
    assert rules_of(compile_file("rules.txt", schema=table).text) == explicit
    assert command(f"features train.conllu --schema {table} -o tables/again.{suffix}")[0] == 0
    rows = "data" if suffix == "names" else suffix
    assert Path(f"tables/again.{rows}").read_bytes() == Path(f"tables/train.{rows}").read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "option",
    [
        "--over input",
        "--lexicons en/vie-lists",
        "--language hu",
        "--features Other",
        "--outside out",
        "--preset paliouras",
    ],
)
def test_an_option_that_contradicts_the_schema_is_an_error(command, written, suffix, option):
    table = written(suffix)
    for line in ("compile rules.txt", "features test.conllu"):
        status, output, messages = command(f"{line} --schema {table} {option}")
        assert (status, output) == (1, "")
        assert f"{option} contradicts {table}" in messages


@pytest.mark.parametrize("option", ["--language eu", "--untyped", "--window 1", "--attributes upos", "--min-count 5"])
def test_defaults_and_shapes_can_be_contradicted_too(command, written, option):
    status, _, messages = command(f"features test.conllu --schema {written('arff', '--min-count 2')} {option}")
    assert (status, "contradicts" in messages) == (1, True)


def test_a_preset_may_be_repeated_without_what_overrode_it(command, written):
    table = written("arff", "--preset alegria-identification --language eu")
    assert command(f"features test.conllu --schema {table} --preset alegria-identification")[0] == 0


def test_a_fitted_model_takes_the_options_too(written):
    table = written("csv")
    pipeline = make_pipeline(DictVectorizer(), DecisionTreeClassifier(random_state=0)).fit(*read_rows(table))
    found = predict(compile_fitted(pipeline, schema=table), read_corpus("train.conllu").tokens)[1].texts()
    assert found == list(pipeline.predict(read_rows(table)[0]))
    with pytest.raises(RulenercError, match="--over input contradicts"):
        compile_fitted(pipeline, schema=table, over="input")


def test_grammars_are_found_from_the_tables_folder(command, written, monkeypatch):
    written("arff")
    Path("printed.arff").write_text(command(f"features train.conllu {OPTIONS} {SHAPE}")[1], encoding="utf-8")
    shutil.move("printed.arff", "tables")
    monkeypatch.chdir("tables")
    for table in ("train.arff", "printed.arff"):
        assert 'use "../own.grammar" as candidates' in command(f"compile ../rules.txt --schema {table}")[1]
    shutil.move("../own.grammar", "own.grammar")
    assert "that grammar was not found" in command("compile ../rules.txt --schema train.arff")[2]
    assert command(f"compile ../rules.txt --schema train.arff {OPTIONS}")[0] == 0


def test_a_table_without_a_record_has_the_options_that_are_given(command, written):
    os.remove(f"{written('csv')}.options.json")
    assert "--lexicons" in command("compile rules.txt --schema tables/train.csv")[2]
    assert command(f"compile rules.txt --schema tables/train.csv {OPTIONS}")[0] == 0


def test_a_record_beside_a_changed_table_must_be_confirmed(command, written):
    lines = (table := Path(written("csv"))).read_text(encoding="utf-8").splitlines()
    table.write_bytes("\ufeff{}\r\n\r\n".format("\r\n".join(lines)).encode())
    assert command(f"compile rules.txt --schema {table}")[0] == 0
    table.write_text("\n".join(lines[:-1]), encoding="utf-8")
    assert "has changed since" in command(f"compile rules.txt --schema {table}")[2]
    assert command(f"compile rules.txt --schema {table} {OPTIONS}")[0] == 0


@pytest.mark.parametrize("record", ["{", "[]", '{"over": 3}', '{"outside": "in"}', '{"window": 1}'])
def test_a_damaged_record_is_named(command, written, record):
    Path(f"{written('csv')}.options.json").write_text(record)
    assert "options.json: error: the record" in command("compile rules.txt --schema tables/train.csv")[2]


FORMULAS = ["=1+1", "+1", "-", "@a", "-2+cmd|'/c'!A0", "\uff1dA1", "__text__-", "'-", "a;=1+1"]


def test_no_cell_runs_and_the_model_still_tells_the_values_apart(command):
    labels = ["=A", "+B", "-C", "@D", "E", "F", "G", "H", "I1"]
    rows = (f"1\t{word}\t_\t_\t_\t_\t_\t_\t_\tNER=B-{label}\n\n" for word, label in zip(FORMULAS, labels, strict=True))
    Path("f.conllu").write_text("".join(rows), encoding="utf-8")
    assert command("features f.conllu --over input --attributes form --window 0 --words 1 -o f.csv")[0] == 0
    for delimiter in ",;":
        cells = csv.reader(Path("f.csv").read_text(encoding="utf-8").splitlines(), delimiter=delimiter)
        assert not [cell for row in cells for cell in row if cell.lstrip()[0] in "=+-@\uff1d"]
    rows, classes = read_rows("f.csv")
    vectorizer = DictVectorizer().fit(rows)
    tree = DecisionTreeClassifier(random_state=0).fit(vectorizer.transform(rows), classes)
    Path("tree.txt").write_text(export_text(tree, feature_names=vectorizer.feature_names_), encoding="utf-8")
    for compiled in (
        compile_file("tree.txt", schema="f.csv"),
        compile_fitted(tree, vectorizer.feature_names_, over="input"),
    ):
        assert predict(compiled, read_corpus("f.conllu").tokens)[1].texts() == labels


def test_a_schema_brings_no_formula_into_a_table(command):
    Path("f.iob2").write_text("-\tO\n=A(1)\tO\n")
    Path("hand.csv").write_text("form_word1,=label\n-,O\n=A(1),O\n")
    assert command("features f.iob2 --schema hand.csv --format csv")[1].split() == [
        "form_word1,__text__=label",
        "-,O",
        "__text__=A(1),O",
    ]


def test_compile_replaces_only_its_own_unedited_grammar(command):
    Path("rules.txt").write_text("IF upos_word1 = PROPN THEN B-PER ELSE O")
    assert [command("compile rules.txt -o x.grammar")[0] for _ in range(2)] == [0, 0]
    compile_file("rules.txt", output="x.grammar").save()
    (grammar := Path("x.grammar")).write_text(edited := grammar.read_text().replace("PROPN", "NOUN"))
    status, _, messages = command("compile missing.txt -o x.grammar")
    assert (status, "x.grammar: error: this file was edited" in messages, "--force" in messages) == (1, True, True)
    with pytest.raises(RulenercError, match="was edited"):
        compile_file("rules.txt", output="x.grammar").save()
    assert grammar.read_text() == edited
    compile_file("rules.txt", output="x.grammar").save(force=True)
    assert "PROPN" in grammar.read_text()


@pytest.mark.parametrize(
    ("line", "own"),
    [
        ("compile rules.txt -o own.grammar", "own.grammar"),
        ("compile rules.txt -o new.grammar --draw own.grammar", "own.grammar"),
        ("features train.conllu --format csv -o own.txt", "own.txt"),
        ("features train.conllu --format arff -o own.yaml", "own.yaml"),
        ("features train.conllu -o own.data", "own.names"),
    ],
)
def test_a_users_file_is_replaced_only_by_force(command, line, own):
    Path("rules.txt").write_text("IF upos_word1 = PROPN THEN B-PER ELSE O")
    Path(own).write_text("Bilbo\n")
    before = sorted(os.listdir())
    status, _, messages = command(line)
    assert (status, Path(own).read_text(), sorted(os.listdir())) == (1, "Bilbo\n", before)
    assert messages.startswith(own)
    assert command(f"{line} --force")[0] == 0
    assert Path(own).read_text(encoding="utf-8") != "Bilbo\n"


def test_a_names_file_is_replaced_until_it_is_edited(command):
    assert [command("features train.conllu -o t.names")[0] for _ in range(2)] == [0, 0]
    (names := Path("t.names")).write_text(names.read_text("utf-8").replace("continuous", "ignore"), "utf-8")
    assert "--force" in command("features train.conllu -o t.names")[2]


def test_a_map_gives_each_name_one_meaning(command):
    Path("rules.txt").write_text("IF a = PROPN THEN B-PER ELSE O")
    Path("map.yaml").write_text("a: upos_word1\ncolumns:\n  a: upos_word1\nColumns:\n  a: xpos_word1\n")
    assert "map.yaml:5: error: 'a' is mapped twice" in command("compile rules.txt --columns map.yaml")[2]
