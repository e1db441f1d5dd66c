"""Counts what is left out when a block is written in another format.

Descriptions mark their plural, as in `further reading(s)`. Overlapping entities are counted by each writer.
"""

from __future__ import annotations

from collections import Counter

import numpy as np

from rulenerc.corpus.result import Result
from rulenerc.formats.block import TAGGED_COLUMNS, Block
from rulenerc.formats.options import CONLLU_FIELDS

FURTHER_READINGS = "further reading(s)"
_CONLLU_FAMILY = ("conllu", "conllx", "conllup")
_STREAMS = ("cg3", "apertium")
_REPORTS = ("tsv", "csv", "entities-jsonl", "html")  # nobody expects these to be copies of the corpus
_WITH_TEXT = (*_CONLLU_FAMILY, "inline", "brat", "text")
_ANNOTATIONS = CONLLU_FIELDS[2:]
_COLUMNS_HELD = dict.fromkeys(_CONLLU_FAMILY, _ANNOTATIONS) | dict.fromkeys(
    (*_STREAMS, "jsonl", "docbin"), TAGGED_COLUMNS
)
_FIELDS_HELD = dict.fromkeys(("conllu", "conllx", "brat", *_STREAMS, *_REPORTS), ("id", "name")) | {"docbin": ("id",)}


def of_entities(result: Result, to: str) -> Counter[str]:
    """Count the entities, and the fields from lexicons, that the format has no place for."""
    if to == "text":
        return Counter({"entity mark(s)": result.spans.size})
    held = _FIELDS_HELD.get(to, ())
    return Counter(
        f"lexicon {name}(s)" for fields in result.fields.values() for name in fields
        if name not in held or (to == "brat" and "id" not in fields)
    )  # fmt: skip


def of_corpus(block: Block, to: str) -> Counter[str]:
    """Count what the block has besides tokens and entities, and the format has no place for."""
    if to in _REPORTS or not block.size:
        return Counter()
    lost: Counter[str] = Counter()
    if block.readings is not None and to not in _STREAMS:
        lost[FURTHER_READINGS] = int(block.readings[-1]) - block.size
    for name in _ANNOTATIONS:
        if name not in _COLUMNS_HELD.get(to, ()):
            lost[f"value(s) of {name.upper()}"] = block.filled(name)
    if block.source.format in _CONLLU_FAMILY and to not in _CONLLU_FAMILY and block.filled("id"):
        line_starts = np.append(0, np.flatnonzero(block.bytes[:-1] == ord("\n")) + 1)
        firsts = block.bytes[line_starts]
        numbered = int(np.count_nonzero((firsts >= ord("0")) & (firsts <= ord("9"))))
        lost["multiword token(s) or empty node(s)"] = max(0, numbered - block.size)
    if block.source.format == "cg3" or to not in _WITH_TEXT:
        lost["string(s) between tokens"] = block.text_between_tokens()
    return lost + block.extras()


def listed(lost: Counter[str]) -> str:
    return ", ".join(f"{count:,} {what.replace('(s)', 's' * (count > 1))}" for what, count in lost.items())
