import re

import pytest

from rulenerc.files import SHIPPED


@pytest.mark.parametrize("language", ["eu", "en", "hu"])
def test_its_files_are_small_and_state_their_terms_and_their_command(language):
    files = [SHIPPED / "compiled" / f"{language}.grammar", *(SHIPPED / "compiled" / language).glob("*.txt")]
    assert sum(path.stat().st_size for path in files) < 10_000_000
    for path in files:
        _, licence, command = path.read_text(encoding="utf-8").splitlines()[:3]
        assert licence.startswith("# Licence: ")
        assert command.startswith(f"# Rebuild: rulenerc learn ../shared/corpora/{language}/train")


@pytest.mark.parametrize("language", ["eu", "en", "hu"])
def test_it_gives_only_the_corpus_labels(language):
    text = (SHIPPED / "compiled" / f"{language}.grammar").read_text(encoding="utf-8")
    declared = {label for line in re.findall(r"(?m)^ +labels (.*)", text) for label in line.split(", ")}
    assert declared - {"MISC"} == {"reject", "LOC", "ORG", "PER"}
