"""Reads and saves a corpus together with its record of review."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.compiler.file_search import fingerprint
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import split_tag
from rulenerc.diagnostics import Location, RulenercError, collected_warnings, error, issue
from rulenerc.files import check_folder_exists, is_read_only, is_same_file, replacing, write_text
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.output.destinations import output_format
from rulenerc.formats.output.saving import can_save_in_place, save_annotation, saved_path
from rulenerc.formats.registry import FORMATS, is_report
from rulenerc.formats.review import UNREAD_LEFT_OUT, print_review, review_path, visible_text
from rulenerc.formats.stream import Corpus, read_corpus
from rulenerc.studio.disk import ChangedOnDiskError, Stamp, in_one_line, stamp

_USE_CONLLU = "start the studio with -o FILE.conllu"


class Labels(NamedTuple):
    """A corpus's entities, and a flag for each sentence that has been reviewed. Neither is ever changed in place."""

    entities: Annotation
    reviewed: Mask


class CorpusStore:
    """The corpus at `path`, and the `target` that its labels are saved to. `saved` has the labels that are on disk.

    An output that cannot hold labels is refused. A corpus that cannot may still be looked at, and `obstacle` says why
    it cannot be labelled.
    """

    def __init__(self, path: str, read_options: ReadOptions, output: str | None) -> None:
        self.path, self._options = path, read_options._replace(role="reference")
        self._output = None if not output or output == path or is_same_file(path, output) else output
        if self._output:
            check_folder_exists(self._output)
            if os.path.lexists(self._output):
                hint = "to continue labelling it, give it as the corpus"
                raise error("this file exists", Location(self._output), hint)
        self._seen: list[Stamp] = []
        self._last_versions: dict[str, str] = {}
        self.read()
        self.obstacle = ""
        try:
            self._check_target()
        except RulenercError as raised:
            if self._output:
                raise
            self.obstacle = in_one_line(raised)

    @property
    def target(self) -> str:
        """The file that labels are saved to."""
        return self._output or saved_path(self.corpus)

    @property
    def is_all_gold(self) -> bool:
        """Whether every sentence counts as reviewed only because there is no record of review."""
        return bool(self.saved.reviewed.all()) and not os.path.isfile(review_path(self.path))

    def _files(self) -> list[str]:
        """List the files whose content the labels depend on, or that saving would replace."""
        pairs = [(format.suffix, format.companion) for format in FORMATS.values() if format.companion]
        beside = [os.path.splitext(self.path)[0] + own for pair in pairs if self.path.endswith(pair) for own in pair]
        return [self.path, review_path(self.path), *beside, *filter(None, [self._output])]

    def _stamps(self) -> list[Stamp]:
        return list(map(stamp, self._files()))

    def has_changed(self) -> bool:
        """Tell whether the files have got another content since the last look. A missing corpus has not."""
        if (stamps := self._stamps()) == self._seen or not stamps[0]:
            return False
        self._seen, before = stamps, self._last_versions
        self._last_versions = self._fingerprints()
        return self._last_versions != before

    def _fingerprints(self) -> dict[str, str]:
        return {file: fingerprint(file) for file in self._files() if file != self._output}

    def _is_as_read(self) -> bool:
        """Tell whether the files have the content that they had when they were last read or saved."""
        return all(fingerprint(file) in (self._versions.get(file), "") for file in self._files())

    def read(self) -> None:
        """Read the corpus. One without a record of review is gold, as it is to `eval`, unless it has no entities."""
        self._seen = self._stamps()
        versions = self._last_versions = self._fingerprints()
        with collected_warnings() as warnings:
            corpus = read_corpus(self.path, self._options)
            entities = corpus.annotation()
        for warning in warnings:
            if not warning.message.startswith(UNREAD_LEFT_OUT):
                issue(warning)
        if not corpus.tokens.size:
            raise error("the corpus has no words", Location(self.path))
        is_labelled = bool(entities.spans.size) or os.path.isfile(review_path(self.path))
        self.corpus: Corpus = corpus
        self.saved, self._versions = Labels(entities, corpus.annotated() & is_labelled), versions

    def save(self, labels: Labels) -> None:
        """Write the labels and their record of review, unless a file has changed. An output becomes the corpus."""

        def check_unchanged() -> None:
            if not self._is_as_read():
                raise ChangedOnDiskError(self.target)

        with ExitStack() as stack:
            if not (self.is_all_gold and labels.reviewed.all() and labels.entities.spans.size):
                record = stack.enter_context(replacing(review_path(self.target)))
                record.write(print_review(self.corpus.tokens, labels.reviewed).encode())
                record.flush()  # a full disk must show before the corpus is replaced
            elif self._output and os.path.lexists(review_path(self._output)):
                os.remove(review_path(self._output))  # it belonged to a file that is gone
            save_annotation(self.corpus, labels.entities, self.target, check_unchanged)
        if self._output:
            self.path, self._options, self._output = self._output, self._options_of_target(), None
            self.read()
        else:
            self._seen, self.saved = self._stamps(), labels
            self._versions = self._last_versions = self._fingerprints()

    def _options_of_target(self) -> ReadOptions:
        """Return the options for reading what was saved."""
        options, source = self._options, self.corpus.source
        if output_format(source, self.target) == source.format and not self.corpus.is_folder:
            return options
        return ReadOptions(options.key, tagger=options.tagger, language=options.language, role=options.role)

    @contextmanager
    def copied(self, labels: Labels) -> Iterator[tuple[str, ReadOptions]]:
        """Give a temporary file that is as the target would be with these labels, and the options for reading it."""
        if self.obstacle:
            yield self.path, self._options
            return
        with TemporaryDirectory(prefix="rulenerc-") as folder:
            copy = Path(folder, Path(self.target).name)
            suffix = FORMATS[output_format(self.corpus.source, self.target)].companion
            if suffix and (companion := Path(self.target).with_suffix(suffix)).is_file():
                shutil.copyfile(companion, copy.with_suffix(suffix))
            save_annotation(self.corpus, labels.entities, copy)
            write_text(review_path(str(copy)), print_review(self.corpus.tokens, labels.reviewed))
            yield str(copy), self._options_of_target()

    def _check_target(self) -> None:
        at, source = Location(self.target), self.corpus.source
        if not (self._output or can_save_in_place(self.corpus)):
            kind = "a read-only file" if is_read_only(self.target) else "plain text, a folder or a pipe"
            raise error(f"labels cannot be saved in {kind}", at, _USE_CONLLU)
        if not os.access(Path(os.path.realpath(self.target)).parent, os.W_OK):
            raise error("labels cannot be saved in a read-only folder", at, _USE_CONLLU)
        if is_report(FORMATS[output_format(source, self.target)]):
            raise error("labels cannot be saved in a report, which cannot be read again", at, _USE_CONLLU)
        named = (split_tag(tag)[1] for tag in self._options.labels or ())
        self.check_label(next(filter(None, (*self.saved.entities.spans.labels, *named)), "PER"))

    def check_label(self, label: str) -> None:
        """Raise unless a copy of the corpus, with this label on one more word, is read back as it was saved."""
        tokens, entities = self.corpus.tokens, self.saved.entities
        spans = entities.spans
        near = spans._replace(start=(spans.start - 1).clip(0), end=(spans.end + 1).clip(max=tokens.size))
        for free in np.flatnonzero(~near.cover(tokens.size))[:1].tolist():
            entities = entities.replaced(free, free + 1, label)
        try:
            with collected_warnings(), self.copied(self.saved._replace(entities=entities)) as (copy, options):
                back = read_corpus(copy, options._replace(tagger=None, role="")).tokens
                if _content(back, back.annotation()) != _content(tokens, entities):
                    raise error("its format would change the text or the entities")
        except RulenercError as raised:
            message = f"labels such as {label} cannot be saved here: {raised.diagnostics[0].message}"
            raise error(message, Location(self.target), _USE_CONLLU) from None


def _content(tokens: Tokens, entities: Annotation) -> tuple[str, set[tuple[int, int, str]]]:
    return visible_text(tokens), set(tokens.in_characters(entities).triples())
