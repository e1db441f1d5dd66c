"""A short cut for large batches: most of what a phase asks of a token depends on its word type alone.

A type is a distinct form with its analysis. Each new type is probed once, as a sentence of one word,
and types that answer a phase's probes alike share a profile. A token then costs one lookup, however
many tests and lexicons there are, plus what only its place can tell: layers, contexts, longer entries.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from rulenerc import cache
from rulenerc.compiler.program import LONGEST_WHOLE_SPAN, Automaton, DecisionPhase, Probe, RulePhase, Source
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.match.resources import Resources
from rulenerc.match.values import JUDGES
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import Ints, Longs

FEWEST_TOKENS = 2000
FEWEST_PROBES = 5  # of a whole program; with fewer, probing each token is as cheap as finding its type
_PROFILE_BITS = 24
_BITS = {"cover": 3, "edge": 2, "regex": 1, "has": 1}
Prober = Callable[[Probe], NDArray[Any]]


class Field(NamedTuple):
    """Where a key holds what a token's place adds to a probe."""

    probe: int
    bit: int
    width: int


class Plan:
    """Parts a list of probes into those that word types answer and the others. A lexicon's are among both."""

    def __init__(self, probes: Sequence[Probe], resources: Resources) -> None:
        self.probes, self.fields = probes, list[Field]()
        self.by_word = [number for number, probe in enumerate(probes) if is_of_word(probe) or _is_of_lexicon(probe)]
        self.key = cache.digest(
            len(probes), [(number, _identity(probes[number], resources)) for number in self.by_word]
        )
        bit = _PROFILE_BITS
        for number, probe in enumerate(probes):
            if not is_of_word(probe):
                width = _width(probe, resources)
                bit += -bit % 64 if bit % 64 + width > 64 else 0
                self.fields.append(Field(number, bit, width))
                bit += width
        self.key_words = (bit + 63) // 64


def is_of_word(probe: Probe) -> bool:
    if probe.kind not in JUDGES:
        return False
    name = probe.subject.name
    return name not in ("size", "label") and not attributes.depends_on_context(name)


def _is_of_lexicon(probe: Probe) -> bool:
    return isinstance(probe.subject, Source) and probe.subject.kind == "lexicon"


def _identity(probe: Probe, resources: Resources) -> object:
    """The same in any grammar, so that profiles outlive an edit."""
    if probe.kind in JUDGES:
        return probe.key, probe.subject.name, resources.program.languages[probe.subject.language].key
    return probe.kind, resources.lexicons[probe.subject.number].key, probe.subject.label


def _width(probe: Probe, resources: Resources) -> int:
    if probe.kind == "lengths":
        return resources.lexicons[probe.subject.number].longest if _is_of_lexicon(probe) else LONGEST_WHOLE_SPAN
    if probe.kind in ("left", "right"):
        return len(probe.subject.pattern_bounds) - 1
    if probe.kind in ("set", "number"):
        return (len(probe.operand[0]) if probe.kind == "set" else 2 * len(probe.operand) + 1).bit_length() or 1
    return _BITS.get(probe.kind, 1)


class _Overview:
    """What a whole program asks of words."""

    def __init__(self, resources: Resources) -> None:
        lists = list(_probe_lists(resources.program.phases))
        probes = [probe for listed in lists for probe in listed]
        lexicons = sorted({probe.subject.number for probe in probes if _is_of_lexicon(probe)})
        columns = {attributes.column_of(probe.subject.name) for probe in probes if is_of_word(probe)}
        self.columns = sorted(columns.union(*(resources.lexicons[number].columns for number in lexicons)) | {"form"})
        self.pays = sum(is_of_word(probe) + 3 * _is_of_lexicon(probe) for probe in probes) >= FEWEST_PROBES
        self.openings = [
            Probe("opens", Source("lexicon", number)) for number in lexicons if resources.lexicons[number].longest > 1
        ]
        self.lists = set(map(id, (*lists, self.openings)))


def _probe_lists(parts: Iterable[object]) -> Iterator[Sequence[Probe]]:
    """Of these phases and automata, and of the automata that their probes run."""
    for part in parts:
        if isinstance(part, RulePhase):
            yield from _probe_lists([part.automaton])
        elif isinstance(part, Automaton | DecisionPhase):
            for probes in (part.probes, part.span_probes) if isinstance(part, DecisionPhase) else (part.probes,):
                yield probes
                yield from _probe_lists(probe.subject for probe in probes)


class WordTypes:
    """Of one batch. `prober` gives the long way to the classes of any tokens."""

    def __init__(self, tokens: Tokens, resources: Resources, prober: Callable[[Tokens], Prober]) -> None:
        self._tokens, self._resources, self._prober = tokens, resources, prober
        plans = resources.plans
        self._overview: _Overview = plans.get(id(_Overview)) or plans.setdefault(id(_Overview), _Overview(resources))
        self._phrases: dict[int, Spans] = {}
        self._opening: tuple[Ints, Ints] | None = None
        self._last_probed: tuple[bytes, Prober] | None = None
        if self._overview.pays:
            columns = [tokens.column(name) for name in self._overview.columns]
            home = tokens.column("form").vocabulary
            # Weak references, since the forms' own vocabulary keeps this one.
            key = "types", *((ref(column.vocabulary), column.derivation) for column in columns)
            self.vocabulary = home.kept(key, Vocabulary)
            self.codes = self.vocabulary.intern(Ranges.of_rows(np.column_stack([column.codes for column in columns])))

    def profiles(self, probes: Sequence[Probe]) -> Profiles | None:
        if not (self._overview.pays and probes and id(probes) in self._overview.lists):
            return None
        plans = self._resources.plans
        return Profiles(self, plans.get(id(probes)) or plans.setdefault(id(probes), Plan(probes, self._resources)))

    def prober(self, types: Ints) -> Prober:
        """Phases mostly meet the same new types one after another, and then share their lexicon lookups."""
        if self._last_probed is None or self._last_probed[0] != types.tobytes():
            names, tokens = self._overview.columns, self._tokens
            _, offsets, arena = self.vocabulary.table
            codes = arena[: offsets[types.max() + 1]].view(np.int32).reshape(-1, len(names))[types].T.copy()
            bounds = np.arange(len(types) + 1, dtype=np.int32)
            words = Tokens(bounds, bounds, lambda name: tokens.column(name)._replace(codes=codes[names.index(name)]))
            self._last_probed = types.tobytes(), self._prober(words)
        return self._last_probed[1]

    def phrases(self, lexicon: int) -> Spans:
        """The lexicon's entries of several words."""
        if lexicon not in self._phrases:
            numbers = [probe.subject.number for probe in self._overview.openings]
            self._phrases[lexicon] = Spans.none()
            if lexicon in numbers:
                starts, opens = self._opening = self._opening or self._find_openings()
                own = starts[opens[:, numbers.index(lexicon)] != 0]
                self._phrases[lexicon] = self._resources.lexicons[lexicon].find(self._tokens, own, fewest_words=2)
        return self._phrases[lexicon]

    def _find_openings(self) -> tuple[Ints, Ints]:
        profiles = self.profiles(self._overview.openings)
        assert profiles is not None
        numbers = profiles.numbers()
        starts = np.flatnonzero(
            profiles.classes(np.arange(numbers.max() + 1, dtype=np.int32)).any(axis=1).take(numbers)
        )
        return starts.astype(np.int32), profiles.classes(numbers[starts])


class Profiles(NamedTuple):
    types: WordTypes
    plan: Plan

    @property
    def store(self) -> Interner:
        return self.types.vocabulary.kept(("profiles", self.plan.key), Interner)

    def numbers(self, tokens: Ints | Longs | None = None) -> Ints:
        """The profile of each token, or of these."""
        codes = self.types.codes if tokens is None else self.types.codes.take(tokens)
        return self.types.vocabulary.memoized(self.plan.key, codes, self._probe)

    def _probe(self, types: Ints) -> Ints:
        classes, prober = np.zeros((len(types), len(self.plan.probes)), np.int32), self.types.prober(types)
        for number in self.plan.by_word:
            probe = self.plan.probes[number]
            classes[:, number] = prober(probe._replace(kind="cover") if probe.kind == "in" else probe)
        return self.store.intern(Ranges.of_rows(classes))

    def classes(self, numbers: Ints | Longs) -> Ints:
        """A row for each profile given, and a column for each probe; 0 where only a token's place can tell."""
        arena, width = self.store.table.arena, len(self.plan.probes)
        return arena[: len(arena) - len(arena) % (4 * width)].view(np.int32).reshape(-1, width).take(numbers, axis=0)

    def unpacked(self, keys: Longs) -> Longs:
        classes = self.classes(keys[:, 0] & ((1 << _PROFILE_BITS) - 1)).astype(np.int64)
        for number, bit, width in self.plan.fields:
            if width:
                classes[:, number] |= keys[:, bit // 64] >> bit % 64 & ((1 << width) - 1)
        return classes
