"""The table of attributes agrees with the computed values, the reference, the manual and the editors."""

import re
from pathlib import Path

import pytest
from reference import generated_patterns

from rulenerc.corpus.attributes import ATTRIBUTES, attribute, spec_of
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.workbench.editor.assist import Assistant

MANUAL = Path(__file__).parents[2] / "docs" / "language.md"
COMPUTED = [name for name, spec in ATTRIBUTES.items() if spec.context != "lexicons"]


def assistant(line, tmp_path):
    path = str(tmp_path / "names.grammar")
    return Assistant(path, {path: line})


def test_the_manual_lists_exactly_the_attributes():
    table = MANUAL.read_text(encoding="utf-8").partition("| Attribute | Value |")[2].partition("\n\n")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", table))
    assert set(re.findall(r"`([a-z]\w*)`", first_cells)) == set(ATTRIBUTES)


def test_generated_grammars_test_every_attribute_against_the_reference():
    def family(name):
        return name.rstrip("0123456789")

    generated = {*generated_patterns.VALUES, *generated_patterns.FLAGS}
    assert set(map(family, ATTRIBUTES)) <= set(map(family, generated))
    assert set(generated_patterns.FLAGS) == {name for name, spec in ATTRIBUTES.items() if spec.yes_or_no}


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_editors_offer_the_attribute_with_its_meaning_and_values(name, tmp_path):
    spec, line = ATTRIBUTES[name], f"let a = [{name} = "
    editor = assistant(line, tmp_path)
    assert (name, "attribute", spec.meaning) in editor.completions(1, len("let a = [") + 1)
    assert editor.hover(1, len("let a = [") + 2) == f"{name}  # {spec.meaning}"
    offered = {completion.text for completion in editor.completions(1, len(line) + 1)}
    assert {value or "none" for value in spec.values} <= offered


@pytest.mark.parametrize("name", COMPUTED)
def test_an_entry_describes_the_values_that_are_computed(name):
    forms = ["«", "Bilbo", "eta", "EITB", "»", "ETA", "2"]
    tokens = Tokens.of_texts({"form": forms, "lemma": forms}, [0, 5, 7])
    spec, values = ATTRIBUTES[name], attribute(tokens, name, Language()).texts()
    assert len(values) == len(forms)
    assert (spec.of_tokens is not None) == (spec.context is not None) == (spec.of_words is None)
    assert not spec.values or set(values) <= set(spec.values)
    assert spec.numeric == all(value.isdecimal() for value in values)


def test_affixes_of_any_size_and_features_are_described_too():
    tokens = Tokens.of_texts({"form": ["Bilboko"], "feats": ["Case=Loc|Number[psor]=Sing"]}, [0, 1])
    found = {
        name: (spec_of(name).column, *attribute(tokens, name, Language()).texts())
        for name in ("prefix1", "suffix12", "Number[psor]")
    }
    assert found == {"prefix1": ("form", "b"), "suffix12": ("form", "bilboko"), "Number[psor]": ("feats", "Sing")}
