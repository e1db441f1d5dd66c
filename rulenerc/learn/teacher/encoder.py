"""A Hugging Face encoder that scores tags for words. Importing this module needs the extra `teacher`."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError

from rulenerc.diagnostics import error
from rulenerc.learn.teacher.windows import Window, windows

_MAX_WINDOW_PIECES = 256


class Encoder:
    """A token classification model with its tokenizer, which splits words into pieces."""

    def __init__(self, model: str | Path, tags: Sequence[str] = (), device: str = "cpu") -> None:
        """Load a model by name or from a folder; with `tags`, give it an output layer for them."""
        head: dict[str, Any] = {}
        if tags:
            head = {
                "id2label": dict(enumerate(tags)),
                "label2id": {tag: code for code, tag in enumerate(tags)},
                "ignore_mismatched_sizes": True,
            }
        try:
            with _quietly():
                self.network: Any = transformers.AutoModelForTokenClassification.from_pretrained(
                    model, use_safetensors=True, trust_remote_code=False, **head
                )
                self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                    model, add_prefix_space=True, split_special_tokens=True, trust_remote_code=False
                )
        except (OSError, ValueError, SafetensorError) as cause:
            hint = "give a Hugging Face encoder or a folder that contains one, with safetensors weights"
            raise error(f"cannot load the model '{model}': {str(cause).splitlines()[0]}", hint=hint) from cause
        try:
            self.device = torch.device(device)
            self.network.to(self.device, torch.float32)
        except (RuntimeError, AssertionError) as cause:  # torch asserts that it was built with CUDA
            raise error(f"cannot use the device '{device}': {str(cause).splitlines()[0]}") from cause
        config = self.network.config
        self.tags: list[str] = [config.id2label[code] for code in range(config.num_labels)]

        probe = self.tokenizer(["a"], is_split_into_words=True)
        word_ids = probe.word_ids()
        self._opening: list[int] = probe["input_ids"][: word_ids.index(0)]
        self._closing: list[int] = probe["input_ids"][len(word_ids) - word_ids[::-1].index(0) :]
        # RoBERTa's family keeps two of its positions for padding.
        positions = getattr(config, "max_position_embeddings", _MAX_WINDOW_PIECES) - 2
        self._capacity = min(_MAX_WINDOW_PIECES, positions) - len(self._opening) - len(self._closing)

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        """Split the sentences into pieces, and cut them into windows that fit the model."""
        words = list({word for sentence in sentences for word in sentence})
        if not words:
            return []
        split = self.tokenizer(
            [[unicodedata.normalize("NFC", word)] for word in words],
            is_split_into_words=True,
            add_special_tokens=False,
            verbose=False,
        )["input_ids"]
        # A word of invisible characters has no pieces, and still needs a tag.
        pieces = {word: found or [self.tokenizer.unk_token_id] for word, found in zip(words, split, strict=True)}
        return [
            window
            for number, sentence in enumerate(sentences)
            for window in windows(number, [pieces[word] for word in sentence], self._capacity)
        ]

    def scores(self, batch: Sequence[Window]) -> torch.Tensor:
        """Return a row of tag scores for each of the windows' `words`, read at the word's first piece."""
        rows = [torch.tensor(self._opening + window.pieces + self._closing) for window in batch]
        pieces = torch.nn.utils.rnn.pad_sequence(rows, True, self.tokenizer.pad_token_id or 0)
        present = torch.arange(pieces.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        logits = self.network(input_ids=pieces.to(self.device), attention_mask=present.long().to(self.device)).logits
        row_numbers = [row for row, window in enumerate(batch) for _ in window.words]
        columns = [len(self._opening) + at for window in batch for at in window.first_pieces]
        scores: torch.Tensor = logits[row_numbers, columns].float()
        return scores

    def log_probabilities(self, batch: Sequence[Window]) -> NDArray[np.float32]:
        """Return the normalized `scores`, computed without gradients."""
        with torch.inference_mode():
            return np.asarray(self.scores(batch).log_softmax(-1).cpu().numpy(), np.float32)

    def prepare_to_label(self, bfloat16: bool) -> None:
        """Switch dropout off, and set the precision of the weights."""
        self.network.eval().to(torch.bfloat16 if bfloat16 else torch.float32)

    def save(self, folder: Path) -> None:
        """Write the model and its tokenizer as an ordinary Hugging Face folder."""
        with _quietly():
            self.network.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide transformers' progress bars, and its warning that the output layer is yet to be trained."""
    logging: Any = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
