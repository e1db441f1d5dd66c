"""Explanations against what `apply` finds, on generated grammars and texts."""

import re
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from reference.generated_grammars import FOCUSES, trials
from reference.generated_texts import as_tokens, write_files
from reference.policies import Match, choose, overlap

from rulenerc.compiler.program import DecisionPhase, RulePhase, SourceKind, SpanSource
from rulenerc.diagnostics import RulenercError
from rulenerc.explain.explainer import Explainer
from rulenerc.explain.sentence import quoted
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer
from rulenerc.syntax.printer import print_grammar
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import SentenceReport, reason_lines
from rulenerc.workbench.passages import entities_within, sentence_bounds

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.diagnostics.RulenercWarning")


def check(trial, draw):
    with TemporaryDirectory() as folder:
        write_files(Path(folder), trial.files)
        path, text, tokens = Path(folder, "trial.grammar"), print_grammar(trial.grammar), as_tokens(trial.text)
        try:
            applied, draft = Recognizer.from_text(text, path).run(tokens), Draft(path, text)
        except RulenercError as raised:
            assume("needs more than" not in str(raised))  # A generated grammar can pass the limits.
            raise
        for sentence, (first, last) in enumerate(pairwise(tokens.sentences.tolist())):
            explainer = Explainer(draft.sources, draft.recognizer.run_unchecked, tokens, sentence)
            explained, result = explainer.entities(), applied.result
            assert [entity[:3] for entity in explained] == entities_within(result.spans, first, last)
            origins = result.spans.origin[(result.spans.start >= first) & (result.spans.start < last)]
            assert [entity.origin for entity in explained] == [[*result.origins, None][origin] for origin in origins]
            assert all(phase.details for entity in explained for phase in entity.phases)
            start = draw(0, last - first - 1)
            check_why_not(explainer, applied, draft, (first, last), start, draw(start + 1, last - first))
            document = int(tokens.documents[tokens.documents <= first][-1])
            for number, phase in enumerate(applied.program.phases):
                if isinstance(phase, RulePhase):
                    check_rules(explainer.phase(number), applied, phase, first, last, document)
                elif isinstance(phase, DecisionPhase):
                    check_decisions(explainer.phase(number), applied, number, first, last, document)


def check_why_not(explainer, applied, draft, sentence, start, end):
    """Each phase that is needed has a line, which names the spans that it left at the words and is marked to match."""
    forms = applied.tokens.first_readings("form").texts()[slice(*sentence)]
    layers = sorted({source.number for source in draft.sources.needed() if source.kind is SourceKind.LAYER})
    for number, reason in zip(layers, explainer.why_not(start, end), strict=True):
        spans = entities_within(applied.spans(SpanSource(SourceKind.LAYER, number)), *sentence)
        near = [(first, last, label) for first, last, label in spans if first < end and last > start]
        left = dict.fromkeys(quoted(" ".join(forms[first:last]), label) for first, last, label in near)
        mark = "✓" if (start, end) in [span[:2] for span in near] else "✗"
        heading = next(reason_lines(reason))
        assert heading.startswith(f"{mark} phase {applied.program.phases[number].name} ")
        assert f"  finds {', '.join(left) or 'nothing here'}" in heading


def check_rules(explainer, applied, phase, first, last, document):
    """A rule is called chosen exactly where it is, a loss fits the policy, and a failure names a test that failed."""
    ranks = {rule.origin: rank for rank, rule in enumerate(phase.rules)}
    chosen, proposed = (
        {
            (start, end, ranks[origin]): Match(
                start, end, (ranks[origin],), weight, (), explainer.rules[ranks[origin]].name
            )
            for start, end, _, origin, weight in zip(*(column.tolist() for column in spans[:5]), strict=True)
        }
        for spans in (applied.chosen_matches(phase), applied.candidates(phase))
    )
    forms = applied.tokens.first_readings("form").texts()
    for rule in range(len(explainer.rules)):
        for start in range(first, last):
            for end in range(start + 1, min(last, start + 4) + 1):
                attempt, match = explainer.attempt(rule, start - document, end - document), (start, end, rule)
                assert attempt.status == ("chosen" if match in chosen else "lost" if match in proposed else "failed")
                assert (attempt.status == "failed") == any(detail.holds is False for detail in attempt.reason.details)
                if attempt.status == "lost":
                    names = {
                        own: f"“{' '.join(forms[own.start : own.end])}” of rule {own.rule}" for own in chosen.values()
                    }
                    check_loss(attempt.reason.text, phase.policy, proposed[match], names)


def check_decisions(explainer, applied, number, first, last, document):
    phase, forms = applied.program.phases[number], applied.tokens.first_readings("form").texts()
    decisions = [explainer.decision(row) for row in explainer.rows(first - document, last - document)]
    for decision in decisions:
        check_brackets(decision.reason)
    if phase.over is None:
        assert [decision.label for decision in decisions] == applied.tags(phase).texts()[first:last]
        return
    layer, shift = applied.spans(SpanSource(SourceKind.LAYER, number)), first - document
    winners = {(own.start - shift, own.end - shift, own.label) for own in decisions if own.reason.holds}
    assert winners == set(entities_within(layer, first, last))

    def as_match(start, end, score, origin):
        outranks = origin in phase.outranking
        return Match(start, end, (not outranks, 0 if outranks else -score), score, (), outranks=outranks)

    names = {
        as_match(start, end, score, origin): quoted(" ".join(forms[start:end]), label)
        for (start, end, label), score, origin in zip(layer.triples(), layer.score, layer.origin, strict=True)
    }
    subjects = applied.subjects(phase)
    origins = applied.decisions(phase, subjects).origin[(subjects.start >= first) & (subjects.start < last)]
    for own, origin in zip(decisions, origins, strict=True):
        if own.label and not own.reason.holds:
            loser = as_match(own.start + document, own.end + document, own.score, origin)
            check_loss(own.reason.text, phase.policy, loser, names)


def check_loss(text, policy, loser, winners):
    """The span that is named beat the loser under the reference's policy, and what is said of it is what decided.

    `winners` has the words that would name each chosen span.
    """
    rivals = [winner for winner in winners if overlap(winner, loser)]
    if "is below zero" in text:
        assert (policy, rivals) == ("best", [])
        assert loser.weight < 0
        return
    name, claim = re.search(r"loses to (.+), which (.+)", text).groups()
    if policy == "best":
        assert name in [winners[rival] for rival in rivals]
        if "outranks" in claim:
            assert not loser.outranks
            assert any(rival.outranks and winners[rival] == name for rival in rivals)
        else:
            assert claim.startswith("is in a set of matches with a higher total weight")
            total = sum(rival.weight for rival in rivals if rival.outranks == loser.outranks)
            assert total >= loser.weight - 1e-9
            assert float(re.search(r"(\S+) against", claim)[1].lstrip("(")) == pytest.approx(total, rel=1e-3)
        return
    winner = choose(policy, [*rivals, loser])[0]
    assert winner in rivals
    assert winners[winner] == name
    longer, same_start = winner.end - winner.start > loser.end - loser.start, winner.start == loser.start
    if claim.startswith("starts earlier"):
        assert winner.start < loser.start
        assert not (policy == "widest" and longer)
    elif claim.startswith("is longer"):
        assert longer
        assert policy == "widest" or same_start
        assert policy != "shortest"
        assert policy != "first" or winner.rank == loser.rank
    elif claim.startswith("is shorter"):
        assert (policy, same_start) == ("shortest", True)
        assert winner.end < loser.end
    else:
        assert same_start
        assert winner.end == loser.end or (policy == "first" and winner.rank < loser.rank)
        assert winner.rank <= loser.rank
        assert ("got its label directly" in claim) == (winner.outranks and not loser.outranks)
        assert ("scores higher" in claim) <= (winner.weight > loser.weight)


def check_brackets(reason):
    """The trace gives the outcome of `word(1)[…]`, and a scan that of the bracket below it. They must agree."""
    if re.fullmatch(r"(word|before|after)\(\w+\)\[[^\]]*\]", reason.code):
        assert all(detail.holds == reason.holds for detail in reason.details)
    for detail in reason.details:
        check_brackets(detail)


@pytest.mark.parametrize("focus", FOCUSES)
@settings(max_examples=settings().max_examples // 8, phases=[Phase.generate])  # shrinking takes minutes
@given(data=st.data())
def test_explanations_agree_with_apply(focus, data):
    check(data.draw(trials(focus)), lambda low, high: data.draw(st.integers(low, high)))


@pytest.mark.parametrize(("grammar", "corpus"), [("eu/eihera", "eu/train.conllu"), ("en/newswire", "en/train.conllu")])
def test_explanations_agree_with_apply_on_real_text(shared, grammar, corpus):
    """Here the matcher takes the fast paths that it keeps for large batches."""
    draft, tokens = Draft.load(grammar), read_corpus(shared / "corpora" / corpus).tokens
    applied = Recognizer.load(grammar).run(tokens).result.spans
    for sentence in tokens.sentence_of()[applied.start[:: applied.size // 3]].tolist():
        report = SentenceReport.of(draft, tokens, sentence)
        assert report.found == entities_within(applied, *sentence_bounds(tokens, sentence))
        assert len(report.everything()) >= len(report.found) > 0
