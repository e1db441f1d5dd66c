"""Runs over inputs of any size.

The engine limits the work that one batch may cause, such as the number of candidate matches. `apply` stays below those
limits by streaming. A caller that holds a whole corpus gets a `SplittingRun`, which answers a query that hits a limit
by asking each half of the corpus and joining the answers. So it runs whatever `apply` runs, at no cost to other inputs.

A run also costs some milliseconds however few its tokens are. So if they are a part of a whole, such as one of many
small files, the whole is matched once and each part takes its share of the result.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rulenerc.compiler.program import DecisionPhase, RulePhase, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.engine.errors import BatchTooLargeError
from rulenerc.engine.run import Run

if TYPE_CHECKING:  # importing it would slow every start
    from rulenerc.engine.inspection import Decisions


class ResultOfInput(Result):
    """A result that depends on the corpus's own entities. It can be computed again, so that scoring can hide them."""

    tokens: Tokens
    rerun: Callable[[Tokens], Result]

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, tuple(self)

    def _replace(self, **changes: Any) -> Any:
        return Result(*self)._replace(**changes)


class SplittingRun(Run):
    """A run that halves its input whenever that is too large for the engine, but never splits what a memory spans."""

    _halves: tuple[Run, Run] | None = None
    _overrides: Mapping[SpanSource, Spans] = {}

    def with_overrides(self, overrides: Mapping[str, Spans] | Mapping[SpanSource, Spans]) -> Run:
        run = super().with_overrides(overrides)
        assert isinstance(run, SplittingRun)
        run._halves = None
        run._overrides = {self.source(key) if isinstance(key, str) else key: spans for key, spans in overrides.items()}
        return run

    def spans(self, source: SpanSource) -> Spans:
        if shared := self._share_of_whole(source, lambda run: Result(run.spans(source))):
            return shared.spans
        return self._query(Run.spans, lambda half: half.spans(source), source)

    def candidates(self, phase: RulePhase) -> Spans:
        return self._query(Run.candidates, lambda half: half.candidates(phase), phase)

    def chosen_matches(self, phase: RulePhase) -> Spans:
        return self._query(Run.chosen_matches, lambda half: half.chosen_matches(phase), phase)

    def subjects(self, phase: DecisionPhase) -> Spans:
        return self._query(Run.subjects, lambda half: half.subjects(phase), phase)

    def decisions(self, phase: DecisionPhase, spans: Spans) -> Decisions:
        if self._halves is None:
            try:
                return super().decisions(phase, spans)
            except BatchTooLargeError:
                if not self._split():
                    raise
        assert self._halves
        parts = zip(self._halves, _divided(spans, self._halves[0].tokens.size), strict=True)
        first, second = (half.decisions(phase, part) for half, part in parts)
        fields: Any = zip(first, second, strict=True)
        return type(first)(*map(np.concatenate, fields))

    def entities(self, phase: str | None = None, base: bool = False, refers_to: bool = False) -> Result:
        result = self._entities(phase, base, refers_to)
        if not self.program.needs_input:
            return result
        runtime, of_input = self._runtime, ResultOfInput(*result)
        of_input.tokens = self.tokens
        of_input.rerun = lambda tokens: SplittingRun(runtime, tokens).entities(phase, base, refers_to)
        return of_input

    def _entities(self, phase: str | None, base: bool, refers_to: bool) -> Result:
        question = phase, base, refers_to
        if shared := self._share_of_whole(question, lambda run: run._entities(*question)):
            return shared
        if self._halves is None:
            try:
                return super().entities(phase, base, refers_to)
            except BatchTooLargeError:
                if not self._split():
                    raise
        assert self._halves
        first, second = (half.entities(phase, base, refers_to) for half in self._halves)
        spans = Spans.joined([first.spans, second.spans.shifted(self._halves[0].tokens.size)])
        later = {first.spans.size + row: fields for row, fields in second.fields.items()}
        return Result(spans, first.origins, {**first.fields, **later})

    def _share_of_whole(self, question: Hashable, ask: Callable[[SplittingRun], Result]) -> Result | None:
        """Return these tokens' share of the answer for their whole, or None if they must be matched on their own."""
        if self.tokens.whole is None or self._overrides or not self.tokens.size:
            return None
        whole, start, results = self.tokens.whole
        if (self._runtime, question) not in results:
            results[self._runtime, question] = ask(SplittingRun(self._runtime, whole))
        spans, origins, fields = results[self._runtime, question]
        first, end = spans.start.searchsorted(np.array([start, start + self.tokens.size], np.int32)).tolist()
        own_fields = {row - first: fields[row] for row in range(first, end) if row in fields} if fields else {}
        return Result(spans.at(slice(first, end)).shifted(-start), origins, own_fields)

    def _query(self, ask_whole: Callable[[Run, Any], Spans], ask_half: Callable[[Run], Spans], subject: Any) -> Spans:
        if self._halves is None:
            try:
                return ask_whole(self, subject)
            except BatchTooLargeError:
                if not self._split():
                    raise
        assert self._halves
        first, second = self._halves
        return Spans.joined([ask_half(first), ask_half(second).shifted(first.tokens.size)])

    def _split(self) -> bool:
        """Divide the input at the allowed bound nearest to its middle, and return whether there is one."""
        tokens = self.tokens
        bounds = tokens.documents if self.program.uses_documents else tokens.sentences
        inner = bounds[(bounds > 0) & (bounds < tokens.size)]
        if not len(inner):
            return False
        middle = int(inner[np.abs(inner - tokens.size // 2).argmin()])
        sentence = int(tokens.sentences.searchsorted(middle))
        overrides = {source: _divided(spans, middle) for source, spans in self._overrides.items()}
        first, second = (
            SplittingRun(self._runtime, tokens.select(sentences)).with_overrides(
                {source: parts[side] for source, parts in overrides.items()}
            )
            for side, sentences in enumerate((slice(sentence), slice(sentence, None)))
        )
        self._halves = first, second
        return True


def _divided(spans: Spans, middle: int) -> tuple[Spans, Spans]:
    """Return the spans before a token, and the others counted from that token."""
    return spans.at(spans.start < middle), spans.at(spans.start >= middle).shifted(-middle)
