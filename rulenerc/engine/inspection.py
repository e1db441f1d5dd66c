"""Answers the questions that explanations ask of a run. `Run.inspect` makes an `Inspector`.

Every answer comes from the code that `apply` runs: which rule matched, which span beat which, which part of a condition
held. The engine records none of this while it tags a corpus, and does not import this module then. The types of the
answers are exported here too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.decisions.source_map import SourceMap
from rulenerc.compiler.program import (
    NONE,
    Agreement,
    Attribute,
    Automaton,
    DecisionPhase,
    Outcome,
    Phase,
    Policy,
    RulePhase,
    SpanSource,
)
from rulenerc.corpus.columns import Column, ShortColumn
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location
from rulenerc.engine.context import BatchContext
from rulenerc.engine.decisions import phase as decisions
from rulenerc.engine.decisions.results import Decisions
from rulenerc.engine.decisions.trace import (
    BranchTested,
    ConditionOutcome,
    Event,
    Executed,
    Iteration,
    TraceReader,
    effective_lines,
    split_by_span,
)
from rulenerc.engine.losses import Criterion, Loss, Resolution
from rulenerc.engine.patterns.captures import CaptureReplay
from rulenerc.engine.patterns.phase import Matches, RuleRun
from rulenerc.engine.probing import scan, scan_sentence

__all__ = [
    "BranchTested",
    "ConditionOutcome",
    "Criterion",
    "Decisions",
    "Event",
    "Executed",
    "Inspector",
    "Iteration",
    "Loss",
    "Matches",
    "Resolution",
    "Trace",
]

_LendContext = Callable[[Iterable[SpanSource]], AbstractContextManager[BatchContext]]


class Trace:
    """A phase's decisions on some spans, with their weights, and the events that led to each."""

    def __init__(self, found: Decisions, source_map: SourceMap) -> None:
        self.decisions = found
        self._steps, self._reader = split_by_span(found.trace, len(found.label)), TraceReader(source_map)

    def events(self, row: int) -> list[Event]:
        """Return what happened to one of the spans, in order."""
        return list(self._reader.events(self._steps[row]))


class Inspector:
    """A run as one phase sees it, which is with only the first readings if the phase's file asks for that.

    A method that takes a phase must be given that same one. Without a phase, an inspector sees all readings. It borrows
    the run's context for each question, and keeps none.
    """

    def __init__(self, lend_context: _LendContext, phase: Phase | None) -> None:
        self._lend_context, self._phase = lend_context, phase
        with self._context() as context:
            self.tokens = context.tokens

    @contextmanager
    def _context(self, *sources: SpanSource) -> Iterator[BatchContext]:
        """Borrow the context, in which these sources and those that the phase reads are ready."""
        with self._lend_context((*sources, *(self._phase.reads if self._phase else ()))) as context:
            yield context if self._phase is None else context.seen_by(self._phase)

    def spans(self, source: SpanSource) -> Spans:
        """Return a source's spans, sorted by `Spans.keys`."""
        with self._context(source) as context:
            return context.spans(source)

    def attribute(self, attribute: Attribute) -> Column | ShortColumn:
        """Return an attribute's value for each reading."""
        with self._context() as context:
            return context.attribute(attribute)

    def entry_source(self, lexicon: SpanSource, entry: int) -> tuple[str, Location]:
        """Return the text and the location of a lexicon's entry, whose number is the origin of its spans."""
        with self._context() as context:
            declared = context.program.lexicons[lexicon.number].declared
            return context.runtime.lexicons[lexicon.number].entry_source(entry, declared)

    def recalled_name(self, memory: SpanSource, start: int, end: int, label: str) -> Spans:
        """Return the one span that made a memory recall this mention."""
        with self._context(memory) as context:
            names = context.spans(context.program.memories[memory.number].source)
            # A mention inherits the origin of its name, so rows given as origins lead back to the names.
            numbered = names._replace(origin=np.arange(names.size, dtype=np.int32))
            mentions = context.recall(memory.number, numbered).labelled(label)
        name_rows = mentions.origin[(mentions.start == start) & (mentions.end == end)]
        return names.at(name_rows[:1])

    def pattern_matches(self, automaton: Automaton, first: int, last: int) -> list[tuple[int, int]]:
        """Return the bounds of every match of a part of the phase's patterns in one sentence."""
        with self._context() as context:
            scanner, symbols = scan_sentence(context, automaton, first, last)
            start, end, _ = scanner.matches(symbols, np.array([0, len(symbols)], np.int32), Policy.ALL)
        return list(zip((start + first).tolist(), (end + first).tolist(), strict=True))

    def passing(self, automaton: Automaton, first: int, last: int, each_reading: bool) -> Mask:
        """Return which tokens, or readings, of a sentence pass one of the phase's tests, compiled to a single state."""
        with self._context() as context:
            scanner, symbols = scan_sentence(context, automaton, first, last, each_reading)
            return scanner.alphabet.passes(symbols, int(automaton.guard[0]))

    def chosen(self, phase: RulePhase) -> Matches:
        """Return the matches that a phase of rules chooses."""
        with self._context() as context:
            return RuleRun(context, phase).chosen()

    def resolved_matches(self, phase: RulePhase) -> tuple[Matches, Resolution]:
        """Return all the matches of a phase's rules, and the resolution of their overlaps, which has the same rows."""
        with self._context() as context:
            candidates = RuleRun(context, phase).candidates()
        return candidates, Resolution(candidates.spans, candidates.rule, phase.policy, self.tokens)

    def parts(self, phase: RulePhase, rule: int, start: int, end: int) -> list[int]:
        """Return the part of a rule's pattern that took each token of a match."""
        with self._context() as context:
            scanner, symbols = scan(context, phase.automaton)
            parts: list[int] = scanner.parts(symbols, rule, *np.array([[start], [end]], np.int32)).tolist()
            return parts

    @contextmanager
    def _replay(
        self, phase: RulePhase, rule: int, start: int, end: int, agreements: Sequence[Agreement], *outcomes: Outcome
    ) -> Iterator[CaptureReplay]:
        """Replay a match of a rule that has only these comparisons and outcomes."""
        reduced = phase.rules[rule]._replace(agreements=tuple(agreements), outcomes=outcomes)
        with self._context() as context:
            yield CaptureReplay(context, reduced, rule, scan(context, phase.automaton), Spans.of([(start, end, "")]))

    def captured(self, phase: RulePhase, rule: int, start: int, end: int, capture: int = NONE) -> Spans:
        """Return the ranges of tokens that a capture took in a match, or by default the whole match."""
        with self._replay(phase, rule, start, end, (), Outcome(capture, "")) as replay:
            return replay.spans()[0]

    def agrees(self, phase: RulePhase, rule: int, start: int, end: int, agreements: Sequence[Agreement]) -> bool:
        """Return whether one choice of readings in a match satisfies all these comparisons of the rule's `where`."""
        with self._replay(phase, rule, start, end, agreements) as replay:
            return bool(replay.acceptable()[0])

    def compared_readings(self, phase: RulePhase, rule: int, start: int, end: int, capture: int) -> Longs:
        """Return the rows of the readings that `where` may choose from for a capture: those that pass its brackets."""
        with self._replay(phase, rule, start, end, phase.rules[rule].agreements) as replay:
            return replay.passing_readings(capture)

    def finds_label(self, phase: RulePhase, rule: int, start: int, end: int, outcome: Outcome) -> bool:
        """Return whether an outcome that copies a label finds one in a match."""
        with self._replay(phase, rule, start, end, (), outcome) as replay:
            return bool(replay.acceptable()[0])

    def subjects(self, phase: DecisionPhase) -> Spans:
        """Return the spans that a phase of decisions runs over."""
        with self._context() as context:
            return decisions.subjects(context, phase)

    def trace(self, phase: DecisionPhase, source_map: SourceMap, spans: Spans) -> Trace:
        """Decide on these subjects again, and record every step. Over tokens, they must be whole sentences."""
        with self._context() as context:
            return Trace(decisions.decide(context, phase, spans, keep_weights=True, trace=True), source_map)

    def weights(self, phase: DecisionPhase, spans: Spans) -> Decisions:
        """Decide on these subjects again, and keep the weight of each label."""
        with self._context() as context:
            return decisions.decide(context, phase, spans, keep_weights=True)

    def effective_lines(self, phase: DecisionPhase, source_map: SourceMap, spans: Spans) -> tuple[Ints, Ints]:
        """Return pairs of a subject's row and a line that gave it a verdict or weights, as two arrays."""
        with self._context() as context:
            steps = decisions.decide(context, phase, spans, keep_weights=True, trace=True).trace
        return effective_lines(steps, source_map, len(phase.row_bounds))

    def tags(self, phase: DecisionPhase) -> Ints:
        """Return the number of the label that a phase over tokens gives each token."""
        with self._context() as context:
            return decisions.token_tags(context, phase).label

    def resolved_decisions(self, phase: DecisionPhase) -> Resolution:
        """Return the resolution of the overlaps among the spans that a phase of decisions accepts."""
        with self._context() as context:
            spans = decisions.without_repeats(phase, decisions.accepted(context, phase))
        rank, outranking = decisions.ranking(phase, spans)
        return Resolution(spans, rank, phase.policy, self.tokens, outranking)
