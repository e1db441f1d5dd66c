"""What a learner is given besides its corpus: word lists, and a hand-written grammar to build on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from rulenerc.compiler.file_search import FileSearch
from rulenerc.compiler.load import find_grammar
from rulenerc.compiler.program import NONE, Program, SourceKind
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import NOWHERE, Location, error, warn
from rulenerc.files import SHIPPED
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.harvest import match_mode, withhold
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree

FROM_TRAINING = "train-"  # opens the name of a lexicon file that was harvested from the training corpus
# An independent list misses many rare names. One that has this share of enough distinct names came from the corpus.
_LEAKED_SHARE, _MIN_NAMES_FOR_LEAK = 0.9, 20


def world_lists() -> list[Path]:
    """Return the shipped lists of people, places and firms that many languages share."""
    return sorted((SHIPPED / "lexicons" / "world").glob("*.txt"))


def declare_lists(builder: GrammarBuilder, paths: Iterable[str | Path]) -> list[str]:
    """Declare a lexicon for each file, and return their names. A file that is not found here may be a shipped one."""
    names = []
    for path in (FileSearch().lexicon(str(path), Path(), NOWHERE) for path in paths):
        plain = re.sub(r"\W+", "_", path.stem, flags=re.ASCII).strip("_")
        names.append(name := builder.unique_name(f"listed_{plain}"))
        builder.declarations.append(tree.Lexicon(name, (os.path.abspath(path),), (), match_mode(builder)))
        withhold_if_from_training(builder, name, [path])
    return names


def source_names(program: Program, kind: SourceKind) -> list[str]:
    """Return the names of a program's lexicons, layers or memories."""
    return [name for name, source in program.names if source.kind is kind]


def withhold_training_lists(builder: GrammarBuilder, program: Program) -> None:
    """Apply `withhold_if_from_training` to each lexicon of a grammar that the builder uses."""
    for name, source in program.names:
        if source.kind is SourceKind.LEXICON:
            withhold_if_from_training(builder, name, list(map(Path, program.lexicons[source.number].declared.paths)))


def withhold_if_from_training(builder: GrammarBuilder, name: str, paths: Sequence[Path]) -> None:
    """Withhold a lexicon fold by fold if a file's name says that it was made from the corpus, or its entries show it.

    Otherwise the learner would trust the list alone, and find no name that it lacks.
    """
    if any(path.name.startswith(FROM_TRAINING) for path in paths):
        withhold(builder, name)
    elif not (paths and all(map(_is_shipped, paths))) and (covered := _nearly_covered_names(builder, name)):
        withhold(builder, name)
        message = f"the list '{name}' contains {covered}, so it was probably made from the corpus"
        hint = (
            f"each fold sees only the entries from the other folds; to confirm this, name the file {FROM_TRAINING}*.txt"
        )
        warn(message, Location(str(paths[0])) if paths else NOWHERE, hint)


def _is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(SHIPPED / "lexicons")


def _nearly_covered_names(builder: GrammarBuilder, name: str) -> str:
    """Say how many of the corpus's distinct names, or of those of one type, the lexicon holds, if it is nearly all."""
    entities = builder.tokens.entities()
    entities = entities.at(builder.gold[entities.start])
    listed = builder.spans(tree.Name(name)).in_order().find(entities.start, entities.end) >= 0
    forms = builder.tokens.first_readings("form").codes
    spelled = [forms[start:end].tobytes() for start, end, _ in entities.triples()]
    distinct = np.zeros(entities.size, np.bool_)
    distinct[list(dict(zip(spelled, range(entities.size), strict=True)).values())] = True
    groups = {"names": distinct}
    groups |= {f"{label} names": distinct & (entities.label == at) for at, label in enumerate(entities.labels)}
    for kind, group in groups.items():
        covered, total = int(listed[group].sum()), int(group.sum())
        if total >= _MIN_NAMES_FOR_LEAK and covered >= _LEAKED_SHARE * total:
            return f"{covered:,} of the training corpus's {total:,} {kind}"
    return ""


def build_on(builder: GrammarBuilder, grammar: str | Path) -> tuple[tree.Name, FeatureSources]:
    """Declare a `use` of the grammar. Return its result, and its lexicons, layers and memories as sources."""
    path = os.path.abspath(find_grammar(grammar))
    program = Recognizer.load(path).program
    if program.result == NONE:
        raise error("the grammar has no phase to build on", Location(str(grammar)), "give word lists with --lexicon")
    builder.declarations.append(tree.Use(path))
    builder.overrides["@input"] = Spans.none()  # the answers, which new text lacks
    builder.language = program.languages[program.language]
    builder.names.update(name.removeprefix("@") for name, _ in program.names)
    builder.names.update(name for name, _ in program.lets)
    withhold_training_lists(builder, program)
    builder.declarations.append(tree.Use(path, result := builder.unique_name("given")))
    layers = [
        name for name, source in program.names if source.kind is SourceKind.LAYER and source.number != program.result
    ]
    classes = [tree.Name(name) for name, one_token in program.lets if one_token]
    return tree.Name(result, layer=True), FeatureSources(
        lists=by_label(builder, source_names(program, SourceKind.LEXICON)),
        layers=by_label(builder, [f"@{result}"]),
        intermediate_layers=by_label(builder, layers),
        memories=by_label(builder, source_names(program, SourceKind.MEMORY)),
        classes=classes,
    )
