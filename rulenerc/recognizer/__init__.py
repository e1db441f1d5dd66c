"""The public facade: load a grammar once, then tag strings, sentences or files."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from rulenerc.analysis.coverage import CoverageMonitor
from rulenerc.compiler.load import find_grammar, load_program
from rulenerc.compiler.program import Program
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.documents import distinct_notes
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Diagnostic, RulenercError, issue
from rulenerc.engine.run import Run
from rulenerc.engine.runtime import Runtime
from rulenerc.formats.batches import map_corpus
from rulenerc.formats.options import ReadOptions
from rulenerc.native.forking import delaying_fork
from rulenerc.recognizer.entities import Entity as Entity
from rulenerc.recognizer.entities import Sentence as Sentence
from rulenerc.recognizer.entities import Token as Token
from rulenerc.recognizer.entities import columns_of, entities_of
from rulenerc.recognizer.runs import SplittingRun
from rulenerc.recognizer.stream import Stream

if TYPE_CHECKING:
    from rulenerc.formats.reports.base_forms import BaseForms
    from rulenerc.recognizer.texts import TaggedText
    from rulenerc.syntax.tree import Grammar

_DOCUMENTS_PER_BATCH = 1000


class Recognizer:
    """A compiled grammar. Threads may share one, and it can be pickled for other processes.

    It warns when its input lacks a column that the grammar tests, and when a cut interrupts its document memory.
    """

    def __init__(self, program: Program, file: Path | None = None) -> None:
        """Wrap a program. `file` is the absolute path that it was loaded from, if it was."""
        self.program, self.file = program, file
        self.path = Path(program.path)
        self._runtime = Runtime(program)
        self.lexicons = self._runtime.lexicons
        self._vocabularies = Vocabularies()
        self._monitor = CoverageMonitor(program)
        self._issued_notes: set[Diagnostic] = set()
        self._base_forms: BaseForms | None = None  # made when the first string is tagged
        self._identity, self._snapshot = os.urandom(16), b""
        _INSTANCES[self._identity] = self

    def __reduce__(self) -> tuple[Any, ...]:
        with delaying_fork():  # a child would inherit the lock of an unfinished import
            from rulenerc.compiler.snapshot import take_snapshot

        self._snapshot = self._snapshot or take_snapshot(self.program, self.lexicons, self.file)
        return _restored, (self._identity, self._snapshot)

    @classmethod
    def load(cls, grammar: str | Path) -> Recognizer:
        """Load a grammar from a file, or a shipped one by a name such as `eu/eihera`."""
        path = find_grammar(grammar)
        with delaying_fork():  # compiling imports modules, whose locks a child would inherit
            return cls(load_program(path), Path(os.path.abspath(path)))

    @classmethod
    def from_text(cls, text: str, path: str | Path = "<grammar>") -> Recognizer:
        """Compile the text of a grammar. The lexicons and grammars that it names are looked up beside `path`."""
        return cls._compiled(text, path)

    @classmethod
    def from_tree(cls, grammar: Grammar, path: str | Path = "<grammar>") -> Recognizer:
        """Compile a syntax tree, as `from_text` compiles text."""
        return cls._compiled(grammar, path)

    @classmethod
    def _compiled(cls, source: str | Grammar, path: str | Path) -> Recognizer:
        with delaying_fork():
            from rulenerc.compiler.modules import compile_grammar

            return cls(compile_grammar(Path(path), source))

    @property
    def language(self) -> Language:
        """The language of the main grammar file."""
        return self.program.languages[self.program.language]

    def run(self, tokens: Tokens) -> Run:
        """Return a run over coded columns of any size, which gives every layer as arrays."""
        self._monitor.check(tokens)
        self._note_cuts(tokens, self._issued_notes)
        return SplittingRun(self._runtime, tokens)

    def run_corpus(self, tokens: Tokens, refuse: bool = True) -> Run:
        """Return a run over a whole input. With `refuse`, it is an error if no rule can match for lack of a column."""
        stream = self.stream()
        run = stream.run(tokens)
        stream.finish(refuse)
        return run

    def run_unchecked(self, tokens: Tokens) -> Run:
        """Return a run over tokens that were checked already, or that may lack columns, as an example may."""
        return SplittingRun(self._runtime, tokens)

    def stream(
        self,
        match: Callable[[Tokens, bool], Result] | None = None,
        all_phases: bool = False,
        each_feature: bool = False,
    ) -> Stream:
        """Begin an input that comes in batches. The arguments are those of `Stream`."""
        return Stream(self._runtime, match, all_phases, each_feature)

    def tag_text(self, text: str, tagger: str | None = None) -> TaggedText:
        """Return the entities of a plain text, with their character offsets. `tagger` is as for `apply --tagger`."""
        if not isinstance(text, str):
            raise TypeError(f"tag_text takes a string, not {type(text).__name__}; for several, use tag_texts")
        return next(self._tag_texts([text], tagger, self._monitor, self._issued_notes))

    def tag_texts(self, texts: Iterable[str], tagger: str | None = None) -> Iterator[TaggedText]:
        """Yield what `tag_text` gives for each text. They are matched in batches, which is much faster."""
        if isinstance(texts, str | bytes):
            raise TypeError("tag_texts takes several strings; for one, use tag_text")
        return self._tag_texts(texts, tagger, CoverageMonitor(self.program), set())

    def tag(self, sentence: Sentence) -> list[Entity]:
        """Return the entities of one sentence, which is a list of tokens. A string in it is a token's form."""
        return self._tag([sentence], (), self._monitor, self._issued_notes)

    def tag_document(self, sentences: Iterable[Sentence]) -> list[Entity]:
        """Return the entities of sentences that share a document memory."""
        return self._tag(list(sentences), (0,), self._monitor, self._issued_notes)

    def tag_documents(self, documents: Iterable[Iterable[Sentence]]) -> Iterator[list[Entity]]:
        """Yield each document's entities. They are matched in batches, which is much faster than a call for each."""
        remaining, monitor, issued_notes = iter(documents), CoverageMonitor(self.program), set[Diagnostic]()
        while batch := list(map(list, islice(remaining, _DOCUMENTS_PER_BATCH))):
            firsts = [0, *accumulate(map(len, batch))]
            found: list[list[Entity]] = [[] for _ in batch]
            for entity in self._tag(list(chain.from_iterable(batch)), firsts, monitor, issued_notes):
                number = bisect_right(firsts, entity.sentence) - 1
                found[number].append(entity._replace(sentence=entity.sentence - firsts[number]))
            yield from found

    def tag_file(self, path: str | Path, read_options: ReadOptions | None = None) -> Iterator[Entity]:
        """Stream the entities of a corpus file or folder. Sentences are counted from 0 through the whole of it."""
        stream = self.stream()

        def find(tokens: Tokens) -> Result:
            return stream.run(tokens).entities(refers_to=True)

        read_options = (read_options or ReadOptions()).with_language(self.language)
        for batch, result in map_corpus(path, find, read_options, stream.needs_documents):
            tokens = batch.tokens
            covered = result.spans.cover(tokens.size).nonzero()[0]
            forms = dict(zip(covered.tolist(), tokens.first_readings("form").at(covered).texts(), strict=True))
            yield from entities_of(result, forms, tokens.sentences.tolist(), batch.first_sentence)
        stream.finish(refuse=False)

    def _tag_texts(
        self, texts: Iterable[str], tagger: str | None, monitor: CoverageMonitor, issued_notes: set[Diagnostic]
    ) -> Iterator[TaggedText]:
        with delaying_fork():  # a child would inherit the lock of an unfinished import
            from rulenerc.formats.reports.base_forms import BaseForms
            from rulenerc.recognizer.texts import block_of, in_batches, tagged_texts

        base_forms = self._base_forms = self._base_forms or BaseForms(self.language)
        read_options = ReadOptions(tagger=tagger, language=self.language)
        for batch in in_batches(texts):
            vocabularies = self._vocabularies = self._vocabularies.renewed_if_full()
            block = block_of(batch, read_options, vocabularies)
            monitor.check(block.tokens)
            self._note_cuts(block.tokens, issued_notes)
            result = SplittingRun(self._runtime, block.tokens).entities(base=True, refers_to=True)
            yield from tagged_texts(batch, block, result, base_forms)

    def _tag(
        self,
        sentences: list[Sentence],
        document_starts: Sequence[int],
        monitor: CoverageMonitor,
        issued_notes: set[Diagnostic],
    ) -> list[Entity]:
        """Tag sentences, some of which may be empty. Documents are given by the numbers of their first sentences."""
        if any(isinstance(sentence, str | bytes) for sentence in sentences):
            raise TypeError("a sentence is a list of tokens, not one string; for plain text, use tag_text or tag_texts")
        if not (words := list(chain.from_iterable(sentences))):
            return []
        columns = columns_of(words, self.program.reads_extra_columns)
        bounds = [0, *accumulate(map(len, sentences))]
        nonempty_bounds = bounds if all(sentences) else sorted(set(bounds))
        marked = [bisect_left(nonempty_bounds, bounds[first]) for first in document_starts]
        vocabularies = self._vocabularies = self._vocabularies.renewed_if_full()
        tokens = Tokens.of_texts(columns, nonempty_bounds, marked, vocabularies)
        monitor.check(tokens, columns if "upos" in columns else None)
        if len(sentences) == 1:  # can be neither cut nor split, and must be fast
            return entities_of(Run(self._runtime, tokens).entities(refers_to=True), columns["form"], bounds, 0)
        self._note_cuts(tokens, issued_notes)
        return entities_of(SplittingRun(self._runtime, tokens).entities(refers_to=True), columns["form"], bounds, 0)

    def _note_cuts(self, tokens: Tokens, issued_notes: set[Diagnostic]) -> None:
        if tokens.cuts and self.program.needs_documents:
            for note in distinct_notes({cut.note() for cut in tokens.cuts}, issued_notes):
                issued_notes.add(note)
                issue(note)


# A forked process inherits these, and so finds the recognizers that its parent sends it ready for use.
_INSTANCES: WeakValueDictionary[bytes, Recognizer] = WeakValueDictionary()


class _Unavailable(Recognizer):
    """A recognizer that fails when it is used. Failing while a task is unpickled would hang a process pool."""

    def __init__(self, failure: RulenercError) -> None:
        self._failure = failure

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise RulenercError(*self._failure.diagnostics)


def _restored(identity: bytes, snapshot: bytes) -> Recognizer:
    try:
        return _INSTANCES.get(identity) or _rebuilt(identity, snapshot)
    except RulenercError as failure:
        return _Unavailable(failure)


@lru_cache(maxsize=8)  # keeps it alive from one task to the next
def _rebuilt(identity: bytes, snapshot: bytes) -> Recognizer:
    from rulenerc.compiler.snapshot import restore_program

    recognizer = _INSTANCES[identity] = restore_program(snapshot, Recognizer)
    recognizer._identity, recognizer._snapshot = identity, snapshot
    return recognizer
