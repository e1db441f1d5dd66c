"""`rulenerc explain` says why words are an entity, or are not."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from rulenerc.cli.listing import print_lines
from rulenerc.cli.options.corpus import CORPUS_HELP, GRAMMAR_HELP, NO_GOLD_HELP, add_read_options, read_options_from
from rulenerc.diagnostics import printable

DESCRIPTION = """\
Show why a grammar did or did not find an entity in one sentence: which rules
matched, which tests failed, and which match won."""
EXAMPLES = """\
# Why is this word an entity, or why not?
rulenerc explain en news.txt --words Lisbon
# How far did the rule 'person' match in sentence 4?
rulenerc explain names.grammar dev.conllu --sentence 4 --rule person"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("grammar", metavar="GRAMMAR", help=GRAMMAR_HELP)
    add("corpus", metavar="CORPUS", help=CORPUS_HELP)
    add("-s", "--sentence", metavar="ID",
        help="the ID or number of the sentence (default: the first that contains --words, or the first)")  # fmt: skip
    add("-w", "--words", help='explain these words, given as text ("Bank of England") or as positions (3-5) '
        "(default: every entity in the sentence)")  # fmt: skip
    add("-r", "--rule", metavar="NAME", help="show how far this rule or phase matched, and why it failed")
    add(
        "-a",
        "--all",
        action="store_true",
        help="also show every test, every failed condition and every match that lost",
    )
    add("--no-gold", action="store_true", help=NO_GOLD_HELP)
    add("--json", action="store_true", help="print JSON instead of text")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Find the sentence, and print the reasons."""
    from rulenerc.formats.batches import Batch, read_batches
    from rulenerc.workbench.draft import Draft
    from rulenerc.workbench.explanation import SentenceReport, reason_json, reason_lines
    from rulenerc.workbench.passages import find_sentence, find_words, sentence_with

    draft = Draft.load(arguments.grammar)
    stream, gold_labels = draft.recognizer.stream(all_phases=True), set[str]()
    read_options = read_options_from(arguments).with_language(draft.recognizer.language)
    read_options = read_options._replace(role="" if arguments.no_gold else "reference")

    def batches() -> Iterator[Batch]:
        for batch in read_batches(arguments.corpus, read_options, stream.needs_documents):
            stream.observe(batch.tokens)
            if not arguments.no_gold and batch.tokens.annotation().spans.size:
                gold_labels.update(batch.tokens.annotation().spans.labels)
            yield batch
        stream.finish(refuse=False)

    if arguments.sentence is None and arguments.words:
        batch, sentence = sentence_with(batches(), arguments.words)
    else:
        batch, sentence = find_sentence(batches(), "#1" if arguments.sentence is None else arguments.sentence)
    ids = batch.sentence_ids()
    gold = batch.tokens.annotation() if gold_labels and batch.block.annotated()[sentence] else None
    report = SentenceReport(draft, batch.tokens, sentence, gold, gold_labels)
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
        lines += ["", "this sentence has no entity; to see why, add --words or --rule"]
    print_lines(map(printable, lines))
    return 0
