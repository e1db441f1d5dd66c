"""Generates grammars whose rules give fields, and whose later phases read them and pass them on."""

from hypothesis import strategies as st

from reference.generated_grammars import POLICIES, Grammars, Trial
from reference.generated_texts import LABELS, any_text
from rulenerc.syntax import tree

FORMS = ["Ana", "eta", "Bilbo", "Ana eta", "Bilboko Ana"]
NAMES = ["kind", "note"]


def field_trials():
    def trial(draw):
        random = draw(st.randoms(use_true_random=False))
        return Trial(FieldGrammars(random, {}).with_fields(), {}, any_text(random))

    return st.composite(trial)()


class FieldGrammars(Grammars):
    def with_fields(self):
        entries = [f"{form}\tkind={number}\tnote=n" for number, form in enumerate(self.subset(FORMS, 4))]
        self.labels_of = {tree.Name("listed"): []}
        lines = [tree.Lexicon("listed", entries=tuple(entries), by="form"), self.giving_phase(first=True)]
        for _ in range(self.pick(1, 2, 3)):
            kind = self.pick("giving", "giving", "votes", "decisions")
            lines.append(self.giving_phase() if kind == "giving" else self.phase(kind))
        return tree.Grammar(tuple(lines))

    def giving_phase(self, first=False):
        name, self.result_labels = self.fresh("phase"), set()
        rules = self.some(self.giving_rule, 1, 3)
        keeps = () if first else self.some(lambda: tree.Keep(self.pick("keep", "keep all", "fill"), self.taken()), 0, 2)
        self.labels_of[tree.Name(name, layer=True)] = sorted(self.result_labels)
        return tree.Phase(name, keeps + rules, self.pick(*POLICIES))

    def giving_rule(self):
        if self.chance(0.25):
            return tree.Rule(self.fresh("rule"), self.source(), (tree.Outcome(self.label()),))
        words = tree.Capture("words", tree.Repeat(tree.Bracket(), self.pick(0, 1), 2))
        span = tree.Capture("span", self.pick(tree.Name("listed"), self.source()))
        references = [("words", None), ("words", "Case"), ("span", None), ("span", "lemma")]
        references += [("span", name) for name in NAMES] * 2 * (span.pattern.name == "listed")
        references += [("span", "kind")] * 3 * self.has_kind(span.pattern)

        def value():
            capture, name = self.pick(*references)
            formats = self.pick("", ":03", ":upper")
            template = tree.Template(f"<{{{capture}{f'.{name}' if name else ''}{formats}}}>{self.pick('', '{words}')}")
            return self.pick(tree.Reference(capture, name), template, tree.Template("constant"))

        def outcome(capture):
            return tree.Outcome(
                self.label(),
                capture,
                tuple(tree.Field(name, value()) for name in ("kind", *self.subset(NAMES[1:]) * self.chance(0.5))),
            )

        if self.chance(0.3):
            return tree.Rule(
                self.fresh("rule"), span, (outcome(None),), **{self.pick("left", "right"): tree.Context(words)}
            )
        pattern = tree.Sequence((words, span)[:: self.pick(1, -1)])
        return tree.Rule(
            self.fresh("rule"), pattern, tuple(map(outcome, self.pick([None], ["span"], ["words", "span"])))
        )

    def has_kind(self, source):
        """Tell whether the source is sure to have the field. Every rule of the first phase gives it or passes it on."""
        return source.name == "phase1"

    def label(self):
        self.result_labels.add(label := self.pick(*LABELS[:2]))
        return label
