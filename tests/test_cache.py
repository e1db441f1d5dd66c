import os
import platform
import shutil
import subprocess
import sys

import pytest

from rulenerc import Recognizer, cache
from rulenerc.lexicon import group, index

FILLER = "".join(f"word{number}\n" for number in range(1000))  # small lexicons are not cached
SENTENCE = "1\tBilbo" + "\t_" * 8 + "\n2\tIrun" + "\t_" * 8 + "\n\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "places.txt").write_text(FILLER + "Bilbo\n")
    (tmp_path / "lists.grammar").write_text('lexicon places = "places.txt"\n')
    (tmp_path / "a.grammar").write_text('use "lists"\nphase p\n    rule r: places -> LOC\n')
    (tmp_path / "in.conllu").write_text(SENTENCE)
    monkeypatch.setattr(group, "_WORTH_CACHING_ENTRIES", 100)
    assert found(tmp_path) == ["Bilbo"]
    kernels = shutil.ignore_patterns("program-*", "lexicon-*", "words-*", "group-*", ".*")
    shutil.copytree(os.environ["RULENERC_CACHE"], tmp_path / "cache", ignore=kernels)
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / "cache"))
    assert found(tmp_path) == ["Bilbo"]
    return tmp_path


def found(project):
    index._load.cache_clear()
    return [entity.text for entity in Recognizer.load(project / "a.grammar").tag(["Bilbo", "Irun"])]


def started(project):
    command = [sys.executable, "-X", "importtime", "-m", "rulenerc", "apply", "a.grammar", "in.conllu"]
    return subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_an_edit_counts_even_if_size_and_time_stay(project):
    before = (project / "places.txt").stat()
    (project / "places.txt").write_text(FILLER + "Irun \n")
    os.utime(project / "places.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(project) == ["Irun"]
    (project / "lists.grammar").write_text('lexicon places = {"Bilbo", "Irun"}\n')
    assert found(project) == ["Bilbo", "Irun"]


def test_a_new_file_beside_the_grammar_takes_over_from_a_shipped_one(project):
    (project / "lists.grammar").write_text('lexicon places = "eu/places.txt"\n')
    assert "Bilbo" in found(project)
    (project / "eu").mkdir()
    (project / "eu" / "places.txt").write_text("Irun\n")
    assert found(project) == ["Irun"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-40] + b"\xff" * 40])
@pytest.mark.parametrize("kinds", ["program", "lexicon", "group", "group words", "program lexicon group words"])
def test_damaged_entries_are_rebuilt(project, damage, kinds):
    for kind in kinds.split():
        (path,) = (project / "cache").glob(f"{kind}-*")
        whole = path.read_bytes()
        path.write_bytes(damage(whole))
    assert found(project) == ["Bilbo"]
    assert path.read_bytes() != damage(whole)


def test_a_cache_that_cannot_be_written_changes_nothing(project, monkeypatch):
    monkeypatch.setenv("RULENERC_CACHE", str(project / "places.txt" / "cache"))
    assert found(project) == ["Bilbo"]


def test_two_runs_repair_one_cache_at_once_and_the_next_imports_no_compiler(project):
    for path in (project / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    expected = SENTENCE.replace("_\n", "NER=B-LOC\n", 1)
    assert [process.communicate()[0] for process in [started(project), started(project)]] == [expected] * 2
    output, imports = started(project).communicate()
    assert output == expected
    assert not {"numba", "lark", "yaml"} & set(imports.split())
    assert "llvmlite" not in imports or (sys.platform, platform.machine()) != ("linux", "x86_64")


def test_a_file_is_read_again_only_if_its_status_has_changed(tmp_path, monkeypatch):
    (path := tmp_path / "list.txt").write_text("Bilbo")
    assert cache.file_digest(path) == cache.digest(b"Bilbo")
    assert str(path) not in cache.KNOWN_FILES  # it could still change without a new time
    monkeypatch.setattr(cache, "_CLOCK_STEP", -(10**9))
    cache.file_digest(path)
    with monkeypatch.context() as patched:
        if os.name == "posix":
            patched.setattr(cache, "read_bytes", None)
        assert cache.file_digest(path) == cache.digest(b"Bilbo")
    before = path.stat()
    while os.name == "posix" and path.stat().st_ctime_ns == before.st_ctime_ns:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    path.write_text("Eibar")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cache.file_digest(path) == cache.digest(b"Eibar")
    assert cache.file_digest(tmp_path) == cache.file_digest(tmp_path / "missing") == ""


def test_damage_to_a_large_entry_is_seen_after_it_has_been_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path))
    cache.save("kind-1", content := bytes(3 << 20))
    assert cache.load("kind-1") == cache.load("kind-1") == content
    with open(tmp_path / "kind-1.cache", "r+b") as stream:
        stream.seek(2 << 20)
        stream.write(b"x")
    assert cache.load("kind-1") is None
