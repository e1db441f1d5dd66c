"""The grammar files that have a tab, each with the text that is being edited.

Only the files that the studio was given are saved, and never over a version that the user has not seen. Unsaved texts
are kept in a recovery file, so they survive closing the page or the process.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rulenerc.compiler.file_search import fingerprint
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import encode_like, is_read_only, read_bytes, read_text, relative_path, replacing, write_text
from rulenerc.studio.disk import ChangedOnDiskError, stamp

_OUTDATED = "outdated"  # the base of a text that was written before the file was last loaded


class Buffer:
    """A file's `text` in the editor, and its text on `disk`. `revision` grows with each change of `text`."""

    def __init__(self, path: str) -> None:
        self.path, self._stamp = path, stamp(path)
        self._version = self.base = fingerprint(path)  # `base` is the version that `text` was made from
        self.text = self.disk = read_text(path)
        self.revision = self.loaded_at = 0

    @property
    def is_edited(self) -> bool:
        """Whether the text differs from the file's."""
        return self.text != self.disk

    @property
    def has_conflict(self) -> bool:
        """Whether saving would overwrite a change that another program has made."""
        return self.is_edited and self._version not in (self.base, "")

    def refresh(self) -> bool:
        """Notice a change on disk. Without edits, take the new text, and return True."""
        if (current := stamp(self.path)) == self._stamp:
            return False
        self._stamp, old, had_conflict = current, self.disk, self.has_conflict
        try:
            self._version = fingerprint(self.path)
            self.disk = read_text(self.path)
        except RulenercError:  # it is gone or unreadable, which compiling reports
            return False
        if self.text == self.disk or (old == self.disk and not had_conflict):
            self.keep()
        elif self.text == old:
            self.load()
            return True
        return False

    def edit(self, text: str, revision: int) -> None:
        """Take a text that the user has made from that revision."""
        self.text, self.revision = text, self.revision + 1
        if not self.is_edited:
            self.keep()
        elif revision < self.loaded_at:
            self.base = _OUTDATED

    def load(self) -> None:
        """Replace the text with the file's."""
        self.text, self.base = self.disk, self._version
        self.revision = self.loaded_at = self.revision + 1

    def keep(self) -> None:
        """Let the text overwrite the file as it is now."""
        self.base = self._version

    def save(self) -> None:
        """Save the text with the encoding and the line ends that the file has."""
        old = read_bytes(self.path) if os.path.exists(self.path) else b""
        text = self.text.encode(errors="replace").decode()
        with replacing(self.path) as stream:
            stream.write(encode_like(text, old))
            if fingerprint(self.path) not in (self.base, ""):
                raise ChangedOnDiskError(self.path)
        self.revision += text != self.text
        self.text = self.disk = text
        self.refresh()


class Buffers:
    """The open files by their real paths. Only those that are `given` can be saved."""

    def __init__(self, given: Iterable[Path], recovery: Path) -> None:
        self.given = list(dict.fromkeys(map(os.path.realpath, given)))
        self.files: dict[str, Buffer] = {}
        self.is_kept = True  # whether the recovery file has all unsaved texts
        self._recovery, self._written = recovery, {}
        with suppress(RulenercError, ValueError, TypeError, KeyError):
            self._written = {
                os.path.realpath(recovery.parent / item["path"]): (str(item["text"]), str(item["base"]))
                for item in json.loads(read_text(recovery))
            }
        self._recovered = dict(self._written)  # those whose file has no tab yet

    def __getitem__(self, path: str) -> Buffer:
        if path not in self.files:
            raise error("this file is not open in the studio", Location(path))
        return self.files[path]

    def open(self, paths: Iterable[str | Path]) -> list[str]:
        """Give files a tab. Return the names of those that got back the unsaved text of an earlier run."""
        restored = []
        for path in map(os.path.realpath, paths):
            with suppress(RulenercError):  # compiling says that it cannot be read
                buffer = self.files[path] = self.files.get(path) or Buffer(path)
                text, base = self._recovered.pop(path, (buffer.disk, ""))
                if text != buffer.disk:
                    buffer.text, buffer.base = text, base
                    restored.append(Path(path).name)
        return restored

    def is_writable(self, path: str) -> bool:
        """Tell whether a file may be saved."""
        return path in self.given and not is_read_only(path)

    def edited(self) -> dict[str, str]:
        """Return the unsaved texts."""
        return {path: buffer.text for path, buffer in self.files.items() if buffer.is_edited}

    def save(self, path: str) -> None:
        """Save a file, if it has been edited."""
        if path not in self.given:
            raise error("the studio is not allowed to save this file", Location(path), "start it with --edit FILE")
        if self[path].is_edited:
            self[path].save()

    def keep_unsaved(self) -> None:
        """Bring the recovery file up to date."""
        unsaved = self._recovered | {path: (text, self[path].base) for path, text in self.edited().items()}
        if unsaved == self._written:
            return
        items = [
            {"path": relative_path(path, self._recovery.parent), "text": text, "base": base}
            for path, (text, base) in unsaved.items()
        ]
        try:
            if items:
                write_text(self._recovery, json.dumps(items))
            else:
                self._recovery.unlink(missing_ok=True)
        except (RulenercError, OSError):
            self.is_kept = not items
        else:
            self.is_kept, self._written = True, unsaved

    def title(self, path: str) -> str:
        """Return a file's name, with as many folders as it takes to tell it from the other open files."""
        parts, others = Path(path).parts, [Path(other).parts for other in self.files if other != path]
        size = next((n for n in range(1, len(parts)) if all(other[-n:] != parts[-n:] for other in others)), len(parts))
        return Path(*parts[-size:]).as_posix()
