"""What outlives a batch of tokens."""

from __future__ import annotations

from typing import Any

from rulenerc.compiler.program import Probe, Program
from rulenerc.corpus.columns import Column, Judge, ShortColumn
from rulenerc.lexicon.index import Lexicon, load_lexicon
from rulenerc.match.scanner import Scanner
from rulenerc.match.values import JUDGES
from rulenerc.native.kernel import Ints


class Resources:
    """Threads share lexicons, judges and plans, and borrow scanners."""

    def __init__(self, compiled: Program) -> None:
        self.program = compiled
        self.lexicons: list[Lexicon] = [
            load_lexicon(use.declared, compiled.languages[use.language]) for use in compiled.lexicons
        ]
        self.idle_scanners: list[dict[int, Scanner]] = []
        self.plans: dict[int, Any] = {}
        self._judges: dict[str, Judge] = {}

    def judged(self, probe: Probe, column: Column | ShortColumn) -> Ints:
        if probe.key not in self._judges:
            self._judges[probe.key] = JUDGES[probe.kind](probe)
        return column.judged(probe.key, self._judges[probe.key])
