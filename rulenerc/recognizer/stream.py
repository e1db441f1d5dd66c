"""The path from a corpus file to the engine, which every command and interface shares.

`formats.batches` reads a corpus in batches, which end only where a document does if the grammar has a memory. A
`Stream` runs the grammar on each batch, and at the end reports on the input as a whole: the columns that it lacked, and
whether a document was cut.

    stream = recognizer.stream()
    for batch in read_batches(path, read_options, stream.needs_documents):
        result = stream.run(batch.tokens).result
    stream.finish(refuse=True)
"""

from __future__ import annotations

from collections.abc import Callable

from rulenerc.analysis.coverage import Coverage
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.documents import distinct_notes
from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Diagnostic, issue
from rulenerc.engine.run import Run
from rulenerc.engine.runtime import Runtime
from rulenerc.recognizer.runs import SplittingRun


class Stream:
    """One input that comes in batches, and is checked as a whole. Threads may share it.

    With `all_phases`, the caller will also ask for phases that the result does not depend on. `each_feature` is as for
    `Coverage`. `match` computes results elsewhere, such as on a cluster.
    """

    def __init__(
        self,
        runtime: Runtime,
        match: Callable[[Tokens, bool], Result] | None = None,
        all_phases: bool = False,
        each_feature: bool = False,
    ) -> None:
        program = runtime.program
        self.needs_documents = program.uses_documents if all_phases else program.needs_documents
        self.coverage = Coverage(program, each_feature)
        self.cut_notes: set[Diagnostic] = set()
        self._runtime, self._match = runtime, match

    def observe(self, tokens: Tokens) -> None:
        """Take note of a batch without running the grammar on it."""
        self.coverage.observe(tokens)
        if self.needs_documents:
            self.cut_notes.update(cut.note() for cut in tokens.cuts)

    def run(self, tokens: Tokens) -> Run:
        """Observe a batch, and return a run over it."""
        self.observe(tokens)
        return SplittingRun(self._runtime, tokens)

    def find(self, tokens: Tokens, for_report: bool = False) -> Result:
        """Observe a batch, and return the grammar's entities in it. For a report they have `base` and `refers_to`."""
        run = self.run(tokens)
        return self._match(tokens, for_report) if self._match else run.entities(None, for_report, for_report)

    def diagnostics(self) -> list[Diagnostic]:
        """List what there is to say about the input, for callers that report it in their own way."""
        return [*self.coverage.diagnostics(), *distinct_notes(self.cut_notes)]

    def finish(self, refuse: bool) -> list[Diagnostic]:
        """Issue the warnings and notes, and return them. With `refuse`, raise if no rule could match."""
        warnings, notes = self.coverage.conclude(refuse), distinct_notes(self.cut_notes)
        for note in notes:
            issue(note)
        return warnings + notes
