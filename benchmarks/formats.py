"""How long the commands take on the same sentences in each format, against their time on CoNLL-U.

    python benchmarks/formats.py GRAMMAR CORPUS.conllu [FORMAT...]

The corpus is taken ten times over. The grammar should test only forms, which every format has, and find many entities,
as `[capitalized]+` does: most formats cost more for each entity. Times are the least CPU time of two runs in this
process, on one thread, so start-up does not hide a format's cost. The time for tokenizing the text is subtracted for
formats that need it. The line of CoNLL-U has seconds, and the others have multiples of them:

    new       `apply` on a file without entities
    again     `apply` on a file that has the grammar's entities already
    replace   `apply` on a file that has as many entities with another label
    eval      `eval` on a file that has the grammar's entities
"""

import csv
import gc
import io
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from rulenerc.cli.main import run
from rulenerc.corpus.language import Language
from rulenerc.formats.preprocess.tokenizer import tokenize
from rulenerc.formats.registry import FORMATS

OBJECTS_BETWEEN_COLLECTIONS = 100_000  # as the command sets it
OUTPUTS = ("iob2", "cg3", "jsonl", "tsv", "html")
Sentence = list[tuple[str, str]]  # forms and their tags in BIOES
HIPE_TITLES = "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-FINE-LIT NE-FINE-METO NE-FINE-COMP NE-NESTED NEL-LIT NEL-METO MISC"


def command(*arguments: object) -> None:
    """Run the command with these arguments, and show its messages only if it fails."""
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.StringIO()) as messages:
        status = run([*map(str, arguments), "--threads", "1"])
    if status:
        sys.exit(messages.getvalue())


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    """Return the CPU time of the faster of two calls."""
    times = []
    for _ in range(2):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def as_csv(rows: Iterator[tuple[object, ...]], *titles: str) -> str:
    """Return the rows as CSV."""
    text = io.StringIO()
    csv.writer(text).writerows((titles, *rows))
    return text.getvalue()


def as_lines(sentences: list[Sentence], line: Callable[[int, str, str], str]) -> str:
    """Return a line for each token, given its number, form and tag, and a blank line after each sentence."""
    return "".join("".join(line(n, *token) + "\n" for n, token in enumerate(tokens)) + "\n" for tokens in sentences)


def bracket(tag: str) -> str:
    """Return a tag as OntoNotes writes it."""
    return {"B": f"({tag[2:]}*", "E": "*)", "S": f"({tag[2:]})"}.get(tag[0], "*")


def text_of(sentence: Sentence) -> str:
    """Return the forms with spaces between them."""
    return " ".join(form for form, _ in sentence)


def spans_of(sentence: Sentence) -> list[tuple[int, int, str]]:
    """Return the entities by their offsets in `text_of`."""
    spans, start, at = [], 0, 0
    for form, tag in sentence:
        start = at if tag[0] in "BS" else start
        at += len(form) + 1
        if tag[0] in "ES":
            spans.append((start, at - 1, tag[2:]))
    return spans


def as_abstract(number: int, tokens: Sentence, title_size: int) -> str:
    """Return a document in PubTator's format."""
    text = text_of(tokens)
    mentions = (f"{number}\t{start}\t{end}\t{text[start:end]}\t{label}\n" for start, end, label in spans_of(tokens))
    return (
        f"{number}|t|{text_of(tokens[:title_size])}\n{number}|a|{text_of(tokens[title_size:])}\n{''.join(mentions)}\n"
    )


# The formats and layouts that `convert` does not write.
LAYOUTS: dict[str, Callable[[list[Sentence]], str]] = {
    "stacked": lambda sentences: as_lines(sentences, lambda n, form, tag: f"{form}\t{tag}" + "|S-X" * (tag[0] == "B")),
    "nested": lambda sentences: as_lines(sentences,
        lambda n, form, tag: f"{form}\t{tag}\t" + ("S-X" if tag[0] == "B" else "O")),
    "conll2012": lambda sentences: as_lines(
        sentences, lambda n, form, tag: f"nw/x 0 {n} {form} - * - - - - {bracket(tag)} * -"
    ),
    "hipe": lambda sentences: (
        HIPE_TITLES.replace(" ", "\t") + "\n"
        + as_lines(sentences, lambda n, form, tag: f"{form}\t{tag}\tO" + "\t_" * 7)
    ),
    "token-csv": lambda sentences: as_csv(
        (("" if n else f"Sentence: {s}", *row) for s, rows in enumerate(sentences) for n, row in enumerate(rows)),
        "Sentence #", "Word", "Tag",
    ),
    "text-csv": lambda sentences: as_csv(
        ((n, text_of(each), json.dumps(spans_of(each))) for n, each in enumerate(sentences)), "id", "text", "label"
    ),
    "spacy-pairs": lambda sentences: json.dumps([[text_of(each), {"entities": spans_of(each)}] for each in sentences]),
    "pubtator": lambda sentences: "".join(
        as_abstract(n, [token for each in sentences[n : n + 10] for token in each], len(title))
        for n, title in list(enumerate(sentences))[::10]
    ),
}  # fmt: skip


def prepared(corpus: Path, name: str) -> Path:
    """Write the corpus in a format, in a file beside it."""
    path = corpus.with_name(f"{corpus.stem}-{name}{FORMATS[name].suffix if name in FORMATS else ''}")
    if name not in LAYOUTS:
        command("convert", corpus, "--to", name, "-o", path, "--force")
        if name == "label-studio":  # only annotations are gold
            path.write_bytes(path.read_bytes().replace(b'"predictions":', b'"annotations":'))
        return path
    if not (tagged := corpus.with_suffix(".bioes")).exists():
        command("convert", corpus, "-o", tagged)
    blocks = (block for block in tagged.read_text().split("\n\n") if block and "-DOCSTART-" not in block)
    rows = ([line.replace(" ", "_").split("\t") for line in block.split("\n")] for block in blocks)
    path.write_text(LAYOUTS[name]([[(form, tag) for form, tag in block] for block in rows]), newline="")
    return path


def corpora(grammar: str, corpus: str, folder: str) -> list[Path]:
    """Write the corpus without entities, with those of the grammar, and with those under another label."""
    plain, tagged, relabelled = (Path(folder, f"{name}.conllu") for name in ("plain", "tagged", "relabelled"))
    relabelled.write_bytes(Path(corpus).read_bytes() * 10)
    command("apply", grammar, relabelled, "--tagger", "none", "-o", tagged)
    text = tagged.read_text("utf-8")
    relabelled.write_text(re.sub(r"(NER=[BI]-)", r"\1X", text), "utf-8")
    plain.write_text(re.sub(r"\|?NER=[^|\n]*", "", text).replace("\t|", "\t").replace("\t\n", "\t_\n"), "utf-8")
    tokens = len(re.findall(r"(?m)^\d+\t", text))
    print(f"{tokens:,} tokens, {text.count('NER=B-'):,} entities")
    return [plain, tagged, relabelled]


def main(grammar: str, corpus: str, *chosen: str) -> None:
    """Print a line for each format that is read, and then for some conversions."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    names = [name for name, format in FORMATS.items() if format.reader and format.writer and format.holds.entities]
    cases = [(name, "") for name in dict.fromkeys(("conllu", *(chosen or (*names, *LAYOUTS))))]
    with tempfile.TemporaryDirectory() as folder:
        sources, baseline = corpora(grammar, corpus, folder), None
        tokenizing = cpu_seconds(tokenize, prepared(sources[0], "text").read_text("utf-8"), Language())
        print(f"tokenizing takes {tokenizing:.3f} s\n{'':22}     new   again replace    eval")
        for name, to in cases + [("conllu", to) for to in OUTPUTS if not chosen]:
            paths = [prepared(source, name) for source in sources]
            options = ["--force", "-o", Path(folder, f"output{paths[0].suffix}"), *(("--to", to) if to else ())]
            runs = [*(("apply", grammar, path, *options) for path in paths), ("eval", paths[1], grammar)]
            is_tokenized = name in FORMATS and FORMATS[name].is_text and name != "webanno"
            times = [cpu_seconds(command, *each, "--tagger", "none") - tokenizing * is_tokenized for each in runs]
            cells = [f"{seconds:8.3f}" for seconds in times]
            if baseline:
                cells = [f"{seconds / own:8.1f}" for seconds, own in zip(times, baseline, strict=True)]
            baseline, title = baseline or times, f"{name} to {to}" if to else name
            print(f"{title:22}{''.join(cells[: 3 if to else 4])}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
