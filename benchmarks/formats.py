"""How long `apply` takes on the same sentences in each format, against its time on CoNLL-U.

    python benchmarks/formats.py GRAMMAR CORPUS.conllu [REPEATS]

The grammar should test only forms, which every format has.
Times are CPU times of the whole process. The first number is that ratio, on the corpus ten times over; the second
is how many times as long that takes as the corpus once.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

FORMATS = ("conllu", "conllup", "iob2", "cg3", "apertium", "jsonl", "text")
OUTPUTS = ("iob2", "cg3", "jsonl", "tsv", "html")


def cpu_seconds(*arguments: object) -> float:
    """Run the command with these arguments, and return the CPU time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "rulenerc", *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(grammar: str, corpus: str, repeats: str = "3") -> None:
    """Print a line for each pair of input and output format."""
    with tempfile.TemporaryDirectory() as folder:
        once, tenfold, output = (Path(folder, name) for name in ("once", "tenfold", "output"))
        baseline = None
        for source, to in [*((name, None) for name in FORMATS), *(("conllu", name) for name in OUTPUTS)]:
            cpu_seconds("convert", corpus, "--to", source, "-o", once)
            tenfold.write_bytes(once.read_bytes() * 10)
            options = ["--tagger", "none", "-o", output, *(("--to", to) if to else ())]
            short = min(cpu_seconds("apply", grammar, once, *options) for _ in range(int(repeats)))
            long = cpu_seconds("apply", grammar, tenfold, *options)
            baseline = baseline or long
            print(
                f"{source:9} to {to or source.replace('text', 'conllu'):9} {long / baseline:5.1f} {long / short:5.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
