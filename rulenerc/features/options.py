"""The options that give a feature table its meaning, and the record that keeps them with the table.

A model is only right for the rows and columns that it was trained on. So `features` records its options, and
whatever takes that table as its schema takes the options too. The record is one line of JSON. ARFF and `.names` hold
it in an opening comment:

    % rulenerc features: {"over": "input", "outside": "unknown", "untyped": false}

CSV and CRFsuite's format have no comments, so theirs is next to the table, in `TABLE.options.json`.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rulenerc.compiler.file_search import FileSearch
from rulenerc.diagnostics import Location, RulenercError, did_you_mean, error
from rulenerc.features.lines import read_lines
from rulenerc.features.presets import PRESETS, Outside, Preset
from rulenerc.features.scope import INPUT, TOKENS, TableScope, seen_from
from rulenerc.files import relative_path

COMMENT = "rulenerc features: "
_COMMENT_LINE = re.compile(rf"\s*[%|]\s*{COMMENT}(.*)")
_TYPES = {"features": list, "untyped": bool, "min_count": int}  # the others are text
_GRAMMARS = ("over", "lexicons")


@dataclass(frozen=True)
class TableOptions:
    """The options that decide what a table's rows and columns mean. One that was not given is None."""

    preset: str | None = None
    over: str | None = None
    lexicons: str | None = None
    language: str | None = None
    features: tuple[str, ...] | None = None
    outside: Outside | None = None
    untyped: bool | None = None
    min_count: int | None = None

    @property
    def given(self) -> dict[str, Any]:
        """Return the options that are not None, by name."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def non_default(self) -> dict[str, Any]:
        """Return the options that `compile` must be told, because it would assume otherwise."""
        usual = TableOptions().with_defaults()
        names = ("over", "lexicons", "language", "features", "outside")
        return {name: value for name, value in self.given.items() if name in names and value != getattr(usual, name)}

    def scope(self) -> TableScope:
        """Return the rows, lexicons and language that the options name."""
        return TableScope.of(self.over, self.lexicons, self.language, self.features or ())

    def with_preset(self) -> TableOptions:
        """Return the options with those that were not given filled in from the preset."""
        if self.preset is not None and self.preset not in PRESETS:
            hint = did_you_mean(self.preset, PRESETS, f"the presets are {', '.join(PRESETS)}")
            raise error(f"there is no preset '{self.preset}'", hint=hint)
        preset = PRESETS.get(self.preset or "", Preset())
        return replace(TableOptions(over=preset.over, lexicons=preset.lexicons, outside=preset.outside), **self.given)

    def with_defaults(self) -> TableOptions:
        """Return the options with those that were not given filled in from the defaults."""
        return replace(TableOptions(over=TOKENS, outside="out", untyped=False), **self.given)

    def to_json(self, folder: Path | None, checksum: str = "") -> str:
        """Return the record. Grammars get paths relative to the table's `folder`, or absolute ones without it."""
        values = self.with_defaults().given
        values |= {name: seen_from(folder, values[name]) for name in _GRAMMARS if _is_grammar(name, values.get(name))}
        return json.dumps(values | ({"checksum": checksum} if checksum else {}))


@dataclass(frozen=True)
class OptionsRecord:
    """The recorded options of a table. They are `stale` if the table changed after a separate file recorded them."""

    options: TableOptions
    table: Path
    at: Location
    stale: bool = False

    def resolve_options(self, given: TableOptions) -> TableOptions:
        """Return the recorded options. Any that was given must agree with them."""
        recorded = self.options.with_defaults()
        requested = given.given if given.preset == recorded.preset else given.with_preset().given
        values = {name: self._located(name, value, requested.get(name)) for name, value in recorded.given.items()}
        without_default = {"preset", "min_count"} - values.keys()  # these have no default to contradict
        conflicts = [
            name
            for name in requested
            if name not in without_default and not _same(name, requested[name], values.get(name))
        ]
        resolved = TableOptions(**values)
        # A stale table was either edited or replaced by another, and only the user knows which.
        if self.stale and (conflicts or not resolved.non_default.keys() <= given.with_preset().given.keys()):
            flags = " ".join(_flag(name, value) for name, value in resolved.non_default.items()) or "no options"
            hint = f"if these options are still correct, confirm them by giving {flags}; if not, delete this file"
            raise error(f"{self.table} has changed since its options were recorded here", self.at, hint)
        for name in conflicts:
            was = f"with {_flag(name, getattr(recorded, name))}" if values.get(name) else f"without {_flag(name)}"
            said = _flag(name, requested[name]) if name in given.given else _flag("preset", given.preset)
            hint = "remove the option, because the table's own options are used; or write the table again"
            raise error(f"{said} contradicts {self.table}, which was written {was}", self.at, hint)
        return resolved

    def _located(self, name: str, value: Any, given: Any) -> Any:
        """Find a grammar from the table's folder. If the table was moved away from it, its name can be given again."""
        if not _is_grammar(name, value):
            return value
        if path := _grammar_path(value, self.table.resolve().parent):
            return value if not os.path.isabs(value) and path == _shipped_path(value) else relative_path(path)
        if given and Path(given).stem == Path(value).stem:
            return given
        hint = f"if it or the table was moved, give the new path of {Path(value).name} with --{name}"
        raise error(f"the table was written with {_flag(name, value)}, but that grammar was not found", self.at, hint)


def resolve_options(given: TableOptions, record: OptionsRecord | None) -> TableOptions:
    """Return the options that apply. A table without a record has those that were given."""
    return record.resolve_options(given) if record else given.with_preset()


def record_path(table: Path) -> Path:
    """Return the file that records the options of a table whose format has no comments."""
    return table.with_name(f"{table.name}.options.json")


def checksum(lines: Iterable[str]) -> str:
    """Return a digest of a table's lines. Blank lines, surrounding spaces and the record itself do not count."""
    digest = hashlib.sha256()
    for line in lines:
        if (text := line.strip()) and not _COMMENT_LINE.match(line):
            digest.update(f"{text}\n".encode(errors="replace"))
    return digest.hexdigest()[:16]


def read_record(table: Path, lines: list[str]) -> OptionsRecord | None:
    """Read a table's options from its opening comments or from the file beside it, if there are any."""
    for number, line in enumerate(lines, 1):
        if found := _COMMENT_LINE.match(line):
            at = Location(str(table), number)
            return OptionsRecord(_parse(found[1], at)[0], table, at)
        if line.strip()[:1] not in ("", "%", "|"):
            break
    if not (beside := next(filter(Path.is_file, map(record_path, (table, table.resolve()))), None)):
        return None
    options, recorded = _parse("\n".join(read_lines(beside)), at := Location(str(beside)))
    return OptionsRecord(options, table, at, stale=recorded != checksum(lines))


def is_as_written(lines: list[str]) -> bool:
    """Return whether these are the lines of a `.names` file that `features` wrote and nobody has edited."""
    return bool(_COMMENT_LINE.match(lines[0])) and f'"checksum": "{checksum(lines)}"' in lines[0]


def _parse(text: str, at: Location) -> tuple[TableOptions, str]:
    """Return the options and the checksum in a record."""

    def damaged(cause: str) -> RulenercError:
        hint = "write the table again; or delete the record, and give the table's options yourself"
        return error(f"the record of the table's options is damaged: {cause}", at, hint)

    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        raise damaged("it is not JSON") from None
    if not isinstance(values, dict):
        raise damaged("it is not a JSON object")
    recorded = str(values.pop("checksum", ""))
    for name, value in values.items():
        known = name in asdict(TableOptions()) and isinstance(value, _TYPES.get(name, str))
        if not known or (name == "outside" and value not in ("out", "unknown")):
            raise damaged(f"'{name}' cannot be {json.dumps(value)[:40]}")
    if "features" in values:
        values["features"] = tuple(map(str, values["features"]))
    return TableOptions(**values), recorded


def _is_grammar(name: str, value: Any) -> bool:
    return name in _GRAMMARS and value is not None and not (name == "over" and value in (TOKENS, INPUT))


def _grammar_path(name: str, folder: Path) -> Path | None:
    try:
        return FileSearch().grammar(name, folder).resolve()
    except RulenercError:
        return None


def _shipped_path(name: str) -> Path | None:
    return _grammar_path(name, Path(os.devnull))


def _same(name: str, given: Any, recorded: Any) -> bool:
    if _is_grammar(name, given) and _is_grammar(name, recorded):
        return FileSearch().grammar(given).samefile(FileSearch().grammar(recorded))
    return set(given) == set(recorded or ()) if name == "features" else bool(given == recorded)


def _flag(name: str, value: Any = True) -> str:
    """Format an option as on the command line."""
    flag = "--one-label" if name == "untyped" else f"--{name.replace('_', '-')}"
    if value is True:
        return flag
    return f"{flag} {','.join(value) if isinstance(value, tuple) else value}".rstrip()
