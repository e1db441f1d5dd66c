import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.shell import command_line


@given(st.lists(st.text("aä \"'$`\\!*>,@~#\n"), min_size=1, max_size=4))
def test_a_posix_shell_gets_the_words_back(words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "linux")
        assert shlex.split(command_line(words)) == words


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_usual_words_are_quoted_alike_on_every_system(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    words = ["rulenerc", "learn", "Jyväskylä/a.conllu", "Ann's corpus", "*.conllu", "--without", "words,lemmas", ""]
    expected = 'rulenerc learn Jyväskylä/a.conllu "Ann\'s corpus" "*.conllu" --without words,lemmas ""'
    assert command_line(words) == expected


def test_a_posix_shell_expands_nothing(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert command_line(["cd", "$HOME", "`id`", "a!", "~"]) == """cd '$HOME' '`id`' 'a!' "~\""""


def test_windows_paths_work_in_cmd_and_in_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = [r"C:\Program Files\Python\python.exe", "data\\my texts\\", "flask>=3.1"]
    assert command_line(words) == r'C:\"Program Files"\Python\python.exe "data/my texts/" "flask>=3.1"'
