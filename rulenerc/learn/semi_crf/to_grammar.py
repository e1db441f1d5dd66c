"""Writes a fitted span model as a phase of decisions, with a heading for each section and a comment for each line."""

from __future__ import annotations

from collections.abc import Sequence

from rulenerc.arrays import Floats
from rulenerc.features.feature import Feature
from rulenerc.learn.evidence import Evidence
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.semi_crf.design import Indicator
from rulenerc.learn.semi_crf.model import SpanProblem
from rulenerc.models.conditions import row_key
from rulenerc.syntax import tree


def decisions(builder: GrammarBuilder, problem: SpanProblem, weights: Floats) -> tuple[tree.PhaseItem, ...]:
    """Return the body of the phase, with a line for each indicator that has a weight."""
    design = problem.design
    names: tuple[tree.Value, ...] = (tree.Special.REJECT, *problem.labels)
    evidence = Evidence(builder, problem.spans, problem.tokens.entities())
    is_correct = problem.scores(weights).argmax(axis=1) == problem.gold_labels
    bodies: list[list[tree.Statement]] = [[] for _ in design.sections]
    for at in sorted((at for at in range(1, len(weights)) if weights[at].any()), key=lambda at: _place(weights[at])):
        indicator, column = design.indicators[at], _main_column(weights[at])
        label = problem.labels[column - 1] if column else None
        comment = evidence.describe(design.rows.having(at), label, bool(weights[at, column] < 0), is_correct)
        branch = tree.Branch(_condition(indicator), (tree.AddWeights(_row(weights[at], names)),))
        bodies[indicator.section] += [tree.Comment(comment), tree.If((branch,))]
    items: list[tree.PhaseItem] = [tree.Labels(names), tree.AddWeights(_row(weights[0], names) or ((names[0], 0.0),))]
    for section, body in zip(design.sections, bodies, strict=True):
        if body:
            guarded = body if section.guard is None else [tree.If((tree.Branch(section.guard, tuple(body)),))]
            items += [tree.Comment(), tree.Comment(f"--- {section.title} ---"), *guarded]
    return tuple(items)


def _main_column(weights: Floats) -> int:
    """Return the column that a line is about: the one that it favors most or, if none, the one that it lowers most."""
    return int(weights.argmax() if weights.max() > 0 else weights.argmin())


def _place(weights: Floats) -> tuple[float, ...]:
    """Sort the lines for each label together, those for `reject` last, and the heaviest first."""
    column = _main_column(weights)
    return column == 0, column, -weights[column]


def _condition(indicator: Indicator) -> tree.Test:
    template, values = indicator.template, indicator.values
    assert template is not None
    if not isinstance(template, Feature):
        return template
    assert template.position
    keys = tuple(map(row_key, sorted(values)))
    is_one = len(keys) == 1
    test = tree.Compare(template.attribute, "=" if is_one else "in", keys[0] if is_one else tree.ValueSet(keys))
    return tree.At(template.position, tree.Bracket(test))


def _row(weights: Floats, names: Sequence[tree.Value]) -> tree.Weights:
    """Pair the labels with their weights, the largest first, and leave out the zeros."""
    pairs = [(name, weight) for name, weight in zip(names, weights.tolist(), strict=True) if weight]
    return tuple(sorted(pairs, key=lambda pair: -pair[1]))
