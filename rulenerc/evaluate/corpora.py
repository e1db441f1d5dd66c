"""Reads the entities of corpus files, and makes sure that two files hold the same text."""

from __future__ import annotations

import os
from bisect import bisect_right
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans, split_tag
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.evaluate.scores import comparable, equal_in
from rulenerc.formats.stream import Block, ReadOptions, map_blocks, read_corpus
from rulenerc.native.interner import Interner

_SAME_TEXT = "both files must hold the same sentences, tokenized alike"


class Labelled(NamedTuple):
    """A corpus and its entities. `lines` has each token's line, counted from 0, and `files` each file's first token."""

    path: str
    tokens: Tokens
    entities: Spans
    lines: Ints
    files: list[tuple[str, int]]

    def place(self, token: int) -> Location:
        path, _ = self.files[bisect_right(self.files, token, key=itemgetter(1)) - 1]
        return Location(path, int(self.lines[token]) + 1)

    def form(self, token: int) -> str:
        return self.forms(slice(token, token + 1))[0]

    def forms(self, tokens: slice) -> list[str]:
        return (
            self.tokens.column("form")
            .at(tokens if self.tokens.readings is None else self.tokens.readings[tokens])
            .texts()
        )


def read_labelled(path: str | Path, read_options: ReadOptions, strict: bool = False) -> Labelled:
    block = read_corpus(path, read_options)
    entities = block.annotation().spans
    if strict:
        entities, ill_formed = comparable(
            entities, _ill_formed_in(path, read_options) if os.path.isdir(path) else _ill_formed(block)
        )
        entities = entities.at(equal_in(ill_formed, entities) < 0)
    return Labelled(block.source.path, block.tokens, entities, block.lines, list(block.files.items()))


def read_gold(path: str | Path, read_options: ReadOptions, strict: bool = False) -> Labelled:
    gold = read_labelled(path, read_options, strict)
    if not gold.entities.size:
        hint = "the gold corpus comes first; --key names the MISC key or the column that holds its tags"
        if strict and read_labelled(path, read_options).entities.size:
            hint = "none opens with B-, as --strict demands; for IOB1, leave --strict out or convert it: --to iob2"
        raise error("the gold corpus has no entities", Location(gold.path), hint)
    return gold


def read_predicted(path: str | Path, read_options: ReadOptions, gold: Labelled, strict: bool = False) -> Labelled:
    try:
        predicted = read_labelled(path, read_options, strict)
    except RulenercError as raised:  # the reader knows only the option that names the gold tags
        problem = raised.diagnostics[0]
        raise RulenercError(problem._replace(hint=problem.hint.replace("--gold-key", "--predicted-key"))) from None
    _check_same_text(gold, predicted)
    return predicted


def _ill_formed(block: Block) -> Spans:
    """The outermost entities that do not open with `B-` or `S-` or, in a file that marks ends, close with one."""
    (codes, tags), entities = block.tags().factorized(), block.entities()
    prefixes = np.array([split_tag(tag)[0] for tag in tags])
    opens, closes = np.isin(prefixes, list("BSU")), np.isin(prefixes, list("ELSU"))
    return entities.at(~opens[codes[entities.start]] | (~closes[codes[entities.end - 1]] & closes.any()))


def _ill_formed_in(folder: str | Path, read_options: ReadOptions) -> Spans:
    """Joining its files mends their tags, so they are read again."""
    found, size = [], 0
    for block, spans in map_blocks(folder, _ill_formed, read_options, whole_documents=False):
        found.append(spans._replace(start=spans.start + size, end=spans.end + size))
        size += block.size
    return Spans.joined(found)


def _check_same_text(gold: Labelled, predicted: Labelled) -> None:
    """Raises an error at the first token where the files part."""
    shared = min(gold.tokens.size, predicted.tokens.size)
    forms = Interner()
    gold_codes, codes = (
        forms.intern(vocabulary.words(np.arange(len(vocabulary), dtype=np.int32)).ranges).take(own[:shared])
        for own, vocabulary in (corpus.tokens.first_readings("form") for corpus in (gold, predicted))
    )
    word = int(np.flatnonzero(codes != gold_codes).min(initial=shared))
    cut = int(np.setxor1d(gold.tokens.sentences, predicted.tokens.sentences).min(initial=shared))
    if cut < word:
        starts, goes_on = (gold, predicted) if cut in gold.tokens.sentences else (predicted, gold)
        message = f"a sentence starts at {starts.form(cut)!r}, but not at {goes_on.place(cut)}"
        raise error(message, starts.place(cut), _SAME_TEXT)
    if word < shared:
        message = f"the token is {predicted.form(word)!r}, but {gold.form(word)!r} at {gold.place(word)}"
        raise error(message, predicted.place(word), _SAME_TEXT)
    if gold.tokens.size != predicted.tokens.size:
        longer, shorter = (gold, predicted) if gold.tokens.size > shared else (predicted, gold)
        message = f"{shorter.path} ends before this token, after {shared:,} of {longer.tokens.size:,}"
        raise error(message, longer.place(shared), _SAME_TEXT)
