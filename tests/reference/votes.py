"""Runs phases that combine layers."""

from reference.policies import greedily, overlap


def combined_spans(scope, lines):
    boundaries = next(line for line in lines if line.aspect != "types")
    spans = (_voted if boundaries.method == "vote" else _by_precedence)(scope, boundaries.voters)
    # Two lines that say the same are like one line that settles both.
    for types in (line for line in lines if (line.method, line.voters) != (boundaries.method, boundaries.voters)):
        spans = [
            (start, end, _label(scope, types.voters, (start, end), types.method) or old) for start, end, old in spans
        ]
    return spans


def _by_precedence(scope, voters):
    spans = []
    for voter in voters:
        spans += [span for span in scope.spans(voter.source) if not any(overlap(span, other) for other in spans)]
    return spans


def _ballots(scope, voter, bounds):
    """Return the labels that a layer has at those bounds, and their weights."""
    labels = [span[2] for span in scope.spans(voter.source) if span[:2] == bounds]
    return [(label, dict(voter.label_weights).get(label, voter.weight)) for label in labels]


def _voted(scope, voters):
    proposed = {span[:2] for voter in voters for span in scope.spans(voter.source)}
    support = {
        bounds: sum(max((weight for _, weight in _ballots(scope, voter, bounds)), default=0) for voter in voters)
        for bounds in proposed
    }
    winners = [bounds for bounds in proposed if support[bounds] > sum(voter.weight for voter in voters) / 2]
    winners.sort(key=lambda bounds: (-support[bounds], bounds[0], -bounds[1]))
    return [(*bounds, _label(scope, voters, bounds, "vote")) for bounds in greedily(winners)]


def _label(scope, voters, bounds, method):
    totals = {}
    for voter in voters:
        for label, weight in _ballots(scope, voter, bounds):
            totals[label] = totals.get(label, 0) + (weight if method == "vote" else 0)
    return max(totals, key=totals.get, default=None)
