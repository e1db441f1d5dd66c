"""Small models as their tools print them, and what is said about faulty ones."""

import struct
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import pytest
from importers.tooling import labels_of

from rulenerc.diagnostics import RulenercError
from rulenerc.importers.compiling import compile_file

J48 = """J48 pruned tree
------------------

lemma_before1 = é: LOC (3.0)
lemma_before1 != é
|   lemma_before1 = :: ORG (4.0/1.0)
|   lemma_before1 != :
|   |   length_word1 <= 3: PER (2.0)
|   |   length_word1 > 3: O (5.0)

Number of Leaves  : \t4
"""
SPANS = "é [Irun]X : [EITB]X eta [Ana]X || [Gaur]X"
NAMES = r"""LOC, ORG, PER.  | the classes

lemma_before1: \,, \:, 4\,000, é,
  __other__, __out__.
length_word1: continuous.
"""
C45 = """C4.5 [release 8] decision tree generator

Decision Tree:

length_word1 <= 3 : ORG (2.0)
length_word1 > 3 : ORG (7.0/4.0)


Simplified Decision Tree:

lemma_before1 = é: LOC (3.0/1.1)
lemma_before1 in {,,:,4,000,
                  __other__,__out__}:
|   length_word1 <= 3 : PER (2.0/1.0)
|   length_word1 > 3 :[S1]


Subtree [S1]

lemma_before1 in {,,:}: ORG (3.0/1.1)
lemma_before1 in {4,000,__other__,__out__}: PER (1.0/0.8)


Tree saved
"""
C45_RULES = """Final rules from tree 0:

Rule 2:
    \tlemma_before1 = é
\t->  class LOC  [63.0%]

Rule 1:
    \tlength_word1 > 3
    \tlemma_before1 in {,, :, é}
\t->  class ORG  [70.0%]

Default class: PER
"""


@pytest.fixture
def compiled(tmp_path):
    def build(model, **files):
        for name, content in {"model": model, **files}.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return compile_file(tmp_path / "model", over="input", **{name: tmp_path / name for name in files})

    return build


@pytest.mark.parametrize(
    "saved",
    [
        J48,
        "\ufeff" + J48.replace("\n", "\r\n"),
        J48.encode("utf-16"),
        unicodedata.normalize("NFD", J48),
        "=== Classifier model (full training set) ===\n\n" + J48.replace("\n", "  \n\n"),
    ],
)
def test_j48_as_people_save_it(compiled, saved):
    assert labels_of(compiled(saved), SPANS) == ["LOC", "ORG", "PER", "O"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
def test_a_table_from_a_spreadsheet_serves_as_the_schema(compiled, delimiter):
    table = "lemma_before1,length_word1,Label\né,1,LOC\n \n:,1,ORG\n__other__,1,O\n".replace(",", delimiter)
    grammar = compiled(J48.replace("= :", "= __other__"), schema=table)
    assert labels_of(grammar, SPANS) == ["LOC", "O", "ORG", "O"]


@pytest.mark.parametrize("model", [C45, C45_RULES])
def test_c45_prints(compiled, model):
    assert labels_of(compiled(model, schema=NAMES), SPANS) == ["LOC", "ORG", "PER", "PER"]


def test_c45_saved_tree(compiled):
    def node(kind, *counts):
        return struct.pack("<hhff3f", kind, counts.index(max(counts)), sum(counts), 0, *counts)

    subsets = node(3, 3, 4, 2) + struct.pack("<hhBB", 0, 2, 0b0010000, 0b1101110)
    cut = node(2, 0, 4, 2) + struct.pack("<hhfff", 1, 2, 3, 3, 3)
    saved = subsets + node(0, 3, 0, 0) + cut + node(0, 0, 0, 2) + node(0, 0, 4, 0)
    assert labels_of(compiled(saved, schema=NAMES), SPANS) == ["LOC", "ORG", "PER", "ORG"]
    with pytest.raises(RulenercError, match="truncated"):
        compiled(saved[:-4], schema=NAMES)


def test_if_then_nests_by_indentation_where_an_else_is_left_out(compiled):
    rules = """IF length_word1 >= 4 THEN:
    IF lemma_before1 = é OR lemma_before1 IN {":", x} AND length_word1 < 5 THEN LOC
ELSE IF lemma_before1 NOT IN {y} THEN PER
ELSE non-NE
"""
    assert labels_of(compiled(rules), SPANS) == ["LOC", "LOC", "PER", "O"]


def test_a_map_renames_columns_values_and_labels(compiled):
    columns = "Cap(1): capitalized_word1\nvalues:\n  capitalized: {1: yes, 0: no}\nlabels: {name: PER}\n"
    grammar = compiled("IF Cap(1) = 1 THEN name ELSE none", columns=columns)
    assert labels_of(grammar, "[Ana]X [eta]X") == ["PER", "O"]


@pytest.mark.parametrize(
    ("model", "files", "message"),
    [
        ("", {}, "the file is empty"),
        ("RandomTree\n==========\n", {}, "not a model in a known format"),
        (b"\x80\x04\x95 some pickle", {}, "a pickle is never loaded"),
        (J48.replace("length_word1", "lenght_word1"), {}, "model:8: .*'lenght_word1'.*\n.*did you mean 'length'"),
        (J48.replace("length_word1", "Gtag(1)"), {}, "unknown column 'Gtag.*\n.*--columns"),
        (J48.replace("lemma_before1", "gaz_before1"), {}, "--lexicons"),
        (J48.replace("length_word1", "upos_word1"), {}, "its values are categories"),
        (J48.replace("\t4", "\t5"), {}, "truncated: it has 4 of its 5 leaves"),
        (J48.replace("é", "ü"), {"schema": NAMES}, "does not list the value 'ü'"),
        (J48.replace("(3.0)", "(3.25)"), {}, "fractions of cases"),
        (J48.replace(": LOC", ": B-LOC"), {}, "tags tokens, not spans"),
        (J48, {"schema": "@relation r\n@attribute a {x,"}, "schema:2: .*no closing brace"),
        (J48, {"columns": "a: b: c"}, "columns:1: .*not valid YAML"),
        (J48, {"columns": "a: upos_word1\nb: nowhere"}, "columns:2: .*unknown column 'nowhere'"),
        (C45.replace("Subtree [S1]", "Subtree [S2]"), {"schema": NAMES}, r"subtree \[S1\] is missing"),
        ("IF upos_word1 = X THEN PER\nELSEIF upos_word1 IN {A,", {}, "truncated"),
        ("IF upos_word1 = X THEN PER\nELSEIF upos_word1 = Y THEN LOC", {}, "the IF of line 1 has no ELSE"),
        ("|--- length_word1 <= 2.50\n|   |--- class: 0\n|--- length_word1 >  2.50\n|   |--- class: 1", {}, "--labels"),
    ],
)
def test_faults_are_named(compiled, model, files, message):
    with pytest.raises(RulenercError, match=message):
        compiled(model, **files)


def test_the_header_says_where_the_grammar_came_from(command):
    Path("tree.txt").write_text(J48)
    assert command("compile tree.txt --over input")[1].splitlines()[:2] == [
        "# Compiled from tree.txt: Weka J48 tree with 4 leaves.",
        "# rulenerc compile tree.txt --over input",
    ]
    assert "--over input or --over GRAMMAR" in command("compile tree.txt")[2]
    assert "overwrite an input" in command("compile tree.txt --over input -o tree.txt")[2]


def test_candidates_are_found_from_the_grammars_own_folder(command):
    Path("tree.txt").write_text(J48)
    Path("names.grammar").write_text("phase names: all\n    rule name: [capitalized]+ -> NE\n")
    Path("out").mkdir()
    assert command("compile tree.txt --over names.grammar -o out/x.grammar")[0] == 0
    assert 'use "../names.grammar" as candidates' in Path("out/x.grammar").read_text()
    assert "NER=B-ORG" in command("apply out/x.grammar test.conllu")[1]


def test_a_drawing_keeps_values_as_text(command):
    Path("tree.txt").write_text(J48.replace("é", "<b>&"))
    assert command("compile tree.txt --over input -o x.grammar --draw x.svg")[0] == 0
    texts = [node.text for node in ElementTree.parse("x.svg").iter("{http://www.w3.org/2000/svg}text")]
    assert {'elif before(1)[lemma = "<b>&"]', "LOC", "3 of 4 cases", "reject"} <= set(texts)


@pytest.mark.parametrize(("labels", "message"), [("PER\nLOC", "has 2 predictions, but"), ("PER\nLO", "labels:2: ")])
def test_predictions_that_do_not_fit_are_refused(command, labels, message):
    Path("tree.txt").write_text(J48)
    Path("labels").write_text(labels)
    assert message in command("compile tree.txt --over input --verify labels test.conllu")[2]


def test_a_gazetteer_that_the_lexicons_lack_is_refused(command):
    Path("lists.grammar").write_text('lexicon people = {"Ana"}\nlexicon places = {"Irun"}\n')
    Path("rules.txt").write_text("IF gaz_word1 IN {places+people, plaxes} THEN LOC ELSE O")
    assert "did you mean 'places'" in command("compile rules.txt --over input --lexicons lists.grammar")[2]
    Path("rules.txt").write_text("IF gaz_word1 = places+people THEN LOC ELSE O")
    assert 'word(1)[gaz = "people+places"]' in command("compile rules.txt --over input --lexicons lists.grammar")[1]


def test_part_refuses_unknown_values(tmp_path):
    (path := tmp_path / "model").write_text(
        "PART decision list\n---\n\nupos_word2 = NOUN: ORG (3.5)\n\n: PER (2.5)\n\nNumber of Rules  : \t2\n"
    )
    with pytest.raises(RulenercError, match="PART shares an unknown value"):
        compile_file(path, over="input", outside="unknown")


def test_a_jrip_rule_that_is_mostly_wrong_predicts_its_commonest_class(compiled):
    rules = (
        "JRIP rules:\n\n(length_word1 <= 3) => label=LOC (3.0/2.0)\n => label=ORG (1.0/0.0)\n\nNumber of Rules : 2\n"
    )
    table = "@attribute length_word1 numeric\n@attribute label {LOC,ORG,PER}\n@data\n3,LOC\n2,PER\n3,PER\n4,ORG\n"
    assert labels_of(compiled(rules, schema=table), SPANS) == ["ORG", "ORG", "PER", "ORG"]
    with pytest.raises(RulenercError, match="give the whole training table"):
        compiled(rules)


SKLEARN = "|--- length_word1 <= 2.50\n|   |--- class: PER\n|--- length_word1 >  2.50\n|   |--- class: LOC\n"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (J48 + J48, "model:12: .*another of Weka's models"),
        (SKLEARN + SKLEARN, "model:5: .*another scikit-learn tree"),
        (C45 + C45, "another model begins"),
        (C45_RULES + C45_RULES, "another model begins"),
        (C45 + C45_RULES, "another model begins"),
        (C45 + J48, "a model of another tool"),
        (J48 + SKLEARN, "model:12: .*a model of another tool"),
        ("FILEHEADER = {\n}\n" * 2, "another CRFsuite model"),
        ("tree\nversion=v4\nend of trees\n" * 2, "second LightGBM model"),
        ("SomePlugin wraps:\n\n" + J48, "model:1: .*'SomePlugin wraps' cannot be compiled"),
    ],
)
def test_a_file_of_several_models_is_refused(compiled, model, message):
    with pytest.raises(RulenercError, match=message):
        compiled(model, schema=NAMES)
