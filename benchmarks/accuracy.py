"""Compares `rulenerc learn` and the built-in recognizers with CRFsuite: F1, training time and tagging speed.

    python benchmarks/accuracy.py ../shared [--languages eu en hu] [--no-crf] [--no-learn]
    python benchmarks/accuracy.py ../shared --words [--languages fi sk] [--no-crf]

With `--words` it learns from the words alone in eleven languages, with no option and with `--method rules`, and gives
F1 on PER, ORG and LOC, and the size of the grammar files without comments, examples and lists.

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

from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import ReadOptions, map_files, read_corpus
from rulenerc.recognizer import Recognizer

# For each language: its training file, its test files, and its longest file, on which speed is measured.
CORPORA = {
    "eu": ("train.conllu", ("dev.conllu", "dev-wikipedia.conllu"), "unlabelled.conllu.gz"),
    "en": ("train.conllu", ("dev.conllu",), "train.conllu"),
    "hu": ("train.conllu.gz", ("dev.conllu.gz",), "train.conllu.gz"),
}
WORDS_ALONE = ("en-web", "fi", "lv", "sk", "hr", "ru", "tr", "da", "nb", "pt", "eu")
LEARNERS = {"`learn`": (), "`learn --method rules`": ("--method", "rules")}
LABELS = ("PER", "ORG", "LOC")
UNTYPED = ""  # the label by which the baseline scores boundaries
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


def learn(train, grammar, *options):
    """Learn a grammar, and return the CPU seconds and the gigabytes that this took."""
    child = subprocess.Popen([sys.executable, "-m", "rulenerc", "learn", train, "-o", grammar, *options])
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("learning failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def learned(train, tests, longest):
    """Learn a grammar, and return its scores, its speeds and the cost of training."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, gigabytes = learn(train, grammar := Path(folder, "learned.grammar"))
        return *measured(grammar, tests, longest), f"{seconds:.0f} s, {gigabytes:.1f} GB"


def crf(peers, train, tests, longest):
    """Run the CRFsuite baseline, and return its scores, its speed and the cost of training."""
    command = [sys.executable, "-B", "-c", ON_CPU_TIME, train, *tests, longest]
    printed = subprocess.run(command, cwd=peers, check=True, capture_output=True, text=True).stdout
    scores, speeds = (list(map(float, re.findall(pattern, printed))) for pattern in (r"F1 (\S+)", r"(\d+) tokens/s"))
    return scores[:-1], speeds[-1:], f"{float(re.search(r'trained in (.+) s', printed)[1]):.0f} s"


def listed(numbers, style):
    return "; ".join(format(number, style) for number in numbers)


def words_alone(source, part, folder):
    """Copy a part of a corpus without its lemmas, tags and trees, and return the copy's path."""
    text = corpus_text(next(source.glob(f"{part}.conllu*")), entities=True)
    rows = (line.split("\t") for line in text.splitlines())
    lines = ("\t".join([*row[:2], *"_" * 7, row[9]] if len(row) == 10 else row) + "\n" for row in rows)
    (path := Path(folder, f"{part}.conllu")).write_text("".join(lines), encoding="utf-8")
    return path


def learned_from_words(train, dev, options):
    """Return a learner's F1 on LABELS, its seconds of training, and its grammar's lines and kilobytes."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, _ = learn(train, grammar := Path(folder, "learned.grammar"), *options)
        tokens = read_corpus(dev).tokens
        both = tokens.entities(), Recognizer.load(grammar).run(tokens).result.spans
        gold, found = (Spans.of(span for span in spans.triples() if span[2] in LABELS) for spans in both)
        text = "".join(path.read_text(encoding="utf-8") for path in Path(folder).glob("*.grammar"))
    lines = re.findall(r"(?m)^(?! *(?:#|example |$)).*\n", text)
    return 100 * score(gold, found).entities.f1, seconds, len(lines), len("".join(lines).encode()) / 1000


def crf_from_words(peers, train, dev):
    """Return CRFsuite's F1 on LABELS, and its seconds of training."""
    # The baseline's scorer is made to pass over the other labels.
    only = "import conll; spans = conll.spans; conll.spans = lambda *given, **named: "
    only += f"{{span for span in spans(*given, **named) if span[3] in {(*LABELS, UNTYPED)}}}"
    command = [sys.executable, "-B", "-c", f"{only}; {ON_CPU_TIME}", train, dev]
    printed = subprocess.run(command, cwd=peers, check=True, capture_output=True, text=True).stdout
    return tuple(float(re.search(pattern, printed)[1]) for pattern in (r"F1 (\S+)", r"trained in (.+) s"))


def compare_on_words(shared, languages, with_crf):
    """Print each system's F1 in each language, its total time of training, and its largest grammar."""
    results = {}
    for language in languages:
        with tempfile.TemporaryDirectory() as folder:
            train, dev = (words_alone(shared / "corpora" / language, part, folder) for part in ("train", "dev"))
            if with_crf:
                results.setdefault("CRFsuite", []).append(crf_from_words(shared / "peers", train, dev))
            for system, options in LEARNERS.items():
                results.setdefault(system, []).append(learned_from_words(train, dev, options))
    heads = ("System", *languages, "Mean F1", "Training, in all", "Most lines", "Most kB")
    print(f"| {' | '.join(heads)} |\n" + "| --- " * len(heads) + "|")
    for system, rows in results.items():
        scores, seconds, *sizes = zip(*rows, strict=True)
        cells = [f"{number:.1f}" for number in (*scores, sum(scores) / len(scores))]
        cells += [f"{sum(seconds):.0f} s", *([f"{max(size):.0f}" for size in sizes] or ["", ""])]
        print(f"| {system} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=lambda path: Path(path).resolve(), help="the folder with corpora/ and peers/")
    parser.add_argument("--languages", nargs="+", choices=sorted({*CORPORA, *WORDS_ALONE}))
    parser.add_argument("--words", action="store_true", help="compare the learners on the words alone")
    parser.add_argument("--no-crf", action="store_true", help="leave out CRFsuite, which takes minutes on hu")
    parser.add_argument("--no-learn", action="store_true", help="leave out learning")
    arguments = parser.parse_args()
    if arguments.words:
        compare_on_words(arguments.shared, arguments.languages or WORDS_ALONE, not arguments.no_crf)
        return
    if others := set(arguments.languages or ()) - set(CORPORA):
        parser.error(f"{min(others)} needs --words")
    print(
        "| Language | System | F1 on dev | Training | Tokens a second: first reading; second; `apply` once; repeated "
        "| Times the CRF's |\n" + "| --- " * 6 + "|"
    )
    for language in arguments.languages or CORPORA:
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
