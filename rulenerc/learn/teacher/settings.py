"""How a teacher is trained."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from rulenerc.diagnostics import error

StepCallback = Callable[[int, int], None]
"""A function that is called after each step of training, with the steps done and their total."""


def ignore_step(done: int, total: int) -> None:
    """Do nothing after a step."""


@dataclass(frozen=True)
class TeacherSettings:
    """The encoder to fine-tune, and how to train it."""

    model: str = "FacebookAI/xlm-roberta-base"  # a name on the Hugging Face hub, or a folder
    epochs: int = 4
    seed: int = 0
    learning_rate: float = 5e-5
    batch_pieces: int = 512  # word pieces in a batch
    freeze_embeddings: bool = True  # words unseen in training then stay comparable with the seen ones
    bfloat16: bool = True  # faster where the processor has it, much slower where it has not
    device: str = "cpu"  # as torch names it: "cuda", "mps"
    save_seconds: float = 120  # between checkpoints

    def __post_init__(self) -> None:
        for name in ("epochs", "learning_rate", "batch_pieces"):
            if not getattr(self, name) > 0:
                raise error(f"a teacher's {name.replace('_', ' ')} must be above 0, not {getattr(self, name)}")
        if self.seed < 0:
            raise error(f"a teacher's seed must be 0 or more, not {self.seed}")
