"""Tags corpus files and writes the result. This is what `rulenerc apply` does, for programs too."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from rulenerc.compiler.program import Program
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.extras import install_hint
from rulenerc.formats.output.corpora import Finding, write_corpora
from rulenerc.formats.stream import Parsed, ReadOptions
from rulenerc.recognizer import Recognizer
from rulenerc.recognizer.stream import Stream

_TAGGERS = (
    ("udpipe", "FILE", "https://ufal.mff.cuni.cz/udpipe/1/models"),
    ("spacy", "NAME", "https://spacy.io/models"),
    ("stanza", "LANGUAGE", "stanza.download(LANGUAGE)"),
)


def tag_files(
    recognizer: Recognizer,
    paths: Sequence[str | Path],
    output: str | Path | BinaryIO,
    read_options: ReadOptions | None = None,
    progress: Callable[[int], None] | None = None,
    to: str | None = None,
    match: Callable[[Tokens, bool], Result] | None = None,
    part_of: Stream | None = None,
) -> list[Diagnostic]:
    """Tag corpora, write them to a stream, a file or a folder, and return the notices.

    The notices about missing columns and cut documents are also issued as warnings. `progress` gets the number of
    tokens done. `match` runs the recognizer elsewhere, such as on a cluster. `part_of` is a larger input that these
    files belong to, which the caller will finish.
    """
    program, stream = recognizer.program, part_of or recognizer.stream(match)
    notices: list[Diagnostic] = []

    def find(block: Parsed, for_report: bool = False) -> Result:
        _require_tagger(program, block)
        return stream.find(block.tokens, for_report)

    def finish() -> None:
        if not part_of:
            notices.extend(stream.finish(refuse=True))

    grammar_files = [path for path, _ in program.files]
    finding = Finding(find, stream.needs_documents, recognizer.language, grammar_files, finish, program.needs_input)
    read_options = (read_options or ReadOptions()).with_language(recognizer.language)
    finding = finding._replace(find_for_report=lambda block: find(block, for_report=True), fields=program.fields)
    written = write_corpora(paths, output, to, read_options, finding, progress)
    return notices + written


def _require_tagger(program: Program, block: Parsed) -> None:
    """Refuse raw text without a tagger, if the grammar tests more than forms."""
    needed = [column.upper() for column, _ in program.tested_columns if column != "form"]
    if needed and block.tokens.size and block.source.is_raw_text and not block.source.read_options.tagger:
        message = (
            f"this is plain text, and the grammar needs a tagger that gives Universal Dependencies' {', '.join(needed)}"
        )
        hint = ["tag the words first with one of these, for the text's language:"]
        for tool, model, source in _TAGGERS:
            hint += [f"  --tagger {tool}:{model} (models: {source})", f"      to install it, {install_hint(tool)}"]
        hint.append("or run only the rules that need none: --tagger none")
        raise error(message, Location(block.source.path), "\n    ".join(hint))
