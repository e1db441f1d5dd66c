"""Where a grammar's names are defined and used. It needs only a grammar that parses, not one that compiles."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.file_search import FileSearch
from rulenerc.diagnostics import Location, RulenercError
from rulenerc.files import read_text
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar, source_lines
from rulenerc.syntax.traverse import descendants

Defining = tree.Let | tree.Lexicon | tree.Memory | tree.Phase | tree.Use


class Symbol(NamedTuple):
    key: str  # layers start with @
    at: Location  # of the bare name
    node: Defining


class Outline(NamedTuple):
    grammar: tree.Grammar
    symbols: dict[str, Symbol]  # its own, and those of the files that it uses
    uses: list[tuple[Location, Symbol]]
    used_files: dict[int, Path]  # by the line of the `use`


class Outliner:
    """`unsaved` stands in for files, by real path."""

    def __init__(self, unsaved: Mapping[str, str]) -> None:
        self._unsaved = unsaved
        self._done: dict[str, Outline | None] = {}

    def text(self, path: str) -> str:
        return self._unsaved[path] if path in self._unsaved else read_text(path)

    def outline(self, file: str | Path) -> Outline | None:
        """None if the file cannot be read or parsed, or is among the users of itself."""
        path = os.path.realpath(file)
        if path not in self._done:
            self._done[path] = None
            try:
                text = self.text(path)
                grammar = parse_grammar(text, path)
            except RulenercError:
                return None
            self._done[path] = self._outline(grammar, source_lines(text), Path(path).parent)
        return self._done[path]

    def _outline(self, grammar: tree.Grammar, lines: list[str], folder: Path) -> Outline:
        found = Outline(grammar, {}, [], {})
        for node in grammar.declarations:
            for name, layer_first in _references(node):
                keys = [f"@{name.name}"] * (name.layer or layer_first) + [name.name] * (not name.layer)
                if symbol := next(filter(None, map(found.symbols.get, keys)), None):
                    found.uses.append(
                        (name.at._replace(column=name.at.column + name.layer, width=len(name.name)), symbol)
                    )
            if isinstance(node, tree.Use):
                self._use(node, found, lines, folder)
            elif isinstance(node, Defining):
                key = "@" * isinstance(node, tree.Phase) + node.name
                found.symbols.setdefault(key, Symbol(key, node.at, node))
        return found

    def _use(self, use: tree.Use, found: Outline, lines: list[str], folder: Path) -> None:
        if use.alias:
            line = lines[use.at.line - 1]
            column = line.index(use.alias, line.index("as", use.at.column + use.at.width - 1) + 2) + 1
            found.symbols[f"@{use.alias}"] = Symbol(
                f"@{use.alias}", use.at._replace(column=column, width=len(use.alias)), use
            )
        try:
            found.used_files[use.at.line] = path = FileSearch().grammar(use.path, folder)
        except RulenercError:
            return
        if not use.alias and (used := self.outline(path)):
            found.symbols.update(used.symbols)


def _references(declaration: tree.Node) -> Iterator[tuple[tree.Name, bool]]:
    """Each with whether it stands where the `@` of a layer may be left out."""
    layers: set[int] = set()
    captures: set[str] = set()
    copied: set[int] = set()
    for node in descendants(declaration):
        match node:
            case (
                tree.Phase(over=source)
                | tree.Keep(source=source)
                | tree.Voter(source=source)
                | tree.Memory(source=source)
            ):
                layers.add(id(source))
            case tree.Rule():
                captures = {part.name for part in descendants(node) if isinstance(part, tree.Capture)}
            case tree.Outcome(tree.Name(name, None, False) as label) if name in captures:
                copied.add(id(label))
            case tree.Name() if id(node) not in copied:
                yield node, id(node) in layers
