"""Glushkov's construction: a pattern becomes a state for each token test, with no empty moves.

For `"a" "b"* "c"`, state 0 ("a") can start a match, state 2 ("c") can end one, and states 0 and 1 ("b") both lead to
1 and 2. An intersection is the product of two such automata, and a difference is the product with a complement,
which the subset construction gives.

A span of a lexicon or a layer is not spelled out: the token where it starts is known to start one of
n tokens, and n - 1 tokens of any kind follow. So everything stays regular, and can be intersected. A quoted
string is spelled out, with a state for each token that could hold a part of it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Set
from dataclasses import replace
from functools import cache, reduce
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar, assert_never

from rulenerc.compiler.patterns import expressions, strings
from rulenerc.compiler.patterns.atoms import CoveredBy, StartsSpan
from rulenerc.compiler.patterns.formulas import FALSE, TRUE, Formula, all_of, negation
from rulenerc.compiler.program import COVERED, ENDS, STARTS
from rulenerc.corpus.pieces import spelling
from rulenerc.diagnostics import warn

MAX_STATES = 20_000
MAX_TRANSITIONS = 2_000_000
_MAX_SPELLED_STATES = 4 * MAX_STATES  # quoted strings have these beside the one state that each counts as
_MAX_TESTS_AT_ONCE = 10
# A complement doubles with each length of a lexicon's spans. So the lexicons inside one share this many lengths, or
# else have those of their entries as written.
_MAX_LENGTHS_AT_ONCE = 6
_MAX_SPELLINGS_AT_ONCE = 300
_MAX_UNGUARDED_LENGTH = 8
_ANY_TOKENS, _NO_MULTIWORDS, _ONE_TOKEN = range(3)  # what a quoted string can match
_LOSSES = {
    _NO_MULTIWORDS: "do not match multiword tokens, such as 'del' for 'de' and 'el'",
    _ONE_TOKEN: "match only single tokens, so that \"U.S.\" misses 'U.S' followed by '.'",
}
PLAIN, NEEDS_START, NEEDS_END = 0, 1, 2  # flags for the edges of the sentence that an empty match needs
_Key = TypeVar("_Key", bound=Hashable)


class TooLargeError(Exception):
    """A pattern has passed the limit that the message names. The caller adds the rule's name and place."""


class Fragment(NamedTuple):
    """The states that can start and end a match, each with whether that must be at the sentence's edge."""

    first: list[tuple[int, bool]]
    last: list[tuple[int, bool]]
    empty: frozenset[int]  # the edges needed by each way to match no token

    def optional(self) -> Fragment:
        """Return the same fragment, also able to match no token anywhere."""
        return self._replace(empty=frozenset({PLAIN}))


_NOTHING = Fragment([], [], frozenset())
_EMPTY = _NOTHING.optional()


class Positions:
    """The states of a growing automaton: each one's guard, the part that it comes from, and those that follow it."""

    def __init__(self, max_lengths: int | None = None, level: int = _ANY_TOKENS) -> None:
        self._max_lengths, self._level = max_lengths, level
        self.guards: list[Formula] = []
        self.parts: list[int] = []
        self.follows: list[set[int]] = []
        self._transitions = self._steps = self._spelled_states = 0

    @property
    def exhausted(self) -> bool:
        """Whether a limit has been reached, so that no further pattern can be added."""
        return self._is_full() or self._transitions > MAX_TRANSITIONS or self._steps > 10 * MAX_STATES

    def _is_full(self) -> bool:
        return len(self.guards) - self._spelled_states >= MAX_STATES or self._spelled_states > _MAX_SPELLED_STATES

    def add(self, pattern: expressions.Pattern) -> Fragment:
        """Add the states of a pattern, and return those that can start and end its matches.

        If the pattern would be too large, its quoted strings are spelled out less fully, with a warning.
        """
        leaves = expressions.leaves(pattern)
        quoted = [pieces for leaf in leaves if isinstance(leaf, expressions.OneToken) for pieces in leaf.strings]
        levels = [_ANY_TOKENS, _NO_MULTIWORDS] if quoted else [_ANY_TOKENS]
        if quoted and not any(" " in spelling(pieces) for pieces in quoted):  # one token can still match each
            levels.append(_ONE_TOKEN)
        size, counts = len(self.guards), (self._transitions, self._steps, self._spelled_states)
        for self._level in levels:
            try:
                fragment = self._add(pattern)
                break
            except TooLargeError:
                if self._level == levels[-1]:
                    raise
                del self.guards[size:], self.parts[size:], self.follows[size:]
                self._transitions, self._steps, self._spelled_states = counts
        if self._level != _ANY_TOKENS:
            hint = "put the strings in a lexicon, or split the phase"
            warn(f"this pattern is so large that its quoted strings {_LOSSES[self._level]}", hint=hint)
        return fragment

    def _add(self, pattern: expressions.Pattern) -> Fragment:
        self._steps += 1
        if self._steps > 10 * MAX_STATES:
            raise TooLargeError(f"more than {MAX_STATES:,} states")
        match pattern:
            case expressions.OneToken(formula, part):
                state = self._state(formula, part)
                token = Fragment([(state, False)], [(state, False)], frozenset())
                is_spelled = pattern.strings and self._level != _ONE_TOKEN
                return _union([token, self._spelled_out(pattern.strings, part)]) if is_spelled else token
            case expressions.WholeSpan():
                return self._whole_span(pattern)
            case expressions.Anchor(at_end):
                return Fragment([], [], frozenset({NEEDS_END if at_end else NEEDS_START}))
            case expressions.Concatenation(parts):
                return reduce(self._concatenate, map(self._add, parts), _EMPTY)
            case expressions.Union(parts):
                return _union([self._add(part) for part in parts])
            case expressions.Repetition():
                return self._repetition(pattern)
            case expressions.Product():
                return self._product(pattern)
        assert_never(pattern)

    def _state(self, guard: Formula, part: int) -> int:
        if self._is_full():
            raise TooLargeError(f"more than {MAX_STATES:,} states")
        self.guards.append(guard)
        self.parts.append(part)
        self.follows.append(set())
        return len(self.guards) - 1

    def _link(self, sources: Iterable[int], targets: list[int]) -> None:
        for source in sources:
            self._transitions += len(targets)
            if self._transitions > MAX_TRANSITIONS:
                raise TooLargeError(f"more than {MAX_TRANSITIONS:,} transitions")
            self.follows[source].update(targets)

    def _join(self, left: Fragment, right: Fragment) -> None:
        """Let `right` follow `left`, except in states that need the sentence's edge, which is never between tokens."""
        self._link((state for state, edge in left.last if not edge), [state for state, edge in right.first if not edge])

    def _concatenate(self, left: Fragment, right: Fragment) -> Fragment:
        self._join(left, right)
        first, last = left.first, right.last
        if passable := left.empty & {PLAIN, NEEDS_START}:
            first = first + [(state, edge or PLAIN not in passable) for state, edge in right.first]
        if passable := right.empty & {PLAIN, NEEDS_END}:
            last = last + [(state, edge or PLAIN not in passable) for state, edge in left.last]
        return Fragment(first, last, frozenset(one | other for one, other in product(left.empty, right.empty)))

    def _repetition(self, repetition: expressions.Repetition) -> Fragment:
        if repetition.maximum is None:
            tail, copies = self._add(repetition.pattern), repetition.minimum - 1
            self._join(tail, tail)
            tail = tail if repetition.minimum else tail.optional()
        else:
            tail, copies = _EMPTY, repetition.minimum
            for _ in range(repetition.maximum - repetition.minimum):
                tail = self._concatenate(self._add(repetition.pattern), tail).optional()
        for _ in range(copies):
            tail = self._concatenate(self._add(repetition.pattern), tail)
        return tail

    def _spelled_out(self, whole: strings.Strings, part: int) -> Fragment:
        """Add the states that match the strings as several tokens."""
        leaving: dict[strings.Strings, list[int]] = {}
        arriving: dict[strings.Strings, list[int]] = {}
        later_words: dict[strings.Strings, list[int]] = {}  # of a multiword token that leads to the node

        def state(guard: Formula) -> int:
            self._spelled_states += 1
            return self._state(guard, part)

        for source, target, token, multiword in strings.edges(whole):
            if token is not None:
                leaving.setdefault(source, []).append(new := state(token))
                arriving.setdefault(target, []).append(new)
            if multiword is not None and self._level == _ANY_TOKENS:
                if target not in later_words:
                    middle, last = later_words[target] = [
                        state(strings.word_of_multiword(is_last)) for is_last in (False, True)
                    ]
                    self._link([middle], [middle, last])
                    arriving.setdefault(target, []).append(last)
                leaving.setdefault(source, []).append(new := state(multiword))
                self._link([new], later_words[target])
        for node, states in arriving.items():
            self._link(states, leaving.get(node, []))
        ending = [(state, False) for node, states in arriving.items() if () in node for state in states]
        return Fragment([(state, False) for state in leaving.get(whole, [])], ending, frozenset())

    def _whole_span(self, span: expressions.WholeSpan) -> Fragment:
        if span.max_length is not None:
            tests = _length_tests(span, span.max_length)
            if self._max_lengths and span.written_length is not None:
                tests = tests[: max(span.written_length, self._max_lengths)]
                if len(tests) < span.split_length:
                    message = f"on the right of '-', a lexicon's entries match only up to {len(tests)} tokens here"
                    warn(message, hint="a tokenizer may split one into more; test each token instead: [not in NAME]")
            # That the later tokens lie in a span follows from the first. But where they do not, saying so ends these
            # states, and the lazy DFA need not remember the next twenty tokens. A complement cannot afford the test.
            is_long = len(tests) > _MAX_UNGUARDED_LENGTH and not self._max_lengths
            return self._by_length(tests, span.part, CoveredBy(span.source, COVERED) if is_long else TRUE)
        starts, ends = CoveredBy(span.source, STARTS), CoveredBy(span.source, ENDS)
        guards = all_of(starts, ends), all_of(starts, negation(ends)), negation(ends), ends
        only, opening, middle, closing = (self._state(guard, span.part) for guard in guards)
        self._link((opening, middle), [middle, closing])
        return Fragment([(only, False), (opening, False)], [(only, False), (closing, False)], frozenset())

    def _by_length(self, guards: list[Formula], part: int, later: Formula = TRUE) -> Fragment:
        """Add states that match n tokens if the first of them passes the n-th guard, and the others pass `later`."""
        heads = [self._state(guard, part) for guard in guards]
        remaining = [self._state(later, part) for _ in guards[1:]]
        for number, state in enumerate(remaining):
            self._link([heads[number + 1], *remaining[number + 1 : number + 2]], [state])
        return Fragment(
            [(head, False) for head in heads], [(state, False) for state in heads[:1] + remaining[:1]], frozenset()
        )

    def _product(self, pattern: expressions.Product) -> Fragment:
        if pattern.negated and isinstance(pattern.right, expressions.Union):
            # One at a time, each alternative may have a small complement.
            parts, half = pattern.right.parts, len(pattern.right.parts) // 2
            if not half:
                return self._product(replace(pattern, right=parts[0]))
            inner = replace(pattern, right=expressions.Union(parts[:half]))
            return self._product(replace(pattern, left=inner, right=expressions.Union(parts[half:])))
        operands = Positions(self._max_lengths, self._level)
        left = operands._add(pattern.left)
        right = operands._complement(pattern.right) if pattern.negated else operands._add(pattern.right)
        left_last, right_last = dict(left.last), dict(right.last)
        return self._explore(
            product(dict(left.first), dict(right.first)),
            lambda pair: strings.simplified(all_of(operands.guards[pair[0]], operands.guards[pair[1]])),
            lambda pair: product(sorted(operands.follows[pair[0]]), sorted(operands.follows[pair[1]])),
            lambda pair: pair[0] in left_last and pair[1] in right_last,
            pattern.part,
        )._replace(empty=left.empty & right.empty)

    def _complement(self, pattern: expressions.Pattern) -> Fragment:
        if isinstance(pattern, expressions.WholeSpan) and pattern.max_length is not None:
            shorter = self._by_length(list(map(negation, _length_tests(pattern, pattern.max_length))), 0)
            longer = self._add(expressions.Repetition(expressions.OneToken(TRUE, 0), pattern.max_length + 1, None))
            return _union([shorter, longer]).optional()
        inner = Positions(max(1, _MAX_LENGTHS_AT_ONCE // max(1, len(expressions.whole_spans(pattern)))), self._level)
        fragment = inner._add(pattern)
        last = dict(fragment.last).keys()

        endless = {state for state in last if inner.guards[state] == TRUE and state in inner.follows[state]}
        # After one of these, the pattern matches however the text goes on, so its complement cannot.
        hopeless = {state for state in last if not endless.isdisjoint(inner.follows[state])}

        @cache
        def subsets(candidates: frozenset[int]) -> list[tuple[Formula, frozenset[int]]]:
            """List each combination of the candidates' guards that a token may pass, with the states it enters."""
            states, found = sorted(candidates), []
            guards = list(dict.fromkeys(inner.guards[state] for state in states))
            for passed in _passable_together(guards):
                entered = frozenset(state for state in states if inner.guards[state] in passed)
                if hopeless.isdisjoint(entered):
                    guard = all_of(*(test if test in passed else negation(test) for test in guards))
                    found.append((strings.simplified(guard), entered))
            return found

        complement = self._explore(
            subsets(frozenset(dict(fragment.first))),
            lambda subset: subset[0],
            lambda subset: subsets(frozenset().union(*(inner.follows[state] for state in subset[1]))),
            lambda subset: last.isdisjoint(subset[1]),
            0,
        )
        return complement if fragment.empty else complement.optional()

    def _explore(
        self,
        starts: Iterable[_Key],
        guard_of: Callable[[_Key], Formula],
        successors: Callable[[_Key], Iterable[_Key]],
        is_last: Callable[[_Key], bool],
        part: int,
    ) -> Fragment:
        """Add a state for every key that can be reached from the starts."""
        numbers: dict[_Key, int | None] = {}
        queue: list[tuple[_Key, int]] = []

        def states(keys: Iterable[_Key]) -> list[int]:
            found = []
            for key in keys:
                if key not in numbers:
                    guard = guard_of(key)
                    numbers[key] = new = None if guard == FALSE else self._state(guard, part)
                    if new is not None:
                        queue.append((key, new))
                found.append(numbers[key])
            return [state for state in found if state is not None]

        first = states(starts)
        for key, state in queue:
            self._link([state], states(successors(key)))
        return Fragment(
            [(state, False) for state in first], [(state, False) for key, state in queue if is_last(key)], frozenset()
        )


def _passable_together(guards: list[Formula]) -> Iterable[Set[Formula]]:
    """Yield the sets of guards that one token may pass. It has one spelling, so most tests on that exclude the rest."""
    choices: list[list[tuple[Formula, ...]]] = []
    passed_by: dict[Hashable, dict[str, list[Formula]]] = {}
    for guard in guards:
        if atom := strings.spelling_test(guard):
            for value in sorted(atom.values):
                passed_by.setdefault(atom.attribute, {}).setdefault(value, []).append(guard)
        elif guard != TRUE:
            choices.append([(guard,), ()])
    if len(choices) > _MAX_TESTS_AT_ONCE:
        raise TooLargeError(f"more than {_MAX_TESTS_AT_ONCE} different tests on one token after '-'")
    spellings = [[*dict.fromkeys(map(tuple, by_value.values())), ()] for by_value in passed_by.values()]
    if prod(map(len, spellings)) > _MAX_SPELLINGS_AT_ONCE:
        raise TooLargeError(f"more than {_MAX_SPELLINGS_AT_ONCE} different spellings of one token after '-'")
    return ({TRUE}.union(*chosen) for chosen in product(*choices, *spellings))


def _length_tests(span: expressions.WholeSpan, max_length: int) -> list[Formula]:
    return [StartsSpan(span.source, length, max_length) for length in range(1, max_length + 1)]


def _union(fragments: list[Fragment]) -> Fragment:
    return Fragment(
        [item for fragment in fragments for item in fragment.first],
        [item for fragment in fragments for item in fragment.last],
        frozenset().union(*(fragment.empty for fragment in fragments)),
    )
