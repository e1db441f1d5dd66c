"""The user's file of corrections, which a learned grammar puts before its own result.

`learn` writes the file once, with an empty list for each label, and never again. A span that it labels O is no name.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from rulenerc.compiler.load import load_program
from rulenerc.compiler.program import Program
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.diagnostics import RulenercError
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote_if_needed
from rulenerc.syntax.printer import print_grammar

_MAX_LISTS = 4
MAX_LINES = 2 * _MAX_LISTS + 9  # that the corrections add to a learned grammar, in both files
_HEADING = """Your corrections to {grammar}. They override the learned rules, and `learn` never changes this file.

Write names between the braces, as in {{"Ada Lovelace", "Alan Turing"}}, or give a file name instead of the braces."""


def corrections_text(grammar: str, program: Program, language: Sequence[tree.Language]) -> str:
    """Return the text of a new file of corrections for the grammar of this name, which compiles to `program`."""
    labels = [label for label in program.labels if label != OUTSIDE][:_MAX_LISTS] or ["NAME"]
    names = {label: re.sub(r"\W+", "_", f"my_{label}_names".lower(), flags=re.ASCII) for label in labels}
    if len(set(names.values())) < len(names):
        names = {label: f"my_names_{number}" for number, label in enumerate(labels, 1)}
    names[OUTSIDE] = "my_non_names"
    has_endings = language and program.languages[program.language].endings
    lists = [f"lexicon {name} = {{}}{' by stem' if has_endings else ''}\n" for name in names.values()]
    rules = [f"    rule {name}: {name} -> {quote_if_needed(label)}\n" for label, name in names.items()]
    return "".join((
        print_grammar(tree.Grammar((tree.Comment(_HEADING.format(grammar=grammar)), *language))),
        *lists,
        "\nphase corrections: longest\n",
        f'    # Add your rules here, such as: rule doctor: "Dr." < [capitalized]+ -> {quote_if_needed(labels[-1])}\n',
        *rules[:-1],
        "    # The label O means 'not a name'. Keep at least one rule that gives it.\n",
        rules[-1],
    ))  # fmt: skip


def with_corrections(program: Program, file: Path, path: str) -> list[tree.Declaration]:
    """Return the declarations that put the corrections in `file`, which is named by `path`, before a result."""
    taken = {name for name, _ in program.names}

    def unique(name: str) -> str:
        return next(
            each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if f"@{each}" not in taken
        )

    alias, learned = unique("corrections"), program.phases[program.result].name
    body: list[tree.PhaseItem] = [tree.Keep("keep", tree.Name(name, layer=True)) for name in (alias, learned)]
    if _has_non_names(file):
        body.insert(0, tree.Rule("no_name", tree.Name(alias, OUTSIDE, True), (tree.Outcome(tree.Special.SKIP),)))
    comment = tree.Comment("Your corrections override the learned rules.")
    return [tree.Comment(), comment, tree.Use(path, alias), tree.Phase(unique("corrected"), tuple(body))]


def _has_non_names(file: Path) -> bool:
    try:
        return not file.exists() or OUTSIDE in load_program(file).labels
    except RulenercError:  # It may need the language file that is about to be written.
        return True
