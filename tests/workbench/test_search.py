import pytest

TEXT = "in/ADP [Bilbo/PROPN]LOC today/NOUN || [New/PROPN York/PROPN]LOC grew/VERB || in/ADP May/PROPN"


@pytest.fixture
def search(rulenerc, write):
    write(c_conllu=TEXT, g_grammar='lexicon places = {"Bilbo"}\nphase search\n    rule r: places -> LOC\n')

    def lines(options):
        status, out, messages = rulenerc(f"search {options} c.conllu")
        return status, [" ".join(line.split()) for line in out.splitlines()], messages

    return lines


def test_a_concordance_stays_within_sentences(search):
    assert search("'[capitalized]+'") == (
        0,
        ["s1 in [Bilbo] today", "s2 [New York] grew", "s3 in [May]"],
        "3 matches\n",
    )


def test_contexts_limits_and_policies(search):
    assert search("""'"in" < [capitalized]' -n 1 --context 0""")[1:] == (["s1 [Bilbo]"], "2 matches\n")
    assert search("'[capitalized]+' --policy all")[2] == "5 matches\n"


@pytest.mark.parametrize(
    ("count", "rows"),
    [
        ("upos", ["2 66.7% PROPN", "1 33.3% PROPN PROPN"]),
        ("'before(1).form' -c gold", ["1 33.3% in LOC", "1 33.3% in none", "1 33.3% outside LOC"]),
        ("'word(2).lower'", ["2 66.7% outside", "1 33.3% york"]),
        ("size", ["2 66.7% 1", "1 33.3% 2"]),
        ("'word(last).Case'", ["3 100.0% none"]),
    ],
)
def test_counts(search, count, rows):
    assert search(f"'[capitalized]+' --count {count}")[1][1:] == rows


def test_counting_nothing(search):
    assert search("'\"none\"' -c lemma -c gold -c 'after(1).upos'") == (
        0,
        ["count share lemma gold after(1).upos"],
        "0 matches\n",
    )


def test_a_grammar_lends_its_names(search):
    assert search("'[capitalized] - @search' -g g.grammar -c form")[1][1:] == [
        "1 33.3% May",
        "1 33.3% New",
        "1 33.3% York",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("'[upos = X] [capitalised]'", "<pattern>:1:13: error: undefined name 'capitalised'"),
        ("Bilbo", "to match a word, quote it"),
        ("'[] -> X'", "without '->'"),
        ("'([]'", "<pattern>:1:1: error: this '(' is never closed"),
        ("'[] |'", "the pattern is not complete"),
        ("'[]*'", "the pattern can match zero tokens"),
        ("'[]' -c lema", "did you mean 'lemma'?"),
    ],
)
def test_errors_point_into_the_pattern(search, options, message):
    status, _, messages = search(options)
    assert status == 1 and message in messages


def test_a_mistyped_language_is_not_blamed_on_the_pattern(rulenerc, write):
    write(a_conllu="Ana ran")
    _, _, messages = rulenerc("search [capitalized] a.conllu --language tur")
    assert messages.startswith("rulenerc: warning: ")
    assert "'tur'" in messages
