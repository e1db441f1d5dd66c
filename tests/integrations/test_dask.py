"""On a real cluster of worker processes, on loopback."""

import os
import signal
from pathlib import Path
from random import Random

import pytest

from rulenerc import Recognizer, RulenercWarning
from rulenerc.cli.main import run
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.sources import file_system
from rulenerc.integrations import dask as on_dask
from rulenerc.integrations import stamps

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
    monkeypatch.setattr("rulenerc.formats.chunks.BLOCK_BYTES", 1)  # cut wherever it is allowed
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
    monkeypatch.setattr(on_dask, "MAX_WHOLE_FILE_BYTES", largest)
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


def same_size_edit(path):
    path.write_text(path.read_text().replace("Anna", "Anne"))


@pytest.mark.parametrize(
    "change",
    [
        lambda: Path("t.yaml").write_text("NN: PROPN\n"),
        lambda: (Path("l.txt").write_text("home\n"), Path("m.txt").write_text("left\n")),
        lambda: Path("xx/language.yaml").write_text("endings: [s]\n"),
        lambda: same_size_edit(Path("out/a.tsv")),
        lambda: Path("out/a.tsv").unlink(),
    ],
)
def test_a_finished_file_is_tagged_again_after_any_change(client, project, capsys, change):
    Path("xx").mkdir()
    files = {
        "a.conll": "Anna\tNNP\tO\nleft\tVBD\tO\nlefts\tVBD\tO\nhome\tNN\tO\n\n", "t.yaml": "NNP: PROPN\n",
        "l.txt": "left\n", "m.txt": "home\n", "xx/language.yaml": "endings: [a]\n",
        "a.grammar": 'language xx\nlexicon l = "l.txt" by stem\nlexicon m = "m.txt"\n'
        "phase a\n    rule r: [upos = PROPN] -> X\n    rule s: l -> L\n    rule t: m -> M\n",
    }  # fmt: skip
    for name, text in files.items():
        Path(name).write_text(text)
    options = "a.conll", "--tagset", "t.yaml", "--to", "tsv", "-o"
    assert apply(client, *options, "out/") == apply(client, *options, "out/") == 0
    assert "1 of 1 files were finished" in capsys.readouterr().err
    change()
    stale = contents(project / "out")
    assert apply(client, *options, "out/") == apply(None, *options, "alone/") == 0
    assert contents(project / "out") == contents(project / "alone") != stale


def test_stamps_follow_a_tagger_s_model_and_brat_s_other_file(tmp_path):
    (model := tmp_path / "a.udpipe").write_text("old")
    (tmp_path / "a.txt").write_text("Ana")
    files, text = file_system(str(tmp_path / "a.txt"))
    before = stamps.tagger_stamp(ReadOptions(tagger=f"udpipe:{model}")), stamps.input_stamp(files, text)
    model.write_text("newer")
    (tmp_path / "a.ann").write_text("T1\tPER 0 3\tAna\n")
    assert stamps.tagger_stamp(ReadOptions(tagger=f"udpipe:{model}")) != before[0]
    assert stamps.input_stamp(files, text) != before[1]


def test_columns_are_judged_on_all_the_files_and_again_when_resuming(client, project, capsys):
    Path("a.grammar").write_text('phase p\n    rule r: [lemma = "Ana"] -> PER\n')
    for _ in range(2):
        assert apply(client, "in", "-o", "out/") == 1
        assert capsys.readouterr().err.startswith("a.grammar:2: error: the grammar tests the LEMMA column")
    Path("in/d.conllu").write_text("1\tAnak\tAna" + "\t_" * 7 + "\n")
    assert apply(client, "in", "-o", "out/") == 0
    assert "LEMMA" not in capsys.readouterr().err


def test_a_bag_s_warnings_reach_the_caller(client, project):
    Path("a.grammar").write_text('phase p\n    rule r: [lemma = "Ana"] -> PER\n')
    bag = on_dask.tag_bag(dask.bag.from_sequence([[["Ana"]]]), "a.grammar")
    with pytest.warns(RulenercWarning, match=r"a\.grammar:2: .* LEMMA"):
        bag.compute(scheduler="threads")
    with pytest.warns(RulenercWarning, match=r"a\.grammar:2: .* LEMMA"):
        bag.compute()
        client.get_events("warn")  # a round trip, by which the event has arrived


@pytest.mark.parametrize(("to", "name", "mode"), [("conllu", "a.conllu", 0o444), ("brat", "a.txt", 0o644)])
def test_replaces_a_protected_file_only_by_force(client, project, to, name, mode):
    Path("out").mkdir()
    (own := Path("out", name)).write_text("mine\n")
    own.chmod(mode)
    assert apply(client, "in/a.conllu", "--to", to, "-o", "out/") == 1
    assert contents(project / "out") == {Path(name): b"mine\n"}
    assert apply(client, "in/a.conllu", "--to", to, "-o", "out/", "--force") == 0
    assert "Ana" in own.read_text()


@pytest.mark.parametrize("output", ["in", "IN"])
def test_the_output_folder_may_not_contain_the_inputs(client, project, monkeypatch, capsys, output):
    if not (project / "IN").exists():  # imitate a disk that ignores case
        (project / "IN").mkdir()
        monkeypatch.setattr(on_dask, "file_identity", lambda path: str(Path(path).resolve()).lower())
    before = contents(project / "in")
    assert apply(client, "in", "-o", output) == 1
    assert "is inside the output folder" in capsys.readouterr().err
    assert contents(project / "in") == before
