"""Decides where each input goes, and in which format."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import chain, combinations
from pathlib import Path

from rulenerc.diagnostics import Location, error
from rulenerc.files import folded_name, is_same_file
from rulenerc.formats.options import STANDARD_INPUT
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.sources import corpus_files


def suffix_of(path: str) -> str:
    """Return a file's suffix in lower case, before any `.gz`."""
    return Path(path.lower().removesuffix(".gz")).suffix


def output_format(source: CorpusFile, output: str | None) -> str:
    """Return the format of the output's suffix, unless the input has the same, or both are JSON for a tool.

    Otherwise it is the input's own format, or CoNLL-U for raw text.
    """
    suffix = suffix_of(output or "")
    named = next((name for name, format in FORMATS.items() if format.suffix_is_certain and format.suffix == suffix), "")
    own = FORMATS[source.format]
    is_own_kind = own.holds.other_keys and own.is_text and suffix in (own.suffix, own.suffix.removesuffix("l"))
    if named and suffix != suffix_of(source.path) and not (is_own_kind and named in ("json", "jsonl")):
        return named
    return "conllu" if source.is_raw_text else source.format


def is_folder(output: str, inputs: Sequence[str | Path]) -> bool:
    """Tell whether the output is meant as a folder, with a file for each input."""
    if os.path.exists(output) or output.endswith(("/", os.sep)):
        return os.path.isdir(output) or not os.path.exists(output)
    return not suffix_of(output) and any(map(os.path.isdir, inputs))


def input_files(inputs: Sequence[str | Path], folder: str | None) -> list[tuple[str, Path]]:
    """Return each file, with its place in the output `folder`. That folder is no input, even if it lies within one."""
    files = []
    for given in inputs:
        if not os.path.isdir(given):
            files.append((str(given), Path("input" if given == STANDARD_INPUT else Path(given).name)))
            continue
        inner = (
            Path(folder).resolve()
            if folder and not Path(given).resolve().is_relative_to(Path(folder).resolve())
            else None
        )
        found = [file for file in corpus_files(given) if not (inner and Path(file).resolve().is_relative_to(inner))]
        files += [(file, Path(file).relative_to(given)) for file in found]
    if folder is not None:
        check_names_differ(files, folder)
    return files


def check_names_differ(files: list[tuple[str, Path]], folder: str) -> None:
    """Refuse inputs that would get the same name in the output folder."""
    similar: dict[str, list[tuple[str, Path]]] = {}
    for file, place in files:
        similar.setdefault(folded_name(_stem(place)), []).append((file, Path(folder, _stem(place))))
    for (first, output), (second, other) in chain.from_iterable(combinations(same, 2) for same in similar.values()):
        if is_same_file(output, other):  # some disks ignore case
            message = f"{first} and {second} would get the same name here"
            raise error(message, Location(folder), "rename one, or give each a separate output folder")


def name_in_folder(place: Path, source: CorpusFile, to: str) -> Path:
    """Return an output's name in its folder: the input's own, or else one with the suffix of its new format."""
    if to == source.format and not FORMATS[to].companion:
        return place
    return Path(f"{_stem(place)}{FORMATS[to].suffix}")


def possible_names(place: Path) -> list[str]:
    """Return all that `name_in_folder` may give for this place."""
    stem = _stem(place)
    return [str(place), *(f"{stem}{format.suffix}" for format in FORMATS.values())]


def _stem(place: Path) -> Path:
    return (place.with_suffix("") if place.suffix == ".gz" else place).with_suffix("")
