"""On a real cluster of worker processes, on loopback."""

import os
import signal
from random import Random

import pytest

from rulenerc import Recognizer
from rulenerc.cli.main import run
from rulenerc.formats.block import Block
from rulenerc.integrations import dask as on_dask

distributed = pytest.importorskip("distributed")
import dask.bag  # noqa: E402

GRAMMAR = """lexicon titles = "titles.txt"
phase titled
    rule person: titles < [capitalized] -> PER
memory known = names of @titled
phase everywhere
    keep @titled
    rule again: known -> label of known
"""


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as connected:
        yield connected


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Block, "usual_bytes", 1)  # cut wherever it is allowed
    monkeypatch.setattr("rulenerc.formats.sources.PIECE_BYTES", 4096)
    (tmp_path / "a.grammar").write_text(GRAMMAR)
    (tmp_path / "titles.txt").write_text("Dr.\n")
    (tmp_path / "in" / "sub").mkdir(parents=True)
    random = Random(0)
    for name in ("a", "b", "c", "sub/a"):
        lines = []
        for sentence in range(600):
            words = random.choices(["Dr.", "Ana", "Jon", "Miren", "ran"], [1, 5, 5, 5, 20], k=5)
            lines += ["# newdoc"] * (sentence % 9 == 0)
            lines += [f"{number}\t{word}" + "\t_" * 8 for number, word in enumerate(words, 1)] + [""]
        (tmp_path / "in" / f"{name}.conllu").write_text("\n".join(lines) + "\n")
    return tmp_path


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and ".finished" not in file.parts)
    return {file.relative_to(folder): file.read_bytes() for file in files}


def apply(client, *arguments):
    return run(["apply", "a.grammar", *arguments, *(["--scheduler", client.scheduler.address] if client else [])])


@pytest.mark.parametrize("output", ["all.conllu", "all.tsv", ""])
@pytest.mark.parametrize("largest", [0, 1 << 30])
def test_gives_the_bytes_of_one_process(client, project, monkeypatch, output, largest):
    monkeypatch.setattr(on_dask, "LARGEST_WHOLE_FILE", largest)
    for folder, cluster in (("alone", None), ("shared", client)):
        (project / folder).mkdir()
        assert apply(cluster, "in", "-o", f"{folder}/{output}") == 0
    assert contents(project / "shared") == contents(project / "alone")
    assert all(b"PER" in content for content in contents(project / "alone").values())


def test_reads_and_writes_urls(client, project):
    apply(None, "in", "-o", "alone/")
    assert apply(client, (project / "in").as_uri(), "-o", (project / "shared").as_uri() + "/") == 0
    assert contents(project / "shared") == contents(project / "alone")
    assert apply(client, "in/a.conllu", "-o", (project / "in" / "a.conllu").as_uri()) == 1


def test_resumes_and_redoes_only_what_changed(client, project, capsys):
    good = (project / "in" / "sub" / "a.conllu").read_text()
    (project / "in" / "sub" / "a.conllu").write_text(good + "1\tbroken\n")
    assert apply(client, "in", "-o", "out/") == 1
    assert f"a.conllu:{good.count(chr(10)) + 1}: error" in capsys.readouterr().err
    first = (project / "out" / "a.conllu").stat().st_mtime_ns
    (project / "in" / "sub" / "a.conllu").write_text(good)
    assert apply(client, "in", "-o", "out/") == 0
    assert "3 of 4 files were finished already" in capsys.readouterr().err
    assert (project / "out" / "a.conllu").stat().st_mtime_ns == first
    (project / "titles.txt").write_text("ran\n")
    apply(client, "in", "-o", "out/")
    apply(None, "in", "-o", "alone/")
    assert contents(project / "out") == contents(project / "alone")


def test_a_bag_of_documents(client, project):
    documents = [[["Dr.", "Ana"], [], ["Ana", "Jon"]], [], [["Ana"]], [["Dr.", "Jon"]]]
    found = on_dask.tag_bag(dask.bag.from_sequence(documents, npartitions=2), "a.grammar").compute()
    assert found == list(map(Recognizer.load("a.grammar").tag_document, documents))
    assert [[(entity.text, entity.sentence) for entity in one] for one in found] == [
        [("Ana", 0), ("Ana", 2)],
        [],
        [],
        [("Jon", 0)],
    ]


def test_survives_a_worker_killed_midway(client, project):
    victims = list(client.run(os.getpid).values())[:1]

    def kill_once(tokens):
        if tokens > 2000 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    apply(None, "in", "-o", "alone.conllu")
    on_dask.tag_files_on(client, Recognizer.load("a.grammar"), ["in"], "shared.conllu", progress=kill_once)
    assert not victims
    assert (project / "shared.conllu").read_bytes() == (project / "alone.conllu").read_bytes()
