"""Runs a phase of decisions over spans or tokens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs, Mask
from rulenerc.compiler.decisions import instructions
from rulenerc.compiler.program import NONE, Automaton, DecisionPhase
from rulenerc.corpus.columns import ShortColumn
from rulenerc.corpus.spans import Spans, from_tags
from rulenerc.diagnostics import Diagnostic, Location
from rulenerc.engine.context import BatchContext, Runtime
from rulenerc.engine.decisions import batched
from rulenerc.engine.decisions import scalar as kernels
from rulenerc.engine.encode.pack import packed_spans, packed_tokens, put, put_classes
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.errors import BatchTooLargeError
from rulenerc.engine.overlap import resolve
from rulenerc.engine.patterns.scanner import TooManyCandidatesError
from rulenerc.native.forking import cached_property

_MAX_WEIGHED_TAGS = 120_000_000
_USUAL_SIZES = tuple(map(str, range(64)))


class Decisions(NamedTuple):
    """For each subject: a number in the phase's labels, REJECTED or SAME_LABEL; a score; the deciding line."""

    label: Ints
    score: Floats
    origin: Ints
    weights: Floats  # by subject and label, if asked for
    trail: Longs  # rows of instruction, next instruction and row of weights added, if asked for


def subjects(evidence: BatchContext, phase: DecisionPhase) -> Spans:
    if phase.over is not None:
        return evidence.seen_by(phase).spans(phase.over)
    start = np.arange(evidence.tokens.size, dtype=np.int32)
    return Spans.plain(start, start + 1, np.zeros(len(start), np.int32), [""])


def decide(
    evidence: BatchContext, phase: DecisionPhase, spans: Spans, keep_weights: bool = False, trail_room: int = 0
) -> Decisions:
    evidence = evidence.seen_by(phase)
    tokens, count, label_count = evidence.tokens, spans.size, len(phase.labels)
    found = Decisions(
        np.empty(count, np.int32), np.empty(count), np.full(count, phase.origin, np.int32),
        np.empty((count if keep_weights else 1, label_count)), np.empty((trail_room, 3), np.int64),
    )  # fmt: skip
    if not count:
        return found._replace(trail=found.trail[:0])
    plan = evidence.resources.plan(phase, lambda: _Plan(phase, evidence.resources))
    by_token, rows, _, _ = packed_tokens(evidence, plan.tokens, _in_reach(phase, spans, tokens.size))
    over_tokens = phase.over is None
    common = (
        phase.entry, phase.truths, phase.row_of_class, phase.row_bounds, phase.row_weights, label_count, phase.reject,
        phase.reject if over_tokens else instructions.REJECTED, plan.fields, len(phase.probes),
        by_token, plan.tokens.words, rows, _packed_spans(evidence, phase, plan.spans, spans), plan.spans.words,
        np.ascontiguousarray(spans.start), np.ascontiguousarray(spans.end), count, tokens.sentences,
        tokens.sentence_of(), found.weights, label_count * keep_weights, found.label, found.score, found.origin,
    )  # fmt: skip
    steps = 0
    if count >= batched.LEAST_SPANS and not trail_room and tokens.readings is None and plan.ensemble:
        plan.ensemble.decide(*common)
    else:
        steps = kernels.decide(phase.code, phase.row_labels, found.trail, trail_room, *common)
    if not over_tokens and phase.reject != NONE:
        np.putmask(found.label, found.label == phase.reject, instructions.REJECTED)
    return found._replace(trail=found.trail[:steps])


class _Plan:
    def __init__(self, phase: DecisionPhase, resources: Runtime) -> None:
        self._phase = phase
        self.tokens, self.spans = RowLayout(phase.probes, resources), RowLayout(phase.span_probes, resources)
        self.fields = np.concatenate((self.tokens.fields, self.spans.fields))

    @cached_property
    def ensemble(self) -> batched.BatchedDecisions | None:
        return batched.as_batched(self._phase, self.fields)


def _in_reach(phase: DecisionPhase, spans: Spans, size: int) -> Mask | None:
    """Only tokens near a span are probed."""
    if phase.over is None:
        return None
    before, after = phase.reach
    widened = spans._replace(start=np.maximum(spans.start - before, 0), end=np.minimum(spans.end + after, size))
    return widened.cover(size)


def _packed_spans(evidence: BatchContext, phase: DecisionPhase, layout: RowLayout, spans: Spans) -> Longs:
    target, sizes = packed_spans(evidence, layout, spans), spans.end - spans.start
    for number in layout.of_places:
        probe = layout.probes[number]
        if probe.kind == "matches":
            put_classes(layout, number, _matches(evidence, phase, probe.subject, spans), target)
        elif probe.subject.name == "label":
            put(evidence.resources, layout, number, ShortColumn(spans.label, tuple(spans.labels)), target)
        else:
            put(evidence.resources, layout, number, ShortColumn(sizes, _numerals(int(sizes.max()))), target)
    return target.matrix


def _numerals(highest: int) -> Sequence[str]:
    return _USUAL_SIZES if highest < len(_USUAL_SIZES) else list(map(str, range(highest + 1)))


def _matches(evidence: BatchContext, phase: DecisionPhase, automaton: Automaton, spans: Spans) -> Mask:
    scanner, symbols = evidence.scan(automaton)
    try:
        parts = scanner.parts(symbols, 0, spans.start, spans.end)
    except TooManyCandidatesError:
        message = f"the spans of phase '{phase.name}' hold too many words for 'span matches'"
        hint = "bound the repeats that make them, as in name{1,20}"
        raise BatchTooLargeError(Diagnostic(message, _location(evidence, phase), hint)) from None
    matches: Mask = parts[(spans.end - spans.start).cumsum() - 1] != NONE
    return matches


def _location(evidence: BatchContext, phase: DecisionPhase) -> Location:
    _, path, line = evidence.program.origins[phase.origin]
    return Location(path, line)


def token_tags(evidence: BatchContext, phase: DecisionPhase) -> Decisions:
    """Each token's tag, before tags are decoded into spans."""
    tokens = evidence.tokens
    if phase.policy == "best" and tokens.size * len(phase.labels) > _MAX_WEIGHED_TAGS:
        message = f"phase '{phase.name}' would weigh {len(phase.labels):,} tags for {tokens.size:,} tokens at once"
        hint = f"the limit is {_MAX_WEIGHED_TAGS:,} in all; use fewer tags"
        raise BatchTooLargeError(Diagnostic(message, _location(evidence, phase), hint))
    found = decide(evidence, phase, subjects(evidence, phase), keep_weights=phase.policy == "best")
    if phase.policy == "best":
        decided = np.flatnonzero(found.origin != phase.origin)
        found.weights[decided] = -np.inf
        found.weights[decided, found.label[decided]] = 0
        back = np.empty(found.weights.shape, np.int32)
        sentences = tokens.sentences
        kernels.heaviest_tags(
            found.weights, len(phase.labels), phase.transitions, sentences, len(sentences) - 1, back, found.label
        )
    return found


def accepted(evidence: BatchContext, phase: DecisionPhase) -> Spans:
    """The spans that are not rejected, before their overlaps are settled."""
    spans = subjects(evidence, phase)
    label, score, origin, _, _ = decide(evidence, phase, spans)
    same = label == instructions.SAME_LABEL
    decided = spans._replace(label=label, origin=origin, score=score, labels=phase.labels).at(label >= 0)
    if not same.any():
        return decided
    kept = spans._replace(origin=origin, score=score).at(
        same & np.array([bool(name) for name in spans.labels])[spans.label]
    )
    return Spans.joined([decided, kept])


def decided_layer(evidence: BatchContext, phase: DecisionPhase) -> Spans:
    if phase.over is None:
        tags = token_tags(evidence, phase)
        spans = from_tags(tags.label, phase.labels, evidence.tokens.sentences)
        return spans._replace(origin=tags.origin[spans.start], score=tags.score[spans.start])
    spans = accepted(evidence, phase)
    if phase.policy != "best" and not spans.overlapping():
        return spans
    spans = spans.in_order(least=_ranks(phase, spans))
    if phase.policy == "all":
        return spans
    if phase.policy == "best" and (by_verdict := outranking(phase, spans.origin)).any():
        # The verdicts are settled among themselves first, so that no set of scored spans can displace one.
        verdicts = _chosen(evidence, phase, spans.at(by_verdict))
        scored = spans.at(~by_verdict).clear_of(verdicts.cover(evidence.tokens.size))
        return Spans.joined([verdicts, _chosen(evidence, phase, scored)]).in_order() if scored.size else verdicts
    return _chosen(evidence, phase, spans)


def outranking(phase: DecisionPhase, origins: Ints) -> Mask:
    """Which of these decisions were made by a verdict without a weight."""
    by_origin = np.zeros(phase.origin + 1, np.bool_)  # a phase's own origin is numbered after those of its verdicts
    by_origin[phase.outranking] = True
    return by_origin.take(origins)


def _ranks(phase: DecisionPhase, spans: Spans) -> Floats:
    """A lower rank is better."""
    return np.where(outranking(phase, spans.origin), -np.inf, -spans.score) if len(phase.outranking) else -spans.score


def _chosen(evidence: BatchContext, phase: DecisionPhase, spans: Spans) -> Spans:
    return spans.at(resolve(spans, _ranks(phase, spans), phase.policy, evidence.tokens))
