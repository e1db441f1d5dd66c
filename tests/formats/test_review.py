"""Unread sentences count as gold for no command."""

import json

import numpy as np
import pytest

from rulenerc.cli import main
from rulenerc.diagnostics import RulenercError, collected_warnings
from rulenerc.features.gold import read_gold
from rulenerc.formats import chunks
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.review import print_review
from rulenerc.formats.stream import read_annotated, read_corpus

ANA, BOB, YES, EVA = "Ana\tB-PER\nleft\tO\n\n", "Bob\tO\nleft\tO\n\n", "yes\tO\n\n", "Eva\tO\nsings\tO\n\n"


def review(path, flags):
    path.with_name(f"{path.name}.review").write_text(print_review(read_corpus(path).tokens, np.array(flags, bool)))


def annotated(path, **options):
    with collected_warnings():
        return read_corpus(path, ReadOptions(role="gold", **options)).annotated().astype(int).tolist()


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.grammar").write_text("phase p\n    rule r: [capitalized] -> PER\n")
    (path := tmp_path / "a.iob2").write_text(ANA + BOB + YES + YES + EVA)
    review(path, [1, 0, 0, 1, 1])
    return path


@pytest.mark.parametrize("block_bytes", [20, 1 << 20])
@pytest.mark.parametrize("predicted", ["g.grammar", "tagged.iob2"])
def test_eval_scores_only_reviewed_sentences(corpus, capsys, monkeypatch, predicted, block_bytes):
    monkeypatch.setattr(chunks, "BLOCK_BYTES", block_bytes)
    assert main.run(["apply", "g.grammar", "a.iob2", "-o", "tagged.iob2"]) == 0
    assert main.run(["eval", "a.iob2", predicted, "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["kinds"]["predicted"]["spurious"] == 1  # Eva, and not Bob
    assert "not reviewed are left out (2 of 5)" in printed.err


def test_learners_get_only_reviewed_sentences(corpus):
    with collected_warnings():
        assert read_gold(corpus, ReadOptions()).column("form").texts() == ["Ana", "left", "yes", "Eva", "sings"]
        review(corpus, [0] * 5)
        with pytest.raises(RulenercError, match="no sentence of the corpus has been reviewed"):
            read_annotated(corpus, ReadOptions())


def test_diff_and_explain_judge_no_unread_sentence(corpus, capsys):
    corpus.with_name("old.grammar").write_text('phase p\n    rule r: "Ana" -> PER\n')
    assert main.run(["diff", "old.grammar", "g.grammar", "a.iob2"]) == 0
    assert "0 fixed, 1 broken" in capsys.readouterr().out
    assert main.run(["explain", "g.grammar", "a.iob2", "-s", "2"]) == 0
    assert "the corpus has" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("new\tO\n\n" + ANA + BOB + YES + YES + EVA, [0, 1, 0, 0, 1, 1]),
        (EVA + ANA + BOB + YES + YES, [1, 1, 0, 0, 1]),
        (ANA + YES + YES + EVA + EVA, [1, 0, 1, 1, 0]),
        (ANA.replace("left", "lefts") + BOB + YES + YES + EVA, [0, 0, 0, 1, 1]),
        (ANA[:-1] + BOB + YES + YES[:-1] + EVA.replace("\ns", "\n\ns"), [0, 0, 1, 1]),
    ],
    ids=["inserted", "moved", "deleted and copied", "reworded", "split and joined"],
)
def test_the_record_follows_an_edited_corpus(corpus, text, flags):
    corpus.write_text(text)
    assert annotated(corpus) == flags


def test_the_record_goes_with_a_converted_corpus_and_is_no_corpus_itself(corpus, tmp_path, capsys):
    (tmp_path / "folder").mkdir()
    assert main.run(["convert", "a.iob2", "-o", "folder/b.conllu"]) == 0
    assert annotated(tmp_path / "folder") == [1, 0, 0, 1, 1]
    assert main.run(["convert", "a.iob2", "--to", "conllu"]) == 0
    assert "will count as gold" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "has_record"),
    [
        (["g.grammar"], False),
        (["g.grammar", "--key", "PRED"], True),
        (["keep.grammar"], True),
        (["keep.grammar", "--to", "tsv"], False),
    ],
)
def test_apply_passes_the_record_on_only_with_the_reviewed_entities(corpus, tmp_path, arguments, has_record):
    (tmp_path / "keep.grammar").write_text('phase p\n    keep all @input\n    rule r: "Eva" -> PER\n')
    assert main.run(["apply", arguments[0], "a.iob2", *arguments[1:], "-o", "out/"]) == 0
    records = [path.read_text() for path in (tmp_path / "out").glob("*.review")]
    assert records == [corpus.with_name("a.iob2.review").read_text()] * has_record


def test_a_record_as_editors_save_it_and_a_damaged_one(corpus):
    record = corpus.with_name("a.iob2.review")
    record.write_bytes(b"\xef\xbb\xbf" + record.read_bytes().upper().replace(b"\n", b" \r\n\r\n").replace(b" ", b"\t"))
    assert annotated(corpus) == [1, 0, 0, 1, 1]
    record.write_text("\n<<<<<<< HEAD\n")
    with pytest.raises(RulenercError, match=r"a\.iob2\.review:2: error: expected 'reviewed'"):
        annotated(corpus)
