from random import Random

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.evaluation import evaluate
from rulenerc.evaluate.report import evaluation_json, evaluation_text


def test_a_report_lists_pairs_instead_of_a_huge_matrix():
    count = 500
    tokens = Tokens.of_texts({}, range(count + 1))
    gold = Spans.of((at, at + 1, f"T{at}") for at in range(count))
    found = Spans.of((at, at + 1, f"T{at or 7}") for at in range(count - 1))
    evaluation = evaluate(tokens, gold, Result(found))
    listed = evaluation_text(evaluation).split("\n\n")[-1].splitlines()
    assert [line.split() for line in listed[1:]] == [["T0", "T7", "1"], ["T499", "(none)", "1"]]
    confusion = evaluation_json(evaluation)["confusion"]
    assert (len(confusion["pairs"]), len(confusion["counts"])) == (count, 101)


def test_a_label_s_intervals_are_those_of_its_spans_alone():
    random, tokens = Random(0), Tokens.of_texts({}, range(0, 301, 10))
    gold, found = (Spans.of((at, at + 1, random.choice("ABC")) for at in random.sample(range(300), 90)) for _ in "12")
    expected = {
        label: evaluate(tokens, gold.labelled(label), Result(found.labelled(label))).entity_intervals for label in "ABC"
    }
    assert evaluate(tokens, gold, Result(found)).label_intervals == expected
