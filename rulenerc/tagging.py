"""File to file: what `rulenerc apply` does, for programs too."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from rulenerc.diagnostics import Diagnostic, RulenercError
from rulenerc.formats.stream import Block, Reading, map_blocks
from rulenerc.match.coverage import Coverage
from rulenerc.recognizer import Recognizer


def tag_files(
    recognizer: Recognizer,
    paths: Sequence[str | Path],
    output: BinaryIO,
    reading: Reading | None = None,
    progress: Callable[[int], None] | None = None,
) -> list[Diagnostic]:
    """Writes the tagged corpora one after the other, and returns notices. `progress` gets the tokens done."""
    reading, coverage = reading or Reading(), Coverage(recognizer.program)

    def tagged(block: Block) -> memoryview:
        coverage.observe(block.tokens)
        return block.tagged(recognizer.run(block.tokens).result)

    tokens = replaced = 0
    for path in paths:
        for block, data in map_blocks(path, tagged, reading, recognizer.program.needs_documents):
            output.write(data)
            tokens, replaced = tokens + block.tokens.size, replaced + block.replaced_tags
            if progress:
                progress(tokens)
    notices = coverage.diagnostics()
    if any(notice.severity == "error" for notice in notices):
        raise RulenercError(*notices)
    if replaced:
        message = f"replaced {replaced:,} tags that the input had under {reading.key}"
        notices.append(Diagnostic(message, hint="to keep them, write beside them: --key PRED", severity="note"))
    return notices
