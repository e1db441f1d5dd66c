import pytest

from rulenerc.studio.views.why import answer_first
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import SentenceReport, reason_lines

WORDS = ["He", "left", "London", "on", "Monday", "with", "gold", "."]
ON_TOP = """use "en" as builtin
phase metals
    rule metal: "gold" -> METAL
phase merged
    precedence @metals, @builtin
"""
OWN = """phase names
    rule name: [capitalized] -> NE
phase places over names
    if span matches ("London"): LOC
    else: reject
phase last
    keep @places
"""


@pytest.mark.parametrize(
    ("grammar", "word", "answer", "phase"),
    [
        ('use "en"\n', "Monday", "is not an entity", "typed"),
        ('use "en"\n', "London", "[London]LOC", "learned"),
        (ON_TOP, "Monday", "is not an entity", "typed"),
        (ON_TOP, "London", "[London]LOC", "learned"),
        (ON_TOP, "gold", "[gold]METAL", "metals"),
        (OWN, "Monday", "is not an entity", "places"),
        (OWN, "London", "[London]LOC", "places"),
    ],
)
def test_the_deciding_phase_follows_the_answer(open_session, project, grammar, word, answer, phase):
    (project / "a.iob2").write_text("".join(f"{form}\tO\n" for form in WORDS))
    draft, start = Draft(project / "g.grammar", grammar), WORDS.index(word)
    report = SentenceReport(draft, open_session("a.iob2").corpus.tokens, 0, None)
    first, deciding, *rest = answer_first(report, start, start + 1)
    assert answer in first.text and not first.details
    assert deciding.code.split()[1] == phase and not deciding.folded
    assert ("is rejected" in "".join(reason_lines(deciding))) == (word == "Monday")
    assert all(reason.folded for reason in rest)
