"""An ordered list of rules with its result on a corpus, and what inserting another rule would gain.

The list runs under the policy `first`: at each token, from left to right, the earliest rule that matches there takes
its longest match, and matching resumes after it. `future[t]` is the gain from token t to the end, if matching reaches
t. So a rule that takes the span (t, e) instead wins its own gain plus `future[e] - future[t]`, wherever matching
reaches t and the rule that wins there now comes later in the list. That is exact for one change in a sentence, and
close for several, so it ranks the rules. The exact total then decides.
"""

from __future__ import annotations

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rulenerc.arrays import Bytes, Floats, Ints, Mask
from rulenerc.native.kernel import kernel

Key = TypeVar("Key")


class Matches(NamedTuple):
    """The spans that a rule would take, at most one for each start, with the gain of each."""

    start: Ints
    end: Ints
    gain: Floats


class _Scan(NamedTuple):
    """For each position: the end and gain of the span that the list takes there, and what follows from those."""

    end: Ints
    gain: Floats
    future: Floats
    reached: Bytes


class RuleList(Generic[Key]):
    """Rules in their order, run over `size` positions. It is never changed, so a trial needs no undoing.

    `rank[t]` is the rule that wins at position t, or the number of rules if none matches there.
    """

    def __init__(self, size: int, rules: tuple[Key, ...] = (), matches: tuple[Matches, ...] = ()) -> None:
        self.size, self.rules, self.matches = size, rules, matches
        self.rank = np.full(size, len(rules), np.int32)
        reached = np.zeros(size, np.uint8)
        scan = _Scan(np.arange(1, size + 1, dtype=np.int32), np.zeros(size), np.zeros(size + 1), reached)
        for rank in reversed(range(len(rules))):
            _overwrite(matches[rank], len(matches[rank].start), rank, self.rank, scan)
        _scan(scan, size)
        self._future, self.reached = scan.future, reached.view(np.bool_)
        self.total = float(scan.future[0])

    def inserted(self, rank: int, rule: Key, matches: Matches) -> RuleList[Key]:
        """Return the list with the rule at this rank."""
        rules = (*self.rules[:rank], rule, *self.rules[rank:])
        return RuleList(self.size, rules, (*self.matches[:rank], matches, *self.matches[rank:]))

    def without(self, rank: int) -> RuleList[Key]:
        """Return the list without the rule at this rank."""
        rules = self.rules[:rank] + self.rules[rank + 1 :]
        return RuleList(self.size, rules, self.matches[:rank] + self.matches[rank + 1 :])

    def taken_by(self, rank: int) -> Mask:
        """Flag the matches of a rule that are in the result."""
        start = self.matches[rank].start
        taken: Mask = self.reached[start] & (self.rank[start] == rank)
        return taken

    def is_open(self, start: Ints, rank: int) -> Mask:
        """Flag the starts at which a rule of this rank would be asked."""
        flags: Mask = self.reached.take(start) & (self.rank.take(start) >= rank)
        return flags

    def advantages(self, matches: Matches) -> Floats:
        """Return what the total would gain if each match were taken instead of what the list does at its start."""
        return matches.gain + self._future.take(matches.end) - self._future.take(matches.start)

    def best_rank(self, matches: Matches) -> tuple[int, float]:
        """Return the rank at which a rule would gain most, the latest of equal ones, and that estimated gain."""
        advantages = self.advantages(matches) * self.reached.take(matches.start)
        from_last = np.bincount(self.rank.take(matches.start), advantages, len(self.rules) + 1)[::-1].cumsum().round(6)
        return len(self.rules) - int(from_last.argmax()), float(from_last.max())


@kernel
def _overwrite(matches: Matches, count: int, rank: int, ranks: Ints, scan: _Scan) -> int:
    for match in range(count):
        start = matches.start[match]
        ranks[start], scan.end[start], scan.gain[start] = rank, matches.end[match], matches.gain[match]
    return 0


@kernel
def _scan(scan: _Scan, size: int) -> int:
    for position in range(size - 1, -1, -1):
        scan.future[position] = scan.gain[position] + scan.future[scan.end[position]]
    position = 0
    while position < size:
        scan.reached[position] = 1
        position = scan.end[position]
    return 0
