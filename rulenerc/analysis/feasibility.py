"""Works out whether a program can find anything in a corpus whose given columns are empty.

A test on an empty column has a known verdict, and any other test may go either way. With LEMMA empty,
`[lemma = "bank"]` cannot match, nor can a later phase that needs its spans, but `[lemma = "bank" or capitalized]` can.
The answer errs on the side of "it can".
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from rulenerc.compiler.program import (
    Automaton,
    BitTest,
    ClassTest,
    CombinedPhase,
    ContextProbe,
    DecisionPhase,
    Phase,
    Probe,
    Program,
    RulePhase,
    SourceKind,
    SourceProbe,
    SpanSource,
    ValueProbe,
    probes_within,
)
from rulenerc.compiler.reachability import GuardEvaluator, reachable, successors
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.engine.runtime import judge_for


def can_find_anything(program: Program, empty_columns: Collection[str]) -> bool:
    """Tell whether the program's result may have spans if these columns are empty throughout."""
    return _Feasibility(program, empty_columns).layers[program.result]


def all_probes(program: Program) -> Iterator[Probe]:
    """Yield the probes of all the program's phases, and those of their contexts."""
    for phase in program.phases:
        if isinstance(phase, RulePhase):
            yield from probes_within(phase.automaton.probes)
        elif isinstance(phase, DecisionPhase):
            yield from probes_within((*phase.probes, *phase.span_probes))


class _Feasibility:
    def __init__(self, program: Program, empty_columns: Collection[str]) -> None:
        self._program, self._empty = program, empty_columns
        self._blank_token = Tokens.of_texts({}, [0, 1])
        self.layers: list[bool] = []  # whether each may have spans
        for phase in program.phases:  # a phase reads only earlier ones
            self.layers.append(self._can_fire(phase))

    def _may_have_spans(self, source: SpanSource) -> bool:
        match source.kind:
            case SourceKind.LEXICON:
                return self._program.lexicons[source.number].declared.by != "lemma" or "lemma" not in self._empty
            case SourceKind.MEMORY:
                return self._may_have_spans(self._program.memories[source.number].source)
            case SourceKind.LAYER:
                return self.layers[source.number]
            case SourceKind.INPUT:
                return True

    def _can_fire(self, phase: Phase) -> bool:
        if isinstance(phase, DecisionPhase):
            return phase.over is None or self._may_have_spans(phase.over)
        if isinstance(phase, CombinedPhase):
            return any(self._may_have_spans(voter.source) for voter in phase.boundaries.voters)
        if any(self._may_have_spans(keep.source) for keep in phase.keeps):
            return True
        return any(phase.rules[rule].outcomes for rule in self._matching_patterns(phase.automaton))

    def _matching_patterns(self, automaton: Automaton) -> set[int]:
        can_pass = self._evaluator(automaton).can_pass
        guard, first_guard, last_guard = automaton.guard, automaton.first_guard, automaton.last_guard
        firsts = [state for state in automaton.firsts.tolist() if can_pass(first_guard[state])]
        reached = reachable(firsts, successors(automaton).__getitem__, lambda state: can_pass(guard[state]))
        return {int(automaton.pattern[state]) for state in reached if can_pass(last_guard[state])}

    def _evaluator(self, automaton: Automaton) -> GuardEvaluator:
        classes = [self._fixed_class(probe) for probe in automaton.probes]
        contexts = {
            number: self._matching_patterns(probe.automaton)
            for number, probe in enumerate(automaton.probes)
            if isinstance(probe, ContextProbe)
        }

        def judge(test: ClassTest | BitTest) -> bool | None:
            given = classes[test.probe]
            if isinstance(test, ClassTest):
                return None if given is None else given in test.classes
            is_impossible = given == 0 or (test.probe in contexts and test.bit not in contexts[test.probe])
            return False if is_impossible else None

        return GuardEvaluator(automaton, judge)

    def _fixed_class(self, probe: Probe) -> int | None:
        """Return the class that the probe gives every token, or None if it may vary."""
        if isinstance(probe, SourceProbe):
            return None if self._may_have_spans(probe.source) else 0
        if isinstance(probe, ValueProbe) and attributes.column_of(probe.attribute.name) in self._empty:
            if probe.attribute.lexicons:
                return None
            blank = attributes.attribute(self._blank_token, probe.attribute.name, Language())
            return int(blank.judged(probe.key, judge_for(probe))[0])
        return None
