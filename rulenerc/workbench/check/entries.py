"""Finds the entries of lexicons that no ordinary text can match, or that lack the label that a rule needs."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from pathlib import Path

from rulenerc.compiler.program import Program, RulePhase, SourceKind, SpanSource
from rulenerc.diagnostics import Diagnostic, collected_warnings
from rulenerc.files import SHIPPED
from rulenerc.formats.preprocess.tokenizer import tokenize
from rulenerc.lexicon.declaration import UNTYPED, LexiconDeclaration
from rulenerc.lexicon.index import Lexicon
from rulenerc.recognizer import Recognizer

_MAX_LISTED = 10  # for one cause in one lexicon
_SHIPPED_LISTS = (SHIPPED / "lexicons", SHIPPED / "compiled")
# An entry with a space before such a mark was written for a corpus of tokens.
_POSSIBLE_SENTENCE_END = r"[^ \n][.!?…]\S* "
_UNSEEN = "[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
# A regex for each cause, with its wording and a hint.
_CAUSES = (
    ("(?m)^[\xad ]+$", "has only soft hyphens", "delete it"),
    ("\ufffd|[ÃÂ][\x80-\xbf]|â€", "was saved in the wrong encoding", "export the list again, as UTF-8"),
    (_UNSEEN, "has the invisible character U+{code:04X}", "delete that character"),
)


def unmatchable_entries(recognizer: Recognizer) -> Iterator[Diagnostic]:
    """Report such entries in the user's own lexicons, each at its line."""
    copying = _rules_copying_labels(recognizer.program)
    for number, (use, lexicon) in enumerate(zip(recognizer.program.lexicons, recognizer.lexicons, strict=True)):
        if not any(Path(path).is_relative_to(folder) for path in use.declared.paths for folder in _SHIPPED_LISTS):
            yield from _problems(lexicon, use.declared, copying.get(SpanSource(SourceKind.LEXICON, number)))


def _rules_copying_labels(program: Program) -> dict[SpanSource, str]:
    """Name a rule that says `label of` each source, except for sources whose spans can also get a fixed label."""
    rules = [rule for phase in program.phases if isinstance(phase, RulePhase) for rule in phase.rules]
    outcomes = [(program.origins[rule.origin].name, outcome) for rule in rules for outcome in rule.outcomes]
    fixed = {source for _, outcome in outcomes if outcome.source is None for source in outcome.matched}
    return {outcome.source: name for name, outcome in outcomes if outcome.source and outcome.source not in fixed}


def _problems(lexicon: Lexicon, declared: LexiconDeclaration, copying_rule: str | None) -> Iterator[Diagnostic]:
    texts, reported = lexicon.entry_texts(), set[int]()
    lines = "\n".join(texts)

    def listed(causes: Iterable[tuple[int, str]], hint: str) -> Iterator[Diagnostic]:
        found = {entry: cause for entry, cause in causes if entry not in reported}
        reported.update(found)
        for number, (entry, cause) in enumerate(islice(found.items(), _MAX_LISTED), 1):
            more = f" (and {len(found) - number:,} more)" if number == _MAX_LISTED < len(found) else ""
            at = lexicon.entry_source(entry, declared)[1]
            yield Diagnostic(f"the entry {texts[entry]!r}{more} cannot match{cause}", at, hint, severity="warning")

    for pattern, cause, hint in _CAUSES:
        marks = _lines_with(pattern, lines)
        yield from listed(((entry, f", because it {cause.format(code=ord(mark[0]))}") for entry, mark in marks), hint)
    if copying_rule and UNTYPED in lexicon.summary.types:
        unlabelled = (lexicon.summary.type_of == lexicon.summary.types.index(UNTYPED)).nonzero()[0].tolist()
        cause = f" in the rule '{copying_rule}', because it has no label"
        yield from listed(((entry, cause) for entry in unlabelled), "give it a label, as in type=PER after a tab")
    suspects = {entry: texts[entry] for entry, _ in _lines_with(_POSSIBLE_SENTENCE_END, lines)}
    hint = "if that is an abbreviation, list it under 'abbreviations' in the language's file"
    # These are only notes, since a tagger or a corpus of tokens may end its sentences elsewhere.
    yield from (problem._replace(severity="note") for problem in listed(_split(suspects, lexicon), hint))


def _split(texts: dict[int, str], lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """Yield the entries within which the built-in tokenizer ends a sentence, and say where."""
    if not texts:
        return
    lines, entries = "\n".join(texts.values()), list(texts)
    with collected_warnings():
        tokens = tokenize(lines, lexicon.folding.language, by_lines=True)
    line_starts = list(accumulate((len(text) + 1 for text in texts.values()), initial=0))
    for start in tokens.starts[tokens.sentences[:-1]].tolist():
        line = bisect_right(line_starts, start) - 1
        if before := lines[line_starts[line] : start].split():
            yield entries[line], f" in plain text, where a sentence ends after {before[-1]!r}"


def _lines_with(pattern: str, text: str) -> Iterator[tuple[int, str]]:
    """Yield each match with the number of its line, from 0."""
    line = position = 0
    for match in re.finditer(pattern, text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        yield line, match[0]
