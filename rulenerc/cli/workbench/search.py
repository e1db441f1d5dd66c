"""`rulenerc search` gives a concordance of a pattern, or counts its matches."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from rulenerc.cli.listing import Spool, add_context_option, count, print_rows
from rulenerc.cli.options.corpus import add_read_options, read_options_from


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("pattern", metavar="PATTERN", help="as in a rule, with or without contexts: '\"in\" < [capitalized]+'")
    add("corpus", metavar="CORPUS")
    add("-g", "--grammar", help="whose lexicons, lets and @layers the pattern may use")
    add("-c", "--count", metavar="ATTRIBUTE", action="append",
        help="count the matches by this, such as lemma, after(1).upos, size or gold; may be repeated")  # fmt: skip
    add("-n", "--limit", type=count, metavar="N", help="show only the first N lines")
    add("--language", default="", metavar="CODE", help="for raw text, stem, ending and lower, without a grammar")
    add("--policy", choices=("longest", "shortest", "all"), default="longest", help="default: longest")
    add_context_option(parser)
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Print the concordance or the counts."""
    from rulenerc.formats.batches import read_batches
    from rulenerc.workbench.draft import Draft
    from rulenerc.workbench.passages import surroundings
    from rulenerc.workbench.search import Query, Search, commonest_first

    grammar = Draft.load(arguments.grammar) if arguments.grammar else None
    query = Query(arguments.pattern, grammar, arguments.language, arguments.policy)
    total, counts, lines = 0, Counter[tuple[str, ...]](), Spool()
    read_options = read_options_from(arguments)._replace(language=query.draft.recognizer.language)
    for batch in read_batches(arguments.corpus, read_options, query.stream.needs_documents):
        tokens, search = batch.tokens, Search(query, batch.tokens)
        if arguments.count:
            counts.update(dict(search.counts(arguments.count)))
        else:
            wanted = None if arguments.limit is None else max(0, arguments.limit - total)
            for start, end, _ in search.matches.at(slice(wanted)).triples():
                left, words, right = surroundings(tokens, start, end, arguments.context)
                lines.append((batch.sentence_ids()[tokens.sentence_of()[start]], left, f"[{words}] {right}"))
        total += search.matches.size
    if arguments.count:
        shown = commonest_first(counts)[: arguments.limit]
        rows = [(str(number), f"{number / total:.1%}", *values) for values, number in shown]
        print_rows([("count", "share", *arguments.count), *rows], right=(0, 1))
    else:
        print_rows(lines, right=(1,))
    print(*query.notices(), "1 match" if total == 1 else f"{total:,} matches", sep="\n", file=sys.stderr)
    return 0
