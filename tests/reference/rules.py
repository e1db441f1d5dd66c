"""Lists the matches that the rules of a phase propose."""

from itertools import product

from reference.patterns import left_context, parses, passing_readings, right_context
from reference.policies import Match
from rulenerc.syntax import tree


def rule_matches(scope, rules):
    for (number, rule), sentence in product(enumerate(rules), scope.text.sentences):
        for start in sentence:
            for end, derivation in parses(scope, rule.pattern, start, sentence).items():
                stretches = [
                    _context(left_context, scope, rule.left, start, sentence),
                    (start, derivation),
                    _context(right_context, scope, rule.right, end, sentence),
                ]
                if None in stretches:
                    continue
                tokens, parts = _captured(stretches)
                made = [
                    ((first, last, _label(scope, outcome.label, first, last, tokens, parts)), outcome)
                    for outcome in rule.outcomes
                    if outcome.label is not tree.Special.SKIP
                    for first, last in (_runs(tokens.get(outcome.capture, [])) if outcome.capture else [(start, end)])
                ]
                spans, outcomes = tuple(span for span, _ in made), tuple(outcome for _, outcome in made)
                copying = [outcome.capture for outcome in rule.outcomes if isinstance(outcome.label, tree.Name)]
                labelled = all(label for _, _, label in spans) and all(name in tokens for name in copying if name)
                if labelled and _agree(scope, rule.agreements, tokens, stretches):
                    rank, captured = (-rule.priority, number), (tokens, parts | {None: rule.pattern})
                    yield Match(start, end, rank, rule.weight, spans, rule.name, False, outcomes, captured)


def _context(find, scope, context, at, sentence):
    if context is None:
        return at, ()
    found = find(scope, context.pattern, at, sentence)
    return (None if found else (at, ())) if context.negated else found


def _captured(stretches):
    """Map each capture that took tokens to those tokens and its pattern."""
    tokens, parts = {}, {}
    for start, derivation in stretches:
        for token, (_, captures, *_) in enumerate(derivation, start):
            for name, part in captures:
                tokens.setdefault(name, []).append(token)
                parts[name] = part
    return tokens, parts


def _runs(tokens):
    starts = sorted({token for token in tokens if token - 1 not in tokens})
    return zip(starts, sorted({token + 1 for token in tokens if token + 1 not in tokens}), strict=True)


def _label(scope, label, start, end, tokens, parts):
    if not isinstance(label, tree.Name):
        return label
    source = label
    if not label.layer and label.name not in scope.lexicons | scope.memories:
        if label.name not in tokens:
            return None
        source, start, end = parts[label.name], tokens[label.name][0], tokens[label.name][-1] + 1
    return next((found for first, last, found in scope.spans(source) if (first, last) == (start, end) and found), None)


def _agree(scope, agreements, tokens, stretches):
    names = {name for agreement in agreements for name in (agreement.left, agreement.right)}
    if not (names and names <= tokens.keys()):
        return not names
    passing = {token: own for stretch in stretches for token, own in passing_readings(*stretch).items()}

    def consistent(chosen):
        return all(
            (
                scope.value(test.left_attribute, left, chosen[left])
                == scope.value(test.right_attribute, right, chosen[right])
            )
            != test.negated
            for test in agreements
            for left, right in product(tokens[test.left], tokens[test.right])
            if left in chosen and right in chosen
        )

    choices = [{}]
    for token in sorted({token for name in names for token in tokens[name]}):
        choices = list(
            filter(consistent, (chosen | {token: reading} for chosen in choices for reading in passing[token]))
        )
    return bool(choices)
