"""Runs a phase of decisions over spans or over tokens.

The spans that a phase runs over are its subjects. The results of the phase's probes are packed into a row for each
subject and for each token near one, and an interpreter runs the jump code on those rows. Over spans, the accepted
subjects then have their overlaps resolved. Over tokens, the tags are decoded into spans.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rulenerc.arrays import Floats, Longs, Mask
from rulenerc.compiler.decisions import instructions
from rulenerc.compiler.program import NONE, DecisionPhase, Policy
from rulenerc.corpus.spans import Spans, from_tags
from rulenerc.diagnostics import Diagnostic, Location
from rulenerc.engine.context import BatchContext
from rulenerc.engine.decisions import scalar
from rulenerc.engine.decisions.machine import JumpCode, Output, SpanBatch
from rulenerc.engine.decisions.results import Decisions
from rulenerc.engine.errors import BatchTooLargeError
from rulenerc.engine.overlap import resolve
from rulenerc.engine.patterns.scanner import TooManyCandidatesError
from rulenerc.engine.probing import span_rows, token_rows
from rulenerc.engine.runtime import Runtime
from rulenerc.native.forking import cached_property

if TYPE_CHECKING:
    from rulenerc.engine.decisions.batch_plan import BatchPlan

MIN_BATCHED_SPANS = 500  # For fewer, the scalar interpreter is as fast as the batched one.
_MAX_TAG_WEIGHTS = 120_000_000
_INITIAL_TRACE_CAPACITY = 1 << 12
_NO_TRACE, _NO_MARKS = np.empty((0, scalar.TRACE_WIDTH), np.int64), np.empty(0, np.int64)


class _DecisionPlan:
    """What is computed once for a phase: the layouts of its packed rows, and its code as the kernels take it."""

    def __init__(self, phase: DecisionPhase, runtime: Runtime) -> None:
        self.token_layout, self.span_layout = runtime.row_layout(phase.probes), runtime.row_layout(phase.span_probes)
        self.code = JumpCode(
            instructions=phase.code,
            entry=phase.entry,
            truths=phase.truths,
            row_of_class=phase.row_of_class,
            row_offsets=phase.row_bounds,
            row_labels=phase.row_labels,
            row_weights=phase.row_weights,
            label_count=len(phase.labels),
            reject=phase.reject,
            fallback=phase.reject if phase.over is None else instructions.REJECTED,
            fields=np.concatenate((self.token_layout.fields, self.span_layout.fields)),
            token_probes=len(phase.probes),
            token_words=self.token_layout.words,
            span_words=self.span_layout.words,
        )

    @cached_property
    def batches(self) -> BatchPlan | None:
        from rulenerc.engine.decisions.batch_plan import plan_batches

        return plan_batches(self.code)


def subjects(context: BatchContext, phase: DecisionPhase) -> Spans:
    """Return the spans that a phase runs over. Over tokens, each token is an unlabelled span."""
    if phase.over is not None:
        return context.seen_by(phase).spans(phase.over)
    start = np.arange(context.tokens.size, dtype=np.int32)
    return Spans.plain(start, start + 1, np.zeros(len(start), np.int32), [""])


def decide(
    context: BatchContext, phase: DecisionPhase, spans: Spans, keep_weights: bool = False, trace: bool = False
) -> Decisions:
    """Run a phase's code for each of these spans, which are sorted by `Spans.keys`."""
    count, label_count = spans.size, len(phase.labels)
    label, score, origin = np.empty(count, np.int32), np.empty(count), np.full(count, phase.origin, np.int32)
    weights = np.empty((count if keep_weights else 1, label_count))
    output = Output(label, score, origin, weights, label_count if keep_weights else 0, _NO_MARKS, 0)
    steps = _interpret(context, phase, spans, output, trace)
    if phase.over is not None and phase.reject != NONE:
        np.putmask(label, label == phase.reject, instructions.REJECTED)
    return Decisions(label, score, origin, weights, steps)


def conditions_holding(context: BatchContext, conditions: DecisionPhase, spans: Spans) -> Iterator[Mask]:
    """Run the code from `compile_conditions`, and return for each condition the mask of the spans that satisfy it."""
    count, condition_count = (
        spans.size,
        np.count_nonzero(conditions.code[:, instructions.OPERATION] == instructions.MARK),
    )
    marks = np.zeros((condition_count, (count + 63) // 64), np.int64)
    labels, origins = np.empty((2, count), np.int32)
    _interpret(
        context, conditions, spans, Output(labels, np.empty(count), origins, np.empty(1), 0, marks, marks.shape[1])
    )
    return (np.unpackbits(bitset.view(np.uint8), count=count, bitorder="little").view(np.bool_) for bitset in marks)


def _interpret(context: BatchContext, phase: DecisionPhase, spans: Spans, output: Output, trace: bool = False) -> Longs:
    """Fill the output with the interpreter that suits the batch, and return the trace if one is wanted."""
    if not spans.size:
        return _NO_TRACE
    context = context.seen_by(phase)
    plan, tokens = context.runtime.phase_plan(phase, _DecisionPlan), context.tokens
    near = token_rows(context, plan.token_layout, _within_reach(phase, spans, tokens.size))
    try:
        of_spans = span_rows(context, plan.span_layout, spans)
    except TooManyCandidatesError:
        message = f"the spans of phase '{phase.name}' have too many words for 'span matches'"
        raise _too_large(
            context, phase, message, "limit the repetition in the rule that finds them, as in name{1,20}"
        ) from None
    starts, ends = np.ascontiguousarray(spans.start), np.ascontiguousarray(spans.end)
    batch = SpanBatch(
        starts, ends, spans.size, of_spans, near.matrix, near.offsets, tokens.sentences, tokens.sentence_of()
    )
    if trace:
        steps, needed = _NO_TRACE, _INITIAL_TRACE_CAPACITY
        while needed > len(steps):
            steps = np.empty((needed, scalar.TRACE_WIDTH), np.int64)
            needed = scalar.decide(plan.code, batch, output, steps, len(steps))
        return steps[:needed]
    if spans.size >= MIN_BATCHED_SPANS and tokens.readings is None and plan.batches:
        plan.batches.decide(batch, output)
    else:
        scalar.decide(plan.code, batch, output, _NO_TRACE, 0)
    return _NO_TRACE


def _within_reach(phase: DecisionPhase, spans: Spans, token_count: int) -> Mask | None:
    """Return the mask of the tokens that the phase can test, or None for all of them."""
    if phase.over is None:
        return None
    before, after = phase.reach
    widened = spans._replace(start=np.maximum(spans.start - before, 0), end=np.minimum(spans.end + after, token_count))
    return widened.cover(token_count)


def _too_large(context: BatchContext, phase: DecisionPhase, message: str, hint: str) -> BatchTooLargeError:
    if phase.number == NONE:  # Conditions that were compiled on their own have no place in the program.
        return BatchTooLargeError(Diagnostic(message, hint=hint))
    _, path, line = context.program.origins[phase.origin]
    return BatchTooLargeError(Diagnostic(message, Location(path, line), hint))


def token_tags(context: BatchContext, phase: DecisionPhase) -> Decisions:
    """Decide each token's tag. Under `best`, the tags are those of the heaviest sequence that keeps every verdict."""
    tokens = context.tokens
    if phase.policy is not Policy.BEST:
        return decide(context, phase, subjects(context, phase))
    if tokens.size * len(phase.labels) > _MAX_TAG_WEIGHTS:
        message = f"phase '{phase.name}' would have to score {len(phase.labels):,} tags for {tokens.size:,} tokens"
        raise _too_large(context, phase, message, f"the limit is {_MAX_TAG_WEIGHTS:,} scores in total; use fewer tags")
    from rulenerc.engine.decisions.viterbi import heaviest_tags

    found = decide(context, phase, subjects(context, phase), keep_weights=True)
    by_verdict = np.flatnonzero(found.origin != phase.origin)
    found.weights[by_verdict] = -np.inf
    found.weights[by_verdict, found.label[by_verdict]] = 0
    return found._replace(label=heaviest_tags(found.weights, phase.transitions, tokens.sentences))


def accepted(context: BatchContext, phase: DecisionPhase) -> Spans:
    """Return the subjects that are not rejected, with their new labels, before overlaps are resolved."""
    spans = subjects(context, phase)
    label, score, origin, _, _ = decide(context, phase, spans)
    rows = np.flatnonzero(label >= 0)
    relabelled = Spans(spans.start[rows], spans.end[rows], label[rows], origin[rows], score[rows], phase.labels)
    keeps_label = label == instructions.SAME_LABEL
    if not keeps_label.any():
        return relabelled
    has_label = np.array([bool(name) for name in spans.labels])[spans.label]
    return Spans.joined([relabelled, spans._replace(origin=origin, score=score).at(keeps_label & has_label)])


def decided_layer(context: BatchContext, phase: DecisionPhase) -> Spans:
    """Return the spans that a phase of decisions finds."""
    if phase.over is None:
        tags = token_tags(context, phase)
        spans = from_tags(tags.label, phase.labels, context.tokens.sentences)
        return spans._replace(origin=tags.origin[spans.start], score=tags.score[spans.start])
    spans = accepted(context, phase)
    if phase.policy is not Policy.BEST and not spans.overlapping():
        return spans
    spans = without_repeats(phase, spans)
    if phase.policy is Policy.ALL:
        return spans
    rank, by_verdict = ranking(phase, spans)
    return spans.at(resolve(spans, rank, phase.policy, context.tokens, by_verdict))


def without_repeats(phase: DecisionPhase, spans: Spans) -> Spans:
    """Sort accepted spans. Of those with the same bounds and label, only the best ranked stays."""
    return spans.in_order(tiebreak=ranking(phase, spans)[0])


def ranking(phase: DecisionPhase, spans: Spans) -> tuple[Floats, Mask | None]:
    """Return each accepted span's rank, of which a lower one is better, and the mask of those that outrank any score.

    These are the spans decided by a verdict without a weight. The mask is None if the phase has no such verdict.
    """
    if not len(phase.outranking):
        return -spans.score, None
    by_origin = np.zeros(phase.origin + 1, np.bool_)  # A phase's own origin is numbered after those of its verdicts.
    by_origin[phase.outranking] = True
    outranking = by_origin.take(spans.origin)
    return np.where(outranking, -np.inf, -spans.score), outranking
