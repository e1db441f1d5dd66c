"""Generates valid grammars, as Hypothesis strategies."""

from dataclasses import replace
from typing import NamedTuple

from hypothesis import strategies as st

from reference.generated_patterns import VALUES, Patterns
from reference.generated_texts import LABELS, LANGUAGE, any_phrase, any_text, describe
from reference.text import Text
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar
from rulenerc.syntax.tree import Special

POLICIES = [None, "all", "best", "first", "shortest", "widest", "longest"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
WEIGHTS = [1.0, 2.0, 0.5, 3.0, 0.0, -1.0]  # their sums are exact, so ties are real
# The kinds of phase that end a grammar, and those that may come before.
FOCUSES = ["rules", "captures", "agreement", "memories", "decisions", "overlaps", "tags", "sequences", "votes", "uses"]


class Trial(NamedTuple):
    grammar: tree.Grammar
    files: dict
    text: Text

    def __repr__(self):
        files = [f"--- {name}\n{text}" for name, text in self.files.items() if not name.endswith(".yaml")]
        return "\n".join(["", print_grammar(self.grammar), *files, describe(self.text)])

    def _repr_pretty_(self, printer, _):
        printer.text(repr(self))


def trials(focus):
    return st.composite(lambda draw: any_trial(draw(st.randoms(use_true_random=False)), focus))()


def any_trial(random, focus):
    files = {"xx/language.yaml": LANGUAGE}
    return Trial(Grammars(random, files).grammar(focus), files, any_text(random))


def _given_labels(statements):
    """Yield labels that a phase of decisions is sure to know: those that it lists or gives weight outright."""
    for statement in statements:
        match statement:
            case tree.Labels(labels):
                yield from set(LABELS) & set(labels)
            case tree.AddWeights(weights):
                yield from set(LABELS) & dict(weights).keys()


class Grammars(Patterns):
    def __init__(self, random, files, prefix=""):
        super().__init__(random, prefix)
        self.files = files
        self.language = None
        self.result_labels = set()

    def grammar(self, focus, language=None):
        self.language = language = language or self.pick("xx", "xx", "zz")
        lines = [tree.Language(language), *[tree.FirstReadings()] * self.chance(0.25)]
        if focus == "uses":
            lines += self.some(lambda: self.use(language), 1, 2)
        lines += self.some(self.lexicon, 0, 2) + self.some(self.let, 0, 3)
        for _ in range(self.pick(2, 3) if focus == "votes" else self.pick(0, 0, 1, 2)):
            lines.append(self.phase(self.pick("rules", "rules", "decisions")))
            lines += self.some(self.lexicon, 1, 1) if self.chance(0.1) else ()
        lines += self.some(self.memory, 1, 2) if focus == "memories" or self.chance(0.1) else ()
        lines += [self.candidates()] if focus == "overlaps" else []
        return tree.Grammar((*lines, self.phase(self.pick("rules", "votes") if focus == "uses" else focus)))

    def use(self, language):
        name = self.fresh("used")
        if self.chance(0.5):
            other = Grammars(self.random, self.files, self.pick("", name))
            other.counts = {"file": 10 * len(self.files)}
            self.files[f"{name}.grammar"] = print_grammar(other.grammar("rules"))
            self.labels_of[tree.Name(name, layer=True)] = sorted(other.result_labels)
            return tree.Use(f"{name}.grammar", name)
        other = Grammars(self.random, self.files, name)
        self.files[f"{name}.grammar"] = print_grammar(other.grammar("rules", language))
        self.labels_of |= other.labels_of
        self.lets |= other.lets
        self.macros += other.macros
        return tree.Use(f"{name}.grammar")

    def lexicon(self):
        name, labels = self.fresh("list"), set()

        def entry():
            words = any_phrase(self.random)
            label = self.pick(None, *LABELS)
            labels.update([label] if label else [])
            return ("\\" if words.split()[0] == "#" else "") + words + (f"\ttype={label}" if label else "")

        def file():
            self.files[path := f"{self.fresh('file')}.txt"] = "\n".join(self.some(entry, 1, 5))
            return path

        content = {"paths": self.some(file, 1, 2)} if self.chance(0.2) else {"entries": self.some(entry, 1, 6)}
        self.labels_of[tree.Name(name)] = sorted(labels)
        by = self.pick(
            None, "form", "lemma", "every word", "every word", "last part", *["stem"] * 2 * (self.language == "xx")
        )
        return tree.Lexicon(name, **content, by=by, ignore_case=self.chance(0.3), ignore_accents=self.chance(0.2))

    def memory(self):
        name, source = self.fresh("recalled"), self.source(layer=True)
        self.labels_of[tree.Name(name)] = self.labels(source)
        part, by = (
            self.pick("names", "last words", "first words", "acronyms"),
            self.pick(None, "every word", "last part"),
        )
        return tree.Memory(name, part, source, by=by, ignore_case=self.chance(0.2), ignore_accents=self.chance(0.2))

    def phase(self, focus):
        name, policy, over = self.fresh("phase"), self.pick(*POLICIES), None
        self.result_labels = set()
        match focus:
            case "votes":
                body, policy = self.combination(), None
            case "decisions":
                source = self.source(layer=not self.chance(0.3))
                over, body = tree.Name(source.name, source.label), self.decisions(LABELS, source)
            case "overlaps":
                source, policy = (
                    next(name for name in reversed(self.labels_of) if name.layer),
                    self.pick("best", policy),
                )
                verdict = tree.Verdict(self.pick(*LABELS, Special.SAME), self.pick(None, None, *WEIGHTS[:2]))
                exception = tree.If((tree.Branch(self.condition(source, False, False), (verdict,)),))
                over, body = tree.Name(source.name), (exception, *self.decisions(LABELS, source))
            case "tags":
                over, policy, body = tree.Name("tokens"), None, self.decisions(TAGS, None)
            case "sequences":
                over, policy, body = tree.Name("tokens"), "best", self.sequence_model()
            case "agreement":
                body = self.some(self.agreeing_rule, 1, 2)
            case _:
                body = self.some(lambda: self.rule(focus), 1, 3)
        if isinstance(body[0], tree.Rule) and self.chance(0.25):
            body = self.some(lambda: tree.Keep(self.pick("keep", "keep all", "fill"), self.taken()), 1, 2) + body
        self.result_labels.update(_given_labels(body) if over else ())
        self.labels_of[tree.Name(name, layer=True)] = sorted(self.result_labels)
        return tree.Phase(name, body, policy, over)

    def candidates(self):
        """Return a phase whose spans overlap much, some with the same bounds."""
        name, patterns = self.fresh("phase"), (tree.Repeat(tree.Bracket(), 1, 3), self.solid(self.pattern(1)))
        self.labels_of[tree.Name(name, layer=True)] = LABELS[:2]
        rules = (
            tree.Rule(self.fresh("rule"), pattern, (tree.Outcome(label),))
            for pattern, label in zip(patterns, LABELS, strict=False)
        )
        return tree.Phase(name, tuple(rules), "all")

    def taken(self):
        source = self.source()
        source = source if "recalled" in source.name else self.source(layer=True)
        self.result_labels.update(self.labels(source))
        return source

    def label(self):
        self.result_labels.add(label := self.pick(*LABELS))
        return label

    # Rules

    def rule(self, focus):
        inside, around = [] if focus == "captures" else None, []

        def context():
            negated, own = self.chance(0.3), []
            pattern = self.pattern(self.pick(1, 2), own if focus == "captures" and not negated else None)
            around.extend(own)
            return tree.Context(pattern, negated)

        pattern = self.solid(self.pattern(self.pick(1, 2, 2, 3), inside))
        left, right = (context() if self.chance(0.25) else None for _ in range(2))
        outcomes = [tree.Outcome(Special.SKIP if self.chance(0.1) else self.pick(*LABELS))]
        source = self.source()
        if self.labels(source) and self.chance(0.6 if focus == "memories" else 0.15):
            outcomes, other = [tree.Outcome(tree.Name("other"))], tree.Capture("other", source)
            match self.pick("whole", "first", "left", "right"):
                case "whole":
                    pattern, outcomes = pattern if inside else self.pick(source, pattern), [tree.Outcome(source)]
                case "first":
                    pattern = tree.Sequence((other, pattern))
                case "left":
                    left, around = tree.Context(tree.Sequence((other, self.pattern(1)))), []
                case "right":
                    right, around = tree.Context(tree.Sequence((self.pattern(1), other))), []
        if inside:
            kept = outcomes if self.chance(0.3) and outcomes[0].label is not Special.SKIP else []
            copied = [source] if self.labels(source) and self.chance(0.3) else []
            outcomes = kept + [tree.Outcome(self.pick(*copied or LABELS), name) for name in self.subset(inside)]
        for label in (outcome.label for outcome in outcomes if outcome.label is not Special.SKIP):
            self.result_labels.update([label] if isinstance(label, str) else self.labels(source))
        names = sorted({*(inside or ()), *around})
        agreements = self.some(lambda: self.agreement(names), 1, 2) if len(names) > 1 and self.chance(0.4) else ()
        priority, weight = self.pick(0, 0, 1, -1), self.pick(*WEIGHTS)
        return tree.Rule(self.fresh("rule"), pattern, tuple(outcomes), left, right, priority, weight, agreements)

    def agreeing_rule(self):
        names = self.some(lambda: self.fresh("part"), 3, 3)
        first, second, third = (tree.Capture(name, self.agreeing_part()) for name in names)
        rule = tree.Rule(self.fresh("rule"), self.solid(tree.Sequence((second, third))), (tree.Outcome(self.label()),))
        if self.chance(0.5):
            rule = replace(rule, **{self.pick("left", "right"): tree.Context(first)})
        return replace(rule, agreements=self.some(lambda: self.agreement(names[not (rule.left or rule.right) :]), 1, 3))

    def agreeing_part(self, depth=2):
        """Return a pattern that often matches, and whose brackets let only some readings pass."""

        def inner():
            return self.agreeing_part(depth - 1)

        match self.pick("bracket", "bracket", "any", *["repeat", "repeat", "choice", "both", "pair"] * bool(depth)):
            case "any":
                return self.pick(tree.Bracket(), self.pattern(1, plain=True))
            case "repeat":
                return tree.Repeat(inner(), 1, self.pick(None, 2))
            case "choice":
                return tree.Choice((inner(), inner()))
            case "both":
                return tree.Intersection(inner(), inner(), self.chance(0.4))
            case "pair":
                return tree.Sequence((inner(), inner()))
        name = self.pick("upos", "Case")
        return tree.Bracket(tree.Compare(name, self.pick("!=", "="), self.pick(*VALUES[name])), self.chance(0.15))

    def agreement(self, names):
        left, attribute = self.pick(*names), self.pick("Case", "upos", self.attribute())
        right = self.pick(*(name for name in names if name != left or self.chance(0.1)))
        return tree.Agreement(left, attribute, right, self.pick(attribute, attribute, "lemma"), self.chance(0.4))

    # Decisions

    def decisions(self, labels, source):
        listed = [*labels, *[Special.REJECT] * (bool(source) and self.chance(0.3))]
        heading = (tree.Labels(tuple(self.random.sample(listed, len(listed)))),) if self.chance(0.5) else ()
        body = self.some(lambda: self.statement(2, labels, source, tags=source is None), 1, 4)
        return heading + body + (() if source or heading else (self.mention(labels),))

    def mention(self, tags):
        """`previous` may name only tags that the phase gives."""
        return tree.ScoreTable(
            tree.Position("word", 1), "form", (tree.Row("never", tuple((tag, 1.0) for tag in tags)),)
        )

    def sequence_model(self):
        tags = tuple(self.random.sample(TAGS, len(TAGS)))
        ends = [*tags, Special.OUTSIDE]
        rows = tuple(tree.Row(key, self.weights(ends)) for key in self.subset(ends, 5))
        statements = self.some(lambda: self.statement(1, tags, None, tags=False), 1, 4)
        return (tree.Labels(tags), *statements, tree.Transitions(rows))

    def weights(self, labels):
        return tuple((label, self.pick(*WEIGHTS)) for label in self.subset(labels))

    def statement(self, depth, labels, source, tags, in_loop=False):
        """Generate decisions over the spans of `source`, or over tokens. With `tags`, they may test earlier tags."""

        def block(in_loop=in_loop):
            body = self.some(lambda: self.statement(depth - 1, labels, source, tags, in_loop), 0, 2)
            return body + ((verdict(),) if not body or self.chance(0.15) else ())

        def verdict():
            if source and self.chance(0.2):
                return tree.Verdict(Special.SAME)
            if (source or tags) and self.chance(0.2):
                return tree.Verdict(Special.REJECT)
            return tree.Verdict(self.pick(*labels), self.pick(*WEIGHTS) if source and self.chance(0.5) else None)

        def branch():
            return tree.Branch(self.joined(lambda: self.condition(source, tags, in_loop)), block())

        scored = [*labels, Special.REJECT] if source else labels
        match self.pick("add", "table", *(["if", "if", "if", "for"] if depth else [])):
            case "if":
                return tree.If(self.some(branch, 1, 2) + ((tree.Branch(None, block()),) if self.chance(0.3) else ()))
            case "for" if source and not in_loop:
                return tree.ForEachWord("each", self.pick(None, self.bracket(), *self.brackets), block(in_loop=True))
            case "table":
                position, name = self.position(in_loop), self.attribute()
                keys = [*VALUES[name], Special.ELSE, Special.OUTSIDE]
                if source and self.chance(0.2):
                    position, name = None, self.pick("size", "label")
                    keys = [*(["1", "2"] if name == "size" else self.labels(source)), Special.ELSE]
                return tree.ScoreTable(
                    position, name, tuple(tree.Row(key, self.weights(scored)) for key in self.subset(keys))
                )
        return tree.AddWeights(self.weights(scored))

    def position(self, in_loop):
        if in_loop and self.chance(0.7):
            return tree.Position("loop", "each")
        side = self.pick("word", "word", "before", "after")
        return tree.Position(side, self.pick(1, -1, 2, -2) if side == "word" else self.pick(1, 2))

    def condition(self, source, tags, in_loop):
        match self.pick("at", "at", "words", "in", "pattern", "pattern", "own", "own"):
            case "words":
                return tree.At(tree.Position("word", self.pick("any", "every")), self.bracket())
            case "in":
                return tree.SpanIn(self.source())
            case "pattern":
                relation, pattern = self.pick("matches", "follows", "precedes"), self.pattern()
                return tree.SpanPattern(relation, self.solid(pattern) if relation == "matches" else pattern)
            case "own" if tags:
                return tree.Previous(self.pick(1, 1, 2), self.subset(TAGS))
            case "own" if source and self.labels(source) and self.chance(0.5):
                return tree.SpanCompare(tree.Compare("label", "in", tree.ValueSet(self.subset(self.labels(source)))))
            case "own" if source:
                return tree.SpanCompare(self.pick(tree.Compare("size", ">", 1.0), tree.Compare("size", "=", "2")))
        return tree.At(self.position(in_loop), self.bracket())

    # Composition

    def combination(self):
        def line(aspect):
            method = self.pick("precedence", "vote", "vote")
            return tree.Combine(method, self.some(lambda: self.voter(method), 1, 4), aspect)

        return tuple(map(line, self.pick([None], ["boundaries", "types"])))

    def voter(self, method):
        source = self.taken()
        if method == "precedence":
            return tree.Voter(source)
        own = self.subset(self.labels(source)) if self.labels(source) and self.chance(0.3) else ()
        return tree.Voter(source, self.pick(*WEIGHTS[:4]), tuple((label, self.pick(*WEIGHTS[:5])) for label in own))
