"""Runs the examples in a grammar."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulenerc.compiler.program import RulePhase
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.universal import UNIVERSAL_VALUES
from rulenerc.diagnostics import Diagnostic, Location, RulenercError
from rulenerc.engine.run import Run
from rulenerc.evaluate.notation import Passage, parse_passage, print_fields, print_passage
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar, source_lines


class Checked(NamedTuple):
    """An example's place, and the reason if it failed."""

    at: Location
    failure: Diagnostic | None


class _Placed(NamedTuple):
    """An example, with the phase and the rule that it belongs to."""

    example: tree.Example
    phase: str | None = None
    rule: str | None = None


def run_examples(recognizer: Recognizer, text: str, path: str) -> list[Checked]:
    """Run the examples in `text`, the source of `recognizer`. Those of the grammars that it uses are not run."""
    lines = source_lines(text)
    return [
        Checked(placed.example.at, _failure(recognizer, placed, lines[placed.example.at.line - 1]))
        for placed in _examples(parse_grammar(text, path))
    ]


def _examples(grammar: tree.Grammar) -> Iterator[_Placed]:
    for declaration in grammar.declarations:
        if isinstance(declaration, tree.Example):
            yield _Placed(declaration)
        elif isinstance(declaration, tree.Phase):
            for item in declaration.body:
                if isinstance(item, tree.Example):
                    yield _Placed(item, declaration.name)
                elif isinstance(item, tree.Rule):
                    yield from (_Placed(example, declaration.name, item.name) for example in item.examples)


def _failure(recognizer: Recognizer, placed: _Placed, line: str) -> Diagnostic | None:
    example, phase, rule = placed
    if example.counter and rule is None:
        return Diagnostic("a counterexample must belong to a rule", example.at, "indent it under that rule", line)
    try:
        passage = parse_passage(example.text)
    except RulenercError as raised:
        problem = raised.diagnostics[0]
        return problem._replace(at=_within(example, problem.at, line), source_line=line)
    if passage.fields and "/" not in example.text and "lemma" not in dict(recognizer.program.tested_columns):
        # As in plain text, there is no lemma. The default one would tell `base` that the words are not inflected.
        passage = passage._replace(columns=passage.columns | {"lemma": [EMPTY] * len(passage.columns["form"])})
    run = recognizer.run_unchecked(passage.tokens())
    found = (run.result.spans if phase is None else run.layer(phase)).triples()
    chosen = chosen_rules(run, phase) if phase and rule else set()
    details = [f"found:    {_shown(passage, found)}"]
    if example.counter:
        if rule not in chosen:
            return None
        message = f"rule '{rule}' matches its counterexample"
    elif set(found) != set(passage.entities):
        message = f"the example fails in {'the result' if phase is None else f'phase {phase!r}'}"
        details.insert(0, f"expected: {_shown(passage, passage.entities)}")
    elif rule and rule not in chosen:
        message = f"rule '{rule}' is not the rule that finds the entity in its example"
    elif differences := list(_wrong_fields(run, phase, passage)):
        return Diagnostic("an entity of the example has different fields", example.at, "\n    ".join(differences))
    else:
        return None
    details += _doubtful_slashes(passage)
    if chosen:
        details.append(f"chosen:   {', '.join(sorted(chosen))}")
    return Diagnostic(message, example.at, "\n    ".join(details))


def _doubtful_slashes(passage: Passage) -> list[str]:
    """Name the first word, such as "m/s", whose slash was probably not meant to start a part of speech."""
    for form, tag in zip(passage.columns["form"], passage.columns["upos"], strict=True):
        if tag != EMPTY and tag not in UNIVERSAL_VALUES["upos"]:
            cause = f"'{form}/{tag}' is read as the word '{form}' with the part of speech '{tag}'"
            return [f"{cause}; for a slash in the text, write {form}\\\\/{tag}"]
    return []


def _wrong_fields(run: Run, phase: str | None, passage: Passage) -> Iterator[str]:
    """Yield the expected and the found fields of each entity that lacks some of those that its example lists."""
    if not passage.fields:
        return
    result = run.entities(phase, refers_to=True)
    for row, entity in enumerate(result.spans.triples()):
        expected, found = passage.fields.get(entity, {}), result.fields.get(row, {})
        if any(found.get(name, "") != value for name, value in expected.items()):
            marked = f"[{' '.join(passage.columns['form'][entity[0] : entity[1]])}]{entity[2]}"
            yield from (f"expected: {marked}{print_fields(expected)}", f"found:    {marked}{print_fields(found)}")


def chosen_rules(run: Run, phase: str) -> set[str]:
    """Return the names of the rules among a phase's chosen matches, including those that `skip`."""
    compiled = run.phase(phase)
    origins = run.chosen_matches(compiled).origin.tolist() if isinstance(compiled, RulePhase) else ()
    return {run.program.origins[origin].name for origin in origins}


def _shown(passage: Passage, entities: list[tuple[int, int, str]]) -> str:
    return print_passage(passage.columns["form"], passage.sentences, entities)


def _within(example: tree.Example, inner: Location, line: str) -> Location:
    """Locate a part of the example's text in the file, or else the whole, if escapes have shifted the columns."""
    verbatim = line.startswith(example.text, example.at.column)
    if not (verbatim and inner.column):
        return example.at
    return example.at._replace(column=example.at.column + inner.column, width=inner.width)
