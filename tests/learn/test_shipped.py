import pytest

from rulenerc.evaluate.scores import score
from rulenerc.files import SHIPPED
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer


@pytest.mark.parametrize(
    ("corpus", "least"),
    [("eu/dev.conllu", 82), ("eu/dev-wikipedia.conllu", 68), ("en/dev.conllu", 85), ("hu/dev.conllu.gz", 88)],
)
def test_a_shipped_recognizer_reaches_its_target(shared, corpus, least):
    tokens = read_corpus(shared / "corpora" / corpus).tokens
    assert 100 * score(tokens.entities(), Recognizer.load(corpus[:2]).run(tokens).result.spans).entities.f1 >= least


@pytest.mark.parametrize("language", ["eu", "en", "hu"])
def test_its_files_are_small_and_state_their_terms_and_their_command(language):
    files = [SHIPPED / "compiled" / f"{language}.grammar", *(SHIPPED / "compiled" / language).glob("*.txt")]
    assert sum(path.stat().st_size for path in files) < 10_000_000
    for path in files:
        _, licence, command = path.read_text(encoding="utf-8").splitlines()[:3]
        assert licence.startswith("# Licence: ")
        assert command.startswith(f"# Rebuild: rulenerc learn ../shared/corpora/{language}/train")
