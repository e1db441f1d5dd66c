"""Answers what an editor asks about a place in a grammar: completions, hover text, definitions and renaming.

Lines and columns count from 1, in the text's NFC form.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.file_search import FileSearch
from rulenerc.corpus import attributes
from rulenerc.corpus.universal import UD_FEATURES, UNIVERSAL_VALUES
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import SHIPPED
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar, source_lines
from rulenerc.syntax.printer import print_grammar
from rulenerc.syntax.traverse import descendants
from rulenerc.workbench.editor.names import Outline, Outliner, Symbol, is_set

_TOP_LEVEL = "language readings lexicon let memory phase use labels features example"
_IN_PHASE = (
    "rule keep fill vote precedence if elif else for score labels transitions example counterexample reject same"
)
_POLICIES = "longest shortest first widest all best"
_RESERVED = (*attributes.YES_OR_NO, "not", "every", "in", "starts", "ends", "input")
_AWAITING_VALUE = re.compile(r"(\w+)(?:\[\w+\])?\s*(?:!?=\s*|\s+has\s+|\s+in\s*\{[^}]*?)\w*$")
_NAME = re.compile(r"[^\W\d]\w*(?:-\w+)*")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_FIELD_MEANINGS = {"base": "the dictionary form", "refers_to": "the full name that a match from a memory refers to"}
_PREFIX_MEANINGS = {
    "parent": "parent.X is the attribute X of the token's syntactic head",
    "misc": "misc.X is the item X of the MISC column",
}
_MAX_FIXES = 20
_MAX_HOVER_LINES = 12


class Completion(NamedTuple):
    """A word that the editor offers at the cursor."""

    text: str
    kind: str  # "keyword", "attribute", "value" or "name"
    detail: str = ""


class Assistant:
    """Answers for one file. `path` is its real path, and `unsaved` maps real paths to the texts of open files."""

    def __init__(self, path: str, unsaved: Mapping[str, str]) -> None:
        self._path, self._unsaved = path, unsaved
        self._lines = source_lines(Outliner(unsaved).text(path))

    def _outline(self) -> Outline:
        """Return the outline of the text without the lines that do not parse, since it is usually half typed."""
        lines = list(self._lines)
        for _ in range(_MAX_FIXES):
            try:
                parse_grammar("\n".join(lines), self._path)
                break
            except RulenercError as raised:
                _replace_bad_line(lines, raised.diagnostics[0].at.line - 1, self._lines)
        found = Outliner({**self._unsaved, self._path: "\n".join(lines)}).outline(self._path)
        return found or Outline(tree.Grammar(()), {}, [], {})

    def completions(self, line: int, column: int) -> list[Completion]:
        """Return the words that are valid at the cursor, regardless of the prefix typed so far."""
        before = _STRING.sub('""', self._lines[line - 1][: column - 1])
        if "#" in before or before.count('"') % 2:
            return []
        outline = self._outline()
        earlier = [
            symbol for symbol in outline.symbols.values() if symbol.at.path != self._path or symbol.at.line < line
        ]
        names = [Completion(symbol.key, "name", _kind(symbol)) for symbol in earlier]
        if macro := re.match(r"let\s+[\w-]+\s*\((.*?)\)", before):
            names += [Completion(parameter, "name", "parameter") for parameter in _NAME.findall(macro[1])]
        if (in_fields := self._field_completions(line, before, outline)) is not None:
            return in_fields
        if re.match(r"(lexicon|memory)\s", before) and (option := re.search(r"\s(by|ignoring)\s+\w*$", before)):
            ways = ["every word", "last part", *(["form", "lemma", "stem"] if before.startswith("lexicon") else [])]
            return [Completion(word, "keyword") for word in (ways if option[1] == "by" else ["case", "accents"])]
        if before.count("[") > before.count("]"):
            if re.search(r"\bmisc\.\w*$", before):
                return [Completion("SpaceAfter", "attribute", _meaning("misc"))]
            if re.search(r"\bparent\.\w*$", before):
                return _attributes(outline)
            if awaiting := _AWAITING_VALUE.search(before):
                return [Completion(value, "value") for value in (*_values(awaiting[1]), "none")]
            return [*_attributes(outline), *names, *_keywords("and or not in has starts ends")]
        if re.search(r"\)\.\w*$", before):
            return _attributes(outline)
        if re.fullmatch(r"\s*\w*", before):
            return _keywords(_IN_PHASE if before[:1].isspace() else _TOP_LEVEL)
        if re.fullmatch(r"readings\s+\w*", before):
            return _keywords("first")
        if re.fullmatch(r"phase\s.*:\s*\w*", before):
            return _keywords(_POLICIES)
        if re.search(r"(->|\w\.)\s*\w*$", before):
            labels = [Completion(label, "value") for label in _labels(outline)]
            return [*labels, *_keywords("skip" if "->" in before else "")]
        return names

    def _field_completions(self, line: int, before: str, outline: Outline) -> list[Completion] | None:
        """Return what is valid in the braces of an outcome, or None if the cursor is not there."""
        first = line - 1
        while first > 0 and not re.match(r"\s*rule\s|\S", self._lines[first]):
            first -= 1
        rule = _STRING.sub('""', " ".join([*self._lines[first : line - 1], before]))
        if not (found := re.fullmatch(r"\s*rule\s[^:]*:(.*)->.*\{([^}]*)", rule)):
            return None
        if re.search(r"\.\w*$", found[2]):
            return [Completion("base", "attribute", _FIELD_MEANINGS["base"]), *_attributes(outline)]
        captures = dict.fromkeys(re.findall(rf"({_NAME.pattern})\s*:", found[1]))
        return [Completion(name, "name", "capture") for name in captures if re.search(r"=\s*[\w-]*$", found[2])]

    def typed_word(self, line: int, column: int) -> str:
        """Return the part of a word before the cursor, which a completion replaces."""
        return re.split(r"[^\w@-]", self._lines[line - 1][: column - 1])[-1]

    def _symbol(self, outline: Outline, line: int, column: int) -> Symbol | None:
        places = [
            *outline.uses,
            *((symbol.at, symbol) for symbol in outline.symbols.values() if symbol.at.path == self._path),
        ]
        return next(
            (symbol for at, symbol in places if at.line == line and at.column - 1 <= column <= at.column + at.width),
            None,
        )

    def hover(self, line: int, column: int) -> str | None:
        """Return, as grammar text, the definition of the name at the cursor or the meaning of the attribute."""
        if symbol := self._symbol(self._outline(), line, column):
            return "\n".join(print_grammar(tree.Grammar((symbol.node,))).splitlines()[:_MAX_HOVER_LINES])
        for word in _NAME.finditer(self._lines[line - 1]):
            if word.start() < column <= word.end() + 1 and (meaning := _meaning(word[0])):
                return f"{word[0]}  # {meaning}"
        return None

    def definition(self, line: int, column: int) -> Location | None:
        """Return where the name at the cursor is defined, or the start of the file that is named there."""
        outline = self._outline()
        symbol = self._symbol(outline, line, column)
        if line in outline.used_files:
            return Location(str(outline.used_files[line].resolve()), 1, 1)
        if symbol:
            return symbol.at
        for quoted in re.finditer(r'"([^"]*)"', self._lines[line - 1]):
            if quoted.start() < column <= quoted.end():
                with suppress(RulenercError):
                    return Location(
                        str(FileSearch().lexicon(quoted[1], Path(self._path).parent, Location()).resolve()), 1, 1
                    )
        return None

    def renaming(self, line: int, column: int, name: str, project: Iterable[Path]) -> list[Location]:
        """Return every place, in the project's files too, where the name at the cursor must become `name`."""
        outliner = Outliner(self._unsaved)
        own = outliner.outline(self._path)
        symbol = own and self._symbol(own, line, column)
        if not symbol:
            raise error("there is no name here to rename" if own else "fix the grammar's syntax before renaming")
        if Path(symbol.at.path).is_relative_to(SHIPPED) and not Path(self._path).is_relative_to(SHIPPED):
            raise error(f"'{symbol.key}' belongs to a built-in grammar")
        outlines = [
            found for file in (self._path, symbol.at.path, *map(str, project)) if (found := outliner.outline(file))
        ]
        outlines = [
            found for found in outlines if symbol.key in found.symbols and found.symbols[symbol.key].at == symbol.at
        ]
        key = f"@{name}" if symbol.key.startswith("@") else name
        if not _NAME.fullmatch(name) or name in _RESERVED:
            raise error(f"'{name}' cannot be a name")
        if key != symbol.key and any(key in found.symbols for found in outlines):
            raise error(f"'{name}' is already defined")
        if reason := _capture_of_name(name, symbol, outlines):
            raise error(reason, hint="choose another name")
        tested = {getattr(node, "attribute", None) for found in outlines for node in descendants(found.grammar)}
        if isinstance(symbol.node, tree.Lexicon) and "gaz" in tested:
            raise error("the values of 'gaz' contain this lexicon's name, so you must rename it manually")
        return sorted({symbol.at, *(at for found in outlines for at, used in found.uses if used.at == symbol.at)})


def _capture_of_name(name: str, symbol: Symbol, outlines: Iterable[Outline]) -> str:
    """Return why a new name would change what other words mean, or else an empty string."""
    for node in (node for outline in outlines for node in descendants(outline.grammar)):
        if isinstance(node, tree.Let) and name in node.parameters and not symbol.key.startswith("@"):
            return f"'{name}' is a parameter of '{node.name}'"
        if isinstance(node, tree.ValueSet) and is_set(symbol) and name != symbol.key and name in node.values:
            return f"'{name}' is a value in the set on line {node.at.line}"
    return ""


def _replace_bad_line(lines: list[str], wrong: int, original: list[str]) -> None:
    """Replace a line with one that parses and defines the same name or, if that was tried, with a blank one."""
    while wrong > 0 and not lines[wrong].strip():
        wrong -= 1
    line = lines[wrong]
    if defined := re.match(r"let\s+[\w-]+", line):
        placeholder = f"{defined[0]} = []"
    elif margin := re.match(r"\s+(?=\S)", line):
        placeholder = f"{margin[0]}reject"
    else:
        placeholder = ""
    is_first_try = line == original[wrong] and line != placeholder
    lines[wrong] = placeholder if is_first_try else ""


def _kind(symbol: Symbol) -> str:
    if isinstance(symbol.node, tree.Let) and symbol.node.parameters:
        return f"macro ({', '.join(symbol.node.parameters)})"
    return type(symbol.node).__name__.lower()


def _keywords(words: str) -> list[Completion]:
    return [Completion(word, "keyword") for word in words.split()]


def _attributes(outline: Outline) -> list[Completion]:
    declared = (name for node in outline.grammar.declarations if isinstance(node, tree.Features) for name in node.names)
    names = (*attributes.ATTRIBUTES, *_PREFIX_MEANINGS, *sorted(UD_FEATURES), *declared)
    return [Completion(name, "attribute", _meaning(name)) for name in names]


def _meaning(name: str) -> str:
    """Return the one-line meaning of an attribute or a universal feature, or an empty string for another name."""
    is_known = attributes.is_attribute(name) or name in UD_FEATURES
    return attributes.spec_of(name).meaning if is_known else (_PREFIX_MEANINGS | _FIELD_MEANINGS).get(name, "")


def _values(attribute: str) -> list[str]:
    return UNIVERSAL_VALUES.get(attribute) or list(filter(None, attributes.spec_of(attribute).values))


def _labels(outline: Outline) -> Iterator[str]:
    nodes = list(descendants(outline.grammar))
    given = [node.label for node in nodes if isinstance(node, tree.Outcome | tree.Verdict)]
    listed = [label for node in nodes if isinstance(node, tree.Labels) for label in node.labels]
    return (label for label in dict.fromkeys((*listed, *given, "PER", "ORG", "LOC")) if isinstance(label, str))
