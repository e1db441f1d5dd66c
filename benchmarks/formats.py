"""How long the commands take on the same sentences in each format, against their time on CoNLL-U.

    python benchmarks/formats.py GRAMMAR CORPUS.conllu [FORMAT...]

The grammar should test only forms, which every format has. Times are CPU times of the whole process, on the corpus ten
times over. Each line has three ratios:

    apply     `apply`, against its time on CoNLL-U. Formats of running text include tokenizing, as `text` does.
    convert   the same for a conversion to IOB2, which also decodes the corpus's own entities.
    tenfold   how many times as long `apply` takes as on the corpus once.
"""

import csv
import io
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from rulenerc.formats.registry import FORMATS

OUTPUTS = ("iob2", "cg3", "jsonl", "tsv", "html")
Sentence = list[tuple[str, str]]  # forms and their tags in BIOES
HIPE_TITLES = "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-FINE-LIT NE-FINE-METO NE-FINE-COMP NE-NESTED NEL-LIT NEL-METO MISC"


def cpu_seconds(*arguments: object) -> float:
    """Run the command with these arguments, and return the CPU time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "rulenerc", *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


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
    "text-csv": lambda sentences: as_csv(enumerate(map(text_of, sentences)), "id", "text"),
    "pubtator": lambda sentences: "".join(
        f"{n}|t|{text_of(title)}\n{n}|a|{' '.join(map(text_of, sentences[n + 1 : n + 10]))}\n\n"
        for n, title in list(enumerate(sentences))[::10]
    ),
}  # fmt: skip


def prepared(corpus: Path, name: str) -> Path:
    """Write the corpus in a format, in a file beside it."""
    path = corpus.with_name(f"{corpus.stem}-{name}{FORMATS[name].suffix if name in FORMATS else ''}")
    if name not in LAYOUTS:
        cpu_seconds("convert", corpus, "--to", name, "-o", path, "--force")
        return path
    if not (tagged := corpus.with_suffix(".bioes")).exists():
        cpu_seconds("convert", corpus, "-o", tagged)
    blocks = (block for block in tagged.read_text().split("\n\n") if block and "-DOCSTART-" not in block)
    rows = ([line.replace(" ", "_").split("\t") for line in block.split("\n")] for block in blocks)
    path.write_text(LAYOUTS[name]([[(form, tag) for form, tag in block] for block in rows]), newline="")
    return path


def main(grammar: str, corpus: str, *chosen: str) -> None:
    """Print a line for each format that is read, and then for some conversions."""
    names = [name for name, format in FORMATS.items() if format.reader and format.writer and name != "conllx"]
    cases = [(name, "") for name in dict.fromkeys(("conllu", *(chosen or (*names, *LAYOUTS))))]
    with tempfile.TemporaryDirectory() as folder:
        once, tenfold, baseline = Path(folder, "once.conllu"), Path(folder, "tenfold.conllu"), None
        once.write_bytes(Path(corpus).read_bytes())
        tenfold.write_bytes(once.read_bytes() * 10)
        print(f"{'':22} apply convert tenfold")
        for name, to in cases + [("conllu", to) for to in OUTPUTS if not chosen]:
            short, long = prepared(once, name), prepared(tenfold, name)
            options = ["--tagger", "none", "--force", "-o", Path(folder, f"output{long.suffix}")]
            if to or name == "text":
                options += "--to", to or "conllu"
            cpu_seconds("apply", grammar, short, *options)  # fills the caches
            times = cpu_seconds("apply", grammar, long, *options), cpu_seconds("convert", long, "--to", "iob2")
            growth, baseline = times[0] / cpu_seconds("apply", grammar, short, *options), baseline or times
            title = f"{name} to {to}" if to else name
            print(f"{title:22} {times[0] / baseline[0]:5.1f} {times[1] / baseline[1]:7.1f} {growth:7.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
