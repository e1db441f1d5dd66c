"""Compiles a model's file, or a fitted object, to a whole grammar.

A reader from `models/registry.py` turns the input into a `Model`. This module decides what its rows and labels are, and
puts the translated phase below the declarations that its features need.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulenerc.diagnostics import Location, error
from rulenerc.features.column_map import ColumnMap, read_column_map
from rulenerc.features.feature import unescaped
from rulenerc.features.lines import read_lines
from rulenerc.features.options import TableOptions, resolve_options
from rulenerc.features.presets import Outside
from rulenerc.features.schema import read_schema
from rulenerc.features.scope import TOKENS, TableScope
from rulenerc.files import read_bytes
from rulenerc.generated import write_generated
from rulenerc.importers.binding import Binding
from rulenerc.importers.models import fitted
from rulenerc.importers.models.registry import read_model
from rulenerc.models.model import Model, are_tags, deep_recursion, features_in
from rulenerc.models.to_grammar import translate
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

if TYPE_CHECKING:
    from rulenerc.recognizer import Recognizer


_NOT_AN_ENTITY = frozenset({"o", "non-ne", "none", "reject"})


@dataclass(frozen=True)
class CompileOptions:
    """The options of `rulenerc compile`. `output` is where the grammar will be saved, which its paths depend on."""

    schema: str | Path | None = None
    labels: str | Path | Sequence[str] | None = None
    columns: str | Path | None = None
    preset: str | None = None
    over: str | Path | None = None
    lexicons: str | Path | None = None
    language: str | None = None
    features: Sequence[str] | None = None
    outside: Outside | None = None
    reject: str | None = None
    as_rules: bool = False
    inexact_ties: bool = False
    output: str | Path = "compiled.grammar"
    command: str = ""


@dataclass(frozen=True)
class Compiled:
    """A compiled grammar, which is not saved yet."""

    grammar: tree.Grammar
    scope: TableScope
    path: Path
    labels: Mapping[str, tree.Value]  # what the grammar calls each of the model's labels
    warnings: Sequence[str] = field(default=())
    inputs: Sequence[str] = ()  # the files that it was made from

    @cached_property
    def text(self) -> str:
        """Return the grammar as text."""
        with deep_recursion():
            return print_grammar(self.grammar)

    def save(self, *, force: bool = False) -> None:
        """Write the grammar. Without `force`, replace only one that was compiled before and not edited since."""
        write_generated({self.path: self.text}, "compile", self.inputs, force)

    def recognizer(self) -> Recognizer:
        """Return a recognizer for the grammar, without saving it."""
        from rulenerc.recognizer import Recognizer

        return Recognizer.from_text(self.text, str(self.path))


def compile_file(path: str | Path, **options: Any) -> Compiled:
    """Compile a model that a tool printed or saved. The keywords are the fields of `CompileOptions`."""
    chosen, data = CompileOptions(**options), read_bytes(path)
    beside = Path(path).with_suffix(".names")
    if chosen.schema is None and Path(path).suffix in (".tree", ".rules") and beside.is_file():
        chosen = replace(chosen, schema=beside)
    scope, binding = _prepare(chosen, str(path))
    with deep_recursion():
        return _assemble(read_model(data, binding), f"{Path(path).name}: ", chosen, scope, binding)


def compile_fitted(estimator: Any, feature_names: Sequence[str] | None = None, **options: Any) -> Compiled:
    """Compile a fitted scikit-learn classifier, its pipeline after a one-hot encoder, or a LightGBM model."""
    chosen = CompileOptions(**options)
    scope, binding = _prepare(chosen, "")
    with deep_recursion():
        return _assemble(fitted.read(estimator, feature_names, binding), "a ", chosen, scope, binding)


def _prepare(options: CompileOptions, path: str) -> tuple[TableScope, Binding]:
    schema = read_schema(Path(options.schema)) if options.schema else None
    over, lexicons = (str(name) if name else None for name in (options.over, options.lexicons))
    features = tuple(options.features or ()) or None
    given = TableOptions(options.preset, over, lexicons, options.language, features, options.outside)
    table = resolve_options(given, schema.record if schema else None)
    scope = table.scope()
    labels = options.labels
    if isinstance(labels, str | Path):
        labels = _read_labels(labels)
    if labels is not None and len(set(labels)) != len(labels):
        raise error("--labels lists a label twice", hint="list each label once, in the order of their numbers")
    return scope, Binding(
        path,
        schema,
        read_column_map(Path(options.columns)) if options.columns else ColumnMap(),
        table.outside,
        None if labels is None else tuple(map(str, labels)),
        scope.check,
        options.inexact_ties,
    )


def _read_labels(path: str | Path) -> list[str]:
    """Read the names of the classes.

    A label on a line of its own may have spaces. Otherwise commas or spaces separate the labels.
    """
    lines = [line.strip() for line in read_lines(path) if line.strip()]
    text = " ".join(lines)
    return lines if len(lines) > 1 and "," not in text else text.replace(",", " ").split()


def _assemble(model: Model, origin: str, options: CompileOptions, scope: TableScope, binding: Binding) -> Compiled:
    at = Location(binding.path)
    named = {label: binding.names.labels.get(label, unescaped(label)) for label in model.labels}
    if len(set(named.values())) < len(named):
        raise error(
            "the map gives two of the model's labels the same name",
            Location(str(options.columns)),
            "merge them in the grammar",
        )
    scope = _with_rows_resolved(scope, model, list(named.values()), at)
    if scope.over == TOKENS:
        labels: dict[str, tree.Value] = {label: _token_tag(name, options.reject) for label, name in named.items()}
    else:
        labels = {label: _span_label(name, options.reject) for label, name in named.items()}
        model = replace(model, transitions=None)
    if options.reject and options.reject not in named.values():
        raise error(f"the model has no label '{options.reject}' to reject", at, f"it has {', '.join(named.values())}")
    output = Path(options.output)
    decisions = translate(
        model,
        scope.free_name("learned"),
        scope.source,
        labels=labels,
        vocabularies=binding.vocabularies,
        taken=scope.taken,
        flat=options.as_rules,
    )
    header = [
        f"Compiled from {origin}{model.description}.",
        options.command,
        *map("Note: {}.".format, binding.warnings),
    ]
    comments = tree.Comment("\n".join(filter(None, header)))
    declarations = (comments, *scope.declarations(output.parent), tree.Comment(), *decisions)
    sources = (binding.path, options.schema, options.labels, options.columns, scope.over, scope.lexicons)
    inputs = [str(source) for source in sources if source and isinstance(source, str | Path)]
    return Compiled(tree.Grammar(declarations), scope, output, labels, binding.warnings, inputs)


def _with_rows_resolved(scope: TableScope, model: Model, labels: list[str], at: Location) -> TableScope:
    """Check the model against `--over`. BIO labels imply tokens, but spans need the option to name their source."""
    features = features_in(model.root)
    tagging = are_tags(labels) or (labels == ["O"] and scope.over is None)
    if scope.over is None and not tagging:
        raise error(
            f"the labels ({', '.join(labels[:6])}) are not BIO tags, so the model seems to classify spans",
            at,
            "give the spans with --over input or --over GRAMMAR; or add --over tokens",
        )
    if scope.over not in (None, TOKENS):
        if tagging or any((model.transitions or {}).values()) or any(each.side == "previous" for each in features):
            raise error("the model tags tokens, not spans", at, "remove --over")
        return scope
    if span_only := sorted(feature.name for feature in features if feature.side == "word" and abs(feature.number) > 1):
        raise error(f"'{span_only[0]}' is a column of spans, but the model tags tokens", at, "check the column's name")
    return replace(scope, over=TOKENS)


def _span_label(label: str, reject: str | None) -> tree.Value:
    rejected = label == reject if reject else label.lower() in _NOT_AN_ENTITY
    return tree.Special.REJECT if rejected else label


def _token_tag(label: str, reject: str | None) -> str:
    """Return a class as a BIO tag. A bare `B` or `I` gets the label NE, and a bare label continues a name."""
    if _span_label(label, reject) is tree.Special.REJECT:
        return "O"
    if label in ("B", "I"):
        return f"{label}-NE"
    return label if label[1:2] == "-" else f"I-{label}"
