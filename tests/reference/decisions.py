"""Runs phases of decisions, over spans and over tokens."""

from functools import cache

from reference.patterns import as_tested, compares, left_context, logic, parses, passes, right_context
from reference.policies import Match
from rulenerc.syntax import tree
from rulenerc.syntax.tree import Special


def decided_matches(scope, phase):
    if phase.over == tree.Name("tokens"):
        tag = _heaviest_tags if phase.policy == "best" else _tags
        spans = [span for sentence in scope.text.sentences for span in _decode(tag(scope, phase, sentence), sentence)]
        return [Match(span[0], span[1], (), 1.0, (span,)) for span in spans]
    source = phase.over if phase.over.name in scope.lexicons | scope.memories else _layer(phase.over)
    matches = []
    for start, end, old in scope.spans(source):
        label, score = _Case(scope, range(start, end), old).decide(phase)
        if label not in (Special.REJECT, None):
            outranks, score = score is None, 1.0 if score is None else score
            rank = not outranks, -score
            matches.append(Match(start, end, rank, score, ((start, end, label),), outranks=outranks))
    return sorted(matches, key=lambda match: match.spans)  # the label settles what the policy leaves tied


def _layer(name):
    return tree.Name(name.name, name.label, layer=True)


def _competitors(phase):
    """Return the labels in the order that settles ties."""

    def mentioned(statements):
        for statement in statements:
            match statement:
                case tree.Verdict(str(label)):
                    yield label
                case tree.AddWeights(weights) | tree.Row(_, weights):
                    yield from (label for label, _ in weights)
                case (
                    tree.If(inner)
                    | tree.Branch(_, inner)
                    | tree.ForEachWord(_, _, inner)
                    | tree.ScoreTable(_, _, inner)
                ):
                    yield from mentioned(inner)
                case tree.Transitions(rows):
                    yield from (tag for row in rows for tag in (row.key, *dict(row.weights)) if isinstance(tag, str))

    listed = [label for item in phase.body if isinstance(item, tree.Labels) for label in item.labels]
    labels = [*listed, *mentioned(phase.body)]
    return [*labels, "O"] if phase.over == tree.Name("tokens") else labels


class _Case:
    """One span, and the weights that it has got."""

    def __init__(self, scope, span, label=None, earlier_tags=()):
        self.scope, self.span, self.label, self.earlier_tags = scope, span, label, earlier_tags
        self.sentence = scope.text.sentence_of[span.start]
        self.weights = {}
        self.word = None  # of the loop

    def decide(self, phase):
        """Return the label and the score, which is None for a verdict without a weight."""
        if verdict := self.run(phase.body):
            return self.label if verdict.label is Special.SAME else verdict.label, verdict.weight
        if not self.weights:
            return Special.REJECT, 0.0
        label = max(_competitors(phase), key=lambda label: self.weights.get(label, 0.0))
        return label, self.weights.get(label, 0.0) - self.weights.get(Special.REJECT, 0.0)

    def run(self, statements):
        """Run statements, and return the verdict if one is reached."""
        return next(filter(None, map(self._step, statements)), None)

    def _step(self, statement):
        match statement:
            case tree.Verdict():
                return statement
            case tree.AddWeights(weights):
                self._add(weights)
            case tree.If(branches):
                taken = (arm.body for arm in branches if arm.condition is None or logic(arm.condition, self._holds))
                return self.run(next(taken, ()))
            case tree.ForEachWord(_, limit, body):
                passing = [token for token in self.span[:-1] if limit and passes(self.scope, limit, token)]
                for word in range(passing[-1] + 1 if passing else self.span.start, self.span.stop):
                    self.word = word
                    if verdict := self.run(body):
                        return verdict
            case tree.ScoreTable(position, name, rows):
                table = {as_tested(self.scope, name, row.key): row.weights for row in reversed(rows)}
                key = self._key(position, name)
                self._add(table.get(key, () if key is Special.OUTSIDE else table.get(Special.ELSE, ())))
        return None

    def _add(self, weights):
        for label, weight in weights:
            self.weights[label] = self.weights.get(label, 0.0) + weight

    def _key(self, position, name):
        if position is None:
            return self._own(name) or Special.NONE
        if (token := self._token(position)) is None:
            return Special.OUTSIDE
        return self.scope.value(name, token, self.scope.text.words[token].readings[0]) or Special.NONE

    def _own(self, name):
        return str(len(self.span)) if name == "size" else self.label

    def _token(self, position):
        match position:
            case tree.Position("loop"):
                return self.word
            case tree.Position("word", index):
                token, within = self.span.start + index - 1 if index > 0 else self.span.stop + index, self.span
            case tree.Position("before", index):
                token, within = self.span.start - index, self.sentence
            case tree.Position("after", index):
                token, within = self.span.stop - 1 + index, self.sentence
        return token if token in within else None

    def _holds(self, condition):
        scope, start, end = self.scope, self.span.start, self.span.stop
        match condition:
            case tree.At(tree.Position("word", "any" | "every" as which), bracket):
                return (any if which == "any" else all)(passes(scope, bracket, token) for token in self.span)
            case tree.At(position, bracket):
                return self._token(position) is not None and passes(scope, bracket, self._token(position))
            case tree.SpanIn(source):
                return any(span[:2] == (start, end) for span in scope.spans(source))
            case tree.SpanPattern("matches", pattern):
                return end in parses(scope, pattern, start, self.sentence)
            case tree.SpanPattern("follows", pattern):
                return left_context(scope, pattern, start, self.sentence) is not None
            case tree.SpanPattern("precedes", pattern):
                return right_context(scope, pattern, end, self.sentence) is not None
            case tree.SpanCompare(test):
                return compares(scope, test, self._own(test.attribute))
            case tree.Previous(distance, tags):
                return distance <= len(self.earlier_tags) and self.earlier_tags[-distance] in tags
        raise AssertionError(condition)


def _tags(scope, phase, sentence):
    tags = []
    for token in sentence:
        tag, _ = _Case(scope, range(token, token + 1), earlier_tags=tags).decide(phase)
        tags.append("O" if tag is Special.REJECT else tag)
    return tags


def _heaviest_tags(scope, phase, sentence):
    rows = [row for item in phase.body if isinstance(item, tree.Transitions) for row in item.rows]

    def transition(source, target):
        return sum(weight for row in rows if row.key == source for tag, weight in row.weights if tag == target)

    @cache
    def heaviest(token, following):
        """Return the weight and the tags of the best path up to a token. Ties are settled from the end."""
        if token < sentence.start:
            return transition(Special.OUTSIDE, following), []
        case = _Case(scope, range(token, token + 1))
        verdict = case.run(phase.body)
        options = []
        for tag in [verdict.label] if verdict else _competitors(phase):
            weight, earlier = heaviest(token - 1, tag)
            options.append((weight + case.weights.get(tag, 0.0) + transition(tag, following), [*earlier, tag]))
        return max(options, key=lambda option: option[0])

    return heaviest(sentence[-1], Special.OUTSIDE)[1]


def _decode(tags, sentence):
    spans = []
    for token, tag in zip(sentence, tags, strict=True):
        if tag.startswith("I-") and spans and spans[-1][1:] == (token, tag[2:]):
            spans[-1] = (spans[-1][0], token + 1, tag[2:])
        elif tag != "O":
            spans.append((token, token + 1, tag[2:]))
    return spans
