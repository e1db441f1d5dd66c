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
        """Return the options of an ensemble's base learner."""
        return WekaOptions(self.words[len(self._own) + 1 :])

    @property
    def _own(self) -> tuple[str, ...]:
        return self.words[: self.words.index("--")] if "--" in self.words else self.words

    def has(self, flag: str) -> bool:
        """Return whether a flag such as `-Q` was given."""
        return flag in self._own

    def number(self, flag: str, default: int) -> int:
        """Return the whole number that follows a flag, or the default."""
        found = re.search(rf"(?:^| ){flag} ([-+]?\d{{1,10}})(?: |$)", " ".join(self._own))
        return int(found[1]) if found else default


class Printout:
    """A cursor over the lines that are neither blank nor an underline. It keeps the binding's `line` up to date."""

    def __init__(self, lines: list[str], binding: Binding) -> None:
        self.binding = binding
        self._lines = [(number, line.rstrip(" \t")) for number, line in enumerate(lines, 1) if line.strip("-= \t")]
        self._index = 0

    def peek(self) -> str:
        """Return the next line without surrounding spaces, or an empty string at the end."""
        if self._index == len(self._lines):
            return ""
        self.binding.line, line = self._lines[self._index]
        return line.strip(" \t")

    def take(self, missing: str = "it ends here") -> str:
        """Consume the next line. At the end, raise an error that says what is `missing`."""
        if not (line := self.peek()):
            raise self.binding.truncated(missing)
        self._index += 1
        return line

    def take_if(self, pattern: str) -> re.Match[str] | None:
        """Consume the next line if the whole of it matches, and return the match."""
        found = re.fullmatch(pattern, self.peek()) if self.peek() else None
        self._index += bool(found)
        return found

    def expect(self, pattern: str, expected: str) -> re.Match[str]:
        """Consume the next line, or raise an error that says what was `expected` if it does not match."""
        if found := self.take_if(pattern):
            return found
        raise self.binding.truncated(f"expected {expected}")

    def until(self, pattern: str, name: str) -> Iterator[str]:
        """Consume and yield the lines before the next one that matches. Errors call that line `name`."""
        closing = re.compile(pattern)
        while not closing.fullmatch(self.peek()):
            yield self.take(f"the line '{name}' that ends it is missing")
