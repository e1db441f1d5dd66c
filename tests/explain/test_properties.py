"""Explanations against what `apply` finds, on generated grammars and texts."""

from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from reference.generated_grammars import FOCUSES, trials
from reference.generated_texts import as_tokens, write_files

from rulenerc.compiler.program import SpanSource
from rulenerc.diagnostics import RulenercError
from rulenerc.explain.decisions import DecisionExplainer, _PathReader
from rulenerc.explain.rules import RuleExplainer
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer
from rulenerc.syntax.printer import print_grammar
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import SentenceReport, reason_lines
from rulenerc.workbench.passages import entities_within, sentence_bounds


def check(trial, choose):
    with TemporaryDirectory() as folder:
        write_files(Path(folder), trial.files)
        path, text, tokens = Path(folder, "trial.grammar"), print_grammar(trial.grammar), as_tokens(trial.text)
        try:
            applied, draft = Recognizer.from_text(text, path).run(tokens), Draft(path, text)
        except RulenercError as raised:
            assume("needs more than" not in str(raised))  # a generated grammar can pass the limits
            raise
        for sentence, (first, last) in enumerate(pairwise(tokens.sentences.tolist())):
            explainer, result = draft.explainer(tokens, sentence), applied.result
            explained = explainer.entities()
            assert [entity[:3] for entity in explained] == entities_within(result.spans, first, last)
            own = result.spans.origin[(result.spans.start >= first) & (result.spans.start < last)]
            assert [entity.origin for entity in explained] == [[*result.origins, None][origin] for origin in own]
            assert all(phase.details for entity in explained for phase in entity.phases)
            start = choose(0, last - first - 1)
            for reason in explainer.why_not(start, choose(start + 1, last - first)):
                assert list(reason_lines(reason, unfold=True))
            document = int(tokens.documents[tokens.documents <= first][-1])
            for number, phase in enumerate(applied.program.phases):
                at_work = explainer.phase(number)
                if isinstance(at_work, RuleExplainer):
                    check_rules(at_work, applied.chosen_matches(phase), first, last, document)
                elif isinstance(at_work, DecisionExplainer):
                    check_decisions(at_work, applied, number, first, last, document)


def check_rules(explainer, chosen, first, last, document):
    """A rule is called chosen exactly where it is, and wherever it proposes nothing a failed test is named."""
    chosen = {(start, end, int(rule)) for start, end, rule in chosen.triples()}
    proposed = {(start + document, end + document, int(rule)) for start, end, rule in explainer.candidates.triples()}
    for rule in range(len(explainer.rules)):
        for start in range(first, last):
            for end in range(start + 1, min(last, start + 4) + 1):
                attempt, match = explainer.attempt(rule, start - document, end - document), (start, end, rule)
                assert attempt.fate == ("chosen" if match in chosen else "lost" if match in proposed else "failed")
                assert (attempt.fate == "failed") == any(detail.holds is False for detail in attempt.reason.details)


def check_decisions(explainer, applied, number, first, last, document):
    phase = applied.program.phases[number]
    decisions = [explainer.decision(row) for row in explainer.rows(first - document, last - document)]
    if phase.over is None:
        assert [decision.label for decision in decisions] == applied.tags(phase).texts()[first:last]
    else:
        layer = entities_within(applied.spans(SpanSource("layer", number)), first, last)
        shift = first - document
        assert {(own.start - shift, own.end - shift, own.label) for own in decisions if own.reason.holds} == set(layer)


@pytest.fixture
def conditions_agree_with_the_trail(monkeypatch):
    """The values shown for a condition must lead to the branch that the matcher took."""
    original, read = _PathReader._branch, _PathReader.read

    def branch(self, keyword, node, holds, word):
        assert self._conditions.condition(node.condition, self._subject._replace(follow=False), word).holds == holds
        return original(self, keyword, node, holds, word)

    def read_all(self, body, visits):
        reasons = read(self, body, visits)
        assert not self._visits
        return reasons

    monkeypatch.setattr(_PathReader, "_branch", branch)
    monkeypatch.setattr(_PathReader, "read", read_all)


@pytest.mark.parametrize("focus", FOCUSES)
@settings(max_examples=settings().max_examples // 8, phases=[Phase.generate])  # shrinking takes minutes
@given(data=st.data())
def test_explanations_agree_with_apply(focus, conditions_agree_with_the_trail, data):
    check(data.draw(trials(focus)), lambda low, high: data.draw(st.integers(low, high)))


@pytest.mark.parametrize(("grammar", "corpus"), [("eu/eihera", "eu/train.conllu"), ("en/newswire", "en/train.conllu")])
def test_explanations_agree_with_apply_on_real_text(shared, conditions_agree_with_the_trail, grammar, corpus):
    """Here the matcher takes the short cuts that it keeps for large batches."""
    draft, tokens = Draft.load(grammar), read_corpus(shared / "corpora" / corpus).tokens
    applied = Recognizer.load(grammar).run(tokens).result.spans
    for sentence in tokens.sentence_of()[applied.start[:: applied.size // 3]].tolist():
        report = SentenceReport.of(draft, tokens, sentence)
        assert report.found == entities_within(applied, *sentence_bounds(tokens, sentence))
        assert len(report.everything()) >= len(report.found) > 0
