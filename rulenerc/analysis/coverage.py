"""Notices what a grammar tests and a corpus lacks, and whether any rule could match without it.

`Coverage` judges one input, which may come in many batches. `CoverageMonitor` serves a recognizer that is called
again and again, often with a single sentence, and must be very cheap.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from rulenerc.compiler.program import Program, ValueProbe, ValueSetProbe
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT, EMPTY, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.diagnostics import Diagnostic, RulenercError, warn
from rulenerc.formats.preprocess.tagset import UPOS

# A sentence may well have no features. A text of this many tokens has some, if it was analysed at all.
MIN_TOKENS_FOR_FEATURES = 500
_MAX_TAGS_SHOWN = 4
_TAGS_SAMPLED = 200
_MAX_FOREIGN_SHARE = 0.1
_HINT = "add it with --tagger udpipe:FILE, or convert the input's tags with --tagset; in Python, set it on each Token"
_SYNTAX_HINT = "use parsed text, or a --tagger whose model has a parser; in Python, set it on each Token"
_COLUMN_HINTS = {"head": _SYNTAX_HINT, "deprel": _SYNTAX_HINT, "misc": "use CoNLL-U input, where it is the last column"}

# What a Coverage has seen, in values that JSON can hold: its size, empty columns, absent features and UPOS counts.
Findings = tuple[int, list[str], list[str], dict[str, int]]


class Coverage:
    """Records which of the columns and features that a program tests one input has. Threads may share it.

    A text lacks many features, so they are named only if it has none of those tested, unless `each_feature` is set.
    """

    def __init__(self, program: Program, each_feature: bool = False) -> None:
        self._program, self._each_feature = program, each_feature
        self._empty = {column for column, _ in program.tested_columns} - {"form"}
        self._absent = {feature for feature, _ in program.tested_features}
        self._tests_upos = "upos" in self._empty
        self._tags = Counter[str]()  # an estimate, so it needs no lock, which a fork could leave held
        self.size = 0

    @property
    def has_features(self) -> bool:
        """Whether the input is known to have as many features as it needs."""
        return not self._absent and "feats" not in self._empty

    @property
    def doubtful_columns(self) -> set[str]:
        """The tested columns that are empty so far, and UPOS if it holds other tags than UD's."""
        return self._empty | ({"upos"} if self._foreign_tags() else set())

    def observe(self, tokens: Tokens) -> None:
        """Record the next batch of the input."""
        self.size += tokens.size
        for name in tuple(self._empty):
            if _is_filled(tokens, name):
                self._empty.discard(name)
        if "feats" not in self._empty:
            self._observe_features(tokens)
        if self._tests_upos and tokens.size:
            self._sample_tags(tokens)

    def _observe_features(self, tokens: Tokens) -> None:
        for name in tuple(self._absent):
            column = attributes.attribute(tokens, name, Language())
            if column.judged("present", lambda values: [value != ABSENT for value in values]).any():
                self._absent.discard(name)
                if not self._each_feature:
                    self._absent.clear()
                    break

    def _sample_tags(self, tokens: Tokens) -> None:
        """Sample every batch, since a corpus may change its tags midway. Reading all tags would slow the run."""
        count = min(tokens.size, _TAGS_SAMPLED)
        sample = tokens.words_at(np.arange(count) * tokens.size // count).column("upos").texts()
        self._tags.update({tag: times * tokens.size // count for tag, times in Counter(sample).items()})

    def _foreign_tags(self) -> list[str]:
        """List the tags that UD lacks, the most frequent first, if they are too many to be mistakes."""
        foreign = [tag for tag, _ in self._tags.most_common() if tag not in UPOS and tag != EMPTY]
        tagged = self._tags.total() - self._tags[EMPTY]
        return foreign if sum(map(self._tags.__getitem__, foreign)) > _MAX_FOREIGN_SHARE * tagged else []

    def findings(self) -> Findings:
        """Return what has been observed, for the `include` of a coverage in another process."""
        return self.size, sorted(self._empty), sorted(self._absent), dict(self._tags)

    def include(self, findings: Findings) -> None:
        """Add what was found elsewhere in another part of the same input."""
        size, empty, absent, tags = findings
        self.size += size
        self._empty.intersection_update(empty)
        self._absent.intersection_update(absent)
        self._tags.update(tags)

    def diagnostics(self, features: bool = True) -> list[Diagnostic]:
        """List what the input lacks. It is an error if no rule can match. `features` can leave FEATS unjudged."""
        if not self.size:
            return []
        program, empty = self._program, self._empty - (set() if features else {"feats"})
        is_fatal = bool(empty) and not _can_find_anything(program, empty)
        found = [
            Diagnostic(
                f"the grammar tests the {column.upper()} column, which is empty in the whole input"
                + ("; no rule can match without it" if is_fatal else ""),
                at._replace(column=0), _COLUMN_HINTS.get(column, _HINT),
                severity="error" if is_fatal else "warning",
            )
            for column, at in program.tested_columns
            if column in empty
        ]  # fmt: skip
        if (foreign := self._foreign_tags()[:_MAX_TAGS_SHOWN]) and _tests_only_universal_tags(program):
            message = "the grammar tests the UPOS tags of Universal Dependencies, and the input has others, such as "
            at, hint = dict(program.tested_columns)["upos"], "convert them with --tagset FILE.yaml"
            found.append(Diagnostic(message + ", ".join(foreign), at._replace(column=0), hint, "", "warning"))
        return found + [
            Diagnostic(
                f"no token of the input has the feature {feature}",
                at._replace(column=0),
                "" if _is_universal(feature) else f"if it is in the MISC column, test misc.{feature}",
                severity="warning",
            )
            for feature, at in program.tested_features
            if features and feature in self._absent and "feats" not in self._empty
        ]

    def conclude(self, refuse: bool) -> list[Diagnostic]:
        """Warn of what the input lacks, and return the warnings. With `refuse`, raise if no rule can match."""
        found = self.diagnostics()
        if refuse and any(problem.severity == "error" for problem in found):
            raise RulenercError(*found)
        for problem in found:
            warn(problem.message, problem.at, problem.hint)
        return [problem._replace(severity="warning") for problem in found]


class CoverageMonitor:
    """Warns of each thing that the inputs of a recognizer's calls lack, once.

    Every word has a lemma and tags, so each call is judged on those by itself. Features are judged on the first short
    calls together, and on each long one.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._columns = tuple({column for column, _ in program.tested_columns} - {"form", "feats"})
        self._tests_features = any(column == "feats" for column, _ in program.tested_columns)
        self._first_calls = Coverage(program) if self._tests_features else None
        self._reported: set[str] = set()

    def check(self, tokens: Tokens, texts: Mapping[str, Sequence[str]] | None = None) -> None:
        """Warn of what one call's input lacks. With `texts`, its columns as strings, the first word mostly suffices."""
        if tokens.size >= MIN_TOKENS_FOR_FEATURES:
            self._judge(tokens, features=True)
            return
        for name in self._columns:
            if not (texts and (texts[name][0] in UPOS if name == "upos" else texts[name][0] != EMPTY)):
                self._judge(tokens, features=False)
                break
        if (pooled := self._first_calls) is not None and tokens.size:
            pooled.observe(tokens)
            if pooled.has_features:
                self._first_calls = None
            elif pooled.size >= MIN_TOKENS_FOR_FEATURES or _is_bare(tokens):
                self._report(pooled.diagnostics())
                self._first_calls = None

    def _judge(self, tokens: Tokens, features: bool) -> None:
        coverage = Coverage(self._program if features else self._program._replace(tested_features=()))
        coverage.observe(tokens)
        self._report(coverage.diagnostics(features))
        if tokens.size:
            self._columns = tuple(name for name in self._columns if name not in coverage.doubtful_columns)

    def _report(self, problems: list[Diagnostic]) -> None:
        for problem in problems:
            if (subject := problem.message.partition(",")[0]) not in self._reported:
                warn(problem.message, problem.at, problem.hint)
                self._reported.add(subject)


def _is_universal(feature: str) -> bool:
    return attributes.feature_name(feature) in UD_FEATURES


def _is_filled(tokens: Tokens, column: str) -> bool:
    return bool(tokens.column(column).judged("filled", lambda values: [value != EMPTY for value in values]).any())


def _is_bare(tokens: Tokens) -> bool:
    """Tell whether the words have no analysis at all, so that their lack of features is no accident."""
    return not any(_is_filled(tokens, column) for column in ("lemma", "upos", "xpos", "feats"))


def _can_find_anything(program: Program, empty_columns: Collection[str]) -> bool:
    from rulenerc.analysis.feasibility import can_find_anything  # few runs need it, and every run imports this module

    return can_find_anything(program, empty_columns)


def _tests_only_universal_tags(program: Program) -> bool:
    """Tell whether the grammar expects UD's tags. It may instead be written for a corpus's own, and name those."""
    from rulenerc.analysis.feasibility import all_probes

    probes = [
        probe for probe in all_probes(program) if isinstance(probe, ValueProbe) and probe.attribute.name == "upos"
    ]
    universal = {*UPOS, EMPTY}
    return bool(probes) and all(isinstance(probe, ValueSetProbe) and set(probe.values) <= universal for probe in probes)
