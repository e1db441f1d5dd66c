"""Builds judges for the probes that read an attribute: functions that give each of a list of values its class."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.compiler.program import MemberProbe, RegexProbe, ThresholdProbe, ValueProbe, ValueSetProbe
from rulenerc.corpus.columns import ABSENT, Judge
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import error
from rulenerc.engine.encode.regex_tables import RegexTables, tables_of
from rulenerc.native.forking import delaying_fork
from rulenerc.native.interner import Interner, Ranges

if TYPE_CHECKING:
    from rulenerc.engine.encode.regex_automata import RegexAutomaton

REGEX_SECONDS = 1.0
MAX_VALUES_FOR_TABLES = 200  # in all; the tables start sooner than the library, but are slower
MIN_VALUES_FOR_AUTOMATON = 1000  # for fewer, building one takes longer than it saves
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
# Groups other than plain ones and lookarounds, verbs, references and rare escapes, possessive and fuzzy repeats.
_DEPENDS_ON_DIRECTION = r"\(\?(?![:=!]|<[=!])|\(\*|\\[0-9gGKLRX]|[*+?}]\+|(?<![pP])\{(?![0-9,]*\})"


def judge_for(probe: ValueProbe) -> Judge:
    """Return the function that gives values the classes that the probe's own documentation describes."""
    match probe:
        case ValueSetProbe():
            return _set_judge(probe)
        case ThresholdProbe():
            return _threshold_judge(probe)
        case MemberProbe():
            return _member_judge(probe)
        case RegexProbe():
            return _regex_judge(probe)


def _set_judge(probe: ValueSetProbe) -> Judge:
    table = Interner()
    class_of = np.zeros(len(probe.values) + 1, np.int32)  # an unlisted value has the code -1, and so the last item
    class_of[table.intern(Ranges.of_texts(probe.values))] = probe.classes
    return lambda words: class_of.take(table.codes(words.ranges))


def _threshold_judge(probe: ThresholdProbe) -> Judge:
    def class_of(value: str) -> int:
        if not _NUMBER.fullmatch(value):
            return 0
        below = bisect_left(probe.thresholds, float(value))
        is_threshold = below < len(probe.thresholds) and probe.thresholds[below] == float(value)
        return 2 * below + (2 if is_threshold else 1)

    def judge(values: Words) -> list[int]:
        classes = {value: class_of(value) for value in set(values)}
        return list(map(classes.__getitem__, values))

    return judge


def _member_judge(probe: MemberProbe) -> Judge:
    member, separator = probe.member, probe.separator
    return lambda values: [member in value.split(separator) for value in values]


def _regex_judge(probe: RegexProbe) -> Judge:
    @cache
    def fullmatch() -> Callable[..., object]:
        with delaying_fork():
            import regex

        flags = regex.IGNORECASE if probe.ignore_case else 0
        if probe.regex.startswith((".*", ".+")) and not re.search(_DEPENDS_ON_DIRECTION, probe.regex):
            flags |= regex.REVERSE  # it tests an ending, so it fails sooner from the end
        return regex.compile(probe.regex, flags).fullmatch

    def judge_each(values: Iterable[str]) -> list[int]:
        matches = fullmatch()
        try:
            # Keyword arguments would cost as much as the match. The call keeps the GIL, which is slow to hand over.
            return [
                value != ABSENT and matches(value, None, None, False, False, REGEX_SECONDS) is not None
                for value in values
            ]
        except TimeoutError:
            message = f"this regex took more than {REGEX_SECONDS:g} second on one value"
            raise error(message, probe.at, "avoid nested repetition, such as (a+)+") from None

    @cache
    def automaton() -> RegexAutomaton | None:
        from rulenerc.engine.encode.regex_automata import RegexAutomaton, UnsupportedRegexError

        with suppress(UnsupportedRegexError):
            return RegexAutomaton(probe.regex)
        return None

    @cache
    def tables() -> RegexTables | None:
        with delaying_fork():
            return tables_of(probe.regex)

    judged = 0

    def judge(values: Words) -> list[int] | Ints:
        nonlocal judged
        judged += len(values)
        if judged <= MAX_VALUES_FOR_TABLES and not probe.ignore_case and (cached := tables()):
            known = [value != ABSENT and cached.verdict(value) for value in values]
            return [judge_each([value])[0] if own is None else own for value, own in zip(values, known, strict=True)]
        if len(values) < MIN_VALUES_FOR_AUTOMATON or probe.ignore_case or (found := automaton()) is None:
            return judge_each(values)
        verdicts = found.accepts(values)
        if not found.is_exact:
            verdicts[verdicts != 0] = judge_each(compress(values, verdicts.tolist()))
        return verdicts

    return judge
