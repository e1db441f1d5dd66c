from hypothesis import given
from hypothesis import strategies as st

from rulenerc.corpus.spans import Spans
from rulenerc.workbench.diff import difference


def grammar(**labels):
    patterns = (" ".join(f'"{word}"' for word in name.split("_")) for name in labels)
    rules = (
        f"    rule r{n}: {pattern} -> {label}\n"
        for n, (pattern, label) in enumerate(zip(patterns, labels.values(), strict=True))
    )
    return "phase p\n" + "".join(rules)


OLD = grammar(Ana="PER", Bilbo="ORG", May="PER", Orio="LOC", Jon="LOC")
NEW = grammar(Ana_Ruiz="PER", Bilbo="LOC", Irun="LOC", June="PER", Jon="ORG", today="DATE")
TEXT = "[Ana Ruiz]PER [Bilbo]LOC || May [Orio]LOC [Irun]LOC || June [Jon]PER today"


def test_each_change_is_judged(rulenerc, write):
    write(a_grammar=OLD, b_grammar=NEW, c_conllu=TEXT)
    status, out, _ = rulenerc("diff a.grammar b.grammar c.conllu --context 0")
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "s1 fixed resized [Ana Ruiz]PER (was [Ana]PER, by r0)",
        "s1 fixed relabelled [Bilbo]LOC (was ORG, by r1)",
        "s2 fixed lost [May]PER (by r2)",
        "s2 broken lost [Orio]LOC (by r3)",
        "s2 fixed gained [Irun]LOC (by r2)",
        "s3 broken gained [June]PER (by r3)",
        "s3 still wrong relabelled [Jon]ORG (was LOC, by r4)",
        "s3 unjudged gained [today]DATE (by r5)",
        "",
        "3 gained, 2 lost, 2 relabelled, 1 resized",
        "4 fixed, 2 broken, 1 still wrong",
        "1 unjudged, because the corpus has no DATE or ORG; F1 counts those as errors",
        "F1 20.00 -> 54.55 (+34.55)",
    ]
    assert rulenerc("diff a.grammar b.grammar c.conllu --only broken")[1].count("[") == 2


def test_without_gold_nothing_is_judged(rulenerc, write):
    write(a_grammar=OLD, b_grammar=NEW, c_conllu="Bilbo")
    assert rulenerc("diff a.grammar b.grammar c.conllu --exit-code")[:2] == (
        1,
        "s1  relabelled  [Bilbo]LOC   (was ORG, by r1)\n\n0 gained, 0 lost, 1 relabelled, 0 resized\n",
    )
    assert rulenerc("diff a.grammar a.grammar c.conllu --exit-code")[0] == 0
    assert "nothing is fixed" in rulenerc("diff a.grammar b.grammar c.conllu --only fixed")[2]


SPANS = st.sets(
    st.tuples(st.integers(0, 6), st.integers(1, 3), st.sampled_from("AB")).map(lambda t: (t[0], t[0] + t[1], t[2]))
)


@given(SPANS, SPANS, SPANS)
def test_every_span_of_one_side_alone_is_listed_once(old, new, gold):
    rows = list(difference(*map(Spans.of, (old, new, gold))).rows())
    assert sorted(span for row in rows for span in row.old.triples()) == sorted(old - new)
    assert sorted(span for row in rows for span in row.new.triples()) == sorted(new - old)
