"""What a table's rows are, and what its columns may refer to.

A feature table and the grammar compiled from its model start from the same declarations, so they
cannot disagree about the language, the lexicons or the candidates.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rulenerc.compiler.file_search import FileSearch
from rulenerc.corpus.attributes import ATTRIBUTES, NO_LEXICON, feature_name, is_attribute
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.features.feature import OUT, Feature
from rulenerc.features.table import Extractor
from rulenerc.files import read_text, relative_path
from rulenerc.syntax import tree

if TYPE_CHECKING:
    from rulenerc.corpus.columns import Tokens
    from rulenerc.engine.run import Run

TOKENS, INPUT = "tokens", "input"
_SPAN_ATTRIBUTES = ("size", "label")


@dataclass(frozen=True)
class TableScope:
    """The rows of a table, and the lexicons, language and morphological `features` that its columns may use.

    `over` is "tokens", "input" or a grammar, or None if it was not given. `declared` holds the declarations of the
    grammar `lexicons`.
    """

    over: str | None = None
    lexicons: str | None = None
    language: str | None = None
    features: tuple[str, ...] = ()
    declared: tuple[tree.Declaration, ...] = ()

    @staticmethod
    def of(
        over: str | Path | None, lexicons: str | Path | None, language: str | None, features: Iterable[str]
    ) -> TableScope:
        """Check the options, and read the declarations of the grammar `lexicons`."""
        if over and over not in (TOKENS, INPUT):
            FileSearch().grammar(str(over))
        for name in features:
            if feature_name(name) != name:
                raise error(
                    f"'{name}' cannot be a feature",
                    hint="a feature's name starts with an upper-case letter, like Klass",
                )
        declared = tuple(_declarations(str(lexicons), Path(), set())) if lexicons else ()
        return TableScope(
            str(over) if over else None, str(lexicons) if lexicons else None, language, tuple(features), declared
        )

    @property
    def by_token(self) -> bool:
        """Return whether each row is a token, rather than a span."""
        return self.over in (None, TOKENS)

    @property
    def source(self) -> tree.Name:
        """Return what a phase of decisions runs `over` to get these rows."""
        if self.by_token:
            return tree.Name(TOKENS)
        return tree.Name(INPUT if self.over == INPUT else self.free_name("candidates"))

    @property
    def lexicon_names(self) -> list[str]:
        """Return the names of the declared lexicons."""
        return [item.name for item in self.declared if isinstance(item, tree.Lexicon)]

    @property
    def taken(self) -> set[str]:
        """Return the names that the declarations use, which a generated grammar must avoid."""
        named = (tree.Lexicon, tree.Memory, tree.Let, tree.Phase)
        aliases = {item.alias for item in self.declared if isinstance(item, tree.Use) and item.alias}
        return aliases | {item.name for item in self.declared if isinstance(item, named)}

    def free_name(self, name: str) -> str:
        """Return the name, with underscores added until it is not taken."""
        return self.free_name(name + "_") if name in self.taken else name

    def declarations(self, folder: Path) -> list[tree.Declaration]:
        """Return the opening declarations of a grammar that will be saved in `folder`."""
        head: list[tree.Declaration] = [tree.Language(self.language)] if self.language else []
        head.append(tree.FirstReadings())  # a table has one value in each cell
        if self.features:
            head.append(tree.Features(self.features))
        if self.lexicons:
            head.append(tree.Use(seen_from(folder, self.lexicons)))
        if self.over not in (None, TOKENS, INPUT):
            head.append(tree.Use(seen_from(folder, str(self.over)), self.source.name))
        return head

    def check(self, feature: Feature, values: Iterable[str], at: Location) -> None:
        """Refuse a feature, or values of it, that the grammar could not compute."""
        lists = [name for value in values if value not in (OUT, NO_LEXICON) for name in value.split("+")]
        if feature.attribute == "gaz" or feature.source:
            if not self.lexicons:
                raise error(
                    f"'{feature.name}' needs lexicons",
                    at,
                    "give the grammar that declares them with --lexicons GRAMMAR",
                )
            if feature.source:
                lists = [feature.source.source_name]
            known = [*self.lexicon_names, *(f"@{name}" for name in self.taken if feature.source)]
            if missing := sorted(set(lists) - set(known)):
                hint = did_you_mean(missing[0], known, "give the --lexicons that the table was written with")
                raise error(
                    f"{self.lexicons} declares no lexicon '{missing[0]}', which '{feature.name}' needs", at, hint
                )
        if feature.source and feature.side != "previous":
            return
        if feature.side in ("span", "previous"):
            if feature.attribute not in (_SPAN_ATTRIBUTES if feature.side == "span" else ("tag",)):
                raise error(
                    f"unknown column '{feature.name}'", at, "the valid ones are size_span, label_span and tag_previous1"
                )
            return
        own = (name for item in self.declared if isinstance(item, tree.Features) for name in item.names)
        morphological = {*UD_FEATURES, *self.features, *own}
        if not (is_attribute(feature.attribute) or feature_name(feature.attribute) in morphological):
            remedy = "declare a feature that is not in UD with --features NAME, or map the column with --columns"
            hint = did_you_mean(feature.attribute, [*ATTRIBUTES, *morphological], remedy)
            raise error(f"unknown column '{feature.name}': there is no attribute '{feature.attribute}'", at, hint)

    def rows(self, run: Run, tokens: Tokens) -> Spans:
        """Return the span of each row, given a run of a grammar with these declarations."""
        if self.by_token:
            return Spans.each_token(tokens.size)
        return (tokens.entities() if self.over == INPUT else run.layer(self.source.name)).distinct_bounds()

    def extractor(self, tokens: Tokens, features: Sequence[Feature]) -> tuple[Extractor, Spans]:
        """Return an extractor that can compute the features for this corpus, and the table's rows."""
        from rulenerc.recognizer import Recognizer

        recognizer = Recognizer.from_tree(tree.Grammar(tuple(self.declarations(Path()))), "<features>")
        run = recognizer.run_unchecked(tokens)
        named = [feature.source for feature in features if feature.source]
        needs_all_lexicons = any(feature.attribute == "gaz" for feature in features)
        lexicons = self.lexicon_names if needs_all_lexicons else {name.name for name in named if not name.layer}
        sources = {name: run.lexicon_spans(name).in_order() for name in lexicons}
        sources |= {f"@{name.name}": run.layer(name.name) for name in named if name.layer}
        return Extractor(tokens, recognizer.language, sources), self.rows(run, tokens)


def _declarations(name: str, folder: Path, seen: set[Path]) -> Iterator[tree.Declaration]:
    """Yield the declarations of a grammar, and of those that it uses without an alias."""
    from rulenerc.syntax.parser import parse_grammar

    path = FileSearch().grammar(name, folder)
    if path.resolve() not in seen:
        seen.add(path.resolve())
        for item in parse_grammar(read_text(path), str(path)).declarations:
            if isinstance(item, tree.Use) and not item.alias:
                yield from _declarations(item.path, path.parent, seen)
            yield item


def seen_from(folder: Path | None, name: str) -> str:
    """Return a grammar's path relative to `folder`, or absolute without one. A built-in grammar keeps its name."""
    if not any(os.path.isfile(path) for path in (name, f"{name}.grammar")):
        return name
    path = os.path.realpath(name)
    relative = relative_path(path, os.path.realpath(folder)) if folder else Path(path).as_posix()
    return f"./{relative}" if relative in (TOKENS, INPUT) else relative
