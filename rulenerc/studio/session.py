"""The studio's state, all of which the server owns: the open files, the corpus's labels, and the grammar's results."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rulenerc.diagnostics import Diagnostic, RulenercError, error
from rulenerc.studio.disk import hidden_beside
from rulenerc.studio.editing.buffers import Buffers
from rulenerc.studio.editing.runner import GrammarRun, Runner
from rulenerc.studio.labelling.labels import LabelledCorpus

if TYPE_CHECKING:
    from rulenerc.studio.learning import Learning

_LEARNED = "-learned"


class StudioSession:
    """The state of one studio. Callers hold `lock`. Slow work on a `GrammarRun` holds only `background`.

    `current` is the last version of the edited grammar that worked, and `saved` the last such version on disk.
    `proposed` is a learned grammar that waits for the user's decision. `notice` is numbered, so pages show it once.
    """

    def __init__(self, grammar: Path, corpus: LabelledCorpus, writable: Sequence[Path]) -> None:
        self.grammar, self.corpus = grammar, corpus
        self.lock, self.background = threading.Lock(), threading.Lock()
        is_own = os.path.realpath(grammar) in map(os.path.realpath, writable)
        self._home = grammar if is_own else Path(grammar.name)  # a built-in grammar's work goes in the current folder
        self.buffers = Buffers(writable, hidden_beside(self._home, "unsaved"))
        self.current: GrammarRun | None = None
        self.saved: GrammarRun | None = None
        self.proposed: GrammarRun | None = None
        self.learning: Learning | None = None
        self.problems: Sequence[Diagnostic] = ()
        self.notice = (0, "")
        self._runner, self._text, self._revision = Runner(corpus.tokens), corpus.text, corpus.revision
        self._restored = self.buffers.open([grammar, *writable])
        self.update()
        if corpus.unsaved:
            self._restored.append(f"the labels of {len(corpus.unsaved):,} sentence{'s' * (len(corpus.unsaved) > 1)}")
        if self._restored:
            self.tell(f"Unsaved changes from last time are restored: {', '.join(self._restored)}.")

    @property
    def shown(self) -> GrammarRun | None:
        """The run whose entities the page shows."""
        return self.proposed or self.current

    @property
    def baseline(self) -> GrammarRun | None:
        """The run that the shown one is compared with."""
        return self.current if self.proposed else self.saved

    def tell(self, message: str) -> None:
        """Have every page show a message."""
        self.notice = self.notice[0] + 1, message

    def refresh(self) -> None:
        """Load what other programs have changed in the open files and the corpus."""
        loaded = [self.buffers.title(path) for path, buffer in self.buffers.files.items() if buffer.refresh()]
        messages = [f"{name} has changed on disk, and was loaded again." for name in loaded]
        if message := " ".join([*messages, self.corpus.refresh()]).strip():
            self.tell(message)

    def update(self) -> None:
        """Bring the results up to date with the texts, the labels and the files that the grammar reads."""
        self._follow_corpus()
        self._trim_caches()
        saved = self._runner.attempt("saved", self.grammar, {})
        restored = self.buffers.open(saved.grammars())
        while True:  # a file that gets a tab may bring back unsaved text
            self._restored += restored
            edited = self._runner.attempt("edited", self.grammar, self.buffers.edited())
            if not (restored := self.buffers.open(edited.grammars())):
                break
        self.saved = saved.run or self.saved
        self.current, self.problems = edited.run or self.current or self.saved, edited.problems
        if self.learning and self.learning.state == "ready":
            proposed = self._runner.attempt("proposed", self.learning.proposal, self.buffers.edited())
            self.proposed = proposed.run or self.proposed
        self.buffers.keep_unsaved()

    def _follow_corpus(self) -> None:
        """Run the last working grammars again if what they see of the corpus has changed."""
        corpus, is_new_text = self.corpus, self.corpus.text is not self._text
        if corpus.revision == self._revision:
            return
        self._text, self._revision = corpus.text, corpus.revision
        if is_new_text:
            self._runner = Runner(corpus.tokens)
        self._runner.relabel(corpus.tokens)

        def again(old: GrammarRun | None) -> GrammarRun | None:
            with suppress(RulenercError):
                return self._runner.run(old.draft) if old and (is_new_text or old.draft.program.needs_input) else old
            return None

        self.current, self.saved, self.proposed = again(self.current), again(self.saved), again(self.proposed)

    def _trim_caches(self) -> None:
        """Limit the cached test results that many edits leave in the vocabularies, unless slow work is using them."""
        if self.background.acquire(blocking=False):
            for column in self.corpus.text.columns.values():
                column.vocabulary.clear_cache_if_large()
            self.background.release()

    def working(self) -> GrammarRun:
        """Return the run of the grammar exactly as it is in the editor, or raise if that does not compile."""
        self.update()
        if self.problems or not self.current:
            raise error("fix the errors in the grammar first")
        return self.current

    def learned_paths(self) -> tuple[Path, Path]:
        """Return the grammar to learn on top of, and the file for the result. Learning again replaces the result."""
        if self.grammar.stem.endswith(_LEARNED):
            name = self.grammar.stem.removesuffix(_LEARNED)
            for path in map(Path, self.buffers.files):
                if path.stem == name:
                    return path, self.grammar
        return self.grammar, self._home.with_name(f"{self.grammar.stem}{_LEARNED}.grammar")

    def learn(self) -> None:
        """Start to learn from the reviewed sentences."""
        from rulenerc.studio.learning import Learning

        self.working()
        if edited := self.buffers.edited():
            raise error(f"learning builds on the saved grammar, so save {self.buffers.title(next(iter(edited)))} first")
        self.drop_learned()
        self.learning = Learning(*self.learned_paths(), self.corpus)

    def accept_learned(self) -> None:
        """Write the proposed grammar, and make it the main one."""
        if not (self.learning and self.proposed):
            raise error("there is no learned grammar to accept")
        self.learning.accept()
        self.grammar = self.learning.output
        self.buffers.given.append(os.path.realpath(self.grammar))
        self.buffers.open([self.grammar])
        self.refresh()
        self.drop_learned()
        self.tell(f"Wrote {self.grammar.name}, which is now the main grammar. Start the studio with it next time.")

    def drop_learned(self) -> None:
        """Stop learning, and forget what it proposed."""
        if self.learning:
            self.learning.close()
        self.learning = self.proposed = None
