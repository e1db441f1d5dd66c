"""Sets `rulenerc learn` and the shipped recognizers beside CRFsuite: F1, training time and tagging speed.

    python benchmarks/accuracy.py ../shared [--languages eu en hu] [--no-crf] [--no-learn]

Times are CPU time. As for the CRF, a speed counts reading a file and tagging it, after the model is loaded.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import Reading, map_blocks, read_corpus
from rulenerc.recognizer import Recognizer

# For each language: its training file, its test files, and its longest file, on which speed is measured.
CORPORA = {
    "eu": ("train.conllu", ("dev.conllu", "dev-wikipedia.conllu"), "unlabelled.conllu.gz"),
    "en": ("train.conllu", ("dev.conllu",), "train.conllu"),
    "hu": ("train.conllu.gz", ("dev.conllu.gz",), "train.conllu.gz"),
}
# The baseline's own clock is the wall's, which other work on the machine would slow.
ON_CPU_TIME = (
    "import runpy, time; time.perf_counter = time.process_time; runpy.run_path('crf_baseline.py', None, '__main__')"
)


def f1(recognizer, path):
    tokens = read_corpus(path).tokens
    return 100 * score(tokens.entities(), recognizer.run(tokens).result.spans).entities.f1


def tokens_a_second(recognizer, path):
    def work(block):
        return recognizer.run(block.tokens).result

    started = time.process_time()
    blocks = map_blocks(path, work, Reading(threads=1), recognizer.program.needs_documents)
    return sum(block.tokens.size for block, _ in blocks) / (time.process_time() - started)


def measured(grammar, tests, longest):
    recognizer = Recognizer.load(grammar)
    return [f1(recognizer, path) for path in tests], tokens_a_second(recognizer, longest)


def learned(train, tests, longest):
    with tempfile.TemporaryDirectory() as folder:
        grammar = Path(folder, "learned.grammar")
        child = subprocess.Popen([sys.executable, "-m", "rulenerc", "learn", train, "-o", grammar])
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit("learning failed")
        cost = f"{usage.ru_utime + usage.ru_stime:.0f} s, {usage.ru_maxrss / 2**20:.1f} GB"
        return *measured(grammar, tests, longest), cost


def crf(peers, train, tests, longest):
    command = [sys.executable, "-B", "-c", ON_CPU_TIME, train, *tests, longest]
    printed = subprocess.run(command, cwd=peers, check=True, capture_output=True, text=True).stdout
    scores, speeds = (list(map(float, re.findall(pattern, printed))) for pattern in (r"F1 (\S+)", r"(\d+) tokens/s"))
    return scores[:-1], speeds[-1], f"{float(re.search(r'trained in (.+) s', printed)[1]):.0f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=lambda path: Path(path).resolve(), help="the folder with corpora/ and peers/")
    parser.add_argument("--languages", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--no-crf", action="store_true", help="leave out CRFsuite, which takes minutes on hu")
    parser.add_argument("--no-learn", action="store_true", help="leave out learning")
    arguments = parser.parse_args()
    print("| Language | System | F1 on dev | Training | Tokens a second | Times the CRF's |\n" + "| --- " * 6 + "|")
    for language in arguments.languages:
        folder, (train, tests, longest) = arguments.shared / "corpora" / language, CORPORA[language]
        train, tests, longest = folder / train, [folder / name for name in tests], folder / longest
        rows = {} if arguments.no_crf else {"CRFsuite": crf(arguments.shared / "peers", train, tests, longest)}
        rows |= {} if arguments.no_learn else {"`learn`": learned(train, tests, longest)}
        rows["shipped"] = *measured(language, tests, longest), ""
        for system, (scores, speed, training) in rows.items():
            ratio = f"{speed / rows['CRFsuite'][1]:.1f}" if "CRFsuite" in rows else ""
            cells = (language, system, ", ".join(f"{value:.1f}" for value in scores), training, f"{speed:,.0f}", ratio)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
