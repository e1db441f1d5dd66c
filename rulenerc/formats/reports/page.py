"""An HTML page of the text with its entities highlighted. It has no script and loads nothing."""

from __future__ import annotations

from collections import Counter
from html import escape

from rulenerc.corpus.annotation import Annotation
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import OVERLAPPING, Written
from rulenerc.formats.reports.highlights import STYLE, highlighted, mark
from rulenerc.formats.surface import text_of
from rulenerc.formats.text.markup import at_sentences, in_characters, nested_tags
from rulenerc.formats.writer import WriteOptions, Writer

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
main { padding-top: 1rem; }
h2 { margin: 1rem 0 .3rem; font-size: .85rem; color: GrayText; }
{marks}</style>
</head>
<body>
<main class="rulenerc">"""


class PageWriter(Writer):
    """Writes a page, with a heading for each document and a legend that counts the labels."""

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._counts: Counter[str] = Counter()

    def opening(self) -> bytes:
        """Return the head of the page."""
        return _OPENING.replace("{marks}", STYLE).encode()

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's text, with all entities but those that cross another."""
        text, spans = text_of(block), entities.spans

        def tags(row: int) -> tuple[str, str]:
            label, origin = spans.labels[spans.label[row]], spans.origin[row]
            self._counts[label] += 1
            return mark(label, entities.origins[origin].name if origin >= 0 else "", entities.fields.get(row, {}))

        edits = nested_tags(in_characters(entities, text.starts, text.ends), tags)
        headings = {sentence: f"<h2>{escape(name)}</h2>" for sentence, name in self.new_documents(block).items()}
        shown = highlighted(text.string, at_sentences(block, text, headings) + edits)
        return Written(shown.encode(), {OVERLAPPING: spans.size - len(edits) // 2})

    def closing(self) -> Written:
        """Return the legend, which the style sheet moves to the top."""
        legend = [f"{escape(label)} {count:,}".join(mark(label)) for label, count in self._counts.most_common()]
        return Written(f"</main>\n<header>{' '.join(legend) or 'No entities'}</header>\n</body>\n</html>\n".encode())
