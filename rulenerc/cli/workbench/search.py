"""`rulenerc search`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import add_context_option, count, print_rows
from rulenerc.cli.options.corpus import add_read_options, read_options_from


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("pattern", metavar="PATTERN", help="as in a rule, with or without contexts: '\"in\" < [capitalized]+'")
    add("corpus", metavar="CORPUS")
    add("-g", "--grammar", help="whose lexicons, lets and @layers the pattern may use")
    add("-c", "--count", metavar="ATTRIBUTE", action="append",
        help="count the matches by this, such as lemma, after(1).upos, size or gold; may be repeated")  # fmt: skip
    add("-n", "--limit", type=count, metavar="N", help="show only the first N lines")
    add("--language", default="", metavar="CODE", help="for stem, ending and lower, without a grammar")
    add("--policy", choices=("longest", "shortest", "all"), default="longest", help="default: longest")
    add_context_option(parser)
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    from rulenerc.formats.stream import read_corpus
    from rulenerc.workbench.draft import Draft
    from rulenerc.workbench.passages import surroundings
    from rulenerc.workbench.search import Search

    grammar = Draft.load(arguments.grammar) if arguments.grammar else None
    corpus = read_corpus(arguments.corpus, read_options_from(arguments))
    tokens = corpus.tokens
    search = Search(arguments.pattern, tokens, grammar, arguments.language, arguments.policy)
    total = search.matches.size
    if arguments.count:
        counts = search.counts(arguments.count)[: arguments.limit]
        rows = [(str(number), f"{number / total:.1%}", *values) for values, number in counts]
        print_rows([("count", "share", *arguments.count), *rows], right=(0, 1))
    else:
        ids, shown = corpus.sentence_ids(), search.matches.at(slice(arguments.limit)).triples()
        rows = []
        for start, end, _ in shown:
            left, words, right = surroundings(tokens, start, end, arguments.context)
            rows.append((ids[tokens.sentence_of()[start]], left, f"[{words}] {right}"))
        print_rows(rows, right=(1,))
    print(*search.notices(), f"{total:,} match{'es' * (total != 1)}", sep="\n", file=sys.stderr)
    return 0
