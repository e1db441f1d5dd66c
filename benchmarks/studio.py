"""How long the studio takes from an edit to its new scores and page of sentences, over HTTP on this computer.

    python benchmarks/studio.py eu/eihera ../shared/corpora/eu/train.conllu

Each edit is new to the studio. The ratio compares it with reading the corpus and running the grammar afresh.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import chdir
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from rulenerc.compiler.load import find_grammar
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.stream import read_corpus
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.studio.server import SECRET_HEADER, listen
from rulenerc.studio.session import StudioSession
from rulenerc.workbench.draft import Draft

FILTERS = {"kind": "errors"}
_BRACKET_LET = re.compile(r"^(let \w+ *= \[)", re.MULTILINE)
_LAST_WEIGHT = re.compile(r"(?s)(.*\+= )[0-9.]+")


def edits(draft: Draft) -> dict[str, Callable[[int], dict[str, str]]]:
    texts = {os.path.realpath(path): text for path, text in draft.sources.texts.items()}
    main, result = os.path.realpath(draft.path), draft.result_name()
    new_phase = f"\nphase tried\n    keep {result}\n    rule long: [capitalized and length > 9] -> PER\n"

    def in_every_let(test: str) -> dict[str, str]:
        """Add a test to every `let` of the file that has most."""
        path = max(texts, key=lambda path: len(_BRACKET_LET.findall(texts[path])))
        return {path: _BRACKET_LET.sub(rf"\1{test} and ", texts[path])}

    return {
        "a weight in the last phase": lambda n: {main: _LAST_WEIGHT.sub(rf"\g<1>1.{n}1", texts[main])},
        "a new rule in a new phase": lambda n: {main: texts[main] + new_phase.replace("9", str(n + 9))},
        "a value in every let of one file": lambda n: in_every_let(f'form != "x{n}"'),
        "a new regex in every let of one file": lambda n: in_every_let(f"not form ~ /.*x{n}/"),
    }


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def measure(grammar: Path, corpus: str, repeats: int) -> None:
    session = StudioSession(grammar, LabelledCorpus(corpus, ReadOptions(), None), [])
    server, address = listen(session, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def ask(texts: dict[str, str]) -> None:
        files = session.buffers.files
        texts = {path: file.disk for path, file in files.items() if file.is_edited} | texts  # undoes the last edit
        content = {"filters": FILTERS, "texts": texts, "revisions": {path: files[path].revision for path in files}}
        connection = HTTPConnection(urlsplit(address).netloc)
        headers = {"Content-Type": "application/json", SECRET_HEADER: urlsplit(address).fragment}
        connection.request("POST", "/api/sync", json.dumps(content), headers)
        answer = json.load(connection.getresponse())
        connection.close()
        if answer.get("problems") != []:
            raise SystemExit(f"the edit failed: {answer}")

    _, afresh = timed(lambda: Draft(grammar).recognizer.run(read_corpus(corpus).tokens).result)
    print(f"{'edit':<42}{'wall s':>8}{'CPU s':>8}{'of afresh':>11}")
    for name, edit in edits(Draft(grammar)).items():
        walls, processors = zip(*(timed(lambda: ask(edit(n))) for n in range(repeats)), strict=True)  # noqa: B023
        print(f"{name:<42}{median(walls):8.3f}{median(processors):8.3f}{median(processors) / afresh:11.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grammar")
    parser.add_argument("corpus")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    grammar, corpus = find_grammar(arguments.grammar).resolve(), os.path.abspath(arguments.corpus)
    with TemporaryDirectory() as folder, chdir(folder):  # the studio keeps the unsaved edits there
        measure(grammar, corpus, arguments.repeats)


if __name__ == "__main__":
    main()
