"""Reads corpora, has their entities found, and writes them in any format, to one output or to a folder."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, warn
from rulenerc.files import file_identity, read_text, write_text
from rulenerc.formats.options import DEFAULT_KEY, ReadOptions, tool_and_model
from rulenerc.formats.output import destinations, losses
from rulenerc.formats.output.sink import Conversion, Retagging, Sink
from rulenerc.formats.parsed import Parsed, align
from rulenerc.formats.reader import OVERLAPPING, CorpusFile, RetagOptions, Written
from rulenerc.formats.registry import FORMATS, Format, is_report
from rulenerc.formats.sources import can_reopen
from rulenerc.formats.stream import map_files, source_of
from rulenerc.formats.writer import WriteOptions
from rulenerc.tuples import NamedTuple


class Finding(NamedTuple):
    """Where entities come from. Without `find` they are the corpus's own."""

    find: Callable[[Parsed], Result] | None = None
    whole_documents: bool = False
    language: Language = Language()
    files: Sequence[str] = ()  # that the output must not overwrite
    check: Callable[[], None] | None = None  # may raise, after the last block and before the output appears
    reads_input: bool = False  # whether `find` may pass on the corpus's own entities, which then keep their bytes
    find_for_report: Callable[[Parsed], Result] | None = None  # also gives the fields that only reports show
    fields: tuple[str, ...] = ()  # those that the entities can have, for a table's titles


def write_corpora(
    inputs: Sequence[str | Path],
    output: str | Path | BinaryIO,
    to: str | None = None,
    read_options: ReadOptions = ReadOptions(),  # noqa: B008
    finding: Finding = Finding(),  # noqa: B008
    progress: Callable[[int], None] | None = None,
) -> list[Diagnostic]:
    """Write the inputs with the entities found, and return notices. `progress` gets the number of tokens done."""
    path = str(output) if isinstance(output, str | Path) else None
    folder = path if path is not None and destinations.is_folder(path, inputs) else None
    files = destinations.input_files(inputs, folder)
    names, places = [name for name, _ in files], (place for _, place in files)
    job = _Job(to, None if folder else path, bool(folder), len(files) > 1 and not folder, finding)
    protected = set() if path is None else set(map(file_identity, _files_read(names, read_options, finding)))
    if folder:
        _check_folder(folder, files, job, read_options, protected)
    elif path is not None:
        _check_output(path, read_options, protected)
    asked = FORMATS[to or destinations.output_format(CorpusFile(), path)]
    sinks, tagsets, size = list[Sink](), dict[str, str](), 0
    with_gold: list[tuple[str, str | Path | BinaryIO]] = []  # each input whose entities are in its output
    with ExitStack() as stack:
        for block, outcome in map_files(
            names, job.work, read_options, finding.whole_documents or asked.needs_documents, job.format_of
        ):
            source, format = block.source, job.format_of(block.source)
            if not sinks or (folder and block.chunk.is_first):
                stack.close()
                if folder:
                    output = Path(folder, destinations.name_in_folder(next(places), source, format.name))
                    _check_output(output, read_options, protected)
                    output.parent.mkdir(parents=True, exist_ok=True)
                asks_utf8 = to not in (None, "tei")  # a TEI file keeps its declaration of the encoding
                keeps_encoding = (
                    not (asks_utf8 or read_options.is_utf8 or format.magic) and format.name == source.format
                )
                encoding = read_options.encoding if keeps_encoding and not isinstance(outcome, Conversion) else "utf-8"
                options = WriteOptions(format, read_options.key, finding.language, job.several, finding.fields)
                sinks.append(
                    stack.enter_context(Sink(output, options, protected, encoding, read_options.force).opened())
                )
            sinks[-1].write(block, outcome)
            if block.chunk.is_first and job.keeps_gold(source, format):
                with_gold.append((source.path, output))
            size += block.tokens.size
            if source.tagset and finding.find and not read_options.tagset:
                tagsets.setdefault(source.tagset.name, source.path)
            if progress:
                progress(size)
            del block, outcome  # the next block would otherwise be matched while this one is held
        if finding.check:
            finding.check()
    for name, written_to in with_gold:
        _pass_on_review(name, None if job.several else written_to, read_options)
    replaced = sum(sink.replaced for sink in sinks) if finding.find else 0
    return _notices(tagsets, replaced, sum((sink.losses for sink in sinks), Counter()), job.format, read_options.key)


def _pass_on_review(name: str, output: str | Path | BinaryIO | None, read_options: ReadOptions) -> None:
    """Give an output its input's record of review, or warn that it has none. None is an output of several inputs."""
    from rulenerc.formats.review import review_path

    if not os.path.isfile(record := review_path(os.path.join(read_options.base, name))):
        return
    if isinstance(output, str | Path) and os.path.isfile(output):
        write_text(review_path(str(output)), read_text(record), force=read_options.force)
    else:
        message = "the output does not record which sentences are reviewed, so all of them will count as gold"
        warn(message, Location(record), "write each corpus to its own file, with -o FILE or -o FOLDER/")


def _check_output(path: str | Path, read_options: ReadOptions, protected: set[Hashable]) -> None:
    if os.path.exists(path):
        from rulenerc.generated import check_output

        check_output(path, [path] if file_identity(path) in protected else [], read_options.force)


def _check_folder(
    folder: str, files: list[tuple[str, Path]], job: "_Job", read_options: ReadOptions, protected: set[Hashable]
) -> None:
    """Refuse before anything is written. An input is surveyed only if its format decides whether to refuse."""
    for name, place in files if os.path.isdir(folder) else ():
        for possible in destinations.possible_names(place):
            try:
                _check_output(os.path.join(folder, possible), read_options, protected)
            except RulenercError:
                source = source_of(name, read_options) if can_reopen(name, read_options) else None
                if source and Path(possible) == destinations.name_in_folder(place, source, job.format_of(source).name):
                    raise


def _files_read(names: list[str], read_options: ReadOptions, finding: Finding) -> Iterator[str]:
    yield from names
    yield from finding.files
    yield from filter(None, (read_options.tagset, tool_and_model(read_options.tagger or "")[1]))
    for format in FORMATS.values():
        if format.companion:
            for own, other in ((format.suffix, format.companion), (format.companion, format.suffix)):
                yield from (name.removesuffix(own) + other for name in names if name.endswith(own))


class _Job:
    """Chooses the format of each output, and does for each block what can be done on any thread."""

    def __init__(self, to: str | None, output: str | None, apart: bool, several: bool, finding: Finding) -> None:
        self._to, self._output, self._apart, self.several, self._finding = to, output, apart, several, finding
        self.format: Format | None = None

    def format_of(self, source: CorpusFile) -> Format:
        """Return the format for a file. Inputs that share an output get the one that the first calls for."""
        format = self.format  # read once, since threads work on several files at a time
        if self._apart or format is None:
            format = self.format = FORMATS[self._to or destinations.output_format(source, self._output)]
        return format

    def work(self, block: Parsed) -> Conversion | Retagging | Written:
        """Find a block's entities, and write them into its own bytes if that depends on no earlier block."""
        target, read_options = self.format_of(block.source), block.source.read_options
        stays, original = self._stays(block.source, target), None
        find = (self._finding.find_for_report if is_report(target) else None) or self._finding.find
        if find is None:
            same_place = read_options.key == DEFAULT_KEY and not read_options.gold_key
            entities = None if stays and same_place and target.name == block.source.format else block.annotation()
        elif self._finding.reads_input:
            found, original = find(block), block.annotation()
            entities = original.passed_on(found, block.tokens.sentences, nested=stays)
        else:
            entities = Annotation.of(find(block))
        if entities is not None and not stays:
            if original is not None or find is None:
                block, entities = align(block, entities)
            return Conversion(block, entities, losses.of_conversion(block, entities, target))
        options = RetagOptions(read_options.key, target.name, original)
        retagging = Retagging(
            block, entities, options, restores_line_ends=original is not None and not (self.several or self._to)
        )
        # Records may need numbers for new tags, which must be given in the order of the blocks.
        return retagging if self.several or target.packer else retagging.run()

    def keeps_gold(self, source: CorpusFile, target: Format) -> bool:
        """Tell whether the output is a corpus that still has the input's entities, and not only a grammar's."""
        read_options, finding = source.read_options, self._finding
        if is_report(target) or not target.holds.entities:
            return False
        writes_beside = read_options.key != (read_options.gold_key or DEFAULT_KEY) and self._stays(source, target)
        return finding.find is None or finding.reads_input or writes_beside

    def _stays(self, source: CorpusFile, target: Format) -> bool:
        """Tell whether a file's own bytes are retagged, as opposed to being printed anew by a writer."""
        # Files that are to be joined under --to may differ in their layouts, unless the format has only one.
        if source.is_raw_text or (self.several and (target.file_separator is None or self._to not in (None, "conllu"))):
            return False
        return source.format in (target.name, target.same_layout_as)


def _notices(
    tagsets: dict[str, str], replaced: int, lost: Counter[str], format: Format | None, key: str
) -> list[Diagnostic]:
    notes = [
        (f"read the tags of {path} with the tagset {name}", "to change this, add --tagset NAME or --tagset none")
        for name, path in tagsets.items()
    ]
    if replaced and format:
        under = f" under {key}" if format.name in ("conllu", "conllx") else ""
        hint = (
            "the input itself is unchanged"
            if format.is_text
            else "to keep them, write the new tags under another key: --key PRED"
        )
        notes.append((f"replaced {replaced:,} tags that the input had{under}", hint))
    if overlapping := lost.pop(OVERLAPPING, 0):
        message = f"left out {overlapping:,} overlapping entities, which the format cannot store"
        notes.append((message, "conllu, jsonl, brat and the entity tables can store them all"))
    if lost:
        notes.append((f"left out what the format cannot store: {losses.listed(lost)}", ""))
    return [Diagnostic(message, hint=hint, severity="note") for message, hint in notes]
