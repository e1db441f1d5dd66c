"""Reads corpora, has their entities found, and writes them in any format, to one output or to a folder."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Diagnostic, RulenercError
from rulenerc.formats.block import Block, CorpusFile
from rulenerc.formats.options import DEFAULT_KEY, RAW_TEXT, ReadOptions
from rulenerc.formats.output import destinations, losses
from rulenerc.formats.output.sink import SCHEMES, Data, Sink
from rulenerc.formats.sources import can_reopen
from rulenerc.formats.stream import map_files, source_of
from rulenerc.formats.writer import Writer


class Finding(NamedTuple):
    """Where entities come from. Without `find` they are the corpus's own."""

    find: Callable[[Block], Result] | None = None
    whole_documents: bool = False
    language: Language = Language()
    files: Sequence[str] = ()  # that the output must not overwrite
    check: Callable[[], None] | None = None  # may raise, after the last block and before the output appears
    reads_input: bool = False


def write_corpora(
    inputs: Sequence[str | Path],
    output: str | Path | BinaryIO,
    to: str | None = None,
    read_options: ReadOptions = ReadOptions(),  # noqa: B008
    finding: Finding = Finding(),  # noqa: B008
    progress: Callable[[int], None] | None = None,
) -> list[Diagnostic]:
    """Returns notices. `progress` gets the number of tokens done."""
    path = str(output) if isinstance(output, str | Path) else None
    folder = path if path is not None and destinations.is_folder(path, inputs) else None
    files = destinations.input_files(inputs, folder)
    names, places = [name for name, _ in files], (place for _, place in files)
    job = _Job(to, None if folder else path, bool(folder), len(files) > 1 and not folder, finding)
    protected = set(map(os.path.realpath, _files_read(names, read_options, finding)))
    if folder:
        _check_folder(folder, files, job, read_options, protected)
    elif path is not None:
        _check_output(path, read_options, protected)
    with ExitStack() as stack:
        source = sink = None
        for block, outcome in map_files(names, job.work, read_options, finding.whole_documents or to == "docbin"):
            if sink is None or (folder and block.source is not source):
                stack.close()
                writer = Writer(job.format_of(block.source), read_options.key, finding.language, job.several)
                if folder:
                    output = Path(folder, destinations.name_in_folder(next(places), block.source, writer.format))
                    _check_output(output, read_options, protected)
                    output.parent.mkdir(parents=True, exist_ok=True)
                as_read = not (to or isinstance(outcome, Result) or read_options.is_utf8 or writer.format == "docbin")
                encoding = read_options.encoding if as_read else "utf-8"
                sink = stack.enter_context(Sink(output, writer, protected, encoding, read_options.force).opened())
            source = block.source
            sink.write(block, outcome)
            job.count(block)
            if progress:
                progress(job.tokens)
        if finding.check:
            finding.check()
    return job.notices(read_options)


def _check_output(path: str | Path, read_options: ReadOptions, protected: set[str]) -> None:
    if os.path.exists(path):
        from rulenerc.generated import check_output

        check_output(path, [path] if os.path.realpath(path) in protected else [], read_options.force)


def _check_folder(
    folder: str, files: list[tuple[str, Path]], job: _Job, read_options: ReadOptions, protected: set[str]
) -> None:
    """Refuse before any output is written. Its name depends on its input's format, which is read only in doubt."""
    for name, place in files if os.path.isdir(folder) else ():
        for possible in destinations.possible_names(place):
            try:
                _check_output(os.path.join(folder, possible), read_options, protected)
            except RulenercError:
                source = source_of(name, read_options) if can_reopen(name, read_options) else None
                if source and Path(possible) == destinations.name_in_folder(place, source, job.format_of(source)):
                    raise


def _files_read(names: list[str], read_options: ReadOptions, finding: Finding) -> Iterator[str]:
    partners = {".ann": ".txt", ".txt": ".ann"}
    yield from (
        *names,
        *finding.files,
        *filter(None, (read_options.tagset, (read_options.tagger or "").partition(":")[2])),
    )
    yield from (name[:-4] + partners[name[-4:]] for name in names if name[-4:] in partners)


class _Job:
    def __init__(self, to: str | None, output: str | None, apart: bool, several: bool, finding: Finding) -> None:
        self.several, self.tokens = several, 0
        self._to, self._output, self._apart, self._find = to, output, apart, finding.find
        self._format = ""
        self._replaced = self._lost = 0
        self._left_out: Counter[str] = Counter()
        self._recognized: dict[str, str] = {}

    def format_of(self, source: CorpusFile) -> str:
        """Inputs that share an output get the format that the first one calls for."""
        if self._apart or not self._format:
            self._format = self._to or destinations.output_format(source, self._output)
        return self._format

    def work(self, block: Block) -> Result | Data:
        """On any thread. A block that stays in its format is written here, and others in order, by a writer."""
        source, to = block.source, self.format_of(block.source)
        converting = self._find is None
        stays = self._stays(source, to)
        if (
            stays
            and converting
            and to == source.format
            and source.read_options.key == DEFAULT_KEY
            and not source.read_options.gold_key
        ):
            return block.untouched()
        result = self._find(block) if self._find else Result(*block.annotation()[:3])
        if not (stays and source.format in ("columns", "conllup")):  # those count for themselves, as they may have MISC
            block.left_out += losses.of_entities(result, to)
        if not stays:
            block.left_out += losses.of_corpus(block, to)
            return result
        return block.tagged_in(result, to) if to in SCHEMES else block.tagged(result)

    def _stays(self, source: CorpusFile, to: str) -> bool:
        if source.format in RAW_TEXT or (self.several and (to in ("brat", "docbin") or (self._to and to != "conllu"))):
            return False
        return to == source.format or (source.format, to) in (
            ("conllu", "conllx"),
            *(("columns", name) for name in SCHEMES),
        )

    def count(self, block: Block) -> None:
        self.tokens += block.size
        self._replaced += block.replaced_tags if self._find else 0
        self._lost += block.lost_entities
        self._left_out += block.left_out
        if block.source.tagset and not block.source.read_options.tagset and self._find:
            self._recognized.setdefault(block.source.tagset.name, block.source.path)

    def notices(self, read_options: ReadOptions) -> list[Diagnostic]:
        notes = [
            (f"read the tags of {path} by the tagset {name}", "--tagset names another, or none")
            for name, path in self._recognized.items()
        ]
        if self._replaced:
            under = f" under {read_options.key}" if self._format in ("conllu", "conllx") else ""
            notes.append((f"replaced {self._replaced:,} tags that the input had{under}", _keeping(self._format)))
        if self._lost:
            message = f"left out {self._lost:,} overlapping entities, which the format cannot hold"
            notes.append((message, "conllu, jsonl, brat and the tables hold them all"))
        if self._left_out:
            notes.append((f"left out what the format cannot hold: {losses.listed(self._left_out)}", ""))
        return [Diagnostic(message, hint=hint, severity="note") for message, hint in notes]


def _keeping(to: str) -> str:
    return (
        "the input itself is unchanged" if to in ("inline", "brat") else "to keep them, write beside them: --key PRED"
    )
