"""Decides where each input goes, and in which format."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rulenerc.diagnostics import Location, error
from rulenerc.formats.block import CorpusFile
from rulenerc.formats.options import RAW_TEXT, STANDARD_INPUT
from rulenerc.formats.sources import corpus_files

SUFFIXES = {
    "conllu": ".conllu", "conllup": ".conllup", "iob2": ".iob2", "iob1": ".iob1", "bioes": ".bioes", "jsonl": ".jsonl",
    "cg3": ".cg", "apertium": ".apertium", "inline": ".sgml", "brat": ".ann", "docbin": ".spacy", "tsv": ".tsv",
    "csv": ".csv", "html": ".html",
}  # fmt: skip
# These say too little about a file to choose its format.
_LOOSE_SUFFIXES = {"columns": ".conll", "conllx": ".conll", "text": ".txt", "entities-jsonl": ".jsonl"}


def suffix_of(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


def output_format(source: CorpusFile, output: str | None) -> str:
    """By the output's suffix, unless the input has the same; else the input's own, or CoNLL-U for raw text."""
    suffix = suffix_of(output or "")
    named = next((name for name, usual in SUFFIXES.items() if usual == suffix), None)
    if named and suffix != suffix_of(source.path):
        return named
    return "conllu" if source.format in RAW_TEXT else source.format


def is_folder(output: str, inputs: Sequence[str | Path]) -> bool:
    if os.path.exists(output) or output.endswith(("/", os.sep)):
        return os.path.isdir(output) or not os.path.exists(output)
    return not suffix_of(output) and any(map(os.path.isdir, inputs))


def input_files(inputs: Sequence[str | Path], folder: str | None) -> list[tuple[str, Path]]:
    """Each file, with its place in the output `folder`. That folder is no input, even if it lies within one."""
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
    for place, count in Counter(_stem(place) for _, place in files).items():
        if count > 1:
            clashing = [file for file, other in files if _stem(other) == place]
            message = f"{clashing[0]} and {clashing[1]} would get the same name here"
            raise error(message, Location(folder), "rename one, or give each an output folder of its own")


def name_in_folder(place: Path, source: CorpusFile, to: str) -> Path:
    if to == source.format and to != "brat":
        return place
    return Path(f"{_stem(place)}{(SUFFIXES | _LOOSE_SUFFIXES)[to]}")


def possible_names(place: Path) -> list[str]:
    """Return all that `name_in_folder` may give for this place."""
    stem = _stem(place)
    return [str(place), *(f"{stem}{suffix}" for suffix in (SUFFIXES | _LOOSE_SUFFIXES).values())]


def _stem(place: Path) -> Path:
    return (place.with_suffix("") if place.suffix == ".gz" else place).with_suffix("")
