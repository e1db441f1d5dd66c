"""`rulenerc lsp`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.extras import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="talk over standard input and output, the only way")


def run(arguments: Namespace) -> int:
    require("pygls", "lsp")
    from rulenerc.lsp.server import serve

    return serve()
