"""Keeps commands from replacing the grammars, word lists and maps that people wrote or edited.

Each such file that a command generates has a checksum of its own text, as the last line of its opening comment:

    # Learned by rulenerc.
    # Checksum: 5f0c3b1e9a7d4c22 (once you edit this file, rulenerc learn will not replace it)

The same command may replace the file for as long as the checksum holds. Any other output, such as a corpus or a plot,
may replace a file unless that looks like a grammar, a list or a map. Commands check before they start work, and
`force` lifts every refusal but that of overwriting an input.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import check_writable, is_utf16, read_bytes, replacing

_CHECKSUM_LINE = r"(?m)^# Checksum: \w+ \(once you edit this file, rulenerc (\w+) will not replace it\)\n"
_KIND_BY_SUFFIX = {".grammar": "grammar", ".yaml": "map", ".yml": "map", ".lst": "word list", ".def": "word list"}
_HEAD_BYTES = 1 << 16
# Any output may be named `.txt`, as word lists are. These tell them apart: markup, an analysis or a header anywhere,
# and on most lines a tab before something other than a lexicon's field, a closing tag, JSON or CG-3.
_OUTPUT_MARKER = r"(?im)</\w+>|<e_\w+>|^@relation |^document,sentence,|,label$|\^[^\n^]*>\$"
_OUTPUT_LINE = r'\t(?!\s*(?:type|id|name)=|\s*$)|\s(?:O|[BIESLU]-\S+)$|^\{"|^"<'


def with_checksum(text: str, command: str) -> str:
    """Add the line by which `command` will know that it wrote this text, and that nobody has edited it."""
    checksum = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    end = 0
    while text.startswith(("# ", "#\n"), end) and (line_end := text.find("\n", end)) >= 0:
        end = line_end + 1
    line = f"# Checksum: {checksum} (once you edit this file, rulenerc {command} will not replace it)\n"
    return text[:end] + line + text[end:]


def has_checksum(path: str | Path) -> bool:
    """Tell whether a command generated this file, and so would refuse to replace it after an edit."""
    return bool(re.search(_CHECKSUM_LINE, _as_generated(read_bytes(path))))


def check_replaceable(path: str | Path, command: str, inputs: Iterable[str | Path] = (), force: bool = False) -> None:
    """Raise unless `command` may write a grammar, a word list or a map at `path`."""
    check_writable(path, inputs, force)
    if force or not _has_content(path):
        return
    text = _as_generated(read_bytes(path))
    line = re.search(_CHECKSUM_LINE, text)
    if line is None:
        raise _refusal(path, "this file exists, and may contain your own work")
    if line[1] != command:
        raise _refusal(path, f"this file was written by 'rulenerc {line[1]}'")
    if with_checksum(text[: line.start()] + text[line.end() :], command) != text:
        raise _refusal(path, f"this file was edited after 'rulenerc {command}' wrote it")


def write_generated(
    texts: Mapping[Path, str], command: str, inputs: Iterable[str | Path] = (), force: bool = False
) -> None:
    """Write all these grammars, word lists and maps, each with its checksum, or none of them."""
    inputs = list(inputs)
    for path in texts:
        check_replaceable(path, command, inputs, force)
    with ExitStack() as stack:
        for path, text in texts.items():
            stream = stack.enter_context(replacing(path, inputs, force))
            stream.write(with_checksum(text, command).encode(errors="replace"))
            # A full disk must show before the first file is renamed, and macOS allows only 256 open files.
            stream.close()


def check_output(path: str | Path, inputs: Iterable[str | Path] = (), force: bool = False) -> None:
    """Raise unless an output that is no grammar, word list or map, such as a corpus, may be written at `path`."""
    check_writable(path, inputs, force)
    if force or not _has_content(path):
        return
    for suffix in (Path(name).suffix.lower() for name in (path, os.path.realpath(path))):
        if suffix in _KIND_BY_SUFFIX:
            raise _refusal(path, f"this file is a {_KIND_BY_SUFFIX[suffix]}")
        if suffix == ".txt" and not _looks_like_output(path):
            raise _refusal(path, "this file looks like a word list or a text of your own")


def _as_generated(data: bytes) -> str:
    """Undo what Git, Windows editors and PowerShell do to line ends and the encoding, which is no edit."""
    return data.decode("utf-16" if is_utf16(data) else "utf-8-sig", "replace").replace("\r\n", "\n")


def _has_content(path: str | Path) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _looks_like_output(path: str | Path) -> bool:
    with open(path, "rb") as stream:
        head = _as_generated(stream.read(_HEAD_BYTES)).replace("\0", "")  # UTF-16 without a mark is padded with NULs
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith("# ")]
    if re.search(_OUTPUT_MARKER, "\n".join(lines)):
        return True
    return 2 * sum(bool(re.search(_OUTPUT_LINE, line)) for line in lines) > len(lines)


def _refusal(path: str | Path, cause: str) -> RulenercError:
    hint = "move it, choose another output, or add --force to overwrite it"
    return error(f"{cause}, so nothing was written", Location(str(path)), hint)
