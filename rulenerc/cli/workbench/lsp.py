"""`rulenerc lsp` runs a Language Server Protocol server for editors."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.extras import require

DESCRIPTION = """\
Run the language server, which gives an editor error messages, completion and
formatting for .grammar files. Normally your editor starts this command."""
EXAMPLES = """\
# The command to put in your editor's settings
rulenerc lsp"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("--stdio", action="store_true", help="use standard input and output (this is always the case)")


def run(arguments: Namespace) -> int:
    """Serve until the editor exits."""
    require("pygls", "lsp")
    from rulenerc.lsp.server import serve

    return serve()
