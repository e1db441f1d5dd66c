"""Compiles a phase of rules to one automaton, in which each rule is a pattern.

A rule's contexts become extra tests on the first and the last token of its match. Captures, agreement and copied
labels are left out of the automaton: the engine works them out afterwards, for the spans that matched.
"""

from __future__ import annotations

from rulenerc.compiler import program
from rulenerc.compiler.decisions.source_map import SourceMap
from rulenerc.compiler.fields import Captured, FieldCompiler, sole_sources, sources_within
from rulenerc.compiler.patterns import expressions, formulas
from rulenerc.compiler.patterns.atoms import CoveredBy
from rulenerc.compiler.patterns.automata import GuardedPattern, automaton_of, build_automaton, context_formula
from rulenerc.compiler.patterns.brackets import compile_brackets
from rulenerc.compiler.patterns.lower import CaptureInfo, Lowering
from rulenerc.compiler.patterns.positions import Positions
from rulenerc.compiler.program import NONE, KeepMode, Policy, Side, SourceKind
from rulenerc.compiler.scope import Scope, SpanSourceInfo
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants

LAZY_REPEAT_HINT = (
    "'+?' and '*?' are not lazy here, and both mean '*'; for the shortest match, write: phase NAME: shortest"
)


class PhaseOutput:
    """What is known of a phase's layer at compile time: its labels, and whether its spans may overlap."""

    def __init__(self, overlapping: bool) -> None:
        self.labels: dict[str, Location] = {}
        self.any_label = False  # whether it may have the input's labels too
        self.overlapping = overlapping
        self.source_map = SourceMap.empty()

    def add(self, label: str, at: Location) -> None:
        """Record that the phase can give this label."""
        if not label:
            raise error("a label cannot be empty", at)
        self.labels.setdefault(label, at)

    def include(self, info: SpanSourceInfo, at: Location) -> None:
        """Record that the phase can give every label of a source."""
        self.labels = dict.fromkeys(sorted(info.labels), at) | self.labels
        self.any_label |= info.any_label


def ranked_rules(phase: tree.Phase) -> list[tree.Rule]:
    """Return a phase's rules, the highest priority first, and otherwise as they were written."""
    return sorted((item for item in phase.body if isinstance(item, tree.Rule)), key=lambda rule: -rule.priority)


def compile_rules(phase: tree.Phase, scope: Scope) -> tuple[program.RulePhase, PhaseOutput]:
    """Compile a phase of `rule`, `keep` and `fill` lines."""
    policy = Policy(phase.policy or Policy.LONGEST)
    output = PhaseOutput(overlapping=policy is Policy.ALL)
    keeps = _keeps([item for item in phase.body if isinstance(item, tree.Keep)], scope, output)
    filled = (CoveredBy(keep.source, program.COVERED) for keep in keeps if keep.mode is KeepMode.FILL)
    in_gaps = formulas.negation(formulas.any_of(*filled))
    listed = [item for item in phase.body if isinstance(item, tree.Rule)]
    _check_names(listed, scope)
    positions, rules, guarded = Positions(), [], []
    for rule in ranked_rules(phase):
        with scope.builder.collecting_errors(rule):
            compiler = _RuleCompiler(rule, scope, output)
            guarded.append(compiler.guarded(positions)._replace(each=in_gaps))
            rules.append(compiler.compiled())
        if positions.exhausted:
            break
    automaton = build_automaton(positions, guarded) if len(rules) == len(listed) else automaton_of([])
    return program.RulePhase(phase.name, policy, tuple(rules), automaton, tuple(keeps)), output


def looks_lazy(node: tree.Node) -> bool:
    """Tell whether the node is what `A+?` or `A*?` parses to: an optional repeat."""
    is_optional = isinstance(node, tree.Repeat) and (node.minimum, node.maximum) == (0, 1)
    return is_optional and isinstance(inner := getattr(node, "pattern", None), tree.Repeat) and inner.maximum is None


def _keeps(lines: list[tree.Keep], scope: Scope, output: PhaseOutput) -> list[program.Keep]:
    keeps: list[program.Keep] = []
    for line in lines:
        info = scope.span_source(line.source, layer_first=True)
        if info.source.kind is SourceKind.LEXICON:
            raise error("only a layer or a memory can be kept", line.source.at, "match the lexicon with a rule")
        output.include(info, line.source.at)
        mode = KeepMode(line.mode)
        second_fill = mode is KeepMode.FILL and any(keep.mode is KeepMode.FILL for keep in keeps)
        output.overlapping |= mode is KeepMode.KEEP_ALL or info.max_length is not None or second_fill
        keeps.append(program.Keep(mode, info.source))
    return keeps


def _check_names(rules: list[tree.Rule], scope: Scope) -> None:
    seen: dict[str, tree.Rule] = {}
    for rule in rules:
        with scope.builder.collecting_errors(rule):
            if rule.name in seen:
                raise error(
                    f"this phase already has a rule '{rule.name}'", rule.at, f"see line {seen[rule.name].at.line}"
                )
            seen[rule.name] = rule


class _RuleCompiler:
    def __init__(self, rule: tree.Rule, scope: Scope, output: PhaseOutput) -> None:
        self._rule, self._scope, self._output = rule, scope, output
        self._patterns: dict[Side, expressions.Pattern] = {}
        self._declared: dict[str, tuple[Side, CaptureInfo]] = {}  # every capture that can be used
        self._used: dict[str, int] = {}  # the numbers of those that outcomes and `where` do use
        self._lower(Side.LEFT, rule.left)
        self._lower(Side.MATCH, tree.Context(rule.pattern))
        self._lower(Side.RIGHT, rule.right)

    def _lower(self, side: Side, context: tree.Context | None) -> None:
        if context is None:
            return
        lowering = Lowering()
        self._patterns[side] = lowering.pattern(context.pattern, self._scope)
        if context.negated:  # it must not match, so it captures nothing
            return
        for name, captured in lowering.captures.items():
            if self._declared.setdefault(name, (side, captured))[0] is not side:
                raise error(f"the capture '{name}' is both in the match and in a context", self._rule.at)

    def guarded(self, positions: Positions) -> GuardedPattern:
        """Add the rule's pattern to its phase's states, and return it with the tests for its contexts."""
        fragment = positions.add(self._patterns[Side.MATCH])
        if fragment.empty:
            is_lazy = any(map(looks_lazy, descendants(self._rule.pattern)))
            hint = LAZY_REPEAT_HINT if is_lazy else "make one part required: change * to +, or remove ?"
            raise error(f"the rule '{self._rule.name}' can match zero tokens", self._rule.at, hint)
        first, last = (
            formulas.TRUE if context is None else context_formula(self._patterns[side], side, context.negated)
            for side, context in ((Side.LEFT, self._rule.left), (Side.RIGHT, self._rule.right))
        )
        return GuardedPattern(fragment, len(positions.guards), first, last)

    def compiled(self) -> program.Rule:
        """Return what the rule does with its matches."""
        rule = self._rule
        wanted = [outcome for outcome in rule.outcomes if outcome.label is not tree.Special.SKIP]
        if wanted and len(wanted) < len(rule.outcomes):
            raise error("'skip' cannot be combined with other outcomes", rule.outcomes[0].at)
        if not wanted and any(outcome.fields is not None for outcome in rule.outcomes):
            raise error("'skip' creates no entity, so it cannot have fields", rule.outcomes[0].at)
        outcomes = [self._with_fields(self._outcome(outcome), outcome) for outcome in wanted]
        self._output.overlapping |= self._may_overlap(outcomes)
        agreements = [
            program.Agreement(
                self._capture(test.left, test.at), self._scope.attribute(test.left_attribute, test.at),
                self._capture(test.right, test.at), self._scope.attribute(test.right_attribute, test.at), test.negated,
            )
            for test in rule.agreements
        ]  # fmt: skip
        captures = tuple(
            program.Capture(side, tuple(info.parts)) for side, info in map(self._declared.__getitem__, self._used)
        )
        left, right = (
            automaton_of([self._patterns[side]]) if any(capture.side is side for capture in captures) else None
            for side in (Side.LEFT, Side.RIGHT)
        )
        origin = self._scope.builder.add_origin(rule.name, rule.at)
        compared = {captures[number].side for test in agreements for number in (test.left, test.right)}
        brackets = tuple((side, compile_brackets(self._patterns[side])) for side in sorted(compared))
        return program.Rule(origin, rule.weight, tuple(outcomes), captures, tuple(agreements), left, right, brackets)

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

    def _captured(self, name: str, at: Location) -> Captured:
        if name not in self._declared:
            hint = did_you_mean(
                name, self._declared, f'quote a constant, as in "{name}", or capture a part: {name}:[…]'
            )
            raise error(f"this rule has no capture '{name}'", at, hint)
        number, (side, info) = self._capture(name, at), self._declared[name]
        return Captured(number, sources_within(self._patterns[side], set(info.parts)))

    def _with_fields(self, outcome: program.Outcome, node: tree.Outcome) -> program.Outcome:
        parts = None if node.capture is None else set(self._declared[node.capture][1].parts)
        matched, _ = sole_sources(self._patterns[Side.MATCH], parts)
        if outcome.source is not None and outcome.model == outcome.capture:
            matched.insert(0, outcome.source)
        fields = None if node.fields is None else FieldCompiler(self._scope, self._captured).compiled(node.fields)
        return outcome._replace(fields=fields, matched=tuple(dict.fromkeys(matched)))

    def _outcome(self, outcome: tree.Outcome) -> program.Outcome:
        capture = NONE if outcome.capture is None else self._capture(outcome.capture, outcome.at)
        if outcome.capture is not None and self._declared[outcome.capture][0] is not Side.MATCH:
            raise error(f"'{outcome.capture}' is in the context, so it cannot be labelled", outcome.at)
        label = outcome.label
        if not isinstance(label, tree.Name):
            self._output.add(str(label), outcome.at)
            return program.Outcome(capture, str(label))
        if label.name in self._declared and not label.layer and label.label is None:
            model, (info, *others) = self._capture(label.name, label.at), self._declared[label.name][1].sources
            if info is None or any(other != info for other in others):
                hint = f"capture one lexicon, memory or layer: {label.name}:@layer"
                raise error(f"'{label.name}' has no label to copy", label.at, hint)
        else:
            model, info = capture, self._scope.span_source(label)
        if not (info.labels or info.any_label):
            raise error(f"'{label.name}' has no label to copy", label.at, "give each entry a label, as in type=PER")
        self._output.include(info, label.at)
        return program.Outcome(capture, None, info.source, model)
