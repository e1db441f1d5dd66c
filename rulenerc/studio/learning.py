"""Learns a grammar from the reviewed sentences, as `rulenerc learn --on-top-of` does, while the page stays usable."""

from __future__ import annotations

import os
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from rulenerc.diagnostics import RulenercError, collected_warnings, error
from rulenerc.files import read_text, relative_path
from rulenerc.formats.options import ReadOptions
from rulenerc.learn.baseline import no_worse_than_given
from rulenerc.learn.corpus import MIN_ENTITIES, read_training
from rulenerc.learn.output import Destination, Learned
from rulenerc.learn.semi_crf.learner import learn
from rulenerc.learn.settings import Settings
from rulenerc.shell import command_line
from rulenerc.studio.disk import in_one_line
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.workbench.explanation import short_path


class Learning:
    """One attempt to learn the grammar `output` on top of `base`.

    `state` is "running", "failed" or "ready", and `lines` says more. A grammar that is ready is at `proposal`, in a
    temporary folder, until it is accepted or dropped.
    """

    def __init__(self, base: Path, output: Path, corpus: LabelledCorpus) -> None:
        if (count := int(corpus.reviewed[corpus.text.sentence_of()[corpus.gold.spans.start]].sum())) < MIN_ENTITIES:
            raise error(f"learning needs at least {MIN_ENTITIES} entities, and the reviewed sentences have {count}")
        corrections = output.with_name(f"{output.stem}-corrections.grammar")
        inputs = [str(base), corpus.store.path]
        self._destination = Destination(output, inputs, corrections=corrections if corrections.is_file() else None)
        self._destination.check()
        self._folder = TemporaryDirectory(prefix="rulenerc-", ignore_cleanup_errors=True)  # Windows keeps open files
        self.output, self.proposal = output, Path(self._folder.name, output.name)
        self.state, self.lines, self.text = "running", ["Reading the reviewed sentences"], ""
        self._settings, self._is_dropped = Settings(on_top_of=os.path.abspath(base)), False
        words = [short_path(corpus.store.target), "-o", short_path(str(output)), "--on-top-of", short_path(str(base))]
        words += [] if corrections.is_file() else ["--no-corrections"]
        self._header = [f"Rebuild: {command_line(['rulenerc', 'learn', *words])}"]
        # A copy is read as the command would read the saved file, and labelling can continue meanwhile.
        stack = ExitStack()
        copy = stack.enter_context(corpus.store.copied(corpus.labels))
        self.thread = threading.Thread(target=self._work, args=(stack, *copy), daemon=True)
        self.thread.start()

    def _work(self, copy: ExitStack, path: str, read_options: ReadOptions) -> None:
        state, lines = "failed", ["The learner has stopped. The reason is printed in the terminal."]
        try:
            with copy, collected_warnings():
                tokens, settings = read_training([path], read_options), self._settings
                self._learned: Learned = no_worse_than_given(
                    lambda part: learn(part, settings, self._progress), tokens, settings
                )
                self._progress("Writing the grammar")
                self._destination._replace(grammar=self.proposal).write(self._learned, self._header)
                way_back = relative_path(self.output.parent.resolve(), self.proposal.parent.resolve())
                self.text = read_text(self.proposal).replace(f'"{way_back}/', '"')  # as it will be when accepted
            state, lines = "ready", list(self._learned.summary)
        except RulenercError as raised:
            lines = [in_one_line(raised)]
        finally:
            self.lines, self.state = lines, state

    def _progress(self, message: str) -> None:
        if self._is_dropped:
            raise error("learning was stopped")
        self.lines = [message]

    def accept(self) -> None:
        """Write the grammar and its lists."""
        self._destination.write(self._learned, self._header)

    def close(self) -> None:
        """Stop learning at its next step, and remove the proposal."""
        self._is_dropped = True
        self._folder.cleanup()
