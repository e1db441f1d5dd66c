"""The compiled program: its records, its jump code, and its way through the cache."""

from pathlib import Path

import numpy as np
import pytest

from rulenerc import Recognizer, RulenercError, cache
from rulenerc.compiler import program as records
from rulenerc.compiler.decisions import instructions as op
from rulenerc.compiler.load import find_grammar, load_program
from rulenerc.compiler.modules import compile_grammar
from rulenerc.compiler.program import RECORDS, ClassTest, SourceKind, SpanSource
from rulenerc.compiler.reachability import GuardEvaluator, reachable

EVERY_RECORD = """
language nowhere
lexicon places = {"Bilbo", "New York"}
phase a: all
    rule name: ^ "in" < x:([capitalized and length < 9]+ & [form ~ /.*o/]+) y:[PronType has Rel] > [in places]
        -> LOC where x.Case = y.Case
    rule place: p:places -> LOC {name = p.base}
memory seen = last words of @a
phase b
    keep @a
    rule again: seen -> PER
phase c over @b
    if span in places and span matches ([] []): LOC
    reject
phase d
    vote @b, @c
"""


def compiled(text):
    return compile_grammar(Path("a.grammar"), text)


def typed(value, classes):
    """Return the value with every class made explicit, so that a list differs from a tuple and an enum from text."""
    classes.add(type(value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return type(value), [typed(item, classes) for item in value] if isinstance(value, tuple | list) else value


@pytest.mark.parametrize("name", ["every record", "eu/eihera", "en/newswire"])
def test_a_cached_program_equals_a_fresh_one(name, tmp_path, monkeypatch):
    (tmp_path / "a.grammar").write_text(EVERY_RECORD)
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "a.grammar" if name == "every record" else find_grammar(name)
    fresh, classes = load_program(path), set()
    monkeypatch.delattr("rulenerc.compiler.modules.compile_grammar")
    assert typed(load_program(path), classes) == typed(fresh, set())
    if name == "every record":
        assert classes >= set(RECORDS) and list not in classes


@pytest.mark.parametrize(
    "value",
    [
        (),
        [(), [], (1, [2.0, (None, True)]), "\udcff", float("inf")],
        (records.EdgeProbe(), SpanSource(SourceKind.INPUT), records.EdgeProbe(), "input", SourceKind.INPUT),
        [np.zeros((0, 3)), np.arange(6, dtype=np.uint8).reshape(2, 3).T, np.arange(3)],
    ],
)
def test_a_record_comes_back_with_its_own_classes(value):
    cache.save_record("trial-1", value)
    assert typed(cache.load_record("trial-1", RECORDS), set()) == typed(value, set())


def test_a_large_record_outlives_its_entry(tmp_path, monkeypatch):
    monkeypatch.setenv("RULENERC_CACHE", str(tmp_path / "cache"))
    cache.save_record("trial-1", np.arange(500_000))
    loaded = cache.load_record("trial-1", ())
    cache.save_record("trial-1", np.arange(3))
    assert np.array_equal(loaded, np.arange(500_000))


def test_one_probe_answers_all_the_sets_of_an_attribute():
    automaton = compiled("phase p\n    rule r: [upos = PROPN] [upos in {NOUN, PROPN}] -> X").phases[0].automaton
    (probe,) = automaton.probes
    assert (probe.values, probe.classes.tolist(), probe.width) == (("PROPN", "NOUN"), [1, 2], 2)
    assert [node.classes for node in automaton.nodes if isinstance(node, ClassTest)] == [(1,), (1, 2)]


def test_automata_have_one_key_only_if_they_match_alike():
    patterns = ['"a"', '"b"', '"a"+', '^ "a"', '"b" < "a"', '"a" > "b"', "[lemma = a]", "[in l]", "[starts l]", "l"]
    patterns += ["[form ~ /a/]", "[form ~ /a/i]", "[form has a]", "[length < 2]", "[length <= 2]", "[length < 3]"]
    phases = "".join(f"phase p{n}\n    rule r: {pattern} -> X\n" for n, pattern in enumerate(patterns * 2))
    keys = [phase.automaton.key for phase in compiled('lexicon l = {"a"}\n' + phases).phases]
    assert len(set(keys)) == len(patterns)
    assert keys[: len(patterns)] == keys[len(patterns) :]


def test_a_check_has_the_place_of_its_token():
    text = "phase p over @input\n    if before(2)[capitalized and allcaps] or word(last)[initial or headline]: X"
    code = compiled(text).phases[0].code
    places = code[code[:, op.OPERATION] == op.CHECK][:, [op.PLACE, op.INDEX]].tolist()
    assert sorted(places) == [[op.FROM_END, 1]] * 2 + [[op.BEFORE, 2]] * 2


def test_a_phase_lists_the_layers_and_memories_that_it_reads():
    a, b, c = (SpanSource(SourceKind.LAYER, number) for number in range(3))
    phases = compiled(EVERY_RECORD).phases
    assert [(phase.number, set(phase.reads)) for phase in phases] == [
        (0, set()),
        (1, {a, SpanSource(SourceKind.MEMORY, 0)}),
        (2, {b}),
        (3, {b, c}),
    ]


@pytest.mark.parametrize(
    ("first", "last", "needs", "uses"),
    [("[]", "[]", False, False), ("[seen_lower]", "[]", False, True), ("[seen_lower]", "@a", True, True)],
)
def test_a_program_knows_which_phases_look_at_documents(first, last, needs, uses):
    program = compiled(f"phase a\n    rule r: {first} -> X\nphase b\n    rule r: {last} -> X\n")
    assert (program.needs_documents, program.uses_documents) == (needs, uses)


def test_a_broken_language_file_is_the_only_error_reported(tmp_path):
    (tmp_path / "xx").mkdir()
    (tmp_path / "xx" / "language.yaml").write_text("endings: [no]\nendings: [ni]\n")
    with pytest.raises(RulenercError) as raised:
        Recognizer.from_text('language xx\nlexicon l = {"Tokyo"} by stem\n', str(tmp_path / "a.grammar"))
    assert [problem.message for problem in raised.value.diagnostics] == ["'endings' has another value at line 1"]


@pytest.mark.parametrize(
    ("test", "verdicts"),
    [
        ("capitalized and allcaps", [False, None]),
        ("capitalized or allcaps", [None, True]),
        ("not capitalized or allcaps", [True, None]),
        ("not (capitalized or allcaps)", [None, False]),
    ],
)
def test_a_guard_is_undecided_only_if_an_unknown_test_matters(test, verdicts):
    automaton = compiled(f"phase p\n    rule r: [{test}] -> X").phases[0].automaton
    evaluators = [
        GuardEvaluator(automaton, lambda leaf, known=known: known if leaf.probe == 0 else None)
        for known in (False, True)
    ]
    assert [evaluator.verdict(automaton.guard[0]) for evaluator in evaluators] == verdicts


def test_a_walk_goes_only_through_allowed_vertices():
    edges = {"a": "bc", "b": "d", "c": "ea", "d": "", "e": ""}
    assert reachable("a", edges.get) == list("abcde")
    assert reachable("ab", edges.get, lambda vertex: vertex != "b") == list("ace")
