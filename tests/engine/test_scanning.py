"""Alphabets, prefilters, and the order in which phases run."""

from random import Random

import pytest
from reference.generated_texts import as_tokens
from reference.text import Reading, Text, Word

from rulenerc import Recognizer, Token
from rulenerc.engine.context import BatchContext
from rulenerc.engine.encode import prefilter
from rulenerc.engine.patterns import alphabet, scanner
from rulenerc.engine.runtime import Runtime


def test_hundreds_of_letters_with_many_readings_pass_their_own_guards(monkeypatch):
    monkeypatch.setattr(alphabet, "_MAX_BITSET_BYTES", 0)
    random, numbers = Random(0), range(40)
    rules = "".join(
        f"    rule some{n}: [lemma = w{n} and not upos = VERB] -> S{n}\n"
        f"    rule all{n}: every[lemma = w{n} or upos = VERB] -> A{n}\n"
        for n in numbers
    )
    tokens = [
        [(random.choice(numbers), random.choice(["NOUN", "VERB"])) for _ in range(random.choice([1, 2, 3, 70]))]
        for _ in range(300)
    ]
    expected = []
    for at, readings in enumerate(tokens):
        nouns = {lemma for lemma, upos in readings if upos != "VERB"}
        expected += [(at, at + 1, f"S{n}") for n in nouns] + [(at, at + 1, f"A{n}") for n in numbers if nouns <= {n}]
    words = [Word("w", tuple(Reading(lemma=f"w{lemma}", upos=upos) for lemma, upos in own)) for own in tokens]
    run = Recognizer.from_text(f"phase p: all\n{rules}").run(as_tokens(Text([[words]])))
    assert sorted(run.result.spans.triples()) == sorted(expected)


def test_a_prefilter_is_found_once_for_all_batches(monkeypatch):
    found = []
    monkeypatch.setattr(prefilter, "MIN_TOKENS", 0)
    monkeypatch.setattr(scanner, "find_prefilter", lambda own: found.append(prefilter.find_prefilter(own)) or found[-1])
    monkeypatch.setattr(scanner, "_BUDGET_BYTES", 0)  # so that every batch gets a new scanner
    recognizer = Recognizer.from_text("phase p\n    rule r: [capitalized and upos = PROPN] -> X")
    sentence = [Token("Bilbo", upos="PROPN"), Token("irun", upos="PROPN"), Token("The", upos="DET")]
    assert [[entity.text for entity in recognizer.tag(sentence)] for _ in range(3)] == [["Bilbo"]] * 3
    assert [(own.probe.attribute.name, own.passes.tolist()) for own in found] == [("capitalized", [False, True, False])]


@pytest.mark.parametrize(("form", "order"), [("a", [2, 0, 3]), ("b", [2, 3])])
def test_only_the_phases_that_a_layer_needs_are_run(form, order):
    recognizer = Recognizer.from_text(
        "phase evidence\n    rule r: [] -> X\nphase unused\n    rule r: [] -> X\n"
        'phase candidates\n    rule r: "a" -> X\nmemory seen = names of @evidence\n'
        "phase decided over @candidates\n    if span in seen: X\n"
    )
    tokens = as_tokens(Text([[[Word(form, (Reading(),))]]]))
    run, context, ran = recognizer.run(tokens), BatchContext(Runtime(recognizer.program), tokens), []
    for number in context.pending_phases([run.source("@decided")]):
        context.store_layer(number, run.layer(recognizer.program.phases[number].name))
        ran.append(number)
    assert ran == order


def test_symbols_may_displace_each_other_from_the_cache_of_their_states(monkeypatch):
    monkeypatch.setattr(scanner, "MAX_SYMBOL_WORDS", 0)
    rules = "".join(f"    rule r{n}: [form = w{n}] [form = w{n + 1}]+ -> X{n}\n" for n in range(50))
    forms = [f"w{Random(seed).randrange(51) + step}" for seed in range(40) for step in (0, 1, 1, 60)]
    expected = [(at, at + 3, f"X{forms[at][1:]}") for at in range(0, len(forms), 4) if forms[at] != "w50"]
    text = Text([[[Word(form, (Reading(),)) for form in forms]]])
    assert Recognizer.from_text(f"phase p\n{rules}").run(as_tokens(text)).result.spans.triples() == expected
