"""Follows docs/tutorial.md: saves its files, runs its commands, and compares what they print."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
BLOCK = re.compile(r"(?:(?P<how>as|Change|end of)\s`(?P<file>[\w.]+)`:\n\n)?```(?P<kind>\w*)\n(?P<text>.*?)```", re.S)


def test_the_tutorial_works_as_written(rulenerc):
    commands = 0
    for block in BLOCK.finditer(PAGE.read_text("utf-8")):
        if block["file"]:
            with open(block["file"], "a" if block["how"] == "end of" else "w", encoding="utf-8") as file:
                file.write(block["text"])
        for command, shown in re.findall(r"^\$ rulenerc (.*)\n((?:(?!\$ ).*\n)*)", block["text"], re.M):
            status, out, messages = rulenerc(command)
            pattern = "(?s:.*)".join(map(re.escape, shown.split("...\n")))
            assert status == 0, messages
            assert re.fullmatch(pattern, out + messages), f"{command}\n{out}{messages}"
            commands += 1
    assert commands == PAGE.read_text("utf-8").count("$ rulenerc")
