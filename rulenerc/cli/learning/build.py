"""`rulenerc build`: follow a recipe from its corpora to a recognizer and its scores."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rulenerc.cli.learning.recognizers import card_lines
from rulenerc.cli.listing import print_lines
from rulenerc.cli.options.force import add_force_option, command_without_force
from rulenerc.cli.progress import progress_line

DESCRIPTION = """\
Learn and score a recognizer as its recipe describes. A recipe is a YAML file
that names the language, the corpora and the settings."""
EXAMPLES = """\
# Build your own recognizer
rulenerc build recipe.yaml -o built.grammar"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("recipe", metavar="RECIPE", help="a recipe.yaml file, its folder, or the name of a built-in recipe, such as fi")
    add("-o", "--output", type=Path, required=True, metavar="GRAMMAR", help="the .grammar file to write")
    add(
        "--corpora",
        type=Path,
        metavar="FOLDER",
        help="the folder with the recipe's corpora (default: the recipe's folder)",
    )
    add_force_option(parser)


def run(arguments: Namespace) -> int:
    """Build the recognizer, and print its card."""
    from rulenerc.recipes.build import build
    from rulenerc.recipes.recipe import find_recipe, read_recipe

    recipe = read_recipe(find_recipe(arguments.recipe), arguments.corpora)
    with progress_line() as show:
        card = build(recipe, arguments.output, command_without_force(arguments), arguments.force, show)
    print_lines(card_lines(card))
    print(
        f"Wrote {arguments.output}, and its lists and model card in {arguments.output.with_suffix('')}", file=sys.stderr
    )
    return 0
