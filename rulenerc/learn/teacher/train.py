"""The teacher's training loop. Importing this module needs the extra `teacher`.

The batches and each step's dropout follow from the seed and the step's number alone, so a checkpoint holds only
weights and the optimizer's moments, and a resumed run ends with the same weights as an unbroken one.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from rulenerc.diagnostics import Location, error
from rulenerc.learn.teacher.encoder import Encoder
from rulenerc.learn.teacher.settings import StepCallback, TeacherSettings
from rulenerc.learn.teacher.store import TeacherFolder
from rulenerc.learn.teacher.windows import shuffled_batches

_WARM_UP_SHARE = 0.1
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def train(
    sentences: Sequence[Sequence[str]],
    tags: Sequence[Sequence[str]],
    training: TeacherSettings,
    folder: TeacherFolder,
    progress: StepCallback,
) -> Encoder:
    """Fine-tune the encoder, starting from the folder's checkpoint if there is one."""
    tag_names = sorted({"O", *(tag for sentence in tags for tag in sentence)})
    codes = {tag: code for code, tag in enumerate(tag_names)}
    torch.manual_seed(training.seed)
    encoder = Encoder(training.model, tag_names, training.device)
    encoder.network.train().get_input_embeddings().requires_grad_(not training.freeze_embeddings)
    weights = {name: weight for name, weight in encoder.network.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), fused=True)

    windows = encoder.windows(sentences)
    random = np.random.default_rng(training.seed)
    batches = [
        batch for _ in range(training.epochs) for batch in shuffled_batches(windows, training.batch_pieces, random)
    ]
    dropout_seeds = random.integers(2**63, size=len(batches)).tolist()
    # Dividing by a constant, not by each batch's own size, gives every word the same weight.
    words_per_batch = training.epochs * sum(map(len, sentences)) / len(batches)

    folder.begin()
    done = _restore(folder.checkpoint, weights, optimizer) if folder.checkpoint.exists() else 0
    saved_at = time.monotonic()
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(dropout_seeds[step - 1])
        optimizer.param_groups[0]["lr"] = training.learning_rate * _rate_share(step, len(batches))
        gold = [codes[tags[window.sentence][word]] for window in batch for word in window.words]
        with torch.autocast(encoder.device.type, torch.bfloat16, enabled=training.bfloat16):
            scores = encoder.scores(batch)
        loss = torch.nn.functional.cross_entropy(scores, torch.tensor(gold, device=encoder.device), reduction="sum")
        torch.autograd.backward(loss / words_per_batch)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved_at >= training.save_seconds:
            _save(folder.checkpoint, step, weights, optimizer)
            saved_at = time.monotonic()
        progress(step, len(batches))
    return encoder


def _rate_share(step: int, steps: int) -> float:
    """Return the share of the learning rate to use: a linear warm-up, and then a linear decay."""
    rising = max(1.0, _WARM_UP_SHARE * steps)
    return min(step / rising, (steps + 1 - step) / (steps + 1 - rising))


def _save(checkpoint: Path, step: int, weights: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer) -> None:
    tensors = {"steps done": torch.tensor(step)}
    for name, weight in weights.items():
        tensors[name] = weight.detach()
        tensors |= {f"{name} {moment}": value for moment, value in optimizer.state[weight].items()}
    unfinished = checkpoint.with_suffix(".part")
    save_file(tensors, unfinished)
    unfinished.replace(checkpoint)


def _restore(checkpoint: Path, weights: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer) -> int:
    """Load a checkpoint into the weights and the optimizer, and return the number of steps done."""
    try:
        tensors = load_file(checkpoint)
        for name, weight in weights.items():
            weight.detach().copy_(tensors[name])
            optimizer.state[weight] = {
                moment: tensors[key].to(weight.device, copy=True)
                for moment in _MOMENTS
                if (key := f"{name} {moment}") in tensors
            }
        return int(tensors["steps done"])
    except (SafetensorError, KeyError) as cause:
        raise error("the checkpoint is damaged", Location(str(checkpoint)), "delete it to start again") from cause
