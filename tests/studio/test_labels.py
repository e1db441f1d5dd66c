import pytest

from rulenerc.cli import main
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.stream import read_corpus
from rulenerc.studio.grammar_files import ChangedOnDiskError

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


SGML = (
    '<DOC>\r\nHe joined <enamex  type=\'ORG\' STATUS="OPT" ALT="Yahoo">Yahoo! Japan</enamex> in May.\r\n'
    'A <ENAMEX TYPE="LOC">London</ENAMEX>-based firm &amp; more.\r\n</DOC>\r\n'
)
ROW = "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format
CONLLU = (
    ROW(1, "He", "NER=O") + ROW(2, "met", "NER=O|X=1") + ROW(3, "Ana", "Y=2|NER=S-PER") + ROW(4, "Jon", "NER=I-PER")
)
BRAT = "T7\tORG 10 22\tYahoo! Japan\nA1\tUnsure T7\n#1\tAnnotatorNotes T7\tthe firm\n"


@pytest.mark.parametrize(
    ("name", "text", "saved"),
    [
        ("gold.sgml", SGML, SGML.replace("He", '<ENAMEX TYPE="PER">He</ENAMEX>')),
        ("gold.conllu", CONLLU, CONLLU.replace("NER=O", "NER=S-PER", 1)),
        ("gold.txt", "He\tO\nmet\tO\nAna\tS-PER\n\n\n", "He\tS-PER\nmet\tO\nAna\tS-PER\n\n\n"),
        ("news.ann", BRAT, BRAT + "T8\tPER 0 2\tHe\n"),
    ],
    ids=["inline", "conllu", "columns", "brat"],
)
def test_an_entity_that_was_not_touched_keeps_its_bytes(open_session, project, name, text, saved):
    (project / "news.txt").write_text("He joined Yahoo! Japan in May.\n")
    (project / name).write_bytes(text.encode())
    corpus = open_session(name).corpus
    corpus.label(0, 1, "PER")
    corpus.save()
    assert (project / name).read_bytes() == saved.encode()
    corpus.undo()
    corpus.save()
    assert (project / name).read_bytes() == text.encode()


def test_accepting_keeps_what_the_grammar_confirms_and_replaces_the_rest(open_session, project):
    text = 'The <ENAMEX TYPE="ORG" ID="1">Bank of <ENAMEX TYPE="LOC">Spain</ENAMEX></ENAMEX> is {}.\n'
    (project / "gold.sgml").write_text(text.format('<ENAMEX TYPE="LOC">Madrid</ENAMEX>-based'))
    corpus = open_session("gold.sgml").corpus
    corpus.accept(Spans.of([(1, 4, "ORG"), (5, 6, "LOC")]), [0])
    corpus.save()
    assert (project / "gold.sgml").read_text() == text.format('<ENAMEX TYPE="LOC">Madrid-based</ENAMEX>')


def test_the_stand_in_label_never_replaces_gold(open_session, project):
    (project / "a.iob2").write_text("Ana\tB-PER\nin\tO\nBilbo\tB-LOC\nat\tO\nnoon\tO\n")
    corpus = open_session("a.iob2").corpus
    corpus.accept(Spans.of([(0, 1, "NE"), (2, 3, "ORG"), (4, 5, "NE")]), [0])
    assert corpus.gold.spans.triples() == [(0, 1, "PER"), (2, 3, "ORG")]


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
    session.corpus.accept(session.run({}).result.spans, [1])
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
    before = corpus.gold.spans.triples()
    corpus.label(1, 4, "ORG")
    assert corpus.gold.spans.triples() == [(1, 4, "ORG"), *before[2:]]
    with pytest.raises(RulenercError, match="no spaces"):
        corpus.label(0, 1, "A B")
    corpus.undo()
    assert corpus.gold.spans.triples() == before and not corpus.unsaved


def test_a_grammar_that_reads_the_input_sees_the_corrected_bounds_and_no_labels(open_session, project):
    (project / "copy.grammar").write_text("phase copy\n    keep @input\n")
    session = open_session(grammar="copy.grammar")
    session.corpus.label(*NOBEL_PRIZE)
    session.labels_changed()
    gold, outcome = session.corpus.gold.spans.triples(), session.run({})
    assert NOBEL_PRIZE in gold
    assert outcome.result.spans.triples() == [(start, end, "NE") for start, end, _ in gold]
    assert "without their labels" in session.warnings(outcome.draft)[0].message
    session.corpus.accept(outcome.result.spans, [0, 1])
    assert session.corpus.gold.spans.triples() == gold


def test_a_folder_is_saved_only_to_a_new_file(open_session, project):
    (project / "texts").mkdir()
    (project / "sample.conllu").rename(project / "texts" / "a.conllu")
    assert "-o FILE" in open_session("texts").corpus.obstacle
    corpus = open_session("texts", "all.conllu").corpus
    corpus.label(*NOBEL_PRIZE)
    corpus.save()
    assert entities(project / "all.conllu") == sorted([*entities(project / "texts" / "a.conllu"), NOBEL_PRIZE])
