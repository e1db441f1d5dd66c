"""Where the cache is, and that nothing is loaded from one that other users can change."""

import os
import stat
import sys

import platformdirs
import pytest

from rulenerc import cache
from rulenerc.diagnostics import RulenercWarning
from rulenerc.native import build

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RULENERC_CACHE", str(folder := tmp_path / "parent" / "cache"))
    cache.save("kind-1", b"code")
    assert cache.load("kind-1") == b"code"
    return folder


def assert_refused(folder, reason):
    with pytest.warns(RulenercWarning, match=f"this cache is not used, because {reason}") as caught:
        assert cache.load("kind-1") is None
        cache.save("kind-2", b"more")
        assert not cache.check_writable()
    assert len(caught) == 1
    assert [path.name for path in folder.iterdir()] == ["kind-1.cache"]


def test_the_default_folder_is_that_of_the_platform(tmp_path, monkeypatch):
    monkeypatch.delenv("RULENERC_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache.save("kind-1", b"code")
    assert (platformdirs.user_cache_path("rulenerc") / "kind-1.cache").is_file()
    assert cache.load("kind-1") == b"code"


def test_what_is_made_is_private_whatever_the_umask(tmp_path, monkeypatch):
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / "a" / "b"))
    umask = os.umask(0)
    try:
        cache.save("kind-1", b"code")
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in sorted(tmp_path.rglob("*"))] == [0o700, 0o700, 0o600]


@pytest.mark.parametrize(("mode", "who"), [(0o770, "its group"), (0o707, "every user"), (0o1777, "every user")])
def test_a_folder_that_others_can_write_is_refused(folder, mode, who):
    folder.chmod(mode)
    assert_refused(folder, f".*cache can be written by {who}")


def test_a_parent_that_others_can_write_must_be_sticky(folder):
    folder.parent.chmod(0o1777)
    assert cache.load("kind-1") == b"code"
    folder.parent.chmod(0o777)
    assert_refused(folder, ".*parent can be written by every user")


def test_a_parent_may_be_open_to_a_group_of_this_user_alone(folder, monkeypatch):
    folder.parent.chmod(0o770)
    monkeypatch.setattr(cache, "_is_private_group", lambda group: True)
    assert cache.load("kind-1") == b"code"
    monkeypatch.setattr(cache, "_is_private_group", lambda group: False)
    assert_refused(folder, ".*parent can be written by its group")


def test_another_users_folder_is_refused(folder, monkeypatch):
    def lstat(path, real=os.lstat):
        mode, inode, device, links, owner, *rest = real(path)
        return os.stat_result((mode, inode, device, links, owner + (str(path) == str(folder)), *rest))

    monkeypatch.setattr(os, "lstat", lstat)
    assert_refused(folder, ".*cache belongs to another user")


@pytest.mark.parametrize("opened", ["links", "parent"])
def test_both_ends_of_a_link_are_checked(folder, tmp_path, monkeypatch, opened):
    (tmp_path / "links").mkdir(0o700)
    (tmp_path / "links" / "cache").symlink_to("../parent/cache")
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / "links" / "cache"))
    assert cache.load("kind-1") == b"code"
    (tmp_path / opened).chmod(0o777)
    assert_refused(folder, f".*{opened} can be written by every user")


@pytest.mark.parametrize("mode", [0o660, 0o606, None])
def test_a_file_that_others_could_change_is_replaced(folder, tmp_path, mode):
    path = folder / "kind-1.cache"
    path.chmod(mode) if mode else path.symlink_to(path.rename(tmp_path / "elsewhere"))
    with pytest.warns(RulenercWarning, match="other users could change them"):
        assert cache.load("kind-1") is None
    cache.save("kind-1", b"new")
    assert cache.load("kind-1") == b"new"


@pytest.mark.parametrize("obstacle", ["parent/cache/kind-1.cache/below", "loop"])
def test_a_quick_start_is_promised_only_if_the_cache_can_be_written(folder, tmp_path, monkeypatch, capsys, obstacle):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    build._explain_the_wait.__wrapped__()
    assert capsys.readouterr().err.endswith("machine; later runs start faster\n")
    (tmp_path / "loop").symlink_to("loop")
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / obstacle))
    with pytest.warns(RulenercWarning, match="cannot write to this cache"):
        build._explain_the_wait.__wrapped__()
    assert capsys.readouterr().err.endswith("for this machine\n")
