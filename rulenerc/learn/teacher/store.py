"""The folder in which a teacher is trained and kept.

`teacher.json` records the settings and a digest of the corpus, so that only the same training resumes there.
Beside it lies a checkpoint or, in the end, an ordinary Hugging Face model.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rulenerc.diagnostics import Location, error
from rulenerc.files import read_text, write_text
from rulenerc.learn.teacher.settings import TeacherSettings

_RECORD = "teacher.json"
_FREE_TO_CHANGE = ("bfloat16", "device", "save_seconds")
_RESTART_HINT = "choose another folder, or delete this one to start again"


class TeacherFolder:
    """The folder of one training job."""

    def __init__(
        self, path: Path, sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[str]], training: TeacherSettings
    ) -> None:
        """Refuse a folder that holds anything but this very training. Nothing is written yet."""
        self.path = path
        self.checkpoint = path / "checkpoint.safetensors"
        corpus = json.dumps([[*words, *labels] for words, labels in zip(sentences, tags, strict=True)])
        self._job = {name: value for name, value in asdict(training).items() if name not in _FREE_TO_CHANGE}
        self._job["corpus"] = hashlib.sha256(corpus.encode()).hexdigest()
        if record := _read_record(path):
            if changed := [name for name, value in self._job.items() if record.get(name) != value]:
                message = f"this folder's teacher differs in: {', '.join(changed)}"
                raise error(message, Location(str(path)), _RESTART_HINT)
        elif path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise error("a new teacher needs an empty folder", Location(str(path)))

    @staticmethod
    def holds_teacher(path: Path) -> bool:
        """Return whether a folder holds a fully trained teacher, of whatever job."""
        return bool(_read_record(path).get("finished"))

    def is_finished(self) -> bool:
        """Return whether this job's training is done."""
        return self.holds_teacher(self.path)

    def begin(self) -> None:
        """Create the folder, and record the job in it."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as failure:
            raise error(f"cannot make this folder: {failure.strerror}", Location(str(self.path))) from None
        self._write_record(finished=False)

    def finish(self) -> None:
        """Record that the training is done, and delete the checkpoint."""
        self._write_record(finished=True)
        self.checkpoint.unlink(missing_ok=True)

    def _write_record(self, finished: bool) -> None:
        write_text(self.path / _RECORD, json.dumps({**self._job, "finished": finished}, indent=2) + "\n")


def _read_record(folder: Path) -> dict[str, Any]:
    path = folder / _RECORD
    if not path.is_file():
        return {}
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError) as cause:
        raise error("the teacher's record is damaged", Location(str(path)), _RESTART_HINT) from cause
