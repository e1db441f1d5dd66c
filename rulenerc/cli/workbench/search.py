"""`rulenerc search` gives a concordance of a pattern, or counts its matches."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from rulenerc.cli.listing import Spool, add_context_option, count, print_rows
from rulenerc.cli.options.corpus import CORPUS_HELP, add_read_options, read_options_from

DESCRIPTION = """\
Find a pattern in a corpus, and print each match in its context (a
concordance). Use it to try a pattern before you put it in a rule."""
EXAMPLES = """\
# Find sequences of capitalized words
rulenerc search "[capitalized]+" news.txt
# Count the words that come before proper nouns
rulenerc search "[upos = PROPN]+" dev.conllu --count "before(1).lower" -n 10"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("pattern", metavar="PATTERN", help="a pattern as in a rule, with or without context; put it in quotes")
    add("corpus", metavar="CORPUS", help=CORPUS_HELP)
    add("-g", "--grammar", help="let the pattern use this grammar's lexicons, 'let' definitions and @layers")
    add("-c", "--count", metavar="ATTRIBUTE", action="append", help="print a frequency table of this attribute of the "
        "matches, such as lemma, after(1).upos, size or gold; can be repeated")  # fmt: skip
    add("-n", "--limit", type=count, metavar="N", help="print only the first N lines (default: all)")
    add("--language", default="", metavar="CODE",
        help="without a grammar: the language for tokenizing and for lower, stem and ending, such as fi")  # fmt: skip
    add("--policy", choices=("longest", "shortest", "all"), default="longest",
        help="which matches to keep where they overlap (default: longest)")  # fmt: skip
    add_context_option(parser)
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Print the concordance or the counts."""
    from rulenerc.formats.batches import read_batches
    from rulenerc.workbench.draft import Draft
    from rulenerc.workbench.passages import surroundings
    from rulenerc.workbench.search import Query, Search, most_frequent_first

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
        shown = most_frequent_first(counts)[: arguments.limit]
        rows = [(str(number), f"{number / total:.1%}", *values) for values, number in shown]
        print_rows([("count", "share", *arguments.count), *rows], right=(0, 1))
    else:
        print_rows(lines, right=(1,))
    print(*query.notices(), "1 match" if total == 1 else f"{total:,} matches", sep="\n", file=sys.stderr)
    return 0
