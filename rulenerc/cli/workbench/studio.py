"""`rulenerc studio` serves a page that shows a grammar beside what it finds."""

from __future__ import annotations

import os
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from rulenerc.cli.options.corpus import CORPUS_HELP, GRAMMAR_HELP, add_read_options, read_options_from
from rulenerc.diagnostics import RulenercError, collected_warnings

DESCRIPTION = """\
Open a page in your browser with the grammar next to the corpus. There you can
edit rules, see the results as you write, and correct the annotation."""
EXAMPLES = """\
# Edit a grammar, and see what it finds
rulenerc studio names.grammar dev.conllu
# Annotate a plain text, and save the annotation as CoNLL-U
rulenerc studio en news.txt -o annotated.conllu"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("grammar", metavar="GRAMMAR", help=f"{GRAMMAR_HELP}; a built-in grammar is never overwritten")
    add("corpus", metavar="CORPUS", help=CORPUS_HELP)
    add("--edit", metavar="FILE", action="append", default=[], type=Path,
        help="also allow saving this grammar, which GRAMMAR uses; can be repeated")  # fmt: skip
    add("-o", "--output", metavar="PATH", help="save the corrected annotation in this new file (default: in CORPUS)")
    add("--port", type=_port, default=0, metavar="N", help="the port of the local server (default: any free port)")
    add("--no-browser", action="store_true", help="print the address of the page, but do not open it")
    add_read_options(parser)


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) < 6 and int(text) < 1 << 16):
        raise ArgumentTypeError("expected a number from 0 to 65535")
    return int(text)


def run(arguments: Namespace) -> int:
    """Serve the page until the user interrupts."""
    import threading
    import webbrowser

    from rulenerc.compiler.load import find_grammar
    from rulenerc.extras import require
    from rulenerc.files import read_text
    from rulenerc.recognizer import Recognizer
    from rulenerc.studio.labelling.labels import LabelledCorpus
    from rulenerc.studio.session import StudioSession

    require("flask", "studio")
    from rulenerc.studio.server import listen

    grammar = find_grammar(arguments.grammar)
    for path in (grammar, *arguments.edit):
        read_text(path)
    # A built-in grammar that was given by its name is not the user's to save.
    given_paths = {os.path.realpath(arguments.grammar + suffix) for suffix in ("", ".grammar")}
    writable = [grammar, *arguments.edit] if os.path.realpath(grammar) in given_paths else arguments.edit
    read_options = read_options_from(arguments)
    with suppress(RulenercError), collected_warnings():  # the page shows what is wrong with the grammar
        read_options = read_options.with_language(Recognizer.load(grammar).language)
    corpus = LabelledCorpus(arguments.corpus, read_options, arguments.output)
    session = StudioSession(grammar, corpus, writable)
    server, address = listen(session, arguments.port)
    if corpus.store.obstacle:
        print(f"Labelling is off. {corpus.store.obstacle}", file=sys.stderr)
    print(f"The studio is at {address}\nPress Ctrl+C to stop it.", flush=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    if not arguments.no_browser:
        webbrowser.open(address)
    with suppress(KeyboardInterrupt):
        _wait_for_interrupt()
    if not session.buffers.is_kept:
        print("\nSome edits are not saved. Save them in the page, or press Ctrl+C again to lose them.", file=sys.stderr)
        _wait_for_interrupt()
    with session.lock:  # a save that is under way finishes first
        if corpus.unsaved or session.buffers.edited():
            print("\nSome changes are not saved. They are restored when you start the studio again.", file=sys.stderr)
    return 0


def _wait_for_interrupt() -> None:
    while True:
        time.sleep(3600)  # on Windows, Ctrl+C interrupts a sleep, but not the wait for an event
