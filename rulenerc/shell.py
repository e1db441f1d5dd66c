"""Writes command lines for users to copy into a shell.

A command may be saved in a file on Linux and run on Windows. Double quotes are the only ones that bash, zsh, cmd and
PowerShell all understand, so they are used wherever that is safe:

    command_line(["rulenerc", "learn", "my corpus.conllu"])  ->  rulenerc learn "my corpus.conllu"
"""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_WORD = r"[\w./:=+-][\w./:=+,@-]*"
_SPECIAL_IN_DOUBLE_QUOTES = r'["$`\\!]'


def command_line(words: Iterable[str]) -> str:
    """Join a program and its arguments, each quoted if it needs to be."""
    program, *arguments = words
    if sys.platform != "win32":
        return " ".join(map(_quoted_for_posix, (program, *arguments)))
    # Windows accepts forward slashes in paths, and other systems accept nothing else.
    quoted = (_quoted_for_windows(argument.replace("\\", "/")) for argument in arguments)
    # PowerShell takes a line that starts with a quote for a string, so only the folders that need quotes get them.
    return " ".join((re.sub(r"[^\\]+", lambda part: _quoted_for_windows(part[0]), program), *quoted))


def _quoted_for_posix(word: str) -> str:
    if re.fullmatch(_PLAIN_WORD, word):
        return word
    return shlex.quote(word) if re.search(_SPECIAL_IN_DOUBLE_QUOTES, word) else f'"{word}"'


def _quoted_for_windows(word: str) -> str:
    return word if re.fullmatch(_PLAIN_WORD, word) else '"' + word.replace('"', '""') + '"'
