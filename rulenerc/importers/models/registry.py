"""The registry of model formats, and the choice among them by a file's content.

To add a format, write a module whose `read` builds a `rulenerc.models.model.Model`, and give it a line in `READERS`.
A reader asks its `Binding` what the model's column names and values mean, and raises its errors through it.
Everything after that, from simplifying to `--verify`, is shared. For "if upos_word1 is PROPN then B-PER, else O":

    binding.line = 3  # where `binding.error` and failed tests are located
    branch = Branch((binding.test("upos_word1", ["PROPN"]),), Leaf("B-PER"))
    return Model(("B-PER", "O"), Split((branch,), Leaf("O")), description="a rule")

`sklearn_text.py` is a short reader of an indented tree.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from rulenerc.features.lines import to_lines
from rulenerc.importers.binding import Binding
from rulenerc.importers.models import c45, c50, crfsuite, if_then, lightgbm_text, quinlan_printed, sklearn_text
from rulenerc.importers.models.weka import classifiers as weka
from rulenerc.models.model import Model


class TextModelReader(NamedTuple):
    """A text format, which is recognized where `signature` is found in the file."""

    name: str
    signature: re.Pattern[str]
    read: Callable[[list[str], Binding], Model]
    is_fallback: bool = False  # the signature may also occur inside another format, which then wins


class BinaryModelReader(NamedTuple):
    """A binary format, which is recognized by a test of the file's bytes."""

    name: str
    recognizes: Callable[[bytes], bool]
    read: Callable[[bytes, Binding], Model]


READERS: tuple[TextModelReader | BinaryModelReader, ...] = (
    TextModelReader("Weka's models", weka.SIGNATURE, weka.read),
    BinaryModelReader("C4.5", c45.is_saved_tree, c45.read),
    TextModelReader("C4.5", quinlan_printed.SIGNATURE, quinlan_printed.read),  # also what C5.0 prints
    TextModelReader("C5.0", c50.SIGNATURE, c50.read),
    TextModelReader("scikit-learn's export_text", sklearn_text.SIGNATURE, sklearn_text.read),
    TextModelReader("LightGBM", lightgbm_text.SIGNATURE, lightgbm_text.read),
    TextModelReader("CRFsuite's dump", crfsuite.SIGNATURE, crfsuite.read),
    TextModelReader("IF-THEN-ELSE rules", if_then.SIGNATURE, if_then.read, is_fallback=True),
)

# The first bytes of binary formats that are never read, each with advice on what to give instead.
_UNREADABLE = {
    b"lCRF": "dump the model as text: crfsuite dump MODEL, or pycrfsuite's Tagger.dump",
    b"\xac\xed": "give the text that Weka printed while training",
    b"\x80": "a pickle is never loaded: pass the fitted object to rulenerc.importers.compiling.compile_fitted",
}


def read_model(data: bytes, binding: Binding) -> Model:
    """Read the one model in a file's content, with the reader that recognizes it."""
    for reader in READERS:
        if isinstance(reader, BinaryModelReader) and reader.recognizes(data):
            return reader.read(data, binding)
    for magic, hint in _UNREADABLE.items():
        if data.startswith(magic):
            raise binding.error("this is a binary file", hint)
    lines = to_lines(data, binding.path)
    return _text_reader("\n".join(lines), binding).read(lines, binding)


def _text_reader(text: str, binding: Binding) -> TextModelReader:
    readers = (reader for reader in READERS if isinstance(reader, TextModelReader))
    starts = {reader: found.start() for reader in readers if (found := reader.signature.search(text))}
    if not starts:
        *others, last = dict.fromkeys(reader.name for reader in READERS)
        problem = "this is not a model in a known format" if text.strip() else "the file is empty"
        hint = f"compile reads {', '.join(others)} and {last}; keep the heading that the tool prints"
        raise binding.error(problem, hint)
    # A reader skips the text around its model, so it would not notice another tool's model there.
    certain = sorted(start for reader, start in starts.items() if not reader.is_fallback)
    if len(certain) > 1:
        binding.line = text.count("\n", 0, certain[1]) + 1
        raise binding.error("a model of another tool begins here", "put each model in a separate file")
    return min(starts, key=lambda reader: reader.is_fallback)
