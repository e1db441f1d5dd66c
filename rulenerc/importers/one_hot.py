"""Reads the names that libraries give to one-hot inputs.

| `upos_word1=NOUN` | scikit-learn's DictVectorizer, and our own tables for CRFsuite |
| `upos_word1:NOUN` | python-crfsuite, for features given as dictionaries |
| `upos_word1_NOUN` | pandas' get_dummies, and scikit-learn's OneHotEncoder |
| `text__upos_word1_NOUN` | the same within a ColumnTransformer |
"""

from __future__ import annotations

import re

from rulenerc.features.column_map import ColumnMap
from rulenerc.features.schema import Schema


def standard_name(name: str, names: ColumnMap, schema: Schema | None) -> str:
    """Return an input's name as `COLUMN=VALUE`, or as a bare column. One that has no known column stays as it is."""
    columns = schema.columns if schema else {}
    if name in columns or name in names.features or ("=" in name and names.feature(name.partition("=")[0])):
        return name
    cuts = [(name[: mark.start()], name[mark.end() :]) for mark in re.finditer("[_:]", name)]
    if known := [(column, value) for column, value in cuts if column in columns or column in names.features]:
        # The columns `tag` and `tag_before` could both give `tag_before_NN`.
        return "=".join(next((cut for cut in known if cut[1] in (columns.get(cut[0]) or ())), known[-1]))
    column, value = next((cut for cut in cuts if names.feature(cut[0])), (name, None))
    if "__" in column:
        return standard_name(name.partition("__")[2], names, schema)
    return name if value is None else f"{column}={value}"
