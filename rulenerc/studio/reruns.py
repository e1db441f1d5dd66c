"""Runs grammar after grammar over one corpus, and repeats no work that an edit has left alone."""

from __future__ import annotations

import numpy as np

from rulenerc import cache
from rulenerc.compiler.program import Node, Probe, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.run import Run
from rulenerc.workbench.draft import Draft

_RUNS_KEPT = 3


class Reruns:
    """A layer is reused if its compiled phase is the same, and so is everything that it reads."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._recent: list[dict[str, Spans]] = []

    def run(self, draft: Draft) -> Run:
        keys: dict[SpanSource, str] = {}
        wanted = {source._replace(label=None) for source in draft.sources.needed() if source.kind == "layer"}
        known = {key: spans for layers in self._recent for key, spans in layers.items()}
        reused = {source: known[key] for source in wanted if (key := self._key(draft, source, keys)) in known}
        run = draft.recognizer.run_unchecked(self.tokens).with_overrides(reused)
        self._recent = [*self._recent[1 - _RUNS_KEPT :], {keys[source]: run.spans(source) for source in wanted}]
        return run

    def _key(self, draft: Draft, source: SpanSource, keys: dict[SpanSource, str]) -> str:
        source, program = source._replace(label=None), draft.program
        if source in keys:
            return keys[source]
        if source.kind == "lexicon":
            keys[source] = draft.recognizer.lexicons[source.number].key
        elif source.kind == "input":
            keys[source] = cache.digest(_content(self.tokens.entities()))
        else:
            compiled = (program.phases if source.kind == "layer" else program.memories)[source.number]
            read = [(other, self._key(draft, other, keys)) for other in draft.sources.reads(source)]
            keys[source] = cache.digest(_content(compiled), read, [own.key for own in program.languages])
        return keys[source]


def _content(value: object) -> object:
    """As plain values, without the places in the file, which an edit above moves."""
    if isinstance(value, np.ndarray):
        return cache.digest(value.tobytes())
    if isinstance(value, Probe):
        return value.kind, _content(value.subject), value.key or value.operand
    if isinstance(value, Node):
        return tuple(value)
    return list(map(_content, value)) if isinstance(value, tuple | list) else value
