"""What docs/coming-from.md says about CG-3 is true of the real program."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from manual.pages import ROOT, read_blocks, save

from rulenerc import Recognizer
from rulenerc.tagging import tag_files

PAGE = (ROOT / "docs" / "coming-from.md").read_text("utf-8")
pytestmark = pytest.mark.skipif(not shutil.which("vislcg3"), reason="CG-3 is not installed")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tags_from_both(cg3_grammar, grammar, stream):
    """Return the entity tags of each word, first from CG-3 and then from rulenerc."""
    subprocess.run(["vislcg3", "-g", cg3_grammar, "-I", stream, "-O", "theirs.cg"], check=True)
    tag_files(Recognizer.load(grammar), [stream], "ours.cg")
    return [
        [set(re.findall(r"NER=(\S+)", cohort)) for cohort in Path(name).read_text("utf-8").split('"<')[1:]]
        for name in ("theirs.cg", "ours.cg")
    ]


def test_the_two_worked_rules_find_the_same_name():
    for block in read_blocks(PAGE):
        save(block, dict(block.comments).get("file"))
    theirs, ours = tags_from_both("people.cg3", "people.grammar", "story.cg")
    assert theirs == ours == [set(), {"B-PER"}, {"I-PER"}, set()]


@pytest.mark.parametrize("context", ["(1C A)", "(NOT 1 A)", "(1 A LINK 1 B)", "(1* A BARRIER B)"])
def test_a_context_in_the_table_selects_the_same_ambiguous_words(context):
    translation = re.search(rf"(?m)^\| `{re.escape(context)}` \| `(.*)` \|$", PAGE)[1]
    choose = random.Random(0)
    words = [
        '"<w>"\n' + "".join(f'\t"w" {tags}\n' for tags in choose.sample(["a", "b", "c", "a b"], choose.randint(1, 2)))
        for _ in range(200)
    ]
    Path("words.cg").write_text("".join(words), "utf-8")
    Path("rule.cg3").write_text(f'LIST A = a ;\nLIST B = b ;\nADD (NER=B-X) ("w") IF {context} ;\n', "utf-8")
    Path("rule.grammar").write_text(
        f"let A = [xpos has a]\nlet B = [xpos has b]\nphase p\n    rule r: [] {translation} -> X\n", "utf-8"
    )
    theirs, ours = tags_from_both("rule.cg3", "rule.grammar", "words.cg")
    assert theirs == ours
    assert {"B-X"} in ours
    assert set() in ours
