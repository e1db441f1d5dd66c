import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.learn.rules.rule_list import Matches, RuleList
from rulenerc.learn.rules.search import Condition, Places, search
from rulenerc.learn.rules.token_tests import ExclusiveTests, TokenTests
from rulenerc.syntax import tree

SIZE = 12
GAINS = st.sampled_from([-0.5, 0.0, 0.5, 2.0])
RULE = st.dictionaries(st.integers(0, SIZE - 1), st.tuples(st.integers(1, 3), GAINS))


def matches(rule):
    rows = [(start, min(start + length, SIZE), gain) for start, (length, gain) in sorted(rule.items())]
    start, end, gain = np.array(rows).reshape(-1, 3).T
    return Matches(start.astype(np.int32), end.astype(np.int32), gain.copy())


def naive_total(rules):
    position = total = 0
    while position < SIZE:
        length, gain = next((rule[position] for rule in rules if position in rule), (1, 0))
        position, total = position + length, total + gain
    return total


@given(st.lists(RULE, max_size=4), st.integers(0, SIZE - 1), st.integers(1, 3), GAINS)
def test_a_list_has_the_naive_total_and_knows_the_best_rank_for_one_more_match(rules, start, length, gain):
    listed, new = RuleList(SIZE, tuple(range(len(rules))), tuple(map(matches, rules))), {start: (length, gain)}
    totals = [naive_total([*rules[:rank], new, *rules[rank:]]) for rank in range(len(rules) + 1)]
    rank, advantage = listed.best_rank(matches(new))
    assert listed.total == naive_total(rules)
    assert listed.total + advantage == totals[rank] == max(totals) == listed.inserted(rank, 9, matches(new)).total


@given(st.data())
def test_the_search_finds_the_best_condition_and_reports_true_gains(data):
    def listed(items):
        return data.draw(st.lists(items, min_size=SIZE, max_size=SIZE))

    passes = np.array([listed(st.booleans()) for _ in range(3)])
    tests = TokenTests.of((ExclusiveTests.of_test(tree.Name(f"t{n}"), row) for n, row in enumerate(passes)), SIZE)
    starts, gains = np.array(sorted(listed(st.integers(0, 6))), np.int32), np.array(listed(GAINS))
    tested = np.array(listed(st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1))), np.int32)

    def net_gain(conditions):
        first = {}
        for start, tokens, gain in zip(starts, tested, gains, strict=True):
            if all(passes[test, tokens[slot]] for slot, test in conditions):
                first.setdefault(start, gain)
        return sum(first.values()) - 0.25 * len(conditions)

    found = search(tests, Places(starts, tested, np.full((2, 3), 0.25)), gains, np.arange(SIZE, dtype=np.int32), 2)
    assert found == {conditions: net_gain(conditions) for conditions in found}
    singles = [net_gain([Condition(slot, test)]) for slot in range(2) for test in range(3)]
    assert max([0, *found.values()]) >= max([0, *singles])
