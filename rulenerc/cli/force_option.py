"""The option `--force`, which every command that replaces files has."""

from __future__ import annotations

from argparse import ArgumentParser


def add_force_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="replace a read-only file, or a grammar, list or map that may be your work"
    )
