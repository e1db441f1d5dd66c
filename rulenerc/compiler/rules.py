"""Compiles a phase of rules."""

from __future__ import annotations

from rulenerc.compiler import program
from rulenerc.compiler.decisions.source_map import SourceMap
from rulenerc.compiler.patterns import expressions, formulas
from rulenerc.compiler.patterns.automata import Guarded, automaton_of, context_formula, lay_out
from rulenerc.compiler.patterns.brackets import compile_brackets
from rulenerc.compiler.patterns.lower import Captured, Lowering
from rulenerc.compiler.patterns.positions import Positions
from rulenerc.compiler.program import NONE
from rulenerc.compiler.scope import Scope, SpanSourceInfo
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree


class PhaseOutput:
    """What can be said of a phase's layer while it is compiled."""

    def __init__(self, overlapping: bool) -> None:
        self.labels: dict[str, Location] = {}
        self.any_label = False
        self.overlapping = overlapping
        self.source_map = SourceMap.empty()

    def add(self, label: str, at: Location) -> None:
        if not label:
            raise error("a label cannot be empty", at)
        self.labels.setdefault(label, at)

    def include(self, supply: SpanSourceInfo, at: Location) -> None:
        self.labels = dict.fromkeys(sorted(supply.labels), at) | self.labels
        self.any_label |= supply.any_label


def compile_rules(phase: tree.Phase, scope: Scope) -> tuple[program.RulePhase, PhaseOutput]:
    output = PhaseOutput(phase.policy == "all")
    keeps = _keeps([item for item in phase.body if isinstance(item, tree.Keep)], scope, output)
    filled = (formulas.Atom("cover", keep.source, program.COVERED) for keep in keeps if keep.mode == "fill")
    in_gaps = formulas.negation(formulas.any_of(*filled))
    listed = [item for item in phase.body if isinstance(item, tree.Rule)]
    _check_names(listed, scope)
    positions, rules, guarded = Positions(), [], []
    for rule in sorted(listed, key=lambda rule: -rule.priority):
        with scope.assembly.collecting_errors(rule):
            compiler = _RuleCompiler(rule, scope, output)
            guarded.append(compiler.guarded(positions)._replace(each=in_gaps))
            rules.append(compiler.compiled())
        if positions.exhausted:
            break
    automaton = lay_out(positions, guarded) if len(rules) == len(listed) else automaton_of([])
    return program.RulePhase(phase.name, phase.policy or "longest", rules, automaton, keeps), output


def _keeps(lines: list[tree.Keep], scope: Scope, output: PhaseOutput) -> list[program.Keep]:
    keeps: list[program.Keep] = []
    for line in lines:
        supply = scope.supply(line.source, layer_first=True)
        if supply.source.kind == "lexicon":
            raise error("only a layer or a memory can be kept", line.source.at, "match the lexicon with a rule")
        output.include(supply, line.source.at)
        second_fill = line.mode == "fill" and any(keep.mode == "fill" for keep in keeps)
        output.overlapping |= line.mode == "keep all" or supply.longest is not None or second_fill
        keeps.append(program.Keep(line.mode, supply.source))
    return keeps


def _check_names(rules: list[tree.Rule], scope: Scope) -> None:
    seen: dict[str, tree.Rule] = {}
    for rule in rules:
        with scope.assembly.collecting_errors(rule):
            if rule.name in seen:
                raise error(
                    f"this phase already has a rule '{rule.name}'", rule.at, f"see line {seen[rule.name].at.line}"
                )
            seen[rule.name] = rule


class _RuleCompiler:
    def __init__(self, rule: tree.Rule, scope: Scope, output: PhaseOutput) -> None:
        self._rule, self._scope, self._output = rule, scope, output
        self._patterns: dict[str, expressions.Pattern] = {}
        self._declared: dict[str, tuple[str, Captured]] = {}
        self._used: dict[str, int] = {}
        for side, context in (("left", rule.left), ("match", tree.Context(rule.pattern)), ("right", rule.right)):
            if context is not None:
                lowering = Lowering()
                self._patterns[side] = lowering.pattern(context.pattern, scope)
                for name, captured in () if context.negated else lowering.captures.items():
                    if self._declared.setdefault(name, (side, captured))[0] != side:
                        raise error(f"the capture '{name}' stands both in the match and in a context", rule.at)

    def guarded(self, positions: Positions) -> Guarded:
        fragment = positions.add(self._patterns["match"])
        if fragment.empty:
            hint = "make some part required, with + for * or without ?"
            raise error(f"the rule '{self._rule.name}' can match nothing at all", self._rule.at, hint)
        first, last = (
            formulas.TRUE if context is None else context_formula(self._patterns[side], side, context.negated)
            for side, context in (("left", self._rule.left), ("right", self._rule.right))
        )
        return Guarded(fragment, len(positions.guards), first, last)

    def compiled(self) -> program.Rule:
        rule = self._rule
        wanted = [outcome for outcome in rule.outcomes if outcome.label is not tree.Special.SKIP]
        if wanted and len(wanted) < len(rule.outcomes):
            raise error("'skip' cannot stand beside other outcomes", rule.outcomes[0].at)
        outcomes = [self._outcome(outcome) for outcome in wanted]
        self._output.overlapping |= self._may_overlap(outcomes)
        agreements = [
            program.Agreement(
                self._capture(test.left, test.at), self._scope.attribute(test.left_attribute, test.at),
                self._capture(test.right, test.at), self._scope.attribute(test.right_attribute, test.at), test.negated,
            )
            for test in rule.agreements
        ]  # fmt: skip
        captures = [program.Capture(self._declared[name][0], self._declared[name][1].parts) for name in self._used]
        left, right = (
            automaton_of([self._patterns[side]]) if any(capture.side == side for capture in captures) else None
            for side in ("left", "right")
        )
        origin = self._scope.assembly.origin(rule.name, rule.at)
        compared = {captures[number].side for test in agreements for number in (test.left, test.right)}
        brackets = [(side, compile_brackets(self._patterns[side])) for side in sorted(compared)]
        return program.Rule(origin, rule.weight, outcomes, captures, agreements, left, right, brackets)

    def _may_overlap(self, outcomes: list[program.Outcome]) -> bool:
        if len(outcomes) > 1 and any(outcome.capture == NONE for outcome in outcomes):
            return True
        names = [list(self._used)[outcome.capture] for outcome in outcomes if outcome.capture != NONE]
        parts = [part for name in names for part in set(self._declared[name][1].parts)]
        return len(set(parts)) < len(parts)

    def _capture(self, name: str, at: Location) -> int:
        if name not in self._declared:
            hint = did_you_mean(name, self._declared, f"capture a part of the pattern: {name}:[…]")
            raise error(f"this rule has no capture '{name}'", at, hint)
        return self._used.setdefault(name, len(self._used))

    def _outcome(self, outcome: tree.Outcome) -> program.Outcome:
        capture = NONE if outcome.capture is None else self._capture(outcome.capture, outcome.at)
        if outcome.capture is not None and self._declared[outcome.capture][0] != "match":
            raise error(f"'{outcome.capture}' stands in the context, so it cannot be labelled", outcome.at)
        label = outcome.label
        if not isinstance(label, tree.Name):
            self._output.add(str(label), outcome.at)
            return program.Outcome(capture, str(label))
        if label.name in self._declared and not label.layer and label.label is None:
            model, (supply, *others) = self._capture(label.name, label.at), self._declared[label.name][1].supplies
            if supply is None or any(other != supply for other in others):
                hint = f"capture one lexicon, memory or layer: {label.name}:@layer"
                raise error(f"'{label.name}' has no label to copy", label.at, hint)
        else:
            model, supply = capture, self._scope.supply(label)
        if not (supply.labels or supply.any_label):
            raise error(f"'{label.name}' has no label to copy", label.at, "give its entries a type=… field")
        self._output.include(supply, label.at)
        return program.Outcome(capture, None, supply.source, model)
