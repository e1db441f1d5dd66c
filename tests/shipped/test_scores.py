"""The shipped grammars are deterministic, so their scores are pinned: correct, predicted and gold entities.

The three samples beside this file were written for this project, and their entities are model-labelled. The
morphology of `hu.conllu` is too. That of the others is UDPipe's, from models of UD English-EWT (CC BY-SA 4.0) and
UD Basque-BDT (CC BY-NC-SA 3.0). They let a clone without the corpora notice a change; they measure no accuracy.
"""

from pathlib import Path

import pytest

from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer

ON_SAMPLES = {
    "en": (53, 56, 57),
    "en/newswire": (54, 56, 57),
    "en/noun-phrases": (57, 205, 57),
    "en/paliouras-figure3": (9, 22, 57),
    "eu": (42, 43, 43),
    "eu/eihera": (43, 43, 43),
    "eu/eihera-paper": (35, 39, 43),
    "eu/boundaries": (43, 43, 43),
    "hu": (29, 32, 34),
    "hu/names": (22, 29, 34),
}
ON_CORPORA = {  # the recognizers' scores are on their cards
    ("en/newswire", "en/dev.conllu"): (711, 799, 792),
    ("en/noun-phrases", "en/dev.conllu"): (770, 5144, 792),
    ("en/paliouras-figure3", "en/dev.conllu"): (220, 559, 792),
    ("eu/eihera", "eu/dev.conllu"): (972, 1259, 1221),
    ("eu/eihera", "eu/dev-wikipedia.conllu"): (1275, 1773, 1777),
    ("eu/eihera-paper", "eu/dev.conllu"): (696, 1156, 1221),
    ("eu/eihera-paper", "eu/dev-wikipedia.conllu"): (766, 1699, 1777),
    ("eu/boundaries", "eu/dev.conllu"): (1090, 1259, 1221),
    ("eu/boundaries", "eu/dev-wikipedia.conllu"): (1538, 1773, 1777),
    ("hu/names", "hu/dev.conllu.gz"): (3809, 4711, 4700),
}


def counts(grammar, corpus):
    """A grammar that gives no types is scored on boundaries."""
    tokens = read_corpus(corpus).tokens
    scores = score(tokens.entities(), Recognizer.load(grammar).run(tokens).result.spans)
    chosen = scores.entities if scores.entities.correct else scores.boundaries
    return chosen.correct, chosen.predicted, chosen.gold


@pytest.mark.parametrize("grammar", ON_SAMPLES)
def test_on_the_sample(grammar):
    assert counts(grammar, Path(__file__).with_name(f"{grammar[:2]}.conllu")) == ON_SAMPLES[grammar]


@pytest.mark.parametrize(("grammar", "corpus"), ON_CORPORA)
def test_on_the_development_corpus(shared, grammar, corpus):
    assert counts(grammar, shared / "corpora" / corpus) == ON_CORPORA[grammar, corpus]
