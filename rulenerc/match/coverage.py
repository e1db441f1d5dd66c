"""Notices what a grammar tests and a corpus lacks, and whether any rule could match without it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from rulenerc.compiler.program import NONE, Automaton, CombinedPhase, DecisionPhase, Probe, Program, Source
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT, EMPTY, Tokens
from rulenerc.corpus.language import Language
from rulenerc.diagnostics import Diagnostic
from rulenerc.match.gates import possible_guards
from rulenerc.match.values import JUDGES


class Coverage:
    """Watches the batches of a run. Threads may share it, since its sets only shrink."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._empty = {column for column, _ in program.tested_columns} - {"form"}
        self._absent = {feature for feature, _ in program.tested_features}
        self._any_tokens = False

    def observe(self, tokens: Tokens) -> None:
        self._any_tokens |= tokens.size > 0
        for name in tuple(self._empty):
            if tokens.column(name).judged("filled", lambda values: [value != EMPTY for value in values]).any():
                self._empty.discard(name)
        for name in tuple(self._absent):
            column = attributes.attribute(tokens, name, Language())
            if column.judged("present", lambda values: [value != ABSENT for value in values]).any():
                self._absent.discard(name)

    def diagnostics(self, each_feature: bool = False) -> list[Diagnostic]:
        """A short text lacks many features, so by default they are named only if it has none of those tested."""
        if not self._any_tokens:
            return []
        hopeless = bool(self._empty) and not _Prospects(self._program, self._empty).possible(
            Source("layer", self._program.result)
        )
        found = [
            Diagnostic(
                f"the grammar tests the {column.upper()} column, which is empty throughout the input"
                + ("; no rule can match without it" if hopeless else ""),
                at._replace(column=0), "tag its words with --tagger udpipe:FILE, or map its own tags with --tagset",
                severity="error" if hopeless else "warning",
            )
            for column, at in self._program.tested_columns
            if column in self._empty
        ]  # fmt: skip
        if not each_feature and len(self._absent) < len(self._program.tested_features):
            return found
        return found + [
            Diagnostic(f"no token of the input has the feature {feature}", at._replace(column=0), severity="warning")
            for feature, at in self._program.tested_features
            if feature in self._absent and "feats" not in self._empty
        ]


class _Prospects:
    """Three-valued logic: a test on an empty column has a known verdict, and any other may go either way."""

    def __init__(self, program: Program, empty: Collection[str]) -> None:
        self._program, self._empty = program, empty
        self._blank = Tokens.of_texts({}, [0, 1])
        self._known: dict[Source, bool] = {}

    def possible(self, source: Source) -> bool:
        if source not in self._known:
            self._known[source] = self._possible(source)
        return self._known[source]

    def _possible(self, source: Source) -> bool:
        if source.kind == "lexicon":
            return self._program.lexicons[source.number].declared.by != "lemma" or "lemma" not in self._empty
        if source.kind == "memory":
            return self.possible(self._program.memories[source.number].source)
        if source.kind != "layer":
            return True
        phase = self._program.phases[source.number]
        if isinstance(phase, DecisionPhase):
            return phase.over is None or self.possible(phase.over)
        if isinstance(phase, CombinedPhase):
            return any(self.possible(voter.source) for voter in phase.boundaries.voters)
        matching = self._matching(phase.automaton)
        return any(phase.rules[rule].outcomes for rule in matching) or any(
            self.possible(keep.source) for keep in phase.keeps
        )

    def _matching(self, automaton: Automaton) -> set[int]:
        can_pass = self._possible_guards(automaton)
        entered = [can_pass[guard] for guard in automaton.guard.tolist()]
        queue = [
            state for state in automaton.firsts.tolist() if entered[state] and can_pass[automaton.first_guard[state]]
        ]
        reached = set(queue)
        for state in queue:
            follows = automaton.follows[automaton.follow_bounds[state] : automaton.follow_bounds[state + 1]].tolist()
            new = [target for target in follows if entered[target] and target not in reached]
            reached.update(new)
            queue += new
        last = automaton.last_guard
        return {int(automaton.pattern[state]) for state in reached if last[state] != NONE and can_pass[last[state]]}

    def _possible_guards(self, automaton: Automaton) -> list[bool]:
        classes = [self._fixed_class(probe) for probe in automaton.probes]
        contexts = [
            self._matching(probe.subject) if probe.kind in ("left", "right") else None for probe in automaton.probes
        ]

        def test(operation: str, probe: int, wanted: Sequence[int]) -> bool | None:
            if operation == "classes":
                return None if classes[probe] is None else classes[probe] in wanted
            matching = contexts[probe]
            return False if classes[probe] == 0 or (matching is not None and wanted[0] not in matching) else None

        return possible_guards(automaton, test)

    def _fixed_class(self, probe: Probe) -> int | None:
        if probe.kind in ("cover", "lengths"):
            return None if self.possible(probe.subject) else 0
        if probe.kind in JUDGES and attributes.column_of(probe.subject.name) in self._empty:
            blank = attributes.attribute(self._blank, probe.subject.name, Language())
            return int(blank.judged(probe.key, JUDGES[probe.kind](probe))[0])
        return None
