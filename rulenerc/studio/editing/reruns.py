"""Runs grammar after grammar over one corpus, and repeats no work that an edit has left alone.

Each layer is stored under a digest of its compiled phase and of the digests of all that the phase reads. After an edit,
a layer whose digest is known overrides its phase, so only the phases from the edited one on run again.
"""

from __future__ import annotations

from collections import deque

import numpy as np

from rulenerc import cache
from rulenerc.compiler.program import NONE, Automaton, Probe, SourceKind, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.run import Run
from rulenerc.workbench.draft import Draft

_RUNS_KEPT = 3


class Reruns:
    """Runs drafts over the same tokens, and keeps the layers of the last few runs."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._recent: deque[dict[str, Spans]] = deque(maxlen=_RUNS_KEPT)

    def run(self, draft: Draft) -> Run:
        """Return the draft's run, with every layer that its result needs already computed or reused."""
        keys: dict[SpanSource, str] = {}
        wanted = {source.unlabelled() for source in draft.sources.needed() if source.kind is SourceKind.LAYER}
        known = {key: spans for layers in self._recent for key, spans in layers.items()}
        reused = {source: known[key] for source in wanted if (key := self._key(draft, source, keys)) in known}
        for number in draft.program.layers_with_fields if draft.program.fields else ():  # Only spans are remembered.
            reused.pop(SpanSource(SourceKind.LAYER, number), None)
        run = draft.recognizer.run_unchecked(self.tokens).with_overrides(reused)
        self._recent.append({keys[source]: run.spans(source) for source in wanted})
        return run

    def _key(self, draft: Draft, source: SpanSource, keys: dict[SpanSource, str]) -> str:
        """Return a digest of all that a source's spans depend on. `keys` remembers those of this draft."""
        source, program = source.unlabelled(), draft.program
        if source in keys:
            return keys[source]
        if source.kind is SourceKind.LEXICON:
            keys[source] = draft.recognizer.lexicons[source.number].key
        elif source.kind is SourceKind.INPUT:
            keys[source] = cache.digest(_content(self.tokens.entities()))
        else:
            if source.kind is SourceKind.LAYER:
                content = _content(program.phases[source.number]._replace(number=NONE))
            else:
                content = _content(program.memories[source.number])
            read = [(other, self._key(draft, other, keys)) for other in draft.sources.reads(source)]
            keys[source] = cache.digest(content, read, [language.key for language in program.languages])
        return keys[source]


def _content(value: object) -> object:
    """Return a part of a program as plain values, without its locations, which an edit above it would move."""
    if isinstance(value, np.ndarray):
        return cache.digest(value.tobytes())
    if isinstance(value, Automaton):
        return value.key
    if isinstance(value, Probe):
        return value.identity
    return list(map(_content, value)) if isinstance(value, tuple | list) else value
