import csv
from pathlib import Path

import pytest
from importers.tooling import AWKWARD

from rulenerc.diagnostics import RulenercError
from rulenerc.features.export.formats import FORMATS
from rulenerc.features.feature import unescaped
from rulenerc.features.schema import read_schema

SENTENCE = """1\tEuskal\teuskal\tNOUN\t_\t_\t_\t_\t_\tNER=B-LOC
2\tHerrian\therri\tNOUN\t_\tCase=Ine\t_\t_\t_\tNER=I-LOC
3\t?\t?\tPUNCT\t_\t_\t_\t_\t_\t_

1\tEITB\tEITB\tPROPN\t_\t_\t_\t_\t_\tNER=B-ORG

"""


@pytest.fixture
def written(command):
    Path("small.conllu").write_text(SENTENCE)

    def write(options):
        status, output, messages = command(f"features small.conllu {options}")
        assert status == 0, messages
        return output.splitlines()

    return write


def test_a_row_for_each_token(written):
    assert written("--format csv --window 1 --attributes Case,length") == [
        "Case_before1,length_before1,Case_word1,length_word1,Case_after1,length_after1,label",
        "__out__,0,__none__,6,Ine,7,B-LOC",
        "__none__,6,Ine,7,__none__,1,I-LOC",
        "Ine,7,__none__,1,__out__,0,O",
        "__out__,0,__none__,4,__out__,0,B-ORG",
    ]


def test_arff_tells_an_unknown_word_from_a_question_mark(written):
    lines = written("--over input --outside unknown --window 1 --words 2 --attributes lemma")
    assert "@attribute lemma_word2 {'?',EITB,euskal,herri,__other__}" in lines
    assert lines[-2:] == ["__out__,euskal,herri,herri,'?',LOC", "__out__,EITB,?,EITB,__out__,ORG"]


def test_crfsuite_has_a_sequence_for_each_sentence(written):
    assert written("--format crfsuite --window 0 --attributes suffix2,allcaps --untyped") == [
        "B-NE\tsuffix2_word1=al\tallcaps_word1=no",
        "I-NE\tsuffix2_word1=an\tallcaps_word1=no",
        "O\tsuffix2_word1=?\tallcaps_word1=no",
        "",
        "B-NE\tsuffix2_word1=tb\tallcaps_word1=yes",
        "",
    ]


def test_candidates_that_are_no_entity_are_negatives(written):
    Path("own.grammar").write_text(
        'lexicon places = {"Euskal Herrian"}\nlexicon heads = {"herri"}\n'
        "phase nouns: all\n    rule nouns: [upos = NOUN]+ -> NP\n"
    )
    lines = written("--format csv --over own.grammar --lexicons own.grammar --window 0 --words 1 --attributes gaz")
    assert lines[1:] == ["places,heads+places,LOC", "places,places,O", "heads+places,heads+places,O"]


@pytest.mark.parametrize("suffix", ["arff", "names", "csv", "crfsuite"])
def test_awkward_values_come_back_from_each_format(tables, suffix):
    tables(suffix, shape="--window 0 --attributes form")
    first, second = (set(read_schema(Path(f"{name}.{suffix}")).columns["form_word1"]) for name in ("train", "test"))
    assert set(AWKWARD) - set(map(unescaped, first)) == ({"?"} if suffix == "names" else set())
    assert second - {"__other__"} <= first
    assert "__other__" in second


@pytest.mark.parametrize(
    ("preset", "count", "first", "last"),
    [
        ("paliouras", 28, "xpos_before2", "gaz_after2"),
        ("alegria-identification", 56, "form_before3", "lemma_allcaps_after3"),
        ("alegria-classification", 45, "form_before2", "gaz_after2"),
    ],
)
def test_the_papers_tables(command, preset, count, first, last):
    Path("small.conllu").write_text(SENTENCE.replace("PROPN\t_", "PROPN\tNNP"))
    header, *rows = csv.reader(command(f"features small.conllu --preset {preset} --format csv")[1].splitlines())
    assert (len(header) - 1, header[0], header[-2]) == (count, first, last)
    assert rows[-1][-1].endswith("ORG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--attributes Cse", "did you mean 'Case'"),
        ("--attributes gaz", "--lexicons"),
        ("-o table.xlsx", "--format"),
        ("-o train.conllu --format csv", "overwrite an input"),
        ("--schema test.conllu", "test.conllu"),
    ],
)
def test_faults_are_named(command, options, message):
    status, output, messages = command(f"features train.conllu {options}")
    assert (status, output) == (1, "")
    assert message in messages


ARFF = r"""% a comment
@RELATION 'a b'
@attribute 'a\'s'{'\101\t', "?", '', x} % another
@attribute n REAL [0,9]
@attribute bag relational
  @attribute inner {p}
@end bag
@attribute when date "yyyy-MM-dd"
@attribute label {A,B}
@data
'?' 1,'p\np',?,B % the end
{0 x, 4 ?}
{}, {0.5}
x,2,?,2001-01-01,A,{3}
"""


def test_arff_is_read_as_weka_reads_it(tmp_path):
    (path := tmp_path / "a.arff").write_text(ARFF)
    schema = read_schema(path)
    assert schema.columns == {"a's": ("A\t", "?", "", "x"), "n": None, "bag": None, "when": None, "label": ("A", "B")}
    assert list(schema.rows()) == [
        (["?", "1", "p\np", None, "B"], 1),
        (["x", "0", "0", "0", None], 1),
        (["A\t", "0", "0", "0", "A"], 0.5),
        (["x", "2", None, "2001-01-01", "A"], 3),
    ]
    assert list(map(FORMATS["arff"].cell, schema.columns["a's"])) == [r"'A\t'", "'?'", "''", "x"]


@pytest.mark.parametrize(
    ("old", "new", "line"), [("REAL", "a,b}", 4), ("4 ?", "5 ?", 12), ("4 ?", "4", 12), ("x,2,", "x,", 14)]
)
def test_a_fault_in_arff_is_located(tmp_path, old, new, line):
    (path := tmp_path / "a.arff").write_text(ARFF.replace(old, new))
    with pytest.raises(RulenercError, match=f":{line}: error: expected"):
        list(read_schema(path).rows())
