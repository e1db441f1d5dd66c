"""`rulenerc lsp` serves editors by the Language Server Protocol."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.extras import require


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("--stdio", action="store_true", help="talk over standard input and output, the only way")


def run(arguments: Namespace) -> int:
    """Serve until the editor exits."""
    require("pygls", "lsp")
    from rulenerc.lsp.server import serve

    return serve()
