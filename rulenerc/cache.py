"""The cache folder. Entries are checksummed bytes, or records of JSON and arrays; nothing is unpickled."""

from __future__ import annotations

import hashlib
import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rulenerc.diagnostics import RulenercError
from rulenerc.files import replacing

_MOST_ENTRIES = 400
_CHECKSUM_BYTES = _ALIGNMENT = 8


def digest(*parts: object) -> str:
    summed = hashlib.sha256()
    for part in parts:
        summed.update(part if isinstance(part, bytes) else ascii(part).encode())
        summed.update(b"\0")
    return summed.hexdigest()[:32]


@cache
def code_version(*packages: str) -> str:
    """Changes whenever a file of these subpackages does, so that an upgrade outdates what they cached."""
    files = (entry for package in packages for entry in os.scandir(Path(__file__).parent / package) if entry.is_file())
    return digest(sorted((entry.path, entry.stat().st_size, entry.stat().st_mtime_ns) for entry in files))


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("RULENERC_CACHE") or Path(caches, "rulenerc"))


def load(name: str) -> memoryview | None:
    try:
        stored = memoryview((_folder() / f"{name}.cache").read_bytes())
    except OSError:
        return None
    content = stored[_CHECKSUM_BYTES:]
    return content if stored[:_CHECKSUM_BYTES] == _checksum(name, content) else None


def save(name: str, content: bytes, most_of_its_kind: int = _MOST_ENTRIES) -> None:
    with suppress(OSError, RulenercError):  # without a cache, runs only start more slowly
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_folder() / f"{name}.cache") as stream:
            stream.write(_checksum(name, content))
            stream.write(content)
        # Machine code is the dearest to rebuild and hardly grows, so each kind has its own allowance.
        same_kind = list(_folder().glob(f"{name.partition('-')[0]}-*.cache"))
        if len(same_kind) > most_of_its_kind:
            for old in sorted(same_kind, key=os.path.getmtime)[: most_of_its_kind // 2]:
                old.unlink()


def _checksum(name: str, content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES)


def save_record(name: str, record: object, most_of_its_kind: int = _MOST_ENTRIES) -> None:
    """Store named tuples, sequences, scalars and arrays. Sequences come back as lists."""
    blob = bytearray()

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            described = {"array": [value.dtype.str, value.shape, value.size, len(blob)]}
            blob.extend(value.tobytes() + bytes(-value.nbytes % _ALIGNMENT))
            return described
        if isinstance(value, tuple | list):
            items = [item if isinstance(item, str | int) else plain(item) for item in value]
            return {type(value).__name__: items} if hasattr(value, "_fields") else items
        return value

    text = json.dumps(plain(record), separators=(",", ":")).encode()
    text += b" " * (-len(text) % _ALIGNMENT)
    save(name, len(text).to_bytes(_ALIGNMENT) + text + blob, most_of_its_kind)


def load_record(name: str, types: Iterable[type]) -> Any:
    stored = load(name)
    if stored is None:
        return None
    end = _ALIGNMENT + int.from_bytes(stored[:_ALIGNMENT])
    by_name = {kind.__name__: kind for kind in types}

    def revived(described: dict[str, Any]) -> Any:
        ((kind, fields),) = described.items()
        if kind != "array":
            return by_name[kind](*fields)
        dtype, shape, size, offset = fields
        return np.frombuffer(stored, dtype, size, end + offset).reshape(shape)

    return json.loads(bytes(stored[_ALIGNMENT:end]), object_hook=revived)
