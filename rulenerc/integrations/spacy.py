"""The spaCy component: `nlp.add_pipe("rulenerc", config={"grammar": "eu/eihera"})`.

spaCy imports this module whenever it builds a pipeline, so the matcher is imported only on use.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from rulenerc.corpus.spans import OUTSIDE
from rulenerc.integrations.bundle import Bundle

if TYPE_CHECKING:
    from spacy.training import Example

    from rulenerc.integrations.spacy_columns import DocReader
    from rulenerc.recognizer import Recognizer

_SETTINGS, _FILES = "settings.json", "files"

if not Span.has_extension("fields"):
    Span.set_extension("fields", default={})


class Component:
    """A pipeline component that sets `doc.ents`, or with `spans_key` that span group, which can hold nested entities.

    Other tokens are marked as outside any entity, as spaCy's own `entity_ruler` marks them.
    Entities that a Doc already has stay, unless `overwrite` lets the grammar's replace those that they overlap.
    """

    def __init__(self, grammar: str, spans_key: str | None = None, overwrite: bool = False) -> None:
        self.grammar, self.spans_key, self.overwrite = grammar, spans_key, overwrite
        self._reader: DocReader | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Pickle a loaded grammar as it is, whatever has become of its files."""
        return vars(self) | {"_reader": None}

    @cached_property
    def recognizer(self) -> Recognizer:
        """The grammar. It is loaded late, since `spacy.load` makes the component before it says where its files are."""
        from rulenerc.recognizer import Recognizer

        return Recognizer.load(self.grammar)

    @property
    def labels(self) -> tuple[str, ...]:
        """The grammar's labels. They are empty until it is loaded, as `spacy.load` asks before its files are known."""
        labels = self.recognizer.program.labels if "recognizer" in vars(self) else ()
        return tuple(label for label in labels if label != OUTSIDE)  # which corrections give to what is no name

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one Doc."""
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate Docs in batches."""
        remaining = iter(stream)
        while docs := list(islice(remaining, batch_size)):
            self._annotate(docs)
            yield from docs

    def _annotate(self, docs: list[Doc]) -> None:
        if self._reader is None or self._reader.strings is not docs[0].vocab.strings:
            from rulenerc.integrations.spacy_columns import DocReader

            self._reader = DocReader(docs[0].vocab.strings)
        tokens, places, doc_starts, has_entities = self._reader.read(docs)
        result = self.recognizer.run(tokens).entities(refers_to=True)
        spans, fields = result.spans, result.fields
        if self.spans_key is None and spans.overlapping():
            from rulenerc.corpus.annotation import Annotation

            outermost = Annotation.of(result).outermost()
            spans, fields = outermost.spans, outermost.fields
        start, end = places[spans.start], places[spans.end - 1] + 1
        owner = doc_starts.searchsorted(start, "right") - 1
        found: dict[int, list[Span]] = {}
        rows = zip(
            owner.tolist(),
            (start - doc_starts[owner]).tolist(),
            (end - doc_starts[owner]).tolist(),
            spans.label.tolist(),
            strict=True,
        )
        for row, (number, first, last, label) in enumerate(rows):
            identifier = fields[row].get("id", 0) if row in fields else 0
            span = Span(docs[number], first, last, spans.labels[label], span_id=identifier)
            found.setdefault(number, []).append(span)
            if row in fields:
                span._.fields = dict(fields[row])
        if self.spans_key is not None:
            for number, doc in enumerate(docs):
                earlier = [] if self.overwrite else list(doc.spans.get(self.spans_key, ()))
                doc.spans[self.spans_key] = earlier + found.get(number, [])
            return
        for number, doc in enumerate(docs):
            entities = found.get(number, [])
            doc.set_ents(self._merged(doc, entities) if has_entities[number] else entities, default="outside")

    def _merged(self, doc: Doc, found: list[Span]) -> list[Span]:
        """Combine a Doc's entities with the grammar's. Where they overlap, `overwrite` decides."""
        winners, others = (found, list(doc.ents)) if self.overwrite else (list(doc.ents), found)
        taken = {token for span in winners for token in range(span.start, span.end)}
        return winners + [span for span in others if taken.isdisjoint(range(span.start, span.end))]

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Score as `entity_ruler` does, or with `spans_key` as `span_ruler` does, for `nlp.evaluate`."""
        from spacy.pipeline.span_ruler import overlapping_labeled_spans_score
        from spacy.scorer import get_ner_prf

        if self.spans_key is None:
            return dict(get_ner_prf(examples))
        return dict(overlapping_labeled_spans_score(examples, spans_key=self.spans_key))

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """Copy the user's grammars and lexicons, keeping their places relative to one another."""
        folder, bundle = Path(path), Bundle.of(self.recognizer)
        folder.mkdir(parents=True, exist_ok=True)
        bundle.unpack(folder / _FILES)
        (folder / _SETTINGS).write_text(json.dumps({"grammar": bundle.main, "copied": bool(bundle.files)}), "utf-8")

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Component:
        """Use the grammar that `to_disk` saved."""
        settings = json.loads((Path(path) / _SETTINGS).read_text(encoding="utf-8"))
        self.grammar = (
            os.path.abspath(Path(path) / _FILES / settings["grammar"]) if settings["copied"] else settings["grammar"]
        )
        vars(self).pop("recognizer", None)
        return self


def make_component(nlp: Language, name: str, grammar: str, spans_key: str | None, overwrite: bool) -> Component:
    """Build the component. This is the factory that spaCy calls."""
    return Component(grammar, spans_key, overwrite)


Language.factory(
    "rulenerc",
    default_config={"spans_key": None, "overwrite": False},
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "doc.spans"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    func=make_component,
)
