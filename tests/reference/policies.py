"""Resolves overlaps among matches, by each policy."""

from functools import cache
from typing import NamedTuple


class Match(NamedTuple):
    start: int
    end: int
    rank: tuple  # the least ranks first
    weight: float
    spans: tuple
    rule: str = ""
    outranks: bool = False  # whether a verdict without a weight made it
    outcomes: tuple = ()  # the outcome behind each span
    captured: tuple = ()  # the tokens and the pattern of each capture, and the rule's own pattern


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def greedily(preferred):
    chosen = []
    for item in preferred:
        if not any(overlap(item, other) for other in chosen):
            chosen.append(item)
    return chosen


def choose(policy, matches):
    longest = sorted(matches, key=lambda match: (match.start, -match.end, match.rank))
    match policy:
        case "longest" | None:
            return greedily(longest)
        case "shortest":
            return greedily(sorted(matches, key=lambda match: (match.start, match.end, match.rank)))
        case "first":
            return greedily(sorted(matches, key=lambda match: (match.start, match.rank, -match.end)))
        case "widest":
            return greedily(sorted(matches, key=lambda match: (match.start - match.end, match.start, match.rank)))
        case "all":
            return matches

    verdicts = _heaviest([match for match in longest if match.outranks])
    rest = [match for match in longest if not any(overlap(match, verdict) for verdict in verdicts)]
    return [*verdicts, *_heaviest(rest)]


def _heaviest(matches):
    @cache
    def heaviest(start):
        options = [(match, *heaviest(match.end)) for match in matches if match.start >= start]
        return max([*options, ()], key=lambda option: sum(match.weight for match in option))

    return heaviest(0)
