"""Has a teacher label plain text, for the default learner to learn from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from rulenerc import cache
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import from_tags
from rulenerc.features.table import token_labels
from rulenerc.files import read_text, write_text
from rulenerc.learn.corpus import by_sentence, with_outermost
from rulenerc.learn.settings import Progress, Settings
from rulenerc.learn.teacher.model import Teacher, fine_tune
from rulenerc.learn.teacher.settings import TeacherSettings

_SENTENCES_PER_FILE = 2000


def with_unlabelled_text(
    settings: Settings, gold: Tokens, text: Tokens, output: Path, progress: Progress, *,
    teacher: str | None, device: str, folder: Path | None = None,
) -> Settings:  # fmt: skip
    """Add unlabelled text to the settings. If `teacher` names a model, it is trained on `gold` and labels the text.

    The teacher is saved in `folder`, which by default is `NAME-teacher` for the output `NAME.grammar`.
    """
    if not teacher:
        return replace(settings, unlabelled=text)
    training = TeacherSettings(teacher, seed=settings.seed, device=device)
    folder = folder or output.with_name(f"{output.stem}-teacher")
    return replace(settings, teacher_labelled=label_with_teacher(gold, text, training, folder, progress))


def label_with_teacher(
    gold: Tokens, text: Tokens, training: TeacherSettings, folder: Path, progress: Progress
) -> Tokens:
    """Fine-tune a teacher on `gold`, and return `text` with the entities that it finds.

    `folder` keeps the teacher and its labels, so that a rerun continues where this one stopped.
    """
    teacher = fine_tune(
        _sentences(gold),
        by_sentence(gold, token_labels(gold).texts()),
        folder,
        training,
        lambda done, total: progress(f"training the teacher: step {done:,} of {total:,}"),
    )
    tags, codes = np.unique(list(_tags(teacher, _sentences(text), folder, progress)), return_inverse=True)
    return with_outermost(text, from_tags(codes.astype(np.int32), tags.tolist(), text.sentences))


def _sentences(tokens: Tokens) -> list[list[str]]:
    return by_sentence(tokens, tokens.first_readings("form").texts())


def _tags(teacher: Teacher, sentences: list[list[str]], folder: Path, progress: Progress) -> Iterator[str]:
    """Yield each word's tag. The tags of a batch are saved under a digest of its text, and reused from there."""
    for first in range(0, len(sentences), _SENTENCES_PER_FILE):
        progress(f"the teacher has labelled {first:,} of {len(sentences):,} sentences")
        batch = sentences[first : first + _SENTENCES_PER_FILE]
        path = folder / f"tags-{cache.digest(batch)}.txt"
        saved = read_text(path).split("\n")[:-1] if path.exists() else []
        if len(saved) != sum(map(len, batch)):
            saved = [tag for tags in teacher.label(batch) for tag in tags]
            write_text(path, "".join(f"{tag}\n" for tag in saved))
        yield from saved
