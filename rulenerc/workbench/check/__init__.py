"""Everything that is wrong, or probably wrong, with a grammar."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from rulenerc.compiler.modules import compile_grammar
from rulenerc.compiler.program import RulePhase
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, collected_warnings
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants
from rulenerc.workbench.check_rules import hopeless_rules
from rulenerc.workbench.check_values import UNIVERSAL_VALUES, unknown_values
from rulenerc.workbench.editor.names import Outline, Outliner


def check_grammar(
    path: Path, text: str | None = None, tokens: Tokens | None = None, unsaved: Mapping[str, str] | None = None
) -> list[Diagnostic]:
    """The errors, or if there are none the warnings. `text` stands in for the file, and `tokens` is a corpus."""
    unsaved = {**(unsaved or {}), **({} if text is None else {os.path.realpath(path): text})}
    try:
        with collected_warnings() as issued:
            recognizer = Recognizer(compile_grammar(path, unsaved=unsaved))
            found = warnings(recognizer, unsaved, tokens)
        return sorted(dict.fromkeys(issued + found), key=lambda problem: problem.at)
    except RulenercError as raised:
        return list(raised.diagnostics)


def warnings(recognizer: Recognizer, unsaved: Mapping[str, str], tokens: Tokens | None = None) -> list[Diagnostic]:
    """About the main file of a grammar that compiles."""
    program, outline = recognizer.program, Outliner(unsaved).outline(recognizer.path)
    if outline is None:
        return []
    found = [*_unused(outline, recognizer), *hopeless_rules(program, program.path)]
    if tokens is None or not tokens.size:
        found += unknown_values(
            outline, lambda name: UNIVERSAL_VALUES["upos"] if name == "upos" else (), "Universal Dependencies"
        )
    else:
        found += unknown_values(outline, lambda name: _values(tokens, name, recognizer), "the corpus")
        reported = {problem.at.line for problem in found}
        found += [problem for problem in _idle_rules(recognizer, tokens) if problem.at.line not in reported]
    found = [problem._replace(at=problem.at._replace(path=program.path)) for problem in found]
    lacking = [] if tokens is None else recognizer.lacking(tokens, each_feature=True)
    return sorted(found + lacking, key=lambda problem: problem.at)


def _values(tokens: Tokens, name: str, recognizer: Recognizer) -> Collection[str]:
    return attributes.attribute(tokens, name, recognizer.language).factorized()[1]


def _unused(outline: Outline, recognizer: Recognizer) -> Iterator[Diagnostic]:
    declarations = outline.grammar.declarations
    results = [node for node in declarations if isinstance(node, tree.Phase | tree.Use)]
    if not any(isinstance(node, tree.Phase) for node in results):
        return  # a file of declarations is there for others to use
    used = {symbol.key for _, symbol in outline.uses}
    tests_gaz = any(getattr(node, "attribute", None) == "gaz" for node in descendants(outline.grammar))
    with_fields = {
        use.declared.name
        for use, lexicon in zip(recognizer.program.lexicons, recognizer.lexicons, strict=True)
        if lexicon.has_fields
    }
    own = set(map(id, declarations))
    for key, at, node in outline.symbols.values():
        implied = node is results[-1] or (isinstance(node, tree.Lexicon) and (tests_gaz or key in with_fields))
        if id(node) in own and key not in used and not implied:
            hint = f"only the last phase is the result; add 'keep {key}' to a later one" if key[0] == "@" else ""
            yield Diagnostic(f"'{key.removeprefix('@')}' is never used", at, hint, severity="warning")


def _idle_rules(recognizer: Recognizer, tokens: Tokens) -> Iterator[Diagnostic]:
    program = recognizer.program
    run = recognizer.run_unchecked(tokens)
    for phase in program.phases:
        if isinstance(phase, RulePhase) and phase.rules and program.origins[phase.rules[0].origin].path == program.path:
            idle = {rule.origin for rule in phase.rules} - set(run.chosen_matches(phase).origin.tolist())
            matching = set(run.candidates(phase).origin.tolist()) if idle else set()
            for origin in idle:
                name, path, line = program.origins[origin]
                why = "it matches, but other matches always win" if origin in matching else "nothing matches it"
                yield Diagnostic(
                    f"the rule '{name}' never fires in the corpus", Location(path, line), why, severity="warning"
                )
