"""The registry of the learners that `--method` can name.

To add one, write a module with a function `fit(examples, hyperparameters)` that returns a `FittedModel`, and give it
a line in `LEARNERS`. `linear.py` is a short example. The commands, votes and experiments then offer it, and
`tests/learn/classic/test_exactness.py` checks that its grammar predicts what the fitted model does.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rulenerc.features.feature import Feature
from rulenerc.learn.classic import boosting, linear, trie_hmm
from rulenerc.learn.classic.c45 import learner as c45
from rulenerc.learn.classic.examples import Examples, FittedModel, Hyperparameters


class Method(NamedTuple):
    """A learning algorithm, and what the code around it must know about it."""

    fit: Callable[[Examples, Hyperparameters], FittedModel]
    hyperparameters: tuple[str, ...] = ()  # the fields of Hyperparameters that it reads, apart from the seed
    # For a method that ignores the user's attributes and lists: its features, given whether the rows are tokens.
    own_features: Callable[[bool], list[Feature]] | None = None
    gives_scores: bool = True  # if not, overlapping spans cannot be ranked, and the longest wins


C45 = "c45"
LEARNERS = {
    C45: Method(c45.fit, ("max_nodes", "confidence", "min_cases", "subsets"), gives_scores=False),
    "naive-bayes": Method(linear.fit_naive_bayes),
    "svm": Method(linear.fit_svm, ("cost",)),
    "adaboost": Method(boosting.fit_adaboost, ("rounds", "depth", "previous_tags")),
    "boosted-trees": Method(boosting.fit_boosted_trees, ("rounds", "depth")),
    "trie-hmm": Method(trie_hmm.fit, own_features=trie_hmm.features),
}
VOTE = "vote"  # combines learners and grammars, and fits nothing itself
METHODS = (*LEARNERS, VOTE)


def has_own_features(name: str) -> bool:
    """Return whether this is the name of a learner that ignores the user's attributes and lists."""
    return name in LEARNERS and LEARNERS[name].own_features is not None
