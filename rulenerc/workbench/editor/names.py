"""Finds where a grammar's names are defined and used. The grammar must parse, but need not compile."""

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

DefiningNode = tree.Let | tree.Lexicon | tree.Memory | tree.Phase | tree.Use


class Symbol(NamedTuple):
    """A defined name, with its declaration."""

    key: str  # layers start with @
    at: Location  # of the bare name
    node: DefiningNode


class Outline(NamedTuple):
    """A grammar's syntax tree, the names that it can see, and the places where it uses them."""

    grammar: tree.Grammar
    symbols: dict[str, Symbol]  # its own, and those of the files that it uses
    uses: list[tuple[Location, Symbol]]
    used_files: dict[int, Path]  # by the line of the `use`


class _SetName(tree.Name):
    """A word in a set. It is a use of a name only if that is a set's."""


def is_set(symbol: Symbol) -> bool:
    """Tell whether a symbol names a set of values."""
    return isinstance(symbol.node, tree.Let) and isinstance(symbol.node.value, tree.ValueSet)


class Outliner:
    """Makes each file's outline once. `unsaved` maps real paths to texts that replace those files."""

    def __init__(self, unsaved: Mapping[str, str]) -> None:
        self._unsaved = unsaved
        self._outlines: dict[str, Outline | None] = {}

    def text(self, path: str) -> str:
        """Return a file's text, as the editor has it if it is open."""
        return self._unsaved[path] if path in self._unsaved else read_text(path)

    def outline(self, file: str | Path) -> Outline | None:
        """Return a file's outline, or None if it cannot be read or parsed, or is reached through its own `use`."""
        path = os.path.realpath(file)
        if path not in self._outlines:
            self._outlines[path] = None
            try:
                text = self.text(path)
                grammar = parse_grammar(text, path)
            except RulenercError:
                return None
            self._outlines[path] = self._outline(grammar, source_lines(text), Path(path).parent)
        return self._outlines[path]

    def _outline(self, grammar: tree.Grammar, lines: list[str], folder: Path) -> Outline:
        found = Outline(grammar, {}, [], {})
        for node in grammar.declarations:
            for name, layer_first in _references(node):
                keys = [f"@{name.name}", name.source_name] if layer_first else [name.source_name]
                symbol = next(filter(None, map(found.symbols.get, keys)), None)
                if symbol and (not isinstance(name, _SetName) or is_set(symbol)):
                    column = name.at.column + 1 if name.layer else name.at.column
                    found.uses.append((name.at._replace(column=column, width=len(name.name)), symbol))
            if isinstance(node, tree.Use):
                self._use(node, found, lines, folder)
            elif isinstance(node, DefiningNode):
                key = f"@{node.name}" if isinstance(node, tree.Phase) else node.name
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
    """Yield each name that is used, and whether the `@` of a layer is optional there."""
    layers: set[int] = set()
    captures: set[str] = set()
    copied: set[int] = set()
    parameters = declaration.parameters if isinstance(declaration, tree.Let) else ()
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
            case tree.ValueSet(values):
                members = (value for value in values if isinstance(value, tree.SetMember) and not value.quoted)
                yield from ((_SetName(str(member), at=member.at), False) for member in members)
            case tree.Name() if id(node) not in copied and node.source_name not in parameters:
                yield node, id(node) in layers
