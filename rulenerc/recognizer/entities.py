"""The values of the Python API, and their conversion from the engine's arrays."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from rulenerc.corpus.columns import COLUMNS, EMPTY, NOTES
from rulenerc.corpus.result import Result
from rulenerc.tuples import NamedTuple


class Token(NamedTuple):
    """A word with its analysis, as in CoNLL-U. For example, `feats` may be `Case=Ine|Number=Sing`.

    `head` is the number of the word's syntactic head in its sentence, counted from 1, or 0 for the root.
    """

    form: str
    lemma: str = EMPTY
    upos: str = EMPTY
    xpos: str = EMPTY
    feats: str = EMPTY
    head: int | str = EMPTY
    deprel: str = EMPTY
    misc: str = EMPTY


class Entity(NamedTuple):
    """A named entity. `start` and `end` count the tokens of its sentence from 0, and `end` is exclusive."""

    label: str
    text: str
    sentence: int
    start: int
    end: int
    rule: str  # the name of the rule, or of the phase of decisions
    source: str  # its file and line
    score: float
    fields: Mapping[str, str]  # from its rule, its lexicon entry and, as `refers_to`, a memory


Sentence = Sequence[Token | str]


def columns_of(words: Sequence[Any], with_extra_columns: bool) -> dict[str, Sequence[str]]:
    """Return the words' values by the names of their columns. Few grammars read the extra ones, of syntax and MISC."""
    kinds = set(map(type, words))
    if kinds == {str}:
        given: dict[str, Sequence[Any]] = {"form": words}
    else:
        tokens = words if kinds == {Token} else map(_as_token, words)
        given = dict(zip(Token._fields if with_extra_columns else COLUMNS, zip(*tokens, strict=True), strict=False))
    if "head" in given:
        given |= {"head": [head if head is None else str(head) for head in given["head"]], NOTES: given["misc"]}
    return {name: values if all(values) else [value or EMPTY for value in values] for name, values in given.items()}


def _as_token(word: Token | str | Mapping[str, str] | Sequence[str]) -> Token:
    """Convert a form, a mapping of fields or a sequence of fields to a Token."""
    if isinstance(word, str):
        return Token(word)
    return Token(**word) if isinstance(word, Mapping) else Token(*word)


def entities_of(
    result: Result, forms: Sequence[str] | Mapping[int, str], sentences: list[int], first_sentence: int
) -> list[Entity]:
    """Convert the result for a batch to entities.

    `forms` needs only the tokens that lie in an entity. `sentences` has the token offsets of the batch's sentences,
    which are numbered from `first_sentence`.
    """
    spans, fields, entities = result.spans, result.fields, []
    arrays = spans.start, spans.end, spans.label, spans.origin, spans.score
    for row, (start, end, label, origin, score) in enumerate(zip(*(array.tolist() for array in arrays), strict=True)):
        sentence = bisect_right(sentences, start) - 1
        offset = sentences[sentence]
        text = " ".join(map(forms.__getitem__, range(start, end)))
        entities.append(
            Entity(
                spans.labels[label], text, first_sentence + sentence, start - offset, end - offset,
                *rule_of(result, origin), score, dict(fields[row]) if row in fields else {},
            )
        )  # fmt: skip
    return entities


def rule_of(result: Result, origin: int) -> tuple[str, str]:
    """Return the `rule` and the `source` of an entity that has this origin."""
    rule, path, line = result.origins[origin] if origin >= 0 else ("input", "", 0)
    return rule, f"{path}:{line}" if path else ""
