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

from rulenerc.formats import chunks, sources
from rulenerc.formats.options import tool_and_model
from rulenerc.formats.stream import ReadOptions, map_blocks, read_corpus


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
    assert read_corpus("in").tokens.column("form").texts() == ["to", "Oslo", ".", "to", "Rome", "."]


def test_linked_folders_are_read_once(cli, write):
    write("in/z/a", "Oslo O\n")
    write("elsewhere/b", "Rome O\n")
    links = {"in/linked": "../elsewhere", "in/again": "z", "in/z/up": "../..", "elsewhere/back": "../in", "in/c": "z/a"}
    for link, target in links.items():
        os.symlink(target, link)
    cli("convert", "in", "-o", "out/")
    assert sorted(str(path) for path in Path("out").glob("**/?") if path.is_file()) == ["out/linked/b", "out/z/a"]
    assert (
        "in/again: warning: skipped this link, because its target is already in the corpus, and 2 more" in cli.notices
    )
    assert cli("convert", "in") == "-DOCSTART- O\n\nRome O\n\n-DOCSTART- O\n\nOslo O\n"
    os.symlink("gone", "in/z/dangling")
    assert "in/z/dangling: error: cannot read it: the link is broken" in cli("convert", "in", status=1)


@pytest.mark.parametrize("run", [["convert"], ["apply", "names.grammar"]])
@pytest.mark.parametrize("name", ["own.grammar", "towns.txt", "map.yaml", "locked.conllu"])
def test_an_output_replaces_no_work_unless_forced(cli, write, run, name):
    os.chmod(write(name, "Bilbo\n"), 0o444 if "locked" in name else 0o644)
    message = cli(*run, "no-such-input", "-o", name, status=1)
    assert message.startswith(f"{name}: error: this file ")
    assert ("--force" in message, Path(name).read_text()) == (True, "Bilbo\n")
    cli(*run, write("in", "to O\n"), "-o", name, "--force")
    assert "to" in Path(name).read_text()


@pytest.mark.parametrize(("late", "to", "kept"), [("z.txt", "columns", "z.txt"), ("z", "brat", "z.ann")])
def test_a_folder_is_refused_before_any_of_it_is_written(cli, write, late, to, kept):
    write("in/a", "to O\n")
    write(f"in/{late}", "to O\n")
    os.chmod(write(f"out/{kept}", "Bilbo\n"), 0o444 if to == "brat" else 0o644)
    assert f"out/{kept}: error: " in cli("convert", "in", "--to", to, "-o", "out", status=1)
    assert os.listdir("out") == [kept]
    cli("convert", "in", "--to", "jsonl", "-o", "out")
    assert Path("out", kept).read_text() == "Bilbo\n"


def test_brats_text_replaces_another_only_if_forced(cli, write):
    write("towns.txt", "Bilbo\n")
    assert "--force" in cli("convert", write("in", "to O\n"), "-o", "towns.ann", status=1)
    assert (Path("towns.txt").read_text(), Path("towns.ann").exists()) == ("Bilbo\n", False)
    cli("convert", "in", "-o", "towns.ann", "--force")
    assert Path("towns.txt").read_text() == "to\n"
    assert "overwrite an input" in cli("convert", write("a.txt", "to O\n"), "-o", "a.ann", "--force", status=1)


def test_files_do_not_run_together(cli, write):
    files = write("a", "to O\nOslo O"), write("b", "\ufeffRome O\n")
    assert cli("apply", "names.grammar", *files) == "-DOCSTART- O\n\nto O\nOslo B-NE\n\n-DOCSTART- O\n\nRome B-NE\n"
    assert "columns differ from those of a" in cli("convert", "a", write("c", "x NN O\n"), status=1)
    assert cli("convert", "a", "c", "--to", "iob2").count("-DOCSTART-") == 2


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_with_a_byte_order_mark_needs_no_option(cli, write, encoding):
    write("in", "\ufeffa O\nIruñea O\n".encode(encoding))
    assert (cli("apply", "names.grammar", "in"), cli.notices) == ("a O\nIruñea B-NE\n", "")
    write("in", "\ufeffa O\nIru├▒ea O\n".encode(encoding))
    cli("convert", "in")
    assert "in: warning: PowerShell's '>' has damaged" in cli.notices


def test_an_input_is_protected_under_any_of_its_names(cli, write):
    os.link(write("in", "to O\n"), "other")  # as `IN` is, where case is ignored
    assert "overwrite an input" in cli("convert", "in", "-o", "other", status=1)


def test_outputs_that_differ_in_case_clash_only_if_the_disk_ignores_it(cli, write):
    files, ignores_case = (write("a/text", "to O\n"), write("b/TEXT", "at O\n")), os.path.exists("A")
    message = cli("convert", *files, "-o", "out/", status=int(ignores_case))
    assert "the same name" in message if ignores_case else sorted(os.listdir("out")) == ["TEXT", "text"]


@pytest.mark.parametrize("path", ["fi.udpipe", r"C:\models\fi.udpipe"])
def test_a_udpipe_model_may_be_given_by_its_path_alone(path):
    assert tool_and_model(path) == tool_and_model(f"UDPipe:{path}") == ("udpipe", path)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-32"])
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
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(sources, "PIECE_BYTES", 1000)


def long_corpus(sentences, per_document):
    records = ({"document": f"d{n // per_document}", "tokens": ["in", f"Town{n}", "."]} for n in range(sentences))
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("per_document", [7, 5000])
@pytest.mark.parametrize("to", ["conllu", "conllup", "iob2", "jsonl", "cg3", "apertium"])
def test_blocks_add_up_to_the_whole_file(cli, write, small_blocks, to, per_document, monkeypatch):
    monkeypatch.setattr("rulenerc.corpus.documents.MAX_DOCUMENT_TOKENS", 3000)
    write("in", cli("convert", write("all", long_corpus(2500, per_document)), "--to", to))
    whole = read_corpus("in")
    for whole_documents in (False, True):
        blocks = [block for block, _ in map_blocks("in", lambda _: None, ReadOptions(threads=3), whole_documents)]
        assert len(blocks) > 1
        assert b"".join(block.chunk.data for block in blocks) == Path("in").read_bytes()
        assert [name for block in blocks for name in block.sentence_ids()] == whole.sentence_ids()
    assert [name for block in blocks for name in block.document_ids()] == whole.document_ids()
    assert cli("apply", "names.grammar", "in", "--threads", 1) == cli("apply", "names.grammar", "in", "--threads", 4)


@pytest.mark.parametrize("to", ["conllu", "conllup", "iob2", "jsonl", "cg3", "apertium", "inline", "text"])
def test_each_token_knows_its_line(cli, write, read, to):
    text = cli("convert", write("in", long_corpus(3, 2)), "--to", to)
    assert "Town2" in text.split("\n")[read(text).block.location(7).line - 1]


def test_a_late_fault_has_its_line_and_leaves_the_old_output(cli, write, conllu, small_blocks):
    write("in", conllu("1 a", "") * 1000 + "1\tb\n")
    assert "in:2001: error" in cli("apply", "names.grammar", "in", "-o", write("out", "old"), status=1)
    assert (sorted(os.listdir()), Path("out").read_text()) == (["in", "names.grammar", "out"], "old")


def test_no_sentence_breaks(cli, write, conllu, small_blocks, monkeypatch):
    assert cli("apply", "names.grammar", write("in", "a O\nB O\n" * 5000)) == "a O\nB B-NE\n" * 5000
    monkeypatch.setattr(chunks, "MAX_SENTENCE_BYTES", 10_000)
    assert "put a blank line after each sentence" in cli("apply", "names.grammar", "in", status=1)
    assert cli("convert", write("in", conllu("1 a", "2 B") * 2000), "--to", "iob2") == "a\tO\nB\tO\n\n" * 2000


def test_gzip(cli, write):
    packed = gzip.compress(b"Oslo O\n" * 1000)
    cli("apply", "names.grammar", write("in.gz", packed), "-o", "out.gz")
    assert gzip.decompress(Path("out.gz").read_bytes()) == b"Oslo B-NE\n" + b"Oslo I-NE\n" * 999
    for damaged in (packed[:-9], packed[:-6] + b"000000", packed[:20] + b"\xff" * 20):
        assert "truncated or damaged" in cli("convert", write("in.gz", damaged), "-o", "new", status=1)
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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupt_leaves_no_output(cli, tmp_path, number):
    restore = lambda: [signal.signal(name, signal.SIG_DFL) for name in (signal.SIGINT, signal.SIGHUP)]  # noqa: E731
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
