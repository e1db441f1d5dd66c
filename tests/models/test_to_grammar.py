"""Simplifying and wording a model never changes what it predicts."""

from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.notation import parse_passage
from rulenerc.features.feature import NONE, OUT, Feature, FeatureTest, ValueSet
from rulenerc.features.table import Extractor, span_labels
from rulenerc.models.model import Branch, Leaf, Model, Score, Split, Sum, WeightTable
from rulenerc.models.to_grammar import translate
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

FeatureTest.__test__ = False
LABELS = ("A", "B", "C")
CHOICES = {
    "upos": ["NOUN", "VERB", "ADJ", OUT],
    "Case": ["Gen", "Ine", NONE, OUT],
    "capitalized": ["yes", "no", OUT],
    "length": ["1", "2", "3", "5", OUT],
    "size": ["1", "2", "3"],
}
NAMES = """upos_word1 upos_before1 upos_before2 upos_word2 Case_before1 Case_word3 Case_wordlast capitalized_before1
    capitalized_word1 length_before1 length_word2 length_word1 size_span"""
COLUMNS = [Feature.parse(name) for name in NAMES.split()]
TEXT = "A/NOUN bb/VERB/Case=Gen Ccc/X/Case=Ine dddd/ADJ Eeeee/NOUN/Case=Abl || f/ADJ/Case=Gen Gg/NOUN || hhhhhh/VERB"


@st.composite
def column_tests(draw):
    column = draw(st.sampled_from(COLUMNS))
    return FeatureTest(
        column, ValueSet(draw(st.frozensets(st.sampled_from(CHOICES[column.attribute]))), draw(st.booleans()))
    )


def trees(leaves):
    def splits(nodes):
        branches = st.builds(Branch, st.lists(column_tests(), min_size=1, max_size=2).map(tuple), nodes)
        return st.builds(Split.on, column_tests(), nodes, nodes) | st.builds(
            Split, st.lists(branches, min_size=1, max_size=3).map(tuple), nodes
        )

    return splits(st.recursive(leaves, splits, max_leaves=8))


WEIGHTS = st.dictionaries(st.sampled_from(LABELS), st.integers(-2, 2), max_size=2).map(lambda row: tuple(row.items()))
TABLES = st.sampled_from(COLUMNS).flatmap(
    lambda column: st.builds(
        WeightTable, st.just(column), st.dictionaries(st.sampled_from(CHOICES[column.attribute]), WEIGHTS), WEIGHTS
    )
)
SUMS = st.lists(trees(st.builds(Score, WEIGHTS)) | TABLES, min_size=1, max_size=3).map(
    lambda parts: Sum((Score((("A", 0),)), *parts))
)


@cache
def every_span():
    passage = parse_passage(TEXT)
    bounds = list(zip(passage.sentences, passage.sentences[1:], strict=False))
    spans = [(a, b, "NE") for start, end in bounds for a in range(start, end) for b in range(a + 1, end + 1)]
    rows = Spans.of(spans).in_order()
    tokens = Tokens.of_texts(passage.columns, passage.sentences, entities=rows)
    table = {column: cells.texts() for column, cells in Extractor(tokens).table(COLUMNS, rows).items()}
    return tokens, rows, [{column: table[column][row] for column in COLUMNS} for row in range(rows.size)]


def weights_of(node, row):
    match node:
        case Leaf(label):
            return [(label, 1)]
        case Score(weights):
            return weights
        case WeightTable(column, rows, otherwise):
            return rows.get(row[column], otherwise)
        case Sum(parts):
            return [pair for part in parts for pair in weights_of(part, row)]
    taken = (child for tests, child in node.branches if all(row[column] in values for column, values in tests))
    return weights_of(next(taken, node.otherwise), row)


def text_of(root, **options):
    return print_grammar(tree.Grammar(translate(Model(LABELS, root), "model", tree.Name("input"), **options)))


@given(trees(st.sampled_from(LABELS).map(Leaf)) | SUMS, st.booleans())
def test_the_grammar_predicts_what_the_model_does(root, flat):
    tokens, spans, rows = every_span()
    scored = [weights_of(root, row) for row in rows]
    expected = [max(LABELS, key=lambda label: sum(w for name, w in pairs if name == label)) for pairs in scored]
    result = Recognizer.from_text(text_of(root, policy="all", flat=flat), "x.grammar").run(tokens).layer("model")
    assert span_labels(spans, result).texts() == expected


def one_hot(name, value, present, absent):
    return Split.on(FeatureTest(Feature.parse(name), ~ValueSet.of(value)), absent, present)


def test_equal_siblings_merge_and_implied_tests_go():
    implied = one_hot("Case_before1", OUT, Leaf("C"), Leaf("A", 3, 1))
    root = one_hot("upos_before1", "NOUN", implied, one_hot("upos_before1", "ADJ", Leaf("A", 2), Leaf("B", 9)))
    assert text_of(root).splitlines()[2:] == [
        "    if before(1)[upos in {ADJ, NOUN}]: A  # 4 of 5 cases",
        "    else: B  # 9 cases",
    ]


def test_long_and_repeated_sets_get_names_that_are_free():
    tags = ValueSet.of("ADJ", "ADP", "ADV", "AUX")
    inner = Split.on(FeatureTest(Feature.parse("upos_after1"), tags), Leaf("A"), Leaf("B"))
    text = text_of(Split.on(FeatureTest(Feature.parse("upos_word1"), tags), Leaf("C"), inner), taken=["upos_1"])
    assert text.startswith("let upos_2 = {ADJ, ADP, ADV, AUX}\n")
    assert text.count("[upos in upos_2]") == 2


def test_a_very_deep_tree_is_printed_as_a_chain():
    root = Leaf("A")
    for depth in range(1500):
        name = ("lemma_word1", "lemma_wordlast")[depth % 2]
        sides = (Leaf(LABELS[depth % 3]), root)
        root = (
            one_hot(name, f"w{depth}", *sides)
            if depth % 5
            else one_hot(f"form_after{depth // 5 + 1}", "x", *sides[::-1])
        )
    text = text_of(root)
    assert text.count("elif") > 1000
    assert max(len(line) - len(line.lstrip()) for line in text.splitlines()) <= 40


def test_the_last_row_of_a_table_also_serves_an_empty_position():
    text = text_of(WeightTable(Feature.parse("upos_before1"), {"NOUN": ()}, (("B", 1),)))
    assert text.split()[-9:] == ["NOUN:", "B", "+0", "outside:", "B", "+1", "else:", "B", "+1"]
