"""What is decided for a file's tags as a whole: which values are stray, the scheme, and the key."""

import io
import json
import sys
import warnings

import pytest

from rulenerc.diagnostics import RulenercError, RulenercWarning
from rulenerc.formats import chunks, sources
from rulenerc.formats.stream import ReadOptions, map_blocks, read_corpus

# A sentence of one token, and the number of lines that it takes.
SENTENCES = {
    "columns": (lambda tag: f"Ann\t{tag}\n\n", 2),
    "conllu": (lambda tag: f"1\tAnn\t_\t_\t_\t_\t_\t_\t_\tNER={tag}\n\n", 2),
    "own key": (lambda tag: f"1\tAnn\t_\t_\t_\t_\t_\t_\t_\tEnt={tag}\n\n", 2),
    "jsonl": (lambda tag: json.dumps({"tokens": ["Ann"], "tags": [tag]}) + "\n", 1),
    "own list": (lambda tag: json.dumps({"tokens": ["Ann"], "gold": [tag]}) + "\n", 1),
    "cg3": (lambda tag: f'"<Ann>"\n\t"Ann" np NER={tag}\n\n', 3),
    "apertium": (lambda tag: f"^Ann/Ann<np><NER={tag}>$\n\n", 2),
}


def corpus(kind, tags):
    return "".join(map(SENTENCES[kind][0], tags))


@pytest.fixture
def small_blocks(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 1)
    monkeypatch.setattr(sources, "PIECE_BYTES", 600)


def labels_and_warnings(path, threads=None):
    """Reads the file whole, or in blocks on that many threads."""
    with warnings.catch_warnings(record=True, action="always", category=RulenercWarning) as caught:
        if threads:
            blocks = map_blocks(path, lambda block: block.tokens.entities(), ReadOptions(threads=threads), False)
            parts = [found for _, found in blocks]
        else:
            parts = [read_corpus(path).annotation().spans]
    found = [warning.message.diagnostic for warning in caught if warning.category is RulenercWarning]
    return [label for part in parts for _, _, label in part.triples()], found


@pytest.mark.parametrize("stray", ["0", "BPER", "B_LOC", "I-", "B-", "V"])
@pytest.mark.parametrize("kind", SENTENCES)
def test_a_stray_tag_is_located_and_is_no_entity(write, small_blocks, kind, stray):
    write("in", corpus(kind, ["O", "B-PER", stray, "B-LOC", "O"]))
    labels, (warning,) = labels_and_warnings("in")
    assert labels == ["PER", "LOC"]
    assert str(warning).startswith(f"in:{2 * SENTENCES[kind][1] + 1}: warning: {stray!r}")


@pytest.mark.parametrize("threads", [None, 1, 3])
@pytest.mark.parametrize("kind", ["columns", "conllu", "jsonl", "cg3", "apertium"])
def test_strays_are_judged_and_counted_for_the_file(write, small_blocks, kind, threads):
    write("in", corpus(kind, ["O"] * 100 + ["V"] + ["O"] * 100 + ["B-PER"] * 200 + ["BPER"] * 100))
    labels, (warning,) = labels_and_warnings("in", threads)
    lines = SENTENCES[kind][1]
    assert (labels, warning.at.line) == (["PER"] * 200, 100 * lines + 1)
    assert warning.message.endswith(f"'BPER' in line {404 * lines + 1} (101 in total)")


@pytest.mark.parametrize("threads", [None, 2])
@pytest.mark.parametrize("tag", ["LOC", "B_LOC"])
@pytest.mark.parametrize("kind", ["columns", "conllu", "jsonl", "cg3", "apertium"])
def test_a_consistent_style_has_no_strays(write, small_blocks, kind, tag, threads):
    write("in", corpus(kind, ["O"] * 200 + [tag, "O", tag]))
    assert labels_and_warnings("in", threads) == (["LOC", "LOC"], [])


def test_zero_for_every_o(write, small_blocks):
    labels, (warning,) = labels_and_warnings(write("in", "Ann B-PER\n" + "is 0\n" * 9 + "here O\n"), 1)
    assert (labels, warning.at.line) == (["PER"], 2)


def test_a_tag_in_a_reading_is_no_feature(read):
    assert read(corpus("cg3", ["PER"]))["xpos"] == ["np"]


def test_commands_warn_of_a_stray_tag_and_do_not_learn_it(cli, write, tmp_path):
    write("in", "Anna\tB-PER\nleft\tO\nParis\tB-LOC\n.\tO\n\n" * 6 + "Anna\tBPER\nleft\tO\n")
    for command in ("eval in names.grammar", "convert in --to jsonl", "learn in -o learned.grammar"):
        assert "BPER" not in cli(*command.split())
        assert cli.notices.count("in:31: warning: 'BPER'") == 1
    assert "BPER" not in (tmp_path / "learned.grammar").read_text()


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kind", ["columns", "jsonl"])
@pytest.mark.parametrize(("late", "written"), [("S-PER", "S-NE"), ("U-PER", "U-NE"), ("I-PER", "I-NE"), ("PER", "NE")])
def test_the_scheme_is_that_of_a_late_first_entity(cli, write, small_blocks, monkeypatch, kind, late, written, piped):
    text = corpus(kind, ["O"] * 300 + [late])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))
    assert cli("apply", "names.grammar", "-" if piped else write("in", text)) == corpus(kind, [written] * 301)


def test_one_odd_prefix_does_not_change_the_scheme(cli, write):
    assert cli("apply", "names.grammar", write("in", corpus("columns", ["B-X"] * 5 + ["S-X"]))).count("B-NE") == 6


@pytest.mark.parametrize(("blank", "late"), [("_", "B-PER"), ("O\tO", "B-PER\tO")])
def test_a_column_whose_first_tag_comes_late(write, small_blocks, blank, late):
    write("in", corpus("columns", [blank] * 300 + [late]))
    assert labels_and_warnings("in") == labels_and_warnings("in", 2) == (["PER"], [])


@pytest.mark.parametrize("threads", [None, 2])
@pytest.mark.parametrize(("first", "second"), [("conllu", "own key"), ("jsonl", "own list")])
def test_a_second_key_that_comes_late_is_named(write, small_blocks, first, second, threads):
    write("in", corpus(first, ["B-X"] + ["O"] * 100) + corpus(second, ["O"] * 100 + ["B-X"]))
    with pytest.raises(RulenercError, match="entity tags under both"):
        labels_and_warnings("in", threads)


def test_tags_that_the_heads_tagset_does_not_know(cli, write):
    penn = "Ann NNP O\nran VBD O\n\n" * 400
    cli("convert", write("in", penn), "--to", "conllu")
    assert cli.notices == ""
    cli("convert", write("in", penn + "Ann Np O\n" * 5), "--to", "conllu")
    assert "in: warning: the tagset penn gives no part of speech" in cli.notices


def test_a_pipe_is_read_whole_after_a_look_at_its_beginning(monkeypatch):
    monkeypatch.setattr(sources, "MAX_KEPT_BYTES", 2)
    replay = sources.ReplayablePipe(iter([b"a", b"b", b"c"]))
    assert (list(replay.beginning()), list(replay.whole())) == ([b"a", b"b"], [b"a", b"b", b"c"])


@pytest.mark.parametrize("threads", [None, 2])
@pytest.mark.parametrize(("good", "bad"), [("B-X", "I-X"), ("S-X", "B-X"), ("S-X", "E-X"), ("B", "I")])
def test_repaired_entities_are_counted(write, small_blocks, good, bad, threads):
    labels, (warning,) = labels_and_warnings(write("in", corpus("columns", ["O", good, good, bad] * 100)), threads)
    assert (len(labels), warning.at.line) == (300, 7)
    assert warning.message.startswith("repaired 100 entities")


def test_eval_counts_what_it_repairs_or_leaves_out(cli, write):
    files = write("gold", "Ann B-PER\nLee I-PER\nran O\n"), write("found", "Ann I-PER\nLee I-PER\nran O\n")
    cli("eval", *files)
    assert cli.notices.startswith("found: warning: repaired 1 entity")
    cli("eval", *files, "--strict")
    assert (cli.notices.startswith("found: warning: --strict left out 1 entity"), cli.notices.count("warning")) == (
        True,
        1,
    )
    cli("eval", "found", "found")
    assert cli.notices == ""
