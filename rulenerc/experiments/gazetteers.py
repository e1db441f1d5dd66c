"""Writes random samples of a learner's word lists, as files that replace them."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, cast

from rulenerc.compiler.file_search import FileSearch
from rulenerc.compiler.program import SourceKind
from rulenerc.diagnostics import NOWHERE, error
from rulenerc.files import read_text, write_text
from rulenerc.learn.output import language_of
from rulenerc.lexicon.entries import Entry, listed_entries, print_entry, read_entries
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar


class WordLists(NamedTuple):
    """Lexicon files, and a grammar that declares more."""

    files: Sequence[str]
    grammar: str | None


class SampledLists(NamedTuple):
    """The samples, and their total number of entries."""

    lists: WordLists
    entries: int


def sample_lists(lists: WordLists, share: float, seed: int, folder: Path) -> SampledLists:
    """Write samples to `folder`. Each entry is kept with the probability `share`.

    An entry that is kept is also in every larger sample with the same seed.
    """
    if not (lists.files or lists.grammar):
        raise error("there are no gazetteers to vary", hint="name them with --lexicon FILE or --lexicons-of GRAMMAR")
    counts: list[int] = []

    def copy(entries: Iterable[Entry], name: str) -> str:
        lines = [f"{print_entry(entry)}\n" for entry in entries if _draw(entry, seed) < share]
        counts.append(len(lines))
        (path := folder / str(len(counts)) / name).parent.mkdir(parents=True)
        write_text(path, "".join(lines))
        return str(path)

    def copy_file(path: Path) -> str:
        return copy(read_entries(read_text(path), str(path)), path.name)  # the name tells a learner the list's kind

    files = [copy_file(FileSearch().lexicon(name, Path(), NOWHERE)) for name in lists.files]
    if not lists.grammar:
        return SampledLists(WordLists(files, None), sum(counts))
    program = Recognizer.load(lists.grammar).program
    declarations: list[tree.Declaration] = [*language_of(program)]
    for name, source in program.names:
        if source.kind is SourceKind.LEXICON:
            declared = program.lexicons[source.number].declared
            paths = [copy_file(Path(path)) for path in declared.paths]
            paths = paths or [copy(listed_entries(declared.entries, declared.at), "listed.txt")]
            by = cast(Literal["form", "lemma", "stem"] | None, declared.by)
            declarations.append(tree.Lexicon(name, tuple(paths), (), by, declared.ignore_case))
    folder.mkdir(exist_ok=True)
    write_text(grammar := folder / "lists.grammar", print_grammar(tree.Grammar(tuple(declarations))))
    return SampledLists(WordLists(files, str(grammar)), sum(counts))


def _draw(entry: Entry, seed: int) -> float:
    """Return a number from 0 up to 1 that depends only on the entry's words and the seed."""
    digest = hashlib.blake2b(f"{seed} {' '.join(entry.words)}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48
