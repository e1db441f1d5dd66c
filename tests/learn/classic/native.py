"""What each fitted model predicts, worked out from the model itself and never from its grammar."""

import numpy as np

from rulenerc.corpus.spans import Spans
from rulenerc.features.feature import OUT, Feature
from rulenerc.features.table import CodedValues, Extractor
from rulenerc.recognizer import Recognizer


def predictions(step, fit, tokens, rows=None):
    """A label for each of the spans, or for each token."""
    run = Recognizer(step.builder.over(tokens).program()).run(tokens)
    sources = {name: run.spans(run.source(name)).in_order() for name in step.extractor.sources}
    extractor = Extractor(tokens, step.extractor.language, sources)
    rows = Spans.each_token(tokens.size) if rows is None else rows
    labels = fit.model.labels

    def predicted():
        numbers = _METHODS[step.method](fit.estimator, extractor.table(step.features, rows), step, tokens)
        found = np.array(labels, object)[numbers]
        if step.instances:
            table = extractor.table([test.feature for test in step.instances.discard_tests])
            passes = [
                [cell in values for cell in table[feature].texts()] for feature, values in step.instances.discard_tests
            ]
            found[np.all(passes, axis=0)] = "O"
        return found.tolist()

    found = predicted()
    # Tagging from left to right is the one labelling that stays the same when it is read as the previous tags.
    while any(feature.side == "previous" for feature in step.features):
        tags = sorted(set(found))
        extractor.previous = CodedValues(np.array(list(map(tags.index, found)), np.int32), tuple(tags))
        if found == (found := predicted()):
            break
    return found


def _rows(cells):
    return [
        dict(zip(cells, row, strict=True)) for row in zip(*(coded.texts() for coded in cells.values()), strict=True)
    ]


def _c45(root, cells, step, _):
    def shares(node, row):
        if node.feature and row[node.feature] == OUT and step.examples.is_unknown(node.feature):
            return sum(child.cases / node.cases * shares(child, row) for _, child in node.branches)
        taken = (child for values, child in node.branches if row[node.feature] in values)
        return shares(child, row) if (child := next(taken, None)) else node.counts / node.cases

    return [shares(root, row).round(9).argmax() for row in _rows(cells)]


def _trie_hmm(estimator, cells, _, tokens):
    every, steps = estimator

    def weights(row):
        own = next(each for each in every if all(row[Feature(name, "word", 1)] == v for name, v in each.casing))
        total = own.root.copy()
        for levels, nodes in own.tries:
            path = [nodes[key] for key in enumerate(map(row.get, levels), 1) if key in nodes]
            total += path[-1] if path else 0
        return total

    scores = np.array(list(map(weights, _rows(cells))))
    if steps is None:
        return scores.argmax(axis=1)
    return [tag for sentence in np.split(scores, tokens.sentences[1:-1]) for tag in _viterbi(sentence, steps)]


def _viterbi(scores, steps):
    totals = [scores[0] + steps[-1, :-1]]
    for row in scores[1:]:
        totals.append(row + (totals[-1][:, None] + steps[:-1, :-1]).max(axis=0))
    path = [-1]
    for total in reversed(totals):
        path.append((total + steps[:-1, path[-1]]).argmax())
    return path[:0:-1]


def _boosted(estimator, cells, *_):
    encoding, booster = estimator
    return booster.predict(encoding.matrix(cells), raw_score=True, num_threads=1).argmax(axis=1)


_METHODS = {
    "c45": _c45,
    "naive-bayes": lambda estimator, cells, *_: estimator[1].predict(estimator[0].numbers(cells)),
    "svm": lambda estimator, cells, *_: estimator[1].predict(estimator[0].matrix(cells)),
    "adaboost": _boosted,
    "boosted-trees": _boosted,
    "trie-hmm": _trie_hmm,
}
