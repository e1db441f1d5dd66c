import numpy as np
import pytest

from rulenerc.cli import main
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError
from rulenerc.evaluate.evaluation import evaluate_corpus
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.registry import FORMATS, is_report
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer
from rulenerc.studio.api import BackgroundApi, StudioApi
from rulenerc.studio.disk import ChangedOnDiskError

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.RulenercWarning")

NOBEL_PRIZE, NONE = (12, 14, "AWARD"), Spans.none()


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
    corpus.label(*NOBEL_PRIZE, NONE)
    corpus.label(3, 4, "", NONE)
    assert corpus.unsaved
    corpus.save()
    expected = before.replace(b"Warsaw\tPROPN\t_\t_\t_\t_\t_\tNER=B-LOC", b"Warsaw\tPROPN\t_\t_\t_\t_\t_\t_")
    for word, tag in ((b"Nobel", b"B"), (b"Prize", b"I")):
        line = word + b"\tPROPN\t_\t_\t_\t_\t_\t"
        expected = expected.replace(line + b"_", line + b"NER=" + tag + b"-AWARD", 1)
    assert path.read_bytes() == variant(expected) and not corpus.unsaved


WRITTEN = [name for name, own in FORMATS.items() if own.writer and not is_report(own) and own.holds.entities]


def review_and_restart(open_session, name, output=None):
    """Label two words, leave one sentence unread, save, and compare with a new studio and with `eval`."""
    corpus = open_session(name, output).corpus
    assert not corpus.store.obstacle
    start = corpus.text.column("form").texts().index("Nobel")
    corpus.set_reviewed(np.arange(len(corpus.ids)) > 0)
    corpus.label(start, start + 2, "AWARD", NONE)
    before = corpus.text.in_characters(corpus.gold).triples()
    corpus.save()
    again = open_session(output or name)
    assert again.corpus.text.in_characters(again.corpus.gold).triples() == before and not again.corpus.unsaved
    assert np.flatnonzero(~again.corpus.reviewed).tolist() == [0]
    scores = StudioApi(again).sync({})["summary"]["scores"]
    by_eval = evaluate_corpus(Recognizer.load(again.grammar), again.corpus.store.path, ReadOptions()).scores.entities
    assert (scores["correct"], scores["predicted"], scores["gold"]) == by_eval


@pytest.mark.parametrize("name", WRITTEN)
def test_labels_and_review_are_saved_in_every_format(open_session, project, name):
    path = project / f"other{FORMATS[name].suffix}"
    assert main.run(["convert", str(project / "sample.conllu"), "--to", name, "-o", str(path)]) == 0
    review_and_restart(open_session, path.name)


@pytest.mark.parametrize("suffix", [".conllu.gz", *sorted({format.suffix for format in FORMATS.values()})])
def test_an_output_holds_the_labels_or_is_refused_at_the_start(open_session, project, suffix):
    if suffix in (".csv", ".tsv", ".html"):
        with pytest.raises(RulenercError, match="cannot be saved in a report"):
            open_session(output=f"out{suffix}")
    else:
        review_and_restart(open_session, "sample.conllu", f"out{suffix}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "1|t|Ana left.\n1|a|The Nobel Prize went to Warsaw.\n1\t0\t3\tAna\tPER\tQ1\n"),
        ("a.csv", "id,text\n1,Ana left.\n2,The Nobel Prize went to Warsaw.\n"),
        ("a.csv", "sentence,word,tag\n1,Ana,B-PER\n1,left,O\n2,Nobel,O\n2,Prize,O\n2,in,O\n2,Paris,B-LOC\n"),
        ("a.json", '[{"data": {"text": "Ana left."}, "annotations": []},'
                   ' {"data": {"text": "The Nobel Prize."}, "annotations": []},'
                   ' {"data": {"text": "He left Warsaw."}, "annotations": []}]'),
        ("a.jsonl", '{"text": "Ana left.", "spans": [], "answer": "accept", "_task_hash": 1}\n'
                    '{"text": "The Nobel Prize.", "spans": [], "_task_hash": 2}\n'),
    ],
    ids=["pubtator", "texts", "tokens", "unannotated label studio", "unanswered prodigy"],
)  # fmt: skip
def test_files_from_other_tools_are_labelled_in_place(open_session, project, name, text):
    (project / name).write_text(text)
    review_and_restart(open_session, name)


def test_what_a_format_cannot_hold_is_refused_before_any_work(open_session, project):
    (project / "nested.sgml").write_text('<ENAMEX TYPE="ORG">Bank of <ENAMEX TYPE="LOC">Spain</ENAMEX></ENAMEX> is.\n')
    with pytest.raises(RulenercError, match="would change the text or the entities"):
        open_session("nested.sgml", "flat.iob2")
    (project / "latin.iob2").write_text("Ana\tB-PER\nin\tO\nOrio\tO\n")
    corpus = open_session("latin.iob2", encoding="latin-1").corpus
    with pytest.raises(RulenercError, match="labels such as 地名 cannot be saved here"):
        corpus.label(2, 3, "地名", NONE)
    assert not corpus.unsaved


def test_unsaved_labels_are_merged_with_a_change_on_disk(open_session, project):
    (path := project / "a.iob2").write_text("Ana\tB-PER\nin\tO\nOrio\tO\n\nJon\tO\n\nEva\tO\n")
    corpus = open_session("a.iob2").corpus
    for token, label in ((2, "LOC"), (3, "PER"), (4, "PER")):
        corpus.label(token, token + 1, label, NONE)
    path.write_text("Hi\tO\n\nAna\tB-ORG\nin\tO\nOrio\tO\n\nJon\tB-LOC\n")
    assert "They override the file's new labels in sentence 3" in corpus.refresh()
    assert corpus.gold.spans.triples() == [(1, 2, "ORG"), (3, 4, "LOC"), (4, 5, "PER")]
    corpus.save()
    assert [change.words for change in corpus.unplaced] == ["Eva"]
    path.write_text(path.read_text() + "\nEva\tO\n")
    with open(project / ".a.iob2.unsaved", "a") as journal:
        journal.write('{"words": "cut sh')
    assert open_session("a.iob2").corpus.gold.spans.triples()[-1] == (5, 6, "PER")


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
    corpus.label(0, 1, "PER", NONE)
    corpus.save()
    assert (project / name).read_bytes() == saved.encode()
    corpus.undo()
    corpus.save()
    assert (project / name).read_bytes() == text.encode()


def test_taking_keeps_what_the_grammar_confirms_and_replaces_the_rest(open_session, project):
    text = 'The <ENAMEX TYPE="ORG" ID="1">Bank of <ENAMEX TYPE="LOC">Spain</ENAMEX></ENAMEX> is {}.\n'
    (project / "gold.sgml").write_text(text.format('<ENAMEX TYPE="LOC">Madrid</ENAMEX>ian'))
    corpus = open_session("gold.sgml").corpus
    corpus.take(Spans.of([(1, 4, "ORG"), (5, 6, "LOC")]), 0)
    corpus.save()
    assert (project / "gold.sgml").read_text() == text.format('<ENAMEX TYPE="LOC">Madridian</ENAMEX>')


def test_the_stand_in_label_never_replaces_gold(open_session, project):
    (project / "a.iob2").write_text("Ana\tB-PER\nin\tO\nBilbo\tB-LOC\nat\tO\nnoon\tO\n")
    corpus = open_session("a.iob2").corpus
    corpus.take(Spans.of([(0, 1, "NE"), (2, 3, "ORG"), (4, 5, "NE")]), 0)
    assert corpus.gold.spans.triples() == [(0, 1, "PER"), (2, 3, "ORG")]


def test_a_read_only_corpus_needs_another_file(open_session, project):
    (project / "sample.conllu").chmod(0o444)
    assert "-o FILE" in open_session().corpus.store.obstacle


def test_the_encoding_nested_entities_and_identifiers_stay(open_session, project):
    row = "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format
    text = (
        row(1, "Iruñeko", "NER=B-ORG|NER.id=Q1|NER.2=B-LOC") + row(2, "Udala", "NER=I-ORG") + row(3, "Ana", "_") + "\n"
    )
    (project / "latin.conllu").write_bytes(text.encode("latin-1"))
    corpus = open_session("latin.conllu", encoding="latin-1").corpus
    corpus.label(2, 3, "PER", NONE)
    corpus.save()
    assert (project / "latin.conllu").read_bytes() == text.replace("_\n\n", "NER=B-PER\n\n").encode("latin-1")


def test_raw_text_is_labelled_from_the_grammar_into_a_new_file(open_session, project):
    (project / "news.txt").write_text("Marie Curie left Warsaw. Charles Darwin left Rome.\n")
    with pytest.raises(RulenercError, match="-o FILE"):
        open_session("news.txt").corpus.label(0, 1, "PER", NONE)
    session = open_session("news.txt", "labelled.conllu")
    session.corpus.accept(session.current.result.spans, [1])
    session.corpus.label(8, 9, "LOC", NONE)
    session.corpus.save()
    assert entities(project / "labelled.conllu") == [(5, 7, "PER"), (8, 9, "LOC")]
    assert session.corpus.reviewed.tolist() == [False, True]
    with pytest.raises(RulenercError, match="this file exists"):
        open_session("news.txt", "labelled.conllu")


def test_a_change_on_disk_is_kept_and_a_copy_can_be_had(open_session, project):
    corpus = open_session().corpus
    corpus.label(*NOBEL_PRIZE, NONE)
    (project / "sample.conllu").write_text("theirs")
    with pytest.raises(ChangedOnDiskError):
        corpus.save()
    assert (project / "sample.conllu").read_text() == "theirs" and b"NER=B-AWARD" in corpus.as_conllu()


def test_undo_and_bad_labels(open_session):
    corpus = open_session().corpus
    before = corpus.gold.spans.triples()
    corpus.label(1, 4, "ORG", NONE)
    assert corpus.gold.spans.triples() == [(1, 4, "ORG"), *before[2:]]
    with pytest.raises(RulenercError, match="cannot contain spaces"):
        corpus.label(0, 1, "A B", NONE)
    corpus.undo()
    assert corpus.gold.spans.triples() == before and not corpus.unsaved


def test_a_grammar_that_reads_the_input_sees_the_corrected_bounds_and_no_labels(open_session, project):
    (project / "copy.grammar").write_text("phase copy\n    keep @input\n")
    session = open_session(grammar="copy.grammar")
    session.corpus.label(*NOBEL_PRIZE, NONE)
    session.update()
    gold, outcome = session.corpus.gold.spans.triples(), session.current
    assert NOBEL_PRIZE in gold
    assert outcome.result.spans.triples() == [(start, end, "NE") for start, end, _ in gold]
    assert "without their labels" in BackgroundApi(session).check()["problems"][0]["message"]
    session.corpus.take(outcome.result.spans, 1)
    assert session.corpus.gold.spans.triples() == gold


def test_a_folder_is_saved_only_to_a_new_file(open_session, project):
    (project / "texts").mkdir()
    (project / "sample.conllu").rename(project / "texts" / "a.conllu")
    assert "-o FILE" in open_session("texts").corpus.store.obstacle
    corpus = open_session("texts", "all.conllu").corpus
    corpus.label(*NOBEL_PRIZE, NONE)
    corpus.save()
    assert entities(project / "all.conllu") == sorted([*entities(project / "texts" / "a.conllu"), NOBEL_PRIZE])
