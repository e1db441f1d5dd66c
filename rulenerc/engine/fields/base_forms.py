"""Finds the dictionary forms of spans, and the names that a memory's mentions refer to.

The dictionary form of a span is the entry that matched it, however many phases have passed it on since. That of any
other span comes from the language's morphology, with the help of an entry for its head word (`heads.py`).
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
from rulenerc.engine.fields.heads import head_entries, head_lexicons
from rulenerc.engine.fields.provenance import Link, Pools, antecedents, link, recalled, same_rows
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

    If only a span's head word has an entry, return the dictionary form that follows from it.
    A common word is not the dictionary form of an entity that has a capital: Banks is no form of `bank`.
    """
    may_be_name = _is_capitalized(context, spans) & (source.kind is not SourceKind.LEXICON)
    entries, is_open = no_texts(spans.size), np.ones(spans.size, np.bool_)
    visited: dict[SpanSource, Mask] = {}
    with_heads: dict[int, Mask] = {}  # for each lexicon of head words, the spans whose phase has read it
    # This is a search in depth. Each step has the context that its source was read in, and pools for its spans.
    own_pools = Pools(spans)
    steps = [(context, own_pools, Link(np.arange(spans.size), source, spans))]
    last_resorts = _typed_entries(context, spans, own_pools) if source.kind is SourceKind.LAYER else iter(())
    while is_open.any() and (steps := steps or [(context, own_pools, step) for step in islice(last_resorts, 1)]):
        view, pools, (rows, source, found) = steps.pop()
        unvisited = visited.setdefault(source, np.ones(spans.size, np.bool_))
        is_wanted = (is_open & unvisited)[rows]
        rows, found = rows[is_wanted], found.at(is_wanted)
        if not len(rows) or source.unlabelled() in context.overridden:
            continue
        unvisited[rows] = False
        if source.kind is SourceKind.LEXICON:
            entries[rows] = texts = _entry_texts(view, source, found, may_be_name[rows])
            is_open[rows] = texts == ""
        elif source.kind is SourceKind.MEMORY and context.program.memories[source.number].part is MemoryPart.NAMES:
            if context.program.memories[source.number].by != "last part":
                step = Link(rows, *recalled(view, source, found))
                steps.append((view, Pools(step.spans), step))
        elif source.kind is SourceKind.LAYER:
            phase = context.program.phases[source.number]
            view = view.seen_by(phase)
            is_in_place = (found.start == spans.start[rows]) & (found.end == spans.end[rows])  # not a recalled name
            for number in head_lexicons(context, phase):
                with_heads.setdefault(number, np.zeros(spans.size, np.bool_))[rows[is_in_place]] = True
            earlier = [*antecedents(view, phase, found, False, pools), *_tested_entries(view, phase, found, pools)]
            steps += [(view, pools, step._replace(rows=rows[step.rows])) for step in earlier[::-1] if len(step.rows)]
    for number, was_read in with_heads.items():
        if len(rows := np.flatnonzero(was_read & (entries == ""))):
            entries[rows] = _by_heads(context, number, spans.at(rows))
    return entries


def _by_heads(context: BatchContext, lexicon: int, spans: Spans) -> Texts:
    """Return the dictionary form of each span whose head word is an inflection of an entry of the lexicon."""
    forms = no_texts(spans.size)
    if heads := head_entries(context, lexicon, spans):
        from rulenerc.corpus.morphology.dictionary_forms import forms_with_heads

        tokens, rows = context.tokens, np.array(list(heads))
        starts, ends = spans.start[rows], spans.end[rows]
        language = context.program.languages[context.program.lexicons[lexicon].language]
        forms[rows] = forms_with_heads(
            tokens, starts, ends, texts_of(tokens, starts, ends), [*heads.values()], language
        )
    return forms


def _is_capitalized(context: BatchContext, spans: Spans) -> Mask:
    forms = context.tokens.first_readings("form").at(spans.start)
    flags = forms.judged_where_asked("starts with a capital", lambda words: [word[:1].isupper() for word in words])
    return flags.astype(np.bool_)


def _entry_texts(context: BatchContext, source: SpanSource, found: Spans, may_be_name: Mask) -> Texts:
    lexicon, numbers = context.runtime.lexicons[source.number], distinct(found.origin)
    if context.program.lexicons[source.number].declared.by == "last part":
        return no_texts(found.size)  # The entry lacks the compound's first parts.
    texts = map(lexicon.entry_text, numbers.tolist())
    if BASE in lexicon.field_names:
        texts = map(lambda entry, text: lexicon.fields(entry).get(BASE, text), numbers.tolist(), texts)
    choices = np.array([(text, "" if text.islower() else text) for text in texts], object)
    chosen: Texts = choices[numbers.searchsorted(found.origin), may_be_name.astype(np.intp)]
    return chosen


def _typed_entries(context: BatchContext, spans: Spans, pools: Pools) -> Iterator[Link]:
    """Yield the entries whose type is a span's label. They name the entity, whichever test has found it."""
    for number in context.program.needed_lexicons:
        if {*context.runtime.lexicons[number].types} & {*spans.labels}:
            source = SpanSource(SourceKind.LEXICON, number)
            if (pool := pools.of(context, source)).size:
                yield link(source, pool, same_rows(pool, spans))


def _tested_entries(context: BatchContext, phase: Phase, spans: Spans, pools: Pools) -> Iterator[Link]:
    """Yield the entries without a type that `span in` finds."""
    probes = phase.span_probes if isinstance(phase, DecisionPhase) else ()
    for source in dict.fromkeys(probe.source for probe in probes if isinstance(probe, SpanInProbe)):
        is_whole_lexicon = source.kind is SourceKind.LEXICON and source.label is None
        if is_whole_lexicon and (pool := pools.of(context, source).labelled(UNTYPED)).size:
            yield link(source, pool, pool.find(spans.start, spans.end))


def referents(context: BatchContext, spans: Spans) -> Texts:
    """Return for each span the dictionary form of the name that a memory recalls there, with the span's label.

    A name that a memory holds whole refers to nothing, although its other occurrences recall it.
    """
    is_open = np.ones(spans.size, np.bool_)
    links: dict[tuple[SpanSource, int], list[Link]] = {}  # to the names, by their source and their language
    for number in context.program.needed_memories:
        memory, source = context.program.memories[number], SpanSource(SourceKind.MEMORY, number)
        found: Longs = np.where(is_open, same_rows(pool := context.spans(source), spans), -1)
        if memory.part is MemoryPart.NAMES:
            found[context.spans(memory.source).find(spans.start, spans.end) >= 0] = -1
        rows, _, mentions = link(source, pool, found)
        if len(rows) and source not in context.overridden:
            is_open[rows] = False
            to_names = Link(rows, *recalled(context, source, mentions))
            links.setdefault((memory.source, memory.language), []).append(to_names)
    forms = no_texts(spans.size)
    for (source, language), alike in links.items():
        names = Spans.joined([each.spans for each in alike])
        forms[np.concatenate([each.rows for each in alike])] = _forms_of_names(context, source, names, language)
    return forms


def recalled_forms(context: BatchContext, memory: SpanSource, mentions: Spans) -> Texts:
    """Return the dictionary form of the name that each of these mentions of a memory recalls."""
    language = context.program.memories[memory.number].language
    return _forms_of_names(context, *recalled(context, memory, mentions), language)


def _forms_of_names(context: BatchContext, source: SpanSource, names: Spans, language: int) -> Texts:
    """Return the dictionary form of each of these spans of a source. Many are repeats, which are restored once."""
    each_once = names.in_order()
    forms = restored(context, each_once, matched_entries(context, source, each_once), language)
    return forms.take(same_rows(each_once, names))
