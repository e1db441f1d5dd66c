"""Explains a phase that combines layers, by what each voter has at some words."""

from __future__ import annotations

from collections.abc import Iterator

from rulenerc.compiler.program import CombinedPhase, CombineMethod
from rulenerc.compiler.sources import PhaseSource
from rulenerc.explain.reason import Reason
from rulenerc.explain.sentence import SentenceView, with_bounds
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_name
from rulenerc.syntax.printer import print_line


class VoteExplainer:
    """Explains one phase of votes or precedences in one sentence."""

    def __init__(self, view: SentenceView, phase: CombinedPhase, source: PhaseSource) -> None:
        self._view, self._phase = view, phase
        self._lines = [item for item in source.node.body if isinstance(item, tree.Combine)]

    def ballots(self, start: int, end: int, follow: bool = False) -> Iterator[Reason]:
        """Explain each line of the phase at these words. With `follow`, the voters' spans become dependencies."""
        view, phase = self._view, self._phase
        for line in self._lines:
            ballot = phase.types if line.aspect == "types" and phase.types else phase.boundaries
            votes, total = [], 0.0
            for node, voter in zip(line.voters, ballot.voters, strict=True):
                near = view.overlapping(voter.source, start, end)
                exact = with_bounds(near, start, end)
                view.provenance(voter.source, exact, follow)
                text = f"has {view.listed(exact if exact.size else near) or 'nothing here'}"
                if exact.size and ballot.method is CombineMethod.VOTE:
                    weight = dict(voter.label_weights).get(exact.labels[exact.label[0]], voter.weight)
                    text, total = f"{text}, with weight {weight:g}", total + weight
                votes.append(Reason(print_name(node.source), text, bool(exact.size)))
            if ballot.method is CombineMethod.PRECEDENCE:
                text = "the first layer with a span here decides"
            elif line.aspect == "types":
                text = "the label with the highest total weight wins"
            else:
                half = sum(voter.weight for voter in ballot.voters) / 2
                text = f"these boundaries get a weight of {total:g}, and need more than {half:g}"
            yield Reason(print_line(line), text, None, line.at, tuple(votes))
