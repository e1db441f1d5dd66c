"""Finds the dictionary forms of spans, and the names that a memory's mentions refer to.

The dictionary form of a span is the user's entry that matched it, however many phases have passed it on since. For any
other span, the names that it recalls and the built-in lexicons offer candidates (`candidates.py`). If none is good, the
form comes from the language's morphology, with the help of an entry for its head word (`heads.py`).
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import NONE, DecisionPhase, Phase, SourceKind, SpanInProbe, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.morphology.evidence import Candidate, Trust, names_inflect
from rulenerc.corpus.result import BASE
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.corpus.vocabulary import distinct
from rulenerc.engine.context import BatchContext
from rulenerc.engine.fields.candidates import (
    analysis_columns,
    distinct_names,
    is_only_evidence,
    listed_evidence,
    spaces_inside,
)
from rulenerc.engine.fields.heads import head_entries, head_lexicons
from rulenerc.engine.fields.provenance import Link, Pools, antecedents, link, nearest_rows, recalled, same_rows
from rulenerc.lexicon.declaration import UNTYPED, MemoryPart

Texts = NDArray[np.object_]  # a string for each span, which is empty if there is none
_REMEMBERED_WORDS = {
    MemoryPart.NAMES: slice(None),
    MemoryPart.FIRST_WORDS: slice(1),
    MemoryPart.LAST_WORDS: slice(-1, None),
}


def no_texts(count: int) -> Texts:
    """Return an empty string for each of so many spans."""
    return np.full(count, "", object)


def texts_of(tokens: Tokens, starts: Ints, ends: Ints) -> list[str]:
    """Return the text of ranges of tokens, with a space after each token that does not have `SpaceAfter=No`."""
    rows = numbers_between(starts, ends)
    forms = tokens.first_readings("form").at(rows).texts()
    if len(rows) == len(starts):
        return forms
    sizes = ends - starts
    parts = np.array(forms, object)
    parts[spaces_inside(tokens, rows, sizes)] += " "
    spaced = parts.tolist()
    return ["".join(spaced[first:end]) for first, end in pairwise([0, *sizes.cumsum().tolist()])]


def restored(context: BatchContext, spans: Spans, known: Texts, language: int) -> Texts:
    """Return the `known` dictionary forms, and in place of each missing one what the language makes of the span."""
    if len(rows := np.flatnonzero(known == "")):
        from rulenerc.corpus.morphology.dictionary_forms import dictionary_forms

        tokens, starts, ends = context.tokens, spans.start[rows], spans.end[rows]
        texts = texts_of(tokens, starts, ends)
        known[rows] = dictionary_forms(tokens, starts, ends, texts, context.program.languages[language])
    return known


def matched_entries(context: BatchContext, source: SpanSource, spans: Spans, recall: bool = True) -> Texts:
    """Return the entry that matched each of these spans of a source, as its lexicon writes it.

    If only a span's head word has an entry, return the dictionary form that follows from it. With `recall`, the names
    that memories recall serve as entries too.
    A common word is not the dictionary form of an entity that has a capital: Banks is no form of `bank`.
    """
    is_asked = source.kind is SourceKind.LEXICON  # a rule asks for this lexicon's own entries
    may_be_name = _is_capitalized(context, spans) & (not is_asked)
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
        if source.kind is SourceKind.LEXICON and (is_asked or not _is_only_evidence(context, source)):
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
    for language in range(0 if is_asked else len(context.program.languages)):
        if len(rows := np.flatnonzero((entries == "") & _may_change(context, spans, language))):
            entries[rows] = _best_candidates(context, spans.at(rows), language, recall)
    for number, was_read in with_heads.items():
        if len(rows := np.flatnonzero(was_read & (entries == ""))):
            entries[rows] = _by_heads(context, number, spans.at(rows))
    return entries


def _is_only_evidence(context: BatchContext, lexicon: SpanSource) -> bool:
    return is_only_evidence(context.runtime.lexicons[lexicon.number])


def _may_change(context: BatchContext, spans: Spans, language: int) -> Mask:
    """Flag the spans that a built-in entry may spell differently. Without inflection, that is by case or accents."""
    program = context.program
    if names_inflect(program.languages[language]) or any(use.declared.ignore_accents for use in program.lexicons):
        return np.ones(spans.size, np.bool_)
    forms = context.tokens.first_readings("form").at(spans.start)
    flags = forms.judged_where_asked("in one case", lambda words: [word.islower() or word.isupper() for word in words])
    return flags.astype(np.bool_)


def _best_candidates(context: BatchContext, spans: Spans, language: int, recall: bool) -> Texts:
    """Return for each span the best form that the built-in lexicons and the memories of one language offer."""
    program, tokens, rules = context.program, context.tokens, context.program.languages[language]
    inflects = names_inflect(rules)
    lexicons = {  # A lexicon that two files declare counts once.
        lexicon: number
        for number in program.needed_lexicons
        if program.lexicons[number].language == language
        and is_only_evidence(lexicon := context.runtime.lexicons[number])
        and lexicon.by != "last part"
        and (inflects or lexicon.folding.ignore_case or lexicon.folding.ignore_accents)
        and SpanSource(SourceKind.LEXICON, number) not in context.overridden
    }
    remembered = _remembered_forms(context, spans, language) if recall and inflects else {}
    if not (lexicons or remembered):
        return no_texts(spans.size)
    code_of = {form: code for code, form in enumerate(remembered.values(), 1)}
    codes = np.zeros(spans.size, np.int64)
    codes[list(remembered)] = [code_of[form] for form in remembered.values()]
    firsts, name_of = distinct_names(tokens, spans, codes)
    offered = [remembered.get(row, "") for row in firsts.tolist()]
    return _choices(context, spans.at(firsts), offered, tuple(lexicons.values()), language).take(name_of)


def _choices(
    context: BatchContext, names: Spans, offered: list[str], lexicons: tuple[int, ...], language: int
) -> Texts:
    """Choose each name's form among its entries in the lexicons and what a memory has `offered`, if anything.

    This is slow and names recur, so in untagged text the choices are kept for later batches.
    """
    from rulenerc.corpus.morphology.dictionary_forms import chosen_forms

    tokens, rules = context.tokens, context.program.languages[language]
    texts, labels = texts_of(tokens, names.start, names.end), [label for _, _, label in names.triples()]
    keys: list[tuple[object, ...]] = list(zip(texts, (names.end - names.start).tolist(), labels, offered, strict=True))
    if analysis_columns(tokens):  # The same text may have other analyses elsewhere, so nothing is shared.
        keys, known = [(*key, row) for row, key in enumerate(keys)], {}
    else:
        known = context.runtime.chosen_forms(language, lexicons)
    if new := [row for row, key in enumerate(keys) if key not in known]:
        listed = listed_evidence(context, lexicons, names.at(np.array(new)), by_word=names_inflect(rules))
        evidence = {
            row: own._replace(whole=[Candidate(offered[row], Trust.CURATED, NONE), *own.whole]) if offered[row] else own
            for row, own in zip(new, listed, strict=True)
            if offered[row] or own.whole or any(own.words)
        }
        rows = list(evidence)
        starts, ends, own_texts = names.start[rows], names.end[rows], [texts[row] for row in rows]
        forms = chosen_forms(tokens, starts, ends, own_texts, list(evidence.values()), rules) if rows else []
        chosen = dict(zip(rows, forms, strict=True))
        known.update({keys[row]: chosen.get(row, "") for row in new})
    return np.array([known[key] for key in keys], object)


def _remembered_forms(context: BatchContext, spans: Spans, language: int) -> dict[int, str]:
    """Return the dictionary form of the remembered words, by the row of each span that is another form of them."""
    recalls = list(_recalls_in_other_forms(context, spans, language))
    if not recalls:
        return {}
    from rulenerc.corpus.morphology.dictionary_forms import inflections_among

    bases: dict[SpanSource, Iterator[str]] = {}
    for source in dict.fromkeys(each.source for _, each in recalls):  # The memories of one source share most names.
        names = Spans.joined([each.spans for _, each in recalls if each.source == source])
        bases[source] = iter(_forms_of_names(context, source, names, language, recall=False).tolist())
    offered = [
        " ".join(base.split()[_REMEMBERED_WORDS[part]])
        for part, each in recalls
        for base in islice(bases[each.source], len(each.rows))
    ]
    rows = np.concatenate([each.rows for _, each in recalls])
    pairs = list(zip(texts_of(context.tokens, spans.start[rows], spans.end[rows]), offered, strict=True))
    fitting = inflections_among(set(pairs), context.program.languages[language])
    found = [(row, pair[1]) for row, pair in zip(rows.tolist(), pairs, strict=True) if pair in fitting]
    return dict(reversed(found))  # The first memory counts most.


def _recalls_in_other_forms(context: BatchContext, spans: Spans, language: int) -> Iterator[tuple[MemoryPart, Link]]:
    """Yield for each memory the link from the spans that it recalls with another last word, to their names."""
    forms = context.tokens.first_readings("form")
    for number in context.program.needed_memories:
        memory, source = context.program.memories[number], SpanSource(SourceKind.MEMORY, number)
        is_usable = memory.part is not MemoryPart.ACRONYMS and memory.by != "last part" and memory.language == language
        if not is_usable or source in context.overridden:
            continue
        rows, _, mentions = link(source, pool := context.spans(source), same_rows(pool, spans))
        if not len(rows):
            continue
        _, names = recalled(context, source, mentions)
        own_words = names.start if memory.part is MemoryPart.FIRST_WORDS else names.end - 1
        codes = forms.at(np.append(own_words, mentions.end - 1)).factorized()[0]
        if (differs := codes[: len(rows)] != codes[len(rows) :]).any():
            yield memory.part, Link(rows[differs], memory.source, names.at(differs))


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
        lexicon = context.runtime.lexicons[number]
        if not is_only_evidence(lexicon) and {*lexicon.types} & {*spans.labels}:
            source = SpanSource(SourceKind.LEXICON, number)
            if (pool := pools.of(context, source)).size:
                yield link(source, pool, same_rows(pool, spans))


def _tested_entries(context: BatchContext, phase: Phase, spans: Spans, pools: Pools) -> Iterator[Link]:
    """Yield the entries without a type that `span in` finds."""
    probes = phase.span_probes if isinstance(phase, DecisionPhase) else ()
    for source in dict.fromkeys(probe.source for probe in probes if isinstance(probe, SpanInProbe)):
        is_whole_lexicon = source.kind is SourceKind.LEXICON and source.label is None
        if not is_whole_lexicon or _is_only_evidence(context, source):
            continue
        if (pool := pools.of(context, source).labelled(UNTYPED)).size:
            yield link(source, pool, pool.find(spans.start, spans.end))


def referents(context: BatchContext, spans: Spans, bases: Texts) -> Texts:
    """Return for each span the dictionary form of the name that a memory recalls there, with the span's label.

    `bases` has the spans' own `matched_entries`. If the name is one of the spans, its form is that span's.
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
        rows, own = np.concatenate([each.rows for each in alike]), nearest_rows(spans, names)
        if (is_reported := own >= 0).any():
            each_once, repeats = np.unique(own[is_reported], return_inverse=True)
            forms[rows[is_reported]] = restored(context, spans.at(each_once), bases[each_once], language)[repeats]
        if not is_reported.all():
            forms[rows[~is_reported]] = _forms_of_names(context, source, names.at(~is_reported), language)
    return forms


def recalled_forms(context: BatchContext, memory: SpanSource, mentions: Spans) -> Texts:
    """Return the dictionary form of the name that each of these mentions of a memory recalls."""
    language = context.program.memories[memory.number].language
    return _forms_of_names(context, *recalled(context, memory, mentions), language)


def _forms_of_names(
    context: BatchContext, source: SpanSource, names: Spans, language: int, recall: bool = True
) -> Texts:
    """Return the dictionary form of each of these spans of a source. Many are repeats, which are restored once."""
    each_once = names.in_order()
    forms = restored(context, each_once, matched_entries(context, source, each_once, recall), language)
    return forms.take(same_rows(each_once, names))
