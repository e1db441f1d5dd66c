"""A fine-tuned transformer that labels text and types names, for learners to make rules and lexicons from.

Everything goes in and out as plain lists: a sentence is a list of words, with a BIO tag for each.
torch is imported when a teacher is trained or loaded, and not before.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.diagnostics import Location, error
from rulenerc.learn.teacher.settings import Progress, Training, no_progress
from rulenerc.learn.teacher.store import TeacherFolder
from rulenerc.learn.teacher.tags import Labelled, TagDecoder, checked_tags
from rulenerc.learn.teacher.windows import batches_by_length

__all__ = ["NEUTRAL_CONTEXTS", "Context", "Labelled", "NameType", "Teacher", "Training", "fine_tune"]

_BATCH_PIECES = 1024


class Context(NamedTuple):
    """The words on either side of a name."""

    before: Sequence[str]
    after: Sequence[str]


NEUTRAL_CONTEXTS = (Context((), (".",)), Context(("(",), (")",)), Context(("-",), (",",)))
"""Only punctuation, so that they suit any language."""


class NameType(NamedTuple):
    type: str  # the likeliest type
    confidence: float  # its probability, which is low too where the words seem to be no name at all


def fine_tune(
    sentences: Sequence[Sequence[str]],
    tags: Sequence[Sequence[str]],
    folder: Path,
    training: Training = Training(),  # noqa: B008 (frozen)
    progress: Progress = no_progress,
) -> Teacher:
    """Train a teacher in `folder`. The same call again resumes the training or, once it is done, only loads."""
    _require_extra()
    from rulenerc.learn.teacher.train import train

    tags = checked_tags(sentences, tags)
    kept = TeacherFolder(folder, sentences, tags, training)
    if not kept.is_finished():
        train(sentences, tags, training, kept, progress).save(folder)
        kept.finish()
    return Teacher(folder, training.bfloat16, training.device)


class Teacher:
    def __init__(self, folder: Path, bfloat16: bool = True, device: str = "cpu") -> None:
        """Load what `fine_tune` left in `folder`."""
        _require_extra()
        from rulenerc.learn.teacher.encoder import Encoder

        if not TeacherFolder.holds_teacher(folder):
            raise error("this folder holds no fully trained teacher", Location(str(folder)))
        self._encoder = Encoder(folder, device=device)
        self._encoder.prepare_to_label(bfloat16)
        self.types = sorted({tag[2:] for tag in self._encoder.tags if tag != "O"})

    def label(self, sentences: Sequence[Sequence[str]], progress: Progress = no_progress) -> list[Labelled]:
        """Give each sentence, however long, its likeliest well-formed BIO tags."""
        decoder = TagDecoder(self._encoder.tags)
        return [decoder.decode(scores) for scores in self._log_probabilities(sentences, progress)]

    def type_names(
        self,
        names: Sequence[Sequence[str]],
        contexts: Mapping[tuple[str, ...], Sequence[Context]] | None = None,
        neutral: Sequence[Context] = NEUTRAL_CONTEXTS,
        progress: Progress = no_progress,
    ) -> list[NameType]:
        """Type each name, a list of words, by the mean over its own `contexts` or, lacking any, the `neutral` ones."""
        if not all(names):
            raise error("a name to be typed has no words")
        placed = [
            (number, context)
            for number, name in enumerate(names)
            for context in (contexts or {}).get(tuple(name)) or neutral or NEUTRAL_CONTEXTS
        ]
        sentences = [[*context.before, *names[number], *context.after] for number, context in placed]
        is_of_type = np.array([[tag[2:] == type_ for type_ in self.types] for tag in self._encoder.tags])
        totals = np.zeros((len(names), len(self.types)))
        for (number, context), scores in zip(placed, self._log_probabilities(sentences, progress), strict=True):
            start = len(context.before)
            totals[number] += np.exp(scores[start : start + len(names[number])]).mean(axis=0) @ is_of_type
        counts = np.bincount([number for number, _ in placed], minlength=len(names))
        return [
            NameType(self.types[total.argmax()], float(total.max() / count))
            for total, count in zip(totals, counts, strict=True)
        ]

    def _log_probabilities(self, sentences: Sequence[Sequence[str]], progress: Progress) -> list[NDArray[np.float32]]:
        """For each sentence, a row per word and a column per tag."""
        results = [np.empty((len(words), len(self._encoder.tags)), np.float32) for words in sentences]
        done, total = 0, sum(map(len, sentences))
        for batch in batches_by_length(self._encoder.windows(sentences), _BATCH_PIECES):
            scores = self._encoder.log_probabilities(batch)
            row = 0
            for window in batch:
                results[window.sentence][window.words.start : window.words.stop] = scores[row : row + len(window.words)]
                row += len(window.words)
            done += row
            progress(done, total)
        return results


def _require_extra() -> None:
    if missing := [package for package in ("torch", "transformers") if find_spec(package) is None]:
        raise error(f"a teacher needs {' and '.join(missing)}", hint='run: pip install ".[teacher]"')
