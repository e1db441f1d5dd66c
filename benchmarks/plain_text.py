"""Times the built-in recognizers on plain text, whole process, beside spaCy in the same run.

    python benchmarks/plain_text.py CORPORA [PART ...] [--spacy-model FOLDER] [--runs 3]

CORPORA is a folder with `en-novels/`, and with `CODE/train.conllu[.gz]` for each language and for `en-web`.
Parts: novels languages start scan. The words of a text are what `str.split` counts.

  novels     `apply en` to a table, against spaCy's NER with the architecture of its small models
  languages  each recognizer on the text of its training corpus, repeated to two million words
  start      one sentence with each recognizer, and the first run with an empty cache
  scan       `[capitalized]+` on the novels, against the names race on ten times `hu/train`

spaCy's time leaves out its start and the loading of its model. Unless a model is given, one is trained briefly:
its speed hardly depends on its accuracy.
"""

import argparse
import gzip
import os
import random
import re
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from timing import NAMES, RULENERC, corpus_text, sentences_of, write_repeated

PARTS = ("novels", "languages", "start", "scan")
WORDS_PER_LANGUAGE, WORDS_FOR_SPACY, SENTENCES_TO_TRAIN_ON = 2_000_000, 200_000, 1000
WORDS_PER_FILE = 100_000  # about as many as a novel has
CAPITALS = "phase found\n    rule name: [capitalized]+ -> NAME\n"
# A process inherits its parent's peak memory, so a small one stands between this script and the command.
MEASURE = """import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], stdout=open(sys.argv[1], "wb"))
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""
MAXRSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:6.2f} s {self.cpu_seconds:6.2f} s CPU {self.megabytes:4.0f} MB"


def spacy_pipeline(corpus):
    """Return spaCy's NER after two passes over the first sentences of a corpus."""
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp, examples = spacy.blank("xx"), []
    nlp.add_pipe("ner")
    for rows in sentences_of(corpus_text(corpus, entities=True))[:SENTENCES_TO_TRAIN_ON]:
        words = [row[1] for row in rows]
        tags = [found[1] if (found := re.search(r"NER=([^|]+)", row[-1])) else "O" for row in rows]
        examples.append(Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, ents=tags)))
    optimizer = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples * 2, 32):
        nlp.update(batch, sgd=optimizer)
    return nlp


def spacy_words_a_second(nlp, text):
    """Time spaCy on a random sample of the text's paragraphs."""
    paragraphs = [" ".join(words) for paragraph in text.replace("\r", "").split("\n\n") if (words := paragraph.split())]
    sample = random.Random(0).sample(paragraphs, int(len(paragraphs) * min(1, WORDS_FOR_SPACY / len(text.split()))))
    started = time.perf_counter()
    for _ in nlp.pipe(sample, batch_size=256):
        pass
    return sum(len(paragraph.split()) for paragraph in sample) / (time.perf_counter() - started)


class Benchmark:
    def __init__(self, arguments, folder):
        self.corpora, self.runs, self.spacy_model = arguments.corpora, arguments.runs, arguments.spacy_model
        self.folder, self.novels_folder = folder, self.corpora / "en-novels"
        self.codes = ["en", *sorted({path.stem for path in NAMES.parents[1].glob("compiled/*.grammar")} - {"en"})]

    @cached_property
    def novels_text(self):
        files = sorted(self.novels_folder.iterdir())
        return "\n\n".join(gzip.decompress(file.read_bytes()).decode() for file in files)

    def corpus(self, code):
        return next((self.corpora / ("en-web" if code == "en" else code)).glob("train.conllu*"))

    def once(self, *command, environment=None):
        measure = [sys.executable, "-S", "-c", MEASURE, self.folder / "out", *command]
        done = subprocess.run(measure, capture_output=True, text=True, env=environment)
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr}")
        seconds, cpu_seconds, memory = map(float, done.stdout.split())
        return Cost(seconds, cpu_seconds, memory / MAXRSS_PER_MEGABYTE)

    def cost(self, *command):
        """Return the cost of the median run, after one that fills the cache."""
        return sorted([self.once(*command) for _ in range(self.runs + 1)][1:])[self.runs // 2]

    def table(self, grammar, path):
        return self.cost(RULENERC, "apply", grammar, path, "--to", "tsv")

    def plain_sentences(self, code):
        self.once(RULENERC, "convert", self.corpus(code), "--to", "text")
        return list(filter(str.strip, (self.folder / "out").read_text("utf-8").split("\n")))

    def novels(self):
        import spacy

        cost, words = self.table("en", self.novels_folder), len(self.novels_text.split())
        print(f"apply en, {words:,} words {cost} {words / cost.seconds:11,.0f} words a second", flush=True)
        nlp = spacy.load(self.spacy_model) if self.spacy_model else spacy_pipeline(self.corpus("en"))
        theirs = spacy_words_a_second(nlp, self.novels_text)
        print(f"spaCy {theirs:,.0f} words a second; rulenerc has {words / cost.seconds / theirs:.0f} times that")

    def languages(self):
        """Compare each language with English on like text, since news has many more names than novels have."""
        english = None
        for code in self.codes:
            sentences = self.plain_sentences(code)
            words = sum(len(sentence.split()) for sentence in sentences)
            times, per_file = round(WORDS_PER_LANGUAGE / words) or 1, WORDS_PER_FILE * len(sentences) // words
            (texts := self.folder / code).mkdir()
            for first in range(0, times * len(sentences), per_file):
                lines = (sentences[at % len(sentences)] for at in range(first, times * len(sentences))[:per_file])
                (texts / f"{first}.txt").write_text("\n\n".join(lines) + "\n", "utf-8")
            cost = self.table(code, texts)
            speed = times * words / cost.seconds
            english = english or speed
            print(f"{code} {cost} {speed:11,.0f} words a second, {english / speed:.2f} times as long as en", flush=True)

    def start(self):
        print(f"import numpy {self.cost(sys.executable, '-c', 'import numpy')}")
        for code in self.codes:
            sentence = next(line for line in self.plain_sentences(code) if 15 <= len(line.split()) <= 30)
            path = write_repeated(self.folder / f"{code}.txt", sentence + "\n", 1)
            print(f"{code}, one sentence {self.table(code, path)}", flush=True)
        fresh = os.environ | {"RULENERC_CACHE": str(self.folder / "cache")}
        first = self.once(RULENERC, "apply", "en", self.folder / "en.txt", "--to", "tsv", environment=fresh)
        print(f"en, first run {first}")

    def scan(self):
        grammar = write_repeated(self.folder / "capitals.grammar", CAPITALS, 1)
        self.once(RULENERC, "convert", self.novels_folder, "--to", "iob2")
        tokens = len(re.findall(rb"\sO\n", (self.folder / "out").read_bytes()))
        cost = self.table(grammar, self.novels_folder)
        print(f"[capitalized]+, {tokens:,} tokens {cost} {tokens / cost.seconds:11,.0f} tokens a second")
        text = corpus_text(self.corpus("hu"))
        race = self.cost(RULENERC, "apply", NAMES, write_repeated(self.folder / "hu.conllu", text, 10))
        speed = 10 * sum(map(len, sentences_of(text))) / race.seconds
        print(f"names race {race} {speed:11,.0f} tokens a second; plain text has {tokens / cost.seconds / speed:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--spacy-model")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is named {', '.join(unknown)}")
    with TemporaryDirectory() as folder:
        benchmark = Benchmark(arguments, Path(folder))
        for part in arguments.parts or PARTS:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
