"""Shrinks a model of thousands of indicators to a few lines of round weights, and refits it after each step.

1. The least salient indicators are dropped, a third at a time. Of two that say the same, one thus takes over the
   other's weight before it could be dropped too. Those that the corpus hardly supports go even if there is room, so a
   small corpus gives a small model.
2. Values of one feature that point the same way are tied: the indicators for "in", "from" and "near" before a name
   become one, `lower in {"in", "from", "near"}`. Pruning then goes on, and leaves each line its strongest weights.
3. The weights are rounded, half of them at a time, so that the others can make up for the error.

Round weights are multiples of a power of two. Their sums are exact in any order, so the grammar may sort its lines.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Mask
from rulenerc.features.feature import Feature
from rulenerc.learn.semi_crf.design import Indicator
from rulenerc.learn.semi_crf.model import Fit, SpanProblem
from rulenerc.learn.semi_crf.plausibility import Plausibility

_KEPT_SHARE = 0.7  # of the indicators, in each round of pruning
_SETTLED_SHARE = 0.95
_FIRST_CUT, _BEFORE_TYING, _BEFORE_THINNING = 6, 3, 1.2  # times the budget
_MAX_WEIGHTS_PER_LINE = 3
_MAX_TIED_CHARACTERS = 56  # so that a line with tied values is not wrapped
_MIN_TIED_RATIO = 0.5  # of a tied value's weight to the largest
_VALUE_SALIENCY_SHARE = 0.3  # of a line's least saliency, which each of its values must have
_NEARLY_AS_LARGE = 0.7
_MIN_WEIGHT_SHARE = 0.6  # of a step
_MIN_SECOND_SHARE = 0.35  # of a line's leading weight
_ROUNDING_SHARES = (0.5, 0.8, 1.0)


class Limits(NamedTuple):
    """How small a model must become."""

    lines: int  # with the bias
    min_saliency: float = 4.0
    min_second_saliency: float = 8.0  # of each further weight on a line
    step: float = 0.5  # every weight is a multiple of this
    min_count: int = 8  # the places at which a feature's value must occur


class Model(NamedTuple):
    """A problem, and the weights of its indicators."""

    problem: SpanProblem
    fit: Fit
    plausibility: Plausibility

    def merged(self, groups: Sequence[Sequence[int]]) -> Model:
        """Return the model with an indicator for each group of values of one feature, and no others but the bias."""
        groups, old, (weights, free, information) = [[0], *groups], self.problem.design, self.fit
        numbers = np.full(len(old.indicators), -1, np.int32)
        for number, group in enumerate(groups):
            numbers[group] = number
        indicators = [
            old.indicators[group[0]]._replace(
                values=tuple(value for at in group for value in old.indicators[at].values)
            )
            for group in groups
        ]
        fit = Fit(
            np.array([weights[group].mean(axis=0) for group in groups]),
            np.array([free[group].any(axis=0) for group in groups]),
            np.array([information[group].sum(axis=0) for group in groups]),
        )
        design = old._replace(rows=old.rows.renumbered(numbers), indicators=indicators)
        firsts = [group[0] for group in groups]
        may_raise = np.array([self.plausibility.may_raise[group].any(axis=0) for group in groups])
        plausibility = Plausibility._make(field[firsts] for field in self.plausibility)._replace(may_raise=may_raise)
        return Model(self.problem._replace(design=design), fit, plausibility)

    def keeping(self, kept: Mask) -> Model:
        """Return the model with only these weights, and without the indicators that have none left."""
        kept = kept & self.fit.free
        kept[0] = self.fit.free[0]
        fit = Fit(self.fit.weights * kept, kept, self.fit.information)
        return self._replace(fit=fit).merged([[at] for at in np.flatnonzero(kept.any(axis=1)).tolist() if at])


Refit = Callable[[Model], Model]


def shrink(model: Model, limits: Limits, refit: Refit) -> Model:
    """Tie and prune a fitted model until it is within the limits."""
    model = _centered(_without_repeats(model))
    model = _centered(refit(model.keeping(_most_salient(model, _FIRST_CUT * limits.lines))))
    model = _pruned(model, _BEFORE_TYING * limits.lines, _VALUE_SALIENCY_SHARE * limits.min_saliency, refit)
    model = _centered(refit(_without_repeats(model.merged(list(_tied(model))))))
    model = _pruned(model, int(_BEFORE_THINNING * limits.lines), limits.min_saliency, refit)
    for share, lines in ((0.5, (1 + _BEFORE_THINNING) / 2), (1.0, 1.0)):
        kept = _most_salient(model, int(lines * limits.lines)) & _strong(model.fit, share, limits)
        model = refit(model.keeping(kept))
    return model


def _without_repeats(model: Model) -> Model:
    """Of indicators that hold for the very same candidates, keep the first, and give it the weights of all."""
    rows, weights = model.problem.design.rows, model.fit.weights.copy()
    marks = np.random.default_rng(0).random(len(rows.bounds) - 1).repeat(np.diff(rows.bounds))
    fingerprints = np.bincount(rows.indicators, marks, len(weights))
    fingerprints[0] = -1  # the bias stands for nothing else
    _, firsts, groups = np.unique(fingerprints, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(firsts[groups] != np.arange(len(weights)))
    np.add.at(weights, firsts[groups[repeats]], weights[repeats])
    return model._replace(fit=model.fit._replace(weights=weights)).merged([[at] for at in sorted(firsts.tolist())[1:]])


def _pruned(model: Model, lines: int, min_saliency: float, refit: Refit) -> Model:
    """Drop indicators, a part at a time, until at most `lines` are left and nearly all are salient enough."""
    while True:
        size = len(model.fit.weights)
        wanted = min(lines, int((_line_saliencies(model) >= min_saliency).sum()))
        if size <= lines and wanted >= _SETTLED_SHARE * size:
            return model
        model = _centered(refit(model.keeping(_most_salient(model, max(wanted, int(_KEPT_SHARE * size))))))


def rounded(model: Model, step: float, refit: Refit) -> Model:
    """Round every weight to a multiple of `step`. Those that are nearest to one go first."""
    adjustable = model.fit.free
    for share in _ROUNDING_SHARES:
        weights, free, information = model.fit
        nearest = np.round(weights / step) * step + 0.0  # adding 0 clears the sign of -0
        errors = np.abs(nearest - weights)
        fixed = errors <= np.quantile(errors[adjustable], share)
        model = model._replace(fit=Fit(np.where(fixed, nearest, weights), free & ~fixed, information))
        if model.fit.free.any():
            model = refit(model)
    return model._replace(fit=model.fit._replace(free=adjustable)).keeping(model.fit.weights != 0)


def _centered(model: Model) -> Model:
    """Shift each row so that it reads plainly. Only the differences within a row count.

    `reject` gets a weight only for what all labels have in common: (0, -2, -2, -3) becomes (2, 0, 0, -1).
    """
    relative = model.plausibility.limited(model.fit.weights - model.fit.weights[:, :1])
    common = np.clip(0, relative[:, 1:].min(axis=1), relative[:, 1:].max(axis=1))
    return model._replace(fit=model.fit._replace(weights=relative - common[:, None]))


def _line_saliencies(model: Model) -> Floats:
    """Return each indicator's saliency. That of the bias and of trusted conditions is infinite."""
    saliencies = np.where(
        model.problem.prior().any(axis=1), np.inf, model.fit.saliencies.sum(axis=1) * model.plausibility.factors
    )
    saliencies[0] = np.inf
    return saliencies


def _most_salient(model: Model, lines: int) -> Mask:
    """Mark the rows of that many indicators, the most salient ones."""
    kept = np.zeros(model.problem.shape, np.bool_)
    kept[np.argsort(-_line_saliencies(model), kind="stable")[:lines]] = True
    return kept


def _strong(fit: Fit, share: float, limits: Limits) -> Mask:
    """Mark the few weights of each row that are worth printing."""
    saliencies = fit.saliencies
    # A line that raises or lowers both `reject` and a label would contradict itself.
    leading = np.take_along_axis(fit.weights, saliencies.argmax(axis=1)[:, None], axis=1)
    clashes = fit.weights * fit.weights[:, :1] > 0
    clashes[:, 0] = False
    saliencies[:, 0] *= ~(clashes & (fit.weights == leading)).any(axis=1)
    saliencies[clashes & (saliencies[:, :1] > 0)] = 0
    ranks = np.argsort(np.argsort(-saliencies, axis=1, kind="stable"), axis=1)
    sizes = np.abs(fit.weights)
    is_large = sizes >= share * np.maximum(limits.step * _MIN_WEIGHT_SHARE, np.abs(leading) * _MIN_SECOND_SHARE)
    strong: Mask = (
        is_large
        & (saliencies > 0)
        & (ranks < _MAX_WEIGHTS_PER_LINE)
        & ((ranks == 0) | (saliencies >= share * limits.min_second_saliency))
    )
    return strong


def _tied(model: Model) -> Iterator[list[int]]:
    """Yield the groups of indicators to tie. A condition stays alone."""
    indicators, weights = model.problem.design.indicators, model.fit.weights
    alike: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for at, (section, template, _) in enumerate(indicators):
        if isinstance(template, Feature):
            alike[section, template, _direction(weights[at])].append(at)
        elif at:
            yield [at]
    sizes = np.abs(weights).max(axis=1)
    for members in alike.values():
        yield from _runs(sorted(members, key=lambda at: -sizes[at]), sizes, indicators)


def _direction(weights: Floats) -> tuple[int, ...]:
    """Return the sign of each weight that is nearly as large as the row's largest, and 0 for the others."""
    return tuple(
        (np.sign(weights) * (np.abs(weights) >= _NEARLY_AS_LARGE * np.abs(weights).max())).astype(int).tolist()
    )


def _runs(members: Sequence[int], sizes: Floats, indicators: Sequence[Indicator]) -> Iterator[list[int]]:
    """Divide indicators, which are sorted by the size of their weights, into runs of similar size that fit a line."""
    run: list[int] = []
    for at in members:
        characters = sum(len(f'"{indicators[each].values[0]}", ') for each in (*run, at))
        if run and (sizes[at] < _MIN_TIED_RATIO * sizes[run[0]] or characters > _MAX_TIED_CHARACTERS):
            yield run
            run = []
        run.append(at)
    yield run
