"""The reasons that the engine gives on request: traces of decisions, and the losses of candidates."""

from pathlib import Path

import numpy as np
import pytest

from rulenerc import Recognizer
from rulenerc.compiler.modules import compile_with_sources
from rulenerc.compiler.program import Policy
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.inspection import BranchTested, Criterion, Iteration, Loss, Resolution
from rulenerc.syntax.expressions import print_test

TOKENS = Tokens.of_texts({"form": ["bank", "of", "Orio", "closed"]}, [0, 4])


def events_of(statements):
    sources = compile_with_sources(Path("a.grammar"), f"phase p over @input\n{statements}")
    (phase,), (source,) = sources.program.phases, sources.phases
    inspector = Recognizer(sources.program).run(TOKENS).inspect(phase)
    return inspector.trace(phase, source.source_map, Spans.of([(0, 3, "NE")])).events(0)


def nested(outcome):
    return [outcome.holds, *map(nested, outcome.parts)] if outcome.parts else (print_test(outcome.test), outcome.holds)


def test_a_trace_has_the_outcome_of_each_part_that_was_evaluated():
    first, second, verdict = events_of(
        "    if span.size = 1 and word(1)[lower = bank]: PER\n"
        "    elif (span.size = 2 or not before(1)[] or span.size = 3) and word(any)[capitalized]: ORG\n"
        "    else: LOC\n"
    )
    assert nested(first.outcome) == [False, ("span.size = 1", False)]
    either = [True, ("span.size = 2", False), [True, ("before(1)[]", False)]]
    assert nested(second.outcome) == [True, either, ("word(any)[capitalized]", True)]
    assert second.outcome.parts[1].last_token == 2
    assert verdict.node.label == "ORG"


def test_a_trace_names_the_words_of_a_loop_and_the_rows_of_a_table():
    events = events_of(
        '    for w in span after last [form = "bank"]:\n'
        "        if w[capitalized]: LOC += 1\n"
        "    score by after(1).form:\n"
        '        "opened": LOC +1\n'
        "        else: ORG +1\n"
    )
    assert [event.loop_token for event in events if isinstance(event, Iteration)] == [1, 2]
    tested = [(event.loop_token, event.outcome.holds) for event in events if isinstance(event, BranchTested)]
    assert tested == [(1, False), (2, True)]
    assert events[-1].table_row.at.line == 6


@pytest.mark.parametrize(
    ("policy", "bounds", "scores", "expected"),
    [
        ("longest", [(1, 4), (0, 2)], [2, 1], Loss(1, Criterion.EARLIER, 1)),
        ("longest", [(0, 1), (0, 2)], [2, 1], Loss(1, Criterion.LONGER, 1)),
        ("longest", [(0, 2), (0, 2)], [1, 2], Loss(1, Criterion.BETTER_RANK, 2)),
        ("shortest", [(0, 2), (0, 1)], [2, 1], Loss(1, Criterion.SHORTER, 1)),
        ("first", [(0, 2), (0, 1)], [1, 2], Loss(1, Criterion.BETTER_RANK, 2)),
        ("first", [(0, 1), (0, 2)], [1, 1], Loss(1, Criterion.LONGER, 1)),
        ("widest", [(0, 2), (0, 1), (1, 4)], [1, 1, 1], Loss(2, Criterion.LONGER, 1)),
        ("best", [(0, 3), (0, 1), (1, 3)], [4, 2, 3], Loss(1, Criterion.HEAVIER, 5)),
        ("best", [(0, 3)], [-1], Loss(-1, Criterion.NEGATIVE_WEIGHT, 0)),
        ("all", [(0, 1), (0, 2)], [1, 2], None),
    ],
)
def test_a_loss_names_the_winner_and_the_criterion(policy, bounds, scores, expected):
    spans = Spans.of((start, end, "X") for start, end in bounds)._replace(score=np.array(scores, float))
    assert Resolution(spans, -spans.score, Policy(policy), TOKENS).loss(0) == expected
