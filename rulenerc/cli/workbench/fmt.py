"""`rulenerc fmt` rewrites grammars in the standard format."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from rulenerc.files import check_writable, decode, read_text, write_text
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar

DESCRIPTION = """\
Rewrite grammar files with standard spacing, indentation and line breaks. The
comments and the meaning of the rules do not change."""
EXAMPLES = """\
# Format a grammar
rulenerc fmt names.grammar
# Only check whether it is formatted
rulenerc fmt --check names.grammar"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("grammars", metavar="GRAMMAR", nargs="+", help="a .grammar file to rewrite, or - to read standard input")
    add("--check", action="store_true", help="do not change any file; exit with status 1 if a file is not formatted")
    add("--force", action="store_true", help="also rewrite read-only files")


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
