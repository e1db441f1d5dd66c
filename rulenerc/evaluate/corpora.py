"""Reads the entities of corpus files, and makes sure that two files hold the same text."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans, split_tag
from rulenerc.diagnostics import Location, error
from rulenerc.formats.stream import Reading, read_corpus
from rulenerc.native.kernel import Ints

_SAME_TEXT = "both files must hold the same sentences, tokenized alike"


class Labelled(NamedTuple):
    """A corpus file and its entities. `lines` has each token's line."""

    path: str
    tokens: Tokens
    entities: Spans
    lines: Ints

    def place(self, token: int) -> Location:
        return Location(self.path, int(self.lines[token]))

    def form(self, token: int) -> str:
        return self.forms(slice(token, token + 1))[0]

    def forms(self, tokens: slice) -> list[str]:
        return (
            self.tokens.column("form")
            .at(tokens if self.tokens.readings is None else self.tokens.readings[tokens])
            .texts()
        )


def read_labelled(path: str | Path, reading: Reading, strict: bool = False) -> Labelled:
    block = read_corpus(path, reading)
    entities = block.tokens.entities()
    if strict:
        entities = _well_formed(entities, block.tokens, reading.gold_key or reading.key)
    return Labelled(str(path), block.tokens, entities, block.lines)


def read_gold(path: str | Path, reading: Reading, strict: bool = False) -> Labelled:
    gold = read_labelled(path, reading, strict)
    if not gold.entities.size:
        hint = "the gold corpus comes first; --key names the MISC key or the column that holds its tags"
        raise error("the gold corpus has no entities", Location(str(path)), hint)
    return gold


def _well_formed(entities: Spans, tokens: Tokens, key: str) -> Spans:
    """Those that open with `B-` or `S-` and, in a file that marks ends at all, close with `E-` or `S-`."""
    item = re.compile(rf"(?:^|\|){re.escape(key)}=([^|]*)")
    codes, fields = tokens.column("misc").factorized()
    prefixes = np.array([split_tag(found[1] if (found := item.search(misc)) else "")[0] for misc in fields])
    opens, closes = np.isin(prefixes, list("BSU")), np.isin(prefixes, list("ELSU"))
    return entities.at(opens[codes[entities.start]] & (closes[codes[entities.end - 1]] | ~closes.any()))


def check_same_text(gold: Labelled, predicted: Labelled) -> None:
    """Raises an error at the first token where the files part."""
    shared = min(gold.tokens.size, predicted.tokens.size)
    gold_codes, gold_forms = gold.tokens.first_readings("form").factorized()
    codes, forms = predicted.tokens.first_readings("form").factorized()
    numbers = {form: number for number, form in enumerate(gold_forms)}
    as_in_gold = np.array([numbers.get(form, -1) for form in forms], np.int32).take(codes[:shared])
    word = int(np.flatnonzero(as_in_gold != gold_codes[:shared]).min(initial=shared))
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
