"""Streams a corpus as batches of tokens that know their place in the whole of it, for commands that only read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from rulenerc.corpus.columns import Tokens
from rulenerc.formats.stream import Parsed, ReadOptions, map_blocks

_Value = TypeVar("_Value")


class Batch:
    """Some whole sentences of a corpus. `first_sentence` counts those before them, through all files of a folder."""

    def __init__(self, block: Parsed, first_sentence: int, in_folder: bool) -> None:
        self.block, self.tokens, self.first_sentence = block, block.tokens, first_sentence
        self._in_folder = in_folder
        self._ids: list[str] | None = None

    def sentence_ids(self) -> list[str]:
        """Return the id of each sentence. One without an id gets its number, and in a folder its file's name too."""
        if self._ids is None:
            self._ids = self.block.sentence_ids(qualified=self._in_folder)
        return self._ids


def map_corpus(
    path: str | Path, work: Callable[[Tokens], _Value], read_options: ReadOptions, whole_documents: bool
) -> Iterator[tuple[Batch, _Value]]:
    """Yield each batch of a file or folder in order, with what `work` returned for it on one of several threads."""
    sentence_count, is_folder = 0, os.path.isdir(path)
    for block, value in map_blocks(path, lambda block: work(block.tokens), read_options, whole_documents):
        batch = Batch(block, sentence_count, is_folder)
        sentence_count += len(batch.tokens.sentences) - 1
        yield batch, value
        del block, batch, value  # the next block would otherwise be matched while this one is held


def read_batches(path: str | Path, read_options: ReadOptions, whole_documents: bool) -> Iterator[Batch]:
    """Yield each batch of a file or folder in order. There is at least one, even if the corpus is empty."""
    # The caller does the work, so further threads would only parse, which was measured to gain nothing.
    read_options = read_options._replace(threads=read_options.threads or 1)
    return (batch for batch, _ in map_corpus(path, lambda tokens: None, read_options, whole_documents))
