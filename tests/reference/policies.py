"""How overlapping matches are settled."""

from functools import cache
from typing import NamedTuple


class Match(NamedTuple):
    start: int
    end: int
    rank: tuple  # the least ranks first
    weight: float
    spans: tuple
    rule: str = ""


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

    @cache
    def heaviest(start):
        options = [(match, *heaviest(match.end)) for match in longest if match.start >= start]
        return max([*options, ()], key=lambda option: sum(match.weight for match in option))

    return heaviest(0)
