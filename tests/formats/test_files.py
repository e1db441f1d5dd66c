"""Folders, encodings, long inputs, and what happens when reading or writing fails."""

import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rulenerc.formats import block, sources, stream
from rulenerc.formats.stream import Reading, map_blocks, read_corpus


def test_a_folder_goes_to_a_folder(cli, write):
    write("in/a.txt", "to Oslo.")
    write("in/sub/b.iob", "to O\nRome O\n")
    write("in/.hidden", b"\xff")
    for _ in range(2):
        cli("apply", "names.grammar", "in", "-o", "in/out")
    assert sorted(str(path) for path in Path("in/out").rglob("*.*")) == ["in/out/a.conllu", "in/out/sub/b.iob"]
    assert Path("in/out/sub/b.iob").read_text() == "to O\nRome B-NE\n"
    assert "overwrite an input" in cli("apply", "names.grammar", "in/sub", "-o", "in/sub/", status=1)
    assert "same name" in cli("convert", "in/a.txt", write("a.txt", "b"), "-o", "new/", status=1)


def test_a_folder_goes_to_one_file(cli, write, read):
    write("in/a.txt", "to Oslo.")
    write("in/b.txt", "to Rome.")
    joined = read(cli("apply", "names.grammar", "in"))
    assert (joined.block.document_ids(), joined.entities) == (
        ["in/a.txt", "in/b.txt"],
        [("Oslo", "NE"), ("Rome", "NE")],
    )
    assert len(set(joined.block.sentence_ids())) == 2
    assert read_corpus("in").first("form").texts() == ["to", "Oslo", ".", "to", "Rome", "."]


def test_files_do_not_run_together(cli, write):
    files = write("a", "to O\nOslo O"), write("b", "\ufeffRome O\n")
    assert cli("apply", "names.grammar", *files) == "to O\nOslo B-NE\n\nRome B-NE\n"
    assert "columns are not those of a" in cli("convert", "a", write("c", "x NN O\n"), status=1)
    assert cli("convert", "a", "c", "--to", "iob2").count("-DOCSTART-") == 2


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_encodings(cli, write, encoding):
    write("in", "a O\nIruñea O\n".encode(encoding))
    message = cli("convert", "in", status=1)
    assert message.startswith(f"in:{2 if encoding == 'latin-1' else 1}: error: this is not UTF-8")
    assert "--encoding" in message
    cli("apply", "names.grammar", "in", "--encoding", encoding, "-o", "out")
    assert Path("out").read_bytes() == "a O\nIruñea B-NE\n".encode(encoding)
    assert cli("convert", "in", "--encoding", encoding, "--to", "iob2") == "a O\nIruñea O\n"


def test_a_wrong_encoding_is_located(cli, write):
    assert "in:2: error: this is not ascii" in cli("convert", write("in", "a\nñ"), "--encoding", "ascii", status=1)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(block.Block, "usual_bytes", 3000)
    monkeypatch.setattr(sources, "PIECE_BYTES", 1000)


def long_corpus(sentences, per_document):
    records = ({"document": f"d{n // per_document}", "tokens": ["in", f"Town{n}", "."]} for n in range(sentences))
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("per_document", [7, 5000])
@pytest.mark.parametrize("to", ["conllu", "conllup", "iob2", "jsonl", "cg3", "apertium"])
def test_blocks_add_up_to_the_whole_file(cli, write, small_blocks, to, per_document):
    write("in", cli("convert", write("all", long_corpus(2500, per_document)), "--to", to))
    whole = read_corpus("in")
    for whole_documents in (False, True):
        blocks = [block for block, _ in map_blocks("in", lambda _: None, Reading(threads=3), whole_documents)]
        assert len(blocks) > 1
        assert b"".join(block.data for block in blocks) == whole.data
        assert [name for block in blocks for name in block.sentence_ids()] == whole.sentence_ids()
    assert [name for block in blocks for name in block.document_ids()] == whole.document_ids()
    assert cli("apply", "names.grammar", "in", "--threads", 1) == cli("apply", "names.grammar", "in", "--threads", 4)


@pytest.mark.parametrize("to", ["conllu", "conllup", "iob2", "jsonl", "cg3", "apertium", "inline", "text"])
def test_each_token_knows_its_line(cli, write, read, to):
    text = cli("convert", write("in", long_corpus(3, 2)), "--to", to)
    assert "Town2" in text.split("\n")[read(text).block.lines[7]]


def test_a_late_fault_has_its_line_and_leaves_the_old_output(cli, write, conllu, small_blocks):
    write("in", conllu("1 a", "") * 1000 + "1\tb\n")
    assert "in:2001: error" in cli("apply", "names.grammar", "in", "-o", write("out", "old"), status=1)
    assert (sorted(os.listdir()), Path("out").read_text()) == (["in", "names.grammar", "out"], "old")


def test_no_sentence_breaks(cli, write, conllu, small_blocks, monkeypatch):
    assert cli("apply", "names.grammar", write("in", "a O\nB O\n" * 5000)) == "a O\nB B-NE\n" * 5000
    monkeypatch.setattr(stream, "MOST_BLOCK_BYTES", 10_000)
    assert "put a blank line after each sentence" in cli("apply", "names.grammar", "in", status=1)
    assert cli("convert", write("in", conllu("1 a", "2 B") * 2000), "--to", "iob2") == "a\tO\nB\tO\n\n" * 2000


def test_gzip(cli, write):
    packed = gzip.compress(b"Oslo O\n" * 1000)
    cli("apply", "names.grammar", write("in.gz", packed), "-o", "out.gz")
    assert gzip.decompress(Path("out.gz").read_bytes()) == b"Oslo B-NE\n" + b"Oslo I-NE\n" * 999
    for damaged in (packed[:-9], packed[:-6] + b"000000", packed[:20] + b"\xff" * 20):
        assert "cut short or damaged" in cli("convert", write("in.gz", damaged), "-o", "new", status=1)
        assert not Path("new").exists()


@pytest.mark.parametrize("to", ["conllu", "iob2", "jsonl", "cg3", "apertium", "inline", "text"])
def test_an_empty_file(cli, write, to):
    assert cli("apply", "names.grammar", write("in", ""), "--to", to) == ""


def command(*arguments):
    return [sys.executable, "-m", "rulenerc", *arguments]


def test_a_full_disk_leaves_nothing(cli, write):
    cli("convert", write("in", "a O\n" * 300_000), "-o", "first")  # compiles the kernels, if need be
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))  # noqa: E731
    done = subprocess.run(command("convert", "in", "-o", "out"), capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, done.stderr) == (1, "out: error: cannot write it: File too large\n")
    assert sorted(os.listdir()) == ["first", "in", "names.grammar"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_leaves_no_output(cli, tmp_path, number):
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("convert", "-o", "out"), preexec_fn=restore, **pipes) as process:
        while not list(tmp_path.glob(".out*")):
            process.stdin.write(b"a O\n\n" * 100_000)
            time.sleep(0.01)
        process.send_signal(number)
        assert process.communicate()[1] == b""
    assert process.returncode != 0
    assert not Path("out").exists()
    assert number == signal.SIGKILL or os.listdir() == ["names.grammar"]
