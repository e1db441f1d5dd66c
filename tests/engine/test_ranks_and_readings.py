"""What users are shown of verdicts and of first readings: scores and explanations."""

from pathlib import Path

from reference.generated_texts import as_tokens
from reference.text import Reading, Text, Word

from rulenerc import Recognizer
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import reason_lines

WITH_VERDICT = """\
phase candidates: all
    rule name: [capitalized]+ -> NAME
phase learned over @candidates: best
    if span.size = 2: ORG
    PER += 3
"""


def why_not(grammar, words, start, end):
    reasons = Draft(Path("a.grammar"), grammar).explainer(as_tokens(Text([[words]])), 0).why_not(start, end)
    return "\n".join(str(line) for reason in reasons for line in reason_lines(reason, unfold=True))


def test_a_verdict_that_outranks_higher_scores_still_scores_one():
    found = Recognizer.from_text(WITH_VERDICT).tag(["Tom", "Harlan", "and", "Ana"])
    assert [(entity.start, entity.end, entity.score) for entity in found] == [(0, 2, 1.0), (3, 4, 3.0)]


def test_an_explanation_says_that_a_verdict_won():
    text = why_not(WITH_VERDICT, [Word(form, (Reading(),)) for form in ("Tom", "Harlan")], 0, 1)
    assert "loses to [Tom Harlan]ORG, which got its label directly, without a weight" in text


def test_an_explanation_judges_only_the_first_reading_and_says_so():
    word = Word("run", (Reading(upos="VERB"), Reading(upos="NOUN")))
    text = why_not("readings first\nphase p\n    rule r: [upos = NOUN] -> X", [word], 0, 1)
    assert "sees only first readings" in text
    assert "upos is VERB" in text
