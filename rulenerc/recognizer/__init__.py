"""The public facade: load a grammar once, then tag sentences or files."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from rulenerc.analysis.coverage import Coverage, Watch
from rulenerc.compiler.load import find_grammar, load_program
from rulenerc.compiler.program import Program
from rulenerc.corpus.columns import COLUMNS, EMPTY, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Diagnostic, RulenercError
from rulenerc.engine.run import Run
from rulenerc.engine.runtime import Runtime
from rulenerc.formats.stream import ReadOptions, map_blocks
from rulenerc.native.forking import delaying_fork
from rulenerc.recognizer.entities import Entity as Entity
from rulenerc.recognizer.entities import Sentence as Sentence
from rulenerc.recognizer.entities import Token as Token
from rulenerc.recognizer.entities import as_token, entities_of

if TYPE_CHECKING:
    from rulenerc.syntax.tree import Grammar


_DOCUMENTS_PER_BATCH = 1000


class ResultOfInput(Result):
    """A result that rests on the corpus's own entities. It can be worked out again, so that scoring can hide them."""

    tokens: Tokens
    recognizer: Recognizer

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, tuple(self)

    def _replace(self, **changes: Any) -> Any:
        return Result(*self)._replace(**changes)


class _RunOnInput(Run):
    recognizer: Recognizer

    @property
    def result(self) -> Result:
        result = ResultOfInput(*super().result)
        result.tokens, result.recognizer = self.tokens, self.recognizer
        return result


class Stream:
    """One input that comes in batches, and is checked as a whole for what the grammar needs."""

    def __init__(self, program: Program, match: Callable[[Tokens], Result]) -> None:
        self.coverage, self._match = Coverage(program), match

    def find(self, tokens: Tokens) -> Result:
        self.coverage.observe(tokens)
        return self._match(tokens)

    def finish(self, refuse: bool) -> list[Diagnostic]:
        """Warn of what the input lacked, and return the warnings. With `refuse`, raise if no rule could match."""
        return self.coverage.conclude(refuse)


class Recognizer:
    """A compiled grammar. Threads may share one, and it can be pickled for other processes.

    It warns when its input lacks a column that the grammar tests.
    """

    def __init__(self, program: Program, file: Path | None = None) -> None:
        """`file` is the absolute path that the program was loaded from, if it was."""
        self.program, self.file = program, file
        self.path = Path(program.path)
        self._resources = Runtime(program)
        self.lexicons = self._resources.lexicons
        self._vocabularies = Vocabularies()
        self._watch = Watch(program)
        self._identity, self._snapshot = os.urandom(16), b""
        _LIVING[self._identity] = self

    def __reduce__(self) -> tuple[Any, ...]:
        with delaying_fork():  # a child would inherit the lock of an unfinished import
            from rulenerc.compiler.snapshot import take_snapshot

        self._snapshot = self._snapshot or take_snapshot(self.program, self.lexicons, self.file)
        return _restored, (self._identity, self._snapshot)

    @classmethod
    def load(cls, grammar: str | Path) -> Recognizer:
        """From a file, or a shipped grammar's name such as `eu/eihera`."""
        path = find_grammar(grammar)
        with delaying_fork():  # compiling imports modules, whose locks a child would inherit
            return cls(load_program(path), Path(os.path.abspath(path)))

    @classmethod
    def from_text(cls, text: str, path: str | Path = "<grammar>") -> Recognizer:
        """Lexicons and used grammars are sought beside `path`."""
        return cls._compiled(text, path)

    @classmethod
    def from_tree(cls, grammar: Grammar, path: str | Path = "<grammar>") -> Recognizer:
        return cls._compiled(grammar, path)

    @classmethod
    def _compiled(cls, source: str | Grammar, path: str | Path) -> Recognizer:
        with delaying_fork():
            from rulenerc.compiler.modules import compile_grammar

            return cls(compile_grammar(Path(path), source))

    @property
    def language(self) -> Language:
        return self.program.languages[self.program.language]

    def run(self, tokens: Tokens) -> Run:
        """Run over coded columns, which gives every layer as arrays."""
        self._watch.check(tokens)
        return self.run_unchecked(tokens)

    def run_corpus(self, tokens: Tokens, refuse: bool = True) -> Run:
        """Run over a whole input. With `refuse`, it is an error if no rule can match for want of a column."""
        coverage = Coverage(self.program)
        coverage.observe(tokens)
        coverage.conclude(refuse)
        return self.run_unchecked(tokens)

    def run_unchecked(self, tokens: Tokens) -> Run:
        """Run over tokens that were checked already, or that may lack columns, as an example may."""
        if not self.program.needs_input:
            return Run(self._resources, tokens)
        run = _RunOnInput(self._resources, tokens)
        run.recognizer = self
        return run

    def lacking(self, tokens: Tokens, each_feature: bool = False) -> list[Diagnostic]:
        """List what the grammar tests and a whole input lacks, for callers that report it in their own way."""
        coverage = Coverage(self.program, each_feature)
        coverage.observe(tokens)
        return coverage.diagnostics()

    def stream(self, match: Callable[[Tokens], Result] | None = None) -> Stream:
        """Begin an input that comes in batches. `match` runs the grammar elsewhere, such as on a cluster."""
        return Stream(self.program, match or (lambda tokens: Run(self._resources, tokens).result))

    def tag(self, sentence: Sentence) -> list[Entity]:
        """A plain string is a token with only a form."""
        return self.tag_document((sentence,))

    def tag_document(self, sentences: Iterable[Sentence]) -> list[Entity]:
        """Several sentences that share a document memory."""
        return self._tag(list(sentences), (), self._watch)

    def tag_documents(self, documents: Iterable[Iterable[Sentence]]) -> Iterator[list[Entity]]:
        """Each document's entities. Many times as fast as a call for each, since they are matched in batches."""
        remaining, watch = iter(documents), Watch(self.program)
        while batch := list(map(list, islice(remaining, _DOCUMENTS_PER_BATCH))):
            firsts = [0, *accumulate(map(len, batch))]
            found: list[list[Entity]] = [[] for _ in batch]
            for entity in self._tag(list(chain.from_iterable(batch)), firsts, watch):
                number = bisect_right(firsts, entity.sentence) - 1
                found[number].append(entity._replace(sentence=entity.sentence - firsts[number]))
            yield from found

    def _tag(self, listed: list[Sentence], first_sentences: Sequence[int], watch: Watch) -> list[Entity]:
        if str in map(type, listed):
            raise TypeError("a sentence is a list of tokens, not one string")
        words = [word if type(word) is Token else as_token(word) for sentence in listed for word in sentence]
        if not words:
            return []
        columns = {
            name: values if all(values) else [value or EMPTY for value in values]
            for name, values in zip(COLUMNS, zip(*words, strict=True), strict=True)
        }
        bounds = [0, *accumulate(map(len, listed))]
        vocabularies = self._vocabularies = self._vocabularies.renewed_if_full()
        filled = bounds if all(listed) else sorted(set(bounds))
        marked = [bisect_left(filled, bounds[first]) for first in first_sentences]
        tokens = Tokens.of_texts(columns, filled, marked, vocabularies)
        watch.check(tokens, columns)
        return entities_of(Run(self._resources, tokens).result, columns["form"], bounds, 0)

    def tag_file(self, path: str | Path, read_options: ReadOptions | None = None) -> Iterator[Entity]:
        """Streams a corpus file. Sentences are counted from 0 through the file."""
        sentences_before, stream = 0, self.stream()
        found = map_blocks(
            path, lambda block: stream.find(block.tokens), read_options or ReadOptions(), self.program.needs_documents
        )
        for block, result in found:
            forms = block.tokens.first_readings("form")
            covered = result.spans.cover(block.tokens.size).nonzero()[0]
            words = dict(zip(covered.tolist(), forms.at(covered).texts(), strict=True))
            yield from entities_of(result, words, block.tokens.sentences.tolist(), sentences_before)
            sentences_before += len(block.tokens.sentences) - 1
        stream.finish(refuse=False)


# A forked process inherits these, and so finds the recognizers that its parent sends it ready for use.
_LIVING: WeakValueDictionary[bytes, Recognizer] = WeakValueDictionary()


class _Unavailable(Recognizer):
    """Fails when it is used. Failing while a task is unpickled would hang a `multiprocessing.Pool`."""

    def __init__(self, failure: RulenercError) -> None:
        self._failure = failure

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise RulenercError(*self._failure.diagnostics)


def _restored(identity: bytes, snapshot: bytes) -> Recognizer:
    try:
        return _LIVING.get(identity) or _rebuilt(identity, snapshot)
    except RulenercError as failure:
        return _Unavailable(failure)


@lru_cache(maxsize=8)  # keeps it alive from one task to the next
def _rebuilt(identity: bytes, snapshot: bytes) -> Recognizer:
    from rulenerc.compiler.snapshot import restore_program

    recognizer = _LIVING[identity] = restore_program(snapshot, Recognizer)
    recognizer._identity, recognizer._snapshot = identity, snapshot
    return recognizer
