"""What `rulenerc.files` does for Windows and macOS. Where a test needs one of them, its behaviour is imitated."""

import errno
import ntpath
import os
import stat
import sys
from pathlib import Path
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from rulenerc import files
from rulenerc.diagnostics import RulenercError, RulenercWarning
from rulenerc.generated import check_replaceable, with_checksum, write_generated

MARKED_ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize("encoding", MARKED_ENCODINGS)
def test_a_byte_order_mark_names_the_encoding(tmp_path, encoding):
    old = "\ufeffJyväskylä\r\nМосква\r\n".encode(encoding)
    (tmp_path / "list").write_bytes(old)
    assert files.read_text(tmp_path / "list") == "Jyväskylä\nМосква\n"
    assert files.encode_like("Jyväskylä\nМосква\n", old) == old


def test_a_plain_file_stays_plain():
    assert files.encode_like("ä\n", b"a\n") == "ä\n".encode()


def test_damaged_utf16_is_located():
    with pytest.raises(RulenercError, match="list:2: error: this file starts as UTF-16"):
        files.decode("a\nb".encode("utf-16") + b"!", "list")


@pytest.mark.parametrize("code_page", ["cp437", "cp850", "cp852", "cp866"])
def test_letters_that_powershell_has_damaged_are_reported(code_page):
    with pytest.warns(RulenercWarning, match="PowerShell's '>' has damaged"):
        files.decode("Jyväskylä, Москва".encode().decode(code_page).encode("utf-16"), "list")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["Oslo", "Jyväskylä", "São Paulo", "Győr", "İstanbul", "Москва", "東京"])
def test_ordinary_utf16_gets_no_warning(text):
    assert files.decode(text.encode("utf-16"), "list") == text


@pytest.mark.parametrize("encoding", MARKED_ENCODINGS)
def test_another_encoding_or_line_end_is_no_edit(tmp_path, encoding):
    text = "\ufeff" + with_checksum("# Learned.\nphase ä\n", "learn").replace("\n", "\r\n")
    (path := tmp_path / "a.grammar").write_bytes(text.encode(encoding))
    check_replaceable(path, "learn")
    path.write_bytes(text.replace("ä", "ö").encode(encoding))
    with pytest.raises(RulenercError, match="was edited"):
        check_replaceable(path, "learn")


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath, sep="\\"))
    assert files.relative_path(r"C:\lists\fi\names.txt", r"C:\lists\work") == "../fi/names.txt"
    assert files.relative_path(r"D:\lists\names.txt", r"C:\work") == "D:/lists/names.txt"


@pytest.mark.parametrize("name", ["äänet/kylä.txt", "äänet\\kylä.txt"])
def test_a_name_from_another_system_finds_its_file(tmp_path, name):
    (tmp_path / "äänet").mkdir()
    (tmp_path / "äänet" / normalize("NFD", "kylä.txt")).write_text("found")
    assert files.spelled_as_on_disk(tmp_path, name).read_text() == "found"
    assert files.spelled_as_on_disk(tmp_path, f"{name}x") == tmp_path / f"{name}x"


def test_files_are_compared_by_identity(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "b").touch()
    os.link(tmp_path / "a", tmp_path / "other name")
    assert [files.is_same_file(tmp_path / "a", tmp_path / name) for name in ("other name", "b", "c")] == [1, 0, 0]


def test_the_disk_decides_whether_new_names_that_differ_in_case_are_one_file(tmp_path):
    (tmp_path / "a").touch()
    assert files.is_same_file(tmp_path / "new/Tree.svg", tmp_path / "new/tree.svg") == (tmp_path / "A").exists()
    assert files.is_same_file(tmp_path / "new", tmp_path / "folder/../new")
    assert os.listdir(tmp_path) == ["a"]


@pytest.fixture
def refusals(monkeypatch):
    """Imitates Windows, which refuses to replace a read-only file, and any file as often as this list has items."""
    pending, replace = [], os.replace

    def replace_unless_open(source, target):
        if (pending and pending.pop()) or not os.stat(target).st_mode & stat.S_IWRITE:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", replace_unless_open)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    return pending


def test_windows_replaces_a_read_only_file_once_it_is_closed(tmp_path, refusals):
    (path := tmp_path / "out").touch(0o444)
    refusals += [True, True]
    files.write_text(path, "new", force=True)
    assert (path.read_text(), files.is_read_only(path)) == ("new", True)


def test_windows_keeps_a_file_that_stays_open(tmp_path, refusals):
    (path := tmp_path / "out").write_text("old")
    refusals += [True] * 100
    with pytest.raises(RulenercError, match=r"out: error: cannot replace it: it is in use.*\n +close it"):
        files.write_text(path, "new")
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["out"])


def test_windows_reports_a_closed_pipe_as_an_invalid_argument(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    invalid, (reading, writing) = OSError(errno.EINVAL, "Invalid argument"), os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe, open(tmp_path / "out", "w") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert files.is_closed_pipe(invalid)
        assert not files.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "what?.txt"))
        patch.setattr(sys, "stdout", file)
        assert not files.is_closed_pipe(invalid)


def test_a_long_name_in_any_script_can_be_written(tmp_path):
    files.write_text(path := tmp_path / ("東" * 84), "text")
    assert path.read_text() == "text"


def test_more_lists_are_written_than_files_may_be_open(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))  # the default of macOS
    try:
        write_generated({Path(tmp_path, f"{number}.txt"): "Oslo\n" for number in range(300)}, "import")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(os.listdir(tmp_path)) == 300
