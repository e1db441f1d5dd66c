"""Adds a name to one of a grammar's lexicons, or a sentence to the examples of one of its rules."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.corpus.columns import COLUMNS, Tokens
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.notation import Entity, forms_of, parse_passage, print_analyses, print_passage
from rulenerc.files import SHIPPED, encode_like, is_read_only, read_bytes, read_text, replacing
from rulenerc.generated import has_checksum
from rulenerc.lexicon.entries import Entry, can_print, is_table, listed_entries, print_entry, read_entries
from rulenerc.lexicon.tables import print_row
from rulenerc.studio.editing.buffers import Buffers
from rulenerc.studio.editing.runner import GrammarRun
from rulenerc.syntax import tree
from rulenerc.syntax.layout import indentation
from rulenerc.syntax.literals import quote
from rulenerc.syntax.parser import source_lines
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.passages import entities_within, sentence_bounds

_LIST_SUFFIXES = (".txt", ".lst", ".csv", ".tsv")


class WordList(NamedTuple):
    """A file of a lexicon or, with no `file`, a lexicon that is written in its grammar, on `line`."""

    name: str
    file: str
    grammar: str
    line: int
    types: Sequence[str]
    entries: Sequence[str]


class RulePlace(NamedTuple):
    """A rule that can take an example."""

    name: str
    phase: str
    grammar: str
    line: int
    phase_number: int


def word_lists(draft: Draft, buffers: Buffers) -> Iterator[WordList]:
    """Yield the lists that may be added to: those of a writable grammar, within its folder and written by hand."""
    for (declared, _), lexicon in zip(draft.program.lexicons, draft.recognizer.lexicons, strict=True):
        grammar = os.path.realpath(declared.at.path)
        for file in (declared.paths or [""]) if buffers.is_writable(grammar) else ():
            if not file or _is_own_list(Path(file).resolve(), Path(grammar).parent):
                yield WordList(declared.name, file, grammar, declared.at.line, lexicon.types, declared.entries)


def _is_own_list(file: Path, folder: Path) -> bool:
    is_near = file.is_relative_to(folder) and not file.is_relative_to(SHIPPED / "lexicons")
    return is_near and file.suffix.lower() in _LIST_SUFFIXES and not (is_read_only(file) or has_checksum(file))


def add_entry(target: WordList, words: str, label: str, buffers: Buffers) -> None:
    """Append an entry to a list's file, or put it into the grammar's unsaved text if the list is written there."""
    entry = Entry(words.split(), {"type": label} if label else {})
    if not can_print(entry):
        raise error(f"“{words}” cannot be written as an entry")
    text = read_text(target.file) if target.file else ""
    listed = read_entries(text, target.file) if target.file else listed_entries(target.entries, Location())
    if any(old.words == entry.words and old.fields.get("type", "") == label for old in listed):
        raise error(f"the lexicon {target.name} already has “{words}”")
    if not target.file:
        buffer = buffers[target.grammar]
        lines = buffer.text.split("\n")
        number = next(number for number in range(target.line - 1, len(lines)) if "{" in lines[number])
        before, _, after = lines[number].partition("{")
        separator = "" if after.lstrip().startswith("}") else ", " if after[:1].strip() else ","
        lines[number] = f"{before}{{{quote(print_entry(entry))}{separator}{after}"
        buffer.edit("\n".join(lines), buffer.revision)
        return
    line = print_row(text, " ".join(entry.words), entry.fields) if is_table(text, target.file) else print_entry(entry)
    old = read_bytes(target.file)
    added = ("\n" if text and not text.endswith("\n") else "") + line + "\n"
    with replacing(target.file) as stream:
        stream.write(old + encode_like(added, old).removeprefix(encode_like("", old)))  # without a second mark


def rule_places(draft: Draft, buffers: Buffers) -> Iterator[RulePlace]:
    """Yield the rules of the writable grammars."""
    for number, source in enumerate(draft.sources.phases):
        if buffers.is_writable(grammar := os.path.realpath(source.node.at.path)):
            rules = (node for node in source.node.body if isinstance(node, tree.Rule))
            yield from (RulePlace(rule.name, source.node.name, grammar, rule.at.line, number) for rule in rules)


def add_example(
    rule: RulePlace, current: GrammarRun, sentence: int, labels: list[Entity] | None, buffers: Buffers
) -> int:
    """Put a sentence under a rule in the grammar's unsaved text, and return its line.

    An example states the result of its rule's phase. That is the sentence's `labels` if the phase is the grammar's
    last, and otherwise what the phase finds now.
    """
    tokens, program = current.run.tokens, current.draft.program
    layer = SpanSource(SourceKind.LAYER, rule.phase_number)
    start, end = sentence_bounds(tokens, sentence)
    found = entities_within(current.run.spans(layer), start, end)
    entities = labels if labels is not None and rule.phase_number == program.result else found
    forms = forms_of(tokens, start, end)
    plain = current.draft.recognizer.run_unchecked(parse_passage(print_passage(forms, (), ())).tokens())
    # Analyses make an example hard to read, so it gets them only if the words alone may give another result.
    tests_analyses = any(column != "form" for column, _ in program.tested_columns)
    needs_analyses = plain.spans(layer).triples() != found or (tests_analyses and entities != found)
    example = print_passage(forms, (), entities, _analyses(tokens, start, end) if needs_analyses else ())
    buffer = buffers[rule.grammar]
    lines = buffer.text.split("\n")
    last = _last_line(source_lines(buffer.text), rule.line - 1)
    if any(quote(example) in line for line in lines[rule.line - 1 : last + 1]):
        raise error(f"the rule {rule.name} already has this example")
    margin = re.split(r"\S", lines[rule.line - 1], maxsplit=1)[0]
    lines.insert(last + 1, f"{margin}    example {quote(example)}")
    buffer.edit("\n".join(lines), buffer.revision)
    return last + 2


def _analyses(tokens: Tokens, start: int, end: int) -> list[str]:
    columns = (tokens.first_readings(name).at(slice(start, end)).texts() for name in COLUMNS)
    return [print_analyses(dict(zip(COLUMNS, values, strict=True))) for values in zip(*columns, strict=True)]


def _last_line(lines: list[str], first: int) -> int:
    """Return the index of the last line of the rule that starts at `first`. It includes all deeper lines."""
    last = first
    for number in range(first + 1, len(lines)):
        code = lines[number].strip()
        if code and not code.startswith("#"):
            if indentation(lines[number]) <= indentation(lines[first]) and code[0] not in ")]}":
                break
            last = number
    return last
