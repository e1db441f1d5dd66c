"""Compares `rulenerc learn` and the shipped recognizers with CRFsuite: F1, training time and tagging speed.

    python benchmarks/accuracy.py ../shared [--languages eu en hu] [--no-crf] [--no-learn]

Training and the first two speeds are in CPU time. As for the CRF, they count reading a file and tagging it, after the
model is loaded. The other two are of the whole process `rulenerc apply`, file to file, in wall time.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import RULENERC, corpus_text, sentences_of, timed, write_repeated

from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import ReadOptions, map_files, read_corpus
from rulenerc.recognizer import Recognizer

# For each language: its training file, its test files, and its longest file, on which speed is measured.
CORPORA = {
    "eu": ("train.conllu", ("dev.conllu", "dev-wikipedia.conllu"), "unlabelled.conllu.gz"),
    "en": ("train.conllu", ("dev.conllu",), "train.conllu"),
    "hu": ("train.conllu.gz", ("dev.conllu.gz",), "train.conllu.gz"),
}
LARGE_TOKENS = 8_000_000
# The baseline measures wall time, which other work on the machine would inflate.
ON_CPU_TIME = (
    "import runpy, time; time.perf_counter = time.process_time; runpy.run_path('crf_baseline.py', None, '__main__')"
)


def f1(recognizer, path):
    """Return the recognizer's F1 on a corpus, as a percentage."""
    tokens = read_corpus(path).tokens
    return 100 * score(tokens.entities(), recognizer.run(tokens).result.spans).entities.f1


def tokens_per_second(recognizer, path):
    """Return the speed on a first pass over the file, and on a second, when its words are known as in a long corpus."""

    def work(block):
        return recognizer.run(block.tokens).result

    blocks = map_files([str(path)] * 2, work, ReadOptions(threads=1), recognizer.program.needs_documents)
    started = time.process_time()
    sizes, times = zip(*((block.tokens.size, time.process_time()) for block, _ in blocks), strict=True)
    halfway = times[len(times) // 2 - 1]
    return sum(sizes) / 2 / (halfway - started), sum(sizes) / 2 / (times[-1] - halfway)


def whole_process(grammar, path):
    """Yield the tokens per second of `rulenerc apply` on the file, and on the file repeated to a large size."""
    text = corpus_text(path)
    tokens = sum(map(len, sentences_of(text)))
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, round(LARGE_TOKENS / tokens)):
            corpus = write_repeated(Path(folder, "in.conllu"), text, times)
            yield tokens * times / timed([RULENERC, "apply", grammar, corpus], Path(folder, "out"))


def measured(grammar, tests, longest):
    """Return a grammar's F1 on each test file, and its four speeds."""
    recognizer = Recognizer.load(grammar)
    speeds = *tokens_per_second(recognizer, longest), *whole_process(grammar, longest)
    return [f1(recognizer, path) for path in tests], speeds


def learned(train, tests, longest):
    """Learn a grammar, and return its scores, its speeds and the cost of training."""
    with tempfile.TemporaryDirectory() as folder:
        grammar = Path(folder, "learned.grammar")
        child = subprocess.Popen([sys.executable, "-m", "rulenerc", "learn", train, "-o", grammar])
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit("learning failed")
        cost = f"{usage.ru_utime + usage.ru_stime:.0f} s, {usage.ru_maxrss / 2**20:.1f} GB"
        return *measured(grammar, tests, longest), cost


def crf(peers, train, tests, longest):
    """Run the CRFsuite baseline, and return its scores, its speed and the cost of training."""
    command = [sys.executable, "-B", "-c", ON_CPU_TIME, train, *tests, longest]
    printed = subprocess.run(command, cwd=peers, check=True, capture_output=True, text=True).stdout
    scores, speeds = (list(map(float, re.findall(pattern, printed))) for pattern in (r"F1 (\S+)", r"(\d+) tokens/s"))
    return scores[:-1], speeds[-1:], f"{float(re.search(r'trained in (.+) s', printed)[1]):.0f} s"


def listed(numbers, style):
    return "; ".join(format(number, style) for number in numbers)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=lambda path: Path(path).resolve(), help="the folder with corpora/ and peers/")
    parser.add_argument("--languages", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--no-crf", action="store_true", help="leave out CRFsuite, which takes minutes on hu")
    parser.add_argument("--no-learn", action="store_true", help="leave out learning")
    arguments = parser.parse_args()
    print(
        "| Language | System | F1 on dev | Training | Tokens a second: first reading; second; `apply` once; repeated "
        "| Times the CRF's |\n" + "| --- " * 6 + "|"
    )
    for language in arguments.languages:
        folder, (train, tests, longest) = arguments.shared / "corpora" / language, CORPORA[language]
        train, tests, longest = folder / train, [folder / name for name in tests], folder / longest
        rows = {} if arguments.no_crf else {"CRFsuite": crf(arguments.shared / "peers", train, tests, longest)}
        if not arguments.no_learn:
            rows["`learn`"] = learned(train, tests, longest)
        rows["shipped"] = *measured(language, tests, longest), ""
        for system, (scores, speeds, training) in rows.items():
            ratios = [speed / rows["CRFsuite"][1][0] for speed in speeds] if "CRFsuite" in rows else []
            cells = (language, system, listed(scores, ".1f"), training, listed(speeds, ",.0f"), listed(ratios, ".1f"))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
