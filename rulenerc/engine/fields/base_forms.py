"""Finds the dictionary forms of spans, and the names that a memory's mentions refer to.

The dictionary form of a span is the entry that matched it, however many phases have passed it on since. That of any
other span comes from the language's morphology.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import DecisionPhase, Phase, SourceKind, SpanInProbe, SpanSource
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import NOTES, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import BASE
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.corpus.vocabulary import distinct
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.provenance import Link, antecedents, link, recalled, same_rows
from rulenerc.lexicon.declaration import UNTYPED, MemoryPart

Texts = NDArray[np.object_]  # a string for each span, which is empty if there is none


def no_texts(count: int) -> Texts:
    """Return an empty string for each of so many spans."""
    return np.full(count, "", object)


def texts_of(tokens: Tokens, starts: Ints, ends: Ints) -> list[str]:
    """Return the text of ranges of tokens, with a space after each token that does not have `SpaceAfter=No`."""
    rows = numbers_between(starts, ends)
    forms = tokens.first_readings("form").at(rows).texts()
    if len(rows) == len(starts):
        return forms
    spacing = attributes.of_words(tokens.first_readings(NOTES).at(rows), "misc.SpaceAfter", Language()).texts()
    spaced = [form if space.lower() == "no" else f"{form} " for form, space in zip(forms, spacing, strict=True)]
    bounds = pairwise([0, *(ends - starts).cumsum().tolist()])
    return ["".join(spaced[first : end - 1]) + forms[end - 1] for first, end in bounds]


def restored(context: BatchContext, spans: Spans, known: Texts, language: int) -> Texts:
    """Return the `known` dictionary forms, and in place of each missing one what the language makes of the span."""
    if len(rows := np.flatnonzero(known == "")):
        from rulenerc.corpus.morphology.dictionary_forms import dictionary_forms

        tokens, starts, ends = context.tokens, spans.start[rows], spans.end[rows]
        texts = texts_of(tokens, starts, ends)
        known[rows] = dictionary_forms(tokens, starts, ends, texts, context.program.languages[language])
    return known


def matched_entries(context: BatchContext, source: SpanSource, spans: Spans) -> Texts:
    """Return the entry that matched each of these spans of a source, as its lexicon writes it.

    A common word is not the dictionary form of an entity that has a capital: Banks is no form of `bank`.
    """
    may_be_name = _is_capitalized(context, spans) & (source.kind is not SourceKind.LEXICON)
    entries, is_open = no_texts(spans.size), np.ones(spans.size, np.bool_)
    visited: dict[SpanSource, Mask] = {}
    # This is a search in depth. Each step has the context that its source was read in.
    steps = [(context, Link(np.arange(spans.size), source, spans))]
    last_resorts = _typed_entries(context, spans) if source.kind is SourceKind.LAYER else iter(())
    while is_open.any() and (steps := steps or [(context, step) for step in islice(last_resorts, 1)]):
        view, (rows, source, found) = steps.pop()
        unvisited = visited.setdefault(source, np.ones(spans.size, np.bool_))
        is_wanted = (is_open & unvisited)[rows]
        rows, found = rows[is_wanted], found.at(is_wanted)
        if not len(rows) or source.unlabelled() in context.overridden:
            continue
        unvisited[rows] = False
        if source.kind is SourceKind.LEXICON:
            entries[rows] = _entry_texts(view, source, found)
            doubtful = rows[may_be_name[rows]]
            entries[doubtful] = ["" if text.islower() else text for text in entries[doubtful].tolist()]
            is_open[rows] = entries[rows] == ""
        elif source.kind is SourceKind.MEMORY and context.program.memories[source.number].part is MemoryPart.NAMES:
            if context.program.memories[source.number].by != "last part":
                steps.append((view, Link(rows, *recalled(view, source, found))))
        elif source.kind is SourceKind.LAYER:
            phase = context.program.phases[source.number]
            view = view.seen_by(phase)
            earlier = [*antecedents(view, phase, found, for_fields=False), *_tested_entries(view, phase, found)]
            steps += [(view, step._replace(rows=rows[step.rows])) for step in reversed(earlier)]
    return entries


def _is_capitalized(context: BatchContext, spans: Spans) -> Mask:
    forms = context.tokens.first_readings("form").at(spans.start)
    return forms.judged_where_asked("starts with a capital", lambda words: [word[:1].isupper() for word in words]) != 0


def _entry_texts(context: BatchContext, source: SpanSource, found: Spans) -> Texts:
    lexicon, numbers = context.runtime.lexicons[source.number], distinct(found.origin)
    if context.program.lexicons[source.number].declared.by == "last part":
        return no_texts(found.size)  # The entry lacks the compound's first parts.
    texts = map(lexicon.entry_text, numbers.tolist())
    if BASE in lexicon.field_names:
        texts = map(lambda entry, text: lexicon.fields(entry).get(BASE, text), numbers.tolist(), texts)
    return np.array(list(texts), object).take(numbers.searchsorted(found.origin))


def _isolated(context: BatchContext, spans: Spans) -> tuple[BatchContext, Spans]:
    """Return a batch in which each span is a sentence, and the spans in it. Lexicons then search no other text."""
    tokens, words = context.tokens, spans.token_numbers()
    bounds, rows, readings = np.append(0, (spans.end - spans.start).cumsum()).astype(np.int32), words, None
    if tokens.readings is not None:
        firsts, ends = tokens.readings[words], tokens.readings[words + 1]
        rows, readings = numbers_between(firsts, ends), np.append(0, (ends - firsts).cumsum()).astype(np.int32)
    batch = Tokens(bounds, bounds, lambda name: tokens.column(name).at(rows), readings=readings)
    return BatchContext(context.runtime, batch), spans._replace(start=bounds[:-1], end=bounds[1:])


def _typed_entries(context: BatchContext, spans: Spans) -> Iterator[Link]:
    """Yield the entries whose type is a span's label. They name the entity, whichever test has found it."""
    lexicons = context.runtime.lexicons
    if typed := [number for number in context.program.needed_lexicons if {*lexicons[number].types} & {*spans.labels}]:
        context, spans = _isolated(context, spans)
    for source in (SpanSource(SourceKind.LEXICON, number) for number in typed):
        yield link(source, pool := context.spans(source), same_rows(pool, spans))


def _tested_entries(context: BatchContext, phase: Phase, spans: Spans) -> Iterator[Link]:
    """Yield the entries without a type that `span in` finds."""
    probes = phase.span_probes if isinstance(phase, DecisionPhase) else ()
    tested = [probe.source for probe in probes if isinstance(probe, SpanInProbe)]
    if lexicons := [source for source in tested if source.kind is SourceKind.LEXICON and source.label is None]:
        context, spans = _isolated(context, spans)
    for source in lexicons:
        pool = context.spans(source).labelled(UNTYPED)
        yield link(source, pool, pool.find(spans.start, spans.end))


def referents(context: BatchContext, spans: Spans) -> Texts:
    """Return for each span the dictionary form of the name that a memory recalls there, with the span's label.

    A name that a memory holds whole refers to nothing, although its other occurrences recall it.
    """
    names = no_texts(spans.size)
    for number in context.program.needed_memories:
        memory, source = context.program.memories[number], SpanSource(SourceKind.MEMORY, number)
        found: Longs = np.where(names == "", same_rows(pool := context.spans(source), spans), -1)
        if memory.part is MemoryPart.NAMES:
            found[context.spans(memory.source).find(spans.start, spans.end) >= 0] = -1
        rows, _, mentions = link(source, pool, found)
        if len(rows) and source not in context.overridden:
            names[rows] = recalled_forms(context, source, mentions)
    return names


def recalled_forms(context: BatchContext, memory: SpanSource, mentions: Spans) -> Texts:
    """Return the dictionary form of the name that each of these mentions of a memory recalls."""
    source, names = recalled(context, memory, mentions)
    language = context.program.memories[memory.number].language
    return restored(context, names, matched_entries(context, source, names), language)
