"""What the benchmarks share: corpora without their entities, and timing of whole processes."""

import gzip
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

RULENERC = str(Path(sys.executable).with_name("rulenerc"))
NAMES = Path(__file__).with_name("names.grammar")


def corpus_text(path, entities=False):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as stream:
        return stream.read() if entities else re.sub(r"NER=\S+", "_", stream.read())


def sentences_of(text):
    """Lists of CoNLL-U rows."""
    blocks = ([line.split("\t") for line in re.findall(r"(?m)^\d+\t.*", block)] for block in text.split("\n\n"))
    return list(filter(None, blocks))


def write_repeated(path, text, times):
    with open(path, "w", encoding="utf-8") as stream:
        stream.writelines([text] * times)
    return path


def timed(command, output, stdin=os.devnull, runs=3, environment=None, warm_up_runs=1):
    """Return the median of the wall-clock seconds. The warm-up, which compiles the grammar, is not timed."""
    seconds = []
    for _ in range(warm_up_runs + runs):
        Path(output).unlink(missing_ok=True)
        os.sync()  # Otherwise the command competes with the writing of its own input to the disk.
        with open(stdin, "rb") as source, open(output, "wb") as target:
            started = time.perf_counter()
            done = subprocess.run(
                list(map(str, command)), stdin=source, stdout=target, stderr=subprocess.PIPE, env=environment
            )
            seconds.append(time.perf_counter() - started)
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr.decode()}")
    return statistics.median(seconds[warm_up_runs:])
