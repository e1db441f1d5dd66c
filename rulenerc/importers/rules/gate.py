"""Translates a GATE gazetteer into lexicons, with a grammar that declares them.

A line of `lists.def` reads `file.lst:majorType[:minorType[:language[:annotationType]]]`. A line of a list is an entry,
perhaps followed by features, each after a separator that the pipeline chooses.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from rulenerc.corpus.result import TABLE_COLUMNS
from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.files import read_text, spelled_as_on_disk
from rulenerc.lexicon.entries import Entry, can_print, print_entry
from rulenerc.lexicon.tables import field_name
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

GRAMMAR_FILE = "gazetteer.grammar"
_USUAL_SEPARATORS = re.compile(r"([\t:&@;|])[A-Za-z]\w*=")
_FIELD_OF = {"id": "id", "inst": "id", "uri": "id", "name": "name"}


class ImportedGazetteer(NamedTuple):
    """The files to write, the files that were read, and what could not be translated."""

    files: dict[str, str]  # texts by their relative paths
    sources: list[Path]
    problems: list[Diagnostic]


def import_gazetteer(path: Path, separator: str | None = None) -> ImportedGazetteer:
    """Translate a `lists.def`, a folder that holds one, or a single list."""
    path = path / "lists.def" if path.is_dir() else path
    found = ImportedGazetteer({}, [path], [])
    lines = [f"{path.name}:{path.stem}"] if path.suffix.lower() == ".lst" else read_text(path).split("\n")
    files_by_type: dict[tuple[str, str], list[str]] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        at, (name, major, minor, *rest) = Location(str(path), number), [*map(str.strip, line.split(":")), "", ""]
        source = spelled_as_on_disk(path.parent, name)
        if not major:
            raise error("expected file.lst:majorType", at, source_line=line)
        if not source.is_file():
            raise error(f"there is no list '{name}'", at, "put it in the same folder, or correct its name", line)
        if any(rest):
            found.problems.append(Diagnostic(f"not translated: {':'.join(filter(None, rest))}", at, severity="note"))
        target = f"{_identifier(source.stem)}.txt"
        target = f"{number}-{target}" if target in found.files else target
        label = "_".join(major.split())
        header = f"# Imported from the GATE list {' '.join(source.name.split())}, whose licence applies.\n"
        found.files[target] = header + "".join(
            f"{line}\n" for line in _entries(source, label, separator, found.problems)
        )
        found.sources.append(source)
        files_by_type.setdefault((label, minor), []).append(target)
    if not files_by_type:
        raise error("no list is named here", Location(str(path)), "write a line such as cities.lst:location")
    found.files[GRAMMAR_FILE] = print_grammar(_grammar(files_by_type, path.name))
    return found


def _identifier(text: str) -> str:
    return re.sub(r"^(?![a-z])", "list_", re.sub(r"[^a-z0-9]+", "_", text.lower()))


def _own_field(feature: str) -> str:
    """Return the field for a feature. A name that no field can have gets a prefix."""
    name = field_name(feature)
    return name if name[:1].isalpha() and name not in TABLE_COLUMNS else f"gate_{name}"


def _entries(path: Path, label: str, separator: str | None, problems: list[Diagnostic]) -> list[str]:
    """Return the lexicon lines for one list, and add to `problems` what cannot be translated."""
    text, lines = read_text(path), list[str]()
    separator = separator or (usual[1] if (usual := _USUAL_SEPARATORS.search(text)) else "\t")
    feature_start = re.compile(rf"{re.escape(separator)}(?=[^=\s]+=)")
    unknown: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        name, *features = feature_start.split(line)
        fields = {"type": label}
        for key, _, value in (feature.partition("=") for feature in features):
            field = _FIELD_OF.get(key.lower(), "")
            field = _own_field(key) if not field or field in fields else field
            if field not in fields and can_print(Entry(["", *value.split()])):
                fields[field] = value
            else:
                unknown.setdefault(key, number)
        if can_print(entry := Entry(name.split(), fields)):
            lines.append(print_entry(entry))
        elif line.strip():
            problems.append(
                Diagnostic(
                    "a lexicon cannot store this entry",
                    Location(str(path), number),
                    source_line=line,
                    severity="warning",
                )
            )
    problems += [
        Diagnostic(f"a lexicon cannot store this value of '{key}'", Location(str(path), number), severity="warning")
        for key, number in unknown.items()
    ]
    return lines


def _grammar(files_by_type: dict[tuple[str, str], list[str]], source: str) -> tree.Grammar:
    lexicons: dict[str, tree.Lexicon] = {}
    rules = []
    for number, ((major, minor), paths) in enumerate(files_by_type.items()):
        name = _identifier(f"{major} {minor} list")
        if name in lexicons:
            name += f"_{number}"
        lexicons[name] = tree.Lexicon(name, tuple(paths), by="form")
        rules.append(tree.Rule(name, tree.Name(name), (tree.Outcome(major),)))
    header = tree.Comment(
        f"Imported from the GATE gazetteer {source}. Each lexicon is named after its major and minor type in GATE."
    )
    return tree.Grammar((header, *lexicons.values(), tree.Phase("lookup", tuple(rules), "longest")))
