"""Judges distinct values for the probes that read an attribute."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from rulenerc.compiler.program import Probe
from rulenerc.corpus.columns import ABSENT, Judge
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import error
from rulenerc.native.forking import delaying_fork
from rulenerc.native.interner import Interner, Ranges

REGEX_SECONDS = 1.0
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
# Groups other than plain ones and lookarounds, verbs, references and rare escapes, possessive and fuzzy repeats.
_DEPENDS_ON_DIRECTION = re.compile(r"\(\?(?![:=!]|<[=!])|\(\*|\\[0-9gGKLRX]|[*+?}]\+|(?<![pP])\{(?![0-9,]*\})")


def _set(probe: Probe) -> Judge:
    listed, *classes = probe.operand
    table, class_of = Interner(), np.zeros(len(listed) + 1, np.int32)  # the last is for -1
    class_of[table.intern(Ranges.of_texts(listed))] = classes[0] if classes else np.arange(1, len(listed) + 1)
    return lambda words: class_of.take(table.codes(words.ranges))


def _number(probe: Probe) -> Judge:
    def class_of(value: str) -> int:
        if not _NUMBER.fullmatch(value):
            return 0
        below = bisect_left(probe.operand, float(value))
        return 2 * below + 1 + (float(value) in probe.operand[below : below + 1])

    def judge(values: Words) -> list[int]:
        return list(map({value: class_of(value) for value in set(values)}.__getitem__, values))

    return judge


def _has(probe: Probe) -> Judge:
    member, separator = probe.operand
    return lambda values: [member in value.split(separator) for value in values]


def _regex(probe: Probe) -> Judge:
    with delaying_fork():
        import regex

    source, ignore_case = probe.operand
    backward = source.startswith((".*", ".+")) and not _DEPENDS_ON_DIRECTION.search(source)  # it tests an ending
    matches = regex.compile(source, regex.IGNORECASE * ignore_case | regex.REVERSE * backward).fullmatch

    def judge(values: Words) -> list[int]:
        try:
            # By position, as keywords cost as much as the match. Keeping the GIL spares a handover for each value.
            return [
                value != ABSENT and matches(value, None, None, False, False, REGEX_SECONDS) is not None
                for value in values
            ]
        except TimeoutError:
            message = f"this regex took more than {REGEX_SECONDS:g} second on one value"
            raise error(message, probe.at, "avoid repeats within repeats that can match the same text") from None

    return judge


JUDGES: dict[str, Callable[[Probe], Judge]] = {"set": _set, "number": _number, "has": _has, "regex": _regex}
