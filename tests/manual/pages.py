"""Runs the code blocks of a page of the manual from top to bottom, in one folder, as a reader would.

The language of a block says what is done with it:

    grammar   It is compiled, and its examples must pass.
    console   Each line that starts with `$ ` is run, and must print the lines below it. `...` stands for any text,
              and the amount of space within a line does not matter. A command must fail if `error:` is shown.
    sh        Each line is run, and must succeed.
    python    It is run. The blocks of a page share their variables.

A block of any language is saved as a file if the text before it ends with "Save ... as `NAME`:", and is appended to
the file after "... the end of `NAME`:". Comments on the lines just before a block say more:

    <!-- file: NAME -->      Save the block as that file.
    <!-- part of: PATH -->   The block quotes that file, of the page's folder or else of the repository.
    <!-- output -->          The block is what the block before it printed.
    <!-- syntax only -->     The grammar is parsed but not compiled, because it uses names that it does not declare.
    <!-- fails -->           The last command of the block must fail.
    <!-- setup: COMMAND -->  Run this command first. The reader does not see it.
    <!-- not run: REASON --> Skip the block. The options of its `rulenerc` commands are still checked.

Any other block is an error. The folder starts with a copy of `examples/`, and with the files in `files/PAGE/`.
"""

import io
import os
import re
import shlex
import subprocess
import sys
import traceback
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from rulenerc import Recognizer, RulenercError
from rulenerc.cli import main
from rulenerc.evaluate.examples import run_examples
from rulenerc.syntax.parser import parse_grammar

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"(?P<comments>(?:^ *<!--.*-->\n+)*)^ *(?P<fence>```+|~~~+)(?P<language>.*)\n(?P<text>(?s:.*?))^ *(?P=fence)$", re.M
)
COMMENT = re.compile(r"<!-- *([^:\n]*?)(?:: *(.*?))? *-->")
SAVE = re.compile(r"(?:\b[Ss]ave\s[^`]*\bas|(?P<append>\bend\sof))\s`(?P<name>[^`]+)`:\s*\Z")
COMMENTS_WITH_VALUE = {"file", "part of", "setup", "not run"}
COMMENTS_WITHOUT_VALUE = {"output", "syntax only", "fails"}
SERVERS = {"studio", "lsp"}
INSTALLS = re.compile(r"\b(?:pipx?|uv tool|apt-get|brew|npm) install\b")


class Block(NamedTuple):
    line: int
    language: str
    text: str
    comments: list[tuple[str, str]]
    text_before: str


def read_blocks(page_text):
    end = 0
    for match in BLOCK.finditer(page_text):
        line = page_text.count("\n", 0, match.start("fence")) + 1
        comments = COMMENT.findall(match["comments"])
        yield Block(line, match["language"].strip(), dedent(match["text"]), comments, page_text[end : match.start()])
        end = match.end()


def run_page(page_text):
    """Run the blocks in the current folder, and return the line and the message of each one that fails."""
    session, failures = Session(), []
    for block in read_blocks(page_text):
        try:
            session.run_block(block)
        except (AssertionError, RulenercError) as failure:
            failures.append((block.line, str(failure)))
        except Exception:
            failures.append((block.line, traceback.format_exc()))
    return failures


class Session:
    def __init__(self):
        self.variables = {}
        self.printed = ""

    def run_block(self, block):
        for name, value in block.comments:
            assert name in (COMMENTS_WITH_VALUE if value else COMMENTS_WITHOUT_VALUE), f"unknown comment: {name}"
            if name == "setup":
                self.run_commands([(value, None)])
        comments = dict(block.comments)
        if "not run" in comments:
            for line in re.findall(r"(?m)^(?:\$ )?rulenerc ([^|<>\n]*)$", block.text.replace("\\\n", "")):
                check_options(shlex.split(line, comments=True))
        elif "output" in comments:
            assert_shows(block.text, self.printed)
        elif "part of" in comments:
            path = Path(comments["part of"])
            assert_shows(f"...\n{block.text}...\n", (path if path.exists() else ROOT / path).read_text("utf-8"))
        elif "syntax only" in comments:
            parse_grammar(block.text, "example.grammar")
        elif path := save(block, comments.get("file")):
            if block.language == "grammar":
                check_grammar(path.read_text("utf-8"), str(path))
        elif block.language == "grammar":
            check_grammar(block.text, "example.grammar")
        elif block.language == "python":
            with capturing() as read_output:
                exec(block.text, self.variables)
            self.printed = read_output()
        elif block.language == "sh":
            lines = block.text.replace("\\\n", "").splitlines()
            self.run_commands([(line, None) for line in lines if shlex.split(line, comments=True)], "fails" in comments)
        elif block.language == "console":
            assert block.text.startswith("$ "), "a console block must start with '$ '"
            parts = re.split(r"(?m)^\$ ", block.text.replace("\\\n", ""))[1:]
            self.run_commands([part.split("\n", 1) for part in parts], "fails" in comments)
        else:
            raise AssertionError("this block is neither run nor marked '<!-- not run: REASON -->'")

    def run_commands(self, commands, last_fails=False):
        """Run pairs of a command and the output that the page shows, if it shows any."""
        self.printed = ""
        for number, (command, shown) in enumerate(commands, 1):
            status, output = run_command(command)
            self.printed += output
            must_fail = "error:" in (shown or "") or (last_fails and number == len(commands))
            assert bool(status) == must_fail, f"$ {command}\n{output}The exit status is {status}."
            if shown is not None:
                assert_shows(shown, output, f"$ {command}\n")


def save(block, name):
    """Write the block to the file that the page names for it, if any, and return the path."""
    instruction = SAVE.search(block.text_before)
    if not (name or instruction):
        return None
    path = Path(name or instruction["name"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a" if instruction and instruction["append"] else "w", encoding="utf-8") as file:
        file.write(block.text)
    return path


def check_grammar(text, path):
    checked = run_examples(Recognizer.from_text(text, path), text, path)
    failures = [str(example.failure) for example in checked if example.failure]
    assert not failures, "\n".join(failures)


def check_options(arguments):
    with capturing() as read_output:
        try:
            main.build_parser(arguments[:1]).parse_args(arguments)
        except SystemExit as exit_request:
            assert not exit_request.code, read_output()


def run_command(line):
    """Return a command's exit status and all that it prints. Only a line that needs a shell starts a process."""
    lexer = shlex.shlex(line, posix=False, punctuation_chars=True)
    needs_shell = any(re.search(r"^[|&;<>(]|^[^'\"]*[$*]", token) for token in lexer)
    program, *arguments = shlex.split(line, comments=True)
    if program == "cd" and not needs_shell:
        os.chdir(*arguments)
        return 0, ""
    assert not INSTALLS.search(line), "tests must not install software: mark the block 'not run'"
    assert program != "rulenerc" or not SERVERS.intersection(arguments[:1]), "a server never ends: mark it 'not run'"
    if program == "rulenerc" and not needs_shell:
        with capturing() as read_output:
            try:
                status = main.run(arguments)
            except SystemExit as exit_request:  # from argparse
                status = exit_request.code
        return status, read_output()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    process = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "PATH": path},
        encoding="utf-8",
    )
    return process.returncode, process.stdout


@contextmanager
def capturing():
    """Collect standard output and standard error in the order in which a terminal shows them."""
    stream = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with redirect_stdout(stream), redirect_stderr(stream):
        yield lambda: stream.buffer.getvalue().decode()


def assert_shows(shown, actual, heading=""):
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in normalized_lines(shown)
    )
    matches = re.fullmatch(pattern, "".join(f"{line}\n" for line in normalized_lines(actual)))
    assert matches, f"{heading}The page shows:\n{shown}But the real text is:\n{actual[:5000]}"


def normalized_lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
