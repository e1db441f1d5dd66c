"""The public facade: load a grammar once, then tag sentences or files."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rulenerc.compiler.load import find_grammar, load_program
from rulenerc.compiler.program import Program
from rulenerc.corpus.columns import COLUMNS, EMPTY, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.formats.stream import Reading, map_blocks
from rulenerc.match.evidence import Resources
from rulenerc.match.run import Run

if TYPE_CHECKING:
    from rulenerc.syntax.tree import Grammar


class Token(NamedTuple):
    """A word with its analysis, as in CoNLL-U: `feats` reads `Case=Ine|Number=Sing`."""

    form: str
    lemma: str = EMPTY
    upos: str = EMPTY
    xpos: str = EMPTY
    feats: str = EMPTY


class Entity(NamedTuple):
    """`start` and `end` count the tokens of the sentence from 0, and `end` is exclusive."""

    label: str
    text: str
    sentence: int
    start: int
    end: int
    rule: str  # the name of the rule, or of the phase of decisions
    source: str  # its file and line
    score: float
    fields: Mapping[str, str]  # `id` and `name`, from a lexicon


Sentence = Sequence[Token | str]
_DOCUMENTS_PER_BATCH = 1000


class Recognizer:
    """A compiled grammar. Threads may share one."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.path = Path(program.path)
        self._resources = Resources(program)
        self.lexicons = self._resources.lexicons
        self._vocabularies = Vocabularies()

    @classmethod
    def load(cls, grammar: str | Path) -> Recognizer:
        """From a file, or a shipped grammar's name such as `eu/eihera`."""
        return cls(load_program(find_grammar(grammar)))

    @classmethod
    def from_text(cls, text: str, path: str | Path = "<grammar>") -> Recognizer:
        """Lexicons and used grammars are sought beside `path`."""
        return cls._compiled(text, path)

    @classmethod
    def from_tree(cls, grammar: Grammar, path: str | Path = "<grammar>") -> Recognizer:
        return cls._compiled(grammar, path)

    @classmethod
    def _compiled(cls, source: str | Grammar, path: str | Path) -> Recognizer:
        from rulenerc.compiler.modules import compile_grammar

        return cls(compile_grammar(Path(path), source))

    @property
    def language(self) -> Language:
        return self.program.languages[self.program.language]

    def run(self, tokens: Tokens) -> Run:
        """Over coded columns; gives every layer, as arrays."""
        return Run(self._resources, tokens)

    def tag(self, sentence: Sentence) -> list[Entity]:
        """A plain string is a token with only a form."""
        return self.tag_document((sentence,))

    def tag_document(self, sentences: Iterable[Sentence]) -> list[Entity]:
        """Several sentences that share a document memory."""
        return self._tag(list(sentences), ())

    def tag_documents(self, documents: Iterable[Iterable[Sentence]]) -> Iterator[list[Entity]]:
        """Each document's entities. Many times as fast as a call for each, since they are matched in batches."""
        remaining = iter(documents)
        while batch := list(map(list, islice(remaining, _DOCUMENTS_PER_BATCH))):
            firsts = [0, *accumulate(map(len, batch))]
            found: list[list[Entity]] = [[] for _ in batch]
            for entity in self._tag(list(chain.from_iterable(batch)), firsts):
                number = bisect_right(firsts, entity.sentence) - 1
                found[number].append(entity._replace(sentence=entity.sentence - firsts[number]))
            yield from found

    def _tag(self, listed: list[Sentence], first_sentences: Sequence[int]) -> list[Entity]:
        if str in map(type, listed):
            raise TypeError("a sentence is a list of tokens, not one string")
        words = [word if type(word) is Token else _token(word) for sentence in listed for word in sentence]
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
        return _entities(self.run(tokens).result, columns["form"], bounds, 0)

    def tag_file(self, path: str | Path, reading: Reading | None = None) -> Iterator[Entity]:
        """Streams a corpus file. Sentences are counted from 0 through the file."""
        sentences_before = 0
        found = map_blocks(
            path, lambda block: self.run(block.tokens).result, reading or Reading(), self.program.needs_documents
        )
        for block, result in found:
            forms = block.tokens.first_readings("form")
            covered = result.spans.cover(block.tokens.size).nonzero()[0]
            words = dict(zip(covered.tolist(), forms.at(covered).texts(), strict=True))
            yield from _entities(result, words, block.tokens.sentences.tolist(), sentences_before)
            sentences_before += len(block.tokens.sentences) - 1


def _token(word: Token | str | Mapping[str, str] | Sequence[str]) -> Token:
    if isinstance(word, str):
        return Token(word)
    return Token(**word) if isinstance(word, Mapping) else Token(*word)


def _entities(result: Result, forms: Sequence[str] | Mapping[int, str], bounds: list[int], first: int) -> list[Entity]:
    spans, entities = result.spans, []
    for row, (start, end, label, origin, score) in enumerate(
        zip(*(array.tolist() for array in spans[:5]), strict=True)
    ):
        sentence = bisect_right(bounds, start) - 1
        rule, path, line = result.origins[origin] if origin >= 0 else ("input", "", 0)
        entities.append(
            Entity(
                spans.labels[label], " ".join(map(forms.__getitem__, range(start, end))), first + sentence,
                start - bounds[sentence], end - bounds[sentence], rule, path and f"{path}:{line}", score,
                result.fields.get(row) or {},
            )
        )  # fmt: skip
    return entities
