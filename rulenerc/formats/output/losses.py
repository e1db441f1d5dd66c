"""Counts what is left out when a block is written in another format, going by what the registry says that holds.

Descriptions mark their plural, as in `further reading(s)`. Overlapping entities are counted by each writer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.formats import tags
from rulenerc.formats.concat import judged
from rulenerc.formats.options import CONLLU_FIELDS
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import lost_fields
from rulenerc.formats.registry import Format, is_report
from rulenerc.formats.tabular.kernels import count_filled


def of_conversion(block: Parsed, entities: Annotation, target: Format) -> Counter[str]:
    """Count what the block and its entities have, and the format has no place for."""
    holds, tokens = target.holds, block.tokens
    lost = lost_fields(entities, holds.fields) if holds.entities else Counter({"entity mark(s)": entities.spans.size})
    if is_report(target) or not tokens.size:
        return lost
    if tokens.readings is not None and not holds.readings:
        lost["further reading(s)"] = int(tokens.readings[-1]) - tokens.size
    for name in CONLLU_FIELDS[2:]:
        if name not in holds.columns:
            lost[f"value(s) of {name.upper()}"] = _count_values(block, name)
    lost.update(block.content.count_extras(holds))
    return +lost


def listed(lost: Mapping[str, int]) -> str:
    """Return the counts in words, such as `2 further readings, 1 value of LEMMA`."""
    return ", ".join(f"{count:,} {what.replace('(s)', 's' if count > 1 else '')}" for what, count in lost.items())


def _count_values(block: Parsed, name: str) -> int:
    """Count the tokens that have a value in a column. In MISC, only one that `has_notes` counts."""
    if block.content.count_values:
        return block.content.count_values(name)
    if (values := block.content.field(name)) is None:
        return 0
    if name != "misc":
        return count_filled(values)
    rows = np.flatnonzero(values.ends - values.starts > 1)
    return int(judged(block.chunk.coded(name, values.at(rows)), "has notes", tags.has_notes).sum())
