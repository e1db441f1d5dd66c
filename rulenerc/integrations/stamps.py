"""Digests of what an output depends on besides its grammar. A file is tagged again when any of them changes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

import rulenerc
from rulenerc import cache
from rulenerc.compiler.file_search import fingerprint
from rulenerc.files import SHIPPED, read_text
from rulenerc.formats.options import ReadOptions, tool_and_model

_PARTNERS = {".txt": ".ann", ".ann": ".txt"}  # brat reads both files, whichever is named
_TAGGER_LIBRARIES = {"udpipe": "ufal.udpipe", "spacy": "spacy", "stanza": "stanza"}


@lru_cache(maxsize=1)
def release_stamp() -> str:
    """Digest our own code, and the shipped tagsets and tokenizer lists, alike on every machine."""
    grammars = SHIPPED / "grammars"
    files = [*Path(rulenerc.__file__).parent.rglob("*.py"), *grammars.glob("*.yaml"), *grammars.glob("tagsets/*.yaml")]
    return cache.digest(sorted((file.name, cache.digest(read_text(file).encode())) for file in files))


def with_absolute_paths(read_options: ReadOptions) -> ReadOptions:
    """Spell out the files that the options name, since a worker has a working folder of its own."""
    tagset, tagger = read_options.tagset, read_options.tagger
    if tagset and os.path.isfile(tagset):
        tagset = os.path.abspath(tagset)
    tool, model = _tool_and_model(read_options)
    if tool in ("udpipe", "spacy") and os.path.exists(model):
        tagger = f"{tool}:{os.path.abspath(model)}"
    return read_options._replace(tagset=tagset, tagger=tagger, base=os.getcwd())


def options_stamp(read_options: ReadOptions, to: str | None) -> str:
    """Digest the options that shape an output, with the content of the tagset that they name."""
    return cache.digest(
        read_options._replace(threads=None, force=False), to, read_options.tagset and fingerprint(read_options.tagset)
    )


def tagger_stamp(read_options: ReadOptions) -> str:
    """Digest the tagger's version and its model's files, as this machine has them."""
    tool, model = _tool_and_model(read_options)
    if tool not in _TAGGER_LIBRARIES:
        return ""
    try:
        version = metadata.version(_TAGGER_LIBRARIES[tool])
    except metadata.PackageNotFoundError:
        return ""  # loading the tagger will say so
    if tool == "stanza":
        from stanza.resources.common import DEFAULT_MODEL_DIR

        # The index of downloads has every model's checksum, whatever name the language was given by.
        index, folder = Path(DEFAULT_MODEL_DIR, "resources.json"), Path(DEFAULT_MODEL_DIR, model)
        return cache.digest(version, _states([index, *folder.rglob("*")]))
    if tool == "spacy" and model.isidentifier() and (package := util.find_spec(model)) and package.origin:
        model = os.path.dirname(package.origin)
    return cache.digest(version, _states([Path(model), *Path(model).rglob("*")]))


def _states(paths: Iterable[Path]) -> list[tuple[str, str]]:
    """Digest each file. A model is hashed once, which takes less time than loading it."""
    files = (path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return sorted((file.name, _digest(file, file.stat().st_size, file.stat().st_mtime_ns)) for file in files)


@lru_cache(maxsize=1024)
def _digest(file: Path, size: int, modified: int) -> str:
    return fingerprint(file)


def _tool_and_model(read_options: ReadOptions) -> tuple[str, str]:
    tool, model = tool_and_model(read_options.tagger or "")
    return tool, os.path.expanduser(model)


def input_stamp(files: Any, path: str) -> str:
    """Digest the state of a file in an fsspec file system, and of its partner if it may have one."""
    stem, suffix = os.path.splitext(path)
    partner = stem + _PARTNERS[suffix] if suffix in _PARTNERS else None
    return cache.digest(files.ukey(path), partner and files.isfile(partner) and files.ukey(partner))
