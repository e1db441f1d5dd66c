"""Tags plain strings. They are read and reported by the code that `apply` uses for a file of raw text.

Several texts make one block: they are joined, and each is marked as a document, which also ends a paragraph.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.result import BASE, Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import factorized
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.parsed import Parsed, make_block
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.reports.base_forms import BaseForms
from rulenerc.formats.surface import text_of
from rulenerc.formats.text.running import PlainText, RunningTextReader
from rulenerc.recognizer.entities import rule_of

CHARACTERS_PER_BATCH = 500_000
TEXTS_PER_BATCH = 10_000
_SEPARATOR = "\n"


class TextEntity(NamedTuple):
    """A named entity in a string. It has the fields of an `Entity`, in the same places, and three more.

    `text` is as written, so it equals `string[start_char:end_char]`. `base` is its dictionary form.
    """

    label: str
    text: str
    sentence: int
    start: int
    end: int
    rule: str
    source: str
    score: float
    fields: Mapping[str, str]
    start_char: int
    end_char: int
    base: str


class TaggedText(list[TextEntity]):
    """The list of a text's entities. A notebook shows it as the `text`, with the entities highlighted."""

    def __init__(self, entities: Iterable[TextEntity] = (), text: str = "") -> None:
        super().__init__(entities)
        self.text = text

    def _repr_html_(self) -> str:
        from rulenerc.formats.reports.highlights import STYLE, highlighted, mark
        from rulenerc.formats.text.markup import nested_tags

        places = [(entity.start_char, entity.end_char, row) for row, entity in enumerate(self)]
        tags = nested_tags(places, lambda row: mark(self[row].label, self[row].rule, self[row].fields))
        # The last two classes keep MathJax from taking what stands between dollar signs for a formula.
        opening = '<div class="rulenerc tex2jax_ignore mathjax_ignore" dir="auto">'
        html = f"<style>{STYLE}</style>{opening}{highlighted(self.text, tags)}</div>"
        return html.encode(errors="replace").decode()  # a notebook cannot send a lone surrogate


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the texts in lists that are large enough to be matched quickly, taking no more than each list needs."""
    batch, size = [], 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {number} is {type(text).__name__}, not a string")
        batch.append(text)
        size += len(text)
        if size >= CHARACTERS_PER_BATCH or len(batch) >= TEXTS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def block_of(texts: Sequence[str], read_options: ReadOptions, vocabularies: Vocabularies) -> Parsed:
    """Tokenize the texts, each as a document."""
    # As in a file, carriage returns end lines if there is no line feed.
    joined = _SEPARATOR.join([text if "\n" in text else text.replace("\r", "\n") for text in texts])
    source, chunk = CorpusFile("", "text", read_options), Chunk(b"", vocabularies)
    plain = PlainText(joined, joined, documents=dict.fromkeys(_offsets(texts)[1:-1], ""))
    return make_block(RunningTextReader("", source).content(chunk, plain), chunk, source)


def tagged_texts(texts: Sequence[str], block: Parsed, result: Result, base_forms: BaseForms) -> list[TaggedText]:
    """Divide the result for a block among its texts."""
    spans, sentences, whole = result.spans, block.tokens.sentences, text_of(block)
    if not spans.size:
        return [TaggedText((), text) for text in texts]
    offsets, starts, ends = np.array(_offsets(texts)), whole.starts[spans.start], whole.ends[spans.end - 1]
    owners, sentence = offsets.searchsorted(starts, "right") - 1, sentences.searchsorted(spans.start, "right") - 1
    first_sentences = whole.starts[sentences[:-1]].searchsorted(offsets)
    bases, base_codes = base_forms.of(block, spans, *factorized(whole.of(spans.start, spans.end)))
    columns = (
        owners, spans.label, sentence - first_sentences[owners], spans.start - sentences[sentence],
        spans.end - sentences[sentence], spans.origin, spans.score, starts - offsets[owners], ends - offsets[owners],
        base_codes,
    )  # fmt: skip
    entities, rules = [], {origin: rule_of(result, origin) for origin in set(spans.origin.tolist())}
    for row, values in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        owner, label, number, start, end, origin, score, start_char, end_char, base_code = values
        fields = dict(result.fields.get(row, ()))
        base = fields.pop(BASE, "") or bases[base_code]
        entities.append(
            TextEntity(
                spans.labels[label], texts[owner][start_char:end_char], number, start, end, *rules[origin], score,
                fields, start_char, end_char, base,
            )
        )  # fmt: skip
    bounds = pairwise(owners.searchsorted(np.arange(len(texts) + 1)).tolist())
    return [TaggedText(entities[first:end], text) for text, (first, end) in zip(texts, bounds, strict=True)]


def _offsets(texts: Sequence[str]) -> list[int]:
    """Return where each text starts when they are joined, and a closing offset."""
    return list(accumulate((len(text) + len(_SEPARATOR) for text in texts), initial=0))
