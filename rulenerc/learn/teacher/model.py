"""A fine-tuned transformer that labels text, for the default learner to make rules and lexicons from.

Everything goes in and out as plain lists: a sentence is a list of words, with a BIO tag for each. torch is imported
when a teacher is trained or loaded, and not before.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rulenerc.diagnostics import Location, error
from rulenerc.extras import install_hint
from rulenerc.learn.teacher.settings import StepCallback, TeacherSettings, ignore_step
from rulenerc.learn.teacher.store import TeacherFolder
from rulenerc.learn.teacher.tags import TagDecoder, checked_tags
from rulenerc.learn.teacher.windows import batches_by_length

_BATCH_PIECES = 1024


def fine_tune(
    sentences: Sequence[Sequence[str]],
    tags: Sequence[Sequence[str]],
    folder: Path,
    training: TeacherSettings = TeacherSettings(),  # noqa: B008 (frozen)
    progress: StepCallback = ignore_step,
) -> Teacher:
    """Train a teacher in `folder`. The same call again resumes the training or, once it is done, only loads."""
    _require_extra()
    from rulenerc.learn.teacher.train import train

    tags = checked_tags(sentences, tags)
    store = TeacherFolder(folder, sentences, tags, training)
    if not store.is_finished():
        train(sentences, tags, training, store, progress).save(folder)
        store.finish()
    return Teacher(folder, training.bfloat16, training.device)


class Teacher:
    """A trained teacher, ready to label sentences."""

    def __init__(self, folder: Path, bfloat16: bool = True, device: str = "cpu") -> None:
        """Load what `fine_tune` left in `folder`."""
        _require_extra()
        from rulenerc.learn.teacher.encoder import Encoder

        if not TeacherFolder.holds_teacher(folder):
            raise error("this folder does not contain a fully trained teacher", Location(str(folder)))
        self._encoder = Encoder(folder, device=device)
        self._encoder.prepare_to_label(bfloat16)

    def label(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """Give each sentence, however long, its likeliest well-formed BIO tags."""
        decoder = TagDecoder(self._encoder.tags)
        return [decoder.decode(scores) for scores in self.log_probabilities(sentences)]

    def log_probabilities(self, sentences: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        """Return a matrix for each sentence, with a row for each word and a column for each tag."""
        results = [np.empty((len(words), len(self._encoder.tags)), np.float32) for words in sentences]
        for batch in batches_by_length(self._encoder.windows(sentences), _BATCH_PIECES):
            scores = self._encoder.log_probabilities(batch)
            row = 0
            for window in batch:
                results[window.sentence][window.words.start : window.words.stop] = scores[row : row + len(window.words)]
                row += len(window.words)
        return results


def _require_extra() -> None:
    if missing := [package for package in ("torch", "transformers") if find_spec(package) is None]:
        raise error(f"a teacher needs {' and '.join(missing)}", hint=install_hint("teacher"))
