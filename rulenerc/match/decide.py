"""Runs a phase of decisions over spans or tokens."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler import instructions
from rulenerc.compiler.program import NONE, DecisionPhase, Probe, Source
from rulenerc.corpus.columns import ShortColumn
from rulenerc.corpus.spans import Spans, from_tags
from rulenerc.diagnostics import Location, error
from rulenerc.match import decide_kernels as kernels
from rulenerc.match.ensembles import as_ensemble, suits, weigh
from rulenerc.match.evidence import Evidence
from rulenerc.match.marks import mark_spans
from rulenerc.match.resolve import resolve
from rulenerc.match.scanner import TooManyCandidatesError
from rulenerc.native.kernel import Floats, Ints, Longs, Mask


class Decisions(NamedTuple):
    """For each subject: a number in the phase's labels, REJECTED or SAME_LABEL; a score; the deciding line."""

    label: Ints
    score: Floats
    origin: Ints
    weights: Floats  # by subject and label, if asked for
    trail: Longs  # rows of instruction, next instruction and row of weights added, if asked for


def subjects(evidence: Evidence, phase: DecisionPhase) -> Spans:
    if phase.over is not None:
        return evidence.spans(phase.over)
    start = np.arange(evidence.tokens.size, dtype=np.int32)
    return Spans.plain(start, start + 1, np.zeros(len(start), np.int32), [""])


def decide(
    evidence: Evidence, phase: DecisionPhase, spans: Spans, keep_weights: bool = False, trail_room: int = 0
) -> Decisions:
    tokens, count, label_count = evidence.tokens, spans.size, len(phase.labels)
    rows, needed = _rows_in_reach(evidence, phase, spans)
    classes = _token_classes(evidence, phase, rows, needed) if count else np.empty((0, 0), np.int32)
    span_classes = np.empty((count, len(phase.span_probes)), np.int32)
    listed = _listed(evidence, phase, spans) if count else {}
    for number, probe in enumerate(phase.span_probes if count else ()):
        try:
            span_classes[:, number] = listed[number] if number in listed else _span_classes(evidence, probe, spans)
        except TooManyCandidatesError:
            _, path, line = evidence.program.origins[phase.origin]
            message = f"the spans of phase '{phase.name}' hold too many words for 'span matches'"
            raise error(message, Location(path, line), "bound the repeats that make them, as in name{1,20}") from None
    over_tokens = phase.over is None
    if not trail_room and tokens.readings is None and suits(phase.code, count):
        plans = evidence.resources.plans
        ensemble = plans.get(id(phase.code)) or plans.setdefault(id(phase.code), as_ensemble(phase.code))
        return _concluded(phase, *weigh(ensemble, phase, tokens, spans, classes, rows, span_classes))
    found = Decisions(
        np.empty(count, np.int32), np.empty(count), np.full(count, phase.origin, np.int32),
        np.empty((count if keep_weights else 1, label_count)), np.empty((trail_room, 3), np.int64),
    )  # fmt: skip
    steps = kernels.decide(
        phase.code, phase.entry, phase.truths, phase.row_of_class, phase.row_bounds, phase.row_labels,
        phase.row_weights, label_count, phase.reject, phase.reject if over_tokens else instructions.REJECTED,
        classes, len(phase.probes), rows, span_classes, len(phase.span_probes),
        np.ascontiguousarray(spans.start), np.ascontiguousarray(spans.end), count,
        tokens.sentences, tokens.sentence_of(), found.weights, label_count * keep_weights, found.label, found.score,
        found.origin, found.trail, trail_room,
    )  # fmt: skip
    if not over_tokens and phase.reject != NONE:
        found.label[found.label == phase.reject] = instructions.REJECTED
    return found._replace(trail=found.trail[:steps])


def _concluded(phase: DecisionPhase, weights: Floats, weighed: Mask, verdicts: Ints) -> Decisions:
    label, origin = weights.argmax(axis=1).astype(np.int32), np.full(len(weights), phase.origin, np.int32)
    score = weights[np.arange(len(label)), label] - (weights[:, phase.reject] if phase.reject != NONE else 0)
    no_label = phase.reject if phase.over is None else instructions.REJECTED
    label[~weighed] = no_label
    decided = np.flatnonzero(verdicts != instructions.STOP)
    label[decided], origin[decided], row = phase.code[verdicts[decided]].T[
        [instructions.LOW, instructions.INDEX, instructions.HIGH]
    ]
    score[decided] = phase.row_weights[phase.row_bounds[row]]
    label[label == phase.reject] = no_label
    return Decisions(label, score, origin, weights, np.empty((0, 3), np.int64))


def _rows_in_reach(evidence: Evidence, phase: DecisionPhase, spans: Spans) -> tuple[Ints, Longs | None]:
    """Only tokens near a span are probed. Gives each token's offset among their readings, and those readings."""
    tokens = evidence.tokens
    if phase.over is None:
        return tokens.row_bounds(), None
    before, after = phase.reach
    near = np.zeros(tokens.size, np.uint8)
    widened = spans._replace(start=np.maximum(spans.start - before, 0), end=np.minimum(spans.end + after, tokens.size))
    mark_spans(Probe("cover", Source("layer")), widened, near[:, None], np.arange(tokens.size + 1, dtype=np.int32), 0)
    near = near != 0
    rows = np.zeros(tokens.size + 1, np.int32)
    np.cumsum(near if tokens.readings is None else near * np.diff(tokens.readings), out=rows[1:])
    return rows, np.flatnonzero(tokens.per_reading(near))


def _token_classes(evidence: Evidence, phase: DecisionPhase, rows: Ints, needed: Longs | None) -> Ints:
    profiles = evidence.profiles(phase.probes)
    classes = (
        profiles.classes(profiles.numbers(needed)) if profiles else np.empty((rows[-1], len(phase.probes)), np.int32)
    )
    for number in (field.probe for field in profiles.plan.fields) if profiles else range(len(phase.probes)):
        probe = phase.probes[number]
        if profiles and probe.kind == "cover":
            evidence.mark_spans(probe, evidence.spans_beyond_words(probe.subject, profiles), classes, rows, 32 * number)
        else:
            classes[:, number] = evidence.classes(probe, needed)
    return classes


def _listed(evidence: Evidence, phase: DecisionPhase, spans: Spans) -> dict[int, Mask]:
    """`span in LEXICON` by the short cut: a single word's profile says it, and longer entries are few."""
    profiles = evidence.profiles(phase.span_probes)
    if not profiles:
        return {}
    of_first_word, longer = profiles.classes(profiles.numbers(spans.start)), np.flatnonzero(spans.end - spans.start > 1)
    listed, start, end = {}, spans.start[longer], spans.end[longer]
    for number in profiles.plan.by_word:
        source = phase.span_probes[number].subject
        phrases = profiles.types.phrases(source.number)
        listed[number] = of_first_word[:, number] != 0
        listed[number][longer] = (phrases if source.label is None else phrases.labelled(source.label)).find(
            start, end
        ) != NONE
    return listed


def _span_classes(evidence: Evidence, probe: Probe, spans: Spans) -> np.ndarray:
    if probe.kind == "in":
        return evidence.spans_at(probe.subject, spans.start).find(spans.start, spans.end) >= 0
    sizes = spans.end - spans.start
    if probe.kind == "matches":
        scanner, symbols = evidence.scan(probe.subject)
        matches: Mask = scanner.parts(symbols, 0, spans.start, spans.end)[sizes.cumsum() - 1] != NONE
        return matches
    if probe.subject.name == "label":
        return evidence.resources.judged(probe, ShortColumn(spans.label, spans.labels))
    return evidence.resources.judged(probe, ShortColumn(sizes, [str(size) for size in range(sizes.max() + 1)]))


def token_tags(evidence: Evidence, phase: DecisionPhase) -> Decisions:
    """Each token's tag, before tags are decoded into spans."""
    tokens = evidence.tokens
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


def accepted(evidence: Evidence, phase: DecisionPhase) -> Spans:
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


def decided_layer(evidence: Evidence, phase: DecisionPhase) -> Spans:
    if phase.over is None:
        tags = token_tags(evidence, phase)
        spans = from_tags(tags.label, phase.labels, evidence.tokens.sentences)
        return spans._replace(origin=tags.origin[spans.start], score=tags.score[spans.start])
    spans = accepted(evidence, phase)
    if phase.policy != "best" and not spans.overlapping():
        return spans
    spans = spans.at((-spans.score).argsort(kind="stable")).in_order()
    return spans if phase.policy == "all" else spans.at(resolve(spans, -spans.score, phase.policy, evidence.tokens))
