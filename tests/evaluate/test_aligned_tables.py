from rulenerc.evaluate.tables import aligned_lines, markdown_table, plain_table


def test_names_are_left_aligned_and_figures_right_aligned():
    assert plain_table(["", "F1"], [["PER", 100], ["all entities", 9]]).split("\n") == [
        "               F1",
        "PER           100",
        "all entities    9",
    ]


def test_a_markdown_rule_has_at_least_three_characters():
    assert markdown_table(["", "F1"], [["a", "9"]]).split("\n") == ["|     |  F1 |", "| --- | --: |", "| a   |   9 |"]


def test_a_long_cell_does_not_widen_the_other_rows():
    assert aligned_lines([["abcdef", "x"], ["a", "y"]], max_width=3) == ["abcdef  x", "a    y"]
