"""Finds the files that a grammar names, and renames them so that a downloaded copy runs from any folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Literal, NamedTuple
from zipfile import ZipFile

from rulenerc.compiler.file_search import SUFFIX, FileSearch
from rulenerc.diagnostics import NOWHERE, RulenercError
from rulenerc.files import SHIPPED, spelled_as_on_disk
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote
from rulenerc.syntax.parser import parse_grammar, source_lines

_NO_FOLDER = Path(os.devnull)  # nothing is found beside a grammar here


class Reference(NamedTuple):
    """A file's `name` as a grammar in `folder` writes it, in the declaration that starts on `line`."""

    kind: Literal["grammar", "lexicon", "language"]
    name: str
    folder: Path
    line: int

    def own_candidates(self) -> list[Path]:
        """List the places where the file is looked for before the built-in ones."""
        endings = {"grammar": ("", SUFFIX), "lexicon": ("",), "language": ("/language.yaml",)}[self.kind]
        return [spelled_as_on_disk(self.folder, self.name + ending) for ending in endings]

    def file(self) -> str:
        """Return the real path of the file, or of a language's folder, or the empty string if there is none."""
        with suppress(RulenercError):
            if self.kind == "language":
                found = FileSearch().language(self.name, self.folder)
                return os.path.realpath(found.parent) if found else ""
            search = FileSearch().grammar if self.kind == "grammar" else FileSearch().lexicon
            return os.path.realpath(search(self.name, self.folder, NOWHERE))
        return ""

    def portable_name(self) -> str:
        """Return a name that finds the same file from any folder: its built-in name if it has one, or its full path."""
        file = self.file()
        shipped = Path(*Path(file).relative_to(SHIPPED).parts[1:]).as_posix() if SHIPPED in Path(file).parents else file
        names = (name for name in (self.name, shipped) if self._replace(name=name, folder=_NO_FOLDER).file() == file)
        return next(names, file)


def references(text: str, path: Path) -> Iterator[Reference]:
    """Yield the references in a grammar's text."""
    for node in parse_grammar(text, str(path)).declarations:
        if isinstance(node, tree.Use):
            yield Reference("grammar", node.path, path.parent, node.at.line)
        elif isinstance(node, tree.Language):
            yield Reference("language", node.code, path.parent, node.at.line)
        elif isinstance(node, tree.Lexicon):
            yield from (Reference("lexicon", name, path.parent, node.at.line) for name in node.paths)


def runnable_copy(root: str, texts: Mapping[str, str], edited: Mapping[str, str]) -> tuple[str, bytes]:
    """Return the name and the content of a download that runs as the grammar `root` does in the studio.

    `texts` has all open files. If the grammar uses `edited` ones, the download is a zip file that has them too.
    """
    names: dict[str, str] = {}

    def is_needed(path: str, users: tuple[str, ...]) -> bool:
        """Name the file if it must be in the download, and tell whether it must."""
        used = (own.file() for own in references(texts[path], Path(path)) if own.kind == "grammar")
        needs = [is_needed(file, (*users, path)) for file in used if file in texts and file not in users]
        if path not in names and (any(needs) or path in edited or path == root):
            name = Path(path).name
            is_taken = name in names.values() or (path != root and name == Path(root).name)
            names[path] = f"{len(names) + 1}-{name}" if is_taken else name
        return path in names

    is_needed(root, ())
    files = {name: _renamed(texts[path], Path(path), names).encode(errors="replace") for path, name in names.items()}
    if len(files) == 1:
        return names[root], files[names[root]]
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return f"{Path(root).stem}.zip", packed.getvalue()


def _renamed(text: str, path: Path, beside: Mapping[str, str]) -> str:
    """Return a grammar's text with portable names, except for the files that will lie `beside` it."""
    lines = source_lines(text)
    for reference in references(text, path):
        new = beside.get(reference.file()) or reference.portable_name()
        bare = "" if reference.kind == "lexicon" else rf"|(?<=\s){re.escape(reference.name)}(?!\S)"
        written = re.compile(re.escape(quote(reference.name)) + bare)
        for number in range(reference.line - 1, len(lines)) if new != reference.name else ():
            if found := written.search(lines[number]):
                lines[number] = lines[number][: found.start()] + quote(new) + lines[number][found.end() :]
                break
    return "\n".join(lines)
