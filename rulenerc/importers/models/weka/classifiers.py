"""Finds the one model in what Weka's command line or its Explorer prints.

Many of Weka's classifiers print other models inside their own, and predict something else than those do. So a
model is read only where nothing but known remarks comes before it, and no other model after it.
"""

from __future__ import annotations

import re

from rulenerc.diagnostics import RulenercError
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.recount import COUNTS_FOR_UNKNOWNS, TrainingTable, labels_of, meets_unknowns
from rulenerc.importers.models.weka import ensembles, rules, trees
from rulenerc.importers.models.weka.printout import Printout, WekaOptions
from rulenerc.models.model import Model

SUPPORTED = "J48, REPTree, DecisionStump, JRip, PART, AdaBoostM1 and Bagging"
_HEADINGS = "|".join((trees.HEADING, ensembles.BOOSTING, ensembles.BAGGING, rules.JRIP, rules.PART))
_EXPLORER_MODEL = r"=== Classifier model.*"
_EVALUATION = r"Time taken to build model: .*|=== (?:Error on (?:training|test) data|Run information) ==="
SIGNATURE = re.compile(rf"^[ \t]*(?:{_HEADINGS}|{_EXPLORER_MODEL}|{_EVALUATION})[ \t]*$", re.MULTILINE)
# Comments, a copied command, and what Java and Weka say as they start.
_REMARK = r"(?:[#%$>]|```|.*\bjava .*weka|Picked up |\[warning\]|W(?:arning|ARNING)\b|Trying to add |---Register).*"
# The classifiers whose first line does not begin with their name.
_NAMES_BY_OPENING = {
    "Random forest": "RandomForest",
    "Classification via Regression": "ClassificationViaRegression",
    "Cross-validated Parameter selection": "CVParameterSelection",
    "Threshold Selector": "ThresholdSelector",
    "FilteredClassifier": "FilteredClassifier",
    "Regression by discretization": "RegressionByDiscretization",
    "Vote combines": "Vote or Dagging",
    "Bagging with": "Bagging of a later version than 3.6",
    "Naive Bayes": "NaiveBayes",
}


def read(lines: list[str], binding: Binding) -> Model:
    """Read the model in Weka's output, and refuse any other after it."""
    printout = Printout(lines, binding)
    model = _model(printout, _preamble(printout))
    while printout.peek():
        if re.fullmatch(rf"{_HEADINGS}|{_EXPLORER_MODEL}|(?:Options|Scheme):.*", printout.take()):
            hint = "put each model in a separate file; for an ensemble, give all that Weka printed, from 'Options:' on"
            raise binding.error("another of Weka's models begins here", hint)
    return model


def _preamble(printout: Printout) -> WekaOptions:
    """Skip what precedes the model, and return the options that it was trained with."""
    words: list[str] = []
    while True:
        if printout.take_if("=== Run information ==="):
            for line in printout.until(_EXPLORER_MODEL, "=== Classifier model"):
                words = line.split()[1:] if line.startswith("Scheme:") else words
        elif found := printout.take_if(r"(?:Options|Scheme):(.*)"):
            words = found[1].split()
        elif not printout.take_if(f"{_REMARK}|{_EXPLORER_MODEL}"):
            return WekaOptions(tuple(words))


def _model(printout: Printout, options: WekaOptions) -> Model:
    if heading := printout.take_if(trees.HEADING):
        return _single_tree(trees.read_tree(heading, printout, options), printout.binding)
    if heading := printout.take_if(ensembles.BOOSTING):
        return ensembles.read_boosting(printout, options, single=bool(heading[1]))
    if printout.take_if(ensembles.BAGGING):
        return ensembles.read_bagging(printout, options)
    if printout.take_if(rules.JRIP):
        return rules.read_jrip(printout)
    if printout.take_if(rules.PART):
        return rules.read_part(printout)
    raise _unsupported(printout.take("the model is missing"), printout.binding)


def _single_tree(tree: trees.WekaTree | trees.Stump, binding: Binding) -> Model:
    labels, root = labels_of(tree.leaves, binding), tree.printed
    if meets_unknowns(root, tree.leaves, binding) and tree.needs_counts:
        table = TrainingTable(binding, labels, COUNTS_FOR_UNKNOWNS)
        root = tree.verdicts(table, table.sample)
    return Model(labels, root, description=f"Weka {tree.name} tree with {len(tree.leaves):,} leaves")


def _unsupported(line: str, binding: Binding) -> RulenercError:
    if re.fullmatch(_EVALUATION, line) or line.startswith("==="):
        return binding.error(
            "Weka's output contains no model", "train without -o, or tick 'Output model' in the Explorer"
        )
    name = next((name for opening, name in _NAMES_BY_OPENING.items() if line.startswith(opening)), None)
    hint = f"compile reads {SUPPORTED}; if this line is not part of the model, delete it"
    what = f"Weka's {name}" if name else f"Weka's model '{line[:70].rstrip(':')}'"
    return binding.error(f"{what} cannot be compiled", hint, line[:200])
