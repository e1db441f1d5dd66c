"""Steps through the text that Weka prints, and reads the options that it repeats above a model."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rulenerc.importers.binding import Binding


@dataclass(frozen=True)
class WekaOptions:
    """The words of an `Options:` or `Scheme:` line. Those after `--` are for the base learner."""

    words: tuple[str, ...] = ()

    @property
    def base(self) -> WekaOptions:
        return WekaOptions(self.words[len(self._own) + 1 :])

    @property
    def _own(self) -> tuple[str, ...]:
        return self.words[: self.words.index("--")] if "--" in self.words else self.words

    def has(self, flag: str) -> bool:
        return flag in self._own

    def number(self, flag: str, default: int) -> int:
        found = re.search(rf"(?:^| ){flag} ([-+]?\d{{1,10}})(?: |$)", " ".join(self._own))
        return int(found[1]) if found else default


class Printout:
    """A cursor over the lines that are neither blank nor an underline. It keeps the binding at its line."""

    def __init__(self, lines: list[str], binding: Binding) -> None:
        self.binding = binding
        self._lines = [(number, line.rstrip(" \t")) for number, line in enumerate(lines, 1) if line.strip("-= \t")]
        self._place = 0

    def peek(self) -> str:
        """The next line without its margins, or nothing at the end."""
        if self._place == len(self._lines):
            return ""
        self.binding.line, line = self._lines[self._place]
        return line.strip(" \t")

    def take(self, missing: str = "it ends here") -> str:
        if not (line := self.peek()):
            raise self.binding.cut_short(missing)
        self._place += 1
        return line

    def take_if(self, pattern: str) -> re.Match[str] | None:
        found = re.fullmatch(pattern, self.peek()) if self.peek() else None
        self._place += bool(found)
        return found

    def expect(self, pattern: str, expected: str) -> re.Match[str]:
        if found := self.take_if(pattern):
            return found
        raise self.binding.cut_short(f"expected {expected}")

    def until(self, pattern: str, name: str) -> Iterator[str]:
        """The lines before the next one that matches, which is left to be taken."""
        closing = re.compile(pattern)
        while not closing.fullmatch(self.peek()):
            yield self.take(f"the line '{name}' that ends it is missing")
