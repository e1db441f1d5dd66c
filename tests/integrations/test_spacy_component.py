import pickle
import shutil

import pytest

from rulenerc import RulenercError

spacy = pytest.importorskip("spacy")
from spacy.tokens import Doc, Span  # noqa: E402

GRAMMAR = """lexicon places = "lists/places.txt"
phase names: all
    rule place: places -> label of places
    rule body: places "Bank" -> ORG
"""


@pytest.fixture
def grammar(tmp_path):
    (tmp_path / "own" / "lists").mkdir(parents=True)
    (tmp_path / "own" / "lists" / "places.txt").write_text("New York\ttype=LOC\tid=Q60\nİzmir\ttype=LOC\n")
    (tmp_path / "own" / "a.grammar").write_text(GRAMMAR)
    return str(tmp_path / "own" / "a.grammar")


def pipeline(grammar, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("rulenerc", config={"grammar": grammar, **config})
    return nlp


def found(spans):
    return [(span.text, span.label_, span.id_) for span in spans]


def test_sets_the_outermost_entities_across_white_space(grammar):
    texts = ["In  New\nYork Bank and İzmir.", "", " ", "New. York", "New York"]
    expected = [[("New\nYork Bank", "ORG", ""), ("İzmir", "LOC", "")], [], [], [], [("New York", "LOC", "Q60")]]
    nlp = pipeline(grammar)
    assert [found(doc.ents) for doc in nlp.pipe(texts, batch_size=4)] == expected
    assert [found(nlp(text).ents) for text in texts] == expected


def test_a_span_group_holds_nested_entities(grammar):
    doc = pipeline(grammar, spans_key="names")("New York Bank")
    assert found(doc.spans["names"]) == [("New York Bank", "ORG", ""), ("New York", "LOC", "Q60")]
    assert not doc.ents


@pytest.mark.parametrize(("overwrite", "labels"), [(False, ["OLD", "OLD", "LOC"]), (True, ["LOC", "OLD", "LOC"])])
def test_earlier_entities(grammar, overwrite, labels):
    nlp = pipeline(grammar, overwrite=overwrite)
    doc = nlp.make_doc("New York to İzmir")
    doc.ents = [Span(doc, 1, 2, "OLD"), Span(doc, 2, 3, "OLD")]
    assert [span.label_ for span in nlp(doc).ents] == labels


def test_reads_tags_lemmas_features_and_entities(tmp_path):
    (path := tmp_path / "a.grammar").write_text(
        'phase p\n  rule r: @input.X < [lemma = "etxe" and upos = NOUN and xpos = IZE and Case = Ine] -> LOC\n'
    )
    nlp = pipeline(str(path))
    columns = {"lemmas": ["a", "etxe"], "pos": ["X", "NOUN"], "tags": ["", "IZE"], "morphs": ["", "Case=Ine"]}
    doc = nlp(Doc(nlp.vocab, ["a", "etxean"], ents=["B-X", "O"], **columns))
    assert found(doc.ents) == [("a", "X", ""), ("etxean", "LOC", "")]
    with pytest.warns(UserWarning, match="column, which is empty"):
        pipeline(str(path))("etxean")


def test_survives_saving_without_its_files_and_worker_processes(grammar, tmp_path):
    pipeline(grammar).to_disk(tmp_path / "model")
    shutil.rmtree(tmp_path / "own")
    docs = spacy.load(tmp_path / "model").pipe(["New York", "to İzmir"] * 3, n_process=2, batch_size=2)
    assert [doc.ents[0].text for doc in docs] == ["New York", "İzmir"] * 3


@pytest.mark.parametrize(("ruler", "config"), [("entity_ruler", {}), ("span_ruler", {"spans_key": "ruler"})])
def test_marks_and_scores_as_spacy_s_own_rulers_do(grammar, ruler, config):
    theirs = spacy.blank("en")
    theirs.add_pipe(ruler, config=config).add_patterns([{"label": "LOC", "pattern": "New York"}])

    def behaviour(nlp):
        gold = nlp.make_doc("New York and Rome")
        gold.ents = gold.spans["ruler"] = [Span(gold, 0, 2, "LOC"), Span(gold, 3, 4, "LOC")]
        scores = nlp.evaluate([spacy.training.Example(nlp.make_doc(gold.text), gold)])
        tags = [[token.ent_iob_ for token in doc] for doc in nlp.pipe([gold.text, "Nothing here"])]
        return tags, {name: value for name, value in scores.items() if name.startswith(("ents", "spans"))}

    tags, scores = behaviour(pipeline(grammar, **config))
    assert (tags, scores) == behaviour(theirs)
    assert scores["spans_ruler_r" if config else "ents_r"] == 0.5


def test_does_not_save_a_grammar_other_than_the_one_it_runs(grammar, tmp_path):
    nlp = pipeline(grammar)
    nlp("New York")
    (tmp_path / "own" / "lists" / "places.txt").write_text("Rome\n")
    assert pickle.loads(pickle.dumps(nlp))("New York").ents[0].text == "New York"
    with pytest.raises(RulenercError, match="has changed since"):
        nlp.to_disk(tmp_path / "model")
