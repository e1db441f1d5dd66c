"""Answers all the probes of a phase for a batch, and turns the answers into an automaton's symbols.

`encode/pack.py` answers the probes that read values and spans. The others hold an automaton of their own, which is
scanned here. That is recursive: to find where `"in" < …` has its context, the pattern `"in"` is first run over the
batch, and its own probes are answered in turn.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import NONE, Automaton, ContextProbe, Side, SpanMatchProbe
from rulenerc.corpus.columns import ShortColumn
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.encode import prefilter
from rulenerc.engine.encode.pack import pack_spans, pack_tokens, write_flags, write_token_classes, write_values
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.encode.span_bits import PackedRows
from rulenerc.engine.patterns.scanner import Scanner

_USUAL_SIZES = tuple(map(str, range(64)))


def token_rows(context: BatchContext, layout: RowLayout, wanted: Mask | None = None) -> PackedRows:
    """Return a packed row for each reading of the wanted tokens, or of all tokens."""
    rows, readings = pack_tokens(context, layout, wanted)
    for number, probe in layout.context_probes:
        write_token_classes(context.tokens, layout, number, *_context_classes(context, probe), readings, rows)
    return rows


def span_rows(context: BatchContext, layout: RowLayout, spans: Spans) -> Longs:
    """Return a packed row for each span, of which there must be some. It may raise TooManyCandidatesError."""
    rows, sizes = pack_spans(context, layout, spans), spans.end - spans.start
    for number, probe in layout.attribute_probes:
        if probe.attribute.name == "label":
            column = ShortColumn(spans.label, tuple(spans.labels))
        else:
            column = ShortColumn(sizes, _numerals(int(sizes.max())))
        write_values(context.runtime, layout, number, probe, column, rows)
    for number, match_probe in layout.match_probes:
        write_flags(layout, number, _matching_spans(context, match_probe, spans), rows)
    return rows.matrix


def scan(context: BatchContext, automaton: Automaton, each_reading: bool = False) -> tuple[Scanner, Ints]:
    """Return an automaton's scanner, and its symbol for each token, or with `each_reading` for each reading."""
    scanner, tokens = _scanner(context, automaton), context.tokens
    if tokens.size >= prefilter.MIN_TOKENS and tokens.readings is None and scanner.plan.prefilter:
        return scanner, _prefiltered_symbols(context, scanner, scanner.plan.prefilter)
    packed = token_rows(context, scanner.plan.layout).matrix
    return scanner, scanner.alphabet.symbols(packed, None if each_reading else tokens.readings)


def scan_sentence(
    context: BatchContext, automaton: Automaton, first: int, last: int, each_reading: bool = False
) -> tuple[Scanner, Ints]:
    """Return what `scan` does, but only for the tokens from `first` up to `last`."""
    scanner, wanted = _scanner(context, automaton), np.zeros(context.tokens.size, np.bool_)
    wanted[first:last] = True
    rows = token_rows(context, scanner.plan.layout, wanted)
    one_row_each = each_reading or context.tokens.readings is None
    return scanner, scanner.alphabet.symbols(rows.matrix, None if one_row_each else rows.offsets[first : last + 1])


def _scanner(context: BatchContext, automaton: Automaton) -> Scanner:
    scanner = context.scanners.get(automaton.key)
    if scanner is None or scanner.over_budget:
        scanner = context.scanners[automaton.key] = Scanner(context.runtime.scan_plan(automaton))
    return scanner


def _prefiltered_symbols(context: BatchContext, scanner: Scanner, found: prefilter.Prefilter) -> Ints:
    """Pack the tokens that pass the prefilter, and one that does not. Those enter no state, so it stands for all."""
    column = context.attribute(found.probe.attribute)
    passed = found.passes.take(context.runtime.classes(found.probe, column).take(column.codes), mode="clip")
    sample = np.append(np.flatnonzero(passed), passed.argmin())
    sampled = BatchContext(context.runtime, context.tokens.words_at(sample))
    sample_symbols = scanner.alphabet.symbols(token_rows(sampled, scanner.plan.layout).matrix, None)
    symbols = np.full(context.tokens.size, sample_symbols[-1], np.int32)
    symbols[sample] = sample_symbols
    return symbols


def _context_classes(context: BatchContext, probe: ContextProbe) -> tuple[Ints, Ints]:
    """Return classes, with the bits of the patterns that match beside a token, and each token's index into them."""
    sentences, size = context.tokens.sentences, context.tokens.size
    scanner, symbols = scan(context, probe.automaton)
    if probe.side is Side.LEFT:  # in the reversed text, it is a right context
        symbols, sentences = symbols[::-1].copy(), size - sentences[::-1]
    patterns, codes = scanner.starting(symbols, sentences)
    codes[sentences[:-1]] = 0
    beside = np.concatenate((codes[1:], codes[:1]))
    return patterns, beside[::-1] if probe.side is Side.LEFT else beside


def _matching_spans(context: BatchContext, probe: SpanMatchProbe, spans: Spans) -> Mask:
    scanner, symbols = scan(context, probe.automaton)
    parts = scanner.parts(symbols, 0, spans.start, spans.end)
    last_tokens = (spans.end - spans.start).cumsum() - 1
    matches: Mask = parts[last_tokens] != NONE
    return matches


def _numerals(highest: int) -> Sequence[str]:
    """Return the numbers from 0 to at least `highest` as text."""
    return _USUAL_SIZES if highest < len(_USUAL_SIZES) else list(map(str, range(highest + 1)))
