"""`rulenerc explain`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import print_lines
from rulenerc.cli.options.corpus import add_read_options, read_options_from
from rulenerc.diagnostics import printable


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("grammar", metavar="GRAMMAR", help="a .grammar file, or a shipped one such as eu/eihera")
    add("corpus", metavar="CORPUS")
    add("-s", "--sentence", metavar="ID", help="its id or number (default: the first, or the first with --words)")
    add("-w", "--words", help="why these words are an entity, or are not: 'Bank of England', or 3-5")
    add("-r", "--rule", metavar="NAME", help="how far this rule got and what stopped it; a phase's name will do too")
    add("-a", "--all", action="store_true", help="also show every test, failed condition and losing match")
    add("--no-gold", action="store_true", help="judge nothing, and show the entities as @input, as apply does")
    add("--json", action="store_true", help="print the reasons as JSON")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    from rulenerc.formats.stream import read_corpus
    from rulenerc.workbench.draft import Draft
    from rulenerc.workbench.explanation import SentenceReport, reason_json, reason_lines
    from rulenerc.workbench.passages import find_sentence, find_words, sentence_with

    draft = Draft.load(arguments.grammar)
    corpus = read_corpus(arguments.corpus, read_options_from(arguments))
    draft.recognizer.run_corpus(corpus.tokens, refuse=False)  # only for its warnings: phases run on demand
    ids = corpus.sentence_ids()
    if arguments.sentence is None and arguments.words:
        sentence = sentence_with(corpus.tokens, arguments.words)
    else:
        sentence = find_sentence(ids, "#1" if arguments.sentence is None else arguments.sentence)
    if arguments.no_gold:
        report = SentenceReport(draft, corpus.tokens, sentence, None)
    else:
        report = SentenceReport.of(draft, corpus.tokens, sentence)
    words = find_words(report.forms, arguments.words) if arguments.words else None
    if arguments.rule:
        reasons = report.explainer.rule(arguments.rule, words)
    else:
        reasons = report.words(*words) if words else report.everything()
    if arguments.json:
        content = {"sentence": ids[sentence], "words": report.forms, "entities": report.found, "gold": report.gold}
        print(json.dumps(content | {"reasons": list(map(reason_json, reasons))}, indent=2))
        return 0
    lines = [f"sentence {ids[sentence]}", *report.heading()]
    for reason in reasons:
        lines += ["", *reason_lines(reason, arguments.all)]
    if not reasons:
        lines += ["", "no entity here; ask why not with --words or --rule"]
    print_lines(map(printable, lines))
    return 0
