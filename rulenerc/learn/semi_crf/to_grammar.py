"""Writes a fitted span model as a phase of decisions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.features.feature import Feature
from rulenerc.learn.semi_crf.design import Design, TemplateSlot
from rulenerc.models.conditions import row_key
from rulenerc.syntax import tree

_WORD = "word"
_EACH_WORD = tree.Position("loop", _WORD)


def decisions(design: Design, weights: Floats, labels: Sequence[str]) -> tuple[tree.PhaseItem, ...]:
    """Return the body of the phase, with a rule for each indicator that has a weight, in the order of the design."""
    names: tuple[tree.Value, ...] = (tree.Special.REJECT, *labels)
    items: list[tree.PhaseItem] = [tree.Labels(names), tree.AddWeights(_row(weights[0], names) or ((names[0], 0.0),))]
    for section, slots in design.sections:
        body = tuple(rule for slot in slots for rule in _statement(slot, weights, names, section.each_word))
        if not body:
            continue
        if section.each_word:
            body = (tree.ForEachWord(_WORD, None, body),)
        if section.guard is not None:
            body = (tree.If((tree.Branch(section.guard, body),)),)
        items += [tree.Comment(), tree.Comment(section.title), *body]
    return tuple(items)


def _statement(
    slot: TemplateSlot, weights: Floats, names: Sequence[tree.Value], each_word: bool
) -> Iterator[tree.Statement]:
    template, own = slot.template, weights[slot.first : slot.first + len(slot.values)]
    # The heaviest rows come first, so that the head of a table tells what it is for.
    weighted = np.argsort(-np.abs(own).max(axis=1, initial=0), kind="stable")[: own.any(axis=1).sum()].tolist()
    if not weighted:
        return
    if isinstance(template, Feature):
        rows = tuple(tree.Row(row_key(slot.values[at]), _row(own[at], names)) for at in weighted)
        yield tree.ScoreTable(_EACH_WORD if each_word else template.position, template.attribute, rows)
    else:
        condition = tree.At(_EACH_WORD, template.bracket) if each_word and isinstance(template, tree.At) else template
        yield tree.If((tree.Branch(condition, (tree.AddWeights(_row(own[0], names)),)),))


def _row(weights: Floats, names: Sequence[tree.Value]) -> tree.Weights:
    """Pair the labels with their weights, the largest first, and leave out the zeros."""
    pairs = [(name, weight) for name, weight in zip(names, weights.tolist(), strict=True) if weight]
    return tuple(sorted(pairs, key=lambda pair: -pair[1]))
