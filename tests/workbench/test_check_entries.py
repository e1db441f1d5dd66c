from rulenerc import Recognizer
from rulenerc.workbench.check.entries import unmatchable_entries


def problems(folder, text, rules="rule r: l -> X"):
    (folder / "l.txt").write_text(text, "utf-8")
    recognizer = Recognizer.from_text(f'lexicon l = "l.txt"\nphase a\n    {rules}\n', folder / "a.grammar")
    return sorted((problem.at.line, problem.message) for problem in unmatchable_entries(recognizer))


def test_entries_that_cannot_match_are_listed_at_their_lines(tmp_path):
    assert problems(tmp_path, "# towns\nMálaga\nMÃ¡laga\nOslo\u200e\n\xad\nHam\xadburg\nSÃO PAULO\n") == [
        (3, "the entry 'MÃ¡laga' cannot match, because it was saved in the wrong encoding"),
        (4, "the entry 'Oslo\\u200e' cannot match, because it has the invisible character U+200E"),
        (5, "the entry '\\xad' cannot match, because it has only soft hyphens"),
    ]


def test_an_entry_that_the_tokenizer_splits_into_sentences_is_listed(tmp_path):
    assert problems(tmp_path, "J. Smith\nYahoo! Japan\nWham ! Records\nYahoo!\n") == [
        (2, "the entry 'Yahoo! Japan' cannot match in plain text, where a sentence ends after 'Yahoo!'")
    ]


def test_an_entry_without_a_label_is_listed_if_rules_only_copy_labels(tmp_path):
    entries, copying = "Oslo\ttype=LOC\nBergen\n", "rule r: l -> label of l"
    assert problems(tmp_path, entries, copying) == [
        (2, "the entry 'Bergen' cannot match in the rule 'r', because it has no label")
    ]
    assert problems(tmp_path, entries, f"{copying}\n    rule others: l -> MISC") == []


def test_many_are_summed_up(tmp_path):
    found = problems(tmp_path, "".join(f"\u200bTown{number}\n" for number in range(25)))
    assert len(found) == 10
    assert "(and 15 more)" in found[-1][1]
