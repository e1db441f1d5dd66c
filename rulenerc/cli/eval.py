"""Score predicted entities against gold ones."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="a corpus with the right entities")
    parser.add_argument("predicted", metavar="PREDICTED", help="the same corpus, tagged")
    parser.add_argument("--key", default="NER", help="the MISC key of the gold tags (default: NER)")
    parser.add_argument("--predicted-key", metavar="KEY", help="that of the predicted tags (default: the same)")
    parser.add_argument("--strict", action="store_true", help="ignore entities that a stray I- tag opens")
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def run(arguments: Namespace) -> int:
    from rulenerc.evaluate import report
    from rulenerc.evaluate.corpora import check_same_text, read_gold, read_labelled
    from rulenerc.evaluate.scores import score
    from rulenerc.formats.stream import Reading

    gold = read_gold(arguments.gold, Reading(key=arguments.key), arguments.strict)
    predicted = read_labelled(
        arguments.predicted, Reading(key=arguments.predicted_key or arguments.key), arguments.strict
    )
    check_same_text(gold, predicted)
    scores = score(gold.entities, predicted.entities)
    print(json.dumps(report.scores_json(scores), indent=2) if arguments.json else report.scores_table(scores))
    return 0
