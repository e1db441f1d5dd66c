import pytest

from rulenerc.cli import main
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.stream import read_corpus
from rulenerc.studio.documents import ChangedOnDiskError

NOBEL_PRIZE = (12, 14, "AWARD")


def entities(path, **read_options):
    return read_corpus(path, ReadOptions(**read_options)).annotation().spans.triples()


@pytest.mark.parametrize(
    "variant", [lambda data: data, lambda data: data.replace(b"\n", b"\r\n").replace(b"NER=", b"ne=")]
)
def test_saving_changes_only_the_corrected_tags(open_session, project, variant):
    path = project / "sample.conllu"
    before = path.read_bytes()
    path.write_bytes(variant(before))
    corpus = open_session().corpus
    corpus.label(*NOBEL_PRIZE)
    corpus.label(3, 4, "")
    assert corpus.unsaved
    corpus.save()
    expected = before.replace(b"Warsaw\tPROPN\t_\t_\t_\t_\t_\tNER=B-LOC", b"Warsaw\tPROPN\t_\t_\t_\t_\t_\t_")
    for word, tag in ((b"Nobel", b"B"), (b"Prize", b"I")):
        line = word + b"\tPROPN\t_\t_\t_\t_\t_\t"
        expected = expected.replace(line + b"_", line + b"NER=" + tag + b"-AWARD", 1)
    assert path.read_bytes() == variant(expected) and not corpus.unsaved


@pytest.mark.parametrize("suffix", ["iob2", "bioes", "conllup", "jsonl", "cg", "apertium", "conllu.gz"])
def test_labels_are_saved_in_the_corpus_own_format(open_session, project, suffix):
    path = project / f"other.{suffix}"
    assert main.run(["convert", str(project / "sample.conllu"), "-o", str(path)]) == 0
    before, corpus = entities(path), open_session(path.name).corpus
    for _ in range(2):
        corpus.label(*NOBEL_PRIZE)
        corpus.save()
    assert entities(path) == sorted([*before, NOBEL_PRIZE])
    assert path.read_bytes().startswith(b"\x1f\x8b") == suffix.endswith(".gz")


@pytest.mark.parametrize("output", [None, "gold.sgml", "./gold.sgml"])
def test_inline_markup_is_not_saved_in_place(open_session, project, output):
    text = 'He joined <ENAMEX TYPE="ORG" STATUS="OPT">Yahoo! Japan</ENAMEX> in May.\n'
    (project / "gold.sgml").write_text(text)
    corpus = open_session("gold.sgml", output).corpus
    corpus.label(0, 1, "PER")
    with pytest.raises(RulenercError, match="-o FILE"):
        corpus.save()
    assert (project / "gold.sgml").read_text() == text


def test_a_read_only_corpus_needs_another_file(open_session, project):
    (project / "sample.conllu").chmod(0o444)
    assert "-o FILE" in open_session().corpus.obstacle


def test_the_encoding_nested_entities_and_identifiers_stay(open_session, project):
    row = "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format
    text = (
        row(1, "Iruñeko", "NER=B-ORG|NER.id=Q1|NER.2=B-LOC") + row(2, "Udala", "NER=I-ORG") + row(3, "Ana", "_") + "\n"
    )
    (project / "latin.conllu").write_bytes(text.encode("latin-1"))
    corpus = open_session("latin.conllu", encoding="latin-1").corpus
    corpus.label(2, 3, "PER")
    corpus.save()
    assert (project / "latin.conllu").read_bytes() == text.replace("_\n\n", "NER=B-PER\n\n").encode("latin-1")


def test_raw_text_is_labelled_from_the_grammar_into_a_new_file(open_session, project):
    (project / "news.txt").write_text("Marie Curie left Warsaw. Charles Darwin left Rome.\n")
    with pytest.raises(RulenercError, match="-o FILE"):
        open_session("news.txt").corpus.save()
    session = open_session("news.txt", "labelled.conllu")
    session.corpus.accept(session.outcome({}).result.spans, [1])
    session.corpus.label(8, 9, "LOC")
    session.corpus.save()
    assert entities(project / "labelled.conllu") == [(5, 7, "PER"), (8, 9, "LOC")]
    assert session.corpus.reviewed.tolist() == [False, True]
    with pytest.raises(RulenercError, match="this file exists"):
        open_session("news.txt", "labelled.conllu")


def test_a_change_on_disk_is_kept_and_a_copy_can_be_had(open_session, project):
    corpus = open_session().corpus
    corpus.label(*NOBEL_PRIZE)
    (project / "sample.conllu").write_text("theirs")
    with pytest.raises(ChangedOnDiskError):
        corpus.save()
    assert (project / "sample.conllu").read_text() == "theirs" and b"NER=B-AWARD" in corpus.as_conllu()


def test_undo_and_bad_labels(open_session):
    corpus = open_session().corpus
    before = corpus.gold.triples()
    corpus.label(1, 4, "ORG")
    assert corpus.gold.triples() == [(1, 4, "ORG"), *before[2:]]
    with pytest.raises(RulenercError, match="no spaces"):
        corpus.label(0, 1, "A B")
    corpus.undo()
    assert corpus.gold.triples() == before and not corpus.unsaved


def test_a_grammar_that_reads_the_input_sees_the_corrected_bounds_and_no_labels(open_session, project):
    (project / "copy.grammar").write_text("phase copy\n    keep @input\n")
    session = open_session(grammar="copy.grammar")
    session.corpus.label(*NOBEL_PRIZE)
    session.labels_changed()
    gold, outcome = session.corpus.gold.triples(), session.outcome({})
    assert NOBEL_PRIZE in gold
    assert outcome.result.spans.triples() == [(start, end, "NE") for start, end, _ in gold]
    assert "without their labels" in session.warnings(outcome.draft)[0].message
    session.corpus.accept(outcome.result.spans, [0, 1])
    assert session.corpus.gold.triples() == gold


def test_a_folder_is_saved_only_to_a_new_file(open_session, project):
    (project / "texts").mkdir()
    (project / "sample.conllu").rename(project / "texts" / "a.conllu")
    assert "-o FILE" in open_session("texts").corpus.obstacle
    corpus = open_session("texts", "all.conllu").corpus
    corpus.label(*NOBEL_PRIZE)
    corpus.save()
    assert entities(project / "all.conllu") == sorted([*entities(project / "texts" / "a.conllu"), NOBEL_PRIZE])
