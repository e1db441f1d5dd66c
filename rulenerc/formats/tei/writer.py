"""Writes a corpus of another format as TEI, with an `<s>` for each sentence and a `<div>` for each document."""

from __future__ import annotations

import html
import re
from pathlib import Path

from rulenerc.corpus.annotation import Annotation
from rulenerc.formats import tags
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import OVERLAPPING, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.tei.elements import tags_for
from rulenerc.formats.text.markup import NOT_IN_XML, Edit, attributes_of, edited, in_characters, nested_tags
from rulenerc.formats.writer import Writer

_HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader>
<fileDesc>
<titleStmt><title>{}</title></titleStmt>
<publicationStmt><p/></publicationStmt>
<sourceDesc><p/></sourceDesc>
</fileDesc>
</teiHeader>
<text>
<body>
"""


class TeiWriter(Writer):
    """Writes one TEI document."""

    _has_header = _has_text = False
    _line_ends = 0  # since the last sentence

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's sentences, with all entities but those that cross another."""
        text, spans, bounds = text_of(block), entities.spans, block.tokens.sentences
        tags.check_labels(spans, tags.NO_TRIMMED_LINE, "TEI")
        title = "" if self.options.several else html.escape(re.sub(NOT_IN_XML, "", Path(block.source.path).name))
        header, self._has_header = "" if self._has_header else _HEADER.format(title), True
        starts, ends = text.starts[bounds[:-1]].tolist(), text.ends[bounds[1:] - 1].tolist()
        documents, done, openings, spacing = self.new_documents(block), 0, list[str](), list[Edit]()
        for sentence, (start, end) in enumerate(zip(starts, ends, strict=True)):
            if sentence in documents or not self._has_text:
                attributes = {"type": "document", "n": documents[sentence]} if sentence in documents else {}
                opening = "</p>\n</div>\n" * self._has_text + f"<div{attributes_of(attributes)}>\n<p>"
            else:
                opening = "</p>\n<p>" if self._line_ends + text.string.count("\n", done, start) > 1 else "\n"
            openings.append(f"{opening}<s>")
            spacing += [(done, start, "")] if done < start else []
            self._has_text, self._line_ends, done = True, 0, end
        self._line_ends += text.string.count("\n", done)

        def tags_of(row: int) -> tuple[str, str]:
            if row < 0:
                return openings[row], "</s>"
            return tags_for(spans.labels[spans.label[row]], entities.fields.get(row, {}))

        sentences = zip(starts, ends, range(-len(starts), 0), strict=True)  # negative rows tell them from entities
        marks = nested_tags([*sentences, *in_characters(entities, text.starts, text.ends)], tags_of)
        edits = [*marks, *spacing, (done, len(text.string), "")]
        marked, unfit = re.subn(
            NOT_IN_XML, "\ufffd", edited(text.string, edits, lambda plain: html.escape(plain, False))
        )
        losses = {OVERLAPPING: spans.size + len(starts) - len(marks) // 2, "control character(s)": unfit}
        return Written((header + marked).encode(), losses)

    def closing(self) -> Written:
        """Close the document."""
        return Written((b"</p>\n</div>\n" if self._has_text else b"<p/>\n") + b"</body>\n</text>\n</TEI>\n")
