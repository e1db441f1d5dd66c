"""Lexicons and memories against the reference, with entries that are taken from the text so that most nearly match."""

from random import Random

import pytest
import yaml
from reference.generated_texts import LANGUAGE, WORDS, any_text, as_tokens
from reference.sources import lexicon_spans, memory_spans
from reference.text import Language

from rulenerc import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.diagnostics.RulenercWarning")
REFERENCE = Language(**yaml.load(LANGUAGE, yaml.BaseLoader))
OPTIONS = [None, "form", "lemma", "stem", "last part", "every word", "every word", "every word"]


def near_entry(random, text):
    tokens = random.choice(text.sentences)
    start = random.choice(tokens)
    words = [text.words[token] for token in range(start, min(start + random.randint(1, 3), tokens.stop))]
    choices = [[word.form, *WORDS[word.form], *REFERENCE.dictionary_forms(word.form), word.form[-5:]] for word in words]
    return random.choice("   -").join(map(random.choice, choices)).strip() + f" type=T{random.randrange(3)}"


def options(random, choices):
    return {"by": random.choice(choices), "ignore_case": random.random() < 0.2, "ignore_accents": random.random() < 0.2}


@pytest.fixture
def compiled(tmp_path):
    (tmp_path / "xx").mkdir()
    (tmp_path / "xx/language.yaml").write_text(LANGUAGE, "utf-8")

    def recognizer(declarations, phases):
        text = print_grammar(tree.Grammar((tree.Language("xx"), *declarations))) + phases
        return Recognizer.from_text(text, tmp_path / "a.grammar")

    return recognizer


def test_lexicons_match_as_the_reference_does(compiled):
    for seed in range(30):
        text = any_text(random := Random(seed))
        lexicons = []
        for name in "ab":
            entries = [entry for _ in range(8) if not (entry := near_entry(random, text)).startswith("#")]
            lexicons.append(tree.Lexicon(name, entries=(*entries, "never"), **options(random, OPTIONS)))
        run = compiled(lexicons, "phase a: all\n    rule r: a -> X\nphase b: all\n    rule r: b -> X\n").run(
            as_tokens(text)
        )
        for lexicon in lexicons:
            expected = sorted(
                lexicon_spans(text, REFERENCE, lexicon, lexicon.entries), key=lambda span: (span[0], -span[1])
            )
            assert list(dict.fromkeys(run.lexicon_spans(lexicon.name).triples())) == list(dict.fromkeys(expected)), seed
            assert {span[:2] for span in run.layer(lexicon.name).triples()} == {span[:2] for span in expected}, seed


@pytest.mark.parametrize("by", [None, "last part", "every word"])
@pytest.mark.parametrize("ignoring", [False, True])
def test_memories_recall_as_the_reference_does(by, ignoring, compiled):
    memory = tree.Memory(
        "m", "names", tree.Name("input", layer=True), by=by, ignore_case=ignoring, ignore_accents=ignoring
    )
    recognizer = compiled([memory], "phase p\n    rule r: m -> X\n")
    for seed in range(60):
        text = any_text(Random(seed))
        found = recognizer.run(as_tokens(text)).lexicon_spans("m").triples()
        assert sorted(found) == memory_spans(text, REFERENCE, memory, text.entities), seed
