"""The two things that a grammar can read about a text: sources of spans, and attributes of tokens."""

from enum import StrEnum

from rulenerc.tuples import NamedTuple

NONE = -1  # stands for a missing number


class SourceKind(StrEnum):
    """Where spans come from."""

    LEXICON = "lexicon"
    LAYER = "layer"  # the output of a phase
    MEMORY = "memory"
    INPUT = "input"  # the corpus's own entities


class SpanSource(NamedTuple):
    """A source of spans, perhaps limited to one label: `@first.PER` is `SpanSource(SourceKind.LAYER, 0, "PER")`."""

    kind: SourceKind
    number: int = 0  # among the program's lexicons, phases or memories
    label: str | None = None

    def unlabelled(self) -> "SpanSource":
        """Return the same source with all its labels."""
        return self if self.label is None else SpanSource(self.kind, self.number)


class Attribute(NamedTuple):
    """An attribute of a token, such as `lemma` or `Case`, or the `size` or `label` of a span."""

    name: str
    language: int = 0  # gives the lower case and the endings
    lexicons: tuple[tuple[str, int], ...] = ()  # the names and numbers of those that `gaz` looks at

    def limit_lexicons(self, count: int) -> "Attribute":
        """Return the attribute as it was when only the first `count` lexicons had been declared."""
        return self._replace(lexicons=tuple((name, number) for name, number in self.lexicons if number < count))
