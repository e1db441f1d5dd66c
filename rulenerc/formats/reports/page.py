"""An HTML page of the text with its entities highlighted. It has no script and loads nothing."""

from __future__ import annotations

import re
from collections import Counter
from html import escape
from zlib import crc32

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.result import BASE, LINK_FIELDS
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import OVERLAPPING, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.text.markup import at_sentences, edited, in_characters, nested_tags
from rulenerc.formats.writer import WriteOptions, Writer

_HUES = {"PER": 25, "ORG": 210, "LOC": 130, "MIS": 290}
_OPENING = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Named entities</title>
<style>
:root { color-scheme: light dark; }
body { display: flex; flex-direction: column; max-width: 52rem; margin: 0 auto; padding: 0 1rem 3rem;
       font: 1rem/2 system-ui, sans-serif; }
header { order: -1; position: sticky; top: 0; padding: .6rem 0; background: Canvas; border-bottom: 1px solid #8886; }
main { padding-top: 1rem; white-space: pre-line; overflow-wrap: anywhere; unicode-bidi: plaintext; }
h2 { margin: 1rem 0 .3rem; font-size: .85rem; color: GrayText; }
mark { padding: .1em .25em; border-radius: .25em; color: inherit; background: hsl(var(--hue) 85% 55% / .28); }
main mark::after { content: attr(data-type); margin-left: .4em; font-size: .62em; font-weight: 700; }
</style>
</head>
<body>
<main>"""


class PageWriter(Writer):
    """Writes a page, with a heading for each document and a legend that counts the labels."""

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._counts: Counter[str] = Counter()

    def opening(self) -> bytes:
        """Return the head of the page."""
        return _OPENING.encode()

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's text, with all entities but those that cross another."""
        text, spans = text_of(block), entities.spans

        def tags(row: int) -> tuple[str, str]:
            label, fields = spans.labels[spans.label[row]], entities.fields.get(row, {}).items()
            notes = [value if name in LINK_FIELDS else f"{name}: {value}" for name, value in fields if name != BASE]
            self._counts[label] += 1
            if spans.origin[row] >= 0:
                notes.insert(0, f"rule {entities.origins[spans.origin[row]].name}")
            return _mark(label, ", ".join((label, *notes))), "</mark>"

        edits = nested_tags(in_characters(entities, text.starts, text.ends), tags)
        headings = {sentence: f"<h2>{escape(name)}</h2>" for sentence, name in self.new_documents(block).items()}
        shown = edited(text.string, at_sentences(block, text, headings) + edits, _shown)
        return Written(shown.encode(), {OVERLAPPING: spans.size - len(edits) // 2})

    def closing(self) -> Written:
        """Return the legend, which the style sheet moves to the top."""
        legend = [
            f"{_mark(label, label)}{escape(label)} {count:,}</mark>" for label, count in self._counts.most_common()
        ]
        return Written(f"</main>\n<header>{' '.join(legend) or 'No entities'}</header>\n</body>\n</html>\n".encode())


def _shown(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n\n", escape(text))


def _mark(label: str, title: str) -> str:
    hue = _HUES.get(label[:3], crc32(label.encode()) % 360)
    return f'<mark style="--hue:{hue}" data-type="{escape(label)}" title="{escape(title)}">'
