"""A grammar under construction, which runs over its own training corpus as it would over new text.

Whatever was learned from the corpus knows the corpus's answers, and a later model would trust it too much. So its spans
are overridden by out-of-fold ones. A harvested lexicon offers each fold only the entries that the other folds support,
and a learned phase is replaced by its cross-validated predictions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.compiler.decisions.phase import compile_conditions
from rulenerc.compiler.program import Program
from rulenerc.compiler.sources import Sources
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans
from rulenerc.engine.run import Run
from rulenerc.learn.corpus import sentence_folds
from rulenerc.learn.output import LISTS, Learned, compiled
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants

FOLDS = 10
_CONTEXT = (tree.Language, tree.FirstReadings, tree.Use)
_HEAD = (*_CONTEXT, tree.Features, tree.Lexicon)


@dataclass
class GrammarBuilder:
    """The declarations and list files so far, with the corpus that they are learned from.

    For each token, `folds` has its fold, and `gold` says whether its label is the corpus's own rather than a teacher's.
    `overrides` has the spans that replace a lexicon, by its name, or a phase, by `@name`. `names` holds the names that
    are taken.
    """

    tokens: Tokens
    folds: Ints
    gold: Mask
    # Feature tables read a token's first reading, so the whole grammar must, to predict what was fitted.
    declarations: list[tree.Declaration] = field(default_factory=lambda: [tree.FirstReadings()])
    files: dict[str, str] = field(default_factory=dict)
    overrides: dict[str, Spans] = field(default_factory=dict)
    quotes: bool = True  # whether comments and examples may quote the corpus
    stand_ins: dict[str, str] = field(default_factory=dict)  # a harvested lexicon's longest entry of each type
    names: set[str] = field(default_factory=lambda: {"input", "tokens"})
    language: Language = field(default_factory=Language)
    dictionary: frozenset[str] = frozenset()  # words of names that are known to be dictionary forms

    @staticmethod
    def of(tokens: Tokens, *teacher_labelled: Tokens) -> GrammarBuilder:
        """Start a grammar for a corpus, followed by any text that a teacher labelled."""
        folds = np.concatenate(
            [sentence_folds(part, FOLDS).take(part.sentence_of()) for part in (tokens, *teacher_labelled)]
        )
        return GrammarBuilder(Tokens.concat((tokens, *teacher_labelled)), folds, np.arange(len(folds)) < tokens.size)

    def over(self, tokens: Tokens) -> GrammarBuilder:
        """Return a builder of the same grammar over other text, without overrides. The two share their declarations."""
        other = GrammarBuilder.of(tokens)
        return replace(self, tokens=tokens, folds=other.folds, gold=other.gold, overrides={})

    def unique_name(self, name: str) -> str:
        """Reserve and return this name or, if it is taken, the name with a number."""
        numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
        self.names.add(free := next(candidate for candidate in numbered if candidate not in self.names))
        return free

    def add_file(self, name: str, text: str) -> str:
        """Add a file to the grammar's folder of lists, and return the path to declare it by."""
        self.files[name] = text
        return f"{LISTS}/{name}"

    def add_lexicon(self, lexicon: tree.Lexicon) -> None:
        """Declare a lexicon after the others, and before every `let` and phase. Its `note` will be its comment."""
        at = sum(1 for _ in takewhile(lambda item: isinstance(item, _HEAD), self.declarations))
        self.declarations.insert(at, lexicon)

    def program(self, *more: tree.Declaration) -> Program:
        """Compile the grammar so far, followed by `more`, to be run with the overrides."""
        return self._compiled(*more).program

    def _compiled(self, *more: tree.Declaration) -> Sources:
        # A list that is overridden is never matched, so a few entries can stand in for it, which compiles faster.
        files = dict(self.files)
        for item in self.declarations:
            if isinstance(item, tree.Lexicon) and item.name in self.overrides and item.name in self.stand_ins:
                files[Path(item.paths[0]).name] = self.stand_ins[item.name]
        return compiled(Learned((*self.declarations, *more), files))

    def run(self, *more: tree.Declaration) -> Run:
        """Run the grammar over the corpus, with the overrides. `more` is declared for this run alone."""
        return Recognizer(self.program(*more)).run_unchecked(self.tokens).with_overrides(self.overrides)

    def spans(self, source: tree.Name) -> Spans:
        """Return the spans of a lexicon or a layer in the corpus."""
        run = self.run()
        return run.spans(run.source(source.source_name)._replace(label=source.label))

    def matches(self, lexicon: tree.Lexicon) -> Spans:
        """Return the spans of a lexicon without declaring it, or compiling the other lexicons."""
        context = (item for item in self.declarations if isinstance(item, _CONTEXT))
        program = compiled(Learned((*context, lexicon), self.files)).program
        return Recognizer(program).run_unchecked(self.tokens).lexicon_spans(lexicon.name)

    def evaluate_conditions(self, conditions: Sequence[tree.Test], spans: Spans) -> Iterator[Mask]:
        """Return, for each condition in turn, the mask of the spans that satisfy it, as the matcher judges."""
        sources = self._compiled()
        run = Recognizer(sources.program).run_unchecked(self.tokens).with_overrides(self.overrides)
        return run.holds(compile_conditions(conditions, sources.scope), spans)

    def finished(self, summary: Iterable[str] = ()) -> Learned:
        """Return the grammar, without the lexicons, memories and `let`s that nothing uses."""
        kept: list[tree.Declaration] = []
        used: set[str] = set()
        for declaration in reversed(self.declarations):
            if not isinstance(declaration, tree.Lexicon | tree.Memory | tree.Let) or declaration.name in used:
                is_described = isinstance(declaration, tree.Lexicon) and declaration.note
                kept += (
                    [replace(declaration, note=""), tree.Comment(declaration.note)] if is_described else [declaration]
                )
                used.update(node.name for node in descendants(declaration) if isinstance(node, tree.Name))
        paths = {path for item in kept if isinstance(item, tree.Lexicon) for path in item.paths}
        files = {
            name: text for name, text in self.files.items() if f"{LISTS}/{name}" in paths or not name.endswith(".txt")
        }
        return Learned(tuple(reversed(kept)), files, tuple(summary))
