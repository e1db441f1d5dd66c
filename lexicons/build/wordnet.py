"""Read the synsets of WordNet 3.0, as Debian's wordnet-base installs them."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path("/usr/share/wordnet")
SOURCE = "WordNet 3.0 (Debian wordnet-base)."
LICENCE = "WordNet 3.0 licence, copyright 2006 Princeton University; see lexicons/NOTICES."


@dataclass(frozen=True)
class Synset:
    offset: str
    topic: int  # the number of the lexicographer's file, as in lexnames(5WN)
    words: tuple[str, ...]
    parents: tuple[str, ...]
    is_instance: bool


def read_synsets(part_of_speech: str) -> dict[str, Synset]:
    synsets = {}
    for line in _records(f"data.{part_of_speech}"):
        offset, topic, _, count, *rest = line.split(" | ")[0].split()
        end = 2 * int(count, 16)
        words = tuple(word.split("(")[0].replace("_", " ") for word in rest[:end:2])
        pointers = list(zip(rest[end + 1 :: 4], rest[end + 2 :: 4], strict=False))
        parents = tuple(target for symbol, target in pointers if symbol in {"@", "@i"})
        synsets[offset] = Synset(offset, int(topic), words, parents, any(symbol == "@i" for symbol, _ in pointers))
    return synsets


def read_senses() -> dict[str, list[str]]:
    """The synsets of each noun, in lower case, commonest sense first."""
    rows = map(str.split, _records("index.noun"))
    return {row[0].replace("_", " "): row[-int(row[2]) :] for row in rows}


def ancestors(synset: Synset, synsets: dict[str, Synset]) -> set[str]:
    """The offsets of the synset and of all that it is a kind or an instance of."""
    return {synset.offset}.union(*(ancestors(synsets[parent], synsets) for parent in synset.parents))


def _records(file: str) -> list[str]:
    lines = (FOLDER / file).read_text(encoding="latin-1").splitlines()
    return [line for line in lines if not line.startswith(" ")]  # the licence is indented
