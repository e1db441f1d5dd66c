"""Says which evidence a linguist would accept, so that a short grammar does not spend its lines on accidents.

Three things are asked of a line. It may raise a label only if several different names of that type bear it out, and the
label is not rarer there than elsewhere. A list of one type, such as `known_names.PER`, never speaks against that type.
And a suffix, above all a neighbor's, or a word that is not adjacent, must help more than other evidence to earn its
line.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Longs, Mask
from rulenerc.features.feature import Feature
from rulenerc.features.table import Extractor
from rulenerc.learn.semi_crf.design import Template
from rulenerc.learn.semi_crf.model import SpanProblem
from rulenerc.syntax import tree

_MIN_NAMES = 5  # or a tenth of the type's names, in a small corpus
_MIN_LIFT = 0.8  # of a label's share among an indicator's candidates, over its share among all
_DOUBTFUL = 0.5  # the factor on a line's saliency, for each reason to doubt it
_MAX_RIVAL_SHARE = 0.6  # of the weight of a list's own type, which another type may get


class Plausibility(NamedTuple):
    """What is known of each indicator before training."""

    factors: Floats  # on its saliency
    may_raise: Mask  # a column for `reject` and for each label
    own_columns: Longs  # of the label that its list is about, or 0
    mixes_types: Mask  # whether it may speak for other labels as much as for its own

    @staticmethod
    def of(problem: SpanProblem) -> Plausibility:
        """Judge the indicators of a problem."""
        design, columns = problem.design, {label: at for at, label in enumerate(problem.labels, 1)}
        own = [columns.get(_own_label(indicator.template), 0) for indicator in design.indicators]
        names, shares = _names_and_shares(problem)
        is_borne_out = (names >= np.clip(names[0] / 10, 1, _MIN_NAMES)) & (shares >= _MIN_LIFT * shares[0])
        may_raise = is_borne_out | (problem.prior() > 0)
        factors = np.array([_factor(item.template) for item in design.indicators])
        mixes_types = np.array([design.sections[item.section].mixes_types for item in design.indicators])
        return Plausibility(factors, may_raise, np.array(own), mixes_types)

    def limited(self, relative: Floats) -> Floats:
        """Bring weights, which must be relative to that of `reject`, within their plausible bounds."""
        is_own = self.own_columns[:, None] == np.arange(relative.shape[1])
        relative = np.where(is_own, np.maximum(relative, 0), relative)
        is_rival = ((self.own_columns > 0) & ~self.mixes_types)[:, None] & ~is_own
        ceilings = np.where(is_rival, _MAX_RIVAL_SHARE * relative[is_own][:, None], np.inf)
        return np.minimum(relative, np.where(self.may_raise, ceilings, 0))


def _names_and_shares(problem: SpanProblem) -> tuple[Longs, Floats]:
    """Return, for each indicator and label, how many different entities have it, and their share of its candidates.

    Entities whose last words begin alike are taken for one name.
    """
    rows, (size, width) = problem.design.rows, problem.shape
    feature = Feature("prefix3", "word", -1)
    beginnings = Extractor(problem.tokens).table([feature], problem.spans)[feature].codes.astype(np.int64)
    counts, is_entity = np.diff(rows.bounds), problem.gold_labels > 0
    owners = np.flatnonzero(is_entity).repeat(counts[is_entity])
    cells = rows.indicators[is_entity.repeat(counts)] * np.int64(width) + problem.gold_labels[owners]
    distinct = np.unique(cells << 32 | beginnings[owners]) >> 32
    names, mentions = (np.bincount(some, minlength=size * width).reshape(size, width) for some in (distinct, cells))
    return names, mentions / np.bincount(rows.indicators, minlength=size)[:, None]


def _factor(template: Template | None) -> float:
    if not isinstance(template, Feature):
        return 1.0
    is_suffix = template.attribute.startswith("suffix")
    return _DOUBTFUL ** (is_suffix + (is_suffix and template.side != "word") + (abs(template.number) > 1))


def _own_label(template: Template | None) -> str:
    """Return the type of the list or layer that a condition tests, if it is evidence for that type.

    It is not if the word beside a candidate is itself in a name, as that speaks against the candidate's bounds.
    """
    match template:
        case tree.SpanIn(source):
            return source.label or ""
        case tree.At(tree.Position(side), tree.Bracket(tree.Covered(_, source))):
            return (source.label or "") if side == "word" or source.name.endswith(side) else ""
    return ""
