"""Write and read lexicon files, each headed by what it holds, its source and its licence."""

import sys
import textwrap
import unicodedata
from collections.abc import Iterable
from pathlib import Path

LEXICONS = Path(__file__).resolve().parent.parent


def write_lexicon(name: str, entries: Iterable[str], *, about: str, source: str, licence: str) -> None:
    """Write `lexicons/NAME`, sorted and without repeats. An entry is its words, then any fields after tabs."""
    lines = sorted({unicodedata.normalize("NFC", entry.strip()) for entry in entries} - {""})
    script = Path(sys.argv[0]).name
    notes = [about, f"Source: {source}", f"Licence: {licence}", f"Built by lexicons/build/{script}; do not edit."]
    header = [f"# {line}" for note in notes for line in textwrap.wrap(note, 118)]
    escaped = ["\\" + line if line.split()[0] == "#" else line for line in lines]
    path = LEXICONS / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([*header, *escaped, ""]), encoding="utf-8", newline="\n")
    print(f"{name}: {len(lines):,} entries")


def read_lexicon(name: str) -> set[str]:
    """The entries of `lexicons/NAME`, without their fields."""
    lines = (LEXICONS / name).read_text(encoding="utf-8").splitlines()
    return {line.split("\t")[0] for line in lines if line.strip() and line.split()[0] != "#"}
