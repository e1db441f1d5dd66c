"""`rulenerc recognizers`: list the built-in recognizers with their labels, scores and licences."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from rulenerc.cli.listing import print_lines
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.evaluate.tables import aligned_lines, plain_table
from rulenerc.recipes.card import Card, shipped_cards

_NON_COMMERCIAL = "no commercial use"
DESCRIPTION = """\
List the built-in recognizers, with their labels, F1 scores and licences. Use
a recognizer's code as the GRAMMAR of any other command."""
EXAMPLES = """\
# List all of them
rulenerc recognizers
# Show the details of the Finnish one
rulenerc recognizers fi"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("code", nargs="?", type=str.lower, metavar="CODE",
        help="show the details of this recognizer, such as fi (default: list all)")  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(arguments: Namespace) -> int:
    """Print a line for each recognizer, or the whole card of one."""
    cards = shipped_cards()
    if code := arguments.code:
        if code not in cards:
            raise error(
                f"unknown recognizer '{code}'", hint=did_you_mean(code, cards, f"use one of {', '.join(cards)}")
            )
        cards = {code: cards[code]}
    if arguments.json:
        print(json.dumps({code: card._asdict() for code, card in cards.items()}, indent=2, ensure_ascii=False))
    else:
        print_lines(card_lines(cards[code]) if code else _overview(cards))
    return 0


def _overview(cards: Mapping[str, Card]) -> list[str]:
    rows = [("", "Language", "Labels", "F1", "Licence of the data")]
    for code, card in cards.items():
        f1 = next((f"{scores['text']:.1f}" for scores in card.scores.values()), "")
        rows.append((code, card.name, " ".join(card.labels), f1, _licence(card)))
    return [
        *aligned_lines(rows, right=[3]),
        "",
        "F1 is for PER, ORG and LOC, on a development corpus given as plain text.",
        "`rulenerc recognizers CODE` gives all the scores, the sources and every licence.",
    ]


def _licence(card: Card) -> str:
    return f"{card.corpus_licence}; {'lists under open licences' if card.allows_commercial_use else _NON_COMMERCIAL}"


def card_lines(card: Card) -> list[str]:
    """Return all that a card says, as lines to print."""
    restriction = "" if card.allows_commercial_use else f": {_NON_COMMERCIAL}"
    lines = [
        f"{card.name}: {', '.join(card.labels)}",
        f"Learned from {card.source}, under {card.corpus_licence}.",
        f"Its rules and lists are licensed under {', '.join(card.licences)}{restriction}.",
    ]
    if card.scores:
        rows = [
            (corpus, *(f"{scores[view]:.1f}" for view in ("text", "words", "tagged")))
            for corpus, scores in card.scores.items()
        ]
        lines += [
            "",
            plain_table((f"F1 on {', '.join(card.scored_labels)}", "plain text", "tokens only", "tagged tokens"), rows),
        ]
    return lines
