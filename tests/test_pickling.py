import multiprocessing
import pickle
from pathlib import Path

import pytest

from rulenerc import Recognizer, RulenercError

GRAMMAR = 'lexicon places = "places.txt"\nphase found\n    rule place: places -> label of places\n'
SENTENCES = [["in", "New", "York"], ["Paris", "#"], ["5", "percent"]]


@pytest.fixture(scope="module")
def pool():
    """Its process knows nothing but what it is sent."""
    with multiprocessing.get_context("spawn").Pool(1) as started:
        yield started


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.grammar").write_text(GRAMMAR)
    Path("places.txt").write_text("# places\nNew York\ttype=LOC\tid=Q60\n\\#\ttype=SIGN\n")


def tagged(pool, recognizer):
    return pool.map_async(recognizer.tag, SENTENCES, chunksize=1).get(timeout=120)


@pytest.mark.parametrize("make", [lambda: Recognizer.load("a.grammar"), lambda: Recognizer.from_text(GRAMMAR)])
def test_a_small_grammar_travels_as_it_was_loaded(pool, make):
    recognizer = make()
    Path("a.grammar").unlink()
    Path("places.txt").write_text("Paris\ttype=LOC\n")
    found = tagged(pool, recognizer)
    assert found == list(map(recognizer.tag, SENTENCES))
    assert [[(one.text, one.fields) for one in own] for own in found] == [
        [("New York", {"id": "Q60"})],
        [("#", {})],
        [],
    ]


def test_a_shipped_grammar_travels_by_name(pool):
    recognizer = Recognizer.load("en/amounts")
    assert len(pickle.dumps(recognizer)) < 1000
    assert tagged(pool, recognizer) == list(map(recognizer.tag, SENTENCES))
    assert tagged(pool, recognizer)[2][0].text == "5 percent"


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("in\ttype=LOC\n")])
def test_a_large_lexicon_stays_in_its_file_and_must_not_change(pool, change):
    Path("places.txt").write_text("".join(f"Place{number}\n" for number in range(40_000)) + "Paris\ttype=LOC\n")
    sent, late = Recognizer.load("a.grammar"), Recognizer.load("a.grammar")
    assert len(pickle.dumps(sent)) < 10_000
    assert tagged(pool, sent)[1][0].text == "Paris"
    change(Path("places.txt"))
    assert tagged(pool, sent)[1][0].text == "Paris"  # the process has built it already
    with pytest.raises(RulenercError, match="changed or deleted"):
        tagged(pool, late)
