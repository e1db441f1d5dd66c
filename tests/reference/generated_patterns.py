"""Generates valid tests and patterns over the names declared so far. Simple choices come first, for shrinking."""

from reference.generated_texts import FEATURES, LABELS, WORDS, any_form, any_phrase, chance, some
from rulenerc.syntax import tree
from rulenerc.syntax.tree import Special

VALUES = {
    "upos": ["PROPN", "NOUN", "ADJ", Special.NONE],
    **{name: [*values, Special.NONE] for name, values in FEATURES.items()},
    "form": list(WORDS), "lemma": ["Ana", "Bilbo", "bil#bo", Special.NONE], "xpos": ["N", Special.NONE],
    "lower": ["eta", "eı", "bilbo"], "prefix2": ["an", "a", "bi"], "suffix3": ["ren", "ana", "a"],
    "stem": ["An", "Bilbo", "EI", "ako"], "ending": ["a", "ko", "aren", "-ren", Special.NONE],
    "length": ["1", "3", "5"], "shape": ["Xx", "x", "X-x", "9.9"], "quote": ["open", "close", Special.NONE],
    "capitalized": ["yes", "no"], "feats": ["Case=Gen", Special.NONE], "gaz": ["NOTAG", "list1", "list1+list2"],
    "deprel": ["nsubj", Special.NONE], "misc.SpaceAfter": ["No", Special.NONE], "parent.upos": ["PROPN", Special.NONE],
    "parent.parent.lemma": ["Ana", "bilbo", Special.NONE], "parent.capitalized": ["yes", "no"],
    "parent.initial": ["yes", "no"], "parent.gaz": ["NOTAG", "list1", Special.NONE],
}  # fmt: skip
FLAGS = ["capitalized", "allcaps", "lemma_capitalized", "lemma_allcaps", "initial", "headline", "seen_lower"]
REGEXES = [r"\p{Lu}.*", "an.*", "B|.*ko", r"\d+", "[GP].+"]
REPEATS = [(0, 1), (1, None), (0, None), (1, None), (2, 2), (2, None), (1, 3), (0, 2), (0, 0)]


class Patterns:
    def __init__(self, random, prefix=""):
        self.random, self.prefix = random, prefix
        self.counts = {}
        self.sets, self.brackets, self.lets, self.macros = [], [], {}, []
        self.labels_of = {tree.Name("input", layer=True): LABELS}  # every source

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return chance(self.random, probability)

    def some(self, make, least, most):
        return some(self.random, make, least, most)

    def subset(self, options, most=3):
        return tuple(dict.fromkeys(self.some(lambda: self.pick(*options), 1, most)))

    def fresh(self, kind):
        self.counts[kind] = self.counts.get(kind, 0) + 1
        return f"{self.prefix}{kind}{self.counts[kind]}"

    def source(self, layer=False):
        name = self.pick(*(name for name in reversed(self.labels_of) if name.layer or not layer))
        labels = self.labels_of[name]
        return tree.Name(name.name, self.pick(*labels), name.layer) if labels and self.chance(0.2) else name

    def labels(self, source):
        return [source.label] if source.label else self.labels_of[source]

    def attribute(self):
        return self.pick(*list(VALUES)[: len(VALUES) if self.chance(0.5) else 2])

    def joined(self, leaf, depth=2):
        if not depth or not self.chance(0.35):
            return leaf()
        kind = self.pick(tree.Not, tree.And, tree.Or)
        if kind is tree.Not:
            return kind(self.joined(leaf, depth - 1))
        return kind(self.some(lambda: self.joined(leaf, depth - 1), 2, 3))

    def test(self):
        name = self.attribute()
        match self.pick("flag", "=", "!=", "!=", "in", "not in", "named", "source", "rare"):
            case "=" | "!=" as operator:
                return tree.Compare(name, operator, self.pick(*VALUES[name]))
            case "in" | "not in" as operator if self.sets and name == "upos":
                return tree.Compare(name, operator, self.pick(*self.sets))
            case "in" | "not in" as operator:
                return tree.Compare(name, operator, tree.ValueSet(self.subset(VALUES[name])))
            case "named" if self.brackets:
                return self.pick(*self.brackets)
            case "source":
                return tree.Covered(self.pick("in", "starts", "ends"), self.source())
            case "rare":
                return self.pick(
                    tree.Compare("Mood", "has", self.pick("Cnd", "Pot")),
                    tree.Compare("gaz", "has", "list1"),
                    tree.Compare(name, "~", tree.Regex(self.pick(*REGEXES), self.chance(0.5))),
                    tree.Compare(
                        self.pick("length", "form"), self.pick("<", "<=", ">", ">="), self.pick(3.0, 3.5, 12.0)
                    ),
                )
        return tree.Name(self.pick(*FLAGS) if self.chance(0.5) else FLAGS[0])

    def bracket(self):
        return tree.Bracket(self.joined(self.test), self.chance(0.15)) if self.chance(0.8) else tree.Bracket()

    def pattern(self, depth=2, captures=None, plain=False):
        """Return a pattern, and add its captures to `captures`. A plain one may stand in an intersection."""

        def inner():
            return self.pattern(depth - 1, captures, plain)

        if captures is not None and self.chance(0.35):
            captures.append(name := self.pick(*captures) if captures and self.chance(0.2) else self.fresh("part"))
            return tree.Capture(name, self.pattern(depth, captures, plain))
        nested = ["repeat", "sequence"] * 3 + ["choice", "choice", "intersection", "intersection"]
        match self.pick("bracket", "bracket", "form", "source", "let", "edge", *(nested if depth > 0 else ())):
            case "form":
                return tree.Form(any_phrase(self.random) if self.chance(0.3) else any_form(self.random))
            case "source":
                return self.source()
            case "let" | "edge" if self.macros and depth > 0:
                # In a sequence, no parentheses stand around the call alone.
                return tree.Sequence((tree.Call(self.pick(*self.macros), arguments=(inner(), inner())), self.bracket()))
            case "let" if self.lets:
                return self.pick(*self.lets)
            case "edge" if not plain:
                return tree.Edge(self.pick("^", "$"))
            case "repeat":
                return tree.Repeat(inner(), *self.pick(*REPEATS))
            case "sequence":
                return tree.Sequence(self.some(inner, 2, 3))
            case "choice":
                return tree.Choice(self.some(inner, 2, 3))
            case "intersection":
                sides = self.some(lambda: self.pattern(depth - 1, plain=True), 2, 2)
                return tree.Intersection(*sides, self.chance(0.5))
        return self.bracket()

    def solid(self, pattern):
        """Return the pattern, lengthened if it could match without a token."""
        if not self.can_be_empty(pattern):
            return pattern
        return tree.Sequence((pattern, self.bracket())[:: self.pick(1, -1)])

    def can_be_empty(self, pattern):
        match pattern:
            case tree.Repeat(inner, least):
                return not least or self.can_be_empty(inner)
            case tree.Capture(_, inner) | tree.Intersection(inner):
                return self.can_be_empty(inner)
            case tree.Sequence(parts):
                return all(map(self.can_be_empty, parts))
            case tree.Choice(parts):
                return any(map(self.can_be_empty, parts))
            case tree.Call():
                return True
            case tree.Name() if pattern in self.lets:
                return self.can_be_empty(self.lets[pattern])
        return isinstance(pattern, tree.Edge)

    def let(self):
        name = tree.Name(self.fresh("named"))
        match self.pick("bracket", "pattern", "set", "macro"):
            case "macro":
                first, second = tree.Name("X"), tree.Repeat(tree.Name("Y"), *self.pick(*REPEATS[:2]))
                body = self.pick(tree.Sequence, tree.Choice)((first, self.pattern(1, plain=True), second))
                self.macros.append(name.name)
                return tree.Let(name.name, body, ("X", "Y"))
            case "bracket":
                self.lets[name] = value = self.bracket()
                self.brackets += [] if value.every else [name]
            case "pattern":
                self.lets[name] = value = self.pattern(plain=True)
            case "set":
                included = [tree.SetMember(other.name) for other in self.sets]
                for member in included:
                    member.quoted = False
                value = tree.ValueSet(self.subset([*included, *VALUES["upos"]]))
                self.sets.append(name)
        return tree.Let(name.name, value)
