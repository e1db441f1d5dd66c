"""`rulenerc fmt` lays grammars out in the standard way."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from rulenerc.files import check_writable, decode, read_text, write_text
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("grammars", metavar="GRAMMAR", nargs="+", help="rewritten in place; - for standard input")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file would change")
    parser.add_argument("--force", action="store_true", help="rewrite read-only files too")


def run(arguments: Namespace) -> int:
    """Reformat the grammars. None is written unless all of them parse and can be written."""
    texts = {
        path: decode(sys.stdin.buffer.read(), path) if path == "-" else read_text(path) for path in arguments.grammars
    }
    formatted = {path: print_grammar(parse_grammar(text, path)) for path, text in texts.items()}
    changed = [path for path in texts if formatted[path] != texts[path]]
    rewritten = [] if arguments.check else [path for path in changed if path != "-"]
    for path in rewritten:
        check_writable(path, force=arguments.force)
    for path in changed:
        if path in rewritten:
            write_text(path, formatted[path], force=arguments.force)
        print(f"{'would reformat' if arguments.check else 'reformatted'} {path}", file=sys.stderr)
    if "-" in formatted and not arguments.check:
        sys.stdout.buffer.write(formatted["-"].encode())
    return int(arguments.check and bool(changed))
