"""Restores a name by the entry that matches its head word, where no entry matches the whole name.

With the entry `palkinto` in a lexicon `by last part`, "Runeberg-palkinnon" becomes "Runeberg-palkinto". The entry
serves as the lemma that a tagger would have given, so the words that agree with the head are restored as usual.
"""

from __future__ import annotations

import numpy as np

from rulenerc.compiler.program import CoverProbe, LengthsProbe, Phase, RulePhase, SourceKind, SpanSource
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.provenance import Pools


def head_lexicons(context: BatchContext, phase: Phase) -> list[int]:
    """Return the lexicons that the patterns of a phase match, and whose entries are declared to be uninflected."""
    probes = phase.automaton.probes if isinstance(phase, RulePhase) else ()
    sources = (probe.source for probe in probes if isinstance(probe, CoverProbe | LengthsProbe))
    numbers = dict.fromkeys(source.number for source in sources if source.kind is SourceKind.LEXICON)
    return [number for number in numbers if context.program.lexicons[number].declared.by in ("stem", "last part")]


def head_entries(context: BatchContext, number: int, spans: Spans) -> dict[int, str]:
    """Return the entry of a lexicon that matches the head word, by the row of each span that has one.

    An entry with a capital is a name and no head noun, unless it is the last part of a compound.
    """
    use, lexicon = context.program.lexicons[number], context.runtime.lexicons[number]
    source = SpanSource(SourceKind.LEXICON, number)
    if source in context.overridden:
        return {}
    start = spans.start if "first" in context.program.languages[use.language].listed("head") else spans.end - 1
    heads = spans._replace(start=start, end=start + 1)
    pool = Pools(heads).of(context, source)
    found = pool.find(heads.start, heads.end)
    rows = np.flatnonzero(found >= 0)
    entries = zip(rows.tolist(), map(lexicon.entry_text, pool.origin[found[rows]].tolist()), strict=True)
    return {row: text for row, text in entries if text.islower() or use.declared.by == "last part"}
