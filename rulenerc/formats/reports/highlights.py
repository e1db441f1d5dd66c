"""Text with its entities highlighted, as HTML. The page of a report and the output of a notebook share it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from html import escape
from zlib import crc32

from rulenerc.corpus.result import BASE, LINK_FIELDS
from rulenerc.formats.text.markup import Edit, edited

_BLANK_LINES = re.compile(r"\n\s*\n")
_HUES = {"PER": 25, "ORG": 210, "LOC": 130, "MIS": 290}
# With `plaintext`, each paragraph, name and label takes its direction from its own letters.
STYLE = """\
.rulenerc { white-space: pre-line; overflow-wrap: anywhere; line-height: 2; }
.rulenerc, .rulenerc mark, .rulenerc mark::after { unicode-bidi: plaintext; }
.rulenerc mark::after { content: attr(data-type); margin: 0 .3em; font-size: .62em; font-weight: 700; }
mark[data-type] { padding: .1em .25em; border-radius: .25em; color: inherit;
                  background: hsl(var(--hue) 85% 55% / .28); }
"""


def mark(label: str, rule: str = "", fields: Mapping[str, str] = {}) -> tuple[str, str]:
    """Return the opening and the closing tag for an entity. Its tooltip names the rule and the fields."""
    notes = [value if name in LINK_FIELDS else f"{name}: {value}" for name, value in fields.items() if name != BASE]
    title = ", ".join((label, *([f"rule {rule}"] if rule else []), *notes))
    hue = _HUES.get(label[:3], crc32(label.encode()) % 360)
    return f'<mark style="--hue:{hue}" data-type="{escape(label)}" title="{escape(title)}">', "</mark>"


def highlighted(text: str, tags: Iterable[Edit]) -> str:
    """Return the text, escaped, with the tags inserted. It belongs in an element of the class `rulenerc`."""
    return edited(text, tags, lambda part: _BLANK_LINES.sub("\n\n", escape(part)))
